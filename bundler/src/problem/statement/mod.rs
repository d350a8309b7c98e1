//! Reads a problem from its statement. A TopCoder statement may be a saved web page, or text pasted from the web arena,
//! the Java applet or an editor plugin.

mod definition;
mod greed;
pub mod input;
mod layout;
mod limits;
mod page;
mod sentences;
mod task;

use std::path::Path;

use super::cases::{self, Case, Prose};
use super::constraints::Declared;
use super::signature::{Scalar, Signature};
use super::value::Value;
use crate::diagnostic::{Result, fault};
use crate::text::encoding;
use layout::ClassSections;
use limits::Tolerance;
pub use task::TaskStatement;

const MAX_BYTES: usize = 4 << 20;
const ON_SEVERAL_ANSWERS: &str = "several answers may be valid; if so, name a `checker` in the metadata";
const ON_UNREAD_TOLERANCE: &str = "the statement's tolerance was not understood; set `tolerance` in the metadata";

/// Expands to a reference to a case-insensitive regex, which is compiled on first use.
macro_rules! pattern {
    ($text:expr) => {{
        static PATTERN: std::sync::LazyLock<regex::Regex> =
            std::sync::LazyLock::new(|| regex::Regex::new(&format!("(?i){}", $text)).expect("a valid pattern"));
        &*PATTERN
    }};
}
use pattern;

pub struct ClassStatement {
    pub signature: Signature,
    pub constraints: Vec<Declared>,
    pub require: Vec<String>,
    /// The constraint sentences that were not understood, and so are in neither `constraints` nor `require`.
    pub unread: Vec<String>,
    pub examples: Vec<Case>,
    pub seconds: Option<f64>,
    pub memory_megabytes: Option<f64>,
    pub stack_megabytes: Option<f64>,
    pub tolerance: Option<f64>,
    /// Remarks for the user about anything else that needs checking.
    pub notes: Vec<String>,
}

pub enum AnyStatement {
    Class(ClassStatement),
    Task(TaskStatement),
}

pub fn read(bytes: &[u8], path: &Path) -> Result<AnyStatement> {
    if bytes.len() > MAX_BYTES {
        return Err(fault!("the statement is over the limit of {} MiB", MAX_BYTES >> 20));
    }
    let text = encoding::decode_lossily(bytes);
    match task::read(&text) {
        Some(statement) => Ok(AnyStatement::Task(statement)),
        None => read_class(text, path).map(AnyStatement::Class),
    }
}

fn read_class(text: String, path: &Path) -> Result<ClassStatement> {
    let is_page = page::is_page(&text);
    let layout = ClassSections::of(&if is_page { page::text_of(&text) } else { text });
    let (before, rest) = layout.lines.split_at(layout.examples.start);
    let mut notes = Vec::new();
    let signature = definition::read(before, rest, &mut notes)?;
    let examples = examples(&layout, path, &signature)
        .map_err(|error| if is_page { error.quoting(&layout.lines) } else { error })?;

    let mut reading = sentences::read(&layout.lines[layout.constraints.clone()], &signature.params, &examples);
    notes.append(&mut reading.notes);
    let prose = layout.prose();
    let takes_any =
        pattern!(r"\b(return|output) any\b|any (valid|such|correct|one of them)[^.]{0,40} will be accepted");
    if takes_any.is_match(&prose) {
        notes.push(ON_SEVERAL_ANSWERS.into());
    }
    let tolerance = match limits::tolerance(&prose) {
        _ if signature.returns.scalar != Scalar::Double => None,
        Tolerance::Of(tolerance) => Some(tolerance),
        Tolerance::NotStated => None,
        Tolerance::NotUnderstood => {
            notes.push(ON_UNREAD_TOLERANCE.into());
            None
        }
    };
    let everything = layout.lines.join(" ");
    Ok(ClassStatement {
        seconds: limits::seconds(&everything),
        memory_megabytes: limits::memory_megabytes(&everything),
        stack_megabytes: limits::stack_megabytes(&everything),
        tolerance,
        signature,
        constraints: reading.declared,
        require: reading.require,
        unread: reading.unread,
        examples,
        notes,
    })
}

fn examples(layout: &ClassSections, path: &Path, signature: &Signature) -> Result<Vec<Case>> {
    // Pad with blank lines, so that errors in the examples report their line numbers in the whole statement.
    let mut text = "\n".repeat(layout.examples.start) + &layout.lines[layout.examples.clone()].join("\n");
    // The gettc tool writes each answer under an "Output" heading instead of after `Returns:`.
    if !pattern!(r"returns:").is_match(&text) {
        text = pattern!(r"(?m)^#* *output:?$").replace_all(&text, "Returns:").into_owned();
    }
    let examples = cases::read_examples(&text, path, signature, Prose::Trusted)?;
    if examples.is_empty() {
        return Err(fault!("the statement has no examples").help("paste all of it, down to the last `Returns:` line"));
    }
    let is_damaged = |value: &Value| value.to_string().contains(char::REPLACEMENT_CHARACTER);
    match examples.iter().find(|case| case.args.iter().chain(&case.expected).any(is_damaged)) {
        Some(case) => Err(cases::stray_byte(case.place.clone())),
        None => Ok(examples),
    }
}
