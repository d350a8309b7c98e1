//! Parses the paths and types that appear in a demangled symbol.

use crate::port::ty::{Access, Callable};

/// The outermost structure of a type or a const argument. Its components are left as unparsed text.
#[derive(Debug, PartialEq)]
pub enum SymbolTerm<'s> {
    Tuple(Vec<&'s str>),
    Array(&'s str, &'s str),
    Slice(&'s str),
    Ref(Access, &'s str),
    /// A raw pointer, with its target type.
    Pointer(&'s str),
    /// A function pointer or a `dyn Fn`, with its parameter types and its result type.
    Signature(Callable, Vec<&'s str>, &'s str),
    Dyn(&'s str),
    /// A named type or a const value, with the generic arguments of its last path segment.
    Path(&'s str, Vec<&'s str>),
}

/// Yields each character with its offset and its bracket depth. A bracket counts as outside the pair that it belongs
/// to.
fn depths(text: &str) -> impl Iterator<Item = (usize, char, usize)> {
    text.char_indices().scan(0usize, move |depth, (offset, character)| {
        let is_arrow = text[..offset].ends_with('-');
        if matches!(character, ')' | ']' | '}') || (character == '>' && !is_arrow) {
            *depth = depth.saturating_sub(1);
        }
        let here = *depth;
        *depth += usize::from(matches!(character, '(' | '[' | '{' | '<'));
        Some((offset, character, here))
    })
}

/// Splits the text at each `separator` that is outside all brackets.
pub fn split<'s>(text: &'s str, separator: &str) -> Vec<&'s str> {
    let (mut parts, mut start) = (Vec::new(), 0);
    for (offset, _, depth) in depths(text) {
        if depth == 0 && offset >= start && text[offset..].starts_with(separator) {
            parts.push(text[start..offset].trim());
            start = offset + separator.len();
        }
    }
    parts.push(text[start..].trim());
    parts.retain(|part| !part.is_empty());
    parts
}

fn inside(text: &str, open: char, close: char) -> Option<&str> {
    text.strip_prefix(open)?.strip_suffix(close)
}

/// Splits the trailing generic arguments off a path, and returns both. Lifetimes are left out.
pub fn without_arguments(path: &str) -> (&str, Vec<&str>) {
    let opening = depths(path).filter(|&(_, character, depth)| character == '<' && depth == 0).last();
    match opening.and_then(|(offset, ..)| Some((offset, inside(&path[offset..], '<', '>')?))) {
        Some((offset, list)) if offset > 0 && split(&path[offset..], "::").len() == 1 => {
            let is_lifetime = |argument: &&str| argument.starts_with('\'') && !argument.ends_with('\'');
            (&path[..offset], split(list, ",").into_iter().filter(|it| !is_lifetime(it)).collect())
        }
        _ => (path, Vec::new()),
    }
}

/// Returns `Type` from a path of the form `<Type>::name` or `<Type as Trait>::name`.
pub fn owner(path: &str) -> Option<&str> {
    let first = *split(path, "::").first()?;
    split(inside(first, '<', '>')?, " as ").first().copied()
}

/// Returns the trait's name from a path of the form `<Type as Trait>::name`, if the standard library declares that
/// trait.
pub fn standard_trait(path: &str) -> Option<&str> {
    let first = *split(path, "::").first()?;
    let (name, _) = without_arguments(split(inside(first, '<', '>')?, " as ").get(1)?);
    name.rsplit("::").next().filter(|_| is_standard(name))
}

/// Returns whether a path names something outside the bundle: in the standard library, in a crate that we have models
/// for, or in our stubs.
pub fn is_standard(path: &str) -> bool {
    let root = path.split("::").next().unwrap_or_default();
    let is_crate = root.len() < path.len() && root.chars().all(|c| c.is_alphanumeric() || c == '_');
    path.starts_with("main::__stub::") || (is_crate && root != "main")
}

/// Returns the name of the crate that declares a function. For a method, that is the crate of its trait, or else of its
/// type.
pub fn declaring_crate(path: &str) -> &str {
    let first = split(path, "::").first().copied().unwrap_or_default();
    let declarer = inside(first, '<', '>').and_then(|inner| split(inner, " as ").pop()).unwrap_or(path);
    declarer.trim_start_matches("main::").split("::").next().unwrap_or_default()
}

fn without_binder(text: &str) -> &str {
    text.strip_prefix("for<").and_then(|rest| rest.split_once("> ")).map_or(text, |(_, rest)| rest)
}

impl<'s> SymbolTerm<'s> {
    pub fn read(text: &'s str) -> Self {
        let text = without_binder(text);
        if let Some(parts) = inside(text, '(', ')') {
            return Self::Tuple(split(parts, ","));
        }
        match inside(text, '[', ']').map(|parts| split(parts, ";")).as_deref() {
            Some([element, length]) => return Self::Array(element, length),
            Some([element]) => return Self::Slice(element),
            _ => {}
        }
        if let Some(rest) = text.strip_prefix('&') {
            let rest = if rest.starts_with('\'') { rest.split_once(' ').map_or(rest, |(_, rest)| rest) } else { rest };
            return rest
                .strip_prefix("mut ")
                .map_or(Self::Ref(Access::Shared, rest), |it| Self::Ref(Access::Mutable, it));
        }
        if let Some(target) = text.strip_prefix("*const ").or(text.strip_prefix("*mut ")) {
            return Self::Pointer(target);
        }
        if let Some(rest) = text.strip_prefix("fn").filter(|rest| rest.starts_with('(')) {
            let (params, result) = split(rest, " -> ").first().map_or(("", ""), |params| rest.split_at(params.len()));
            let params = split(inside(params, '(', ')').unwrap_or_default(), ",");
            return Self::Signature(Callable::Pointer, params, result.strip_prefix(" -> ").unwrap_or("()"));
        }
        match text.strip_prefix("dyn ") {
            Some(bounds) => Self::object(split(without_binder(bounds), " + ").first().unwrap_or(&bounds)),
            None => {
                let (path, arguments) = without_arguments(text);
                Self::Path(path, arguments)
            }
        }
    }

    fn object(bound: &'s str) -> Self {
        let (path, arguments) = without_arguments(bound);
        match (path.starts_with("core::ops::function::Fn"), &arguments[..]) {
            (true, [params, output]) => Self::Signature(
                Callable::Dyn,
                split(inside(params, '(', ')').unwrap_or_default(), ","),
                output.trim_start_matches("Output = "),
            ),
            _ => Self::Dyn(bound),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_arrow_closes_no_bracket() {
        assert_eq!(SymbolTerm::read("a::B<fn(u8) -> u8, u8>"), SymbolTerm::Path("a::B", vec!["fn(u8) -> u8", "u8"]));
    }

    #[test]
    fn a_closure_in_a_generic_function_is_one_path() {
        assert_eq!(SymbolTerm::read("main::f<u8>::{closure#0}"), SymbolTerm::Path("main::f<u8>::{closure#0}", vec![]));
    }

    #[test]
    fn the_owner_of_a_trait_method_is_its_type() {
        assert_eq!(owner("<a::B<u8> as c::D>::e<u8>"), Some("a::B<u8>"));
    }

    #[test]
    fn lifetimes_are_left_out() {
        assert_eq!(
            SymbolTerm::read("for<'a> fn(&'a mut u8)"),
            SymbolTerm::Signature(Callable::Pointer, vec!["&'a mut u8"], "()")
        );
    }
}
