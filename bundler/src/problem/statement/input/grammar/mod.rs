//! The grammar of the constraint lines in `format.txt`. `sentences/grammar/words.txt` explains the syntax of a rule,
//! and `meaning/claims.rs` defines the functions that these rules call.

use std::sync::LazyLock;

use crate::problem::statement::sentences::grammar::{Grammar, LETTERS, WORDS};

const FILES: [&str; 5] =
    [WORDS, LETTERS, include_str!("formulas.txt"), include_str!("english.txt"), include_str!("japanese.txt")];

pub static GRAMMAR: LazyLock<Grammar> = LazyLock::new(|| Grammar::load(&FILES));
