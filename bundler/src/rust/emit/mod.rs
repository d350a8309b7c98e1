//! Linked crates to the text of one file. Whatever the layout, the text is read back and compared with the tokens.

mod layout;
mod licence;
mod pretty;
mod source_map;
#[cfg(test)]
mod tests;

pub use layout::{Emitted, Minify, Share, Style, emit, too_large};
pub use licence::Licences;
pub use source_map::SourceMap;
