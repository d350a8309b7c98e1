//! Tests that each pass makes a change that the other passes do not, and that it holds back where the change would be
//! wrong.
//!
//! The test functions are type-checked by our own inference, as library models are, so these tests do not run rustc.

use regex::Regex;

use super::{LAST_RESORT, PASSES, Pass, simplify_with};
use crate::port::analyse::Calls;
use crate::port::build;

/// Simplifies a function with every pass but `skipped`, and returns its IR on one line, without the numbers of its
/// locals.
fn simplified(source: &str, skipped: &str) -> String {
    let mut program = build::build_model(source);
    let idle: Pass = |_, _| false;
    let unless_skipped = |(name, pass)| (name, if name == skipped { idle } else { pass });
    let calls = Calls::of(&program);
    simplify_with(&mut program, &calls, &PASSES.map(unless_skipped), unless_skipped(LAST_RESORT)).unwrap();
    let text = program.functions[program.entry].to_string();
    let text = Regex::new(r"([a-z])_[0-9]+").unwrap().replace_all(&text, "$1");
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

#[track_caller]
fn adds(pass: &str, source: &str, code: &str) {
    let (with, without) = (simplified(source, ""), simplified(source, pass));
    assert!(with.contains(code) && !without.contains(code), "with: {with}\nwithout: {without}");
}

#[track_caller]
fn removes(pass: &str, source: &str, code: &str) {
    let (with, without) = (simplified(source, ""), simplified(source, pass));
    assert!(!with.contains(code) && without.contains(code), "with: {with}\nwithout: {without}");
}

#[track_caller]
fn keeps(source: &str, code: &str) {
    let text = simplified(source, "");
    assert!(text.contains(code), "{text}");
}

#[test]
fn forward_nests_temporaries() {
    adds("forward", "fn f(a: i32, b: i32) -> i32 { a * b + a }", "return ((a * b) + a)");
}

#[test]
fn forward_moves_no_read_past_a_write() {
    keeps("fn f(a: &mut i32) -> i32 { let old = *a; *a = 0; old }", "let old: i32 = (*a) (*a) = 0 return old");
}

#[test]
fn forward_moves_no_read_past_a_write_through_another_name() {
    let source = "fn f(mut a: i32, mut b: i32, c: bool) -> i32 {
        let either = if c { &mut a } else { &mut b };
        let old = a;
        *either = 0;
        old
    }";
    keeps(source, "let old: i32 = a");
}

#[test]
fn forward_moves_no_effect_into_a_branch() {
    keeps("fn f(s: &mut BTreeSet<i32>, c: bool) -> bool { let is_new = s.insert(1); c && is_new }", "let is_new");
}

#[test]
fn forward_repeats_no_effect() {
    keeps("fn f(s: &mut BTreeSet<i32>) -> (bool, bool) { let is_new = s.insert(1); (is_new, is_new) }", "let is_new");
}

#[test]
fn forward_lets_the_value_of_an_option_wait_for_its_test() {
    let source = "fn f(v: &Vec<i32>) -> bool { matches!(v.first(), Some(first) if *first > 0) }";
    keeps(source, "return Conditional((Len((*v).*) != 0), ((*v).*[0] > 0), false)");
}

#[test]
fn fold_writes_a_negated_comparison_as_its_opposite() {
    adds("fold", "fn f(a: i32, b: i32) -> bool { !(a < b) }", "(a >= b)");
}

#[test]
fn fold_keeps_the_negation_of_a_comparison_that_a_nan_fails() {
    keeps("fn f(a: f64, b: f64) -> bool { !(a < b) }", "Not((a < b))");
}

#[test]
fn flags_are_replaced_where_they_are_known() {
    let source = "fn f(a: &mut i32, s: &mut BTreeSet<i32>) {
        let c = s.insert(1);
        if c { *a += 1; if c { *a += 2 } else { *a += 3 } }
    }";
    removes("flags", source, "+= 3");
}

#[test]
fn flags_that_a_loop_changes_are_not_known() {
    keeps(
        "fn f(a: &mut i32) { let mut is_later = false; for _ in 0..3 { if is_later { *a += 1 } is_later = true } }",
        "if is_later",
    );
}

#[test]
fn split_takes_an_iterator_apart() {
    removes("split", "fn f(n: usize) -> usize { let mut all = 0..n; all.next(); all.len() }", "Range");
}

#[test]
fn dead_code_goes() {
    removes("dead", "fn f(a: i32) -> i32 { let unused = a * a; a }", "unused");
}

#[test]
fn dead_code_leaves_its_effects() {
    keeps("fn f(s: &mut BTreeSet<i32>) { let unused = s.insert(1); }", "insert");
}

#[test]
fn declarations_go_where_the_value_is() {
    let source = "fn f(a: Option<i32>) -> i32 { let b = a.unwrap() * 3 * 5; b * b }";
    adds("declarations", source, "let b: i32 = ((a.1.0 * 3) * 5)");
}

#[test]
fn inline_writes_out_the_closure_of_an_adaptor() {
    removes("inline", "fn f(n: usize) -> usize { (0..n).map(|i: usize| -> usize { i * i }).sum() }", "CallClosure");
}

#[test]
fn conditionals_become_expressions() {
    adds("conditionals", "fn f(a: i32) -> i32 { (if a < 0 { 1 } else { 2 }) * a }", "Conditional");
}

#[test]
fn jumps_to_where_the_code_goes_anyway_go() {
    removes("jumps", "fn f(a: &mut i32) { for _ in 0..3 { *a += 1; continue; } }", "exit");
}

#[test]
fn thread_moves_the_test_of_a_result_to_where_it_is_made() {
    removes("thread", "fn f(v: &mut Vec<i32>, sum: &mut i32) { while let Some(x) = v.pop() { *sum += x } }", "bool");
}

#[test]
fn thread_misses_no_way_out_of_a_loop() {
    let source = "fn f(n: usize, misses: &mut i32) {
        if (0..n).try_for_each(|_: usize| -> Option<()> { None }).is_none() { *misses += 1 }
    }";
    keeps(source, "(*misses) += 1");
}

#[test]
fn drops_that_free_nothing_early_go() {
    removes("drops", "fn f(v: Vec<i32>) -> usize { let n = v.len(); drop(v); n }", "drop");
}

#[test]
fn drops_before_more_memory_is_needed_stay() {
    keeps("fn f(v: Vec<i32>, w: &Vec<i32>) -> Vec<i32> { drop(v); w.clone() }", "drop v");
}

#[test]
fn each_makes_a_loop_over_the_elements() {
    adds("each", "fn f(v: &Vec<i32>, sum: &mut i32) { for x in v { *sum += *x } }", "in (*v).*");
}
