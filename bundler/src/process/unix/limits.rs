//! Sets resource limits on a child process, reads the hard limits, and records which limits the system refused.

use std::io::{self, PipeWriter};
use std::sync::{Mutex, PoisonError};

use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};
use serde::{Deserialize, Serialize};

use crate::process::{Ceilings, Confinement};

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum Limit {
    CoreDump,
    FileSize,
    Stack,
    AddressSpace,
}

/// The resource limits that are set on this system. macOS has no working limit on address space, and caps the stack
/// limit near 64 MB. There, memory use is polled instead, and the linker sets the stack size.
pub const SET_HERE: &[Limit] = if cfg!(target_os = "macos") {
    &[Limit::CoreDump, Limit::FileSize]
} else {
    &[Limit::CoreDump, Limit::FileSize, Limit::Stack, Limit::AddressSpace]
};

/// The resource limits that the system has refused to set for any program so far.
static REFUSED: Mutex<Vec<Limit>> = Mutex::new(Vec::new());

impl Limit {
    fn resource(self) -> Resource {
        match self {
            Self::CoreDump => Resource::Core,
            Self::FileSize => Resource::Fsize,
            Self::Stack => Resource::Stack,
            Self::AddressSpace => Resource::As,
        }
    }

    fn bytes(self, limits: Confinement) -> Option<u64> {
        match self {
            Self::CoreDump => Some(0),
            Self::FileSize => limits.file_size,
            Self::Stack => limits.stack,
            Self::AddressSpace => limits.address_space,
        }
    }
}

pub fn ceilings() -> Ceilings {
    let hard = |limit: Limit| getrlimit(limit.resource()).maximum.filter(|_| SET_HERE.contains(&limit));
    Ceilings { address_space: hard(Limit::AddressSpace), stack: hard(Limit::Stack) }
}

/// Sets the resource limits of the current process. It runs in the child, between fork and exec. If the system refuses
/// a limit, the program still runs, and the limit's number is written to `refusals` as one byte.
pub fn apply(limits: Confinement, refusals: &PipeWriter) -> io::Result<()> {
    for &limit in SET_HERE {
        let Some(bytes) = limit.bytes(limits) else { continue };
        let maximum = getrlimit(limit.resource()).maximum;
        let current = Some(bytes.min(maximum.unwrap_or(bytes)));
        if setrlimit(limit.resource(), Rlimit { current, maximum }).is_err() {
            rustix::io::write(refusals, &[limit as u8])?;
        }
    }
    Ok(())
}

/// Decodes the bytes that [`apply`] wrote into the list of limits that the system refused.
pub fn decode_refusals(refusals: &[u8]) -> Vec<Limit> {
    SET_HERE.iter().copied().filter(|&limit| refusals.contains(&(limit as u8))).collect()
}

pub fn note_refusals(limits: &[Limit]) {
    let mut refused = REFUSED.lock().unwrap_or_else(PoisonError::into_inner);
    for limit in limits {
        if !refused.contains(limit) {
            refused.push(*limit);
        }
    }
}

/// Returns a note for the user on each resource limit that the system refused to set.
pub fn refused_limits() -> Vec<String> {
    let refused = REFUSED.lock().unwrap_or_else(PoisonError::into_inner);
    let what_follows = |limit: &Limit| match limit {
        Limit::CoreDump => "core dumps, so a crash may leave one",
        Limit::FileSize => "the size of files, so only the time limit ends a flood",
        Limit::Stack => "the stack, so programs had this shell's (`ulimit -s`) and not the problem's",
        Limit::AddressSpace => "address space, so only the memory that programs touched was held to the limit",
    };
    refused.iter().map(|limit| format!("this system refused to set the limit on {}", what_follows(limit))).collect()
}
