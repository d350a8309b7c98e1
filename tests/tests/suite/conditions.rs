//! Tests that a submission is built and run under the same conditions as on its judge.

use arena_tests::{DOUBLE, Project};

use crate::common::arena_with;

fn with_rust(metadata: &str, main: &str) -> Project {
    let project = Project::doubling(metadata, DOUBLE);
    project.replace("Cargo.toml", "cpp = \"a.cpp\"", "");
    project.write("src/main.rs", main);
    project
}

#[test]
fn the_judges_defines_reach_the_cpp() {
    let project = Project::doubling("", &format!("#ifdef ONLINE_JUDGE\nn++;\n#endif\n{DOUBLE}"));
    project.arena("diff --judge kattis").ok();
    project.arena("diff --judge codeforces").exits(1);
}

#[test]
fn the_defines_outlast_flags_of_the_users_own() {
    let body = format!("#ifndef ONLINE_JUDGE\nn++;\n#endif\n{DOUBLE}");
    Project::doubling("judges.codeforces.cpp-flags = [\"-O1\"]", &body).arena("diff --judge codeforces").ok();
}

#[test]
fn with_no_judge_named_a_test_of_online_judge_is_pointed_out() {
    let project = Project::doubling("", &format!("#ifdef ONLINE_JUDGE\n#endif\n{DOUBLE}"));
    project.arena("diff").ok().says("ran without `ONLINE_JUDGE`");
}

#[test]
fn the_dialect_is_the_judges() {
    let project = Project::doubling("", "typeof(n) twice = 2 * n; return twice;");
    project.arena("cpp --judge kattis").ok();
    project.arena("cpp --judge codeforces").exits(2).says("GNU extension");
}

#[test]
fn a_cpp_reference_is_built_for_the_judge_on_the_command_line() {
    let project = Project::doubling("reference.path = \"slow.cpp\"", DOUBLE);
    project.write_program("slow.cpp", &format!("#ifdef ONLINE_JUDGE\n{DOUBLE}\n#endif"));
    project.arena("diff --case 5 --judge codeforces").ok();
}

#[test]
fn a_rust_reference_gets_the_judges_flags() {
    let project = Project::doubling("reference.path = \"slow.rs\"", DOUBLE);
    project.write("slow.rs", "fn main() { if cfg!(ONLINE_JUDGE) { println!(\"10\") } }");
    project.arena("diff --case 5 --judge codeforces").ok();
}

#[test]
fn the_rust_is_run_and_proven_under_the_judges_cfgs() {
    let project = with_rust("", "fn main() { println!(\"{}\", if cfg!(ONLINE_JUDGE) { 42 } else { 0 }); }");
    project.arena("diff --judge codeforces").ok().says("`cargo run --release` under `--cfg ONLINE_JUDGE`");
}

#[test]
fn verify_sees_an_edit_that_only_the_judge_would() {
    let project = with_rust("", "fn main() { #[cfg(ONLINE_JUDGE)] println!(\"42\"); }");
    project.write("edited.rs", &project.read("src/main.rs").replace("42", "43"));
    project.arena("verify edited.rs").ok();
    project.arena("verify edited.rs --judge codeforces").exits(1);
}

#[test]
fn a_published_crate_is_configured_as_the_judge_would() {
    let project = Project::new("//- crate main 2021\n//+ l = \"1\"\nfn main() { println!(\"{}\", l::SEEN); }");
    let library = r#"#[cfg(ONLINE_JUDGE)] pub const SEEN: &str = "there";
        #[cfg(not(ONLINE_JUDGE))] pub const SEEN: &str = "elsewhere";"#;
    project.publish("l", "1.0.0", "edition = \"2021\"\nlicense = \"CC0-1.0\"", &[("src/lib.rs", library)]);
    project.arena("bundle --judge codeforces").ok().says("the same program").says("\"there\"").never_says("elsewhere");
}

#[test]
fn the_smallest_bundle_decides_the_judges_cfg_behind_a_guard() {
    let project = with_rust("", "fn main() { #[cfg(not(ONLINE_JUDGE))] eprintln!(\"debugging\"); }");
    project.arena("bundle --smallest --judge codeforces").ok().says("not(ONLINE_JUDGE)").never_says("debugging");
}

#[test]
fn a_program_starts_in_an_empty_folder_each_time() {
    let body =
        format!("if (fopen(\"output.txt\", \"r\")) return 1;\nfputs(\"x\", fopen(\"output.txt\", \"w\"));\n{DOUBLE}");
    let project = Project::doubling("", &body);
    project.write("output.txt", "my notes");
    project.write("tests/cases/2.in", "1");
    project.arena("diff").ok();
    assert_eq!(project.read("output.txt"), "my notes");
}

#[test]
fn memory_is_the_programs_alone() {
    let project = Project::doubling("memory-limit = 16", DOUBLE);
    project.write("tests/cases/1.in", &format!("21{}", " ".repeat(30 << 20)));
    let report = project.arena("diff --json").ok().json();
    assert!(report["usage"][0]["peak_bytes"].as_u64().unwrap() < 16 << 20, "{report}");
}

#[test]
fn a_timeout_is_confirmed_by_a_run_alone() {
    let project = Project::doubling("time-limit = 1\nreference.path = \"slow.cpp\"", DOUBLE);
    project.write_program("slow.cpp", DOUBLE);
    // This program hangs on its first run only, and leaves a file by which later runs know that they are not the first.
    let mark = project.path("has-run");
    project.write_program(
        "a.cpp",
        &format!("if (!fopen({mark:?}, \"r\")) for (fopen({mark:?}, \"w\");;) getchar();\n{DOUBLE}"),
    );
    project.arena("diff --case 5").ok();
}

#[cfg(target_os = "linux")]
#[test]
fn a_stack_that_the_machine_cannot_give_is_named() {
    Project::doubling("", DOUBLE).arena_after("ulimit -s 16384", "diff").ok().says("the stack was 16 MB and not 256");
}

#[cfg(target_os = "linux")]
#[test]
fn too_little_address_space_is_an_error_and_no_panic() {
    Project::doubling("", DOUBLE).arena_after("ulimit -v 125000", "diff").exits(2).says("ulimit -v");
}

#[cfg(target_os = "linux")]
#[test]
fn two_gigabytes_of_address_space_are_enough_for_a_helper_that_is_bundled() {
    let project = Project::doubling("generator = \"examples/make.rs\"", DOUBLE);
    project.write("examples/make.rs", "fn main() { println!(\"5\"); }");
    project.arena_after("ulimit -v 2000000", "diff --cases 3").ok();
}

#[test]
fn no_temporary_folder_is_needed() {
    let project = Project::doubling("", &format!("{DOUBLE} // {:?}", std::time::SystemTime::now()));
    arena_with(&project, "diff", "TMPDIR", "/nowhere/at/all").ok();
}

#[test]
fn an_edit_to_a_header_that_only_cxx_finds_is_seen() {
    let project = Project::doubling("", "#include <k.h>\nprintf(\"%ld\", K * n);");
    project.write("inc/k.h", "#define K 2");
    arena_with(&project, "diff", "CXX", "g++ -Iinc").ok().says("inc/k.h is found only through CXX");
    project.write("inc/k.h", "#define K 3");
    arena_with(&project, "diff", "CXX", "g++ -Iinc").exits(1);
}

#[test]
fn an_oversize_file_is_too_large_in_the_json() {
    let project = Project::doubling("judge = \"tiny\"\njudges.tiny.size-limit = 20", DOUBLE);
    assert_eq!(project.arena("diff --json").exits(1).json()["verdict"], "too-large");
}

#[test]
fn pack_never_writes_over_a_helpers_header() {
    let project = Project::doubling("dist = \".\"\nreference.path = \"slow.cpp\"", DOUBLE);
    project.write("p.cpp", "// mine\n");
    project.write_program("slow.cpp", &format!("#include \"p.cpp\"\n{DOUBLE}"));
    project.arena("pack").exits(2).says("p.cpp is one of your sources");
    assert_eq!(project.read("p.cpp"), "// mine\n");
}

#[test]
fn pack_never_writes_over_a_file_in_a_helpers_command() {
    let project = Project::doubling("dist = \".\"\ngenerator = [\"python3\", \"-c\", \"print(1)\", \"p.cpp\"]", DOUBLE);
    project.write("p.cpp", "5\n");
    project.arena("pack --saved").exits(2).says("p.cpp is one of your sources");
}

const LONG_ANSWER: &str =
    "#include <string>\nstruct A { std::string f(int n) { return std::string(n < 7 ? 32767 : 32768, 97); } };";

#[test]
fn the_arena_refuses_an_answer_past_its_length() {
    let failure = Project::class("judge = \"arena\"", "string", LONG_ANSWER).arena("diff --cases 50 --json");
    assert_eq!(failure.exits(1).says("32,768 elements").json()["input"][0], 7);
}

#[test]
fn a_problem_can_raise_the_limit_on_an_answers_length() {
    let metadata = "judge = \"arena\"\njudges.arena.return-length = 40000";
    Project::class(metadata, "string", LONG_ANSWER).arena("diff --cases 50").ok().never_says("elements");
}

#[test]
fn with_no_judge_named_an_answer_too_long_for_the_arena_gets_a_note() {
    Project::class("", "string", LONG_ANSWER).arena("diff --cases 50").ok().says("the arena takes 32,767");
}
