//! Runs the user's generators, validator, checker and interactor, with testlib's conventions for arguments and exit
//! statuses.

use std::ffi::OsString;
use std::path::PathBuf;
use std::process::Command;
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use super::inputs::Input;
use crate::diagnostic::{Diagnostic, Result, fault};
use crate::files;
use crate::host::cache;
use crate::problem::literal;
use crate::problem::signature::Signature;
use crate::problem::value::{self, Value};
use crate::process::{self, Confinement, CrashKind, Ending, Finished};

const TIME_LIMIT: Duration = Duration::from_secs(30);

/// The exit statuses with which a helper accepts: testlib's 0, and Kattis's 42.
const ACCEPTED: [i32; 2] = [0, 42];
/// The exit statuses with which a checker or an interactor rejects. testlib's four mean a wrong answer, a bad format,
/// output after the answer, and output that ends too soon. 43 is Kattis's.
const REJECTED: [i32; 5] = [1, 2, 4, 8, 43];
const ANSWER_AT_FAULT: i32 = 3;
const POINTS: i32 = 7;

#[derive(Clone, Copy, PartialEq)]
pub enum HelperRole {
    Generator,
    ReferenceGenerator,
    Validator,
    Checker,
    Interactor,
}

impl std::fmt::Display for HelperRole {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(match self {
            Self::Generator => "generator",
            Self::ReferenceGenerator => "reference's generator",
            Self::Validator => "validator",
            Self::Checker => "checker",
            Self::Interactor => "interactor",
        })
    }
}

#[derive(Clone)]
pub struct HelperCommand {
    pub role: HelperRole,
    /// The helper's name in messages, as it is written in the package's metadata.
    pub label: String,
    words: Vec<OsString>,
    folder: Option<PathBuf>,
    /// What the checker or interactor printed the first time that it awarded points instead of accepting or rejecting.
    points: Arc<OnceLock<String>>,
}

/// A checker's or an interactor's verdict on a solution's output.
pub enum HelperRuling {
    Accepted,
    /// The output is wrong. Holds the message that the checker or interactor printed.
    Rejected(String),
    /// The helper blames the test's input, its expected answer or itself, and not the solution.
    AnswerAtFault(Diagnostic),
}

/// A checker's or an interactor's command, with the temporary files that are its arguments: `INPUT OUTPUT [ANSWER]`.
pub struct CallWithFiles {
    pub command: Command,
    folder: tempfile::TempDir,
}

impl CallWithFiles {
    pub fn output(&self) -> Result<Vec<u8>> {
        files::read_bytes(&self.folder.path().join("output")).map(process::as_written)
    }
}

/// Formats an input or an answer for a helper program: in TopCoder's example syntax for a class problem, or else as the
/// raw text.
pub fn as_text(values: &[Value], signature: Option<&Signature>) -> Vec<u8> {
    match (signature, values) {
        (None, [Value::Text(text)]) => text.clone(),
        _ => value::lines(values).into_bytes(),
    }
}

impl HelperCommand {
    /// Makes a helper's command. It runs in `folder`, or in the tool's own working directory if that is `None`.
    pub fn new(role: HelperRole, label: String, words: Vec<OsString>, folder: Option<PathBuf>) -> Self {
        Self { role, label, words, folder, points: Arc::default() }
    }

    fn command(&self) -> Command {
        let mut command = Command::new(&self.words[0]);
        command.args(&self.words[1..]);
        if let Some(folder) = &self.folder {
            command.current_dir(folder);
        }
        command
    }

    fn run(&self, command: &Command, input: &[u8]) -> Result<Finished> {
        process::run_limited(command, input, Confinement::in_time_only(TIME_LIMIT), &cache::root()?)
            .map_err(|error| error.help(format!("check the metadata's `{}`", self.role)))
    }

    fn failure(&self, finished: &Finished) -> Diagnostic {
        let how = match finished.ending {
            Ending::Exit(status) => format!("exited with status {status}"),
            Ending::Killed(death) => format!("was killed by {death}"),
            Ending::TimedOut | Ending::Deadlocked => {
                format!("was stopped after {:.0} s", finished.elapsed.as_secs_f64())
            }
            Ending::Flooded => "printed too much".into(),
        };
        fault!("the {} {how}", self.role).detail(&finished.stderr).help(format!("fix {}", self.label))
    }

    pub fn generate(&self, seed: u64, signature: Option<&Signature>) -> Result<Input> {
        let finished = self.run(self.command().arg(seed.to_string()), b"")?;
        if finished.ending != Ending::Exit(0) {
            return Err(self.failure(&finished).note(format!("its seed was {seed}")));
        }
        let Some(signature) = signature else { return Ok(vec![Value::Text(finished.answer)]) };
        let text = files::to_text(&finished.answer, "the generator's output")?;
        literal::read_all(&text, &signature.params.iter().map(|param| param.ty).collect::<Vec<_>>()).map_err(|why| {
            fault!("cannot read what the generator printed for seed {seed}: {why}")
                .detail(&text)
                .help(format!("print the arguments of `{signature}` as in an example"))
        })
    }

    /// Runs the validator on `input`. Returns the validator's message if it rejects the input.
    pub fn validator_error(&self, input: &[u8]) -> Result<Option<String>> {
        let finished = self.run(&self.command(), input)?;
        match finished.ending {
            Ending::Exit(status) if ACCEPTED.contains(&status) => Ok(None),
            // Many validators reject an input with a failed `assert`, so an abort counts as a rejection.
            Ending::Exit(_) | Ending::Killed(CrashKind::Abort) => Ok(Some(message_of(&finished))),
            _ => Err(self.failure(&finished)),
        }
    }

    pub fn with_files(&self, input: &[u8], output: &[u8], answer: Option<&[u8]>) -> Result<CallWithFiles> {
        let (mut command, folder) = (self.command(), cache::scratch()?);
        for (name, content) in
            [("input", input), ("output", output)].into_iter().chain(answer.map(|text| ("answer", text)))
        {
            fs_err::write(folder.path().join(name), content)?;
            command.arg(folder.path().join(name));
        }
        Ok(CallWithFiles { command, folder })
    }

    pub fn check(&self, input: &[u8], output: &[u8], answer: &[u8]) -> Result<HelperRuling> {
        self.ruling(&self.run(&self.with_files(input, output, Some(answer))?.command, b"")?)
    }

    pub fn has_accepted(ending: Ending) -> bool {
        matches!(ending, Ending::Exit(status) if ACCEPTED.contains(&status) || status == POINTS)
    }

    pub fn ruling(&self, finished: &Finished) -> Result<HelperRuling> {
        match finished.ending {
            Ending::Exit(status) if ACCEPTED.contains(&status) => Ok(HelperRuling::Accepted),
            Ending::Exit(status) if REJECTED.contains(&status) => Ok(HelperRuling::Rejected(message_of(finished))),
            Ending::Exit(POINTS) => {
                self.points.get_or_init(|| message_of(finished));
                Ok(HelperRuling::Accepted)
            }
            Ending::Exit(ANSWER_AT_FAULT) => Ok(HelperRuling::AnswerAtFault(
                fault!("the {} exited with status 3, which blames the test or itself, and not the solution", self.role)
                    .detail(&message_of(finished))
                    .help(format!("check the input, the expected answer and {}", self.label)),
            )),
            _ => Err(self.failure(finished)),
        }
    }

    pub fn note_on_points(&self) -> Option<String> {
        let words = self.points.get()?.lines().next().unwrap_or("it did not say how many");
        Some(format!("the {} gave points, and any number of them counted as a pass: {words}", self.role))
    }
}

fn message_of(finished: &Finished) -> String {
    format!("{}{}", String::from_utf8_lossy(&finished.answer), finished.stderr).trim().to_owned()
}
