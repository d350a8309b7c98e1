//! All that knows what one edition means and another does not.

pub mod lints;
pub mod lower;
pub mod migrate;
pub mod prelude;

use super::compiler::graph::Crate;
use crate::diagnostic::{Diagnostic, Place, fault};
use crate::toolchain::Edition;

/// The error for code that the bundle's older edition has no way to say.
pub fn inexpressible(krate: &Crate<'_>, bundle: Edition, place: Place, why: &str) -> Diagnostic {
    fault!("`{}` is written in edition {}, and this cannot be said in edition {bundle}", krate.label(), krate.edition)
        .at(place)
        .note(why)
        .help(format!("bundle with `--edition {}`, if the judge has it", krate.edition))
}
