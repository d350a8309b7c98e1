//! A small copy of this tool that starts programs for it, one at a time.
//!
//! The kernel counts a parent's pages in its child's peak memory, and copies their tables at a fork. So a program that
//! the tool itself started would seem as large as the tool, and would be slow to start.

use std::io::{self, Read};
use std::os::fd::{AsFd, OwnedFd};
use std::os::unix::net::UnixStream;
use std::os::unix::process::CommandExt;
use std::process::ExitCode;
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

use rustix::process::{Pid, Signal, WaitId, WaitIdOptions};

use super::limits::{self, Limit};
use super::protocol::{self, Order, Started};
use crate::process::launch::{Account, Launch};
use crate::process::{Death, Ending};

/// The one argument of a launcher. Its standard input is a socket to the tool.
pub const ARGUMENT: &str = "--be-the-launcher";

/// The program that is running. It is not reaped while it is here, so its number still names its group.
type Current = Mutex<Option<Pid>>;

/// Serves the tool, if that is what this process was started for.
pub fn run_as_launcher() -> Option<ExitCode> {
    std::env::args_os().nth(1).filter(|argument| argument == ARGUMENT)?;
    let socket = UnixStream::from(io::stdin().as_fd().try_clone_to_owned().ok()?);
    let current = Current::default();
    std::thread::scope(|scope| {
        // This ends when the tool closes the socket or dies.
        while let Ok((order, descriptors)) = protocol::receive(&socket) {
            let Order::Start(launch) = order else {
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
    launch: Launch,
    descriptors: Vec<OwnedFd>,
    socket: &'s UnixStream,
    current: &'s Current,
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

/// Returns the limits that the system refused, too.
fn spawn(launch: &Launch, descriptors: Vec<OwnedFd>) -> io::Result<(Pid, Vec<Limit>)> {
    let [stdin, stdout, stderr]: [OwnedFd; 3] = descriptors.try_into().map_err(|_| io::ErrorKind::InvalidInput)?;
    let (mut command, wanted, (mut from_child, to_parent)) = (launch.command(), launch.limits, io::pipe()?);
    command.stdin(stdin).stdout(stdout).stderr(stderr).process_group(0);
    let confine = move || {
        // In case the launcher itself is killed.
        #[cfg(target_os = "linux")]
        rustix::process::set_parent_process_death_signal(Some(Signal::KILL))?;
        limits::apply(wanted, &to_parent)
    };
    // SAFETY: `confine` makes only async-signal-safe calls.
    let child = unsafe { command.pre_exec(confine) }.spawn()?;
    // The command holds our copy of the pipe's writing end, and exec has closed the child's.
    drop(command);
    let mut refusals = Vec::new();
    from_child.read_to_end(&mut refusals)?;
    Ok((Pid::from_child(&child), limits::named_by(&refusals)))
}

fn kill(current: &Current) {
    if let Some(pid) = *current.lock().unwrap_or_else(PoisonError::into_inner) {
        // Either may be gone already.
        let _ = rustix::process::kill_process_group(pid, Signal::KILL);
        let _ = rustix::process::kill_process(pid, Signal::KILL);
    }
}

fn wait_for(pid: Pid, started: Instant, current: &Current) -> Account {
    let without_reaping = WaitIdOptions::EXITED | WaitIdOptions::NOWAIT;
    let _ = rustix::io::retry_on_intr(|| rustix::process::waitid(WaitId::Pid(pid), without_reaping));
    let elapsed = started.elapsed();
    kill(current);
    *current.lock().unwrap_or_else(PoisonError::into_inner) = None;
    let mut status = 0;
    // SAFETY: `pid` is our own unreaped child, and the pointers are valid. rustix has no call that gives its usage.
    let usage = unsafe {
        let mut usage: libc::rusage = std::mem::zeroed();
        while libc::wait4(pid.as_raw_pid(), &mut status, 0, &mut usage) < 0
            && io::Error::last_os_error().kind() == io::ErrorKind::Interrupted
        {}
        usage
    };
    let duration = |time: libc::timeval| Duration::new(time.tv_sec as u64, time.tv_usec as u32 * 1000);
    Account {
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
        libc::SIGSEGV => Death::BadAccess,
        libc::SIGABRT => Death::Abort,
        libc::SIGFPE => Death::Arithmetic,
        libc::SIGILL => Death::BadInstruction,
        libc::SIGTRAP => Death::Breakpoint,
        libc::SIGBUS => Death::BusError,
        libc::SIGKILL => Death::FromOutside,
        other => Death::Other(other),
    })
}
