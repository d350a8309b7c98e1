//! What a program is run under, and what came of it, on any system.

use std::collections::VecDeque;
use std::fmt;
use std::time::Duration;

use serde::{Deserialize, Serialize};

/// Output past this size stops the program.
pub const MAX_OUTPUT_BYTES: usize = 64 << 20;

#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Confinement {
    /// Wall-clock time. It starts again whenever a driver delivers answers.
    pub time: Duration,
    /// On Windows it limits committed memory. Where allocations cannot be refused, the program is stopped once this
    /// much of it is resident.
    pub address_space: Option<u64>,
    /// On Windows and macOS this does nothing, and the program has the stack that it was linked with.
    pub stack: Option<u64>,
    pub file_size: Option<u64>,
}

impl Confinement {
    pub fn in_time_only(time: Duration) -> Self {
        Self { time, address_space: None, stack: None, file_size: None }
    }
}

/// The hard limits of this shell, where it has any.
#[derive(Default)]
pub struct Ceilings {
    pub address_space: Option<u64>,
    pub stack: Option<u64>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Ending {
    Exit(i32),
    Killed(Death),
    TimedOut,
    Flooded,
    /// It and the program that it talks to each waited for the other.
    Deadlocked,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Death {
    BadAccess,
    /// Only Windows tells this from any other bad access.
    StackOverflow,
    Abort,
    Arithmetic,
    BadInstruction,
    Breakpoint,
    BusError,
    FromOutside,
    /// A signal's number, or an exception's code.
    Other(i32),
}

impl fmt::Display for Death {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&super::system::name_of(*self))
    }
}

pub struct Finished {
    pub ending: Ending,
    pub answer: Vec<u8>,
    /// The start of a driver's standard output.
    pub printed: Vec<u8>,
    /// The end of standard error.
    pub stderr: String,
    pub elapsed: Duration,
    pub processor_time: Duration,
    /// Peak resident bytes.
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

/// The first and the last lines of a conversation.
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
