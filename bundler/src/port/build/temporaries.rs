//! Temporaries and scopes: where Rust ends a value whose end has an effect.

use super::{Builder, Built, Operand, Place};
use crate::host::toolchain::Edition;
use crate::port::ir::{Block, Expr, Op, Origin, Stmt};
use crate::port::syntax::{self, Kind, Let};
use crate::port::ty::Ty;

/// Which end a temporary lasts until.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Lifetime {
    Statement,
    /// That of the block, since a `let` keeps it.
    Extended,
}

#[derive(Clone, Copy)]
pub(super) struct Temporary {
    pub lifetime: Lifetime,
    /// How many locals the function had when its statement began.
    pub locals_before: usize,
    /// Temporaries are numbered as they get their values. The result of a `match` is declared sooner than that.
    pub number: usize,
}

impl<'p> Builder<'p> {
    pub(super) fn ends_with_effect(&self, ty: &Ty) -> bool {
        self.types.has_destructor(ty) || self.types.has_drop_glue(ty)
    }

    /// For an expression whose type has no probe.
    pub(super) fn may_give_value_to_drop(&self, expr: &syntax::Expr) -> bool {
        let Some(instance) = self.instance() else { return false };
        match &expr.kind {
            Kind::Block(block) => block.tail.as_ref().is_some_and(|tail| self.may_give_value_to_drop(tail)),
            Kind::If { then, otherwise: Some(otherwise), .. } => {
                self.may_give_value_to_drop(then) || self.may_give_value_to_drop(otherwise)
            }
            Kind::Match(_, arms) => arms.iter().any(|arm| self.may_give_value_to_drop(&arm.body)),
            Kind::Tuple(parts) => parts.iter().any(|part| self.may_give_value_to_drop(part)),
            Kind::If { .. } | Kind::While(..) | Kind::For(..) | Kind::Assign(..) | Kind::Update(..) => false,
            Kind::Break(..) | Kind::Continue(_) | Kind::Return(_) | Kind::Panic => false,
            Kind::Format(..) | Kind::Assert(_) | Kind::Literal(_) | Kind::Loop(_) => false,
            _ if instance.types.get(&expr.id).is_some_and(|ty| ty.is_scalar() || *ty == Ty::unit()) => false,
            _ => {
                let impls = &self.source.program.impls;
                self.types.counts_owners || impls.iter().any(|it| it.trait_name.as_deref() == Some("Drop"))
            }
        }
    }

    /// The place that holds a temporary of the user's code, which lasts at least as long as Rust's would.
    pub(super) fn temporary(&mut self, value: Operand) -> Built<Place> {
        let place = self.lasting_temporary(value)?;
        if self.instance().is_some() && self.ends_with_effect(place.ty()) {
            self.draft.to_drop.push(place.clone());
            self.note_temporary(&place, Lifetime::Statement);
        }
        Ok(place)
    }

    /// The same, for the value of an expression, which a `let` may keep.
    pub(super) fn temporary_of(&mut self, expr: &syntax::Expr, value: Operand) -> Built<Place> {
        if !self.draft.extended.contains(&expr.id) {
            return self.temporary(value);
        }
        let place = self.lasting_temporary(value)?;
        self.note_temporary(&place, Lifetime::Extended);
        Ok(place)
    }

    fn next_temporary(&self, lifetime: Lifetime) -> Temporary {
        Temporary { lifetime, locals_before: self.draft.locals_before, number: self.draft.temporaries.len() }
    }

    fn note_temporary(&mut self, place: &Place, lifetime: Lifetime) {
        let temporary = self.next_temporary(lifetime);
        self.draft.temporaries.extend(place.0.as_local().map(|local| (local, temporary)));
    }

    /// Where a call is a temporary scope by itself, as a condition is, its operands end among its temporaries: in
    /// `if f(a(), b().c()?) {}`, the `?` drops `b()` before `a()`.
    pub(super) fn note_outermost_operands(&mut self, scope: &syntax::Expr) {
        let operands: Vec<&syntax::Expr> = match &scope.kind {
            Kind::Tuple(parts) | Kind::Array(parts) | Kind::Call(_, parts) => parts.iter().collect(),
            Kind::Method { receiver, args, .. } => [&**receiver].into_iter().chain(args).collect(),
            Kind::Struct { fields, .. } => fields.iter().map(|(_, value)| value).collect(),
            Kind::Range { start: Some(first), .. } | Kind::Binary(_, first, _) => vec![first],
            Kind::Assign(_, first) => vec![first],
            _ => Vec::new(),
        };
        if self.instance().is_some() {
            self.draft.outermost_operands.extend(operands.iter().map(|operand| operand.id));
        }
    }

    /// The temporary that an operand which has just been evaluated counts as, if it is an outermost one.
    pub(super) fn operand_temporary(&self, operand: &syntax::Expr) -> Option<Temporary> {
        let is_outermost = self.instance().is_some() && self.draft.outermost_operands.contains(&operand.id);
        is_outermost.then(|| self.next_temporary(Lifetime::Statement))
    }

    pub(super) fn note_operand(&mut self, Operand(value): &Operand, temporary: Option<Temporary>) {
        let local = if value.op == Op::Move { value.args[0].as_local() } else { None };
        let generated = local.filter(|&local| self.draft.function.locals[local].origin == Origin::Generated);
        self.draft.temporaries.extend(generated.zip(temporary));
    }

    /// Builds an expression that is a temporary scope by itself, such as a condition.
    pub(super) fn in_own_temporary_scope<T>(
        &mut self,
        expr: &syntax::Expr,
        build: impl FnOnce(&mut Self) -> Built<T>,
    ) -> Built<T> {
        self.note_outermost_operands(expr);
        self.temporary_scope(build)
    }

    fn lasting_temporary(&mut self, value: Operand) -> Built<Place> {
        let ty = value.ty().clone();
        if self.instance().is_none() || ty.is_erased() || self.draft.hoisted.is_none() || ty.access().is_some() {
            return self.materialise(value);
        }
        let (local, place) = self.new_local("", &ty, Origin::Generated)?;
        self.draft.hoisted.get_or_insert_default().push(Stmt::Let(local, None));
        self.emit(Stmt::Assign(place.0.clone(), value.0));
        Ok(place)
    }

    /// Notes the temporaries that last as long as the variables: the Reference's "temporary lifetime extension".
    pub(super) fn extend_temporaries(&mut self, it: &Let) {
        let Some(value) = it.value.as_ref().filter(|_| self.instance().is_some()) else { return };
        if it.pattern.bindings().iter().any(|binding| binding.borrows.is_some()) {
            self.extend_place(value);
        }
        self.extend_within(value);
    }

    fn extend_within(&mut self, expr: &syntax::Expr) {
        let inner: Vec<&syntax::Expr> = match &expr.kind {
            Kind::Borrow(_, operand) => {
                self.extend_place(operand);
                vec![operand]
            }
            Kind::Tuple(parts) | Kind::Array(parts) => parts.iter().collect(),
            Kind::Struct { fields, .. } => fields.iter().map(|(_, value)| value).collect(),
            Kind::Call(callee, args) if callee.path().is_some_and(|path| !path.is_function) => args.iter().collect(),
            Kind::Cast(operand, _) => vec![operand],
            Kind::Block(block) => block.tail.as_deref().into_iter().collect(),
            Kind::If { then, otherwise, .. } => [&**then].into_iter().chain(otherwise.as_deref()).collect(),
            Kind::Match(_, arms) => arms.iter().map(|arm| &arm.body).collect(),
            _ => Vec::new(),
        };
        for part in inner {
            self.extend_within(part);
        }
    }

    fn extend_place(&mut self, place: &syntax::Expr) {
        self.draft.extended.insert(place.id);
        if let Kind::Field(base, _) | Kind::Index(base, _) | Kind::Deref(base) | Kind::Borrow(_, base) = &place.kind {
            self.extend_place(base);
        }
    }

    /// Drops the temporaries that `build` makes, the last first. A jump out of it drops them with their block.
    pub(super) fn temporary_scope<T>(&mut self, build: impl FnOnce(&mut Self) -> Built<T>) -> Built<T> {
        let (value, drops) = self.with_own_temporaries(build)?;
        self.draft.block.extend(drops);
        Ok(value)
    }

    /// Also returns the statements that drop the temporaries that `build` makes.
    pub(super) fn with_own_temporaries<T>(&mut self, build: impl FnOnce(&mut Self) -> Built<T>) -> Built<(T, Block)> {
        let outer = std::mem::take(&mut self.draft.to_drop);
        let locals_before = std::mem::replace(&mut self.draft.locals_before, self.draft.function.locals.len());
        let built = build(self);
        self.draft.locals_before = locals_before;
        let temporaries = std::mem::replace(&mut self.draft.to_drop, outer);
        Ok((built?, self.drops_of(&temporaries)))
    }

    /// One that was declared in an inner block has ended with that.
    pub(super) fn drops_of(&self, temporaries: &[Place]) -> Block {
        let declarations = || self.draft.block.iter().chain(self.draft.hoisted.iter().flatten());
        let is_in_scope = |place: &&Place| declarations().any(|it| it.declared() == place.0.as_local());
        temporaries.iter().rev().filter(is_in_scope).map(|it| Stmt::Drop(it.0.clone())).collect()
    }

    /// Keeps the statements in a block of their own, if one of their locals has to end where they do.
    pub(super) fn scope(&mut self, build: impl FnOnce(&mut Self) -> Built<()>) -> Built<()> {
        let earlier = self.draft.to_drop.len();
        let (statements, end) = self.apart(build)?;
        let is_users = self.instance().is_some();
        let ends_something = |statement: &Stmt| {
            statement.declared().map(|local| &self.draft.function.locals[local]).is_some_and(|local| {
                let is_large = local.origin == Origin::User && self.types.owns_collection(&local.ty);
                self.types.needs_drop(&local.ty) || (is_users && (is_large || self.types.has_destructor(&local.ty)))
            })
        };
        if !statements.iter().any(ends_something) {
            return self.rejoin((statements, end));
        }
        // Before the 2024 edition, the temporaries of a block's last expression outlast its variables.
        let outlasting = if self.source.edition < Edition::E2024 { &self.draft.to_drop[earlier..] } else { &[] };
        let mut inner = Block::new();
        for statement in statements {
            let is_outlasting =
                |local| outlasting.iter().any(|it| it.0.as_local() == Some(local) && self.types.needs_drop(it.ty()));
            match statement {
                Stmt::Let(local, value) if is_outlasting(local) => {
                    self.draft.block.push(Stmt::Let(local, None));
                    inner.extend(value.map(|value| Stmt::Assign(Expr::local(local, value.ty.clone()), value)));
                }
                other => inner.push(other),
            }
        }
        let label = self.draft.function.next_label.take_next();
        self.rejoin((vec![Stmt::Block(label, inner)], end))
    }
}
