//! Tests of checkers, validators and generators, and of the conventions that they follow.

use arena_tests::{DOUBLE, Project, python};
use serde_json::json;

use crate::common::ECHO;

/// Returns a problem whose checker is the Python `line`, which can use the numbers `output` and `answer`.
fn checked_by(line: &str) -> Project {
    let checker = python(&format!("output, answer = (int(open(file).read()) for file in sys.argv[2:]); {line}"));
    Project::doubling(&format!("checker = {checker}"), DOUBLE)
}

#[test]
fn a_checkers_status_is_read_as_testlib_and_kattis_mean_it() {
    for (status, ours) in [(0, 0), (42, 0), (1, 1), (2, 1), (4, 1), (8, 1), (43, 1), (3, 2), (99, 2)] {
        let project = checked_by(&format!("sys.exit({status})"));
        assert_eq!(project.arena("diff").status, ours, "for {status}");
    }
}

#[test]
fn an_answer_that_a_checker_gives_points_passes_and_they_are_shown() {
    checked_by("print('points 0.5', file=sys.stderr); sys.exit(7)")
        .arena("diff")
        .ok()
        .says("gave points")
        .says("points 0.5");
}

#[test]
fn a_fault_in_the_other_sides_answer_is_that_sides() {
    let project = checked_by("sys.exit(3 if output > answer else output != answer)");
    project.write("src/main.rs", "fn main() { println!(\"99\"); }");
    project.arena("diff --case 5").exits(1).says("Wrong answer from C++");
}

#[test]
fn a_checker_sees_answers_that_are_equal_in_a_batch() {
    let metadata = &format!("checker = {}", python("sys.exit('1' not in open(sys.argv[2]).read())"));
    let project = Project::class(metadata, "int", "struct A { int f(int n) { return n != 5; } };");
    let report = project.arena("diff --cases 200 --seed 1 --json").exits(1).json();
    assert_eq!(
        (&report["input"], &report["covered"].as_array().unwrap().last().unwrap()["kind"]),
        (&json!([5]), &json!("small"))
    );
}

#[test]
fn a_checker_that_had_no_real_answer_is_pointed_out() {
    checked_by("pass").arena("diff --case 5").ok().says("ANSWER was the solution's own output");
}

#[test]
fn a_validator_may_accept_with_42() {
    Project::doubling(&format!("generator = {}\nvalidator = {}", python(ECHO), python("sys.exit(42)")), DOUBLE)
        .arena("diff --cases 3")
        .ok();
}

#[test]
fn a_validators_reason_is_shown() {
    let validator = python("print('too', 4 + 5, 'wide', file=sys.stderr); sys.exit(3)");
    let metadata = &format!("generator = {}\nvalidator = {validator}", python(ECHO));
    Project::doubling(metadata, DOUBLE).arena("diff").exits(2).says("too 9 wide");
}

#[test]
fn a_validators_reason_is_shown_when_it_rejects_every_generated_input() {
    let metadata = "validator = \"legal.cpp\"";
    let project = Project::class(metadata, "int", "struct A { int f(int n) { return n; } };");
    project.write_program("legal.cpp", r#"printf("too %d wide", 4 + 5); return 1;"#);
    project.arena("diff --cases 9").exits(2).says("no legal input").says("too 9 wide");
}

#[test]
fn each_of_several_generators_gets_a_share() {
    let project = Project::doubling("generator = \"a.py\"\ngenerators = [\"b.py\", [\"python3\", \"c.py\"]]", DOUBLE);
    for name in ["a.py", "b.py", "c.py"] {
        project.write(name, "print(1)");
    }
    let report = project.arena("diff --cases 7 --json").ok().json();
    let shares = report["covered"].as_array().unwrap()[1..].iter().map(|kind| json!([kind["detail"], kind["cases"]]));
    assert_eq!(Vec::from_iter(shares), [json!(["a.py", 2]), json!(["b.py", 2]), json!(["python3 c.py", 2])]);
}

#[test]
fn a_failing_input_of_many_tests_comes_down_to_one() {
    let metadata = "generator = \"make.py\"\nreference.path = \"slow.cpp\"\nvalidator = \"legal.cpp\"";
    let each = |answer: &str| format!("for (long x; n-- && scanf(\"%ld\", &x) == 1;) printf(\"%ld\\n\", {answer});");
    let project = Project::doubling(metadata, &each("x == 17 ? 0 : x"));
    project.write_program("slow.cpp", &each("x"));
    project.write("make.py", "print(30, *range(1, 31), sep='\\n')");
    project.write_program("legal.cpp", r#"for (long x; scanf("%ld", &x) == 1;) n--; return n != 0;"#);
    std::fs::remove_dir_all(project.path("tests")).unwrap();
    assert_eq!(project.arena("diff --cases 2 --json").exits(1).json()["input"], json!(["1\n17\n"]));
}

#[test]
fn a_helper_of_one_file_sees_the_packages_library() {
    let project = Project::doubling("generator = \"make.rs\"", DOUBLE);
    project.write("src/lib.rs", "pub const N: u8 = 1;");
    project.write("make.rs", "fn main() { println!(\"{}\", p::N); }");
    project.arena("diff --cases 3").ok().says("passes 3 cases");
}
