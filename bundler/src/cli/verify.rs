//! `cargo arena verify`

use std::path::PathBuf;

use super::options::{DialectFlags, ProjectFlags};
use super::{Status, terminal};
use crate::diagnostic::Result;
use crate::platform::paths;
use crate::rust::{self, FileComparison};

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  cargo arena verify submit.rs
  cargo arena verify submit.rs --bin a --judge atcoder

Exit status: 0 the same program; 1 it differs; 2 the tool cannot tell.")]
pub struct Args {
    /// Any Rust file, such as a bundle that was edited by hand
    file: PathBuf,
    #[command(flatten)]
    project: ProjectFlags,
    #[command(flatten)]
    dialect: DialectFlags,
}

pub fn run(args: &Args) -> Result<Status> {
    let (project, judge) = args.project.open()?;
    match rust::verify(&project, &args.file, &args.dialect.options(judge))? {
        FileComparison::Same(assurance) => {
            terminal::print(format_args!("{} is {assurance}\n", paths::shown(&args.file)))?;
            Ok(Status::Success)
        }
        FileComparison::Differs(report) => {
            terminal::eprintln(report.as_error());
            Ok(Status::WouldFail)
        }
    }
}
