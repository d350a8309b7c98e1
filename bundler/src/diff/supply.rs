//! Picks the legal inputs out of the candidates, and gives up when too few are.

use std::cell::RefCell;
use std::time::{Duration, Instant};

use super::budget::Quota;
use super::compare::InputSource;
use super::inputs::Input;
use super::verdict::Referee;

/// A kind of input is given up after this many illegal ones, and some more for each legal one.
pub const MAX_MISSES: usize = 200_000;
/// A draw that could not be mended has cost far more than one that was only checked.
pub const MAX_MENDED_MISSES: usize = 1_000;
const MISSES_PER_INPUT: usize = 50;
/// Past its deadline, a kind still looks for an input until it has had this many misses, or they have taken this long.
const LEAST_MISSES: usize = 16;
const LONGEST_TRY: Duration = Duration::from_secs(1);
const MAX_VALIDATOR_MISSES: usize = 200;

/// What held the making of inputs back.
#[derive(Default)]
pub struct Supply {
    /// How many of them the validator was run on.
    pub validated: usize,
    /// The kinds in which nearly every candidate was illegal.
    pub given_up: Vec<&'static str>,
}

/// What came of the candidates that the tool made.
#[derive(Default)]
pub struct Tally {
    pub supply: Supply,
    /// Why the validator last rejected one.
    pub last_objection: String,
    /// Of the current kind.
    legal: usize,
    illegal: usize,
}

impl Tally {
    /// With its name, if it is a kind that should seldom miss.
    pub fn end_kind(&mut self, name: Option<&'static str>) {
        let (legal, illegal) = (std::mem::take(&mut self.legal), std::mem::take(&mut self.illegal));
        self.supply.given_up.extend(name.filter(|_| illegal > legal * MISSES_PER_INPUT));
    }
}

/// The candidates that are inputs, and that the validator accepts.
pub fn legal<'s>(
    referee: Referee<'s>,
    tally: &'s RefCell<Tally>,
    quota: Quota,
    most_misses: usize,
    mut candidates: impl FnMut() -> Option<Option<Input>> + 's,
) -> Box<InputSource<'s>> {
    let mut patience = most_misses;
    Box::new(move || {
        // The clock is read only after a miss, since reading it takes a tenth as long as making a small input.
        let (mut rejected, mut first_miss) = (0, None);
        patience = most_misses.min(patience + MISSES_PER_INPUT);
        for misses in 0.. {
            let Some(left) = patience.checked_sub(1) else { break };
            patience = left;
            let Some(candidate) = candidates() else { break };
            let mut tally = tally.borrow_mut();
            if let Some(input) = candidate {
                tally.supply.validated += usize::from(referee.problem.validator.is_some());
                let Some(reason) = referee.objection_to(&input)? else {
                    tally.legal += 1;
                    return Ok(Some(input));
                };
                tally.last_objection = reason;
                rejected += 1;
            }
            tally.illegal += 1;
            let has_tried =
                misses > LEAST_MISSES || first_miss.get_or_insert_with(Instant::now).elapsed() > LONGEST_TRY;
            let is_late = has_tried && quota.grace.or(quota.deadline).is_some_and(|deadline| Instant::now() > deadline);
            if rejected > MAX_VALIDATOR_MISSES || is_late || crate::process::interrupted() {
                break;
            }
        }
        Ok(None)
    })
}
