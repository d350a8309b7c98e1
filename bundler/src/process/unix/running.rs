//! A program that a launcher has started.

use std::io;
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};
use std::os::unix::net::UnixStream;
use std::os::unix::process::CommandExt;
use std::process::{Command, Stdio};
use std::sync::{Mutex, PoisonError};

use super::launcher;
use super::protocol::{self, Account, Launch, Order, Started};
use crate::diagnostic::{Diagnostic, Result, fault};
use crate::process::{Confinement, Ending, Finished};

/// The sockets of the launchers that have nothing to do. They end when this process does.
static IDLE_LAUNCHERS: Mutex<Vec<UnixStream>> = Mutex::new(Vec::new());

/// If it is dropped before it has ended, it is stopped.
pub struct Running {
    pub pid: u32,
    /// Until the program has ended.
    launcher: Option<UnixStream>,
    account: Option<Account>,
}

impl Running {
    /// `descriptors` are its standard streams, and then a driver's two. The command gives the rest.
    pub fn start(command: &Command, descriptors: Vec<OwnedFd>, limits: Confinement) -> Result<Self> {
        let launch = Launch {
            program: command.get_program().into(),
            arguments: command.get_args().map(Into::into).collect(),
            variables: command.get_envs().filter_map(|(name, value)| Some((name.into(), value?.into()))).collect(),
            folder: command.get_current_dir().map(Into::into),
            limits,
        };
        let idle = IDLE_LAUNCHERS.lock().unwrap_or_else(PoisonError::into_inner).pop();
        let launcher = idle.map_or_else(start_launcher, Ok).map_err(launcher_failed)?;
        protocol::send(&launcher, &Order::Start(launch), &descriptors).map_err(launcher_failed)?;
        let (started, _) = protocol::receive::<Started>(&launcher).map_err(launcher_failed)?;
        let pid = started.map_err(|why| fault!("cannot start {:?}: {why}", command.get_program()))?;
        Ok(Self { pid, launcher: Some(launcher), account: None })
    }

    pub fn has_ended(&self) -> bool {
        self.account.is_some()
    }

    pub fn ending(&self) -> Option<Ending> {
        self.account.map(|account| account.ending)
    }

    /// It can be read once the program has ended.
    pub fn news(&self) -> Option<BorrowedFd<'_>> {
        self.launcher.as_ref().map(AsFd::as_fd)
    }

    pub fn wait(&mut self) -> Result<Account> {
        if let Some(launcher) = self.launcher.take() {
            self.account = Some(protocol::receive(&launcher).map_err(launcher_failed)?.0);
            IDLE_LAUNCHERS.lock().unwrap_or_else(PoisonError::into_inner).push(launcher);
        }
        self.account.ok_or_else(|| launcher_failed(io::ErrorKind::BrokenPipe.into()))
    }

    fn stop(&mut self) -> Result<Account> {
        if let Some(launcher) = &self.launcher {
            protocol::send(launcher, &Order::Stop, &[]).map_err(launcher_failed)?;
        }
        self.wait()
    }

    /// Stops it if it is still running. `reason` then takes the place of its own ending.
    pub fn finish(mut self, reason: Option<Ending>, stderr: &[u8]) -> Result<Finished> {
        let Account { ending, elapsed, processor_time, peak_memory } = self.stop()?;
        Ok(Finished {
            ending: reason.unwrap_or(ending),
            answer: Vec::new(),
            printed: Vec::new(),
            stderr: String::from_utf8_lossy(stderr).into_owned(),
            elapsed,
            processor_time,
            peak_memory,
        })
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
