//! The resource limits that a program runs under, and the results of running it, in types that all systems share.

use std::collections::VecDeque;
use std::fmt;
use std::time::Duration;

use serde::{Deserialize, Serialize};

/// A program is killed once its output is larger than this.
pub const MAX_OUTPUT_BYTES: usize = 64 << 20;

#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Confinement {
    /// The wall-clock time limit. A test driver calls a solution class on many cases and writes the answers to a file,
    /// so its clock restarts whenever that file grows.
    pub time: Duration,
    /// The limit on address space in bytes, or on committed memory on Windows. Where the system cannot refuse
    /// allocations, the program is killed once this much of it is resident.
    pub address_space: Option<u64>,
    /// The stack limit in bytes. It has no effect on Windows and macOS, where the stack size is fixed at link time.
    pub stack: Option<u64>,
    pub file_size: Option<u64>,
}

impl Confinement {
    pub fn in_time_only(time: Duration) -> Self {
        Self { time, address_space: None, stack: None, file_size: None }
    }
}

/// The hard resource limits that the tool inherited from its shell, in bytes. `None` means unlimited.
#[derive(Default)]
pub struct Ceilings {
    pub address_space: Option<u64>,
    pub stack: Option<u64>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Ending {
    Exit(i32),
    Killed(CrashKind),
    TimedOut,
    /// The program wrote more output than is allowed.
    Flooded,
    /// The solution and the interactor were each blocked, waiting for the other.
    Deadlocked,
}

/// The signal or the Windows exception that killed a program.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum CrashKind {
    BadAccess,
    /// A stack overflow, which only Windows distinguishes from other invalid memory accesses.
    StackOverflow,
    Abort,
    Arithmetic,
    BadInstruction,
    Breakpoint,
    BusError,
    FromOutside,
    /// Any other cause, as a Unix signal number or a Windows exception code.
    Other(i32),
}

impl fmt::Display for CrashKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&super::system::name_of(*self))
    }
}

pub struct Finished {
    pub ending: Ending,
    /// The program's stdout, or for a test driver the content of the file that it writes its answers to.
    pub answer: Vec<u8>,
    /// The start of a test driver's stdout. The answers go to a file, so this holds only the solution's own prints.
    pub printed: Vec<u8>,
    /// The last part of the program's stderr.
    pub stderr: String,
    pub elapsed: Duration,
    pub processor_time: Duration,
    /// The program's peak resident memory, in bytes.
    pub peak_memory: u64,
}

#[derive(Clone, Copy, PartialEq, Debug, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Speaker {
    Solution,
    Interactor,
}

pub struct Conversation {
    pub solution: Finished,
    pub interactor: Finished,
    pub first_to_end: Speaker,
    pub talk: Talk,
}

/// A transcript of the first and the last lines that a solution and an interactor sent each other.
#[derive(Clone, Default)]
pub struct Talk {
    pub first: Vec<(Speaker, String)>,
    pub lines_between: usize,
    pub last: VecDeque<(Speaker, String)>,
}

impl Talk {
    const FIRST_LINES: usize = 8;
    const LAST_LINES: usize = 16;
    const LONGEST_LINE: usize = 1000;

    pub(super) fn add(&mut self, speaker: Speaker, line: &[u8]) {
        let line =
            (speaker, String::from_utf8_lossy(line[..line.len().min(Self::LONGEST_LINE)].trim_ascii_end()).into());
        if self.first.len() < Self::FIRST_LINES {
            return self.first.push(line);
        }
        self.last.push_back(line);
        if self.last.len() > Self::LAST_LINES {
            self.last.pop_front();
            self.lines_between += 1;
        }
    }
}
