//! A finished command's exit status and output, and assertions on them.

use std::io::Write;
use std::process::{Command, Stdio};

#[derive(Debug)]
pub struct Output {
    pub status: i32,
    pub stdout: String,
    pub stderr: String,
}

pub fn run(command: &mut Command, input: &str) -> Output {
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    // A failed write is no error, since a program may exit without reading its input.
    let _ = child.stdin.take().unwrap().write_all(input.as_bytes());
    let output = child.wait_with_output().unwrap();
    let text = |bytes| {
        let text = String::from_utf8_lossy(bytes);
        // On Windows, C++ programs write each LF as CRLF.
        if cfg!(windows) { text.replace("\r\n", "\n") } else { text.into_owned() }
    };
    Output { status: output.status.code().unwrap_or(-1), stdout: text(&output.stdout), stderr: text(&output.stderr) }
}

impl Output {
    #[track_caller]
    pub fn exits(&self, status: i32) -> &Self {
        assert_eq!(self.status, status, "{}{}", self.stdout, self.stderr);
        self
    }

    #[track_caller]
    pub fn ok(&self) -> &Self {
        self.exits(0)
    }

    #[track_caller]
    pub fn says(&self, phrase: &str) -> &Self {
        assert!(
            self.stdout.contains(phrase) || self.stderr.contains(phrase),
            "no {phrase:?} in:\n{}{}",
            self.stdout,
            self.stderr
        );
        self
    }

    #[track_caller]
    pub fn never_says(&self, phrase: &str) -> &Self {
        assert!(
            !self.stdout.contains(phrase) && !self.stderr.contains(phrase),
            "{phrase:?} in:\n{}{}",
            self.stdout,
            self.stderr
        );
        self
    }

    /// Returns the Rust edition that `bundle` reported on stderr.
    pub(crate) fn edition(&self) -> &str {
        &self.stderr.rsplit("bytes, edition ").next().unwrap()[..4]
    }

    #[track_caller]
    pub fn json(&self) -> serde_json::Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|_| panic!("not JSON:\n{}{}", self.stdout, self.stderr))
    }

    /// Returns stderr, stdout and the exit status as one text, for a snapshot.
    pub fn transcript(&self) -> String {
        format!("{}{}exit status {}", self.stderr, self.stdout, self.status)
    }
}
