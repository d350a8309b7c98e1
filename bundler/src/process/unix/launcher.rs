//! The launcher: a second, small process of this executable that starts programs for the tool, one at a time.
//!
//! The kernel counts a parent's pages in its child's peak memory, and copies the page tables at a fork. So a program
//! that the tool itself started would seem as large as the tool, and would be slow to start.

use std::io::{self, Read};
use std::os::fd::{AsFd, OwnedFd};
use std::os::unix::net::UnixStream;
use std::os::unix::process::CommandExt;
use std::process::ExitCode;
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

use rustix::process::{Pid, Signal, WaitId, WaitIdOptions};

use super::limits::{self, Limit};
use super::protocol::{self, LauncherRequest, Started};
use crate::process::launch::{ExitReport, LaunchSpec};
use crate::process::{CrashKind, Ending};

/// The command-line argument that makes this executable act as a launcher. Its stdin is then a socket to the tool.
pub const ARGUMENT: &str = "--be-the-launcher";

/// The id of the program that the launcher is running, which is also that of its process group. The program is not
/// reaped while its id is stored here, so the id cannot be reused, and is safe to kill.
type CurrentProgram = Mutex<Option<Pid>>;

/// If this process was started as a launcher, serves the tool's requests to start and stop programs, and returns the
/// exit code. Returns `None` in any other process.
pub fn run_as_launcher() -> Option<ExitCode> {
    std::env::args_os().nth(1).filter(|argument| argument == ARGUMENT)?;
    let socket = UnixStream::from(io::stdin().as_fd().try_clone_to_owned().ok()?);
    let current = CurrentProgram::default();
    std::thread::scope(|scope| {
        // The request loop ends when the tool closes the socket or dies.
        while let Ok((request, descriptors)) = protocol::receive(&socket) {
            let LauncherRequest::Start(launch) = request else {
                kill(&current);
                continue;
            };
            if start(launch, descriptors, &socket, &current, scope).is_err() {
                break;
            }
        }
        kill(&current);
    });
    Some(ExitCode::SUCCESS)
}

fn start<'s>(
    launch: LaunchSpec,
    descriptors: Vec<OwnedFd>,
    socket: &'s UnixStream,
    current: &'s CurrentProgram,
    scope: &'s std::thread::Scope<'s, '_>,
) -> io::Result<()> {
    let started = Instant::now();
    let (pid, refused) = match spawn(&launch, descriptors) {
        Ok(spawned) => spawned,
        Err(error) => return protocol::send(socket, &Err::<Started, _>(error.to_string()), &[]),
    };
    *current.lock().unwrap_or_else(PoisonError::into_inner) = Some(pid);
    protocol::send(socket, &Ok::<_, String>(Started { pid: pid.as_raw_pid() as u32, refused }), &[])?;
    let report = move || protocol::send(socket, &wait_for(pid, started, current), &[]);
    std::thread::Builder::new().spawn_scoped(scope, report).map(drop)
}

/// Starts a program in a new process group, under its limits. Returns its id, and the limits that the system refused to
/// set.
fn spawn(launch: &LaunchSpec, descriptors: Vec<OwnedFd>) -> io::Result<(Pid, Vec<Limit>)> {
    let [stdin, stdout, stderr]: [OwnedFd; 3] = descriptors.try_into().map_err(|_| io::ErrorKind::InvalidInput)?;
    let (mut command, wanted, (mut from_child, to_parent)) = (launch.command(), launch.limits, io::pipe()?);
    command.stdin(stdin).stdout(stdout).stderr(stderr).process_group(0);
    let confine = move || {
        // The kernel is asked to kill the program if the launcher itself is killed.
        #[cfg(target_os = "linux")]
        rustix::process::set_parent_process_death_signal(Some(Signal::KILL))?;
        limits::apply(wanted, &to_parent)
    };
    // SAFETY: the closure that runs between fork and exec makes only async-signal-safe calls.
    let child = unsafe { command.pre_exec(confine) }.spawn()?;
    // The child reports refused limits through a pipe, which reaches end-of-file only once every write end is closed.
    // Exec has closed the child's, and dropping the command, whose closure owns it, closes the launcher's.
    drop(command);
    let mut refusals = Vec::new();
    from_child.read_to_end(&mut refusals)?;
    Ok((Pid::from_child(&child), limits::decode_refusals(&refusals)))
}

fn kill(current: &CurrentProgram) {
    if let Some(pid) = *current.lock().unwrap_or_else(PoisonError::into_inner) {
        // Errors are ignored, because the process or its group may be gone already.
        let _ = rustix::process::kill_process_group(pid, Signal::KILL);
        let _ = rustix::process::kill_process(pid, Signal::KILL);
    }
}

fn wait_for(pid: Pid, started: Instant, current: &CurrentProgram) -> ExitReport {
    let without_reaping = WaitIdOptions::EXITED | WaitIdOptions::NOWAIT;
    let _ = rustix::io::retry_on_intr(|| rustix::process::waitid(WaitId::Pid(pid), without_reaping));
    let elapsed = started.elapsed();
    kill(current);
    *current.lock().unwrap_or_else(PoisonError::into_inner) = None;
    let mut status = 0;
    // SAFETY: `pid` is an unreaped child of this process, and the pointers passed to `wait4` are valid. libc is used
    // because rustix has no call that returns a child's resource usage.
    let usage = unsafe {
        let mut usage: libc::rusage = std::mem::zeroed();
        while libc::wait4(pid.as_raw_pid(), &mut status, 0, &mut usage) < 0
            && io::Error::last_os_error().kind() == io::ErrorKind::Interrupted
        {}
        usage
    };
    let duration = |time: libc::timeval| Duration::new(time.tv_sec as u64, time.tv_usec as u32 * 1000);
    ExitReport {
        ending: ending(status),
        elapsed,
        processor_time: duration(usage.ru_utime) + duration(usage.ru_stime),
        peak_memory: usage.ru_maxrss as u64 * if cfg!(target_os = "macos") { 1 } else { 1024 },
    }
}

fn ending(status: i32) -> Ending {
    if !libc::WIFSIGNALED(status) {
        return Ending::Exit(libc::WEXITSTATUS(status));
    }
    Ending::Killed(match libc::WTERMSIG(status) {
        libc::SIGXFSZ => return Ending::Flooded,
        libc::SIGSEGV => CrashKind::BadAccess,
        libc::SIGABRT => CrashKind::Abort,
        libc::SIGFPE => CrashKind::Arithmetic,
        libc::SIGILL => CrashKind::BadInstruction,
        libc::SIGTRAP => CrashKind::Breakpoint,
        libc::SIGBUS => CrashKind::BusError,
        libc::SIGKILL => CrashKind::FromOutside,
        other => CrashKind::Other(other),
    })
}
