//! Tests of `diff`'s verdict on each way in which a C++ port can go wrong, or only seem to.

use arena_tests::{Output, Project};
use serde_json::json;

/// Returns the XorGame problem, with `globals` added before its C++ class and `code` at the start of the method.
fn with_port(globals: &str, code: &str) -> Project {
    let project = Project::xor_game();
    project.replace(
        "cpp-template/XorGame.cpp",
        "class XorGame",
        &format!("#include <cstdio>\n#include <cstdlib>\n#include <vector>\n{globals}\nclass XorGame"),
    );
    project.replace("cpp-template/XorGame.cpp", "int runs = 0;", &format!("{code}\nint runs = 0;"));
    project
}

fn diff(project: &Project) -> Output {
    project.arena("diff --cases 1500 --seed 1 --json")
}

#[track_caller]
fn fails_at(project: &Project, verdict: &str, length: usize) -> Output {
    let output = diff(project);
    let report = output.exits(1).json();
    assert_eq!((&report["verdict"], report["input"][0].as_str().unwrap().len()), (&json!(verdict), length), "{report}");
    output
}

#[test]
fn an_exception_is_a_crash_that_is_shrunk_and_keeps_its_stderr() {
    fails_at(&with_port("", "std::vector<int>(40).at(S.size());"), "crash", 40)
        .says("threw an exception")
        .says("out_of_range");
}

#[test]
fn an_exit_without_returning_is_a_crash() {
    fails_at(&with_port("", "if (S.size() > 20) std::exit(0);"), "crash", 21).says("exited without returning");
}

#[test]
fn an_abort_is_a_crash_that_names_its_signal() {
    fails_at(&with_port("", "if (S == \"10\") std::abort();"), "crash", 2).says(if cfg!(windows) {
        "an abort"
    } else {
        "SIGABRT"
    });
}

#[test]
fn a_panic_is_a_crash_that_keeps_its_message() {
    let project = Project::xor_game();
    project.replace("solution/src/arena.rs", "    match", "    assert!(start.len() < 30, \"too long\");\n    match");
    fails_at(&project, "crash", 30).says("panicked").says("too long");
}

#[test]
fn endless_printing_is_a_timeout() {
    let project = with_port("", "while (S.size() > 20) std::puts(\"again\");");
    project.replace("solution/Cargo.toml", "time-limit = 2", "time-limit = 1");
    assert_eq!(diff(&project).exits(1).json()["verdict"], "timeout");
}

/// This test runs only on Linux, because macOS and Wine never refuse an allocation.
#[cfg(target_os = "linux")]
#[test]
fn a_refused_allocation_gets_the_memory_verdict() {
    fails_at(&with_port("char* volatile kept;", "if (S.size() > 20) kept = new char[300 << 20];"), "memory", 21);
    fails_at(
        &with_port("char* volatile kept;", "if (S.size() > 20) { kept = (char*)std::malloc(300 << 20); *kept = 1; }"),
        "memory",
        21,
    );
}

#[test]
fn the_stack_has_the_size_that_the_problem_sets() {
    let project = with_port(
        "int down(int n) { volatile char frame[1000]; frame[n % 1000] = n; return n ? down(n - 1) + frame[n % 1000] : 0; }",
        "if (S.size() == 15) down(50000);",
    );
    project.arena("diff --saved").ok();
    project.replace("solution/Cargo.toml", "time-limit", "stack-limit = 8\ntime-limit");
    project.arena("diff --saved").exits(1).says("stack overflow");
}

#[test]
fn fresh_globals_and_debug_printing_are_fine() {
    let project = with_port(
        "int calls, read, write;\n#define size_t long\n#define double float",
        "std::printf(\"debug\"); if (calls++) return 9;",
    );
    project.replace("cpp-template/XorGame.cpp", "std::size_t", "unsigned");
    let output = project.arena("diff --cases 100 --seed 1 --json");
    assert_eq!(output.ok().says("C++ keeps state between calls").json()["cases"], 100);
}

#[test]
fn a_port_that_needs_an_earlier_call_is_wrong() {
    fails_at(&with_port("bool warm;", "warm |= S.size() <= 20; if (!warm) return 7;"), "wrong-answer", 21);
}

#[test]
fn the_reference_catches_two_sides_that_are_wrong_together() {
    let project = with_port("", "if (S == \"01\") return 5;");
    project.replace("solution/src/arena.rs", "    match", "    if start == \"01\" { return 5; }\n    match");
    assert_eq!(fails_at(&project, "wrong-answer", 2).json()["expected"], 1);
}

#[test]
fn saved_cases_go_through_the_real_main() {
    let project = Project::xor_game();
    project.replace("solution/src/main.rs", "arena::play(start, target)", "arena::play(start, start)");
    project.arena("diff --saved").exits(1).says("Wrong answer from Rust main");
}

#[test]
fn sanitizers_find_what_the_judges_flags_hide() {
    let project = with_port("volatile int most = 2147483647;", "most = most + 1;");
    project.arena("diff --saved").ok();
    project.arena("diff --saved --sanitize").exits(1).says(if cfg!(windows) {
        "undefined behaviour"
    } else {
        "signed integer overflow"
    });
}

#[cfg(target_os = "linux")]
#[test]
fn a_warning_of_the_optimiser_is_shown_at_its_own_line_beside_the_others() {
    let project = Project::doubling("", "");
    let code =
        "#include <cstdio>\n#warning unfinished\nint a[4];\nvoid fill() { for (int i = 0; i < 9; i++) a[i] = i; }\n";
    project.write("a.cpp", &format!("{code}int main() {{ puts(\"42\"); }}\n"));
    project.arena("diff").ok().says("a.cpp:2:").says("a.cpp:4:");
}
