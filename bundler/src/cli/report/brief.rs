//! A pass as `watch` shows it: a line for the saved cases, and one for the submission.

use std::time::Duration;

use super::excerpts::chatter_lines;
use super::{Context, name_of, success};
use crate::cli::advice;
use crate::cli::terminal::{DOUBTFUL, GOOD};
use crate::diff::Report;
use crate::problem::Problem;
use crate::text::wording::counted;

/// For each case.
const DEBUG_LINES: usize = 12;

/// With what the program printed for its author.
pub fn of_saved_cases(report: &Report, problem: &Problem) -> String {
    let mut text = String::new();
    for case in &report.saved {
        let name = name_of(case, problem);
        text.extend(chatter_lines(&case.debug_output, DEBUG_LINES).iter().map(|line| format!("  {name} {line}\n")));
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

/// The start of the submission's line.
pub fn of_pass(report: &Report, problem: &Problem, context: &Context) -> String {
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

/// What the full report would say beside that.
pub fn notes_on_pass(report: &Report, problem: &Problem, context: &Context) -> Vec<String> {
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
