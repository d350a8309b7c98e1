//! Writes tokens one after another, with a space wherever two would otherwise run together.

use rustc_hash::FxHashSet;

use super::attribute::Attribute;
use super::comment::Comment;
use super::lex::{MAX_NESTING, is_operator, lex};
use super::token::{Gap, Kind, Token, TokenSlice};
use crate::diagnostic::{Result, fault};
use crate::rust::context::{Name, TokenId};

pub const INDENT: &str = "    ";

/// A minified line ends at a needed space from this width on, which costs nothing. If none comes, it ends after a
/// separator from the second width on, and before any word from the third.
const WIDTHS: [usize; 3] = [100, 160, 200];

pub fn on_one_line(tokens: &[Token]) -> String {
    Writer::new(Layout::OneLine, 0).write(tokens)
}

/// With the line breaks of the source. The first line is not indented.
pub fn as_written(tokens: &[Token], depth: usize) -> Result<String> {
    read_back(Writer::new(Layout::AsWritten, depth).write(tokens), tokens)
}

/// Comments that follow something on a line. The text starts with their white space.
pub fn comments(comments: &[Comment], depth: usize) -> String {
    let mut writer = Writer::new(Layout::AsWritten, depth);
    writer.text.push('_');
    writer.comments(comments, depth);
    writer.text.split_off(1)
}

/// With no white space but what keeps tokens apart, and what `stringify!` shows, and the ends of long lines.
pub fn minified(tokens: &[Token], stringified: &FxHashSet<TokenId>) -> Result<String> {
    read_back(Writer::new(Layout::Minified(stringified), 0).write(tokens), tokens)
}

pub struct Keyword {
    pub id: TokenId,
    /// From 1.
    pub line: usize,
}

/// Minified, with the line ended after the keyword of each function and type, so that a line tells which is meant.
pub fn with_keyword_lines(tokens: &[Token], stringified: &FxHashSet<TokenId>) -> (String, Vec<Keyword>) {
    let mut writer = Writer::new(Layout::KeywordLines(stringified), 0);
    writer.list(tokens, 0, None);
    (writer.text, writer.keywords)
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
    KeywordLines(&'a FxHashSet<TokenId>),
}

struct Writer<'a> {
    layout: Layout<'a>,
    text: String,
    last: Name,
    /// The indentation of the line that is being written.
    line_depth: usize,
    /// Set after a comment, which may end its line.
    least_gap: Gap,
    /// Where the last line of minified text starts.
    line_start: usize,
    keywords: Vec<Keyword>,
}

impl<'a> Writer<'a> {
    fn new(layout: Layout<'a>, line_depth: usize) -> Self {
        Self {
            layout,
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

    /// Whether the white space around and inside this token is to stay.
    fn keeps_spacing(&self, token: &Token) -> bool {
        !matches!(self.layout, Layout::Minified(shown) | Layout::KeywordLines(shown) if !shown.contains(&token.id))
    }

    /// `depth` is the indentation of new lines in this list, which is inside `parent`.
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
            // `t.0.len()` has no float in it.
            let is_before_name = tokens.get(index + 1).is_some_and(|next| next.is_name() && next.gap == Gap::None);
            if token.text == "." && is_before_name && !self.last.ends_with('.') {
                self.last = "";
            }
            if !is_spaced {
                self.wrap_before(token);
            }
            if matches!(self.layout, Layout::AsWritten)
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
            if let Kind::Opaque(_) = token.kind {
                self.separate(gap, "", depth);
                self.list(token.inner(), depth, Some(token));
            } else {
                self.separate(gap, token.text, depth + usize::from(continues));
                self.push(token.text);
            }
            if matches!(token.text, "fn" | "struct" | "enum" | "union")
                && matches!(self.layout, Layout::KeywordLines(_))
            {
                self.end_line_after(token.id);
            }
            if token.kind == Kind::Group {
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

    /// Returns the gap after the last one, if any is written.
    fn comments(&mut self, comments: &[Comment], depth: usize) -> Option<Gap> {
        let last = comments.last().filter(|_| matches!(self.layout, Layout::AsWritten))?;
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
            _ if !matches!(self.layout, Layout::Minified(_)) || self.last == "." => false,
            width if width >= WIDTHS[2] && next.kind != Kind::Punct => true,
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
        let gap = match self.layout {
            _ if self.text.is_empty() => return,
            Layout::AsWritten => gap.max(std::mem::replace(&mut self.least_gap, Gap::None)),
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
    fn at_most_line(self) -> Self {
        self.min(Self::Line)
    }

    fn at_least_line(self) -> Self {
        self.max(Self::Line)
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
