//! Process control on Linux, macOS and other Unix systems: resource limits, process groups, signals and polling.

mod group;
mod launcher;
mod limits;
mod observe;
mod protocol;
mod running;
mod streams;

use std::io;
use std::path::Path;
use std::process::{Child, Command};

pub use group::{ProcessGroup, ProcessTree, in_new_process_group};
pub use launcher::run_as_launcher;
pub use limits::{ceilings, refused_limits};
pub use running::Running;
use signal_hook::consts::{SIGHUP, SIGINT, SIGQUIT, SIGTERM};
pub use streams::{OutputPipe, step};

use super::interrupts::INTERRUPTED;
use super::{CrashKind, Ending};

pub type Handle = std::os::fd::OwnedFd;

pub const NULL_DEVICE: &str = "/dev/null";
pub const TERMINAL_DEVICE: &str = "/dev/tty";

pub fn raise_flag_on_interrupt() -> io::Result<()> {
    for signal in [SIGINT, SIGTERM, SIGHUP, SIGQUIT] {
        signal_hook::flag::register(signal, INTERRUPTED.clone())?;
    }
    Ok(())
}

/// The counterpart of the Windows guard that makes child processes die with the tool. It does nothing, because on Unix
/// each program under limits is started by a launcher process, which kills it when the tool dies.
pub struct Supervision;

impl Supervision {
    pub fn begin() -> Self {
        Self
    }
}

pub fn spawn(command: &mut Command) -> io::Result<Child> {
    command.spawn()
}

/// Returns how many bytes this user may still write to the disk that holds `folder`, or `None` if the folder does not
/// exist or its disk reports no size.
pub fn free_bytes(folder: &Path) -> Option<u64> {
    let disk = rustix::fs::statvfs(folder).ok().filter(|disk| disk.f_blocks > 0)?;
    let is_out_of_inodes = disk.f_files > 0 && disk.f_favail == 0;
    Some(if is_out_of_inodes { 0 } else { disk.f_bavail.saturating_mul(disk.f_frsize) })
}

/// Undoes the system's translation of line ends in a program's output. Unix translates nothing.
pub fn as_written(text: Vec<u8>) -> Vec<u8> {
    text
}

/// Returns `ending` unchanged. Only Windows has to detect a stack overflow from stderr, because Wine loses its exit
/// code.
pub fn corrected_ending(ending: Ending, _stderr: &str) -> Ending {
    ending
}

pub fn name_of(death: CrashKind) -> String {
    let name = match death {
        CrashKind::BadAccess | CrashKind::StackOverflow => "SIGSEGV (a bad memory access, or a stack overflow)",
        CrashKind::Abort => "SIGABRT",
        CrashKind::Arithmetic => "SIGFPE (a division by zero)",
        CrashKind::BadInstruction => "SIGILL",
        CrashKind::Breakpoint => "SIGTRAP",
        CrashKind::BusError => "SIGBUS",
        CrashKind::FromOutside => "SIGKILL",
        CrashKind::Other(number) => return format!("signal {number}"),
    };
    name.into()
}
