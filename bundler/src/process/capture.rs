//! Buffers a child process's stdout or stderr, whole or in part.

use super::MAX_OUTPUT_BYTES;

const MAX_LOG_BYTES: usize = 1 << 20;

/// Which part of a stream to keep: all of it, or about its first or its last megabyte.
pub enum Keep {
    All,
    Start,
    End,
}

pub struct OutputBuffer {
    keep: Keep,
    pub bytes: Vec<u8>,
}

impl OutputBuffer {
    pub fn new(keep: Keep) -> Self {
        Self { keep, bytes: Vec::new() }
    }

    pub fn add(&mut self, bytes: &[u8]) {
        self.bytes.extend_from_slice(bytes);
        match self.keep {
            Keep::Start => self.bytes.truncate(MAX_LOG_BYTES),
            Keep::End if self.bytes.len() > 2 * MAX_LOG_BYTES => drop(self.bytes.drain(..MAX_LOG_BYTES)),
            _ => {}
        }
    }

    pub fn is_flooded(&self) -> bool {
        self.bytes.len() > MAX_OUTPUT_BYTES
    }
}
