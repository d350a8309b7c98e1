//! Plain text: its encodings, the wording of messages, and sets of words.

pub mod encoding;
mod word_set;
pub mod wording;

pub use word_set::WordSet;
