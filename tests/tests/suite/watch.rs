//! Tests of `watch`, which runs `pack` on every save.

use arena_tests::{DOUBLE, Output, Project, Running, steady_snapshots, tool};

use crate::common::{append, family_has_ended, has_started, start_family, wait_until};

const ANSWER: &str = "//- tests/cases/1.in\n21\n//- tests/cases/1.out\n42\n";

fn printing(expression: &str) -> String {
    format!("fn main() {{ println!(\"{{}}\", {expression}); }}\n")
}

fn problem(expression: &str) -> Project {
    Project::new(&format!(
        "//- crate main 2021 kit\n{}//- crate kit 2021\npub const N: u8 = 42;\n{ANSWER}",
        printing(expression)
    ))
}

/// Starts `watch` with a mock clipboard, which writes to the file `copied`.
fn watch(project: &Project, folder: &str, flags: &str) -> Running {
    let mut command = project.command(tool());
    command.arg("watch").args(flags.split_whitespace()).current_dir(project.path(folder));
    project.mock_clipboard(&mut command);
    Running::start(command)
}

/// Returns what `watch` prints until its next run ends.
#[track_caller]
fn next_run(watching: &Running) -> Output {
    watching.until("Waiting for a save")
}

/// Gives `watch` time to start a run that it should not. Too short a wait could miss that fault, but cannot fail a
/// test.
fn leave_time_for_a_wrong_run() {
    std::thread::sleep(std::time::Duration::from_millis(300));
}

/// Starts `watch`, and waits for its first run to end.
fn settled(project: &Project) -> Running {
    let watching = watch(project, "", "");
    next_run(&watching);
    watching
}

#[test]
fn watch_packs_at_the_start() {
    let project = problem("42");
    next_run(&watch(&project, "", "")).says("Packed");
    assert!(project.read("dist/main.rs").contains("42"));
}

#[test]
fn the_samples_come_before_the_bundle() {
    watch(&problem("42"), "", "").until("Saved cases: 1 ok").never_says("Bundled");
}

#[test]
fn a_class_problems_examples_come_before_the_bundle() {
    watch(&Project::xor_game(), "", "").until("Saved cases: 5 ok").never_says("Bundled");
}

#[test]
fn a_failure_is_shown_once() {
    assert_eq!(next_run(&watch(&problem("41"), "", "")).says("Not ready").stdout.matches("Wrong answer").count(), 1);
}

#[test]
fn the_submission_has_the_last_word_over_the_draft() {
    let project = problem("std::hint::black_box(255u8) + 43");
    append(&project, "Cargo.toml", "[profile.release]\noverflow-checks = true\n");
    next_run(&watch(&project, "", "")).says("overflow").says("the draft failed").says("Packed");
}

#[test]
fn a_save_to_the_library_is_seen() {
    let project = problem("kit::N");
    let watching = settled(&project);
    project.replace("kit/src/lib.rs", "42", "7");
    next_run(&watching).says("kit/src/lib.rs").says("Wrong answer");
}

#[test]
fn a_save_by_renaming_is_seen() {
    let project = problem("41");
    let watching = settled(&project);
    project.write("src/.main.rs.new", &printing("42"));
    std::fs::rename(project.path("src/.main.rs.new"), project.path("src/main.rs")).unwrap();
    next_run(&watching).says("Packed");
}

#[test]
fn a_new_case_is_seen() {
    let project = problem("42");
    let watching = settled(&project);
    project.write("tests/cases/2.in", "1\n");
    next_run(&watching).says("1 ran with no known answer");
}

#[test]
fn a_new_format_is_seen() {
    let project = Project::doubling("", &format!("assert(n > 1); {DOUBLE}"));
    let watching = settled(&project);
    project.write("format.txt", "N\n\n1 <= N <= 99\n");
    next_run(&watching).says("Crash");
}

#[test]
fn a_header_that_was_missing_is_seen() {
    let project = Project::doubling("", DOUBLE);
    project.write("a.cpp", &format!("#include \"lib/mine.hpp\"\n{}", project.read("a.cpp")));
    let watching = settled(&project);
    project.write("lib/mine.hpp", "// Here now.\n");
    next_run(&watching).says("Packed");
}

#[test]
fn what_was_not_read_starts_no_run() {
    let project = problem("42");
    let watching = settled(&project);
    for file in ["notes.txt", "src/notes.txt", "src/.main.rs.swp", "tests/cases/.1.in.swp", "dist/main.rs"] {
        project.write(file, "scribble");
    }
    leave_time_for_a_wrong_run();
    project.write("src/main.rs", &printing("40 + 2"));
    watching.until("after a change").says("src/main.rs");
}

#[test]
fn watch_survives_a_compile_error_that_the_library_cures() {
    let project = problem("kit::M");
    let watching = watch(&project, "", "");
    next_run(&watching).says("main.rs:1").says("Not ready");
    project.replace("kit/src/lib.rs", " N", " M");
    next_run(&watching).says("Packed");
}

#[test]
fn watch_survives_a_broken_manifest() {
    let project = problem("42");
    let (watching, manifest) = (settled(&project), project.read("kit/Cargo.toml"));
    project.write("kit/Cargo.toml", "[package");
    next_run(&watching).says("Not ready");
    project.write("kit/Cargo.toml", &manifest);
    watching.until("Packed");
}

/// Returns a problem whose solution, and a child that it starts, would both outlast any test.
fn stalling() -> Project {
    let project = problem("42");
    project.write("src/main.rs", &format!("fn main() {{ {} loop {{ std::thread::park() }} }}", start_family(&project)));
    append(&project, "Cargo.toml", "[package.metadata.arena]\ntime-limit = 600\n");
    project
}

#[test]
fn a_newer_save_drops_the_run() {
    let project = stalling();
    let watching = watch(&project, "", "");
    wait_until(|| has_started(&project));
    project.write("src/main.rs", &printing("42"));
    next_run(&watching).says("Dropped").says("Packed");
}

#[cfg(unix)]
#[test]
fn stopping_watch_stops_the_solution() {
    let project = stalling();
    let mut watching = watch(&project, "", "");
    wait_until(|| has_started(&project));
    watching.interrupt();
    watching.finish().exits(130);
    wait_until(|| family_has_ended(&project));
}

#[test]
fn killing_watch_outright_stops_the_solution() {
    let project = stalling();
    let mut watching = watch(&project, "", "");
    wait_until(|| has_started(&project));
    watching.kill();
    wait_until(|| family_has_ended(&project));
}

#[test]
fn only_a_passing_submission_is_copied() {
    let project = problem("42");
    let watching = watch(&project, "", "--copy");
    next_run(&watching).says("Copied");
    project.write("src/main.rs", &printing("41"));
    next_run(&watching).says("nothing was copied");
    assert!(project.copied().contains("42"));
}

fn round() -> Project {
    let project = Project::new("");
    project.arena("new a b c --lang rust").ok();
    for name in ["a", "b", "c"] {
        project.write(&format!("{name}/tests/cases/sample.out"), "42\n");
    }
    project
}

#[test]
fn a_failure_says_which_problem_the_clipboard_still_holds() {
    let project = round();
    project.write("a/src/main.rs", &printing("42"));
    let watching = watch(&project, "", "--copy");
    next_run(&watching).says("Copied");
    project.write("b/src/main.rs", &printing("41"));
    next_run(&watching).says("The clipboard still holds another problem, a (a/dist/a.rs)");
}

#[cfg(unix)]
#[test]
fn with_no_clipboard_watch_warns_once_and_packs() {
    use std::os::unix::process::CommandExt;
    let project = problem("42");
    let mut command = project.command(tool());
    command.args(["watch", "--copy"]).env("SSH_TTY", "far").env_remove("DISPLAY").env_remove("WAYLAND_DISPLAY");
    // SAFETY: `setsid` is async-signal-safe. A new session has no terminal, which the tool would otherwise ask to copy
    // the text.
    unsafe { command.pre_exec(|| if libc::setsid() < 0 { Err(std::io::Error::last_os_error()) } else { Ok(()) }) };
    let watching = Running::start(command);
    next_run(&watching).says("nothing will be copied").says("Packed");
    project.write("src/main.rs", &printing("40 + 2"));
    next_run(&watching).says("Packed").never_says("cop");
}

#[test]
fn a_run_ends_when_watch_is_killed_outright() {
    let project = problem("42");
    let (started, released) = (project.path("started"), project.path("released"));
    // The solution, as Cargo's draft build or as the submission, waits in this loop until `watch` has been killed.
    let waiting = format!(
        "{{ std::fs::write({started:?}, \"\").unwrap(); while std::fs::metadata({released:?}).is_err() {{}} 42 }}"
    );
    project.write("src/main.rs", &printing(&waiting));
    append(&project, "Cargo.toml", "[package.metadata.arena]\ntime-limit = 200\n");
    let mut watching = watch(&project, "", "");
    while !started.exists() {
        assert!(!watching.has_ended());
        std::thread::sleep(std::time::Duration::from_millis(20));
    }
    watching.kill();
    project.write("released", "");
    // The run writes to the same pipe as `watch`, so `finish` also waits for the run to end.
    watching.finish().never_says("Wrote");
}

#[test]
fn at_the_root_watch_follows_the_problem_saved_last() {
    let project = round();
    let watching = settled(&project);
    for name in ["b", "a"] {
        project.write(&format!("{name}/src/main.rs"), &printing("42"));
        next_run(&watching).says(&format!("Wrote {name}/dist/{name}.rs"));
    }
}

#[test]
fn in_a_problems_folder_watch_keeps_to_that_problem() {
    let project = round();
    let watching = watch(&project, "a", "");
    next_run(&watching).says("=== a");
    for name in ["a", "b"] {
        project.write(&format!("{name}/src/main.rs"), &printing("42"));
    }
    next_run(&watching).says("dist/a.rs").never_says("=== b");
}

#[test]
fn among_binaries_watch_follows_the_one_saved_last() {
    let binaries = ["a", "b"].map(|name| format!("//- src/bin/{name}.rs\n{}", printing("41"))).concat();
    let project = Project::new(&format!("//- Cargo.toml\n[package]\nname = \"r\"\n{binaries}{ANSWER}"));
    let watching = settled(&project);
    project.write("src/bin/a.rs", &printing("42"));
    next_run(&watching).says("Wrote dist/a.rs");
}

#[test]
fn with_no_project_watch_says_so() {
    Project::new("").arena("watch").exits(2).says("no Cargo.toml");
}

#[test]
fn a_new_member_starts_no_run() {
    let project = round();
    let watching = settled(&project);
    project.arena("new d --lang rust").ok();
    leave_time_for_a_wrong_run();
    project.write("b/src/main.rs", &printing("42"));
    watching.until("after a change").says("b/src/main.rs");
}

#[test]
fn a_change_to_the_workspaces_settings_is_seen() {
    let project = round();
    let watching = settled(&project);
    append(&project, "Cargo.toml", "[workspace.metadata.arena]\njudge = \"nobody\"\n");
    next_run(&watching).says("no judge is called");
}

/// Starts `watch` on a program that prints `first`, saves one that prints `expression`, and returns that run's output.
fn second_run(first: &str, expression: &str) -> Output {
    let project = problem(first);
    let watching = settled(&project);
    project.write("src/main.rs", &printing(expression));
    next_run(&watching)
}

#[test]
fn a_pass_has_a_line_for_the_samples_and_one_for_the_submission() {
    let _steady = steady_snapshots();
    insta::assert_snapshot!(second_run("42", "40 + 2").stdout);
}

#[test]
fn a_note_is_made_the_first_time() {
    next_run(&watch(&problem("42"), "", "")).says("the pass is thin").says("format.txt");
}

#[test]
fn the_users_debug_output_is_shown_with_a_pass() {
    second_run("42", r#"{ eprintln!("so far"); 42 }"#).says("1.in | so far").says("Packed");
}

#[test]
fn a_new_warning_is_shown() {
    second_run("42", "dbg!(42)").says("a `dbg!` is left");
}

#[test]
fn a_warning_that_still_holds_is_only_counted() {
    second_run("dbg!(42)", "dbg!(40 + 2)").never_says("is left").says("1 warning as before");
}

#[test]
fn a_failure_that_comes_again_is_shown_in_full() {
    second_run("41", "40").says("expected").says("To replay it").says("nothing was written");
}
