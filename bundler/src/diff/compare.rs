//! Runs a stream of inputs through every submission, and compares the answers. Cases run in batches for speed, and a
//! failure in a batch is confirmed in fresh processes.

use std::cell::Cell;
use std::collections::{BTreeMap, VecDeque};
use std::time::{Duration, Instant};

use super::behaviour::{Run, Side};
use super::budget::Quota;
use super::driver::protocol::{Cases, Pace};
use super::helper::HelperRole;
use super::inputs::Input;
use super::oracle::ReferenceUse;
use super::run::{BatchEnd, BatchResult, Runner};
use super::sanitizers::SanitizerSample;
use super::verdict::{Referee, Trial};
use crate::diagnostic::Result;
use crate::problem::value::Value;
use crate::process::{alongside, in_parallel};

const SMALLEST_BATCH: usize = 16;
/// The number of inputs in the first batch. A driver stops when its time is up, so a batch that is too large wastes
/// only the generation of its inputs.
const FIRST_BATCH: usize = 256;
const LARGEST_BATCH: usize = 98_304;
const MAX_BATCH_ELEMENTS: usize = 1 << 20;
const LONGEST_SLICE: Duration = Duration::from_millis(250);
/// How many times to rerun an input that failed in a batch, despite having a process to itself, and then passed when
/// run alone.
const REPEATS: usize = 20;

/// The extremes of one submission's time, memory and answer length over all its cases.
#[derive(Clone, Copy, Default)]
pub struct ResourceUsage {
    pub slowest: Duration,
    pub fastest: Option<Duration>,
    pub memory: u64,
    /// The most elements in any string or list that the submission returned.
    pub longest_answer: usize,
}

impl ResourceUsage {
    fn include(&mut self, time: Duration, answer: Option<&Value>) {
        self.slowest = self.slowest.max(time);
        self.fastest = Some(self.fastest.map_or(time, |fastest| fastest.min(time)));
        self.longest_answer = self.longest_answer.max(answer.map_or(0, Value::greatest_length));
    }
}

/// A function that returns the next input, or `None` when there are no more.
pub type InputSource<'a> = dyn FnMut() -> Result<Option<Input>> + 'a;

/// Runs inputs through the submissions, and counts the cases and the resources that they use.
pub struct Comparer<'a> {
    pub referee: Referee<'a>,
    /// The slower batch mode of each program that has crashed in a batch, or kept state between its cases.
    paces: BTreeMap<Side, Pace>,
    pub usage: Vec<ResourceUsage>,
    pub total: usize,
    pub fresh: usize,
    pub with_expected: usize,
    pub sanitized: usize,
    sample: SanitizerSample,
    pub notes: Vec<String>,
    pub progress: &'a (dyn Fn(usize) + Sync),
}

impl<'a> Comparer<'a> {
    pub fn new(referee: Referee<'a>, progress: &'a (dyn Fn(usize) + Sync)) -> Self {
        let (paces, usage) = (BTreeMap::new(), vec![ResourceUsage::default(); referee.programs.sides.len()]);
        Self {
            referee,
            paces,
            usage,
            total: 0,
            fresh: 0,
            with_expected: 0,
            sanitized: 0,
            sample: SanitizerSample::default(),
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

    /// Runs the sanitized C++ on the input of a trial that has passed, and makes the trial a failure if the sanitizers
    /// find undefined behaviour.
    pub fn through_sanitizers(&mut self, trial: Trial) -> Result<Trial> {
        let Some(check) = &self.referee.programs.sanitizer_check else { return Ok(trial) };
        self.sanitized += 1;
        Ok(match check.finding(&trial.input, trial.expected.as_ref())? {
            Some(run) => trial.with_finding(run),
            None => trial,
        })
    }

    /// Runs the sanitized C++ on a sample of the inputs generated since the last call, and returns the first failure.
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

    /// Runs inputs until the quota is met, with a new process for each case. Returns the first failure.
    pub fn run_fresh(
        &mut self,
        supply: &mut InputSource<'_>,
        quota: Quota,
        reference: ReferenceUse,
    ) -> Result<Option<Trial>> {
        let oracle = self.referee.oracle;
        let time_lost = || oracle.map_or(Duration::ZERO, |oracle| oracle.time_lost());
        let (start, lost_before) = (self.total, time_lost());
        // Extend the deadline by the time lost to the reference's timeouts, so that the submissions still get as many
        // cases.
        while !quota.extended(time_lost() - lost_before).is_met(self.total - start) {
            let Some(input) = supply()? else { break };
            let trial = self.generated_case(input, reference)?;
            if trial.fault.is_some() {
                return Ok(Some(trial));
            }
        }
        Ok(None)
    }

    /// Runs inputs until the quota is met, with many cases in each process. Returns the first failure. Only a class can
    /// be called repeatedly, so other problems fall back to a process for each case.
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
            // While this batch runs and is compared, the previous batch's inputs are freed and the next one's are
            // generated.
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

    /// Runs one batch and compares its answers. Returns how many cases every program passed, and, if the next case
    /// seems to fail, each program's answers.
    fn run_batch(
        &mut self,
        queue: &VecDeque<Input>,
        slice: Duration,
        reference: ReferenceUse,
    ) -> Result<(usize, Option<Vec<Lane>>)> {
        let Referee { programs, oracle, .. } = self.referee;
        let all: Vec<&Input> = queue.iter().collect();
        let is_for_reference: Vec<bool> =
            all.iter().map(|input| oracle.is_some_and(|oracle| oracle.should_run(input, reference))).collect();
        let for_reference: Vec<&Input> =
            all.iter().zip(&is_for_reference).filter(|(_, suits)| **suits).map(|(input, _)| *input).collect();
        // The jobs are in this order: the submissions, the overflow-checked Rust, the reference.
        let runners = programs.sides.iter().chain(self.referee.overflow_check().map(|check| &check.runner));
        let cases = Cases::write(&all)?;
        let fewer_cases =
            (1..all.len()).contains(&for_reference.len()).then(|| Cases::write(&for_reference)).transpose()?;
        let job = |runner: &'a Runner, cases, time| BatchJob { runner, cases, time, pace: self.pace(runner.side) };
        let mut jobs: Vec<BatchJob<'_>> = runners.map(|runner| job(runner, &cases, runner.limits.time)).collect();
        let (sides, always_involved) = (programs.sides.len(), jobs.len());
        if let Some(oracle) = oracle.filter(|_| !for_reference.is_empty()) {
            jobs.push(job(oracle.runner, fewer_cases.as_ref().unwrap_or(&cases), oracle.time_limit()));
        }
        let run = |&BatchJob { runner, cases, time, pace }: &BatchJob<'_>| {
            Ok(Lane { side: runner.side, batch: runner.batch(cases, pace, slice, time)?, next: Cell::new(0) })
        };
        let mut lanes = in_parallel(&jobs, run)?;
        let (has_checker, checking_since) = (programs.helper(HelperRole::Checker).is_some(), Instant::now());

        let (mut done, mut is_suspect, mut answers) = (0, false, Vec::new());
        while done < all.len() {
            let involved = &lanes[..always_involved + usize::from(is_for_reference[done])];
            answers.clear();
            answers.extend(involved.iter().map_while(Lane::answer));
            if answers.len() < involved.len() {
                for lane in involved.iter().filter(|lane| lane.has_died_here()) {
                    match self.pace(lane.side) {
                        // The program may have died with answers still buffered, so rerun it flushing each answer.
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
            self.with_expected += usize::from(is_for_reference[done]);
            self.sample.offer(all[done]);
            done += 1;
            // Stop when the checker has used up the time slice. The cases that it has not checked are not counted.
            if has_checker && checking_since.elapsed() > slice {
                break;
            }
        }
        self.total += done;
        if !is_suspect {
            return Ok((done, None));
        }
        lanes.truncate(always_involved + usize::from(is_for_reference[done]));
        Ok((done, Some(lanes)))
    }

    /// Reruns a batch's failing input in fresh processes. If the input passes there, the program whose answer changed
    /// keeps state between cases, and gets a process for each case from now on.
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
                // A timeout in the batch may only mean that the program shared the processor.
                (None, Some(_)) => lane.batch.end != BatchEnd::Failed,
                // Nothing to compare: the rerun keeps no answer of the overflow-checked build, and the reference may
                // have given none.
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
            // The case had a process to itself in the batch, so leftover state cannot explain the failure. It counts
            // even though it never recurred.
            if let Some(failure) = self.referee.as_seen(&trial, index, lane.answer().cloned())? {
                self.notes.push(format!("{name} failed on this input once, and then passed {REPEATS} times"));
                return Ok(Some(failure));
            }
        }
        Ok(None)
    }
}

/// One program's run of a batch of cases. `time` is the limit for each case.
struct BatchJob<'a> {
    runner: &'a Runner,
    cases: &'a Cases<'a>,
    time: Duration,
    pace: Pace,
}

/// One program's answers to a batch, and how far they have been compared.
struct Lane {
    side: Side,
    batch: BatchResult,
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

/// Tops `queue` up to `wanted` inputs. Stops early if the inputs are large, or slow to generate.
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
