//! Numbers and lists of words.

use std::fmt::Display;
use std::sync::OnceLock;

use rustc_hash::FxHashSet;

/// `1234567` as `1,234,567`.
pub fn grouped(number: usize) -> String {
    indicatif::HumanCount(number as u64).to_string()
}

/// `1 case`, `2 cases`.
pub fn counted(number: usize, noun: &str) -> String {
    format!("{} {noun}{}", grouped(number), if number == 1 { "" } else { "s" })
}

pub fn listed<T: Display>(items: impl IntoIterator<Item = T>) -> String {
    items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(", ")
}

/// A fixed set of words, written with spaces between them.
pub struct Words(&'static str, OnceLock<FxHashSet<&'static str>>);

impl Words {
    pub const fn new(words: &'static str) -> Self {
        Self(words, OnceLock::new())
    }

    pub fn has(&self, word: &str) -> bool {
        self.1.get_or_init(|| self.0.split_ascii_whitespace().collect()).contains(word)
    }
}
