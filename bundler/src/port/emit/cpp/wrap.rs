//! Breaks long lines of C++.

use super::names::words;
use super::print::INDENT;

const WIDTH: usize = 120;

/// Yields the offset of each character outside literals and comments, with its nesting depth. `brackets` lists each
/// opening bracket followed by its closing one.
fn code_of<'t>(line: &'t str, brackets: &'t [char]) -> impl Iterator<Item = (usize, usize)> + 't {
    let (mut depth, mut quote, mut is_escaped) = (0usize, None, false);
    let characters = line.char_indices().map_while(move |(offset, character)| {
        let is_separator = character == '\'' && line[..offset].ends_with(|c: char| c.is_ascii_digit());
        match quote {
            Some(_) if is_escaped => is_escaped = false,
            Some(_) if character == '\\' => is_escaped = true,
            Some(mark) => quote = (character != mark).then_some(mark),
            None if line[offset..].starts_with("//") => return None,
            None if matches!(character, '"' | '\'') && !is_separator => quote = Some(character),
            None => {
                match brackets.iter().position(|&bracket| bracket == character) {
                    Some(index) if index % 2 == 0 => depth += 1,
                    Some(_) => depth = depth.saturating_sub(1),
                    None => {}
                }
                return Some(Some((offset, depth)));
            }
        }
        Some(None)
    });
    characters.flatten()
}

/// Returns whether C++ text has a comma outside all parentheses, literals and comments.
pub fn has_open_comma(text: &str) -> bool {
    code_of(text, &['(', ')']).any(|(offset, depth)| depth == 0 && text[offset..].starts_with(','))
}

/// Returns the identifiers and numbers in C++ text, skipping string literals, character literals and comments.
pub fn code_words(text: &str) -> Vec<String> {
    let mut code = String::new();
    for line in text.lines() {
        let mut end = 0;
        for (offset, _) in code_of(line, &[]) {
            if offset > end {
                code.push(' ');
            }
            let character = line[offset..].chars().next().unwrap_or(' ');
            code.push(character);
            end = offset + character.len_utf8();
        }
        code.push(' ');
    }
    words(&code).map(str::to_owned).collect()
}

pub fn wrapped(text: &str) -> String {
    let mut result = String::new();
    for line in text.lines() {
        let margin = " ".repeat(line.len() - line.trim_start().len()) + INDENT + INDENT;
        let breaks = breaks_in(line);
        let mut start = 0;
        let mut room = WIDTH;
        while line.len() - start > room {
            let ahead = &breaks[breaks.partition_point(|&(offset, _)| offset <= start + room / 3)..];
            let fitting = ahead.iter().take_while(|&&(offset, _)| offset <= start + room);
            let best = fitting.min_by_key(|&&(offset, depth)| (depth, std::cmp::Reverse(offset)));
            let Some(&(offset, _)) = best.or(ahead.first()) else { break };
            result += &format!("{}\n{margin}", &line[start..offset]);
            (start, room) = (offset + 1, WIDTH.saturating_sub(margin.len()).max(WIDTH / 2));
        }
        result += &line[start..];
        result.push('\n');
    }
    result
}

/// Returns the offset and bracket depth of each space where a long line may be broken: after a comma or before an
/// operator.
fn breaks_in(line: &str) -> Vec<(usize, usize)> {
    let is_break = |&(offset, _): &(usize, usize)| {
        let starts_operand =
            [" && ", " || ", " << ", " ? ", " : ", " + ", " == "].iter().any(|it| line[offset..].starts_with(it));
        starts_operand || (line[offset..].starts_with(' ') && line[..offset].ends_with(','))
    };
    if line.len() <= WIDTH || line.starts_with('#') {
        return Vec::new();
    }
    code_of(line, &['(', ')', '{', '}', '[', ']']).filter(is_break).collect()
}
