//! Turns the first failure into the smallest one that can be found in a bounded time.

use std::time::{Duration, Instant};

use super::helper::{HelperCommand, as_text};
use super::inputs::Input;
use super::shrink::shrink;
use super::verdict::{Referee, ReferenceUse, Trial, Verdict};
use crate::diagnostic::Result;

const SHRINK_TIME: Duration = Duration::from_secs(6);
const RESEED_TIME: Duration = Duration::from_secs(2);
/// While shrinking a timeout, a run this long is taken for one. The result is then tried under the real limit.
const PATIENCE: Duration = Duration::from_millis(100);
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
pub fn by_shrinking(referee: &Referee<'_>, failure: Trial) -> Result<(Trial, Reduction)> {
    let (Some(class), Some(fault)) = (&referee.problem.class, failure.fault) else {
        return Ok((failure, Reduction::None));
    };
    if !class.constraints.allow(&failure.input) || fault.side.is_some_and(|side| side >= referee.programs.sides.len()) {
        return Ok((failure, Reduction::None));
    }
    let (deadline, patience) = (Instant::now() + SHRINK_TIME, PATIENCE.min(referee.problem.limits.time));
    let mut steps: Vec<Input> = Vec::new();
    let mut test = |input: &Input| {
        if Instant::now() > deadline {
            return Ok(None);
        }
        let is_legal = || {
            referee
                .programs
                .validator
                .as_ref()
                .map_or(Ok(true), |validator| validator.validates(&as_text(input, referee.signature())))
        };
        let fails = !input.is_empty() && is_legal()? && referee.fails_alike(input, fault, patience)?;
        if fails {
            // Only a timeout may turn out not to hold, and need an earlier step.
            if fault.verdict != Verdict::Timeout {
                steps.clear();
            }
            steps.push(input.clone());
        }
        Ok(Some(fails))
    };
    let (_, is_finished) = shrink(failure.input.clone(), &class.constraints, &mut test)?;
    // The last step first, then ever nearer to the original.
    let mut remaining = steps.len();
    for _ in 0..FULL_LENGTH_TRIES {
        let Some(input) = remaining.checked_sub(1).map(|last| &steps[last]) else { break };
        let (trial, _) = referee.trial(input.clone(), None, ReferenceUse::WithinBounds)?;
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
    let size = |input: &Input| as_text(input, referee.signature()).len();
    let (deadline, mut found) = (Instant::now() + RESEED_TIME, 1);
    while Instant::now() < deadline {
        let input = generator.generate(seeds(), referee.signature())?;
        if size(&input) < size(&failure.input) {
            let (trial, _) = referee.trial(input, None, reference)?;
            if trial.fault == failure.fault {
                (failure, found) = (trial, found + 1);
            }
        }
    }
    Ok((failure, if found > 1 { Reduction::Reseeded(found) } else { Reduction::None }))
}
