//! The one error type: what went wrong, where, and what to do next. Warnings have the same shape.

pub mod origins;

use std::fmt;
use std::path::{Path, PathBuf};

use annotate_snippets::{AnnotationKind, Group, Level, Origin, Renderer, Snippet};

use crate::platform::paths;
use crate::text::encoding;

pub type Result<T, E = Diagnostic> = std::result::Result<T, E>;

/// Another tool's output is cut to this many lines when an error quotes it, so that the error fits on a screen.
const MAX_DETAIL_LINES: usize = 30;
const MAX_DETAIL_WIDTH: usize = 300;
const QUOTED_LINES: usize = 4;

/// A position in a file that the user can open. Lines and columns count from 1.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, serde::Serialize, serde::Deserialize)]
pub struct SourceLocation {
    pub path: PathBuf,
    pub line: usize,
    pub column: Option<usize>,
}

impl SourceLocation {
    pub fn line(path: &Path, line: usize) -> Self {
        Self { path: path.to_owned(), line, column: None }
    }

    /// Returns the line and column of byte `offset` in `text`, which is the content of the file `path`.
    pub fn offset(path: &Path, text: &str, offset: usize) -> Self {
        let before = text.get(..offset).unwrap_or(text);
        let column = before.chars().rev().take_while(|&c| c != '\n').count() + 1;
        Self { path: path.to_owned(), line: before.matches('\n').count() + 1, column: Some(column) }
    }

    /// Reads the line at this position from the file as it is on disk now.
    pub fn source_line(&self) -> Option<String> {
        let text = encoding::decode(&std::fs::read(&self.path).ok()?)?;
        text.lines().nth(self.line.saturating_sub(1)).map(|line| line.trim_end().to_owned())
    }
}

impl fmt::Display for SourceLocation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", paths::shown(&self.path), self.line)
    }
}

#[derive(Clone, Debug)]
pub struct Diagnostic(Box<DiagnosticParts>);

#[derive(Clone, Debug, Default)]
struct DiagnosticParts {
    message: String,
    place: Option<SourceLocation>,
    detail: Option<String>,
    notes: Vec<String>,
    help: Option<String>,
}

/// Builds a [`Diagnostic`] from format arguments.
macro_rules! fault {
    ($($format:tt)*) => { $crate::diagnostic::Diagnostic::new(format!($($format)*)) };
}
pub(crate) use fault;

impl Diagnostic {
    pub fn new(message: impl Into<String>) -> Self {
        Self(Box::new(DiagnosticParts { message: message.into(), ..DiagnosticParts::default() }))
    }

    /// Sets the diagnostic's source position, unless it has one already: the position that was set first is more exact.
    pub fn at(mut self, place: impl Into<Option<SourceLocation>>) -> Self {
        self.0.place = self.0.place.take().or(place.into());
        self
    }

    /// Attaches another tool's output to the diagnostic, cut to fit on a screen.
    pub fn detail(mut self, output: &str) -> Self {
        let lines: Vec<&str> = output.trim_end().lines().collect();
        let mut kept: Vec<String> =
            lines.iter().take(MAX_DETAIL_LINES).map(|line| line.chars().take(MAX_DETAIL_WIDTH).collect()).collect();
        if lines.len() > MAX_DETAIL_LINES {
            kept.push(format!("... and {} more lines", lines.len() - MAX_DETAIL_LINES));
        }
        self.0.detail = (!kept.is_empty()).then(|| kept.join("\n"));
        self
    }

    pub fn note(mut self, note: impl Into<String>) -> Self {
        self.0.notes.push(note.into());
        self
    }

    pub fn help(mut self, help: impl Into<String>) -> Self {
        self.0.help = Some(help.into());
        self
    }

    /// Returns a new diagnostic at the same position, which has this one's message as a note on its cause.
    pub fn demoted_under(self, message: &str) -> Self {
        Self::new(message).at(self.0.place).note(self.0.message)
    }

    /// Replaces the diagnostic's position with a quotation from `lines`. Use it when the position counts lines that
    /// were extracted from a file, such as the text of an HTML page, and so is no line of the file itself.
    pub fn quoting(mut self, lines: &[String]) -> Self {
        let Some(place) = self.0.place.take() else { return self };
        let quoted: Vec<&str> = lines.iter().skip(place.line - 1).take(QUOTED_LINES).map(String::as_str).collect();
        self.detail(&format!("in {}, at:\n{}", paths::shown(&place.path), quoted.join("\n")))
    }

    pub fn as_error(&self) -> String {
        self.render(Level::ERROR)
    }

    pub fn as_warning(&self) -> String {
        self.render(Level::WARNING)
    }

    fn render(&self, level: Level<'_>) -> String {
        let DiagnosticParts { message, place, detail, notes, help } = &*self.0;
        let mut group = Group::with_title(level.primary_title(message));
        if let Some(place) = place {
            group = with_source(group, place);
        }
        if let Some(detail) = detail {
            group = group.element(Level::NOTE.no_name().message(detail));
        }
        group = group.elements(notes.iter().map(|note| Level::NOTE.message(note)));
        group = group.elements(help.iter().map(|help| Level::HELP.message(help)));
        Renderer::styled().render(&[group])
    }
}

fn with_source<'a>(group: Group<'a>, place: &SourceLocation) -> Group<'a> {
    let path = paths::shown(&place.path);
    let Some(line) = place.source_line() else {
        return group.element(Origin::path(path).line(place.line));
    };
    let marked = match place.column.and_then(|column| line.char_indices().nth(column.saturating_sub(1))) {
        Some((start, first)) => {
            let word = line[start..].find(|c: char| !c.is_alphanumeric() && c != '_').unwrap_or(line.len() - start);
            start..start + word.max(first.len_utf8())
        }
        None => line.len() - line.trim_start().len()..line.len(),
    };
    let snippet = Snippet::source(line).line_start(place.line).path(path);
    group.element(snippet.annotation(AnnotationKind::Primary.span(marked)))
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0.message)?;
        match &self.0.place {
            Some(place) => write!(f, " ({place})"),
            None => Ok(()),
        }
    }
}

impl From<std::io::Error> for Diagnostic {
    fn from(error: std::io::Error) -> Self {
        Self::new(error.to_string())
    }
}
