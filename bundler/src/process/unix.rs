//! Every Unix-only call: resource limits, process groups, signals and polling.

use std::fs::File;
use std::io::{self, Read, Seek, Write};
use std::os::fd::{AsRawFd, OwnedFd};
use std::os::unix::process::CommandExt;
use std::process::{Command, Stdio};
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use super::{Channel, Ending, Finished, Limits, MAX_OUTPUT_BYTES};
use crate::diagnostic::{Result, fault};

const KEPT_CHATTER_BYTES: usize = 1 << 20;
const POLL_MILLISECONDS: i32 = 10;

static INTERRUPTED: AtomicBool = AtomicBool::new(false);

/// Turns Ctrl-C and its kin into a flag, so that children and scratch files are cleaned up on the way out.
pub fn catch_interrupts() {
    extern "C" fn raise_flag(_: libc::c_int) {
        INTERRUPTED.store(true, Ordering::Relaxed);
    }
    for signal in [libc::SIGINT, libc::SIGTERM, libc::SIGHUP, libc::SIGQUIT] {
        // SAFETY: the handler only stores to an atomic.
        unsafe { libc::signal(signal, raise_flag as extern "C" fn(libc::c_int) as libc::sighandler_t) };
    }
}

pub fn interrupted() -> bool {
    INTERRUPTED.load(Ordering::Relaxed)
}

/// Runs `command` on `input`. When this returns, nothing of its process group is left.
pub fn run_limited(mut command: Command, input: &[u8], channel: Channel, limits: Limits) -> Result<Finished> {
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
    let pid = child.id() as libc::pid_t;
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
fn confine(limits: Limits, inherited: &[i32]) -> io::Result<()> {
    let wanted =
        [(libc::RLIMIT_CORE, Some(0)), (libc::RLIMIT_STACK, limits.stack), (libc::RLIMIT_AS, limits.address_space)];
    // SAFETY: each call gets valid pointers, and changes only this process.
    unsafe {
        for (resource, bytes) in wanted {
            let mut limit: libc::rlimit = std::mem::zeroed();
            if let Some(bytes) = bytes
                && libc::getrlimit(resource, &mut limit) == 0
            {
                limit.rlim_cur = (bytes as libc::rlim_t).min(limit.rlim_max);
                libc::setrlimit(resource, &limit);
            }
        }
        // Covers the one signal that we cannot catch.
        #[cfg(target_os = "linux")]
        libc::prctl(libc::PR_SET_PDEATHSIG, libc::SIGKILL);
        if inherited.iter().any(|&descriptor| libc::fcntl(descriptor, libc::F_SETFD, 0) != 0) {
            return Err(io::Error::last_os_error());
        }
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
fn watch(
    pid: libc::pid_t,
    streams: &mut [Stream; 3],
    channel: Channel,
    time: Duration,
    started: Instant,
) -> Option<Ending> {
    let mut buffer = vec![0; 1 << 16];
    let mut last_progress = started;
    let mut ended = false;
    while !interrupted() {
        let mut polled = streams.each_ref().map(|stream| libc::pollfd {
            fd: stream.pipe.as_ref().map_or(-1, File::as_raw_fd),
            events: libc::POLLIN,
            revents: 0,
        });
        let open = polled.iter().any(|entry| entry.fd >= 0);
        // SAFETY: `polled` holds three valid entries.
        let ready = unsafe { libc::poll(polled.as_mut_ptr(), 3, if open && !ended { POLL_MILLISECONDS } else { 0 }) };
        let answered = streams[0].bytes.len();
        for (stream, _) in streams.iter_mut().zip(polled).filter(|(_, entry)| entry.revents != 0) {
            stream.read_ready(&mut buffer);
        }
        if channel != Channel::Standard && streams[0].bytes.len() > answered {
            last_progress = Instant::now();
        }
        if streams[0].bytes.len() > MAX_OUTPUT_BYTES {
            return Some(Ending::Flooded);
        }
        if ready <= 0 {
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

/// Leaves the child unreaped, so that its number still names its group.
fn has_ended(pid: libc::pid_t) -> bool {
    // SAFETY: `info` is a valid, zeroed `siginfo_t`.
    unsafe {
        let mut info: libc::siginfo_t = std::mem::zeroed();
        let flags = libc::WEXITED | libc::WNOHANG | libc::WNOWAIT;
        libc::waitid(libc::P_PID, pid as libc::id_t, &mut info, flags) != 0 || info.si_pid() != 0
    }
}

fn kill_and_reap(pid: libc::pid_t) -> (Ending, u64) {
    let mut status = 0;
    // SAFETY: `pid` is our own unreaped child and leads its group; the pointers are valid.
    let usage = unsafe {
        let mut usage: libc::rusage = std::mem::zeroed();
        libc::kill(-pid, libc::SIGKILL);
        libc::kill(pid, libc::SIGKILL);
        while libc::wait4(pid, &mut status, 0, &mut usage) < 0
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
