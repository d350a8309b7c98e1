//! Advice after a test run: what the run did not cover, and what the user might do about a failure.

use std::path::Path;

use crate::diagnostic::{Diagnostic, Result, fault};
use crate::diff::{Behaviour, Report, Side, Submissions, SupplyStats, Trial, Verdict};
use crate::platform::paths;
use crate::problem::case_files::{CASES, CaseFiles};
use crate::problem::{NamedFiles, Problem, ProblemKind, samples};
use crate::project::{Project, member};
use crate::scaffold::UNSOLVED;
use crate::text::wording::{counted, grouped, listed};

const MOST_FILES_NAMED: usize = 20;
const FEWEST_USUAL_CASES: usize = 20_000;
const ON_DEADLOCK: &str = "flush after each query, with `std::endl`, `fflush(stdout)` or `.flush()`, and read the \
    replies as they come; the interactor has to as well";
const ON_SLOW_TALK: &str = "the solution was within its time, but the talk took over twice as long; one \
    of the two is slow to reply, sleeps, or does not flush";
const ON_OVERFLOW: &str = "the judge's build wraps there in silence, so use a wider type; if it is meant to \
    wrap, use the `wrapping_` methods, such as `wrapping_add`, or set `overflow = \"wrap\"` in the metadata";
pub const ON_WRONG_TRANSLATION: &str = "the C++ was derived, so unless the answer depends on an order that Rust \
    leaves open, such as a `HashMap`'s, this is a bug in cargo-arena; please report it. To carry on, try `cargo arena \
    port --no-simplify`, or write that part of the Rust another way, or save the C++ with `port --no-check -o FILE`, \
    mend it, and put `cpp = \"FILE\"` in place of `derive-cpp`";

/// Explains why a problem has no case to run. Returns what it lacks, and what the user can do about it.
pub fn on_nothing_to_run(problem: &Problem) -> (String, &'static str) {
    let cure = match problem.kind {
        ProblemKind::Interactive(None) => {
            let cure = "name an `interactor` in the metadata, and save its secret input as a case";
            return ("this interactive problem has no interactor".into(), cure);
        }
        ProblemKind::Interactive(Some(_)) => "write what the interactor keeps secret into NAME.in there",
        ProblemKind::Class(_) => "add the statement's examples there",
        ProblemKind::Program(_) => {
            "paste a sample into NAME.in and NAME.out there, or describe the input in format.txt"
        }
    };
    (format!("{} holds no cases", paths::shown(&problem.cases)), cure)
}

pub fn on_unused_files(saved: &CaseFiles<'_>, project: &Project, problem: &Problem) -> Option<Diagnostic> {
    let helpers = [project.metadata.helper_files(), project.metadata.files_in_commands()].concat();
    let unused: Vec<_> = saved.unused.iter().filter(|path| !helpers.contains(path)).collect();
    let mut names = listed(unused.iter().take(MOST_FILES_NAMED).map(|path| paths::shown(path)));
    if unused.len() > MOST_FILES_NAMED {
        names += &format!(", and {} more", grouped(unused.len() - MOST_FILES_NAMED));
    }
    let help = match problem.class() {
        Some(_) => "examples are read from the folder's own .txt files",
        None => "a case is NAME.in with NAME.out or NAME.ans, in that folder itself",
    };
    (!unused.is_empty()).then(|| fault!("not used as cases: {names}").help(help))
}

/// Returns the constraints that the tool could not parse. Each bound that `format.txt` omits is listed too, because the
/// tool had to guess it.
fn unread(problem: &Problem) -> Vec<String> {
    let mut unread = problem.unread.clone();
    if let Some(format) = problem.format.get().filter(|_| problem.trusted_constraints().is_some()) {
        unread.extend(format.unread.iter().map(|(place, line)| format!("{line} ({place})")));
        unread.extend(format.constraints.assumed.iter().map(|what| format!("{what} is not given, and was guessed")));
    }
    unread
}

fn unread_lines(problem: &Problem) -> String {
    unread(problem).iter().map(|sentence| format!("\n  - {sentence}")).collect()
}

/// Returns a warning that the failing input may be illegal, if the tool generated it without understanding all the
/// problem's constraints.
pub fn on_doubtful_failure(report: &Report, problem: &Problem) -> Option<String> {
    let is_vouched_for = problem.validator.is_some() || !problem.generators.is_empty();
    let is_doubtful = !unread(problem).is_empty() && !is_vouched_for && report.is_failure_generated();
    let place = match &problem.format_file {
        Some(file) => format!("as a formula in {}", paths::shown(file)),
        None => "under `require` in the metadata".into(),
    };
    is_doubtful.then(|| {
        format!(
            "The input below may be illegal. Check it against what was not understood of the constraints:{}\n\
        If it breaks one, say that {place}, or go on with `cargo arena pack --saved`.",
            unread_lines(problem)
        )
    })
}

/// Returns a note if a passing search tried few inputs, because the validator, which is a process for each input,
/// slowed it, or because the constraints rejected most of them.
fn on_too_few_inputs(report: &Report, problem: &Problem) -> Option<String> {
    problem.constraints().filter(|_| report.failure().is_none())?;
    let SupplyStats { validated, given_up } = &report.supply;
    let cases = counted(report.cases, "case");
    if problem.class().is_some() && *validated > 0 && report.cases < FEWEST_USUAL_CASES {
        return Some(format!(
            "the validator is a process for each input, and held the search to {cases}; \
            conditions under `require` in the metadata take its place, and need no process"
        ));
    }
    (!given_up.is_empty()).then(|| {
        format!(
            "few inputs met the constraints, so these kinds ended early: {}; \
        narrow the ranges to what the conditions allow, or name a `generator`",
            listed(given_up)
        )
    })
}

/// Returns notes on why the generated inputs may be illegal, or too few.
pub fn on_inputs(report: &Report, problem: &Problem) -> Vec<String> {
    let mut doubts = Vec::new();
    if !unread(problem).is_empty() && on_doubtful_failure(report, problem).is_none() {
        let (count, sentences) = (counted(unread(problem).len(), "sentence"), unread_lines(problem));
        let cause = match problem.format.get() {
            Some(_) => "these constraints are unread".to_owned(),
            None => format!("the metadata has {count} under `unread`"),
        };
        doubts.push(format!("generated inputs may be illegal, because {cause}:{sentences}"));
    }
    if let Some(file) = problem
        .format_file
        .as_ref()
        .filter(|_| problem.constraints().is_some() && problem.trusted_constraints().is_none())
    {
        let file = paths::shown(file);
        doubts
            .push(format!("no input was made from {file}, since a `generator` without a `validator` takes its place"));
    }
    doubts.extend(problem.format.get().into_iter().flat_map(|format| format.notes.clone()));
    doubts.extend(on_too_few_inputs(report, problem));
    let assumed = problem.class().map_or(&[][..], |class| &class.constraints.assumed);
    if problem.generators.is_empty() && !assumed.is_empty() {
        doubts.push(format!(
            "generated inputs may be illegal, because the metadata does not declare {}",
            listed(assumed)
        ));
    }
    doubts
}

/// Returns a note if the C++ that failed is still the starter code that `new` wrote, which fails every case.
fn on_unwritten_port(trial: &Trial, problem: &Problem) -> Option<String> {
    let is_unwritten = trial.culprit().is_some_and(|run| run.side == Side::Cpp && run.stderr.contains(UNSOLVED));
    if !is_unwritten {
        return None;
    }
    let port = paths::shown(problem.written_port()?);
    Some(format!("the C++ in {port} is not written; for Rust alone, delete the `cpp` line in Cargo.toml"))
}

/// Returns a note if the failing case is in a folder that all the package's binaries share, and so may belong to
/// another binary's problem.
pub fn on_shared_cases(trial: &Trial, project: &Project) -> Option<String> {
    let (target, file) = (project.target().ok()?, &trial.saved_at.as_ref()?.path);
    let is_for_all = |folder: &&Path| samples::FOLDERS.iter().chain(&[CASES]).any(|name| folder.ends_with(name));
    let folder = file.parent().filter(is_for_all)?;
    let is_the_packages = folder.ancestors().take(3).any(|above| above == member::folder_of(&project.package));
    let has_others = member::solutions(&project.package, &project.metadata).len() > 1;
    (is_the_packages && has_others).then(|| {
        let own = paths::shown(&folder.join(&target.name));
        format!("every binary of the package runs these cases; put this one's own in {own}")
    })
}

pub fn on_failure(trial: &Trial, problem: &Problem) -> Vec<String> {
    let mut notes = Vec::from_iter(on_unwritten_port(trial, problem));
    match (&problem.kind, trial.culprit().map(|run| (&run.behaviour, run.time))) {
        _ if trial.overflow.is_some() => notes.push(ON_OVERFLOW.into()),
        (_, Some((Behaviour::Deadlock, _))) => notes.push(ON_DEADLOCK.into()),
        (ProblemKind::Interactive(_), Some((Behaviour::Timeout, time))) if time < problem.limits.time => {
            notes.push(ON_SLOW_TALK.into())
        }
        (ProblemKind::Program(NamedFiles { input: Some(name), .. }), _) => {
            notes.push(format!("the input is in {name}, and standard input is empty"))
        }
        _ => {}
    }
    let remarks = trial.culprit().and_then(|run| Some(&run.interaction.as_ref()?.remarks));
    let is_exception =
        |words: &String| words.contains("Traceback (most recent call last)") || words.contains("SyntaxError");
    if trial.verdict() == Verdict::WrongAnswer && trial.complaint.iter().chain(remarks).any(is_exception) {
        notes.push("a Python exception counts as a rejection, even if the helper itself is at fault".into());
    }
    if trial.verdict() == Verdict::WrongAnswer && problem.arbiter().is_none() {
        notes.extend(looser_comparison(trial, problem));
    }
    notes
}

fn looser_comparison(trial: &Trial, problem: &Problem) -> Option<String> {
    let mut answers = trial.runs.iter().filter_map(|run| run.behaviour.answer());
    let standard = trial.standard()?;
    problem.comparison.suggest(answers.find(|answer| !problem.comparison.accepts(answer, standard))?, standard)
}

/// Returns a note if some cases had no known answer and only one side ran. The checker then gets the solution's output
/// as both `OUTPUT` and `ANSWER`, so one that only compares the two can find nothing wrong.
pub fn on_checker(report: &Report, problem: &Problem) -> Option<String> {
    let unknown = report.cases - report.with_expected;
    (problem.checker.is_some() && report.usage.len() == 1 && unknown > 0).then(|| {
        format!(
            "in {}, the checker's ANSWER was the solution's own output; a `reference` would give it a real one",
            counted(unknown, "case")
        )
    })
}

/// Returns a note, for a run with no judge named, on what a judge would have done differently: limited the length of an
/// answer, or defined `ONLINE_JUDGE`.
pub fn on_naming_the_judge(
    submissions: &Submissions,
    report: &Report,
    project: &Project,
    problem: &Problem,
) -> Result<Option<String>> {
    if problem.class().is_some() {
        let longest = report.usage.iter().map(|(_, used)| used.longest_answer).max().unwrap_or(0);
        return Ok(project.arena()?.return_length.filter(|&limit| longest > limit).map(|limit| {
            let (longest, limit) = (grouped(longest), grouped(limit));
            format!("an answer had {longest} elements, and the arena takes {limit} unless the problem allows more")
        }));
    }
    let of_rust = submissions.rust.iter().map(|bundle| bundle.text.as_bytes());
    let mut texts = of_rust.chain(submissions.cpp.iter().map(|(source, _)| &source.text[..]));
    let asks = texts.any(|text| memchr::memmem::find(text, b"ONLINE_JUDGE").is_some());
    Ok(asks.then(|| "the code ran without `ONLINE_JUDGE`; name the `judge` to build it as that one does".into()))
}
