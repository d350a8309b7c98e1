//! Detects a float method call that resolves differently in a bundle. Floats have inherent methods such as `sqrt` only
//! where `std` is linked. A bundle links it, so they win over the trait methods that a `no_std` crate meant.

use super::module::{Image, Symbol};
use super::symbol;

/// Returns whether the function `found` is, or calls, an inherent float method where `expected` has the trait method of
/// the same name.
pub fn takes_standard_method<'t>(expected: (&Image<'t>, Symbol<'t>), found: (&Image<'t>, Symbol<'t>)) -> bool {
    let (expected, found) = (own_and_mentioned_paths(expected), own_and_mentioned_paths(found));
    let mut of_traits = expected.iter().filter_map(|path| inherent_namesake(path));
    of_traits.any(|inherent| found.contains(&inherent) && !expected.contains(&inherent))
}

fn own_and_mentioned_paths<'t>((image, function): (&Image<'t>, Symbol<'t>)) -> Vec<String> {
    image.mentioned_by(function).into_iter().chain([function]).map(|symbol| symbol::path(symbol.name)).collect()
}

/// Converts the path of a trait method on a float to that of the inherent method: `<f64 as Real>::sqrt` gives
/// `<f64>::sqrt`.
fn inherent_namesake(path: &str) -> Option<String> {
    let (float, rest) = path.split_once(" as ").filter(|(float, _)| matches!(*float, "<f32" | "<f64"))?;
    let (_, method) = rest.rsplit_once(">::")?;
    Some(format!("{float}>::{method}"))
}
