//! The state of the function being built: its inlined calls, its locals and the statements emitted so far.

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::control::{BreakableScope, ExitRoute};
use super::temporaries::Temporary;
use super::{BuildResult, BuildStop, IrBuilder, Operand, Place};
use crate::port::ir::{Block, Expr, Function, Label, Local, LocalId, LocalOrigin, Op, Stmt};
use crate::port::library::TypeBindings;
use crate::port::probe::Instance;
use crate::port::syntax::{self, Id};
use crate::port::ty::Ty;

/// A callback that builds the body of a `for` loop for one item. The iterator's model calls it wherever it yields an
/// item.
pub(super) type LoopBody<'p> = Rc<dyn Fn(&mut IrBuilder<'p>, Operand) -> BuildResult<()> + 'p>;

/// What a source variable is bound to while its function is being built.
#[derive(Clone)]
pub(super) enum VariableSlot<'p> {
    Place(Place),
    Constant(Expr),
    /// The `body` parameter of a model that implements a `for` loop.
    Body(LoopBody<'p>),
}

/// Where the types of the code being built come from.
pub(super) enum Typing<'p> {
    /// The code is the program's own, and rustc reported its types.
    Probes(&'p Instance<'p>),
    /// The code is a library model, whose type variables are inferred from its arguments, as a C++ template's are.
    Model(TypeBindings),
}

/// The variables and jump targets of one source-level body: the function being built, or a call inlined into it.
pub(super) struct InlineFrame<'p> {
    pub typing: Typing<'p>,
    pub slots: FxHashMap<Id, VariableSlot<'p>>,
    pub breakable_scopes: Vec<BreakableScope>,
    pub returns: ExitRoute,
}

/// A function under construction.
pub(super) struct FunctionDraft<'p> {
    pub function: Function,
    /// The statements emitted so far into the innermost open block.
    pub block: Block,
    pub frames: Vec<InlineFrame<'p>>,
    /// The index in `frames` of the code being built. This is not always the last frame: a `for` loop's body is built
    /// in its own frame while the iterator's model is still being inlined.
    pub current: usize,
    /// Declarations to place before the enclosing `if`, `match` or block, for temporaries that must outlive their
    /// branch. `None` outside such an expression.
    pub hoisted: Option<Block>,
    /// The temporaries that the current statement must drop when it ends.
    pub to_drop: Vec<Place>,
    /// The number of locals that the function had when the current statement began.
    pub locals_before: usize,
    /// The drop order of the user's temporaries, and of the operands in `outermost_operands`, which are dropped among
    /// them.
    pub temporaries: FxHashMap<LocalId, Temporary>,
    /// The expressions whose temporaries a `let` extends to the end of its block, as in `let r = &make();`.
    pub extended: FxHashSet<Id>,
    /// The direct operands of expressions that are temporary scopes themselves, such as `a()` in `if f(a()) {}`. On an
    /// early exit, Rust drops these in one sequence with the scope's temporaries.
    pub outermost_operands: FxHashSet<Id>,
    /// Whether this function has taken a raw pointer to a vector's buffer, and so may have written past its length.
    pub has_raw_buffer: bool,
    /// The closure being passed to `spawn`, which is known to be called exactly once.
    pub spawned_closure: Option<Id>,
    pub used_labels: FxHashSet<Label>,
    /// Whether the output has been flushed, and no code that could print has been emitted since.
    pub is_flushed: bool,
    /// How often the builder had to choose between a user's `Index` and `IndexMut`, or `Deref` and `DerefMut`, because
    /// the program calls both. A rise in the count shows that a place depends on such a choice.
    pub overloaded_places: usize,
}

impl<'p> FunctionDraft<'p> {
    pub(super) fn new(function: Function) -> Self {
        let (block, frames, current, hoisted, to_drop, extended, has_raw_buffer, spawned_closure) = Default::default();
        let (locals_before, temporaries, used_labels, is_flushed, overloaded_places) = Default::default();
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
            spawned_closure,
            used_labels,
            is_flushed,
            overloaded_places,
        }
    }
}

impl<'p> IrBuilder<'p> {
    pub(super) fn frame(&self) -> &InlineFrame<'p> {
        &self.draft.frames[self.draft.current]
    }

    pub(super) fn frame_mut(&mut self) -> &mut InlineFrame<'p> {
        &mut self.draft.frames[self.draft.current]
    }

    /// Returns what the expression is bound to, if it is a local variable.
    pub(super) fn slot_of(&self, expr: &syntax::Expr) -> Option<&VariableSlot<'p>> {
        if let syntax::ExprKind::Local(id) = &expr.kind { self.frame().slots.get(id) } else { None }
    }

    /// Returns the instance of the program's own function that is being built, or `None` inside a library model.
    pub(super) fn instance(&self) -> Option<&'p Instance<'p>> {
        if let Typing::Probes(instance) = self.frame().typing { Some(instance) } else { None }
    }

    /// Whether the code being built is a library model.
    pub(super) fn in_model(&self) -> bool {
        self.instance().is_none()
    }

    /// Whether the code being built is the program's own, or that of a crate which is translated from its source.
    pub(super) fn in_user_code(&self) -> bool {
        self.instance().is_some()
    }

    pub(super) fn in_frame<T>(
        &mut self,
        typing: Typing<'p>,
        returns: ExitRoute,
        build: impl FnOnce(&mut Self) -> T,
    ) -> T {
        self.draft.frames.push(InlineFrame {
            typing,
            slots: FxHashMap::default(),
            breakable_scopes: Vec::new(),
            returns,
        });
        let outer = std::mem::replace(&mut self.draft.current, self.draft.frames.len() - 1);
        let result = build(self);
        self.draft.frames.pop();
        self.draft.current = outer;
        result
    }

    pub(super) fn emit(&mut self, statement: Stmt) {
        self.draft.block.push(statement);
    }

    /// Runs `build` and returns the statements that it emits, without adding them to the current block. The value is
    /// `None` if those statements diverge.
    pub(super) fn buffered<T>(
        &mut self,
        build: impl FnOnce(&mut Self) -> BuildResult<T>,
    ) -> BuildResult<(Block, Option<T>)> {
        let outer = std::mem::take(&mut self.draft.block);
        let result = build(self);
        let block = std::mem::replace(&mut self.draft.block, outer);
        match result {
            Err(BuildStop::Refused(refusal)) => Err(BuildStop::Refused(refusal)),
            result => Ok((block, result.ok())),
        }
    }

    /// Appends statements that `buffered` returned to the current block, and returns their value.
    pub(super) fn emit_buffered<T>(&mut self, (block, result): (Block, Option<T>)) -> BuildResult<T> {
        self.draft.block.extend(block);
        result.ok_or(BuildStop::Diverged)
    }

    /// Allocates a local without emitting its declaration.
    pub(super) fn new_local(&mut self, name: &str, ty: &Ty, origin: LocalOrigin) -> BuildResult<(LocalId, Place)> {
        self.register_type(ty)?;
        let id = self.draft.function.locals.push(Local::new(name, ty.clone(), origin));
        Ok((id, Place(Expr::local(id, ty.clone()))))
    }

    pub(super) fn declare(&mut self, name: &str, origin: LocalOrigin, value: Expr) -> BuildResult<Place> {
        let (id, place) = self.new_local(name, &value.ty, origin)?;
        self.emit(Stmt::Let(id, Some(value)));
        Ok(place)
    }

    /// Emits an operation now, and returns its result as an operand. The operation's own operands must be evaluated
    /// already, or have no effects.
    pub(super) fn evaluate(&mut self, operation: Expr) -> BuildResult<Operand> {
        self.register_type(&operation.ty)?;
        if operation.is_constant() {
            return Ok(Operand(operation));
        }
        if !operation.ty.is_erased() {
            return Ok(Operand(self.declare("", LocalOrigin::Generated, operation)?.0.with(Op::Move)));
        }
        let ty = operation.ty.clone();
        if matches!(operation.op, Op::Call(_) | Op::CallClosure | Op::Intrinsic(_) | Op::Print(_)) {
            self.emit(Stmt::Eval(operation));
        }
        if ty == Ty::Never { self.end_with(Stmt::Unreachable) } else { Ok(Operand(Expr::empty(ty))) }
    }

    /// Emits a statement that control never gets past, and reports the divergence.
    pub(super) fn end_with<T>(&mut self, statement: Stmt) -> BuildResult<T> {
        self.emit(statement);
        Err(BuildStop::Diverged)
    }
}
