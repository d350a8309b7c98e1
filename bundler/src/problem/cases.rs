//! Test cases, and a reader for the syntax in which TopCoder's statements list their examples.

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::LazyLock;

use regex::Regex;

use super::literal::{self, ExampleLiteral};
use super::signature::Signature;
use super::value::{self, Value};
use crate::diagnostic::{Diagnostic, Result, SourceLocation, fault};
use crate::text::wording::counted;

/// One test case. For a standard-input problem, the one argument is the input text and the answer is the output text.
#[derive(Clone, Debug)]
pub struct Case {
    pub args: Vec<Value>,
    pub expected: Option<Value>,
    pub place: SourceLocation,
    /// Where the expected answer is written, if that is apart from the input, such as in a `.out` file.
    pub answer_place: Option<SourceLocation>,
}

impl Case {
    pub fn answered_at(&self) -> Option<SourceLocation> {
        self.expected.as_ref().map(|_| self.answer_place.as_ref().unwrap_or(&self.place).clone())
    }
}

static NUMBERING: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?i-u)^[#* ]*(?:(?:example|case|test|sample)[ #]*[0-9]+[:.)]?|[0-9]+ ?\))\**")
        .expect("a valid pattern")
});
static RETURNS: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"(?i-u)^\**returns?\b\**[ \t]*(:?)\**").expect("a valid pattern"));

/// How to treat lines between examples that look like a whole set of arguments but have no `Returns:` line.
#[derive(Clone, Copy, PartialEq)]
pub enum Prose {
    /// Report such lines as an example that lost its `Returns:` line. Case files are read this way.
    Suspect,
    /// Skip such lines as part of an example's explanation. Statements are read this way.
    Trusted,
}

/// Parses a list of examples. Each has an optional number, the arguments, `Returns:` with the answer, and then any
/// prose.
pub fn read_examples(text: &str, path: &Path, signature: &Signature, prose: Prose) -> Result<Vec<Case>> {
    let (cases, pending) = (Vec::new(), Vec::new());
    let list_items = if prose == Prose::Trusted { list_items(text) } else { BTreeSet::new() };
    let (numbered_at, number, last_number) = Default::default();
    let mut reader =
        CaseReader { path, signature, prose, list_items, cases, pending, numbered_at, number, last_number };
    let (mut rest, mut line) = (text, 1);
    while !rest.is_empty() {
        let after = reader.read_line(rest.trim_start_matches(|c: char| c != '\n' && c.is_whitespace()), line)?;
        line += rest[..rest.len() - after.len()].matches('\n').count();
        rest = after;
    }
    reader.drop_list_item();
    reader.end_example()?;
    Ok(reader.cases)
}

fn number_in(numbering: &str) -> Option<u64> {
    numbering.trim_matches(|c: char| !c.is_ascii_digit()).parse().ok()
}

/// Returns the lines where a number such as `1)` starts an item of a list in an explanation, although examples are
/// numbered the same way. Such a number has no `Returns:` line before the next number. In addition, either it is
/// consecutive with a neighbour that has none either, or a real example has the same number.
fn list_items(text: &str) -> BTreeSet<usize> {
    struct Numbered {
        line: usize,
        number: u64,
        has_answer: bool,
    }
    let mut all: Vec<Numbered> = Vec::new();
    for (line, content) in (1..).zip(text.lines().map(str::trim_start)) {
        if let Some(number) = NUMBERING.find(content).and_then(|found| number_in(found.as_str())) {
            all.push(Numbered { line, number, has_answer: false });
        }
        let answer = RETURNS.find(content).map(|found| &content[found.end()..]);
        let is_answer = answer.is_some_and(|answer| literal::read_line(answer).is_some());
        if let Some(last) = all.last_mut() {
            last.has_answer |= is_answer || content.to_ascii_lowercase().contains("returns:");
        }
    }
    let of_examples: BTreeSet<u64> = all.iter().filter(|it| it.has_answer).map(|it| it.number).collect();
    let unanswered = |it: &Numbered| !it.has_answer;
    let runs = all
        .windows(2)
        .filter(|pair| pair.iter().all(unanswered) && pair[1].number.checked_sub(1) == Some(pair[0].number));
    let repeated = all.iter().filter(|it| unanswered(it) && of_examples.contains(&it.number));
    runs.flatten().chain(repeated).map(|it| it.line).collect()
}

struct CaseReader<'a> {
    path: &'a Path,
    signature: &'a Signature,
    prose: Prose,
    list_items: BTreeSet<usize>,
    cases: Vec<Case>,
    /// The literals read since the last example or line of prose, each with its line number.
    pending: Vec<(ExampleLiteral, usize)>,
    /// The line on which a number such as `3)` opened the current example, if one did.
    numbered_at: Option<usize>,
    /// The number that opened the current example, such as the 3 of `3)`.
    number: Option<u64>,
    /// The number of the last complete example.
    last_number: Option<u64>,
}

impl CaseReader<'_> {
    /// Consumes the first line of `text`, or several if a value spans them, and returns the remaining text.
    fn read_line<'t>(&mut self, text: &'t str, line: usize) -> Result<&'t str> {
        let (first, after) = text.split_once('\n').unwrap_or((text, ""));
        if first.starts_with("```") || first.starts_with("//") {
            return Ok(after);
        }
        if self.list_items.contains(&line) && !self.cases.is_empty() {
            return self.skip_prose(first, line).map(|()| after);
        }
        if let Some(found) = RETURNS.captures(first) {
            let answer = text[found[0].len()..].trim_start();
            let is_expected = !self.pending.is_empty() || self.numbered_at.is_some();
            if let Some(rest) = answer.strip_prefix('?') {
                return self.finish(None, line).map(|()| rest);
            }
            // A line such as "return 3", with no colon and no full set of arguments before it, is explanation.
            let is_explanation = self.prose == Prose::Trusted && found[1].is_empty() && self.arguments(line).is_err();
            match literal::read_line(answer) {
                _ if is_explanation => {}
                None if first.contains(char::REPLACEMENT_CHARACTER) => {
                    return Err(stray_byte(SourceLocation::line(self.path, line)));
                }
                Some((literals, rest)) if literals.len() == 1 => {
                    return self.finish(Some(&literals[0]), line).map(|()| rest);
                }
                _ if is_expected || (!found[1].is_empty() && self.prose == Prose::Suspect) => {
                    return Err(fault!("cannot read the answer as one {}", self.signature.returns)
                        .at(SourceLocation::line(self.path, line))
                        .help("put it alone after `Returns:`, with strings in double quotes, or write `Returns: ?`"));
                }
                _ => {}
            }
        }
        let numbering = NUMBERING.find(first).map_or(0, |found| found.end());
        // The answer may share a line with the arguments, as in `0) "a", {1, 2} Returns: 3`.
        let shared = first.to_ascii_lowercase().rfind("returns:").filter(|&at| at > numbering);
        let shared = shared.and_then(|at| Some((literal::read_line(&first[numbering..at])?.0, &text[at..])));
        let Some((literals, rest)) = shared.or_else(|| literal::read_line(&text[numbering..])) else {
            return self.skip_prose(first, line).map(|()| after);
        };
        if numbering > 0 {
            self.drop_list_item();
            self.end_example()?;
            self.number = number_in(&first[..numbering]);
            self.numbered_at = Some(line);
        }
        self.pending.extend(literals.into_iter().map(|literal| (literal, line)));
        Ok(rest)
    }

    fn is_next_number(&self) -> bool {
        self.last_number.is_none_or(|last| self.number == last.checked_add(1))
    }

    /// Closes the current example if its number seems to start a list item in a statement's explanation: the number is
    /// out of sequence, or no valid first argument follows. If it was an example after all, its `Returns:` line then
    /// lacks its arguments and is reported as an error.
    fn drop_list_item(&mut self) {
        let first = self.pending.first().zip(self.signature.params.first());
        let starts_right = first.is_some_and(|((literal, _), param)| literal.typed(param.ty).is_ok());
        let is_example = self.is_next_number() && starts_right;
        if self.prose == Prose::Trusted && !self.cases.is_empty() && !is_example {
            self.numbered_at = None;
        }
    }

    fn skip_prose(&mut self, text: &str, line: usize) -> Result<()> {
        if !self.pending.is_empty() {
            self.drop_list_item();
        }
        let is_damaged_value = text.starts_with(['{', '"']) && self.is_next_number();
        match self.numbered_at {
            Some(_) if text.contains(char::REPLACEMENT_CHARACTER) => {
                Err(stray_byte(SourceLocation::line(self.path, line)))
            }
            Some(_) if self.pending.is_empty() && !is_damaged_value => Ok(()),
            Some(_) => Err(fault!("expected an argument or `Returns:`")
                .at(SourceLocation::line(self.path, line))
                .help("write strings in double quotes, and lists like {1, 2}")),
            None => self.end_example(),
        }
    }

    /// Discards the pending literals at a point where no `Returns:` can follow. Fails if they were an example, which
    /// then lacks its answer.
    fn end_example(&mut self) -> Result<()> {
        let first_line = self.pending.first().map(|&(_, line)| line);
        let looks_whole = self.prose == Prose::Suspect && self.arguments(0).is_ok();
        if let Some(line) = self.numbered_at.or(first_line.filter(|_| looks_whole)) {
            return Err(fault!("this example has no `Returns:` line")
                .at(SourceLocation::line(self.path, line))
                .help("add the answer, or `Returns: ?` if it is not known; `//` starts a comment"));
        }
        self.pending.clear();
        Ok(())
    }

    fn arguments(&self, line: usize) -> Result<Vec<Value>> {
        let params = &self.signature.params;
        if self.pending.len() != params.len() {
            return Err(fault!("this example has {}, not {}", counted(self.pending.len(), "argument"), params.len())
                .at(SourceLocation::line(self.path, line))
                .help(format!("the method is `{}`; write strings in double quotes", self.signature)));
        }
        let typed = self.pending.iter().zip(params).map(|((literal, line), param)| {
            literal
                .typed(param.ty)
                .map_err(|why| fault!("`{}`: {why}", param.name).at(SourceLocation::line(self.path, *line)))
        });
        typed.collect()
    }

    fn finish(&mut self, answer: Option<&ExampleLiteral>, line: usize) -> Result<()> {
        let start = self.numbered_at.take().or(self.pending.first().map(|&(_, line)| line)).unwrap_or(line);
        let args = self.arguments(start)?;
        let expected = answer.map(|answer| answer.typed(self.signature.returns)).transpose();
        let expected = expected.map_err(|why| fault!("the answer: {why}").at(SourceLocation::line(self.path, line)))?;
        self.cases.push(Case { args, expected, place: SourceLocation::line(self.path, start), answer_place: None });
        self.pending.clear();
        self.last_number = self.number.take();
        Ok(())
    }
}

pub fn stray_byte(place: SourceLocation) -> Diagnostic {
    fault!("an example has a byte that is not UTF-8").at(place).help("type that character again, and save it as UTF-8")
}

pub fn example_text(number: usize, args: &[Value], expected: Option<&Value>) -> String {
    format!("{number})\n{}Returns: {}\n", value::lines(args), expected.map_or("?".into(), Value::to_string))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::files;
    use crate::problem::signature::Param;

    fn read(text: &str) -> Result<String, String> {
        read_as(Prose::Suspect, text)
    }

    fn read_as(prose: Prose, text: &str) -> Result<String, String> {
        let params =
            [("s", "string"), ("a", "int[]")].map(|(name, ty)| Param { name: name.into(), ty: ty.parse().unwrap() });
        let signature =
            Signature { class: "C".into(), method: "f".into(), params: params.into(), returns: "int".parse().unwrap() };
        let text = files::to_text(text.as_bytes(), "cases").unwrap();
        let cases = read_examples(&text, Path::new("cases"), &signature, prose).map_err(|error| error.to_string())?;
        Ok(cases.iter().map(|case| example_text(0, &case.args, case.expected.as_ref())).collect())
    }

    #[test]
    fn files_as_people_save_them_read_like_clean_ones() {
        let clean = "0)\n\"a b\"\n{1, 2}\nReturns: 3\n0)\n\"\"\n{}\nReturns: ?\n";
        for messy in [
            clean,
            &clean.replace('\n', "\r"),
            "\u{feff}My cases\r\n\r\n0)\r\n\"a b\"\r\n\r\n{1,2}\r\nReturns: 3\r\n\r\n1)\r\n\"\"\r\n{ }\r\nReturns: ?",
            "\"a b\"\n{1\n,2}\nreturns:\n  3\n\"a b\" gives 3, see {1, 2}.\n7\nand so on\n\n\"\", {}\nRETURNS : ?\n",
            "0) \"a b\", {1, 2} Returns: 3\n\"\" {} Returns: ?",
            "Example 1:\n\t\"a b\"  {1, 2}\nReturns 3\n1) this is prose\n2) \"\"\n{}\nReturns: ?\n",
        ] {
            assert_eq!(read(messy).as_deref(), Ok(clean), "{messy}");
        }
    }

    const FIRST: &str = "0)\n\"a\"\n{}\nReturns: 1\n";
    const SECOND: &str = "1)\n\"b\"\n{}\nReturns: 2\n";

    #[test]
    fn a_numbered_list_in_an_explanation_is_not_the_next_example() {
        for list in ["1) \"x\"\n2) \"y\"\n", "1) \"x\"\n", "1)\n\"x\" is first\n2)\n\"y\"\n", "Case 1:\n\"x\"\n{1}\n"] {
            let read = read_as(Prose::Trusted, &format!("{FIRST}They are:\n{list}{SECOND}"));
            assert_eq!(read, Ok(format!("{FIRST}{}", SECOND.replace("1)", "0)"))), "{list}");
        }
    }

    #[test]
    fn a_numbered_list_after_the_last_example_is_not_an_example() {
        assert_eq!(read_as(Prose::Trusted, &format!("{FIRST}1) \"x\"\n2) \"y\"\n")).as_deref(), Ok(FIRST));
    }

    #[test]
    fn an_example_that_lost_its_answer_is_no_list() {
        let read = read_as(Prose::Trusted, &format!("{FIRST}1)\n\"b\"\n{{}}\n"));
        assert_eq!(read, Err("this example has no `Returns:` line (cases:5)".into()));
    }

    #[test]
    fn mistakes_name_their_line() {
        for (text, error) in [
            ("0)\n\"a\"\n{1, 2.5}\nReturns: 3", "`a`: expected int, found `2.5` (cases:3)"),
            ("\n0)\n\"a\"\nReturns: 3", "this example has 1 argument, not 2 (cases:2)"),
            ("0)\n\"a\"\n{1\nReturns: 3", "expected an argument or `Returns:` (cases:3)"),
            ("0)\n\"a\"\n{}\nReturns: \"3\"", "the answer: expected int, found a string (cases:4)"),
            ("\"a\"\n{}\nReturns: 1\n\"b\"\n{}\n", "this example has no `Returns:` line (cases:4)"),
            ("\"a\"\n{}\nReturns: three", "cannot read the answer as one int (cases:3)"),
        ] {
            assert_eq!(read(text), Err(error.to_owned()));
        }
    }
}
