//! What this process sets up for all that it will start.

use std::mem::ManuallyDrop;

use windows_sys::Win32::System::Diagnostics::Debug::{SEM_FAILCRITICALERRORS, SEM_NOGPFAULTERRORBOX, SetErrorMode};
use windows_sys::Win32::UI::WindowsAndMessaging::GetDesktopWindow;

use super::job::Job;

/// If this process dies before it drops this, all its descendants die too. That covers the compilers, and a program
/// that has been made and is not yet in its own job.
pub struct Supervision(Option<ManuallyDrop<Job>>);

impl Supervision {
    pub fn begin() -> Self {
        // SAFETY: neither takes a pointer.
        unsafe {
            // Children inherit this mode, so that neither a crash nor a missing DLL opens a dialog.
            SetErrorMode(SEM_FAILCRITICALERRORS | SEM_NOGPFAULTERRORBOX);
            // Wine starts a desktop for the first program that asks. If that is a linker, the desktop inherits its
            // output, and rustc waits for the end of that for ever.
            GetDesktopWindow();
        }
        // Only the system closes the job, since closing it could end this process. Without it, all else still works.
        Self(Job::around_this_process().ok().map(ManuallyDrop::new))
    }
}

impl Drop for Supervision {
    fn drop(&mut self) {
        if let Some(job) = &self.0 {
            job.release();
        }
    }
}
