//! Tests of how `diff` and `pack` treat arithmetic that wraps, by accident or on purpose.

use arena_tests::{python, steady_snapshots};
use serde_json::json;

use crate::common::{ECHO, list_problem, program};

const SUM: &str = "let mut sum = 0;\nfor x in a { sum += x; }\nsum as i64";
/// A statement that prints `n - 1`, by an addition that wraps for every `n` above zero.
const STEP_BACK: &str = "println!(\"{}\", n as usize + std::hint::black_box(!0));";

#[test]
fn an_overflow_that_only_large_inputs_reach_is_found_and_shrunk() {
    let report = list_problem("", SUM).arena("diff --cases 300 --seed 1 --json").exits(1).json();
    let elements = report["input"][0].as_array().unwrap();
    let sum: i64 = elements.iter().map(|element| element.as_i64().unwrap()).sum();
    assert_eq!((&report["verdict"], elements.len(), sum), (&json!("overflow"), 3, 1 << 31));
}

#[test]
fn the_report_quotes_the_line_and_names_the_ways_out() {
    let _steady = steady_snapshots();
    insta::assert_snapshot!(list_problem("", SUM).arena("diff --case {1073741824,1073741824}").exits(1).stdout);
}

#[test]
fn derived_cpp_that_wraps_alike_is_not_written() {
    let project = list_problem("derive-cpp = true", SUM);
    project.arena("pack --cases 300").exits(1).says("Overflow in the Rust, at src/lib.rs:3");
    assert!(!project.path("dist").exists());
}

#[test]
fn an_overflow_in_the_standard_library_is_at_the_callers_line() {
    let project = list_problem("", "let _ = 0;\na.iter().sum::<i32>() as i64");
    assert_eq!(project.arena("diff --cases 300 --json").exits(1).json()["overflow"]["place"], "src/lib.rs:3");
}

#[test]
fn an_overflow_in_one_of_two_calls_that_the_optimiser_would_merge_is_at_its_own_line() {
    let body = "let total = a.iter().sum::<i32>() as i128;
        (1..total.min(9)).map(|part| a.iter().map(|&x| x as i128 / part).sum::<i128>()).max().unwrap_or(0) as i64";
    let report = list_problem("", body).arena("diff --case {1073741824,1073741824} --json").exits(1).json();
    assert_eq!(report["overflow"]["place"], "src/lib.rs:2");
}

#[test]
fn an_overflow_in_a_published_crate_is_at_the_callers_line() {
    let project = list_problem("[dependencies]\nkit = \"1\"", "let _ = 0;\nkit::thrice(a[0]) as i64");
    project.publish(
        "kit",
        "1.0.0",
        "license = \"CC0-1.0\"",
        &[("src/lib.rs", "pub fn thrice(x: i32) -> i32 { 3 * x }")],
    );
    assert_eq!(project.arena("diff --cases 300 --json").exits(1).json()["overflow"]["place"], "src/lib.rs:3");
}

#[test]
fn an_overflow_on_another_thread_is_at_its_own_line() {
    let project =
        program("", "let work = move ||\nn as i32 * 1_000_000_000;\nstd::thread::spawn(work).join().unwrap();");
    assert_eq!(project.arena("diff --json").exits(1).json()["overflow"]["place"], "src/main.rs:4");
}

#[test]
fn a_program_that_answers_a_sample_rightly_while_it_wraps_is_taken_to_wrap() {
    let project = program(&format!("generator = {}", python(ECHO)), STEP_BACK);
    project.write("tests/cases/1.out", "20");
    project.arena("pack --cases 5").ok().says("overflows at src/main.rs:3 on tests/cases/1.in:1").says("on purpose");
}

#[test]
fn the_pass_of_a_program_that_is_taken_to_wrap_is_thin() {
    let project = program(&format!("generator = {}", python(ECHO)), STEP_BACK);
    project.write("tests/cases/1.out", "20");
    project.arena("diff --cases 5").ok().says("but overflow was not looked for");
}

#[test]
fn a_sample_that_shows_wrapping_excuses_the_saved_cases_before_it() {
    let project = program("", STEP_BACK);
    project.write("tests/cases/1.out", "20");
    project.write("tests/cases/0.in", "5");
    project.arena("diff").ok();
}

#[test]
fn a_sample_that_shows_wrapping_excuses_an_input_from_the_command_line() {
    let project = program("", STEP_BACK);
    project.write("tests/cases/1.out", "20");
    project.arena("diff --case 5").ok();
}

#[test]
fn a_wrong_answer_to_the_sample_excuses_nothing() {
    assert_eq!(program("", STEP_BACK).arena("diff --json").exits(1).json()["verdict"], "overflow");
}

#[test]
fn the_overflow_key_turns_the_checks_off() {
    list_problem("overflow = \"wrap\"", SUM).arena("diff --cases 300").ok();
}

#[test]
fn the_overflow_key_holds_under_the_sanitizers() {
    list_problem("overflow = \"wrap\"", SUM).arena("diff --cases 300 --sanitize").ok();
}

#[test]
fn saving_a_harmless_overflow_does_not_excuse_it() {
    let project = program("", "println!(\"{}\", 2 * n + (n as i32 * n as i32).min(0).max(0) as i64);");
    project.write("brute.py", "print(2 * int(input()))");
    project.arena("diff --case 99999 --save").exits(1);
    project.arena("diff").exits(1).says("Overflow");
}

#[test]
fn a_checked_build_that_is_too_slow_is_nobodys_failure() {
    let hang_if_checked = "std::panic::set_hook(Box::new(|_| {}));
        while std::panic::catch_unwind(|| i64::MAX + n).is_err() {}
        println!(\"42\");";
    program("time-limit = 1", hang_if_checked).arena("diff").ok().says("one case was not checked");
}

const QUIET_HOOK: &str = "std::panic::set_hook(Box::new(|_| {}));";

#[test]
fn a_quiet_panic_hook_does_not_hide_an_overflow() {
    let project = program("", &format!("{QUIET_HOOK} println!(\"{{}}\", n as i32 * 2);"));
    assert_eq!(project.arena("diff --case 2000000000 --json").exits(1).json()["verdict"], "overflow");
}

#[test]
fn a_quiet_panic_hook_does_not_make_another_panic_an_overflow() {
    let project = program("", &format!("{QUIET_HOOK} assert!(n < 0);"));
    assert_eq!(project.arena("diff --json").exits(1).json()["verdict"], "crash");
}
