//! Starts external programs in such a way that their child processes can be killed with them.

use std::io;
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, ExitStatus, Stdio};

use rustix::process::{Pid, Signal};

use crate::diagnostic::Result;
use crate::process::detach;

/// Makes the command start in a new process group, so that Ctrl-C does not reach it.
pub fn in_new_process_group(command: &mut Command) -> &mut Command {
    command.process_group(0)
}

/// An external program and its child processes. They stay in the tool's process group, so that Ctrl-C reaches them.
pub struct ProcessTree {
    pub parent: Child,
}

impl ProcessTree {
    pub fn start(command: &mut Command) -> io::Result<Self> {
        Ok(Self { parent: command.spawn()? })
    }

    pub fn stop_children(&self) {
        // An error is ignored: on a system without `pkill`, the child processes just run to completion.
        let _ = Command::new("pkill").args(["-KILL", "-P", &self.parent.id().to_string()]).output();
    }
}

impl Drop for ProcessTree {
    fn drop(&mut self) {
        // `kill` and `wait` do nothing to a child that has already been reaped.
        let _ = self.parent.kill();
        let _ = self.parent.wait();
    }
}

/// An external program in a process group of its own. Dropping this value kills the group if the program is running.
pub struct ProcessGroup(Child);

impl ProcessGroup {
    pub fn start(command: &mut Command) -> Result<Self> {
        Ok(Self(in_new_process_group(command).stdin(Stdio::piped()).spawn()?))
    }

    /// Makes the calling process kill its own group when its parent dies, even if the parent is killed outright. The
    /// parent never writes to this process's stdin, so end-of-file there means that it has died.
    pub fn die_with_parent() -> Result<()> {
        detach(|| {
            let _ = io::copy(&mut io::stdin(), &mut io::sink());
            // A group's id is that of its leader, so this kills only a group that this process leads, if there is one.
            let _ = rustix::process::kill_process_group(rustix::process::getpid(), Signal::KILL);
        })
    }

    pub fn status(&mut self) -> Result<Option<ExitStatus>> {
        Ok(self.0.try_wait()?)
    }
}

impl Drop for ProcessGroup {
    fn drop(&mut self) {
        // A group's id is that of its leader, this child. That id cannot be reused until the child is reaped, so the
        // kill cannot hit another group.
        if matches!(self.status(), Ok(None)) {
            let _ = rustix::process::kill_process_group(Pid::from_child(&self.0), Signal::KILL);
            let _ = self.0.wait();
        }
    }
}
