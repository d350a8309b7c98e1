//! `cargo arena submit`

use std::path::{Path, PathBuf};

use super::pack::{self, Caller, DistFile, Language};
use super::testing::SharedFlags;
use super::{Status, terminal};
use crate::diagnostic::{Result, fault};
use crate::files::{self, journal};
use crate::host::cache;
use crate::pack::Submitter;
use crate::platform::paths;
use crate::project::{Project, is_made_by_cargo};

const NOT_SENT: &str = "nothing was submitted";

#[derive(clap::Args)]
#[command(after_help = "\
The command is the key `submit`, in the metadata or in your config.toml:
  submit = [\"oj\", \"submit\", \"{url}\", \"{file}\"]

Examples:
  cargo arena submit
  cargo arena submit -p b --lang cpp")]
pub struct Args {
    /// The submission to send [default: C++ for a class, if it is derived or if the judge has no Rust; otherwise Rust]
    #[arg(long, value_name = "LANG")]
    lang: Option<Language>,
    #[command(flatten)]
    shared: SharedFlags,
}

pub fn run(args: &Args) -> Result<Status> {
    let scratch = cache::scratch()?;
    let reads = scratch.path().join("reads");
    journal::keep_journal(&reads)?;
    let (project, judge) = args.shared.project.open()?;
    let (problem, submitter) = (project.problem(&judge)?, Submitter::of(&project)?);
    let wanted = args.lang.or((!judge.accepts_rust()).then_some(Language::Cpp));
    let packed = pack::pack(&args.shared, &project, &problem, judge, Caller::User, &format!("; {NOT_SENT}"))?;
    let Some(tested) = packed else { return Ok(Status::WouldFail) };
    let files = pack::files_of(&problem, &tested.submissions);
    let file = pack::chosen(&files, wanted).ok_or_else(|| match args.lang {
        Some(_) => fault!("cannot submit: this problem has no solution in that language"),
        None => fault!("cannot submit: the judge does not take Rust").help("set `derive-cpp = true` in the metadata"),
    })?;
    // A solution that ran on no case is not submitted. The exception is an interactive problem without an interactor,
    // on which no case can run.
    if tested.report.cases == 0 && !problem.lacks_interactor() {
        return Err(fault!("{NOT_SENT}, because no case was run")
            .help(format!("add a sample, or send {} yourself", paths::shown(&file.path))));
    }
    if let Some(saved) = saved_meanwhile(&reads, &project)? {
        return Err(fault!("{NOT_SENT}, because {} was saved during the tests", paths::shown(&saved))
            .help("submit again, to test and send the new version"));
    }
    let copy = private_copy(file, &project)?;
    terminal::eprintln(format_args!("\nRunning {}", submitter.shown(&copy)?));
    submitter.run(&copy).map(|()| Status::Success)
}

/// Returns one of the user's files that has changed since it was recorded in the journal `reads`, if any has.
fn saved_meanwhile(reads: &Path, project: &Project) -> Result<Option<PathBuf>> {
    let cache = cache::root()?;
    let target_folder = project.workspace.metadata.target_directory.as_std_path();
    let is_source = |path: &Path| path.is_file() && !path.starts_with(&cache) && !is_made_by_cargo(path, target_folder);
    let mut noted = journal::noted_in(reads).into_iter();
    Ok(noted.find(|(path, stamp)| is_source(path) && journal::Stamp::of(path) != *stamp).map(|(path, _)| path))
}

/// Writes a copy of the submission for the submit command to send. The file in `dist` is not used, because `watch` may
/// replace it while the command waits for a password.
fn private_copy(file: &DistFile<'_>, project: &Project) -> Result<PathBuf> {
    let folder = project.workspace.arena_folder().join("submitted").join(project.package.name.as_str());
    let copy = folder.join(file.path.file_name().unwrap_or_default());
    files::write_atomic(&copy, file.text)?;
    Ok(copy)
}
