//! Reads the tables.

use super::{Body, Item, Pattern};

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

/// Each with one of its names.
pub fn entries() -> Vec<(&'static str, Item)> {
    let mut entries = Vec::new();
    let (mut owner, mut owners_bounds) = ("", "");
    for text in FILES {
        let text: &str = text.replace(" \\\n  ", " ").leak();
        // Comments and examples do not start with a name.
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
                let Pattern::Tuple(patterns) = Pattern::parse(params) else {
                    unreachable!("`{line}` has no parameters")
                };
                let item = Item {
                    owner: (!owner.is_empty()).then(|| Pattern::parse(owner)),
                    takes_self: params.contains("self"),
                    params: patterns,
                    result: Pattern::parse(result),
                    bounds: [owners_bounds, bounds].into_iter().flat_map(bounds_of).collect(),
                    body: Body::Template { name, template },
                };
                entries.push((name, item));
            }
        }
    }
    entries
}

/// `T: Signed, Ascii`. A bound that is about the call or the program needs no type.
fn bounds_of(text: &str) -> impl Iterator<Item = (Pattern, String)> {
    text.split_terminator(", ").map(|bound| {
        let (ty, name) = bound.split_once(": ").unwrap_or(("()", bound));
        (Pattern::parse(ty), name.to_owned())
    })
}
