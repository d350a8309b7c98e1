//! `cargo arena`: packs a contest solution into the files that a judge takes, and shows that they agree.
//!
//! The modules are declared in layers, from the top. Each uses only the layers after its own, as the table in
//! `docs/architecture.md` has them. A test holds the code to that table.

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

mod host;

mod process;

mod files;

mod diagnostic;

mod platform;
mod text;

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
