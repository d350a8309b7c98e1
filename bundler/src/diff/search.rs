//! Tries each kind of generated input in turn, until one fails.

use std::cell::RefCell;
use std::time::{Duration, Instant};

use super::Progress;
use super::budget::{Budget, DEFAULT_TIME, Quota, Shares};
use super::compare::Comparer;
use super::helper::{HelperCommand, HelperRole};
use super::inputs::{Caps, DrawMode, Input, LimitCases, Random, Small};
use super::kinds::{self, InputKind};
use super::minimise::{self, Reduction};
use super::oracle::ReferenceUse;
use super::reach::{self, Climber};
use super::report::Covered;
use super::run::Runner;
use super::supply::{CandidateTally, MAX_MENDED_MISSES, MAX_MISSES, legal};
use super::verdict::{Referee, Trial};
use crate::diagnostic::{Result, fault};
use crate::problem::constraints::Constraints;
use crate::text::wording::listed;

/// How many random inputs of a class run in fresh processes, when the search has no time limit.
const FRESH_SAMPLE: usize = 100;
/// About how many batches the inputs for the reference take. Each starts the reference anew, which is slow for an
/// interpreter, so the deadline of those inputs is extended by this many starts.
const USUAL_BATCHES: u32 = 4;
/// A failing saved case of at most this many bytes is shown as it is, without shrinking.
const LONGEST_CLEAR_CASE: usize = 60;
/// A call of the reference counts as quick if this many calls fit in the search's time.
const QUICK_REFERENCE_CALLS: u32 = 100;
/// A call of a submission counts as quick if this many calls fit in the search's time.
const QUICK_SUBMISSION_CALLS: u32 = 1500;
/// A submission gets smaller inputs if its slowest case took this many times as long as both a quick call and its
/// fastest case.
const SLOWDOWN: u32 = 8;

/// The least number of inputs at the limits that a problem on standard input gets, however slow they are to generate
/// and run. The first six include a path, a star and an input of many tests.
const LEAST_LIMIT_CASES: usize = 6;
/// The cap on sizes in inputs of extreme values, for a problem on standard input. It is large enough for a sum to
/// overflow, and leaves time for many inputs.
const MIDDLING_SIZE: u64 = 300;
/// A reference that is quick up to this size is not an exhaustive search, and is worth running on the largest inputs.
const LARGE_SIZE: u64 = 10_000;

/// A failing trial and how its input was reduced, or `None` if nothing failed.
pub type ReducedFailure = Option<(Trial, Reduction)>;

pub struct InputSearch<'a> {
    pub comparer: Comparer<'a>,
    pub covered: Vec<Covered>,
    /// How many generated cases belonged to the kinds of input that can reach the problem's full size.
    pub unrestricted: usize,
    /// Whether the enumeration of small inputs covered every legal input.
    pub has_tried_everything: bool,
    tally: &'a RefCell<CandidateTally>,
    progress: &'a dyn Progress,
    budget: Budget,
    seed: u64,
    /// The caps on inputs within which a submission is quick, if it is slow on large ones.
    quick_caps: Option<Caps>,
}

impl<'a> InputSearch<'a> {
    pub fn new(
        comparer: Comparer<'a>,
        tally: &'a RefCell<CandidateTally>,
        progress: &'a dyn Progress,
        budget: Budget,
        seed: u64,
    ) -> Self {
        let (covered, unrestricted, has_tried_everything, quick_caps) = Default::default();
        Self { comparer, covered, unrestricted, has_tried_everything, tally, progress, budget, seed, quick_caps }
    }

    fn referee(&self) -> Referee<'a> {
        self.comparer.referee
    }

    /// Whether the constraints or a validator can tell which smaller inputs are legal. A generator with no validator
    /// suggests undeclared rules, so the constraints then do not count.
    fn can_shrink(&self) -> bool {
        self.referee().problem.trusted_constraints().is_some() || self.referee().problem.validator.is_some()
    }

    /// Shrinks a failing saved case, unless it is short. A short one is clearer as it is, because its right answer is
    /// known.
    pub fn shrink_if_long(&self, failure: Trial) -> Result<(Trial, Reduction)> {
        if self.referee().text_of(&failure.input).len() > LONGEST_CLEAR_CASE && self.can_shrink() {
            self.measure_reference()?;
            return minimise::by_shrinking(&self.referee(), failure, ReferenceUse::WithinBounds);
        }
        Ok((failure, Reduction::None))
    }

    /// Measures the caps within which `calls` calls of a program fit in the search's time. Also returns how long the
    /// program takes to start.
    fn caps_of(&self, runner: &Runner, constraints: &Constraints, calls: u32) -> Result<(Option<Caps>, Duration)> {
        let (time, referee) = (self.budget.time.unwrap_or(DEFAULT_TIME), self.referee());
        let (quick, is_legal) = (time / calls, &|input: &Input| Ok(referee.validator_error(input)?.is_none()));
        let (stopwatch, start_up) = reach::stopwatch(runner, constraints, quick)?;
        if constraints.layout.is_some() && start_up * Climber::LEAST_PROGRAM_STARTS > time {
            return Ok((None, start_up));
        }
        let deadline = Instant::now() + time + start_up * Climber::USUAL_STARTS;
        Ok((Climber { constraints, is_legal, stopwatch, quick, deadline }.caps()?, start_up))
    }

    /// Times a reference that declares no bounds, and restricts it to the input sizes on which it is quick.
    fn measure_reference(&self) -> Result<()> {
        let oracle = self.referee().oracle.filter(|oracle| !oracle.has_declared_bounds());
        if let Some((oracle, constraints)) = oracle.zip(self.referee().problem.trusted_constraints()) {
            self.progress.begin("timing");
            let (caps, start_up) = self.caps_of(oracle.runner, constraints, QUICK_REFERENCE_CALLS)?;
            oracle.keep_within(caps);
            oracle.note_start_up(start_up);
        }
        Ok(())
    }

    /// Caps the inputs of a slow submission, since a few large ones would take all its time. A search with no time
    /// limit does no timing, so that a seed gives the same inputs on any machine.
    fn measure_slow_submission(&mut self, constraints: &Constraints) -> Result<()> {
        if constraints.layout.is_some() {
            self.quick_caps = Some(Caps::on_sizes(constraints, MIDDLING_SIZE)).filter(|caps| !caps.0.is_empty());
            return Ok(());
        }
        let Some(quick) = self.budget.time.map(|time| time / QUICK_SUBMISSION_CALLS) else { return Ok(()) };
        let sides = self.referee().programs.sides.iter().zip(&self.comparer.usage);
        if let Some((runner, usage)) = sides.max_by_key(|(_, usage)| usage.slowest)
            && usage.slowest > quick.max(usage.fastest.unwrap_or_default()) * SLOWDOWN
        {
            (self.quick_caps, _) = self.caps_of(runner, constraints, QUICK_SUBMISSION_CALLS)?;
        }
        Ok(())
    }

    pub fn run(&mut self) -> Result<ReducedFailure> {
        self.measure_reference()?;
        let (problem, kinds, saved) = (self.referee().problem, kinds::of(self.referee()), self.comparer.total);
        let mut shares = Shares::new(self.budget, kinds.iter().map(|kind| kind.describe().1).sum());
        for &kind in &kinds {
            let ((name, weight), start) = (kind.describe(), self.comparer.total);
            self.progress.begin(name);
            if let InputKind::Extremes(constraints) = kind {
                self.measure_slow_submission(constraints)?;
            }
            let (failure, detail) = self.try_kind(kind, shares.next(weight, kind.overdraft(), start))?;
            let cases = self.comparer.total - start;
            self.covered.push(Covered { kind: name, cases, detail: if cases > 0 { detail } else { String::new() } });
            if kind.may_be_large() {
                self.unrestricted += cases;
            }
            // Only random kinds are reported for too many illegal candidates. The enumeration is expected to have many.
            let is_drawn = matches!(kind, InputKind::Random(_) | InputKind::Short(_) | InputKind::Limits(_));
            self.tally.borrow_mut().end_kind(is_drawn.then_some(name));
            if failure.is_some() {
                return Ok(failure);
            }
            if let Some(finding) = self.comparer.sanitize_sample()? {
                return Ok(Some((finding, Reduction::None)));
            }
            let has_nothing_new = self.has_tried_everything && problem.generators.is_empty();
            // Stop once every legal input has been tried. A class first reruns some in a process each, since state left
            // by an earlier call in a batch can hide a failure.
            if has_nothing_new && (matches!(kind, InputKind::Fresh(_)) || problem.class().is_none()) {
                self.comparer.notes.extend(self.note_on_reference_bounds());
                break;
            }
        }
        let should_have_generated = !kinds.is_empty() && self.budget.cases.is_none_or(|cases| cases > saved);
        if should_have_generated && self.comparer.total == saved {
            return Err(fault!("no legal input could be generated")
                .detail(&self.tally.borrow().last_validator_error)
                .help("check that the constraints and the validator can all hold, or name a `generator`"));
        }
        Ok(None)
    }

    /// Returns a note on the reference's measured caps, for a search that ends before the kind of input that reports
    /// them.
    fn note_on_reference_bounds(&self) -> Option<String> {
        let (oracle, constraints) = self.referee().oracle.zip(self.referee().problem.trusted_constraints())?;
        Some(format!("{} was quick enough only with {}", oracle.name(), oracle.caps()?.describe(constraints)))
    }

    fn try_kind(&mut self, kind: InputKind<'_>, quota: Quota) -> Result<(ReducedFailure, String)> {
        const MIXED: &[DrawMode] = &[DrawMode::Edited, DrawMode::Drawn];
        const EVERY: &[DrawMode] =
            &[DrawMode::Edited, DrawMode::Drawn, DrawMode::Edited, DrawMode::Drawn, DrawMode::Extreme];
        const USUAL: ReferenceUse = ReferenceUse::WithinBounds;
        let (referee, tally, seed) = (self.referee(), self.tally, self.seed);
        let random = |constraints, stream, caps: &Option<Caps>, modes: &'static [DrawMode]| {
            let mut random = Random::new(constraints, seed, stream).within(caps.clone().unwrap_or_default());
            let mut modes = modes.iter().cycle();
            let most = if Constraints::is_plain(constraints) { MAX_MISSES } else { MAX_MENDED_MISSES };
            legal(referee, tally, quota, most, move || Some(random.draw(*modes.next()?)))
        };
        let with_caps = |what: &str, constraints, caps: &Option<Caps>| match caps {
            Some(caps) => format!("{what}, with {}", caps.describe(constraints)),
            None => what.to_owned(),
        };
        let reference =
            if let InputKind::Limits(constraints) = kind { self.reference_at_limits(constraints) } else { USUAL };
        let (failure, detail) = match kind {
            InputKind::Small(constraints) => self.try_small(constraints, quota)?,
            InputKind::Limits(constraints) => self.try_limits(constraints, quota, reference)?,
            InputKind::Short(constraints) => {
                let mut supply = random(constraints, 7, &None, &[DrawMode::Short]);
                (self.comparer.run_fresh(&mut supply, quota, USUAL)?, "random, with a few elements".into())
            }
            InputKind::Fresh(constraints) => {
                let cases = if quota.deadline.is_some() { quota.cases } else { quota.cases.min(FRESH_SAMPLE) };
                let (mut supply, quota) = (random(constraints, 1, &None, MIXED), Quota { cases, ..quota });
                (self.comparer.run_fresh(&mut supply, quota, USUAL)?, "random, each in a process of its own".into())
            }
            InputKind::ForReference(constraints) => {
                let (caps, start) = (referee.oracle.and_then(|oracle| oracle.caps()), self.comparer.total);
                let start_up = referee.oracle.map(|oracle| oracle.start_up()).unwrap_or_default();
                let (mut failure, quota) = (None, quota.extended(start_up * USUAL_BATCHES));
                // Spend half of the quota well below the reference's caps. It is slow near them, and would get through
                // few inputs.
                if let smaller @ Some(_) = caps.as_ref().map(reach::well_within) {
                    let mut supply = random(constraints, 6, &smaller, EVERY);
                    failure = self.comparer.run_batched(&mut supply, quota.half(), USUAL)?;
                }
                if failure.is_none() {
                    let (mut supply, quota) =
                        (random(constraints, 2, &caps, EVERY), quota.after(self.comparer.total - start));
                    failure = self.comparer.run_batched(&mut supply, quota, USUAL)?;
                }
                (failure, with_caps("random, within the reference's bounds", constraints, &caps))
            }
            InputKind::Extremes(constraints) => {
                let mut supply = random(constraints, 5, &self.quick_caps, &[DrawMode::Extreme]);
                let detail = with_caps("values at and near the ends of their ranges", constraints, &self.quick_caps);
                // Leave the reference out for a class, whose batches it would slow down. On standard input each case
                // already costs a process, so the reference adds less in proportion.
                let reference = if constraints.layout.is_some() { USUAL } else { ReferenceUse::Never };
                (self.comparer.run_batched(&mut supply, quota, reference)?, detail)
            }
            InputKind::Edits(constraints) => {
                let mut supply = random(constraints, 3, &self.quick_caps, &[DrawMode::Edited]);
                let detail = with_caps("one argument a small change of another", constraints, &self.quick_caps);
                (self.comparer.run_batched(&mut supply, quota, USUAL)?, detail)
            }
            InputKind::Random(constraints) => {
                let mut supply = random(constraints, 4, &None, &[DrawMode::Drawn]);
                (self.comparer.run_batched(&mut supply, quota, ReferenceUse::Never)?, String::new())
            }
            InputKind::Generated(generator, reference) => return self.try_generator(generator, reference, quota),
        };
        let Some(failure) = failure else { return Ok((None, detail)) };
        self.progress.begin("shrinking");
        Ok((Some(minimise::by_shrinking(&referee, failure, reference)?), detail))
    }

    fn reference_at_limits(&self, constraints: &Constraints) -> ReferenceUse {
        let (caps, large) =
            (self.referee().oracle.and_then(|oracle| oracle.caps()), Caps::on_sizes(constraints, LARGE_SIZE));
        let scales = constraints.layout.is_some() && caps.is_some_and(|caps| caps.include(&large));
        if scales { ReferenceUse::Always } else { ReferenceUse::WithinBounds }
    }

    fn try_limits(
        &mut self,
        constraints: &Constraints,
        mut quota: Quota,
        reference: ReferenceUse,
    ) -> Result<(Option<Trial>, String)> {
        if constraints.layout.is_some() {
            quota.least = LEAST_LIMIT_CASES;
        }
        let (mut cases, start) = (LimitCases::new(constraints, self.seed), self.comparer.total);
        let mut supply = legal(self.referee(), self.tally, quota, MAX_MISSES, || cases.next());
        let failure = self.comparer.run_fresh(&mut supply, quota, reference)?;
        drop(supply);
        let has_stopped = failure.is_some() || quota.is_met(self.comparer.total - start);
        let is_cut_short = has_stopped && cases.has_more();
        if !cases.capped_sizes().is_empty() {
            let names = listed(cases.capped_sizes().iter().map(|&size| &constraints.names[size]));
            self.comparer.notes.push(format!(
                "the largest inputs may not have been tried: {names} had to stay low, since an input would be too \
                large to make or to check; a `generator` can supply them"
            ));
        }
        let some = if is_cut_short { "some of " } else { "" };
        Ok((failure, format!("{some}the largest and smallest sizes and values")))
    }

    fn try_small(&mut self, constraints: &Constraints, quota: Quota) -> Result<(Option<Trial>, String)> {
        let (small, start) = (RefCell::new(Small::new(constraints)), self.comparer.total);
        let mut supply = legal(self.referee(), self.tally, quota, MAX_MISSES, || small.borrow_mut().advance());
        // For each finished level of the enumeration, how many inputs had been produced by its end.
        let (mut produced, mut level_ends) = (0, Vec::new());
        let failure = self.comparer.run_batched(
            &mut || {
                let input = supply()?;
                level_ends.resize(
                    small.borrow().levels_finished(),
                    produced + usize::from(input.is_some() && small.borrow().is_between_levels()),
                );
                produced += usize::from(input.is_some());
                Ok(input)
            },
            quota,
            ReferenceUse::WithinBounds,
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
    ) -> Result<(ReducedFailure, String)> {
        let (referee, mut next_seed) = (self.referee(), self.seed);
        // Keep seeds below 2^31, since generators tend to read them as a 32-bit int.
        let mut seeds = || {
            next_seed = next_seed.wrapping_add(1);
            next_seed.wrapping_sub(1) % (1 << 31)
        };
        let mut supply = || {
            let seed = seeds();
            let input = generator.generate(seed, referee.problem.signature())?;
            match referee.validator_error(&input)? {
                Some(reason) => Err(fault!("the validator rejects what the {} made from seed {seed}", generator.role)
                    .detail(&reason)
                    .help(format!("fix the validator, or {}", generator.label))),
                None => Ok(Some(input)),
            }
        };
        let is_one_of_several = generator.role == HelperRole::Generator && referee.problem.generators.len() > 1;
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
