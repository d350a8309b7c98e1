//! Floats have `sqrt` and its kin only where `std` is linked. In a bundle it is, and they win over a trait's methods.

use super::module::{Image, Symbol};
use super::symbol;

/// Whether `found` is, or calls, the standard library's float method where `expected` has a trait's of that name.
pub fn takes_standard_method<'t>(expected: (&Image<'t>, Symbol<'t>), found: (&Image<'t>, Symbol<'t>)) -> bool {
    let (expected, found) = (own_and_mentioned_paths(expected), own_and_mentioned_paths(found));
    let mut of_traits = expected.iter().filter_map(|path| inherent_namesake(path));
    of_traits.any(|inherent| found.contains(&inherent) && !expected.contains(&inherent))
}

fn own_and_mentioned_paths<'t>((image, function): (&Image<'t>, Symbol<'t>)) -> Vec<String> {
    image.mentioned_by(function).into_iter().chain([function]).map(|symbol| symbol::path(symbol.name)).collect()
}

/// `<f64>::sqrt`, for `<f64 as Real>::sqrt`.
fn inherent_namesake(path: &str) -> Option<String> {
    let (float, rest) = path.split_once(" as ").filter(|(float, _)| matches!(*float, "<f32" | "<f64"))?;
    let (_, method) = rest.rsplit_once(">::")?;
    Some(format!("{float}>::{method}"))
}
