//! Any Cargo binary to one Rust file. `pipeline` has the steps in order.
//!
//! Each module may use only those declared after it.

mod pipeline;

mod verify;

mod emit;

mod link;

mod shake;

mod expand;

mod edition;

mod compiler;

mod syntax;

mod context;

use std::path::PathBuf;

pub use compiler::executable::{LoneRustc, Mode};
pub use emit::{Licences, Minify, Share, Style};
pub use pipeline::bundle;

use crate::diagnostic::Diagnostic;
use crate::judge::Judge;
use crate::toolchain::Edition;

#[derive(Clone, Default)]
pub struct Options {
    pub judge: Judge,
    pub edition: Option<Edition>,
    pub style: Style,
    pub exclude: Vec<String>,
    pub keep_unused: bool,
    pub skip_check: bool,
    /// Whether the bundle will be compiled to a program, which needs the provided crates built in full.
    pub will_run: bool,
}

pub struct Bundle {
    pub text: String,
    pub edition: Edition,
    /// Largest first.
    pub shares: Vec<Share>,
    /// The crates that the bundle expects the judge to have.
    pub provided: Vec<String>,
    /// Set if the judge would turn the file away.
    pub too_large: Option<Diagnostic>,
    pub warnings: Vec<Diagnostic>,
    pub notes: Vec<String>,
    /// The module that the package's own library became.
    pub library_module: Option<String>,
    pub files_read: Vec<PathBuf>,
    /// Set up to compile the text.
    pub rustc: LoneRustc,
}
