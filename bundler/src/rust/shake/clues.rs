//! What an error of the compiler's says about the impl or the method that is missing. Its wording is not a stable
//! interface, so only the words that it quotes and a few phrases are relied on.

use std::collections::BTreeMap;

use super::operators;

/// How errors speak of the methods behind operators and conversions.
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

/// The signs that tell tuples, slices and pointers from other types.
pub const SHAPES: [&str; 3] = ["(", "[", "*"];

/// One error.
pub struct Complaint<'a> {
    pub headline: &'a str,
    /// Its labels, notes and helps.
    pub details: &'a [String],
    /// Whether the round before had it too.
    pub is_repeated: bool,
}

/// What a sentence quotes.
#[derive(Default)]
pub struct Clue<'a> {
    /// How often each.
    words: BTreeMap<&'a str, usize>,
    pub references: usize,
}

impl<'a> Complaint<'a> {
    /// Whether it says what is missing. Any other may only follow from one that does.
    pub(super) fn is_direct(&self) -> bool {
        self.headline.starts_with("no ") || self.details.iter().any(|text| text.contains(NAMES_AN_IMPL))
    }

    /// For a method that exists, each bound that does not hold. Why it does not is left unsaid.
    pub(super) fn unmet_bounds(&self) -> Vec<Clue<'a>> {
        let lists = self.details.iter().filter(|text| text.contains("trait bound") && text.contains("not satisfied"));
        lists.flat_map(|text| text.lines()).map(Clue::of).collect()
    }

    /// The most telling first, and all of them together last.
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
