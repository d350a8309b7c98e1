//! Reads rustc's JSON diagnostics.

use std::ffi::OsString;
use std::path::Path;
use std::process::{Command, Output};

use cargo_metadata::diagnostic::{Diagnostic as Message, DiagnosticLevel, DiagnosticSpan};

use crate::diagnostic::Result;
use crate::host::toolchain::INSTALL_RUST;
use crate::process;

pub struct RustcOutput {
    pub succeeded: bool,
    pub messages: Vec<Message>,
    /// The lines of stderr that were not JSON, such as the report of a compiler crash.
    pub other: String,
}

/// Runs rustc and parses its diagnostics. The command must have `--error-format=json`.
pub fn compile(command: &mut Command) -> Result<RustcOutput> {
    Ok(RustcOutput::read(&process::output(command, INSTALL_RUST)?))
}

/// Returns the `--remap-path-prefix` flag that makes rustc show paths under `from` as paths under `to`.
pub fn remap(from: &Path, to: &str) -> OsString {
    OsString::from_iter(["--remap-path-prefix=".as_ref(), from.as_os_str(), "=".as_ref(), to.as_ref()])
}

impl RustcOutput {
    pub fn read(finished: &Output) -> Self {
        let mut compiled = Self { succeeded: finished.status.success(), messages: Vec::new(), other: String::new() };
        for line in String::from_utf8_lossy(&finished.stderr).lines() {
            match serde_json::from_str(line) {
                Ok(message) => compiled.messages.push(message),
                Err(_) => compiled.other.extend([line, "\n"]),
            }
        }
        compiled
    }

    pub fn errors(&self) -> impl Iterator<Item = &Message> {
        let is_error = |message: &&Message| {
            message.level == DiagnosticLevel::Error && !message.message.starts_with("aborting due to")
        };
        self.messages.iter().filter(is_error)
    }

    /// Returns the errors as rustc would print them.
    pub fn rendered_errors(&self) -> String {
        self.errors().filter_map(|error| error.rendered.as_deref()).chain([self.other.as_str()]).collect()
    }
}

/// Returns a diagnostic's lint name, or else its error code. A lint that also has an error code is named only in a
/// `#[deny(..)]` note, so the notes are searched first.
pub fn code_of(message: &Message) -> &str {
    let denied = message.children.iter().find_map(|note| note.message.strip_prefix("`#[deny(")?.split(')').next());
    denied.or(message.code.as_ref().map(|code| code.code.as_str())).unwrap_or_default()
}

/// Returns a diagnostic's primary span, and then the span of each macro call that led to it, from the inside out.
pub fn trail(message: &Message) -> impl Iterator<Item = &DiagnosticSpan> {
    let primary = message.spans.iter().find(|span| span.is_primary);
    std::iter::successors(primary, |span| span.expansion.as_ref().map(|expansion| &expansion.span))
}

/// Returns the text of a diagnostic's labels, notes and helps.
pub fn details(message: &Message) -> Vec<String> {
    let labels = message.spans.iter().filter_map(|span| span.label.clone());
    labels.chain(message.children.iter().map(|child| child.message.clone())).collect()
}
