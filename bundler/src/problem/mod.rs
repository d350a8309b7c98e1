//! What a problem is: its signature, its values, its constraints and its cases.

pub mod bound;
pub mod cases;
pub mod constraints;
pub mod literal;
pub mod signature;
pub mod statement;
pub mod value;

use std::path::PathBuf;
use std::time::Duration;

use constraints::Constraints;
use signature::Signature;

/// A problem as its package's metadata describes it. Paths are absolute.
pub struct Problem {
    /// The stem of the submitted files.
    pub name: String,
    /// `None` for a problem on standard input and output.
    pub class: Option<Class>,
    pub cpp: Option<PathBuf>,
    pub cases: PathBuf,
    pub dist: PathBuf,
    pub limits: Limits,
    /// `None` compares standard output as text.
    pub tolerance: Option<f64>,
    pub generator: Option<Helper>,
    pub validator: Option<Helper>,
    pub checker: Option<Helper>,
    pub reference: Option<Reference>,
    /// Sentences of the statement that no declared constraint stands for.
    pub unread: Vec<String>,
}

pub struct Class {
    pub signature: Signature,
    pub constraints: Constraints,
    /// The path of the arena-typed function in the package's library, if there is a Rust side.
    pub function: Option<String>,
}

#[derive(Clone, Copy)]
pub struct Limits {
    pub time: Duration,
    pub memory_bytes: u64,
    pub stack_bytes: u64,
}

/// A program of the user's that `diff` calls.
pub enum Helper {
    /// A Rust, C++ or Python source, or an executable.
    File(PathBuf),
    Command {
        words: Vec<String>,
        folder: PathBuf,
    },
}

/// A brute force, trusted on the inputs that it is fast enough for.
pub struct Reference {
    pub path: PathBuf,
    /// The function to call in a Rust reference to a class problem.
    pub function: Option<String>,
    pub constraints: Option<Constraints>,
    /// Makes inputs that are small enough, where they cannot be declared.
    pub generator: Option<Helper>,
}
