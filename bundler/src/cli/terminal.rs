//! Results go to standard output, and everything else to standard error. Colour follows `NO_COLOR` and the terminal.

use std::fmt::Display;
use std::io::{self, ErrorKind, Write};

use anstyle::{AnsiColor, Style};

use crate::diagnostic::{Diagnostic, Result};

pub const GOOD: Style = AnsiColor::Green.on_default().bold();
pub const BAD: Style = AnsiColor::Red.on_default().bold();
pub const DOUBTFUL: Style = AnsiColor::Yellow.on_default().bold();
pub const LABEL: Style = Style::new().bold();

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

pub fn note(text: impl Display) {
    say(format_args!("{LABEL}note{LABEL:#}: {text}"));
}

pub fn warn<'a>(warnings: impl IntoIterator<Item = &'a Diagnostic>) {
    for warning in warnings {
        say(warning.as_warning());
    }
}
