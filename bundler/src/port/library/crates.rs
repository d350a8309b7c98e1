//! The published crates that have models. Such a crate's source stays out of the bundle. The copy of the program that
//! is probed for types links with the real crate, so rustc resolves each call as it does under Cargo.

use semver::VersionReq;

pub struct ModelledCrate {
    /// The crate's name as Rust paths spell it, with underscores.
    pub name: &'static str,
    pub package: &'static str,
    /// The range of the crate's versions that the models are tested against.
    versions: &'static str,
    /// The name shared by a group of crates that use each other's types or traits, such as `num_traits` for
    /// `num_integer`. Either the whole group uses models, or the whole group is translated from its source.
    pub base: &'static str,
    /// The source text of the models. Its `pub` functions stand for the crate's API, and the others are helpers.
    pub models: &'static str,
}

/// The name of the pseudo-crate of stub functions, whose calls `desugar` writes in place of macros.
pub const STUBS: &str = "__stub";

/// The only crate in `CRATES` whose traits have associated constants. The probes fail on such a constant if the program
/// has one of the same name, so the translation is then retried with this crate's source.
pub const CRATE_WITH_TRAIT_CONSTANTS: &str = "num_traits";

pub const CRATES: [ModelledCrate; 8] = [
    ModelledCrate { name: STUBS, package: "", versions: "*", base: STUBS, models: include_str!("crates/stubs.rs") },
    ModelledCrate {
        name: "proconio",
        package: "proconio",
        versions: ">=0.3.6, <0.7",
        base: "proconio",
        models: include_str!("crates/proconio.rs"),
    },
    ModelledCrate {
        name: "itertools",
        package: "itertools",
        versions: ">=0.9, <0.17",
        base: "itertools",
        models: concat!(
            include_str!("crates/itertools_adaptors.rs"),
            include_str!("crates/itertools_combinatorics.rs"),
            include_str!("crates/itertools_consumers.rs"),
            include_str!("crates/itertools_grouping.rs"),
        ),
    },
    // itertools' API uses `either`, which has no models. So any use of it makes both crates be translated from their
    // source.
    ModelledCrate { name: "either", package: "either", versions: "*", base: "itertools", models: "" },
    ModelledCrate {
        name: "superslice",
        package: "superslice",
        versions: "=1.0.0",
        base: "superslice",
        models: include_str!("crates/superslice.rs"),
    },
    ModelledCrate {
        name: CRATE_WITH_TRAIT_CONSTANTS,
        package: "num-traits",
        versions: ">=0.2.11, <0.3",
        base: "num_traits",
        models: include_str!("crates/num_traits.rs"),
    },
    ModelledCrate {
        name: "num_integer",
        package: "num-integer",
        versions: ">=0.1.42, <0.2",
        base: "num_traits",
        models: include_str!("crates/num_integer.rs"),
    },
    ModelledCrate {
        name: "ordered_float",
        package: "ordered-float",
        versions: ">=1, <6",
        base: "num_traits",
        models: include_str!("crates/ordered_float.rs"),
    },
];

impl ModelledCrate {
    pub fn named(name: &str) -> Option<&'static Self> {
        CRATES.iter().find(|krate| krate.name == name)
    }

    pub fn versions(&self) -> VersionReq {
        self.versions.parse().expect("the versions parse")
    }
}
