//! The function that is being built: its frames, its locals, and the statements that are added to it.

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::control::{Target, Way};
use super::temporaries::Temporary;
use super::{Builder, Built, Operand, Place, Stop};
use crate::port::ir::{Block, Expr, Function, Label, Local, LocalId, Op, Origin, Stmt};
use crate::port::library::Bindings;
use crate::port::probe::Instance;
use crate::port::syntax::{self, Id};
use crate::port::ty::Ty;

/// The body of a `for`, which is built wherever the iterator's model has an item for it.
pub(super) type LoopBody<'p> = Rc<dyn Fn(&mut Builder<'p>, Operand) -> Built<()> + 'p>;

/// What a variable's name stands for.
#[derive(Clone)]
pub(super) enum Slot<'p> {
    Place(Place),
    Constant(Expr),
    Body(LoopBody<'p>),
}

/// Where the types of some code come from.
pub(super) enum Typing<'p> {
    Probes(&'p Instance<'p>),
    /// A model's are inferred from its arguments, as a C++ template's are.
    Model(Bindings),
}

/// One function of the user's, or one call of a model.
pub(super) struct Frame<'p> {
    pub typing: Typing<'p>,
    pub slots: FxHashMap<Id, Slot<'p>>,
    pub targets: Vec<Target>,
    pub returns: Way,
}

/// The function that is being built.
pub(super) struct Draft<'p> {
    pub function: Function,
    pub block: Block,
    pub frames: Vec<Frame<'p>>,
    /// The index of the frame whose code is being built. A loop's body is built while a model's frame is above it.
    pub current: usize,
    /// The declarations of temporaries that must outlive the branch that makes them.
    pub hoisted: Option<Block>,
    /// The temporaries that the current statement must drop when it ends.
    pub to_drop: Vec<Place>,
    /// The number of locals that there were when the current statement began.
    pub locals_before: usize,
    /// The temporaries that the user's code borrows from, and the outermost operands, which are dropped among them.
    pub temporaries: FxHashMap<LocalId, Temporary>,
    /// The expressions whose temporaries a `let` keeps to the end of its block.
    pub extended: FxHashSet<Id>,
    /// The operands of the expressions that are temporary scopes by themselves.
    pub outermost_operands: FxHashSet<Id>,
    /// Whether a vector's buffer may have been written to past its length.
    pub has_raw_buffer: bool,
    /// The closure that is being handed to a thread, which is sure to call it once.
    pub task: Option<Id>,
    pub used_labels: FxHashSet<Label>,
    /// Whether the output was flushed, with nothing since that could print.
    pub is_flushed: bool,
    /// How often a place was found by the user's `Index` or `Deref`, where the type has the mutable twin too.
    pub choices_of_access: usize,
}

impl<'p> Draft<'p> {
    pub(super) fn new(function: Function) -> Self {
        let (block, frames, current, hoisted, to_drop, extended, has_raw_buffer, task) = Default::default();
        let (locals_before, temporaries, used_labels, is_flushed, choices_of_access) = Default::default();
        Self {
            function,
            block,
            frames,
            current,
            hoisted,
            to_drop,
            locals_before,
            temporaries,
            extended,
            outermost_operands: FxHashSet::default(),
            has_raw_buffer,
            task,
            used_labels,
            is_flushed,
            choices_of_access,
        }
    }
}

impl<'p> Builder<'p> {
    pub(super) fn frame(&self) -> &Frame<'p> {
        &self.draft.frames[self.draft.current]
    }

    pub(super) fn frame_mut(&mut self) -> &mut Frame<'p> {
        &mut self.draft.frames[self.draft.current]
    }

    /// If the expression is a variable.
    pub(super) fn slot_of(&self, expr: &syntax::Expr) -> Option<&Slot<'p>> {
        if let syntax::Kind::Local(id) = &expr.kind { self.frame().slots.get(id) } else { None }
    }

    /// `None` in a model.
    pub(super) fn instance(&self) -> Option<&'p Instance<'p>> {
        if let Typing::Probes(instance) = self.frame().typing { Some(instance) } else { None }
    }

    pub(super) fn in_frame<T>(&mut self, typing: Typing<'p>, returns: Way, build: impl FnOnce(&mut Self) -> T) -> T {
        self.draft.frames.push(Frame { typing, slots: FxHashMap::default(), targets: Vec::new(), returns });
        let outer = std::mem::replace(&mut self.draft.current, self.draft.frames.len() - 1);
        let result = build(self);
        self.draft.frames.pop();
        self.draft.current = outer;
        result
    }

    pub(super) fn emit(&mut self, statement: Stmt) {
        self.draft.block.push(statement);
    }

    /// Holds back what `build` emits. There is no result if that diverges.
    pub(super) fn apart<T>(&mut self, build: impl FnOnce(&mut Self) -> Built<T>) -> Built<(Block, Option<T>)> {
        let outer = std::mem::take(&mut self.draft.block);
        let result = build(self);
        let block = std::mem::replace(&mut self.draft.block, outer);
        match result {
            Err(Stop::Refused(refusal)) => Err(Stop::Refused(refusal)),
            result => Ok((block, result.ok())),
        }
    }

    /// Emits what `apart` held back.
    pub(super) fn rejoin<T>(&mut self, (block, result): (Block, Option<T>)) -> Built<T> {
        self.draft.block.extend(block);
        result.ok_or(Stop::Diverged)
    }

    /// It is not yet declared.
    pub(super) fn new_local(&mut self, name: &str, ty: &Ty, origin: Origin) -> Built<(LocalId, Place)> {
        self.admit(ty)?;
        let id = self.draft.function.locals.push(Local::new(name, ty.clone(), origin));
        Ok((id, Place(Expr::local(id, ty.clone()))))
    }

    pub(super) fn declare(&mut self, name: &str, origin: Origin, value: Expr) -> Built<Place> {
        let (id, place) = self.new_local(name, &value.ty, origin)?;
        self.emit(Stmt::Let(id, Some(value)));
        Ok(place)
    }

    /// Runs an operation now. Its own operands must be computed already, or have no effects.
    pub(super) fn evaluate(&mut self, operation: Expr) -> Built<Operand> {
        self.admit(&operation.ty)?;
        if operation.is_constant() {
            return Ok(Operand(operation));
        }
        if !operation.ty.is_erased() {
            return Ok(Operand(self.declare("", Origin::Generated, operation)?.0.with(Op::Move)));
        }
        let ty = operation.ty.clone();
        if matches!(operation.op, Op::Call(_) | Op::CallClosure | Op::Intrinsic(_) | Op::Print(_)) {
            self.emit(Stmt::Eval(operation));
        }
        if ty == Ty::Never { self.end_with(Stmt::Unreachable) } else { Ok(Operand(Expr::empty(ty))) }
    }

    pub(super) fn end_with<T>(&mut self, statement: Stmt) -> Built<T> {
        self.emit(statement);
        Err(Stop::Diverged)
    }
}
