//! Runs other programs: compilers and similar tools to completion, and contestants' programs under limits. `unix` and
//! `windows` implement one interface, which is imported as `system`. No signal, descriptor or handle is seen outside
//! this module.

mod background;
mod capture;
mod confined;
mod converse;
mod interrupts;
mod launch;
mod limited;
mod threads;
#[cfg(unix)]
mod unix;
#[cfg(windows)]
mod windows;

use std::process::{Child, Command, Output, Stdio};

pub use background::Background;
pub use confined::{Ceilings, Confinement, Conversation, CrashKind, Ending, Finished, MAX_OUTPUT_BYTES, Speaker, Talk};
pub use converse::converse;
pub use interrupts::{catch_interrupts, interrupted};
pub use launch::cost_of_start;
pub use limited::{Printing, run_driver, run_limited};
pub use system::{
    ProcessGroup, Supervision, TERMINAL_DEVICE, as_written, ceilings, free_bytes, in_new_process_group, refused_limits,
    run_as_launcher,
};
pub use threads::{alongside, detach, in_parallel, with_deep_stack};
#[cfg(unix)]
use unix as system;
#[cfg(windows)]
use windows as system;

use crate::diagnostic::{Diagnostic, Result, fault};

/// Runs an external program to completion and captures its output. `install` is the hint on installing the program that
/// the error gives if it cannot be started.
pub fn output(command: &mut Command, install: &str) -> Result<Output> {
    let started = system::spawn(command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped()));
    started.and_then(Child::wait_with_output).map_err(|error| cannot_run(command, &error, install))
}

fn cannot_run(command: &Command, error: &std::io::Error, install: &str) -> Diagnostic {
    fault!("cannot run `{}`: {error}", command.get_program().display()).help(install)
}

/// Runs an external program and returns its stdout. If the program fails, the error has the message `failure` and
/// quotes its stderr.
pub fn stdout(command: &mut Command, install: &str, failure: &str) -> Result<String> {
    let done = output(command, install)?;
    if !done.status.success() {
        return Err(fault!("{failure}").detail(&String::from_utf8_lossy(&done.stderr)));
    }
    Ok(String::from_utf8_lossy(&done.stdout).into_owned())
}
