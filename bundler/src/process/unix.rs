//! Every Unix-only call: resource limits, process groups, signals and polling.

use std::fs::File;
use std::io::{self, Read, Seek, Write};
use std::os::fd::{AsRawFd, BorrowedFd, OwnedFd, RawFd};
use std::os::unix::process::CommandExt;
use std::process::{Command, Stdio};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, LazyLock};
use std::time::{Duration, Instant};

use rustix::event::{PollFd, PollFlags, Timespec};
use rustix::process::{Pid, Resource, Rlimit, Signal, WaitId, WaitIdOptions};
use signal_hook::consts::{SIGHUP, SIGINT, SIGQUIT, SIGTERM};

use super::{Channel, Confinement, Ending, Finished, MAX_OUTPUT_BYTES};
use crate::diagnostic::{Result, fault};

const KEPT_CHATTER_BYTES: usize = 1 << 20;
const POLL_INTERVAL: Timespec = Timespec { tv_sec: 0, tv_nsec: 10_000_000 };

/// Signals belong to the whole process.
static INTERRUPTED: LazyLock<Arc<AtomicBool>> = LazyLock::new(Arc::default);

/// Turns Ctrl-C and its kin into a flag, so that children and scratch files are cleaned up on the way out.
pub fn catch_interrupts() -> Result<()> {
    for signal in [SIGINT, SIGTERM, SIGHUP, SIGQUIT] {
        signal_hook::flag::register(signal, INTERRUPTED.clone())?;
    }
    Ok(())
}

pub fn interrupted() -> bool {
    INTERRUPTED.load(Ordering::Relaxed)
}

/// Runs `command` on `input`. When this returns, nothing of its process group is left.
pub fn run_limited(mut command: Command, input: &[u8], channel: Channel, limits: Confinement) -> Result<Finished> {
    let mut input_file = tempfile::tempfile()?;
    input_file.write_all(input)?;
    input_file.rewind()?;
    let (answer_reader, answer_writer) = io::pipe()?;
    let mut inherited = Vec::new();
    match channel {
        Channel::Standard => {
            command.stdin(input_file.try_clone()?).stdout(answer_writer.try_clone()?).stderr(Stdio::piped());
        }
        Channel::Driver { keep_printing } => {
            let printing = if keep_printing { Stdio::piped } else { Stdio::null };
            inherited = vec![input_file.as_raw_fd(), answer_writer.as_raw_fd()];
            command.env("ARENA_DESCRIPTORS", format!("{} {}", inherited[0], inherited[1]));
            command.stdin(Stdio::null()).stdout(printing()).stderr(printing());
        }
    }
    // glibc reserves 64 MiB of address space for each thread's own heap.
    command.env("MALLOC_ARENA_MAX", "1").env("RUST_BACKTRACE", "0").process_group(0);
    // SAFETY: `confine` makes only async-signal-safe calls.
    unsafe { command.pre_exec(move || confine(limits, &inherited)) };

    let started = Instant::now();
    let mut child = command.spawn().map_err(|error| fault!("cannot start {:?}: {error}", command.get_program()))?;
    drop((command, answer_writer));
    let mut streams = [
        Stream::new(Some(answer_reader.into()), Keep::All),
        Stream::new(child.stdout.take().map(Into::into), Keep::Start),
        Stream::new(child.stderr.take().map(Into::into), Keep::End),
    ];
    let pid = Pid::from_child(&child);
    let stopped = watch(pid, &mut streams, channel, limits.time, started);
    let elapsed = started.elapsed();
    let (ending, peak_memory) = kill_and_reap(pid);
    if interrupted() {
        return Err(fault!("interrupted"));
    }
    let [answer, printed, stderr] = streams.map(|stream| stream.bytes);
    let stderr = String::from_utf8_lossy(&stderr).into_owned();
    let (ending, peak_is_own) = (stopped.unwrap_or(ending), peak_memory > own_peak_memory());
    Ok(Finished { ending, answer, printed, stderr, elapsed, peak_memory, peak_is_own })
}

/// Runs in the child, between fork and exec.
fn confine(limits: Confinement, inherited: &[RawFd]) -> io::Result<()> {
    let wanted = [(Resource::Core, Some(0)), (Resource::Stack, limits.stack), (Resource::As, limits.address_space)];
    for (resource, bytes) in wanted {
        if let Some(bytes) = bytes {
            let maximum = rustix::process::getrlimit(resource).maximum;
            // A system that refuses a limit still runs the program.
            let _ = rustix::process::setrlimit(
                resource,
                Rlimit { current: Some(bytes.min(maximum.unwrap_or(bytes))), maximum },
            );
        }
    }
    // Covers the one signal that we cannot catch.
    #[cfg(target_os = "linux")]
    let _ = rustix::process::set_parent_process_death_signal(Some(Signal::KILL));
    for &descriptor in inherited {
        // SAFETY: the parent keeps these open until the child has started.
        rustix::io::fcntl_setfd(unsafe { BorrowedFd::borrow_raw(descriptor) }, rustix::io::FdFlags::empty())?;
    }
    Ok(())
}

enum Keep {
    All,
    Start,
    End,
}

struct Stream {
    pipe: Option<File>,
    keep: Keep,
    bytes: Vec<u8>,
}

impl Stream {
    fn new(pipe: Option<OwnedFd>, keep: Keep) -> Self {
        Self { pipe: pipe.map(File::from), keep, bytes: Vec::new() }
    }

    fn read_ready(&mut self, buffer: &mut [u8]) {
        let Some(length @ 1..) = self.pipe.as_mut().and_then(|pipe| pipe.read(buffer).ok()) else {
            self.pipe = None;
            return;
        };
        self.bytes.extend_from_slice(&buffer[..length]);
        match self.keep {
            Keep::Start => self.bytes.truncate(KEPT_CHATTER_BYTES),
            Keep::End if self.bytes.len() > 2 * KEPT_CHATTER_BYTES => drop(self.bytes.drain(..KEPT_CHATTER_BYTES)),
            _ => {}
        }
    }
}

/// Collects output until the program ends, or returns the reason to stop it.
fn watch(pid: Pid, streams: &mut [Stream; 3], channel: Channel, time: Duration, started: Instant) -> Option<Ending> {
    let mut buffer = vec![0; 1 << 16];
    let mut last_progress = started;
    let mut ended = false;
    while !interrupted() {
        let open = streams.iter().any(|stream| stream.pipe.is_some());
        let ready = ready_streams(streams, if open && !ended { POLL_INTERVAL } else { Timespec::default() });
        let answered = streams[0].bytes.len();
        for &index in &ready {
            streams[index].read_ready(&mut buffer);
        }
        if channel != Channel::Standard && streams[0].bytes.len() > answered {
            last_progress = Instant::now();
        }
        if streams[0].bytes.len() > MAX_OUTPUT_BYTES {
            return Some(Ending::Flooded);
        }
        if ready.is_empty() {
            // One more round after the end picks up what was written just before it.
            if ended {
                return None;
            }
            ended = has_ended(pid);
            if !open && !ended {
                std::thread::sleep(started.elapsed().div_f32(20.0).min(Duration::from_millis(5)));
            }
        }
        if !ended && last_progress.elapsed() > time {
            return Some(Ending::TimedOut);
        }
    }
    None
}

/// The indices of the streams that can be read without waiting, once there is one or `patience` is over.
fn ready_streams(streams: &[Stream], patience: Timespec) -> Vec<usize> {
    let (mut indices, mut polled) = (Vec::new(), Vec::new());
    for (index, stream) in streams.iter().enumerate() {
        if let Some(pipe) = &stream.pipe {
            indices.push(index);
            polled.push(PollFd::new(pipe, PollFlags::IN));
        }
    }
    // A signal ends the wait with nothing ready.
    let _ = rustix::event::poll(&mut polled, Some(&patience));
    indices.into_iter().zip(&polled).filter(|(_, entry)| !entry.revents().is_empty()).map(|(index, _)| index).collect()
}

/// Leaves the child unreaped, so that its number still names its group.
fn has_ended(pid: Pid) -> bool {
    let options = WaitIdOptions::EXITED | WaitIdOptions::NOHANG | WaitIdOptions::NOWAIT;
    !matches!(rustix::process::waitid(WaitId::Pid(pid), options), Ok(None))
}

fn kill_and_reap(pid: Pid) -> (Ending, u64) {
    // Either may be gone already.
    let _ = rustix::process::kill_process_group(pid, Signal::KILL);
    let _ = rustix::process::kill_process(pid, Signal::KILL);
    let mut status = 0;
    // SAFETY: `pid` is our own unreaped child, and the pointers are valid. rustix has no call that gives its usage.
    let usage = unsafe {
        let mut usage: libc::rusage = std::mem::zeroed();
        while libc::wait4(pid.as_raw_pid(), &mut status, 0, &mut usage) < 0
            && io::Error::last_os_error().kind() == io::ErrorKind::Interrupted
        {}
        usage
    };
    let ending = if libc::WIFSIGNALED(status) {
        Ending::Signal(signal_name(libc::WTERMSIG(status)))
    } else {
        Ending::Exit(libc::WEXITSTATUS(status))
    };
    (ending, resident_bytes(&usage))
}

fn own_peak_memory() -> u64 {
    // SAFETY: `usage` is a valid, zeroed `rusage`.
    unsafe {
        let mut usage: libc::rusage = std::mem::zeroed();
        libc::getrusage(libc::RUSAGE_SELF, &mut usage);
        resident_bytes(&usage)
    }
}

fn resident_bytes(usage: &libc::rusage) -> u64 {
    usage.ru_maxrss as u64 * if cfg!(target_os = "macos") { 1 } else { 1024 }
}

fn signal_name(signal: i32) -> String {
    match signal {
        libc::SIGSEGV => "SIGSEGV (a bad memory access, or a stack overflow)".into(),
        libc::SIGABRT => "SIGABRT".into(),
        libc::SIGFPE => "SIGFPE (a division by zero)".into(),
        libc::SIGILL => "SIGILL".into(),
        libc::SIGBUS => "SIGBUS".into(),
        libc::SIGKILL => "SIGKILL".into(),
        other => format!("signal {other}"),
    }
}
