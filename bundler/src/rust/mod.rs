//! Any Cargo binary to one Rust file. `pipeline` has the steps in order.
//!
//! The modules are declared in layers, from the top. Each uses only the layers after its own, and a test holds them to
//! that.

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

pub use compiler::executable::{LoneRustc, Mode, Rejection, SOURCE_NAME};
pub use compiler::wrapper::run_as_wrapper;
pub use emit::{Licences, Minify, Share, Style};
pub use job::{build_with_cargo, bundle, prepare_dependencies, rustc_in_package};
pub use shake::{Explanation, Step};
pub use verify::file::{Comparison, verify};

use crate::diagnostic::Diagnostic;
use crate::diagnostic::origins::Origins;
use crate::host::toolchain::Edition;
use crate::judge::Judge;

#[derive(Clone, Default)]
pub struct Options {
    pub judge: Judge,
    pub edition: Option<Edition>,
    pub style: Style,
    pub exclude: Vec<String>,
    /// Published crates that stay out of the bundle in these versions, since whoever translates it has models of them.
    pub modelled: Vec<(&'static str, semver::VersionReq)>,
    pub shaking: Shaking,
    /// The name of the items to explain.
    pub why: Option<String>,
    pub skip_check: bool,
    pub purpose: Purpose,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Purpose {
    #[default]
    Submit,
    /// It will be compiled to a program, which needs the provided crates built in full.
    Run,
    /// It will be read as syntax, so its macro calls are written out, its `cfg`s are decided, and the user's libraries
    /// keep their comments.
    Translate,
}

/// How unused code is found.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Shaking {
    Off,
    #[default]
    ByName,
    /// By asking the compiler too, for one target.
    Smallest,
}

impl Options {
    /// The bundle's edition, for a solution whose own is `own`.
    fn edition_for(&self, own: Edition) -> Edition {
        self.edition.unwrap_or(self.judge.edition_for(own))
    }
}

/// What is known of a bundle.
#[derive(PartialEq)]
pub enum Assurance {
    Unchecked,
    /// A warning says why there is no more to say.
    Compiles,
    Proven {
        /// What the user's release build has, and the judge's lacks.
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
    /// Its size before anything was done to the layout to make it fit.
    usual_bytes: usize,
    pub assurance: Assurance,
    pub edition: Edition,
    /// Largest first.
    pub shares: Vec<Share>,
    /// The crates that the bundle expects the judge to have.
    pub provided: Vec<String>,
    /// Set if the judge would turn the file away.
    pub too_large: Option<Diagnostic>,
    pub warnings: Vec<Diagnostic>,
    pub notes: Vec<String>,
    pub explanation: Option<Explanation>,
    /// The module that the package's own library became.
    library_module: Option<String>,
    pub files_read: Vec<PathBuf>,
    /// Set up to compile the text.
    pub rustc: LoneRustc,
    /// The comment lines that third-party code must be accompanied by.
    pub notices: String,
    /// Empty if the bundle is only to be submitted.
    pub origins: Origins,
    /// Of the crates that are not the user's.
    pub third_party_folders: Vec<PathBuf>,
}

impl Bundle {
    /// From its root, for a path in the package's library.
    pub fn path_to(&self, item: &str) -> String {
        self.library_module.as_ref().map_or(item.to_owned(), |module| format!("{module}::{item}"))
    }

    fn is_proven(&self) -> bool {
        matches!(self.assurance, Assurance::Proven { .. })
    }
}
