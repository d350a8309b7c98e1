//! Uses the reference solution as a test oracle: decides which inputs it is run on, and with what time limit.
//!
//! The reference is often a brute force, and is expected to be slow. An input that it does not answer simply has no
//! expected answer, and is not a failure.

use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use super::behaviour::{Behaviour, Run};
use super::helper::as_text;
use super::inputs::{Caps, Input};
use super::overflow;
use super::run::Runner;
use crate::diagnostic::{Result, fault};
use crate::platform::paths;
use crate::problem::value::Value;
use crate::problem::{Problem, Reference};
use crate::process::CrashKind;
use crate::text::wording::counted;

/// The reference's time limit starts as the whole search's time, and halves after each timeout, at most this many
/// times.
const MAX_HALVINGS: usize = 3;
/// Up to this many crashes of the reference may be corner cases that it misses. More are taken to mean a limit on input
/// size, such as `assert!(n <= 20)`.
const TOLERATED_CRASHES: usize = 8;

/// Which inputs the reference is run on.
#[derive(Clone, Copy, PartialEq)]
pub enum ReferenceUse {
    Never,
    WithinBounds,
    /// Run the reference on every input, whatever its bounds, as for those from its own generator.
    Always,
}

/// What the reference's runs so far have shown about its speed and its crashes.
#[derive(Default)]
struct OracleHistory {
    /// The measured caps on the input's variables, within which the reference is quick.
    caps: Option<Caps>,
    /// The reference is not run on this input text or on any larger one. Standard input may have no known structure, so
    /// texts are ordered by length and then by content, which sorts single numbers numerically.
    cutoff: Option<Vec<u8>>,
    /// The length in bytes of the longest input that the reference has answered.
    longest_answered: usize,
    /// The time of the reference's fastest run, including the start of its process.
    quickest: Option<Duration>,
    timeouts: usize,
    time_lost: Duration,
    crashes: usize,
    /// The input text and the result of the first run in which the reference crashed.
    first_crash: Option<(Vec<u8>, Run)>,
}

/// Runs the reference solution to get expected answers, and learns which inputs are too large for it.
pub struct Oracle<'a> {
    pub runner: &'a Runner,
    problem: &'a Problem,
    reference: &'a Reference,
    /// The time budget of the whole search.
    time: Duration,
    history: Mutex<OracleHistory>,
}

impl<'a> Oracle<'a> {
    pub fn new(runner: &'a Runner, problem: &'a Problem, reference: &'a Reference, time: Duration) -> Self {
        Self { runner, problem, reference, time, history: Mutex::default() }
    }

    fn history(&self) -> MutexGuard<'_, OracleHistory> {
        self.history.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn has_declared_bounds(&self) -> bool {
        self.reference.has_bounds()
    }

    pub fn caps(&self) -> Option<Caps> {
        self.history().caps.clone()
    }

    pub fn keep_within(&self, caps: Option<Caps>) {
        self.history().caps = caps;
    }

    /// Whether the reference should be run on `input`, given its bounds and the inputs that were too large for it.
    pub fn should_run(&self, input: &Input, wanted: ReferenceUse) -> bool {
        if matches!(wanted, ReferenceUse::Never) {
            return false;
        }
        let history = self.history();
        let is_within_bounds = || match (&self.reference.constraints, &history.caps, self.problem.constraints()) {
            (Some(declared), ..) => declared.allow(input),
            (None, Some(caps), Some(constraints)) => caps.allow(constraints, input),
            // A reference with a generator of its own is run only on that generator's inputs.
            _ => self.reference.generator.is_none(),
        };
        let is_wanted = matches!(wanted, ReferenceUse::Always) || is_within_bounds();
        is_wanted && history.cutoff.as_ref().is_none_or(|cutoff| is_before(&self.text_of(input), cutoff))
    }

    /// Returns the time limit for the reference's next call.
    pub fn time_limit(&self) -> Duration {
        let (history, most) = (self.history(), self.runner.limits.time);
        let halvings = match (&history.caps, history.timeouts) {
            (None, 0) if self.has_declared_bounds() => return most,
            (None, timeouts) => timeouts.min(MAX_HALVINGS),
            (Some(_), _) => MAX_HALVINGS,
        };
        most.min(self.time / (1 << halvings) + history.quickest.unwrap_or_default() * 2)
    }

    /// Returns the total time spent on calls of the reference that ran out of time or memory.
    pub fn time_lost(&self) -> Duration {
        self.history().time_lost
    }

    pub fn start_up(&self) -> Duration {
        self.history().quickest.unwrap_or_default()
    }

    /// Records an upper bound on the time that the reference takes to start, which matters for an interpreter.
    pub fn note_start_up(&self, time: Duration) {
        let mut history = self.history();
        history.quickest = Some(history.quickest.map_or(time, |quickest| quickest.min(time)));
    }

    pub fn answer(&self, input: &Input) -> Result<Option<Value>> {
        let (text, started) = (self.text_of(input), Instant::now());
        let mut run = self.runner.fresh(input, None, self.time_limit())?;
        // Retry a timeout if the reference has answered a longer input, since the machine may only have been busy.
        if run.behaviour == Behaviour::Timeout && text.len() < self.history().longest_answered {
            run = self.runner.fresh(input, None, self.time_limit())?;
        }
        if let Behaviour::Answer(answer) = run.behaviour {
            self.note_start_up(started.elapsed());
            let mut history = self.history();
            history.longest_answered = history.longest_answered.max(text.len());
            return Ok(Some(answer));
        }
        let mut history = self.history();
        let is_too_large = if matches!(run.behaviour, Behaviour::Timeout | Behaviour::Memory) {
            history.timeouts += 1;
            history.time_lost += started.elapsed();
            true
        } else {
            history.crashes += 1;
            history.first_crash.get_or_insert_with(|| (text.clone(), run));
            history.crashes > TOLERATED_CRASHES
        };
        if is_too_large && history.cutoff.as_ref().is_none_or(|cutoff| is_before(&text, cutoff)) {
            history.cutoff = Some(text);
        }
        Ok(None)
    }

    fn text_of(&self, input: &Input) -> Vec<u8> {
        as_text(input, self.problem.signature())
    }

    pub fn name(&self) -> String {
        paths::shown(&self.reference.path)
    }

    /// Returns an error if the reference crashed although it declares its bounds. Within them, a crash is a bug in the
    /// reference.
    pub fn refuse_crash_within_bounds(&self) -> Result<()> {
        let history = self.history();
        let Some((input, run)) = history.first_crash.as_ref().filter(|_| self.has_declared_bounds()) else {
            return Ok(());
        };
        let remarks = run.interaction.as_ref().map_or("", |interaction| &interaction.remarks);
        Err(fault!("the reference fails on this input: {}", run.behaviour.describe())
            .detail(&format!("{}{}{remarks}", String::from_utf8_lossy(input), run.stderr))
            .help(format!("fix {}, or give it smaller bounds with `params` or `generator` in its table", self.name())))
    }

    /// Returns a warning that the reference's answer to `input` is doubtful, if a shorter input was too large for it.
    /// It may have finished only because a loop bound such as `1 << n` wrapped, which goes undetected in C++.
    pub fn doubt_about(&self, input: &Input) -> Option<String> {
        let is_beyond_reach =
            self.history().cutoff.as_ref().is_some_and(|cutoff| is_before(cutoff, &self.text_of(input)));
        is_beyond_reach.then(|| {
            format!(
                "{} could not answer a shorter input than this one, so check its answer here: a bound such as \
                 `1 << n` may have wrapped",
                self.name()
            )
        })
    }

    /// Returns notes for the user about the inputs on which the reference timed out or crashed.
    pub fn notes(&self) -> Vec<String> {
        let (history, name, mut notes) = (self.history(), self.name(), Vec::new());
        if history.timeouts > 0 {
            let inputs = counted(history.timeouts, "input");
            notes.push(format!("{name} took too much time or memory on {inputs}, and was not asked about larger ones"));
        }
        if let Some((_, run)) = &history.first_crash {
            let lines = run.stderr.lines().filter(|line| !line.trim().is_empty() && !line.contains("RUST_BACKTRACE"));
            let mut last_lines: Vec<String> = lines.rev().take(2).map(|line| format!("\n  | {line}")).collect();
            last_lines.reverse();
            let has_trapped = run.behaviour == Behaviour::death(CrashKind::BadInstruction);
            let how = if has_trapped { "a trap, as for an overflow".into() } else { run.behaviour.describe() };
            let inputs = counted(history.crashes, "input");
            let mut note = format!("{name} gave no answer to {inputs}; on the first: {how}{}", last_lines.concat());
            if has_trapped || overflow::message_in(&run.stderr).is_some() {
                note += "\n  If it wraps on purpose, set `overflow = \"wrap\"`";
            }
            notes.push(note);
        }
        notes
    }
}

fn is_before(text: &[u8], other: &[u8]) -> bool {
    (text.len(), text) < (other.len(), other)
}
