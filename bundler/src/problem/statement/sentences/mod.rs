//! Turns the English constraint sentences of a TopCoder statement into declared constraints. A sentence counts as read
//! only if every word of it was parsed and every example satisfies the result.
//!
//! `grammar` and `parse` give each sentence its possible parses, called readings. `meaning` turns the first reading
//! that suits the parameters into facts, which are single conditions on them, and `keys` writes all the facts as
//! metadata.

mod constants;
mod facts;
pub(super) mod grammar;
mod hulls;
mod indices;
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
use knowledge::{Knowledge, UnreadReason};
pub(super) use meaning::IT;
use names::SentenceNames;
use parse::SentenceParser;

/// The most sentences that are parsed. Later ones are reported as unread.
const MAX_SENTENCES: usize = 200;

pub struct StatedConstraints {
    pub declared: Vec<Declared>,
    pub require: Vec<String>,
    pub unread: Vec<String>,
    pub notes: Vec<String>,
}

struct Sentence {
    text: String,
    readings: Vec<Term>,
    topic: Option<String>,
    /// Why the sentence has not been understood, or `None` once it has.
    refusal: Option<UnreadReason>,
}

struct SentenceReader<'a> {
    known: Knowledge<'a>,
    names: SentenceNames<'a>,
}

pub fn read(lines: &[String], params: &[Param], examples: &[Case]) -> StatedConstraints {
    let items = split::items(lines);
    let tokens: Vec<_> = items.iter().flatten().take(MAX_SENTENCES).filter_map(|text| tokens::of(text)).collect();
    let mut reader =
        SentenceReader { known: Knowledge::new(params, examples), names: SentenceNames::of(&tokens, params) };
    let mut sentences = reader.sentences(items);
    reader.read_all(&mut sentences);
    let mut notes = reader.check_flat_powers(&mut sentences);
    for (word, param) in &reader.names.misnamed {
        notes.push(format!("the constraints never name {param}, so their \"{word}\" was taken for it"));
    }

    let mut completed = reader.known.clone();
    hulls::add(&mut completed, &keys::write(&reader.known).0);
    let (declared, require) = keys::write(if can_be_written(&completed) { &completed } else { &reader.known });
    for sentence in &sentences {
        if let Some(UnreadReason::Example(number)) = sentence.refusal {
            notes.push(format!("example {number} does not agree with what this seems to say: {}", sentence.text));
        }
    }
    if let Ok(checked) = Constraints::new(params, &declared, &require) {
        let is_missing = |what: &String| format!("the statement does not give {what}, or it was not understood");
        notes.extend(checked.assumed.iter().map(is_missing));
    }
    let unread = sentences.into_iter().filter(|it| it.refusal.is_some()).map(|it| it.text).collect();
    StatedConstraints { declared, require, unread, notes }
}

impl<'a> SentenceReader<'a> {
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
                    refusal: Some(UnreadReason::Senseless),
                });
            }
        }
        sentences
    }

    fn readings(&self, text: &str) -> Vec<Term> {
        tokens::of(text).map(|tokens| SentenceParser::new(tokens, &self.names).sentence()).unwrap_or_default()
    }

    /// Interprets all the sentences. One may use a field or a size that a later one introduces, so those that give a
    /// string format go first, and the unread ones are retried for as long as new names appear.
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

    /// Records the facts of the first reading that suits the types and the examples and can be written as metadata.
    fn learn(&mut self, readings: &[Term]) -> Result<(), UnreadReason> {
        let mut refusal = UnreadReason::Senseless;
        for reading in readings {
            let mut known = self.known.clone();
            match meaning::learn(reading, &mut known, &self.names.spoken_of) {
                Ok(()) if can_be_written(&known) => {
                    self.known = known;
                    return Ok(());
                }
                Err(cause) if refusal == UnreadReason::Senseless => refusal = cause,
                _ => {}
            }
        }
        Err(refusal)
    }

    /// Handles numbers that may be powers flattened by a browser, such as 109 for 10^9, and returns notes for the user.
    /// A power is restored only where an example shows that the flat number is wrong.
    fn check_flat_powers(&mut self, sentences: &mut [Sentence]) -> Vec<String> {
        let mut notes = Vec::new();
        for sentence in sentences {
            let Some((restored, suspects)) = powers::restored(&sentence.text) else { continue };
            match sentence.refusal {
                None => notes.push(format!("a browser may have copied {suspects}; check this: {}", sentence.text)),
                Some(UnreadReason::Example(number)) if self.learn(&self.readings(&restored)).is_ok() => {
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

/// Returns whether the facts make valid metadata that allows the examples. The examples are checked again because the
/// metadata says a little more than the facts do, such as which vertices a graph has.
fn can_be_written(known: &Knowledge<'_>) -> bool {
    let (declared, require) = keys::write(known);
    let allows_examples = |keys: &Constraints| known.examples.iter().all(|example| keys.allow(&example.args));
    Constraints::new(known.params, &declared, &require)
        .is_ok_and(|keys| !keys.assumed.is_empty() || allows_examples(&keys))
}
