//! Runs a supply of inputs through every side. Batches give the speed, and fresh processes have the last word.

use std::cell::Cell;
use std::collections::{BTreeMap, VecDeque};
use std::time::{Duration, Instant};

use super::behaviour::{Run, Side};
use super::budget::Quota;
use super::driver::protocol::{Cases, Pace};
use super::helper::Role;
use super::inputs::Input;
use super::oracle::ReferenceUse;
use super::run::{Batch, BatchEnd, Runner};
use super::sanitizers::Sample;
use super::verdict::{Referee, Trial};
use crate::diagnostic::Result;
use crate::problem::value::Value;
use crate::process::{alongside, in_parallel};

const SMALLEST_BATCH: usize = 16;
/// A driver stops when its time is up, so a batch that is too large costs only the making of its inputs.
const FIRST_BATCH: usize = 256;
const LARGEST_BATCH: usize = 49_152;
const MAX_BATCH_ELEMENTS: usize = 1 << 20;
const LONGEST_SLICE: Duration = Duration::from_millis(250);
/// How often a failure that was seen in an isolated process is tried again.
const REPEATS: usize = 20;

/// What one side needed for a case, at the most and at the least.
#[derive(Clone, Copy, Default)]
pub struct Usage {
    pub slowest: Duration,
    pub fastest: Option<Duration>,
    pub memory: u64,
    /// The most elements in a string or a list that it returned.
    pub longest_answer: usize,
}

impl Usage {
    fn include(&mut self, time: Duration, answer: Option<&Value>) {
        self.slowest = self.slowest.max(time);
        self.fastest = Some(self.fastest.map_or(time, |fastest| fastest.min(time)));
        self.longest_answer = self.longest_answer.max(answer.map_or(0, Value::greatest_length));
    }
}

/// The next input, or `None` at the end.
pub type InputSource<'a> = dyn FnMut() -> Result<Option<Input>> + 'a;

pub struct Comparer<'a> {
    pub referee: Referee<'a>,
    /// Of the programs that cannot be run in plain batches.
    paces: BTreeMap<Side, Pace>,
    pub usage: Vec<Usage>,
    pub total: usize,
    pub fresh: usize,
    pub with_expected: usize,
    pub sanitized: usize,
    sample: Sample,
    pub notes: Vec<String>,
    pub progress: &'a (dyn Fn(usize) + Sync),
}

impl<'a> Comparer<'a> {
    pub fn new(referee: Referee<'a>, progress: &'a (dyn Fn(usize) + Sync)) -> Self {
        let (paces, usage) = (BTreeMap::new(), vec![Usage::default(); referee.programs.sides.len()]);
        Self {
            referee,
            paces,
            usage,
            total: 0,
            fresh: 0,
            with_expected: 0,
            sanitized: 0,
            sample: Sample::default(),
            notes: Vec::new(),
            progress,
        }
    }

    fn pace(&self, side: Side) -> Pace {
        self.paces.get(&side).copied().unwrap_or(Pace::Batched)
    }

    /// Runs one generated case in fresh processes, and counts it.
    fn generated_case(&mut self, input: Input, reference: ReferenceUse) -> Result<Trial> {
        self.sample.offer(&input);
        let trial = self.referee.trial(input, None, reference)?;
        self.count_fresh(&trial);
        Ok(trial)
    }

    /// For a trial that has passed so far.
    pub fn through_sanitizers(&mut self, trial: Trial) -> Result<Trial> {
        let Some(check) = &self.referee.programs.sanitizer_check else { return Ok(trial) };
        self.sanitized += 1;
        Ok(match check.finding(&trial.input, trial.expected.as_ref())? {
            Some(run) => trial.with_finding(run),
            None => trial,
        })
    }

    /// The first failure under the sanitizers, in a sample of the cases that were generated since the last call.
    pub fn sanitize_sample(&mut self) -> Result<Option<Trial>> {
        let inputs = std::mem::take(&mut self.sample).inputs;
        let Some(check) = &self.referee.programs.sanitizer_check else { return Ok(None) };
        self.sanitized += inputs.len();
        for input in check.suspects(&inputs)? {
            if let Some(run) = check.finding(input, None)? {
                let trial = self.referee.trial(input.clone(), None, ReferenceUse::WithinBounds)?;
                return Ok(Some(if trial.fault.is_some() { trial } else { trial.with_finding(run) }));
            }
        }
        Ok(None)
    }

    pub fn count_fresh(&mut self, trial: &Trial) {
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
        let oracle = self.referee.oracle;
        let time_lost = || oracle.map_or(Duration::ZERO, |oracle| oracle.time_lost());
        let (start, lost_before) = (self.total, time_lost());
        // Waiting in vain for the reference does not cost the submissions their cases.
        while !quota.extended(time_lost() - lost_before).is_met(self.total - start) {
            let Some(input) = supply()? else { break };
            let trial = self.generated_case(input, reference)?;
            if trial.fault.is_some() {
                return Ok(Some(trial));
            }
        }
        Ok(None)
    }

    /// The first failure, with many cases to a process. Only a class can be called more than once.
    pub fn run_batched(
        &mut self,
        supply: &mut InputSource<'_>,
        quota: Quota,
        reference: ReferenceUse,
    ) -> Result<Option<Trial>> {
        if self.referee.problem.class().is_none() {
            return self.run_fresh(supply, quota, reference);
        }
        let (start, mut wanted) = (self.total, FIRST_BATCH);
        let (mut queue, mut spent): (VecDeque<Input>, Vec<Input>) = Default::default();
        while !quota.is_met(self.total - start) {
            let slice = quota.time_left(self.total - start).map_or(LONGEST_SLICE, |left| left.min(LONGEST_SLICE));
            let left = quota.cases - (self.total - start);
            fill(&mut queue, supply, wanted.min(left), slice)?;
            if queue.is_empty() {
                break;
            }
            let before = self.total;
            // While this batch runs and is compared, the last one is freed and the next is made.
            let mut next = VecDeque::new();
            let room = if queue.len() > wanted { 0 } else { (wanted * 2).min(LARGEST_BATCH) };
            let ahead = room.min(left.saturating_sub(queue.len()));
            let make_next = || {
                spent.clear();
                fill(&mut next, supply, ahead, slice)
            };
            let ((done, suspects), ()) = alongside(|| self.run_batch(&queue, slice, reference), make_next)?;
            spent.extend(queue.drain(..done));
            if let Some(lanes) = suspects
                && let Some(input) = queue.pop_front()
                && let Some(failure) = self.confirm(input, &lanes)?
            {
                return Ok(Some(failure));
            }
            queue.append(&mut next);
            wanted = ((self.total - before) * 4).clamp(SMALLEST_BATCH, LARGEST_BATCH);
            (self.progress)(self.total);
        }
        Ok(None)
    }

    /// Returns how many cases every program got through, and the lanes if the next case seems to fail.
    fn run_batch(
        &mut self,
        queue: &VecDeque<Input>,
        slice: Duration,
        reference: ReferenceUse,
    ) -> Result<(usize, Option<Vec<Lane>>)> {
        let Referee { programs, oracle, .. } = self.referee;
        let all: Vec<&Input> = queue.iter().collect();
        let referred: Vec<bool> =
            all.iter().map(|input| oracle.is_some_and(|oracle| oracle.takes(input, reference))).collect();
        let for_reference: Vec<&Input> =
            all.iter().zip(&referred).filter(|(_, suits)| **suits).map(|(input, _)| *input).collect();
        // The sides come first, and the reference last.
        let runners = programs.sides.iter().chain(self.referee.overflow_check().map(|check| &check.runner));
        let cases = Cases::new(&all);
        let fewer_cases = (for_reference.len() < all.len()).then(|| Cases::new(&for_reference));
        let job = |runner: &'a Runner, cases, time| Job { runner, cases, time, pace: self.pace(runner.side) };
        let mut jobs: Vec<Job<'_>> = runners.map(|runner| job(runner, &cases, runner.limits.time)).collect();
        let (sides, always_involved) = (programs.sides.len(), jobs.len());
        if let Some(oracle) = oracle.filter(|_| !for_reference.is_empty()) {
            jobs.push(job(oracle.runner, fewer_cases.as_ref().unwrap_or(&cases), oracle.patience()));
        }
        let run = |&Job { runner, cases, time, pace }: &Job<'_>| {
            Ok(Lane { side: runner.side, batch: runner.batch(cases, pace, slice, time)?, next: Cell::new(0) })
        };
        let mut lanes = in_parallel(&jobs, run)?;
        let (has_checker, checking_since) = (programs.helper(Role::Checker).is_some(), Instant::now());

        let (mut done, mut is_suspect, mut answers) = (0, false, Vec::new());
        while done < all.len() {
            let involved = &lanes[..always_involved + usize::from(referred[done])];
            answers.clear();
            answers.extend(involved.iter().map_while(Lane::answer));
            if answers.len() < involved.len() {
                for lane in involved.iter().filter(|lane| lane.has_died_here()) {
                    match self.pace(lane.side) {
                        // It may have had answers that it never sent.
                        Pace::Batched => drop(self.paces.insert(lane.side, Pace::Careful)),
                        _ => is_suspect = true,
                    }
                }
                break;
            }
            let expected = answers.get(always_involved).copied();
            is_suspect = self.referee.rejection(all[done], &answers[..sides], expected)?.is_some();
            if is_suspect {
                break;
            }
            for (usage, lane) in self.usage.iter_mut().zip(involved) {
                let (answer, nanoseconds) = &lane.batch.answers[lane.next.get()];
                usage.include(Duration::from_nanos(*nanoseconds), Some(answer));
            }
            for lane in involved {
                lane.next.update(|next| next + 1);
            }
            self.with_expected += usize::from(referred[done]);
            self.sample.offer(all[done]);
            done += 1;
            // The cases that the checker has had no time for are not counted.
            if has_checker && checking_since.elapsed() > slice {
                break;
            }
        }
        self.total += done;
        if !is_suspect {
            return Ok((done, None));
        }
        lanes.truncate(always_involved + usize::from(referred[done]));
        Ok((done, Some(lanes)))
    }

    /// Tries a batch's failure in fresh processes. If it passes there, the program that changed its answer keeps
    /// something between cases, and gets a process for each from now on.
    fn confirm(&mut self, input: Input, lanes: &[Lane]) -> Result<Option<Trial>> {
        let trial = self.generated_case(input.clone(), ReferenceUse::WithinBounds)?;
        if trial.fault.is_some() {
            return Ok(Some(trial));
        }
        for (index, lane) in lanes.iter().enumerate() {
            let fresh = match lane.side {
                Side::RustChecked => None,
                Side::Reference => trial.expected.as_ref(),
                _ => trial.runs[index].behaviour.answer(),
            };
            let is_same = match (lane.answer(), fresh) {
                (Some(batched), Some(fresh)) => self.referee.problem.comparison.accepts(batched, fresh),
                // It may have run out of time only because it shared the processor.
                (None, Some(_)) => lane.batch.end != BatchEnd::Failed,
                // Neither of these is judged by what it did in a batch.
                (_, None) => true,
            };
            let name = lane.side.name();
            if is_same {
                if lane.has_died_here() && lane.side != Side::Reference {
                    self.paces.insert(lane.side, Pace::Isolated);
                }
                continue;
            }
            if self.paces.insert(lane.side, Pace::Isolated) != Some(Pace::Isolated) {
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
            if let Some(failure) = self.referee.as_seen(&trial, index, lane.answer().cloned())? {
                self.notes.push(format!("{name} failed on this input once, and then passed {REPEATS} times"));
                return Ok(Some(failure));
            }
        }
        Ok(None)
    }
}

/// One program's part of a batch. A case may take `time`.
struct Job<'a> {
    runner: &'a Runner,
    cases: &'a Cases<'a>,
    time: Duration,
    pace: Pace,
}

/// One program's answers to a batch, and how far they have been compared.
struct Lane {
    side: Side,
    batch: Batch,
    next: Cell<usize>,
}

impl Lane {
    fn answer(&self) -> Option<&Value> {
        self.batch.answers.get(self.next.get()).map(|(answer, _)| answer)
    }

    fn has_died_here(&self) -> bool {
        self.batch.end != BatchEnd::Orderly && self.answer().is_none()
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
