//! Inspects a running program's memory use and whether it is blocked: through `/proc` on Linux, and `proc_pid_rusage`
//! on macOS. On other systems nothing is learnt.

#[cfg(not(target_os = "macos"))]
pub use by_proc::Observer;
#[cfg(target_os = "macos")]
pub use by_rusage::Observer;

#[cfg(not(target_os = "macos"))]
mod by_proc {
    use std::path::Path;

    use crate::files;
    use crate::process::launch::Activity;

    pub struct Observer(u32);

    impl Observer {
        pub fn of(pid: u32) -> Self {
            Self(pid)
        }

        pub fn resident_bytes(&self) -> Option<u64> {
            let sizes = std::fs::read_to_string(format!("/proc/{}/statm", self.0)).ok()?;
            let pages: u64 = sizes.split(' ').nth(1)?.parse().ok()?;
            Some(pages * rustix::param::page_size() as u64)
        }

        /// Reports that the program waits on a pipe if one of its threads does, and no thread of the program or of its
        /// children is running or will wake by itself. Any other state counts as busy.
        pub fn activity(&mut self) -> Activity {
            let (mut processes, mut activity) = (vec![self.0.to_string()], Activity::Busy);
            while let Some(process) = processes.pop() {
                for thread in files::list(&Path::new("/proc").join(process).join("task")) {
                    let read = |name: &str| std::fs::read_to_string(thread.join(name)).unwrap_or_default();
                    // `wchan` names the kernel function that the thread sleeps in, or is 0 if the thread is running.
                    let place = read("wchan");
                    if ["pipe_read", "pipe_write", "pipe_wait"].iter().any(|name| place.contains(name)) {
                        activity = Activity::WaitsOnPipe;
                    } else if !place.contains("futex") && !place.contains("do_wait") {
                        return Activity::Busy;
                    }
                    processes.extend(read("children").split_whitespace().map(str::to_owned));
                }
            }
            activity
        }
    }
}

#[cfg(target_os = "macos")]
mod by_rusage {
    use crate::process::launch::Activity;

    pub struct Observer {
        pid: u32,
        /// The program's processor time at the last check, in the machine's own ticks.
        ticks: Option<u64>,
    }

    impl Observer {
        pub fn of(pid: u32) -> Self {
            Self { pid, ticks: None }
        }

        fn usage(&self) -> Option<libc::rusage_info_v0> {
            // SAFETY: all zeroes are a valid `rusage_info_v0`, and `RUSAGE_INFO_V0` makes the call fill in exactly that
            // struct.
            unsafe {
                let mut usage: libc::rusage_info_v0 = std::mem::zeroed();
                let status = libc::proc_pid_rusage(self.pid as i32, libc::RUSAGE_INFO_V0, (&raw mut usage).cast());
                (status == 0).then_some(usage)
            }
        }

        pub fn resident_bytes(&self) -> Option<u64> {
            // Unlike the resident size, the physical footprint counts the pages that macOS has compressed.
            self.usage().map(|usage| usage.ri_resident_size.max(usage.ri_phys_footprint))
        }

        pub fn activity(&mut self) -> Activity {
            let now = self.usage().map(|usage| usage.ri_user_time + usage.ri_system_time);
            let before = std::mem::replace(&mut self.ticks, now);
            if now.is_some() && now == before { Activity::Idle } else { Activity::Busy }
        }
    }
}
