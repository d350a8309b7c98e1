//! Numbers, plurals and lists, as messages spell them.

use std::fmt::Display;

/// Formats a number with thousands separators: `1234567` becomes `1,234,567`.
pub fn grouped(number: usize) -> String {
    indicatif::HumanCount(number as u64).to_string()
}

/// Formats a count and its noun, in the plural where needed: `1 case`, `2 cases`.
pub fn counted(number: usize, noun: &str) -> String {
    format!("{} {noun}{}", grouped(number), if number == 1 { "" } else { "s" })
}

/// Joins the items with commas: `a, b, c`.
pub fn listed<T: Display>(items: impl IntoIterator<Item = T>) -> String {
    items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(", ")
}
