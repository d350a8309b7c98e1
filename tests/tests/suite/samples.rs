//! Tests of projects with no metadata, and of samples in the places where other contest tools keep them.

use arena_tests::Project;

use crate::common::append;

const HALF: &str = "fn main() {
    let n: f64 = std::io::read_to_string(std::io::stdin()).unwrap().trim().parse().unwrap();
    println!(\"{:.2}\", n / 2.0);
}
";

fn halving(files: &str) -> Project {
    Project::new(&format!("//- crate main 2021\n{HALF}{files}"))
}

fn with_suite(suite: &str) -> Project {
    halving(&format!("//- testcases/main.yml\n{suite}"))
}

#[test]
fn the_samples_of_oj_are_run() {
    let project = halving("//- test/sample-1.in\n3\n//- test/sample-1.out\n1.51\n");
    project.arena("diff").exits(1).says("test/sample-1.out:1");
}

#[test]
fn the_samples_of_kattis_are_run() {
    let project = halving("//- data/sample/1.in\n3\n//- data/sample/1.ans\n1.50\n");
    project.arena("pack").ok().says("1 had a known answer").says("dist/main.rs");
}

#[test]
fn the_samples_of_atcoder_cli_are_run_beside_what_else_is_in_tests() {
    let project = halving("//- tests/sample-1.in\n3\n//- tests/cases/mine.in\n4\n//- tests/unit.rs\n");
    project.arena("diff").ok().says("sample-1.in").says("mine.in").never_says("not used");
}

#[test]
fn another_tools_samples_are_still_run_once_there_are_cases_and_metadata() {
    let project = halving("//- test/sample-1.in\n3\n//- tests/cases/mine.in\n4\n");
    append(&project, "Cargo.toml", "[package.metadata.arena]\ntime-limit = 3\n");
    project.arena("diff").ok().says("sample-1.in").says("mine.in");
}

#[test]
fn a_member_with_samples_is_meant_before_another_with_metadata() {
    let project = Project::new(&format!(
        "//- Cargo.toml\n[workspace]\nmembers = [\"b\"]\n//- b/Cargo.toml\n[package]\nname = \"b\"\n\
         //- b/src/main.rs\n{HALF}//- b/test/1.in\n3\n"
    ));
    project.arena("new a --lang rust").ok();
    project.arena_in("b", "pack").ok().says("dist/b.rs");
}

#[test]
fn a_suite_is_found_by_the_alias_of_its_binary() {
    let project = Project::new(&format!(
        "//- Cargo.toml\n[package]\nname = \"r\"\nedition = \"2021\"\n[package.metadata.cargo-compete.bin]\n\
         r-a = {{ alias = \"first\" }}\n//- src/bin/r-a.rs\n{HALF}//- src/bin/r-b.rs\nfn main() {{}}\n\
         //- testcases/first.yml\n---\ntype: Batch\ncases:\n  - name: one\n    in: |\n      3\n    out: |\n      2\n"
    ));
    project.arena("diff --bin r-a").exits(1).says("Wrong answer").says("first.yml:4");
}

#[test]
fn a_suites_numbers_stay_text() {
    with_suite("cases:\n  - { in: 3, out: 1.50 }\n").arena("diff").ok().says("1 had a known answer");
}

#[test]
fn a_suite_gives_the_time_limit() {
    with_suite("timelimit: 2s 500ms\ncases: [{ in: 3, out: ~ }]\n").arena("diff").ok().says("of 2500");
}

#[test]
fn a_suite_gives_the_tolerance() {
    let project = with_suite("match:\n  Float:\n    absolute_error: 1e-2\ncases: [{ in: 3, out: 1.501 }]\n");
    project.arena("diff").ok();
    project.replace("testcases/main.yml", "1e-2", "1e-4");
    project.arena("diff").exits(1);
}

#[test]
fn a_suites_files_are_run() {
    let extend = "extend:\n  - type: Text\n    path: ./main\n    in: /in/*.txt\n    out: /out/*.txt\n";
    let project = with_suite(&format!("{extend}//- testcases/main/in/x.txt\n3\n//- testcases/main/out/x.txt\n7\n"));
    project.arena("diff").exits(1).says("out/x.txt:1");
}

fn with_patterns(files: &[(&str, &str)]) -> Project {
    let project = with_suite("extend: [{ type: Text, path: ./more, in: '*.in', out: '*.{out,ans}' }]\n");
    for (name, text) in files {
        project.write(&format!("testcases/more/{name}"), text);
    }
    project
}

#[test]
fn a_pattern_with_no_slash_matches_at_any_depth() {
    with_patterns(&[("a/b/1.in", "3"), ("a/b/1.ans", "7")]).arena("diff").exits(1).says("a/b/1.ans:1");
}

#[test]
fn cases_of_one_name_are_paired_by_folder() {
    let project = with_patterns(&[("a/1.in", "3"), ("a/1.out", "1.50"), ("b/1.in", "4"), ("b/1.out", "2.00")]);
    project.arena("diff").ok().says("2 had a known answer");
}

#[test]
fn one_answer_is_not_given_to_two_inputs() {
    with_patterns(&[("a/1.in", "3"), ("b/1.in", "4"), ("b/1.out", "2.00")]).arena("diff").exits(2).says("in doubt");
}

#[test]
fn an_answer_whose_input_no_pattern_matches_is_refused() {
    with_patterns(&[("1.txt", "3"), ("1.out", "7")]).arena("diff").exits(2).says("1.out has no input");
}

#[test]
fn what_a_suite_asks_for_in_vain_is_named() {
    let project =
        with_suite("match: { Checker: { cmd: x } }\ncases: [{ in: 3 }]\nextend: [{ type: SystemTestCases }]\n");
    project.arena("diff").ok().says("checker is not run").says("`SystemTestCases` are not run");
}

#[test]
fn a_faulty_suite_is_refused_at_its_line() {
    for faulty in ["  - { in: 3, Out: 4 }", "  - { out: 4 }", "  - { in: [3] }", "  - { in: 3, in: 4 }", "  - in: *a"] {
        with_suite(&format!("cases:\n{faulty}\n")).arena("diff").exits(2).says("main.yml:2");
    }
}

#[test]
fn a_suite_nests_only_so_deep() {
    let project = with_suite(&format!("cases: {}{}\n", "[".repeat(50), "]".repeat(50)));
    project.arena("diff").exits(2).says("deeper than the limit");
}

#[test]
fn a_failure_on_cases_that_binaries_share_says_where_their_own_go() {
    let project = halving("//- src/bin/b.rs\nfn main() {}\n//- test/1.in\n3\n//- test/1.out\n1.50\n");
    project.arena("diff --bin b").exits(1).says("put this one's own in test/b");
    project.write("test/b/1.in", "1\n");
    project.arena("diff --bin b").ok();
}

#[test]
fn a_failure_on_shared_samples_of_kattis_says_where_a_binarys_own_go() {
    let project = halving("//- src/bin/b.rs\nfn main() {}\n//- data/sample/1.in\n3\n//- data/sample/1.ans\n1.50\n");
    project.arena("diff --bin b").exits(1).says("put this one's own in data/sample/b");
}
