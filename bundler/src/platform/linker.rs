//! What a linker has to be told for a program to get the problem's stack. Only an ELF program gets it when it starts.

use crate::platform::paths;
use crate::platform::system::System;

/// macOS wants a whole number of pages, of up to 16 KB, and Windows reserves in units of 64 KB.
const STACK_UNIT: u64 = 64 << 10;

#[derive(Clone, Copy, Debug, PartialEq, Hash)]
pub enum Linker {
    Elf,
    MinGw,
    Microsoft,
    Apple,
}

impl Linker {
    pub fn of_rust_target(triple: &str) -> Self {
        match System::of_target(triple) {
            System::Windows if triple.contains("-windows-msvc") => Self::Microsoft,
            System::Windows => Self::MinGw,
            System::MacOs => Self::Apple,
            System::Linux => Self::Elf,
        }
    }

    /// `version` is what a C++ compiler for this machine says of itself. Clang names its target there.
    pub fn of_cpp_compiler(version: &str) -> Self {
        match System::HERE {
            System::Windows if version.contains("-windows-msvc") => Self::Microsoft,
            System::Windows => Self::MinGw,
            System::MacOs => Self::Apple,
            System::Linux => Self::Elf,
        }
    }

    /// That of any of this machine's linkers.
    pub fn largest_stack_here() -> Option<u64> {
        Self::of_cpp_compiler("").largest_stack()
    }

    fn largest_stack(self) -> Option<u64> {
        match self {
            Self::Elf => None,
            // GNU ld reads the size as a `long`, which has 32 bits on Windows.
            Self::MinGw | Self::Microsoft => Some(2047 << 20),
            // Its limit for arm64.
            Self::Apple => Some(512 << 20),
        }
    }

    /// The linker's own words, with commas between them.
    fn stack_option(self, bytes: u64) -> Option<String> {
        let bytes = bytes.next_multiple_of(STACK_UNIT).min(self.largest_stack()?);
        match self {
            Self::Elf => None,
            Self::MinGw => Some(format!("--stack,{bytes}")),
            Self::Microsoft => Some(format!("/STACK:{bytes}")),
            Self::Apple => Some(format!("-stack_size,{bytes:#x}")),
        }
    }

    /// GNU's gold, where it is installed, links a small C++ program in a third of the time.
    pub fn flag_for_speed(self) -> Option<&'static str> {
        (self == Self::Elf && paths::on_path("ld.gold").is_some()).then_some("-fuse-ld=gold")
    }

    pub fn stack_flag_for_cpp(self, bytes: u64) -> Option<String> {
        Some(format!("-Wl,{}", self.stack_option(bytes)?))
    }

    /// rustc runs Microsoft's linker itself, and any other through a C compiler.
    pub fn stack_flag_for_rustc(self, bytes: u64) -> Option<String> {
        let argument = if self == Self::Microsoft { self.stack_option(bytes) } else { self.stack_flag_for_cpp(bytes) };
        Some(format!("-Clink-arg={}", argument?))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn flag(triple: &str, bytes: u64) -> Option<String> {
        Linker::of_rust_target(triple).stack_flag_for_rustc(bytes)
    }

    #[test]
    fn each_linker_is_told_in_its_own_words() {
        let triples = ["x86_64-pc-windows-msvc", "x86_64-pc-windows-gnu", "aarch64-apple-darwin"];
        assert_eq!(
            triples.map(|triple| flag(triple, 1 << 28).unwrap()),
            [
                "-Clink-arg=/STACK:268435456",
                "-Clink-arg=-Wl,--stack,268435456",
                "-Clink-arg=-Wl,-stack_size,0x10000000"
            ]
        );
    }

    #[test]
    fn a_linux_program_is_linked_alike_for_any_stack() {
        assert_eq!(flag("x86_64-unknown-linux-gnu", 1 << 28), None);
    }

    #[test]
    fn a_stack_is_rounded_up_to_whole_pages() {
        assert_eq!(flag("aarch64-apple-darwin", 100_000).unwrap(), "-Clink-arg=-Wl,-stack_size,0x20000");
    }

    #[test]
    fn no_more_is_asked_than_the_linker_gives() {
        assert_eq!(flag("aarch64-apple-darwin", 1 << 30).unwrap(), "-Clink-arg=-Wl,-stack_size,0x20000000");
    }
}
