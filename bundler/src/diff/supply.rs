//! Filters generated candidates down to the legal inputs, and gives up when too few are legal.

use std::cell::RefCell;
use std::time::{Duration, Instant};

use super::budget::Quota;
use super::compare::InputSource;
use super::inputs::Input;
use super::verdict::Referee;
use crate::process;

/// A kind of input is abandoned after this many illegal candidates. Each legal one earns back some of the allowance.
pub const MAX_MISSES: usize = 200_000;
/// The limit on illegal candidates when inputs need mending. It is lower, since a failure to mend costs far more than a
/// failed check.
pub const MAX_MENDED_MISSES: usize = 1_000;
const MISSES_PER_INPUT: usize = 50;
/// Past its deadline, the search for the next input continues for this many illegal candidates, or until `LONGEST_TRY`
/// has passed.
const LEAST_MISSES: usize = 16;
const LONGEST_TRY: Duration = Duration::from_secs(1);
const MAX_VALIDATOR_MISSES: usize = 200;

/// Statistics on what slowed the generation of inputs.
#[derive(Default)]
pub struct SupplyStats {
    /// How many candidates the validator was run on.
    pub validated: usize,
    /// The names of the kinds of input in which nearly every candidate was illegal.
    pub given_up: Vec<&'static str>,
}

/// Counts the legal and the illegal candidates of the current kind of input, and keeps statistics of the whole search.
#[derive(Default)]
pub struct CandidateTally {
    pub supply: SupplyStats,
    /// The validator's message for the last candidate that it rejected.
    pub last_validator_error: String,
    /// The number of legal candidates in the current kind of input.
    legal: usize,
    illegal: usize,
}

impl CandidateTally {
    /// Resets the counts at the end of a kind of input. If `name` is given, the kind should be mostly legal, and is
    /// recorded if it was not.
    pub fn end_kind(&mut self, name: Option<&'static str>) {
        let (legal, illegal) = (std::mem::take(&mut self.legal), std::mem::take(&mut self.illegal));
        self.supply.given_up.extend(name.filter(|_| illegal > legal * MISSES_PER_INPUT));
    }
}

/// Returns a source of the `candidates` that meet the constraints and that the validator accepts. It ends early if too
/// many are illegal.
pub fn legal<'s>(
    referee: Referee<'s>,
    tally: &'s RefCell<CandidateTally>,
    quota: Quota,
    most_misses: usize,
    mut candidates: impl FnMut() -> Option<Option<Input>> + 's,
) -> Box<InputSource<'s>> {
    let mut patience = most_misses;
    Box::new(move || {
        // Read the clock only after an illegal candidate: a reading takes a tenth as long as generating a small input.
        let (mut rejected, mut first_miss) = (0, None);
        patience = most_misses.min(patience + MISSES_PER_INPUT);
        for misses in 0.. {
            let Some(left) = patience.checked_sub(1) else { break };
            patience = left;
            let Some(candidate) = candidates() else { break };
            let mut tally = tally.borrow_mut();
            if let Some(input) = candidate {
                tally.supply.validated += usize::from(referee.problem.validator.is_some());
                let Some(reason) = referee.validator_error(&input)? else {
                    tally.legal += 1;
                    return Ok(Some(input));
                };
                tally.last_validator_error = reason;
                rejected += 1;
            }
            tally.illegal += 1;
            let has_tried =
                misses > LEAST_MISSES || first_miss.get_or_insert_with(Instant::now).elapsed() > LONGEST_TRY;
            let is_late = has_tried && quota.grace.or(quota.deadline).is_some_and(|deadline| Instant::now() > deadline);
            if rejected > MAX_VALIDATOR_MISSES || is_late || process::interrupted() {
                break;
            }
        }
        Ok(None)
    })
}
