//! Bundles any Cargo binary into one Rust file. `pipeline` runs the steps in order.
//!
//! The modules are declared in layers, from the top. A module may use only the layers after its own, and a test
//! enforces that.

#[cfg(test)]
mod testing;

mod job;

mod pipeline;

mod smallest;

mod conclusion;

mod verify;

mod emit;

mod link;

mod shake;

mod expand;

mod edition;

mod compiler;

mod syntax;

mod context;
pub mod symbols;

use std::path::PathBuf;

pub use compiler::executable::{BuildMode, LoneRustc, Rejection, SOURCE_NAME};
pub use compiler::wrapper::run_as_wrapper;
pub use emit::{BundleStyle, Licences, Minify, Share};
pub use job::{build_with_cargo, bundle, prepare_dependencies, rustc_in_package};
pub use shake::{Explanation, Step};
pub use verify::file::{FileComparison, verify};

use crate::diagnostic::Diagnostic;
use crate::diagnostic::origins::Origins;
use crate::host::toolchain::Edition;
use crate::judge::Judge;

#[derive(Clone, Default)]
pub struct Options {
    pub judge: Judge,
    pub edition: Option<Edition>,
    pub style: BundleStyle,
    pub exclude: Vec<String>,
    /// The published crates, with their versions, that stay out of the bundle because the C++ translator has its own
    /// implementations of them.
    pub modelled: Vec<(&'static str, semver::VersionReq)>,
    pub shaking: Shaking,
    /// The name that was passed to `--why`. The bundler explains why it keeps the items of that name.
    pub why: Option<String>,
    pub skip_check: bool,
    pub purpose: Purpose,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Purpose {
    #[default]
    Submit,
    /// The bundle will be compiled to an executable, so the crates that the judge provides must be built in full.
    Run,
    /// The bundle will be translated to C++, so its macro calls are written out, its `cfg`s are evaluated, and the
    /// user's libraries keep their comments.
    Translate,
}

/// How the bundler finds unused code to remove.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Shaking {
    Off,
    #[default]
    ByName,
    /// Follows names from `main`, and also asks rustc which functions it instantiates. The result is for one target
    /// only.
    Smallest,
}

impl Options {
    /// Returns the edition to write the bundle in, for a solution that is written in edition `own`.
    fn edition_for(&self, own: Edition) -> Edition {
        self.edition.unwrap_or(self.judge.edition_for(own))
    }
}

/// How far a bundle has been checked.
#[derive(PartialEq)]
pub enum Assurance {
    Unchecked,
    /// The bundle compiles but is not proven to be the program that Cargo builds. A warning gives the reason.
    Compiles,
    Proven {
        /// The settings that the user's release build has and the judge's build lacks, such as `overflow-checks`.
        settings_left_out: Vec<String>,
        judges_cfgs: Vec<String>,
    },
}

impl std::fmt::Display for Assurance {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let (settings_left_out, judges_cfgs) = match self {
            Self::Unchecked => return f.write_str("not compiled"),
            Self::Compiles => return f.write_str("compiles but is not proven"),
            Self::Proven { settings_left_out, judges_cfgs } => (settings_left_out, judges_cfgs),
        };
        f.write_str("the same program as `cargo run --release`")?;
        if !judges_cfgs.is_empty() {
            write!(f, " under `--cfg {}`", judges_cfgs.join(" --cfg "))?;
        }
        if !settings_left_out.is_empty() {
            write!(f, " without {}", settings_left_out.join(", or "))?;
        }
        Ok(())
    }
}

pub struct Bundle {
    pub text: String,
    /// The bundle's size in the default layout, before indentation or comments were cut to fit the judge's limit.
    usual_bytes: usize,
    pub assurance: Assurance,
    pub edition: Edition,
    /// The number of bytes that each crate contributes, largest first.
    pub shares: Vec<Share>,
    /// The crates that the bundle expects the judge to have.
    pub provided: Vec<String>,
    /// The error to report if the file is over the judge's size limit.
    pub too_large: Option<Diagnostic>,
    pub warnings: Vec<Diagnostic>,
    pub notes: Vec<String>,
    pub explanation: Option<Explanation>,
    /// The name of the module that the package's own library became.
    library_module: Option<String>,
    pub files_read: Vec<PathBuf>,
    /// A rustc that is set up to compile the bundle as the judge would.
    pub rustc: LoneRustc,
    /// The credits and licence texts, as comment lines, that must accompany the third-party code.
    pub notices: String,
    /// The map from the bundle's lines back to the source files. It is empty if the bundle is only to be submitted.
    pub origins: Origins,
    /// The source folders of the third-party crates.
    pub third_party_folders: Vec<PathBuf>,
}

impl Bundle {
    /// Converts a path in the package's library to the same item's path from the bundle's root.
    pub fn path_to(&self, item: &str) -> String {
        self.library_module.as_ref().map_or(item.to_owned(), |module| format!("{module}::{item}"))
    }

    fn is_proven(&self) -> bool {
        matches!(self.assurance, Assurance::Proven { .. })
    }
}
