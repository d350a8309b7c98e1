//! Interprets Windows exit codes. A program that dies of an exception has the exception's code as its exit code.

use windows_sys::Win32::Foundation as codes;

use crate::process::{Death, Ending};

pub fn ending(code: i32) -> Ending {
    Ending::Killed(match code {
        codes::STATUS_ACCESS_VIOLATION | codes::STATUS_GUARD_PAGE_VIOLATION | codes::STATUS_IN_PAGE_ERROR => {
            Death::BadAccess
        }
        codes::STATUS_STACK_OVERFLOW => Death::StackOverflow,
        // Every `__fastfail`, whatever its cause, exits with `STATUS_STACK_BUFFER_OVERRUN`.
        codes::STATUS_STACK_BUFFER_OVERRUN | codes::STATUS_FATAL_APP_EXIT => Death::Abort,
        codes::STATUS_INTEGER_DIVIDE_BY_ZERO | codes::STATUS_INTEGER_OVERFLOW => Death::Arithmetic,
        codes::STATUS_ILLEGAL_INSTRUCTION | codes::STATUS_PRIVILEGED_INSTRUCTION => Death::BadInstruction,
        codes::STATUS_BREAKPOINT => Death::Breakpoint,
        codes::STATUS_DATATYPE_MISALIGNMENT => Death::BusError,
        codes::STATUS_CONTROL_C_EXIT => Death::FromOutside,
        // Only codes of the form 0xC000xxxx are system errors. Other negative codes, such as -1, are ordinary exits.
        _ if code as u32 >> 16 == 0xC000 => Death::Other(code),
        _ => return Ending::Exit(code),
    })
}

/// Turns a clean exit into a stack overflow if stderr reports one. Wine loses the exit code of a Rust program that has
/// too little stack left to unwind, but its message still reaches stderr.
pub fn corrected_ending(ending: Ending, stderr: &str) -> Ending {
    let has_overflowed = ending == Ending::Exit(0) && stderr.contains("has overflowed its stack");
    if has_overflowed { Ending::Killed(Death::StackOverflow) } else { ending }
}

pub fn name_of(death: Death) -> String {
    let name = match death {
        Death::BadAccess => "a bad memory access",
        Death::StackOverflow => "a stack overflow",
        Death::Abort => "an abort",
        Death::Arithmetic => "a division by zero, or one that overflowed",
        Death::BadInstruction => "an illegal instruction",
        Death::Breakpoint => "a breakpoint",
        Death::BusError => "a misaligned memory access",
        Death::FromOutside => "an interrupt",
        Death::Other(codes::STATUS_HEAP_CORRUPTION) => "a corrupted heap",
        Death::Other(codes::STATUS_NO_MEMORY | codes::STATUS_COMMITMENT_LIMIT) => "a lack of memory",
        Death::Other(codes::STATUS_DLL_NOT_FOUND | codes::STATUS_ENTRYPOINT_NOT_FOUND) => "a missing or outdated DLL",
        Death::Other(code) => return format!("the exception {code:#X}"),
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
