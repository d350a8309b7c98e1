//! Parses values as TopCoder's examples write them, such as `{1, 2}` or `"ab"`. A literal is parsed first and given its
//! type afterwards, so that a line of prose can be told from an argument of the wrong type.

use super::signature::{Scalar, Type};
use super::value::Value;

#[derive(Clone, Debug)]
pub enum ExampleLiteral {
    /// A number, `true` or `false`.
    Word(String),
    Char(char),
    Text(String),
    List(Vec<ExampleLiteral>),
}

/// Parses the literal at the start of `text`, and returns it with the remaining text.
pub fn read(text: &str) -> Option<(ExampleLiteral, &str)> {
    let Some(mut rest) = text.strip_prefix(['{', '[']) else { return read_scalar(text) };
    let close = if text.starts_with('{') { '}' } else { ']' };
    let mut items = Vec::new();
    loop {
        if let Some(after) = rest.trim_start().strip_prefix(close) {
            return Some((ExampleLiteral::List(items), after));
        }
        let (item, after) = read_scalar(rest.trim_start())?;
        items.push(item);
        let after = after.trim_start();
        rest = after.strip_prefix(',').or(after.starts_with(close).then_some(after))?;
    }
}

fn read_scalar(text: &str) -> Option<(ExampleLiteral, &str)> {
    if let Some(rest) = text.strip_prefix("'''") {
        return Some((ExampleLiteral::Char('\''), rest));
    }
    match text.chars().next()? {
        '"' => read_quoted(&text[1..], '"').map(|(content, rest)| (ExampleLiteral::Text(content), rest)),
        '\'' => read_quoted(&text[1..], '\'')
            .and_then(|(content, rest)| Some((ExampleLiteral::Char(content.parse().ok()?), rest))),
        _ => {
            let end = text.find(|c: char| !c.is_ascii_alphanumeric() && !"+-.−".contains(c)).unwrap_or(text.len());
            let word = text[..end].to_lowercase().replace('−', "-");
            let word = word.trim_end_matches('l');
            let known = word.parse::<f64>().is_ok() || word.parse::<bool>().is_ok();
            known.then(|| (ExampleLiteral::Word(word.to_owned()), &text[end..]))
        }
    }
}

/// Reads a string up to its closing `quote`, and returns it with the remaining text. `text` starts after the opening
/// quote. A backslash makes the next character literal, so `\n` is the letter `n`.
pub fn read_quoted(text: &str, quote: char) -> Option<(String, &str)> {
    let mut content = String::new();
    let mut chars = text.chars();
    loop {
        match chars.next()? {
            '\n' => return None,
            '\\' => content.push(chars.next()?),
            end if end == quote => return Some((content, chars.as_str())),
            other => content.push(other),
        }
    }
}

/// Parses the first line of `text` as nothing but literals, and returns them with the text after that line. A list may
/// span several lines.
pub fn read_line(mut text: &str) -> Option<(Vec<ExampleLiteral>, &str)> {
    let mut literals = Vec::new();
    loop {
        text = text.trim_start_matches(|c: char| c != '\n' && (c.is_whitespace() || c == ','));
        if text.is_empty() || text.starts_with('\n') {
            return Some((literals, text.get(1..).unwrap_or_default()));
        }
        let (literal, rest) = read(text)?;
        literals.push(literal);
        text = rest;
    }
}

/// Parses the whole of `text` as a sequence of values, one for each of `types`.
pub fn read_all(mut text: &str, types: &[Type]) -> Result<Vec<Value>, String> {
    let mut values = Vec::new();
    for &ty in types {
        let (literal, rest) = read(text.trim_start()).ok_or_else(|| format!("expected a value of type {ty}"))?;
        values.push(literal.typed(ty)?);
        text = rest.strip_prefix(',').unwrap_or(rest);
    }
    if text.trim().is_empty() { Ok(values) } else { Err("there is more after the last value".into()) }
}

impl ExampleLiteral {
    pub fn typed(&self, ty: Type) -> Result<Value, String> {
        let value = match (self, ty.scalar) {
            (Self::List(items), _) if ty.is_list => {
                return items.iter().map(|item| item.typed(ty.element())).collect::<Result<_, _>>().map(Value::List);
            }
            _ if ty.is_list => None,
            (Self::Word(word), Scalar::Int) => word.parse::<i32>().ok().map(|number| Value::Int(number.into())),
            (Self::Word(word), Scalar::Long) => word.parse().ok().map(Value::Int),
            (Self::Word(word), Scalar::Double) => word.parse().ok().map(Value::Double),
            (Self::Word(word), Scalar::Bool) => word.parse().ok().map(Value::Bool),
            (Self::Char(character), Scalar::Char) => character.is_ascii().then_some(Value::Char(*character)),
            (Self::Text(text), Scalar::Char) => text.parse().ok().filter(char::is_ascii).map(Value::Char),
            (Self::Text(text), Scalar::String) => Some(Value::Text(text.clone().into_bytes())),
            _ => None,
        };
        value.ok_or_else(|| {
            let found = match self {
                Self::Word(word) => format!("`{word}`"),
                Self::Char(character) => format!("the character {character:?}"),
                Self::Text(_) => "a string".into(),
                Self::List(_) => "a list".into(),
            };
            format!("expected {ty}, found {found}")
        })
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::problem::value;

    fn one(text: &str, ty: &str) -> Result<Value, String> {
        read_all(text, &[ty.parse().unwrap()]).map(|mut values| values.remove(0))
    }

    #[test]
    fn a_backslash_makes_the_next_character_literal() {
        assert_eq!(one(r#""a\nb\\""#, "string"), Ok(Value::Text(br"anb\".to_vec())));
    }

    #[test]
    fn a_list_may_be_empty() {
        assert_eq!(one("{ }", "int[]"), Ok(Value::List(vec![])));
    }

    #[test]
    fn a_list_of_doubles_may_span_lines_and_mix_notations() {
        assert_eq!(one("{72\n,4.0E8}", "double[]"), Ok(Value::List(vec![Value::Double(72.0), Value::Double(4e8)])));
    }

    #[test]
    fn an_int_has_to_fit_in_32_bits() {
        assert_eq!(one("3000000000", "int"), Err("expected int, found `3000000000`".into()));
    }

    proptest! {
        #![proptest_config(crate::seeded_cases())]
        #[test]
        fn printed_values_read_back(texts: Vec<String>, number: i64, real: f64, byte in 32u8..127) {
            let texts = texts.into_iter().map(|text| Value::Text(text.into_bytes())).collect();
            let values = vec![Value::List(texts), Value::Int(number), Value::Double(real), Value::Char(byte.into())];
            let types = ["String[]", "long", "double", "char"].map(|ty| ty.parse().unwrap());
            prop_assert_eq!(read_all(&value::lines(&values), &types), Ok(values));
        }
    }
}
