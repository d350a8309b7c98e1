//! Checks `port` on a few random programs. `examples/random_programs.rs` runs any number of them.

use arena_tests::programs::{BOTH_SHAPES, Outcome, compare, generate};

#[test]
fn random_programs_agree_simplified_and_not() {
    let programs: Vec<String> = (0..12).map(|seed| generate(seed).to_string()).collect();
    let outcomes = compare(&programs, &BOTH_SHAPES);
    assert!(!outcomes.iter().any(Outcome::is_fault), "{outcomes:#?}");
    assert!(outcomes.iter().filter(|outcome| **outcome == Outcome::Agreed).count() >= 9, "{outcomes:#?}");
}

#[test]
fn a_difference_is_noticed() {
    let program = "show(&(0..99).collect::<HashSet<_>>().into_iter().collect::<Vec<_>>());".to_owned();
    assert!(matches!(compare(&[program], &[""])[..], [Outcome::Differed(_)]));
}
