//! Turns a statement's mathematical notation into terms: normalises its spelling, parses its formulas and folds its
//! ellipses.

pub(super) mod dots;
pub(super) mod math;
mod plain;
mod rendered;
pub(super) mod tokens;

pub(super) use plain::plain;
pub use rendered::unfolded;
