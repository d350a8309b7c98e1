//! Classifies and compares the symbols of LLVM IR by their mangled names.

use crate::rust::symbols;

pub fn path(name: &str) -> String {
    symbols::path(bare(name))
}

fn bare(name: &str) -> &str {
    name.trim_start_matches('@').trim_matches('"')
}

/// Returns whether the linker can reach a symbol by a fixed name and not by a Rust path, as with `main`, `#[no_mangle]`
/// items and the global allocator.
pub fn is_for_linker(name: &str) -> bool {
    !bare(name).starts_with("_R") || (name.contains("___rustc") && path(name).starts_with("__rustc::"))
}

/// Returns whether rustc added a symbol for tools: the GDB scripts section, or an `__imp_` pointer. For Microsoft's
/// linker, a library has such a pointer to each of its statics, in case a dependent crate imports it as from a DLL.
pub fn is_rustcs_bookkeeping(name: &str) -> bool {
    bare(name) == "__rustc_debug_gdb_scripts_section__" || bare(name).starts_with(r"\01__imp_")
}

/// Returns whether two symbols name the same function. The symbol of a generic function's instance ends in the name of
/// the crate that instantiated it, and that suffix is ignored.
pub fn is_same_instance(a: &str, b: &str) -> bool {
    let (a, b) = (bare(a), bare(b));
    if a == b {
        return true;
    }
    let in_full = |name: &str| rustc_demangle::try_demangle(name).ok().map(|path| path.to_string());
    let Some(whole) = in_full(a).filter(|whole| in_full(b).as_ref() == Some(whole)) else { return false };
    // Different items can demangle to the same path, so the mangled names must agree up to the instantiating crate.
    let shared = a.bytes().zip(b.bytes()).take_while(|(a, b)| a == b).count();
    (0..=shared).rev().any(|end| a.get(..end).and_then(in_full).as_ref() == Some(&whole))
}

/// Returns whether the legacy-mangled symbol `legacy` could name the same generic instance as `other`. One program may
/// use an instance that comes precompiled in `std`, whose legacy symbol omits the generic arguments, where a `no_std`
/// crate in the other makes its own copy.
pub fn may_be_same_instance(legacy: &str, other: &str) -> bool {
    if !symbols::is_legacy(bare(legacy)) || symbols::is_legacy(bare(other)) {
        return false;
    }
    let (outline, whole) = (path(legacy), path(other));
    symbols::words(&outline).all(|word| symbols::is_parameter(word) || symbols::words(&whole).any(|it| it == word))
}

/// Returns each inner path of the form `a::b::C` in a demangled path.
pub fn paths_in(path: &str) -> impl Iterator<Item = &str> {
    path.split(symbols::is_separator).filter(|part| part.contains("::") && !part.starts_with(':'))
}

/// Returns the names of the crates whose items a demangled path mentions.
pub fn crates_in(path: &str) -> impl Iterator<Item = &str> {
    paths_in(path).filter_map(|part| part.split("::").next())
}

pub fn is_standard_crate(name: &str) -> bool {
    matches!(name, "core" | "alloc" | "std" | "hashbrown")
}

/// Removes the prefix `krate::` from each inner path. For a bundle's crate, this turns `main::lib::f` back into the
/// `lib::f` of the original project.
pub fn without_crate(path: &str, krate: &str) -> String {
    let (prefix, mut shorter) = (format!("{krate}::"), String::new());
    for piece in path.split_inclusive(symbols::is_separator) {
        shorter += piece.strip_prefix(&prefix).unwrap_or(piece);
    }
    shorter
}
