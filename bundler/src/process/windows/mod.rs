//! Windows: job objects, exception codes, and a thread for each pipe.

mod endings;
mod group;
mod job;
mod running;
mod streams;

use std::ffi::c_int;
use std::os::windows::ffi::OsStrExt;
use std::path::Path;
use std::process::ExitCode;
use std::ptr::null_mut;

pub use endings::{ending_with, name_of};
pub use group::{Family, Group, set_apart};
pub use running::Running;
use signal_hook::consts::{SIGBREAK, SIGINT};
pub use streams::{Stream, as_written, step};
use windows_sys::Win32::Storage::FileSystem::GetDiskFreeSpaceExW;
use windows_sys::Win32::System::Diagnostics::Debug::{SEM_FAILCRITICALERRORS, SEM_NOGPFAULTERRORBOX, SetErrorMode};
use windows_sys::Win32::UI::WindowsAndMessaging::GetDesktopWindow;

use super::Ceilings;

pub type Handle = std::os::windows::io::OwnedHandle;

pub const NULL_DEVICE: &str = "NUL";
pub const TERMINAL_DEVICE: &str = "CONOUT$";
pub const INTERRUPTS: [c_int; 2] = [SIGINT, SIGBREAK];

/// Call it before any other program is started.
pub fn prepare() {
    // SAFETY: neither takes a pointer.
    unsafe {
        // Children inherit this mode, so that neither a crash nor a missing DLL opens a dialog.
        SetErrorMode(SEM_FAILCRITICALERRORS | SEM_NOGPFAULTERRORBOX);
        // Wine starts a desktop for the first program that asks. If that is a linker, the desktop inherits its output,
        // and rustc waits for the end of that for ever.
        GetDesktopWindow();
    }
}

/// Windows has no hard limits.
pub fn ceilings() -> Ceilings {
    Ceilings::default()
}

/// A job that cannot be set up is an error.
pub fn refused_limits() -> Vec<String> {
    Vec::new()
}

/// A program shares no pages with its parent, so the tool starts it itself.
pub fn run_as_launcher() -> Option<ExitCode> {
    None
}

/// What this user may still write to the disk that holds `folder`, if the folder exists and its disk has a size.
pub fn free_bytes(folder: &Path) -> Option<u64> {
    let name: Vec<u16> = folder.as_os_str().encode_wide().chain([0]).collect();
    let (mut free, mut total) = (0, 0);
    // SAFETY: the name ends in a zero, and the last result is optional.
    let succeeded = unsafe { GetDiskFreeSpaceExW(name.as_ptr(), &mut free, &mut total, null_mut()) } != 0;
    (succeeded && total > 0).then_some(free)
}
