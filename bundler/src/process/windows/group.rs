//! Starts external programs in such a way that their child processes can be killed with them.

use std::io;
use std::os::windows::process::CommandExt;
use std::process::{Child, Command, ExitStatus, Stdio};

use windows_sys::Win32::System::Threading::CREATE_NEW_PROCESS_GROUP;

use super::job::{CtrlC, JobObject};
use crate::diagnostic::Result;

/// Makes the command start in a new process group, so that Ctrl-C does not reach it.
pub fn in_new_process_group(command: &mut Command) -> &mut Command {
    command.creation_flags(CREATE_NEW_PROCESS_GROUP)
}

/// An external program and its child processes, in one job object. Ctrl-C reaches them.
pub struct ProcessTree {
    pub parent: Child,
    job: JobObject,
}

impl ProcessTree {
    pub fn start(command: &mut Command) -> io::Result<Self> {
        Self::start_with(command, CtrlC::Shared)
    }

    fn start_with(command: &mut Command, ctrl_c: CtrlC) -> io::Result<Self> {
        let job = JobObject::new(None)?;
        Ok(Self { parent: job.spawn(command, ctrl_c)?, job })
    }

    pub fn stop_children(&self) {
        self.job.kill();
    }
}

impl Drop for ProcessTree {
    fn drop(&mut self) {
        if matches!(self.parent.try_wait(), Ok(None)) {
            self.job.kill();
            let _ = self.parent.wait();
        } else {
            self.job.release();
        }
    }
}

/// An external program and its child processes, which Ctrl-C does not reach. Dropping this value kills them if the
/// program is running.
pub struct ProcessGroup(ProcessTree);

impl ProcessGroup {
    pub fn start(command: &mut Command) -> Result<Self> {
        Ok(Self(ProcessTree::start_with(command.stdin(Stdio::null()), CtrlC::Ignored)?))
    }

    /// Does nothing on Windows, where the job object already kills this process when its parent dies.
    pub fn die_with_parent() -> Result<()> {
        Ok(())
    }

    pub fn status(&mut self) -> Result<Option<ExitStatus>> {
        Ok(self.0.parent.try_wait()?)
    }
}
