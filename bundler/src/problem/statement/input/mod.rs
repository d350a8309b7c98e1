//! Reads `format.txt`, which gives the input layout and the constraints of a standard-input problem in the notation of
//! a contest statement.
//!
//! `sections` classifies its lines, `sketch` parses the layout into the variables of an `outline`, and `samples` infers
//! their types. `meaning` turns each constraint into facts, which are single conditions on those variables, and
//! `domains` turns the facts into the ranges that inputs are generated from.

mod domains;
mod grammar;
mod linear;
mod meaning;
pub(super) mod notation;
mod observed;
mod outline;
mod samples;
mod sections;
mod sketch;
mod terms;
#[cfg(test)]
pub mod tests;

use std::path::Path;

use super::sentences::powers;
use crate::diagnostic::{Diagnostic, Result, SourceLocation, fault};
use crate::platform::paths;
use crate::problem::cases::Case;
use crate::problem::constraints::Constraints;
use meaning::ParsedLine;
use sections::{FormatLine, FormatSections};
use sketch::Sketch;

pub const FORMAT_FILE: &str = "format.txt";
const MAX_BYTES: usize = 100_000;
const MAX_LINES: usize = 500;
const HELP: &str = "write the layout as the statement does, such as `N` and then `A_1 A_2 ... A_N`, and after a blank \
    line the constraints, such as `1 <= N <= 2e5`";

pub struct InputFormat {
    pub constraints: Constraints,
    /// The constraint lines that were not understood, each with its location.
    pub unread: Vec<(SourceLocation, String)>,
    pub notes: Vec<String>,
}

/// An error on one line of `format.txt`.
#[derive(Debug)]
struct FormatError {
    line: usize,
    what: String,
}

impl FormatError {
    fn at(line: usize, what: impl Into<String>) -> Self {
        Self { line, what: what.into() }
    }

    fn of_file(self, path: &Path) -> Diagnostic {
        Diagnostic::new(self.what).at(SourceLocation::line(path, self.line)).help(HELP)
    }
}

/// Parses the text of `format.txt`, or returns `None` if it has only comments. The saved `cases` resolve ambiguities in
/// the notation, and it is an error if one does not match.
pub fn read(text: &str, path: &Path, cases: &[Case]) -> Result<Option<InputFormat>> {
    if text.len() > MAX_BYTES {
        return Err(fault!("the format is over the limit of {MAX_BYTES} bytes")
            .at(SourceLocation::line(path, 1))
            .help(HELP));
    }
    let Some(sections) = FormatSections::of(text).map_err(|error| error.of_file(path))? else { return Ok(None) };
    let sketch = Sketch::of(&sections).map_err(|error| error.of_file(path))?;
    let sentences: Vec<ParsedLine> =
        sections.constraints.iter().map(|line| ParsedLine::of(line, &sketch.names)).collect();
    let (outline, samples) = samples::fit(&sketch, &meaning::Hints::of(&sentences), cases, path)?;
    let learnt = meaning::learn(&sentences, &outline, &samples).map_err(|(line, case)| {
        fault!("{} breaks this constraint", paths::shown(&cases[case].place.path))
            .at(SourceLocation::line(path, line))
            .help(samples::ON_MISMATCH)
    })?;
    let constraints = domains::constraints(outline, learnt.facts, &samples)
        .map_err(|what| FormatError::at(sections.layout[0].number, what).of_file(path))?;
    let unread = learnt.unread.into_iter().chain(&sections.strays);
    let unread = unread.map(|line| (SourceLocation::line(path, line.number), line.written.clone())).collect();
    Ok(Some(InputFormat { constraints, unread, notes: lost_powers(&sections.constraints, path) }))
}

/// Returns a note for each line with a number that may be a power flattened by a browser, such as 109 for 10^9. If any
/// line has a `^`, the copy kept its powers and there are no notes.
fn lost_powers(constraints: &[FormatLine], path: &Path) -> Vec<String> {
    if constraints.iter().any(|line| line.text.contains('^')) {
        return Vec::new();
    }
    let note = |line: &FormatLine| {
        let ((_, suspects), place) = (powers::restored(&line.text)?, SourceLocation::line(path, line.number));
        Some(format!("{place} may have {suspects}, as a browser copies it; if so, write the power"))
    };
    constraints.iter().filter_map(note).collect()
}
