//! Library operations that the IR keeps opaque, because a table gives each one as a C++ expression.

use crate::port::ty::Ty;

/// A library operation that is one C++ expression. The types of its arguments say what it may read and write.
#[derive(Debug, PartialEq)]
pub struct Intrinsic {
    /// The name of the operation in the library's tables, such as `push`.
    pub name: &'static str,
    /// The C++ expression, with placeholders such as `$0` for the arguments.
    pub template: &'static str,
    pub purity: Purity,
    /// For each parameter, whether it is declared as a reference. If so, its placeholder stands for the referent.
    pub is_by_reference: Vec<bool>,
    /// Whether the result is declared as a reference. If so, the C++ expression denotes the referent.
    pub returns_referent: bool,
    /// The type that each type placeholder in the template, such as `@T`, stands for.
    pub types: Vec<(char, Ty)>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Purity {
    /// The operation writes nothing, even through a `&mut` argument.
    Projection,
    /// The operation may write through its `&mut` arguments.
    Arguments,
    /// The operation may write through its `&mut` arguments, and also does input or output.
    Streams,
}

impl Intrinsic {
    /// Creates an intrinsic that takes its arguments by value and has no side effect, for use by a simplification pass.
    pub fn plain(name: &'static str, template: &'static str, arity: usize) -> Self {
        let (is_by_reference, types) = (vec![false; arity], Vec::new());
        Self { name, template, purity: Purity::Arguments, is_by_reference, returns_referent: false, types }
    }

    /// Returns how many times the emitted C++ mentions the argument with this index, whose type is `ty`.
    fn uses(&self, index: usize, ty: &Ty) -> usize {
        let holes = |sigil: char| self.template.matches(&format!("{sigil}{index}")).count();
        // `copy_of(x)`, and a slice that is looked up as a key, may be emitted as `T(x.begin(), x.end())`, which
        // mentions `x` twice.
        let is_slice_key = holes('#') > 0 && matches!(ty.peeled(), Ty::Slice(_));
        if is_slice_key || self.template.contains("copy_of") { 2 } else { holes('$') + holes('~') + holes('#') }
    }

    /// Returns whether the emitted C++ evaluates the argument with this index, whose type is `ty`, exactly once.
    pub fn evaluates_once(&self, index: usize, ty: &Ty) -> bool {
        self.uses(index, ty) == 1 && !["?", " && ", " || "].iter().any(|mark| self.template.contains(mark))
    }
}
