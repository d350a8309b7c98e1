//! What a symbol's name tells.

use crate::rust::symbols;

pub fn path(name: &str) -> String {
    symbols::path(bare(name))
}

fn bare(name: &str) -> &str {
    name.trim_start_matches('@').trim_matches('"')
}

/// Whether code outside Rust's own paths can reach it, as with `main`, `#[no_mangle]` and the global allocator.
pub fn is_for_linker(name: &str) -> bool {
    !bare(name).starts_with("_R") || (name.contains("___rustc") && path(name).starts_with("__rustc::"))
}

/// For Microsoft's linker, a library has a pointer to each of its statics, in case a user takes it for a DLL.
pub fn is_rustcs_bookkeeping(name: &str) -> bool {
    bare(name) == "__rustc_debug_gdb_scripts_section__" || bare(name).starts_with(r"\01__imp_")
}

/// Whether two names are of one function. An instance of a generic one ends in the name of the crate that made it.
pub fn is_same_instance(a: &str, b: &str) -> bool {
    let (a, b) = (bare(a), bare(b));
    if a == b {
        return true;
    }
    let in_full = |name: &str| rustc_demangle::try_demangle(name).ok().map(|path| path.to_string());
    let Some(whole) = in_full(a).filter(|whole| in_full(b).as_ref() == Some(whole)) else { return false };
    // Paths that print alike can still differ, so the mangled ones have to agree up to that ending.
    let shared = a.bytes().zip(b.bytes()).take_while(|(a, b)| a == b).count();
    (0..=shared).rev().any(|end| a.get(..end).and_then(in_full).as_ref() == Some(&whole))
}

/// Whether `legacy` could be the instance `other` too. A `no_std` crate makes its own copies of those that come
/// compiled with `std`, and a legacy name does not say which instance it is.
pub fn may_be_same_instance(legacy: &str, other: &str) -> bool {
    if !symbols::is_legacy(bare(legacy)) || symbols::is_legacy(bare(other)) {
        return false;
    }
    let (outline, whole) = (path(legacy), path(other));
    symbols::words(&outline).all(|word| symbols::is_parameter(word) || symbols::words(&whole).any(|it| it == word))
}

/// Each `a::b::C` in a path.
pub fn paths_in(path: &str) -> impl Iterator<Item = &str> {
    path.split(symbols::is_separator).filter(|part| part.contains("::") && !part.starts_with(':'))
}

/// The crates whose items a path names.
pub fn crates_in(path: &str) -> impl Iterator<Item = &str> {
    paths_in(path).filter_map(|part| part.split("::").next())
}

pub fn is_standard_crate(name: &str) -> bool {
    matches!(name, "core" | "alloc" | "std" | "hashbrown")
}

/// The path without its leading `krate::`s, which is how an item of a bundle was known before it became one.
pub fn without_crate(path: &str, krate: &str) -> String {
    let (prefix, mut shorter) = (format!("{krate}::"), String::new());
    for piece in path.split_inclusive(symbols::is_separator) {
        shorter += piece.strip_prefix(&prefix).unwrap_or(piece);
    }
    shorter
}
