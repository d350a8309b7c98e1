//! Where values go, and the jumps that take them there.

use super::{Apart, Form, Lowered, Lowerer, Stop, Value, refuse};
use crate::port::code::{Expr, Head, Label, Stmt, VarId};
use crate::port::syntax::{self, Id};
use crate::port::ty::Ty;

#[derive(Clone, Default)]
pub enum Destination {
    #[default]
    Discard,
    Return(Ty),
    Assign(VarId, Ty),
}

/// How to leave something with a value.
#[derive(Clone, Default)]
pub struct Way {
    pub destination: Destination,
    /// There is none for a function.
    pub label: Option<Label>,
}

/// A loop or a labelled block.
pub struct Target {
    id: Id,
    out: Way,
    next: Label,
}

impl Destination {
    pub fn returning(ty: &Ty) -> Self {
        if ty.is_erased() { Self::Discard } else { Self::Return(ty.clone()) }
    }

    pub fn ty(&self) -> Option<&Ty> {
        match self {
            Self::Discard => None,
            Self::Return(ty) | Self::Assign(_, ty) => Some(ty),
        }
    }
}

impl<'p> Lowerer<'p> {
    pub(super) fn put(&mut self, value: Value<'p>, destination: &Destination) -> Lowered<()> {
        let Some(ty) = destination.ty() else { return self.discard(value) };
        let value = self.coerced(value, ty)?;
        if let Form::Maybe(maybe) = &value.form
            && !maybe.steps.is_empty()
        {
            return self.put_maybe((**maybe).clone(), ty, destination);
        }
        if let Destination::Assign(var, _) = destination {
            let code = self.stored(value)?;
            self.emit(Stmt::assign((*var).into(), code));
            return Ok(());
        }
        let is_reference = self.reference_access(ty).is_some();
        let code = if is_reference { self.read(value)? } else { self.stored(value)? };
        self.emit(Stmt::Return(Some(code)));
        Err(Stop::Diverged)
    }

    pub(super) fn leave<T>(&mut self, value: Value<'p>, way: &Way) -> Lowered<T> {
        self.put(value, &way.destination)?;
        self.jump(way.label)
    }

    pub(super) fn leave_with<T>(&mut self, expr: Option<&'p syntax::Expr>, way: &Way) -> Lowered<T> {
        match expr {
            Some(expr) => self.send(expr, &way.destination)?,
            None => self.put(Value::unit(), &way.destination)?,
        }
        self.jump(way.label)
    }

    pub(super) fn jump<T>(&mut self, label: impl Into<Option<Label>>) -> Lowered<T> {
        self.emit(label.into().map_or(Stmt::Return(None), Stmt::Exit));
        Err(Stop::Diverged)
    }

    pub(super) fn exit_if(&mut self, condition: Expr, label: Label) -> Lowered<()> {
        self.only_if(condition, |this| this.jump(label))
    }

    fn fresh_label(&mut self) -> Label {
        self.next_label += 1;
        self.next_label
    }

    pub(super) fn labelled(&mut self, body: impl FnOnce(&mut Self, Label) -> Lowered<()>) -> Lowered<()> {
        let label = self.fresh_label();
        let body = self.apart(|this| body(this, label))?;
        self.emit_labelled(label, body)
    }

    fn emit_labelled(&mut self, label: Label, (statements, end): Apart<()>) -> Lowered<()> {
        if statements.iter().any(|statement| statement.exits(label)) {
            self.emit(Stmt::Labelled(label, statements));
            return Ok(());
        }
        self.emit_all(statements);
        end.ok_or(Stop::Diverged)
    }

    /// `round` is given the label that ends one round.
    pub(super) fn repeat(&mut self, head: Head, round: impl FnOnce(&mut Self, Label) -> Lowered<()>) -> Lowered<()> {
        let is_endless =
            matches!(&head, Head::While(test) | Head::For { condition: test, .. } if test.truth() == Some(true));
        self.vars.learn_from(&Stmt::Loop(head.clone(), Vec::new()));
        let (body, _) = self.apart(|this| this.labelled(round))?;
        self.emit_all(vec![Stmt::Loop(head, body)]);
        if is_endless { Err(Stop::Diverged) } else { Ok(()) }
    }

    /// Lowers the body of the loop or the block `id`.
    pub(super) fn within(
        &mut self,
        (id, out, next): (Id, Way, Label),
        body: impl FnOnce(&mut Self) -> Lowered<()>,
    ) -> Lowered<()> {
        self.frame.targets.push(Target { id, out, next });
        let result = body(self);
        self.frame.targets.pop();
        result
    }

    /// The way out of it, and the label of its next round.
    pub(super) fn target(&self, id: Id) -> Lowered<(Way, Label)> {
        match self.frame.targets.iter().rfind(|target| target.id == id) {
            Some(target) => Ok((target.out.clone(), target.next)),
            None => refuse("a jump from the condition of a loop", "move it into the body"),
        }
    }
}
