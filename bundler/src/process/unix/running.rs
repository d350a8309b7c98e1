//! A program that a launcher has started.

use std::io;
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};
use std::os::unix::net::UnixStream;
use std::os::unix::process::CommandExt;
use std::process::{Command, Stdio};
use std::sync::{Mutex, PoisonError};

use super::limits::{self, Limit};
use super::observe::Observer;
use super::protocol::{self, Order, Started};
use super::{Handle, launcher};
use crate::diagnostic::{Diagnostic, Result, fault};
use crate::process::launch::{Account, Activity, Launch, cannot_start};
use crate::process::{Confinement, Ending};

/// The sockets of the launchers that have nothing to do. They end when this process does.
static IDLE_LAUNCHERS: Mutex<Vec<UnixStream>> = Mutex::new(Vec::new());

/// If it is dropped before it has ended, it is stopped.
pub struct Running {
    /// Until the program has ended.
    launcher: Option<UnixStream>,
    account: Option<Account>,
    observer: Observer,
    /// The limit on memory, if the system does not enforce it.
    unenforced_memory: Option<u64>,
    peak_seen: u64,
}

impl Running {
    pub fn start(command: &Command, streams: [Handle; 3], limits: Confinement) -> Result<Self> {
        let idle = IDLE_LAUNCHERS.lock().unwrap_or_else(PoisonError::into_inner).pop();
        let launcher = idle.map_or_else(start_launcher, Ok).map_err(launcher_failed)?;
        protocol::send(&launcher, &Order::Start(Launch::of(command, limits)), &streams).map_err(launcher_failed)?;
        let (started, _) = protocol::receive::<Result<Started, String>>(&launcher).map_err(launcher_failed)?;
        let Started { pid, refused } = started.map_err(|why| cannot_start(command, why))?;
        limits::note_refusals(&refused);
        let is_enforced = limits::SET_HERE.contains(&Limit::AddressSpace) && !refused.contains(&Limit::AddressSpace);
        Ok(Self {
            launcher: Some(launcher),
            account: None,
            observer: Observer::of(pid),
            unenforced_memory: limits.address_space.filter(|_| !is_enforced),
            peak_seen: 0,
        })
    }

    pub fn has_ended(&self) -> bool {
        self.account.is_some()
    }

    pub fn ending(&self) -> Option<Ending> {
        self.account.map(|account| account.ending)
    }

    pub fn activity(&mut self) -> Activity {
        self.observer.activity()
    }

    /// Where the system does not refuse it memory, stops it once it has too much.
    pub fn hold_to_memory_limit(&mut self) -> Result<()> {
        let Some((limit, launcher)) = self.unenforced_memory.zip(self.launcher.as_ref()) else { return Ok(()) };
        self.peak_seen = self.peak_seen.max(self.observer.resident_bytes().unwrap_or(0));
        if self.peak_seen > limit {
            protocol::send(launcher, &Order::Stop, &[]).map_err(launcher_failed)?;
        }
        Ok(())
    }

    /// It can be read once the program has ended.
    pub fn news(&self) -> Option<BorrowedFd<'_>> {
        self.launcher.as_ref().map(AsFd::as_fd)
    }

    pub fn wait(&mut self) -> Result<Account> {
        if let Some(launcher) = self.launcher.take() {
            let (account, _) = protocol::receive::<Account>(&launcher).map_err(launcher_failed)?;
            self.account = Some(Account { peak_memory: account.peak_memory.max(self.peak_seen), ..account });
            IDLE_LAUNCHERS.lock().unwrap_or_else(PoisonError::into_inner).push(launcher);
        }
        self.account.ok_or_else(|| launcher_failed(io::ErrorKind::BrokenPipe.into()))
    }

    /// Stops it if it is still running.
    pub fn stop(&mut self) -> Result<Account> {
        if let Some(launcher) = &self.launcher {
            protocol::send(launcher, &Order::Stop, &[]).map_err(launcher_failed)?;
        }
        self.wait()
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        // A launcher that cannot be told has lost its socket, and stops the program for that.
        let _ = self.stop();
    }
}

fn start_launcher() -> io::Result<UnixStream> {
    let (ours, theirs) = UnixStream::pair()?;
    let mut command = Command::new(std::env::current_exe()?);
    command.arg(launcher::ARGUMENT).stdin(OwnedFd::from(theirs)).stdout(Stdio::null()).stderr(Stdio::null());
    // Out of the reach of Ctrl-C, since it has to clean up after that.
    command.process_group(0).spawn()?;
    Ok(ours)
}

fn launcher_failed(error: io::Error) -> Diagnostic {
    fault!("the process that starts programs has failed: {error}").help("check this shell's limits with `ulimit -a`")
}
