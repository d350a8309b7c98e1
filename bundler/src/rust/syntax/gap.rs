//! The white space between tokens, which is kept so that code can be printed as it was written.

/// The kind of white space that precedes a token or a comment in the source.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Gap {
    None,
    Space,
    Line,
    BlankLine,
}

impl Gap {
    pub(super) fn at_most_line(self) -> Self {
        self.min(Self::Line)
    }

    pub(super) fn at_least_line(self) -> Self {
        self.max(Self::Line)
    }
}
