//! What a problem is: its signature, its values, its constraints and its cases.

pub mod case_files;
pub mod cases;
pub mod comparison;
pub mod constraints;
pub mod formula;
pub mod literal;
pub mod samples;
pub mod signature;
pub mod statement;
pub mod task;
pub mod value;

use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;
use std::time::Duration;

use crate::diagnostic::Result;
use crate::files;
use crate::platform::paths;
use case_files::CaseFiles;
use comparison::AnswerComparison;
use constraints::Constraints;
use samples::Samples;
use signature::Signature;
use statement::input::InputFormat;

/// A problem as its package's metadata describes it. Paths are absolute.
pub struct Problem {
    /// The name of the submitted files, without their extension.
    pub name: String,
    pub kind: ProblemKind,
    pub cpp: Option<CppOrigin>,
    pub cases: PathBuf,
    /// The sample cases that other contest tools, such as oj or cargo-compete, have saved.
    pub samples: Samples,
    pub dist: PathBuf,
    pub limits: Limits,
    pub comparison: AnswerComparison,
    pub on_overflow: OnOverflow,
    pub generators: Vec<Helper>,
    pub validator: Option<Helper>,
    pub checker: Option<Helper>,
    pub reference: Option<Reference>,
    /// The constraint sentences of the statement that were not turned into declared constraints.
    pub unread: Vec<String>,
    /// The path of a standard-input problem's `format.txt`. The file need not exist.
    pub format_file: Option<PathBuf>,
    /// The parsed `format.txt`, which `read_format` sets. Only the search for failing inputs needs it, so it is read on
    /// demand, and an error in that file stops nothing else.
    pub format: OnceLock<InputFormat>,
}

/// How to treat an arithmetic overflow in the Rust solution.
#[derive(Clone, Copy, Default, PartialEq, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum OnOverflow {
    #[default]
    Fail,
    /// Overflow is not a failure, because the solution wraps on purpose.
    Wrap,
}

/// Where the C++ submission comes from.
#[derive(Clone)]
pub enum CppOrigin {
    Written(PathBuf),
    Derived,
}

pub enum ProblemKind {
    /// The judge calls a method of a class, as TopCoder does.
    Class(Box<Class>),
    /// The solution is a whole program, which reads its input and writes its answer.
    Program(NamedFiles),
    /// The solution talks to an interactor. This holds `None` if the user has not written one.
    Interactive(Option<Helper>),
}

impl Problem {
    pub fn class(&self) -> Option<&Class> {
        if let ProblemKind::Class(class) = &self.kind { Some(class) } else { None }
    }

    pub fn signature(&self) -> Option<&Signature> {
        self.class().map(|class| &class.signature)
    }

    /// Returns the constraints if they can be trusted to say which inputs are legal. They cannot when the user has
    /// written a generator but no validator, which suggests that legal inputs have rules that are not declared.
    pub fn trusted_constraints(&self) -> Option<&Constraints> {
        let is_trusted = self.generators.is_empty() || self.validator.is_some();
        self.constraints().filter(|_| is_trusted)
    }

    pub fn constraints(&self) -> Option<&Constraints> {
        self.class().map(|class| &class.constraints).or(self.format.get().map(|format| &format.constraints))
    }

    /// Reads `format.txt` if there is one, and fails if a saved case does not match it.
    pub fn read_format(&self, saved: &CaseFiles<'_>) -> Result<()> {
        let Some(path) = self.format_file.as_ref().filter(|path| files::is_file(path)) else { return Ok(()) };
        let cases: Vec<_> = saved.cases().collect::<Result<_>>()?;
        if let Some(format) = statement::input::read(&files::read_text(path)?, path, &cases)? {
            self.format.get_or_init(|| format);
        }
        Ok(())
    }

    pub fn written_port(&self) -> Option<&PathBuf> {
        if let Some(CppOrigin::Written(file)) = &self.cpp { Some(file) } else { None }
    }

    pub fn interactor(&self) -> Option<&Helper> {
        if let ProblemKind::Interactive(interactor) = &self.kind { interactor.as_ref() } else { None }
    }

    /// Returns whether the problem is interactive but has no interactor, in which case the solution cannot be run.
    pub fn lacks_interactor(&self) -> bool {
        matches!(self.kind, ProblemKind::Interactive(None))
    }

    pub fn arbiter(&self) -> Option<Arbiter> {
        self.checker.as_ref().map(|_| Arbiter::Checker).or(self.interactor().map(|_| Arbiter::Interactor))
    }
}

/// The user's program that decides whether an answer is right, in place of the built-in comparison.
#[derive(Clone, Copy, PartialEq)]
pub enum Arbiter {
    Checker,
    Interactor,
}

impl std::fmt::Display for Arbiter {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(match self {
            Self::Checker => "checker",
            Self::Interactor => "interactor",
        })
    }
}

/// The files that a solution reads and writes in place of stdin and stdout.
#[derive(Clone, Default)]
pub struct NamedFiles {
    pub input: Option<String>,
    pub output: Option<String>,
}

impl NamedFiles {
    /// Returns whether `name` is a bare file name, which cannot lead outside the program's working directory.
    pub fn is_plain(name: &str) -> bool {
        Path::new(name).file_name() == Some(name.as_ref()) && !name.contains(['\\', '\0'])
    }
}

pub struct Class {
    pub signature: Signature,
    pub constraints: Constraints,
    /// The path, in the package's library, of the Rust function that has the judge's signature. It is `None` if there
    /// is no Rust solution.
    pub function: Option<String>,
}

#[derive(Clone, Copy)]
pub struct Limits {
    pub time: Duration,
    pub memory_bytes: u64,
    pub stack_bytes: u64,
}

impl Limits {
    pub const SECONDS: RangeInclusive<f64> = 0.001..=600.0;
    pub const MEGABYTES: RangeInclusive<f64> = 1.0..=1e6;
    pub const USUAL_SECONDS: f64 = 2.0;
    pub const USUAL_MEGABYTES: f64 = 256.0;
}

/// A program of the user's that testing runs: a generator, a validator, a checker or an interactor.
pub enum Helper {
    /// A Rust, C++ or Python source, or an executable.
    File(PathBuf),
    Command {
        words: Vec<String>,
        folder: PathBuf,
    },
}

impl std::fmt::Display for Helper {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::File(path) => f.write_str(&paths::shown(path)),
            Self::Command { words, .. } => f.write_str(&words.join(" ")),
        }
    }
}

/// A brute-force solution, whose answers are trusted on the inputs that it is fast enough for.
pub struct Reference {
    pub path: PathBuf,
    /// The function to call, when the reference solution to a class problem is in Rust or Python.
    pub function: Option<String>,
    pub constraints: Option<Constraints>,
    /// A generator of inputs small enough for the reference solution, for when constraints cannot describe them.
    pub generator: Option<Helper>,
}

impl Reference {
    /// Returns whether the metadata says which inputs the reference solution is fast enough for.
    pub fn has_bounds(&self) -> bool {
        self.constraints.is_some() || self.generator.is_some()
    }
}
