//! Writes tokens one after another, with a space wherever two would otherwise run together.

use rustc_hash::FxHashSet;

use crate::rust::syntax::attribute::Attribute;
use crate::rust::syntax::lex::is_operator;
use crate::rust::syntax::token::{Gap, Kind, Name, Token, TokenId};

pub const INDENT: &str = "    ";

enum Layout<'a> {
    AsWritten,
    OneLine,
    /// These tokens keep the spaces between them.
    Minified(&'a FxHashSet<TokenId>),
}

pub struct Writer<'a> {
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

    /// The first line is not indented.
    pub fn as_written(depth: usize) -> Self {
        Self::new(Layout::AsWritten, depth)
    }

    pub fn on_one_line() -> Self {
        Self::new(Layout::OneLine, 0)
    }

    pub fn minified(stringified: &'a FxHashSet<TokenId>) -> Self {
        Self::new(Layout::Minified(stringified), 0)
    }

    pub fn write(mut self, tokens: &[Token]) -> String {
        self.list(tokens, self.line_depth, false);
        self.text
    }

    /// `depth` is the indentation of new lines in this list.
    fn list(&mut self, tokens: &[Token], depth: usize, in_stringified: bool) {
        let mut index = 0;
        while let Some(token) = tokens.get(index) {
            let is_shown = |token: &Token| matches!(self.layout, Layout::Minified(shown) if shown.contains(&token.id));
            let keeps_gap = is_shown(token) && (in_stringified || index > 0);
            let shows_inside = is_shown(token);
            let comment = Attribute::parse(&tokens[index..])
                .filter(|_| matches!(self.layout, Layout::AsWritten))
                .and_then(|a| Some((doc_comment(a)?, a.0.len())));
            let gap = if index == 0 { token.gap.min_line() } else { token.gap };
            if let Some((comment, length)) = comment {
                self.separate(gap.at_least_line(), "/", depth, false);
                self.text += &comment;
                (self.last, self.must_break) = ("", true);
                index += length;
                continue;
            }
            let continues = matches!(token.text, "." | "&&" | "||") && index > 0;
            if let Kind::Opaque(_) = token.kind {
                self.separate(gap, "", depth, keeps_gap);
                self.list(token.inner(), depth, shows_inside);
            } else {
                self.separate(gap, token.text, depth + usize::from(continues), keeps_gap);
                self.push(token.text);
            }
            if token.kind == Kind::Group {
                let outer = self.line_depth;
                self.list(token.inner(), outer + 1, shows_inside);
                let gap = if token.inner().is_empty() { Gap::None } else { token.closing_gap.min_line() };
                self.separate(gap, token.closer(), outer, shows_inside);
                self.push(token.closer());
            }
            index += 1;
        }
    }

    fn push(&mut self, text: Name) {
        self.text += text;
        self.last = text;
    }

    fn separate(&mut self, gap: Gap, next: &str, depth: usize, keeps_gap: bool) {
        let gap = match self.layout {
            _ if self.text.is_empty() => return,
            Layout::AsWritten if std::mem::take(&mut self.must_break) => gap.at_least_line(),
            Layout::AsWritten => gap,
            Layout::Minified(_) if !keeps_gap => Gap::None,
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
