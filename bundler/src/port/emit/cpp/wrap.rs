//! Breaks long lines of C++.

use super::lexing::code_of;
use super::print::INDENT;

const WIDTH: usize = 120;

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
