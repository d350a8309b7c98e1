//! Prints tokens as text, with a space wherever two tokens would otherwise lex as something else.

use rustc_hash::FxHashSet;

use super::attribute::Attribute;
use super::comment::Comment;
use super::lex::{MAX_NESTING, is_operator, lex};
use super::token::{Gap, Token, TokenKind, TokenSlice};
use crate::diagnostic::{Result, fault};
use crate::rust::context::{Name, TokenId};

pub const INDENT: &str = "    ";

/// The three widths at which a minified line is broken. Past the first, a newline replaces a space that is needed
/// anyway, which costs no bytes. Past the second, the line also breaks after a separator, and past the third, before
/// any word.
const WIDTHS: [usize; 3] = [100, 160, 200];

pub fn on_one_line(tokens: &[Token]) -> String {
    TokenWriter::new(WriteMode::OneLine, 0).write(tokens)
}

/// Prints tokens with the line breaks and comments of the source, at indentation `depth`. The first line is not
/// indented.
pub fn as_written(tokens: &[Token], depth: usize) -> Result<String> {
    read_back(TokenWriter::new(WriteMode::AsWritten, depth).write(tokens), tokens)
}

/// Prints comments that are to follow other text on a line. The result starts with the white space before the first
/// comment.
pub fn comments(comments: &[Comment], depth: usize) -> String {
    let mut writer = TokenWriter::new(WriteMode::AsWritten, depth);
    writer.text.push('_');
    writer.comments(comments, depth);
    writer.text.split_off(1)
}

/// Prints tokens with minimal white space: only what separates tokens, what `stringify!` would show, and the breaks in
/// long lines.
pub fn minified(tokens: &[Token], stringified: &FxHashSet<TokenId>) -> Result<String> {
    read_back(TokenWriter::new(WriteMode::Minified(stringified), 0).write(tokens), tokens)
}

/// A `fn`, `struct`, `enum` or `union` keyword, with the line of the output that it was printed on.
pub struct Keyword {
    pub id: TokenId,
    /// The line number, counted from 1.
    pub line: usize,
}

/// Prints minified text with a line break after the keyword of each function and type, so that a line number in rustc's
/// debug information identifies one item. Also returns those keywords.
pub fn with_keyword_lines(tokens: &[Token], stringified: &FxHashSet<TokenId>) -> (String, Vec<Keyword>) {
    let mut writer = TokenWriter::new(WriteMode::KeywordLines(stringified), 0);
    writer.list(tokens, 0, None);
    (writer.text, writer.keywords)
}

/// Returns `text` if lexing it gives back `tokens`, and an error if printing has changed them.
fn read_back(text: String, tokens: &[Token]) -> Result<String> {
    let Some(first) = tokens.first() else { return Ok(text) };
    if lex(&text, first.at).is_ok_and(|read| read.same_text(tokens)) {
        return Ok(text);
    }
    Err(fault!("cannot print this code without changing it").at(first.at.place()).help(format!(
        "modules and brackets together may nest {MAX_NESTING} deep; otherwise this is a bug in cargo-arena"
    )))
}

enum WriteMode<'a> {
    AsWritten,
    OneLine,
    /// Minimal white space, except between the tokens in the set, which `stringify!` turns into text.
    Minified(&'a FxHashSet<TokenId>),
    KeywordLines(&'a FxHashSet<TokenId>),
}

struct TokenWriter<'a> {
    mode: WriteMode<'a>,
    text: String,
    last: Name,
    /// The indentation of the line that is being written.
    line_depth: usize,
    /// The least white space to put before the next token. It is set after a comment, since a `//` must end its line.
    least_gap: Gap,
    /// The byte offset at which the current line of minified text starts.
    line_start: usize,
    keywords: Vec<Keyword>,
}

impl<'a> TokenWriter<'a> {
    fn new(mode: WriteMode<'a>, line_depth: usize) -> Self {
        Self {
            mode,
            text: String::new(),
            last: "",
            line_depth,
            least_gap: Gap::None,
            line_start: 0,
            keywords: Vec::new(),
        }
    }

    fn write(mut self, tokens: &[Token]) -> String {
        self.list(tokens, self.line_depth, None);
        self.text
    }

    /// Whether the source's white space around and inside this token is preserved in the output.
    fn keeps_spacing(&self, token: &Token) -> bool {
        !matches!(self.mode, WriteMode::Minified(shown) | WriteMode::KeywordLines(shown) if !shown.contains(&token.id))
    }

    /// Prints the token list inside the group `parent`, indenting each new line to `depth`.
    fn list(&mut self, tokens: &[Token], depth: usize, parent: Option<&Token>) {
        let (mut index, mut is_in_where_clause) = (0, false);
        while let Some(token) = tokens.get(index) {
            let is_spaced =
                self.keeps_spacing(token) && (index > 0 || parent.is_some_and(|parent| self.keeps_spacing(parent)));
            let gap = match index {
                _ if !is_spaced => Gap::None,
                0 => token.gap.at_most_line(),
                _ => token.gap,
            };
            is_in_where_clause =
                tokens.before(index) == "where" || (is_in_where_clause && !matches!(token.text, "{" | ";"));
            let continues = is_in_where_clause || (matches!(token.text, "." | "&&" | "||") && index > 0);
            let gap = self.comments(&token.comments().before, depth + usize::from(continues)).unwrap_or(gap);
            // A dot before a name does not make a float, so `t.0.len()` needs no space after the `0`.
            let is_before_name = tokens.get(index + 1).is_some_and(|next| next.is_name() && next.gap == Gap::None);
            if token.text == "." && is_before_name && !self.last.ends_with('.') {
                self.last = "";
            }
            if !is_spaced {
                self.wrap_before(token);
            }
            if matches!(self.mode, WriteMode::AsWritten)
                && let Some(attribute) = Attribute::parse(&tokens[index..])
                && let Some(comment) = doc_comment(attribute)
            {
                self.separate(gap.at_least_line(), "/", depth);
                self.text += &comment;
                (self.last, self.least_gap) = ("", Gap::Line);
                self.comments(&attribute.brackets().comments().after, depth);
                index += attribute.0.len();
                continue;
            }
            if let TokenKind::Opaque(_) = token.kind {
                self.separate(gap, "", depth);
                self.list(token.inner(), depth, Some(token));
            } else {
                self.separate(gap, token.text, depth + usize::from(continues));
                self.push(token.text);
            }
            if matches!(token.text, "fn" | "struct" | "enum" | "union")
                && matches!(self.mode, WriteMode::KeywordLines(_))
            {
                self.end_line_after(token.id);
            }
            if token.kind == TokenKind::Group {
                let outer = self.line_depth;
                self.comments(&token.comments().inside, outer + 1);
                self.list(token.inner(), outer + 1, Some(token));
                let is_spaced = self.keeps_spacing(token) && !token.inner().is_empty();
                self.least_gap = self.least_gap.at_most_line();
                self.separate(
                    if is_spaced { token.closing_gap.at_most_line() } else { Gap::None },
                    token.closer(),
                    outer,
                );
                self.push(token.closer());
            }
            self.comments(&token.comments().after, depth);
            index += 1;
        }
    }

    /// Prints comments if the output keeps them, and then returns the white space that follows the last one.
    fn comments(&mut self, comments: &[Comment], depth: usize) -> Option<Gap> {
        let last = comments.last().filter(|_| matches!(self.mode, WriteMode::AsWritten))?;
        for comment in comments {
            self.separate(comment.gap_before, "", depth);
            self.text += comment.text;
            self.last = "";
            self.least_gap =
                if comment.text.starts_with("//") { comment.gap_after.at_least_line() } else { comment.gap_after };
        }
        Some(last.gap_after)
    }

    fn wrap_before(&mut self, next: &Token) {
        let is_end = match self.text.len() - self.line_start {
            _ if !matches!(self.mode, WriteMode::Minified(_)) || self.last == "." => false,
            width if width >= WIDTHS[2] && next.kind != TokenKind::Punct => true,
            width if width >= WIDTHS[1] && matches!(self.last, "," | ";" | "{" | "}") => true,
            width => width >= WIDTHS[0] && run_together(self.last, next.text),
        };
        if is_end {
            self.text.push('\n');
            (self.last, self.line_start) = ("", self.text.len());
        }
    }

    fn end_line_after(&mut self, id: TokenId) {
        let lines_in_literals = self.text[self.line_start..].matches('\n').count();
        let line = self.keywords.last().map_or(0, |last| last.line) + 1 + lines_in_literals;
        self.keywords.push(Keyword { id, line });
        self.text.push('\n');
        (self.last, self.line_start) = ("", self.text.len());
    }

    fn push(&mut self, text: Name) {
        self.text += text;
        self.last = text;
    }

    fn separate(&mut self, gap: Gap, next: &str, depth: usize) {
        let gap = match self.mode {
            _ if self.text.is_empty() => return,
            WriteMode::AsWritten => gap.max(std::mem::replace(&mut self.least_gap, Gap::None)),
            _ if gap == Gap::None => Gap::None,
            _ => Gap::Space,
        };
        match gap {
            Gap::None if !run_together(self.last, next) => return,
            Gap::None | Gap::Space if self.text.ends_with(' ') => {}
            Gap::None | Gap::Space => self.text.push(' '),
            Gap::Line | Gap::BlankLine => {
                self.text += if gap == Gap::Line { "\n" } else { "\n\n" };
                self.text += &INDENT.repeat(depth);
                self.line_depth = depth;
            }
        }
        self.last = "";
    }
}

/// Returns the `///` or `//!` comment that lexes to exactly this `#[doc]` attribute, if there is one.
fn doc_comment(attribute: Attribute<'_>) -> Option<String> {
    let text = attribute
        .value()
        .filter(|text| attribute.name() == "doc" && !text.contains(['\n', '\r']) && !text.starts_with('/'))?;
    let is_canonical = attribute.content().len() == 3
        && attribute.content()[2].text == proc_macro2::Literal::string(&text).to_string();
    is_canonical.then(|| format!("//{}{text}", if attribute.is_inner() { '!' } else { '/' }))
}

/// Whether two tokens would lex as something else if printed with no space between them.
fn run_together(left: &str, right: &str) -> bool {
    let (Some(end), Some(start)) = (left.chars().next_back(), right.chars().next()) else { return false };
    let is_word = |c: char| c == '_' || c.is_alphanumeric() || !c.is_ascii();
    let is_number = left.starts_with(|c: char| c.is_ascii_digit());
    let is_quoted = left.len() > 1 && matches!(end, '"' | '\'' | '#');
    if is_word(end) || is_quoted || is_number {
        // A word before a quote or `#` would lex as a literal's prefix, and a word after a literal as its suffix.
        // Without their spaces, `1 . 5` would become a float, and `1. ..2.` would lose a dot.
        let takes_dot = is_number && (right == "." || (end == '.' && start == '.'));
        return is_word(start) || matches!(start, '"' | '\'' | '#') || takes_dot;
    }
    let joined = format!("{left}{start}");
    // Edition 2024 reserves `##` and `#"`, and `$` followed by `crate` would lex as the single token `$crate`.
    is_operator(&joined) || matches!(&*joined, "//" | "/*" | "##" | "#\"") || (left == "$" && right == "crate")
}
