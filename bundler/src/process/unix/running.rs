//! The tool's handle on a program that a launcher process has started.

use std::io;
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};
use std::os::unix::net::UnixStream;
use std::os::unix::process::CommandExt;
use std::process::{Command, Stdio};
use std::sync::{Mutex, PoisonError};

use super::limits::{self, Limit};
use super::observe::Observer;
use super::protocol::{self, LauncherRequest, Started};
use super::{Handle, launcher};
use crate::diagnostic::{Diagnostic, Result, fault};
use crate::process::launch::{Activity, ExitReport, LaunchSpec, cannot_start};
use crate::process::{Confinement, Ending};

/// The sockets of the launcher processes that are free to start another program. They exit when the tool does.
static IDLE_LAUNCHERS: Mutex<Vec<UnixStream>> = Mutex::new(Vec::new());

/// A program that was started under limits. Dropping this value kills the program if it has not ended.
pub struct Running {
    /// The socket to the program's launcher, or `None` once the program has ended.
    launcher: Option<UnixStream>,
    report: Option<ExitReport>,
    observer: Observer,
    /// The memory limit in bytes, if the tool has to enforce it because the system does not.
    unenforced_memory: Option<u64>,
    peak_seen: u64,
}

impl Running {
    pub fn start(command: &Command, streams: [Handle; 3], limits: Confinement) -> Result<Self> {
        let idle = IDLE_LAUNCHERS.lock().unwrap_or_else(PoisonError::into_inner).pop();
        let launcher = idle.map_or_else(start_launcher, Ok).map_err(launcher_failed)?;
        protocol::send(&launcher, &LauncherRequest::Start(LaunchSpec::of(command, limits)), &streams)
            .map_err(launcher_failed)?;
        let (started, _) = protocol::receive::<Result<Started, String>>(&launcher).map_err(launcher_failed)?;
        let Started { pid, refused } = started.map_err(|why| cannot_start(command, why))?;
        limits::note_refusals(&refused);
        let is_enforced = limits::SET_HERE.contains(&Limit::AddressSpace) && !refused.contains(&Limit::AddressSpace);
        Ok(Self {
            launcher: Some(launcher),
            report: None,
            observer: Observer::of(pid),
            unenforced_memory: limits.address_space.filter(|_| !is_enforced),
            peak_seen: 0,
        })
    }

    pub fn has_ended(&self) -> bool {
        self.report.is_some()
    }

    pub fn ending(&self) -> Option<Ending> {
        self.report.map(|report| report.ending)
    }

    pub fn activity(&mut self) -> Activity {
        self.observer.activity()
    }

    /// Measures the program's memory and kills it if it is over the limit. Does nothing where the system enforces the
    /// limit.
    pub fn enforce_memory_limit(&mut self) -> Result<()> {
        let Some((limit, launcher)) = self.unenforced_memory.zip(self.launcher.as_ref()) else { return Ok(()) };
        self.peak_seen = self.peak_seen.max(self.observer.resident_bytes().unwrap_or(0));
        if self.peak_seen > limit {
            protocol::send(launcher, &LauncherRequest::Stop, &[]).map_err(launcher_failed)?;
        }
        Ok(())
    }

    /// Returns a descriptor to poll, which becomes readable when the program ends.
    pub fn exit_descriptor(&self) -> Option<BorrowedFd<'_>> {
        self.launcher.as_ref().map(AsFd::as_fd)
    }

    pub fn wait(&mut self) -> Result<ExitReport> {
        if let Some(launcher) = self.launcher.take() {
            let (report, _) = protocol::receive::<ExitReport>(&launcher).map_err(launcher_failed)?;
            self.report = Some(ExitReport { peak_memory: report.peak_memory.max(self.peak_seen), ..report });
            IDLE_LAUNCHERS.lock().unwrap_or_else(PoisonError::into_inner).push(launcher);
        }
        self.report.ok_or_else(|| launcher_failed(io::ErrorKind::BrokenPipe.into()))
    }

    /// Kills the program if it is still running, and returns its exit report.
    pub fn stop(&mut self) -> Result<ExitReport> {
        if let Some(launcher) = &self.launcher {
            protocol::send(launcher, &LauncherRequest::Stop, &[]).map_err(launcher_failed)?;
        }
        self.wait()
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        // An error means that the launcher's socket is broken, and a launcher kills its program when that happens.
        let _ = self.stop();
    }
}

fn start_launcher() -> io::Result<UnixStream> {
    let (ours, theirs) = UnixStream::pair()?;
    let mut command = Command::new(std::env::current_exe()?);
    command.arg(launcher::ARGUMENT).stdin(OwnedFd::from(theirs)).stdout(Stdio::null()).stderr(Stdio::null());
    // The launcher gets a process group of its own, because it has to survive Ctrl-C to kill its program.
    command.process_group(0).spawn()?;
    Ok(ours)
}

fn launcher_failed(error: io::Error) -> Diagnostic {
    fault!("the process that starts programs has failed: {error}").help("check this shell's limits with `ulimit -a`")
}
