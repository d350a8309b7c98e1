//! Converts syn's patterns, and brings the variables that they bind into scope.

use super::expressions::{access, literal};
use super::units::Refutability;
use super::{Meaning, SyntaxReader, last_name, member_name, name_of, span_of};
use crate::port::refusal::Refusal;
use crate::port::syntax::{Binding, ExprKind, ExprPath, Id, Pattern, PatternKind};

/// The variables that one pattern binds. The alternatives of an or-pattern share the same ids.
struct PatternVariables {
    names: Vec<(String, Id)>,
    refutability: Refutability,
}

fn refused() -> PatternKind {
    PatternKind::Refused(Box::new(Refusal::new("this pattern", "use a guard")))
}

impl SyntaxReader<'_> {
    pub(super) fn pattern(&mut self, pattern: &syn::Pat, refutability: Refutability) -> Pattern {
        let mut bound = PatternVariables { names: Vec::new(), refutability };
        let read = self.part(pattern, &mut bound);
        self.frame.names.extend(bound.names.into_iter().map(|(name, id)| (name, Meaning::Local(id))));
        read
    }

    fn parts<'p>(
        &mut self,
        patterns: impl IntoIterator<Item = &'p syn::Pat>,
        bound: &mut PatternVariables,
    ) -> Vec<Pattern> {
        patterns.into_iter().map(|pattern| self.part(pattern, bound)).collect()
    }

    fn part(&mut self, pattern: &syn::Pat, bound: &mut PatternVariables) -> Pattern {
        use syn::Pat as P;
        let span = span_of(pattern);
        let kind = match pattern {
            P::Type(it) => return self.part(&it.pat, bound),
            P::Paren(it) => self.part(&it.pat, bound).kind,
            P::Wild(_) => PatternKind::Wild,
            P::Rest(_) => PatternKind::Rest,
            P::Ident(it) => self.lone_name(it, bound),
            P::Lit(it) => self.bound_of_range(&syn::Expr::Lit(it.clone())).kind,
            P::Path(it) => self.bound_of_range(&syn::Expr::Path(it.clone())).kind,
            P::Range(it) => PatternKind::Range {
                start: it.start.as_ref().map(|start| Box::new(self.bound_of_range(start))),
                end: it.end.as_ref().map(|end| Box::new(self.bound_of_range(end))),
                is_inclusive: matches!(it.limits, syn::RangeLimits::Closed(_)),
            },
            P::Tuple(it) => PatternKind::Tuple(self.parts(&it.elems, bound)),
            P::TupleStruct(it) => PatternKind::TupleStruct(last_name(&it.path), self.parts(&it.elems, bound)),
            P::Struct(it) => {
                let fields = it.fields.iter().map(|field| (member_name(&field.member), self.part(&field.pat, bound)));
                PatternKind::Struct(last_name(&it.path), fields.collect())
            }
            P::Slice(it) => PatternKind::Slice(self.parts(&it.elems, bound)),
            P::Reference(it) => PatternKind::Deref(Box::new(self.part(&it.pat, bound))),
            P::Or(it) => PatternKind::Or(self.parts(&it.cases, bound)),
            _ => refused(),
        };
        Pattern { span, kind }
    }

    fn bound_of_range(&mut self, expr: &syn::Expr) -> Pattern {
        let span = span_of(expr);
        let is_negative = self.text[span.clone()].starts_with('-');
        let kind = match expr {
            syn::Expr::Lit(it) => {
                literal(&it.lit).map_or_else(refused, |literal| PatternKind::Literal { literal, is_negative })
            }
            syn::Expr::Path(_) => PatternKind::Path(self.boxed(expr)),
            _ => refused(),
        };
        Pattern { span, kind }
    }

    fn lone_name(&mut self, it: &syn::PatIdent, bound: &mut PatternVariables) -> PatternKind {
        let name = name_of(&it.ident);
        let span = span_of(&it.ident);
        let is_plain = it.by_ref.is_none() && it.mutability.is_none() && it.subpat.is_none();
        if is_plain && self.units.has(&name, span.start, bound.refutability) {
            let path = ExprPath { name, qualifier: None, prefix: String::new(), is_function: false };
            return PatternKind::Path(Box::new(self.node(span, ExprKind::Path(path))));
        }
        let id =
            bound.names.iter().find(|(known, _)| *known == name).map(|&(_, id)| id).unwrap_or_else(|| self.fresh_id());
        bound.names.push((name.clone(), id));
        let borrows = it.by_ref.map(|_| access(it.mutability));
        let is_mutable = it.mutability.is_some() && borrows.is_none();
        let inner = it.subpat.as_ref().map(|(_, inner)| Box::new(self.part(inner, bound)));
        PatternKind::Binding(Binding { id, name, is_mutable, borrows, offset: span.start }, inner)
    }
}
