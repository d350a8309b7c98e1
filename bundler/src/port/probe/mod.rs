//! Lets rustc infer the program's types. A copy of the program is instrumented with probes, which are calls such as
//! `value::<17, _>(expr)`, and is compiled but never run. The symbols in its LLVM IR then name each probe's type:
//! `value::<17, Vec<i64>>`.

mod captures;
mod facts;
mod instrument;
mod ir;
mod symbol;

pub use captures::Capture;
pub use facts::{Callee, Facts, Instance, InstanceId};
pub use instrument::{ProbeRoot, instrument, lacks_twin};
pub use ir::{ProbedFunction, compiled_bodies};
pub use symbol::declaring_crate;
