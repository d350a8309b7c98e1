//! `cargo arena pack`

use std::path::PathBuf;

use super::preview::{self, FailureKey};
use super::terminal::{self, DOUBTFUL};
use super::testing::{SharedFlags, Tested, Tester};
use super::{Status, clipboard, remarks, report};
use crate::diagnostic::{Result, fault};
use crate::diff::Submissions;
use crate::judge::Judge;
use crate::pack::{self, Backup};
use crate::platform::paths;
use crate::problem::{CppOrigin, Problem};
use crate::project::Project;
use crate::scaffold;
use crate::text::wording::{counted, grouped, listed};
use crate::watch;

const ON_FAILED_DRAFT: &str = "the draft failed and the submission does not; either the program varies from run to \
    run, or your release profile checks more than the judge does";

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub enum Language {
    Rust,
    Cpp,
}

/// The flags that `pack` and `watch` share.
#[derive(clap::Args)]
pub struct PackFlags {
    /// Put a submission on the clipboard [default: C++ for a class problem or if it is derived, otherwise Rust]
    #[arg(long, value_name = "LANG")]
    pub copy: Option<Option<Language>>,
    #[command(flatten)]
    pub shared: SharedFlags,
}

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  cargo arena pack --copy
  cargo arena pack --judge codeforces --time 10")]
pub struct Args {
    /// The folder of one of `watch`'s runs
    #[arg(long = watch::RUN_FLAG, hide = true)]
    run_folder: Option<PathBuf>,
    /// Build what a save will need, and run nothing
    #[arg(long = watch::PREPARE_FLAG, hide = true)]
    only_prepares: bool,
    #[command(flatten)]
    flags: PackFlags,
}

/// A submission file in the `dist` folder.
pub struct DistFile<'a> {
    language: Language,
    pub path: PathBuf,
    pub text: &'a [u8],
    /// The language and its version, for messages, such as "Rust 2024" or "C++17".
    dialect: String,
}

/// Who started this run of `pack`.
#[derive(Clone, Copy, PartialEq)]
pub enum Caller {
    User,
    /// `watch` started the run. It wants the saved cases' results early, and a short report of a pass.
    Watch,
}

pub fn run(args: &Args) -> Result<Status> {
    let (shared, caller) = (&args.flags.shared, if args.run_folder.is_some() { Caller::Watch } else { Caller::User });
    if let Some(folder) = &args.run_folder {
        watch::enter_run(folder)?;
    }
    // Under `watch`, a missing clipboard is no error, because `watch` has already warned of it once.
    let copy = args.flags.copy.filter(|_| caller == Caller::User || clipboard::is_available());
    let clipboard = if copy.is_some() { "; nothing was copied either" } else { "" };
    let opened = shared.project.open().and_then(|(project, judge)| Ok((project.problem(&judge)?, project, judge)));
    let (problem, project, judge) = opened
        .map_err(|error| error.note(format!("nothing was written, so any older files in dist are stale{clipboard}")))?;
    if args.only_prepares {
        Tester::new(shared, &project, &problem, judge)?.prepare();
        return Ok(Status::Success);
    }
    if let Some(folder) = &args.run_folder {
        remarks::remember_in(&watch::remarks_file(folder), &problem.name)?;
    }
    let Some(tested) = pack(shared, &project, &problem, judge, caller, clipboard)? else {
        return Ok(Status::WouldFail);
    };
    let files = files_of(&problem, &tested.submissions);
    if caller == Caller::User {
        announce(&problem, &tested)?;
    }
    let copied = copy.map(|wanted| copy_one(&files, wanted)).transpose();
    if let Some(folder) = &args.run_folder {
        let file = copied.as_ref().ok().and_then(Option::as_deref);
        if let Some(file) = file {
            watch::note_copy(folder, file)?;
        }
        announce_briefly(&problem, &tested, file)?;
    }
    copied.map(|_| Status::Success)
}

/// Tests the submissions and writes them to `dist`. If they would fail, it prints why and a note that nothing was
/// written, and returns `None`. `note_suffix`, such as "; nothing was submitted", ends that note.
pub fn pack(
    flags: &SharedFlags,
    project: &Project,
    problem: &Problem,
    judge: Judge,
    caller: Caller,
    note_suffix: &str,
) -> Result<Option<Tested>> {
    let stale = || format!("{}{note_suffix}", on_stale_files(problem));
    let tested = Tester::new(flags, project, problem, judge)
        .and_then(|tester| test_and_write(&tester, flags, caller))
        .map_err(|error| error.note(stale()))?;
    if tested.is_none() {
        terminal::eprintln(terminal::as_note(stale()));
    }
    Ok(tested)
}

fn on_stale_files(problem: &Problem) -> String {
    let older = listed(pack::destinations(problem).iter().filter(|path| path.exists()).map(|path| paths::shown(path)));
    if older.is_empty() {
        "nothing was written".into()
    } else {
        format!("nothing was written, so these are stale: {older}")
    }
}

fn test_and_write(tester: &Tester<'_>, flags: &SharedFlags, caller: Caller) -> Result<Option<Tested>> {
    let Tester { project, problem, .. } = *tester;
    let shown = if caller == Caller::Watch { preview::show(tester)? } else { None };
    let tested = tester.test(None, flags.test.workload())?;
    let Tested { submissions, helper_sources, report, context } = &tested;
    let is_opening = |file: &DistFile<'_>| memchr::memmem::find(file.text, scaffold::UNSOLVED.as_bytes()).is_some();
    if report.cases == 0 && files_of(problem, submissions).iter().any(is_opening) {
        terminal::print(format_args!("The solution still says \"{}\"\n", scaffold::UNSOLVED))?;
        return Ok(None);
    }
    let is_repeat = shown.is_some() && FailureKey::in_report(report) == shown;
    let has_passed = context.status(report) == Status::Success;
    if has_passed && caller == Caller::Watch {
        report::brief::notes_on_pass(report, problem, context).iter().for_each(terminal::note);
    } else if !is_repeat {
        terminal::print(report::text(report, problem, context))?;
    }
    if !has_passed {
        return Ok(None);
    }
    if shown.is_some() {
        terminal::eprintln(terminal::as_note(ON_FAILED_DRAFT));
    }
    for Backup { original, copy } in pack::write(project, problem, submissions, helper_sources)? {
        let (original, copy) = (paths::shown(&original), paths::shown(&copy));
        terminal::eprintln(terminal::as_note(format_args!(
            "{original} was not as `pack` left it, so it is kept as {copy}; an edit there is not in the new submission"
        )));
    }
    Ok(Some(tested))
}

/// Returns the problem's submission files, with the one that the user is likelier to paste first.
pub fn files_of<'a>(problem: &Problem, submissions: &'a Submissions) -> Vec<DistFile<'a>> {
    let [rust_path, cpp_path] = pack::destinations(problem);
    let rust = submissions.rust.as_ref().map(|bundle| DistFile {
        language: Language::Rust,
        path: rust_path,
        text: bundle.text.as_bytes(),
        dialect: format!("Rust {}", bundle.edition),
    });
    let cpp = submissions.cpp.as_ref().map(|(source, compiler)| DistFile {
        language: Language::Cpp,
        path: cpp_path,
        text: &source.text,
        dialect: format!("C++{}", compiler.standard),
    });
    let is_for_cpp = problem.class().is_some() || matches!(problem.cpp, Some(CppOrigin::Derived));
    let files = if is_for_cpp { [cpp, rust] } else { [rust, cpp] };
    files.into_iter().flatten().collect()
}

/// Returns the submission in the `wanted` language, or the first submission if no language is requested.
pub fn chosen<'f, 'a>(files: &'f [DistFile<'a>], wanted: Option<Language>) -> Option<&'f DistFile<'a>> {
    files.iter().find(|file| wanted.is_none_or(|wanted| wanted == file.language))
}

/// Copies one submission to the clipboard, and returns its path as messages show it.
fn copy_one(files: &[DistFile<'_>], wanted: Option<Language>) -> Result<String> {
    let file =
        chosen(files, wanted).ok_or_else(|| fault!("cannot copy: this problem has no solution in that language"))?;
    let path = paths::shown(&file.path);
    clipboard::copy(file.text, &path)?;
    Ok(path)
}

fn announce(problem: &Problem, tested: &Tested) -> Result<()> {
    let untested = if tested.report.cases == 0 { ", not tested" } else { "" };
    let mut text = String::from("\n");
    for DistFile { language, path, text: submission, dialect } in files_of(problem, &tested.submissions) {
        let place = match (problem.class(), language) {
            (Some(_), Language::Rust) => "a judge that runs whole programs",
            (Some(_), Language::Cpp) => "the arena's editor",
            (None, _) => "the judge",
        };
        let (path, size) = (paths::shown(&path), grouped(submission.len()));
        text += &format!("Wrote {path} ({size} bytes{untested}): paste into {place}, as {dialect}\n");
    }
    terminal::print(text)
}

fn announce_briefly(problem: &Problem, tested: &Tested, copied: Option<&str>) -> Result<()> {
    let describe = |file: &DistFile<'_>| {
        let path = paths::shown(&file.path);
        let copied = if copied == Some(&path) { ", copied" } else { "" };
        format!("{path} ({} bytes{copied})", grouped(file.text.len()))
    };
    let files: Vec<String> = files_of(problem, &tested.submissions).iter().map(describe).collect();
    let warnings = match terminal::suppressed_warnings() {
        0 => String::new(),
        count => format!(", with {DOUBTFUL}{} as before{DOUBTFUL:#}", counted(count, "warning")),
    };
    let outcome = report::brief::of_pass(&tested.report, problem, &tested.context);
    terminal::print(format_args!("{outcome}. Wrote {}{warnings}\n", files.join(" and ")))
}
