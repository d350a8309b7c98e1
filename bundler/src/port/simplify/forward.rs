//! Forward substitution: replaces a temporary by its value where it is read, and merges a local with the place that it
//! was moved from.

use super::fold::fold;
use super::order::Scan;
use super::{PassContext, PassStage};
use crate::port::analyse::{Aliases, Census, Uses, has_side_effect};
use crate::port::ir::{Block, Expr, Function, LocalId, LocalOrigin, Locals, Op, Stmt, walk_exprs, walk_exprs_mut};

struct Forwarder<'f> {
    locals: &'f mut Locals,
    params: &'f [LocalId],
    census: Census,
    aliases: Aliases<'f>,
    stage: PassStage,
    has_changed: bool,
}

pub fn run(function: &mut Function, context: &PassContext<'_>) -> bool {
    let census = Census::of(function, &context.program.types);
    let aliases = Aliases::of(function, &census, context.program, context.calls);
    let Function { locals, params, body, .. } = function;
    let mut forwarder = Forwarder { locals, params, census, aliases, stage: context.stage, has_changed: false };
    forwarder.block(body);
    forwarder.has_changed
}

impl Forwarder<'_> {
    /// Processes a block from its last statement to its first, so that a call's operands are substituted from right to
    /// left.
    fn block(&mut self, block: &mut Block) {
        for index in (0..block.len()).rev() {
            block[index].inner_blocks(&mut |inner| self.block(inner));
            let (statement, later) = block[index..].split_first_mut().expect("the index is in range");
            if let Stmt::Let(local, None) = statement
                && self.substitute_guarded(*local, later)
            {
                block.remove(index);
                self.has_changed = true;
                continue;
            }
            let Stmt::Let(local, Some(value)) = statement else { continue };
            let length = self.live_range(*local, later);
            if self.coalesce_move(*local, value, &mut later[..length])
                || self.substitute(*local, value, &mut later[..length])
            {
                block.remove(index);
                self.has_changed = true;
            }
        }
    }

    /// Returns how many of the following statements are in the local's live range, which ends with its last use.
    fn live_range(&self, local: LocalId, later: &[Stmt]) -> usize {
        let uses = self.census[local];
        if uses.escapes() {
            return later.len();
        }
        let mut seen = 0;
        let is_last = |statement: &Stmt| {
            walk_exprs(std::slice::from_ref(statement), &mut |expr| seen += usize::from(expr.op == Op::Local(local)));
            seen >= uses.mentions + uses.drops
        };
        later.iter().position(is_last).map_or(later.len(), |index| index + 1)
    }

    /// Returns whether `local` can be replaced by `source` without losing a name that the user chose. Either the
    /// local's name is not the user's, or the source is a local that can take that name over.
    fn can_be_renamed(&self, local: LocalId, source: &Expr) -> bool {
        let own = &self.locals[local];
        let yields = |other: LocalId| {
            let is_inlined = self.locals[other].origin == LocalOrigin::Parameter && !self.params.contains(&other);
            self.locals[other].origin == LocalOrigin::Generated || is_inlined || self.locals[other].name == own.name
        };
        own.origin != LocalOrigin::User || source.as_local().is_some_and(yields)
    }

    fn pass_name(&mut self, local: LocalId, source: &Expr) {
        let own = self.locals[local].clone();
        if let Some(successor) = source.as_local().map(|successor| &mut self.locals[successor])
            && (successor.origin < own.origin || successor.name.is_empty())
        {
            (successor.name, successor.origin) =
                (own.name, if successor.origin < own.origin { own.origin } else { successor.origin });
        }
    }

    /// Removes `let b = move a` by using `a` in place of `b`, if `a` is not used again while `b` is live. In
    /// `let b = a; let r = &b; a = new();`, `r` would see the new value, so a borrowed local counts as live to the end
    /// of its block.
    fn coalesce_move(&mut self, local: LocalId, value: &Expr, live_range: &mut [Stmt]) -> bool {
        let Some(source) = value.args.first().filter(|it| value.op == Op::Move && it.is_path()) else { return false };
        let Some(root) = source.base().as_local() else { return false };
        let moving = self.aliases.effects(value);
        let is_used_again = |statement: &Stmt| self.aliases.effects_of_statement(statement).conflicts_with(&moving);
        if self.aliases.types.has_destructor(&value.ty)
            || !self.can_be_renamed(local, source)
            || live_range.iter().any(is_used_again)
        {
            return false;
        }
        walk_exprs_mut(live_range, &mut |expr| {
            if expr.op == Op::Local(local) {
                *expr = source.clone();
            }
        });
        self.locals[root].is_guarded |= self.locals[local].is_guarded;
        let uses = self.census[local];
        self.census[root].mentions -= 1;
        self.census[root].add(uses);
        if uses.escapes() || self.aliases.types.borrows(&value.ty).is_some() {
            self.aliases.redirect(local, &moving.writes, Some(root));
        }
        self.pass_name(local, source);
        self.name_element(local, value);
        true
    }

    fn substitute(&mut self, local: LocalId, value: &Expr, live_range: &mut [Stmt]) -> bool {
        let uses = self.census[local];
        let source = value.args.first().filter(|_| value.op == Op::Copy);
        let is_borrowed_lambda =
            self.stage != PassStage::Structure && matches!(value.op, Op::Closure(_)) && uses.stores == 0;
        let is_hidden_call =
            self.stage == PassStage::Structure && value.op == Op::CallClosure && !self.is_named_callee(value);
        // A value that needs a drop keeps its local unless it is moved on. As a temporary, it would be dropped too
        // early, at the end of the statement that uses it.
        let has_to_last = self.aliases.types.needs_drop(&value.ty) && (!uses.is_moved || uses.drops > 0);
        if (uses.is_mutated && !is_borrowed_lambda)
            || has_to_last
            || is_hidden_call
            || !self.can_be_renamed(local, source.unwrap_or(value))
        {
            return false;
        }
        let Some(count) = Scan::substitutable_uses(&self.aliases, local, value, live_range, uses.is_captured) else {
            return false;
        };
        replace(live_range, local, value);
        value.walk(&mut |expr| {
            if let Some(read) = expr.as_local() {
                let is_borrowed = uses.is_borrowed && source.is_some();
                self.census[read].add(Uses {
                    mentions: count - 1,
                    is_captured: uses.is_captured,
                    is_borrowed,
                    ..Uses::default()
                });
            }
        });
        if uses.is_captured {
            self.aliases.redirect(local, &self.aliases.effects(value).reads, None);
        }
        if let Some(source) = source {
            self.pass_name(local, source);
        }
        self.name_element(local, value);
        true
    }

    /// Saves the name of an eliminated closure parameter on the loop counter that its value comes from. A later pass
    /// may turn that loop into one that declares the element under this name.
    fn name_element(&mut self, local: LocalId, mut value: &Expr) {
        let own = &self.locals[local];
        let name = if own.origin == LocalOrigin::Parameter { Some(own.name.clone()) } else { own.element_name.clone() };
        while matches!(value.op, Op::Copy | Op::Move | Op::Borrow(_) | Op::Deref | Op::Index | Op::Cast) {
            value = &value.args[usize::from(value.op == Op::Index)];
        }
        if let Some(successor) = value.as_local().filter(|_| name.is_some()) {
            self.locals[successor].element_name = name;
        }
    }

    /// Substitutes a local that is assigned in only one branch, such as the payload of an `Option` that was split into
    /// locals. After `if c { found = e; is_found = true }`, `found` is read only if `is_found` says that the branch
    /// ran, so `e` can be evaluated at the read instead.
    fn substitute_guarded(&mut self, local: LocalId, later: &mut [Stmt]) -> bool {
        let uses = self.census[local];
        let Some(index) = later.iter().position(|it| !matches!(it, Stmt::Let(_, None))) else { return false };
        let (Stmt::If(_, then, otherwise), live_range) =
            later[index..].split_first_mut().expect("the index is in range")
        else {
            return false;
        };
        let is_only_set =
            |it: &Stmt| matches!(it, Stmt::Assign(place, value) if place.as_local().is_some() && value.is_constant());
        let (branch, other) =
            if then.iter().any(|it| it.mentions(local)) { (then, otherwise) } else { (otherwise, then) };
        let Some((value, rest)) =
            branch.split_first().and_then(|(first, rest)| Some((first.value_for(local)?.clone(), rest)))
        else {
            return false;
        };
        let is_alone = uses.stores == 1 && !uses.escapes() && !rest.iter().chain(&*other).any(|it| it.mentions(local));
        let are_others_plain = rest
            .iter()
            .all(|it| is_only_set(it) && !it.exprs().any(|it| it.as_local().is_some_and(|set| value.mentions(set))));
        if self.stage == PassStage::Structure
            || !self.locals[local].is_guarded
            || !is_alone
            || !are_others_plain
            || value.any(has_side_effect)
            || !self.aliases.effects(&value).writes.is_empty()
        {
            return false;
        }
        self.census[local].is_mutated = false;
        let is_done = self.substitute(local, &value, live_range);
        self.census[local].is_mutated = true;
        if is_done {
            branch.remove(0);
        }
        is_done
    }

    /// Returns whether a closure call's callee is a user's variable or a parameter. The `inline` pass leaves such calls
    /// alone.
    fn is_named_callee(&self, call: &Expr) -> bool {
        let callee = call.args[0].borrowed_local();
        callee.is_some_and(|it| self.locals[it].origin == LocalOrigin::User || self.params.contains(&it))
    }
}

/// Replaces each use of `local` by `value`. If the value is a copy of a place, the uses read that place. Any other
/// value is wrapped in a temporary wherever a place is needed.
fn replace(live_range: &mut [Stmt], local: LocalId, value: &Expr) {
    let is_in_it = |place: &Expr| place.base().op == Op::Local(local);
    for statement in live_range.iter_mut() {
        without_drops(statement, &is_in_it);
    }
    if value.op == Op::Copy {
        walk_exprs_mut(live_range, &mut |expr| {
            if expr.op == Op::Move && is_in_it(&expr.args[0]) {
                expr.op = Op::Copy;
            }
        });
    }
    let place = if value.op == Op::Copy { value.args[0].clone() } else { value.clone().with(Op::Temporary) };
    walk_exprs_mut(live_range, &mut |expr| {
        if expr.op == Op::Local(local) {
            *expr = place.clone();
        } else if matches!(expr.op, Op::Copy | Op::Move | Op::Deref | Op::Borrow(_)) {
            fold(expr);
        }
    });
}

fn without_drops(statement: &mut Stmt, is_gone: &impl Fn(&Expr) -> bool) {
    match statement {
        Stmt::Drop(place) if is_gone(place) => *statement = Stmt::Eval(Expr::unit()),
        _ => statement.inner_blocks(&mut |block| block.iter_mut().for_each(|inner| without_drops(inner, is_gone))),
    }
}
