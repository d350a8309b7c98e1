//! `cargo arena cpp`

use std::path::{Path, PathBuf};

use clap::builder::{PossibleValuesParser, TypedValueParser};

use super::options::{CppFlags, ProjectFlags};
use super::output::OutputFlags;
use super::port::Porter;
use super::{Status, terminal};
use crate::cpp::{self, BuildStage, EntryClass};
use crate::diagnostic::{Result, fault};
use crate::judge::Judge;
use crate::platform::paths;
use crate::port::OutputForm;
use crate::problem::{CppOrigin, Problem};
use crate::project::{Project, nearest_manifest};
use crate::rust::Minify;
use crate::text::wording::grouped;
use crate::{diff, files};

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  cargo arena cpp --copy
  cargo arena cpp main.cpp -I ~/library -o submit.cpp")]
pub struct Args {
    /// Any C++ file [default: the problem's port]
    file: Option<PathBuf>,
    /// Remove the comments and spacing of your headers
    #[arg(long, value_name = "WHAT", value_parser = PossibleValuesParser::new(["libs"]).map(|_| Minify::Libs))]
    minify: Option<Minify>,
    /// Do not compile the result, or compare it with the original
    #[arg(long)]
    no_check: bool,
    #[command(flatten)]
    output: OutputFlags,
    #[command(flatten)]
    project: ProjectFlags,
    #[command(flatten)]
    cpp: CppFlags,
}

pub fn run(args: &Args) -> Result<Status> {
    let (project, judge) = open_if_wanted(args)?;
    let problem = match (&project, &args.file) {
        (Some(project), None) => Some(project.problem(&judge)?),
        (Some(project), Some(file)) => project.problem(&judge).ok().filter(|problem| {
            problem.written_port().is_some_and(|port| port.canonicalize().ok() == file.canonicalize().ok())
        }),
        (None, _) => None,
    };
    let options = || args.cpp.options(args.minify, args.no_check).for_judge(project.as_ref(), &judge);
    if let (Some(project), Some(problem @ Problem { cpp: Some(CppOrigin::Derived), .. })) = (&project, &problem) {
        return Porter { project, problem, judge: &judge, cpp: &options()?, shape: OutputForm::Simplified }
            .deliver(&args.output);
    }
    let file = args.file.as_ref().or(problem.as_ref().and_then(Problem::written_port));
    let file = file.ok_or_else(|| {
        fault!("this problem has no C++ port")
            .help("name a file, or set `cpp` or `derive-cpp` in [package.metadata.arena]")
    })?;
    let options = options()?;
    let guessed = if problem.is_none() && judge.takes_class() { guess_class(file, &judge)? } else { None };
    let entry = match &problem {
        Some(problem) => problem.signature().map(diff::entry_of),
        None => guessed.as_deref().map(|class| EntryClass { class, method: None }),
    };
    let (source, compiler) = (cpp::prepare_submission(file, entry, &options)?, &options.compiler);
    terminal::warn_and_note(&source.warnings, &source.notes);
    let (warnings, checked) = match &problem {
        _ if args.no_check => (Vec::new(), "not compiled"),
        Some(problem) => {
            (diff::compile_cpp(&source, problem.signature(), compiler, problem.limits)?.warnings, "compiles and links")
        }
        None => (compiler.build(&source, BuildStage::Syntax)?.1, "compiles"),
    };
    terminal::warn(&warnings);
    terminal::eprintln(format_args!(
        "Expanded {} to {} bytes, C++{}, {checked}",
        paths::shown(file),
        grouped(source.text.len()),
        compiler.standard
    ));
    let files_read = [project.map(|project| project.files_read()).unwrap_or_default(), source.files_read].concat();
    args.output.deliver(&source.text, &files_read, source.too_large.as_ref())
}

fn guess_class(file: &Path, judge: &Judge) -> Result<Option<String>> {
    let class = cpp::class_named_like(file)?;
    if class.is_none() {
        terminal::warn([&fault!("{} takes a class, and {} is not named after one", judge.name, paths::shown(file))
            .note("so it keeps any `main`, and is not held to the judge's rules for a class")
            .help("name the file after its class, or describe the problem with `cargo arena new`")]);
    }
    Ok(class)
}

/// Opens the project, if there is one to use. A C++ file named on the command line needs no project, but takes the
/// settings of the enclosing one. If that project fails to load it is ignored, unless it has problem metadata or a flag
/// selects it.
fn open_if_wanted(args: &Args) -> Result<(Option<Project>, Judge)> {
    let ProjectFlags { package, manifest_path, judge, .. } = &args.project;
    let nearest = nearest_manifest(&std::env::current_dir()?);
    let is_described = nearest
        .as_ref()
        .is_some_and(|manifest| files::read_text(manifest).is_ok_and(|text| text.contains("metadata.arena")));
    let is_required = args.file.is_none() || package.is_some() || manifest_path.is_some() || is_described;
    match (is_required || nearest.is_some()).then(|| args.project.open()) {
        Some(Ok((project, judge))) => Ok((Some(project), judge)),
        Some(Err(error)) if is_required => Err(error),
        _ => Ok((None, judge.as_deref().map_or(Ok(Judge::default()), |name| Judge::named(name, &[]))?)),
    }
}
