//! The result of a test run: any failure that it found, and how many inputs of each kind it tried.

use std::time::Duration;

use super::behaviour::{Run, Side};
use super::compare::ResourceUsage;
use super::minimise::Reduction;
use super::supply::SupplyStats;
use super::verdict::{Trial, Verdict};
use crate::cpp::UbChecks;
use crate::diagnostic::SourceLocation;

/// One kind of input, and how many cases of it were run.
pub struct Covered {
    pub kind: &'static str,
    pub cases: usize,
    pub detail: String,
}

/// The result of one saved test case.
pub struct SavedResult {
    pub place: SourceLocation,
    pub verdict: Verdict,
    /// The programs that are known to be at fault.
    pub culprits: Vec<Side>,
    pub has_answer: bool,
    pub slowest: Duration,
    /// What the first submission printed to stdout and stderr, apart from its answer.
    pub debug_output: String,
}

impl SavedResult {
    pub(super) fn of(trial: &Trial, place: SourceLocation) -> Self {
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
    /// The case to show to the user: the failure, or the single input that was asked for.
    pub shown: Option<(Trial, Reduction)>,
    pub saved: Vec<SavedResult>,
    pub covered: Vec<Covered>,
    pub cases: usize,
    /// How many cases ran in a process of their own, and not in a batch.
    pub fresh: usize,
    /// How many cases were also run on the sanitized build of the translated C++.
    pub sanitized: usize,
    /// The instrumentation of the sanitized build, or of any C++ under `--sanitize`.
    pub checks: Option<UbChecks>,
    /// How many cases had an expected answer, either saved or from the reference.
    pub with_expected: usize,
    /// How many cases were generated with no bound on their size but the problem's own.
    pub unrestricted: usize,
    /// Whether every legal input was tried.
    pub has_tried_everything: bool,
    /// Whether a saved case turned the overflow checks off.
    pub is_taken_to_wrap: bool,
    pub usage: Vec<(Side, ResourceUsage)>,
    pub elapsed: Duration,
    pub supply: SupplyStats,
    pub notes: Vec<String>,
}

impl Report {
    /// Whether there is a failure, and it came from a generated input, which may be illegal if a constraint is unread.
    /// A failure that was shrunk from a saved case does not count, since that case is known to be legal.
    pub fn is_failure_generated(&self) -> bool {
        let has_failed_as_saved = self.saved.iter().any(|case| case.verdict != Verdict::Agree);
        self.failure().is_some() && !has_failed_as_saved
    }

    pub fn failure(&self) -> Option<&Trial> {
        self.shown.as_ref().map(|(trial, _)| trial).filter(|trial| trial.fault.is_some())
    }
}
