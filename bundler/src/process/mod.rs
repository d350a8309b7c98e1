//! Running other programs: tools to their end, and contestants' programs under limits.

mod background;
#[cfg(unix)]
mod unix;

use std::process::{Command, Output, Stdio};
use std::time::Duration;

pub use background::Background;
#[cfg(unix)]
pub use unix::{catch_interrupts, interrupted, run_limited};

use crate::diagnostic::{Diagnostic, Result, fault};

/// Does `work` with room for the deepest recursion that the limits on nesting allow. Only the part used is paid for.
pub fn with_deep_stack<R: Send>(work: impl FnOnce() -> R + Send) -> R {
    std::thread::scope(|scope| {
        let thread = std::thread::Builder::new().stack_size(512 << 20).spawn_scoped(scope, work);
        thread.expect("address space for one thread").join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    })
}

/// Runs a tool to its end. `install` says how to get it.
pub fn output(command: &mut Command, install: &str) -> Result<Output> {
    command.stdin(Stdio::null()).output().map_err(|error| cannot_run(command, &error, install))
}

fn cannot_run(command: &Command, error: &std::io::Error, install: &str) -> Diagnostic {
    fault!("cannot run `{}`: {error}", command.get_program().display()).help(install)
}

/// What a tool prints, if it succeeds. Otherwise the error is `failure`, with the tool's own words.
pub fn stdout(command: &mut Command, install: &str, failure: &str) -> Result<String> {
    let done = output(command, install)?;
    if !done.status.success() {
        return Err(fault!("{failure}").detail(&String::from_utf8_lossy(&done.stderr)));
    }
    Ok(String::from_utf8_lossy(&done.stdout).into_owned())
}

/// Output past this size stops the program.
pub const MAX_OUTPUT_BYTES: usize = 64 << 20;

#[derive(Clone, Copy)]
pub struct Confinement {
    /// Wall-clock time. It starts again whenever a driver delivers answers.
    pub time: Duration,
    pub address_space: Option<u64>,
    pub stack: Option<u64>,
}

/// How a program gets its input and gives its answer.
#[derive(Clone, Copy, PartialEq)]
pub enum Channel {
    /// Standard input and output.
    Standard,
    /// The two descriptors in `ARENA_DESCRIPTORS`. What the program prints is kept only if `keep_printing` is set.
    Driver { keep_printing: bool },
}

#[derive(Clone, Debug, PartialEq)]
pub enum Ending {
    Exit(i32),
    Signal(String),
    TimedOut,
    Flooded,
}

pub struct Finished {
    pub ending: Ending,
    pub answer: Vec<u8>,
    /// The start of a driver's standard output.
    pub printed: Vec<u8>,
    /// The end of standard error.
    pub stderr: String,
    pub elapsed: Duration,
    /// Peak resident bytes. The kernel counts our own pages at the fork, so small figures are upper bounds.
    pub peak_memory: u64,
    /// Whether `peak_memory` is above what the fork alone can explain.
    pub peak_is_own: bool,
}

#[cfg(not(unix))]
pub fn run_limited(_: Command, _: &[u8], _: Channel, _: Confinement) -> Result<Finished> {
    Err(fault!("running programs under limits needs a Unix system").help("use WSL; `bundle` and `cpp` work here"))
}

#[cfg(not(unix))]
pub fn catch_interrupts() -> Result<()> {
    Ok(())
}

#[cfg(not(unix))]
pub fn interrupted() -> bool {
    false
}
