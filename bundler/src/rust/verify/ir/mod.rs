//! Compares two programs by the LLVM IR that one rustc wrote for them.
//!
//! The text of the IR is not a stable interface, so it is parsed only as far as needed. Whatever is not known to be
//! irrelevant is compared word for word, and a line that is not understood makes the answer unknown.

mod body;
mod debug;
mod drops;
mod floats;
mod iterators;
mod lockstep;
mod messages;
mod module;
mod simplify;
mod strictness;
mod symbol;
#[cfg(test)]
mod tests;
mod type_names;
mod walk;
mod words;

use debug::SourceLine;
pub use module::{Image, Module, Sharing};
pub use strictness::Strictness;
pub use walk::{Cause, IrMismatch, agree, compare};

/// An error that says which part of the IR could not be parsed or compared.
#[derive(Debug, PartialEq)]
pub struct NotUnderstood(pub String);
