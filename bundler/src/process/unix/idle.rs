//! Whether a program does nothing but wait on a pipe. Only Linux tells; elsewhere the answer is no.

use std::path::Path;

use crate::files;

/// It has a thread that is held up by one, and no thread of it or of its children runs or will wake by itself.
pub fn waits_on_a_pipe(pid: u32) -> bool {
    let (mut processes, mut is_held_up) = (vec![pid.to_string()], false);
    while let Some(process) = processes.pop() {
        for thread in files::list(&Path::new("/proc").join(process).join("task")) {
            let read = |name: &str| std::fs::read_to_string(thread.join(name)).unwrap_or_default();
            // The function of the kernel that it sleeps in, or 0 if it is running.
            let place = read("wchan");
            if ["pipe_read", "pipe_write", "pipe_wait"].iter().any(|name| place.contains(name)) {
                is_held_up = true;
            } else if !place.contains("futex") && !place.contains("do_wait") {
                return false;
            }
            processes.extend(read("children").split_whitespace().map(str::to_owned));
        }
    }
    is_held_up
}
