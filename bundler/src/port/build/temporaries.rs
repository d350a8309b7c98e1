//! Tracks temporaries and scopes, so that a value whose drop has an effect is dropped exactly where Rust drops it.

use super::{BuildResult, IrBuilder, Operand, Place};
use crate::host::toolchain::Edition;
use crate::port::ir::{Block, Expr, LocalOrigin, Op, Stmt};
use crate::port::syntax::{self, ExprKind, Let};
use crate::port::ty::Ty;

/// How long a temporary lives.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Lifetime {
    Statement,
    /// The temporary lives to the end of the block, because a `let` extends it, as in `let r = &make();`.
    Extended,
}

/// What decides a temporary's position in the drop order.
#[derive(Clone, Copy)]
pub(super) struct Temporary {
    pub lifetime: Lifetime,
    /// The number of locals that the function had when the temporary's statement began.
    pub locals_before: usize,
    /// The order in which the temporary got its value. The order of declarations would not do, since the result of a
    /// `match` is declared before its arms run.
    pub number: usize,
}

impl<'p> IrBuilder<'p> {
    /// Whether dropping a value of the type does more than free memory.
    pub(super) fn has_drop_effect(&self, ty: &Ty) -> bool {
        self.types.has_destructor(ty) || self.types.has_drop_glue(ty)
    }

    /// Whether a block, an `if` or a `match` that is used as a statement may yield a value that needs a drop. Its type
    /// is not probed, so the answer is a safe estimate from its branches.
    pub(super) fn may_give_value_to_drop(&self, expr: &syntax::Expr) -> bool {
        let Some(instance) = self.instance() else { return false };
        match &expr.kind {
            ExprKind::Block(block) => block.tail.as_ref().is_some_and(|tail| self.may_give_value_to_drop(tail)),
            ExprKind::If { then, otherwise: Some(otherwise), .. } => {
                self.may_give_value_to_drop(then) || self.may_give_value_to_drop(otherwise)
            }
            ExprKind::Match(_, arms) => arms.iter().any(|arm| self.may_give_value_to_drop(&arm.body)),
            ExprKind::Tuple(parts) => parts.iter().any(|part| self.may_give_value_to_drop(part)),
            ExprKind::If { .. }
            | ExprKind::While(..)
            | ExprKind::For(..)
            | ExprKind::Assign(..)
            | ExprKind::Update(..) => false,
            ExprKind::Break(..) | ExprKind::Continue(_) | ExprKind::Return(_) | ExprKind::Panic => false,
            ExprKind::Format(..) | ExprKind::Assert(_) | ExprKind::Literal(_) | ExprKind::Loop(_) => false,
            _ if instance.types.get(&expr.id).is_some_and(|ty| ty.is_scalar() || *ty == Ty::unit()) => false,
            _ => {
                let impls = &self.source.program.impls;
                self.types.counts_owners || impls.iter().any(|it| it.trait_name.as_deref() == Some("Drop"))
            }
        }
    }

    /// Spills a value to a temporary that lives at least as long as Rust's would. If its drop has an effect, it is
    /// dropped at the end of the current statement.
    pub(super) fn temporary(&mut self, value: Operand) -> BuildResult<Place> {
        let place = self.lasting_temporary(value)?;
        if self.in_user_code() && self.has_drop_effect(place.ty()) {
            self.draft.to_drop.push(place.clone());
            self.note_temporary(&place, Lifetime::Statement);
        }
        Ok(place)
    }

    /// Spills the value of `expr` to a temporary, which lives to the end of the block if a `let` extends it.
    pub(super) fn temporary_of(&mut self, expr: &syntax::Expr, value: Operand) -> BuildResult<Place> {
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

    /// Records the direct operands of an expression that is a temporary scope itself, such as a condition. Rust drops
    /// those in one sequence with the scope's temporaries: in `if f(a(), b().c()?) {}`, the `?` drops `b()` before
    /// `a()`.
    pub(super) fn note_outermost_operands(&mut self, scope: &syntax::Expr) {
        let operands: Vec<&syntax::Expr> = match &scope.kind {
            ExprKind::Tuple(parts) | ExprKind::Array(parts) | ExprKind::Call(_, parts) => parts.iter().collect(),
            ExprKind::Method { receiver, args, .. } => [&**receiver].into_iter().chain(args).collect(),
            ExprKind::Struct { fields, .. } => fields.iter().map(|(_, value)| value).collect(),
            ExprKind::Range { start: Some(first), .. } | ExprKind::Binary(_, first, _) => vec![first],
            ExprKind::Assign(_, first) => vec![first],
            _ => Vec::new(),
        };
        if self.in_user_code() {
            self.draft.outermost_operands.extend(operands.iter().map(|operand| operand.id));
        }
    }

    /// Returns the drop position for an operand that was just evaluated, if `note_outermost_operands` recorded it.
    pub(super) fn operand_temporary(&self, operand: &syntax::Expr) -> Option<Temporary> {
        let is_outermost = self.in_user_code() && self.draft.outermost_operands.contains(&operand.id);
        is_outermost.then(|| self.next_temporary(Lifetime::Statement))
    }

    pub(super) fn note_operand(&mut self, Operand(value): &Operand, temporary: Option<Temporary>) {
        let local = if value.op == Op::Move { value.args[0].as_local() } else { None };
        let generated = local.filter(|&local| self.draft.function.locals[local].origin == LocalOrigin::Generated);
        self.draft.temporaries.extend(generated.zip(temporary));
    }

    /// Builds an expression that is a temporary scope itself, such as a condition, and then drops its temporaries.
    pub(super) fn in_own_temporary_scope<T>(
        &mut self,
        expr: &syntax::Expr,
        build: impl FnOnce(&mut Self) -> BuildResult<T>,
    ) -> BuildResult<T> {
        self.note_outermost_operands(expr);
        self.temporary_scope(build)
    }

    /// Spills a value to a local. Inside a branch whose result may borrow from it, the local is declared before the
    /// whole branching expression.
    fn lasting_temporary(&mut self, value: Operand) -> BuildResult<Place> {
        let ty = value.ty().clone();
        if self.in_model() || ty.is_erased() || self.draft.hoisted.is_none() || ty.access().is_some() {
            return self.materialise(value);
        }
        let (local, place) = self.new_local("", &ty, LocalOrigin::Generated)?;
        self.draft.hoisted.get_or_insert_default().push(Stmt::Let(local, None));
        self.emit(Stmt::Assign(place.0.clone(), value.0));
        Ok(place)
    }

    /// Records which temporaries of a `let` live as long as its variables, by the Rust Reference's rules for temporary
    /// lifetime extension.
    pub(super) fn extend_temporaries(&mut self, it: &Let) {
        let Some(value) = it.value.as_ref().filter(|_| self.in_user_code()) else { return };
        if it.pattern.bindings().iter().any(|binding| binding.borrows.is_some()) {
            self.extend_place(value);
        }
        self.extend_within(value);
    }

    fn extend_within(&mut self, expr: &syntax::Expr) {
        let inner: Vec<&syntax::Expr> = match &expr.kind {
            ExprKind::Borrow(_, operand) => {
                self.extend_place(operand);
                vec![operand]
            }
            ExprKind::Tuple(parts) | ExprKind::Array(parts) => parts.iter().collect(),
            ExprKind::Struct { fields, .. } => fields.iter().map(|(_, value)| value).collect(),
            ExprKind::Call(callee, args) if callee.path().is_some_and(|path| !path.is_function) => {
                args.iter().collect()
            }
            ExprKind::Cast(operand, _) => vec![operand],
            ExprKind::Block(block) => block.tail.as_deref().into_iter().collect(),
            ExprKind::If { then, otherwise, .. } => [&**then].into_iter().chain(otherwise.as_deref()).collect(),
            ExprKind::Match(_, arms) => arms.iter().map(|arm| &arm.body).collect(),
            _ => Vec::new(),
        };
        for part in inner {
            self.extend_within(part);
        }
    }

    fn extend_place(&mut self, place: &syntax::Expr) {
        self.draft.extended.insert(place.id);
        if let ExprKind::Field(base, _) | ExprKind::Index(base, _) | ExprKind::Deref(base) | ExprKind::Borrow(_, base) =
            &place.kind
        {
            self.extend_place(base);
        }
    }

    /// Runs `build`, and then drops the temporaries that it made, in reverse order. If control jumps out early, they
    /// are dropped with the block that declares them.
    pub(super) fn temporary_scope<T>(&mut self, build: impl FnOnce(&mut Self) -> BuildResult<T>) -> BuildResult<T> {
        let (value, drops) = self.with_own_temporaries(build)?;
        self.draft.block.extend(drops);
        Ok(value)
    }

    /// Runs `build`, and returns its result with the statements that drop its temporaries. The caller chooses where to
    /// emit those.
    pub(super) fn with_own_temporaries<T>(
        &mut self,
        build: impl FnOnce(&mut Self) -> BuildResult<T>,
    ) -> BuildResult<(T, Block)> {
        let outer = std::mem::take(&mut self.draft.to_drop);
        let locals_before = std::mem::replace(&mut self.draft.locals_before, self.draft.function.locals.len());
        let outcome = build(self);
        self.draft.locals_before = locals_before;
        let temporaries = std::mem::replace(&mut self.draft.to_drop, outer);
        Ok((outcome?, self.drops_of(&temporaries)))
    }

    /// Returns the statements that drop the temporaries in reverse order. A temporary that was declared in an inner
    /// block is skipped, since it was dropped with that block.
    pub(super) fn drops_of(&self, temporaries: &[Place]) -> Block {
        let declarations = || self.draft.block.iter().chain(self.draft.hoisted.iter().flatten());
        let is_in_scope = |place: &&Place| declarations().any(|it| it.declared() == place.0.as_local());
        temporaries.iter().rev().filter(is_in_scope).map(|it| Stmt::Drop(it.0.clone())).collect()
    }

    /// Builds a lexical scope. Its statements get an IR block of their own only if a local must be dropped or freed at
    /// the scope's end.
    pub(super) fn scope(&mut self, build: impl FnOnce(&mut Self) -> BuildResult<()>) -> BuildResult<()> {
        let earlier = self.draft.to_drop.len();
        let (statements, end) = self.buffered(build)?;
        let is_users = self.in_user_code();
        let ends_something = |statement: &Stmt| {
            statement.declared().map(|local| &self.draft.function.locals[local]).is_some_and(|local| {
                let is_large = local.origin == LocalOrigin::User && self.types.owns_collection(&local.ty);
                self.types.needs_drop(&local.ty) || (is_users && (is_large || self.types.has_destructor(&local.ty)))
            })
        };
        if !statements.iter().any(ends_something) {
            return self.emit_buffered((statements, end));
        }
        // Before the 2024 edition, the temporaries of a block's tail expression outlive the block's variables, so they
        // are declared outside it.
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
        self.emit_buffered((vec![Stmt::Block(label, inner)], end))
    }
}
