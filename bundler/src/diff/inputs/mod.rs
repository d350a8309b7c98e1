//! Legal inputs, made from the declared constraints.

mod random;
mod small;

pub use random::{Making, Random, limit_cases};
pub use small::{Small, simplest};

use crate::problem::constraints::Constraints;
use crate::problem::value::Value;

/// A call's arguments. A standard-input problem has one: the text.
pub type Input = Vec<Value>;

/// Whether this number argument decides how long another one is.
fn sets_a_length(constraints: &Constraints, index: usize) -> bool {
    !constraints.domains[index].ty.is_sequence()
        && constraints.domains.iter().any(|domain| domain.sized_by().contains(&index))
}
