//! Differential testing of `port` against rustc on random well-typed programs: a generator, a comparison and a reducer.

mod compare;
mod generate;
mod reduce;
mod rules;
mod scope;
mod types;

pub use compare::{BOTH_SHAPES, Outcome, compare};
pub use generate::{Node, generate};
pub use reduce::reduce;
