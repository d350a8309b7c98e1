//! Collects removals, replacements and insertions, keyed by token id, and applies them to a token tree in one pass.

use rustc_hash::{FxHashMap, FxHashSet};

use super::item::{Item, ItemKind};
use super::macro_rules::repetition_length;
use super::token::{Gap, Token, TokenKind, TokenSlice};
use super::{comment, grammar};
use crate::rust::context::TokenId;

#[derive(Default)]
pub struct Edits {
    /// Maps the first token of each range to remove to its last token. A removal wins over a replacement that starts at
    /// the same token.
    removals: FxHashMap<TokenId, TokenId>,
    replacements: FxHashMap<TokenId, (TokenId, Vec<Token>)>,
    /// The first token of each removed range that lies among a block's statements.
    in_blocks: FxHashSet<TokenId>,
    /// The items to insert at the top of each module, keyed by the id of the module's braces.
    insertions: FxHashMap<TokenId, Vec<Token>>,
}

impl Edits {
    pub fn is_empty(&self) -> bool {
        self.removals.is_empty() && self.replacements.is_empty() && self.insertions.is_empty()
    }

    pub fn remove(&mut self, first: TokenId, last: TokenId) {
        self.removals.insert(first, last);
    }

    pub fn remove_from_block(&mut self, first: TokenId, last: TokenId) {
        self.remove(first, last);
        self.in_blocks.insert(first);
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
        let (mut index, mut replaced, mut orphans) = (0, Vec::new(), Vec::new());
        while let Some(token) = tokens.get(index) {
            let length_to = |last: TokenId| tokens[index..].iter().position(|token| token.id == last).map(|at| at + 1);
            if let Some(length) = self.removals.get(&token.id).and_then(|&last| length_to(last)) {
                index += length;
                orphans.push((edited.len(), comment::apart_from(token.comments(), tokens[index - 1].comments())));
                // In `{ match a {} fn unused() {} }`, removing the function would make the `match` the block's tail
                // expression, whose temporaries are dropped later. A semicolon keeps it a statement.
                if index == tokens.len() && self.in_blocks.contains(&token.id) && ends_in_open_statement(&edited) {
                    edited.push(Token::new(TokenKind::Punct, ";", token.at).with_gap(Gap::None));
                }
            } else if let Some((last, with)) = self.replacements.get(&token.id)
                && let Some(length) = length_to(*last)
            {
                replaced.push((edited.len(), token));
                edited.extend_from_slice(with);
                index += length;
            } else {
                edited.push(if token.has_inner() { self.apply(token) } else { token.clone() });
                index += 1;
            }
        }
        // A replacement inherits the white space and comments before the code that it replaces. If the replacement is
        // empty, the next token inherits them.
        for (place, old) in replaced.into_iter().rev() {
            if let Some(heir) = edited.get_mut(place) {
                heir.take_over_lead(old);
            }
        }
        for (place, comments) in orphans.into_iter().rev().filter(|(_, comments)| !comments.is_empty()) {
            if let Some(next) = edited.get_mut(place) {
                next.comments_mut().before.splice(..0, comments);
            } else if let Some(last) = edited.last_mut() {
                last.comments_mut().after.extend(comments);
            }
        }
        if let Some(items) = self.insertions.get(&group.id) {
            let top = grammar::inner_attributes(&edited);
            edited.splice(top..top, items.iter().cloned());
        }
        group.with_inner(without_empty_repetitions(edited))
    }
}

/// Whether the last of a block's statements has no semicolon and is not a declaration, as with `match a {}`.
fn ends_in_open_statement(statements: &[Token]) -> bool {
    let mut rest = statements.rsplit(|token| token.text == ";").next().unwrap_or_default();
    rest = &rest[grammar::inner_attributes(rest)..];
    let mut is_open = false;
    while !rest.is_empty() {
        let item = Item::parse(rest);
        is_open = item.is_none_or(|item| item.kind == ItemKind::MacroCall);
        let length = item.map(|item| item.tokens.len()).or_else(|| grammar::statement(rest));
        // Code that does not parse may be a `$(..)*` of items in a macro rule, after which a semicolon could be an
        // error. So it counts as a statement without a semicolon only if it ends in braces.
        let Some(length) = length else { return rest.text(rest.len() - 1) == "{" };
        rest = &rest[length..];
    }
    is_open
}

/// Removes each macro repetition that edits have left empty, because the compiler rejects `$()*`.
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
