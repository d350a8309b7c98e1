//! `cargo arena bundle`

use super::options::{OutputFlags, ProjectFlags, RustFlags};
use super::{Status, terminal};
use crate::diagnostic::Result;
use crate::rust::{self, Bundle};
use crate::wording::{grouped, listed};

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  cargo arena bundle -o submit.rs
  cargo arena bundle --bin a --judge atcoder --copy
  cargo arena bundle --judge codeforces --minify libs")]
pub struct Args {
    /// Do not compile the result
    #[arg(long)]
    no_check: bool,
    #[command(flatten)]
    output: OutputFlags,
    #[command(flatten)]
    project: ProjectFlags,
    #[command(flatten)]
    rust: RustFlags,
}

pub fn run(args: &Args) -> Result<Status> {
    let (project, judge) = args.project.open()?;
    let options = rust::Options { skip_check: args.no_check, ..args.rust.options(judge) };
    let bundle = rust::bundle(&project, project.target()?, &options)?;
    remark_on(&bundle);
    let checked = if args.no_check { "not compiled" } else { "compiles" };
    terminal::say(format_args!("Bundled {} bytes, edition {}, {checked}", grouped(bundle.text.len()), bundle.edition));
    for share in &bundle.shares {
        terminal::say(format_args!(
            "{:>11} {:>3}%  {}",
            grouped(share.bytes),
            share.bytes * 100 / bundle.text.len(),
            share.name
        ));
    }
    args.output.deliver(&bundle.text, &bundle.files_read, bundle.too_large.as_ref())
}

pub fn remark_on(bundle: &Bundle) {
    terminal::warn(&bundle.warnings);
    for note in &bundle.notes {
        terminal::note(note);
    }
    if !bundle.provided.is_empty() {
        terminal::note(format_args!("left for the judge to provide: {}", listed(&bundle.provided)));
    }
}
