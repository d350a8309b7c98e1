//! Reduces the first failing input to the smallest failing one that can be found in a bounded time.

use std::collections::HashSet;
use std::time::{Duration, Instant};

use super::helper::HelperCommand;
use super::inputs::Input;
use super::oracle::ReferenceUse;
use super::shrink::{self, ShrinkOutcome};
use super::verdict::{Fault, Referee, Trial, Verdict};
use crate::diagnostic::Result;
use crate::host::cache::Key;
use crate::process;

const SHRINK_TIME: Duration = Duration::from_secs(6);
/// Where processes are slow to start, shrinking gets the time of this many process starts, up to `LONGEST_SHRINK_TIME`.
const SHRINK_STARTS: u32 = 750;
const LONGEST_SHRINK_TIME: Duration = Duration::from_secs(30);
const RESEED_TIME: Duration = Duration::from_secs(2);
/// While a timeout is being shrunk, a run longer than this counts as a timeout. The result is then confirmed under the
/// real time limit.
const SHRINK_TIMEOUT: Duration = Duration::from_millis(100);
/// The shortened time limit for shrinking is extended by this many process starts, to cover the delay before the
/// program begins.
const STARTS_IN_TIMEOUT: u32 = 5;
const FULL_LENGTH_TRIES: usize = 3;

/// How the reported input was derived from the first input that failed.
#[derive(Clone, Copy, PartialEq)]
pub enum Reduction {
    None,
    Shrunk,
    /// The input was shrunk, and shrinking was still making progress when its time ran out.
    OutOfTime,
    /// The input is the shortest of this many failing ones from the user's generator.
    Reseeded(usize),
}

/// Shrinks a failing input, trying only inputs that the declared constraints and the validator allow.
pub fn by_shrinking(referee: &Referee<'_>, failure: Trial, reference: ReferenceUse) -> Result<(Trial, Reduction)> {
    let is_a_sides = |fault: &Fault| fault.side.is_none_or(|side| side < referee.programs.sides.len());
    let Some(fault) = failure.fault.filter(is_a_sides) else { return Ok((failure, Reduction::None)) };
    let start = process::cost_of_start();
    let deadline = Instant::now() + (start * SHRINK_STARTS).clamp(SHRINK_TIME, LONGEST_SHRINK_TIME);
    let time_limit = (SHRINK_TIMEOUT + start * STARTS_IN_TIMEOUT).min(referee.problem.limits.time);
    let mut steps: Vec<Input> = Vec::new();
    // Remember the inputs that passed, since different cuts in a run of equal values give the same input.
    let mut passed = HashSet::new();
    let mut test = |input: &Input| {
        if Instant::now() > deadline {
            return Ok(ShrinkOutcome::OutOfTime);
        }
        if input.is_empty() {
            return Ok(ShrinkOutcome::Illegal);
        }
        let fingerprint = Key::of(referee.text_of(input));
        if passed.contains(&fingerprint) {
            return Ok(ShrinkOutcome::Passes);
        }
        if referee.validator_error(input)?.is_some() {
            return Ok(ShrinkOutcome::Illegal);
        }
        if !referee.fails_alike(input, fault, reference, time_limit)? {
            passed.insert(fingerprint);
            return Ok(ShrinkOutcome::Passes);
        }
        // A timeout is shrunk under a shortened time limit, so its smallest input may pass under the real one. Only
        // then are the earlier steps kept, to fall back on.
        if fault.verdict != Verdict::Timeout {
            steps.clear();
        }
        steps.push(input.clone());
        Ok(ShrinkOutcome::Fails)
    };
    // A smaller input has no saved answer. So if a saved case fails only against its saved answer, it is not shrunk.
    let is_saved_text = referee.problem.class().is_none() && failure.saved_at.is_some();
    if is_saved_text && !referee.fails_alike(&failure.input, fault, reference, time_limit)? {
        return Ok((failure, Reduction::None));
    }
    let is_finished = match referee.problem.trusted_constraints().filter(|it| it.allow(&failure.input)) {
        Some(constraints) => shrink::arguments(failure.input.clone(), constraints, &mut test)?,
        None if referee.problem.class().is_none() && referee.problem.validator.is_some() => {
            // A helper may crash on a malformed candidate. That only makes the candidate illegal.
            let mut lenient = |input: &Input| {
                test(input)
                    .or_else(|error| if process::interrupted() { Err(error) } else { Ok(ShrinkOutcome::Illegal) })
            };
            shrink::text(&referee.text_of(&failure.input), &mut lenient)?
        }
        None => return Ok((failure, Reduction::None)),
    };
    // Confirm the smallest input under the real limits. If it passes, fall back to steps ever nearer to the original.
    let mut remaining = steps.len();
    for _ in 0..FULL_LENGTH_TRIES {
        let Some(input) = remaining.checked_sub(1).map(|last| &steps[last]) else { break };
        let trial = referee.trial(input.clone(), None, reference)?;
        if trial.fault.is_some_and(|found| found.verdict == fault.verdict) {
            return Ok((
                trial,
                if is_finished && remaining == steps.len() { Reduction::Shrunk } else { Reduction::OutOfTime },
            ));
        }
        remaining /= 4;
    }
    Ok((failure, Reduction::None))
}

/// Runs the generator with more seeds, and keeps the shortest input that fails in the same way. This replaces shrinking
/// when only the generator knows which inputs are legal.
pub fn by_reseeding(
    referee: &Referee<'_>,
    mut failure: Trial,
    generator: &HelperCommand,
    seeds: &mut dyn FnMut() -> u64,
    reference: ReferenceUse,
) -> Result<(Trial, Reduction)> {
    let size = |input: &Input| referee.text_of(input).len();
    let (deadline, mut found) = (Instant::now() + RESEED_TIME, 1);
    while Instant::now() < deadline {
        let input = generator.generate(seeds(), referee.problem.signature())?;
        if size(&input) < size(&failure.input) {
            let trial = referee.trial(input, None, reference)?;
            if trial.fault == failure.fault {
                (failure, found) = (trial, found + 1);
            }
        }
    }
    Ok((failure, if found > 1 { Reduction::Reseeded(found) } else { Reduction::None }))
}
