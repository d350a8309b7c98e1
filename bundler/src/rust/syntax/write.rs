//! Writes tokens one after another, with a space wherever two would otherwise run together.

use rustc_hash::FxHashSet;

use super::attribute::Attribute;
use super::lex::{MAX_NESTING, is_operator, lex};
use super::token::{Gap, Kind, Token, TokenSlice};
use crate::diagnostic::{Result, fault};
use crate::rust::context::{Name, TokenId};

pub const INDENT: &str = "    ";

pub fn on_one_line(tokens: &[Token]) -> String {
    Writer::new(Layout::OneLine, 0).write(tokens)
}

/// With the line breaks of the source. The first line is not indented.
pub fn as_written(tokens: &[Token], depth: usize) -> Result<String> {
    read_back(Writer::new(Layout::AsWritten, depth).write(tokens), tokens)
}

/// With no white space but what keeps tokens apart, and what `stringify!` shows.
pub fn minified(tokens: &[Token], stringified: &FxHashSet<TokenId>) -> Result<String> {
    read_back(Writer::new(Layout::Minified(stringified), 0).write(tokens), tokens)
}

/// `text`, if it reads as the tokens that it was written from.
fn read_back(text: String, tokens: &[Token]) -> Result<String> {
    let Some(first) = tokens.first() else { return Ok(text) };
    if lex(&text, first.at).is_ok_and(|read| read.same_text(tokens)) {
        return Ok(text);
    }
    Err(fault!("cannot print this code without changing it").at(first.at.place()).help(format!(
        "modules and brackets together may nest {MAX_NESTING} deep; otherwise this is a bug in cargo-arena"
    )))
}

enum Layout<'a> {
    AsWritten,
    OneLine,
    /// These tokens keep the spaces between them.
    Minified(&'a FxHashSet<TokenId>),
}

struct Writer<'a> {
    layout: Layout<'a>,
    text: String,
    last: Name,
    /// The indentation of the line that is being written.
    line_depth: usize,
    /// After a doc comment, the line is over.
    must_break: bool,
}

impl<'a> Writer<'a> {
    fn new(layout: Layout<'a>, line_depth: usize) -> Self {
        Self { layout, text: String::new(), last: "", line_depth, must_break: false }
    }

    fn write(mut self, tokens: &[Token]) -> String {
        self.list(tokens, self.line_depth, None);
        self.text
    }

    /// Whether the white space around and inside this token is to stay.
    fn keeps_spacing(&self, token: &Token) -> bool {
        !matches!(self.layout, Layout::Minified(shown) if !shown.contains(&token.id))
    }

    /// `depth` is the indentation of new lines in this list, which is inside `parent`.
    fn list(&mut self, tokens: &[Token], depth: usize, parent: Option<&Token>) {
        let mut index = 0;
        while let Some(token) = tokens.get(index) {
            let is_spaced =
                self.keeps_spacing(token) && (index > 0 || parent.is_some_and(|parent| self.keeps_spacing(parent)));
            let gap = match index {
                _ if !is_spaced => Gap::None,
                0 => token.gap.min_line(),
                _ => token.gap,
            };
            if matches!(self.layout, Layout::AsWritten)
                && let Some(attribute) = Attribute::parse(&tokens[index..])
                && let Some(comment) = doc_comment(attribute)
            {
                self.separate(gap.at_least_line(), "/", depth);
                self.text += &comment;
                (self.last, self.must_break) = ("", true);
                index += attribute.0.len();
                continue;
            }
            if let Kind::Opaque(_) = token.kind {
                self.separate(gap, "", depth);
                self.list(token.inner(), depth, Some(token));
            } else {
                let continues = matches!(token.text, "." | "&&" | "||") && index > 0;
                self.separate(gap, token.text, depth + usize::from(continues));
                self.push(token.text);
            }
            if token.kind == Kind::Group {
                let outer = self.line_depth;
                self.list(token.inner(), outer + 1, Some(token));
                let is_spaced = self.keeps_spacing(token) && !token.inner().is_empty();
                self.separate(if is_spaced { token.closing_gap.min_line() } else { Gap::None }, token.closer(), outer);
                self.push(token.closer());
            }
            index += 1;
        }
    }

    fn push(&mut self, text: Name) {
        self.text += text;
        self.last = text;
    }

    fn separate(&mut self, gap: Gap, next: &str, depth: usize) {
        let gap = match self.layout {
            _ if self.text.is_empty() => return,
            Layout::AsWritten if std::mem::take(&mut self.must_break) => gap.at_least_line(),
            Layout::AsWritten => gap,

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

impl Gap {
    fn min_line(self) -> Self {
        if self == Self::BlankLine { Self::Line } else { self }
    }

    fn at_least_line(self) -> Self {
        if self < Self::Line { Self::Line } else { self }
    }
}

/// The comment that reads back as this attribute.
fn doc_comment(attribute: Attribute<'_>) -> Option<String> {
    let text = attribute
        .value()
        .filter(|text| attribute.name() == "doc" && !text.contains(['\n', '\r']) && !text.starts_with('/'))?;
    let is_canonical = attribute.content().len() == 3
        && attribute.content()[2].text == proc_macro2::Literal::string(&text).to_string();
    is_canonical.then(|| format!("//{}{text}", if attribute.is_inner() { '!' } else { '/' }))
}

/// Whether two tokens would be read as something else with nothing between them.
fn run_together(left: &str, right: &str) -> bool {
    let (Some(end), Some(start)) = (left.chars().next_back(), right.chars().next()) else { return false };
    let is_word = |c: char| c == '_' || c.is_alphanumeric() || !c.is_ascii();
    let is_number = left.starts_with(|c: char| c.is_ascii_digit());
    let is_quoted = left.len() > 1 && matches!(end, '"' | '\'' | '#');
    if is_word(end) || is_quoted || is_number {
        // A word before a quote or `#` is a literal's prefix, and a word after a literal is its suffix.
        // `1 . 5` would become a float, and `1. ..2.` would lose a dot.
        let takes_dot = is_number && (right == "." || (end == '.' && start == '.'));
        return is_word(start) || matches!(start, '"' | '\'' | '#') || takes_dot;
    }
    let joined = format!("{left}{start}");
    // Edition 2024 reserves `##` and `#"`, and `$crate` is one token.
    is_operator(&joined) || matches!(&*joined, "//" | "/*" | "##" | "#\"") || (left == "$" && right == "crate")
}
