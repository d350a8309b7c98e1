//! Runs the submissions side by side: generate, run, compare, shrink.

mod behaviour;
mod build;
mod compare;
mod compile;
mod driver;
mod helper;
mod inputs;
mod minimise;
mod run;
mod search;
mod shrink;
mod supply;
mod verdict;

use std::cell::RefCell;
use std::time::{Duration, Instant};

pub use behaviour::{Behaviour, Run};
pub use build::{Builder, Draft, Programs, Submissions};
pub use compare::Usage;
pub use compile::{HelperCompiler, compile_cpp, entry_of};
pub use helper::as_text;
pub use inputs::Input;
pub use minimise::Reduction;
pub use run::SANITIZER_SLOWDOWN;
pub use supply::Supply;
pub use verdict::{Trial, Verdict};

use crate::diagnostic::{Diagnostic, Place, Result, fault};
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

/// One kind of input, and how much of it was tried.
pub struct Covered {
    pub kind: &'static str,
    pub cases: usize,
    pub detail: String,
}

/// What came of one saved case.
pub struct SavedResult {
    pub place: Place,
    pub verdict: Verdict,
    /// The names of the programs that are known to be at fault.
    pub culprits: Vec<&'static str>,
    pub has_answer: bool,
    pub slowest: Duration,
}

impl SavedResult {
    fn of(trial: &Trial, place: Place) -> Self {
        let is_blamed = |run: &&Run| trial.culprit().is_some_and(|culprit| culprit.behaviour == run.behaviour);
        Self {
            place,
            verdict: trial.verdict(),
            culprits: trial.runs.iter().filter(is_blamed).map(|run| run.name).collect(),
            has_answer: trial.expected.is_some(),
            slowest: trial.runs.iter().map(|run| run.time).max().unwrap_or_default(),
        }
    }
}

pub struct Report {
    /// The failure, or the one case that was asked for.
    pub shown: Option<(Trial, Reduction)>,
    pub saved: Vec<SavedResult>,
    pub covered: Vec<Covered>,
    pub cases: usize,
    /// How many ran in fresh processes.
    pub fresh: usize,
    /// How many had a saved answer or the reference's to match.
    pub with_expected: usize,
    pub usage: Vec<(&'static str, Usage)>,
    pub elapsed: Duration,
    pub supply: Supply,
    pub notes: Vec<String>,
}

impl Report {
    /// Whether only a generated input has failed. A saved one is legal, whatever it was shrunk to.
    pub fn is_failure_made_up(&self) -> bool {
        let has_failed_as_saved = self.saved.iter().any(|case| case.verdict != Verdict::Agree);
        self.failure().is_some() && !has_failed_as_saved
    }

    pub fn failure(&self) -> Option<&Trial> {
        self.shown.as_ref().map(|(trial, _)| trial).filter(|trial| trial.fault.is_some())
    }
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
    let mut search = Search {
        comparer: Comparer::new(Referee { problem, programs }, &count),
        covered: Vec::new(),
        saved: Vec::new(),
        tally: &RefCell::default(),
        progress,
        has_tried_everything: false,
    };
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
        // With no sample yet, an empty input still shows a program that is not written.
        let is_plain = problem.class().is_none() && problem.interactor().is_none();
        let trial = is_plain.then(|| search.one(vec![Value::Text(Vec::new())], saved)).transpose()?;
        shown = Some(as_it_is(trial.filter(|trial| trial.fault.is_some()).ok_or_else(|| nothing_to_run(problem))?));
        search.comparer.notes.push(format!("{} holds no cases, so the input was empty", paths::shown(&problem.cases)));
    }
    let Search { mut comparer, covered, saved, tally, .. } = search;
    let judges = [Role::Checker, Role::Interactor].into_iter().filter_map(|role| programs.helper(role));
    comparer.notes.extend(judges.filter_map(|helper| helper.note_on_points()));

    Ok(Report {
        shown,
        saved,
        covered,
        cases: comparer.total,
        fresh: comparer.fresh,
        with_expected: comparer.with_expected,
        usage: programs.sides.iter().map(|side| side.name).zip(comparer.usage).collect(),
        elapsed: started.elapsed(),
        supply: tally.take().supply,
        notes: comparer.notes,
    })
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
