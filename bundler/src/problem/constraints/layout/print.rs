//! Prints the values of a problem's variables as its input text.

use super::{InputLayout, LayoutItem, Spelling, TrailingZeros};
use crate::problem::formula::Environment;
use crate::problem::value::Value;

struct LayoutPrinter<'a> {
    variables: &'a [Value],
    path: Vec<usize>,
    text: Vec<u8>,
}

impl InputLayout {
    /// Prints the input text for these values. Returns `None` if a list is shorter than the layout requires.
    pub fn print(&self, variables: &[Value]) -> Option<Vec<u8>> {
        let mut printer = LayoutPrinter { variables, path: Vec::new(), text: Vec::new() };
        printer.items(&self.items)?;
        Some(printer.text)
    }
}

impl<'a> LayoutPrinter<'a> {
    fn items(&mut self, items: &'a [LayoutItem]) -> Option<()> {
        for item in items {
            match item {
                LayoutItem::Line(_, words) => {
                    self.items(words)?;
                    self.text.push(b'\n');
                }
                LayoutItem::Literal(word) => self.word(word.as_bytes()),
                LayoutItem::Field(field) => match (self.variables[field.variable].part(&self.path)?, &field.spelling) {
                    (Value::Int(units), &Spelling::Decimal { places, zeros }) => {
                        self.word(decimal(*units, places, zeros).as_bytes())
                    }
                    (Value::Int(number), _) => self.word(itoa::Buffer::new().format(*number).as_bytes()),
                    (value, _) => self.word(value.as_text()?),
                },
                LayoutItem::Repeat(count, group) => {
                    for index in 0..Environment::at(self.variables, &self.path).int(count)? {
                        self.inside(index as usize, &group.items)?;
                    }
                }
                LayoutItem::Choice(selector, forms) => {
                    let &Value::Int(form) = self.variables[*selector].part(&self.path)? else { return None };
                    self.inside(0, &forms.get(form as usize)?.items)?;
                }
            }
        }
        Some(())
    }

    fn inside(&mut self, index: usize, items: &'a [LayoutItem]) -> Option<()> {
        self.path.push(index);
        self.items(items)?;
        self.path.pop();
        Some(())
    }

    fn word(&mut self, word: &[u8]) {
        if self.text.last().is_some_and(|&last| last != b'\n') && !word.is_empty() {
            self.text.push(b' ');
        }
        self.text.extend_from_slice(word);
    }
}

fn decimal(units: i64, places: u32, zeros: TrailingZeros) -> String {
    let (sign, scale, width) = (if units < 0 { "-" } else { "" }, 10_u64.pow(places), places as usize);
    let text = format!("{sign}{}.{:0width$}", units.unsigned_abs() / scale, units.unsigned_abs() % scale);
    match zeros {
        TrailingZeros::Kept => text,
        TrailingZeros::Dropped => text.trim_end_matches('0').trim_end_matches('.').to_owned(),
    }
}
