//! Runs one program on cases, as the judge does: under the problem's limits, in an empty folder of its own.

use std::path::Path;
use std::process::Command;
use std::time::{Duration, Instant};

use super::behaviour::{Behaviour, Interaction, LIBRARY_ALLOWANCE, Run, Side};
use super::compile::Executable;
use super::driver::protocol::{Answers, Cases, Pace, get_answers};
use super::helper::{HelperCommand, HelperRuling, as_text};
use super::inputs::Input;
use crate::cpp::UbChecks;
use crate::diagnostic::Result;
use crate::files;
use crate::host::cache;
use crate::problem::signature::Type;
use crate::problem::value::Value;
use crate::problem::{Limits, NamedFiles};
use crate::process::{
    self, Confinement, Conversation, CrashKind, Ending, Finished, MAX_OUTPUT_BYTES, Printing, Speaker,
};
use crate::text::wording::grouped;

/// The extra address space for a program that reserves a large stack, and for a rerun that tests whether a crash was a
/// lack of memory.
const RESERVED_ALLOWANCE: u64 = 4 << 30;
/// A sanitized build gets this many times the time limit.
pub const SANITIZER_SLOWDOWN: u32 = 10;

/// How a program receives its input and delivers its answer.
#[derive(Clone)]
pub enum Wiring {
    /// The program is a class linked with a test driver, and its method returns this type.
    Driver(Type),
    /// The program uses the files that the problem names, or the standard streams where it names none.
    Files(NamedFiles),
    /// The program may use either the problem's named files or the standard streams. Only the reference may choose.
    FilesOrStreams(NamedFiles),
    Interactor(HelperCommand),
}

pub struct BatchResult {
    pub answers: Vec<(Value, u64)>,
    pub end: BatchEnd,
}

#[derive(Clone, Copy, PartialEq)]
pub enum BatchEnd {
    /// The driver ended normally, having run out of cases or used up its time slice.
    Orderly,
    TimedOut,
    Failed,
}

#[derive(Clone)]
pub struct Runner {
    pub side: Side,
    pub executable: Executable,
    pub wiring: Wiring,
    pub limits: Limits,
    /// The most elements that the judge takes in a returned string or vector.
    pub return_length: Option<usize>,
}

/// The command, the resource limits and the scratch folder for one run of a program.
struct CaseLaunch<'a> {
    command: Command,
    limits: Confinement,
    folder: &'a Path,
}

impl CaseLaunch<'_> {
    fn run(&self, input: &[u8]) -> Result<Finished> {
        process::run_limited(&self.command, input, self.limits, self.folder)
    }

    fn drive(mut self, cases: &Cases<'_>, pace: Pace, slice: Duration, printing: Printing) -> Result<Finished> {
        let answers = cases.set_up(&mut self.command, pace, slice)?;
        process::run_driver(&self.command, &answers, printing, self.limits)
    }
}

impl Runner {
    /// Returns the address-space limit of an ordinary run, or `None` for a sanitized program, which has no limit.
    pub fn address_space(&self) -> Option<u64> {
        self.executable.checks.is_none().then_some(self.limits.memory_bytes + LIBRARY_ALLOWANCE)
    }

    fn launch<'a>(&self, folder: &'a Path, time: Duration, allowance: u64) -> CaseLaunch<'a> {
        let Executable { words, variables, checks, reserves_stack, .. } = &self.executable;
        let mut command = Command::new(&words[0]);
        command.args(&words[1..]).envs(variables.iter().copied()).current_dir(folder);
        // Turn leak detection off, since the judge's call never frees the solution's object.
        command.env("ASAN_OPTIONS", "detect_leaks=0:hard_rss_limit_mb=4096").env("UBSAN_OPTIONS", "print_stacktrace=1");
        let extra = if *reserves_stack { RESERVED_ALLOWANCE } else { allowance };
        let limits = Confinement {
            time: if checks.is_some() { time * SANITIZER_SLOWDOWN } else { time },
            address_space: self.address_space().map(|usual| usual + extra),
            stack: Some(self.limits.stack_bytes),
            file_size: Some(MAX_OUTPUT_BYTES as u64),
        };
        CaseLaunch { command, limits, folder }
    }

    fn is_too_long(&self, answer: &Value) -> bool {
        self.return_length.is_some_and(|limit| answer.greatest_length() > limit)
    }

    /// Runs a batch of a class's cases, starting no new case after about `slice`. `time` is the limit for each case.
    pub fn batch(&self, cases: &Cases<'_>, pace: Pace, slice: Duration, time: Duration) -> Result<BatchResult> {
        let started = Instant::now();
        let mut batch = self.in_one_process(cases, pace, slice, time)?;
        // A driver that cannot fork stops after each isolated case, so start it again for each remaining one.
        while pace == Pace::Isolated && batch.end == BatchEnd::Orderly && started.elapsed() < slice {
            let Some(&case) = cases.inputs.get(batch.answers.len()) else { break };
            let mut next = self.in_one_process(&Cases::write(&[case])?, pace, slice, time)?;
            batch.answers.append(&mut next.answers);
            batch.end = next.end;
        }
        Ok(batch)
    }

    fn in_one_process(&self, cases: &Cases<'_>, pace: Pace, slice: Duration, time: Duration) -> Result<BatchResult> {
        let Wiring::Driver(returns) = self.wiring else { unreachable!("only a class has inputs in batches") };
        let finished = self.launch(cases.folder(), time, 0).drive(cases, pace, slice, Printing::Discarded)?;
        let Answers { mut answers, is_complete } = get_answers(&finished.answer, returns);
        if let Some(first) = answers.iter().position(|(answer, _)| self.is_too_long(answer)) {
            answers.truncate(first);
            return Ok(BatchResult { answers, end: BatchEnd::Failed });
        }
        let end = match finished.ending {
            _ if is_complete => BatchEnd::Orderly,
            Ending::TimedOut => BatchEnd::TimedOut,
            _ => BatchEnd::Failed,
        };
        Ok(BatchResult { answers, end })
    }

    /// Runs one case in a process of its own. `expected` is passed to the interactor, if there is one.
    pub fn fresh(&self, case: &Input, expected: Option<&Value>, time: Duration) -> Result<Run> {
        let once = |allowance: u64| self.once(case, expected, time, allowance);
        let is_crash = |run: &Run| matches!(run.behaviour, Behaviour::Crash(_));
        let mut run = once(0)?;
        // A failed allocation can end in any kind of crash, so rerun with more address space to see if that was the
        // cause.
        if is_crash(&run) && self.executable.checks.is_none() && !self.executable.reserves_stack {
            let needed_room = match once(RESERVED_ALLOWANCE)?.behaviour {
                Behaviour::Answer(_) => true,
                // The rerun exceeded the memory limit, which normally turns the crash into that verdict. But if the
                // first run's peak memory came near the stack limit, the cause may be endless recursion, so the verdict
                // stays a crash.
                Behaviour::Memory => run.memory + LIBRARY_ALLOWANCE < self.limits.stack_bytes,
                _ => false,
            };
            if needed_room && is_crash(&once(0)?) {
                run.behaviour = Behaviour::Memory;
            }
        }
        Ok(run)
    }

    fn once(&self, case: &Input, expected: Option<&Value>, time: Duration, allowance: u64) -> Result<Run> {
        match &self.wiring {
            Wiring::Driver(returns) => {
                let inputs = [case];
                let cases = Cases::write(&inputs)?;
                self.call(self.launch(cases.folder(), time, allowance), &cases, *returns)
            }
            Wiring::Files(names) | Wiring::FilesOrStreams(names) => {
                let folder = cache::scratch()?;
                self.feed(&self.launch(folder.path(), time, allowance), &as_text(case, None), names)
            }
            Wiring::Interactor(interactor) => {
                let folder = cache::scratch()?;
                self.talk(&self.launch(folder.path(), time, allowance), &as_text(case, None), expected, interactor)
            }
        }
    }

    fn call(&self, launch: CaseLaunch<'_>, case: &Cases<'_>, returns: Type) -> Result<Run> {
        let mut finished = launch.drive(case, Pace::Fresh, self.limits.time, Printing::Kept)?;
        let (answer, nanoseconds) = get_answers(&finished.answer, returns).answers.pop().unzip();
        finished.elapsed = nanoseconds.map_or(finished.elapsed, Duration::from_nanos);
        let mut run = self.classify(finished, answer);
        if let Some(answer) = run.behaviour.answer().filter(|answer| self.is_too_long(answer)) {
            let (length, limit) = (grouped(answer.greatest_length()), grouped(self.return_length.unwrap_or(0)));
            run.behaviour =
                Behaviour::Crash(format!("returned {length} elements, over the judge's `return-length` of {limit}"));
        }
        Ok(run)
    }

    fn feed(&self, launch: &CaseLaunch<'_>, input: &[u8], names: &NamedFiles) -> Result<Run> {
        let may_use_streams = matches!(self.wiring, Wiring::FilesOrStreams(_));
        if let Some(name) = &names.input {
            fs_err::write(launch.folder.join(name), input)?;
        }
        let has_stdin = names.input.is_none() || may_use_streams;
        let mut finished = launch.run(if has_stdin { input } else { b"" })?;
        let printed = std::mem::take(&mut finished.answer);
        let written = names.output.as_ref().map(|name| (name, launch.folder.join(name)));
        // Match the name's case exactly: Windows and macOS would open `OUTPUT.TXT` for `output.txt`, and the judge's
        // Linux would not.
        let is_there = |path: &Path| path.is_file() && files::list(launch.folder).iter().any(|file| file == path);
        let Some((name, path)) = written.filter(|(_, path)| is_there(path) || !may_use_streams) else {
            return Ok(self.classify(finished, Some(Value::Text(printed))));
        };
        let answer = if is_there(&path) && finished.ending != Ending::Flooded {
            process::as_written(files::read_bytes(&path)?)
        } else {
            Vec::new()
        };
        let mut run = self.classify(Finished { printed, ..finished }, Some(Value::Text(answer)));
        if run.behaviour.answer().is_some() && !is_there(&path) {
            run.behaviour = Behaviour::Wrong(format!("did not write {name}"));
        }
        Ok(run)
    }

    fn talk(
        &self,
        launch: &CaseLaunch<'_>,
        input: &[u8],
        expected: Option<&Value>,
        interactor: &HelperCommand,
    ) -> Result<Run> {
        let answer = expected.map(|expected| as_text(std::slice::from_ref(expected), None));
        let call = interactor.with_files(input, b"", answer.as_deref())?;
        let Conversation { mut solution, interactor: its_end, first_to_end, talk } =
            process::converse(&launch.command, launch.limits, &call.command, HelperCommand::has_accepted)?;
        let was_cut_short = first_to_end == Speaker::Interactor && !HelperCommand::has_accepted(its_end.ending);
        solution.elapsed = solution.processor_time;
        if solution.elapsed > launch.limits.time && solution.ending != Ending::Deadlocked {
            solution.ending = Ending::TimedOut;
        }
        let mut run = self.classify(solution, Some(Value::Text(call.output()?)));
        // Ignore the interactor's verdict if the solution failed first, since it could only report a broken
        // conversation.
        if was_cut_short || run.behaviour.answer().is_some() {
            match interactor.ruling(&its_end)? {
                HelperRuling::Accepted => {}
                HelperRuling::Rejected(_) => run.behaviour = Behaviour::Wrong("rejected by the interactor".into()),
                HelperRuling::AnswerAtFault(error) => return Err(error),
            }
        }
        Ok(Run { interaction: Some(Interaction { talk, remarks: its_end.stderr }), ..run })
    }

    fn classify(&self, finished: Finished, answer: Option<Value>) -> Run {
        let memory_limit = self.executable.checks.is_none().then_some(self.limits.memory_bytes);
        let is_trapped = self.executable.checks == Some(UbChecks::Traps)
            && matches!(finished.ending, Ending::Killed(CrashKind::BadInstruction | CrashKind::Breakpoint));
        Run {
            side: self.side,
            behaviour: if is_trapped {
                Behaviour::trap()
            } else {
                Behaviour::of(&finished, answer, self.limits, memory_limit)
            },
            time: finished.elapsed,
            memory: finished.peak_memory,
            stderr: self.executable.trace(&finished.stderr),
            printed: finished.printed,
            interaction: None,
        }
    }
}
