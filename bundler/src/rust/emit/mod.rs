//! Linked crates to the text of one file. Whatever the layout, the text is read back and compared with the tokens.

mod fit;
mod layout;
mod licence;
mod pretty;
mod punctuation;
mod source_map;
#[cfg(test)]
mod tests;

pub use fit::{emit, too_large};
pub use layout::{Emitted, Fit, Minify, Share, Style, probe};
pub use licence::Licences;
pub use source_map::SourceMap;
