//! Text to tokens.

use proc_macro2::{Delimiter, LineColumn, Spacing, TokenStream, TokenTree};
use unicode_normalization::UnicodeNormalization;

use super::token::{Gap, Kind, Token, TokenSlice};
use crate::diagnostic::{Result, fault};
use crate::rust::context::Origin;

/// Brackets and modules nest no deeper than this.
pub const MAX_NESTING: usize = 256;

/// syn recurses once for each operator of a chain, so it is not given longer ones.
const MAX_CHAIN_FOR_SYN: usize = 4000;

/// Whether the compiler reads `text` as one operator.
pub fn is_operator(text: &str) -> bool {
    matches!(text, "::" | "->" | "=>" | "==" | "!=" | "<=" | ">=" | "&&" | "||" | "<<" | ">>" | "<-" | ".." | "...")
        || matches!(text, "..=" | "+=" | "-=" | "*=" | "/=" | "%=" | "^=" | "&=" | "|=" | "<<=" | ">>=")
}

/// The tokens of a file. Doc comments become `#[doc]` attributes, and other comments are lost.
pub fn lex(text: &str, start: Origin) -> Result<Vec<Token>> {
    let is_shebang = text.strip_prefix("#!").is_some_and(|rest| !rest.trim_start().starts_with(['[', '/']));
    let is_shebang = is_shebang || text.starts_with("#!/") && !text[3..].starts_with(['/', '*']);
    let text = if is_shebang { &text[text.find('\n').unwrap_or(text.len())..] } else { text };
    let mut lexer = Lexer { start, end: LineColumn { line: 0, column: 0 }, scratch: String::new() };
    let stream: TokenStream = text.parse().map_err(|error: proc_macro2::LexError| {
        fault!("unbalanced bracket, or a string or comment that does not end")
            .at(lexer.origin(error.span().start()).place())
            .help("`cargo check` has the compiler's account of it")
    })?;
    lexer.convert(stream, 0)
}

/// Tokens for code that the tool itself writes, all placed `at`.
pub fn code(text: &str, at: Origin) -> Vec<Token> {
    fn placed(tokens: &[Token], at: Origin) -> Vec<Token> {
        let place = |token: &Token| {
            let mut token = if token.has_inner() { token.with_inner(placed(token.inner(), at)) } else { token.clone() };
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

/// Like [`code`], with each `@` replaced by the next of `parts`.
pub fn template(text: &str, parts: &[&[Token]], at: Origin) -> Vec<Token> {
    fn fill<'p>(tokens: &[Token], parts: &mut impl Iterator<Item = &'p [Token]>) -> Vec<Token> {
        let mut filled = Vec::new();
        for token in tokens {
            match token.text {
                "@" => filled.extend_from_slice(parts.next().unwrap_or_default()),
                _ if token.has_inner() => filled.push(token.with_inner(fill(token.inner(), parts))),
                _ => filled.push(token.clone()),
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
            let goes_on = tokens.get(index + 1).is_some_and(|next| next.kind == Kind::Punct && next.text != "#");
            let ends_item = token.text == "{" && !goes_on && !matches!(tokens.text(index + 1), "else" | "as");
            run = if token.text == ";" || ends_item || (token.text == "," && !commas_nest) { 0 } else { run + 1 };
            longest = longest.max(run);
            below = below.max(longest_chain(token.inner()));
        }
        longest + below
    }
    longest_chain(tokens) <= MAX_CHAIN_FOR_SYN
}

struct Lexer {
    start: Origin,

    /// Where the last token ended.
    end: LineColumn,
    scratch: String,
}

impl Lexer {
    fn origin(&self, position: LineColumn) -> Origin {
        Origin { line: position.line as u32, column: position.column as u32, ..self.start }
    }

    fn gap_to(&self, start: LineColumn) -> Gap {
        match start.line.saturating_sub(self.end.line) {
            0 if start <= self.end => Gap::None,
            0 => Gap::Space,
            1 => Gap::Line,
            _ => Gap::BlankLine,
        }
    }

    fn convert(&mut self, stream: TokenStream, depth: usize) -> Result<Vec<Token>> {
        use std::fmt::Write;
        let mut tokens: Vec<Token> = Vec::new();
        let mut spacing = Spacing::Alone;
        for tree in stream {
            let span = tree.span();
            let start = span.start();
            let (at, gap) = (self.origin(start), self.gap_to(start));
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
                    let shell = Token::new(Kind::Group, open, at).with_gap(gap);
                    let stream = group.stream();
                    drop(tree);
                    self.end = LineColumn { column: start.column + 1, ..start };
                    let mut token = shell.with_inner(self.convert(stream, depth + 1)?);
                    let end = span.end();
                    token.closing_gap = self.gap_to(LineColumn { column: end.column.saturating_sub(1), ..end });
                    self.end = end;
                    tokens.push(token);
                    continue;
                }
                TokenTree::Ident(_) => Kind::Ident,
                TokenTree::Literal(_) => Kind::Literal,
                TokenTree::Punct(_) => Kind::Punct,
            };
            let _ = write!(self.scratch, "{tree}");
            // The compiler takes two spellings of one accented letter as the same name.
            if kind == Kind::Ident && !self.scratch.is_ascii() {
                self.scratch = self.scratch.nfc().collect();
            }
            self.end = span.end();
            if !tokens.last_mut().is_some_and(|last| self.glue(last, kind, spacing_before)) {
                tokens.push(Token::new(kind, &self.scratch, at).with_gap(gap));
            }
        }
        Ok(tokens)
    }

    /// Adds the text in `scratch` to `last` if the two form one token, and says whether they do.
    fn glue(&self, last: &mut Token, kind: Kind, spacing: Spacing) -> bool {
        let joined = || format!("{}{}", last.text, self.scratch);
        last.kind = match (last.text, kind) {
            ("'", Kind::Ident) => Kind::Lifetime,
            ("$", Kind::Ident) if self.scratch == "crate" => Kind::CrateRoot(self.start.file.krate),
            (_, Kind::Punct) if spacing == Spacing::Joint && is_operator(&joined()) => Kind::Punct,
            _ => return false,
        };
        last.text = self.start.context().intern(&joined());
        true
    }
}

/// The tokens of a file of a test.
#[cfg(test)]
pub fn lexed(text: &str) -> Vec<Token> {
    lexed_in(crate::toolchain::Edition::E2024, text)
}

#[cfg(test)]
pub fn lexed_in(edition: crate::toolchain::Edition, text: &str) -> Vec<Token> {
    use crate::rust::context::{BINARY, Context};
    lex(text, Context::leaked().start_of("test.rs".as_ref(), BINARY, edition)).unwrap()
}
