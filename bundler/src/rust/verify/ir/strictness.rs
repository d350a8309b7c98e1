//! The levels of strictness at which the LLVM IR of two programs can be compared.

/// How closely two programs must agree to count as the same.
#[derive(Clone, Copy, PartialEq)]
pub enum Strictness {
    Exact,
    /// Memory may be freed at another time, since edition 2024 changed when temporaries are dropped.
    FreesMayMove,
    /// The functions need only make the same decisions and calls, with the same constants. This compares builds of the
    /// same crates on either side of edition 2021, which changed what closures capture and how panics are lowered.
    Outline,
}
