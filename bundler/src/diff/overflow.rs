//! Finds arithmetic that wraps, by running a second build of the Rust that has overflow checks.
//!
//! The judge's build wraps in silence, and so does C++ that is derived from it, so the two agree on a wrong answer.

use std::path::PathBuf;
use std::sync::{LazyLock, Mutex, PoisonError};

use regex::Regex;

use super::behaviour::{Behaviour, Run};
use super::inputs::Input;
use super::run::Runner;
use crate::diagnostic::origins::Origins;
use crate::diagnostic::{Place, Result};
use crate::problem::value::Value;
use crate::rust::{self, Bundle};

/// Checks slow a program down.
const TIME_ALLOWANCE: f64 = 1.5;
/// After this many timeouts the checks are given up. They can turn a loop that the optimiser had replaced by a formula
/// back into a loop, and every large input would then cost the whole time limit.
const MAX_TIMEOUTS: usize = 2;

const PANIC_STATUS: i32 = 101;
const HIDDEN_PANIC: &str = "it panics only with overflow checks; take out its panic hook to see where";

/// Division is left out, because it panics in every build.
static MESSAGE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new("attempt to (add|subtract|multiply|exponentiate|negate|shift left|shift right) with overflow")
        .expect("a valid pattern")
});

#[derive(Clone)]
pub struct Overflow {
    /// The panic's.
    pub message: String,
    /// The innermost line of the user's own that was running.
    pub place: Option<Place>,
}

impl Overflow {
    /// A panic whose message a hook has hidden counts only if the judge's build, in `unchecked`, does not panic too.
    pub fn stands_beside(&self, unchecked: &Run) -> bool {
        self.message != HIDDEN_PANIC || unchecked.behaviour != Behaviour::exit(PANIC_STATUS)
    }
}

#[derive(Default)]
struct State {
    timeouts: usize,
    /// The saved case which shows that the program wraps on purpose, and what overflowed on it.
    excuse: Option<(Place, Overflow)>,
}

pub struct OverflowCheck {
    pub runner: Runner,
    origins: Origins,
    third_party_folders: Vec<PathBuf>,
    state: Mutex<State>,
}

/// The message of a failed overflow check, if a program's standard error has one.
pub fn message_in(stderr: &str) -> Option<regex::Match<'_>> {
    MESSAGE.find(stderr)
}

impl OverflowCheck {
    /// `runner` is `bundle`, built with the checks.
    pub fn new(mut runner: Runner, bundle: &Bundle) -> Self {
        runner.limits.time = runner.limits.time.mul_f64(TIME_ALLOWANCE);
        runner.executable.reserves_stack = true;
        runner.return_length = None;
        let origins = runner.executable.take_origins();
        Self { runner, origins, third_party_folders: bundle.third_party_folders.clone(), state: Mutex::default() }
    }

    fn state(&self) -> std::sync::MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn is_on(&self) -> bool {
        let state = self.state();
        state.excuse.is_none() && state.timeouts < MAX_TIMEOUTS
    }

    /// Turns the checks off, because the program overflows on this saved case and still answers it rightly.
    pub fn excuse(&self, case: Place, overflow: Overflow) {
        self.state().excuse = Some((case, overflow));
    }

    /// No other failure of the checked build counts, since the judge will not run it. An interactor is given the
    /// `expected` answer.
    pub fn run(&self, input: &Input, expected: Option<&Value>) -> Result<Option<Overflow>> {
        let run = self.runner.fresh(input, expected, self.runner.limits.time)?;
        let overflow = self.overflow_in(&run);
        if overflow.is_none() && run.behaviour == Behaviour::Timeout {
            self.state().timeouts += 1;
        }
        Ok(overflow)
    }

    /// For an input that shrinking tries. A timeout there says nothing of the real inputs, and is not counted.
    pub fn finds_overflow(&self, input: &Input) -> Result<bool> {
        Ok(self.overflow_in(&self.runner.fresh(input, None, self.runner.limits.time)?).is_some())
    }

    /// `sum`, `pow` and a crate's functions panic at their own lines, so the caller's is read from a backtrace. That
    /// takes another build, and is done only for the failure that is reported.
    pub fn locate(&self, mut overflow: Overflow, input: &Input, expected: Option<&Value>) -> Result<Overflow> {
        // The optimiser may merge two panics into one that has no line, and without it the program may be too slow.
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

    fn overflow_in(&self, Run { stderr, behaviour, .. }: &Run) -> Option<Overflow> {
        let Some(message) = message_in(stderr) else {
            let is_hidden = *behaviour == Behaviour::exit(PANIC_STATUS);
            return is_hidden.then(|| Overflow { message: HIDDEN_PANIC.into(), place: None });
        };
        // What was printed before the panic may name lines too, as `dbg!` does.
        let start = stderr[..message.start()].rfind("panicked at").unwrap_or(message.start());
        // So does a second panic, as when `main` unwraps the result of the thread that overflowed.
        let end = stderr[message.end()..].find("panicked at").map_or(stderr.len(), |at| message.end() + at);
        let is_own = |place: &Place| !self.third_party_folders.iter().any(|folder| place.path.starts_with(folder));
        let place = self.origins.places_in(rust::SOURCE_NAME, &stderr[start..end]).find(is_own);
        Some(Overflow { message: message.as_str().to_owned(), place })
    }

    /// Why the checks were off, if a saved case excused the program.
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
