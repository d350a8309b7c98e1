//! All that knows what one edition means and another does not.

mod captures;
mod fixes;
mod fragments;
mod if_let;
pub mod lints;
pub mod migrate;
mod panics;
pub mod prelude;

use super::compiler::graph::Crate;
use super::syntax::token::Token;
use crate::diagnostic::{Diagnostic, Place, fault};
use crate::host::toolchain::Edition;

/// The language that a bundle is written in.
#[derive(Clone, Copy)]
pub struct Dialect {
    pub edition: Edition,
    /// The 75 of the judge's Rust 1.75, if that is known.
    pub minor_version: Option<u64>,
}

impl Dialect {
    fn has_labelled_blocks(self) -> bool {
        self.minor_version.is_none_or(|minor| minor >= 65)
    }

    /// `use<..>`
    fn has_precise_capturing(self) -> bool {
        self.minor_version.is_none_or(|minor| minor >= 82)
    }
}

/// Whether just one of the two is older than 2024, which changed when temporaries are dropped.
pub fn crosses_2024(own: Edition, bundle: Edition) -> bool {
    (own < Edition::E2024) != (bundle < Edition::E2024)
}

/// What migration does not do for code of edition `own`, since it only goes forwards and sees only some temporaries.
pub fn adapt(tokens: Vec<Token>, own: Edition, bundle: Dialect) -> Vec<Token> {
    if !crosses_2024(own, bundle.edition) {
        return tokens;
    }
    let tokens = if_let::rewrite(&tokens, bundle);
    // Without `use<..>`, a function that needs it does not compile, and is refused for that.
    if own >= Edition::E2024 && bundle.has_precise_capturing() { captures::spell_out(&tokens) } else { tokens }
}

/// The error for code that the bundle's older edition has no way to say.
pub fn inexpressible(krate: &Crate<'_>, bundle: Edition, place: Place, why: &str) -> Diagnostic {
    fault!("`{}` is written in edition {}, and this cannot be said in edition {bundle}", krate.label(), krate.edition)
        .at(place)
        .note(why)
        .help(format!("bundle with `--edition {}`, if the judge has it", krate.edition))
}
