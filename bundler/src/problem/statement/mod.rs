//! Reads a class problem from its statement, as pasted from the arena, the applet, the archive, Markdown or a plugin.

mod definition;
mod sentences;

use std::path::Path;

use regex::Regex;

use super::cases::{self, Case, Prose};
use super::constraints::{Constraints, Declared};
use super::signature::Signature;
use crate::diagnostic::{Result, fault};

const MAX_BYTES: usize = 4 << 20;

/// A case-insensitive pattern, compiled once.
macro_rules! pattern {
    ($text:expr) => {{
        static PATTERN: std::sync::LazyLock<regex::Regex> =
            std::sync::LazyLock::new(|| regex::Regex::new(&format!("(?i){}", $text)).expect("a valid pattern"));
        &*PATTERN
    }};
}
use pattern;

pub struct Statement {
    pub signature: Signature,
    pub constraints: Vec<Declared>,
    /// The constraint sentences that `constraints` does not stand for.
    pub unread: Vec<String>,
    pub examples: Vec<Case>,
    pub seconds: Option<f64>,
    pub memory_megabytes: Option<f64>,
    pub stack_megabytes: Option<f64>,
    pub tolerance: Option<f64>,
    /// What else the user should look at.
    pub notes: Vec<String>,
}

pub fn read(text: &str, path: &Path) -> Result<Statement> {
    if text.len() > MAX_BYTES {
        return Err(fault!("the statement is over the limit of {} MiB", MAX_BYTES >> 20));
    }
    let lines = plain_lines(text);
    let heading = |name: &str| lines.iter().position(|line| heading_of(line) == Some(name));
    let first_number = lines.iter().position(|line| pattern!(r"^[#* ]*(0 ?\)|example #?[01]\b)").is_match(line));
    let examples_start = heading("examples").map(|line| line + 1).or(first_number);
    let before = &lines[..examples_start.unwrap_or(lines.len())];
    let mut notes = Vec::new();
    let signature = definition::read(before, &lines[before.len()..], &mut notes)?;

    // Blank lines in front keep the line numbers of errors right.
    let examples = examples_start.map(|start| format!("{}{}", "\n".repeat(start), section(&lines[start..]).join("\n")));
    let examples = cases::read_examples(&examples.unwrap_or_default(), path, &signature, Prose::Trusted)?;
    if examples.is_empty() {
        return Err(fault!("the statement has no examples").help("paste all of it, down to the last `Returns:` line"));
    }
    let written = heading("constraints").map_or(&[][..], |start| {
        section(&lines[start + 1..if start < before.len() { before.len() } else { lines.len() }])
    });
    let (constraints, unread) = sentences::read(written, &signature.params);
    if let Ok(checked) = Constraints::new(&signature.params, &constraints) {
        notes.extend(
            checked.assumed.iter().map(|what| format!("the statement does not give {what}, or it was not understood")),
        );
        let broken = examples.iter().position(|example| checked.assumed.is_empty() && !checked.allow(&example.args));
        notes.extend(
            broken.map(|index| format!("example {index} breaks the constraints as they were read, so check them")),
        );
    }
    let prose = lines.join(" ");
    if pattern!(r"\b(return|output) any\b|any (valid|such|correct|one of them)[^.]{0,40} will be accepted")
        .is_match(&prose)
    {
        notes.push("several answers may be valid; if so, name a `checker` in the metadata".into());
    }
    let number = |pattern: &Regex| {
        pattern.captures(&prose).and_then(|found| found.iter().skip(1).flatten().next()?.as_str().parse::<f64>().ok())
    };
    let milliseconds = number(pattern!(r"time limit\W{0,9}(?:ms\W{0,9}([0-9]+)|(?:is |of )?([0-9]+) ?(?:ms|milli))"));
    let seconds = number(pattern!(
        r"time limit(?: ?\(s\w*\))?[ :*|]*(?:is |of )?([0-9]+(?:\.[0-9]+)?)|([0-9.]+) ?s ?/ ?[0-9]+ ?MB"
    ));
    Ok(Statement {
        seconds: milliseconds.map(|milliseconds| milliseconds / 1000.0).or(seconds),
        memory_megabytes: megabytes(&prose, "memory").or(number(pattern!(r"[0-9] ?s ?/ ?([0-9]+) ?MB"))),
        stack_megabytes: megabytes(&prose, "stack"),
        tolerance: tolerance(&prose, &mut notes),
        signature,
        constraints,
        unread,
        examples,
        notes,
    })
}

/// The lines without what copying adds: odd spaces, HTML's escapes, and the comment marks of an editor plugin.
fn plain_lines(text: &str) -> Vec<String> {
    let text = text
        .replace(['\u{a0}', '\u{2002}', '\u{2003}', '\u{2007}', '\u{2009}', '\u{202f}', '\u{3000}'], " ")
        .replace(['\u{200b}', '\u{feff}'], "");
    let filled = || text.lines().map(str::trim).filter(|line| !line.is_empty());
    let margin = ['*', '#']
        .into_iter()
        .find(|&mark| filled().filter(|line| line.starts_with(mark)).count() * 10 > filled().count() * 8);
    let plain = |line: &str| {
        let line = margin.and_then(|mark| line.trim().strip_prefix(mark)).unwrap_or(line).trim();
        let line = &*pattern!(r"^([0-9]{1,2})\.$").replace(line, "$1)");
        let line = line.strip_prefix("//").or(line.strip_prefix('>')).unwrap_or(line).trim();
        // Markdown's code marks, where they wrap a whole value.
        pattern!(r"^((?:[#* ]*[0-9]+\)\**|\**returns:?\**:?)? *)`([^`]+)`$").replace(line, "$1$2").into_owned()
    };
    text.lines().map(plain).collect()
}

fn heading_of(line: &str) -> Option<&'static str> {
    const HEADINGS: [&str; 7] =
        ["definition", "constraints", "examples", "notes", "limits", "coding area", "problem statement"];
    let bare = line.trim_matches(|c: char| c.is_whitespace() || "#*_:=-[]".contains(c)).to_lowercase();
    let bare = bare.trim_start_matches("input ").trim_start_matches("sample ");
    HEADINGS
        .into_iter()
        .find(|heading| *heading == bare || (*heading != "notes" && heading.strip_suffix('s') == Some(bare)))
}

/// The lines up to the next heading.
fn section(lines: &[String]) -> &[String] {
    &lines[..lines.iter().position(|line| heading_of(line).is_some()).unwrap_or(lines.len())]
}

fn megabytes(prose: &str, kind: &str) -> Option<f64> {
    let limits = pattern!(
        r"(memory|stack) limit(?: per test)?(?: ?\(([kmg])i?b\))?[ :*|]*(?:is |of )?([0-9]+(?:\.[0-9]+)?) ?(?:([kmg])(?:i?b|[a-z]+bytes?)\b)?"
    );
    let found = limits.captures_iter(prose).find(|found| found[1].eq_ignore_ascii_case(kind))?;
    let scale = match found.get(4).or(found.get(2)).map(|unit| unit.as_str()) {
        Some("k" | "K") => 1.0 / 1024.0,
        Some("g" | "G") => 1024.0,
        _ => 1.0,
    };
    Some(found[3].parse::<f64>().ok()? * scale)
}

fn tolerance(prose: &str, notes: &mut Vec<String>) -> Option<f64> {
    let sentence = prose.split(". ").find(|sentence| pattern!(r"(absolute|relative)\b.{0,40}\b(error|tolerance|precision|difference)|\b(within|accurate|tolerance)\b.{0,60}(absolute|relative|[0-9]e-[0-9]|10\^\W{1,2}[0-9]|0\.00)").is_match(sentence))?;
    let found = pattern!(r"\b([0-9.]+e-[0-9]+|0\.0+[0-9]+)|\b10 ?(?:\^|\*\*)? ?[({]? ?[-−]([0-9]+)").captures(sentence);
    let value = found.and_then(|found| {
        found.get(2).map_or_else(|| found[1].to_owned(), |power| format!("1e-{}", power.as_str())).parse().ok()
    });
    let value = value.filter(|value| *value < 1.0);
    notes.extend(value.is_none().then(|| {
        "the statement speaks of a tolerance that was not understood; set `tolerance` in the metadata".into()
    }));
    value
}
