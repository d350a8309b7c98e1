//! Finds integer overflow, by running a second build of the Rust that has overflow checks.
//!
//! The judge's release build wraps silently, and so does the C++ that is translated from it, so the two would agree on
//! a wrong answer.

use std::path::PathBuf;
use std::sync::{LazyLock, Mutex, MutexGuard, PoisonError};

use regex::Regex;

use super::behaviour::{Behaviour, Run};
use super::inputs::Input;
use super::run::Runner;
use crate::diagnostic::origins::Origins;
use crate::diagnostic::{Result, SourceLocation};
use crate::problem::value::Value;
use crate::rust::{self, Bundle};

/// The overflow-checked build gets this many times the time limit, since the checks slow it down.
const TIME_ALLOWANCE: f64 = 1.5;
/// Overflow checking is turned off after this many timeouts. The checks can stop the optimiser from replacing a loop by
/// a formula, and every large input would then cost the whole time limit.
const MAX_TIMEOUTS: usize = 2;

const PANIC_STATUS: i32 = 101;
const HIDDEN_PANIC: &str = "it panics only with overflow checks; take out its panic hook to see where";

/// Matches the panic message of a failed overflow check. Division is left out, because its overflow panics in every
/// build.
static MESSAGE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new("attempt to (add|subtract|multiply|exponentiate|negate|shift left|shift right) with overflow")
        .expect("a valid pattern")
});

#[derive(Clone)]
pub struct OverflowPanic {
    /// The message of the overflow panic.
    pub message: String,
    /// The innermost line of the user's own code that was running when the overflow occurred.
    pub place: Option<SourceLocation>,
}

impl OverflowPanic {
    /// Whether this overflow is real, given the run of the build without checks. A panic hook may hide the message that
    /// identifies an overflow. Such a panic counts as one only if the `unchecked` run did not panic too.
    pub fn is_confirmed_by(&self, unchecked: &Run) -> bool {
        self.message != HIDDEN_PANIC || unchecked.behaviour != Behaviour::exit(PANIC_STATUS)
    }
}

#[derive(Default)]
struct OverflowCheckState {
    timeouts: usize,
    /// The saved case which shows that the program wraps on purpose, and the overflow that occurred on it.
    excuse: Option<(SourceLocation, OverflowPanic)>,
}

pub struct OverflowCheck {
    pub runner: Runner,
    origins: Origins,
    third_party_folders: Vec<PathBuf>,
    state: Mutex<OverflowCheckState>,
}

/// Finds the panic message of a failed overflow check in a program's stderr.
pub fn message_in(stderr: &str) -> Option<regex::Match<'_>> {
    MESSAGE.find(stderr)
}

impl OverflowCheck {
    /// Sets up overflow checking. `runner` must run the build of `bundle` that has overflow checks.
    pub fn new(mut runner: Runner, bundle: &Bundle) -> Self {
        runner.limits.time = runner.limits.time.mul_f64(TIME_ALLOWANCE);
        runner.executable.reserves_stack = true;
        runner.return_length = None;
        let origins = runner.executable.take_origins();
        Self { runner, origins, third_party_folders: bundle.third_party_folders.clone(), state: Mutex::default() }
    }

    fn state(&self) -> MutexGuard<'_, OverflowCheckState> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn is_on(&self) -> bool {
        let state = self.state();
        state.excuse.is_none() && state.timeouts < MAX_TIMEOUTS
    }

    /// Turns overflow checking off, because the program overflows on this saved case and still answers it correctly.
    pub fn excuse(&self, case: SourceLocation, overflow: OverflowPanic) {
        self.state().excuse = Some((case, overflow));
    }

    /// Runs the overflow-checked build on `input`, and returns the overflow if there is one. Its other failures are
    /// ignored, since the judge will not run this build. `expected` is passed to the interactor.
    pub fn run(&self, input: &Input, expected: Option<&Value>) -> Result<Option<OverflowPanic>> {
        let run = self.runner.fresh(input, expected, self.runner.limits.time)?;
        let overflow = self.overflow_in(&run);
        if overflow.is_none() && run.behaviour == Behaviour::Timeout {
            self.state().timeouts += 1;
        }
        Ok(overflow)
    }

    /// Whether a candidate input of the shrinker overflows. A timeout on it says nothing about real inputs, so it does
    /// not count towards turning the checks off.
    pub fn finds_overflow(&self, input: &Input) -> Result<bool> {
        Ok(self.overflow_in(&self.runner.fresh(input, None, self.runner.limits.time)?).is_some())
    }

    /// Finds the user's line that caused an overflow. `sum`, `pow` and a crate's functions panic at their own lines, so
    /// the caller's line is read from a backtrace. That takes another build, and is done only for the failure that is
    /// reported.
    pub fn locate(
        &self,
        mut overflow: OverflowPanic,
        input: &Input,
        expected: Option<&Value>,
    ) -> Result<OverflowPanic> {
        // Try an unoptimised build first, since the optimiser may merge two panics into one that has no line. Then try
        // an optimised one, in case the first was too slow.
        for opt_level in [0, 3] {
            if overflow.place.is_some() || overflow.message == HIDDEN_PANIC {
                break;
            }
            let Some(executable) = self.runner.executable.with_backtrace(opt_level)? else { break };
            let runner = Runner { executable, ..self.runner.clone() };
            overflow = self.overflow_in(&runner.fresh(input, expected, runner.limits.time)?).unwrap_or(overflow);
        }
        Ok(overflow)
    }

    fn overflow_in(&self, Run { stderr, behaviour, .. }: &Run) -> Option<OverflowPanic> {
        let Some(message) = message_in(stderr) else {
            let is_hidden = *behaviour == Behaviour::exit(PANIC_STATUS);
            return is_hidden.then(|| OverflowPanic { message: HIDDEN_PANIC.into(), place: None });
        };
        // Skip the output before the panic, which may name source lines too, as `dbg!` does.
        let start = stderr[..message.start()].rfind("panicked at").unwrap_or(message.start());
        // Stop before a second panic, as when `main` unwraps the result of the thread that overflowed.
        let end = stderr[message.end()..].find("panicked at").map_or(stderr.len(), |at| message.end() + at);
        let is_own =
            |place: &SourceLocation| !self.third_party_folders.iter().any(|folder| place.path.starts_with(folder));
        let place = self.origins.places_in(rust::SOURCE_NAME, &stderr[start..end]).find(is_own);
        Some(OverflowPanic { message: message.as_str().to_owned(), place })
    }

    /// Returns a note that overflow checking was turned off, if a saved case showed that the program wraps on purpose.
    pub fn note_on_excuse(&self) -> Option<String> {
        let (case, overflow) = self.state().excuse.clone()?;
        let line = overflow.place.map(|place| format!(" at {place}")).unwrap_or_default();
        Some(format!(
            "the Rust overflows{line} on {case} and still answers it rightly, so it is taken to wrap on purpose, \
             and no overflow was looked for; write that line with the `wrapping_` methods to have the rest checked"
        ))
    }

    pub fn note_on_timeouts(&self) -> Option<String> {
        let extent = match self.state().timeouts {
            0 => return None,
            MAX_TIMEOUTS.. => "those cases and all after them were",
            _ => "one case was",
        };
        Some(format!("with overflow checks the Rust ran over the time limit, so {extent} not checked for overflow"))
    }
}
