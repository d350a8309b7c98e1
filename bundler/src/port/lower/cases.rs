//! Prepares the subject of a `match` or a `let`, so that it is evaluated once, and tries patterns and guards on it.

use super::value::Maybe;
use super::{Form, Lowered, Lowerer, Value, refuse};
use crate::port::code::{Expr, Stmt};
use crate::port::syntax::{self, Binding, Kind, Pattern, PatternKind};
use crate::port::ty::Access;

/// One way that a value may be.
#[derive(Clone)]
pub struct Case<'p> {
    pub condition: Expr,
    /// Each with the borrow that it is bound by.
    pub names: Vec<(&'p Binding, Value<'p>, Option<Access>)>,
    /// What must run before a value can be bound to a pattern that cannot fail.
    pub deferred: Option<(Vec<Stmt>, &'p Pattern, Value<'p>)>,
    /// Whether the names could have been bound in another way too.
    pub has_rivals: bool,
}

impl Case<'_> {
    pub fn when(condition: Expr) -> Self {
        Self { condition, names: Vec::new(), deferred: None, has_rivals: false }
    }

    pub(super) fn require(&mut self, condition: Expr) {
        self.condition = self.condition.clone().and(condition);
    }
}

impl<'p> Lowerer<'p> {
    fn cannot_fail(&self, pattern: &Pattern) -> bool {
        let is_struct = |name: &str| {
            let named = |record: &&syntax::Record| record.variants.iter().any(|variant| variant.name == name);
            let mut records = self.program.records.iter().filter(named).peekable();
            (name == "Reverse" || name == "Wrapping" || records.peek().is_some())
                && records.all(|record| !record.is_enum)
        };
        let is_sure = match &pattern.kind {
            PatternKind::TupleStruct(name, _) | PatternKind::Struct(name, _) => is_struct(name),
            PatternKind::Wild | PatternKind::Rest | PatternKind::Binding(..) => true,
            kind => matches!(kind, PatternKind::Tuple(_) | PatternKind::Deref(_)),
        };
        is_sure && pattern.children().into_iter().all(|child| self.cannot_fail(child))
    }

    /// The pattern inside a `Some` or an `Ok` that takes any value.
    fn takes_any_payload<'a>(&self, pattern: &'a Pattern) -> Option<&'a Pattern> {
        let PatternKind::TupleStruct(name, parts) = &pattern.kind else { return None };
        parts.first().filter(|only| (name == "Some" || name == "Ok") && self.cannot_fail(only))
    }

    pub(super) fn subject(&mut self, expr: &'p syntax::Expr, patterns: &[&Pattern]) -> Lowered<Value<'p>> {
        let mut bindings = patterns.iter().flat_map(|pattern| pattern.bindings());
        let is_changed = bindings.any(|binding| binding.borrows == Some(Access::Mutable));
        self.place(expr, if is_changed { Access::Mutable } else { Access::Shared })
    }

    /// The value in a form that each of the patterns in turn can be tried on.
    pub(super) fn examinable(&mut self, value: Value<'p>, patterns: &[&Pattern]) -> Lowered<Value<'p>> {
        let is_failure = |pattern: &Pattern| match &pattern.kind {
            PatternKind::TupleStruct(name, parts) => name == "Err" && self.cannot_fail(&parts[0]),
            kind => matches!(kind, PatternKind::Path(_)),
        };
        let is_one_test = match patterns {
            [only] => self.takes_any_payload(only).is_some(),
            [first, second] if self.takes_any_payload(first).is_some() => {
                is_failure(second) || matches!(second.kind, PatternKind::Wild)
            }
            [first, second] => is_failure(first) && self.takes_any_payload(second).is_some(),
            _ => false,
        };
        if is_one_test && value.ty.is_maybe() && !value.is_place {
            let ty = value.ty.clone();
            return Ok(self.opened(value)?.typed(ty));
        }
        self.repeatable(value)
    }

    /// One of the conditions of an `if` or a `while`.
    pub(super) fn clause(&mut self, expr: &'p syntax::Expr) -> Lowered<Case<'p>> {
        let Kind::Let(pattern, subject) = &expr.kind else { return self.condition(expr).map(Case::when) };
        let subject = self.subject(subject, &[pattern])?;
        let subject = self.examinable(subject, &[pattern])?;
        self.case(pattern, subject)
    }

    pub(super) fn case(&mut self, pattern: &'p Pattern, value: Value<'p>) -> Lowered<Case<'p>> {
        if let (Some(inner), Form::Maybe(maybe), true) =
            (self.takes_any_payload(pattern), &value.form, value.ty.is_maybe())
        {
            let Maybe { condition, steps, value, .. } = (**maybe).clone();
            return Ok(Case { deferred: Some((steps, inner, value)), ..Case::when(condition) });
        }
        let mut case = Case::when(Expr::literal(true));
        self.test(pattern, value, None, &mut case)?;
        Ok(case)
    }

    /// The case's condition and the guard. The guard reads the names where they are, without declaring them.
    pub(super) fn guarded(&mut self, case: &Case<'p>, guard: &'p syntax::Expr) -> Lowered<Expr> {
        let mut case = case.clone();
        if let Some((_, pattern, value)) = case.deferred.take() {
            self.test(pattern, value, None, &mut case)?;
        }
        if case.has_rivals {
            return refuse("a guard on alternatives that may overlap", "write an arm for each alternative");
        }
        self.both(case.condition, |this| {
            for (binding, value, access) in case.names {
                let value = access.map_or(Ok(value.clone()), |access| this.borrowed(value, access))?;
                this.frame.locals.insert(binding.id, value);
            }
            this.condition(guard)
        })
    }
}
