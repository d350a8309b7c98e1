//! The operating system of a judge, and of this machine.

use std::fmt;

/// An operating system. Any Unix other than macOS counts as Linux.
#[derive(Clone, Copy, PartialEq)]
pub enum System {
    Linux,
    Windows,
    MacOs,
}

impl System {
    pub const HERE: Self = if cfg!(windows) {
        Self::Windows
    } else if cfg!(target_os = "macos") {
        Self::MacOs
    } else {
        Self::Linux
    };

    pub fn of_target(triple: &str) -> Self {
        if triple.contains("-windows-") {
            Self::Windows
        } else if triple.contains("-apple-") {
            Self::MacOs
        } else {
            Self::Linux
        }
    }
}

impl fmt::Display for System {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Linux => "Linux",
            Self::Windows => "Windows",
            Self::MacOs => "macOS",
        })
    }
}
