//! The patterns of the Rust syntax tree.

use super::{Access, ByteSpan, Expr, Id, Literal};
use crate::port::refusal::Refusal;

pub struct Pattern {
    pub span: ByteSpan,
    pub kind: PatternKind,
}

pub enum PatternKind {
    Wild,
    /// The rest pattern `..`, in a tuple or a slice.
    Rest,
    Binding(Binding, Option<Box<Pattern>>),
    Literal {
        literal: Literal,
        is_negative: bool,
    },
    /// A path that names a constant, a unit struct or a unit variant.
    Path(Box<Expr>),
    Range {
        start: Option<Box<Pattern>>,
        end: Option<Box<Pattern>>,
        is_inclusive: bool,
    },
    Tuple(Vec<Pattern>),
    TupleStruct(String, Vec<Pattern>),
    Struct(String, Vec<(String, Pattern)>),
    Slice(Vec<Pattern>),
    Deref(Box<Pattern>),
    Or(Vec<Pattern>),
    Refused(Box<Refusal>),
}

#[derive(Clone)]
pub struct Binding {
    pub id: Id,
    pub name: String,
    pub is_mutable: bool,
    /// The kind of borrow that a `ref` or `ref mut` binding takes, or `None` for a plain binding.
    pub borrows: Option<Access>,
    pub offset: usize,
}

impl Pattern {
    /// Returns the binding, if the whole pattern is one variable with no `ref` and no `@` subpattern.
    pub fn binding(&self) -> Option<&Binding> {
        match &self.kind {
            PatternKind::Binding(binding, None) if binding.borrows.is_none() => Some(binding),
            _ => None,
        }
    }

    pub fn name(&self) -> Option<&str> {
        self.binding().map(|binding| binding.name.as_str())
    }

    pub fn children(&self) -> Vec<&Self> {
        use PatternKind::*;
        match &self.kind {
            Wild | Rest | Literal { .. } | Path(_) | Refused(_) => Vec::new(),
            Binding(_, inner) => inner.as_deref().into_iter().collect(),
            Range { start, end, .. } => start.as_deref().into_iter().chain(end.as_deref()).collect(),
            Tuple(parts) | TupleStruct(_, parts) | Slice(parts) | Or(parts) => parts.iter().collect(),
            Struct(_, fields) => fields.iter().map(|(_, pattern)| pattern).collect(),
            Deref(inner) => vec![inner],
        }
    }

    pub fn bindings(&self) -> Vec<&Binding> {
        match &self.kind {
            PatternKind::Binding(binding, inner) => {
                [binding].into_iter().chain(inner.iter().flat_map(|inner| inner.bindings())).collect()
            }
            PatternKind::Or(cases) => cases[0].bindings(),
            _ => self.children().into_iter().flat_map(Self::bindings).collect(),
        }
    }
}
