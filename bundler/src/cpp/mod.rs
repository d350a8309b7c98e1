//! C++ sources to one pasteable file, and that file to a program.

mod compile;
mod expand;
mod lines;

pub use compile::{Compiler, Stage};
pub use expand::{Expanded, expand};
