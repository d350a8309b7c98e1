//! Asks the compiler about a finished bundle.

pub mod check;
pub mod editions;
pub mod local;
