//! Compares two programs by the LLVM IR that one rustc wrote for them.
//!
//! That text is not a stable interface. So it is read only as far as needed: whatever is not known to be beside the
//! point is compared word for word, and a line that is not understood makes the answer unknown.

mod body;
mod debug;
mod drops;
mod floats;
mod iterators;
mod lockstep;
mod messages;
mod module;
mod simplify;
mod symbol;
#[cfg(test)]
mod tests;
mod type_names;
mod walk;
mod words;

use debug::SourceLine;
pub use module::{Image, Module, Sharing};
pub use walk::{Cause, Mismatch, Strictness, agree, compare};

/// What could not be read, or compared.
#[derive(Debug, PartialEq)]
pub struct NotUnderstood(pub String);
