//! The short report of a pass that `watch` prints: one line for the saved cases, and one for the submission.

use std::time::Duration;

use super::excerpts::log_lines;
use super::{ReportContext, name_of, success};
use crate::cli::advice;
use crate::cli::terminal::{DOUBTFUL, GOOD};
use crate::diff::Report;
use crate::problem::Problem;
use crate::text::wording::counted;

/// The most lines of debug output that are shown for each saved case.
const DEBUG_LINES: usize = 12;

/// Returns the summary line of the saved cases, after any debug output that the program printed on them.
pub fn of_saved_cases(report: &Report, problem: &Problem) -> String {
    let mut text = String::new();
    for case in &report.saved {
        let name = name_of(case, problem);
        text.extend(log_lines(&case.debug_output, DEBUG_LINES).iter().map(|line| format!("  {name} {line}\n")));
    }
    let judged = report.saved.iter().filter(|case| case.has_answer || problem.arbiter().is_some()).count();
    let outcome = match (judged, report.saved.len() - judged) {
        (_, 0) => format!("{GOOD}{judged} ok{GOOD:#}"),
        (0, unknown) => format!("{unknown} ran, with no known answer"),
        (_, unknown) => format!("{GOOD}{judged} ok{GOOD:#}, and {unknown} ran with no known answer"),
    };
    let slowest = report.saved.iter().map(|case| case.slowest).max().unwrap_or_default();
    text + &format!("Saved cases: {outcome}; {}\n", of_slowest(slowest, problem))
}

/// Returns the start of the line on a passing submission: the outcome, the number of cases and the slowest time.
pub fn of_pass(report: &Report, problem: &Problem, context: &ReportContext) -> String {
    if report.cases == 0 {
        return format!("{DOUBTFUL}Not tested{DOUBTFUL:#}");
    }
    let (outcome, cases) = (success(report), counted(report.cases, "case"));
    let slowest = of_slowest(report.usage.iter().map(|(_, used)| used.slowest).max().unwrap_or_default(), problem);
    match context.thin {
        Some(_) => format!("{DOUBTFUL}Thin pass{DOUBTFUL:#}: {outcome} {cases}; {slowest}"),
        None => format!("{GOOD}{outcome}{GOOD:#} {cases}; {slowest}"),
    }
}

/// Returns the notes that the full report of a pass would give, to print beside the one-line summary.
pub fn notes_on_pass(report: &Report, problem: &Problem, context: &ReportContext) -> Vec<String> {
    if report.cases == 0 {
        let (lack, cure) = advice::on_nothing_to_run(problem);
        return vec![format!("it compiles, but {lack}. To test it, {cure}")];
    }
    let on_thin = context.thin.iter().map(|thin| format!("the pass is thin, since {}; {}", thin.why, thin.step));
    on_thin.chain(report.notes.iter().cloned()).collect()
}

fn of_slowest(time: Duration, problem: &Problem) -> String {
    format!("slowest {:.0} ms of {}", (time.as_secs_f64() * 1e3).ceil(), problem.limits.time.as_millis())
}
