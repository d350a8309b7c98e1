//! Adapts a C++ file for a judge that calls a class: removes its `main`, and finds the macros that would alter the
//! judge's call.

use std::collections::BTreeSet;
use std::ops::Range;
use std::path::Path;

use rustc_hash::FxHashMap;

use super::declarations::{Code, CppDeclaration};
use super::lines::{self, LogicalLine, first_word};
use super::source::CppSource;
use super::tokens::CppTokenKind;
use crate::diagnostic::Result;
use crate::text::WordSet;
use crate::text::wording::counted;

/// The keywords and identifiers that the generated call of a class may use, besides the names of the class and its
/// method.
pub static WORDS_OF_THE_CALL: WordSet = WordSet::new(
    "assign auto bool char class const data delete double for if int long new resize return size static_cast std \
    string template unsigned vector void",
);

/// The class that the judge calls, and the method if it is known.
#[derive(Clone, Copy)]
pub struct EntryClass<'a> {
    pub class: &'a str,
    pub method: Option<&'a str>,
}

impl EntryClass<'_> {
    fn is_named(self, name: &str) -> bool {
        name == self.class || Some(name) == self.method
    }
}

/// Finds the class that `file` defines and is named after, such as `Wheel` in `Wheel.cpp`, `Wheel2.cpp` or
/// `srm100_wheel.cpp`.
pub fn class_named_like(file: &Path) -> Result<Option<String>> {
    let plain = |name: &str| name.trim_end_matches(|c: char| c.is_ascii_digit()).to_lowercase();
    let stem = file.file_stem().unwrap_or_default().to_string_lossy();
    let parts: Vec<String> = stem.split(|c: char| !c.is_alphanumeric()).chain([&*stem]).map(plain).collect();
    let mut source = CppSource::read(file)?;
    source.cut_marked_blocks();
    let declarations = Code::of(&lines::split(&source.text)).declarations();
    let classes = declarations.iter().filter(|declaration| !declaration.members.is_empty());
    let mut names = classes.filter_map(|class| Some(String::from_utf8_lossy(class.names.first()?).into_owned()));
    Ok(names.find(|name| parts.contains(&plain(name))))
}

/// Removes `main`, and the functions that only `main` uses. Returns a note for the user if the file had a `main`.
pub fn remove_main(source: &mut CppSource, entry: EntryClass<'_>) -> Option<String> {
    let lines = lines::split(&source.text);
    let code = Code::of(&lines);
    let declarations = code.declarations();
    let tests = only_used_by_main(&lines, &code, &declarations, entry);
    let place = source.place_of_byte(code.tokens[tests.first()?.span.start].offset);
    let others = match tests.iter().filter(|test| test.names != [b"main"]).count() {
        0 => String::new(),
        count => format!(", and {} that only it uses", counted(count, "function")),
    };
    let directives: Vec<_> = lines.iter().filter(|line| line.is_directive()).map(LogicalLine::byte_range).collect();
    let mut ranges = Vec::new();
    for CppDeclaration { span, .. } in tests {
        let bytes = code.tokens[span.start].offset..code.tokens[span.end - 1].end();
        ranges.extend(between_directives(with_blank_lines(&source.text, bytes), &directives));
    }
    source.remove(&ranges);
    Some(format!("left out `main` at {place}{others}, since the judge calls the class"))
}

/// Returns the definition of `main`, followed by those of the functions that nothing else uses.
fn only_used_by_main<'d, 't>(
    lines: &[LogicalLine<'t>],
    code: &Code<'t>,
    declarations: &'d [CppDeclaration<'t>],
    entry: EntryClass<'_>,
) -> Vec<&'d CppDeclaration<'t>> {
    let mut functions: FxHashMap<&[u8], Vec<&CppDeclaration<'_>>> = FxHashMap::default();
    for function in declarations.iter().filter(|declaration| declaration.is_function_with_body) {
        // These functions may be called through argument-dependent lookup without being named in the user's code, as
        // `std::sort` calls `swap`.
        let is_hook = |name: &[u8]| matches!(name, b"swap" | b"begin" | b"end" | b"get");
        match function.names[..] {
            [name] if !is_hook(name) && !entry.is_named(&String::from_utf8_lossy(name)) => {
                functions.entry(name).or_default().push(function);
            }
            _ => {}
        }
    }
    // For each name, count the mentions outside that function's own definitions and outside the removed functions.
    let mut mentions: FxHashMap<&[u8], usize> = FxHashMap::default();
    for word in lines.iter().flat_map(LogicalLine::code).filter(|token| token.kind == CppTokenKind::Word) {
        *mentions.entry(word.text).or_default() += 1;
    }
    for (name, overloads) in &functions {
        let own = overloads.iter().flat_map(|function| code.words(function.span.clone())).filter(|word| word == name);
        *mentions.entry(name).or_default() -= own.count();
    }
    let (mut removed, mut next) = (functions.remove(&b"main"[..]).unwrap_or_default(), 0);
    // A macro that pastes tokens, such as `#define RUN(n) test##n()`, may call any function, so only `main` is removed.
    if lines.iter().flat_map(LogicalLine::code).any(|token| token.text == b"##") {
        return removed;
    }
    while let Some(function) = removed.get(next) {
        for word in code.words(function.span.clone()) {
            let left = mentions.entry(word).or_default();
            *left = left.saturating_sub(1);
            if *left == 0 {
                removed.extend(functions.remove(word).unwrap_or_default());
            }
        }
        next += 1;
    }
    removed
}

/// Widens a byte range to cover the blank lines before it, and the rest of its last line if that is blank.
fn with_blank_lines(text: &[u8], bytes: Range<usize>) -> Range<usize> {
    let before = text[..bytes.start].trim_ascii_end().len();
    let Some(line_end) = memchr::memchr(b'\n', &text[before..bytes.start]) else { return bytes };
    let rest = text[bytes.end..].split_inclusive(|&byte| byte == b'\n').next().unwrap_or_default();
    before + line_end + 1..bytes.end + if rest.trim_ascii().is_empty() { rest.len() } else { 0 }
}

/// Splits a byte range that is to be deleted into the pieces between preprocessor directives. The directives are kept,
/// since an `#if` inside the range may have its `#endif` outside.
fn between_directives(mut bytes: Range<usize>, directives: &[Range<usize>]) -> Vec<Range<usize>> {
    let first = directives.partition_point(|directive| directive.start < bytes.start);
    let (mut pieces, end) = (Vec::new(), bytes.end);
    for directive in directives[first..].iter().take_while(|directive| directive.end <= end) {
        // Keep the newline before the directive, so that the directive still starts a line.
        pieces.push(bytes.start..directive.start.saturating_sub(1).max(bytes.start));
        bytes.start = directive.end;
    }
    pieces.push(bytes);
    pieces
}

/// Returns the macros that a submission may leave defined and that would alter the generated call appended to it, as
/// `#define int long long` would.
pub fn macros_in_the_way(text: &[u8], entry: EntryClass<'_>) -> BTreeSet<String> {
    let (mut macros, mut depth) = (BTreeSet::new(), 0usize);
    for line in lines::split(text) {
        let (directive, name) = (line.directive().0, first_word(line.directive().1).0);
        match directive {
            "if" | "ifdef" | "ifndef" => depth += 1,
            "endif" => depth = depth.saturating_sub(1),
            "define" if WORDS_OF_THE_CALL.has(name) && !entry.is_named(name) => {
                macros.insert(name.to_owned());
            }
            "undef" if depth == 0 => {
                macros.remove(name);
            }
            _ => {}
        }
    }
    macros
}
