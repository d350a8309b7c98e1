//! Fixtures and helpers that the tests of several topics share.

use arena_tests::{Output, Project, run, tool};

/// A line of Python for an input generator that prints its seed.
pub const ECHO: &str = "print(sys.argv[1])";

/// Returns a project whose solution is one file, in edition 2021.
pub fn solution(main: &str) -> Project {
    Project::new(&format!("//- crate main 2021\n{main}\n"))
}

/// Returns a project of edition 2021 whose solution has one dependency, called `lib`.
pub fn solution_and_library(main: &str, library: &str) -> Project {
    Project::new(&format!("//- crate main 2021 lib\n{main}\n//- crate lib 2021\n{library}\n"))
}

pub fn append(project: &Project, relative: &str, text: &str) {
    project.write(relative, &(project.read(relative) + text));
}

/// Runs the tool as [`Project::arena`] does, with one more variable in the environment.
pub fn arena_with(project: &Project, arguments: &str, variable: &str, value: &str) -> Output {
    run(project.command(tool()).args(arguments.split_whitespace()).env(variable, value), "")
}

/// Compiles a bundle of edition 2021 alone, runs it with no input, and returns its stdout.
#[track_caller]
pub fn printed_by(project: &Project, bundle: &Output) -> String {
    project.judge("rustc --edition 2021", &bundle.stdout, "").stdout
}

/// Writes each shell script as a program of that name. Returns a `PATH` that finds them first.
#[cfg(unix)]
pub fn path_with_scripts(project: &Project, scripts: &[(&str, &str)]) -> String {
    use std::os::unix::fs::PermissionsExt;
    for (name, script) in scripts {
        let file = format!("tools/{name}");
        project.write(&file, &format!("#!/bin/sh\n{script}\n"));
        std::fs::set_permissions(project.path(&file), PermissionsExt::from_mode(0o755)).unwrap();
    }
    format!("{}:{}", project.path("tools").display(), std::env::var("PATH").unwrap())
}

/// Returns a class problem for `long long A::f(vector<int> a)` in Rust, with 1 to 50 numbers of up to 10^9 and no
/// example. `body` is the body of `f`, and starts on line 2 of `src/lib.rs`.
pub fn list_problem(metadata: &str, body: &str) -> Project {
    let project = solution("fn main() {}");
    let table = "class = \"A\"\nmethod = \"f\"\nreturns = \"long long\"\nfunction = \"f\"\n\
        params = [{ name = \"a\", type = \"int[]\", length = [1, 50], range = [1, 1000000000] }]";
    project.replace("Cargo.toml", "[dependencies]", &format!("[package.metadata.arena]\n{table}\n{metadata}"));
    project.replace("Cargo.toml", "name = \"main\"", "name = \"p\"");
    project.write("src/lib.rs", &format!("pub fn f(a: &[i32]) -> i64 {{\n{body}\n}}\n"));
    project
}

/// Returns a standard-input problem in Rust, with the one case 21 and its answer 42. `body` goes into `main` from line
/// 3, after `n` has been read.
pub fn program(metadata: &str, body: &str) -> Project {
    let read = "let n: i64 = std::io::read_to_string(std::io::stdin()).unwrap().trim().parse().unwrap();";
    let project = solution(&format!("fn main() {{\n{read}\n{body}\n}}"));
    project.replace("Cargo.toml", "[dependencies]", &format!("[package.metadata.arena]\n{metadata}"));
    project.write("tests/cases/1.in", "21\n");
    project.write("tests/cases/1.out", "42\n");
    project
}

pub fn wait_until(holds: impl Fn() -> bool) {
    let mut pauses = std::iter::repeat_n(std::time::Duration::from_millis(20), 15_000);
    while !holds() {
        std::thread::sleep(pauses.next().expect("it never came to hold"));
    }
}

/// Returns Rust statements with which a program starts a child that sleeps for ten minutes. Both processes hold a lock
/// on the file `alive` while they live, so a test can tell when both have ended.
pub fn start_family(project: &Project) -> String {
    let (alive, started) = (project.path("alive"), project.path("started"));
    project.write("alive", "");
    format!(
        "let alive = std::fs::File::open({alive:?}).unwrap();
        alive.lock_shared().unwrap();
        if std::env::args().count() > 1 {{
            std::fs::write({started:?}, \"\").unwrap();
            return std::thread::sleep(std::time::Duration::from_secs(600));
        }}
        std::process::Command::new(std::env::current_exe().unwrap()).arg(\"child\").spawn().unwrap();
        while !std::path::Path::new({started:?}).exists() {{}}"
    )
}

pub fn has_started(project: &Project) -> bool {
    project.path("started").exists()
}

pub fn family_has_ended(project: &Project) -> bool {
    std::fs::File::open(project.path("alive")).unwrap().try_lock().is_ok()
}
