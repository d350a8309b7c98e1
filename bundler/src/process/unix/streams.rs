//! Captures the output of child processes and relays it between them, without ever blocking on one process.

use std::io::{self, PipeReader, PipeWriter, Write};
use std::mem::MaybeUninit;
use std::os::fd::AsFd;

use rustix::event::{PollFd, PollFlags, Timespec};

use super::Handle;
use super::running::Running;
use crate::diagnostic::Result;
use crate::process::capture::{Keep, OutputBuffer};
use crate::process::interrupts;

const POLL_INTERVAL: Timespec = Timespec { tv_sec: 0, tv_nsec: 10_000_000 };

/// A pipe that captures one output stream of a child process, and may relay it to another process.
pub struct OutputPipe {
    pub capture: OutputBuffer,
    source: Option<PipeReader>,
    /// The stdin of the program that this output is relayed to, if there is one.
    listener: Option<PipeWriter>,
    relayed_bytes: usize,
}

impl OutputPipe {
    pub fn new(keep: Keep) -> Self {
        Self { capture: OutputBuffer::new(keep), source: None, listener: None, relayed_bytes: 0 }
    }

    /// Creates the pipe, and returns the end for the child process to write to.
    pub fn open(&mut self) -> Result<Handle> {
        let (reader, writer) = io::pipe()?;
        self.source = Some(reader);
        Ok(writer.into())
    }

    /// Returns a handle for one program to write to, and a handle for another to read the same bytes from. As with the
    /// judge's pipe, the writer blocks when the reader has not kept up.
    pub fn relay(&mut self) -> Result<(Handle, Handle)> {
        let write_end = self.open()?;
        // The bytes cross two pipes, into the tool and out of it, where the judge has one. The first is shrunk to keep
        // their total capacity near that of one pipe.
        #[cfg(target_os = "linux")]
        rustix::pipe::fcntl_setpipe_size(&write_end, 4096).map_err(io::Error::from)?;
        let (reader, writer) = io::pipe()?;
        rustix::io::ioctl_fionbio(&writer, true).map_err(io::Error::from)?;
        self.listener = Some(writer);
        Ok((write_end, reader.into()))
    }

    /// Closes the receiving program's stdin, if the writer has closed its end and every byte has been relayed.
    pub fn hang_up_when_done(&mut self) {
        if self.is_closed() && self.relayed_bytes == self.capture.bytes.len() {
            self.listener = None;
        }
    }

    pub fn is_closed(&self) -> bool {
        self.source.is_none()
    }

    fn read_ready(&mut self) {
        let mut buffer = [MaybeUninit::uninit(); 1 << 16];
        let read = self.source.as_ref().and_then(|pipe| rustix::io::read(pipe, &mut buffer).ok());
        let Some((bytes @ [_, ..], _)) = read else {
            self.source = None;
            return;
        };
        self.capture.add(bytes);
    }

    fn relay_pending(&mut self) {
        let Some(listener) = self.listener.as_mut().filter(|_| self.relayed_bytes < self.capture.bytes.len()) else {
            return;
        };
        match listener.write(&self.capture.bytes[self.relayed_bytes..]) {
            Ok(length) => self.relayed_bytes += length,
            Err(error) if matches!(error.kind(), io::ErrorKind::WouldBlock | io::ErrorKind::Interrupted) => {}
            // The receiving program has closed its stdin or exited.
            Err(_) => self.listener = None,
        }
    }
}

#[derive(Clone, Copy)]
enum PollEvent {
    Readable(usize),
    Writable(usize),
    Ended(usize),
}

/// Waits briefly for a pipe to become ready or a program to exit, and handles those events. Returns whether there were
/// any.
pub fn step(streams: &mut [OutputPipe], programs: &mut [&mut Running]) -> Result<bool> {
    let events = wait(streams, programs);
    interrupts::check()?;
    for program in programs.iter_mut() {
        program.enforce_memory_limit()?;
    }
    for &event in &events {
        match event {
            PollEvent::Readable(index) => {
                streams[index].read_ready();
                streams[index].relay_pending();
            }
            PollEvent::Writable(index) => streams[index].relay_pending(),
            PollEvent::Ended(index) => drop(programs[index].wait()?),
        }
    }
    Ok(!events.is_empty())
}

fn wait(streams: &[OutputPipe], programs: &[&mut Running]) -> Vec<PollEvent> {
    let mut awaited = Vec::new();
    for (index, stream) in streams.iter().enumerate() {
        match stream.listener.as_ref().filter(|_| stream.relayed_bytes < stream.capture.bytes.len()) {
            Some(behind) => awaited.push((PollEvent::Writable(index), behind.as_fd(), PollFlags::OUT)),
            None => awaited
                .extend(stream.source.iter().map(|pipe| (PollEvent::Readable(index), pipe.as_fd(), PollFlags::IN))),
        }
    }
    for (index, program) in programs.iter().enumerate() {
        awaited.extend(program.exit_descriptor().map(|socket| (PollEvent::Ended(index), socket, PollFlags::IN)));
    }
    let mut polled: Vec<_> =
        awaited.iter().map(|&(_, descriptor, flags)| PollFd::from_borrowed_fd(descriptor, flags)).collect();
    let timeout = if programs.iter().all(|program| program.has_ended()) { Timespec::default() } else { POLL_INTERVAL };
    // An error from `poll` is ignored: a signal interrupts it with no descriptor ready.
    let _ = rustix::event::poll(&mut polled, Some(&timeout));
    awaited
        .iter()
        .zip(&polled)
        .filter(|(_, entry)| !entry.revents().is_empty())
        .map(|((event, ..), _)| *event)
        .collect()
}
