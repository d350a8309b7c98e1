//! Generates legal inputs from a problem's declared constraints.

mod caps;
mod draw;
mod limits;
mod mend;
mod random;
mod small;
#[cfg(test)]
pub mod tests;

pub use caps::{Caps, Dimension};
pub use draw::Drawer;
pub use limits::LimitCases;
pub use mend::{Mending, mend, print};
pub use random::{DrawMode, Random};
pub use small::Small;

use crate::problem::constraints::Range;
use crate::problem::value::Value;

/// A test input: the arguments of the call. A problem that reads standard input has one argument, the whole text.
pub type Input = Vec<Value>;

/// The placeholder for a variable or an element whose value has not been chosen yet.
const UNCHOSEN: Value = Value::Bool(false);

/// Returns the number in a range that is `rank`th nearest to zero, in the order 0, 1, -1, 2, ...
pub fn simplest((low, high): Range, rank: u64) -> i64 {
    let (start, rank) = (i128::from(0.clamp(low, high.max(low))), i128::from(rank));
    let (below, above) = (start - i128::from(low), i128::from(high) - start);
    let both_ways = below.min(above);
    let offset = match rank {
        _ if rank <= 2 * both_ways && rank % 2 == 1 => rank / 2 + 1,
        _ if rank <= 2 * both_ways => -rank / 2,
        _ if above > below => rank - both_ways,
        _ => both_ways - rank,
    };
    (start + offset) as i64
}

fn width((low, high): Range) -> u128 {
    (i128::from(high) - i128::from(low) + 1).max(0) as u128
}
