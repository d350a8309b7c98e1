//! The type that the code around a call expects it to return, which helps to choose among the library's items.

use crate::port::ty::Ty;

/// What the context of a call expects of its result.
#[derive(Clone, Copy, Default)]
pub struct Expectation<'t> {
    pub ty: Option<&'t Ty>,
    pub certainty: Certainty,
    /// Whether the result is discarded, which lets the library choose a cheaper item.
    pub is_unused: bool,
}

/// How far the expected type of a call's result can be trusted.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Certainty {
    /// The type is only a guess, as every expected type inside a model is.
    #[default]
    Hint,
    /// rustc reported exactly this type for the call.
    Exact,
    /// rustc reported the type that the result has after any coercion, so the callee may return another.
    Coerced,
}

impl<'t> Expectation<'t> {
    pub fn exactly(ty: &'t Ty) -> Self {
        Self { ty: Some(ty), certainty: Certainty::Exact, is_unused: false }
    }

    pub fn is_exact(&self) -> bool {
        self.certainty != Certainty::Hint
    }
}
