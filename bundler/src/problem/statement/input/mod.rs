//! Reads `format.txt`: the layout and the constraints of a standard-input problem, in a statement's notation.
//!
//! `sections` sorts its lines, `outline` makes variables of the layout, `meaning` makes facts of each constraint, and
//! `domains` turns all the facts into what inputs are drawn from.

mod domains;
mod grammar;
mod linear;
mod meaning;
pub(super) mod notation;
mod outline;
mod samples;
mod sections;
mod terms;
#[cfg(test)]
pub mod tests;

use std::path::Path;

use super::sentences::powers;
use crate::diagnostic::{Diagnostic, Place, Result, fault};
use crate::problem::cases::Case;
use crate::problem::constraints::Constraints;
use meaning::Sentence;
use outline::Sketch;
use sections::{Line, Sections};

pub const FORMAT_FILE: &str = "format.txt";
const MAX_BYTES: usize = 100_000;
const MAX_LINES: usize = 500;
const HELP: &str = "write the layout as the statement does, such as `N` and then `A_1 A_2 ... A_N`, and after a blank \
    line the constraints, such as `1 <= N <= 2e5`";

pub struct InputFormat {
    pub constraints: Constraints,
    /// The lines that no constraint stands for.
    pub unread: Vec<(Place, String)>,
    pub notes: Vec<String>,
}

/// What is wrong with a line of the file.
#[derive(Debug)]
struct Flaw {
    line: usize,
    what: String,
}

impl Flaw {
    fn at(line: usize, what: impl Into<String>) -> Self {
        Self { line, what: what.into() }
    }

    fn of_file(self, path: &Path) -> Diagnostic {
        Diagnostic::new(self.what).at(Place::line(path, self.line)).help(HELP)
    }
}

/// `None` if the file has only comments. The saved `cases` settle what the notation leaves open, and have to fit.
pub fn read(text: &str, path: &Path, cases: &[Case]) -> Result<Option<InputFormat>> {
    if text.len() > MAX_BYTES {
        return Err(fault!("the format is over the limit of {MAX_BYTES} bytes").at(Place::line(path, 1)).help(HELP));
    }
    let Some(sections) = Sections::of(text).map_err(|flaw| flaw.of_file(path))? else { return Ok(None) };
    let sketch = Sketch::of(&sections).map_err(|flaw| flaw.of_file(path))?;
    let sentences: Vec<Sentence> = sections.constraints.iter().map(|line| Sentence::of(line, &sketch.names)).collect();
    let (outline, samples) = samples::fit(&sketch, &meaning::Hints::of(&sentences), cases, path)?;
    let learnt = meaning::learn(&sentences, &outline, &samples).map_err(|(line, case)| {
        fault!("{} breaks this constraint", crate::platform::paths::shown(&cases[case].place.path))
            .at(Place::line(path, line))
            .help(samples::ON_MISMATCH)
    })?;
    let constraints = domains::constraints(outline, learnt.facts, &samples)
        .map_err(|what| Flaw::at(sections.layout[0].number, what).of_file(path))?;
    let unread = learnt.unread.into_iter().chain(&sections.strays);
    let unread = unread.map(|line| (Place::line(path, line.number), line.written.clone())).collect();
    Ok(Some(InputFormat { constraints, unread, notes: lost_powers(&sections.constraints, path) }))
}

/// A copy that has kept one power has kept them all.
fn lost_powers(constraints: &[Line], path: &Path) -> Vec<String> {
    if constraints.iter().any(|line| line.text.contains('^')) {
        return Vec::new();
    }
    let note = |line: &Line| {
        let ((_, suspects), place) = (powers::restored(&line.text)?, Place::line(path, line.number));
        Some(format!("{place} may have {suspects}, as a browser copies it; if so, write the power"))
    };
    constraints.iter().filter_map(note).collect()
}
