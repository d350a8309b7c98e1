//! Analyses of the IR: how each local is used, what code may read and write, and how large integers can be.

mod aliases;
mod bounds;
mod calls;
mod census;
mod effects;
mod purity;
mod streams_and_threads;

pub use aliases::Aliases;
pub use bounds::UpperBounds;
pub use calls::Calls;
pub use census::{Census, Uses};
pub use effects::{Effects, has_side_effect};
pub use purity::check_purity;
pub use streams_and_threads::{check_output, check_thread_locals};
