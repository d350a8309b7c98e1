//! rustc's lints for code whose meaning or validity depends on the edition.

use crate::host::toolchain::Edition;

/// The lints that report a value which is dropped at another time in the next edition.
pub const DROP_ORDER_LINTS: [&str; 3] =
    ["tail_expr_drop_order", "if_let_rescope", "rust_2021_incompatible_closure_captures"];

/// The lints that report an `into_iter` call which iterates by reference in an older edition and by value in a newer
/// one.
pub const MEANING_LINTS: [&str; 2] = ["array_into_iter", "boxed_slice_into_iter"];

/// Returns the edition that introduced the change which a drop-order or `into_iter` lint reports.
pub fn changed_in(lint: &str) -> Edition {
    match lint {
        "array_into_iter" | "rust_2021_incompatible_closure_captures" => Edition::E2021,
        _ => Edition::E2024,
    }
}

/// The lints that are warnings before edition 2024, and errors in it.
pub const DENIED_SINCE_2024: [&str; 2] = ["static_mut_refs", "never_type_fallback_flowing_into_unsafe"];
