//! The kinds of input, and how the budget is shared among them.

use std::cell::RefCell;
use std::time::{Duration, Instant};

use super::compare::{Comparer, Quota};
use super::helper::{HelperCommand, Role};
use super::inputs::{Input, Making, Random, Small, limit_cases};
use super::minimise::{self, Reduction};
use super::supply::{MAX_MENDED_MISSES, MAX_MISSES, Tally, legal};
use super::verdict::{Referee, ReferenceUse, Trial};
use super::{Covered, Progress, SavedResult};
use crate::diagnostic::{Result, fault};
use crate::problem::Reference;
use crate::problem::case_files::CaseFiles;
use crate::problem::cases::Case;
use crate::problem::constraints::Constraints;

/// The size of the sample in fresh processes, when no clock bounds it.
const FRESH_SAMPLE: usize = 100;
/// In bytes.
const LONGEST_CLEAR_CASE: usize = 60;

pub type Failure = Option<(Trial, Reduction)>;

#[derive(Clone, Copy)]
enum InputKind<'a> {
    Small(&'a Constraints),
    Limits(&'a Constraints),
    Edits(&'a Constraints),
    Random(&'a Constraints),
    /// Within the reference's bounds.
    Referred(&'a Constraints),
    Sample(&'a Constraints),
    Generated(&'a HelperCommand, ReferenceUse),
}

impl InputKind<'_> {
    /// Its name, and its share of the budget.
    fn describe(self) -> (&'static str, u32) {
        match self {
            Self::Small(_) => ("small", 6),
            Self::Limits(_) => ("limits", 4),
            Self::Sample(_) => ("fresh", 2),
            Self::Referred(_) | Self::Generated(_, ReferenceUse::Always) => ("reference", 2),
            Self::Edits(_) => ("edits", 4),
            Self::Random(_) => ("random", 4),
            Self::Generated(_, ReferenceUse::WithinBounds) => ("generator", 4),
        }
    }
}

/// The first kind's share of what is left. So what one kind leaves over goes to those after it.
fn quota_of_first(kinds: &[InputKind<'_>], cases: Option<usize>, deadline: Option<Instant>) -> Quota {
    let (_, own) = kinds[0].describe();
    let all: u32 = kinds.iter().map(|kind| kind.describe().1).sum();
    Quota {
        cases: cases.map_or(usize::MAX, |cases| (cases as u128 * u128::from(own)).div_ceil(all.into()) as usize),
        deadline: deadline.map(|end| Instant::now() + end.saturating_duration_since(Instant::now()) * own / all),
        grace: deadline.filter(|_| matches!(kinds[0], InputKind::Small(_))),
    }
}

pub struct Search<'a> {
    pub comparer: Comparer<'a>,
    pub covered: Vec<Covered>,
    pub saved: Vec<SavedResult>,
    tally: &'a RefCell<Tally>,
    progress: &'a dyn Progress,
    /// Whether the small inputs were all that there are.
    has_tried_everything: bool,
}

impl<'a> Search<'a> {
    pub fn new(comparer: Comparer<'a>, tally: &'a RefCell<Tally>, progress: &'a dyn Progress) -> Self {
        Self { comparer, covered: Vec::new(), saved: Vec::new(), tally, progress, has_tried_everything: false }
    }

    fn referee(&self) -> Referee<'a> {
        self.comparer.referee
    }

    /// A generator without a validator means that the declared constraints do not say what is legal.
    fn trusted_constraints(&self) -> Option<&'a Constraints> {
        let problem = self.referee().problem;
        let is_trusted = problem.generators.is_empty() || problem.validator.is_some();
        problem.class().filter(|_| is_trusted).map(|class| &class.constraints)
    }

    /// Whether it can be told which smaller inputs are legal.
    fn can_shrink(&self) -> bool {
        self.trusted_constraints().is_some() || self.referee().problem.validator.is_some()
    }

    pub fn one(&mut self, input: Input, saved: &CaseFiles<'_>) -> Result<Trial> {
        let known = saved.find(&input)?;
        let has_own_generator = self.referee().programs.helper(Role::ReferenceGenerator).is_some();
        let reference = if has_own_generator { ReferenceUse::Always } else { ReferenceUse::WithinBounds };
        let (saved_at, expected) = (known.as_ref().and_then(Case::answered_at), known.and_then(|case| case.expected));
        let trial = Trial { saved_at, ..self.comparer.written_case(input, expected, reference)? };
        let detail = match self.referee().problem.class() {
            Some(_) => format!("returns {}", trial.runs[0].behaviour.describe()),
            None => String::new(),
        };
        self.covered.push(Covered { kind: "given", cases: 1, detail });
        Ok(trial)
    }

    /// Runs them all, and returns the first that fails.
    pub fn saved(&mut self, files: &CaseFiles<'_>) -> Result<Option<Trial>> {
        self.progress.begin("saved");
        let mut failure = None;
        for case in files.cases() {
            let case = case?;
            let (saved_at, Case { args, expected, place, .. }) = (case.answered_at(), case);
            let trial = Trial { saved_at, ..self.comparer.written_case(args, expected, ReferenceUse::WithinBounds)? };
            self.saved.push(SavedResult::of(&trial, place));
            if trial.fault.is_some() && failure.is_none() {
                failure = Some(trial);
            }
        }
        self.covered.push(Covered { kind: "saved", cases: self.comparer.total, detail: String::new() });
        Ok(failure)
    }

    /// A short saved case is clearer than a shrunk one, because its right answer is known.
    pub fn shrink_if_long(&self, failure: Trial) -> Result<(Trial, Reduction)> {
        if self.referee().text_of(&failure.input).len() > LONGEST_CLEAR_CASE && self.can_shrink() {
            return minimise::by_shrinking(&self.referee(), failure, ReferenceUse::WithinBounds);
        }
        Ok((failure, Reduction::None))
    }

    /// In the order in which they are tried.
    fn kinds(&self, seed: u64) -> Vec<InputKind<'a>> {
        let Referee { problem, programs } = self.referee();
        let mut kinds = Vec::new();
        if let Some(constraints) = self.trusted_constraints() {
            kinds.extend([InputKind::Small, InputKind::Limits, InputKind::Sample].map(|kind| kind(constraints)));
            if let Some(Reference { constraints: Some(narrower), .. }) = &problem.reference {
                kinds.push(InputKind::Referred(narrower));
            }
            if Random::new(constraints, seed, 0).can_edit() {
                kinds.push(InputKind::Edits(constraints));
            }
            kinds.push(InputKind::Random(constraints));
        }
        for generator in programs.helpers(Role::ReferenceGenerator) {
            kinds.push(InputKind::Generated(generator, ReferenceUse::Always));
        }
        for generator in programs.helpers(Role::Generator) {
            kinds.push(InputKind::Generated(generator, ReferenceUse::WithinBounds));
        }
        kinds
    }

    pub fn generated(&mut self, time: Option<Duration>, cases: Option<usize>, seed: u64) -> Result<Failure> {
        let (problem, kinds) = (self.referee().problem, self.kinds(seed));
        let (deadline, saved) = (time.map(|time| Instant::now() + time), self.comparer.total);
        for (index, &kind) in kinds.iter().enumerate() {
            let (name, _) = kind.describe();
            let cases_left = cases.map(|cases| cases.saturating_sub(self.comparer.total));
            let quota = quota_of_first(&kinds[index..], cases_left, deadline);
            self.progress.begin(name);
            let start = self.comparer.total;
            let (failure, detail) = self.try_kind(kind, quota, seed)?;
            self.covered.push(Covered { kind: name, cases: self.comparer.total - start, detail });
            // Small inputs are counted through, so most of their candidates are expected to miss.
            let is_drawn = matches!(kind, InputKind::Random(_) | InputKind::Limits(_));
            self.tally.borrow_mut().end_kind(is_drawn.then_some(name));
            if failure.is_some() {
                return Ok(failure);
            }
            let has_nothing_new = self.has_tried_everything && problem.generators.is_empty();
            if matches!(kind, InputKind::Sample(_)) && has_nothing_new {
                break;
            }
        }
        let should_have_generated = !kinds.is_empty() && cases.is_none_or(|cases| cases > saved);
        if should_have_generated && self.comparer.total == saved {
            return Err(fault!("no legal input could be generated")
                .detail(&self.tally.borrow().last_objection)
                .help("check that the constraints and the validator can all hold, or name a `generator`"));
        }
        Ok(None)
    }

    fn try_kind(&mut self, kind: InputKind<'_>, quota: Quota, seed: u64) -> Result<(Failure, String)> {
        let (referee, tally) = (self.referee(), self.tally);
        let random = |constraints, stream, makings: &'static [Making]| {
            let (mut random, mut makings) = (Random::new(constraints, seed, stream), makings.iter().cycle());
            let most = if Constraints::is_plain(constraints) { MAX_MISSES } else { MAX_MENDED_MISSES };
            legal(referee, tally, quota, most, move || Some(random.draw(*makings.next()?)))
        };
        const MIXED: &[Making] = &[Making::Edited, Making::Drawn];
        let (failure, detail) = match kind {
            InputKind::Small(constraints) => self.try_small(constraints, quota)?,
            InputKind::Limits(constraints) => {
                let mut cases = limit_cases(constraints, seed);
                let mut supply = legal(referee, tally, quota, MAX_MISSES, || cases.next());
                let failure = self.comparer.run_fresh(&mut supply, quota, ReferenceUse::WithinBounds)?;
                (failure, "the largest and smallest sizes and values".into())
            }
            InputKind::Sample(constraints) => {
                let cases = if quota.deadline.is_some() { quota.cases } else { quota.cases.min(FRESH_SAMPLE) };
                let (mut supply, quota) = (random(constraints, 1, MIXED), Quota { cases, ..quota });
                let failure = self.comparer.run_fresh(&mut supply, quota, ReferenceUse::WithinBounds)?;
                (failure, "random, each in a process of its own".into())
            }
            InputKind::Referred(constraints) => (
                self.comparer.run_batched(&mut random(constraints, 2, MIXED), quota)?,
                "random, within the reference's bounds".into(),
            ),
            InputKind::Edits(constraints) => (
                self.comparer.run_batched(&mut random(constraints, 3, &[Making::Edited]), quota)?,
                "one argument a small change of another".into(),
            ),
            InputKind::Random(constraints) => {
                (self.comparer.run_batched(&mut random(constraints, 4, &[Making::Drawn]), quota)?, String::new())
            }
            InputKind::Generated(generator, reference) => {
                return self.try_generator(generator, reference, quota, seed);
            }
        };
        let Some(failure) = failure else { return Ok((None, detail)) };
        self.progress.begin("shrinking");
        Ok((Some(minimise::by_shrinking(&referee, failure, ReferenceUse::WithinBounds)?), detail))
    }

    fn try_small(&mut self, constraints: &Constraints, quota: Quota) -> Result<(Option<Trial>, String)> {
        let (small, start) = (RefCell::new(Small::new(constraints)), self.comparer.total);
        let mut supply = legal(self.referee(), self.tally, quota, MAX_MISSES, || small.borrow_mut().advance());
        // How many inputs had been given out when each level was finished.
        let (mut given, mut level_ends) = (0, Vec::new());
        let failure = self.comparer.run_batched(
            &mut || {
                let input = supply()?;
                level_ends.resize(
                    small.borrow().levels_finished(),
                    given + usize::from(input.is_some() && small.borrow().is_between_levels()),
                );
                given += usize::from(input.is_some());
                Ok(input)
            },
            quota,
        )?;
        let passed = self.comparer.total - start - usize::from(failure.is_some());
        let levels = level_ends.iter().take_while(|&&end| end <= passed).count();
        self.has_tried_everything = small.borrow().covers_everything(levels);
        Ok((failure, small.borrow().coverage(levels)))
    }

    fn try_generator(
        &mut self,
        generator: &HelperCommand,
        reference: ReferenceUse,
        quota: Quota,
        seed: u64,
    ) -> Result<(Failure, String)> {
        let (referee, mut next_seed) = (self.referee(), seed);
        // Generators tend to read their seed as a 32-bit int.
        let mut seeds = || {
            next_seed = next_seed.wrapping_add(1);
            next_seed.wrapping_sub(1) % (1 << 31)
        };
        let mut supply = || {
            let seed = seeds();
            let input = generator.generate(seed, referee.problem.signature())?;
            match referee.objection_to(&input)? {
                Some(reason) => Err(fault!("the validator rejects what the {} made from seed {seed}", generator.role)
                    .detail(&reason)
                    .help(format!("fix the validator, or {}", generator.label))),
                None => Ok(Some(input)),
            }
        };
        let is_one_of_several = generator.role == Role::Generator && referee.problem.generators.len() > 1;
        let detail = if is_one_of_several { generator.label.clone() } else { String::new() };
        let Some(failure) = self.comparer.run_fresh(&mut supply, quota, reference)? else {
            return Ok((None, detail));
        };
        self.progress.begin("shrinking");
        let reduced = if self.can_shrink() {
            minimise::by_shrinking(&referee, failure, reference)?
        } else {
            minimise::by_reseeding(&referee, failure, generator, &mut seeds, reference)?
        };
        Ok((Some(reduced), detail))
    }
}
