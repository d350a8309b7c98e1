//! Turns constraint sentences into declared constraints. A sentence counts as read only if every word of it was, and
//! every example agrees with the reading.
//!
//! The `grammar` gives each sentence its readings, `meaning` makes facts of the first that suits the parameters, and
//! `keys` writes all the facts as metadata.

mod constants;
mod facts;
pub(super) mod grammar;
mod hulls;
mod keys;
mod knowledge;
pub(super) mod logic;
mod meaning;
mod names;
pub(super) mod parse;
pub(super) mod powers;
mod split;
#[cfg(test)]
mod tests;
pub(super) mod tokens;

use crate::problem::cases::Case;
use crate::problem::constraints::{Constraints, Declared};
use crate::problem::formula::term::Term;
use crate::problem::signature::Param;
use knowledge::{Knowledge, Refusal};
pub(super) use meaning::IT;
use names::Names;
use parse::Parser;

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
    topic: Option<String>,
    /// `None` once it is read.
    refusal: Option<Refusal>,
}

struct Reader<'a> {
    known: Knowledge<'a>,
    names: Names<'a>,
}

pub fn read(lines: &[String], params: &[Param], examples: &[Case]) -> Reading {
    let items = split::items(lines);
    let tokens: Vec<_> = items.iter().flatten().take(MAX_SENTENCES).filter_map(|text| tokens::of(text)).collect();
    let mut reader = Reader { known: Knowledge::new(params, examples), names: Names::of(&tokens, params) };
    let mut sentences = reader.sentences(items);
    reader.read_all(&mut sentences);
    let mut notes = reader.mind_flat_powers(&mut sentences);
    for (word, param) in &reader.names.misnamed {
        notes.push(format!("the constraints never name {param}, so their \"{word}\" was taken for it"));
    }

    let mut completed = reader.known.clone();
    hulls::add(&mut completed, &keys::write(&reader.known).0);
    let (declared, require) = keys::write(if can_be_written(&completed) { &completed } else { &reader.known });
    for sentence in &sentences {
        if let Some(Refusal::Example(number)) = sentence.refusal {
            notes.push(format!("example {number} does not agree with what this seems to say: {}", sentence.text));
        }
    }
    if let Ok(checked) = Constraints::new(params, &declared, &require) {
        let is_missing = |what: &String| format!("the statement does not give {what}, or it was not understood");
        notes.extend(checked.assumed.iter().map(is_missing));
    }
    let unread = sentences.into_iter().filter(|it| it.refusal.is_some()).map(|it| it.text).collect();
    Reading { declared, require, unread, notes }
}

impl<'a> Reader<'a> {
    fn sentences(&self, items: Vec<Vec<String>>) -> Vec<Sentence> {
        let mut sentences = Vec::new();
        for item in items {
            let first = item
                .first()
                .filter(|_| item.len() > 1 && sentences.len() < MAX_SENTENCES)
                .and_then(|text| tokens::of(text))
                .unwrap_or_default();
            let topic = first.iter().find_map(|token| self.names.param(token).filter(|name| *name != "a"));
            for text in item {
                let readings = if sentences.len() < MAX_SENTENCES { self.readings(&text) } else { Vec::new() };
                sentences.push(Sentence {
                    text,
                    readings,
                    topic: topic.map(str::to_owned),
                    refusal: Some(Refusal::Senseless),
                });
            }
        }
        sentences
    }

    fn readings(&self, text: &str) -> Vec<Term> {
        tokens::of(text).map(|tokens| Parser::new(tokens, &self.names).sentence()).unwrap_or_default()
    }

    /// A sentence may speak of a field or a size that a later one brings in.
    fn read_all(&mut self, sentences: &mut [Sentence]) {
        for sentence in sentences.iter_mut().filter(|sentence| sentence.readings.iter().any(meaning::gives_a_format)) {
            self.read(sentence);
        }
        let mut has_new_names = true;
        while has_new_names {
            let names = |known: &Knowledge<'_>| known.fields.len() + known.sizes.len();
            let before = names(&self.known);
            for sentence in sentences.iter_mut().filter(|sentence| sentence.refusal.is_some()) {
                self.read(sentence);
            }
            has_new_names = names(&self.known) > before;
        }
    }

    fn read(&mut self, sentence: &mut Sentence) {
        self.known.topic.clone_from(&sentence.topic);
        sentence.refusal = self.learn(&sentence.readings).err();
    }

    /// Takes the first reading that can be taken.
    fn learn(&mut self, readings: &[Term]) -> Result<(), Refusal> {
        let mut refusal = Refusal::Senseless;
        for reading in readings {
            let mut known = self.known.clone();
            match meaning::learn(reading, &mut known, &self.names.spoken_of) {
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

/// Keys say a little more than the facts, such as what vertices a graph has, so the examples are checked again.
fn can_be_written(known: &Knowledge<'_>) -> bool {
    let (declared, require) = keys::write(known);
    let allows_examples = |keys: &Constraints| known.examples.iter().all(|example| keys.allow(&example.args));
    Constraints::new(known.params, &declared, &require)
        .is_ok_and(|keys| !keys.assumed.is_empty() || allows_examples(&keys))
}
