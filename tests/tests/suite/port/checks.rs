//! Tests that derived C++ is run and compared with the Rust before the user gets it.

use arena_tests::Project;

/// Rust whose translation prints something else, since a hash table's order is unspecified. This is as near as a test
/// can come to a wrong translation.
const DIFFERS: &str = r#"println!("{:?}", (0..n * 99).collect::<std::collections::HashSet<_>>());"#;
/// Rust that reads past the end of a vector when `n` is `LIMIT`, in a way that does not change its answer.
const READS_TOO_FAR: &str = r#"let mut items = Vec::with_capacity(9); items.push(0u8);
    println!("{}", 2 * n + unsafe { *items.get_unchecked((n == LIMIT) as usize) } as i32 / 256);"#;

/// Returns a standard-input problem whose `main` reads the number `n` and then runs `body`.
fn problem(metadata: &str, body: &str) -> Project {
    Project::new(&format!(
        "//- Cargo.toml\n[package]\nname = \"p\"\nedition = \"2024\"\n[package.metadata.arena]\n{metadata}\n\
         //- src/main.rs\nfn main() {{ let mut line = String::new(); std::io::stdin().read_line(&mut line).unwrap();\n\
         let n: i32 = line.trim().parse().unwrap();\n{body} }}\n"
    ))
}

fn with_case(project: Project, input: &str, answer: Option<&str>) -> Project {
    project.write("tests/cases/1.in", input);
    if let Some(answer) = answer {
        project.write("tests/cases/1.out", answer);
    }
    project
}

#[test]
fn port_says_that_there_are_no_cases() {
    problem("", r#"println!("{n}");"#).arena("port").ok().says("not run, since tests/cases holds no cases");
}

#[test]
fn port_compares_the_saved_cases() {
    let project = with_case(problem("", r#"println!("{n}");"#), "1", Some("1"));
    project.arena("port").ok().says("agrees with the Rust on 1 saved case");
}

#[test]
fn port_writes_nothing_that_differs() {
    let project = with_case(problem("", DIFFERS), "1", None);
    project.arena("port -o a.cpp").exits(1).says("a bug in cargo-arena").says("--no-simplify");
    assert!(!project.path("a.cpp").exists());
}

#[test]
fn port_hands_over_the_translation_of_a_wrong_solution() {
    let project = with_case(problem("", r#"println!("{n}");"#), "1", Some("2"));
    project.arena("port").ok().says("the Rust itself fails 1 of 1").says("int main()");
}

#[test]
fn diff_takes_the_blame_for_a_difference() {
    with_case(problem("derive-cpp = true", DIFFERS), "1", None).arena("diff").exits(1).says("a bug in cargo-arena");
}

#[test]
fn diff_takes_no_blame_for_a_wrong_solution() {
    let project = with_case(problem("derive-cpp = true", r#"println!("{n}");"#), "1", Some("2"));
    project.arena("diff").exits(1).never_says("a bug in cargo-arena");
}

#[test]
fn a_saved_case_runs_under_the_sanitizers() {
    let project = with_case(problem("derive-cpp = true", &READS_TOO_FAR.replace("LIMIT", "1")), "1", Some("2"));
    project.arena("pack").exits(1).says("sanitizers found undefined behaviour");
}

#[test]
fn a_generated_case_runs_under_the_sanitizers() {
    let project = problem("derive-cpp = true\ngenerator = \"generator.py\"", &READS_TOO_FAR.replace("LIMIT", "7"));
    project.write("generator.py", "print(7)");
    with_case(project, "1", Some("2")).arena("diff --cases 3").exits(1).says("sanitizers found undefined behaviour");
}

const DOUBLES_UNTIL_NEGATIVE: &str =
    r#"let (mut hash, mut turns) = (n, 0); while hash > 0 { hash += hash; turns += 1; } println!("{turns}");"#;

#[test]
fn a_program_that_is_declared_to_wrap_wraps() {
    let project = problem("derive-cpp = true\noverflow = \"wrap\"", DOUBLES_UNTIL_NEGATIVE);
    with_case(project, "1", None).arena("diff").ok().says("also ran under");
}

#[test]
fn a_program_that_a_saved_case_shows_to_wrap_wraps() {
    let project = with_case(problem("derive-cpp = true", DOUBLES_UNTIL_NEGATIVE), "1", Some("31"));
    project.arena("pack").ok().says("also ran under");
    assert_eq!(project.read("dist/p.cpp"), project.arena("port").ok().stdout);
}

#[test]
fn a_stack_as_large_as_the_memory_limit_is_no_failure() {
    let body = r#"std::thread::Builder::new().stack_size(256 << 20)
        .spawn(move || println!("{n}")).unwrap().join().unwrap();"#;
    with_case(problem("derive-cpp = true", body), "1", Some("1")).arena("diff").ok();
}
