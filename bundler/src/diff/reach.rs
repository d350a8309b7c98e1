//! Finds how large an input may be for a program to stay quick, by timing it on ever larger ones.
//!
//! A dimension is the length or the magnitude of one variable. All dimensions first grow together, until the program is
//! slow. Then each grows alone from just below that point, which shows the ones that its time depends on. Only those
//! are capped, so a search over subsets gets short lists of large numbers.

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use super::driver::protocol::{Cases, Pace};
use super::inputs::{Caps, Dimension, Input, Random};
use super::run::{BatchEnd, Runner, Wiring};
use crate::diagnostic::Result;
use crate::problem::constraints::Constraints;

/// The caps on lengths and magnitudes that are tried, in order. A rung is an index into this list. The caps are closely
/// spaced at small sizes, where running time may be exponential.
#[rustfmt::skip]
const RUNGS: [u64; 27] = [
    1, 2, 3, 4, 6, 8, 10, 12, 14, 16, 18, 20, 24, 28, 32, 50, 100, 300, 1_000, 10_000, 100_000, 1_000_000, 10_000_000,
    1_000_000_000, 1_000_000_000_000, 1_000_000_000_000_000, u64::MAX,
];
/// Inputs stop growing once a call takes this many times the threshold for a quick call. A call that is only a little
/// slow may have been preempted.
const SURELY_SLOW: u32 = 4;
/// A timed call is killed after this many times the threshold for a quick call, plus an allowance for starting its
/// process.
const PATIENCE: u32 = 10;
const LEAST_PATIENCE: Duration = Duration::from_millis(50);
const START_UP_ALLOWANCE: Duration = Duration::from_millis(100);
const LONGEST_START_UP: Duration = Duration::from_secs(1);
/// If a program seems quick only up to this cap, a busy machine has more likely held it up. Such a measurement is
/// discarded, since it would leave the program almost no inputs.
const IMPLAUSIBLE_CAP: u64 = 2;
const TIME_PER_BYTE: Duration = Duration::from_nanos(40);
/// While one dimension grows alone, the others stay this many steps of `RUNGS` below the cap found for all together, so
/// that they cost little.
const HEADROOM: usize = 2;

/// A function that times a program on a prefix of the given inputs, for about the given time in all. A call that gives
/// no answer is the last, and its time is `Duration::MAX`.
pub type Stopwatch<'a> = dyn FnMut(&[&Input], Duration) -> Result<Vec<Duration>> + 'a;

/// Returns a function that times `runner` on inputs, and the time that its program takes to start.
pub fn stopwatch<'r>(
    runner: &'r Runner,
    constraints: &Constraints,
    quick: Duration,
) -> Result<(Box<Stopwatch<'r>>, Duration)> {
    if !matches!(runner.wiring, Wiring::Driver(_)) {
        let start_up = start_up_of_program(runner, constraints)?;
        let patience = (quick * PATIENCE).max(LEAST_PATIENCE) + START_UP_ALLOWANCE.max(start_up * 2);
        return Ok((Box::new(move |inputs, _| Ok(vec![time_program(runner, inputs[0], patience)?])), start_up));
    }
    let started = Instant::now();
    runner.batch(&Cases::write(&[])?, Pace::Careful, quick, runner.limits.time)?;
    let start_up = started.elapsed();
    let patience = (quick * PATIENCE).max(LEAST_PATIENCE) + start_up * 2;
    let time_calls = move |inputs: &[&Input], slice| {
        let batch = runner.batch(&Cases::write(inputs)?, Pace::Careful, slice, patience)?;
        let times = batch.answers.iter().map(|(_, nanoseconds)| Duration::from_nanos(*nanoseconds));
        let has_failed = batch.end != BatchEnd::Orderly || batch.answers.is_empty();
        Ok(times.chain(has_failed.then_some(Duration::MAX)).take(inputs.len()).collect())
    };
    Ok((Box::new(time_calls), start_up))
}

/// Estimates how long a program that reads standard input takes to start, by running it on a tiny input. Python behind
/// a version manager's script can take a quarter of a second.
fn start_up_of_program(runner: &Runner, constraints: &Constraints) -> Result<Duration> {
    let least = Caps(Dimension::all(constraints).into_iter().map(|dimension| (dimension, RUNGS[0])).collect());
    let Some(input) = Random::new(constraints, 0, 0).within(least).largest().into_iter().next() else {
        return Ok(Duration::ZERO);
    };
    Ok(runner.fresh(&input, None, LONGEST_START_UP)?.time)
}

/// Times one run of a program that reads standard input. A long input counts as slow however fast the program is, since
/// it takes long to generate.
fn time_program(runner: &Runner, input: &Input, patience: Duration) -> Result<Duration> {
    let run = runner.fresh(input, None, patience)?;
    let time_to_generate = TIME_PER_BYTE * input[0].length().unwrap_or(0) as u32;
    Ok(if run.behaviour.answer().is_some() { run.time.max(time_to_generate) } else { Duration::MAX })
}

/// How a series of timings on ever larger inputs ended. The payload is the index of the highest cap at which the
/// program was quick.
enum Climb {
    /// The program stayed quick up to the largest inputs that the problem allows.
    Top,
    Slow(Option<usize>),
    OutOfTime(Option<usize>),
}

/// Times a program on ever larger inputs, to find the caps within which it is quick.
pub struct Climber<'a> {
    pub constraints: &'a Constraints,
    /// Tells whether the validator accepts an input that already meets the declared constraints.
    pub is_legal: &'a dyn Fn(&Input) -> Result<bool>,
    pub stopwatch: Box<Stopwatch<'a>>,
    pub quick: Duration,
    pub deadline: Instant,
}

impl Climber<'_> {
    /// About how many times a measurement starts the program, for budgeting its time.
    pub const USUAL_STARTS: u32 = 10;
    /// A program that reads standard input is started once for each cap. If fewer starts than this fit in the time,
    /// measuring it would not get past the smallest caps.
    pub const LEAST_PROGRAM_STARTS: u32 = 16;

    /// Measures the caps on inputs within which the program is quick. Returns `None` if it was never seen to be slow,
    /// or never seen to be quick.
    pub fn caps(&mut self) -> Result<Option<Caps>> {
        let dimensions = Dimension::all(self.constraints);
        let Climb::Slow(Some(joint)) = self.climb(&Caps::default(), &dimensions, 0)? else { return Ok(None) };
        if self.constraints.layout.is_some() && RUNGS[joint] <= IMPLAUSIBLE_CAP {
            return Ok(None);
        }
        let base = joint.saturating_sub(HEADROOM);
        let all_at = |rung: usize| Caps(dimensions.iter().map(|&dimension| (dimension, RUNGS[rung])).collect());
        let mut alone = BTreeMap::new();
        // Measure the dimensions that lengthen the input last. They are slower to measure, and any dimension that there
        // is no time left for stays capped.
        let (sizes, numbers): (Vec<_>, Vec<_>) = dimensions.iter().partition(|it| it.is_size(self.constraints));
        for &dimension in numbers.iter().chain(&sizes) {
            match self.climb(&all_at(base), &[dimension], joint + 1)? {
                Climb::Top => {}
                Climb::Slow(rung) | Climb::OutOfTime(rung) => drop(alone.insert(dimension, rung.unwrap_or(joint))),
            }
        }
        // Each cap was measured with the other dimensions small, and their costs multiply. So each of the k capped
        // dimensions keeps only 1/k of the rungs that it gained alone.
        let shared = alone.iter().map(|(&dimension, rung)| (dimension, RUNGS[joint + (rung - joint) / alone.len()]));
        let mut caps = Caps(shared.collect());
        if alone.is_empty() {
            caps = self.sizes_alone(&sizes, &numbers, [joint, base])?.unwrap_or_else(|| all_at(joint));
        }
        // Raise any cap that is below the problem's own lower bound.
        for (dimension, extent) in self.extents(&self.probes(&caps)?, &dimensions) {
            caps.0.entry(dimension).and_modify(|cap| *cap = extent.max(*cap));
        }
        Ok(Some(caps))
    }

    /// Looks for caps on the lengths alone: the first of `rungs` at which the program is quick with numbers of any
    /// magnitude. This is for a program that is slow only when a list is long and its numbers are large too, perhaps
    /// just from reading them.
    fn sizes_alone(&mut self, sizes: &[Dimension], numbers: &[Dimension], rungs: [usize; 2]) -> Result<Option<Caps>> {
        for rung in rungs.into_iter().filter(|_| !sizes.is_empty()) {
            let caps = Caps(sizes.iter().map(|&size| (size, RUNGS[rung])).collect());
            // Each magnitude has already proved quick alone, with the lengths at `rungs[1]`. If there is only one, that
            // measurement need not be repeated.
            if (rung == rungs[1] && numbers.len() == 1) || matches!(self.climb(&caps, numbers, rung + 1)?, Climb::Top) {
                return Ok(Some(caps));
            }
        }
        Ok(None)
    }

    /// Times the program while raising the caps of the `rising` dimensions, from `RUNGS[first]` up. The other
    /// dimensions keep their caps in `fixed`.
    fn climb(&mut self, fixed: &Caps, rising: &[Dimension], first: usize) -> Result<Climb> {
        let (mut ladder, mut times) = (Vec::<(usize, Input)>::new(), Vec::<Duration>::new());
        for (rung, &cap) in RUNGS.iter().enumerate().skip(first) {
            let mut caps = fixed.clone();
            caps.0.extend(rising.iter().map(|&dimension| (dimension, cap)));
            let mut probes = self.probes(&caps)?;
            let is_past_the_top = !probes.is_empty() && self.extents(&probes, rising).values().all(|&it| it < cap / 2);
            let is_last = is_past_the_top || rung + 1 == RUNGS.len();
            // A class is timed on all its inputs in one process. Inputs on stdin are large and take a process each, so
            // only one is timed at each rung.
            let is_program = self.constraints.layout.is_some();
            probes.truncate(if is_program { 1 } else { usize::MAX });
            ladder.extend(probes.into_iter().map(|input| (rung, input)));
            if (is_last || is_program)
                && let Some(slow) = self.time(&ladder, &mut times, first)?
            {
                return Ok(Climb::Slow(self.highest_quick_rung(&ladder[..=slow], &times)));
            }
            if is_last && times.len() == ladder.len() {
                return Ok(Climb::Top);
            }
            if is_last || Instant::now() > self.deadline {
                break;
            }
        }
        Ok(Climb::OutOfTime(self.highest_quick_rung(&ladder, &times)))
    }

    /// Times the inputs of `ladder` that have no time yet, and stops at the first that is clearly slow. Returns that
    /// input's index.
    fn time(&mut self, ladder: &[(usize, Input)], times: &mut Vec<Duration>, first: usize) -> Result<Option<usize>> {
        while times.len() < ladder.len() && Instant::now() < self.deadline {
            let inputs: Vec<&Input> = ladder[times.len()..].iter().map(|(_, input)| input).collect();
            times.extend((self.stopwatch)(&inputs, self.quick * SURELY_SLOW)?);
            if first == 0 {
                // Count twice the fastest call as quick: a fixed cost, such as a table that every call builds, is no
                // reason to keep inputs small.
                let least = times.iter().copied().filter(|&time| time < Duration::MAX).min();
                self.quick = self.quick.max(least.unwrap_or_default() * 2);
            }
            if let Some(slow) = times.iter().position(|&time| time > self.quick * SURELY_SLOW) {
                return Ok(Some(slow));
            }
        }
        Ok(None)
    }

    fn highest_quick_rung(&self, ladder: &[(usize, Input)], times: &[Duration]) -> Option<usize> {
        let timed = || ladder.iter().map(|&(rung, _)| rung).zip(times);
        let is_quick = |&rung: &usize| timed().all(|(other, &time)| other != rung || time <= self.quick);
        timed().map(|(rung, _)| rung).filter(is_quick).max()
    }

    /// Generates the largest legal inputs that are within `caps`.
    fn probes(&self, caps: &Caps) -> Result<Vec<Input>> {
        let mut probes = Vec::new();
        for input in Random::new(self.constraints, 0, 0).within(caps.clone()).largest() {
            if (self.is_legal)(&input)? {
                probes.push(input);
            }
        }
        Ok(probes)
    }

    fn extents(&self, inputs: &[Input], dimensions: &[Dimension]) -> BTreeMap<Dimension, u64> {
        let all: Vec<_> = inputs.iter().filter_map(|input| self.constraints.variables(input)).collect();
        let largest = |dimension: Dimension| all.iter().map(|variables| dimension.extent(variables)).max();
        dimensions.iter().map(|&dimension| (dimension, largest(dimension).unwrap_or(0))).collect()
    }
}

/// Lowers each cap by three steps of `RUNGS`, so that calls take a small fraction of the time that they take under
/// `caps`.
pub fn well_within(caps: &Caps) -> Caps {
    let lowered = |cap: u64| RUNGS[RUNGS.partition_point(|&rung| rung < cap).saturating_sub(3)];
    Caps(caps.0.iter().map(|(&dimension, &cap)| (dimension, lowered(cap))).collect())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::diff::inputs::tests::constraints;
    use crate::problem::value::Value;

    const LIST_AND_NUMBER: &str = r#"params = [
        { name = "a", type = "int[]", length = [1, 50], range = [1, 1000000000] },
        { name = "k", type = "int", range = [1, 1000000000] },
    ]"#;

    /// Returns the caps measured for a simulated program that takes `steps(len(a), k)` nanoseconds, when a millisecond
    /// counts as quick.
    fn caps_of(metadata: &str, steps: fn(f64, f64) -> f64) -> Option<String> {
        let time = |input: &&Input| {
            let [Value::List(a), Value::Int(k)] = &input[..] else { unreachable!() };
            Duration::from_nanos(steps(a.len() as f64, *k as f64) as u64)
        };
        let constraints = constraints(metadata, &[]);
        let mut climber = Climber {
            constraints: &constraints,
            is_legal: &|_| Ok(true),
            stopwatch: Box::new(|inputs, _| Ok(inputs.iter().take(3).map(time).collect())),
            quick: Duration::from_millis(1),
            deadline: Instant::now() + Duration::from_secs(1 << 20),
        };
        climber.caps().unwrap().map(|caps| caps.describe(&constraints))
    }

    #[test]
    fn a_search_over_subsets_keeps_its_large_numbers() {
        assert_eq!(caps_of(LIST_AND_NUMBER, |length, _| length.exp2()).unwrap(), "len(a) up to 18");
    }

    #[test]
    fn a_loop_up_to_a_number_keeps_its_long_lists() {
        assert_eq!(caps_of(LIST_AND_NUMBER, |_, k| k).unwrap(), "k up to 1,000,000");
    }

    #[test]
    fn two_dimensions_that_multiply_share_the_time() {
        assert_eq!(caps_of(LIST_AND_NUMBER, |length, k| length.exp2() * k).unwrap(), "len(a) up to 14, k up to 24");
    }

    #[test]
    fn a_cost_for_each_digit_leaves_the_numbers_free() {
        let caps = caps_of(LIST_AND_NUMBER, |length, k| length * (k.log10() + 1.0) * 1e4).unwrap();
        assert!(!caps.contains("k up to"), "{caps}");
    }

    #[test]
    fn a_program_that_is_always_quick_gets_no_caps() {
        assert_eq!(caps_of(LIST_AND_NUMBER, |length, _| length), None);
    }

    #[test]
    fn a_cost_that_every_call_has_is_allowed_for() {
        assert_eq!(caps_of(LIST_AND_NUMBER, |length, _| 5e7 + length.exp2()).unwrap(), "len(a) up to 24");
    }

    #[test]
    fn a_cap_is_never_below_the_problems_least_value() {
        let metadata = LIST_AND_NUMBER.replace("\"int\", range = [1,", "\"int\", range = [500,");
        assert_eq!(caps_of(&metadata, |length, k| length.exp2() * k).unwrap(), "len(a) up to 10, k up to 500");
    }
}
