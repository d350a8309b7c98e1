//! Prints results to stdout, and everything else to stderr. Colour follows `NO_COLOR` and the terminal.

use std::fmt::Display;
use std::io::{self, ErrorKind, Write};
use std::sync::atomic::{AtomicUsize, Ordering};

use anstyle::{AnsiColor, Style};

use super::remarks;
use crate::diagnostic::{Diagnostic, Result};

pub const GOOD: Style = AnsiColor::Green.on_default().bold();
pub const BAD: Style = AnsiColor::Red.on_default().bold();
pub const DOUBTFUL: Style = AnsiColor::Yellow.on_default().bold();
pub const LABEL: Style = Style::new().bold();

static SUPPRESSED_WARNINGS: AtomicUsize = AtomicUsize::new(0);

/// Writes a result to stdout, byte for byte.
pub fn write_stdout(bytes: &[u8]) -> Result<()> {
    tolerate_closed_pipe(io::stdout().write_all(bytes).and_then(|()| io::stdout().flush()))
}

/// Writes a result to stdout. Its colours are removed where they are not wanted.
pub fn print(text: impl Display) -> Result<()> {
    tolerate_closed_pipe(write!(anstream::stdout(), "{text}"))
}

/// Treats a broken pipe as success, because a reader such as `head` may stop early.
fn tolerate_closed_pipe(written: io::Result<()>) -> Result<()> {
    written.or_else(|error| if error.kind() == ErrorKind::BrokenPipe { Ok(()) } else { Err(error.into()) })
}

pub fn eprintln(line: impl Display) {
    // A failure to write to stderr is ignored, because there is nowhere left to report it.
    let _ = writeln!(anstream::stderr(), "{line}");
}

/// Prints a line to stderr, unless an earlier run under the same `watch` has printed it.
pub fn eprintln_once(line: impl Display) {
    let line = line.to_string();
    if remarks::is_new(&line) {
        eprintln(line);
    }
}

pub fn note(text: impl Display) {
    eprintln_once(as_note(text));
}

pub fn as_note(text: impl Display) -> String {
    format!("{LABEL}note{LABEL:#}: {text}")
}

pub fn warn_and_note(warnings: &[Diagnostic], notes: &[String]) {
    warn(warnings);
    for text in notes {
        note(text);
    }
}

/// Returns how many warnings this run did not print, because an earlier run under `watch` had printed them.
pub fn suppressed_warnings() -> usize {
    SUPPRESSED_WARNINGS.load(Ordering::Relaxed)
}

pub fn warn<'a>(warnings: impl IntoIterator<Item = &'a Diagnostic>) {
    for warning in warnings {
        let text = warning.as_warning();
        if remarks::is_new(&text) {
            eprintln(text);
        } else {
            SUPPRESSED_WARNINGS.fetch_add(1, Ordering::Relaxed);
        }
    }
}
