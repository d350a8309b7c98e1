//! From the places that a running program names in its one file, back to the files that the user wrote.

use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use regex::{Captures, Regex};

use crate::diagnostic::Place;

/// `NAME:LINE`, `NAME:LINE:COLUMN`, or as MinGW's and Apple's assertions have it, `NAME, line LINE`. The C++ compiler
/// puts the cache's folder before the name, and a backtrace on Windows puts `.\`.
static PLACE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(^|[\s\[(])(?:\S*[/\\]scratch-\w+[/\\]|\.\\)?([\w.]+)(?::|, [Ll]ine )([0-9]+)(?::([0-9]+))?")
        .expect("a valid pattern")
});

/// A line from 1, and a column from 0.
pub type Position = (u32, u32);

#[derive(Clone, Default)]
pub struct Origins {
    paths: Vec<PathBuf>,
    /// In order: where a piece of the text starts, the index of its path, and its line there.
    pieces: Vec<(Position, usize, usize)>,
}

impl Origins {
    /// For a text that is all of one file.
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

    /// For the same text with one line put before it.
    pub fn one_line_down(mut self) -> Self {
        for ((line, _), ..) in &mut self.pieces {
            *line += 1;
        }
        self
    }

    /// That of the next piece on the line, or else of the line's last.
    pub fn place(&self, position: Position) -> Option<Place> {
        let next = self.pieces.partition_point(|&(start, ..)| start < position);
        let mut near = [Some(next), next.checked_sub(1)].into_iter().filter_map(|index| self.pieces.get(index?));
        let &(_, path, line) = near.find(|((line, _), ..)| *line == position.0)?;
        Some(Place::line(&self.paths[path], line))
    }

    /// Rewrites each `NAME:LINE` and `NAME:LINE:COLUMN`, where `name` is what the file was compiled as.
    pub fn trace(&self, name: &str, said: &str) -> String {
        if !said.contains(name) {
            return said.to_owned();
        }
        let traced = |found: &Captures<'_>| match self.place_of(name, found) {
            Some(place) => format!("{}{place}", &found[1]),
            None => found[0].to_owned(),
        };
        PLACE.replace_all(said, traced).into_owned()
    }

    /// The places that `trace` would put in, in order.
    pub fn places_in(&self, name: &str, said: &str) -> impl Iterator<Item = Place> {
        PLACE.captures_iter(said).filter_map(move |found| self.place_of(name, &found))
    }

    fn place_of(&self, name: &str, found: &Captures<'_>) -> Option<Place> {
        let number = |group: usize| found.get(group)?.as_str().parse::<u32>().ok();
        let line = number(3).filter(|_| found[2] == *name)?;
        self.place((line, number(4).unwrap_or(0).saturating_sub(1)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn traced(said: &str) -> String {
        let mut origins = Origins::default();
        origins.add((1, 0), "a.rs".as_ref(), 7);
        origins.add((1, 20), "b.rs".as_ref(), 9);
        origins.trace("main.rs", said)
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
