//! Turns the first failure into the smallest one that can be found in a bounded time.

use std::collections::HashSet;
use std::time::{Duration, Instant};

use super::helper::HelperCommand;
use super::inputs::Input;
use super::oracle::ReferenceUse;
use super::shrink::{self, Outcome};
use super::verdict::{Fault, Referee, Trial, Verdict};
use crate::diagnostic::Result;
use crate::host::cache::Key;
use crate::process;

const SHRINK_TIME: Duration = Duration::from_secs(6);
/// Where a process is slow to start, shrinking gets the time of this many starts, up to the next limit.
const SHRINK_STARTS: u32 = 750;
const LONGEST_SHRINK_TIME: Duration = Duration::from_secs(30);
const RESEED_TIME: Duration = Duration::from_secs(2);
/// While shrinking a timeout, a run this long is taken for one. The result is then tried under the real limit.
const PATIENCE: Duration = Duration::from_millis(100);
/// A run takes the time of a few starts before its program begins.
const STARTS_IN_PATIENCE: u32 = 5;
const FULL_LENGTH_TRIES: usize = 3;

/// How the reported input relates to the first that failed.
#[derive(Clone, Copy, PartialEq)]
pub enum Reduction {
    None,
    Shrunk,
    /// Shrinking was still making progress.
    OutOfTime,
    /// The shortest of this many failures from the generator.
    Reseeded(usize),
}

/// Shrinks within the declared constraints, and the validator's.
pub fn by_shrinking(referee: &Referee<'_>, failure: Trial, reference: ReferenceUse) -> Result<(Trial, Reduction)> {
    let is_a_sides = |fault: &Fault| fault.side.is_none_or(|side| side < referee.programs.sides.len());
    let Some(fault) = failure.fault.filter(is_a_sides) else { return Ok((failure, Reduction::None)) };
    let start = process::cost_of_start();
    let deadline = Instant::now() + (start * SHRINK_STARTS).clamp(SHRINK_TIME, LONGEST_SHRINK_TIME);
    let patience = (PATIENCE + start * STARTS_IN_PATIENCE).min(referee.problem.limits.time);
    let mut steps: Vec<Input> = Vec::new();
    // Cuts at many places of a run of equal values give the same input.
    let mut passed = HashSet::new();
    let mut test = |input: &Input| {
        if Instant::now() > deadline {
            return Ok(Outcome::OutOfTime);
        }
        if input.is_empty() {
            return Ok(Outcome::Illegal);
        }
        let fingerprint = Key::of(referee.text_of(input));
        if passed.contains(&fingerprint) {
            return Ok(Outcome::Passes);
        }
        if referee.objection_to(input)?.is_some() {
            return Ok(Outcome::Illegal);
        }
        if !referee.fails_alike(input, fault, reference, patience)? {
            passed.insert(fingerprint);
            return Ok(Outcome::Passes);
        }
        // Only a timeout may turn out not to hold, and need an earlier step.
        if fault.verdict != Verdict::Timeout {
            steps.clear();
        }
        steps.push(input.clone());
        Ok(Outcome::Fails)
    };
    // A wrong answer that only a saved one shows cannot be told in any other input.
    let is_saved_text = referee.problem.class().is_none() && failure.saved_at.is_some();
    if is_saved_text && !referee.fails_alike(&failure.input, fault, reference, patience)? {
        return Ok((failure, Reduction::None));
    }
    let is_finished = match referee.problem.trusted_constraints().filter(|it| it.allow(&failure.input)) {
        Some(constraints) => shrink::arguments(failure.input.clone(), constraints, &mut test)?,
        None if referee.problem.class().is_none() && referee.problem.validator.is_some() => {
            // Helpers need not cope with every text that is tried.
            let mut lenient = |input: &Input| {
                test(input).or_else(|error| if process::interrupted() { Err(error) } else { Ok(Outcome::Illegal) })
            };
            shrink::text(&referee.text_of(&failure.input), &mut lenient)?
        }
        None => return Ok((failure, Reduction::None)),
    };
    // The last step first, then ever nearer to the original.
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

/// Only the generator knows what is legal, so it is asked for more, and the shortest failure is kept.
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
