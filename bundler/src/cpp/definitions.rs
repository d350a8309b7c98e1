//! Tracks which macros are certain to be defined at a line, however the judge's preprocessor evaluates the `#if`s.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use super::lines::{LogicalLine, first_word};

#[derive(Default)]
pub struct DefinedMacros {
    /// The unique ids of the `#if` branches that enclose the current line, outermost first.
    branches: Vec<usize>,
    branch_count: usize,
    /// For each macro, the file that first defined it, and the innermost branch of each definition.
    defined: HashMap<String, (PathBuf, Vec<Option<usize>>)>,
}

impl DefinedMacros {
    /// Whether the macro is certain to be defined here: some `#define` of it is unconditional, or in a branch that
    /// encloses the current line.
    pub fn is_certain(&self, name: &str) -> bool {
        let encloses = |branch: &Option<usize>| branch.is_none_or(|branch| self.branches.contains(&branch));
        self.defined.get(name).is_some_and(|(_, branches)| branches.iter().any(encloses))
    }

    pub fn first_file_to_define(&self, name: &str) -> Option<&Path> {
        self.defined.get(name).map(|(file, _)| file.as_path())
    }

    pub fn define(&mut self, name: &str, file: &Path) {
        let (_, branches) = self.defined.entry(name.to_owned()).or_insert((file.to_owned(), Vec::new()));
        branches.push(self.branches.last().copied());
    }

    pub fn forget(&mut self, name: &str) {
        self.defined.remove(name);
    }

    pub fn is_in_branch(&self) -> bool {
        !self.branches.is_empty()
    }

    pub fn enter_branch(&mut self) {
        self.branch_count += 1;
        self.branches.push(self.branch_count);
    }

    pub fn leave_branch(&mut self) {
        self.branches.pop();
    }
}

/// A block that defines a macro unless it is defined already: `#ifndef X`, `#define X`, .., `#endif`, with no `#else`.
pub struct Fallback<'l> {
    pub name: &'l str,
    pub line_count: usize,
    /// Whether the block has the form of an include guard. If not, it may be a fallback for a macro that the compiler
    /// or a system header defines, such as `M_PI`.
    pub looks_like_guard: bool,
}

impl<'l> Fallback<'l> {
    /// Recognises an `#ifndef X`, `#define X` block at the start of `lines`, which must run to the end of the file.
    pub fn at_start_of(lines: &'l [LogicalLine<'_>]) -> Option<Self> {
        let name = match lines[0].directive() {
            ("ifndef", name) => name,
            ("if", test) => {
                test.strip_prefix('!')?.trim_start().strip_prefix("defined")?.trim_matches([' ', '\t', '(', ')'])
            }
            _ => return None,
        };
        let next = lines[1..].iter().find(|line| !line.is_blank() && line.pragma().is_none())?;
        if next.defines() != Some(name) {
            return None;
        }
        let line_count = length_without_else(lines)?;
        let is_flag = matches!(first_word(next.directive().1).1, "" | "1");
        Some(Self {
            name,
            line_count,
            looks_like_guard: is_flag && lines[line_count..].iter().all(LogicalLine::is_blank),
        })
    }
}

/// Counts the lines from an `#if` through its `#endif`. Returns `None` if it has an `#else` or an `#elif`, or no end.
fn length_without_else(lines: &[LogicalLine<'_>]) -> Option<usize> {
    let mut depth = 0;
    for (index, line) in lines.iter().enumerate() {
        match line.directive().0 {
            "if" | "ifdef" | "ifndef" => depth += 1,
            "endif" if depth == 1 => return Some(index + 1),
            "endif" => depth -= 1,
            _ if depth == 1 && line.starts_other_branch() => return None,
            _ => {}
        }
    }
    None
}
