//! Ctrl-C and its kin as a flag, so that children and scratch files are cleaned up on the way out.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, LazyLock};

use crate::diagnostic::{Result, fault};

/// Signals belong to the whole process.
pub(super) static INTERRUPTED: LazyLock<Arc<AtomicBool>> = LazyLock::new(Arc::default);

pub fn catch_interrupts() -> Result<()> {
    Ok(super::system::raise_flag_on_interrupt()?)
}

pub fn interrupted() -> bool {
    INTERRUPTED.load(Ordering::Relaxed)
}

pub(super) fn check() -> Result<()> {
    if interrupted() { Err(fault!("interrupted")) } else { Ok(()) }
}
