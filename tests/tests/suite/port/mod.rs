//! `port`. Most tests are a few lines of Rust, whose translation must print what they do.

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
// The generator needs GNU's `timeout` and GCC's address sanitizer.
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

use arena_tests::Project;

/// It is one line, so that the lines of a program keep their numbers.
const PRELUDE: &str = "#![allow(unused, deprecated)] use std::{cmp::*, collections::*}; \
    macro_rules! show { ($($value:expr),*) => {{ $(print!(\"{:?} \", $value);)* println!(); }} } ";

const RUSTC: &str = "rustc --edition 2024 -Cdebug-assertions=off -Coverflow-checks=on";
const GXX: &str = "g++ -std=c++17 -W -Wall -Wno-sign-compare -Wno-type-limits -Werror -D_GLIBCXX_ASSERTIONS";

fn strict_gxx() -> String {
    format!("{GXX} {}", arena_tests::CPP_CHECKS)
}

fn package(program: &str) -> Project {
    Project::new(&format!("//- crate main 2024\n{PRELUDE}{program}"))
}

/// Checks that the translation compiles cleanly, and prints and returns what the Rust does. Gives the translation.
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

/// The same, for the body of `main`.
#[track_caller]
fn check(body: &str) -> String {
    check_program(&format!("fn main() {{ {body} }}"), "")
}
