//! Accumulates the expanded C++ file, and a second copy whose `#line` directives name the original files and lines.

use std::path::{Path, PathBuf};

use super::lines::{LogicalLine, line_ends};
use super::literal;
use super::minify::Minifier;
use super::source::{CppSource, count_lines};
use super::tokens::{CppToken, CppTokenKind};
use crate::diagnostic::origins::Origins;
use crate::platform::paths;

#[derive(Clone, Copy, Default, PartialEq)]
pub enum HeaderLayout {
    #[default]
    AsWritten,
    Minified,
}

#[derive(Default)]
pub struct ExpandedText {
    pub text: Vec<u8>,
    /// The same code with `#line` directives, so that a compiler names the original files.
    pub traced: Vec<u8>,
    pub origins: Origins,
    layout: HeaderLayout,
    minifier: Minifier,
    /// The file and line number that the compiler will assign to the next line of the copy with `#line`s, if known.
    next_place: Option<(PathBuf, usize)>,
    /// How many bytes of the output have been scanned for newlines so far, and how many newlines they hold.
    counted: (usize, u32),
}

impl ExpandedText {
    pub fn new(layout: HeaderLayout) -> Self {
        Self { layout, ..Self::default() }
    }

    /// Appends a generated preprocessor directive, which comes from no source file.
    pub fn add_directive(&mut self, directive: &str) {
        self.minifier.end_line(&mut self.text);
        for text in [&mut self.text, &mut self.traced] {
            text.extend(format!("#{directive}\n").bytes());
        }
        self.next_place = None;
    }

    /// Appends `tokens`, the part of a source line that is kept. `depth` is the line's include depth, 0 in the main
    /// file.
    pub fn add(&mut self, source: &CppSource, line: &LogicalLine<'_>, tokens: &[CppToken<'_>], depth: usize) {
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

    fn trace(&mut self, path: &Path, number: usize, line: &LogicalLine<'_>, tokens: &[CppToken<'_>]) {
        let directive = line.directive().0;
        // Drop the source's own `#line`s, which editor plugins write. The real position in the file is of more use.
        if directive == "line" {
            return;
        }
        if self.next_place.as_ref().is_none_or(|(next_path, next)| (next_path.as_path(), *next) != (path, number)) {
            let name = literal::of_text(paths::shown(path).replace('\n', " ").as_bytes());
            self.traced.extend(format!("#line {number} {name}\n").bytes());
        }
        self.traced.extend(tokens.iter().flat_map(|token| token.text));
        // A `#line` inside a skipped branch has no effect, so the position is unknown after `#else`, `#elif` or
        // `#endif`.
        let ends_branch = line.starts_other_branch() || directive == "endif";
        self.next_place = (!ends_branch).then(|| (path.to_owned(), number + line_ends(tokens)));
    }
}

/// Replaces `__INCLUDE_LEVEL__` by a header's original include depth, since it would be 0 once the header is inlined.
fn with_include_level<'t>(tokens: &[CppToken<'t>], level: &'t str) -> Vec<CppToken<'t>> {
    let (mut tokens, mut is_only_asked_for) = (tokens.to_vec(), false);
    for token in tokens.iter_mut().filter(|token| token.is_code() && token.text != b"(") {
        if token.text == b"__INCLUDE_LEVEL__" && !is_only_asked_for {
            (token.kind, token.text) = (CppTokenKind::Number, level.as_bytes());
        }
        is_only_asked_for = matches!(token.text, b"defined" | b"ifdef" | b"ifndef");
    }
    tokens
}
