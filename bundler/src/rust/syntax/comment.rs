//! Keeps the solution's `//` and `/* */` comments, each attached to the token that it is about. Doc comments are not
//! handled here, because the lexer turns them into attribute tokens.

use super::gap::Gap;
use crate::rust::context::{Context, Name};

#[derive(Clone, Copy, Debug)]
pub struct Comment {
    pub text: Name,
    pub gap_before: Gap,
    pub gap_after: Gap,
}

/// The comments that are attached to one token.
#[derive(Clone, Default, Debug)]
pub struct AttachedComments {
    pub before: Vec<Comment>,
    /// The comments that directly follow a group's opening delimiter.
    pub inside: Vec<Comment>,
    pub after: Vec<Comment>,
}

/// Parses the comments in `text`, which is the source text between two tokens.
pub fn between_tokens(mut text: &str, context: &Context) -> Vec<Comment> {
    let mut comments = Vec::new();
    while let Some(length) = length(text.trim_start()) {
        let (comment, rest) = text.trim_start().split_at(length);
        let comment = context.intern(&comment.trim_end().replace("\r\n", "\n"));
        comments.push(Comment { text: comment, gap_before: leading_gap(text), gap_after: leading_gap(rest) });
        text = rest;
    }
    comments
}

/// Counts how many of the comments between two tokens are trailing comments, which end the first token's line.
pub fn trailing(comments: &[Comment]) -> usize {
    let on_line = &comments[..comments.iter().take_while(|comment| comment.gap_before < Gap::Line).count()];
    if on_line.last().is_some_and(|last| last.gap_after >= Gap::Line) { on_line.len() } else { 0 }
}

/// Counts how many of the comments before a token are separated from that token by a blank line.
pub fn detached(comments: &[Comment]) -> usize {
    comments.iter().rposition(|comment| comment.gap_after == Gap::BlankLine).map_or(0, |last| last + 1)
}

/// Returns the comments above and below an item that a blank line separates from it. `first` and `last` are the
/// comments of the item's first and last tokens.
pub fn apart_from(first: &AttachedComments, last: &AttachedComments) -> Vec<Comment> {
    let below = last.after.iter().skip_while(|comment| comment.gap_before < Gap::BlankLine);
    first.before[..detached(&first.before)].iter().chain(below).copied().collect()
}

fn leading_gap(text: &str) -> Gap {
    match text[..text.len() - text.trim_start().len()].matches('\n').count() {
        0 => Gap::Space,
        1 => Gap::Line,
        _ => Gap::BlankLine,
    }
}

fn length(text: &str) -> Option<usize> {
    if text.starts_with("//") {
        return Some(text.find('\n').unwrap_or(text.len()));
    }
    let (mut depth, mut end) = (0, 0);
    while text.starts_with("/*") && (depth > 0 || end == 0) {
        (depth, end) = match text.as_bytes().get(end..end + 2)? {
            b"/*" => (depth + 1, end + 2),
            b"*/" => (depth - 1, end + 2),
            _ => (depth, end + 1),
        };
    }
    (end > 0).then_some(end)
}
