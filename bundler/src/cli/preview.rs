//! The samples' results from a draft, which `watch` shows while the submission is still to be made.

use super::testing::Tester;
use super::{report, terminal};
use crate::diagnostic::Result;
use crate::diff::{Input, Report, Verdict};

/// Enough of a failure to know it again. The submission has the last word, and this only saves saying it twice.
#[derive(PartialEq)]
pub struct Failure(Verdict, Input);

impl Failure {
    pub fn in_report(report: &Report) -> Option<Self> {
        report.failure().map(|trial| Self(trial.verdict(), trial.input.clone()))
    }
}

pub fn show(tester: &Tester<'_>) -> Result<Option<Failure>> {
    match tester.try_draft() {
        Ok(None) => Ok(None),
        Ok(Some((report, context))) => {
            terminal::show(match report.failure() {
                Some(_) => report::text(&report, tester.problem, &context),
                None => report::brief::of_saved_cases(&report, tester.problem),
            })?;
            Ok(Failure::in_report(&report))
        }
        // A class's draft is a bundle that nothing has checked, so its errors are not at the user's own lines.
        Err(_) if tester.problem.class().is_some() => Ok(None),
        Err(error) => Err(error),
    }
}
