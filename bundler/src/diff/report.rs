//! What a run found, and how much it tried.

use std::time::Duration;

use super::behaviour::{Run, Side};
use super::compare::Usage;
use super::minimise::Reduction;
use super::supply::Supply;
use super::verdict::{Trial, Verdict};
use crate::diagnostic::Place;

/// One kind of input, and how much of it was tried.
pub struct Covered {
    pub kind: &'static str,
    pub cases: usize,
    pub detail: String,
}

/// What came of one saved case.
pub struct SavedResult {
    pub place: Place,
    pub verdict: Verdict,
    /// Those that are known to be at fault.
    pub culprits: Vec<Side>,
    pub has_answer: bool,
    pub slowest: Duration,
    /// What the first side printed beside its answer.
    pub debug_output: String,
}

impl SavedResult {
    pub(super) fn of(trial: &Trial, place: Place) -> Self {
        let is_blamed = |run: &&Run| match trial.culprit() {
            Some(culprit) => culprit.side == run.side || trial.is_fault_shared(),
            None => false,
        };
        Self {
            place,
            verdict: trial.verdict(),
            culprits: trial.runs.iter().filter(is_blamed).map(|run| run.side).collect(),
            has_answer: trial.expected.is_some(),
            slowest: trial.runs.iter().map(|run| run.time).max().unwrap_or_default(),
            debug_output: String::from_utf8_lossy(&trial.runs[0].printed).into_owned() + &trial.runs[0].stderr,
        }
    }

    pub fn culprit_names(&self) -> Vec<&'static str> {
        self.culprits.iter().map(|side| side.name()).collect()
    }
}

#[derive(Default)]
pub struct Report {
    /// The failure, or the one case that was asked for.
    pub shown: Option<(Trial, Reduction)>,
    pub saved: Vec<SavedResult>,
    pub covered: Vec<Covered>,
    pub cases: usize,
    /// How many ran in fresh processes.
    pub fresh: usize,
    /// How many the derived C++ also ran under the sanitizers.
    pub sanitized: usize,
    /// What those, or any C++ under `--sanitize`, were built with.
    pub checks: Option<crate::cpp::Checks>,
    /// How many had a saved answer or the reference's to match.
    pub with_expected: usize,
    /// How many were generated with no bound on their size but the problem's own.
    pub unrestricted: usize,
    /// Whether every legal input was tried.
    pub has_tried_everything: bool,
    /// Whether a saved case turned the overflow checks off.
    pub is_taken_to_wrap: bool,
    pub usage: Vec<(Side, Usage)>,
    pub elapsed: Duration,
    pub supply: Supply,
    pub notes: Vec<String>,
}

impl Report {
    /// Whether only a generated input has failed. A saved one is legal, whatever it was shrunk to.
    pub fn is_failure_made_up(&self) -> bool {
        let has_failed_as_saved = self.saved.iter().any(|case| case.verdict != Verdict::Agree);
        self.failure().is_some() && !has_failed_as_saved
    }

    pub fn failure(&self) -> Option<&Trial> {
        self.shown.as_ref().map(|(trial, _)| trial).filter(|trial| trial.fault.is_some())
    }
}
