//! Tests that the headers that a C++ file starts with are precompiled once, and reused only while they are valid.

use arena_tests::{DOUBLE, Output, Project, run, tool};

use crate::common::{arena_with, path_with_scripts};

/// A script around g++ that logs its arguments, finds headers in `system`, and reads its version from a file.
const COMPILER: &str = r#"echo "$@" >>log; [ "$1" = --version ] && cat version; exec g++ -isystem system "$@""#;

/// Returns a project with its own cache that has been built twice, since the tool precompiles headers the second time
/// that it sees them.
fn warm() -> Project {
    let project = Project::doubling("", "");
    project.write("system/factor.h", "#pragma once\nconst int factor = 2;\n");
    project.write("version", "1");
    for edit in ["", " "] {
        diff(&project, &program(edit)).ok();
    }
    project
}

fn program(statement: &str) -> String {
    format!("#include <cstdio>\n#include <factor.h>\nint main() {{\n{statement}\nprintf(\"%d\", 21 * factor); }}\n")
}

fn diff(project: &Project, code: &str) -> Output {
    project.write("a.cpp", code);
    project.write("log", "");
    let mut command = project.command(tool());
    command.env("PATH", path_with_scripts(project, &[("logged-g++", COMPILER)])).env("CXX", "logged-g++");
    run(command.env("CARGO_ARENA_CACHE", project.path("cache")).arg("diff"), "")
}

fn compiled_headers(project: &Project) -> Vec<std::path::PathBuf> {
    let entries = std::fs::read_dir(project.path("cache/entries")).unwrap();
    entries.map(|entry| entry.unwrap().path().join("preamble.h.gch")).filter(|file| file.exists()).collect()
}

#[test]
fn a_file_that_is_compiled_once_gets_no_precompiled_header() {
    let project = Project::doubling("", "");
    diff(&project, "#include <cstdio>\nint main() { puts(\"42\"); }").ok();
    assert!(compiled_headers(&project).is_empty());
}

#[test]
fn an_edit_uses_the_header_as_it_was_compiled() {
    let project = warm();
    diff(&project, &program(";")).ok();
    let log = project.read("log");
    assert!(log.contains("-include") && !log.contains("c++-header"), "{log}");
}

#[test]
fn an_include_that_is_taken_out_is_missed() {
    diff(&warm(), &program("").replace("#include <factor.h>\n", "")).exits(2).says("does not compile");
}

#[test]
fn an_error_is_at_its_own_line() {
    diff(&warm(), &program("nonsense;")).exits(2).says("a.cpp:4:1");
}

#[test]
fn a_change_to_a_header_is_seen_with_no_edit() {
    let project = warm();
    project.write("system/factor.h", "#pragma once\nconst int factor = 3;\n");
    diff(&project, &program(" ")).exits(1).says("63");
}

#[test]
fn a_new_header_that_hides_a_precompiled_one_is_seen() {
    let project = Project::doubling("", "");
    project.write("later/factor.h", "const int factor = 2;\n");
    let diff = |edit: &str| {
        project.write("a.cpp", &program(edit));
        arena_with(&project, "diff", "CXX", "g++ -isystem sooner -isystem later")
    };
    for edit in ["", " "] {
        diff(edit).ok();
    }
    project.write("sooner/factor.h", "const int factor = 3;\n");
    diff(";").exits(1).says("63");
}

#[test]
fn another_compiler_does_not_get_the_precompiled_header() {
    let project = warm();
    project.write("version", "2");
    diff(&project, &program(";")).ok();
    assert!(!project.read("log").contains("-include"));
}

#[test]
fn a_precompiled_header_that_is_damaged_is_made_again() {
    let project = warm();
    std::fs::write(&compiled_headers(&project)[0], "gpch").unwrap();
    diff(&project, &program(";")).ok();
    assert!(project.read("log").contains("c++-header"));
}

#[test]
fn a_warning_among_the_includes_is_given_each_time() {
    let project = warm();
    for edit in ["", " ", ";"] {
        diff(&project, &format!("#define A 1\n#define A 2\n{}", program(edit))).ok().says("a.cpp:2");
    }
}

#[test]
fn only_a_dozen_precompiled_headers_are_kept() {
    let project = warm();
    for (number, edit) in (0..13).flat_map(|number| [(number, ""), (number, " ")]) {
        diff(&project, &format!("#define A {number}\n{}", program(edit))).ok();
    }
    assert_eq!(compiled_headers(&project).len(), 12);
}

#[test]
fn a_compiler_that_cannot_take_the_shortcuts_builds_without_them() {
    let project = Project::doubling("", DOUBLE);
    let compiler = r#"case "$*" in *-include*|*-fuse-ld*) echo "unknown flag" >&2; exit 1;; esac; exec g++ "$@""#;
    let path = path_with_scripts(&project, &[("old-g++", compiler)]);
    for edit in ["", " ", ";"] {
        project.write_program("a.cpp", &format!("{edit}{DOUBLE}"));
        run(project.command(tool()).arg("diff").env("PATH", &path).env("CXX", "old-g++"), "").ok();
    }
}

#[test]
fn compilers_at_one_relative_path_in_two_folders_share_no_build() {
    use std::os::unix::fs::PermissionsExt;
    let project = Project::doubling("", r#"printf("%d", ANSWER);"#);
    for (folder, answer, status) in [("right", 42, 0), ("wrong", 41, 1)] {
        let script = format!("{folder}/compiler");
        project.write(&script, &format!("#!/bin/sh\nexec g++ -DANSWER={answer} \"$@\"\n"));
        std::fs::set_permissions(project.path(&script), PermissionsExt::from_mode(0o755)).unwrap();
        let mut command = project.command(tool());
        run(command.arg("diff").current_dir(project.path(folder)).env("CXX", "./compiler"), "").exits(status);
    }
}
