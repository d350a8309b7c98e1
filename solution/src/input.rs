use std::fmt;

/// Why two strings do not describe a game.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum InputError {
    Empty,
    NotBinary(char),
    UnequalLengths { start: usize, target: usize },
}

impl fmt::Display for InputError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Empty => write!(f, "a string is empty; each needs at least one character"),
            Self::NotBinary(found) => write!(f, "found {found:?}; only '0' and '1' are allowed"),
            Self::UnequalLengths { start, target } => {
                write!(f, "the lengths are {start} and {target}; they must be equal")
            }
        }
    }
}

impl std::error::Error for InputError {}

/// Whether two strings describe a game.
pub fn check(start: &str, target: &str) -> Result<(), InputError> {
    if start.is_empty() || target.is_empty() {
        return Err(InputError::Empty);
    }
    if let Some(found) = start.chars().chain(target.chars()).find(|c| !matches!(c, '0' | '1')) {
        return Err(InputError::NotBinary(found));
    }
    if start.len() != target.len() {
        return Err(InputError::UnequalLengths { start: start.len(), target: target.len() });
    }
    Ok(())
}
