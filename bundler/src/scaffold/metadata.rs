//! Generates a new problem's `[package.metadata.arena]` table. All text from outside is quoted by the TOML library, so
//! it cannot inject keys.

use toml_edit::{Key, Value};

use super::blueprint::Blueprint;
use super::{Languages, ProblemSpec, class_code};
use crate::problem::Limits;
use crate::problem::case_files::CASES;
use crate::problem::signature::Scalar;
use crate::problem::statement::ClassStatement;
use crate::problem::task::{Streams, Task};
use crate::text::WordSet;

/// The metadata keys that are never copied from a template, because its values could only describe another problem.
static NOT_INHERITED: WordSet = WordSet::new(
    "name title url class method returns params require function unread cpp derive-cpp cases dist interactive",
);
/// The metadata keys that are copied from a template only to a standard-input problem that is not interactive.
static OF_PLAIN_PROGRAMS: WordSet = WordSet::new("compare input-file output-file");

/// Builds the text of a TOML table. If a key is set twice, the first value wins.
#[derive(Default)]
struct TableWriter {
    keys: Vec<String>,
    text: String,
}

impl TableWriter {
    fn has(&self, key: &str) -> bool {
        self.keys.iter().any(|known| known == key)
    }

    /// Adds `key = value` unless the key is set already. `value` is in TOML syntax, and may end in a comment.
    fn set(&mut self, key: &str, value: impl std::fmt::Display) {
        if !self.has(key) {
            self.keys.push(key.into());
            self.text += &format!("{} = {value}\n", Key::new(key));
        }
    }

    fn set_text(&mut self, key: &str, text: impl AsRef<str>) {
        self.set(key, Value::from(text.as_ref()));
    }

    /// Sets `key` to an array with one entry on each line. An empty array is left out.
    fn set_list(&mut self, key: &str, entries: &[String]) {
        if !entries.is_empty() {
            let lines: String = entries.iter().map(|entry| format!("    {},\n", Value::from(entry))).collect();
            self.set(key, format!("[\n{lines}]"));
        }
    }

    fn set_limits(&mut self, seconds: Option<f64>, megabytes: Option<f64>, remark: &str) {
        for (key, limit, unit) in [("time-limit", seconds, "seconds"), ("memory-limit", megabytes, "MB")] {
            if let Some(limit) = limit {
                self.set(key, format!("{limit} # {unit}{remark}"));
            }
        }
    }

    /// Adds a commented-out example of `key`, unless the key is set.
    fn suggest(&mut self, key: &str, rest_of_line: &str) {
        if !self.has(key) {
            self.text += &format!("# {key}{rest_of_line}\n");
        }
    }
}

pub fn table(blueprint: &Blueprint<'_>) -> String {
    let mut table = TableWriter::default();
    describe(&mut table, blueprint);
    if let Some(port) = blueprint.port() {
        table.set_text("cpp", blueprint.manifest_path_to(&port));
    }
    if blueprint.languages == Languages::Derived {
        table.set("derive-cpp", true);
    }
    table.set_text("cases", blueprint.manifest_path_to(&blueprint.folder.join(CASES)));
    table.set_text("dist", blueprint.manifest_path_to(&blueprint.folder.join("dist")));
    match blueprint.subject {
        ProblemSpec::Class(statement) => set_stated_limits(&mut table, statement),
        ProblemSpec::Program(task) => {
            table.set_limits(task.seconds, task.megabytes, "");
            if let Some(tolerance) = task.tolerance {
                table.set("tolerance", format!("{tolerance:e}"));
            }
        }
    }

    let streams = if let ProblemSpec::Program(task) = blueprint.subject { Some(&task.streams) } else { None };
    let is_plain_program = matches!(streams, Some(Streams::Plain(_)));
    for (key, value) in blueprint.template.metadata_for(&blueprint.home) {
        if !NOT_INHERITED.has(&key) && (is_plain_program || !OF_PLAIN_PROGRAMS.has(&key)) {
            table.set(&key, value);
        }
    }
    let remark = "; the usual limit, not this problem's own";
    table.set_limits(Some(Limits::USUAL_SECONDS), Some(Limits::USUAL_MEGABYTES), remark);
    table.suggest("judge", " = \"codeforces\"");
    if matches!(streams, Some(Streams::Talk)) {
        table.suggest(
            "interactor",
            " = \"interactor.py\" # is given the path of a case, and talks; exit status 0 accepts",
        );
    } else {
        table.suggest(
            "reference",
            ".path = \"slow.cpp\" # a solution that is surely right; brute.rs, .cpp or .py needs no key",
        );
        table.suggest("checker", " = \"check.py\" # where several answers are valid");
    }
    table.suggest("generator", " = \"generate.py\" # is given a seed, and prints an input");
    if let ProblemSpec::Class(statement) = blueprint.subject {
        set_constraints(&mut table, statement);
    }
    format!("\n[package.metadata.arena]\n{}", table.text)
}

fn describe(table: &mut TableWriter, blueprint: &Blueprint<'_>) {
    match blueprint.subject {
        ProblemSpec::Class(ClassStatement { signature, .. }) => {
            table.set_text("class", &signature.class);
            table.set_text("method", &signature.method);
            table.set_text("returns", signature.returns.to_string());
            if blueprint.languages != Languages::Cpp {
                table.set_text("function", class_code::function_name(signature));
            }
        }
        ProblemSpec::Program(task) => {
            table.set_text("name", &blueprint.name);
            describe_task(table, task);
        }
    }
    if let Some(judge) = &blueprint.judge {
        table.set_text("judge", &judge.name);
    }
}

fn describe_task(table: &mut TableWriter, task: &Task) {
    let mut texts = vec![("title", Some(&task.title).filter(|title| !title.is_empty())), ("url", task.url.as_ref())];
    if let Streams::Plain(files) = &task.streams {
        texts.extend([("input-file", files.input.as_ref()), ("output-file", files.output.as_ref())]);
    }
    for (key, text) in texts {
        if let Some(text) = text {
            table.set_text(key, text);
        }
    }
    if matches!(task.streams, Streams::Talk) {
        table.set("interactive", true);
    }
}

fn set_stated_limits(table: &mut TableWriter, statement: &ClassStatement) {
    table.set_limits(statement.seconds, statement.memory_megabytes, "");
    if let Some(megabytes) = statement.stack_megabytes {
        table.set("stack-limit", format!("{megabytes} # MB"));
    }
    let has_doubles = statement.signature.returns.scalar == Scalar::Double;
    if let Some(tolerance) = statement.tolerance.or(has_doubles.then_some(1e-9)) {
        table.set("tolerance", format!("{tolerance:e}"));
    }
}

fn set_constraints(table: &mut TableWriter, statement: &ClassStatement) {
    table.set_list("require", &statement.require);
    if !statement.unread.is_empty() {
        table.text +=
            "# Not understood. Say each with a key below or under `require`, like \"a[i] < n\"; then delete it here.\n";
        table.set_list("unread", &statement.unread);
    }
    for declared in &statement.constraints {
        table.text += &format!("\n[[package.metadata.arena.params]]\n{}\n", declared.lines().join("\n"));
    }
}
