use crate::input::{InputError, check};

/// The positions at which two binary strings differ. The game depends on nothing else.
pub(crate) struct Difference(Vec<bool>);

impl Difference {
    pub(crate) fn between(start: &str, target: &str) -> Result<Self, InputError> {
        check(start, target)?;
        Ok(Self(start.bytes().zip(target.bytes()).map(|(a, b)| a != b).collect()))
    }

    pub(crate) fn len(&self) -> usize {
        self.0.len()
    }

    /// How many positions differ.
    pub(crate) fn count(&self) -> usize {
        self.0.iter().filter(|&&differs| differs).count()
    }

    /// How many maximal spans of differing positions there are.
    pub(crate) fn runs(&self) -> usize {
        self.0.split(|&differs| !differs).filter(|run| !run.is_empty()).count()
    }
}
