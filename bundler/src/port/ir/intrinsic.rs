//! Operations that are written as C++ in the library's tables.

use crate::port::ty::Ty;

/// An entry of the library's tables. The types of its arguments say what it reads and writes.
#[derive(Debug, PartialEq)]
pub struct Intrinsic {
    /// That of its entry.
    pub name: &'static str,
    /// A C++ expression with holes.
    pub template: &'static str,
    pub purity: Purity,
    /// For each parameter, whether it is declared as a reference, so that its hole stands for the referent.
    pub is_lent: Vec<bool>,
    /// The same, for the result.
    pub gives_referent: bool,
    /// The type that each `@` name in the template stands for.
    pub types: Vec<(char, Ty)>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Purity {
    /// It writes nothing, even through a `&mut`.
    Projection,
    /// It writes through its `&mut` arguments.
    Arguments,
    /// It also uses the streams.
    Streams,
}

impl Intrinsic {
    /// For a pass that makes one. It takes its arguments by value, and has no effect.
    pub fn plain(name: &'static str, template: &'static str, arity: usize) -> Self {
        let (is_lent, types) = (vec![false; arity], Vec::new());
        Self { name, template, purity: Purity::Arguments, is_lent, gives_referent: false, types }
    }

    /// How often the template names the argument.
    pub fn uses(&self, index: usize) -> usize {
        let holes = ['$', '~', '#'].iter().map(|sigil| self.template.matches(&format!("{sigil}{index}")).count()).sum();
        // A container is copied by its two ends, and a slice is made a key by its own.
        if self.template.contains("copy_of") { 2 } else { holes }
    }

    /// Whether the template evaluates the argument exactly once.
    pub fn evaluates_once(&self, index: usize) -> bool {
        self.uses(index) == 1 && !["?", " && ", " || "].iter().any(|mark| self.template.contains(mark))
    }
}
