//! Wraps a Windows job object, which groups a process with all its descendants.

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

// The undocumented `NtResumeProcess` resumes a suspended child. `Child` does not expose its main thread, and the
// documented way to find that thread lists every thread on the machine.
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

/// A Windows job object. The system kills its processes when this value is dropped, or when the tool dies.
pub struct JobObject(OwnedHandle);

impl JobObject {
    /// Creates a job object in which no process can commit more than `memory` bytes.
    pub fn new(memory: Option<u64>) -> io::Result<Self> {
        // SAFETY: `CreateJobObjectW` accepts null for both its security attributes and its name.
        let handle = unsafe { CreateJobObjectW(null(), null()) };
        check(!handle.is_null())?;
        // SAFETY: the job handle was just created, and nothing else owns it.
        let job = Self(unsafe { OwnedHandle::from_raw_handle(handle) });
        // `DIE_ON_UNHANDLED_EXCEPTION` keeps a crash from opening a dialog.
        job.set_limits(JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE | JOB_OBJECT_LIMIT_DIE_ON_UNHANDLED_EXCEPTION, memory)?;
        Ok(job)
    }

    pub fn around_this_process() -> io::Result<Self> {
        let job = Self::new(None)?;
        // SAFETY: the job handle is open, and the current process's pseudo-handle is always valid.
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
        // SAFETY: the struct passed to `SetInformationJobObject` matches the information class and the size.
        check(unsafe { SetInformationJobObject(self.0.as_raw_handle(), class, (&raw const limits).cast(), size) } != 0)
    }

    /// Starts a process in the job. It is suspended until it has been assigned, so that none of its children escapes.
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
        // SAFETY: the job handle and the child's process handle are both open.
        check(unsafe { AssignProcessToJobObject(self.0.as_raw_handle(), suspended.as_raw_handle()) } != 0)?;
        // SAFETY: the child's process handle is open.
        match unsafe { NtResumeProcess(suspended.as_raw_handle()) } {
            0.. => Ok(()),
            status => Err(io::Error::other(format!("it could not be resumed ({status:#X})"))),
        }
    }

    pub fn kill(&self) {
        // SAFETY: the job handle is open. If termination fails, closing the job still kills its processes.
        unsafe { TerminateJobObject(self.0.as_raw_handle(), STATUS_CONTROL_C_EXIT as u32) };
    }

    /// Lets the job's processes outlive the job, as a compiler's background server expects to.
    pub fn release(&self) {
        // Clearing the limits turns off kill-on-close. If that fails, the compiler's server is killed with the job, and
        // the next build starts it again.
        let _ = self.set_limits(0, None);
    }

    /// Returns the total processor time of the job's processes, running or exited. Returns `None` under Wine, which
    /// does no such accounting.
    pub fn processor_time(&self) -> Option<Duration> {
        let mut totals = JOBOBJECT_BASIC_ACCOUNTING_INFORMATION::default();
        let (class, size) = (JobObjectBasicAccountingInformation, size_of_val(&totals) as u32);
        // SAFETY: the struct passed to the query matches the information class and the size. On failure it stays zero.
        unsafe { QueryInformationJobObject(self.0.as_raw_handle(), class, (&raw mut totals).cast(), size, null_mut()) };
        // Zero page faults show that the system does no accounting: a short run may well take zero time, but no process
        // starts without a page fault.
        let time = Duration::from_nanos((totals.TotalUserTime + totals.TotalKernelTime) as u64 * 100);
        (totals.TotalPageFaultCount > 0).then_some(time)
    }
}

fn check(succeeded: bool) -> io::Result<()> {
    if succeeded { Ok(()) } else { Err(io::Error::last_os_error()) }
}
