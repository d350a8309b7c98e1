//! Inserts drops into a finished function: of the old value before each assignment, and of a block's locals on each way
//! out of it.

use rustc_hash::FxHashMap;

use super::temporaries::Lifetime;
use super::{BuildResult, IrBuilder, Place};
use crate::port::ir::{Block, Closure, Expr, Label, Local, LocalId, LocalOrigin, Op, Stmt, diverges};

/// The locals and fields that are moved out or unassigned on every path to a point. Their drops are left out, which is
/// only an optimisation, since drop glue does nothing to such a place.
type EmptyPlaces = Vec<Expr>;

#[derive(Default)]
struct DropScopes {
    /// The enclosing blocks, outermost first, each with its label and the locals that it has declared so far.
    open: Vec<(Option<Label>, Vec<Expr>)>,
    empty: EmptyPlaces,
    /// For each label, the places that are empty at every jump to it seen so far.
    at_exits: FxHashMap<Label, EmptyPlaces>,
}

fn is_within(place: &Expr, whole: &Expr) -> bool {
    place == whole || (matches!(place.op, Op::Field(..)) && is_within(&place.args[0], whole))
}

fn keep_common(empty: &mut EmptyPlaces, other: &EmptyPlaces) {
    empty.retain(|place| other.contains(place));
}

impl DropScopes {
    fn note_moves(&mut self, expr: &Expr) {
        if expr.op == Op::Move && expr.args[0].is_path() {
            self.empty.push(expr.args[0].clone());
        }
        for arg in &expr.args {
            self.note_moves(arg);
        }
    }

    fn note_store(&mut self, place: &Expr) {
        self.empty
            .retain(|empty| empty.base() != place.base() || !(is_within(empty, place) || is_within(place, empty)));
    }
}

impl IrBuilder<'_> {
    pub(super) fn add_drops(&mut self) -> BuildResult<()> {
        if !self.draft.function.locals.iter().any(|local| self.types.needs_drop(&local.ty)) {
            return Ok(());
        }
        let (body, params) = (std::mem::take(&mut self.draft.block), self.draft.function.params.clone());
        self.draft.block = self.with_drops(body, None, &params, &mut DropScopes::default())?;
        Ok(())
    }

    fn local_place(&self, local: LocalId) -> Expr {
        Expr::local(local, self.draft.function.locals[local].ty.clone())
    }

    fn with_drops(
        &mut self,
        block: Block,
        label: Option<Label>,
        opening: &[LocalId],
        scopes: &mut DropScopes,
    ) -> BuildResult<Block> {
        scopes.open.push((label, opening.iter().map(|&local| self.local_place(local)).collect()));
        let (block, _) = self.buffered(|this| {
            for statement in block {
                this.add_statement(statement, scopes)?;
            }
            if diverges(&this.draft.block) { Ok(()) } else { this.leave_scopes(scopes.open.len() - 1, scopes) }
        })?;
        scopes.open.pop();
        Ok(block)
    }

    /// Returns the index at which a local joins its block's list of locals, which is dropped from last to first. A
    /// temporary outlives the operands of its statement: in `(a(), b().c()?)`, the `?` drops `a()` with the tuple, and
    /// `b()` only with the statement.
    fn place_among(&self, local: LocalId, declared: &[Expr]) -> usize {
        let Some(own) = self.draft.temporaries.get(&local) else { return declared.len() };
        let ends_sooner = |other: LocalId| {
            let Local { origin, ty, .. } = &self.draft.function.locals[other];
            match self.draft.temporaries.get(&other) {
                Some(it) if it.lifetime == own.lifetime => it.number > own.number,
                Some(it) => it.lifetime == Lifetime::Statement,
                None => *origin == LocalOrigin::Generated && self.types.needs_drop(ty),
            }
        };
        let is_outlasted = |other: LocalId| other.index() >= own.locals_before && ends_sooner(other);
        declared.iter().position(|other| other.as_local().is_some_and(is_outlasted)).unwrap_or(declared.len())
    }

    /// Drops the locals of every open scope, from the innermost out to the one at index `outermost`.
    fn leave_scopes(&mut self, outermost: usize, scopes: &DropScopes) -> BuildResult<()> {
        for place in scopes.open[outermost..].iter().flat_map(|(_, locals)| locals).rev() {
            self.drop_unless_empty(place, scopes)?;
        }
        Ok(())
    }

    fn drop_unless_empty(&mut self, place: &Expr, scopes: &DropScopes) -> BuildResult<()> {
        if !self.types.needs_drop(&place.ty) || scopes.empty.iter().any(|empty| is_within(place, empty)) {
            return Ok(());
        }
        self.drop_place(Place(place.clone()))
    }

    fn add_statement(&mut self, mut statement: Stmt, scopes: &mut DropScopes) -> BuildResult<()> {
        let mut closures = Ok(());
        for expr in statement.exprs_mut() {
            scopes.note_moves(expr);
            expr.closures_mut(&mut |closure| {
                closures = std::mem::replace(&mut closures, Ok(())).and_then(|()| self.add_to_closure(closure))
            });
        }
        closures?;
        match &mut statement {
            Stmt::Let(local, value) => {
                let place = self.local_place(*local);
                scopes.note_store(&place);
                if value.is_none() && self.types.needs_drop(&place.ty) {
                    // Drop glue may inspect the local before it is assigned, so it starts with an empty value.
                    *value = Some(Expr::empty(place.ty.clone()));
                    scopes.empty.push(place.clone());
                }
                let declared = &mut scopes.open.last_mut().expect("a statement is in a block").1;
                declared.insert(self.place_among(*local, declared), place);
            }
            Stmt::Assign(place, _) => {
                if self.types.has_drop_glue(&place.ty) {
                    self.drop_unless_empty(place, scopes)?;
                }
                scopes.note_store(place);
            }
            Stmt::Drop(place) if self.types.needs_drop(&place.ty) => {
                let has_glue = self.types.has_drop_glue(&place.ty);
                if has_glue {
                    self.drop_unless_empty(place, scopes)?;
                }
                scopes.empty.extend(place.is_path().then(|| place.clone()));
                if has_glue && !self.types.owns_collection(&place.ty) {
                    return Ok(());
                }
            }
            Stmt::If(_, then, otherwise) => {
                let before = scopes.empty.clone();
                *then = self.with_drops(std::mem::take(then), None, &[], scopes)?;
                let after_then = std::mem::replace(&mut scopes.empty, before);
                *otherwise = self.with_drops(std::mem::take(otherwise), None, &[], scopes)?;
                match (diverges(then), diverges(otherwise)) {
                    (true, _) => {}
                    (_, true) => scopes.empty = after_then,
                    _ => keep_common(&mut scopes.empty, &after_then),
                }
            }
            Stmt::Loop(_, body) => {
                for inner in body.iter() {
                    inner.walk(&mut |it| {
                        if let Stmt::Assign(place, _) = it {
                            scopes.note_store(place);
                        }
                    });
                }
                let before = scopes.empty.clone();
                *body = self.with_drops(std::mem::take(body), None, &[], scopes)?;
                scopes.empty = before;
            }
            Stmt::Block(label, body) => {
                *body = self.with_drops(std::mem::take(body), Some(*label), &[], scopes)?;
                match scopes.at_exits.remove(label) {
                    Some(at_exits) if diverges(body) => scopes.empty = at_exits,
                    Some(at_exits) => keep_common(&mut scopes.empty, &at_exits),
                    None => {}
                }
            }
            Stmt::Exit(label) => {
                let target = scopes.open.iter().rposition(|(own, _)| *own == Some(*label)).unwrap_or(0);
                self.leave_scopes(target, scopes)?;
                let at_exits = scopes.at_exits.entry(*label).or_insert_with(|| scopes.empty.clone());
                keep_common(at_exits, &scopes.empty);
            }
            Stmt::Return(_) => self.leave_scopes(0, scopes)?,
            _ => {}
        }
        self.emit(statement);
        Ok(())
    }

    /// Inserts drops into a closure's body, dropping its captures at the end too. That is sound because only a closure
    /// passed to `spawn` may own a value that needs a drop, and it is called exactly once.
    fn add_to_closure(&mut self, closure: &mut Closure) -> BuildResult<()> {
        let opening = [&closure.captures[..], &closure.params].concat();
        closure.body =
            self.with_drops(std::mem::take(&mut closure.body), None, &opening, &mut DropScopes::default())?;
        Ok(())
    }
}
