//! Turns C++ sources into one file that can be submitted, and compiles that file to a program.

mod build;
mod class_file;
mod compile;
mod declarations;
mod definitions;
mod equivalence;
mod expand;
mod lines;
pub mod literal;
mod minify;
mod output;
mod portability;
mod preamble;
mod precompiled;
mod prepare;
mod source;
mod tokens;
mod unused;

use std::path::PathBuf;

pub use build::BuildStage;
#[cfg(test)]
pub use class_file::WORDS_OF_THE_CALL;
pub use class_file::{EntryClass, class_named_like};
pub use compile::{Compiler, Precompiling, SOURCE_NAME, UbChecks};
pub use output::HeaderLayout;
pub use prepare::{prepare, prepare_submission};

use crate::diagnostic::Diagnostic;
use crate::diagnostic::origins::Origins;
use crate::judge::Judge;
use crate::text::WordSet;

pub static KEYWORDS: WordSet = WordSet::new(
    "alignas alignof and and_eq asm auto bitand bitor bool break case catch char char8_t char16_t char32_t class \
    co_await co_return co_yield compl concept const const_cast consteval constexpr constinit continue decltype \
    default delete do double dynamic_cast else enum explicit export extern false float for friend goto if inline int \
    long mutable namespace new noexcept not not_eq nullptr operator or or_eq private protected public register \
    reinterpret_cast requires return short signed sizeof static static_assert static_cast struct switch template \
    this thread_local throw true try typedef typeid typename typeof union unsigned using virtual void volatile \
    wchar_t while xor xor_eq",
);

/// The settings with which every C++ file of a problem is expanded and compiled.
#[derive(Clone)]
pub struct Options {
    pub judge: Judge,
    pub compiler: Compiler,
    /// The include folders that hold the user's own headers.
    pub search: Vec<PathBuf>,
    pub layout: HeaderLayout,
    /// Whether to skip checking that the expanded file preprocesses to the same tokens as the original.
    pub skip_check: bool,
}

/// A C++ file with the user's headers inlined, ready to compile or submit.
pub struct PreparedCpp {
    pub text: Vec<u8>,
    /// The same code with `#line` directives, so that a compiler names the original files.
    traced: Vec<u8>,
    layout: HeaderLayout,
    pub origins: Origins,
    /// The local include folders that have copies of the headers that the judge provides.
    provided_folders: Vec<PathBuf>,
    pub files_read: Vec<PathBuf>,
    /// The error to report if the file is over the judge's size limit.
    pub too_large: Option<Diagnostic>,
    pub warnings: Vec<Diagnostic>,
    pub notes: Vec<String>,
}
