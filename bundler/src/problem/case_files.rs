//! Finds, reads and writes saved test cases: files of examples in TopCoder's syntax, or pairs of `NAME.in` and
//! `NAME.out`.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use encoding_rs::{Encoding, UTF_8};

use super::Problem;
use super::cases::{Case, Prose, example_text, read_examples};
use super::signature::Signature;
use super::value::Value;
use crate::diagnostic::{Result, SourceLocation, fault};
use crate::files::{self, journal};
use crate::platform::paths;
use crate::text::encoding;

/// The default folder of a problem's saved cases. The metadata can name another.
pub const CASES: &str = "tests/cases";

pub struct CaseFiles<'a> {
    used: Vec<CaseFile<'a>>,
    /// The entries of the case folders that are not read as cases, except hidden files.
    pub unused: Vec<PathBuf>,
}

enum CaseFile<'a> {
    Examples(PathBuf, &'a Signature),
    Pair {
        input: PathBuf,
        output: Option<PathBuf>,
    },
    /// Cases that are already in memory, because they were written inline in a cargo-compete test suite.
    Read(&'a [Case]),
}

impl<'a> CaseFiles<'a> {
    /// Lists all of a problem's case files: first the samples that other tools saved, then the problem's own.
    pub fn of(problem: &'a Problem) -> Result<Self> {
        let mut all = Self { used: Vec::new(), unused: Vec::new() };
        if let Some(suite) = &problem.samples.suite {
            all.used.push(CaseFile::Read(&suite.cases));
            all.used.extend(suite.pairs.iter().cloned().map(|(input, output)| CaseFile::Pair { input, output }));
        }
        for path in problem.samples.folders.iter().chain([&problem.cases]) {
            let Self { used, unused } = Self::list(path, problem.signature())?;
            all.used.extend(used);
            all.unused.extend(unused);
        }
        // Do not report the problem's own case folder or Cargo's `.rs` tests as unused. Both show up when another tool
        // keeps its samples directly in `tests`.
        all.unused.retain(|path| !problem.cases.starts_with(path) && path.extension() != Some("rs".as_ref()));
        Ok(all)
    }

    /// Lists the case files at `path`, which is a file or a folder. A path that does not exist holds no cases.
    pub fn list(path: &Path, signature: Option<&'a Signature>) -> Result<Self> {
        journal::note(path);
        let mut entries = files::list(path);
        entries.retain(|entry| !paths::is_hidden(entry));
        entries.sort_by_cached_key(|entry| (natural_sort_key(&stem_and_extension(entry).0), is_from_notepad(entry)));
        match signature {
            Some(signature) => {
                let is_examples =
                    |entry: &PathBuf| entry.is_file() && file_name(entry).to_lowercase().ends_with(".txt");
                let (mut used, unused): (Vec<_>, Vec<_>) = entries.into_iter().partition(is_examples);
                used.extend(path.is_file().then(|| path.to_owned()));
                Ok(Self { used: used.into_iter().map(|file| CaseFile::Examples(file, signature)).collect(), unused })
            }
            None if path.is_file() => {
                Err(fault!("{} is a file", paths::shown(path)).help("set `cases` to a folder of NAME.in and NAME.out"))
            }
            None => Self::of_pairs(entries),
        }
    }

    fn of_pairs(entries: Vec<PathBuf>) -> Result<Self> {
        let (mut inputs, mut outputs, mut unused) = (Vec::new(), BTreeMap::new(), Vec::new());
        for entry in entries {
            let (stem, extension) = stem_and_extension(&entry);
            match extension.as_str() {
                "in" if entry.is_file() => inputs.push((stem, entry)),
                "out" | "ans" if is_from_notepad(&entry) && outputs.contains_key(&stem) => unused.push(entry),
                "out" | "ans" if entry.is_file() => {
                    if let Some(other) = outputs.insert(stem, entry.clone()) {
                        let (one, other) = (paths::shown(&entry), paths::shown(&other));
                        return Err(fault!("{other} and {one} are answers to the same case").help("keep one of them"));
                    }
                }
                _ => unused.push(entry),
            }
        }
        let used =
            inputs.into_iter().map(|(stem, input)| CaseFile::Pair { input, output: outputs.remove(&stem) }).collect();
        // An answer with no input is an error, unless it has an extra `.txt`, as `1.out.txt` does. That is accepted as
        // an answer only because Notepad adds the suffix. Alone it may be any text, so it is just listed as unused.
        let (notes, alone): (Vec<_>, Vec<_>) = outputs.into_values().partition(|output| is_from_notepad(output));
        unused.extend(notes);
        match alone.first() {
            Some(alone) => {
                Err(fault!("{} has no input", paths::shown(alone)).help("add the .in file of the same name"))
            }
            None => Ok(Self { used, unused }),
        }
    }

    /// Iterates over all the cases, reading each file only when the iterator reaches it.
    pub fn cases(&self) -> impl Iterator<Item = Result<Case>> {
        self.used.iter().flat_map(|file| match file.read() {
            Ok(cases) => cases.into_iter().map(Ok).collect(),
            Err(error) => vec![Err(error)],
        })
    }

    /// Finds a saved case whose input is `args`, preferring one that has an expected answer.
    pub fn find(&self, args: &[Value]) -> Result<Option<Case>> {
        let mut found = None;
        for case in self.cases() {
            match case? {
                case if case.args != args => {}
                case if case.expected.is_some() => return Ok(Some(case)),
                case => found = found.or(Some(case)),
            }
        }
        Ok(found)
    }
}

impl CaseFile<'_> {
    fn read(&self) -> Result<Vec<Case>> {
        let (input, output) = match self {
            Self::Examples(file, signature) => {
                return read_examples(&files::read_text(file)?, file, signature, Prose::Suspect);
            }
            Self::Read(cases) => return Ok(cases.to_vec()),
            Self::Pair { input, output } => (input, output),
        };
        let (text, expected) = (files::read_text(input)?, output.as_deref().map(files::read_text).transpose()?);
        // A new project starts with an empty input and answer as a placeholder, which is not a case.
        if text.trim().is_empty() && expected.as_ref().is_none_or(|expected| expected.trim().is_empty()) {
            return Ok(Vec::new());
        }
        let expected = expected.map(|expected| Value::Text(expected.into()));
        let answer_place = output.as_ref().map(|output| SourceLocation::line(output, 1));
        Ok(vec![Case {
            args: vec![Value::Text(text.into())],
            expected,
            place: SourceLocation::line(input, 1),
            answer_place,
        }])
    }
}

pub fn is_input(path: &Path) -> bool {
    stem_and_extension(path).1 == "in"
}

fn file_name(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().into_owned()
}

/// Splits a file stem into its name and its trailing number, so that `case2` sorts before `case10`.
fn natural_sort_key(stem: &str) -> (String, Option<u64>) {
    let name = stem.trim_end_matches(|c: char| c.is_ascii_digit());
    (name.to_owned(), stem[name.len()..].parse().ok())
}

/// Returns whether a file name ends in `.txt`, which Notepad appends on saving: `1.in` becomes `1.in.txt`.
fn is_from_notepad(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("txt"))
}

/// Splits a file name into its stem and its lower-case extension, ignoring a final `.txt`.
fn stem_and_extension(path: &Path) -> (String, String) {
    let name = file_name(&if is_from_notepad(path) { path.with_extension("") } else { path.to_owned() });
    let (stem, extension) = name.rsplit_once('.').unwrap_or((&name, ""));
    (stem.to_owned(), extension.to_lowercase())
}

/// Saves a new case in the file or folder at `path`, and returns the file that holds it.
pub fn save(path: &Path, signature: Option<&Signature>, args: &[Value], expected: Option<&Value>) -> Result<PathBuf> {
    match signature {
        Some(signature) => save_example(path, signature, args, expected),
        None => save_pair(path, args, expected),
    }
}

/// Yields the stems `PREFIX-1`, `PREFIX-2` and so on, skipping any that a file in `folder` already has.
pub fn unused_stems(folder: &Path, prefix: &str) -> impl Iterator<Item = String> {
    let existing: Vec<String> = files::list(folder).iter().map(|entry| stem_and_extension(entry).0).collect();
    (1..).map(move |number| format!("{prefix}-{number}")).filter(move |stem| !existing.contains(stem))
}

fn save_pair(folder: &Path, args: &[Value], expected: Option<&Value>) -> Result<PathBuf> {
    let stem = unused_stems(folder, "found").next().unwrap_or_default();
    let input = folder.join(stem).with_extension("in");
    for (file, content) in [(input.clone(), args.first()), (input.with_extension("out"), expected)] {
        if let Some(Value::Text(bytes)) = content {
            files::write_atomic(&file, bytes)?;
        }
    }
    Ok(input)
}

/// Appends an example to a case file, keeping the file's encoding and line endings, and returns the file's path.
fn save_example(path: &Path, signature: &Signature, args: &[Value], expected: Option<&Value>) -> Result<PathBuf> {
    let is_file = path.is_file() || (!path.exists() && path.extension().is_some());
    let file = if is_file { path.to_owned() } else { path.join("found.txt") };
    let mut content = if file.exists() { files::read_bytes(&file)? } else { Vec::new() };
    let before = files::to_text(&content, &paths::shown(&file))?;
    let example = example_text(read_examples(&before, &file, signature, Prose::Suspect)?.len(), args, expected);
    let gap = match before.chars().next_back() {
        None => "",
        Some('\n') => "\n",
        Some(_) => "\n\n",
    };
    let line_end = if content.contains(&b'\r') { "\r\n" } else { "\n" };
    let encoding = Encoding::for_bom(&content).map_or(UTF_8, |(encoding, _)| encoding);
    content.extend(encoding::encode(&format!("{gap}{example}").replace('\n', line_end), encoding));
    files::write_atomic(&file, content)?;
    Ok(file)
}
