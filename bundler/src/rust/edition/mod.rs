//! Handles the differences between Rust editions, so that code keeps its meaning in a bundle of another edition.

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
use crate::diagnostic::{Diagnostic, SourceLocation, fault};
use crate::host::toolchain::Edition;

/// The edition and the compiler version that a bundle is written for.
#[derive(Clone, Copy)]
pub struct Dialect {
    pub edition: Edition,
    /// The minor version of the judge's Rust, such as 75 for Rust 1.75, if it is known.
    pub minor_version: Option<u64>,
}

impl Dialect {
    fn has_labelled_blocks(self) -> bool {
        self.minor_version.is_none_or(|minor| minor >= 65)
    }

    /// Returns whether the judge's Rust accepts `use<..>` bounds on `impl Trait`.
    fn has_precise_capturing(self) -> bool {
        self.minor_version.is_none_or(|minor| minor >= 82)
    }
}

/// Returns whether exactly one of two editions is older than 2024, which changed when temporaries are dropped.
pub fn crosses_2024(own: Edition, bundle: Edition) -> bool {
    (own < Edition::E2024) != (bundle < Edition::E2024)
}

/// Rewrites code of edition `own` so that it keeps its meaning, if exactly one of it and the bundle is older than 2024.
/// That edition changed when an `if let` drops its temporaries, and which lifetimes `impl Trait` captures. rustc's own
/// migration is not enough, since it only goes to newer editions and rewrites an `if let` only for some temporaries.
pub fn adapt(tokens: Vec<Token>, own: Edition, bundle: Dialect) -> Vec<Token> {
    if !crosses_2024(own, bundle.edition) {
        return tokens;
    }
    let tokens = if_let::rewrite(&tokens, bundle);
    // If the judge's Rust lacks `use<..>`, a function that needs it fails to compile, and the bundle is then refused.
    if own >= Edition::E2024 && bundle.has_precise_capturing() { captures::spell_out(&tokens) } else { tokens }
}

/// Returns the error for code that cannot be expressed in the bundle's older edition.
pub fn inexpressible(krate: &Crate<'_>, bundle: Edition, place: SourceLocation, why: &str) -> Diagnostic {
    fault!("`{}` is written in edition {}, and this cannot be said in edition {bundle}", krate.label(), krate.edition)
        .at(place)
        .note(why)
        .help(format!("bundle with `--edition {}`, if the judge has it", krate.edition))
}
