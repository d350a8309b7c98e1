//! The kinds of input, and how the budget is shared among them.

use std::cell::RefCell;
use std::time::{Duration, Instant};

use super::assess::{Assessor, Trial};
use super::compare::{Comparer, LARGE_BATCH, Quota, SMALL_BATCH, Supply};
use super::helper::{Program, as_text};
use super::inputs::{Input, Random, Small, limit_cases};
use super::reduce::{self, Reduction};
use super::{Covered, Progress};
use crate::diagnostic::{Result, fault};
use crate::problem::cases::Case;
use crate::problem::constraints::Constraints;

/// A kind of input is given up after this many illegal ones, and some more for each legal one.
const MAX_MISSES: usize = 200_000;
const MISSES_PER_INPUT: usize = 50;
const MAX_VALIDATOR_MISSES: usize = 200;
/// The size of the sample in fresh processes, when no clock bounds it.
const FRESH_SAMPLE: usize = 100;

pub type Failure = Option<(Trial, Reduction)>;

#[derive(Clone, Copy)]
enum Kind<'a> {
    Small(&'a Constraints),
    Limits(&'a Constraints),
    Edits(&'a Constraints),
    Random(&'a Constraints),
    /// Within the reference's bounds.
    Referred(&'a Constraints),
    Sample(&'a Constraints),
    Generated(&'a Program, bool),
}

impl Kind<'_> {
    /// Its name, and its share of the budget.
    fn describe(self) -> (&'static str, u32) {
        match self {
            Self::Small(_) => ("small", 6),
            Self::Limits(_) => ("limits", 4),
            Self::Sample(_) => ("fresh", 2),
            Self::Referred(_) | Self::Generated(_, true) => ("reference", 2),
            Self::Edits(_) => ("edits", 4),
            Self::Random(_) => ("random", 4),
            Self::Generated(_, false) => ("generator", 4),
        }
    }
}

pub struct Search<'a> {
    pub comparer: Comparer<'a>,
    pub covered: Vec<Covered>,
    pub progress: &'a dyn Progress,
}

impl<'a> Search<'a> {
    fn assessor(&self) -> Assessor<'a> {
        self.comparer.assessor
    }

    /// A generator without a validator means that the declared constraints do not say what is legal.
    fn trusted_constraints(&self) -> Option<&'a Constraints> {
        let Assessor { problem, programs } = self.assessor();
        problem
            .class
            .as_ref()
            .filter(|_| programs.generator.is_none() || programs.validator.is_some())
            .map(|class| &class.constraints)
    }

    pub fn one(&mut self, input: Input, saved: &[Case]) -> Result<Failure> {
        let case = saved.iter().find(|case| case.args == input && case.expected.is_some());
        let asks_reference =
            self.assessor().suits_reference(&input) || self.assessor().programs.reference_generator.is_some();
        let mut trial =
            self.comparer.fresh_case(input, case.and_then(|case| case.expected.clone()), asks_reference, true)?;
        trial.saved_at = case.map(|case| case.place.clone());
        self.covered.push(Covered {
            kind: "given",
            cases: 1,
            detail: trial
                .behaviours
                .first()
                .filter(|_| self.assessor().signature().is_some())
                .map(|(_, did)| format!("returns {}", did.describe()))
                .unwrap_or_default(),
        });
        Ok(trial.fault.is_some().then_some((trial, Reduction::None)))
    }

    pub fn saved(&mut self, cases: Vec<Case>, may_shrink: bool) -> Result<Failure> {
        self.progress.begin("saved");
        let (assessor, mut failure) = (self.assessor(), None);
        for Case { args, expected, place } in cases {
            let (asks_reference, is_known) = (assessor.suits_reference(&args), expected.is_some());
            let trial = self.comparer.fresh_case(args, expected, asks_reference, true)?;
            if trial.fault.is_some() {
                failure = Some(Trial { saved_at: is_known.then_some(place), ..trial });
                break;
            }
        }
        self.covered.push(Covered { kind: "saved", cases: self.comparer.total, detail: String::new() });
        match failure {
            // A short saved case is clearer than a shrunk one, because its right answer is known.
            Some(trial)
                if may_shrink
                    && self.trusted_constraints().is_some()
                    && as_text(&trial.input, assessor.signature()).len() > 60 =>
            {
                reduce::by_shrinking(&assessor, trial).map(Some)
            }
            failure => Ok(failure.map(|trial| (trial, Reduction::None))),
        }
    }

    pub fn generated(&mut self, time: Option<Duration>, cases: Option<usize>, seed: u64) -> Result<Failure> {
        let Assessor { problem, programs } = self.assessor();
        let mut kinds = Vec::new();
        if let Some(constraints) = self.trusted_constraints() {
            kinds.extend([Kind::Small(constraints), Kind::Limits(constraints), Kind::Sample(constraints)]);
            kinds.extend(
                problem.reference.iter().filter_map(|reference| reference.constraints.as_ref()).map(Kind::Referred),
            );
            kinds.extend(Random::new(constraints, seed, 0).can_edit().then_some(Kind::Edits(constraints)));
            kinds.push(Kind::Random(constraints));
        }
        kinds.extend(programs.reference_generator.iter().map(|generator| Kind::Generated(generator, true)));
        kinds.extend(programs.generator.iter().map(|generator| Kind::Generated(generator, false)));

        let (deadline, saved) = (time.map(|time| Instant::now() + time), self.comparer.total);
        for (index, &kind) in kinds.iter().enumerate() {
            // What one kind leaves over goes to those after it.
            let ((name, own), rest) =
                (kind.describe(), kinds[index..].iter().map(|kind| kind.describe().1).sum::<u32>());
            let quota = Quota {
                grace: deadline.filter(|_| matches!(kind, Kind::Small(_))),
                cases: cases.map_or(usize::MAX, |cases| {
                    (cases.saturating_sub(self.comparer.total) as u128 * u128::from(own)).div_ceil(rest.into()) as usize
                }),
                deadline: deadline
                    .map(|deadline| Instant::now() + deadline.saturating_duration_since(Instant::now()) * own / rest),
            };
            self.progress.begin(name);
            let start = self.comparer.total;
            let (failure, detail) = self.try_kind(kind, quota, seed)?;
            self.covered.push(Covered { kind: name, cases: self.comparer.total - start, detail });
            if failure.is_some() {
                return Ok(failure);
            }
            if matches!(kind, Kind::Sample(_))
                && self.covered.iter().any(|covered| covered.detail == super::inputs::EVERYTHING)
                && programs.generator.is_none()
            {
                break;
            }
        }
        if !kinds.is_empty() && self.comparer.total == saved && cases.is_none_or(|cases| cases > saved) {
            return Err(fault!("no legal input could be generated")
                .help("check that the constraints and the validator can all hold, or name a `generator`"));
        }
        Ok(None)
    }

    fn try_kind(&mut self, kind: Kind<'_>, quota: Quota, seed: u64) -> Result<(Failure, String)> {
        let assessor = self.assessor();
        let random = |constraints, stream, is_edit: Option<bool>| {
            let (mut random, mut flip) = (Random::new(constraints, seed, stream), false);
            legal(assessor, quota, move || {
                flip = !flip;
                Some(random.draw(is_edit.unwrap_or(flip)))
            })
        };
        let (failure, detail) = match kind {
            Kind::Small(constraints) => self.try_small(constraints, quota)?,
            Kind::Limits(constraints) => {
                let mut cases = limit_cases(constraints, seed);
                (
                    self.comparer.run_fresh(&mut legal(assessor, quota, || cases.next().map(Some)), quota, false)?,
                    "the largest and smallest sizes and values".into(),
                )
            }
            Kind::Sample(constraints) => {
                let quota = Quota {
                    cases: quota.cases.min(if quota.deadline.is_some() { usize::MAX } else { FRESH_SAMPLE }),
                    ..quota
                };
                (
                    self.comparer.run_fresh(&mut random(constraints, 1, None), quota, false)?,
                    "random, each in a process of its own".into(),
                )
            }
            Kind::Referred(constraints) => (
                self.comparer.run_batched(&mut random(constraints, 2, None), quota, LARGE_BATCH)?,
                "random, within the reference's bounds".into(),
            ),
            Kind::Edits(constraints) => (
                self.comparer.run_batched(&mut random(constraints, 3, Some(true)), quota, LARGE_BATCH)?,
                "one argument a small change of another".into(),
            ),
            Kind::Random(constraints) => (
                self.comparer.run_batched(&mut random(constraints, 4, Some(false)), quota, LARGE_BATCH)?,
                String::new(),
            ),
            Kind::Generated(generator, for_reference) => {
                return self.try_generator(generator, for_reference, quota, seed);
            }
        };
        failure.iter().for_each(|_| self.progress.begin("shrinking"));
        Ok((failure.map(|failure| reduce::by_shrinking(&assessor, failure)).transpose()?, detail))
    }

    fn try_small(&mut self, constraints: &Constraints, quota: Quota) -> Result<(Option<Trial>, String)> {
        let (small, start) = (RefCell::new(Small::new(constraints)), self.comparer.total);
        let mut supply = legal(self.assessor(), quota, || small.borrow_mut().advance());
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
            SMALL_BATCH,
        )?;
        let passed = self.comparer.total - start - usize::from(failure.is_some());
        Ok((failure, small.borrow().coverage(level_ends.iter().take_while(|&&end| end <= passed).count())))
    }

    fn try_generator(
        &mut self,
        generator: &Program,
        for_reference: bool,
        quota: Quota,
        seed: u64,
    ) -> Result<(Failure, String)> {
        let (assessor, mut next_seed) = (self.assessor(), seed);
        // Generators tend to read their seed as a 32-bit int.
        let mut seeds = || {
            next_seed = next_seed.wrapping_add(1);
            next_seed.wrapping_sub(1) % (1 << 31)
        };
        let mut supply = || {
            let seed = seeds();
            let input = generator.generate(seed, assessor.signature())?;
            match &assessor.programs.validator {
                Some(validator) if !validator.validates(&as_text(&input, assessor.signature()))? => {
                    Err(fault!("the validator rejects what the {} made from seed {seed}", generator.role)
                        .help("fix one of them"))
                }
                _ => Ok(Some(input)),
            }
        };
        let Some(failure) = self.comparer.run_fresh(&mut supply, quota, for_reference)? else {
            return Ok((None, String::new()));
        };
        self.progress.begin("shrinking");
        let reduced = match self.trusted_constraints() {
            Some(_) => reduce::by_shrinking(&assessor, failure)?,
            None => reduce::by_reseeding(&assessor, failure, generator, &mut seeds, for_reference)?,
        };
        Ok((Some(reduced), String::new()))
    }
}

/// The candidates that are inputs, and that the validator accepts.
fn legal<'s>(
    assessor: Assessor<'s>,
    quota: Quota,
    mut candidates: impl FnMut() -> Option<Option<Input>> + 's,
) -> Box<Supply<'s>> {
    let mut patience = MAX_MISSES;
    Box::new(move || {
        let mut rejected = 0;
        patience = MAX_MISSES.min(patience + MISSES_PER_INPUT);
        for misses in 0.. {
            let Some(left) = patience.checked_sub(1) else { break };
            patience = left;
            let Some(candidate) = candidates() else { break };
            match (candidate, &assessor.programs.validator) {
                (Some(input), Some(validator)) if !validator.validates(&as_text(&input, assessor.signature()))? => {
                    rejected += 1
                }
                (Some(input), _) => return Ok(Some(input)),
                (None, _) => {}
            }
            let is_late =
                misses > 16 && quota.grace.or(quota.deadline).is_some_and(|deadline| Instant::now() > deadline);
            if rejected > MAX_VALIDATOR_MISSES || is_late || crate::process::interrupted() {
                break;
            }
        }
        Ok(None)
    })
}
