//! Tokenises a constraint line into formulas, words, quotations and punctuation.

use super::math::{self, LayoutNames};
use crate::problem::formula::term::Term;
use crate::problem::statement::pattern;
use crate::problem::statement::sentences::tokens::{SentenceToken, TokenContent};

/// Tokenises a line that `plain` has already normalised.
pub fn of(text: &str, names: &LayoutNames) -> Vec<SentenceToken> {
    let (mut tokens, mut rest) = (Vec::new(), text);
    while let Some((content, length)) = first(rest.trim_start(), names) {
        let (text, after) = rest.trim_start().split_at(length);
        let key = if text == "==" { "=".into() } else { text.to_lowercase() };
        tokens.push(SentenceToken { content, key, text: text.into(), is_attached: !rest.starts_with(' ') });
        rest = after;
    }
    tokens
}

/// Returns the first token of `text`, and its length in bytes.
fn first(text: &str, names: &LayoutNames) -> Option<(TokenContent, usize)> {
    if let Some(quoted) = pattern!(r#"^(`[^`]+`|"[^"]+"|'[^']'|'\w+')"#).find(text) {
        let content = match &text[1..quoted.end() - 1] {
            inside if inside.len() == 1 => TokenContent::Character(inside.as_bytes()[0]),
            inside => TokenContent::Quoted(inside.into()),
        };
        return Some((content, quoted.end()));
    }
    if let Some((term, rest)) = math::formula(text, names) {
        let content = if let Term::Int(_) = term { TokenContent::Number(term) } else { TokenContent::Formula(term) };
        return Some((content, text.len() - rest.len()));
    }
    match pattern!("^[a-z]+").find(text) {
        Some(word) => Some((TokenContent::Word, word.end())),
        None => Some((TokenContent::Mark, pattern!(r"^([<>!=]=|\.\.\.|&&|\|\||.)").find(text)?.end())),
    }
}
