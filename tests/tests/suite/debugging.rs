//! Tests of the warning about a `dbg!` that is left in a submission.

use arena_tests::Output;

use crate::common::{solution, solution_and_library};

const WARNING: &str = "a `dbg!` is left";

fn bundled(code: &str, flags: &str) -> Output {
    let bundle = solution(code).arena(&format!("bundle --no-check {flags}"));
    bundle.ok();
    bundle
}

#[test]
fn it_is_warned_of_at_its_line() {
    bundled("fn main() {\n    let _ = 1 + dbg!(2);\n}", "").says(WARNING).says("src/main.rs:2");
}

#[test]
fn one_in_the_users_library_counts() {
    let project = solution_and_library("fn main() { lib::f() }", "pub fn f() { std::dbg!(1); }");
    project.arena("bundle --no-check").says(WARNING).says("lib/src/lib.rs:1");
}

#[test]
fn one_that_a_macro_writes_counts() {
    bundled("macro_rules! show { ($e:expr) => { dbg!($e) } }\nfn main() { show!(1); }", "").says(WARNING);
}

#[test]
fn one_in_unused_code_does_not() {
    bundled("fn spare() { dbg!(1); }\nfn main() {}", "").never_says(WARNING);
}

#[test]
fn one_for_debug_builds_does_not() {
    let code = "macro_rules! show { ($e:expr) => { #[cfg(debug_assertions)] dbg!($e); } }
        fn main() { show!(1); if cfg!(debug_assertions) { dbg!(2); } }";
    bundled(code, "").never_says(WARNING);
}

#[test]
fn one_that_the_judges_flag_turns_off_does_not() {
    bundled("fn main() { #[cfg(not(ONLINE_JUDGE))] dbg!(1); }", "--judge codeforces").never_says(WARNING);
}

#[test]
fn a_macro_of_the_users_own_by_that_name_does_not() {
    bundled("macro_rules! dbg { ($e:expr) => {} }\nfn main() { dbg!(1); }", "").never_says(WARNING);
}
