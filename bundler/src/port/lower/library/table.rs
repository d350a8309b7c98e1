//! Reads the tables. `docs/architecture.md` has their syntax.

use std::sync::LazyLock;

use crate::port::ty::{Std, Ty};

const FILES: [(&str, &str); 9] = [
    ("integers", include_str!("tables/integers.txt")),
    ("floats", include_str!("tables/floats.txt")),
    ("chars", include_str!("tables/chars.txt")),
    ("text", include_str!("tables/text.txt")),
    ("sequences", include_str!("tables/sequences.txt")),
    ("heaps", include_str!("tables/heaps.txt")),
    ("maps", include_str!("tables/maps.txt")),
    ("sets", include_str!("tables/sets.txt")),
    ("orderings", include_str!("tables/orderings.txt")),
];

pub struct Entry {
    family: &'static str,
    /// One that has no receiver starts with `::`.
    names: Vec<&'static str>,
    pub conditions: Vec<&'static str>,
    pub template: &'static str,
}

static ENTRIES: LazyLock<Vec<Entry>> = LazyLock::new(|| {
    let mut entries = Vec::new();
    for (family, text) in FILES {
        let text: &str = text.replace(" \\\n  ", " ").leak();
        // Comments and examples do not start with a name.
        for line in text.lines().filter(|line| line.starts_with(|c: char| c.is_ascii_lowercase() || c == ':')) {
            let (head, template) = line.split_once(": ").unwrap_or((line, ""));
            let (names, conditions) = head.split_once(" if ").unwrap_or((head, ""));
            let names = names.split(", ").collect();
            let conditions = conditions.split_whitespace().collect();
            entries.push(Entry { family, names, conditions, template });
        }
    }
    entries
});

fn families(owner: &Ty) -> &'static [&'static str] {
    match owner {
        // A byte has the ASCII methods of a character.
        Ty::Int(_) => &["integers", "chars"],
        Ty::F32 | Ty::F64 => &["floats"],
        Ty::Char => &["chars"],
        Ty::Std(Std::BinaryHeap, _) => &["heaps"],
        Ty::Std(Std::Ordering, _) => &["orderings"],
        _ if owner.is_text() => &["text"],
        _ if owner.is_sequence() => &["sequences"],
        _ if owner.is_map() => &["maps"],
        _ if owner.is_set() => &["sets"],
        _ => &[],
    }
}

/// In the order in which they are tried.
pub fn entries<'n>(owner: &Ty, name: &'n str) -> impl Iterator<Item = &'static Entry> + use<'n> {
    let families = families(owner);
    ENTRIES.iter().filter(move |entry| families.contains(&entry.family) && entry.names.contains(&name))
}

/// Whether any method of the name writes to its receiver.
pub fn changes(name: &str) -> bool {
    ENTRIES.iter().any(|entry| entry.names.contains(&name) && entry.template.contains("%0"))
}

pub fn needs_known_alphabet(owner: &Ty, name: &str) -> bool {
    entries(owner, name).any(|entry| entry.conditions.contains(&"ascii"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_method_has_an_example() {
        for Entry { family, names, .. } in ENTRIES.iter() {
            let text = FILES.iter().find(|(own, _)| own == family).unwrap().1;
            let examples: String = text.lines().filter(|line| line.starts_with("    ")).collect();
            for name in names {
                let call = if name.starts_with(':') { name.to_string() } else { format!(".{name}") };
                assert!(
                    ["(", "::<"].iter().any(|next| examples.contains(&format!("{call}{next}"))),
                    "{family}: {name}"
                );
            }
        }
    }
}
