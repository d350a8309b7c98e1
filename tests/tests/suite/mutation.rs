//! Mutation tests: an edit that changes what a bundle prints must fail `verify`. The edits are drawn from a fixed seed.

use arena_tests::Project;

const SEED: u64 = 2012;
const EDITS: usize = 14;

/// The library whose bundle is edited. It has the constructs in which the proof tolerates differences, such as panics
/// and closures' captures, to check that this tolerance hides no real change in or after them.
const LIBRARY: &str = r#"
use std::{cell::RefCell, collections::BTreeMap};
pub trait Shape { fn area(&self) -> i64; fn sides(&self) -> i64 { 4 } }
pub struct Rectangle { pub width: i64, pub height: i64 }
impl Shape for Rectangle { fn area(&self) -> i64 { self.width * self.height + 1 } }
impl Drop for Rectangle { fn drop(&mut self) { println!("gone {}", self.width - 2) } }
pub static WEIGHTS: [i64; 3] = [3, 5, 8];
pub struct Scale { pub width: i64, pub height: i64, pub seen: RefCell<BTreeMap<i64, i64>> }
impl Scale {
    pub fn of(&self, n: i64) -> i64 {
        if n < 0 { panic!("negative") }
        assert!(n < 90);
        let scaled: i64 = WEIGHTS.iter().map(|weight| weight * self.width + n - self.height).sum();
        self.seen.borrow_mut().insert(n, scaled + 6);
        scaled.max(7)
    }
    pub fn report(&self) -> String {
        let values: Vec<i64> = self.seen.borrow().values().map(|value| value * 2).collect();
        values.iter().map(|value| (value + 9).to_string()).collect::<Vec<_>>().join("+")
    }
}
"#;

const MAIN: &str = r#"
fn main() {
    let shape: Box<dyn lib::Shape> = Box::new(lib::Rectangle { width: 6, height: 7 });
    let scale = lib::Scale { width: 2, height: 5, seen: Default::default() };
    println!("{} {} {} {}", shape.area() - shape.sides(), scale.of(1), scale.of(8), scale.report());
}
"#;

const SWAPS: [(&str, &str); 17] = [
    ("1", "2"),
    ("2", "3"),
    ("3", "4"),
    ("4", "5"),
    ("5", "6"),
    ("6", "7"),
    ("7", "8"),
    ("8", "9"),
    ("9", "1"),
    (" + ", " - "),
    (" - ", " * "),
    (" * ", " + "),
    (" < ", " > "),
    (".max(", ".min("),
    ("\"+\"", "\"-\""),
    (".width", ".height"),
    (".height", ".width"),
];

fn edits_that_change_the_output_are_caught(solution: &str, library: &str) {
    let project = Project::new(&format!("//- crate main {solution} lib\n{MAIN}//- crate lib {library}\n{LIBRARY}"));
    let bundle = project.arena("bundle").says("the same program").stdout.clone();
    let rustc = format!("rustc --edition {solution} -Awarnings -Cdebug-assertions=off");
    let right = project.judge(&rustc, &bundle, "").stdout;
    let is_in_type = |at: usize| bundle[..at].ends_with(['i', '6']) || bundle[..at].ends_with("i64; ");
    let places = SWAPS.iter().flat_map(|&(old, new)| bundle.match_indices(old).map(move |(at, _)| (at, old, new)));
    let mut places: Vec<_> = places.filter(|&(at, ..)| !is_in_type(at)).collect();
    let (mut state, mut caught) = (SEED + solution.parse::<u64>().unwrap() * library.parse::<u64>().unwrap(), 0);
    for _ in 0..EDITS {
        state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        let (at, old, new) = places.swap_remove((state >> 33) as usize % places.len());
        let edited = format!("{}{new}{}", &bundle[..at], &bundle[at + old.len()..]);
        if project.judge(&rustc, &edited, "").stdout != right {
            project.write("submit.rs", &edited);
            assert_eq!(project.arena("verify submit.rs").status, 1, "{old:?} became {new:?} in:\n{edited}");
            caught += 1;
        }
    }
    assert!(caught > EDITS / 2, "only {caught} edits changed the output");
}

#[test]
fn edits_are_caught_within_one_edition() {
    edits_that_change_the_output_are_caught("2021", "2021");
}

#[test]
fn edits_are_caught_in_a_2018_library_bundled_as_2024() {
    edits_that_change_the_output_are_caught("2024", "2018");
}

#[test]
fn edits_are_caught_in_a_2024_library_bundled_as_2018() {
    edits_that_change_the_output_are_caught("2018", "2024");
}
