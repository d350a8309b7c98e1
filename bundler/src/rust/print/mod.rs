//! Tokens to text. Whatever the layout, the text is read back and compared with the tokens before it is used.

mod pretty;
#[cfg(test)]
mod tests;
mod tokens;

use rustc_hash::FxHashSet;

use super::syntax::lex::lex;
use super::syntax::token::{Origin, Token, TokenId};
use crate::diagnostic::{Result, fault};
use tokens::Writer;

/// Formatted by prettyplease, with macros as their authors laid them out.
pub fn readable(tokens: &[Token]) -> Result<String> {
    pretty::items(tokens, 0).map(|text| text + "\n")
}

/// With no white space but what keeps tokens apart, and what `stringify!` shows.
pub fn minified(tokens: &[Token], stringified: &FxHashSet<TokenId>) -> Result<String> {
    verified(Writer::minified(stringified).write(tokens), tokens).map(|text| text + "\n")
}

pub fn on_one_line(tokens: &[Token]) -> String {
    Writer::on_one_line().write(tokens)
}

/// With the line breaks of the source.
pub fn as_written(tokens: &[Token], depth: usize) -> Result<String> {
    verified(Writer::as_written(depth).write(tokens), tokens)
}

fn read_back(text: &str) -> Option<Vec<Token>> {
    thread_local!(static PRINTED: Origin = Origin::start_of("bundle".as_ref()));
    lex(text, PRINTED.with(|origin| *origin), 0).ok()
}

fn verified(text: String, tokens: &[Token]) -> Result<String> {
    if read_back(&text).is_some_and(|read| same(&read, tokens)) {
        return Ok(text);
    }
    Err(fault!("cannot print this code without changing it").at(tokens.first().map(|first| first.at.place())).help(
        format!(
            "modules and brackets together may nest {} deep; otherwise this is a bug in cargo-arena",
            super::syntax::lex::MAX_NESTING
        ),
    ))
}

pub fn same(a: &[Token], b: &[Token]) -> bool {
    a.len() == b.len() && a.iter().zip(b).all(|(a, b)| a.text == b.text && same(a.inner(), b.inner()))
}
