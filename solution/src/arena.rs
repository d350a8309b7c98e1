//! The solution in the arena's own types.

use crate::Outcome;

/// The number of turns that A needs, or -1 if she cannot win.
///
/// # Panics
/// If the strings break the problem's constraints, which the arena's never do.
pub fn play(start: &str, target: &str) -> i32 {
    match crate::play(start, target) {
        Ok(Outcome::WinsIn(turns)) => turns.into(),
        Ok(Outcome::CannotWin) => -1,
        Err(error) => panic!("{error}"),
    }
}
