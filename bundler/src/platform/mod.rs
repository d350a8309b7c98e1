//! How Linux, Windows and macOS differ in paths, shells and linkers, on this machine and on a judge's. The system calls
//! that start and stop programs are in `process`.

pub mod linker;
pub mod paths;
pub mod shell;
pub mod system;
