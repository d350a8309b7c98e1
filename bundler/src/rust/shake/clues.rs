//! Extracts from a rustc error the hints about which impl or method is missing. The wording of errors is not a stable
//! interface, so only the words in backticks and a few phrases are relied on.

use std::collections::BTreeMap;

use super::operators;

/// Phrases in rustc's errors, each with the operator or conversion method whose absence can cause that error.
const VERBS: &[(&str, &str)] = &[
    ("cannot add `", "add"),
    ("cannot subtract `", "sub"),
    ("cannot multiply `", "mul"),
    ("cannot divide `", "div"),
    ("the remainder of", "rem"),
    ("cannot index", "index"),
    ("dereference", "deref"),
    ("no field", "deref"),
    ("no method", "deref"),
    ("cannot index", "deref"),
    ("mismatched types", "deref"),
    ("mismatched types", "from"),
];

const NAMES_AN_IMPL: &str = "is not implemented for";

/// The punctuation that distinguishes tuples, slices and raw pointers from other types in an error message.
pub const SHAPES: [&str; 3] = ["(", "[", "*"];

/// One error that rustc reported for a bundle from which impls or methods were left out.
pub struct Complaint<'a> {
    pub headline: &'a str,
    /// The error's labels, notes and help messages.
    pub details: &'a [String],
    /// Whether the previous attempt to compile the bundle had the same error.
    pub is_repeated: bool,
}

/// The words that one sentence of a rustc error quotes in backticks, and the methods that its operators imply.
#[derive(Default)]
pub struct Clue<'a> {
    /// How many times each word occurs in the sentence.
    words: BTreeMap<&'a str, usize>,
    pub references: usize,
}

impl<'a> Complaint<'a> {
    /// Whether the error says what is missing, as "no method named" does. Any other error may be only a consequence of
    /// such an error.
    pub(super) fn is_direct(&self) -> bool {
        self.headline.starts_with("no ") || self.details.iter().any(|text| text.contains(NAMES_AN_IMPL))
    }

    /// Returns a clue for each trait bound that the error lists as not satisfied, as it does for a method that exists
    /// but cannot be called. rustc does not say why the bound fails.
    pub(super) fn unmet_bounds(&self) -> Vec<Clue<'a>> {
        let lists = self.details.iter().filter(|text| text.contains("trait bound") && text.contains("not satisfied"));
        lists.flat_map(|text| text.lines()).map(Clue::of).collect()
    }

    /// Returns a clue for each relevant line of the error, the most informative first. The last clue combines the words
    /// of all the others.
    pub(super) fn clues(&self) -> Vec<Clue<'a>> {
        let is_list = |text: &&String| text.contains("other types implement");
        let is_aside = |line: &&str| {
            ["is implemented for", "required by a bound", "similar name"].iter().any(|phrase| line.contains(phrase))
        };
        let lines = self
            .details
            .iter()
            .filter(|text| !is_list(text))
            .flat_map(|text| text.lines())
            .filter(|line| !is_aside(line));
        let (missing, others): (Vec<_>, Vec<_>) = lines.partition(|line| line.contains(NAMES_AN_IMPL));
        let mut clues: Vec<_> = [missing, vec![self.headline], others].concat().into_iter().map(Clue::of).collect();
        let words = clues.iter().flat_map(|clue| clue.words.clone()).collect();
        clues.push(Clue { words, ..Clue::of(self.headline) });
        clues
    }
}

impl<'a> Clue<'a> {
    pub fn count(&self, word: &str) -> usize {
        self.words.get(word).copied().unwrap_or(0)
    }

    pub fn has(&self, word: &str) -> bool {
        self.words.contains_key(word)
    }

    fn add(&mut self, words: impl Iterator<Item = &'a str>) {
        for word in words {
            *self.words.entry(word).or_default() += 1;
        }
    }

    fn of(sentence: &'a str) -> Self {
        let mut clue = Self::default();
        for quoted in sentence.split('`').skip(1).step_by(2) {
            clue.add(quoted.split(|c: char| !c.is_alphanumeric() && c != '_'));
            clue.add(SHAPES.into_iter().flat_map(|shape| quoted.matches(shape)));
            let operators = quoted.split(' ').filter(|word| word.chars().all(|c| c.is_ascii_punctuation()));
            clue.add(operators.flat_map(operators::methods_behind).map(|name| name as &str));
            clue.references += quoted.matches('&').count();
        }
        clue.add(VERBS.iter().filter(|(verb, _)| sentence.contains(verb)).map(|&(_, method)| method));
        clue
    }
}
