//! A flips a span of a binary string, B flips at most one character, and A wants to reach a target.

pub mod arena;
mod difference;
mod input;

use difference::Difference;
pub use input::{InputError, check};

/// How the game ends when both sides play their best.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Outcome {
    /// A reaches the target on her turn with this number.
    WinsIn(u8),
    /// B can hold out for ever.
    CannotWin,
}

/// From this length on, B can turn any one run of differences into two.
const ROOM_TO_ESCAPE: usize = 5;

/// Decides the game from `start` to `target`, in linear time.
pub fn play(start: &str, target: &str) -> Result<Outcome, InputError> {
    let difference = Difference::between(start, target)?;
    Ok(match difference.runs() {
        0 => Outcome::WinsIn(0),
        1 => Outcome::WinsIn(1),
        _ if difference.len() >= ROOM_TO_ESCAPE => Outcome::CannotWin,
        // 1011 and 1101 are two flips away from 0110, the one position that B cannot split.
        _ if difference.count() == 3 => Outcome::WinsIn(3),
        _ => Outcome::WinsIn(2),
    })
}
