//! Runs one program under limits of time, memory and output, and captures what it writes.

use std::fs::File;
use std::io::{self, Seek, Write};
use std::path::Path;
use std::process::Command;
use std::time::Instant;

use super::capture::Keep;
use super::system::{self, Handle, OutputPipe, Running};
use super::{Confinement, Ending, Finished, MAX_OUTPUT_BYTES, launch};
use crate::diagnostic::Result;

/// Whether a test driver's stdout and stderr are captured or sent to the null device.
#[derive(Clone, Copy)]
pub enum Printing {
    Kept,
    Discarded,
}

/// Runs `command` under `limits`, with `input` as its stdin, by way of an unnamed file in the folder `scratch`. No
/// process that the program started is left when this returns.
pub fn run_limited(command: &Command, input: &[u8], limits: Confinement, scratch: &Path) -> Result<Finished> {
    let mut input_file = tempfile::tempfile_in(scratch)?;
    input_file.write_all(input)?;
    input_file.rewind()?;
    let mut streams = [Keep::All, Keep::End].map(OutputPipe::new);
    let mut running = launch::start(command, [input_file.into(), streams[0].open()?, streams[1].open()?], limits)?;
    let stopped = watch(&mut running, &mut streams, None, limits)?;
    let [answer, stderr] = streams.map(|stream| stream.capture.bytes);
    let mut finished = Finished { answer, ..running.stop()?.finished(stopped, &stderr) };
    if finished.elapsed > limits.time && stopped.is_none() {
        finished.ending = Ending::TimedOut;
    }
    Ok(finished)
}

/// Runs a test driver, which writes its results to the file `answers`, under `limits`. The time limit restarts whenever
/// that file grows.
pub fn run_driver(command: &Command, answers: &Path, printing: Printing, limits: Confinement) -> Result<Finished> {
    let nothing = || File::options().read(true).write(true).open(system::NULL_DEVICE).map(Handle::from);
    let mut streams = [Keep::Start, Keep::End].map(OutputPipe::new);
    let handles = match printing {
        Printing::Kept => [nothing()?, streams[0].open()?, streams[1].open()?],
        Printing::Discarded => [nothing()?, nothing()?, nothing()?],
    };
    let mut running = launch::start(command, handles, limits)?;
    let stopped = watch(&mut running, &mut streams, Some(answers), limits)?;
    let [printed, stderr] = streams.map(|stream| stream.capture.bytes);
    let finished = running.stop()?.finished(stopped, &stderr);
    let answer = match fs_err::read(answers) {
        // The driver creates the answers file in its `main`, so a missing file means that it died before then.
        Err(error) if error.kind() == io::ErrorKind::NotFound => Vec::new(),
        read => read?,
    };
    Ok(Finished { answer, printed, ..finished })
}

/// Collects a program's output until it ends. Returns the reason to kill it, if it times out or floods its output.
fn watch(
    running: &mut Running,
    streams: &mut [OutputPipe; 2],
    answers: Option<&Path>,
    limits: Confinement,
) -> Result<Option<Ending>> {
    let (mut last_progress, mut answered) = (Instant::now(), 0);
    loop {
        let (had_ended, printed) = (running.has_ended(), streams[0].capture.bytes.len());
        let had_events = system::step(streams, &mut [running])?;
        let length = answers.and_then(|file| file.metadata().ok()).map_or(0, |file| file.len());
        if length > answered {
            (last_progress, answered) = (Instant::now(), length);
        }
        if streams[0].capture.is_flooded() || answered > MAX_OUTPUT_BYTES as u64 {
            return Ok(Some(Ending::Flooded));
        }
        let is_late = last_progress.elapsed() > limits.time;
        // Polling goes on after the program has exited, to collect the output that it wrote just before.
        if had_ended && (!had_events || (is_late && streams[0].capture.bytes.len() == printed)) {
            return Ok(None);
        }
        if is_late && !running.has_ended() {
            return Ok(Some(Ending::TimedOut));
        }
    }
}
