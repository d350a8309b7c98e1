//! The input that breaks someone else's solution, in the form that the judge takes it.

use super::terminal::LABEL;
use crate::diagnostic::Result;
use crate::diff::{self, Side, Trial};
use crate::files;
use crate::platform::paths;
use crate::problem::Problem;
use crate::problem::value::Value;
use crate::project::Project;
use crate::text::wording::grouped;

/// A longer input is only written to a file.
const MOST_SHOWN_BYTES: usize = 4000;
const MOST_SHOWN_LINES: usize = 60;

/// There is none unless the C++ alone may be at fault. Nothing is indented or cut, so that it can be pasted.
pub fn text(trial: &Trial, project: &Project, problem: &Problem) -> Result<Option<String>> {
    let caveat = match trial.culprit().map(|run| run.side) {
        _ if trial.is_fault_shared() => return Ok(None),
        Some(Side::Cpp) => "",
        None if trial.overflow.is_none() => ", if your own answer is the right one",
        _ => return Ok(None),
    };
    let (how, input) = match problem.signature() {
        Some(signature) => {
            let names = signature.params.iter().map(|param| param.name.as_str());
            let lines = trial.input.iter().flat_map(|argument| [as_typed(argument), vec![b'\n']].concat());
            (
                format!("a line for each of the arena's fields ({})", crate::text::wording::listed(names)),
                lines.collect(),
            )
        }
        None => ("the whole input".to_owned(), with_plain_line_ends(&diff::as_text(&trial.input, None))),
    };
    let file = project.workspace.arena_folder().join(paths::file_name(&problem.name, "challenge"));
    files::write_atomic(&file, &input)?;
    let (heading, file) = (format!("\n{LABEL}To challenge it{LABEL:#}{caveat}"), paths::shown(&file));
    let is_short = input.len() <= MOST_SHOWN_BYTES && input.split(|&byte| byte == b'\n').count() <= MOST_SHOWN_LINES;
    let is_printable = |text: &&str| !text.contains(|c: char| c.is_control() && !c.is_ascii_whitespace());
    Ok(Some(match str::from_utf8(&input).ok().filter(|text| is_short && is_printable(text)) {
        Some(text) => format!("{heading}, here and in {file} is {how}:\n{text}"),
        None => format!("{heading}, {file} has {how}, in {} bytes\n", grouped(input.len())),
    }))
}

/// The arena takes a string or a character bare, and an array as a literal.
fn as_typed(argument: &Value) -> Vec<u8> {
    match argument {
        Value::Text(bytes) => bytes.clone(),
        Value::Char(character) => character.to_string().into(),
        other => other.to_string().into(),
    }
}

/// A judge's validator wants no space at the end of a line, and one line end after the last.
fn with_plain_line_ends(input: &[u8]) -> Vec<u8> {
    let lines = input.strip_suffix(b"\n").unwrap_or(input).split(|&byte| byte == b'\n');
    lines.flat_map(|line| [line.trim_ascii_end(), b"\n"].concat()).collect()
}
