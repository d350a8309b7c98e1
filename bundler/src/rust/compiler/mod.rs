//! Runs Cargo and rustc, to list a project's crates, build them, expand procedural macros and compile executables.

pub mod builds;
pub mod cargo;
pub mod executable;
pub mod graph;
mod macro_entry;
pub mod messages;
pub mod mirror;
pub mod procedural;
pub mod provided;
pub mod target;
pub mod wrapper;
