//! Tests that a pass with little evidence is reported as thin in its first line, and that one with none is no pass.

use arena_tests::{DOUBLE, Output, Project, python};

use crate::common::{list_problem, program};

const FIRST: &str = "a[0].into()";

/// Returns a passing report's first line, and its second, which suggests the next step.
#[track_caller]
fn first_two_lines(output: &Output) -> (&str, &str) {
    let mut lines = output.ok().stdout.lines();
    (lines.next().unwrap(), lines.next().unwrap())
}

#[test]
fn samples_alone_ask_for_a_generator() {
    let output = Project::doubling("", DOUBLE).arena("diff");
    let (first, step) = first_two_lines(&output);
    assert!(
        first.starts_with("Thin pass") && first.ends_with("only the saved cases ran") && step.contains("`generator`")
    );
}

#[test]
fn agreement_with_derived_cpp_asks_for_a_brute_force() {
    let output = list_problem("derive-cpp = true", FIRST).arena("diff --cases 300");
    let (first, step) = first_two_lines(&output);
    assert!(first.ends_with("no answer was known") && step.contains("`fn f` in brute.rs"), "{first}");
}

#[test]
fn a_slow_generator_asks_for_more_time() {
    let project =
        Project::doubling(&format!("generator = {}", python("import time; time.sleep(0.1); print(7)")), DOUBLE);
    let output = project.arena("diff --time 0.01");
    let (first, step) = first_two_lines(&output);
    assert!(first.contains("the search made only 3 inputs") && step.contains("`--time "), "{first}");
}

#[test]
fn the_json_says_why_a_pass_is_thin() {
    let report = Project::doubling("", DOUBLE).arena("diff --json").ok().json();
    assert_eq!(report["thin"]["why"], "only the saved cases ran");
}

#[test]
fn a_pass_against_a_brute_force_is_not_thin() {
    let project = list_problem("", FIRST);
    project.write("brute.rs", &format!("pub fn f(a: &[i32]) -> i64 {{ {FIRST} }}"));
    project.arena("diff --cases 300").ok().never_says("Thin");
}

#[test]
fn a_pass_on_every_legal_input_is_not_thin_however_few_they_are() {
    let project = Project::class("", "int", "struct A { int f(int n) { return n; } };");
    project.write("brute.cpp", &project.read("a.cpp"));
    project.arena("diff --cases 45").ok().never_says("Thin");
}

fn with_the_empty_placeholder() -> Project {
    let project = program("", "println!(\"{}\", 2 * n);");
    project.write("tests/cases/1.in", "");
    project.write("tests/cases/1.out", "");
    project
}

#[test]
fn a_problem_with_no_samples_is_packed_as_not_tested() {
    with_the_empty_placeholder().arena("pack").ok().says("Not tested").says("bytes, not tested)");
}

#[test]
fn diff_on_a_problem_with_no_samples_is_an_error() {
    with_the_empty_placeholder().arena("diff").exits(2).says("not tested").never_says("Crash");
}
