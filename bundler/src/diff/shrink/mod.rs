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

/// The result of testing a smaller candidate input.
#[derive(Clone, Copy, PartialEq)]
pub enum ShrinkOutcome {
    Fails,
    Passes,
    Illegal,
    OutOfTime,
}

/// A function that runs the programs on a candidate input, and says whether the failure remains.
pub type ShrinkTest<'a> = dyn FnMut(&Input) -> Result<ShrinkOutcome> + 'a;

/// Yields `count`, half of it, a quarter of it, and so on down to 1, rounding up.
fn halves(count: usize) -> impl Iterator<Item = usize> {
    std::iter::successors(Some(count), |&size| (size > 1).then_some(size.div_ceil(2))).filter(|&size| size > 0)
}
