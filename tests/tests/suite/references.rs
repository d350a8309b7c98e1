//! Tests of the brute-force reference solution: how it is found, which inputs it gets, and what its failures mean.

use arena_tests::{DOUBLE, Project, python};
use serde_json::json;

use crate::common::{ECHO, list_problem, program};

const SUM: &str = "a.iter().map(|&x| x as i64).sum()";
const SUM_OF_FIVE: &str = "a.iter().take(5).map(|&x| x as i64).sum()";
const OVER_SUBSETS: &str = "pub fn f(a: &[i32]) -> i64 {
    let sum = |set: u32| (0..a.len()).filter(|i| set >> i & 1 == 1).map(|i| a[i] as i64).sum();
    (0..1u32 << a.len()).map(sum).max().unwrap()
}";
const ENDLESS: &str = "fn main() { loop { std::thread::park() } }";

fn with_brute(solution: &str, file: &str, brute: &str) -> Project {
    let project = list_problem("", solution);
    project.write(file, brute);
    project
}

#[track_caller]
fn finds_six_elements(project: &Project) {
    let report = project.arena("diff --cases 600 --seed 1 --json").exits(1).json();
    assert_eq!((&report["input"], &report["expected"]), (&json!([[1, 1, 1, 1, 1, 1]]), &json!(6)));
}

#[test]
fn a_rust_file_called_brute_is_the_reference() {
    finds_six_elements(&with_brute(SUM_OF_FIVE, "brute.rs", OVER_SUBSETS));
}

#[test]
fn a_cpp_class_in_a_file_called_brute_is_the_reference() {
    let class = "#include <vector>\n\
        struct A { long long f(std::vector<int> a) { long long s = 0; for (int x : a) s += x; return s; } };";
    finds_six_elements(&with_brute(SUM_OF_FIVE, "brute.cpp", class));
}

#[test]
fn a_python_class_in_a_file_called_brute_is_the_reference() {
    let project = with_brute(SUM_OF_FIVE, "brute.py", "class A:\n    def f(self, a):\n        return sum(a)\n");
    assert_eq!(project.arena("diff --case {1,2,3,4,5,6} --json").exits(1).json()["expected"], 21);
}

#[test]
fn a_python_function_gets_and_returns_text() {
    let project = Project::class(
        "",
        "vector<string>",
        "#include <string>\n#include <vector>\n\
        struct A { std::vector<std::string> f(int n) { return {std::string(n % 7, 'x'), \"\"}; } };",
    );
    project.write("brute.py", "def f(n):\n    return ['x' * n, '']\n");
    assert_eq!(project.arena("diff --cases 50 --json").exits(1).json()["expected"], json!(["xxxxxxx", ""]));
}

#[test]
fn a_named_reference_comes_before_a_file_called_brute() {
    let project = Project::doubling("reference.path = \"slow.py\"", DOUBLE);
    project.write("slow.py", "print(8)");
    project.write("brute.py", "print(9)");
    project.arena("diff --case 4").ok();
}

#[test]
fn a_file_called_brute_with_another_role_is_no_reference() {
    let project = Project::doubling("generator = \"brute.py\"", DOUBLE);
    project.write("brute.py", "print(9)");
    project.arena("diff --cases 3").ok();
}

#[test]
fn the_references_bounds_need_no_path() {
    let project = list_problem("reference.params.a.length = [1, 5]", SUM_OF_FIVE);
    project.write("brute.rs", OVER_SUBSETS);
    project.arena("diff --cases 300").ok().says("within the reference's bounds");
}

#[test]
fn bounds_for_no_reference_are_an_error() {
    list_problem("reference.params.a.length = [1, 5]", SUM).arena("diff").exits(2).says("there is no reference");
}

#[test]
fn the_reference_sees_the_packages_library() {
    finds_six_elements(&with_brute(
        SUM_OF_FIVE,
        "brute.rs",
        "pub fn f(a: &[i32]) -> i64 { a.chunks(1).map(p::f).sum() }",
    ));
}

#[test]
fn the_reference_sees_the_dependencies_of_a_package_with_no_library() {
    let project =
        program("[dependencies]\nrenamed = { package = \"kit\", version = \"1\" }", "println!(\"{}\", 2 * n);");
    project.publish("kit", "1.0.0", "", &[("src/lib.rs", "pub const ANSWER: u8 = 8;")]);
    project.write("brute.rs", "fn main() { println!(\"{}\", renamed::ANSWER); }");
    project.arena("diff --case 4").ok().says("8    (by the reference)");
}

#[test]
fn a_reference_that_does_not_compile_says_why_it_was_compiled() {
    let project = with_brute(SUM, "brute.rs", "\nfn f(a: &[i32]) -> i64 { b }");
    project.arena("diff").exits(2).says("--> brute.rs:2").says("brute.rs is the reference");
}

#[test]
fn without_bounds_the_reference_stays_where_it_is_quick_and_right() {
    with_brute(SUM, "brute.rs", OVER_SUBSETS).arena("diff --cases 300").ok().says("bounds, with len(a) up to");
}

#[test]
fn a_shift_that_wraps_in_the_reference_accuses_nobody() {
    // With 32 elements, the reference's `1u32 << a.len()` wraps to 1.
    let project = with_brute(SUM, "brute.rs", OVER_SUBSETS);
    project.write("src/main.rs", "fn main() { println!(\"32\") }");
    project.arena(&format!("diff --case {{{}1}}", "1,".repeat(31))).ok().says("attempt to shift left with overflow");
}

#[test]
fn a_slow_reference_on_generated_input_is_nobodys_failure() {
    let project = program(&format!("generator = {}", python(ECHO)), "println!(\"{}\", 2 * n);");
    project.write("brute.rs", ENDLESS);
    project.arena("diff --time 0.2").ok().says("brute.rs took too much time");
}

#[test]
fn a_slow_reference_does_not_hide_a_failing_sample() {
    let project = program("", "println!(\"{}\", 3 * n);");
    project.write("brute.rs", ENDLESS);
    project.write("tests/cases/0.in", "5");
    project.arena("diff --time 0.2").exits(1).says("1.in  wrong answer");
}

#[test]
fn after_a_timeout_the_reference_is_still_asked_about_smaller_inputs() {
    let project =
        program(&format!("generator = {}", python("print(7 if int(sys.argv[1]) else 100)")), "println!(\"42\");");
    project.write_program("brute.cpp", &format!("for (volatile long i = n; i == 100;) {{}}\n{DOUBLE}"));
    assert_eq!(project.arena("diff --cases 4 --seed 0 --json").exits(1).json()["input"], json!(["7\n"]));
}

#[test]
fn a_crash_of_the_reference_within_its_declared_bounds_is_an_error() {
    let project = list_problem("reference.params.a.length = [1, 5]", SUM);
    project.write("brute.rs", "pub fn f(a: &[i32]) -> i64 { assert!(a.len() < 2); a[0].into() }");
    project.arena("diff --cases 50").exits(2).says("the reference fails on this input");
}

#[test]
fn a_reference_that_gets_a_sample_wrong_accuses_nobody() {
    let project = program(&format!("generator = {}", python(ECHO)), "println!(\"{}\", 2 * n);");
    project.write("brute.py", "print(0)");
    project.arena("diff --cases 2").exits(2).says("brute.py, gets a saved case wrong");
}

#[test]
fn a_python_function_is_called_even_when_no_time_is_left() {
    let project = with_brute(SUM, "brute.py", "def f(a):\n    return sum(a) / 1\n");
    project.arena("diff --time 0.001").ok().says("brute.py");
}

#[test]
fn a_python_function_that_returns_another_type_is_told_so() {
    let project = with_brute(SUM, "brute.py", "def f(a):\n    return 0.5\n");
    project.write("src/main.rs", "fn main() { println!(\"1\") }");
    project.arena("diff --case {1}").ok().says("it returned 0.5");
}

#[test]
fn an_overflow_in_a_cpp_reference_accuses_nobody() {
    let project = program("", "println!(\"{}\", 2 * n);");
    project.write_program("brute.cpp", "printf(\"%d\", 2 * (int)n);");
    project.arena("diff --case 2000000000").ok().says("as for an overflow");
}

#[test]
fn a_quick_wrong_answer_beyond_a_timeout_is_doubted() {
    let project =
        program(&format!("generator = {}", python("print(7 if int(sys.argv[1]) else 31)")), "println!(\"{}\", 2 * n);");
    project.write_program("brute.cpp", "for (volatile long i = n; i == 7;) {}\nputs(\"42\");");
    project.arena("diff --cases 2 --seed 0").exits(1).says("could not answer a shorter input");
}

#[test]
fn the_reference_does_not_hold_random_inputs_to_its_pace() {
    let project = with_brute(SUM, "brute.rs", &format!("pub fn f(a: &[i32]) -> i64 {{ {SUM} }}"));
    project.arena("diff --cases 300").ok().says("within the reference's bounds").says("the rest only ran");
}
