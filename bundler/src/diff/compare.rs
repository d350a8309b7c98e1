//! Runs a supply of inputs through every side. Batches give the speed, and fresh processes have the last word.

use std::collections::VecDeque;
use std::time::{Duration, Instant};

use super::behaviour::{Run, Side};
use super::driver::protocol::Pace;
use super::helper::Role;
use super::inputs::Input;
use super::run::{Batch, BatchEnd, Runner};
use super::verdict::{Referee, ReferenceUse, Trial};
use crate::diagnostic::Result;
use crate::problem::value::Value;
use crate::process::{alongside, in_parallel};

const SMALLEST_BATCH: usize = 16;
const LARGEST_BATCH: usize = 32_768;
const MAX_BATCH_ELEMENTS: usize = 1 << 20;
const LONGEST_SLICE: Duration = Duration::from_millis(250);
/// How often a failure that was seen in an isolated process is tried again.
const REPEATS: usize = 20;

/// When to stop one kind of input.
#[derive(Clone, Copy)]
pub struct Quota {
    pub cases: usize,
    pub deadline: Option<Instant>,
    /// A later deadline for fast programs, so that a busy machine does not change how far they get.
    pub grace: Option<Instant>,
}

impl Quota {
    /// However slow the programs are, each kind of input gets a few cases.
    const LEAST: usize = 3;

    /// The counts of cases that earn the grace.
    const NEARLY_THERE: std::ops::Range<usize> = 20_000..100_000;

    fn time_left(self, done: usize) -> Option<Duration> {
        let deadline = self.grace.filter(|_| Self::NEARLY_THERE.contains(&done)).or(self.deadline);
        deadline.map(|deadline| deadline.saturating_duration_since(Instant::now()))
    }

    pub fn is_met(self, done: usize) -> bool {
        done >= self.cases || (done >= Self::LEAST && self.time_left(done) == Some(Duration::ZERO))
    }
}

/// The most that one side needed for a case.
#[derive(Clone, Copy, Default)]
pub struct Usage {
    pub slowest: Duration,
    pub memory: u64,
    /// The most elements in a string or a list that it returned.
    pub longest_answer: usize,
}

impl Usage {
    fn include(&mut self, time: Duration, answer: Option<&Value>) {
        self.slowest = self.slowest.max(time);
        self.longest_answer = self.longest_answer.max(answer.map_or(0, Value::greatest_length));
    }
}

/// The next input, or `None` at the end.
pub type InputSource<'a> = dyn FnMut() -> Result<Option<Input>> + 'a;

pub struct Comparer<'a> {
    pub referee: Referee<'a>,
    /// For each side, and then the reference.
    paces: Vec<Pace>,
    pub usage: Vec<Usage>,
    pub total: usize,
    pub fresh: usize,
    pub with_expected: usize,
    pub notes: Vec<String>,
    pub progress: &'a dyn Fn(usize),
}

impl<'a> Comparer<'a> {
    pub fn new(referee: Referee<'a>, progress: &'a dyn Fn(usize)) -> Self {
        let sides = referee.programs.sides.len();
        let (paces, usage) = (vec![Pace::Batched; sides + 1], vec![Usage::default(); sides]);
        Self { referee, paces, usage, total: 0, fresh: 0, with_expected: 0, notes: Vec::new(), progress }
    }

    /// Runs one generated case in fresh processes, and counts it.
    fn generated_case(&mut self, input: Input, reference: ReferenceUse) -> Result<Trial> {
        let trial = self.referee.trial(input, None, reference)?;
        self.count_fresh(&trial);
        Ok(trial)
    }

    /// Likewise for a case that the user wrote, which also goes through the Rust submission's own `main`.
    pub fn written_case(&mut self, input: Input, expected: Option<Value>, reference: ReferenceUse) -> Result<Trial> {
        let trial = self.referee.trial(input, expected, reference)?;
        self.count_fresh(&trial);
        if trial.fault.is_some() { Ok(trial) } else { self.referee.through_main(trial) }
    }

    fn count_fresh(&mut self, trial: &Trial) {
        for (usage, Run { time, memory, behaviour, .. }) in self.usage.iter_mut().zip(&trial.runs) {
            usage.include(*time, behaviour.answer());
            usage.memory = usage.memory.max(*memory);
        }
        self.total += 1;
        self.fresh += 1;
        self.with_expected += usize::from(trial.expected.is_some());
        (self.progress)(self.total);
    }

    /// The first failure, with a process for each case.
    pub fn run_fresh(
        &mut self,
        supply: &mut InputSource<'_>,
        quota: Quota,
        reference: ReferenceUse,
    ) -> Result<Option<Trial>> {
        let start = self.total;
        while !quota.is_met(self.total - start) {
            let Some(input) = supply()? else { break };
            let trial = self.generated_case(input, reference)?;
            if trial.fault.is_some() {
                return Ok(Some(trial));
            }
        }
        Ok(None)
    }

    /// The first failure, with many cases to a process.
    pub fn run_batched(&mut self, supply: &mut InputSource<'_>, quota: Quota) -> Result<Option<Trial>> {
        let (start, mut wanted) = (self.total, SMALLEST_BATCH);
        let mut queue: VecDeque<Input> = VecDeque::new();
        while !quota.is_met(self.total - start) {
            let slice = quota.time_left(self.total - start).map_or(LONGEST_SLICE, |left| left.min(LONGEST_SLICE));
            let left = quota.cases - (self.total - start);
            fill(&mut queue, supply, wanted.min(left), slice)?;
            if queue.is_empty() {
                break;
            }
            let before = self.total;
            // The next batch is made while this one runs.
            let mut next = VecDeque::new();
            let room = if queue.len() > wanted { 0 } else { (wanted * 2).min(LARGEST_BATCH) };
            let ahead = room.min(left.saturating_sub(queue.len()));
            if let Some(failure) = self.run_batch(&mut queue, slice, &mut || fill(&mut next, supply, ahead, slice))? {
                return Ok(Some(failure));
            }
            queue.append(&mut next);
            wanted = ((self.total - before) * 4).clamp(SMALLEST_BATCH, LARGEST_BATCH);
            (self.progress)(self.total);
        }
        Ok(None)
    }

    /// Takes from `queue` the cases that every program got through.
    fn run_batch(
        &mut self,
        queue: &mut VecDeque<Input>,
        slice: Duration,
        meanwhile: &mut dyn FnMut() -> Result<()>,
    ) -> Result<Option<Trial>> {
        let programs = self.referee.programs;
        let all: Vec<&Input> = queue.iter().collect();
        let referred: Vec<bool> = all.iter().map(|input| self.referee.suits_reference(input)).collect();
        let for_reference: Vec<&Input> =
            all.iter().zip(&referred).filter(|(_, suits)| **suits).map(|(input, _)| *input).collect();
        let mut jobs: Vec<(&Runner, &[&Input], Pace)> =
            programs.sides.iter().zip(&self.paces).map(|(side, &pace)| (side, &all[..], pace)).collect();
        let sides = jobs.len();
        if let Some(reference) = &programs.reference
            && !for_reference.is_empty()
        {
            jobs.push((reference, &for_reference, self.paces[sides]));
        }
        let run_all = || in_parallel(&jobs, |(runner, cases, pace)| runner.batch(cases, *pace, slice));
        let batches = alongside(run_all, meanwhile)?;
        let (has_checker, checking_since) = (programs.helper(Role::Checker).is_some(), Instant::now());

        let (mut done, mut referred_done, mut is_suspect) = (0, 0, false);
        let mut answers: Vec<&Value> = Vec::new();
        let position =
            |program: usize, done: usize, referred_done: usize| if program < sides { done } else { referred_done };
        while done < all.len() {
            let involved = 0..sides + usize::from(referred[done]);
            answers.clear();
            answers.extend(
                involved
                    .clone()
                    .filter_map(|program| batches[program].answers.get(position(program, done, referred_done)))
                    .map(|(answer, _)| answer),
            );
            if answers.len() < involved.len() {
                for program in involved {
                    let Batch { answers, end } = &batches[program];
                    let has_died_here =
                        *end != BatchEnd::Orderly && answers.len() <= position(program, done, referred_done);
                    match self.paces[program] {
                        _ if !has_died_here => {}
                        // It may have had answers that it never sent.
                        Pace::Batched => self.paces[program] = Pace::Careful,
                        _ => is_suspect = true,
                    }
                }
                break;
            }
            is_suspect = self.referee.rejection(all[done], &answers[..sides], answers.get(sides).copied())?.is_some();
            if is_suspect {
                break;
            }
            for (usage, batch) in self.usage.iter_mut().zip(&batches) {
                let (answer, nanoseconds) = &batch.answers[done];
                usage.include(Duration::from_nanos(*nanoseconds), Some(answer));
            }
            referred_done += usize::from(referred[done]);
            done += 1;
            // The cases that the checker has had no time for are not counted.
            if has_checker && checking_since.elapsed() > slice {
                break;
            }
        }
        let answer_of = |(program, batch): (usize, &Batch)| {
            batch.answers.get(position(program, done, referred_done)).map(|(answer, _)| answer.clone())
        };
        let batched: Vec<Option<Value>> = batches.iter().enumerate().map(answer_of).collect();
        let ends: Vec<BatchEnd> = batches.iter().map(|batch| batch.end).collect();

        self.total += done;
        self.with_expected += referred_done;
        queue.drain(..done);
        if is_suspect && let Some(input) = queue.pop_front() {
            return self.confirm(input, &batched, &ends);
        }
        Ok(None)
    }

    /// Tries a batch's failure in fresh processes. If it passes there, the program that changed its answer keeps
    /// something between cases, and gets a process for each from now on.
    fn confirm(&mut self, input: Input, batched: &[Option<Value>], ends: &[BatchEnd]) -> Result<Option<Trial>> {
        let asks_reference = self.referee.suits_reference(&input);
        let trial = self.generated_case(input.clone(), ReferenceUse::WithinBounds)?;
        if trial.fault.is_some() {
            return Ok(Some(trial));
        }
        let answers = trial.runs.iter().map(|run| (run.side, run.behaviour.answer()));
        for (program, (side, fresh)) in
            answers.chain(asks_reference.then_some((Side::Reference, trial.expected.as_ref()))).enumerate()
        {
            let is_same = match batched[program].as_ref().zip(fresh) {
                Some((batched, fresh)) => self.referee.problem.comparison.accepts(batched, fresh),
                // It may have run out of time only because it shared the processor.
                None => ends[program] != BatchEnd::Failed,
            };
            let name = side.name();
            if is_same {
                if ends[program] == BatchEnd::TimedOut {
                    self.paces[program] = Pace::Isolated;
                }
                continue;
            }
            if self.paces[program] != Pace::Isolated {
                self.paces[program] = Pace::Isolated;
                self.notes.push(format!(
                    "{name} keeps state between calls. The judge starts it afresh, so its cases ran in a process each"
                ));
                continue;
            }
            for _ in 0..REPEATS {
                let again = self.referee.trial(input.clone(), None, ReferenceUse::WithinBounds)?;
                if again.fault.is_some() {
                    self.notes.push(format!("{name} does not always give the same answer to this input"));
                    return Ok(Some(again));
                }
            }
            // An isolated process is as good as a fresh one, so what it did stands.
            if let Some(failure) = self.referee.as_seen(&trial, program, batched[program].clone())? {
                self.notes.push(format!("{name} failed on this input once, and then passed {REPEATS} times"));
                return Ok(Some(failure));
            }
        }
        Ok(None)
    }
}

/// Tops `queue` up to `wanted` inputs, unless they are large or slow to make.
fn fill(queue: &mut VecDeque<Input>, supply: &mut InputSource<'_>, wanted: usize, slice: Duration) -> Result<()> {
    if queue.len() >= wanted {
        return Ok(());
    }
    let (started, mut elements) = (Instant::now(), queue.iter().map(weight).sum::<usize>());
    while queue.len() < wanted && elements < MAX_BATCH_ELEMENTS {
        let Some(input) = supply()? else { break };
        elements += weight(&input);
        queue.push_back(input);
        if (queue.len() < 256 || queue.len().is_multiple_of(64)) && started.elapsed() > slice / 2 {
            break;
        }
    }
    Ok(())
}

fn weight(input: &Input) -> usize {
    let of = |value: &Value| match value {
        Value::List(items) => items.iter().map(|item| 4 + item.length().unwrap_or(0) / 8).sum(),
        _ => 1 + value.length().unwrap_or(0) / 8,
    };
    input.iter().map(of).sum()
}
