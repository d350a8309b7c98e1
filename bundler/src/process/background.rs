//! Runs an external program, such as Cargo, in the background.

use std::fs::File;
use std::io::{Read, Seek};
use std::process::{Command, Output, Stdio};

use super::system::ProcessTree;
use crate::diagnostic::Result;

/// An external program that runs in the background. Dropping this value kills the program if it has not finished.
pub struct Background {
    tree: ProcessTree,
    /// The program's stdout and stderr go to files, because nothing would drain a pipe while it runs.
    stdout: File,
    stderr: File,
}

impl Background {
    /// Starts `command`, with its output in temporary files in the folder `scratch`. `install` is the hint on
    /// installing the program that the error gives if it cannot be started.
    pub fn start(command: &mut Command, install: &str, scratch: &std::path::Path) -> Result<Self> {
        let (stdout, stderr) = (tempfile::tempfile_in(scratch)?, tempfile::tempfile_in(scratch)?);
        command.stdin(Stdio::null()).stdout(stdout.try_clone()?).stderr(stderr.try_clone()?);
        let tree = ProcessTree::start(command).map_err(|error| super::cannot_run(command, &error, install))?;
        Ok(Self { tree, stdout, stderr })
    }

    /// Kills the program and the processes that it has started.
    pub fn stop_with_children(self) {
        self.tree.stop_children();
    }

    pub fn finish(mut self) -> Result<Output> {
        let status = self.tree.parent.wait()?;
        Ok(Output { status, stdout: content(&mut self.stdout)?, stderr: content(&mut self.stderr)? })
    }
}

fn content(file: &mut File) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    file.rewind()?;
    file.read_to_end(&mut bytes)?;
    Ok(bytes)
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    #[test]
    fn a_tool_can_be_stopped_with_its_children() {
        let folder = tempfile::tempdir().unwrap();
        let pipe = folder.path().join("pipe");
        assert!(Command::new("mkfifo").arg(&pipe).status().unwrap().success());
        let mut tool = Command::new("sh");
        tool.args(["-c", "(sleep 20 >/dev/null; echo survived) >pipe & wait"]).current_dir(&folder);
        let running = Background::start(&mut tool, "", folder.path()).unwrap();
        // A subshell holds the FIFO's write end. So opening the FIFO blocks until the subshell has started, and reading
        // it blocks until the subshell has ended.
        let fifo = File::open(pipe).unwrap();
        running.stop_with_children();
        assert_eq!(std::io::read_to_string(fifo).unwrap(), "");
    }
}
