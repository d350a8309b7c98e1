//! Runs one program on cases, under the problem's limits, and says how it behaved.

use std::path::PathBuf;
use std::process::Command;
use std::time::Duration;

use super::driver::{self, Pace};
use super::inputs::Input;
use crate::diagnostic::Result;
use crate::problem;
use crate::problem::signature::Type;
use crate::problem::value::Value;
use crate::process::{self, Channel, Ending, Finished};

/// Shared libraries take address space that no judge counts.
const LIBRARY_ALLOWANCE: u64 = 16 << 20;
/// Address space for a program that reserves a large stack for a thread, and for telling why one crashed.
const RESERVED_ALLOWANCE: u64 = 4 << 30;
/// How much slower a sanitized build may be.
const SANITIZER_SLOWDOWN: u32 = 10;

#[derive(Clone, Debug, PartialEq)]
pub enum Behaviour {
    Answer(Value),
    Crash {
        how: String,
        stderr: String,
    },
    Timeout,
    Memory,
    /// It printed more than any answer can be.
    Flood,
}

pub struct Run {
    pub behaviour: Behaviour,
    pub time: Duration,
    pub memory: u64,
    /// What a class printed, which is no part of its answer.
    pub printed: Vec<u8>,
}

pub struct Batch {
    pub answers: Vec<(Value, u64)>,
    /// Whether the driver stopped by itself, at the end of the cases or of its time.
    pub ended_well: bool,
}

#[derive(Clone)]
pub struct Runner {
    pub program: PathBuf,
    /// The answer's type, if the program is a driver. Otherwise it uses standard input and output.
    pub returns: Option<Type>,
    pub limits: problem::Limits,
    pub is_sanitized: bool,
    /// Rust programs ask for a large stack by starting a thread, whose stack counts in full as address space.
    pub reserves_stack: bool,
    /// An interpreter and its arguments, before the program.
    pub launcher: Vec<String>,
}

impl Runner {
    fn execute(&self, input: &[u8], channel: Channel, time: Duration, allowance: u64) -> Result<Finished> {
        let mut command = Command::new(self.launcher.first().map_or(self.program.as_os_str(), AsRef::as_ref));
        command.args(self.launcher.iter().skip(1)).args((!self.launcher.is_empty()).then_some(&self.program));
        // The judge's call never frees its object, so leaks are expected.
        command.env("ASAN_OPTIONS", "detect_leaks=0:hard_rss_limit_mb=4096").env("UBSAN_OPTIONS", "print_stacktrace=1");
        let allowance = if self.reserves_stack { RESERVED_ALLOWANCE } else { allowance };
        let limits = process::Confinement {
            time: if self.is_sanitized { time * SANITIZER_SLOWDOWN } else { time },
            address_space: (!self.is_sanitized).then_some(self.limits.memory_bytes + allowance),
            stack: Some(self.limits.stack_bytes),
        };
        process::run_limited(command, input, channel, limits)
    }

    /// Runs cases in one process, for about `slice` at most.
    pub fn batch(&self, cases: &[&Input], pace: Pace, slice: Duration) -> Result<Batch> {
        let finished = self.execute(
            &encoded(cases, pace, slice),
            Channel::Driver { keep_printing: false },
            self.limits.time,
            LIBRARY_ALLOWANCE,
        )?;
        let (answers, peak) = self.returns.map(|ty| driver::get_answers(&finished.answer, ty)).unwrap_or_default();
        Ok(Batch { answers, ended_well: peak.is_some() })
    }

    /// Runs one case in a process of its own, as the judge does.
    pub fn fresh(&self, case: &Input, time: Duration) -> Result<Run> {
        let (input, channel) = match (self.returns, case.first()) {
            (None, Some(Value::Text(text))) => (text.clone(), Channel::Standard),
            _ => (encoded(&[case], Pace::Fresh, time), Channel::Driver { keep_printing: true }),
        };
        let finished = self.execute(&input, channel, time, LIBRARY_ALLOWANCE)?;
        let mut run = self.interpret(finished);
        // A refused allocation can end in any crash, so see whether more room avoids it.
        if matches!(run.behaviour, Behaviour::Crash { .. }) && !self.is_sanitized && !self.reserves_stack {
            let roomy = self.interpret(self.execute(&input, channel, time, RESERVED_ALLOWANCE)?).behaviour;
            let again = || {
                Ok::<_, crate::diagnostic::Diagnostic>(
                    self.interpret(self.execute(&input, channel, time, LIBRARY_ALLOWANCE)?).behaviour,
                )
            };
            // Memory that is only touched in the roomy run may be an endless stack, which is a crash.
            let overflows_stack =
                run.memory + LIBRARY_ALLOWANCE >= self.limits.stack_bytes && !matches!(roomy, Behaviour::Answer(_));
            if matches!(roomy, Behaviour::Answer(_) | Behaviour::Memory)
                && !overflows_stack
                && matches!(again()?, Behaviour::Crash { .. })
            {
                run.behaviour = Behaviour::Memory;
            }
        }
        Ok(run)
    }

    fn interpret(&self, finished: Finished) -> Run {
        let Finished { ending, answer, printed, stderr, elapsed, peak_memory, peak_is_own } = finished;
        let driven = self.returns.map(|ty| driver::get_answers(&answer, ty));
        let exact = driven.as_ref().and_then(|(_, kilobytes)| kilobytes.filter(|&kilobytes| kilobytes > 0));
        let (peak_memory, peak_is_own) = exact.map_or((peak_memory, peak_is_own), |kilobytes| (kilobytes << 10, true));
        let (answer, time) = match driven.map(|(mut answers, _)| answers.pop()) {
            None => (Some(Value::Text(answer)), elapsed),
            Some(Some((value, nanoseconds))) => (Some(value), Duration::from_nanos(nanoseconds)),
            Some(None) => (None, elapsed),
        };
        let was_refused = ["bad_alloc", "memory allocation of", "failed to spawn thread", "MemoryError"]
            .iter()
            .any(|sign| stderr.contains(sign));
        let is_over = peak_is_own && peak_memory > self.limits.memory_bytes && !self.is_sanitized;
        let crash = |how: String| Behaviour::Crash { how, stderr: stderr.clone() };
        let behaviour = match (ending, answer) {
            (Ending::Signal(name), _)
                if name.starts_with("SIGSEGV") && self.limits.stack_bytes + LIBRARY_ALLOWANCE >= peak_memory =>
            {
                crash(format!("killed by {name}"))
            }
            _ if is_over => Behaviour::Memory,
            (Ending::TimedOut, _) => Behaviour::Timeout,
            (Ending::Flooded, _) => Behaviour::Flood,
            (Ending::Exit(0), Some(answer)) => Behaviour::Answer(answer),
            _ if was_refused => Behaviour::Memory,
            _ if stderr.contains("panicked at") => crash("panicked".into()),
            _ if stderr.contains("terminate called") || stderr.contains("terminating") => {
                crash("threw an exception".into())
            }
            (Ending::Exit(0), None) => crash("exited without returning".into()),
            (Ending::Exit(status), _) => crash(format!("exited with status {status}")),
            (Ending::Signal(name), _) => crash(format!("killed by {name}")),
        };
        Run { behaviour, time, memory: peak_memory, printed }
    }
}

fn encoded(cases: &[&Input], pace: Pace, slice: Duration) -> Vec<u8> {
    let mut bytes = Vec::new();
    driver::put_number(pace as u64, &mut bytes);
    driver::put_number(slice.as_nanos().min(i64::MAX as u128) as u64, &mut bytes);
    for case in cases {
        driver::put_case(case, &mut bytes);
    }
    bytes
}

/// Does `work` for each item at once, and gives the results in order.
pub fn in_parallel<T: Sync, R: Send>(items: &[T], work: impl Fn(&T) -> Result<R> + Sync) -> Result<Vec<R>> {
    let Some((first, rest)) = items.split_first() else { return Ok(Vec::new()) };
    std::thread::scope(|scope| {
        let others: Vec<_> = rest.iter().map(|item| scope.spawn(|| work(item))).collect();
        let joined =
            others.into_iter().map(|other| other.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)));
        std::iter::once(work(first)).chain(joined).collect()
    })
}
