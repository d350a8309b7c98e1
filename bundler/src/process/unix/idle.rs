//! Whether a program does nothing but wait for input. Only Linux tells; elsewhere the answer is no.

use std::path::Path;

use crate::files;

/// It has a thread that reads a pipe, and no thread of it or of its children runs or will wake by itself.
pub fn waits_for_input(pid: u32) -> bool {
    let (mut processes, mut is_reading) = (vec![pid.to_string()], false);
    while let Some(process) = processes.pop() {
        for thread in files::list(&Path::new("/proc").join(process).join("task")) {
            let read = |name: &str| std::fs::read_to_string(thread.join(name)).unwrap_or_default();
            // The function of the kernel that it sleeps in, or 0 if it is running.
            let place = read("wchan");
            if place.contains("pipe_read") || place.contains("pipe_wait") {
                is_reading = true;
            } else if !place.contains("futex") && !place.contains("do_wait") {
                return false;
            }
            processes.extend(read("children").split_whitespace().map(str::to_owned));
        }
    }
    is_reading
}
