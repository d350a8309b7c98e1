//! Runs the submissions side by side: generate, run, compare, shrink.

mod build;
mod compare;
mod driver;
mod helper;
mod inputs;
mod minimise;
mod run;
mod search;
mod shrink;
mod verdict;

use std::time::{Duration, Instant};

pub use build::{Builder, Programs, Submissions, compile_cpp};
pub use compare::Usage;
pub use helper::as_text;
pub use inputs::Input;
pub use minimise::Reduction;
pub use run::Behaviour;
pub use verdict::{Trial, Verdict, first_different_line};

use crate::diagnostic::{Result, fault};
use crate::paths;
use crate::problem::value::Value;
use crate::problem::{Problem, cases};
use compare::Comparer;
use search::Search;
use verdict::Referee;

pub const DEFAULT_TIME: Duration = Duration::from_millis(1500);

/// Which inputs to try.
pub enum Workload {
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

pub struct Report {
    pub failure: Option<(Trial, Reduction)>,
    pub covered: Vec<Covered>,
    pub cases: usize,
    /// How many ran in fresh processes.
    pub fresh: usize,
    /// How many had a saved answer or the reference's to match.
    pub with_expected: usize,
    pub usage: Vec<(&'static str, Usage)>,
    pub elapsed: Duration,
    pub notes: Vec<String>,
}

impl Report {
    pub fn verdict(&self) -> Verdict {
        self.failure.as_ref().and_then(|(trial, _)| trial.fault).map_or(Verdict::Agree, |fault| fault.verdict)
    }
}

/// Told how a run is getting on.
pub trait Progress {
    fn begin(&self, kind: &'static str);
    fn count(&self, cases: usize);
}

pub fn diff(problem: &Problem, programs: &Programs, workload: Workload, progress: &dyn Progress) -> Result<Report> {
    let started = Instant::now();
    let count = |cases| progress.count(cases);
    let mut search = Search {
        comparer: Comparer::new(Referee { problem, programs }, &count),
        covered: Vec::new(),
        progress,
        has_tried_everything: false,
    };
    let saved = || cases::load(&problem.cases, problem.class.as_ref().map(|class| &class.signature));
    let failure = match workload {
        Workload::One(input) => search.one(input, &saved()?)?,
        Workload::Saved => search.saved(saved()?)?.map(|failure| (failure, Reduction::None)),
        Workload::Search { time, cases, seed } => match search.saved(saved()?)? {
            None => search.generated(time, cases, seed)?,
            Some(failure) => Some(search.shrink_if_long(failure)?),
        },
    };
    let is_idle = search.comparer.total == 0;
    // With no sample yet, an empty input still shows a program that is not written.
    let failure =
        if is_idle && problem.class.is_none() { search.one(vec![Value::Text(Vec::new())], &[])? } else { failure };
    let Search { mut comparer, covered, .. } = search;
    comparer
        .notes
        .extend(is_idle.then(|| format!("{} holds no cases, so the input was empty", paths::shown(&problem.cases))));
    if is_idle && failure.is_none() {
        let help = match problem.class {
            Some(_) => "add the statement's examples there",
            None => {
                "paste the statement's sample into NAME.in and NAME.out there, or name a `generator` in the metadata"
            }
        };
        return Err(fault!("there is nothing to run: {} holds no cases", paths::shown(&problem.cases)).help(help));
    }
    Ok(Report {
        failure,
        covered,
        cases: comparer.total,
        fresh: comparer.fresh,
        with_expected: comparer.with_expected,
        usage: programs.sides.iter().map(|side| side.name).zip(comparer.usage).collect(),
        elapsed: started.elapsed(),
        notes: comparer.notes,
    })
}
