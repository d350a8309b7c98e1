//! Prints the linked crates as one file. In every layout, the printed text is lexed again and compared with the tokens.

mod fit;
mod layout;
mod licence;
mod pretty;
mod punctuation;
mod source_map;
#[cfg(test)]
mod tests;

pub use fit::{emit, too_large};
pub use layout::{BundleStyle, Emitted, Fit, Minify, Share, probe};
pub use licence::Licences;
pub use source_map::SourceMap;
