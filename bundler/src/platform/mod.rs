//! The conventions of Linux, Windows and macOS, for this machine and for a judge's. The calls that start and stop
//! programs are in `process`.

pub mod linker;
pub mod paths;
pub mod shell;
pub mod system;
