//! Runs the C++ that was translated from Rust under the sanitizers too. Undefined behaviour may give the right answer
//! here, and a wrong one on the judge.

use super::behaviour::{Behaviour, Run};
use super::driver::protocol::{Cases, Pace};
use super::inputs::Input;
use super::run::{BatchEnd, Runner, Wiring};
use crate::diagnostic::Result;
use crate::problem::value::Value;

/// The sanitizers run on a geometric sample of each kind of input, with this ratio: its 1st, 4th and 16th case, and so
/// on.
const SAMPLE_RATIO: usize = 4;

const FINDINGS: [&str; 3] = ["runtime error: ", "ERROR: AddressSanitizer: ", "Assertion '"];
/// Sanitizer reports that are ignored, since the sanitizers' own use of stack and memory can cause them.
const SHORTAGES: [&str; 3] = ["stack-overflow", "out of memory", "allocation size"];

pub struct SanitizerCheck(Runner);

/// The sample of one kind of input that will be run under the sanitizers.
#[derive(Default)]
pub struct SanitizerSample {
    offered: usize,
    pub inputs: Vec<Input>,
}

impl SanitizerSample {
    pub fn offer(&mut self, input: &Input) {
        self.offered += 1;
        if self.offered == SAMPLE_RATIO.pow(self.inputs.len() as u32) {
            self.inputs.push(input.clone());
        }
    }
}

impl SanitizerCheck {
    /// Sets up the check. `runner` must run the build of the C++ that has the sanitizers.
    pub fn new(mut runner: Runner) -> Self {
        runner.return_length = None;
        Self(runner)
    }

    pub fn runner(&self) -> &Runner {
        &self.0
    }

    /// Runs the sanitized build on `input`, and returns the run if it found undefined behaviour. Other failures are
    /// ignored, since the judge will not run this build. `expected` is passed to the interactor.
    pub fn finding(&self, input: &Input, expected: Option<&Value>) -> Result<Option<Run>> {
        let run = self.0.fresh(input, expected, self.0.limits.time)?;
        let says = |signs: &[&str]| signs.iter().any(|sign| run.stderr.contains(sign));
        let is_trap = run.behaviour == Behaviour::trap();
        let is_finding = is_trap || (run.behaviour.answer().is_none() && says(&FINDINGS) && !says(&SHORTAGES));
        let behaviour = Behaviour::Crash("found undefined behaviour in the C++".into());
        Ok(is_finding.then_some(Run { behaviour, ..run }))
    }

    /// Returns the inputs that still need a sanitized process each. A class first runs them all in one batch, which
    /// clears those before its first failure.
    pub fn suspects<'i>(&self, inputs: &'i [Input]) -> Result<&'i [Input]> {
        if inputs.is_empty() || !matches!(self.0.wiring, Wiring::Driver(_)) {
            return Ok(inputs);
        }
        let time = self.0.limits.time;
        let batch = self.0.batch(&Cases::write(&Vec::from_iter(inputs))?, Pace::Batched, time, time)?;
        Ok(if batch.end == BatchEnd::Failed { &inputs[batch.answers.len()..] } else { &[] })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_sample_thins_out() {
        let mut sample = SanitizerSample::default();
        for length in 1..=100 {
            sample.offer(&vec![Value::Char('a'); length]);
        }
        assert_eq!(sample.inputs.iter().map(Vec::len).collect::<Vec<_>>(), [1, 4, 16, 64]);
    }
}
