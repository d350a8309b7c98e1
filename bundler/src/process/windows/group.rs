//! Tools that can be stopped with all that they have started.

use std::io;
use std::os::windows::process::CommandExt;
use std::process::{Child, Command, ExitStatus, Stdio};

use windows_sys::Win32::System::Threading::CREATE_NEW_PROCESS_GROUP;

use super::job::{CtrlC, Job};
use crate::diagnostic::Result;

/// Ctrl-C will not reach the command.
pub fn set_apart(command: &mut Command) -> &mut Command {
    command.creation_flags(CREATE_NEW_PROCESS_GROUP)
}

/// A tool and its children, which Ctrl-C reaches.
pub struct Family {
    pub parent: Child,
    job: Job,
}

impl Family {
    pub fn start(command: &mut Command) -> io::Result<Self> {
        Self::start_with(command, CtrlC::Shared)
    }

    fn start_with(command: &mut Command, ctrl_c: CtrlC) -> io::Result<Self> {
        let job = Job::new(None)?;
        Ok(Self { parent: job.spawn(command, ctrl_c)?, job })
    }

    pub fn stop_children(&self) {
        self.job.kill();
    }
}

impl Drop for Family {
    fn drop(&mut self) {
        if matches!(self.parent.try_wait(), Ok(None)) {
            self.job.kill();
            let _ = self.parent.wait();
        } else {
            self.job.release();
        }
    }
}

/// Likewise, out of the reach of Ctrl-C. If it is dropped before it has ended, it is stopped.
pub struct Group(Family);

impl Group {
    pub fn start(command: &mut Command) -> Result<Self> {
        Ok(Self(Family::start_with(command.stdin(Stdio::null()), CtrlC::Ignored)?))
    }

    /// The job sees to that.
    pub fn end_with_starter() -> Result<()> {
        Ok(())
    }

    pub fn status(&mut self) -> Result<Option<ExitStatus>> {
        Ok(self.0.parent.try_wait()?)
    }
}
