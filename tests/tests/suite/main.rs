//! End-to-end tests. They are one binary, so that the tool is built once.

mod bundle_errors;
mod cargo;
mod comments;
mod cpp;
mod diff_problems;
mod diff_verdicts;
mod editions;
mod fitting;
mod judges;
mod linking;
mod macros;
mod meaning;
mod mutation;
mod new;
mod procedural;
mod proof;
mod reach;
mod shaking;
mod smallest;
mod targets;
mod verify;
mod why;
mod xor_game;
