//! Interprets Windows exit codes. A program that dies of an exception has the exception's code as its exit code.

use windows_sys::Win32::Foundation as codes;

use crate::process::{CrashKind, Ending};

pub fn ending(code: i32) -> Ending {
    Ending::Killed(match code {
        codes::STATUS_ACCESS_VIOLATION | codes::STATUS_GUARD_PAGE_VIOLATION | codes::STATUS_IN_PAGE_ERROR => {
            CrashKind::BadAccess
        }
        codes::STATUS_STACK_OVERFLOW => CrashKind::StackOverflow,
        // An abort goes through `__fastfail`, which exits with `STATUS_STACK_BUFFER_OVERRUN` whatever its cause.
        codes::STATUS_STACK_BUFFER_OVERRUN | codes::STATUS_FATAL_APP_EXIT => CrashKind::Abort,
        codes::STATUS_INTEGER_DIVIDE_BY_ZERO | codes::STATUS_INTEGER_OVERFLOW => CrashKind::Arithmetic,
        codes::STATUS_ILLEGAL_INSTRUCTION | codes::STATUS_PRIVILEGED_INSTRUCTION => CrashKind::BadInstruction,
        codes::STATUS_BREAKPOINT => CrashKind::Breakpoint,
        codes::STATUS_DATATYPE_MISALIGNMENT => CrashKind::BusError,
        codes::STATUS_CONTROL_C_EXIT => CrashKind::FromOutside,
        // Only codes of the form 0xC000xxxx are system errors. Other negative codes, such as -1, are ordinary exits.
        _ if code as u32 >> 16 == 0xC000 => CrashKind::Other(code),
        _ => return Ending::Exit(code),
    })
}

/// Turns a clean exit into a stack overflow if stderr reports one. Wine loses the exit code of a Rust program that has
/// too little stack left to unwind, but its message still reaches stderr.
pub fn corrected_ending(ending: Ending, stderr: &str) -> Ending {
    let has_overflowed = ending == Ending::Exit(0) && stderr.contains("has overflowed its stack");
    if has_overflowed { Ending::Killed(CrashKind::StackOverflow) } else { ending }
}

pub fn name_of(death: CrashKind) -> String {
    let name = match death {
        CrashKind::BadAccess => "a bad memory access",
        CrashKind::StackOverflow => "a stack overflow",
        CrashKind::Abort => "an abort",
        CrashKind::Arithmetic => "a division by zero, or one that overflowed",
        CrashKind::BadInstruction => "an illegal instruction",
        CrashKind::Breakpoint => "a breakpoint",
        CrashKind::BusError => "a misaligned memory access",
        CrashKind::FromOutside => "an interrupt",
        CrashKind::Other(codes::STATUS_HEAP_CORRUPTION) => "a corrupted heap",
        CrashKind::Other(codes::STATUS_NO_MEMORY | codes::STATUS_COMMITMENT_LIMIT) => "a lack of memory",
        CrashKind::Other(codes::STATUS_DLL_NOT_FOUND | codes::STATUS_ENTRYPOINT_NOT_FOUND) => {
            "a missing or outdated DLL"
        }
        CrashKind::Other(code) => return format!("the exception {code:#X}"),
    };
    name.into()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_negative_status_is_no_exception() {
        assert_eq!(ending(-1), Ending::Exit(-1));
    }

    #[test]
    fn an_unknown_exception_is_named_by_its_code() {
        let Ending::Killed(death) = ending(0xC000_0123_u32 as i32) else { panic!() };
        assert_eq!(death.to_string(), "the exception 0xC0000123");
    }
}
