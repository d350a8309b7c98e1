//! Results go to standard output, and everything else to standard error. Colour follows `NO_COLOR` and the terminal.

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

static HELD_BACK: AtomicUsize = AtomicUsize::new(0);

/// Writes a result byte for byte.
pub fn emit(bytes: &[u8]) -> Result<()> {
    tolerate_closed_pipe(io::stdout().write_all(bytes).and_then(|()| io::stdout().flush()))
}

/// Writes a result that may be coloured.
pub fn show(text: impl Display) -> Result<()> {
    tolerate_closed_pipe(write!(anstream::stdout(), "{text}"))
}

/// A reader such as `head` may stop early.
fn tolerate_closed_pipe(written: io::Result<()>) -> Result<()> {
    written.or_else(|error| if error.kind() == ErrorKind::BrokenPipe { Ok(()) } else { Err(error.into()) })
}

pub fn say(line: impl Display) {
    // With standard error gone, there is nowhere left to complain.
    let _ = writeln!(anstream::stderr(), "{line}");
}

/// A line that `watch` says only once.
pub fn remark(line: impl Display) {
    let line = line.to_string();
    if remarks::is_new(&line) {
        say(line);
    }
}

pub fn note(text: impl Display) {
    remark(as_note(text));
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

/// How many warnings still hold, and were not given again.
pub fn warnings_held_back() -> usize {
    HELD_BACK.load(Ordering::Relaxed)
}

pub fn warn<'a>(warnings: impl IntoIterator<Item = &'a Diagnostic>) {
    for warning in warnings {
        let text = warning.as_warning();
        if remarks::is_new(&text) {
            say(text);
        } else {
            HELD_BACK.fetch_add(1, Ordering::Relaxed);
        }
    }
}
