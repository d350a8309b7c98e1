//! Maps a position in the bundle back to the source file that the code came from.

use std::cell::OnceCell;

use crate::diagnostic::origins::{Origins, Position};
use crate::rust::context::{CrateId, TokenOrigin};
use crate::rust::syntax::lex::lex;
use crate::rust::syntax::token::{Token, TokenKind, TokenSlice};

/// Maps the words (identifiers, literals and lifetimes) of a printed bundle to their origins. Printing changes only
/// punctuation, so the nth word of the text is the nth word of the tokens.
pub struct SourceMap {
    text: String,
    /// The tokens that were printed, grouped by crate.
    parts: Vec<(CrateId, Vec<Token>)>,
    /// Each word's position in the bundle, with its crate and origin. It is computed on first use, since most bundles
    /// never need it.
    words: OnceCell<Vec<(Position, CrateId, TokenOrigin)>>,
}

impl SourceMap {
    pub(super) fn new(text: String, parts: Vec<(CrateId, Vec<Token>)>) -> Self {
        Self { text, parts, words: OnceCell::new() }
    }

    /// Returns the origin of the first word at or after `position` on its line, or else of the last word before it.
    pub fn origin(&self, position: Position) -> Option<(CrateId, TokenOrigin)> {
        let words = self.words.get_or_init(|| self.pair_words());
        let next = words.partition_point(|&(printed, ..)| printed < position);
        let is_on_line = words.get(next).is_some_and(|((line, _), ..)| *line == position.0);
        words.get(if is_on_line { next } else { next.saturating_sub(1) }).map(|&(_, krate, origin)| (krate, origin))
    }

    /// Returns the whole map as file paths and line numbers, a form that does not refer to the tokens.
    pub fn origins(&self) -> Origins {
        let mut origins = Origins::default();
        for (position, _, at) in self.words.get_or_init(|| self.pair_words()) {
            origins.add(*position, &at.file.path, at.line as usize);
        }
        origins
    }

    fn pair_words(&self) -> Vec<(Position, CrateId, TokenOrigin)> {
        let written: Vec<(CrateId, TokenOrigin)> =
            self.parts.iter().flat_map(|(krate, tokens)| words_of(tokens).into_iter().map(|at| (*krate, at))).collect();
        let printed = written.first().and_then(|(_, at)| lex(&self.text, *at).ok()).unwrap_or_default();
        words_of(&printed)
            .into_iter()
            .zip(written)
            .map(|(at, (krate, origin))| ((at.line, at.column), krate, origin))
            .collect()
    }
}

fn words_of(tokens: &[Token]) -> Vec<TokenOrigin> {
    let mut words = Vec::new();
    tokens.walk(&mut |token| {
        if matches!(token.kind, TokenKind::Ident | TokenKind::Literal | TokenKind::Lifetime) {
            words.push(token.at);
        }
    });
    words
}
