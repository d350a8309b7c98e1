//! A job object, which holds a process and all that it starts.

use std::io;
use std::os::windows::io::{AsRawHandle, FromRawHandle, OwnedHandle};
use std::os::windows::process::CommandExt;
use std::process::{Child, Command};
use std::ptr::{null, null_mut};
use std::time::Duration;

use windows_sys::Win32::Foundation::{HANDLE, NTSTATUS, STATUS_CONTROL_C_EXIT};
use windows_sys::Win32::System::JobObjects::{
    AssignProcessToJobObject, CreateJobObjectW, JOB_OBJECT_LIMIT, JOB_OBJECT_LIMIT_DIE_ON_UNHANDLED_EXCEPTION,
    JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE, JOB_OBJECT_LIMIT_PROCESS_MEMORY, JOBOBJECT_BASIC_ACCOUNTING_INFORMATION,
    JOBOBJECT_EXTENDED_LIMIT_INFORMATION, JobObjectBasicAccountingInformation, JobObjectExtendedLimitInformation,
    QueryInformationJobObject, SetInformationJobObject, TerminateJobObject,
};
use windows_sys::Win32::System::Threading::{CREATE_NEW_PROCESS_GROUP, CREATE_SUSPENDED, GetCurrentProcess};

// `Child` keeps its first thread to itself, and the documented way to find it lists every thread on the machine.
#[link(name = "ntdll", kind = "raw-dylib")]
unsafe extern "system" {
    fn NtResumeProcess(process: HANDLE) -> NTSTATUS;
}

/// Whether Ctrl-C reaches a process.
#[derive(Clone, Copy, PartialEq)]
pub enum CtrlC {
    Shared,
    Ignored,
}

/// The system ends its processes when it is dropped, or when this process dies.
pub struct Job(OwnedHandle);

impl Job {
    /// No process in it can commit more than `memory`.
    pub fn new(memory: Option<u64>) -> io::Result<Self> {
        // SAFETY: both arguments are optional.
        let handle = unsafe { CreateJobObjectW(null(), null()) };
        check(!handle.is_null())?;
        // SAFETY: the handle is new, and ours.
        let job = Self(unsafe { OwnedHandle::from_raw_handle(handle) });
        // The second flag keeps a crash from opening a dialog.
        job.set_limits(JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE | JOB_OBJECT_LIMIT_DIE_ON_UNHANDLED_EXCEPTION, memory)?;
        Ok(job)
    }

    pub fn around_this_process() -> io::Result<Self> {
        let job = Self::new(None)?;
        // SAFETY: the job's handle is open, and a process's own always is.
        check(unsafe { AssignProcessToJobObject(job.0.as_raw_handle(), GetCurrentProcess()) } != 0)?;
        Ok(job)
    }

    fn set_limits(&self, flags: JOB_OBJECT_LIMIT, memory: Option<u64>) -> io::Result<()> {
        let mut limits = JOBOBJECT_EXTENDED_LIMIT_INFORMATION::default();
        limits.BasicLimitInformation.LimitFlags = flags;
        if let Some(bytes) = memory {
            limits.BasicLimitInformation.LimitFlags |= JOB_OBJECT_LIMIT_PROCESS_MEMORY;
            limits.ProcessMemoryLimit = bytes.try_into().unwrap_or(usize::MAX);
        }
        let (class, size) = (JobObjectExtendedLimitInformation, size_of_val(&limits) as u32);
        // SAFETY: the record is of the class and the size that are given.
        check(unsafe { SetInformationJobObject(self.0.as_raw_handle(), class, (&raw const limits).cast(), size) } != 0)
    }

    /// The process waits until it is in the job, so that none of its children escapes.
    pub fn spawn(&self, command: &mut Command, ctrl_c: CtrlC) -> io::Result<Child> {
        let group = if ctrl_c == CtrlC::Ignored { CREATE_NEW_PROCESS_GROUP } else { 0 };
        let mut child = super::spawn(command.creation_flags(CREATE_SUSPENDED | group))?;
        if let Err(error) = self.admit(&child) {
            child.kill()?;
            return Err(error);
        }
        Ok(child)
    }

    fn admit(&self, suspended: &Child) -> io::Result<()> {
        // SAFETY: both handles are open.
        check(unsafe { AssignProcessToJobObject(self.0.as_raw_handle(), suspended.as_raw_handle()) } != 0)?;
        // SAFETY: the handle is open.
        match unsafe { NtResumeProcess(suspended.as_raw_handle()) } {
            0.. => Ok(()),
            status => Err(io::Error::other(format!("it could not be resumed ({status:#X})"))),
        }
    }

    pub fn kill(&self) {
        // SAFETY: the handle is open. If this fails, closing the job still ends its processes.
        unsafe { TerminateJobObject(self.0.as_raw_handle(), STATUS_CONTROL_C_EXIT as u32) };
    }

    /// Lets its processes outlive it, as a compiler's server means to.
    pub fn release(&self) {
        // If this fails, the next build only has to start the server again.
        let _ = self.set_limits(0, None);
    }

    /// That of all its processes, living or dead. Wine keeps no such account.
    pub fn processor_time(&self) -> Option<Duration> {
        let mut totals = JOBOBJECT_BASIC_ACCOUNTING_INFORMATION::default();
        let (class, size) = (JobObjectBasicAccountingInformation, size_of_val(&totals) as u32);
        // SAFETY: the record is of the class and the size that are given. If this fails, it stays zero.
        unsafe { QueryInformationJobObject(self.0.as_raw_handle(), class, (&raw mut totals).cast(), size, null_mut()) };
        // The time of a short run may well be zero, but no process starts without a page fault.
        let time = Duration::from_nanos((totals.TotalUserTime + totals.TotalKernelTime) as u64 * 100);
        (totals.TotalPageFaultCount > 0).then_some(time)
    }
}

fn check(succeeded: bool) -> io::Result<()> {
    if succeeded { Ok(()) } else { Err(io::Error::last_os_error()) }
}
