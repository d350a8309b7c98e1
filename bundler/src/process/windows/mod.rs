//! Process control on Windows: job objects, exception codes, and a reader thread for each pipe.

mod endings;
mod group;
mod job;
mod running;
mod streams;
mod supervision;

use std::os::windows::ffi::OsStrExt;
use std::path::Path;
use std::process::{Child, Command, ExitCode};
use std::ptr::null_mut;
use std::sync::atomic::Ordering;
use std::time::Duration;
use std::{io, thread};

pub use endings::{corrected_ending, name_of};
pub use group::{ProcessGroup, ProcessTree, in_new_process_group};
pub use running::Running;
pub use streams::{OutputPipe, as_written, step};
pub use supervision::Supervision;
use windows_sys::Win32::Foundation::{ERROR_INTERNAL_ERROR, ERROR_SHARING_VIOLATION, TRUE};
use windows_sys::Win32::Storage::FileSystem::GetDiskFreeSpaceExW;
use windows_sys::Win32::System::Console::SetConsoleCtrlHandler;
use windows_sys::core::BOOL;

use super::Ceilings;
use super::interrupts::INTERRUPTED;

pub type Handle = std::os::windows::io::OwnedHandle;

pub const NULL_DEVICE: &str = "NUL";
pub const TERMINAL_DEVICE: &str = "CONOUT$";

/// Makes Ctrl-C and Ctrl-Break set the interrupt flag. Closing the console still kills this process.
pub fn raise_flag_on_interrupt() -> io::Result<()> {
    extern "system" fn handler(_event: u32) -> BOOL {
        INTERRUPTED.store(true, Ordering::Relaxed);
        TRUE
    }
    // SAFETY: the console handler lives as long as the process, and is safe to run on any thread.
    if unsafe { SetConsoleCtrlHandler(Some(handler), TRUE) } == 0 { Err(io::Error::last_os_error()) } else { Ok(()) }
}

/// Starts a process, and retries after a transient failure: a virus scanner holds a new executable open for a moment,
/// and Wine fails about one start in some thousands.
pub fn spawn(command: &mut Command) -> io::Result<Child> {
    let passing = [ERROR_SHARING_VIOLATION, ERROR_INTERNAL_ERROR].map(|code| Some(code as i32));
    for milliseconds in [10, 100, 1000] {
        match command.spawn() {
            Err(error) if passing.contains(&error.raw_os_error()) => thread::sleep(Duration::from_millis(milliseconds)),
            spawned => return spawned,
        }
    }
    command.spawn()
}

/// Returns no ceilings, because Windows has no hard resource limits.
pub fn ceilings() -> Ceilings {
    Ceilings::default()
}

/// Returns no notes: on Windows, a limit that cannot be set is an error when the program starts.
pub fn refused_limits() -> Vec<String> {
    Vec::new()
}

/// Returns `None`, because Windows needs no launcher process: a child shares no pages with its parent, so the tool
/// starts programs itself.
pub fn run_as_launcher() -> Option<ExitCode> {
    None
}

/// Returns how many bytes this user may still write to the disk that holds `folder`, or `None` if the folder does not
/// exist or its disk reports no size.
pub fn free_bytes(folder: &Path) -> Option<u64> {
    let name: Vec<u16> = folder.as_os_str().encode_wide().chain([0]).collect();
    let (mut free, mut total) = (0, 0);
    // SAFETY: the folder's name is null-terminated, and the last out-pointer of `GetDiskFreeSpaceExW` may be null.
    let succeeded = unsafe { GetDiskFreeSpaceExW(name.as_ptr(), &mut free, &mut total, null_mut()) } != 0;
    (succeeded && total > 0).then_some(free)
}
