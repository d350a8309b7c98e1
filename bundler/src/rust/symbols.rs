//! Demangles symbols into Rust paths, and splits those paths into their parts.

/// Demangles a symbol, leaving out crate hashes and spelling a method as `<Type>::name` or `<Type as Trait>::name`. A
/// symbol that Rust did not mangle is returned unchanged.
pub fn path(symbol: &str) -> String {
    let path = format!("{:#}", rustc_demangle::demangle(symbol));
    if is_legacy(symbol) { qualified(&path).unwrap_or(path) } else { path }
}

/// Returns whether a symbol uses the legacy mangling, as the precompiled standard library does before Rust 1.95,
/// whichever scheme rustc is asked for. That scheme spells methods differently, and has the names of generic parameters
/// in place of their arguments.
pub fn is_legacy(symbol: &str) -> bool {
    symbol.starts_with("_ZN")
}

/// Returns whether a word of a demangled path is a generic parameter, as `T` is in `[T]`. Any other capitalised name is
/// preceded by its module.
pub fn is_parameter(word: &str) -> bool {
    word == "_" || word.starts_with(char::is_uppercase)
}

/// Splits a demangled path into names and inner paths: `<a::B<u8>>::len` gives `a::B`, `u8` and `len`.
pub fn words(path: &str) -> impl Iterator<Item = &str> {
    path.split(is_separator).map(|part| part.trim_matches(':')).filter(|word| !word.is_empty())
}

/// Returns whether a character separates the inner paths of a demangled path, as `<` and `,` do.
pub fn is_separator(c: char) -> bool {
    !c.is_alphanumeric() && !matches!(c, '_' | ':')
}

fn qualified(legacy: &str) -> Option<String> {
    let (parent, name) = legacy.rsplit_once("::").filter(|_| !legacy.starts_with('<'))?;
    if let Some((_, header)) = parent.split_once("::<impl ") {
        let header = header.strip_suffix('>')?;
        return Some(match header.split_once(" for ") {
            Some((implemented, owner)) => format!("<{owner} as {implemented}>::{name}"),
            None => format!("<{header}>::{name}"),
        });
    }
    let plain_parent = if parent.ends_with('>') { parent.split('<').next()? } else { parent };
    let is_of_type = plain_parent.rsplit("::").next()?.starts_with(char::is_uppercase);
    is_of_type.then(|| format!("<{parent}>::{name}"))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn legacy(segments: &[&str]) -> String {
        let counted: String = segments.iter().map(|segment| format!("{}{segment}", segment.len())).collect();
        path(&format!("_ZN{counted}17h0123456789abcdefE"))
    }

    #[test]
    fn a_method_beside_its_type_is_qualified() {
        assert_eq!(legacy(&["std", "io", "stdio", "Stdin", "lock"]), "<std::io::stdio::Stdin>::lock");
    }

    #[test]
    fn a_generic_types_method_is_qualified() {
        assert_eq!(legacy(&["alloc", "vec", "Vec$LT$T$C$A$GT$", "reserve"]), "<alloc::vec::Vec<T,A>>::reserve");
    }

    #[test]
    fn a_method_in_another_module_is_its_types() {
        assert_eq!(legacy(&["core", "num", "_$LT$impl$u20$u8$GT$", "pow"]), "<u8>::pow");
    }

    #[test]
    fn a_traits_method_in_another_module_is_its_types() {
        let header = "_$LT$impl$u20$core..convert..From$LT$i32$GT$$u20$for$u20$i64$GT$";
        assert_eq!(legacy(&["core", "convert", header, "from"]), "<i64 as core::convert::From<i32>>::from");
    }

    #[test]
    fn a_method_that_is_qualified_stays() {
        let header = "_$LT$str$u20$as$u20$core..fmt..Display$GT$";
        assert_eq!(legacy(&[header, "fmt"]), "<str as core::fmt::Display>::fmt");
    }

    #[test]
    fn only_a_name_without_a_path_is_a_parameter() {
        let parameters = words("<alloc::vec::Vec<T,[u8; _]>>::len").filter(|word| is_parameter(word));
        assert_eq!(Vec::from_iter(parameters), ["T", "_"]);
    }

    #[test]
    fn a_free_function_stays() {
        assert_eq!(legacy(&["std", "io", "stdio", "stdin"]), "std::io::stdio::stdin");
    }

    #[test]
    fn a_function_inside_a_method_is_no_method() {
        assert_eq!(legacy(&["core", "_$LT$impl$u20$u8$GT$", "pow", "inner"]), "core::<impl u8>::pow::inner");
    }
}
