//! Detects a thin pass, which is one that tested too little to be trusted, and suggests the step that would help most.

use std::path::Path;

use crate::diff::{Budget, Report};
use crate::platform::paths;
use crate::problem::Problem;
use crate::text::wording::counted;

/// A pass is thin if it had fewer generated inputs, or fewer known answers, than this.
const ENOUGH_CASES: usize = 20;
/// The `--time` that is suggested after a thin pass aims at this many cases.
const WANTED_CASES: f64 = 100.0;
/// The suggested `--time` is at most this many seconds, unless doubling the current time gives more.
const LONGEST_SUGGESTION: f64 = 60.0;

/// Why a pass tested too little to be trusted, and the step that would help most.
pub struct Thin {
    pub why: String,
    pub step: String,
}

impl Thin {
    /// Returns why a run in which no case failed is weak evidence, if it is. `budget` is `None` under `--saved`, and
    /// `home` is the package's folder.
    pub fn of(report: &Report, problem: &Problem, budget: Option<Budget>, home: &Path) -> Option<Self> {
        let has_small_generator = problem.reference.as_ref().is_some_and(|reference| reference.generator.is_some());
        let can_generate = problem.constraints().is_some() || !problem.generators.is_empty() || has_small_generator;
        let Some(budget) = budget.filter(|_| can_generate) else {
            let step = match problem.format_file.as_ref().filter(|_| !can_generate) {
                Some(file) if budget.is_some() || !file.exists() => {
                    format!("describe the input in {}, or name a `generator` in the metadata", paths::shown(file))
                }
                _ => "leave out `--saved`".into(),
            };
            return Some(Self { why: "only the saved cases ran".into(), step: format!("{step}, to try more inputs") });
        };
        let (cases, answers) = (Self::of_few_cases(report, budget), Self::of_few_answers(report, problem, home));
        // Only the first reason's step is suggested. With a reference, a lack of known answers goes first, because a
        // reference that fails to answer may also be why few cases ran.
        let few = if problem.reference.is_some() { [answers, cases] } else { [cases, answers] };
        let reasons: Vec<Self> = [Self::of_no_overflow_checks(report)].into_iter().chain(few).flatten().collect();
        let why = reasons.iter().map(|reason| reason.why.as_str()).collect::<Vec<_>>().join(", and ");
        reasons.into_iter().next().map(|first| Self { why, ..first })
    }

    /// Flags a pass that ran without overflow checks. They are turned off when a sample overflows and still gives the
    /// right answer, as if the program wraps on purpose, but that sample may have been right only by luck.
    fn of_no_overflow_checks(report: &Report) -> Option<Self> {
        report.is_taken_to_wrap.then(|| Self {
            why: "overflow was not looked for".into(),
            step: "a sample overflows; widen the type, or if it is meant to wrap use the `wrapping_` methods".into(),
        })
    }

    fn of_few_cases(report: &Report, budget: Budget) -> Option<Self> {
        if report.has_tried_everything || report.unrestricted >= ENOUGH_CASES {
            return None;
        }
        let are_others_small = report.cases - report.saved.len() > report.unrestricted;
        let (inputs, which) =
            (counted(report.unrestricted, "input"), if are_others_small { " that could be of full size" } else { "" });
        let step = match budget.time.filter(|_| budget.cases.is_none_or(|cases| report.cases < cases)) {
            _ if !report.supply.given_up.is_empty() => "name a `generator` in the metadata".into(),
            None => "give `--cases` a larger number".into(),
            Some(time) => {
                let needed = report.elapsed.as_secs_f64() * WANTED_CASES / report.unrestricted.max(1) as f64;
                let seconds = needed.min(LONGEST_SUGGESTION).max(time.as_secs_f64() * 2.0);
                format!("search for longer, as with `--time {}`", seconds.ceil())
            }
        };
        Some(Self { why: format!("the search made only {inputs}{which}"), step })
    }

    fn of_few_answers(report: &Report, problem: &Problem, home: &Path) -> Option<Self> {
        let generated = report.cases - report.saved.len();
        let known = report.with_expected - report.saved.iter().filter(|case| case.has_answer).count();
        if problem.arbiter().is_some() || known >= ENOUGH_CASES || (known == generated && known > 0) {
            return None;
        }
        let why = match known {
            0 if report.saved.is_empty() => "no answer was known".into(),
            0 => "no answer was known beyond the samples".into(),
            _ => format!("the reference gave only {}", counted(known, "answer")),
        };
        let step = match &problem.reference {
            None => {
                let what = problem.signature().map(|signature| format!(" `fn {}`", signature.rust_function()));
                let file = paths::shown(&home.join("brute.rs"));
                format!("write a brute force{} in {file}, or in .cpp or .py", what.unwrap_or_default())
            }
            Some(reference) if reference.generator.is_none() && !problem.generators.is_empty() => {
                format!("name a `reference.generator` of inputs that {} can answer", paths::shown(&reference.path))
            }
            Some(reference) => {
                format!("make {} quicker, or search for longer with `--time`", paths::shown(&reference.path))
            }
        };
        Some(Self { why, step })
    }
}
