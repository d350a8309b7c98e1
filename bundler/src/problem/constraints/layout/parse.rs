//! Parses an input text into the values of its variables. Lines must break where the layout's do. Blank lines and the
//! amount of white space between words do not matter.

use super::{InputLayout, ItemGroup, LayoutField, LayoutItem, Spelling};
use crate::problem::formula::{Environment, Formula};
use crate::problem::value::Value;

/// The error for an input text that does not match the layout.
#[derive(Debug)]
pub struct LayoutMismatch {
    /// The line of `format.txt` that the input fails to match.
    pub line: usize,
    pub line_of_text: usize,
    pub what: String,
}

type LayoutResult<T = ()> = Result<T, String>;

struct LayoutParser<'a> {
    rest: &'a [u8],
    variables: Vec<Value>,
    path: Vec<usize>,
    line: usize,
    /// Whether a word has been consumed for the current line of the layout. Before the first word, line breaks are
    /// skipped. After it, the line's other words must come before the next line break.
    is_in_line: bool,
}

impl InputLayout {
    pub fn parse(&self, text: &[u8]) -> Result<Vec<Value>, LayoutMismatch> {
        let variables = vec![Value::Int(0); self.variables];
        let mut parser = LayoutParser { rest: text, variables, path: Vec::new(), line: 1, is_in_line: false };
        let parsed = parser.items(&self.items).and_then(|()| match parser.word() {
            Some(word) => Err(format!(
                "the layout has ended, and the input goes on with {}; many tests are written as the lines `case_1`, \
                `...` and `case_T`, and a paragraph that starts with `case:`",
                shown(word)
            )),
            None => Ok(()),
        });
        if let Err(what) = parsed {
            let read = text[..text.len() - parser.rest.len()].trim_ascii_end();
            return Err(LayoutMismatch {
                line: parser.line,
                line_of_text: 1 + memchr::memchr_iter(b'\n', read).count(),
                what,
            });
        }
        for length in &self.lengths {
            parser.variables[length.variable] = lengths_of(&parser.variables[length.of]);
        }
        Ok(parser.variables)
    }
}

fn lengths_of(strings: &Value) -> Value {
    match strings {
        Value::List(items) => Value::List(items.iter().map(lengths_of).collect()),
        string => Value::Int(string.length().unwrap_or(0) as i64),
    }
}

fn shown(word: &[u8]) -> String {
    const LONGEST: usize = 30;
    let more = if word.len() > LONGEST { "..." } else { "" };
    format!("`{}{more}`", String::from_utf8_lossy(&word[..word.len().min(LONGEST)]))
}

fn words_of(line: &[u8]) -> impl Iterator<Item = &[u8]> {
    line.split(u8::is_ascii_whitespace).filter(|word| !word.is_empty())
}

impl<'a> LayoutParser<'a> {
    fn word(&mut self) -> Option<&'a [u8]> {
        let is_gap = |byte: &u8| byte.is_ascii_whitespace() && !(self.is_in_line && *byte == b'\n');
        let rest = &self.rest[self.rest.iter().take_while(|byte| is_gap(byte)).count()..];
        let (word, rest) = rest.split_at(rest.iter().take_while(|byte| !byte.is_ascii_whitespace()).count());
        if word.is_empty() {
            return None;
        }
        (self.rest, self.is_in_line) = (rest, true);
        Some(word)
    }

    fn word_for(&mut self, name: &str) -> LayoutResult<&'a [u8]> {
        self.word()
            .ok_or_else(|| format!("the {} ends before `{name}`", if self.is_in_line { "line" } else { "input" }))
    }

    fn count(&self, count: &Formula) -> LayoutResult<usize> {
        let count = Environment::at(&self.variables, &self.path).int(count).unwrap_or(-1);
        // Reject a count that the remaining input is too short for, before allocating for it. Each repetition consumes
        // at least one byte, except for an empty row, so allow a margin of 1000 for those.
        match usize::try_from(count) {
            Ok(count) if count <= self.rest.len() + 1000 => Ok(count),
            _ => Err(format!("the input has no room for {count} of these")),
        }
    }

    fn set(&mut self, variable: usize, value: Value) {
        if let Some(part) = self.variables[variable].part_mut(&self.path) {
            *part = value;
        }
    }

    fn items(&mut self, items: &[LayoutItem]) -> LayoutResult {
        for item in items {
            match item {
                LayoutItem::Line(number, words) => {
                    self.line = *number;
                    self.items(words)?;
                    if let Some(extra) = self.is_in_line.then(|| self.word()).flatten() {
                        return Err(format!("the line goes on with {}", shown(extra)));
                    }
                    self.is_in_line = false;
                }
                LayoutItem::Literal(literal) => {
                    let word = self.word_for(literal)?;
                    if word != literal.as_bytes() {
                        return Err(format!("{} stands in place of `{literal}`", shown(word)));
                    }
                }
                LayoutItem::Field(field) => {
                    let value = self.field(field)?;
                    self.set(field.variable, value);
                }
                LayoutItem::Repeat(count, group) => {
                    self.line = first_line(group).map_or(self.line, |(number, _)| number);
                    self.repeat(group, self.count(count)?)?;
                }
                LayoutItem::Choice(selector, forms) => {
                    let chosen = self.choose(forms)?;
                    self.set(*selector, Value::Int(chosen as i64));
                    for (number, form) in forms.iter().enumerate() {
                        self.repeat(form, usize::from(number == chosen))?;
                    }
                }
            }
        }
        Ok(())
    }

    fn repeat(&mut self, group: &ItemGroup, count: usize) -> LayoutResult {
        for &variable in &group.variables {
            self.set(variable, Value::List(vec![Value::Int(0); count]));
        }
        for index in 0..count {
            self.path.push(index);
            self.items(&group.items)?;
            self.path.pop();
        }
        Ok(())
    }

    /// Returns the index of the first alternative form whose opening line matches the next line of input.
    fn choose(&mut self, forms: &[ItemGroup]) -> LayoutResult<usize> {
        let line = self.rest.trim_ascii_start().split(|&byte| byte == b'\n').next().unwrap_or_default();
        let fits = |form: &ItemGroup| first_line(form).is_some_and(|(_, items)| has_outline(line, items));
        forms.iter().position(fits).ok_or_else(|| {
            self.line = first_line(&forms[0]).map_or(self.line, |(number, _)| number);
            match self.word() {
                Some(_) => format!("{} has none of the forms", shown(line.trim_ascii_end())),
                None => "the input ends too soon".into(),
            }
        })
    }

    fn field(&mut self, LayoutField { name, spelling, .. }: &LayoutField) -> LayoutResult<Value> {
        let length = if let Spelling::Letters(count) = spelling { Some(self.count(count)?) } else { None };
        let word = if length == Some(0) { &[] } else { self.word_for(name)? };
        let number = match spelling {
            Spelling::Whole => units(word, 0),
            Spelling::Decimal { places, .. } => units(word, *places as usize),
            Spelling::Word | Spelling::Letters(_) => {
                return match length.filter(|&length| length != word.len()) {
                    Some(length) => Err(format!("{} is not {length} characters long", shown(word))),
                    None => Ok(Value::Text(word.to_vec())),
                };
            }
        };
        number
            .map(Value::Int)
            .ok_or_else(|| format!("`{name}` is a number, and {} is none that it can be", shown(word)))
    }
}

fn first_line(group: &ItemGroup) -> Option<(usize, &[LayoutItem])> {
    match group.items.first()? {
        LayoutItem::Line(number, items) => Some((*number, items)),
        LayoutItem::Repeat(_, group) => first_line(group),
        _ => None,
    }
}

/// Returns whether `line` has the literal words and the word count that `items` call for. Only the items before the
/// first repetition are checked.
fn has_outline(line: &[u8], items: &[LayoutItem]) -> bool {
    let mut words = words_of(line);
    for item in items {
        match (item, words.next()) {
            (LayoutItem::Repeat(..), _) => return true,
            (LayoutItem::Literal(literal), Some(word)) if word == literal.as_bytes() => {}
            (LayoutItem::Field(_), Some(_)) => {}
            _ => return false,
        }
    }
    words.next().is_none()
}

/// Parses a decimal as an integer scaled by 10^`places`, so `0.25` with two places is 25.
fn units(word: &[u8], places: usize) -> Option<i64> {
    let word = std::str::from_utf8(word).ok()?;
    if places == 0 {
        return word.parse().ok();
    }
    let (whole, fraction) = word.split_once('.').unwrap_or((word, ""));
    (fraction.len() <= places).then(|| format!("{whole}{fraction:0<places$}").parse().ok())?
}
