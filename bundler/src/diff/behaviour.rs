//! What one program did on one case.

use std::time::Duration;

use crate::problem::Limits;
use crate::problem::value::Value;
use crate::process::{Death, Ending, Finished, MAX_OUTPUT_BYTES, Talk};

/// Shared libraries take address space that no judge counts.
pub const LIBRARY_ALLOWANCE: u64 = 16 << 20;

#[derive(Clone, Debug, PartialEq)]
pub enum Behaviour {
    /// For an interactive problem, it is what the interactor wrote to its file.
    Answer(Value),
    Crash(String),
    Timeout,
    /// It and the interactor each waited for the other.
    Deadlock,
    Memory,
    /// It printed more than any answer can be.
    Flood,
    /// It is wrong with no answer to compare.
    Wrong(String),
}

/// Which of a problem's programs it is.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Side {
    Rust,
    Cpp,
    /// A class problem's Rust submission with its own `main`.
    RustMain,
    /// The Rust submission, built with overflow checks.
    RustChecked,
    /// Derived C++, built with the sanitizers.
    CppSanitized,
    Reference,
}

impl Side {
    /// Scripts read these in the JSON.
    pub fn name(self) -> &'static str {
        match self {
            Self::Rust => "Rust",
            Self::Cpp => "C++",
            Self::RustMain => "Rust main",
            Self::RustChecked => "Rust with overflow checks",
            Self::CppSanitized => "sanitizers",
            Self::Reference => "reference",
        }
    }
}

#[derive(Clone)]
pub struct Run {
    pub side: Side,
    pub behaviour: Behaviour,
    pub time: Duration,
    pub memory: u64,
    /// Standard output, where that is no part of the answer.
    pub printed: Vec<u8>,
    pub stderr: String,
    pub interaction: Option<Interaction>,
}

#[derive(Clone)]
pub struct Interaction {
    pub talk: Talk,
    /// The interactor's standard error.
    pub remarks: String,
}

impl Behaviour {
    /// `answer` is what the program gave, if anything. A sanitized one is not held to the limit on `memory`.
    pub fn of(finished: &Finished, answer: Option<Value>, limits: Limits, memory: Option<u64>) -> Self {
        let Finished { ending, stderr, peak_memory, .. } = finished;
        let says = |signs: &[&str]| signs.iter().any(|sign| stderr.contains(sign));
        let may_be_stack = *peak_memory <= limits.stack_bytes + LIBRARY_ALLOWANCE;
        match (*ending, answer) {
            (Ending::Killed(death @ Death::BadAccess), _) if may_be_stack => Self::death(death),
            (Ending::Killed(death @ Death::StackOverflow), _) => Self::death(death),
            _ if memory.is_some_and(|limit| *peak_memory > limit) => Self::Memory,
            (Ending::TimedOut, _) => Self::Timeout,
            (Ending::Deadlocked, _) => Self::Deadlock,
            (Ending::Flooded, _) => Self::Flood,
            (Ending::Exit(0), Some(answer)) => Self::Answer(answer),
            _ if says(&["bad_alloc", "memory allocation of", "failed to spawn thread", "MemoryError"]) => Self::Memory,
            _ if says(&["panicked at"]) => Self::Crash("panicked".into()),
            _ if says(&["terminate called", "terminating"]) => Self::Crash("threw an exception".into()),
            (Ending::Exit(0), None) => Self::Crash("exited without returning".into()),
            (Ending::Exit(status), _) => Self::exit(status),
            (Ending::Killed(death), _) => Self::death(death),
        }
    }

    pub fn exit(status: i32) -> Self {
        Self::Crash(format!("exited with status {status}"))
    }

    pub fn death(death: Death) -> Self {
        Self::Crash(format!("killed by {death}"))
    }

    /// A build with traps has no report to give.
    pub fn trap() -> Self {
        Self::Crash("stopped at undefined behaviour, such as an overflow or an index out of bounds".into())
    }

    pub fn answer(&self) -> Option<&Value> {
        if let Self::Answer(answer) = self { Some(answer) } else { None }
    }

    pub fn describe(&self) -> String {
        match self {
            Self::Answer(answer) => answer.to_string(),
            Self::Crash(how) | Self::Wrong(how) => how.clone(),
            Self::Timeout => "ran over the time limit".into(),
            Self::Deadlock => "waited for the interactor, which was waiting too".into(),
            Self::Memory => "went over the memory limit".into(),
            Self::Flood => format!("printed over {} MiB, and was stopped", MAX_OUTPUT_BYTES >> 20),
        }
    }
}
