//! Formats an input that breaks another contestant's solution, so that it can be submitted as a challenge, or hack.

use std::path::PathBuf;

use super::report::Occasion;
use super::terminal::LABEL;
use crate::diagnostic::Result;
use crate::diff::{self, Side, Trial};
use crate::files;
use crate::platform::paths;
use crate::problem::Problem;
use crate::problem::value::Value;
use crate::project::Project;
use crate::text::wording::{grouped, listed};

/// A challenge input of more bytes than this is only written to a file, and not printed.
const MOST_SHOWN_BYTES: usize = 4000;
const MOST_SHOWN_LINES: usize = 60;

fn file_of(project: &Project, problem: &Problem) -> PathBuf {
    project.workspace.arena_folder().join(paths::file_name(&problem.name, "challenge"))
}

/// Deletes the challenge file that an earlier `diff --cpp` wrote, so that the user does not paste it against another
/// contestant's solution.
pub fn forget(project: &Project, problem: &Problem) -> Result<()> {
    let file = file_of(project, problem);
    if file.exists() {
        fs_err::remove_file(file)?;
    }
    Ok(())
}

/// Saves the failing input of `diff --cpp` as a challenge, and returns the text that presents it. Returns `None` if the
/// user's own Rust is at fault, or fails just as the other contestant's C++ does. The input is neither indented nor
/// cut, so that it can be pasted.
pub fn text(trial: &Trial, occasion: Occasion, project: &Project, problem: &Problem) -> Result<Option<String>> {
    let mut conditions = match trial.culprit().map(|run| run.side) {
        _ if trial.is_fault_shared() => return Ok(None),
        Some(Side::Cpp) => Vec::new(),
        None if trial.overflow.is_none() => vec!["your own answer is the right one"],
        _ => return Ok(None),
    };
    if occasion == Occasion::AskedFor {
        conditions.push("your input meets the constraints");
    }
    let caveat = if conditions.is_empty() { String::new() } else { format!(", if {}", conditions.join(" and ")) };
    let (how, input) = match problem.signature() {
        Some(signature) => {
            let names = signature.params.iter().map(|param| param.name.as_str());
            let lines = trial.input.iter().flat_map(|argument| [as_typed(argument), vec![b'\n']].concat());
            (format!("a line for each of the arena's fields ({})", listed(names)), lines.collect())
        }
        None => ("the whole input".to_owned(), trim_lines(&diff::as_text(&trial.input, None))),
    };
    let file = file_of(project, problem);
    files::write_atomic(&file, &input)?;
    let (heading, file) = (format!("\n{LABEL}To challenge it{LABEL:#}{caveat}"), paths::shown(&file));
    let is_short = input.len() <= MOST_SHOWN_BYTES && input.split(|&byte| byte == b'\n').count() <= MOST_SHOWN_LINES;
    let is_printable = |text: &&str| !text.contains(|c: char| c.is_control() && !c.is_ascii_whitespace());
    Ok(Some(match str::from_utf8(&input).ok().filter(|text| is_short && is_printable(text)) {
        Some(text) => format!("{heading}, here and in {file} is {how}:\n{text}"),
        None => format!("{heading}, {file} has {how}, in {} bytes\n", grouped(input.len())),
    }))
}

/// Spells an argument as the arena's challenge form takes it: a string or a character without quotes, and an array as a
/// literal.
fn as_typed(argument: &Value) -> Vec<u8> {
    match argument {
        Value::Text(bytes) => bytes.clone(),
        Value::Char(character) => character.to_string().into(),
        other => other.to_string().into(),
    }
}

/// Trims each line of an input and ends it with one newline. A judge's validator rejects trailing spaces, and a last
/// line without a newline.
fn trim_lines(input: &[u8]) -> Vec<u8> {
    let lines = input.strip_suffix(b"\n").unwrap_or(input).split(|&byte| byte == b'\n');
    lines.flat_map(|line| [line.trim_ascii_end(), b"\n"].concat()).collect()
}
