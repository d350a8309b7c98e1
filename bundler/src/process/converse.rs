//! Runs a solution and an interactor, each reading what the other writes. The tool relays the bytes, to record them.

use std::process::Command;
use std::time::{Duration, Instant};

use super::capture::Keep;
use super::launch::{self, Activity};
use super::system::{self, OutputPipe, Running};
use super::{Confinement, Conversation, Ending, Speaker, Talk};
use crate::diagnostic::Result;

/// An interactive run may last twice the time limit plus this long, because the interactor's time does not count
/// against the solution.
const TALK_ALLOWANCE: Duration = Duration::from_secs(1);

/// While neither program writes anything, they are checked for a deadlock at this interval.
const SUSPECT_SILENCE: Duration = Duration::from_millis(150);

/// Relaying a line takes time that is neither program's, so the deadline grows by this much for each line, up to a
/// maximum number of lines.
const ALLOWANCE_PER_LINE: Duration = Duration::from_micros(100);
const MOST_ALLOWED_LINES: usize = 300_000;

/// The two programs, in the order in which `Exchange` holds their processes and their stdout pipes.
const SPEAKERS: [Speaker; 2] = [Speaker::Solution, Speaker::Interactor];

/// Runs a solution under `limits`, connected to an interactor. When the interactor ends, the solution may keep running
/// only if `is_accepted` returns true for the interactor's exit.
pub fn converse(
    solution: &Command,
    limits: Confinement,
    interactor: &Command,
    is_accepted: impl Fn(Ending) -> bool,
) -> Result<Conversation> {
    let mut streams = [Keep::All, Keep::All, Keep::End, Keep::End].map(OutputPipe::new);
    let [questions, replies, solutions_errors, interactors_errors] = &mut streams;
    let ((solution_stdout, interactor_stdin), (interactor_stdout, solution_stdin)) =
        (questions.relay()?, replies.relay()?);
    let of_interactor = [interactor_stdin, interactor_stdout, interactors_errors.open()?];
    let of_solution = [solution_stdin, solution_stdout, solutions_errors.open()?];
    let interactor = launch::start(interactor, of_interactor, Confinement::in_time_only(limits.time))?;
    let programs = [launch::start(solution, of_solution, limits)?, interactor];
    let mut exchange = Exchange { programs, streams, first_to_end: None, talk: Talk::default(), recorded: [0; 2] };

    let stopped = exchange.watch(limits.time, is_accepted)?;
    let Exchange { programs: [solution, interactor], streams, first_to_end, mut talk, recorded } = exchange;
    for ((speaker, stream), recorded) in SPEAKERS.into_iter().zip(&streams).zip(recorded) {
        if recorded < stream.capture.bytes.len() {
            talk.add(speaker, &stream.capture.bytes[recorded..]);
        }
    }
    let finish = |mut program: Running, errors: &OutputPipe| {
        let reason = stopped.filter(|&reason| reason == Ending::Flooded || !program.has_ended());
        program.stop().map(|report| report.finished(reason, &errors.capture.bytes))
    };
    Ok(Conversation {
        solution: finish(solution, &streams[2])?,
        interactor: finish(interactor, &streams[3])?,
        first_to_end: first_to_end.unwrap_or(Speaker::Solution),
        talk,
    })
}

struct Exchange {
    programs: [Running; 2],
    /// The stdout pipes of the solution and the interactor, followed by their stderr pipes.
    streams: [OutputPipe; 4],
    first_to_end: Option<Speaker>,
    talk: Talk,
    /// For each program, how many bytes of its stdout have been added to the transcript.
    recorded: [usize; 2],
}

impl Exchange {
    /// Relays the programs' output until the run is over. Returns the reason to kill them, if they flooded their
    /// output, timed out or deadlocked.
    fn watch(&mut self, time_limit: Duration, is_accepted: impl Fn(Ending) -> bool) -> Result<Option<Ending>> {
        let (started, mut silence) = (Instant::now(), Silence::new());
        loop {
            let had_ended = self.programs.iter().all(Running::has_ended);
            let was_refused = self.programs[1].ending().is_some_and(|ending| !is_accepted(ending));
            let had_events = self.step()?;
            let is_drained = !had_events || self.streams[3].is_closed();
            if (had_ended && !had_events) || (was_refused && is_drained) {
                return Ok(None);
            }
            if self.streams.iter().any(|stream| stream.capture.is_flooded()) {
                return Ok(Some(Ending::Flooded));
            }
            let for_lines = ALLOWANCE_PER_LINE * self.talk.lines_between.min(MOST_ALLOWED_LINES) as u32;
            if started.elapsed() > time_limit * 2 + TALK_ALLOWANCE + for_lines {
                return Ok(Some(Ending::TimedOut));
            }
            if had_events {
                silence = Silence::new();
            } else if silence.is_deadlock(&mut self.programs, time_limit) {
                return Ok(Some(Ending::Deadlocked));
            }
        }
    }

    fn step(&mut self) -> Result<bool> {
        let old_lengths = [0, 1].map(|index| self.streams[index].capture.bytes.len());
        let had_events = system::step(&mut self.streams, &mut self.programs.each_mut())?;
        for (index, speaker) in SPEAKERS.into_iter().enumerate() {
            let output = &self.streams[index].capture.bytes;
            for line_end in
                memchr::memchr_iter(b'\n', &output[old_lengths[index]..]).map(|at| old_lengths[index] + at + 1)
            {
                self.talk.add(speaker, &output[self.recorded[index]..line_end]);
                self.recorded[index] = line_end;
            }
            // The other program gets end-of-file only after this one's exit has been recorded. Otherwise it might exit
            // in response, and seem to have ended first.
            if self.programs[index].has_ended() {
                self.first_to_end = self.first_to_end.or(Some(speaker));
                self.streams[index].hang_up_when_done();
            }
        }
        Ok(had_events)
    }
}

/// A period in which neither the solution nor the interactor has written anything.
struct Silence {
    since: Instant,
    last_check: Instant,
    /// How many consecutive checks have found neither program busy.
    idle_checks: u32,
}

impl Silence {
    fn new() -> Self {
        let now = Instant::now();
        Self { since: now, last_check: now, idle_checks: 0 }
    }

    /// Returns whether the two programs are deadlocked: both are idle, and blocked on their pipes. Where the system
    /// cannot tell that from a sleep, they must instead have been silent for the whole time limit.
    fn is_deadlock(&mut self, programs: &mut [Running; 2], time_limit: Duration) -> bool {
        if self.last_check.elapsed() <= SUSPECT_SILENCE {
            return false;
        }
        let activities = programs.each_mut().map(Running::activity);
        self.last_check = Instant::now();
        self.idle_checks = if activities.contains(&Activity::Busy) { 0 } else { self.idle_checks + 1 };
        self.idle_checks >= 2 && (activities == [Activity::WaitsOnPipe; 2] || self.since.elapsed() >= time_limit)
    }
}
