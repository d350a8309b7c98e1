//! `cargo arena`: packs a contest solution into the files that a judge takes, and shows that they agree.
//!
//! Each module may use only those declared after it.

mod cli;

mod listen;
mod pack;
mod scaffold;
mod watch;

mod diff;

mod port;

mod cpp;
mod rust;

mod project;

mod judge;
mod problem;

mod cache;
mod personal;
mod toolchain;

mod process;

mod files;
mod origins;

mod reads;

mod diagnostic;

mod linker;
mod paths;
mod shell;
mod symbols;
mod system;
mod text;
mod wording;

use std::process::ExitCode;

/// Tokens and test inputs are millions of small allocations.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> ExitCode {
    process::run_as_launcher().or_else(rust::run_as_wrapper).unwrap_or_else(cli::run)
}

/// Property tests try the same cases on every run.
#[cfg(test)]
fn seeded_cases() -> proptest::test_runner::Config {
    let rng_seed = proptest::test_runner::RngSeed::Fixed(2012);
    proptest::test_runner::Config { cases: 600, rng_seed, failure_persistence: None, ..Default::default() }
}
