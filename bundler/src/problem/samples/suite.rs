//! cargo-compete's `testcases/NAME.yml`.

use std::path::{Path, PathBuf};

use super::yaml::{self, Node};
use crate::diagnostic::{Diagnostic, Result};
use crate::files;
use crate::problem::cases::Case;
use crate::problem::comparison::Reading;
use crate::problem::value::Value;

const SUITE_KEYS: [&str; 5] = ["type", "timelimit", "match", "cases", "extend"];
const CASE_KEYS: [&str; 5] = ["name", "in", "out", "timelimit", "match"];

#[derive(Default)]
pub struct Suite {
    pub path: PathBuf,
    pub cases: Vec<Case>,
    /// Inputs in files of their own, each with its answer if there is one.
    pub pairs: Vec<(PathBuf, Option<PathBuf>)>,
    pub seconds: Option<f64>,
    pub reading: Option<Reading>,
    pub tolerance: Option<f64>,
    pub is_interactive: bool,
    /// One for each thing that it asks for and does not get.
    pub warnings: Vec<Diagnostic>,
}

impl Suite {
    pub fn read(path: &Path) -> Result<Self> {
        let mut suite = Self { path: path.to_owned(), ..Self::default() };
        let read = yaml::parse(path, &files::read_text(path)?).and_then(|root| suite.fill(&root));
        read.map_err(|error| error.help("fix this test suite, or set `cases` in the metadata to a folder of cases"))?;
        Ok(suite)
    }

    fn fill(&mut self, root: &Node) -> Result<()> {
        expect_table(root, &SUITE_KEYS)?;
        self.is_interactive = root.get("type").map(Node::text).transpose()? == Some("Interactive");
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

    fn read_comparison(&mut self, rule: &Node) -> Result<()> {
        if let Some(errors) = rule.get("Float") {
            // Here one tolerance is both absolute and relative, so it has to be the tighter.
            for error in ["absolute_error", "relative_error"].into_iter().filter_map(|key| errors.get(key)) {
                let read = error.text()?.parse().ok().filter(|tolerance| (0.0..=1.0).contains(tolerance));
                let read: f64 = read.ok_or_else(|| error.error("expected a number from 0 to 1"))?;
                self.tolerance = Some(self.tolerance.map_or(read, |other| other.min(read)));
            }
            self.reading = Some(Reading::Words);
        } else if rule.get("Checker").is_some() {
            self.warnings.push(rule.error("this checker is not run").help("name it as `checker` in the metadata"));
        } else {
            self.reading = Some(match rule.text()? {
                "Exact" | "Lines" => Reading::Lines,
                "SplitWhitespace" => Reading::Words,
                _ => return Err(rule.error("expected `Exact`, `Lines`, `SplitWhitespace`, `Float` or `Checker`")),
            });
        }
        Ok(())
    }

    fn read_case(&mut self, case: &Node) -> Result<()> {
        expect_table(case, &CASE_KEYS)?;
        if let Some(own) = case.get("timelimit").or(case.get("match")) {
            self.warnings.push(own.error("a case's own `timelimit` and `match` are not used"));
        }
        let answer = case.get("out");
        self.cases.push(Case {
            args: vec![Value::Text(case.text_at("in")?.into())],
            expected: answer.map(Node::text).transpose()?.map(|text| Value::Text(text.into())),
            place: case.place.clone(),
            answer_place: answer.map(|answer| answer.place.clone()),
        });
        Ok(())
    }

    /// An input and its answer have the same stem.
    fn read_pairs(&mut self, entry: &Node) -> Result<()> {
        let folder = path_clean::clean(self.path.with_file_name("").join(entry.text_at("path")?));
        let matching = |key: &str| {
            let pattern = entry.text_at(key)?.trim_start_matches('/');
            crate::reads::note(&folder.join(pattern).with_file_name(""));
            let found = glob::glob(&format!("{}/{pattern}", glob::Pattern::escape(&folder.to_string_lossy())));
            let found = found.map_err(|error| entry.error(format!("`{key}` is not a pattern: {error}")))?;
            Result::<Vec<PathBuf>>::Ok(found.flatten().collect())
        };
        let answers = matching("out")?;
        for input in matching("in")? {
            let answer = answers.iter().find(|answer| answer.file_stem() == input.file_stem()).cloned();
            self.pairs.push((input, answer));
        }
        Ok(())
    }
}

/// A misspelt `out` would leave a case with no answer to fail.
fn expect_table(node: &Node, keys: &[&str]) -> Result<()> {
    let expected = || format!("expected one of the keys {}", keys.join(", "));
    let yaml::Value::Table(entries) = &node.value else { return Err(node.error(expected())) };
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

/// Of a time such as `2s`, `2s 500ms` or `1m`.
fn seconds_in(node: &Node) -> Result<f64> {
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
    if crate::problem::Limits::SECONDS.contains(&total) { Ok(total) } else { Err(unreadable()) }
}
