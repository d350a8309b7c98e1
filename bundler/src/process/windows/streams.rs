//! Captures the output of child processes and relays it between them. Anonymous pipes cannot be polled on Windows, so
//! each has a reader thread, which wakes the thread that opened the pipe.

use std::io::{self, PipeReader, PipeWriter, Read, Write};
use std::os::windows::io::FromRawHandle;
use std::ptr::{null, null_mut};
use std::sync::mpsc::{self, Receiver, SyncSender};
use std::thread::Thread;
use std::time::{Duration, Instant};

use windows_sys::Win32::System::Pipes::CreatePipe;

use super::Handle;
use super::running::{MEASURING_INTERVAL, Running};
use crate::diagnostic::Result;
use crate::process::capture::{Keep, OutputBuffer};
use crate::process::{detach, interrupts};

/// The capacity of a pipe. Relayed bytes cross two pipes, into the tool and out of it, which together should hold about
/// as much as one pipe on Linux.
const PIPE_BYTES: u32 = 1 << 15;
const CHUNK_BYTES: usize = 1 << 15;
const CHUNKS_IN_FLIGHT: usize = 16;
/// How long to wait for remaining output once every program has exited. The pipes close at once, but their reader
/// threads may still be waiting for a processor.
const DRAIN_TIMEOUT: Duration = Duration::from_secs(10);

/// A message from a pipe's reader thread to the thread that opened the pipe.
enum PipeEvent {
    Bytes(Vec<u8>),
    /// The writer has closed the pipe. Carries the receiving program's stdin, which the owning thread is to close.
    Closed(Option<PipeWriter>),
}

/// A pipe that captures one output stream of a child process, and may relay it to another process.
pub struct OutputPipe {
    pub capture: OutputBuffer,
    source: Option<Receiver<PipeEvent>>,
    /// The stdin of the program that this output is relayed to. The reader thread holds it until every byte has been
    /// relayed, so it is `None` until then.
    listener: Option<PipeWriter>,
}

impl OutputPipe {
    pub fn new(keep: Keep) -> Self {
        Self { capture: OutputBuffer::new(keep), source: None, listener: None }
    }

    /// Creates the pipe, and returns the end for the child process to write to.
    pub fn open(&mut self) -> Result<Handle> {
        self.open_for(None)
    }

    /// Returns a handle for one program to write to, and a handle for another to read the same bytes from. As with the
    /// judge's pipe, the writer blocks when the reader has not kept up.
    pub fn relay(&mut self) -> Result<(Handle, Handle)> {
        let (reader, writer) = pipe()?;
        Ok((self.open_for(Some(writer))?, reader.into()))
    }

    fn open_for(&mut self, listener: Option<PipeWriter>) -> Result<Handle> {
        let ((reader, writer), (sender, receiver)) = (pipe()?, mpsc::sync_channel(CHUNKS_IN_FLIGHT));
        let owner = std::thread::current();
        detach(move || pump(reader, listener, &sender, &owner))?;
        self.source = Some(receiver);
        Ok(writer.into())
    }

    /// Closes the receiving program's stdin, if the writer has closed its end and every byte has been relayed.
    pub fn hang_up_when_done(&mut self) {
        self.listener = None;
    }

    pub fn is_closed(&self) -> bool {
        self.source.is_none()
    }

    /// Handles one message from the pipe's reader thread, and returns whether there was one.
    fn poll(&mut self) -> bool {
        match self.source.as_ref().and_then(|source| source.try_recv().ok()) {
            Some(PipeEvent::Bytes(bytes)) => self.capture.add(&bytes),
            Some(PipeEvent::Closed(listener)) => (self.source, self.listener) = (None, listener),
            None => return false,
        }
        true
    }
}

/// Creates a pipe with a larger buffer than `io::pipe` gives, which is only 4 KB.
fn pipe() -> io::Result<(PipeReader, PipeWriter)> {
    let (mut reader, mut writer) = (null_mut(), null_mut());
    // SAFETY: `CreatePipe` accepts null security attributes. On success, both handles are new and have no other owner.
    unsafe {
        if CreatePipe(&mut reader, &mut writer, null(), PIPE_BYTES) == 0 {
            return Err(io::Error::last_os_error());
        }
        Ok((PipeReader::from_raw_handle(reader), PipeWriter::from_raw_handle(writer)))
    }
}

/// Copies a pipe's bytes to the owning thread, and to the receiving program if there is one. Runs until the writer
/// closes the pipe, or the owner drops its end of the channel.
fn pump(mut source: PipeReader, mut listener: Option<PipeWriter>, events: &SyncSender<PipeEvent>, owner: &Thread) {
    let (mut buffer, mut decoder) = (vec![0; CHUNK_BYTES], CrlfDecoder::default());
    loop {
        let length = source.read(&mut buffer).unwrap_or(0);
        let bytes = if length > 0 { decoder.convert(&buffer[..length]) } else { decoder.finish() };
        // The owning thread gets the bytes before the receiving program does, so that the transcript has each query
        // before its reply.
        if !bytes.is_empty() && events.send(PipeEvent::Bytes(bytes.clone())).is_err() {
            return;
        }
        owner.unpark();
        if listener.as_mut().is_some_and(|listener| listener.write_all(&bytes).is_err()) {
            listener = None;
        }
        if length == 0 {
            break;
        }
    }
    let _ = events.send(PipeEvent::Closed(listener));
    owner.unpark();
}

/// Converts CRLF to LF in text that arrives in chunks. On Windows, C, C++ and Python write each LF as CRLF, and Rust
/// does not.
#[derive(Default)]
struct CrlfDecoder {
    is_after_return: bool,
}

impl CrlfDecoder {
    fn convert(&mut self, piece: &[u8]) -> Vec<u8> {
        if !self.is_after_return && memchr::memchr(b'\r', piece).is_none() {
            return piece.to_owned();
        }
        let mut plain = Vec::with_capacity(piece.len() + 1);
        for &byte in piece {
            if self.is_after_return && byte != b'\n' {
                plain.push(b'\r');
            }
            self.is_after_return = byte == b'\r';
            if !self.is_after_return {
                plain.push(byte);
            }
        }
        plain
    }

    fn finish(&self) -> Vec<u8> {
        Vec::from_iter(self.is_after_return.then_some(b'\r'))
    }
}

/// Undoes the system's translation of line ends in a program's output, by converting CRLF to LF.
pub fn as_written(text: Vec<u8>) -> Vec<u8> {
    let mut decoder = CrlfDecoder::default();
    [decoder.convert(&text), decoder.finish()].concat()
}

/// Waits briefly for output to arrive or a program to exit, and handles those events. Returns whether there were any.
pub fn step(streams: &mut [OutputPipe], programs: &mut [&mut Running]) -> Result<bool> {
    let all_have_ended = programs.iter().all(|program| program.has_ended());
    let timeout = match (all_have_ended, streams.iter().all(OutputPipe::is_closed)) {
        (false, _) => MEASURING_INTERVAL,
        (true, false) => DRAIN_TIMEOUT,
        (true, true) => Duration::ZERO,
    };
    let started = Instant::now();
    loop {
        let mut had_events = false;
        for stream in streams.iter_mut() {
            had_events |= stream.poll();
        }
        for program in programs.iter_mut() {
            had_events |= program.poll()?;
        }
        interrupts::check()?;
        if had_events || started.elapsed() >= timeout {
            return Ok(had_events);
        }
        std::thread::park_timeout(MEASURING_INTERVAL);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_line_end_may_come_in_two_pieces() {
        let mut decoder = CrlfDecoder::default();
        assert_eq!([decoder.convert(b"a\r"), decoder.convert(b"\nb")].concat(), b"a\nb");
    }

    #[test]
    fn a_return_that_the_program_wrote_itself_stays() {
        assert_eq!(as_written(b"a\r\r\nb\rc\r".into()), b"a\r\nb\rc\r");
    }
}
