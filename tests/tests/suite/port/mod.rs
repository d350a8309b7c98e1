//! Tests of `port`. Most are a few lines of Rust, whose C++ translation must print what the Rust does.

mod cells;
mod checks;
mod closures;
mod collections;
mod commands;
mod constructs;
mod control;
mod crates;
mod drops;
mod dynamic;
// The random programs are run with GNU's `timeout` and GCC's address sanitizer.
#[cfg(target_os = "linux")]
mod generated;
mod iterators;
mod names;
mod numbers;
mod order;
mod ownership;
mod patterns;
mod pointers;
mod random;
mod records;
mod refusals;
mod resuming;
mod streams;
mod style;
mod tables;
mod text;

use arena_tests::{CPP_CHECKS, Project};

/// The imports and the `show!` macro that start every test program. They have no line break, so that the program's
/// lines keep their numbers.
const PRELUDE: &str = "#![allow(unused, deprecated)] use std::{cmp::*, collections::*}; \
    macro_rules! show { ($($value:expr),*) => {{ $(print!(\"{:?} \", $value);)* println!(); }} } ";

const RUSTC: &str = "rustc --edition 2024 -Cdebug-assertions=off -Coverflow-checks=on";
const GXX: &str = "g++ -std=c++17 -W -Wall -Wno-sign-compare -Wno-type-limits -Werror -D_GLIBCXX_ASSERTIONS";

fn strict_gxx() -> String {
    format!("{GXX} {CPP_CHECKS}")
}

fn package(program: &str) -> Project {
    Project::new(&format!("//- crate main 2024\n{PRELUDE}{program}"))
}

/// Checks that the translation compiles without warnings, and has the Rust's output and exit status. Returns it.
#[track_caller]
fn check_program(program: &str, input: &str) -> String {
    check_with(&strict_gxx(), program, input)
}

#[track_caller]
fn check_with(compiler: &str, program: &str, input: &str) -> String {
    let project = package(program);
    let rust = project.judge(RUSTC, &project.read("src/main.rs"), input);
    assert!(!rust.stdout.is_empty() && !rust.stderr.contains("panicked"), "{rust:?}");
    let derived = project.arena("port --no-check").ok().stdout.clone();
    let cpp = project.judge(compiler, &derived, input);
    assert_eq!((cpp.status, &cpp.stdout), (rust.status, &rust.stdout), "{derived}{}", cpp.stderr);
    derived
}

/// Checks the body of a `main` as [`check_program`] does, with no input.
#[track_caller]
fn check(body: &str) -> String {
    check_program(&format!("fn main() {{ {body} }}"), "")
}
