//! Finds the alphabet or the list of words for each string, and adds a variable for its length.

use std::collections::{BTreeMap, BTreeSet};

use super::aligned::in_indices;
use crate::problem::constraints::layout::Length;
use crate::problem::constraints::{Alphabet, Leaf};
use crate::problem::formula::term::{Relation, Term, TermHead};
use crate::problem::statement::input::meaning::InputFact;
use crate::problem::statement::input::observed::{SampleValues, observed};
use crate::problem::statement::input::outline::{InputOutline, InputVariable, VariableKind};
use crate::problem::statement::input::terms::{as_element, element, index_at};
use crate::problem::value::Value;

/// A set of allowed words or characters. A character is stored as a string of one byte.
type AllowedTexts = BTreeSet<Vec<u8>>;

#[derive(Default)]
pub struct Strings {
    alphabets: BTreeMap<usize, AllowedTexts>,
    words: BTreeMap<usize, AllowedTexts>,
}

/// Matches `x in "abc"`, `x in ["a", "b"]` or `x == "a"`, and returns `x` with its allowed values.
fn choice(term: &Term) -> Option<(&Term, AllowedTexts)> {
    let text = |option: &Term| if let Term::Text(text) = option { Some(text.clone().into_bytes()) } else { None };
    match (term, term.parts()) {
        (Term::Node(TermHead::In, _), [subject, Term::Text(letters)]) => {
            Some((subject, letters.bytes().map(|it| vec![it]).collect()))
        }
        (Term::Node(TermHead::In, _), [subject, options]) => {
            Some((subject, options.parts().iter().map(text).collect::<Option<_>>()?))
        }
        (Term::Node(TermHead::Compare(Relation::Equal), _), [subject, only]) => Some((subject, [text(only)?].into())),
        _ => None,
    }
}

impl Strings {
    /// Collects each string's alphabet or words, and removes the facts that those express completely.
    pub fn extract(
        outline: &InputOutline,
        facts: &mut Vec<InputFact>,
        samples: &SampleValues,
        assumed: &mut Vec<String>,
    ) -> Self {
        let mut strings = Self::default();
        facts.retain(|fact| strings.learn(outline, fact).is_none());
        for (index, variable) in outline.variables.iter().enumerate().filter(|(_, it)| it.is_text()) {
            if strings.alphabets.contains_key(&index) || strings.words.contains_key(&index) {
                continue;
            }
            // No fact covers the whole string, so pool the characters of those that cover parts of it, such as one
            // alphabet for the first character and another for the rest.
            let choices = facts
                .iter()
                .flat_map(|fact| fact.body.walk())
                .filter_map(choice)
                .filter(|(it, _)| it.mentions(&variable.name));
            let named: BTreeSet<u8> = choices.flat_map(|(_, options)| options).flatten().collect();
            let seen: BTreeSet<u8> =
                observed(samples, index).into_iter().filter_map(Value::as_text).flatten().copied().collect();
            if named.is_empty() || !seen.is_subset(&named) {
                assumed.push(format!("the alphabet of {}", variable.name));
            }
            let letters: Vec<u8> = if named.is_empty() && seen.is_empty() {
                (b'a'..=b'z').collect()
            } else {
                named.union(&seen).copied().collect()
            };
            strings.alphabets.insert(index, letters.into_iter().map(|letter| vec![letter]).collect());
        }
        strings
    }

    fn learn(&mut self, outline: &InputOutline, fact: &InputFact) -> Option<()> {
        let (subject, options) = choice(&fact.body).filter(|_| !fact.is_guarded())?;
        let (variable, depth) = outline.root(subject).filter(|(variable, _)| variable.is_text())?;
        let (mut counts, is_letter) = (outline.counts(variable), depth > variable.axes.len());
        match &variable.kind {
            VariableKind::Letters(count) => counts.push(Some(count.clone()).filter(|_| is_letter)?),
            _ if is_letter => counts.push(variable.element().length()),
            _ => {}
        }
        let loops = fact.loop_counts();
        in_indices(&counts, &loops, subject)
            .filter(|it| *it == element(&variable.name, (0..counts.len()).map(index_at)))?;
        let known = if is_letter { &mut self.alphabets } else { &mut self.words };
        let index = outline.find(&variable.name)?;
        let both: AllowedTexts = known.get(&index).map_or(options.clone(), |known| known & &options);
        (!both.is_empty()).then(|| drop(known.insert(index, both)))
    }

    /// Adds a hidden variable `|S|` for the length of each string `S`, and rewrites the facts to use it. The length can
    /// then be bounded, summed and generated like any other size.
    pub fn add_lengths(&self, outline: &mut InputOutline, facts: &mut [InputFact]) -> Vec<Length> {
        let mut lengths = Vec::new();
        for (of, string) in outline.variables.clone().into_iter().enumerate() {
            if !matches!(string.kind, VariableKind::Word | VariableKind::Digits) || self.words.contains_key(&of) {
                continue;
            }
            let name = format!("|{}|", string.name);
            for fact in facts.iter_mut() {
                for term in
                    [&mut fact.body, &mut fact.guard].into_iter().chain(fact.loops.iter_mut().map(|it| &mut it.count))
                {
                    *term = with_length_named(term, &string, &name);
                }
            }
            lengths.push(Length { variable: outline.variables.len(), of });
            outline.variables.push(InputVariable { stem: name.clone(), name, kind: VariableKind::Whole, ..string });
        }
        lengths
    }

    pub fn leaf(&self, variable: usize) -> Leaf {
        let letters =
            self.alphabets.get(&variable).or(self.words.get(&variable)).into_iter().flatten().flatten().copied();
        let alphabet = Alphabet::of(letters.filter(|letter| !letter.is_ascii_whitespace()));
        let words =
            self.words.get(&variable).into_iter().flatten().filter(|word| alphabet.has_all(word)).cloned().collect();
        Leaf::Text { alphabet, words }
    }
}

fn with_length_named(term: &Term, string: &InputVariable, name: &str) -> Term {
    let term = term.map_parts(|part| with_length_named(part, string, name));
    if let Some(("len", [measured])) = term.as_call()
        && let Some((root, positions)) = as_element(measured)
        && root == string.name
        && positions.len() == string.axes.len()
    {
        return element(name, positions.into_iter().cloned());
    }
    term
}
