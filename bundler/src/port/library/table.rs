//! Parses the files in `tables/`, which give a C++ expression for each simple library function.

use super::{ItemBody, LibraryItem, TypePattern};

const FILES: [&str; 8] = [
    include_str!("tables/integers.txt"),
    include_str!("tables/floats.txt"),
    include_str!("tables/chars.txt"),
    include_str!("tables/text.txt"),
    include_str!("tables/sequences.txt"),
    include_str!("tables/maps.txt"),
    include_str!("tables/streams.txt"),
    include_str!("tables/pointers.txt"),
];

/// Returns every table entry with its name. An entry with several names is returned once for each.
pub fn entries() -> Vec<(&'static str, LibraryItem)> {
    let mut entries = Vec::new();
    let (mut owner, mut owners_bounds) = ("", "");
    for text in FILES {
        let text: &str = text.replace(" \\\n  ", " ").leak();
        // Only headings and entries start with a letter. Comments start with `#`, and examples are indented.
        for line in text.lines().filter(|line| line.starts_with(char::is_alphabetic)) {
            let Some((head, template)) = line.split_once(" => ") else {
                let heading = line.strip_prefix("impl ").unwrap_or_default();
                (owner, owners_bounds) = heading.split_once(" where ").unwrap_or((heading, ""));
                continue;
            };
            let (signature, bounds) = head.split_once(" where ").unwrap_or((head, ""));
            let (call, result) = signature.rsplit_once(" -> ").unwrap_or((signature, "()"));
            let (names, params) = call.split_at(call.find('(').unwrap_or_default());
            for name in names.split(", ") {
                let TypePattern::Tuple(patterns) = TypePattern::parse(params) else {
                    unreachable!("`{line}` has no parameters")
                };
                let item = LibraryItem {
                    owner: (!owner.is_empty()).then(|| TypePattern::parse(owner)),
                    takes_self: params.contains("self"),
                    params: patterns,
                    result: TypePattern::parse(result),
                    bounds: [owners_bounds, bounds].into_iter().flat_map(bounds_of).collect(),
                    body: ItemBody::Template { name, template },
                };
                entries.push((name, item));
            }
        }
    }
    entries
}

/// Parses a list of bounds such as `T: Signed, Ascii`. A bound on the call or on the whole program, such as `Ascii`,
/// names no type and gets `()`.
fn bounds_of(text: &str) -> impl Iterator<Item = (TypePattern, String)> {
    text.split_terminator(", ").map(|bound| {
        let (ty, name) = bound.split_once(": ").unwrap_or(("()", bound));
        (TypePattern::parse(ty), name.to_owned())
    })
}
