//! Runs the saved cases on a quick, unverified build, so that `watch` can show results before the submission is ready.

use super::testing::Tester;
use super::{report, terminal};
use crate::diagnostic::Result;
use crate::diff::{Input, Report, Verdict};

/// The verdict and the input of a failure, which identify it. If the full run that follows a preview finds the same
/// failure, it is not printed again.
#[derive(PartialEq)]
pub struct FailureKey(Verdict, Input);

impl FailureKey {
    pub fn in_report(report: &Report) -> Option<Self> {
        report.failure().map(|trial| Self(trial.verdict(), trial.input.clone()))
    }
}

/// Runs the saved cases on a quick build and prints the results. Returns the failure that it printed, if any.
pub fn show(tester: &Tester<'_>) -> Result<Option<FailureKey>> {
    match tester.try_draft() {
        Ok(None) => Ok(None),
        Ok(Some((report, context))) => {
            terminal::print(match report.failure() {
                Some(_) => report::text(&report, tester.problem, &context),
                None => report::brief::of_saved_cases(&report, tester.problem),
            })?;
            Ok(FailureKey::in_report(&report))
        }
        // A class problem's draft is compiled from the bundle, so its errors point at the bundle and not at the user's
        // files. The full build, which follows, reports them instead.
        Err(_) if tester.problem.class().is_some() => Ok(None),
        Err(error) => Err(error),
    }
}
