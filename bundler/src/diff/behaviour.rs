//! Classifies what one program did on one test case.

use std::time::Duration;

use crate::problem::Limits;
use crate::problem::value::Value;
use crate::process::{CrashKind, Ending, Finished, MAX_OUTPUT_BYTES, Talk};

/// The extra address space allowed for shared libraries, which no judge counts against the memory limit.
pub const LIBRARY_ALLOWANCE: u64 = 16 << 20;

#[derive(Clone, Debug, PartialEq)]
pub enum Behaviour {
    /// The program's answer. For an interactive problem, this is what the interactor wrote to its output file.
    Answer(Value),
    Crash(String),
    Timeout,
    /// The program and the interactor each waited for the other.
    Deadlock,
    Memory,
    /// The program exceeded the limit on output.
    Flood,
    /// The program is wrong for the given reason, with no answer to compare, as when the interactor rejects it.
    Wrong(String),
}

/// Identifies one of the programs that are run for a problem.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Side {
    Rust,
    Cpp,
    /// A class problem's Rust submission, run through its own `main` instead of the test driver.
    RustMain,
    /// The Rust submission, built with overflow checks.
    RustChecked,
    /// The C++ that was translated from the Rust, built with the sanitizers.
    CppSanitized,
    Reference,
}

impl Side {
    /// Returns the program's name in reports. Scripts read these names in the JSON output, so they must not change.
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

/// The result of running one program on one case, in a process of its own.
#[derive(Clone)]
pub struct Run {
    pub side: Side,
    pub behaviour: Behaviour,
    pub time: Duration,
    pub memory: u64,
    /// The program's stdout, if its answer is given elsewhere: as a return value or in a file.
    pub printed: Vec<u8>,
    pub stderr: String,
    pub interaction: Option<Interaction>,
}

#[derive(Clone)]
pub struct Interaction {
    pub talk: Talk,
    /// The interactor's stderr.
    pub remarks: String,
}

impl Behaviour {
    /// Classifies a finished process. `answer` is the answer that it gave, if any. `memory` is the memory limit, which
    /// is `None` for a sanitized build.
    pub fn of(finished: &Finished, answer: Option<Value>, limits: Limits, memory: Option<u64>) -> Self {
        let Finished { ending, stderr, peak_memory, .. } = finished;
        let says = |signs: &[&str]| signs.iter().any(|sign| stderr.contains(sign));
        let may_be_stack = *peak_memory <= limits.stack_bytes + LIBRARY_ALLOWANCE;
        match (*ending, answer) {
            (Ending::Killed(death @ CrashKind::BadAccess), _) if may_be_stack => Self::death(death),
            (Ending::Killed(death @ CrashKind::StackOverflow), _) => Self::death(death),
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

    pub fn death(death: CrashKind) -> Self {
        Self::Crash(format!("killed by {death}"))
    }

    /// Returns the behaviour of a build with trapping checks that hit undefined behaviour. Such a build prints no
    /// report.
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
