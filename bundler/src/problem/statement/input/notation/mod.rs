//! From what a statement writes to terms: one plain spelling, its formulas, and what its dots stand for.

pub(super) mod dots;
pub(super) mod math;
mod plain;
mod rendered;
pub(super) mod tokens;

pub(super) use plain::plain;
pub use rendered::unfolded;
