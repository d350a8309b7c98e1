//! Splits C++ into the lines that the preprocessor sees.

use super::tokens::{Kind, Token, is_word, tokens};

/// A line with its continuations, and with any comment or raw string that runs on from it.
pub struct Line<'t> {
    pub tokens: Vec<Token<'t>>,
    /// How many line ends come before it.
    pub index: usize,
    /// What follows the `#` of a directive, without comments.
    directive: Option<String>,
}

impl<'t> Line<'t> {
    fn new(tokens: Vec<Token<'t>>, index: usize) -> Self {
        let mut from_start = tokens.iter().skip_while(|token| !token.is_code());
        let directive = from_start.next().filter(|first| matches!(first.text, b"#" | b"%:")).map(|_| {
            let pieces = from_start.filter(|token| token.kind != Kind::Splice);
            let bytes: Vec<&[u8]> = pieces.map(|token| if token.is_code() { token.text } else { b" " }).collect();
            String::from_utf8_lossy(&bytes.concat()).trim().to_owned()
        });
        Self { tokens, index, directive }
    }

    pub fn is_directive(&self) -> bool {
        self.directive.is_some()
    }

    /// The directive's name and the rest of it. Both are empty for other lines.
    pub fn directive(&self) -> (&str, &str) {
        first_word(self.directive.as_deref().unwrap_or_default())
    }

    /// Whether it is an `#else`, or any kind of `#elif`.
    pub fn starts_other_branch(&self) -> bool {
        self.directive().0.starts_with("el")
    }

    /// The macro that it defines.
    pub fn defines(&self) -> Option<&str> {
        let (name, rest) = self.directive();
        (name == "define").then(|| first_word(rest).0)
    }

    pub fn code(&self) -> impl Iterator<Item = &Token<'t>> {
        self.tokens.iter().filter(|token| token.is_code())
    }

    pub fn is_blank(&self) -> bool {
        self.code().next().is_none()
    }

    /// What a `#pragma`, or a `_Pragma` that starts the line, says. Also the tokens after it.
    pub fn pragma(&self) -> Option<(String, &[Token<'t>])> {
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

/// The word that a text starts with, and the rest.
pub fn first_word(text: &str) -> (&str, &str) {
    let (word, rest) = text.split_at(text.bytes().take_while(|&byte| is_word(byte)).count());
    (word, rest.trim())
}

pub fn split(text: &[u8]) -> Vec<Line<'_>> {
    let (all, mut lines, mut index) = (Vec::from_iter(tokens(text)), Vec::new(), 0);
    for line in all.split_inclusive(|token| token.kind == Kind::LineEnd) {
        lines.push(Line::new(line.to_vec(), index));
        index += line_ends(line);
    }
    lines
}

pub fn line_ends(tokens: &[Token<'_>]) -> usize {
    tokens.iter().flat_map(|token| token.text).filter(|&&byte| byte == b'\n').count()
}
