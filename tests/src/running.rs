//! Drives a long-running command, such as `listen` or `watch`.

use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::time::Duration;

use crate::Output;

/// How long to wait for a line of output. The limit exists only so that a broken test ends.
const PATIENCE: Duration = Duration::from_secs(300);

/// A running command, which is stopped when this value is dropped.
pub struct Running {
    child: Child,
    /// The lines of the command's stdout and stderr, merged.
    lines: Receiver<String>,
}

impl Running {
    pub fn start(mut command: Command) -> Self {
        let ((reader, writer), (sender, lines)) = (std::io::pipe().unwrap(), mpsc::channel());
        let child = command.stdin(Stdio::null()).stdout(writer.try_clone().unwrap()).stderr(writer).spawn().unwrap();
        std::thread::spawn(move || {
            BufReader::new(reader).lines().map_while(Result::ok).try_for_each(|line| sender.send(line))
        });
        Self { child, lines }
    }

    /// Returns the command's unread output, up to and including the next line that contains `phrase`.
    #[track_caller]
    pub fn until(&self, phrase: &str) -> Output {
        let mut stdout = String::new();
        while !stdout.contains(phrase) {
            let Ok(line) = self.lines.recv_timeout(PATIENCE) else { panic!("no {phrase:?} in:\n{stdout}") };
            stdout += &(line + "\n");
        }
        Output { status: 0, stdout, stderr: String::new() }
    }

    /// Waits for the command to end, and returns its unread output and its exit status.
    pub fn finish(&mut self) -> Output {
        let stdout = std::iter::from_fn(|| self.lines.recv_timeout(PATIENCE).ok()).map(|line| line + "\n").collect();
        Output { status: self.child.wait().unwrap().code().unwrap_or(-1), stdout, stderr: String::new() }
    }

    pub fn has_ended(&mut self) -> bool {
        self.child.try_wait().unwrap().is_some()
    }

    /// Kills the command, giving it no chance to clean up.
    pub fn kill(&mut self) {
        self.child.kill().unwrap();
    }

    #[cfg(unix)]
    pub fn interrupt(&mut self) {
        if !self.has_ended() {
            Command::new("sh").args(["-c", &format!("kill {}", self.child.id())]).status().unwrap();
        }
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        #[cfg(unix)]
        self.interrupt();
        #[cfg(windows)]
        self.kill();
        self.child.wait().unwrap();
    }
}
