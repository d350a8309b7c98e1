//! A constant set of words, such as a language's keywords.

use std::sync::OnceLock;

use rustc_hash::FxHashSet;

/// A set of words that is declared as one space-separated string. The hash set is built on the first lookup.
pub struct WordSet(&'static str, OnceLock<FxHashSet<&'static str>>);

impl WordSet {
    pub const fn new(words: &'static str) -> Self {
        Self(words, OnceLock::new())
    }

    pub fn has(&self, word: &str) -> bool {
        self.1.get_or_init(|| self.0.split_ascii_whitespace().collect()).contains(word)
    }
}
