//! Asks the compiler about a finished bundle: whether it compiles, and whether it is the program that Cargo builds.

mod caveats;
pub mod check;
pub mod debugging;
mod difference;
mod edition_copy;
pub mod editions;
mod examiner;
pub mod file;
mod inactive;
mod ir;
pub mod local;
pub mod portability;
mod probe;
mod proof;
mod reference;

pub use difference::Difference;
pub use examiner::{Attempt, Examiner, Outlook};
pub use proof::{Proof, prepare_proof};

use crate::diagnostic::{Result, fault};

/// The limit on the size of one crate's LLVM IR. A contest solution has a few megabytes, unless it has a huge constant.
const MAX_IR_BYTES: u64 = 512 << 20;

/// The file name under which a bundle is compiled. It is distinctive, so that strings which contain it can be
/// recognised in the IR.
const BUNDLE_FILE: &str = "cargo-arena-bundle.rs";

fn read_ir(path: &std::path::Path) -> Result<String> {
    if fs_err::metadata(path)?.len() > MAX_IR_BYTES {
        return Err(fault!("the compiler's account of a crate is over the limit of {} MiB", MAX_IR_BYTES >> 20));
    }
    Ok(fs_err::read_to_string(path)?)
}
