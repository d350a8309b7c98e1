//! Turns Ctrl-C and other termination signals into a flag, so that child processes and scratch files are cleaned up on
//! the way out.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, LazyLock};

use crate::diagnostic::{Result, fault};

/// Whether a termination signal has arrived. The flag is a global because signals go to the whole process.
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
