//! C++ sources to one pasteable file, and that file to a program.

mod class_file;
mod compile;
mod declarations;
mod definitions;
mod equivalence;
mod expand;
mod lines;
mod minify;
mod output;
mod prepare;
mod source;
mod tokens;
mod unused;

use std::path::PathBuf;

#[cfg(test)]
pub use class_file::WORDS_OF_THE_CALL;
pub use class_file::{Entry, class_named_like};
pub use compile::{Compiler, SOURCE_NAME, Stage};
pub use output::HeaderLayout;
pub use prepare::prepare;

use crate::diagnostic::Diagnostic;
use crate::judge::Judge;
use crate::origins::Origins;

/// How every C++ file of a problem is made and compiled.
#[derive(Clone)]
pub struct Options {
    pub judge: Judge,
    pub compiler: Compiler,
    /// The folders of the user's own headers.
    pub search: Vec<PathBuf>,
    pub layout: HeaderLayout,
    /// Whether the result goes without being compared with the original.
    pub skip_check: bool,
}

pub struct Expanded {
    pub text: Vec<u8>,
    /// The same code with `#line` directives, so that a compiler names the original files.
    traced: Vec<u8>,
    layout: HeaderLayout,
    pub origins: Origins,
    /// Where the headers that the judge provides are found here.
    provided_folders: Vec<PathBuf>,
    pub files_read: Vec<PathBuf>,
    /// Set if the judge would turn the file away.
    pub too_large: Option<Diagnostic>,
    pub warnings: Vec<Diagnostic>,
    pub notes: Vec<String>,
}
