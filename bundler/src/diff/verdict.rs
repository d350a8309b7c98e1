//! Decides whether what the programs did on one case is a failure, and of what kind.

use std::time::Duration;

use super::behaviour::{Behaviour, Run, Side};
use super::build::Programs;
use super::helper::{HelperRole, HelperRuling, as_text};
use super::inputs::Input;
use super::oracle::{Oracle, ReferenceUse};
use super::overflow::{OverflowCheck, OverflowPanic};
use super::run::Runner;
use crate::diagnostic::{Result, SourceLocation};
use crate::problem::signature::{Scalar, Signature};
use crate::problem::value::{self, Value};
use crate::problem::{Problem, literal};
use crate::process::{alongside, in_parallel};

#[derive(Clone, Copy, PartialEq, Debug, serde::Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Verdict {
    Agree,
    WrongAnswer,
    Crash,
    Timeout,
    Memory,
    Overflow,
    /// No case failed, but the submission is over the judge's size limit.
    TooLarge,
}

/// A failure's verdict, and the program that is to blame.
#[derive(Clone, Copy, PartialEq)]
pub struct Fault {
    pub verdict: Verdict,
    /// The index of the run that is to blame, or `None` if all that is known is that the programs disagree.
    pub side: Option<usize>,
}

/// The results of one case, with each program run in a fresh process.
#[derive(Clone)]
pub struct Trial {
    pub input: Input,
    pub expected: Option<Value>,
    /// The location of the saved case that supplied the expected answer. If `None`, any expected answer is the
    /// reference's.
    pub saved_at: Option<SourceLocation>,
    /// One run for each submission, followed by any failing run of the sanitized C++ or of the Rust's own `main`.
    pub runs: Vec<Run>,
    pub fault: Option<Fault>,
    /// The message with which the checker rejected an answer.
    pub complaint: Option<String>,
    /// The overflow that the Rust's build with overflow checks found on this case.
    pub overflow: Option<OverflowPanic>,
}

impl Trial {
    fn undecided(input: Input, expected: Option<Value>, runs: Vec<Run>) -> Self {
        Self { input, expected, saved_at: None, runs, fault: None, complaint: None, overflow: None }
    }

    pub fn verdict(&self) -> Verdict {
        self.fault.map_or(Verdict::Agree, |fault| fault.verdict)
    }

    /// Returns the run that is to blame for the failure, if that is known.
    pub fn culprit(&self) -> Option<&Run> {
        self.runs.get(self.fault?.side?)
    }

    /// Returns the answer that the others are compared with: the expected one, or else the first that a program gave.
    pub fn standard(&self) -> Option<&Value> {
        self.expected.as_ref().or(self.runs.iter().find_map(|run| run.behaviour.answer()))
    }

    pub fn is_fault_shared(&self) -> bool {
        self.overflow.is_none() && matches!(&self.runs[..], [one, other] if one.behaviour == other.behaviour)
    }

    /// Turns a trial that passed into a crash, blamed on the sanitized `run` that found undefined behaviour.
    pub fn with_finding(mut self, run: Run) -> Self {
        self.fault = Some(Fault { verdict: Verdict::Crash, side: Some(self.runs.len()) });
        self.runs.push(run);
        self
    }

    /// Whether the Rust gave an answer within the limits, and the C++ failed by behaving differently.
    pub fn is_cpp_at_fault(&self) -> bool {
        let [rust, cpp, rest @ ..] = &self.runs[..] else { return false };
        let differs = cpp.behaviour != rust.behaviour || rest.iter().any(|run| run.side == Side::CppSanitized);
        self.fault.is_some() && self.overflow.is_none() && rust.behaviour.answer().is_some() && differs
    }

    /// Whether this is a failure only because an answer differs from the reference's.
    pub fn rests_on_reference(&self) -> bool {
        let is_wrong_answer = self.culprit().is_some_and(|run| run.behaviour.answer().is_some());
        is_wrong_answer && self.overflow.is_none() && self.expected.is_some() && self.saved_at.is_none()
    }
}

/// A wrong answer: which submission gave it, if that is known, and the checker's message.
pub struct RejectedAnswer {
    side: Option<usize>,
    complaint: Option<String>,
}

/// Runs the programs on single cases, and judges their answers.
#[derive(Clone, Copy)]
pub struct Referee<'a> {
    pub problem: &'a Problem,
    pub programs: &'a Programs,
    pub oracle: Option<&'a Oracle<'a>>,
}

impl<'a> Referee<'a> {
    pub fn text_of(&self, values: &[Value]) -> Vec<u8> {
        as_text(values, self.problem.signature())
    }

    /// Returns the validator's message, if there is a validator and it rejects the input.
    pub fn validator_error(&self, input: &Input) -> Result<Option<String>> {
        self.programs
            .helper(HelperRole::Validator)
            .map_or(Ok(None), |validator| validator.validator_error(&self.text_of(input)))
    }

    /// Returns the Rust's overflow-checked build, unless there is none or checking has been turned off.
    pub fn overflow_check(&self) -> Option<&'a OverflowCheck> {
        self.programs.overflow_check.as_ref().filter(|check| check.is_on())
    }

    /// Runs and judges one case in fresh processes: every submission, the overflow-checked Rust, and the reference if
    /// no answer is known.
    pub fn trial(&self, input: Input, mut expected: Option<Value>, reference: ReferenceUse) -> Result<Trial> {
        let mut oracle = self.oracle.filter(|oracle| expected.is_none() && oracle.should_run(&input, reference));
        // The interactor is given the reference's answer, so in an interactive problem the reference runs first.
        if let Some(oracle) = oracle.take_if(|_| self.problem.interactor().is_some()) {
            expected = oracle.answer(&input)?;
        }
        let (sides, check) = (&self.programs.sides, self.overflow_check());
        let run = |runner: &Runner| runner.fresh(&input, expected.as_ref(), runner.limits.time);
        let ask_reference = || oracle.map_or(Ok(None), |oracle| oracle.answer(&input));
        let look_for_overflow = || check.map_or(Ok(None), |check| check.run(&input, expected.as_ref()));
        let ((answer, overflow), mut runs) =
            alongside(|| alongside(ask_reference, look_for_overflow), || in_parallel(sides, run))?;
        // Overflow is checked only when there is a Rust submission, and its run is the first.
        let overflow = overflow.filter(|overflow| overflow.is_confirmed_by(&runs[0]));
        // Rerun a timeout alone if it ran beside other programs, since on the judge it has the processor to itself.
        let had_company = sides.len() > 1 || oracle.is_some() || check.is_some();
        for (runner, shared) in sides.iter().zip(&mut runs) {
            if shared.behaviour == Behaviour::Timeout && had_company && overflow.is_none() {
                *shared = run(runner)?;
            }
        }
        let trial = Trial::undecided(input, expected.or(answer), runs);
        if overflow.is_some() {
            // Report an overflow in preference to any other failure, of which it is the likeliest cause.
            return Ok(Trial { fault: Some(Fault { verdict: Verdict::Overflow, side: Some(0) }), overflow, ..trial });
        }
        self.decide(trial)
    }

    fn decide(&self, trial: Trial) -> Result<Trial> {
        let mut answers = Vec::new();
        for (side, run) in trial.runs.iter().enumerate() {
            let verdict = match &run.behaviour {
                Behaviour::Answer(answer) => {
                    answers.push(answer);
                    continue;
                }
                Behaviour::Crash(_) => Verdict::Crash,
                Behaviour::Timeout | Behaviour::Deadlock => Verdict::Timeout,
                Behaviour::Memory => Verdict::Memory,
                Behaviour::Flood | Behaviour::Wrong(_) => Verdict::WrongAnswer,
            };
            return Ok(Trial { fault: Some(Fault { verdict, side: Some(side) }), ..trial });
        }
        Ok(match self.rejection(&trial.input, &answers, trial.expected.as_ref())? {
            Some(RejectedAnswer { side, complaint }) => {
                Trial { fault: Some(Fault { verdict: Verdict::WrongAnswer, side }), complaint, ..trial }
            }
            None => trial,
        })
    }

    /// Checks each submission's answer against the `expected` one, or else against the other submission's. Returns the
    /// first that is rejected.
    pub fn rejection(
        &self,
        input: &Input,
        answers: &[&Value],
        expected: Option<&Value>,
    ) -> Result<Option<RejectedAnswer>> {
        let standard_for = |side: usize| expected.unwrap_or(answers[(side + 1) % answers.len()]);
        let Some(checker) = self.programs.helper(HelperRole::Checker) else {
            let is_wrong = |&side: &usize| !self.problem.comparison.accepts(answers[side], standard_for(side));
            // In an interactive problem the interactor has already judged the answers, so differences do not count.
            let wrong = (0..answers.len()).find(is_wrong).filter(|_| self.problem.interactor().is_none());
            return Ok(wrong.map(|side| RejectedAnswer { side: expected.map(|_| side), complaint: None }));
        };
        let distinct = if answers.windows(2).all(|pair| pair[0] == pair[1]) { &answers[..1] } else { answers };
        let (text, mut doubt) = (|value: &Value| self.text_of(std::slice::from_ref(value)), None);
        for (side, answer) in distinct.iter().enumerate() {
            match checker.check(&self.text_of(input), &text(answer), &text(standard_for(side)))? {
                HelperRuling::Accepted => {}
                HelperRuling::Rejected(complaint) => {
                    // With no known answer, the checker takes the other submission's as correct. That one may be the
                    // wrong one, so a rejection does not always show which is to blame.
                    let is_known = expected.is_some() || distinct.len() == 1 || doubt.is_some();
                    return Ok(Some(RejectedAnswer { side: is_known.then_some(side), complaint: Some(complaint) }));
                }
                // The checker blames the answer that it was given as correct. If that is the other submission's, the
                // loop rejects it when it checks that submission.
                HelperRuling::AnswerAtFault(error) => doubt = Some(error),
            }
        }
        let shown = || String::from_utf8_lossy(&self.text_of(input)).trim_end().chars().take(200).collect::<String>();
        doubt.map_or(Ok(None), |error| Err(error.note(format!("the input starts:\n{}", shown()))))
    }

    /// Reruns a class's passing case through the Rust submission's own `main`, and makes the trial a failure if that
    /// gets it wrong.
    pub fn through_main(&self, mut trial: Trial) -> Result<Trial> {
        let (Some(main), Some(signature)) = (&self.programs.rust_main, self.problem.signature()) else {
            return Ok(trial);
        };
        let mut run = main.fresh(&vec![Value::Text(value::lines(&trial.input).into())], None, main.limits.time)?;
        if let Behaviour::Answer(Value::Text(output)) = &run.behaviour {
            run.behaviour = Behaviour::Answer(answer_in(output, &trial.runs[0].printed, signature));
        }
        let expected = trial.expected.as_ref().or(trial.runs[0].behaviour.answer()).cloned();
        let alone = self.decide(Trial::undecided(trial.input.clone(), expected, vec![run]))?;
        if let Some(fault) = alone.fault {
            (trial.fault, trial.complaint) = (Some(Fault { side: Some(trial.runs.len()), ..fault }), alone.complaint);
            trial.runs.extend(alone.runs);
        }
        Ok(trial)
    }

    /// Judges a passing trial again, with one submission's answer replaced by what it gave in another run (`None` for
    /// no answer). Returns the trial if it now fails.
    pub fn as_seen(&self, passing: &Trial, side: usize, answer: Option<Value>) -> Result<Option<Trial>> {
        let mut trial = passing.clone();
        if let Some(run) = trial.runs.get_mut(side) {
            run.behaviour = answer.map_or(Behaviour::Crash("gave no answer".into()), Behaviour::Answer);
            run.stderr.clear();
        }
        Ok(Some(self.decide(trial)?).filter(|trial| trial.fault.is_some()))
    }

    /// Whether `input` fails in the same way as `fault`. When shrinking a timeout, any run longer than `time_limit`
    /// counts as one.
    pub fn fails_alike(
        &self,
        input: &Input,
        fault: Fault,
        reference: ReferenceUse,
        time_limit: Duration,
    ) -> Result<bool> {
        if let (Verdict::Timeout, Some(side)) = (fault.verdict, fault.side) {
            let run = self.programs.sides[side].fresh(input, None, time_limit)?;
            return Ok(matches!(run.behaviour, Behaviour::Timeout | Behaviour::Deadlock));
        }
        if let (Verdict::Overflow, Some(check)) = (fault.verdict, &self.programs.overflow_check) {
            return check.finds_overflow(input);
        }
        let found = self.trial(input.clone(), None, reference)?.fault;
        // An unknown culprit matches any. Two submissions may merely disagree on a large input, and one of them be
        // blamed once the input is small enough for the reference.
        Ok(found.is_some_and(|found| {
            found.verdict == fault.verdict && (found.side == fault.side || fault.side.is_none() || found.side.is_none())
        }))
    }
}

/// Parses the return value that a class's `main` printed in `output`. `printed` is the function's own debug output,
/// which is skipped.
fn answer_in(output: &[u8], printed: &[u8], signature: &Signature) -> Value {
    let whole = String::from_utf8_lossy(output);
    let text = String::from_utf8_lossy(output.strip_prefix(printed).unwrap_or(output));
    let read = |text: &str| literal::read_all(text, &[signature.returns]).ok()?.pop();
    let last_line = whole.trim_end_matches('\n').rsplit('\n').next().unwrap_or_default();
    let bare = match signature.returns.scalar {
        Scalar::Char => last_line.parse().ok().map(Value::Char),
        _ => None,
    };
    read(&text).or_else(|| read(last_line)).or(bare).unwrap_or(Value::Text(last_line.into()))
}
