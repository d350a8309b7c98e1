//! Maps the positions that a program reports in its single-file submission, as in a panic, back to the user's files.

use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use regex::{Captures, Regex};

use crate::diagnostic::SourceLocation;

/// Matches `NAME:LINE`, `NAME:LINE:COLUMN`, or `NAME, line LINE` as MinGW's and Apple's assertions print it. The name
/// may follow a scratch folder of the cache, which the C++ compiler adds, or `.\`, which a Windows backtrace adds.
static PLACE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(^|[\s\[(])(?:\S*[/\\]scratch-\w+[/\\]|\.\\)?([\w.]+)(?::|, [Ll]ine )([0-9]+)(?::([0-9]+))?")
        .expect("a valid pattern")
});

/// A line and a column in the submission. Lines count from 1, and columns from 0.
pub type Position = (u32, u32);

/// A source map from a single-file submission to the lines of the files that it was made from.
#[derive(Clone, Default)]
pub struct Origins {
    paths: Vec<PathBuf>,
    /// One entry for each mapped token or line of the submission, in order: where it starts, the index of its source
    /// file in `paths`, and its line in that file.
    pieces: Vec<(Position, usize, usize)>,
}

impl Origins {
    /// Returns the source map of a text that is an unchanged copy of one file.
    pub fn of_file(path: &Path, text: &str) -> Self {
        let mut origins = Self::default();
        for line in 1..=text.lines().count() {
            origins.add((line as u32, 0), path, line);
        }
        origins
    }

    pub fn add(&mut self, position: Position, path: &Path, line: usize) {
        if self.paths.last().is_none_or(|last| last.as_os_str() != path.as_os_str()) {
            self.paths.push(path.to_owned());
        }
        self.pieces.push((position, self.paths.len() - 1, line));
    }

    /// Returns the source map for the same text with one line inserted at the top.
    pub fn one_line_down(mut self) -> Self {
        for ((line, _), ..) in &mut self.pieces {
            *line += 1;
        }
        self
    }

    /// Returns the source line of the first entry of the map at or after `position` on the same line of the submission,
    /// or else of that line's last entry.
    pub fn place(&self, position: Position) -> Option<SourceLocation> {
        let next = self.pieces.partition_point(|&(start, ..)| start < position);
        let mut near = [Some(next), next.checked_sub(1)].into_iter().filter_map(|index| self.pieces.get(index?));
        let &(_, path, line) = near.find(|((line, _), ..)| *line == position.0)?;
        Some(SourceLocation::line(&self.paths[path], line))
    }

    /// Rewrites each `NAME:LINE` and `NAME:LINE:COLUMN` in a program's output to the user's file and line. `name` is
    /// the file name that the submission was compiled under.
    pub fn trace(&self, name: &str, output: &str) -> String {
        if !output.contains(name) {
            return output.to_owned();
        }
        let traced = |found: &Captures<'_>| match self.place_of(name, found) {
            Some(place) => format!("{}{place}", &found[1]),
            None => found[0].to_owned(),
        };
        PLACE.replace_all(output, traced).into_owned()
    }

    /// Returns, in order, the user's source line for each `NAME:LINE` of the submission in a program's output.
    pub fn places_in(&self, name: &str, output: &str) -> impl Iterator<Item = SourceLocation> {
        PLACE.captures_iter(output).filter_map(move |found| self.place_of(name, &found))
    }

    fn place_of(&self, name: &str, found: &Captures<'_>) -> Option<SourceLocation> {
        let number = |group: usize| found.get(group)?.as_str().parse::<u32>().ok();
        let line = number(3).filter(|_| found[2] == *name)?;
        self.place((line, number(4).unwrap_or(0).saturating_sub(1)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn traced(output: &str) -> String {
        let mut origins = Origins::default();
        origins.add((1, 0), "a.rs".as_ref(), 7);
        origins.add((1, 20), "b.rs".as_ref(), 9);
        origins.trace("main.rs", output)
    }

    #[test]
    fn the_column_tells_apart_what_shares_a_line() {
        assert_eq!(traced("at main.rs:1:1:\n[main.rs:1:21] x"), "at a.rs:7:\n[b.rs:9] x");
    }

    #[test]
    fn a_place_is_known_as_windows_writes_it() {
        assert_eq!(traced(r"at .\main.rs:1; file C:\c\scratch-x\main.rs, line 1"), "at a.rs:7; file a.rs:7");
    }

    #[test]
    fn a_line_that_the_user_did_not_write_stays() {
        assert_eq!(traced("at main.rs:2:1"), "at main.rs:2:1");
    }

    #[test]
    fn a_file_of_the_same_name_in_another_folder_stays() {
        assert_eq!(traced("at src/main.rs:1:1"), "at src/main.rs:1:1");
    }
}
