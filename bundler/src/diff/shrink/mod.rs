//! Makes a failing input smaller, one legal step at a time, for as long as it fails in the same way.

mod arguments;
mod counts;
mod lines;
mod text;
mod tree;

pub use arguments::arguments;
pub use text::text;

use super::inputs::Input;
use crate::diagnostic::Result;

/// What came of trying a smaller input.
#[derive(Clone, Copy, PartialEq)]
pub enum Outcome {
    Fails,
    Passes,
    Illegal,
    OutOfTime,
}

pub type Test<'a> = dyn FnMut(&Input) -> Result<Outcome> + 'a;

/// `count`, its half, its quarter, down to 1.
fn halves(count: usize) -> impl Iterator<Item = usize> {
    std::iter::successors(Some(count), |&size| (size > 1).then_some(size.div_ceil(2))).filter(|&size| size > 0)
}
