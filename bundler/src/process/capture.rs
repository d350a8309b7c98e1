//! Buffers a child process's stdout or stderr, whole or in part.

use super::MAX_OUTPUT_BYTES;

const KEPT_CHATTER_BYTES: usize = 1 << 20;

/// Which part of a stream to keep. `Start` and `End` keep a megabyte or so.
pub enum Keep {
    All,
    Start,
    End,
}

pub struct Capture {
    keep: Keep,
    pub bytes: Vec<u8>,
}

impl Capture {
    pub fn new(keep: Keep) -> Self {
        Self { keep, bytes: Vec::new() }
    }

    pub fn add(&mut self, bytes: &[u8]) {
        self.bytes.extend_from_slice(bytes);
        match self.keep {
            Keep::Start => self.bytes.truncate(KEPT_CHATTER_BYTES),
            Keep::End if self.bytes.len() > 2 * KEPT_CHATTER_BYTES => drop(self.bytes.drain(..KEPT_CHATTER_BYTES)),
            _ => {}
        }
    }

    pub fn is_flooded(&self) -> bool {
        self.bytes.len() > MAX_OUTPUT_BYTES
    }
}
