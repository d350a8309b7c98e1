//! Puts the user's own headers in place of their `#include`s.
//!
//! Conditions are left to the judge's preprocessor, so a header may be needed more than once. A copy is left out only
//! where its guard is sure to be defined: where it was defined in a branch that encloses this one.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use super::lines::{self, Line, is_word};
use crate::diagnostic::{Diagnostic, Place, Result, fault};
use crate::files;
use crate::paths;

const MAX_DEPTH: usize = 200;
const MAX_BYTES: usize = 32 << 20;
const MAX_INCLUDES: usize = 100_000;

#[derive(Default)]
pub struct Expanded {
    pub text: String,
    /// The same code with `#line` directives, so that a compiler names the original files.
    pub traced: String,
    pub files_read: Vec<PathBuf>,
    pub warnings: Vec<Diagnostic>,
}

pub fn expand(file: &Path, search: &[PathBuf]) -> Result<Expanded> {
    if let Some(missing) = search.iter().find(|folder| !folder.is_dir()) {
        return Err(fault!("the include folder {} does not exist", paths::shown(missing)));
    }
    let mut expander = Expander { search, ..Expander::default() };
    expander.file(file)?;
    Ok(expander.output)
}

#[derive(Default)]
struct Expander<'a> {
    search: &'a [PathBuf],
    output: Expanded,
    /// The conditional branches around the current line, each with a number of its own.
    branches: Vec<usize>,
    branch_count: usize,
    /// For each macro, the file that first defined it, and the innermost branch of each definition.
    defined: HashMap<String, (PathBuf, Vec<Option<usize>>)>,
    once_guards: HashMap<PathBuf, String>,
    open_files: Vec<PathBuf>,
}

impl Expander<'_> {
    fn write(&mut self, text: &str) {
        for output in [&mut self.output.text, &mut self.output.traced] {
            output.push_str(text);
        }
    }

    fn trace(&mut self, file: &Path, line: usize) {
        let name = paths::shown(file).replace('\\', "\\\\").replace('"', "\\\"").replace('\n', " ");
        self.output.traced += &format!("#line {line} \"{name}\"\n");
    }

    fn is_surely_defined(&self, name: &str) -> bool {
        let encloses = |branch: &Option<usize>| branch.is_none_or(|branch| self.branches.contains(&branch));
        self.defined.get(name).is_some_and(|(_, branches)| branches.iter().any(encloses))
    }

    fn define(&mut self, name: &str, file: &Path) {
        self.defined
            .entry(name.to_owned())
            .or_insert((file.to_owned(), Vec::new()))
            .1
            .push(self.branches.last().copied());
    }

    fn file(&mut self, path: &Path) -> Result<()> {
        let identity = fs_err::canonicalize(path)?;
        let count = self.once_guards.len();
        let guard = self.once_guards.entry(identity.clone()).or_insert_with(|| format!("ARENA_ONCE_{count}")).clone();
        if self.is_surely_defined(&guard) {
            return Ok(());
        }
        if self.open_files.iter().filter(|open| **open == identity).count() > 1 {
            return Err(
                fault!("{} includes itself without end", paths::shown(path)).help("start it with `#pragma once`")
            );
        }
        if self.open_files.len() > MAX_DEPTH
            || self.output.text.len() > MAX_BYTES
            || self.output.files_read.len() > MAX_INCLUDES
        {
            return Err(fault!(
                "the includes pass a limit: {MAX_DEPTH} levels, {MAX_INCLUDES} files or {} MiB",
                MAX_BYTES >> 20
            ));
        }
        let mut text = files::read_text(path)?;
        // An empty line ends any continuation, which would otherwise swallow what follows.
        text += if text.trim_end_matches('\n').ends_with('\\') {
            "\n\n"
        } else if text.ends_with('\n') {
            ""
        } else {
            "\n"
        };
        let lines = lines::split(&text);
        let once = lines.iter().position(|line| line.directive() == ("pragma", "once"));
        let is_plain = once.is_some_and(|once| lines[..once].iter().all(|line| !line.directive().0.starts_with("if")));
        let is_wrapped =
            once.is_some() && !(is_plain && self.branches.is_empty() && !self.defined.contains_key(&guard));
        if is_wrapped {
            self.write(&format!("#ifndef {guard}\n"));
        }
        self.output.files_read.push(path.to_owned());
        self.open_files.push(identity.clone());
        self.trace(path, 1);
        self.lines(&lines, path, &identity, (&guard, is_wrapped))?;
        self.open_files.pop();
        if is_wrapped {
            self.write("#endif\n");
        }
        Ok(())
    }

    fn lines(
        &mut self,
        lines: &[Line<'_>],
        path: &Path,
        identity: &Path,
        (once_guard, is_wrapped): (&str, bool),
    ) -> Result<()> {
        // For each open `#if` of this file, whether it counts as a branch.
        let mut open: Vec<bool> = Vec::new();
        let mut index = 0;
        while let Some(line) = lines.get(index) {
            let place = || Place::line(path, line.number);
            let (name, rest) = line.directive();
            let first_word = rest.split(|c| !is_word(c)).next().unwrap_or_default();
            let mut is_kept = true;
            match name {
                "if" | "ifdef" | "ifndef" => match guard_at(&lines[index..]) {
                    Some((guard, length)) if self.is_surely_defined(guard) => {
                        (index, is_kept) = (index + length - 1, false)
                    }
                    // Whether or not this copy is the first, its content has been seen once it is passed.
                    Some((guard, _)) if self.defined.get(guard).is_none_or(|(first, _)| first == identity) => {
                        open.push(false)
                    }
                    _ => {
                        open.push(true);
                        self.enter_branch();
                    }
                },
                "else" | "elif" | "elifdef" | "elifndef" | "endif" => {
                    let is_branch =
                        open.pop().ok_or_else(|| fault!("`#{name}` has no `#if` in this file").at(place()))?;
                    self.branches.truncate(self.branches.len() - usize::from(is_branch));
                    if name != "endif" {
                        open.push(true);
                        self.enter_branch();
                    }
                }
                "define" => self.define(first_word, identity),
                "undef" => drop(self.defined.remove(first_word)),
                "pragma" if rest == "once" => {
                    self.define(once_guard, identity);
                    self.write(&if is_wrapped { format!("#define {once_guard}\n") } else { String::new() });
                    is_kept = false;
                }
                "include" => {
                    if let Some(header) = self.find(rest, path) {
                        self.file(&header).map_err(|error| error.at(place()))?;
                        is_kept = false;
                    }
                }
                _ => {}
            }
            let tested = rest.split("__has_include").skip(1).filter_map(|after| after.trim_start().strip_prefix('('));
            if tested.into_iter().any(|header| self.find(header.trim_start(), path).is_some()) {
                self.output.warnings.push(fault!("this header exists here, and on the judge it will not").at(place()));
            }
            index += 1;
            if is_kept {
                self.write(line.text);
            }
            // A `#line` inside a branch that is not taken has no effect.
            if let Some(next) = lines.get(index).filter(|_| !is_kept || name.starts_with("el") || name == "endif") {
                self.trace(path, next.number);
            }
        }
        if open.is_empty() {
            Ok(())
        } else {
            Err(fault!("an `#if` has no `#endif`").at(Place::line(path, lines.last().map_or(1, |line| line.number))))
        }
    }

    fn enter_branch(&mut self) {
        self.branch_count += 1;
        self.branches.push(self.branch_count);
    }

    /// The user's file that `"name"` or `<name>` means. Any other header is left for the judge's compiler.
    fn find(&self, spelled: &str, includer: &Path) -> Option<PathBuf> {
        let (name, beside) = match spelled.strip_prefix('"') {
            Some(rest) => (rest.split_once('"')?.0, Some(includer.with_file_name(""))),
            None => (spelled.strip_prefix('<')?.split_once('>')?.0, None),
        };
        beside.iter().chain(self.search).map(|folder| folder.join(name)).find(|path| path.is_file())
    }
}

/// The macro and the number of lines of `#ifndef X`, `#define X`, .., `#endif`, when it has no `#else`.
fn guard_at<'l>(lines: &'l [Line<'_>]) -> Option<(&'l str, usize)> {
    let guard = match lines[0].directive() {
        ("ifndef", name) => name,
        ("if", test) => {
            test.strip_prefix('!')?.trim_start().strip_prefix("defined")?.trim_matches([' ', '\t', '(', ')'])
        }
        _ => return None,
    };
    let next = lines[1..].iter().find(|line| !line.is_blank && line.directive().0 != "pragma")?.directive();
    (next.0 == "define" && next.1.split_whitespace().next() == Some(guard)).then_some(())?;
    let mut depth = 0;
    for (index, line) in lines.iter().enumerate() {
        match line.directive().0 {
            "if" | "ifdef" | "ifndef" => depth += 1,
            "endif" if depth == 1 => return Some((guard, index + 1)),
            "endif" => depth -= 1,
            name if depth == 1 && name.starts_with("el") => return None,
            _ => {}
        }
    }
    None
}
