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
fn a_dbg_is_warned_of_at_its_line() {
    bundled("fn main() {\n    let _ = 1 + dbg!(2);\n}", "").says(WARNING).says("src/main.rs:2");
}

#[test]
fn a_dbg_in_the_users_library_is_warned_of() {
    let project = solution_and_library("fn main() { lib::f() }", "pub fn f() { std::dbg!(1); }");
    project.arena("bundle --no-check").says(WARNING).says("lib/src/lib.rs:1");
}

#[test]
fn a_dbg_that_a_macro_writes_is_warned_of() {
    bundled("macro_rules! show { ($e:expr) => { dbg!($e) } }\nfn main() { show!(1); }", "").says(WARNING);
}

#[test]
fn a_dbg_in_unused_code_is_not_warned_of() {
    bundled("fn spare() { dbg!(1); }\nfn main() {}", "").never_says(WARNING);
}

#[test]
fn a_dbg_for_debug_builds_is_not_warned_of() {
    let code = "macro_rules! show { ($e:expr) => { #[cfg(debug_assertions)] dbg!($e); } }
        fn main() { show!(1); if cfg!(debug_assertions) { dbg!(2); } }";
    bundled(code, "").never_says(WARNING);
}

#[test]
fn a_dbg_that_the_judges_flag_turns_off_is_not_warned_of() {
    bundled("fn main() { #[cfg(not(ONLINE_JUDGE))] dbg!(1); }", "--judge codeforces").never_says(WARNING);
}

#[test]
fn a_users_own_macro_called_dbg_is_not_warned_of() {
    bundled("macro_rules! dbg { ($e:expr) => {} }\nfn main() { dbg!(1); }", "").never_says(WARNING);
}
