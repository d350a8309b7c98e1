//! Turns the constraint lines of `format.txt` into facts. A line counts as read only if all of it was parsed, and every
//! sample must then satisfy it.

mod chains;
mod claims;
mod code;
mod conditions;
mod extract;
mod facts;
mod graphs;
mod hints;
mod resolve;

pub use facts::InputFact;
pub use hints::Hints;
pub use resolve::resolve_in_layout;

use super::grammar::GRAMMAR;
use super::notation::math::LayoutNames;
use super::notation::tokens;
use super::observed::SampleValues;
use super::outline::InputOutline;
use super::sections::FormatLine;
use crate::problem::formula::Environment;
use crate::problem::formula::term::Term;
use crate::problem::statement::sentences::logic;
use crate::problem::statement::sentences::parse::SentenceParser;

pub struct ParsedLine<'a> {
    line: &'a FormatLine,
    /// The line's possible parses, preferred first. Each is a condition on names that are not yet resolved to
    /// variables.
    readings: Vec<Term>,
    /// The alphabetic words of the line, which are collected even if it cannot be parsed.
    words: Vec<String>,
}

pub struct LearntFacts<'a> {
    pub facts: Vec<InputFact>,
    pub unread: Vec<&'a FormatLine>,
}

impl<'a> ParsedLine<'a> {
    pub fn of(line: &'a FormatLine, names: &LayoutNames) -> Self {
        let tokens = tokens::of(&line.text, names);
        let words = line.text.split(|c: char| !c.is_ascii_alphabetic()).map(str::to_owned).collect();
        let mut readings: Vec<Term> =
            SentenceParser::with(&GRAMMAR, tokens).sentence().iter().filter_map(claims::lowered).collect();
        for reading in &mut readings {
            *reading = graphs::with_kind_of_cycle(reading, &line.text);
        }
        let place = if code::is_code(&line.written) { 0 } else { readings.len() };
        readings.splice(place..place, code::reading(&line.written, names).or_else(|| code::reading(&line.text, names)));
        Self { line, readings, words }
    }

    fn speaks_of_a_graph(&self) -> bool {
        self.readings.iter().flat_map(Term::walk).any(|term| matches!(term.as_call(), Some(("graph", _))))
    }
}

/// Turns the lines into facts. If a sample violates a line, the error holds the line's number and that sample's index.
pub fn learn<'a>(
    sentences: &[ParsedLine<'a>],
    outline: &InputOutline,
    samples: &SampleValues,
) -> Result<LearntFacts<'a>, (usize, usize)> {
    let mut learnt = LearntFacts { facts: resolve::of_digit_strings(outline), unread: Vec::new() };
    // Handle lines about graphs last, because the bounds on the edges' endpoints say which vertices a graph has.
    let (of_graphs, others): (Vec<_>, Vec<_>) = sentences.iter().partition(|sentence| sentence.speaks_of_a_graph());
    for sentence in others.into_iter().chain(of_graphs) {
        let context = FactContext { outline, samples, known: &learnt.facts };
        // Use only the first parse that makes sense, even if a sample violates it. A later parse might be weaker and
        // hide the mismatch.
        match sentence.readings.iter().find_map(|reading| context.judge(reading)) {
            Some(Ok(facts)) => learnt.facts.extend(facts),
            Some(Err(sample)) => return Err((sentence.line.number, sample)),
            None => learnt.unread.push(sentence.line),
        }
    }
    learnt.unread.sort_by_key(|line| line.number);
    Ok(learnt)
}

struct FactContext<'a> {
    outline: &'a InputOutline,
    samples: &'a SampleValues,
    known: &'a [InputFact],
}

impl FactContext<'_> {
    /// Returns the facts of a parse, or the index of a sample that violates them, or `None` if the parse makes no
    /// sense. An ambiguous wording gets its stricter meaning unless a sample violates that, so generated inputs are
    /// legal under both.
    fn judge(&self, reading: &Term) -> Option<Result<Vec<InputFact>, usize>> {
        let mut verdict = None;
        for meaning in [0, 1].map(|side| with_either(reading, side)) {
            let facts = extract::facts(&meaning, self)?;
            match self.first_to_break(&facts)? {
                Some(sample) => verdict = Some(Err(sample)),
                None => return Some(Ok(facts)),
            }
        }
        verdict
    }

    /// Finds the first sample that violates the facts, if any. The outer `None` means that a fact does not type-check.
    fn first_to_break(&self, facts: &[InputFact]) -> Option<Option<usize>> {
        let scope = self.outline.scope();
        let formulas: Vec<_> = facts.iter().map(|fact| scope.condition(&fact.term()).ok()).collect::<Option<_>>()?;
        let is_broken =
            |sample: &Vec<_>| formulas.iter().any(|it| Environment::at(sample, &[]).truth(it) == Some(false));
        Some(self.samples.iter().position(is_broken))
    }
}

fn with_either(term: &Term, side: usize) -> Term {
    match term.as_call() {
        Some(("either", meanings)) => with_either(&meanings[side], side),
        _ => logic::folded(term.map_parts(|part| with_either(part, side))),
    }
}
