//! Makes throwaway projects, and runs the real `cargo-arena` in them.

mod bundles;
mod clipboard;
mod output;
pub mod programs;
mod project;
mod running;

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::OnceLock;

pub use bundles::check_bundle;
pub use output::{Output, run};
pub use project::{DOUBLE, Project};
pub use running::Running;

/// The flags with which this system's C++ compiler catches the most undefined behaviour.
pub const CPP_CHECKS: &str = if cfg!(windows) {
    "-fsanitize=undefined -fsanitize-undefined-trap-on-error"
} else {
    "-fsanitize=address,undefined -fno-sanitize-recover=all"
};

/// Returns the Cargo executable that runs the tests.
pub fn cargo() -> OsString {
    std::env::var_os("CARGO").unwrap_or_else(|| "cargo".into())
}

/// Returns a command that runs one line of Python with `sys` imported, as a TOML array for a problem's metadata.
pub fn python(line: &str) -> String {
    serde_json::json!(["python3", "-c", format!("import sys; {line}")]).to_string()
}

pub fn repository() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap()
}

/// Returns the path of `cargo-arena`, which is built here with the caller's profile, since Cargo gives a test only its
/// own package's binaries. `ARENA_TESTED_TOOL` names one that is already built, as for cross-compiled tests.
pub fn tool() -> &'static Path {
    static TOOL: OnceLock<PathBuf> = OnceLock::new();
    TOOL.get_or_init(|| {
        if let Some(path) = std::env::var_os("ARENA_TESTED_TOOL") {
            return path.into();
        }
        let mut cargo = Command::new(cargo());
        cargo.args(["build", "--workspace", "--bin", "cargo-arena", "--message-format=json"]);
        let build = run(cargo.args((!cfg!(debug_assertions)).then_some("--release")).current_dir(repository()), "");
        let messages = build.ok().stdout.lines().map(|line| serde_json::from_str::<serde_json::Value>(line).unwrap());
        messages.filter_map(|message| message["executable"].as_str().map(PathBuf::from)).next_back().unwrap()
    })
}

/// Returns a guard that makes snapshots hide what depends on the machine: times, memory and system-specific wording.
pub fn steady_snapshots() -> impl Sized {
    let mut settings = insta::Settings::clone_current();
    settings.add_filter(r"[0-9.]+ (s|ms)\b", "[time] $1");
    settings.add_filter(r"memory [0-9]+ MB", "memory [memory] MB");
    if cfg!(windows) {
        settings.add_filter(r"(cd \S+); cargo", "$1 && cargo");
        settings.add_filter("program not found", "No such file or directory (os error 2)");
        let install = "install a C++17 compiler (`apt install g++`, or `xcode-select --install`), or set CXX to one";
        settings.add_filter("install MinGW.*", install);
    }
    settings.bind_to_scope()
}
