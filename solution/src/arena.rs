//! The solution in the arena's own types.

use crate::Outcome;

/// The number of turns that A needs, or -1 if she cannot win.
///
/// # Panics
/// If the strings break the problem's constraints, which the arena's never do.
pub fn play(start: &str, target: &str) -> i32 {
    match crate::play(start, target) {
        Ok(outcome) => answer(outcome),
        Err(error) => panic!("{error}"),
    }
}

/// An outcome as the arena writes it.
pub fn answer(outcome: Outcome) -> i32 {
    match outcome {
        Outcome::WinsIn(turns) => turns.into(),
        Outcome::CannotWin => -1,
    }
}
