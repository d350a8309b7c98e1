//! What Cargo and rustc are asked: the crates, their builds, the output of procedural macros, and programs.

pub mod builds;
pub mod cargo;
pub mod executable;
pub mod graph;
pub mod messages;
pub mod mirror;
pub mod procedural;
pub mod provided;
pub mod target;
pub mod wrapper;
