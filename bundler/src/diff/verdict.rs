//! Decides whether what the programs did on one case is a failure, and of what kind.

use std::time::Duration;

use super::build::Programs;
use super::helper::as_text;
use super::inputs::Input;
use super::run::{Behaviour, Run, Runner, in_parallel};
use crate::diagnostic::{Place, Result, fault};
use crate::problem::signature::{Scalar, Signature};
use crate::problem::value::{self, Value};
use crate::problem::{Problem, literal};

#[derive(Clone, Copy, PartialEq, Debug, serde::Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Verdict {
    Agree,
    WrongAnswer,
    Crash,
    Timeout,
    Memory,
}

/// Two failures are of the same kind if their faults are equal.
#[derive(Clone, Copy, PartialEq)]
pub struct Fault {
    pub verdict: Verdict,
    /// The index of the side to blame, unless all that is known is that they differ.
    pub side: Option<usize>,
}

/// One case, run in fresh processes.
#[derive(Clone)]
pub struct Trial {
    pub input: Input,
    pub expected: Option<Value>,
    /// The saved case that `expected` is from. Without one, it is the reference's answer.
    pub saved_at: Option<Place>,
    /// Each program's name and behaviour. The sides come first.
    pub behaviours: Vec<(&'static str, Behaviour)>,
    pub fault: Option<Fault>,
    pub complaint: Option<String>,
}

/// Which inputs the reference is run on.
#[derive(Clone, Copy, PartialEq)]
pub enum ReferenceUse {
    WithinBounds,
    /// They were made for it.
    Always,
}

/// Which answers the checker is asked about.
#[derive(Clone, Copy, PartialEq)]
pub enum Checking {
    EveryAnswer,
    /// Those that differ from the answer that they are compared with.
    Mismatches,
}

#[derive(Clone, Copy)]
pub struct Referee<'a> {
    pub problem: &'a Problem,
    pub programs: &'a Programs,
}

impl Referee<'_> {
    pub fn signature(&self) -> Option<&Signature> {
        self.problem.class.as_ref().map(|class| &class.signature)
    }

    /// Whether the reference's declared bounds take this input. One with a generator of its own takes no others.
    pub fn suits_reference(&self, input: &Input) -> bool {
        self.problem.reference.as_ref().is_some_and(|reference| match &reference.constraints {
            Some(constraints) => constraints.allow(input),
            None => reference.generator.is_none(),
        })
    }

    pub fn matches(&self, found: &Value, expected: &Value) -> bool {
        match (self.signature(), found, expected) {
            (None, Value::Text(found), Value::Text(expected)) => {
                first_different_line(found, expected, self.problem.tolerance).is_none()
            }
            _ => found.matches(expected, self.problem.tolerance.unwrap_or(0.0)),
        }
    }

    /// Runs every side on `input`, and the reference too if no answer is known.
    pub fn trial(&self, input: Input, expected: Option<Value>, reference: ReferenceUse) -> Result<(Trial, Vec<Run>)> {
        let asks_reference = reference == ReferenceUse::Always || self.suits_reference(&input);
        let reference = self.programs.reference.as_ref().filter(|_| asks_reference && expected.is_none());
        let runners: Vec<&Runner> = self.programs.sides.iter().map(|side| &side.runner).chain(reference).collect();
        let mut runs = in_parallel(&runners, |runner| runner.fresh(&input, runner.limits.time))?;
        let expected = match reference.and_then(|_| runs.pop()).map(|run| run.behaviour) {
            None => expected,
            Some(Behaviour::Answer(answer)) => Some(answer),
            Some(failure) => {
                return Err(fault!("the reference fails on this input: {}", failure.describe())
                    .detail(&format!(
                        "{}{}",
                        String::from_utf8_lossy(&as_text(&input, self.signature())),
                        failure.stderr()
                    ))
                    .help("fix it, or give it smaller bounds with `params` or `generator` in its table"));
            }
        };
        let behaviours: Vec<_> =
            self.programs.sides.iter().zip(&runs).map(|(side, run)| (side.name, run.behaviour.clone())).collect();
        let mut trial = Trial { input, expected, saved_at: None, behaviours, fault: None, complaint: None };
        self.decide(&mut trial)?;
        Ok((trial, runs))
    }

    fn decide(&self, trial: &mut Trial) -> Result<()> {
        let mut answers = Vec::new();
        for (side, (_, behaviour)) in trial.behaviours.iter().enumerate() {
            let verdict = match behaviour {
                Behaviour::Answer(answer) => {
                    answers.push(answer);
                    continue;
                }
                Behaviour::Crash { .. } => Verdict::Crash,
                Behaviour::Timeout => Verdict::Timeout,
                Behaviour::Memory => Verdict::Memory,
                Behaviour::Flood => Verdict::WrongAnswer,
            };
            trial.fault = Some(Fault { verdict, side: Some(side) });
            return Ok(());
        }
        if let Some((side, complaint)) =
            self.wrong_answer(&trial.input, &answers, trial.expected.as_ref(), Checking::EveryAnswer)?
        {
            let is_known = trial.expected.is_some() || trial.behaviours.len() == 1;
            (trial.fault, trial.complaint) =
                (Some(Fault { verdict: Verdict::WrongAnswer, side: is_known.then_some(side) }), complaint);
        }
        Ok(())
    }

    /// The first side whose answer is not accepted, with the checker's words.
    pub fn wrong_answer(
        &self,
        input: &Input,
        answers: &[&Value],
        expected: Option<&Value>,
        checking: Checking,
    ) -> Result<Option<(usize, Option<String>)>> {
        for (side, answer) in answers.iter().enumerate() {
            let standard = expected.unwrap_or(answers[(side + 1) % answers.len()]);
            let is_equal = self.matches(answer, standard);
            match &self.programs.checker {
                Some(checker) if checking == Checking::EveryAnswer || !is_equal => {
                    let text = |value: &Value| as_text(std::slice::from_ref(value), self.signature());
                    if let Some(complaint) =
                        checker.check(&as_text(input, self.signature()), &text(answer), &text(standard))?
                    {
                        return Ok(Some((side, Some(complaint))));
                    }
                }
                _ if is_equal => {}
                _ => return Ok(Some((side, None))),
            }
        }
        Ok(None)
    }

    /// Sends a case that the function got right through the submission's own `main`. `printed` is what the function
    /// itself prints on it.
    pub fn through_main(&self, trial: &mut Trial, printed: &[u8]) -> Result<()> {
        let (Some(main), Some(signature)) = (&self.programs.rust_main, self.signature()) else { return Ok(()) };
        let mut behaviour =
            main.fresh(&vec![Value::Text(value::lines(&trial.input).into())], main.limits.time)?.behaviour;
        if let Behaviour::Answer(Value::Text(output)) = &behaviour {
            let whole = String::from_utf8_lossy(output);
            let text = String::from_utf8_lossy(output.strip_prefix(printed).unwrap_or(output));
            let read = |text: &str| literal::read_all(text, &[signature.returns]).ok()?.pop();
            let last_line = whole.trim_end_matches('\n').rsplit('\n').next().unwrap_or_default();
            let bare = match signature.returns.scalar {
                Scalar::Char => last_line.parse().ok().map(Value::Char),
                _ => None,
            };
            behaviour = Behaviour::Answer(
                read(&text).or_else(|| read(last_line)).or(bare).unwrap_or(Value::Text(last_line.into())),
            );
        }
        let expected = trial.expected.clone().or(match &trial.behaviours[0].1 {
            Behaviour::Answer(answer) => Some(answer.clone()),
            _ => None,
        });
        let mut alone = Trial {
            input: trial.input.clone(),
            expected,
            saved_at: None,
            behaviours: vec![("Rust main", behaviour)],
            fault: None,
            complaint: None,
        };
        self.decide(&mut alone)?;
        if let Some(fault) = alone.fault {
            (trial.fault, trial.complaint) =
                (Some(Fault { side: Some(trial.behaviours.len()), ..fault }), alone.complaint);
            trial.behaviours.extend(alone.behaviours);
        }
        Ok(())
    }

    /// A passing trial, with what one side did on another run. `None` stands for no answer at all.
    pub fn as_seen(&self, passing: &Trial, side: usize, answer: Option<Value>) -> Result<Option<Trial>> {
        let mut trial = passing.clone();
        if let Some((_, behaviour)) = trial.behaviours.get_mut(side) {
            *behaviour = answer
                .map_or(Behaviour::Crash { how: "gave no answer".into(), stderr: String::new() }, Behaviour::Answer);
        }
        self.decide(&mut trial)?;
        Ok(trial.fault.is_some().then_some(trial))
    }

    /// Whether `input` fails as `fault` says. A timeout is taken to be anything slower than `patience`.
    pub fn fails_alike(&self, input: &Input, fault: Fault, patience: Duration) -> Result<bool> {
        if let (Verdict::Timeout, Some(side)) = (fault.verdict, fault.side) {
            return Ok(self.programs.sides[side].runner.fresh(input, patience)?.behaviour == Behaviour::Timeout);
        }
        let found = self.trial(input.clone(), None, ReferenceUse::WithinBounds)?.0.fault;
        // Once the input is small enough for the reference, a mere disagreement gains someone to blame.
        Ok(found.is_some_and(|found| {
            found.verdict == fault.verdict && (found.side == fault.side || fault.side.is_none() || found.side.is_none())
        }))
    }
}

impl Behaviour {
    pub fn describe(&self) -> String {
        match self {
            Self::Answer(answer) => answer.to_string(),
            Self::Crash { how, .. } => how.clone(),
            Self::Timeout => "ran over the time limit".into(),
            Self::Memory => "went over the memory limit".into(),
            Self::Flood => format!("printed over {} MiB, and was stopped", crate::process::MAX_OUTPUT_BYTES >> 20),
        }
    }

    pub fn stderr(&self) -> &str {
        if let Self::Crash { stderr, .. } = self { stderr } else { "" }
    }
}

/// The index of the first line that differs. White space at the ends of lines and of the text does not count. With a
/// tolerance, neither does a small difference from a number that is expected with a decimal point or an exponent.
pub fn first_different_line(found: &[u8], expected: &[u8], tolerance: Option<f64>) -> Option<usize> {
    fn lines(text: &[u8]) -> impl Iterator<Item = &[u8]> {
        text.trim_ascii_end().split(|&byte| byte == b'\n').map(<[u8]>::trim_ascii_end)
    }
    let number = |word: &[u8]| std::str::from_utf8(word).ok()?.parse::<f64>().ok();
    let is_whole = |word: &[u8]| word.iter().all(|byte| byte.is_ascii_digit() || *byte == b'-');
    let words_match = |a: &[u8], b: &[u8], tolerance: f64| {
        a == b
            || (!(is_whole(a) && is_whole(b))
                && number(a).zip(number(b)).is_some_and(|(a, b)| value::close(a, b, tolerance)))
    };
    let lines_match = |a: &[u8], b: &[u8]| {
        let [a_words, b_words] = [a, b].map(|line| move || line.split(|&byte| byte == b' '));
        a == b
            || tolerance.is_some_and(|tolerance| {
                a_words().count() == b_words().count()
                    && a_words().zip(b_words()).all(|(a, b)| words_match(a, b, tolerance))
            })
    };
    let (mut found, mut expected) = (lines(found), lines(expected));
    (0..).find_map(|index| match (found.next(), expected.next()) {
        (None, None) => Some(None),
        (Some(a), Some(b)) if lines_match(a, b) => None,
        _ => Some(Some(index)),
    })?
}
