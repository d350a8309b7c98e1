//! Reads the test suites that cargo-compete saves as `testcases/NAME.yml`.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use ignore::WalkBuilder;
use ignore::overrides::OverrideBuilder;

use super::yaml::{self, YamlNode, YamlValue};
use crate::diagnostic::{Diagnostic, Result};
use crate::files::{self, journal};
use crate::platform::paths;
use crate::problem::Limits;
use crate::problem::cases::Case;
use crate::problem::comparison::CompareMode;
use crate::problem::value::Value;

const SUITE_KEYS: [&str; 5] = ["type", "timelimit", "match", "cases", "extend"];
const CASE_KEYS: [&str; 5] = ["name", "in", "out", "timelimit", "match"];

#[derive(Default)]
pub struct Suite {
    pub path: PathBuf,
    pub cases: Vec<Case>,
    /// The cases that are kept in separate files: each input's path, and its answer's if there is one.
    pub pairs: Vec<(PathBuf, Option<PathBuf>)>,
    pub seconds: Option<f64>,
    pub reading: Option<CompareMode>,
    pub tolerance: Option<f64>,
    pub is_interactive: bool,
    /// A warning for each feature that the suite uses and this tool does not support.
    pub warnings: Vec<Diagnostic>,
}

impl Suite {
    pub fn read(path: &Path) -> Result<Self> {
        let mut suite = Self { path: path.to_owned(), ..Self::default() };
        let read = yaml::parse(path, &files::read_text(path)?).and_then(|root| suite.fill(&root));
        read.map_err(|error| error.help("fix this test suite, or set `cases` in the metadata to a folder of cases"))?;
        Ok(suite)
    }

    fn fill(&mut self, root: &YamlNode) -> Result<()> {
        expect_table(root, &SUITE_KEYS)?;
        self.is_interactive = root.get("type").map(YamlNode::text).transpose()? == Some("Interactive");
        self.seconds = root.get("timelimit").map(seconds_in).transpose()?;
        if let Some(rule) = root.get("match") {
            self.read_comparison(rule)?;
        }
        for case in root.list_at("cases")? {
            self.read_case(case)?;
        }
        for more in root.list_at("extend")? {
            match more.text_at("type")? {
                "Text" => self.read_pairs(more)?,
                kind => self.warnings.push(more.error(format!("the cases of `{kind}` are not run"))),
            }
        }
        Ok(())
    }

    fn read_comparison(&mut self, rule: &YamlNode) -> Result<()> {
        if let Some(errors) = rule.get("Float") {
            // This tool uses one tolerance for both absolute and relative error, so take the tighter of the two.
            for error in ["absolute_error", "relative_error"].into_iter().filter_map(|key| errors.get(key)) {
                let read = error.text()?.parse().ok().filter(|tolerance| (0.0..=1.0).contains(tolerance));
                let read: f64 = read.ok_or_else(|| error.error("expected a number from 0 to 1"))?;
                self.tolerance = Some(self.tolerance.map_or(read, |other| other.min(read)));
            }
            self.reading = Some(CompareMode::Words);
        } else if rule.get("Checker").is_some() {
            self.warnings.push(rule.error("this checker is not run").help("name it as `checker` in the metadata"));
        } else {
            self.reading = Some(match rule.text()? {
                "Exact" | "Lines" => CompareMode::Lines,
                "SplitWhitespace" => CompareMode::Words,
                _ => return Err(rule.error("expected `Exact`, `Lines`, `SplitWhitespace`, `Float` or `Checker`")),
            });
        }
        Ok(())
    }

    fn read_case(&mut self, case: &YamlNode) -> Result<()> {
        expect_table(case, &CASE_KEYS)?;
        if let Some(own) = case.get("timelimit").or(case.get("match")) {
            self.warnings.push(own.error("a case's own `timelimit` and `match` are not used"));
        }
        let answer = case.get("out");
        self.cases.push(Case {
            args: vec![Value::Text(case.text_at("in")?.into())],
            expected: answer.map(YamlNode::text).transpose()?.map(|text| Value::Text(text.into())),
            place: case.place.clone(),
            answer_place: answer.map(|answer| answer.place.clone()),
        });
        Ok(())
    }

    /// Pairs up the input and answer files that an `extend` entry matches. They pair by file stem and, if several
    /// answers share a stem, by folder too.
    fn read_pairs(&mut self, entry: &YamlNode) -> Result<()> {
        let folder = path_clean::clean(self.path.with_file_name("").join(entry.text_at("path")?));
        let mut answers: BTreeMap<OsString, Vec<PathBuf>> = BTreeMap::new();
        for answer in files_matching(&folder, entry, "out")? {
            answers.entry(answer.file_stem().unwrap_or_default().to_owned()).or_default().push(answer);
        }
        let mut unpaired: BTreeSet<&PathBuf> = answers.values().flatten().collect();
        for input in files_matching(&folder, entry, "in")? {
            let candidates = answers.get(input.file_stem().unwrap_or_default()).map_or(&[][..], Vec::as_slice);
            let answer = match candidates {
                [] | [_] => candidates.first(),
                _ => candidates.iter().find(|answer| answer.parent() == input.parent()),
            };
            let is_taken = answer.is_some_and(|answer| !unpaired.remove(answer));
            if is_taken || (answer.is_none() && !candidates.is_empty()) {
                let input = paths::shown(&input);
                return Err(
                    entry.error(format!("{input} shares its name with another case, so its answer is in doubt"))
                );
            }
            self.pairs.push((input, answer.cloned()));
        }
        match unpaired.first() {
            Some(answer) => Err(entry.error(format!("{} has no input that `in` matches", paths::shown(answer)))),
            None => Ok(()),
        }
    }
}

/// Lists the files in `folder` that match the glob under `key`. The glob is read like a line of `.gitignore`, so one
/// with no slash matches at any depth.
fn files_matching(folder: &Path, entry: &YamlNode, key: &str) -> Result<Vec<PathBuf>> {
    let (mut patterns, text) = (OverrideBuilder::new(folder), entry.text_at(key)?);
    let pattern = patterns.add(text.strip_prefix('.').filter(|rest| rest.starts_with('/')).unwrap_or(text));
    let pattern = pattern.and_then(|patterns| patterns.build());
    let pattern = pattern.map_err(|error| entry.error(format!("`{key}` is not a pattern: {error}")))?;
    journal::note(folder);
    if !folder.exists() {
        return Ok(Vec::new());
    }
    let mut found = Vec::new();
    let mut walk = WalkBuilder::new(folder);
    for file in walk.standard_filters(false).follow_links(true).overrides(pattern).sort_by_file_path(Ord::cmp).build() {
        let path = file.map_err(|error| entry.error(format!("cannot list these cases: {error}")))?.into_path();
        if path.is_dir() { journal::note(&path) } else { found.push(path) }
    }
    Ok(found)
}

/// Checks that `node` is a table with only these keys, each at most once. Otherwise a misspelt `out` would leave a case
/// with no expected answer, and it could never fail.
fn expect_table(node: &YamlNode, keys: &[&str]) -> Result<()> {
    let expected = || format!("expected one of the keys {}", keys.join(", "));
    let YamlValue::Table(entries) = &node.value else { return Err(node.error(expected())) };
    for (index, (key, _)) in entries.iter().enumerate() {
        let name = key.text()?;
        if !keys.contains(&name) {
            return Err(key.error(expected()));
        }
        if entries[..index].iter().any(|(earlier, _)| earlier.text().is_ok_and(|earlier| earlier == name)) {
            return Err(key.error(format!("`{name}` is given twice")));
        }
    }
    Ok(())
}

/// Parses a duration such as `2s`, `2s 500ms` or `1m` into seconds.
fn seconds_in(node: &YamlNode) -> Result<f64> {
    let unreadable = || node.error("expected a time of up to ten minutes, such as `2s` or `2s 500ms`");
    let (mut rest, mut total) = (node.text()?.trim(), 0.0);
    while !rest.is_empty() {
        let (number, after) = rest.split_at(rest.find(char::is_alphabetic).ok_or_else(unreadable)?);
        let (unit, after) = after.split_at(after.find(|c: char| !c.is_alphabetic()).unwrap_or(after.len()));
        let scale = match unit {
            "ms" | "msec" => 0.001,
            "s" | "sec" | "secs" | "second" | "seconds" => 1.0,
            "m" | "min" | "minute" | "minutes" => 60.0,
            _ => return Err(unreadable()),
        };
        total += scale * number.trim().parse::<f64>().map_err(|_| unreadable())?;
        rest = after;
    }
    if Limits::SECONDS.contains(&total) { Ok(total) } else { Err(unreadable()) }
}
