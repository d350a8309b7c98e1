//! Finds the constraints and the examples in a TopCoder statement, however copying has mangled its lines.

use std::ops::Range;

use super::pattern;

#[derive(Clone, Copy, PartialEq)]
enum ClassHeading {
    Definition,
    Constraints,
    Examples,
    CodingArea,
    Other,
}

pub struct ClassSections {
    pub lines: Vec<String>,
    pub constraints: Range<usize>,
    pub examples: Range<usize>,
}

impl ClassSections {
    pub fn of(text: &str) -> Self {
        let lines = plain_lines(text);
        let headings: Vec<Option<ClassHeading>> = lines.iter().map(|line| heading_of(line)).collect();
        // The story may have headings of its own, so search from the method's definition onwards before trying earlier
        // lines.
        let label = pattern!(r"^[-*|# ]*(method signature|method name|method|signature)\** *[:|\t]");
        let definition = lines.iter().position(|line| label.is_match(line));
        let from = definition.unwrap_or(0);
        let find = |is_wanted: &dyn Fn(usize) -> bool| (from..lines.len()).chain(0..from).find(|&at| is_wanted(at));
        let after = |heading| find(&|at| headings[at] == Some(heading)).map(|at| at + 1);
        let end_of = |start: usize, ends_it: &dyn Fn(ClassHeading) -> bool| {
            (start..lines.len()).find(|&at| headings[at].is_some_and(ends_it)).unwrap_or(lines.len())
        };

        let first_number = find(&|at| pattern!(r"^[#* ]*(0 ?\)|example #?[01]\b)").is_match(&lines[at]));
        let start = match (after(ClassHeading::Examples), first_number) {
            (Some(start), Some(number)) if start <= from && number > from => number,
            (start, number) => start.or(number).unwrap_or(lines.len()),
        };
        let constraints_start = after(ClassHeading::Constraints);
        // An example's explanation may contain headings too, so the examples end only at the heading of a section that
        // has not appeared yet.
        let end = end_of(start, &|heading| match heading {
            ClassHeading::Definition => definition.is_none_or(|at| at > start),
            ClassHeading::Constraints => constraints_start.is_some_and(|at| at > start),
            ClassHeading::CodingArea => true,
            ClassHeading::Examples | ClassHeading::Other => false,
        });
        let constraints = constraints_start.map_or(0..0, |first| {
            first..end_of(first, &|_| true).min(if first <= start { start } else { lines.len() })
        });
        Self { lines, constraints, examples: start..end }
    }

    /// Returns the whole statement except its constraints, joined into one line.
    pub fn prose(&self) -> String {
        let is_prose = |at: &usize| !self.constraints.contains(at);
        (0..self.lines.len()).filter(is_prose).map(|at| self.lines[at].as_str()).collect::<Vec<_>>().join(" ")
    }
}

/// Splits the text into lines and removes what copying adds: unusual spaces, stray bytes, and an editor plugin's
/// comment markers.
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
        let line = line.strip_prefix("//").or(line.strip_prefix('>')).unwrap_or(line).trim();
        // TopCoder's applet indents with runs of a byte that is not UTF-8 and was decoded as U+FFFD, so strip those.
        // Keep a single U+FFFD that touches text, since it may be a damaged character of the text, such as a sign.
        let line = pattern!(r"^(\x{fffd}{2,}|\x{fffd}(\s|$))|(\x{fffd}{2,}|\s\x{fffd})$").replace_all(line, "");
        let line = pattern!(r"^([0-9]{1,2})\.$").replace(line.trim(), "$1)");
        // Strip Markdown's backticks where they enclose a whole value.
        pattern!(r"^((?:[#* ]*[0-9]+\)\**|\**returns:?\**:?)? *)`([^`]+)`$").replace(&line, "$1$2").into_owned()
    };
    text.lines().map(plain).collect()
}

fn heading_of(line: &str) -> Option<ClassHeading> {
    // Full stops are not trimmed, so the "constraints." that ends a wrapped sentence is not taken for a heading.
    let bare = line.trim_matches(|c: char| c.is_whitespace() || "#*_:=-[]".contains(c)).to_lowercase();
    match bare.trim_start_matches("input ").trim_start_matches("sample ") {
        "definition" => Some(ClassHeading::Definition),
        "constraints" | "constraint" => Some(ClassHeading::Constraints),
        "examples" | "example" | "test cases" => Some(ClassHeading::Examples),
        "coding area" => Some(ClassHeading::CodingArea),
        "notes" | "limits" | "limit" | "problem statement" => Some(ClassHeading::Other),
        _ => None,
    }
}
