//! Runs a program under limits, in a job object of its own.

use std::io;
use std::os::windows::io::{AsHandle, AsRawHandle};
use std::path::{Path, PathBuf};
use std::process::{Command, ExitStatus};
use std::sync::mpsc::{self, Receiver};
use std::time::{Duration, Instant};

use windows_sys::Win32::System::ProcessStatus::{K32GetProcessMemoryInfo, PROCESS_MEMORY_COUNTERS};

use super::job::{CtrlC, JobObject};
use super::{Handle, endings};
use crate::diagnostic::{Result, fault};
use crate::files;
use crate::process::launch::{Activity, ExitReport, LaunchSpec, cannot_start};
use crate::process::{Confinement, Ending, detach};

/// How often a running program's memory is measured. Polling is needed because Wine does not enforce a job's memory
/// limit, and forgets the peak of a process that has exited.
pub const MEASURING_INTERVAL: Duration = Duration::from_millis(2);
/// How often the sizes of a running program's files are checked. Windows has no limit on file size to set.
const FILE_INTERVAL: Duration = Duration::from_millis(50);

/// A program's exit status, and how long it ran.
type Exit = (io::Result<ExitStatus>, Duration);

/// A program that was started under limits. Dropping this value kills the program if it has not ended.
pub struct Running {
    job: JobObject,
    process: Handle,
    limits: Confinement,
    folder: Option<PathBuf>,
    exit: Receiver<Exit>,
    report: Option<ExitReport>,
    peak_memory: u64,
    last_measured: Instant,
    last_listed: Instant,
    /// The program's processor time at the last check for a deadlock.
    time_used: Option<Duration>,
}

impl Running {
    /// Starts a program under limits. The calling thread is unparked when the program ends.
    pub fn start(command: &Command, [stdin, stdout, stderr]: [Handle; 3], limits: Confinement) -> Result<Self> {
        let (launch, job) = (LaunchSpec::of(command, limits), JobObject::new(limits.address_space)?);
        let spawned = job.spawn(launch.command().stdin(stdin).stdout(stdout).stderr(stderr), CtrlC::Ignored);
        let mut child = spawned.map_err(|error| cannot_start(command, error))?;
        // The clock starts after the spawn, because a virus scanner may delay the creation of a process by seconds.
        let started = Instant::now();
        let process = child.as_handle().try_clone_to_owned()?;
        let ((sender, exit), owner) = (mpsc::channel(), std::thread::current());
        detach(move || {
            let _ = sender.send((child.wait(), started.elapsed()));
            owner.unpark();
        })?;
        Ok(Self {
            job,
            process,
            limits,
            folder: launch.folder.map(Into::into),
            exit,
            report: None,
            peak_memory: 0,
            last_measured: started,
            last_listed: started,
            time_used: None,
        })
    }

    pub fn has_ended(&self) -> bool {
        self.report.is_some()
    }

    pub fn ending(&self) -> Option<Ending> {
        self.report.map(|report| report.ending)
    }

    pub fn activity(&mut self) -> Activity {
        let now = self.job.processor_time();
        let before = std::mem::replace(&mut self.time_used, now);
        if now == before && !self.has_ended() { Activity::Idle } else { Activity::Busy }
    }

    /// Kills the program if it is over its memory or file-size limit. Returns true only on the call that first sees
    /// that it has exited.
    pub fn poll(&mut self) -> Result<bool> {
        if self.has_ended() {
            return Ok(false);
        }
        if let Ok(exit) = self.exit.try_recv() {
            return self.settle(exit).map(|_| true);
        }
        if is_due(&mut self.last_measured, MEASURING_INTERVAL) {
            self.measure_memory();
            let is_over = self.limits.address_space.is_some_and(|limit| self.peak_memory > limit);
            if is_over || (is_due(&mut self.last_listed, FILE_INTERVAL) && self.has_flooded_a_file()) {
                self.job.kill();
            }
        }
        Ok(false)
    }

    /// Kills the program if it is still running, and returns its exit report.
    pub fn stop(&mut self) -> Result<ExitReport> {
        if let Some(report) = self.report {
            return Ok(report);
        }
        self.measure_memory();
        self.job.kill();
        let exit = self.exit.recv().map_err(|_| fault!("lost track of a program"))?;
        self.settle(exit)
    }

    fn settle(&mut self, (status, elapsed): Exit) -> Result<ExitReport> {
        // Surviving child processes are killed, because they would hold the program's pipes open.
        self.job.kill();
        self.measure_memory();
        let own_ending = endings::ending(status?.code().unwrap_or(-1));
        let ending = if self.has_flooded_a_file() { Ending::Flooded } else { own_ending };
        let (processor_time, peak_memory) = (self.job.processor_time().unwrap_or(elapsed), self.peak_memory);
        Ok(*self.report.insert(ExitReport { ending, elapsed, processor_time, peak_memory }))
    }

    fn measure_memory(&mut self) {
        let mut counters = PROCESS_MEMORY_COUNTERS::default();
        // SAFETY: the process handle is open, and the size passed is that of the struct. On failure it stays zero.
        unsafe { K32GetProcessMemoryInfo(self.process.as_raw_handle(), &mut counters, size_of_val(&counters) as u32) };
        self.peak_memory = self.peak_memory.max(counters.PeakWorkingSetSize as u64);
    }

    fn has_flooded_a_file(&self) -> bool {
        let Some((limit, folder)) = self.limits.file_size.zip(self.folder.as_deref()) else { return false };
        // Each file is asked for its size, because a folder listing has the size from when the file was last closed.
        let size = |file: &Path| file.metadata().map_or(0, |file| file.len());
        files::list(folder).iter().any(|file| size(file) > limit)
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        // Dropping waits for the program to exit, because Windows cannot delete its folder until then.
        let _ = self.stop();
    }
}

fn is_due(last: &mut Instant, interval: Duration) -> bool {
    let is_due = last.elapsed() >= interval;
    if is_due {
        *last = Instant::now();
    }
    is_due
}
