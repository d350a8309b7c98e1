//! Tests of behaviour that must be the same on Linux, macOS and Windows, and is implemented differently on each.

use arena_tests::{DOUBLE, Project, Running, python, run, tool};

use crate::common::{arena_with, family_has_ended, has_started, program, start_family, wait_until};

/// Rust statements that use 50 MB of stack, and then print twice `n`.
const DEEP_RUST: &str = r#"fn down(n: i64) -> i64 {
    let frame = std::hint::black_box([0u8; 1000]);
    if n == 0 { 0 } else { down(n - 1) + i64::from(std::hint::black_box(&frame)[0]) }
}
println!("{}", 2 * n + down(50_000));"#;

#[track_caller]
fn verdict(project: &Project) -> String {
    project.arena("diff --json").json()["verdict"].as_str().unwrap().to_owned()
}

#[test]
fn rust_has_the_problems_stack() {
    program("", DEEP_RUST).arena("diff").ok();
}

#[test]
fn rust_has_no_more_stack_than_the_problems() {
    program("stack-limit = 8", DEEP_RUST).arena("diff").exits(1).says("stack overflow");
}

#[test]
fn the_draft_that_cargo_builds_has_the_problems_stack() {
    let project = program("", DEEP_RUST);
    let mut command = project.command(tool());
    command.arg("watch");
    Running::start(command).until("Bundled").says("Saved cases: 1 ok");
}

#[test]
fn endless_recursion_in_rust_is_a_crash() {
    assert_eq!(verdict(&program("stack-limit = 64", &DEEP_RUST.replace("50_000", "-1"))), "crash");
}

#[test]
fn endless_recursion_in_cpp_is_named_though_the_stack_is_all_the_memory() {
    let down =
        "struct Deep { static int down() { volatile char frame[99] = {}; return frame[0] ? 0 : down() + frame[1]; } };";
    Project::doubling("", &format!("{down} return Deep::down();")).arena("diff").exits(1).says("a stack overflow");
}

#[test]
fn a_bad_memory_access_is_named() {
    Project::doubling("", "*(volatile long*)n = 1;").arena("diff").exits(1).says("a bad memory access");
}

#[test]
fn a_negative_status_is_an_exit() {
    Project::doubling("", "return -1;").arena("diff").exits(1).says("exited with status");
}

/// C++ statements that allocate and touch memory until the program is stopped.
const HOARDING: &str = "for (;;) { volatile char* more = new char[1 << 20]; \
    for (int at = 0; at < 1 << 20; at += 1000) more[at] = at; }";

#[test]
fn a_program_that_takes_all_memory_is_stopped() {
    assert_eq!(verdict(&Project::doubling("memory-limit = 64\ntime-limit = 20", HOARDING)), "memory");
}

#[test]
fn a_program_that_fills_its_output_file_is_stopped() {
    let flood = r#"for (FILE* out = fopen("a.out", "w");;) fprintf(out, "%9999ld", n);"#;
    let project = Project::doubling("output-file = \"a.out\"\ntime-limit = 60", flood);
    project.arena("diff").exits(1).says("printed over 64 MiB");
}

#[test]
fn a_checker_gets_plain_line_ends() {
    let checker = python(r"sys.exit(open(sys.argv[2], 'rb').read() != b'42\n')");
    Project::doubling(&format!("checker = {checker}"), r#"puts("42");"#).arena("diff").ok();
}

#[test]
fn a_solution_gets_plain_line_ends_from_a_generator() {
    let project = program(&format!("generator = {}", python("print(21)")), "");
    let main = r#"fn main() { assert_eq!(std::io::read_to_string(std::io::stdin()).unwrap(), "21\n"); print!("42") }"#;
    project.write("src/main.rs", main);
    project.arena("diff --cases 3").ok();
}

#[test]
fn a_solution_gets_plain_line_ends_from_an_interactor() {
    let project = program(&format!("interactor = {}", python("print(21); input()")), "");
    let read = "let mut line = String::new(); std::io::stdin().read_line(&mut line).unwrap();";
    project.write("src/main.rs", &format!(r#"fn main() {{ {read} assert_eq!(line, "21\n"); println!("42") }}"#));
    project.arena("diff").ok();
}

#[test]
fn a_class_is_called_with_bytes_that_text_mode_would_change() {
    let project = Project::class("", "int", "struct A { int f(int n) { return n; } };");
    project.replace("Cargo.toml", "[1, 9]", "[1, 99]");
    project.write("tests/cases/a.txt", "10\nReturns: 10\n\n13\nReturns: 13\n\n26\nReturns: 26\n");
    project.arena("diff --saved").ok();
}

#[test]
fn a_class_starts_in_an_empty_folder() {
    let class = "#include <filesystem>\nstruct A { int f(int) { return std::filesystem::is_empty(\".\"); } };";
    let project = Project::class("", "int", class);
    project.write("tests/cases/a.txt", "2\nReturns: 1\n");
    project.arena("diff --saved").ok();
}

#[test]
fn a_python_reference_that_keeps_state_starts_afresh() {
    let project = Project::class("", "int", "struct A { int f(int n) { return n; } };");
    project.write("brute.py", "seen = []\ndef f(n):\n    seen.append(n)\n    return sum(seen)\n");
    project.arena("diff --cases 60 --seed 1").ok().says("reference keeps state");
}

#[test]
fn a_deadlock_is_told_from_a_slow_program() {
    let interactor = format!("interactor = {}", python("input()"));
    Project::doubling(&interactor, "").arena("diff").exits(1).says("waited for the interactor");
}

#[test]
fn a_programs_children_end_with_it() {
    let project = program("time-limit = 200", "");
    project.write("src/main.rs", &format!("fn main() {{ {} println!(\"42\") }}", start_family(&project)));
    project.arena("diff").ok();
    wait_until(|| family_has_ended(&project));
}

/// Starts `diff` on a solution that never ends, and returns once that solution and its child are running.
fn stalled() -> (Project, Running) {
    let project = program("time-limit = 600", "");
    project.write("src/main.rs", &format!("fn main() {{ {} loop {{ std::thread::park() }} }}", start_family(&project)));
    let mut command = project.command(tool());
    command.arg("diff");
    let running = Running::start(command);
    wait_until(|| has_started(&project));
    assert!(!family_has_ended(&project));
    (project, running)
}

#[cfg(unix)]
#[test]
fn no_child_outlives_an_interrupt() {
    let (project, mut running) = stalled();
    running.interrupt();
    running.finish().exits(130);
    wait_until(|| family_has_ended(&project));
}

#[test]
fn no_child_outlives_a_tool_that_is_killed() {
    let (project, mut running) = stalled();
    running.kill();
    wait_until(|| family_has_ended(&project));
}

/// Returns a problem that has an executable called `make`, which prints 5, to serve as its generator.
fn with_executable(metadata: &str) -> Project {
    let project = Project::doubling(metadata, DOUBLE);
    run(project.command("rustc").args(["-", "--crate-name=make"]), "fn main() { print!(\"5\") }").ok();
    project
}

#[test]
fn an_executable_is_named_without_its_extension() {
    with_executable("generator = \"make\"").arena("diff --cases 3").ok().says("passes 3 cases");
}

#[test]
fn a_commands_program_is_found_from_the_manifest() {
    with_executable("generator = [\"./make\"]").arena_in("src", "diff --cases 3").ok().says("passes 3 cases");
}

#[cfg(windows)]
#[test]
fn a_script_is_said_to_need_its_interpreter() {
    let project = Project::doubling("generator = \"make.sh\"", DOUBLE);
    project.write("make.sh", "#!/bin/sh\necho 5\n");
    project.arena("diff").exits(2).says("name its interpreter");
}

#[test]
fn a_problem_may_have_the_name_of_a_device() {
    let project = Project::doubling("name = \"CON\"", DOUBLE);
    project.arena("pack").ok();
    assert!(project.read(if cfg!(windows) { "dist/CON_.cpp" } else { "dist/CON.cpp" }).contains("main"));
}

#[cfg(windows)]
#[test]
fn a_folder_cannot_have_the_name_of_a_device() {
    Project::new("").arena("new aux").exits(2).says("`aux` names a device");
}

#[cfg(windows)]
#[test]
fn a_submission_that_is_in_use_stays_as_it_was() {
    use std::os::windows::fs::OpenOptionsExt;
    let project = Project::doubling("", DOUBLE);
    project.arena("pack").ok();
    let before = project.read("dist/p.cpp");
    let _in_use = std::fs::File::options().read(true).share_mode(1).open(project.path("dist/p.cpp")).unwrap();
    project.write_program("a.cpp", r#"printf("%ld", n + n);"#);
    project.arena("pack").exits(2).says("close any program that has it open");
    assert_eq!(project.read("dist/p.cpp"), before);
}

#[cfg(windows)]
#[test]
fn a_string_is_replayed_from_a_file() {
    let project = Project::xor_game();
    project.replace("cpp-template/XorGame.cpp", "int runs = 0;", "int runs = 1;");
    let report = project.arena("diff --saved --json").exits(1).json();
    let arguments = report["replay"].as_str().unwrap().strip_prefix("cargo arena ").unwrap();
    assert_eq!(arguments, "diff --case-file target/arena/XorGame.failure");
    project.arena(arguments).exits(1);
}

#[test]
fn a_long_of_another_width_on_the_judge_is_warned_of_at_its_line() {
    let judge = if cfg!(windows) { "atcoder" } else { "codeforces" };
    Project::doubling("", DOUBLE)
        .arena(&format!("cpp --no-check --judge {judge}"))
        .ok()
        .says("`long` has")
        .says("a.cpp:5");
}

#[test]
fn an_output_file_in_another_case_is_not_the_output() {
    let project = Project::doubling("output-file = \"a.out\"", r#"fprintf(fopen("A.OUT", "w"), "42");"#);
    project.arena("diff").exits(1).says("did not write a.out");
}

#[cfg(not(target_os = "linux"))]
#[test]
fn an_input_file_in_another_case_is_refused() {
    let project = Project::doubling("input-file = \"a.in\"", r#"if (fopen("A.IN", "r")) puts("42");"#);
    project.arena("diff").exits(2).says("opens `A.IN`");
}

#[test]
fn cxxflags_is_said_to_be_ignored() {
    let project = Project::doubling("", &format!("#ifndef LOCAL\n{DOUBLE}\n#endif"));
    arena_with(&project, "diff", "CXXFLAGS", "-DLOCAL").ok().says("CXXFLAGS is ignored");
}

#[cfg(unix)]
#[test]
fn a_compiler_without_the_sanitizers_has_traps() {
    let project = Project::doubling("", &format!("volatile int most = 2147483647; most = most + 1; {DOUBLE}"));
    let compiler = "case \"$*\" in *address*) exit 1;; esac; exec g++ \"$@\"";
    let path = crate::common::path_with_scripts(&project, &[("bare-g++", compiler)]);
    let mut command = project.command(tool());
    let output = run(command.args(["diff", "--sanitize"]).env("PATH", path).env("CXX", "bare-g++"), "");
    output.exits(1).says("stopped at undefined behaviour").says("no address sanitizer");
}

/// Tests on Linux that simulate a system that refuses to limit address space.
#[cfg(target_os = "linux")]
mod refusing {
    use arena_tests::Output;

    use super::*;

    /// A C++ program that runs its arguments under a seccomp filter that fails each change of the address-space limit.
    const WRAPPER: &str = "#include <cerrno>
        #include <cstddef>
        #include <linux/filter.h>
        #include <linux/seccomp.h>
        #include <sys/prctl.h>
        #include <sys/resource.h>
        #include <sys/syscall.h>
        #include <unistd.h>
        #define LOAD(field) BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(seccomp_data, field))
        int main(int, char** words) {
            sock_filter steps[] = {
                LOAD(nr), BPF_JUMP(BPF_JMP | BPF_JEQ, SYS_prlimit64, 0, 5),
                LOAD(args[1]), BPF_JUMP(BPF_JMP | BPF_JEQ, RLIMIT_AS, 0, 3),
                LOAD(args[2]), BPF_JUMP(BPF_JMP | BPF_JEQ, 0, 1, 0),
                BPF_STMT(BPF_RET, SECCOMP_RET_ERRNO | EINVAL), BPF_STMT(BPF_RET, SECCOMP_RET_ALLOW)};
            sock_fprog filter{sizeof steps / sizeof *steps, steps};
            if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) || prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter)) return 9;
            return execv(words[1], words + 1);
        }";

    fn diff(body: &str) -> Output {
        let project = Project::doubling("memory-limit = 64\ntime-limit = 10", body);
        run(project.command("g++").args(["-xc++", "-", "-o", "wrapper"]), WRAPPER).ok();
        run(project.command(project.path("wrapper")).arg(tool()).arg("diff"), "")
    }

    #[test]
    fn the_limit_is_named() {
        diff(DOUBLE).ok().says("refused to set the limit on address space");
    }

    #[test]
    fn memory_is_measured_instead() {
        // If the tool did not stop it, this program would end by itself at 1 GB and print "got it all".
        let hoarding = HOARDING.replace("for (;;)", "for (int i = 0; i < 1000; i++)");
        diff(&format!("{hoarding} fputs(\"got it all\", stderr);")).exits(1).says("memory limit").never_says("got it");
    }
}

/// Tests with Clang and libc++, the toolchain of macOS.
#[cfg(unix)]
mod libcxx {
    use arena_tests::Output;

    use super::*;

    fn pack(code: &str) -> (Project, Output) {
        let project = Project::doubling("", "");
        project.write("a.cpp", code);
        let output = arena_with(&project, "pack", "CXX", "clang++ -stdlib=libc++");
        (project, output)
    }

    #[test]
    #[ignore = "needs Clang and libc++"]
    fn gccs_header_of_everything_is_supplied_and_not_submitted() {
        let code = "#include <bits/stdc++.h>\nint main() { std::cout << *std::optional(std::gcd(42, 84)); }\n";
        let (project, output) = pack(code);
        output.ok().never_says("warning");
        assert_eq!(project.read("dist/p.cpp"), code);
    }

    #[test]
    #[ignore = "needs Clang and libc++"]
    fn gccs_own_containers_are_said_to_need_gcc() {
        pack("#include <ext/pb_ds/assoc_container.hpp>\nint main() {}\n").1.exits(2).says("only GCC's library");
    }
}
