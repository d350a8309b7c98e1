//! Turns Rust source text into token trees that keep their positions, white space and comments.

use std::ops::Range;

use proc_macro2::{Delimiter, LineColumn, Spacing, TokenStream, TokenTree};
use unicode_normalization::UnicodeNormalization;

use super::comment::{self, Comment};
use super::token::{Gap, Token, TokenKind, TokenSlice};
use crate::diagnostic::{Result, fault};
#[cfg(test)]
use crate::host::toolchain::Edition;
use crate::rust::context::TokenOrigin;

/// The limit on how deeply brackets and modules may nest.
pub const MAX_NESTING: usize = 256;

/// The longest operator chain, in tokens, that syn is asked to parse. syn recurses once for each operator of
/// `a + b + ..`, so a longer chain could overflow the stack.
const MAX_CHAIN_FOR_SYN: usize = 4000;

/// Whether the compiler reads `text` as one operator.
pub fn is_operator(text: &str) -> bool {
    matches!(text, "::" | "->" | "=>" | "==" | "!=" | "<=" | ">=" | "&&" | "||" | "<<" | ">>" | "<-" | ".." | "...")
        || matches!(text, "..=" | "+=" | "-=" | "*=" | "/=" | "%=" | "^=" | "&=" | "|=" | "<<=" | ">>=")
}

/// What the lexer does with a file's plain comments. Doc comments always become `#[doc]` attributes.
#[derive(Clone, Copy, PartialEq)]
pub enum Commenting {
    Lost,
    /// Comments are kept. Those at the top belong to the file if a blank line separates them from the first item.
    Kept,
    /// Comments are kept, and every comment above the first token belongs to the file as its header.
    KeptWithHeader,
}

pub fn lex(text: &str, start: TokenOrigin) -> Result<Vec<Token>> {
    Ok(lex_file(text, start, Commenting::Lost)?.0)
}

/// Lexes a file. Returns its tokens, and the comments that belong to the file as a whole and not to a token.
pub fn lex_file(text: &str, start: TokenOrigin, commenting: Commenting) -> Result<(Vec<Token>, Vec<Comment>)> {
    let is_shebang = text.strip_prefix("#!").is_some_and(|rest| !rest.trim_start().starts_with(['[', '/']));
    let is_shebang = is_shebang || text.starts_with("#!/") && !text[3..].starts_with(['/', '*']);
    let text = if is_shebang { &text[text.find('\n').unwrap_or(text.len())..] } else { text };
    let commented = (commenting != Commenting::Lost).then_some(text);
    let mut lexer =
        Lexer { start, end: LineColumn { line: 0, column: 0 }, scratch: String::new(), commented, bytes_read: 0 };
    let stream: TokenStream = text.parse().map_err(|error: proc_macro2::LexError| {
        fault!("unbalanced bracket, or a string or comment that does not end")
            .at(lexer.origin(error.span().start()).place())
            .help("`cargo check` has the compiler's account of it")
    })?;
    let (mut tokens, mut own) = lexer.convert(stream, 0)?;
    lexer.take_last_comments(text.len(), &mut tokens, &mut own);
    if let Some(first) = tokens.first_mut().filter(|first| first.comments.is_some()) {
        let before = &mut first.comments_mut().before;
        let count = if commenting == Commenting::KeptWithHeader { before.len() } else { comment::detached(before) };
        own.extend(before.drain(..count));
    }
    Ok((tokens, own))
}

/// Lexes code that the bundler itself generates, and gives every token the source position `at`.
pub fn code(text: &str, at: TokenOrigin) -> Vec<Token> {
    fn placed(tokens: &[Token], at: TokenOrigin) -> Vec<Token> {
        let place = |token: &Token| {
            let mut token = token.map_inner(|inner| placed(inner, at));
            token.at = at;
            token
        };
        tokens.iter().map(place).collect()
    }
    let mut tokens = placed(&lex(text, at).expect("the tool writes balanced code"), at);
    if let Some(first) = tokens.first_mut() {
        first.gap = Gap::Space;
    }
    tokens
}

/// Lexes generated code as [`code`] does, and replaces each `@` in it by the next token list of `parts`.
pub fn template(text: &str, parts: &[&[Token]], at: TokenOrigin) -> Vec<Token> {
    fn fill<'p>(tokens: &[Token], parts: &mut impl Iterator<Item = &'p [Token]>) -> Vec<Token> {
        let mut filled = Vec::new();
        for token in tokens {
            match token.text {
                "@" => filled.extend_from_slice(parts.next().unwrap_or_default()),
                _ => filled.push(token.map_inner(|inner| fill(inner, parts))),
            }
        }
        filled
    }
    fill(&code(text, at), &mut parts.iter().copied())
}

/// Whether syn can parse these tokens without running out of stack.
pub fn is_shallow(tokens: &[Token]) -> bool {
    fn longest_chain(tokens: &[Token]) -> usize {
        let commas_nest = tokens.iter().any(|token| matches!(token.text, "<" | "|"));
        let (mut run, mut longest, mut below) = (0, 0, 0);
        for (index, token) in tokens.iter().enumerate() {
            let goes_on = tokens.get(index + 1).is_some_and(|next| next.kind == TokenKind::Punct && next.text != "#");
            let ends_item = token.text == "{" && !goes_on && !matches!(tokens.text(index + 1), "else" | "as");
            run = if token.text == ";" || ends_item || (token.text == "," && !commas_nest) { 0 } else { run + 1 };
            longest = longest.max(run);
            below = below.max(longest_chain(token.inner()));
        }
        longest + below
    }
    longest_chain(tokens) <= MAX_CHAIN_FOR_SYN
}

struct Lexer<'t> {
    start: TokenOrigin,
    /// The line and column where the previous token ended.
    end: LineColumn,
    scratch: String,
    /// The file's text if its comments are to be kept, and `None` if they are dropped.
    commented: Option<&'t str>,
    bytes_read: usize,
}

impl Lexer<'_> {
    /// Returns the comments between the text that was already read and the token at the byte range `token`.
    fn comments_before(&mut self, token: Range<usize>) -> Vec<Comment> {
        let between = self.commented.and_then(|text| text.get(self.bytes_read..token.start));
        // Every token that a doc comment turns into spans the whole comment, so token ranges can overlap.
        self.bytes_read = self.bytes_read.max(token.end);
        between.map_or_else(Vec::new, |between| comment::between_tokens(between, self.start.context()))
    }

    /// Distributes the comments before `tree`. Trailing comments go to the previous token, or to `opening` if `tokens`
    /// is empty. Returns the remaining comments, which belong to `tree`.
    fn comments_for(&mut self, tree: &TokenTree, tokens: &mut [Token], opening: &mut Vec<Comment>) -> Vec<Comment> {
        if self.commented.is_none() {
            return Vec::new();
        }
        let span = if let TokenTree::Group(group) = tree { group.span_open() } else { tree.span() };
        let is_first = self.bytes_read == 0;
        let mut comments = self.comments_before(span.byte_range());
        let others = comments.split_off(if is_first { 0 } else { comment::trailing(&comments) });
        follow_with(comments, tokens, opening);
        others
    }

    fn take_last_comments(&mut self, closer: usize, tokens: &mut [Token], opening: &mut Vec<Comment>) {
        follow_with(self.comments_before(closer..closer + 1), tokens, opening);
    }

    fn origin(&self, position: LineColumn) -> TokenOrigin {
        TokenOrigin { line: position.line as u32, column: position.column as u32, ..self.start }
    }

    fn gap_to(&self, start: LineColumn) -> Gap {
        match start.line.saturating_sub(self.end.line) {
            0 if start <= self.end => Gap::None,
            0 => Gap::Space,
            1 => Gap::Line,
            _ => Gap::BlankLine,
        }
    }

    /// Converts a `proc_macro2` stream into tokens. Also returns the comments that belong to the enclosing group's
    /// opening delimiter.
    fn convert(&mut self, stream: TokenStream, depth: usize) -> Result<(Vec<Token>, Vec<Comment>)> {
        use std::fmt::Write;
        let mut tokens: Vec<Token> = Vec::new();
        let (mut spacing, mut opening) = (Spacing::Alone, Vec::new());
        for tree in stream {
            let span = tree.span();
            let start = span.start();
            let (at, gap) = (self.origin(start), self.gap_to(start));
            let before = self.comments_for(&tree, &mut tokens, &mut opening);
            self.scratch.clear();
            let spacing_before = spacing;
            spacing = if let TokenTree::Punct(punct) = &tree { punct.spacing() } else { Spacing::Alone };
            let kind = match &tree {
                TokenTree::Group(group) => {
                    if depth >= MAX_NESTING {
                        return Err(fault!("brackets nest deeper than the limit of {MAX_NESTING}").at(at.place()));
                    }
                    let open = match group.delimiter() {
                        Delimiter::Brace => "{",
                        Delimiter::Bracket => "[",
                        Delimiter::Parenthesis | Delimiter::None => "(",
                    };
                    let shell = Token::new(TokenKind::Group, open, at).with_gap(gap);
                    let stream = group.stream();
                    drop(tree);
                    self.end = LineColumn { column: start.column + 1, ..start };
                    let (mut inner, mut inside) = self.convert(stream, depth + 1)?;
                    if self.commented.is_some() {
                        self.take_last_comments(span.byte_range().end - 1, &mut inner, &mut inside);
                    }
                    let mut token = shell.with_inner(inner).with_comments(before, inside);
                    let end = span.end();
                    token.closing_gap = self.gap_to(LineColumn { column: end.column.saturating_sub(1), ..end });
                    self.end = end;
                    tokens.push(token);
                    continue;
                }
                TokenTree::Ident(_) => TokenKind::Ident,
                TokenTree::Literal(_) => TokenKind::Literal,
                TokenTree::Punct(_) => TokenKind::Punct,
            };
            let _ = write!(self.scratch, "{tree}");
            // rustc normalises identifiers to NFC, so two Unicode spellings of an accented letter are the same name.
            if kind == TokenKind::Ident && !self.scratch.is_ascii() {
                self.scratch = self.scratch.nfc().collect();
            }
            self.end = span.end();
            if !tokens.last_mut().is_some_and(|last| self.glue(last, kind, spacing_before)) {
                tokens.push(Token::new(kind, &self.scratch, at).with_gap(gap).with_comments(before, Vec::new()));
            }
        }
        Ok((tokens, opening))
    }

    /// Appends the text in `scratch` to `last` if the two form one token, such as a lifetime, `$crate` or `>>=`.
    /// Returns whether it did.
    fn glue(&self, last: &mut Token, kind: TokenKind, spacing: Spacing) -> bool {
        let joined = || format!("{}{}", last.text, self.scratch);
        last.kind = match (last.text, kind) {
            ("'", TokenKind::Ident) => TokenKind::Lifetime,
            ("$", TokenKind::Ident) if self.scratch == "crate" => TokenKind::CrateRoot(self.start.file.krate),
            (_, TokenKind::Punct) if spacing == Spacing::Joint && is_operator(&joined()) => TokenKind::Punct,
            _ => return false,
        };
        last.text = self.start.context().intern(&joined());
        true
    }
}

fn follow_with(comments: Vec<Comment>, tokens: &mut [Token], opening: &mut Vec<Comment>) {
    match tokens.last_mut() {
        Some(last) if !comments.is_empty() => last.comments_mut().after.extend(comments),
        _ => opening.extend(comments),
    }
}

/// Lexes `text` as a file of edition 2024, for use in tests.
#[cfg(test)]
pub fn lexed(text: &str) -> Vec<Token> {
    lexed_in(Edition::E2024, text)
}

#[cfg(test)]
pub fn lexed_in(edition: Edition, text: &str) -> Vec<Token> {
    use crate::rust::context::{BINARY, Context};
    lex(text, Context::leaked().start_of("test.rs".as_ref(), BINARY, edition)).unwrap()
}
