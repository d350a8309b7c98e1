//! Process-wide settings that make the tool's descendants die with it, and keep their crashes from opening dialogs.

use std::mem::ManuallyDrop;

use windows_sys::Win32::System::Diagnostics::Debug::{SEM_FAILCRITICALERRORS, SEM_NOGPFAULTERRORBOX, SetErrorMode};
use windows_sys::Win32::UI::WindowsAndMessaging::GetDesktopWindow;

use super::job::JobObject;

/// A guard that kills all the tool's descendants if the tool dies before dropping it. That covers the compilers, and a
/// program that has been created but is not yet in its own job object.
pub struct Supervision(Option<ManuallyDrop<JobObject>>);

impl Supervision {
    pub fn begin() -> Self {
        // SAFETY: neither `SetErrorMode` nor `GetDesktopWindow` takes a pointer.
        unsafe {
            // Child processes inherit the error mode, so that neither a crash nor a missing DLL opens a dialog.
            SetErrorMode(SEM_FAILCRITICALERRORS | SEM_NOGPFAULTERRORBOX);
            // Wine starts a desktop process for the first program that asks for one, so the tool asks first. If a
            // linker asked, the desktop would inherit its output pipe, and rustc would wait for ever for that to close.
            GetDesktopWindow();
        }
        // Closing the job's handle may kill every process in the job, including this one, so it is left for the system
        // to close. If the job cannot be created, everything else still works.
        Self(JobObject::around_this_process().ok().map(ManuallyDrop::new))
    }
}

impl Drop for Supervision {
    fn drop(&mut self) {
        if let Some(job) = &self.0 {
            job.release();
        }
    }
}
