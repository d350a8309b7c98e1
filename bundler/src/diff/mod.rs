//! Differential testing of the submissions: generates inputs, runs them, compares the answers, and shrinks a failure.

mod behaviour;
mod budget;
mod build;
mod compare;
mod compile;
mod driver;
mod helper;
mod inputs;
mod kinds;
mod minimise;
mod oracle;
mod overflow;
mod reach;
mod report;
mod run;
mod sanitizers;
mod saved;
mod search;
mod shrink;
mod supply;
mod verdict;

use std::cell::RefCell;
use std::time::Instant;

pub use behaviour::{Behaviour, Run, Side};
pub use budget::{Budget, DEFAULT_TIME};
pub use build::{Builder, Draft, Maker, Makers, Programs, Submissions};
pub use compile::{HelperCompiler, compile_cpp, entry_of};
pub use helper::as_text;
pub use inputs::Input;
#[cfg(test)]
pub use inputs::{LimitCases, tests::legal_share_of_draws};
pub use minimise::Reduction;
pub use overflow::OverflowPanic;
pub use report::{Covered, Report, SavedResult};
pub use run::SANITIZER_SLOWDOWN;
pub use supply::SupplyStats;
pub use verdict::{Trial, Verdict};

use crate::diagnostic::Result;
use crate::problem::Problem;
use crate::problem::case_files::CaseFiles;
use compare::Comparer;
use helper::HelperRole;
use oracle::Oracle;
use saved::SavedCases;
use search::InputSearch;
use verdict::Referee;

/// Which inputs a test run tries: the saved cases, one given input, or the saved cases and then generated ones.
pub enum Workload {
    Saved,
    One(Input),
    Search { budget: Budget, seed: u64 },
}

/// Receives progress updates during a test run: which kind of input has begun, and how many cases have run.
pub trait Progress: Sync {
    fn begin(&self, kind: &'static str);
    fn count(&self, cases: usize);
}

/// Whether the Rust overflows on a saved case and still answers it correctly, which shows that it wraps on purpose.
pub fn wraps_on_purpose(problem: &Problem, programs: &Programs, files: &CaseFiles<'_>) -> Result<bool> {
    SavedCases::new(Referee { problem, programs, oracle: None }, files).wraps_on_purpose()
}

/// Tests the programs on the inputs of the `workload`. The report has no cases if there is nothing to run.
pub fn diff(
    problem: &Problem,
    programs: &Programs,
    files: &CaseFiles<'_>,
    workload: Workload,
    progress: &dyn Progress,
) -> Result<Report> {
    if problem.lacks_interactor() {
        return Ok(Report::default());
    }
    let started = Instant::now();
    let time = if let Workload::Search { budget, .. } = workload { budget.time } else { None };
    let reference = programs.reference.as_ref().zip(problem.reference.as_ref());
    let oracle =
        reference.map(|(runner, declared)| Oracle::new(runner, problem, declared, time.unwrap_or(DEFAULT_TIME)));
    let referee = Referee { problem, programs, oracle: oracle.as_ref() };
    let (count, tally) = (|cases| progress.count(cases), RefCell::default());
    let (mut comparer, mut saved) = (Comparer::new(referee, &count), SavedCases::new(referee, files));

    let mut report = Report::default();
    if let Workload::One(input) = &workload {
        let trial = saved.one(input.clone(), &mut comparer)?;
        let detail = problem.class().map(|_| format!("returns {}", trial.runs[0].behaviour.describe()));
        report.covered.push(Covered { kind: "given", cases: 1, detail: detail.unwrap_or_default() });
        report.shown = Some((trial, Reduction::None));
    } else {
        progress.begin("saved");
        let (results, failure) = saved.all(&mut comparer)?;
        report.covered.push(Covered { kind: "saved", cases: results.len(), detail: String::new() });
        (report.saved, report.shown) = (results, failure.map(|trial| (trial, Reduction::None)));
    }
    if let Workload::Search { budget, seed } = workload {
        let mut search = InputSearch::new(comparer, &tally, progress, budget, seed);
        report.shown = match report.shown.take() {
            Some((failure, _)) => Some(search.shrink_if_long(failure)?),
            None => search.run()?,
        };
        report.covered.append(&mut search.covered);
        (report.unrestricted, report.has_tried_everything) = (search.unrestricted, search.has_tried_everything);
        comparer = search.comparer;
    }
    conclude(&mut report, referee, &saved)?;

    report.notes.append(&mut comparer.notes);
    Ok(Report {
        cases: comparer.total,
        fresh: comparer.fresh,
        sanitized: comparer.sanitized,
        checks: programs.checks(),
        with_expected: comparer.with_expected,
        usage: programs.sides.iter().map(|runner| runner.side).zip(comparer.usage).collect(),
        elapsed: started.elapsed(),
        supply: tally.take().supply,
        ..report
    })
}

/// Completes a report. For a failure, locates any overflow and checks that the reference can be trusted. For a pass,
/// adds notes on what went unchecked.
fn conclude(report: &mut Report, referee: Referee<'_>, saved: &SavedCases<'_>) -> Result<()> {
    let Referee { programs, oracle, .. } = referee;
    if let Some((trial, _)) = &mut report.shown
        && let Some((overflow, check)) = trial.overflow.take().zip(programs.overflow_check.as_ref())
    {
        trial.overflow = Some(check.locate(overflow, &trial.input, trial.expected.as_ref())?);
    }
    match (report.failure(), oracle) {
        (Some(trial), Some(oracle)) if trial.rests_on_reference() && report.is_failure_generated() => {
            saved.refuse_wrong_reference()?;
            report.notes.extend(oracle.doubt_about(&trial.input));
        }
        (None, Some(oracle)) => {
            oracle.refuse_crash_within_bounds()?;
            report.notes.extend(oracle.notes());
        }
        _ => {}
    }
    if let Some(check) = &programs.overflow_check {
        let on_excuse = check.note_on_excuse();
        report.is_taken_to_wrap = on_excuse.is_some();
        report.notes.extend(on_excuse);
        report.notes.extend(check.note_on_timeouts().filter(|_| report.failure().is_none()));
    }
    let arbiters = [HelperRole::Checker, HelperRole::Interactor].into_iter().filter_map(|role| programs.helper(role));
    report.notes.extend(arbiters.filter_map(|helper| helper.note_on_points()));
    Ok(())
}
