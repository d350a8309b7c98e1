//! `cargo arena submit`

use super::pack::{self, Caller, Language};
use super::testing::Shared;
use super::{Status, terminal};
use crate::diagnostic::{Result, fault};
use crate::pack::Submitter;

#[derive(clap::Args)]
#[command(after_help = "\
The command is the key `submit`, in the metadata or in your config.toml:
  submit = [\"oj\", \"submit\", \"{url}\", \"{file}\"]

Examples:
  cargo arena submit
  cargo arena submit -p b --lang cpp")]
pub struct Args {
    /// The submission to send [default: C++ for a class problem or if it is derived, otherwise Rust]
    #[arg(long, value_name = "LANG")]
    lang: Option<Language>,
    #[command(flatten)]
    shared: Shared,
}

pub fn run(args: &Args) -> Result<Status> {
    let (project, judge) = args.shared.project.open()?;
    let (problem, submitter) = (project.problem(&judge)?, Submitter::of(&project)?);
    let wanted = args.lang.or((!judge.accepts_rust()).then_some(Language::Cpp));
    let packed = pack::pack(&args.shared, &project, &problem, judge, Caller::User, "; nothing was submitted")?;
    let Some(tested) = packed else { return Ok(Status::WouldFail) };
    let files = pack::files_of(&problem, &tested.submissions);
    let file = pack::chosen(&files, wanted).ok_or_else(|| match args.lang {
        Some(_) => fault!("cannot submit: this problem has no solution in that language"),
        None => fault!("cannot submit: the judge does not take Rust").help("set `derive-cpp = true` in the metadata"),
    })?;
    terminal::say(format_args!("\nRunning {}", submitter.shown(&file.path)?));
    submitter.run(&file.path).map(|()| Status::Success)
}
