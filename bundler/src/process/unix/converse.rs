//! Runs a solution and an interactor, each reading what the other writes. It all passes through here, to be recorded.

use std::process::Command;
use std::time::{Duration, Instant};

use super::idle;
use super::running::Running;
use super::streams::{self, Keep, Stream};
use crate::diagnostic::Result;
use crate::process::{Confinement, Conversation, Ending, Speaker, Talk};

/// After a silence this long, and again after as much, both programs are looked at.
const SUSPECT_SILENCE: Duration = Duration::from_millis(150);

/// Passing a line on takes time that is neither program's. So much is added for each, up to a limit.
const ALLOWANCE_PER_LINE: Duration = Duration::from_micros(100);
const MOST_ALLOWED_LINES: usize = 300_000;

/// In the order of their programs, and of their first streams.
const SPEAKERS: [Speaker; 2] = [Speaker::Solution, Speaker::Interactor];

/// The time in `limits` is for the whole talk. Once the interactor ends, the solution goes on only if `is_content`.
pub fn converse(
    solution: &Command,
    limits: Confinement,
    interactor: &Command,
    is_content: impl Fn(Ending) -> bool,
) -> Result<Conversation> {
    let mut streams = [Keep::All, Keep::All, Keep::End, Keep::End].map(Stream::new);
    let [questions, replies, solutions_errors, interactors_errors] = &mut streams;
    let ((asking, hearing_questions), (replying, hearing_replies)) = (questions.relay()?, replies.relay()?);
    let of_interactor = vec![hearing_questions, replying, interactors_errors.open()?];
    let of_solution = vec![hearing_replies, asking, solutions_errors.open()?];
    let interactor = Running::start(interactor, of_interactor, Confinement::in_time_only(limits.time))?;
    let programs = [Running::start(solution, of_solution, limits)?, interactor];
    let mut exchange = Exchange { programs, streams, first_to_end: None, talk: Talk::default(), recorded: [0; 2] };

    let stopped = exchange.watch(limits.time, is_content)?;
    let Exchange { programs: [solution, interactor], streams, first_to_end, mut talk, recorded } = exchange;
    for ((speaker, stream), recorded) in SPEAKERS.into_iter().zip(&streams).zip(recorded) {
        if recorded < stream.bytes.len() {
            talk.add(speaker, &stream.bytes[recorded..]);
        }
    }
    let finish = |program: Running, errors: &Stream| {
        let reason = stopped.filter(|&reason| reason == Ending::Flooded || !program.has_ended());
        program.finish(reason, &errors.bytes)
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
    /// What each says, and then each one's standard error.
    streams: [Stream; 4],
    first_to_end: Option<Speaker>,
    talk: Talk,
    /// How much of what each has said is in `talk`.
    recorded: [usize; 2],
}

impl Exchange {
    /// Returns the reason to stop the programs that are still running.
    fn watch(&mut self, time: Duration, is_content: impl Fn(Ending) -> bool) -> Result<Option<Ending>> {
        let (started, mut quiet_since, mut idle_looks) = (Instant::now(), Instant::now(), 0);
        loop {
            let had_ended = self.programs.iter().all(Running::has_ended);
            let was_refused = self.programs[1].ending().is_some_and(|ending| !is_content(ending));
            let has_moved = self.step()?;
            let is_drained = !has_moved || self.streams[3].is_closed();
            if (had_ended && !has_moved) || (was_refused && is_drained) {
                return Ok(None);
            }
            if self.streams.iter().any(Stream::is_flooded) {
                return Ok(Some(Ending::Flooded));
            }
            if started.elapsed() > time + ALLOWANCE_PER_LINE * self.talk.lines_between.min(MOST_ALLOWED_LINES) as u32 {
                return Ok(Some(Ending::TimedOut));
            }
            if has_moved {
                (quiet_since, idle_looks) = (Instant::now(), 0);
            } else if quiet_since.elapsed() > SUSPECT_SILENCE {
                let both_wait = self.programs.iter().all(|program| idle::waits_on_a_pipe(program.pid));
                (quiet_since, idle_looks) = (Instant::now(), if both_wait { idle_looks + 1 } else { 0 });
            }
            if idle_looks == 2 {
                return Ok(Some(Ending::Deadlocked));
            }
        }
    }

    fn step(&mut self) -> Result<bool> {
        let heard = [0, 1].map(|index| self.streams[index].bytes.len());
        let has_moved = streams::step(&mut self.streams, &mut self.programs.each_mut())?;
        for (index, speaker) in SPEAKERS.into_iter().enumerate() {
            let said = &self.streams[index].bytes;
            for line_end in memchr::memchr_iter(b'\n', &said[heard[index]..]).map(|at| heard[index] + at + 1) {
                self.talk.add(speaker, &said[self.recorded[index]..line_end]);
                self.recorded[index] = line_end;
            }
            // Only now does the other learn of it, so it is known whose end caused whose.
            if self.programs[index].has_ended() {
                self.first_to_end = self.first_to_end.or(Some(speaker));
                self.streams[index].hang_up_when_done();
            }
        }
        Ok(has_moved)
    }
}
