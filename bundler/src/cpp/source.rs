//! A C++ source file, from which parts can be removed while each line keeps its original number.

use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use regex::bytes::Regex;

use super::tokens::{CppTokenKind, tokens};
use crate::diagnostic::{Diagnostic, Result, SourceLocation, fault};
use crate::files;
use crate::text::encoding;

static CUT_MARK: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"(?i-u)^\s*//+\s*(?:(BEGIN)|END)\s+CUT\s+HERE\s*$").expect("a valid pattern"));

pub struct CppSource {
    pub path: PathBuf,
    /// The file's bytes. Every line, including the last, ends in LF.
    pub text: Vec<u8>,
    /// For each remaining line, its line number in the file on disk.
    numbers: Vec<usize>,
}

pub struct Cuts {
    pub blocks: usize,
    pub warning: Option<Diagnostic>,
}

impl CppSource {
    pub fn read(path: &Path) -> Result<Self> {
        let mut text = encoding::with_plain_line_ends(&files::read_bytes(path)?);
        if !text.ends_with(b"\n") {
            text.push(b'\n');
        }
        // If the file ends in a backslash, add an empty line, or the continuation would swallow the text that follows
        // the inlined file.
        if text.trim_ascii_end().ends_with(b"\\") {
            text.push(b'\n');
        }
        Ok(Self { path: path.to_owned(), numbers: (1..=count_lines(&text)).collect(), text })
    }

    /// Returns the original line number of the line whose zero-based index is now `index`.
    pub fn number(&self, index: usize) -> usize {
        self.numbers.get(index).or(self.numbers.last()).copied().unwrap_or(1)
    }

    pub fn place(&self, index: usize) -> SourceLocation {
        SourceLocation::line(&self.path, self.number(index))
    }

    pub fn place_of_byte(&self, offset: usize) -> SourceLocation {
        self.place(count_lines(&self.text[..offset]))
    }

    pub fn remove(&mut self, ranges: &[Range<usize>]) {
        let mut is_kept = vec![true; self.text.len()];
        for range in ranges {
            is_kept[range.clone()].fill(false);
        }
        let (mut text, mut numbers, mut index) = (Vec::new(), Vec::new(), 0);
        for (&byte, is_kept) in self.text.iter().zip(is_kept) {
            if is_kept {
                if text.last().is_none_or(|&last| last == b'\n') {
                    numbers.push(self.numbers[index]);
                }
                text.push(byte);
            }
            index += usize::from(byte == b'\n');
        }
        if !text.ends_with(b"\n") {
            text.push(b'\n');
        }
        (self.text, self.numbers) = (text, numbers);
    }

    /// Removes the blocks from `// BEGIN CUT HERE` to `// END CUT HERE`, as TopCoder's editor plugins do. The markers
    /// are matched line by line, as there, but those inside raw strings are ignored.
    pub fn cut_marked_blocks(&mut self) -> Cuts {
        let (mut blocks, mut start, mut offset) = (Vec::new(), None, 0);
        let mut literals = tokens(&self.text).filter(|token| token.kind == CppTokenKind::Literal).peekable();
        for line in self.text.split_inclusive(|&byte| byte == b'\n') {
            while literals.next_if(|literal| literal.end() <= offset).is_some() {}
            let is_in_literal = literals.peek().is_some_and(|literal| literal.offset < offset);
            if !is_in_literal && let Some(mark) = CUT_MARK.captures(line) {
                let is_beginning = mark.get(1).is_some();
                if is_beginning {
                    start = start.or(Some(offset));
                } else if let Some(start) = start.take() {
                    blocks.push(start..offset + line.len());
                }
            }
            offset += line.len();
        }
        drop(literals);
        let warning = start.map(|start| {
            fault!("this `BEGIN CUT HERE` has no `END CUT HERE`, so the rest of the file was left out")
                .at(self.place_of_byte(start))
        });
        blocks.extend(start.map(|start| start..offset));
        self.remove(&blocks);
        Cuts { blocks: blocks.len(), warning }
    }
}

pub fn count_lines(text: &[u8]) -> usize {
    memchr::memchr_iter(b'\n', text).count()
}
