//! Tests that each failure of `bundle` names the user's file and line, and what to do next.

use arena_tests::Project;

use crate::common::solution;

const CALLS_A_LIBRARY: &str = "//- crate main 2021 lib\nfn main() { lib::f() }\n//- crate lib 2021\n";

#[test]
fn errors_point_at_the_source() {
    let cases = [
        "pub fn f() {\n    let x = ;\n}",
        "pub fn f() {\n    (\n}",
        "pub fn f() {}\nmod absent;",
        "pub fn f() {\n    let x: u8 = \"text\";\n    missing();\n}",
        "pub fn f() {}\n#[path = \"lib.rs\"]\nmod again;",
        "pub fn f() {}\ninclude!(\"lib.rs\");",
        "pub fn f() { forever!(); }\n#[macro_export]\nmacro_rules! forever { () => { $crate::forever!() } }",
        "pub fn f() { unsafe { zlibVersion() } }\n#[link(name = \"z\")]\nextern \"C\" { fn zlibVersion(); }",
        "pub fn f() { env!(\"NOBODY_SETS_THIS\"); }",
    ];
    let project = Project::new(CALLS_A_LIBRARY);
    let bundle = |code: &str| {
        project.write("lib/src/lib.rs", code);
        project.arena("bundle -o out.rs")
    };
    insta::assert_snapshot!(cases.map(|code| bundle(code).exits(2).stderr.clone()).join("\n"));
    assert!(!project.path("out.rs").exists());
}

#[test]
fn nesting_past_the_limit_is_refused() {
    let project = Project::new(CALLS_A_LIBRARY);
    project.write("lib/src/lib.rs", &format!("const N: u8 = {}1{};", "(".repeat(5000), ")".repeat(5000)));
    project.arena("bundle -o out.rs").exits(2).says("deeper than the limit of 256");
    assert!(!project.path("out.rs").exists());
}

#[test]
fn long_chains_do_not_overflow_the_stack() {
    let project = Project::new(&format!("//- crate main 2021\nfn main() {{ let _ = {}true; }}\n", "!".repeat(300_000)));
    assert!(project.arena("bundle --no-check").ok().stdout.len() > 300_000);
}

#[test]
fn sources_are_never_overwritten() {
    let project = Project::new("//- crate main 2021\nfn main() {}\n");
    project.arena("bundle -o src/main.rs").exits(2).says("is one of your sources");
    assert_eq!(project.read("src/main.rs"), "fn main() {}\n");
}

#[test]
fn no_other_file_that_was_read_is_overwritten() {
    let project = Project::new(
        r#"
//- crate main 2021
fn main() { print!("{}", include_str!("data.txt")); }
//- src/data.txt
mine
//- build.rs
fn main() {}
"#,
    );
    for file in ["src/data.txt", "Cargo.toml", "build.rs", "Cargo.lock"] {
        project.arena(&format!("bundle --no-check -o {file}")).exits(2).says("is one of your sources");
    }
    assert_eq!(project.read("src/data.txt"), "mine\n");
}

#[test]
fn an_expansion_that_doubles_by_sharing_is_refused() {
    let project = Project::new(
        "//- crate main 2021\nmacro_rules! grow { ($t:tt) => { grow!(($t $t)); } }\ngrow!(x);\nfn main() {}\n",
    );
    project.arena("bundle --no-check").exits(2).says("limit of 1,500,000 tokens for one call").says("src/main.rs:2");
}

/// Returns a project that includes a file whose name is `piece`, doubled `times` times by `concat!`.
fn including_a_doubled_name(piece: &str, times: usize) -> Project {
    let rules = "([] $e:expr) => { $e }; ([$h:tt $($t:tt)*] $e:expr) => { double!([$($t)*] concat!($e, $e)) }";
    let main = format!("fn main() {{ include_str!(double!([{}] {piece:?})); }}", "a ".repeat(times));
    solution(&format!("macro_rules! double {{ {rules} }}\n{main}"))
}

#[test]
fn a_name_that_doubles_is_refused() {
    including_a_doubled_name(&"x".repeat(1000), 8).arena("bundle --no-check").exits(2).says("limit of 64 KiB");
}

#[test]
fn the_text_of_literals_counts_towards_the_limit_on_expansions() {
    including_a_doubled_name(&"x".repeat(1 << 20), 12).arena("bundle --no-check").exits(2).says("limit of 500 MiB");
}

#[test]
fn an_empty_program_is_an_error_and_no_panic() {
    Project::new("//- crate main 2021\n").arena("bundle").exits(2).says("`main` function not found");
}

#[test]
fn without_the_check_an_empty_program_is_bundled() {
    Project::new("//- crate main 2021\n").arena("bundle --no-check").ok();
}
