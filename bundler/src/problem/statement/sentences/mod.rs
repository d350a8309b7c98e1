//! Turns constraint sentences into declared constraints. A sentence counts as read only if every word of it was, and
//! every example agrees with the reading.
//!
//! The `grammar` gives each sentence its readings, `meaning` makes facts of the first that suits the parameters, and
//! `keys` writes all the facts as metadata.

mod constants;
mod facts;
mod grammar;
mod keys;
mod knowledge;
mod logic;
mod meaning;
mod parse;
mod powers;
mod split;
#[cfg(test)]
mod tests;
mod tokens;

use std::collections::HashSet;

use super::pattern;
use crate::problem::cases::Case;
use crate::problem::constraints::{Constraints, Declared};
use crate::problem::formula::term::Term;
use crate::problem::signature::Param;
use knowledge::{Knowledge, Refusal};
use parse::{Names, Parser};
use tokens::Content;

/// Any more are left unread.
const MAX_SENTENCES: usize = 200;

pub struct Reading {
    pub declared: Vec<Declared>,
    pub require: Vec<String>,
    pub unread: Vec<String>,
    pub notes: Vec<String>,
}

struct Sentence {
    text: String,
    readings: Vec<Term>,
    /// `None` once it is read.
    refusal: Option<Refusal>,
}

struct Reader<'a> {
    known: Knowledge<'a>,
    names: Names<'a>,
    /// The words outside quotations.
    spoken_of: HashSet<String>,
}

pub fn read(lines: &[String], params: &[Param], examples: &[Case]) -> Reading {
    let mut texts = split::sentences(lines);
    let surplus = texts.split_off(texts.len().min(MAX_SENTENCES));
    let mut reader = Reader::new(&texts, params, examples);
    let unread = |text: String| Sentence { readings: reader.readings(&text), text, refusal: Some(Refusal::Senseless) };
    let mut sentences: Vec<Sentence> = texts.into_iter().map(unread).collect();
    reader.read_all(&mut sentences);
    let mut notes = reader.mind_flat_powers(&mut sentences);

    let (declared, require) = keys::write(&reader.known);
    for sentence in &sentences {
        if let Some(Refusal::Example(number)) = sentence.refusal {
            notes.push(format!("example {number} does not agree with what this seems to say: {}", sentence.text));
        }
    }
    if let Ok(checked) = Constraints::new(params, &declared, &require) {
        let is_missing = |what: &String| format!("the statement does not give {what}, or it was not understood");
        notes.extend(checked.assumed.iter().map(is_missing));
        let broken = examples.iter().position(|example| checked.assumed.is_empty() && !checked.allow(&example.args));
        notes.extend(broken.map(|it| format!("example {it} breaks the constraints as they were read, so check them")));
    }
    let unread = sentences.into_iter().filter(|it| it.refusal.is_some()).map(|it| it.text).chain(surplus).collect();
    Reading { declared, require, unread, notes }
}

fn gives_a_format(reading: &Term) -> bool {
    reading.walk().filter_map(Term::as_call).any(|(function, _)| ["formatted", "list_of"].contains(&function))
}

impl<'a> Reader<'a> {
    fn new(texts: &[String], params: &'a [Param], examples: &'a [Case]) -> Self {
        let (mut quoted, mut spoken_of) = (HashSet::new(), HashSet::new());
        for token in texts.iter().filter_map(|text| tokens::of(text)).flatten() {
            match token.content {
                Content::Quoted(text) if !text.contains(|c: char| !c.is_alphanumeric()) => drop(spoken_of.insert(text)),
                Content::Quoted(text) => {
                    quoted.extend(pattern!(r"\w+").find_iter(&text).map(|it| it.as_str().to_owned()))
                }
                Content::Word => {
                    let bare = token.text.trim_matches(['<', '>']);
                    spoken_of.extend([bare, bare.strip_suffix('s').unwrap_or(bare)].map(str::to_owned));
                }
                _ => {}
            }
        }
        Self { known: Knowledge::new(params, examples), names: Names { params, quoted }, spoken_of }
    }

    fn readings(&self, text: &str) -> Vec<Term> {
        tokens::of(text).map(|tokens| Parser::new(tokens, &self.names).sentence()).unwrap_or_default()
    }

    /// A sentence may speak of a field or a size that a later one brings in.
    fn read_all(&mut self, sentences: &mut [Sentence]) {
        for sentence in sentences.iter_mut().filter(|sentence| sentence.readings.iter().any(gives_a_format)) {
            sentence.refusal = self.learn(&sentence.readings).err();
        }
        let mut has_new_names = true;
        while has_new_names {
            let names = |known: &Knowledge<'_>| known.fields.len() + known.sizes.len();
            let before = names(&self.known);
            for sentence in sentences.iter_mut().filter(|sentence| sentence.refusal.is_some()) {
                sentence.refusal = self.learn(&sentence.readings).err();
            }
            has_new_names = names(&self.known) > before;
        }
    }

    /// Takes the first reading that can be taken.
    fn learn(&mut self, readings: &[Term]) -> Result<(), Refusal> {
        let mut refusal = Refusal::Senseless;
        for reading in readings {
            let mut known = self.known.clone();
            match meaning::learn(reading, &mut known, &self.spoken_of) {
                Ok(()) if can_be_written(&known) => {
                    self.known = known;
                    return Ok(());
                }
                Err(cause) if refusal == Refusal::Senseless => refusal = cause,
                _ => {}
            }
        }
        Err(refusal)
    }

    /// A power is put back only where an example shows that the flat number is wrong.
    fn mind_flat_powers(&mut self, sentences: &mut [Sentence]) -> Vec<String> {
        let mut notes = Vec::new();
        for sentence in sentences {
            let Some((restored, suspects)) = powers::restored(&sentence.text) else { continue };
            match sentence.refusal {
                None => notes.push(format!("a browser may have copied {suspects}; check this: {}", sentence.text)),
                Some(Refusal::Example(number)) if self.learn(&self.readings(&restored)).is_ok() => {
                    sentence.refusal = None;
                    notes.push(format!(
                        "a browser copies {suspects}, and example {number} shows that it did: {restored}"
                    ));
                }
                Some(_) => {}
            }
        }
        notes
    }
}

fn can_be_written(known: &Knowledge<'_>) -> bool {
    let (declared, require) = keys::write(known);
    Constraints::new(known.params, &declared, &require).is_ok()
}
