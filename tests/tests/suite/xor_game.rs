//! Tests of XorGame, the problem in this repository, from its solution's rule to its two submissions.

use arena_tests::{CPP_CHECKS, Project, run, steady_snapshots, tool};
use insta::assert_snapshot;
use xor_game::{InputError, Outcome};

use crate::common::arena_with;

#[path = "../../reference/game_search.rs"]
mod game_search;

const PAIRS: &str = "\"10101\" \"11011\"\n001100 001100\n110 011\n10101010 11111111\n1011 0000\n0010 1111\n";

#[test]
fn the_rule_matches_the_game_search_on_every_pattern_up_to_length_12() {
    for length in 1..=12 {
        for difference in 0..1u32 << length {
            let target = difference.wrapping_mul(2_654_435_761) >> (32 - length);
            let [start, target] = [target ^ difference, target].map(|bits| format!("{bits:0length$b}"));
            assert_eq!(xor_game::arena::play(&start, &target), game_search::play(&start, &target), "{start} {target}");
        }
    }
}

#[test]
fn an_outcome_is_a_win_in_so_many_moves_or_none() {
    assert_eq!(xor_game::play("1011", "0000"), Ok(Outcome::WinsIn(3)));
    assert_eq!(xor_game::play("10001", "00000"), Ok(Outcome::CannotWin));
}

#[test]
fn bad_input_is_an_error_that_says_what_is_wrong() {
    assert_eq!(xor_game::play("", ""), Err(InputError::Empty));
    assert_eq!(xor_game::play("0é", "01"), Err(InputError::NotBinary('é')));
    assert_eq!(xor_game::play("0", "01"), Err(InputError::UnequalLengths { start: 1, target: 2 }));
}

#[test]
fn pack_writes_two_files_that_compile_alone_and_agree() {
    let (project, _steady) = (Project::xor_game(), steady_snapshots());
    assert_snapshot!("pack", project.arena("pack --cases 3000 --seed 1").transcript());
    let (rust, cpp) = (project.read("dist/XorGame.rs"), project.read("dist/XorGame.cpp"));
    assert_snapshot!("rust_submission", rust);
    assert_snapshot!("cpp_submission", cpp);

    let main = r#"#include <iostream>
        int main() { for (std::string s, e; std::cin >> s >> e;) std::cout << XorGame().play(s, e) << '\n'; }"#;
    let strict = &format!("g++ -std=c++17 -W -Wall -Werror -O2 {CPP_CHECKS}");
    let cpp = project.judge(strict, &format!("{cpp}{main}"), &PAIRS.replace('"', ""));
    let answers = project.judge("rustc --edition 2021 -Dwarnings", &rust, PAIRS);
    let rows = PAIRS.lines().zip(answers.ok().stdout.lines()).zip(cpp.ok().stdout.lines());
    assert_snapshot!(
        "answers",
        rows.map(|((pair, rust), cpp)| format!("{pair:20} Rust {rust:>2}  C++ {cpp:>2}\n")).collect::<String>()
    );
}

#[test]
fn the_rust_submission_names_the_pair_that_is_bad() {
    let project = Project::xor_game();
    project.arena("pack --saved").ok();
    let bad = project.judge("rustc --edition 2024 -Dwarnings", &project.read("dist/XorGame.rs"), "1 0\n10 1");
    bad.exits(1).says("pair 2: the lengths are 2 and 1");
}

/// Returns the problem with a C++ port that answers 2 where the answer is 3, which no saved case shows.
fn with_a_wrong_port() -> Project {
    let project = Project::xor_game();
    project.replace("cpp-template/XorGame.cpp", "differing == 3 ? 3 : 2", "2");
    project
}

#[test]
fn a_wrong_port_fails_diff_and_leaves_dist_alone() {
    let (project, _steady) = (with_a_wrong_port(), steady_snapshots());
    project.write("dist/XorGame.cpp", "older");
    let report = project.arena("pack --cases 3000 --seed 1").exits(1).transcript();
    // The snapshot holds only on Unix: on Windows, the report's replay command reads the case from a file.
    if cfg!(unix) {
        assert_snapshot!("wrong_port", report);
    }
    assert_eq!(project.read("dist/XorGame.cpp"), "older");
    assert!(!project.path("dist/XorGame.rs").exists());
}

#[test]
fn a_failure_that_is_saved_fails_the_saved_cases_from_then_on() {
    let project = with_a_wrong_port();
    project.arena("diff --saved").ok();
    project.arena("diff --cases 3000 --save").exits(1).says("Saved the case");
    assert!(project.read("tests/cases/XorGame.txt").ends_with("5)\n\"0000\"\n\"1011\"\nReturns: 3\n"));
    project.arena("diff --saved").exits(1);
}

#[test]
fn a_case_is_replayed_when_the_tool_runs_as_cargos_subcommand() {
    let project = with_a_wrong_port();
    run(project.command(tool()).args(["arena", "diff", "--case", "\"0000\" \"1101\""]), "")
        .exits(1)
        .says("Wrong answer from C++");
}

#[test]
fn what_stops_the_tool_is_named() {
    let (project, _steady) = (Project::xor_game(), steady_snapshots());
    let no_compiler = arena_with(&project, "pack", "CXX", "no-such-compiler");
    let mut errors = vec![no_compiler.exits(2).transcript()];
    for (file, old, new) in [
        ("solution/Cargo.toml", "returns = \"int\"", "returns = \"short\""),
        ("solution/Cargo.toml", "time-limit", "timelimit"),
        ("solution/Cargo.toml", "same-length-as = \"S\"", "same-length-as = \"T\""),
        ("solution/Cargo.toml", "class = \"XorGame\"", "class = \"Xor; Game\""),
        ("solution/Cargo.toml", "XorGame.cpp", "Missing.cpp"),
        ("tests/cases/XorGame.txt", "\"110\"", "110"),
    ] {
        let before = project.read(file);
        project.replace(file, old, new);
        errors.push(project.arena("diff").exits(2).transcript());
        project.write(file, &before);
    }
    assert_snapshot!("errors", errors.join("\n\n"));
}

#[test]
fn a_port_that_does_not_compile_is_shown_at_its_line() {
    let project = Project::xor_game();
    project.replace("cpp-template/XorGame.cpp", "++runs;", "++rnus;");
    project.arena("cpp").exits(2).says("cpp-template/XorGame.cpp:15:");
}

#[test]
fn a_port_of_another_signature_is_refused() {
    let project = Project::xor_game();
    project.write("cpp-template/XorGame.cpp", "#include <string>\nstruct XorGame { int play(int) { return 0; } };");
    project.arena("cpp").exits(2).says("with the metadata's signature");
}
