//! Tests of challenges: `diff` finds an input that breaks someone else's solution, and gives it ready to paste.

use arena_tests::{Output, Project};

use crate::common::{list_problem, program};

/// Runs `diff` on the project's saved cases against a rival's C++ program, which reads `n` and then runs `body`.
fn against(project: &Project, body: &str) -> Output {
    project.write_program("rival.cpp", body);
    project.arena("diff --cpp rival.cpp")
}

fn doubling() -> Project {
    program("", r#"println!("{}", 2 * n);"#)
}

#[test]
fn a_programs_input_ends_the_report_as_it_is() {
    assert!(against(&doubling(), r#"puts("0");"#).exits(1).stdout.ends_with("the whole input:\n21\n"));
}

#[test]
fn a_challenges_lines_end_as_a_validator_wants() {
    let project = doubling();
    project.write("tests/cases/1.in", "21  ");
    against(&project, r#"puts("0");"#).exits(1);
    assert_eq!(project.read("target/arena/main.challenge"), "21\n");
}

#[test]
fn a_long_input_is_left_in_its_file() {
    let project = doubling();
    project.write("tests/cases/1.in", &format!("{}21\n", "\n".repeat(99)));
    against(&project, r#"puts("0");"#).says("target/arena/main.challenge has the whole input, in 102 bytes");
}

#[test]
fn a_classs_strings_have_no_quotes() {
    let project = Project::xor_game();
    project.write("rival.cpp", &project.read("cpp-template/XorGame.cpp").replace("differing == 3 ? 3 : 2", "2"));
    assert!(project.arena("diff --cpp rival.cpp --seed 1").exits(1).stdout.ends_with("(S, E):\n0000\n1011\n"));
}

#[test]
fn where_no_answer_is_known_a_challenge_rests_on_your_own() {
    let project = list_problem("", "a.len() as i64");
    project.write("rival.cpp", "#include <vector>\nstruct A { long long f(std::vector<int>) { return 1; } };");
    project.arena("diff --cpp rival.cpp").exits(1).says("if your own answer is the right one").says("(a):\n{1, 1}\n");
}

#[test]
fn a_fault_of_your_own_is_no_challenge() {
    against(&program("", r#"println!("{n}");"#), r#"puts("42");"#).exits(1).never_says("challenge");
}

#[test]
fn your_own_port_is_not_challenged() {
    Project::doubling("", r#"puts("0");"#).arena("diff").exits(1).never_says("challenge");
}

#[test]
fn the_challenge_of_an_earlier_rival_is_deleted() {
    let project = doubling();
    against(&project, r#"puts("0");"#).exits(1);
    against(&project, r#"puts("42");"#).ok();
    assert!(!project.path("target/arena/main.challenge").exists());
}

#[test]
fn an_input_that_you_gave_is_not_vouched_for() {
    let project = doubling();
    project.write_program("rival.cpp", r#"puts("0");"#);
    project.arena("diff --cpp rival.cpp --case 5").exits(1).says("your input meets the constraints");
}
