//! Parses and prints strings that are made of fields, such as `"3 14"` or `"1,2,3"`. Each field is a variable of its
//! own, called a column, which has one value for each string or repeated item. The strings are printed from the
//! columns.

use super::Alphabet;
use crate::problem::signature::is_identifier;
use crate::problem::value::Value;

#[derive(Clone, Debug, PartialEq)]
pub enum StringPiece {
    Literal(String),
    Field(String),
}

/// How the value of one field is spelled in a formatted string.
#[derive(Clone)]
pub enum FieldSpelling {
    /// An integer, padded with leading zeros if a number of digits is given.
    Number(Option<u8>),
    Text {
        alphabet: Box<Alphabet>,
        length: Option<usize>,
    },
}

/// Which text of a parameter the format describes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum FormatTarget {
    String,
    EachElement,
    /// The format describes the concatenation of all the strings of a list.
    Joined,
}

#[derive(Clone)]
pub struct StringFormat {
    pub pieces: Vec<StringPiece>,
    /// How each field is spelled, in the order of the fields in `pieces`.
    pub spellings: Vec<FieldSpelling>,
    /// The text between items, if a string repeats the format, as `"1,2,3"` does.
    pub separator: Option<String>,
    pub holder: FormatTarget,
}

/// Parses a format such as `"{w} {h}"` into literal text and fields. A literal brace is written twice.
pub fn pieces(mut format: &str) -> Result<Vec<StringPiece>, String> {
    const HOW: &str = "`format` names each field once, in braces, like \"{w} {h}\"; double any other brace";
    let mut pieces = Vec::new();
    while let Some(first) = format.chars().next() {
        let is_doubled = format.starts_with("{{") || format.starts_with("}}");
        if "{}".contains(first) && !is_doubled {
            let (name, rest) = format[1..].split_once('}').filter(|_| first == '{').ok_or(HOW)?;
            let field = StringPiece::Field(name.to_owned());
            if !is_identifier(name) || pieces.contains(&field) {
                return Err(HOW.into());
            }
            pieces.push(field);
            format = rest;
            continue;
        }
        match pieces.last_mut() {
            Some(StringPiece::Literal(text)) => text.push(first),
            _ => pieces.push(StringPiece::Literal(first.into())),
        }
        format = &format[first.len_utf8() + usize::from(is_doubled)..];
    }
    if field_names(&pieces).next().is_none() { Err(HOW.into()) } else { Ok(pieces) }
}

pub fn spelling(pieces: &[StringPiece]) -> String {
    let spelled = pieces.iter().map(|piece| match piece {
        StringPiece::Literal(text) => text.replace('{', "{{").replace('}', "}}"),
        StringPiece::Field(name) => format!("{{{name}}}"),
    });
    spelled.collect()
}

pub fn field_names(pieces: &[StringPiece]) -> impl Iterator<Item = &str> {
    pieces.iter().filter_map(|piece| if let StringPiece::Field(name) = piece { Some(name.as_str()) } else { None })
}

fn elements(value: &Value) -> &[Value] {
    if let Value::List(items) = value { items } else { &[] }
}

impl StringFormat {
    /// Splits a parameter's value into one column for each field. Returns `None` if it does not match the format.
    pub fn read(&self, value: &Value) -> Option<Vec<Value>> {
        match (self.holder, value) {
            (FormatTarget::String, Value::Text(text)) => self.read_text(text),
            (FormatTarget::Joined, Value::List(parts)) => {
                self.read_text(&parts.iter().map(Value::as_text).collect::<Option<Vec<_>>>()?.concat())
            }
            (FormatTarget::EachElement, Value::List(rows)) => {
                Some(self.columns(rows.iter().map(|row| self.read_text(row.as_text()?)).collect::<Option<_>>()?))
            }
            _ => None,
        }
    }

    fn columns(&self, records: Vec<Vec<Value>>) -> Vec<Value> {
        let mut columns = vec![Vec::with_capacity(records.len()); self.spellings.len()];
        for record in records {
            for (column, value) in columns.iter_mut().zip(record) {
                column.push(value);
            }
        }
        columns.into_iter().map(Value::List).collect()
    }

    fn read_text(&self, mut text: &[u8]) -> Option<Vec<Value>> {
        let Some(separator) = &self.separator else { return self.read_item(&mut text).filter(|_| text.is_empty()) };
        let mut items = Vec::new();
        while !text.is_empty() {
            if !items.is_empty() {
                text = text.strip_prefix(separator.as_bytes())?;
            }
            items.push(self.read_item(&mut text)?);
        }
        Some(self.columns(items))
    }

    fn read_item(&self, text: &mut &[u8]) -> Option<Vec<Value>> {
        let mut values = Vec::new();
        for (place, piece) in self.pieces.iter().enumerate() {
            if let StringPiece::Literal(literal) = piece {
                *text = text.strip_prefix(literal.as_bytes())?;
                continue;
            }
            let ending = match self.pieces.get(place + 1) {
                Some(StringPiece::Literal(literal)) => Some(literal),
                Some(StringPiece::Field(_)) => None,
                None => self.separator.as_ref(),
            };
            values.push(self.spellings[values.len()].read(text, ending.map(String::as_bytes))?);
        }
        Some(values)
    }

    /// Prints the columns as one text for each string, or as a single text if the strings are joined. Repeated items
    /// that would make a text longer than `room` are left out.
    pub fn print(&self, columns: &[Value], room: usize) -> Option<Vec<Vec<u8>>> {
        if self.holder != FormatTarget::EachElement {
            return Some(vec![self.print_text(&columns.iter().collect::<Vec<_>>(), room)?]);
        }
        let row = |row: usize| columns.iter().map(|column| elements(column).get(row)).collect::<Option<Vec<_>>>();
        (0..elements(&columns[0]).len()).map(|index| self.print_text(&row(index)?, room)).collect()
    }

    fn print_text(&self, fields: &[&Value], room: usize) -> Option<Vec<u8>> {
        let mut text = Vec::new();
        let Some(separator) = &self.separator else {
            return self.print_item(|field| Some(fields[field]), &mut text).map(|()| text);
        };
        for item in 0..elements(fields[0]).len() {
            let before = text.len();
            if item > 0 {
                text.extend(separator.as_bytes());
            }
            self.print_item(|field| elements(fields[field]).get(item), &mut text)?;
            if text.len() > room {
                text.truncate(before);
                break;
            }
        }
        Some(text)
    }

    fn print_item<'v>(&self, value_of: impl Fn(usize) -> Option<&'v Value>, text: &mut Vec<u8>) -> Option<()> {
        let mut field = 0;
        for piece in &self.pieces {
            if let StringPiece::Literal(literal) = piece {
                text.extend(literal.as_bytes());
                continue;
            }
            match (value_of(field)?, &self.spellings[field]) {
                (Value::Int(number), FieldSpelling::Number(digits)) => {
                    let width = usize::from(digits.unwrap_or(0)) + usize::from(*number < 0);
                    text.extend(format!("{number:0width$}").bytes());
                }
                (value, _) => text.extend(value.as_text()?),
            }
            field += 1;
        }
        Some(())
    }
}

impl FieldSpelling {
    /// Consumes one field from the front of `text`. A string of no fixed length ends at the first character outside its
    /// alphabet, or where `ending` first occurs.
    fn read(&self, text: &mut &[u8], ending: Option<&[u8]>) -> Option<Value> {
        let field;
        match self {
            Self::Number(digits) => {
                let sign = usize::from(text.starts_with(b"-"));
                let found = text[sign..].iter().take_while(|byte| byte.is_ascii_digit()).count();
                (field, *text) =
                    text.split_at(sign + Some(digits.map_or(found, usize::from)).filter(|&it| it <= found)?);
                str::from_utf8(field).ok()?.parse().ok().map(Value::Int)
            }
            Self::Text { alphabet, length } => {
                let belongs =
                    |&at: &usize| alphabet.has(text[at]) && !ending.is_some_and(|it| text[at..].starts_with(it));
                (field, *text) =
                    text.split_at_checked(length.unwrap_or_else(|| (0..text.len()).take_while(belongs).count()))?;
                Some(Value::Text(field.to_vec()))
            }
        }
    }
}
