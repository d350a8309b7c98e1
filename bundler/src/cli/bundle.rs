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
    #[command(flatten)]
    output: OutputFlags,
    #[command(flatten)]
    project: ProjectFlags,
    #[command(flatten)]
    rust: RustFlags,
}

pub fn run(args: &Args) -> Result<Status> {
    let (project, judge) = args.project.open()?;

    let bundle = rust::bundle(&project, project.target()?, &args.rust.options(judge))?;
    remark_on(&bundle);

    terminal::say(format_args!(
        "Bundled {} bytes, edition {}, {}",
        grouped(bundle.text.len()),
        bundle.edition,
        bundle.assurance
    ));
    for share in &bundle.shares {
        terminal::say(format_args!(
            "{:>11} {:>3}%  {}",
            grouped(share.bytes),
            share.bytes * 100 / bundle.text.len(),
            share.name
        ));
    }
    args.output.deliver(&bundle.text, &[project.files_read(), bundle.files_read].concat(), bundle.too_large.as_ref())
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
