//! Starts a program under limits. The Unix and Windows implementations share these descriptions of what to start and of
//! how it ended.

use std::ffi::OsString;
use std::path::Path;
use std::process::Command;
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};

use super::system::{Handle, Running};
use super::{Confinement, Ending, Finished};
use crate::diagnostic::{Diagnostic, Result, fault};

static QUICKEST_START: Mutex<Option<Duration>> = Mutex::new(None);

/// Starts `command` under `limits`, with `streams` as its stdin, stdout and stderr in place of the command's own.
pub fn start(command: &Command, streams: [Handle; 3], limits: Confinement) -> Result<Running> {
    let before = Instant::now();
    let running = Running::start(command, streams, limits)?;
    let (took, mut quickest) = (before.elapsed(), QUICKEST_START.lock().unwrap_or_else(PoisonError::into_inner));
    *quickest = Some(quickest.map_or(took, |quickest| quickest.min(took)));
    Ok(running)
}

/// Returns the shortest time that starting a process has taken so far. That is under a millisecond on Linux, and may be
/// tens of milliseconds on Windows.
pub fn cost_of_start() -> Duration {
    QUICKEST_START.lock().unwrap_or_else(PoisonError::into_inner).unwrap_or_default()
}

/// A command and its limits, in a form that can be sent to another process.
#[derive(Serialize, Deserialize)]
pub struct LaunchSpec {
    program: OsString,
    arguments: Vec<OsString>,
    variables: Vec<(OsString, OsString)>,
    pub folder: Option<OsString>,
    pub limits: Confinement,
}

impl LaunchSpec {
    pub fn of(command: &Command, limits: Confinement) -> Self {
        let (program, folder) = (Path::new(command.get_program()), command.get_current_dir());
        // A relative program such as `./gen` is joined to the command's folder. Unix looks for it there, but Windows
        // would look in the tool's own working folder.
        let base = folder.filter(|_| program.components().count() > 1);
        Self {
            program: base.map_or(program.to_owned(), |folder| folder.join(program)).into(),
            arguments: command.get_args().map(Into::into).collect(),
            variables: command.get_envs().filter_map(|(name, value)| Some((name.into(), value?.into()))).collect(),
            folder: folder.map(Into::into),
            limits,
        }
    }

    pub fn command(&self) -> Command {
        let mut command = Command::new(&self.program);
        command.args(&self.arguments).env("RUST_BACKTRACE", "0");
        // Without this setting, glibc reserves 64 MiB for each thread's heap, which counts against the limit on address
        // space.
        command.env("MALLOC_ARENA_MAX", "1");
        // On Windows, Python would otherwise read and write in the locale's code page.
        command.env("PYTHONUTF8", "1");
        command.envs(self.variables.iter().cloned());
        if let Some(folder) = &self.folder {
            command.current_dir(folder);
        }
        command
    }
}

pub fn cannot_start(command: &Command, why: impl std::fmt::Display) -> Diagnostic {
    fault!("cannot start `{}`: {why}", command.get_program().display())
}

/// How a program ended, and the time and memory that it used.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct ExitReport {
    pub ending: Ending,
    pub elapsed: Duration,
    pub processor_time: Duration,
    pub peak_memory: u64,
}

impl ExitReport {
    /// Combines the exit report with the program's stderr. If the tool killed the program, `reason` replaces the exit
    /// status.
    pub fn finished(self, reason: Option<Ending>, stderr: &[u8]) -> Finished {
        let Self { ending, elapsed, processor_time, peak_memory } = self;
        let stderr = String::from_utf8_lossy(stderr).into_owned();
        let ending = reason.unwrap_or(super::system::corrected_ending(ending, &stderr));
        Finished { ending, answer: Vec::new(), printed: Vec::new(), stderr, elapsed, processor_time, peak_memory }
    }
}

/// What a program has been doing since it was last checked, as far as the system can tell.
#[derive(Clone, Copy, PartialEq)]
pub enum Activity {
    Busy,
    /// The program used no processor time. It may be asleep or blocked on a pipe.
    #[cfg_attr(all(unix, not(target_os = "macos")), expect(dead_code, reason = "Linux tells what it waits on"))]
    Idle,
    /// The program is blocked, and only its pipes can wake it.
    WaitsOnPipe,
}
