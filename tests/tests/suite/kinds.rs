//! Tests of interactive problems, and of problems that read and write named files.

use arena_tests::{Project, python};

/// Returns an interactive problem whose interactor sends the saved number, and expects twice that number back.
fn interactive(metadata: &str, body: &str) -> Project {
    let project = Project::doubling(&format!("interactor = \"talk.py\"\n{metadata}"), body);
    let script = r#"import sys
n = int(open(sys.argv[1]).read())
print(n, flush=True)
reply = sys.stdin.readline()
open(sys.argv[2], "w").write(reply)
if reply != f"{2 * n}\n":
    sys.exit("not twice")
print("bye")"#;
    project.write("talk.py", script);
    project
}

const REPLY: &str = r#"printf("%ld\n", 2 * n); fflush(stdout);"#;

#[test]
fn a_solution_that_the_interactor_accepts_is_packed() {
    interactive("", REPLY).arena("pack").ok().says("the interactor saw every answer").says("dist/p.cpp");
}

#[test]
fn a_rejection_shows_the_talk_and_the_reason() {
    let project = interactive("", &format!("n++; {REPLY}"));
    project.arena("diff").exits(1).says("received  21\n             sent      44").says("not twice");
}

#[test]
fn a_crash_that_follows_a_rejection_is_a_wrong_answer() {
    let project = interactive("", &format!("n++; {REPLY} while (getchar() != EOF) {{}} abort();"));
    assert_eq!(project.arena("diff --json").exits(1).json()["verdict"], "wrong-answer");
}

#[test]
fn a_rejection_that_follows_a_crash_is_a_crash() {
    assert_eq!(interactive("", "abort();").arena("diff --json").exits(1).json()["verdict"], "crash");
}

#[test]
fn a_crash_after_the_interactor_is_content_still_fails() {
    let project = interactive("", &format!("{REPLY} while (getchar() != EOF) {{}} abort();"));
    assert_eq!(project.arena("diff --json").exits(1).json()["verdict"], "crash");
}

#[test]
fn a_query_that_is_not_flushed_gets_a_hint() {
    let project = interactive("", r#"puts("42"); if (scanf("%ld", &n)) {}"#);
    project.arena("diff").exits(1).says("Timeout").says("flush");
}

#[test]
fn queries_that_overfill_the_pipes_are_a_deadlock() {
    let project = interactive("", r#"for (int i = 0; i < 100000; i++) puts("query"); fflush(stdout);"#);
    project.write("talk.py", "print(1)\nwhile True: print(input())");
    assert_eq!(project.arena("diff --json").exits(1).json()["verdict"], "timeout");
}

#[test]
fn a_solution_that_never_stops_talking_is_stopped() {
    let project = interactive("time-limit = 60", r#"for (;;) printf("%9999ld", n);"#);
    project.write("talk.py", "import sys\nprint(1, flush=True)\nwhile sys.stdin.buffer.read(65536): pass");
    project.arena("diff").exits(1).says("printed over 64 MiB");
}

#[test]
fn a_checker_judges_what_the_interactor_wrote() {
    let checker = python("sys.exit(open(sys.argv[2], 'rb').read() != open(sys.argv[3], 'rb').read())");
    let project = interactive(&format!("checker = {checker}"), REPLY);
    project.arena("diff").ok();
    project.write("tests/cases/1.out", "43\n");
    project.arena("diff").exits(1).says("checker");
}

#[test]
fn an_interactor_that_breaks_is_not_the_solutions_fault() {
    let project = interactive("", REPLY);
    project.write("talk.py", "raise SystemExit(99)");
    project.write_program("a.cpp", "");
    project.arena("diff").exits(2).says("the interactor exited with status 99");
}

const FILES: &str = "input-file = \"twice.in\"\noutput-file = \"twice.out\"";
const BY_FILES: &str =
    r#"if (fscanf(fopen("twice.in", "r"), "%ld", &n)) fprintf(fopen("twice.out", "w"), "%ld", 2 * n);"#;

#[test]
fn named_files_take_the_place_of_the_streams() {
    Project::doubling(FILES, &format!("assert(n == 0); puts(\"debugging\"); {BY_FILES}")).arena("diff").ok();
}

#[test]
fn with_named_files_an_answer_on_standard_output_is_no_answer() {
    Project::doubling(FILES, "puts(\"42\");").arena("diff").exits(1).says("did not write twice.out");
}

#[test]
fn a_reference_may_still_use_the_streams() {
    let project = Project::doubling(&format!("{FILES}\nreference.path = \"slow.cpp\""), BY_FILES);
    project.write_program("slow.cpp", r#"printf("%ld", n + n);"#);
    project.arena("diff --case 4").ok().says("8    (by the reference)");
}

#[test]
fn a_named_file_stays_in_the_programs_folder() {
    Project::doubling("output-file = \"../notes.txt\"", "").arena("diff").exits(2).says("a file with no folder");
}

#[test]
fn keys_of_another_kind_of_problem_are_refused() {
    Project::class("compare = \"words\"", "int", "").arena("diff").exits(2).says("a class problem has no `compare`");
}
