//! Inlines the user's own headers in place of their `#include`s.
//!
//! `#if`s are left for the judge's preprocessor to evaluate, so a header may have to be inlined more than once. A
//! repeated copy is omitted only where its include guard is certain to be defined.

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};

use super::definitions::{DefinedMacros, Fallback};
use super::lines::{self, LogicalLine, first_word};
use super::output::{ExpandedText, HeaderLayout};
use super::source::CppSource;
use crate::diagnostic::{Diagnostic, Result, fault};
use crate::files;
use crate::platform::paths;

const MAX_DEPTH: usize = 200;
const MAX_BYTES: usize = 32 << 20;
const MAX_INCLUDES: usize = 100_000;

#[derive(Clone, Copy)]
pub struct ExpandOptions<'a> {
    pub search: &'a [PathBuf],
    /// The headers and header folders that the judge provides, which are not inlined.
    pub provided: &'a [String],
    pub layout: HeaderLayout,
    pub guards: Guards,
}

/// How far include guards and `#pragma once` are relied on to omit repeated copies of a header.
#[derive(Clone, Copy, PartialEq)]
pub enum Guards {
    /// Assume that an include guard's macro is defined only by its own header, and that nothing includes the main file.
    Trusted,
    /// Treat include guards as ordinary conditions, which inlines more copies of headers.
    Doubted,
}

#[derive(Default)]
pub struct IncludeExpansion {
    pub output: ExpandedText,
    /// The unexpanded main file, with absolute paths in its `#include`s so that it can be preprocessed in any folder.
    pub original: Vec<u8>,
    /// The main file, followed by each header that was read.
    pub files_read: Vec<PathBuf>,
    /// Maps each header that the judge provides to the local include folder that has a copy of it.
    pub provided: BTreeMap<String, PathBuf>,
    /// A warning for each `__has_include` that is true here and will be false on the judge.
    pub warnings: Vec<Diagnostic>,
}

pub fn expand(main: &CppSource, options: ExpandOptions<'_>) -> Result<IncludeExpansion> {
    if let Some(missing) = options.search.iter().find(|folder| !folder.is_dir()) {
        return Err(fault!("the include folder {} does not exist", paths::shown(missing)));
    }
    let expansion = IncludeExpansion { output: ExpandedText::new(options.layout), ..IncludeExpansion::default() };
    let (definitions, once_guards, open_files) = Default::default();
    let mut expander = IncludeExpander { options, expansion, definitions, once_guards, open_files };
    expander.add_file(main, paths::canonical(&main.path)?)?;
    expander.expansion.output.finish();
    Ok(expander.expansion)
}

struct IncludeExpander<'a> {
    options: ExpandOptions<'a>,
    expansion: IncludeExpansion,
    definitions: DefinedMacros,
    /// For each file, the generated macro that replaces its `#pragma once`.
    once_guards: HashMap<PathBuf, String>,
    open_files: Vec<PathBuf>,
}

struct OpenFile<'s> {
    source: &'s CppSource,
    identity: PathBuf,
    depth: usize,
    /// Whether the file's `#pragma once` has to be rewritten as an `#ifndef` guard around its text.
    is_wrapped: bool,
    conditions: Vec<Condition<'s>>,
}

/// An `#if` whose `#endif` has not been reached yet.
enum Condition<'s> {
    /// An include guard. After its `#endif`, the header's content has been seen, in this copy or in an earlier one.
    Guard,
    /// An `#ifndef X`, `#define X` block. After its `#endif`, `X` is defined whether or not the branch was taken.
    Fallback(&'s str),
    Branch,
}

enum IncludeTarget {
    Own(PathBuf),
    Provided { name: String, folder: PathBuf },
}

impl IncludeExpander<'_> {
    fn once_guard(&mut self, identity: &Path) -> String {
        let count = self.once_guards.len();
        self.once_guards.entry(identity.to_owned()).or_insert_with(|| format!("ARENA_ONCE_{count}")).clone()
    }

    fn add_header(&mut self, path: &Path) -> Result<()> {
        let identity = paths::canonical(path)?;
        let guard = self.once_guard(&identity);
        if self.definitions.is_certain(&guard) {
            return Ok(());
        }
        if self.open_files.iter().filter(|open| **open == identity).count() > 1 {
            return Err(
                fault!("{} includes itself without end", paths::shown(path)).help("start it with `#pragma once`")
            );
        }
        let IncludeExpansion { output, files_read, .. } = &self.expansion;
        if self.open_files.len() > MAX_DEPTH || output.traced.len() > MAX_BYTES || files_read.len() > MAX_INCLUDES {
            return Err(fault!(
                "the includes pass a limit: {MAX_DEPTH} levels, {MAX_INCLUDES} files or {} MiB",
                MAX_BYTES >> 20
            ));
        }
        self.add_file(&CppSource::read(path)?, identity)
    }

    fn add_file(&mut self, source: &CppSource, identity: PathBuf) -> Result<()> {
        let (lines, guard) = (lines::split(&source.text), self.once_guard(&identity));
        let is_wrapped = self.needs_guard_for_once(&lines, &guard);
        if is_wrapped {
            self.expansion.output.add_directive(&format!("ifndef {guard}"));
        }
        let depth = self.open_files.len();
        self.expansion.files_read.push(source.path.clone());
        self.open_files.push(identity.clone());
        let (mut file, mut index) = (OpenFile { source, identity, depth, is_wrapped, conditions: Vec::new() }, 0);
        while let Some(line) = lines.get(index) {
            let count =
                self.add_lines(&mut file, &lines[index..]).map_err(|error| error.at(source.place(line.index)))?;
            if depth == 0 {
                self.add_to_original(&lines[index..index + count], source)?;
            }
            index += count;
        }
        if !file.conditions.is_empty() {
            return Err(fault!("an `#if` has no `#endif`").at(source.place(usize::MAX)));
        }
        self.open_files.pop();
        if is_wrapped {
            self.expansion.output.add_directive("endif");
        }
        Ok(())
    }

    /// Whether a file's `#pragma once` must become an `#ifndef` guard. The pragma can simply be dropped if this is the
    /// file's first copy, and no `#if` may skip it.
    fn needs_guard_for_once(&self, lines: &[LogicalLine<'_>], guard: &str) -> bool {
        let is_once = |line: &LogicalLine<'_>| line.pragma().is_some_and(|(words, _)| words == "once");
        let Some(once) = lines.iter().position(is_once) else { return false };
        self.options.guards == Guards::Doubted
            || self.definitions.is_in_branch()
            || self.definitions.first_file_to_define(guard).is_some()
            || lines[..once].iter().any(|line| line.directive().0.starts_with("if"))
    }

    /// Expands the first of `lines`, or drops a whole `#ifndef` block that is certain to be skipped. Returns the number
    /// of lines consumed.
    fn add_lines<'s>(&mut self, file: &mut OpenFile<'s>, lines: &'s [LogicalLine<'_>]) -> Result<usize> {
        let (line, (name, rest)) = (&lines[0], lines[0].directive());
        match name {
            "if" | "ifdef" | "ifndef" => match Fallback::at_start_of(lines) {
                Some(block) if self.definitions.is_certain(block.name) => return Ok(block.line_count),
                block => self.open_condition(file, block),
            },
            "else" | "elif" | "elifdef" | "elifndef" => {
                self.close_condition(file, name)?;
                self.open_condition(file, None);
            }
            "endif" => self.close_condition(file, name)?,
            "define" => self.definitions.define(first_word(rest).0, &file.identity),
            "undef" => self.definitions.forget(first_word(rest).0),
            "include" => match self.find(rest, &file.source.path) {
                Some(IncludeTarget::Own(path)) => return self.add_header(&path).map(|()| 1),
                Some(IncludeTarget::Provided { name, folder }) => self.expansion.provided.extend([(name, folder)]),
                None => {}
            },
            _ => {}
        }
        self.warn_of_tests_for_headers(file.source, line);
        let mut kept = &line.tokens[..];
        match line.pragma() {
            Some((words, after)) if words == "once" => {
                let guard = self.once_guard(&file.identity);
                self.definitions.define(&guard, &file.identity);
                if file.is_wrapped {
                    self.expansion.output.add_directive(&format!("define {guard}"));
                }
                kept = after;
            }
            // `#pragma pop_macro` restores an earlier state of the macro, in which it may be undefined.
            Some((words, _)) if words.starts_with("pop_macro") => {
                self.definitions.forget(words.split('"').nth(1).unwrap_or_default());
            }
            _ => {}
        }
        if !kept.is_empty() {
            self.expansion.output.add(file.source, line, kept, file.depth);
        }
        Ok(1)
    }

    fn open_condition<'s>(&mut self, file: &mut OpenFile<'s>, block: Option<Fallback<'s>>) {
        let is_guard = |block: &Fallback<'_>| {
            let is_own = self.definitions.first_file_to_define(block.name).is_none_or(|first| first == file.identity);
            block.looks_like_guard && is_own && file.depth > 0 && self.options.guards == Guards::Trusted
        };
        if block.as_ref().is_some_and(is_guard) {
            return file.conditions.push(Condition::Guard);
        }
        self.definitions.enter_branch();
        file.conditions.push(block.map_or(Condition::Branch, |block| Condition::Fallback(block.name)));
    }

    fn close_condition(&mut self, file: &mut OpenFile<'_>, directive: &str) -> Result<()> {
        match file.conditions.pop().ok_or_else(|| fault!("`#{directive}` has no `#if` in this file"))? {
            Condition::Guard => {}
            Condition::Fallback(name) if self.definitions.is_certain(name) => {
                self.definitions.leave_branch();
                self.definitions.define(name, &file.identity);
            }
            Condition::Fallback(_) | Condition::Branch => self.definitions.leave_branch(),
        }
        Ok(())
    }

    fn warn_of_tests_for_headers(&mut self, source: &CppSource, line: &LogicalLine<'_>) {
        let tests = line.directive().1.split("__has_include").skip(1);
        let mut headers = tests.filter_map(|after| after.trim_start().strip_prefix('('));
        if headers.any(|header| matches!(self.find(header.trim_start(), &source.path), Some(IncludeTarget::Own(_)))) {
            let warning = fault!("this header exists here, and on the judge it will not");
            self.expansion.warnings.push(warning.at(source.place(line.index)));
        }
    }

    fn add_to_original(&mut self, lines: &[LogicalLine<'_>], source: &CppSource) -> Result<()> {
        for line in lines {
            let (name, rest) = line.directive();
            let text = match (name == "include").then(|| self.find(rest, &source.path)).flatten() {
                Some(IncludeTarget::Own(path)) => {
                    let (path, line_ends) = (std::path::absolute(path)?, b"\n".repeat(lines::line_ends(&line.tokens)));
                    [b"#include \"", path.as_os_str().as_encoded_bytes(), b"\"", &line_ends].concat()
                }
                _ if name == "line" => b"\n".to_vec(),
                _ => line.tokens.iter().flat_map(|token| token.text).copied().collect(),
            };
            self.expansion.original.extend(text);
        }
        Ok(())
    }

    /// Resolves an `#include`'s `"name"` or `<name>` to a file beside the includer or in the user's include folders.
    /// Returns `None` for any other header, which is left to the judge's compiler.
    fn find(&self, spelled: &str, includer: &Path) -> Option<IncludeTarget> {
        let (name, beside) = match spelled.strip_prefix('"') {
            Some(rest) => (rest.split_once('"')?.0, Some(includer.with_file_name(""))),
            None => (spelled.strip_prefix('<')?.split_once('>')?.0, None),
        };
        if let Some(path) = beside.map(|folder| folder.join(name)).filter(|path| files::is_file(path)) {
            return Some(IncludeTarget::Own(path));
        }
        let folder = self.options.search.iter().find(|folder| files::is_file(&folder.join(name)))?;
        if self.options.provided.iter().any(|provided| Path::new(name).starts_with(provided)) {
            return Some(IncludeTarget::Provided { name: name.to_owned(), folder: folder.clone() });
        }
        Some(IncludeTarget::Own(folder.join(name)))
    }
}
