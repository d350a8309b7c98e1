//! The published crates that have models. Such a crate stays out of the bundle, and the probes are compiled against the
//! real one, so that rustc resolves each call as it does for Cargo.

use semver::VersionReq;

pub struct Crate {
    /// As a path spells it.
    pub name: &'static str,
    pub package: &'static str,
    /// Those that the tests hold the models to.
    versions: &'static str,
    /// A crate that this one's types or traits come from. Neither can be modelled without the other.
    pub base: &'static str,
    /// Its `pub` functions are the crate's own.
    pub models: &'static str,
}

/// Stands for the stubs that `desugar` calls.
pub const STUBS: &str = "__stub";

/// The only one of `CRATES` whose traits have constants, which a program may implement.
pub const CRATE_WITH_TRAIT_CONSTANTS: &str = "num_traits";

pub const CRATES: [Crate; 8] = [
    Crate { name: STUBS, package: "", versions: "*", base: STUBS, models: include_str!("crates/stubs.rs") },
    Crate {
        name: "proconio",
        package: "proconio",
        versions: ">=0.3.6, <0.7",
        base: "proconio",
        models: include_str!("crates/proconio.rs"),
    },
    Crate {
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
    // It has no models, so any use of it brings in the source of both.
    Crate { name: "either", package: "either", versions: "*", base: "itertools", models: "" },
    Crate {
        name: "superslice",
        package: "superslice",
        versions: "=1.0.0",
        base: "superslice",
        models: include_str!("crates/superslice.rs"),
    },
    Crate {
        name: CRATE_WITH_TRAIT_CONSTANTS,
        package: "num-traits",
        versions: ">=0.2.11, <0.3",
        base: "num_traits",
        models: include_str!("crates/num_traits.rs"),
    },
    Crate {
        name: "num_integer",
        package: "num-integer",
        versions: ">=0.1.42, <0.2",
        base: "num_traits",
        models: include_str!("crates/num_integer.rs"),
    },
    Crate {
        name: "ordered_float",
        package: "ordered-float",
        versions: ">=1, <6",
        base: "num_traits",
        models: include_str!("crates/ordered_float.rs"),
    },
];

impl Crate {
    pub fn named(name: &str) -> Option<&'static Self> {
        CRATES.iter().find(|krate| krate.name == name)
    }

    pub fn versions(&self) -> VersionReq {
        self.versions.parse().expect("the versions parse")
    }
}
