//! The expanded file as it grows, beside a copy that names the original files and lines.

use std::path::{Path, PathBuf};

use super::lines::{Line, line_ends};
use super::literal;
use super::minify::Minifier;
use super::source::{Source, count_lines};
use super::tokens::{Kind, Token};
use crate::diagnostic::origins::Origins;
use crate::platform::paths;

#[derive(Clone, Copy, Default, PartialEq)]
pub enum HeaderLayout {
    #[default]
    AsWritten,
    Minified,
}

#[derive(Default)]
pub struct Output {
    pub text: Vec<u8>,
    /// The same code with `#line` directives, so that a compiler names the original files.
    pub traced: Vec<u8>,
    pub origins: Origins,
    layout: HeaderLayout,
    minifier: Minifier,
    /// The place that the compiler will take the next line of `traced` to have, if that is known.
    next_place: Option<(PathBuf, usize)>,
    /// How many bytes of `text` have been counted, and how many line ends they have.
    counted: (usize, u32),
}

impl Output {
    pub fn new(layout: HeaderLayout) -> Self {
        Self { layout, ..Self::default() }
    }

    /// A directive that no file has.
    pub fn add_directive(&mut self, directive: &str) {
        self.minifier.end_line(&mut self.text);
        for text in [&mut self.text, &mut self.traced] {
            text.extend(format!("#{directive}\n").bytes());
        }
        self.next_place = None;
    }

    /// `tokens` are those of `line` that stay. `depth` is the number of includes that led to it.
    pub fn add(&mut self, source: &Source, line: &Line<'_>, tokens: &[Token<'_>], depth: usize) {
        let (level, number) = (depth.to_string(), source.number(line.index));
        let tokens = if depth == 0 { tokens.to_vec() } else { with_include_level(tokens, &level) };
        self.trace(&source.path, number, line, &tokens);
        if let Some(name) = line.defines() {
            self.minifier.add_macro(name);
        }
        if depth == 0 || self.layout == HeaderLayout::AsWritten {
            self.minifier.end_line(&mut self.text);
            let position = (self.line_number(), 0);
            self.origins.add(position, &source.path, number);
            self.text.extend(tokens.iter().flat_map(|token| token.text));
        } else if line.is_directive() {
            self.minifier.write_directive(&tokens, &mut self.text);
        } else {
            self.minifier.write_code(&tokens, &mut self.text);
        }
    }

    pub fn finish(&mut self) {
        self.minifier.end_line(&mut self.text);
    }

    fn line_number(&mut self) -> u32 {
        let (bytes, line_ends) = self.counted;
        self.counted = (self.text.len(), line_ends + count_lines(&self.text[bytes..]) as u32);
        self.counted.1 + 1
    }

    fn trace(&mut self, path: &Path, number: usize, line: &Line<'_>, tokens: &[Token<'_>]) {
        let directive = line.directive().0;
        // Editor plugins write these, and the place in the file is of more use.
        if directive == "line" {
            return;
        }
        if self.next_place.as_ref().is_none_or(|(next_path, next)| (next_path.as_path(), *next) != (path, number)) {
            let name = literal::of_text(paths::shown(path).replace('\n', " ").as_bytes());
            self.traced.extend(format!("#line {number} {name}\n").bytes());
        }
        self.traced.extend(tokens.iter().flat_map(|token| token.text));
        // A `#line` inside a branch that is not taken has no effect.
        let ends_branch = line.starts_other_branch() || directive == "endif";
        self.next_place = (!ends_branch).then(|| (path.to_owned(), number + line_ends(tokens)));
    }
}

/// Once a header is in place, the compiler's own `__INCLUDE_LEVEL__` would say that it is the main file.
fn with_include_level<'t>(tokens: &[Token<'t>], level: &'t str) -> Vec<Token<'t>> {
    let (mut tokens, mut is_only_asked_for) = (tokens.to_vec(), false);
    for token in tokens.iter_mut().filter(|token| token.is_code() && token.text != b"(") {
        if token.text == b"__INCLUDE_LEVEL__" && !is_only_asked_for {
            (token.kind, token.text) = (Kind::Number, level.as_bytes());
        }
        is_only_asked_for = matches!(token.text, b"defined" | b"ifdef" | b"ifndef");
    }
    tokens
}
