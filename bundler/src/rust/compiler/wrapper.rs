//! Lets today's Cargo build with a judge's older rustc. Cargo passes `--check-cfg`, which is new in Rust 1.80, so it
//! is told to call this tool as its wrapper, and the tool takes the flag out.

use std::process::{Command, ExitCode};

use crate::diagnostic::Result;
use crate::host::toolchain::Rustc;

const MARKER: &str = "CARGO_ARENA_WRAPS_RUSTC";

pub fn use_older(cargo: &mut Command, rustc: &Rustc) -> Result<()> {
    cargo.env("RUSTC", rustc.program()).env("RUSTC_WRAPPER", std::env::current_exe()?).env(MARKER, "1");
    Ok(())
}

/// If Cargo started this process as its `RUSTC_WRAPPER`, runs rustc without `--check-cfg` and returns the exit code.
pub fn run_as_wrapper() -> Option<ExitCode> {
    std::env::var_os(MARKER)?;
    let mut arguments = std::env::args_os().skip(1);
    let mut rustc = Command::new(arguments.next()?);
    while let Some(argument) = arguments.next() {
        if argument == "--check-cfg" {
            arguments.next();
        } else {
            rustc.arg(argument);
        }
    }
    let succeeded = rustc.status().is_ok_and(|status| status.success());
    Some(if succeeded { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}
