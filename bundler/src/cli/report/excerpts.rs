//! Cuts values and program output down to the part that a report should show.

use std::ops::Range;

use crate::cli::terminal::BAD;
use crate::problem::value::Value;
use crate::process::{Speaker, Talk};
use crate::text::wording::{counted, grouped};

const WIDTH: usize = 100;
const SHOWN_LINES: usize = 12;

/// Whether to point at the place where a value differs from the expected one.
#[derive(Clone, Copy, PartialEq)]
pub enum Marking {
    Plain,
    Marked,
}

/// Formats a value on one line, cut down to the elements around index `focus`. With `Marking::Marked`, a second line
/// points at that element.
pub fn literal_lines(value: &Value, focus: Option<usize>, marking: Marking) -> Vec<String> {
    let is_marked = marking == Marking::Marked;
    let (open, separator, close, pieces): (_, _, _, Vec<String>) = match value {
        Value::List(items) => ("{", ", ", "}", items.iter().map(|item| clipped(&item.to_string())).collect()),
        Value::Text(bytes) => (
            "\"",
            "",
            "\"",
            bytes
                .iter()
                .map(|&byte| if byte == b'\'' { "'".into() } else { byte.escape_ascii().to_string() })
                .collect(),
        ),
        _ if is_marked => return vec![format!("{BAD}{value}{BAD:#}")],
        _ => return vec![value.to_string()],
    };
    let at = focus.unwrap_or(0).min(pieces.len());
    let fitting = |pieces: &mut dyn Iterator<Item = &String>, room: usize| {
        pieces
            .scan(0, |used, piece| {
                *used += piece.len() + separator.len();
                (*used <= room).then_some(())
            })
            .count()
    };
    let start = if fitting(&mut pieces.iter(), WIDTH) == pieces.len() {
        0
    } else {
        at - fitting(&mut pieces[..at].iter().rev(), WIDTH / 3)
    };
    let end = (start + fitting(&mut pieces[start..].iter(), WIDTH)).max(at + 1).min(pieces.len());
    let before: String = [open, if start > 0 { "... " } else { "" }]
        .into_iter()
        .chain(pieces[start..at].iter().flat_map(|piece| [piece.as_str(), separator]))
        .collect();
    let before = if at == pieces.len() { before.trim_end_matches(", ") } else { &before };
    let after: String =
        pieces.get(at + 1..end).unwrap_or_default().iter().flat_map(|piece| [separator, piece.as_str()]).collect();
    let length =
        if start > 0 || end < pieces.len() { format!("    (length {})", grouped(pieces.len())) } else { String::new() };
    let (piece, style) =
        (pieces.get(at).map_or("", String::as_str), if is_marked { BAD } else { anstyle::Style::new() });
    let mut lines = vec![format!(
        "{before}{style}{piece}{style:#}{after}{}{close}{length}",
        if end < pieces.len() { " ..." } else { "" }
    )];
    lines.extend(is_marked.then(|| {
        format!(
            "{}{BAD}{}{BAD:#} index {at}",
            " ".repeat(before.chars().count()),
            "^".repeat(piece.chars().count().max(1))
        )
    }));
    lines
}

/// Returns the lines of an output around line `focus`. If that line is long, it is cut down to the text around its byte
/// range `within`.
pub fn text_lines(text: &[u8], focus: Option<usize>, within: Option<Range<usize>>, marking: Marking) -> Vec<String> {
    let is_marked = marking == Marking::Marked;
    let text = String::from_utf8_lossy(text);
    let mut all: Vec<&str> =
        Some(text.trim_end()).filter(|text| !text.is_empty()).unwrap_or("(empty)").split('\n').collect();
    let at = focus.unwrap_or(0);
    all.resize(all.len().max(if is_marked { at + 1 } else { 0 }), "");
    let start = at.saturating_sub(3).min(all.len().saturating_sub(SHOWN_LINES));
    let mut lines = Vec::from_iter(skipped(start));
    for (index, line) in all.iter().enumerate().skip(start).take(SHOWN_LINES) {
        let parts = within.clone().filter(|_| index == at).and_then(|within| around(line.trim_end(), within));
        match parts {
            Some([before, part, after]) if is_marked && !(before.is_empty() && after.is_empty()) => {
                lines.push(format!("{before}{BAD}{part}{BAD:#}{after}    <- line {}", at + 1));
                let (indent, width) = (before.chars().count(), part.chars().count().max(1));
                lines.push(format!("{:indent$}{BAD}{}{BAD:#}", "", "^".repeat(width)));
            }
            _ if is_marked && index == at => lines.push(format!("{BAD}{}{BAD:#}    <- line {}", clipped(line), at + 1)),
            Some(parts) => lines.push(parts.concat()),
            None => lines.push(clipped(line)),
        }
    }
    lines.extend(skipped(all.len().saturating_sub(start + SHOWN_LINES)));
    lines
}

/// Splits a line into the text before the byte range `within`, the range itself and the text after it. The outer parts
/// are cut to fit the report's width.
fn around(line: &str, within: Range<usize>) -> Option<[String; 3]> {
    let (before, part, after) = (line.get(..within.start)?, line.get(within.clone())?, line.get(within.end..)?);
    let (length, fits) = (before.chars().count(), line.chars().count() <= WIDTH);
    let dropped = if fits { 0 } else { length.saturating_sub(WIDTH / 3) };
    let before: String = before.chars().skip(dropped).map(printable).collect();
    let room = WIDTH.saturating_sub(length - dropped + part.chars().count());
    let (start, end) = (if dropped > 0 { "... " } else { "" }, if after.chars().count() > room { " ..." } else { "" });
    let after: String = after.chars().take(room).map(printable).collect();
    Some([format!("{start}{before}"), part.chars().map(printable).collect(), after + end])
}

fn printable(character: char) -> char {
    if character.is_control() && character != '\t' { '\u{fffd}' } else { character }
}

/// Returns up to `most` lines of a program's stderr or debug output: from the start of a sanitizer's report if there is
/// one, and otherwise the last lines.
pub fn log_lines(output: &str, most: usize) -> Vec<String> {
    let lines: Vec<&str> =
        output.lines().filter(|line| !line.trim().is_empty() && !line.contains("RUST_BACKTRACE")).collect();
    let is_sanitizers = |line: &&str| line.contains("Sanitizer") || line.contains("runtime error");
    let start = lines.iter().position(is_sanitizers).unwrap_or(lines.len().saturating_sub(most));
    let printable = |line: &&str| line.chars().filter(|c| !c.is_control()).take(2 * WIDTH).collect::<String>();
    let shown = skipped(start).into_iter().chain(lines[start..].iter().take(most).map(printable));
    shown.map(|line| format!("| {line}")).collect()
}

pub fn talk_lines(talk: &Talk) -> Vec<String> {
    let line = |(speaker, words): &(Speaker, String)| match speaker {
        Speaker::Solution => format!("sent      {}", clipped(words)),
        Speaker::Interactor => format!("received  {}", clipped(words)),
    };
    let lines: Vec<_> =
        talk.first.iter().map(line).chain(skipped(talk.lines_between)).chain(talk.last.iter().map(line)).collect();
    if lines.is_empty() { vec!["(nothing was said)".into()] } else { lines }
}

fn skipped(count: usize) -> Option<String> {
    (count > 0).then(|| format!("... {}", counted(count, "line")))
}

fn clipped(line: &str) -> String {
    let kept: String = line.trim_end().chars().take(WIDTH).map(printable).collect();
    if line.trim_end().chars().count() > WIDTH { kept + " ..." } else { kept }
}
