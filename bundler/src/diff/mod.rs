//! Runs the submissions side by side: generate, run, compare, shrink.

mod behaviour;
mod build;
mod compare;
mod compile;
mod driver;
mod helper;
mod inputs;
mod minimise;
mod report;
mod run;
mod search;
mod shrink;
mod supply;
mod verdict;

use std::cell::RefCell;
use std::time::{Duration, Instant};

pub use behaviour::{Behaviour, Run, Side};
pub use build::{Builder, Draft, Programs, Submissions};
pub use compile::{HelperCompiler, compile_cpp, entry_of};
pub use helper::as_text;
pub use inputs::Input;
pub use minimise::Reduction;
pub use report::{Covered, Report, SavedResult};
pub use run::SANITIZER_SLOWDOWN;
pub use supply::Supply;
pub use verdict::{Trial, Verdict};

use crate::diagnostic::{Diagnostic, Result, fault};
use crate::paths;
use crate::problem::case_files::CaseFiles;
use crate::problem::value::Value;
use crate::problem::{Kind, Problem};
use compare::Comparer;
use helper::Role;
use search::Search;
use verdict::Referee;

pub const DEFAULT_TIME: Duration = Duration::from_millis(1500);

pub const TO_TEST_A_TALK: &str = "name an `interactor` in the metadata, and save its secret input as a case";

/// Which inputs to try.
pub enum Workload {
    /// The programs only have to compile.
    Nothing,
    Saved,
    One(Input),
    /// Stops at whichever limit comes first.
    Search {
        time: Option<Duration>,
        cases: Option<usize>,
        seed: u64,
    },
}

/// Told how a run is getting on.
pub trait Progress {
    fn begin(&self, kind: &'static str);
    fn count(&self, cases: usize);
}

pub fn diff(
    problem: &Problem,
    programs: &Programs,
    saved: &CaseFiles<'_>,
    workload: Workload,
    progress: &dyn Progress,
) -> Result<Report> {
    let is_idle = matches!(workload, Workload::Nothing);
    if problem.lacks_interactor() && !is_idle {
        return Err(fault!("there is nothing to run: this interactive problem has no interactor")
            .help(format!("{TO_TEST_A_TALK}; `pack` writes the submission without one")));
    }
    let started = Instant::now();
    let count = |cases| progress.count(cases);
    let tally = RefCell::default();
    let mut search = Search::new(Comparer::new(Referee { problem, programs }, &count), &tally, progress);
    let as_it_is = |trial: Trial| (trial, Reduction::None);
    let mut shown = match workload {
        Workload::Nothing => None,
        Workload::One(input) => Some(as_it_is(search.one(input, saved)?)),
        Workload::Saved => search.saved(saved)?.map(as_it_is),
        Workload::Search { time, cases, seed } => match search.saved(saved)? {
            None => search.generated(time, cases, seed)?,
            Some(failure) => Some(search.shrink_if_long(failure)?),
        },
    };
    if search.comparer.total == 0 && !is_idle {
        shown = Some(as_it_is(failure_on_empty_input(&mut search, problem, saved)?));
    }
    let Search { mut comparer, covered, saved, .. } = search;
    let arbiters = [Role::Checker, Role::Interactor].into_iter().filter_map(|role| programs.helper(role));
    comparer.notes.extend(arbiters.filter_map(|helper| helper.note_on_points()));

    Ok(Report {
        shown,
        saved,
        covered,
        cases: comparer.total,
        fresh: comparer.fresh,
        with_expected: comparer.with_expected,
        usage: programs.sides.iter().map(|runner| runner.side).zip(comparer.usage).collect(),
        elapsed: started.elapsed(),
        supply: tally.take().supply,
        notes: comparer.notes,
    })
}

/// With no sample yet, an empty input still shows a program that is not written.
fn failure_on_empty_input(search: &mut Search<'_>, problem: &Problem, saved: &CaseFiles<'_>) -> Result<Trial> {
    if problem.class().is_some() || problem.interactor().is_some() {
        return Err(nothing_to_run(problem));
    }
    let trial = search.one(vec![Value::Text(Vec::new())], saved)?;
    if trial.fault.is_none() {
        return Err(nothing_to_run(problem));
    }
    search.comparer.notes.push(format!("{} holds no cases, so the input was empty", paths::shown(&problem.cases)));
    Ok(trial)
}

fn nothing_to_run(problem: &Problem) -> Diagnostic {
    let help = match problem.kind {
        Kind::Class(_) => "add the statement's examples there",
        Kind::Program(_) => {
            "paste the statement's sample into NAME.in and NAME.out there, or name a `generator` in the metadata"
        }
        Kind::Interactive(_) => "write what the interactor keeps secret into NAME.in there",
    };
    fault!("there is nothing to run: {} holds no cases", paths::shown(&problem.cases)).help(help)
}
