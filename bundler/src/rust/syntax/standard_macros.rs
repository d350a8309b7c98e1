//! Lists the macros and derives of Rust's standard library.

use crate::text::WordSet;

static TAKES_CODE: WordSet = WordSet::new(
    "addr_of addr_of_mut assert assert_eq assert_ne compile_error concat dbg debug_assert \
    debug_assert_eq debug_assert_ne env eprint eprintln format format_args include include_bytes include_str matches \
    option_env panic pin print println thread_local todo try unimplemented unreachable vec write writeln",
);

/// Whether `name` is a standard macro whose input is ordinary Rust code, as that of `println!` or `vec!` is.
pub fn takes_code(name: &str) -> bool {
    TAKES_CODE.has(name)
}

pub fn exists(name: &str) -> bool {
    TAKES_CODE.has(name)
        || matches!(
            name,
            "stringify" | "cfg" | "cfg_select" | "line" | "column" | "file" | "module_path" | "asm" | "offset_of"
        )
        || name.ends_with("_feature_detected")
}

/// Returns the method that a built-in derive generates: `""` for `Copy` and `Eq`, and `None` if `name` is not a
/// built-in derive.
pub fn derived_method(name: &str) -> Option<&'static str> {
    Some(match name {
        "Clone" => "clone",
        "Debug" => "fmt",
        "Default" => "default",
        "Hash" => "hash",
        "Ord" => "cmp",
        "PartialEq" => "eq",
        "PartialOrd" => "partial_cmp",
        "Copy" | "Eq" => "",
        _ => return None,
    })
}
