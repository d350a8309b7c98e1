//! Parses YAML into a tree whose scalars stay as text, because an expected output of `1.50` must not become `1.5`.

use std::path::Path;

use saphyr_parser::{Event, Parser, ScalarStyle, Span};

use crate::diagnostic::{Diagnostic, Result, SourceLocation, fault};

const MAX_DEPTH: usize = 32;

pub struct YamlNode {
    pub place: SourceLocation,
    pub value: YamlValue,
}

pub enum YamlValue {
    Null,
    Text(String),
    List(Vec<YamlNode>),
    Table(Vec<(YamlNode, YamlNode)>),
}

impl YamlNode {
    /// Looks up `key` in a table. A key whose value is null counts as missing.
    pub fn get(&self, key: &str) -> Option<&YamlNode> {
        let YamlValue::Table(entries) = &self.value else { return None };
        let (_, found) =
            entries.iter().find(|(name, _)| matches!(&name.value, YamlValue::Text(name) if name == key))?;
        Some(found).filter(|found| !matches!(found.value, YamlValue::Null))
    }

    pub fn text(&self) -> Result<&str> {
        if let YamlValue::Text(text) = &self.value { Ok(text) } else { Err(self.error("expected text")) }
    }

    pub fn text_at(&self, key: &str) -> Result<&str> {
        self.get(key).ok_or_else(|| self.error(format!("`{key}` is missing")))?.text()
    }

    pub fn list_at(&self, key: &str) -> Result<&[YamlNode]> {
        match self.get(key) {
            None => Ok(&[]),
            Some(YamlNode { value: YamlValue::List(items), .. }) => Ok(items),
            Some(other) => Err(other.error(format!("expected a list under `{key}`"))),
        }
    }

    pub fn error(&self, what: impl Into<String>) -> Diagnostic {
        Diagnostic::new(what).at(self.place.clone())
    }
}

/// Parses a YAML file, which may have at most one non-empty document.
pub fn parse(path: &Path, text: &str) -> Result<YamlNode> {
    let mut events = Vec::new();
    for event in Parser::new_from_str(text) {
        let (event, span) =
            event.map_err(|error| fault!("{}", error.info()).at(SourceLocation::line(path, error.marker().line())))?;
        if !matches!(event, Event::StreamStart | Event::StreamEnd | Event::DocumentStart(_) | Event::DocumentEnd) {
            events.push((event, span));
        }
    }
    let mut documents = nodes(path, &mut events.into_iter(), 0)?;
    documents.retain(|document| !matches!(document.value, YamlValue::Null));
    if let Some(second) = documents.get(1) {
        return Err(second.error("expected one document, and here is another"));
    }
    Ok(documents.pop().unwrap_or(YamlNode { place: SourceLocation::line(path, 1), value: YamlValue::Null }))
}

/// Builds nodes from parser events until the enclosing list or table ends.
fn nodes<'t>(path: &Path, events: &mut impl Iterator<Item = (Event<'t>, Span)>, depth: usize) -> Result<Vec<YamlNode>> {
    let mut read = Vec::new();
    while let Some((event, span)) = events.next() {
        let place = SourceLocation::line(path, span.start.line());
        if depth > MAX_DEPTH {
            return Err(fault!("this nests deeper than the limit of {MAX_DEPTH}").at(place));
        }
        let value = match event {
            Event::Scalar(text, ScalarStyle::Plain, ..) if matches!(&*text, "" | "~" | "null") => YamlValue::Null,
            Event::Scalar(text, ..) => YamlValue::Text(text.into_owned()),
            Event::SequenceStart(..) => YamlValue::List(nodes(path, events, depth + 1)?),
            Event::MappingStart(..) => {
                let mut items = nodes(path, events, depth + 1)?.into_iter();
                YamlValue::Table(std::iter::from_fn(|| items.next().zip(items.next())).collect())
            }
            Event::Alias(_) => return Err(fault!("an alias is not read; write its value out").at(place)),
            _ => break,
        };
        read.push(YamlNode { place, value });
    }
    Ok(read)
}
