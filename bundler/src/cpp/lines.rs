//! Splits C++ into logical lines, as the preprocessor sees them.

use std::ops::Range;

use super::tokens::{CppToken, CppTokenKind, is_word, tokens};

/// A source line, joined with its backslash continuations and with the lines that a block comment or raw string spans.
pub struct LogicalLine<'t> {
    pub tokens: Vec<CppToken<'t>>,
    /// The zero-based number of the physical line on which this logical line starts.
    pub index: usize,
    /// For a preprocessor directive, the text after the `#`, without comments.
    directive: Option<String>,
}

impl<'t> LogicalLine<'t> {
    fn new(tokens: Vec<CppToken<'t>>, index: usize) -> Self {
        let mut from_start = tokens.iter().skip_while(|token| !token.is_code());
        let directive = from_start.next().filter(|first| matches!(first.text, b"#" | b"%:")).map(|_| {
            let pieces = from_start.filter(|token| token.kind != CppTokenKind::Splice);
            let bytes: Vec<&[u8]> = pieces.map(|token| if token.is_code() { token.text } else { b" " }).collect();
            String::from_utf8_lossy(&bytes.concat()).trim().to_owned()
        });
        Self { tokens, index, directive }
    }

    /// Returns the line's range of bytes in the text that was split, including its final newline.
    pub fn byte_range(&self) -> Range<usize> {
        self.tokens[0].offset..self.tokens[self.tokens.len() - 1].end()
    }

    pub fn is_directive(&self) -> bool {
        self.directive.is_some()
    }

    /// Returns a directive's name and the text after the name. Both are empty if the line is not a directive.
    pub fn directive(&self) -> (&str, &str) {
        first_word(self.directive.as_deref().unwrap_or_default())
    }

    /// Whether the line is an `#else`, or any kind of `#elif`.
    pub fn starts_other_branch(&self) -> bool {
        self.directive().0.starts_with("el")
    }

    /// Returns the macro's name, if the line is a `#define`.
    pub fn defines(&self) -> Option<&str> {
        let (name, rest) = self.directive();
        (name == "define").then(|| first_word(rest).0)
    }

    pub fn code(&self) -> impl Iterator<Item = &CppToken<'t>> {
        self.tokens.iter().filter(|token| token.is_code())
    }

    pub fn is_blank(&self) -> bool {
        self.code().next().is_none()
    }

    /// Returns the text of a `#pragma`, or of a `_Pragma("..")` that starts the line, and the tokens that follow it on
    /// the line.
    pub fn pragma(&self) -> Option<(String, &[CppToken<'t>])> {
        if let ("pragma", words) = self.directive() {
            return Some((words.to_owned(), &[]));
        }
        let mut code = self.code();
        code.next().filter(|first| first.text == b"_Pragma")?;
        let (words, close) = (code.nth(1)?, code.next()?);
        let words = String::from_utf8_lossy(words.text).replace("\\\"", "\"");
        let after = self.tokens.partition_point(|token| token.offset <= close.offset);
        Some((words.trim_matches('"').trim().to_owned(), &self.tokens[after..]))
    }
}

/// Splits a text into its leading identifier or number, and the trimmed rest.
pub fn first_word(text: &str) -> (&str, &str) {
    let (word, rest) = text.split_at(text.bytes().take_while(|&byte| is_word(byte)).count());
    (word, rest.trim())
}

pub fn split(text: &[u8]) -> Vec<LogicalLine<'_>> {
    let (all, mut lines, mut index) = (Vec::from_iter(tokens(text)), Vec::new(), 0);
    for line in all.split_inclusive(|token| token.kind == CppTokenKind::LineEnd) {
        lines.push(LogicalLine::new(line.to_vec(), index));
        index += line_ends(line);
    }
    lines
}

pub fn line_ends(tokens: &[CppToken<'_>]) -> usize {
    tokens.iter().flat_map(|token| token.text).filter(|&&byte| byte == b'\n').count()
}
