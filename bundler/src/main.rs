//! `cargo arena`: packs a contest solution into the files that a judge takes, and shows that they agree.
//!
//! The modules are declared in layers, top layer first, and a module may use only the layers declared after its own.
//! `docs/architecture.md` lists the same layers, and a test checks the imports against them.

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

/// mimalloc replaces the system allocator because tokens and test inputs are millions of small allocations.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> ExitCode {
    process::run_as_launcher().or_else(rust::run_as_wrapper).unwrap_or_else(cli::run)
}

/// Returns a proptest configuration with a fixed seed, so that property tests try the same cases on every run.
#[cfg(test)]
fn seeded_cases() -> proptest::test_runner::Config {
    let rng_seed = proptest::test_runner::RngSeed::Fixed(2012);
    proptest::test_runner::Config { cases: 600, rng_seed, failure_persistence: None, ..Default::default() }
}
