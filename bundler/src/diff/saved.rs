//! Runs the test cases that the user wrote or saved. Their answers are trusted over every program's.

use super::compare::Comparer;
use super::helper::HelperRole;
use super::inputs::Input;
use super::oracle::ReferenceUse;
use super::report::SavedResult;
use super::verdict::{Referee, Trial, Verdict};
use crate::diagnostic::{Result, fault};
use crate::problem::case_files::CaseFiles;
use crate::problem::cases::Case;

/// Only this many saved cases keep their debug output for the report, since each may have megabytes of it.
const MOST_WITH_DEBUG_OUTPUT: usize = 10;

pub struct SavedCases<'a> {
    referee: Referee<'a>,
    files: &'a CaseFiles<'a>,
    /// Whether the saved cases have been searched for one that overflows and is still answered correctly, which shows
    /// that the program wraps on purpose.
    has_sought_excuse: bool,
}

impl<'a> SavedCases<'a> {
    pub fn new(referee: Referee<'a>, files: &'a CaseFiles<'a>) -> Self {
        Self { referee, files, has_sought_excuse: false }
    }

    /// Runs one input from the command line. If it matches a saved case, that case's answer is expected.
    pub fn one(&mut self, input: Input, comparer: &mut Comparer<'_>) -> Result<Trial> {
        let known = self.files.find(&input)?;
        let has_own_generator = self.referee.programs.helper(HelperRole::ReferenceGenerator).is_some();
        let reference = if has_own_generator { ReferenceUse::Always } else { ReferenceUse::WithinBounds };
        self.run(input, known.as_ref(), reference, comparer)
    }

    /// Runs every saved case. Returns their results, and the failure to show: the first in which translated C++ differs
    /// from the Rust, or else the first of all.
    pub fn all(&mut self, comparer: &mut Comparer<'_>) -> Result<(Vec<SavedResult>, Option<Trial>)> {
        let (mut results, mut failure) = (Vec::new(), None);
        for case in self.files.cases() {
            let case = case?;
            let trial = self.run(case.args.clone(), Some(&case), ReferenceUse::WithinBounds, comparer)?;
            let mut result = SavedResult::of(&trial, case.place);
            if results.len() >= MOST_WITH_DEBUG_OUTPUT {
                result.debug_output = String::new();
            }
            results.push(result);
            let outranks = |earlier: &Trial| {
                trial.is_cpp_at_fault() && !earlier.is_cpp_at_fault() && self.referee.programs.is_cpp_derived
            };
            if trial.fault.is_some() && failure.as_ref().is_none_or(outranks) {
                failure = Some(trial);
            }
        }
        Ok((results, failure))
    }

    fn run(
        &mut self,
        input: Input,
        saved: Option<&Case>,
        reference: ReferenceUse,
        comparer: &mut Comparer<'_>,
    ) -> Result<Trial> {
        let expected = || saved.and_then(|case| case.expected.clone());
        let mut trial = self.referee.trial(input, expected(), reference)?;
        if trial.verdict() == Verdict::Overflow && self.wraps_on_purpose()? {
            trial = self.referee.trial(trial.input, expected(), reference)?;
        }
        trial.saved_at = saved.and_then(Case::answered_at);
        comparer.count_fresh(&trial);
        if trial.fault.is_none() {
            trial = comparer.through_sanitizers(trial)?;
        }
        if trial.fault.is_some() { Ok(trial) } else { self.referee.through_main(trial) }
    }

    /// Whether some saved case overflows, and the judge's build of the Rust still answers it correctly. If so, turns
    /// the overflow checks off.
    pub fn wraps_on_purpose(&mut self) -> Result<bool> {
        let Some(check) = self.referee.overflow_check().filter(|_| !self.has_sought_excuse) else { return Ok(false) };
        self.has_sought_excuse = true;
        for case in self.files.cases() {
            let Case { args, expected, place, .. } = case?;
            if expected.is_none() && self.referee.problem.interactor().is_none() {
                continue;
            }
            let Some(overflow) = check.run(&args, expected.as_ref())? else { continue };
            let rust = &self.referee.programs.sides[0];
            let run = rust.fresh(&args, expected.as_ref(), rust.limits.time)?;
            if let Some(answer) = run.behaviour.answer()
                && self.referee.rejection(&args, &[answer], expected.as_ref())?.is_none()
            {
                check.excuse(place, check.locate(overflow, &args, expected.as_ref())?);
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Returns an error if the reference gets a saved case wrong, since its answers then cannot show that a submission
    /// is wrong.
    pub fn refuse_wrong_reference(&self) -> Result<()> {
        let Some(oracle) = self.referee.oracle else { return Ok(()) };
        for case in self.files.cases() {
            let case = case?;
            if let Some(expected) = &case.expected
                && oracle.should_run(&case.args, ReferenceUse::WithinBounds)
                && let Some(answer) = oracle.answer(&case.args)?
                && self.referee.rejection(&case.args, &[&answer], Some(expected))?.is_some()
            {
                return Err(fault!("the reference, {}, gets a saved case wrong", oracle.name())
                    .at(case.answered_at())
                    .detail(&format!("it answers:\n{}", String::from_utf8_lossy(&self.referee.text_of(&[answer]))))
                    .help("fix the reference; if several answers are right, name a `checker` in the metadata"));
            }
        }
        Ok(())
    }
}
