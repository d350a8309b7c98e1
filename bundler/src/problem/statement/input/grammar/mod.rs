//! The wordings of constraints. `sentences/grammar/words.txt` says how a rule is written, and `meaning/claims.rs` has
//! the functions of these.

use std::sync::LazyLock;

use crate::problem::statement::sentences::grammar::{Grammar, LETTERS, WORDS};

const FILES: [&str; 5] =
    [WORDS, LETTERS, include_str!("formulas.txt"), include_str!("english.txt"), include_str!("japanese.txt")];

pub static GRAMMAR: LazyLock<Grammar> = LazyLock::new(|| Grammar::load(&FILES));
