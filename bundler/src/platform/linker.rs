//! The linker flags that give a program the problem's stack size. Windows and macOS fix the stack size at link time. An
//! ELF program needs no flag, because its stack limit is set when it starts.

use crate::platform::paths;
use crate::platform::system::System;

/// Stack sizes are rounded up to a multiple of this. macOS wants a whole number of pages, of up to 16 KB each, and
/// Windows reserves memory in units of 64 KB.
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
        Self::of_system(System::of_target(triple), triple)
    }

    /// Returns the linker that a C++ compiler for this machine uses. `version` is the compiler's version output, in
    /// which Clang names its target.
    pub fn of_cpp_compiler(version: &str) -> Self {
        Self::of_system(System::HERE, version)
    }

    /// Returns a system's linker. On Windows it is Microsoft's if `description`, a target triple or a compiler's
    /// version output, names an MSVC target, and otherwise MinGW's.
    fn of_system(system: System, description: &str) -> Self {
        match system {
            System::Windows if description.contains("-windows-msvc") => Self::Microsoft,
            System::Windows => Self::MinGw,
            System::MacOs => Self::Apple,
            System::Linux => Self::Elf,
        }
    }

    /// Returns the largest stack that a linker for this machine can give a program, or `None` if linking sets no limit.
    pub fn largest_stack_here() -> Option<u64> {
        Self::of_cpp_compiler("").largest_stack()
    }

    fn largest_stack(self) -> Option<u64> {
        match self {
            Self::Elf => None,
            // GNU ld parses the stack size as a `long`, which has 32 bits on Windows.
            Self::MinGw | Self::Microsoft => Some(2047 << 20),
            // Apple's linker allows no larger stack on arm64.
            Self::Apple => Some(512 << 20),
        }
    }

    /// Returns the linker's own arguments for a stack size, joined by commas as `-Wl,` expects them.
    fn stack_option(self, bytes: u64) -> Option<String> {
        let bytes = bytes.next_multiple_of(STACK_UNIT).min(self.largest_stack()?);
        match self {
            Self::Elf => None,
            Self::MinGw => Some(format!("--stack,{bytes}")),
            Self::Microsoft => Some(format!("/STACK:{bytes}")),
            Self::Apple => Some(format!("-stack_size,{bytes:#x}")),
        }
    }

    /// Returns the flag that selects GNU's gold linker, if it is installed and the target is ELF. Gold links a small
    /// C++ program in a third of the time.
    pub fn flag_for_speed(self) -> Option<&'static str> {
        (self == Self::Elf && paths::on_path("ld.gold").is_some()).then_some("-fuse-ld=gold")
    }

    pub fn stack_flag_for_cpp(self, bytes: u64) -> Option<String> {
        Some(format!("-Wl,{}", self.stack_option(bytes)?))
    }

    /// Returns the rustc flag that sets the stack size. rustc runs Microsoft's linker directly, and any other linker
    /// through a C compiler, which needs the `-Wl,` prefix.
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
