//! Tools that can be stopped with all that they have started.

use std::io;
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, ExitStatus, Stdio};

use rustix::process::{Pid, Signal};

use crate::diagnostic::Result;

/// Ctrl-C will not reach the command.
pub fn set_apart(command: &mut Command) -> &mut Command {
    command.process_group(0)
}

/// A tool and its children. They stay in our process group, so that Ctrl-C reaches them.
pub struct Family {
    pub parent: Child,
}

impl Family {
    pub fn start(command: &mut Command) -> io::Result<Self> {
        Ok(Self { parent: command.spawn()? })
    }

    pub fn stop_children(&self) {
        // Where there is no `pkill`, they run to their end.
        let _ = Command::new("pkill").args(["-KILL", "-P", &self.parent.id().to_string()]).output();
    }
}

impl Drop for Family {
    fn drop(&mut self) {
        // Neither does anything to a child that has been waited for.
        let _ = self.parent.kill();
        let _ = self.parent.wait();
    }
}

/// A tool in a process group of its own. If it is dropped before it has ended, it is stopped.
pub struct Group(Child);

impl Group {
    pub fn start(command: &mut Command) -> Result<Self> {
        Ok(Self(set_apart(command).stdin(Stdio::piped()).spawn()?))
    }

    /// Called by the program that was started, so that its group ends even if its starter is killed outright. Nothing
    /// is ever sent on its standard input, which the system closes when the starter dies.
    pub fn end_with_starter() -> Result<()> {
        crate::process::detach(|| {
            let _ = io::copy(&mut io::stdin(), &mut io::sink());
            // The group that has this process's number is its own, or else there is none.
            let _ = rustix::process::kill_process_group(rustix::process::getpid(), Signal::KILL);
        })
    }

    pub fn status(&mut self) -> Result<Option<ExitStatus>> {
        Ok(self.0.try_wait()?)
    }
}

impl Drop for Group {
    fn drop(&mut self) {
        // Until it is reaped, its number still names its group.
        if matches!(self.status(), Ok(None)) {
            let _ = rustix::process::kill_process_group(Pid::from_child(&self.0), Signal::KILL);
            let _ = self.0.wait();
        }
    }
}
