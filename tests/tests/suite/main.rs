//! End-to-end tests. They are one binary, so that the tool is built once.

mod bundle_errors;
mod cpp;
mod diff_problems;
mod diff_verdicts;
mod editions;
mod judges;
mod linking;
mod macros;
mod new;
mod procedural;
mod shaking;
mod xor_game;
