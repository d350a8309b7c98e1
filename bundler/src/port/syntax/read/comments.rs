//! Finds the comments between tokens, and hands them out in source order.

use std::collections::VecDeque;

use proc_macro2::{TokenStream, TokenTree};

use crate::port::syntax::{ByteSpan, CommentLines};

struct PendingComment {
    offset: usize,
    lines: CommentLines,
    /// Whether code comes before the comment on its line.
    trails_code: bool,
}

pub struct PendingComments(VecDeque<PendingComment>);

impl PendingComments {
    pub fn new(text: &str, tokens: TokenStream) -> Self {
        let mut code = Vec::new();
        list_code(text, tokens, &mut code);
        code.push(text.len()..text.len());
        let (mut comments, mut end) = (VecDeque::new(), 0);
        for span in code {
            let mut gap = &text[end.min(span.start)..span.start];
            while !gap.trim().is_empty() {
                let offset = span.start - gap.trim_start().len();
                let (comment, rest) = gap.trim_start().split_at(length(gap.trim_start()));
                let trails_code = end > 0 && !text[end..offset].contains('\n');
                comments.push_back(PendingComment { offset, lines: lines(comment), trails_code });
                gap = rest;
            }
            end = end.max(span.end);
        }
        Self(comments)
    }

    pub fn before(&mut self, offset: usize) -> CommentLines {
        let count = self.0.partition_point(|comment| comment.offset < offset);
        self.0.drain(..count).flat_map(|comment| comment.lines).collect()
    }

    /// Removes and returns the comment that directly follows the code ending at `end`, if it is on the same line.
    pub fn remark(&mut self, text: &str, end: usize) -> Option<String> {
        let next = self.0.front()?;
        let follows = text.get(end..next.offset).is_some_and(|between| matches!(between.trim(), "" | ","));
        if !follows || !next.trails_code {
            return None;
        }
        self.0.pop_front().map(|comment| comment.lines.join(" "))
    }
}

/// Appends the span of every token to `code`. Doc comments are lexed as tokens, but are skipped here so that they count
/// as comments.
fn list_code(text: &str, tokens: TokenStream, code: &mut Vec<ByteSpan>) {
    for token in tokens {
        let span = token.span().byte_range();
        if text[span.clone()].starts_with("//") || text[span.clone()].starts_with("/*") {
            continue;
        }
        if let TokenTree::Group(group) = token {
            code.push(span.start..span.start + 1);
            list_code(text, group.stream(), code);
            code.push(span.end - 1..span.end);
        } else {
            code.push(span);
        }
    }
}

/// Returns the length of the comment that `text` starts with. Consecutive block comments count as one.
fn length(text: &str) -> usize {
    if text.starts_with("/*") {
        text.rfind("*/").map_or(text.len(), |end| end + 2)
    } else {
        text.find('\n').unwrap_or(text.len())
    }
}

fn lines(comment: &str) -> CommentLines {
    let Some(block) = comment.strip_prefix("/*") else {
        let line = comment.trim_start_matches('/');
        let line = line.strip_prefix('!').unwrap_or(line);
        return vec![line.strip_prefix(' ').unwrap_or(line).to_owned()];
    };
    let block = block.strip_suffix("*/").unwrap_or(block).trim_start_matches(['*', '!']);
    block.trim().lines().map(|line| line.trim().trim_start_matches("* ").to_owned()).collect()
}
