//! Solves XorGame by searching the game itself: player A flips a span to reach the target string, and B then flips at
//! most one character. A position is the mask of characters that differ from the target.

use std::sync::OnceLock;

const LONGEST: usize = 12;

pub fn play(start: &str, target: &str) -> i32 {
    static TABLES: [OnceLock<Vec<Option<i32>>>; LONGEST + 1] = [const { OnceLock::new() }; LONGEST + 1];
    let number = |text| usize::from_str_radix(text, 2).expect("a binary string");
    TABLES[start.len()].get_or_init(|| solve(start.len()))[number(start) ^ number(target)].unwrap_or(-1)
}

/// Returns, for each position with player A to move, how many turns she needs to win, or `None` if she cannot. Round
/// `turns` of the search finds the wins of that length.
fn solve(length: usize) -> Vec<Option<i32>> {
    let spans: Vec<usize> = (0..=length).flat_map(|end| (0..=end).map(move |from| (1 << end) - (1 << from))).collect();
    let replies: Vec<usize> = (0..length).map(|at| 1 << at).chain([0]).collect();
    let mut needed = vec![None; 1 << length];
    needed[0] = Some(0);
    for turns in 1.. {
        let lost_for_b = |left: usize| left == 0 || replies.iter().all(|reply| needed[left ^ reply].is_some());
        let won: Vec<usize> = (0..needed.len())
            .filter(|&position| needed[position].is_none() && spans.iter().any(|span| lost_for_b(position ^ span)))
            .collect();
        if won.is_empty() {
            break;
        }
        for position in won {
            needed[position] = Some(turns);
        }
    }
    needed
}
