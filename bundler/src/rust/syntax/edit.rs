//! Changes to a token tree, named by the tokens that they apply to.

use rustc_hash::FxHashMap;

use super::grammar;
use super::macro_rules::repetition_length;
use super::token::{Gap, Token};
use crate::rust::context::TokenId;

#[derive(Default)]
pub struct Edits {
    /// From a first token to the last one that goes with it. A removal wins over a replacement.
    removals: FxHashMap<TokenId, TokenId>,
    replacements: FxHashMap<TokenId, (TokenId, Vec<Token>)>,
    /// Items for the top of a module, by its braces.
    insertions: FxHashMap<TokenId, Vec<Token>>,
}

impl Edits {
    pub fn is_empty(&self) -> bool {
        self.removals.is_empty() && self.replacements.is_empty() && self.insertions.is_empty()
    }

    pub fn remove(&mut self, first: TokenId, last: TokenId) {
        self.removals.insert(first, last);
    }

    pub fn replace(&mut self, first: TokenId, last: TokenId, with: Vec<Token>) {
        self.replacements.insert(first, (last, with));
    }

    pub fn replaces(&self, first: TokenId) -> bool {
        self.replacements.contains_key(&first)
    }

    pub fn insert(&mut self, braces: TokenId, item: Vec<Token>) {
        let items = self.insertions.entry(braces).or_default();
        let start = items.len();
        items.extend(item);
        items[start].gap = Gap::Line;
    }

    pub fn apply(&self, group: &Token) -> Token {
        let tokens = group.inner();
        let mut edited: Vec<Token> = Vec::with_capacity(tokens.len());
        let mut index = 0;
        while let Some(token) = tokens.get(index) {
            let length_to = |last: TokenId| tokens[index..].iter().position(|token| token.id == last).map(|at| at + 1);
            if let Some(length) = self.removals.get(&token.id).and_then(|&last| length_to(last)) {
                index += length;
            } else if let Some((last, with)) = self.replacements.get(&token.id)
                && let Some(length) = length_to(*last)
            {
                edited.extend(with.first().map(|first| first.clone().with_gap(token.gap)));
                edited.extend(with.iter().skip(1).cloned());
                index += length;
            } else {
                edited.push(if token.has_inner() { self.apply(token) } else { token.clone() });
                index += 1;
            }
        }
        if let Some(items) = self.insertions.get(&group.id) {
            let top = grammar::inner_attributes(&edited);
            edited.splice(top..top, items.iter().cloned());
        }
        group.with_inner(without_empty_repetitions(edited))
    }
}

/// The compiler rejects a `$()*` whose content has all been removed.
pub fn without_empty_repetitions(mut tokens: Vec<Token>) -> Vec<Token> {
    let mut index = 0;
    while index < tokens.len() {
        match repetition_length(&tokens[index..]) {
            Some(length) if tokens[index + 1].inner().is_empty() => drop(tokens.drain(index..index + length)),
            _ => index += 1,
        }
    }
    tokens
}
