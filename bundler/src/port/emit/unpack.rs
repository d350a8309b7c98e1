//! Emits consecutive `let`s that destructure a tuple as one C++ structured binding.

use super::cpp::{CppType, Stmt, Var, VarId};
use super::{FunctionEmitter, LocalStorage};
use crate::port::ir::{self, LocalId, LocalOrigin, Op, walk_exprs};
use crate::port::ty::{Std, Ty};

/// For each field of a tuple, the local that is bound to it and the copy, move or borrow that initialises that local.
type FieldBindings<'s> = Vec<Option<(LocalId, &'s ir::Expr)>>;

impl FunctionEmitter<'_, '_> {
    /// Matches the leading `let`s that bind fields of the tuple `whole`, in field order. Returns the bindings and the
    /// number of statements, if they can become a structured binding.
    fn bindings<'s>(&self, whole: &ir::Expr, statements: &'s [ir::Stmt]) -> Option<(FieldBindings<'s>, usize)> {
        let Ty::Tuple(parts) = &whole.ty else { return None };
        let mut bindings: FieldBindings<'s> = vec![None; parts.len()];
        let mut count = 0;
        while let Some(ir::Stmt::Let(local, Some(value))) = statements.get(count)
            && matches!(value.op, Op::Copy | Op::Move | Op::Borrow(_))
            && let Op::Field(_, index) = value.args[0].op
            && value.args[0].args[0] == *whole
            && bindings[index..].iter().all(Option::is_none)
        {
            bindings[index] = Some((*local, value));
            count += 1;
        }
        // Before C++20, a lambda may not capture a structured binding.
        let mut is_captured = false;
        walk_exprs(&statements[count..], &mut |expr| {
            is_captured = is_captured
                || (matches!(expr.op, Op::Closure(_) | Op::Aggregate(_))
                    && needs_lambda(expr)
                    && bindings.iter().flatten().any(|it| expr.mentions(it.0)));
        });
        (count >= 2 && !is_captured).then_some((bindings, count))
    }

    /// Returns whether an initialiser gives its local the tuple field's value in C++, rather than a reference to the
    /// field.
    fn is_by_value(&self, initialiser: &ir::Expr) -> bool {
        !matches!(initialiser.op, Op::Borrow(_)) || self.file.types.is_copied_reference(&initialiser.ty)
    }

    /// Returns whether the local bound to a tuple's first field is modified. That rules out a structured binding of a
    /// map entry, whose key is `const` even in a copy.
    fn changes_first(&self, bindings: &FieldBindings<'_>) -> bool {
        bindings[0].is_some_and(|(local, _)| self.census[local].is_mutated)
    }

    fn bind_parts(&mut self, bindings: &FieldBindings<'_>) -> Vec<VarId> {
        let bind = |binding: &Option<(LocalId, &ir::Expr)>| {
            let Some((local, value)) = *binding else {
                return self.file.vars.push(Var { name: "unused".into(), ..Var::default() });
            };
            let var = self.new_var(local, CppType::Auto);
            self.storage.insert(
                local,
                if self.is_by_value(value) {
                    LocalStorage::Value(var.into())
                } else {
                    LocalStorage::Referent(var.into())
                },
            );
            var
        };
        bindings.iter().map(bind).collect()
    }

    /// Emits a structured binding if the statements start by destructuring a tuple. Also returns how many statements it
    /// replaces.
    pub(super) fn unpacked(&mut self, statements: &[ir::Stmt]) -> Option<(Stmt, usize)> {
        let [ir::Stmt::Let(local, Some(value)), rest @ ..] = statements else { return None };
        let whole = ir::Expr::local(*local, value.ty.clone());
        let is_only_destructured = |(_, count): &(FieldBindings<'_>, usize)| {
            self.census[*local].mentions == *count && self.census[*local].drops == 0
        };
        let of_temporary = self
            .bindings(&whole, rest)
            .filter(is_only_destructured)
            .filter(|_| self.function.locals[*local].origin == LocalOrigin::Generated);
        let (bindings, count, code) = match of_temporary {
            Some((bindings, count)) if bindings.iter().flatten().all(|it| self.is_by_value(it.1)) => {
                (bindings, count + 1, self.value(value))
            }
            _ => {
                let source =
                    value.args.first()?.args.first().filter(|it| it.is_place() && self.file.types.is_small(&it.ty))?;
                let (bindings, count) = self
                    .bindings(source, statements)
                    .filter(|it| it.0.iter().flatten().all(|it| self.is_by_value(it.1)))
                    .filter(|it| source.op != Op::Deref || !self.changes_first(&it.0))?;
                (bindings, count, self.place(source))
            }
        };
        Some((Stmt::Unpack(CppType::Auto, self.bind_parts(&bindings), code), count))
    }

    /// Matches a loop body that starts by destructuring the loop's item. Returns the structured binding's `auto` or
    /// `auto&`, its variables, and how many statements it replaces.
    pub(super) fn unpacked_item(
        &mut self,
        item: LocalId,
        items: &Ty,
        body: &[ir::Stmt],
    ) -> Option<(CppType, Vec<VarId>, usize)> {
        let ty = self.function.locals[item].ty.clone();
        let own = ir::Expr::local(item, ty.clone());
        let whole = if ty.access().is_some() { own.with(Op::Copy).deref() } else { own };
        let (bindings, count) = self.bindings(&whole, body).filter(|it| self.census[item].mentions == it.1)?;
        let is_copied =
            self.file.types.is_small(&whole.ty) && bindings.iter().flatten().all(|it| self.is_by_value(it.1));
        let is_changed = |&(local, value): &(LocalId, &ir::Expr)| self.census[local].is_mutated && value.op != Op::Move;
        if (!is_copied && bindings.iter().flatten().any(is_changed))
            || (items.is_map() && self.changes_first(&bindings))
        {
            return None;
        }
        Some((if is_copied { CppType::Auto } else { CppType::Auto.reference() }, self.bind_parts(&bindings), count))
    }
}

/// Returns whether an expression may be emitted with a C++ lambda. A closure is, and a box may be: a value that
/// contains an array is returned from a lambda, so that it is constructed directly on the heap.
fn needs_lambda(expr: &ir::Expr) -> bool {
    matches!(expr.op, Op::Closure(_)) || expr.ty.is(Std::Box)
}
