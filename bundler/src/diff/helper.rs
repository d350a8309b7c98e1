//! The user's generator, validator and checker.

use std::ffi::OsString;
use std::path::PathBuf;
use std::process::Command;
use std::time::Duration;

use super::inputs::Input;
use crate::diagnostic::{Diagnostic, Result, fault};
use crate::problem::literal;
use crate::problem::signature::Signature;
use crate::problem::value::{self, Value};
use crate::process::{self, Channel, Confinement, Ending, Finished};
use crate::{cache, files};

const TIME_LIMIT: Duration = Duration::from_secs(30);

#[derive(Clone, Copy)]
pub enum Role {
    Generator,
    ReferenceGenerator,
    Validator,
    Checker,
}

impl std::fmt::Display for Role {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(match self {
            Self::Generator => "generator",
            Self::ReferenceGenerator => "reference's generator",
            Self::Validator => "validator",
            Self::Checker => "checker",
        })
    }
}

pub struct HelperCommand {
    pub role: Role,
    pub words: Vec<OsString>,
    pub folder: Option<PathBuf>,
}

/// A case as helpers see it: the arena's example syntax for a class, or else the text itself.
pub fn as_text(values: &[Value], signature: Option<&Signature>) -> Vec<u8> {
    match (signature, values) {
        (None, [Value::Text(text)]) => text.clone(),
        _ => value::lines(values).into_bytes(),
    }
}

impl HelperCommand {
    fn run(&self, arguments: &[OsString], input: &[u8]) -> Result<Finished> {
        let mut command = Command::new(&self.words[0]);
        command.args(&self.words[1..]).args(arguments);
        if let Some(folder) = &self.folder {
            command.current_dir(folder);
        }
        let limits = Confinement { time: TIME_LIMIT, address_space: None, stack: None };
        process::run_limited(command, input, Channel::Standard, limits)
            .map_err(|error| error.help(format!("check the metadata's `{}`", self.role)))
    }

    fn failure(&self, finished: &Finished) -> Diagnostic {
        let how = match &finished.ending {
            Ending::Exit(status) => format!("exited with status {status}"),
            Ending::Signal(name) => format!("was killed by {name}"),
            Ending::TimedOut => format!("ran for over {} s", TIME_LIMIT.as_secs()),
            Ending::Flooded => "printed too much".into(),
        };
        fault!("the {} {how}", self.role).detail(&finished.stderr).help(format!("fix the {}", self.role))
    }

    pub fn generate(&self, seed: u64, signature: Option<&Signature>) -> Result<Input> {
        let finished = self.run(&[seed.to_string().into()], b"")?;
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

    pub fn validates(&self, input: &[u8]) -> Result<bool> {
        let finished = self.run(&[], input)?;
        match finished.ending {
            Ending::Exit(status) => Ok(status == 0),
            // A failed `assert` is how many validators say no.
            Ending::Signal(ref name) if name == "SIGABRT" => Ok(false),
            _ => Err(self.failure(&finished)),
        }
    }

    /// The checker's complaint about `output`, if it has one. The arguments are in testlib's order.
    pub fn check(&self, input: &[u8], output: &[u8], answer: &[u8]) -> Result<Option<String>> {
        let scratch = cache::scratch()?;
        let mut paths = Vec::new();
        for (name, content) in [("input", input), ("output", output), ("answer", answer)] {
            fs_err::write(scratch.path().join(name), content)?;
            paths.push(scratch.path().join(name).into());
        }
        let finished = self.run(&paths, b"")?;
        match finished.ending {
            Ending::Exit(0) => Ok(None),
            Ending::Exit(1 | 2) => {
                Ok(Some(format!("{}{}", String::from_utf8_lossy(&finished.answer), finished.stderr).trim().to_owned()))
            }
            _ => Err(self.failure(&finished)),
        }
    }
}
