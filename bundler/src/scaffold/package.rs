//! Plans the files of one new problem: its manifest, starter code, samples and copies from the template.

use std::path::{Path, PathBuf};

use super::blueprint::Blueprint;
use super::{Languages, NewFile, ProblemSpec, ScaffoldPlan, class_code, manifest, metadata, program_code};
use crate::diagnostic::Result;
use crate::problem::case_files::CASES;
use crate::problem::cases::example_text;
use crate::problem::statement::input::FORMAT_FILE;
use crate::problem::task::{Sample, Streams, Task};

/// The folder for an interactive problem's samples. They are transcripts and cannot be run, so they are kept apart from
/// the cases.
const TRANSCRIPTS: &str = "tests/transcripts";
const ONLY_METADATA: &str = "//! The solution is in C++. This package holds the problem's metadata.\n";

impl Blueprint<'_> {
    pub fn add_to(&self, plan: &mut ScaffoldPlan) -> Result<()> {
        let text = manifest::without_metadata(self)? + &metadata::table(self);
        plan.put(NewFile::new(self.home.join("Cargo.toml"), text));
        plan.put(NewFile::new(self.folder.join(".gitignore"), "/target\n/dist\n"));
        self.add_rust(plan);
        self.add_cpp(plan)?;
        self.add_cases(plan);
        for file in self.template.files.iter().filter(|file| self.takes_from_template(&file.path)) {
            plan.put(NewFile { path: self.home.join(&file.path), ..file.clone() });
        }
        self.add_format(plan);
        // An existing `.gitignore` is left as it is, and does not make the folder count as occupied.
        plan.files.retain(|file| !(file.path.ends_with(".gitignore") && file.path.exists()));
        Ok(())
    }

    fn takes_from_template(&self, path: &Path) -> bool {
        let is_root = ["src/main.rs", "src/lib.rs", "src/literal.rs"].iter().any(|root| path == Path::new(root));
        if Some(path) == self.template.port() {
            self.port().is_some() && self.template_port().is_some()
        } else if self.languages == Languages::Cpp {
            path.extension().is_none_or(|extension| extension != "rs") || !path.starts_with("src")
        } else {
            self.is_rust_program() || !is_root
        }
    }

    fn add_rust(&self, plan: &mut ScaffoldPlan) {
        let source = |name: &str| self.home.join("src").join(name);
        match (self.subject, self.template.program()) {
            _ if self.languages == Languages::Cpp => plan.put(NewFile::new(source("lib.rs"), ONLY_METADATA)),
            (ProblemSpec::Class(statement), opening) => {
                plan.to_solve.push(source("lib.rs"));
                for (name, text) in class_code::rust_files(&statement.signature, &self.package) {
                    plan.put(NewFile::new(source(name), text));
                }
                let note = "a class problem has a `main` and a library of its own, in place of the template's";
                plan.notes.extend(opening.map(|_| note.to_owned()));
            }
            (ProblemSpec::Program(_), Some(opening)) => plan.to_solve.push(self.home.join(opening)),
            (ProblemSpec::Program(task), None) => {
                plan.to_solve.push(source("main.rs"));
                plan.put(NewFile::new(source("main.rs"), program_code::rust_file(task)));
                if !self.template.files.is_empty() {
                    plan.notes.push("the template has no src/main.rs, so this is the usual one".into());
                }
            }
        }
    }

    fn add_cpp(&self, plan: &mut ScaffoldPlan) -> Result<()> {
        let Some(port) = self.port() else { return Ok(()) };
        plan.to_solve.push(port.clone());
        match self.subject {
            ProblemSpec::Class(statement) => plan.put(NewFile::new(port, class_code::cpp_file(&statement.signature)?)),
            ProblemSpec::Program(task) => plan.put(NewFile::new(port, program_code::cpp_file(task))),
        }
        Ok(())
    }

    /// Plans the `format.txt` that describes the input. The format from the statement is preferred, then an existing or
    /// a template's file, and last a commented-out example.
    fn add_format(&self, plan: &mut ScaffoldPlan) {
        let (ProblemSpec::Program(task), path) = (self.subject, self.home.join(FORMAT_FILE)) else { return };
        match &task.format {
            Some(text) => plan.put(NewFile::new(path, text.as_str())),
            None if path.exists() || plan.files.iter().any(|file| file.path == path) => {}
            None => plan.put(NewFile::new(path, include_str!("format.txt"))),
        }
    }

    fn add_cases(&self, plan: &mut ScaffoldPlan) {
        let cases = self.folder.join(CASES);
        let task = match self.subject {
            ProblemSpec::Program(task) => task,
            ProblemSpec::Class(statement) => {
                let numbered = statement.examples.iter().enumerate();
                let examples = numbered.map(|(number, case)| example_text(number, &case.args, case.expected.as_ref()));
                return plan.put(NewFile::new(cases.join("examples.txt"), examples.collect::<Vec<_>>().join("\n")));
            }
        };
        let folder = samples_folder(self.folder, task);
        for (number, sample) in (1..).zip(&task.samples) {
            plan.files.extend(sample_files(&folder.join(format!("sample-{number}")), sample));
        }
        if matches!(task.streams, Streams::Talk) {
            plan.put(NewFile::new(cases.join("sample.in"), ""));
        } else if task.samples.is_empty() {
            plan.files.extend(["sample.in", "sample.out"].map(|name| NewFile::new(cases.join(name), "")));
        }
    }
}

pub fn samples_folder(problem: &Path, task: &Task) -> PathBuf {
    problem.join(if matches!(task.streams, Streams::Talk) { TRANSCRIPTS } else { CASES })
}

pub fn sample_files(stem: &Path, sample: &Sample) -> [NewFile; 2] {
    [NewFile::new(stem.with_extension("in"), &*sample.input), NewFile::new(stem.with_extension("out"), &*sample.output)]
}
