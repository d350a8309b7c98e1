//! Builds functions, constants and statics. Each instance of a generic function is built when it is first used.

use heck::ToSnakeCase;

use super::comparison::DerivedComparison;
use super::control::ExitRoute;
use super::types::instance_words;
use super::{BuildResult, BuildStop, FunctionDraft, IrBuilder, Operand, Place, Typing, VariableSlot, at, refuse};
use crate::port::ir::{
    self, Ability, BinOp, Expr, Function, FunctionId, Global, LocalId, LocalOrigin, Op, Stmt, walk_exprs,
};
use crate::port::library::TypeBindings;
use crate::port::probe::{Callee, Instance, InstanceId};
use crate::port::syntax::{self, BodyKind, ExprKind, Pattern};
use crate::port::ty::{Access, Ty};

/// Identifies an IR function by what it was built from, so that each is built only once.
#[derive(Clone, PartialEq, Eq, Hash)]
pub enum FunctionKey {
    Instance(InstanceId),
    Derived(Ty, DerivedComparison),
    /// The `==`, `<` or hash function that C++'s containers call for a type.
    Operator(Ty, Ability),
    /// The function that formats a type with `{:?}`. The string spells out the format options, such as the width.
    Debug(Ty, String),
    Clone(Ty),
    DropGlue(Ty),
    /// The function that dispatches the named method of a `dyn Trait` to its implementors.
    Virtual(Ty, String),
}

/// Returns the C++ operator that a method of a standard trait can become, such as `+=` for `add_assign`.
fn operator_of(instance: &Instance<'_>) -> Option<&'static str> {
    let name = &instance.function.name;
    let mut arithmetic = BinOp::ALL.into_iter().filter(|op| !op.is_comparison());
    let symbol = arithmetic.find_map(|op| match name.strip_prefix(&op.method())? {
        "" => Some(op.symbol()),
        "_assign" => Some(op.assigning_symbol()),
        _ => None,
    });
    let has_all_operands = instance.standard_trait.is_some() && !instance.params.iter().any(Ty::is_erased);
    symbol.or((name == "neg").then_some("-")).filter(|_| has_all_operands)
}

impl<'p> IrBuilder<'p> {
    /// Builds a new function, setting the current one aside meanwhile, or returns the one already built for `key`.
    /// `build` emits the parameters and the body.
    pub(super) fn define(
        &mut self,
        key: Option<FunctionKey>,
        head: Function,
        typing: Typing<'p>,
        build: impl FnOnce(&mut Self) -> BuildResult<()>,
    ) -> BuildResult<FunctionId> {
        if let Some(&id) = key.as_ref().and_then(|key| self.function_ids.get(key)) {
            return self.refusals.get(&id).map_or(Ok(id), |refusal| Err(BuildStop::Refused(refusal.clone().into())));
        }
        let head = Function { offset: if head.offset > 0 { head.offset } else { self.offset() }, ..head };
        let id = self.functions.push(head.clone());
        self.function_ids.extend(key.map(|key| (key, id)));
        let returns = ExitRoute::returning(&head.result);
        let outer = std::mem::replace(&mut self.draft, FunctionDraft::new(head));
        let outcome = self
            .register_type(&self.functions[id].result.clone())
            .and_then(|()| self.in_frame(typing, returns.clone(), build));
        let outcome = match outcome {
            Err(BuildStop::Refused(_)) => outcome,
            _ => self.in_frame(Typing::Model(TypeBindings::default()), returns, Self::add_drops),
        };
        let draft = std::mem::replace(&mut self.draft, outer);
        if let Err(BuildStop::Refused(refusal)) = at(draft.function.offset, outcome) {
            self.refusals.insert(id, (*refusal).clone());
            return Err(BuildStop::Refused(refusal));
        }
        self.functions[id] = Function { body: draft.block, ..draft.function };
        Ok(id)
    }

    /// Builds a generated function, such as a derived `cmp`. Its parameters are called `names`, and all have the
    /// reference type `ty`. `body` receives the places that they point to.
    pub(super) fn synthesised(
        &mut self,
        key: FunctionKey,
        head: Function,
        names: &[&str],
        ty: &Ty,
        body: impl FnOnce(&mut Self, Vec<Place>) -> BuildResult<Operand>,
    ) -> BuildResult<FunctionId> {
        self.define(Some(key), head, Typing::Model(TypeBindings::default()), |this| {
            let mut places = Vec::new();
            for name in names {
                let (local, place) = this.new_local(name, ty, LocalOrigin::Parameter)?;
                this.draft.function.params.push(local);
                places.push(place.deref());
            }
            let value = body(this, places)?;
            this.leave(value, &this.frame().returns.clone())
        })
    }

    /// Emits a call of one of the program's own functions, building that function first if need be.
    pub(super) fn call_instance(&mut self, id: InstanceId, args: Vec<Operand>) -> BuildResult<Operand> {
        let instance = &self.source.facts.instances[id];
        let mut values = Vec::new();
        for (arg, ty) in args.into_iter().zip(&instance.params) {
            values.push(self.coerce(arg, ty)?);
        }
        self.register_type(&instance.result)?;
        if self.is_forwarder(instance) {
            return self.inline_forwarder(instance, values);
        }
        let values: Vec<Expr> = values.into_iter().map(|value| value.0).collect();
        let function = self.function_of(id)?;
        self.draft.is_flushed = false;
        // A Rust method that takes `self` by value frees it, but the C++ member function that it becomes does not. So
        // the caller frees a receiver that owns a collection after the call.
        let receiver = values.first().filter(|it| instance.function.takes_self() && self.types.owns_collection(&it.ty));
        let consumed = receiver.filter(|it| it.ty != instance.result).and_then(Expr::read_place).cloned();
        let result = self.evaluate(Expr::new(Op::Call(function), instance.result.clone(), values))?;
        let consumed = consumed.filter(|place| !self.has_drop_effect(&place.ty));
        self.draft.block.extend(consumed.map(Stmt::Drop));
        Ok(result)
    }

    /// Returns the instance's IR function with only its name, result type and attributes filled in.
    pub(super) fn head_of(&self, instance: &Instance<'p>) -> Function {
        let owner = Some(instance.owner.peeled().clone()).filter(|owner| self.source.facts.shapes.contains_key(owner));
        let is_formatter = instance.standard_trait.is_some() && instance.function.name == "fmt";
        Function {
            comments: instance.function.comments.clone(),
            takes_self: instance.function.takes_self(),
            operator: operator_of(instance),
            role: if is_formatter { ir::FunctionRole::Formatter } else { ir::FunctionRole::Plain },
            offset: instance.function.span.start,
            owner,
            ..Function::new(self.name_of(instance), instance.result.clone())
        }
    }

    pub(super) fn function_of(&mut self, id: InstanceId) -> BuildResult<FunctionId> {
        if let Some(&known) =
            self.function_ids.get(&FunctionKey::Instance(id)).filter(|id| !self.refusals.contains_key(id))
        {
            return Ok(known);
        }
        let instance = &self.source.facts.instances[id];
        if self.source.facts.has_lookalike(id) {
            return refuse(
                format!("two impls of `{}` for types that are one in C++", instance.function.name),
                "keep one of them, and write the other as a function of its own",
            );
        }
        let head = self.head_of(instance);
        head.owner.iter().try_for_each(|owner| self.register_type(owner))?;
        self.define(Some(FunctionKey::Instance(id)), head, Typing::Probes(instance), |this| {
            let patterns = instance.function.params.iter().map(|param| &param.pattern);
            this.draft.function.params = this.parameters(patterns.zip(&instance.params))?;
            this.leave_with(Some(&instance.function.body), &this.frame().returns.clone())
        })
    }

    /// Declares the parameters of a function or a closure, and binds their patterns. A pattern that is a plain name
    /// needs no second local.
    pub(super) fn parameters<'t>(
        &mut self,
        params: impl Iterator<Item = (&'p Pattern, &'t Ty)>,
    ) -> BuildResult<Vec<LocalId>> {
        let mut locals = Vec::new();
        for (pattern, ty) in params {
            let (local, place) = self.new_local(pattern.name().unwrap_or_default(), ty, LocalOrigin::Parameter)?;
            locals.push(local);
            match pattern.binding() {
                _ if ty.is_erased() => self.bind(pattern, Operand(Expr::empty(ty.clone())), LocalOrigin::Parameter)?,
                Some(binding) => drop(self.frame_mut().slots.insert(binding.id, VariableSlot::Place(place))),
                None => {
                    self.draft.function.locals[local].origin = LocalOrigin::Generated;
                    self.bind(pattern, Operand(place.0.with(Op::Move)), LocalOrigin::Parameter)?;
                }
            }
        }
        Ok(locals)
    }

    /// Returns the function's name, with a suffix of type names if that is needed to tell it from its other instances.
    fn name_of(&self, instance: &Instance<'p>) -> String {
        let facts = self.source.facts;
        let name = &instance.function.name;
        let namesakes = facts.by_name[name.as_str()].iter().map(|&id| &facts.instances[id]);
        let is_member = facts.shapes.contains_key(instance.owner.peeled());
        let siblings: Vec<_> = namesakes.filter(|other| !is_member || other.owner == instance.owner).collect();
        let differs = |(index, ty): &(usize, &Ty)| siblings.iter().any(|other| other.generics.get(*index) != Some(ty));
        let mut marks: Vec<Ty> =
            instance.generics.iter().enumerate().filter(differs).map(|(_, ty)| ty.clone()).collect();
        if siblings.iter().any(|other| other.owner != instance.owner) && marks.is_empty() {
            marks.push(instance.owner.clone());
        }
        let stem = if name == "new" { "make" } else { name };
        match instance_words(&marks).to_snake_case() {
            words if words.is_empty() => stem.to_owned(),
            words => format!("{stem}_{words}"),
        }
    }

    pub(super) fn is_constant(&self, id: InstanceId) -> bool {
        self.source.facts.instances[id].function.role.declaration().is_some()
    }

    /// Returns the place of a constant or a static, and builds its initialiser on the first use.
    pub(super) fn constant(&mut self, id: InstanceId, access: Access) -> BuildResult<Place> {
        let instance = &self.source.facts.instances[id];
        let ty = &instance.result;
        self.register_type(ty)?;
        let is_mutable = match instance.function.role {
            BodyKind::Static(_) => self.types.owns_cell(ty),
            ref role => matches!(role, BodyKind::MutableStatic(_)),
        };
        if ty.is_erased() {
            return self.materialise(Operand(Expr::empty(ty.clone())));
        }
        let global = match self.constants.get(&id) {
            Some(Some(known)) => *known,
            Some(None) => return refuse("statics that refer to each other", "keep them in an array, and use indices"),
            None => {
                self.constants.insert(id, None);
                let head = Function { owner: None, role: ir::FunctionRole::Initialiser, ..self.head_of(instance) };
                let (name, comments) = (head.name.clone(), head.comments.clone());
                let body = |this: &mut Self| this.leave_with(Some(&instance.function.body), &ExitRoute::returning(ty));
                let initialiser = self.define(None, head, Typing::Probes(instance), body);
                self.constants.remove(&id);
                let global =
                    self.globals.push(Global { name, comments, ty: ty.clone(), is_mutable, initialiser: initialiser? });
                self.constants.insert(id, Some(global));
                global
            }
        };
        let place = Place(Expr::new(Op::Global(global), ty.clone(), []));
        if matches!(instance.function.role, BodyKind::Constant(_)) {
            self.use_constant(place, access)
        } else {
            Ok(place)
        }
    }

    /// Returns the place for one mention of a `const`. In Rust each mention is a new value, so the global is copied if
    /// the mention may be mutated or dropped.
    pub(super) fn use_constant(&mut self, constant: Place, access: Access) -> BuildResult<Place> {
        if access == Access::Shared && !self.has_identity(constant.ty()) {
            return Ok(constant);
        }
        self.copy_or_move(constant).and_then(|copy| self.temporary(copy))
    }

    /// Whether the program could tell two equal values of the type from one shared value, through a cell or a `Drop`.
    fn has_identity(&self, ty: &Ty) -> bool {
        self.types.owns_cell(ty) || self.types.has_drop_glue(ty)
    }

    /// Makes an unnamed global constant whose initialiser is `value`, and returns its place.
    pub(super) fn anonymous_constant(
        &mut self,
        value: impl FnOnce(&mut Self) -> BuildResult<Operand>,
    ) -> BuildResult<Place> {
        let typing = self.instance().map_or(Typing::Model(TypeBindings::default()), Typing::Probes);
        let initialiser = self.define(
            None,
            Function { role: ir::FunctionRole::Initialiser, ..Function::new("TABLE", Ty::Never) },
            typing,
            |this| {
                let value = value(this)?;
                this.draft.function.result = value.ty().clone();
                this.end_with(Stmt::Return(value.0))
            },
        )?;
        let ty = self.functions[initialiser].result.clone();
        let global =
            Global { name: "TABLE".into(), comments: Vec::new(), ty: ty.clone(), is_mutable: false, initialiser };
        Ok(Place(Expr::new(Op::Global(self.globals.push(global)), ty, [])))
    }

    /// Promotes a borrowed constant expression, as in `&[1, 2, 3]`, to a global. Returns `None` if Rust would not
    /// promote it, or if the type is so small that a reference to it is translated as a copy, which cannot dangle.
    pub(super) fn promoted(&mut self, expr: &'p syntax::Expr) -> BuildResult<Option<Place>> {
        // A function or closure is promoted only if a reference to it may outlive the current function. Otherwise a
        // local lambda is safe, since it captures nothing, and is faster than a global `std::function`.
        let may_leave = self.draft.function.role == ir::FunctionRole::Initialiser
            || self.types.holds_function(&self.draft.function.result);
        let is_whole = match (&expr.kind, self.callee(expr.id)) {
            (
                ExprKind::Array(_)
                | ExprKind::Repeat(_)
                | ExprKind::Tuple(_)
                | ExprKind::Struct { .. }
                | ExprKind::Call(..),
                _,
            ) => true,
            (ExprKind::Block(_), _) => true,
            (ExprKind::Path(_), Some(Callee::User(id))) => may_leave && !self.is_constant(*id),
            (ExprKind::Path(_), None) => true,
            (ExprKind::Path(_) | ExprKind::Closure(_), _) => may_leave,
            _ => false,
        };
        if self.in_model() || !is_whole || !self.is_promotable(expr) {
            return Ok(None);
        }
        let global = self.anonymous_constant(|this| this.operand(expr, None))?;
        // An operator in the expression may have resolved to a call of the user's impl, which Rust promotes only inside
        // a constant.
        let mut has_call = false;
        let initialiser = &self.functions[self.globals[self.globals.last_idx()].initialiser];
        walk_exprs(&initialiser.body, &mut |expr| has_call |= matches!(expr.op, Op::Call(_)));
        let is_promoted = !self.types.is_small(global.ty()) && !self.has_identity(global.ty());
        Ok((is_promoted && (!has_call || self.is_in_constant())).then_some(global))
    }

    fn is_in_constant(&self) -> bool {
        self.instance().is_some_and(|it| it.function.role.declaration().is_some())
    }

    /// Whether the expression is made only of constants and of operations that Rust's constant promotion allows.
    fn is_promotable(&self, expr: &syntax::Expr) -> bool {
        let is_in_constant = self.is_in_constant();
        // A promoted global is initialised before `main`, so in `if Z > 0 { &[100 / Z] }` the division would run
        // without its guard.
        let cannot_fail = |operand: &syntax::Expr| {
            matches!(operand.kind, ExprKind::Literal(_)) || (is_in_constant && self.is_promotable(operand))
        };
        match &expr.kind {
            ExprKind::Literal(_) | ExprKind::Known(_) | ExprKind::Const(_) => true,
            ExprKind::Path(_) => match self.callee(expr.id) {
                Some(Callee::User(id)) => {
                    match self.source.facts.instances[*id].function.role {
                        // Rust never promotes an expression that names a static, except inside a constant.
                        BodyKind::Static(_) => is_in_constant,
                        ref role => !matches!(role, BodyKind::MutableStatic(_)),
                    }
                }
                _ => true,
            },
            ExprKind::Array(parts) | ExprKind::Tuple(parts) => parts.iter().all(|part| self.is_promotable(part)),
            ExprKind::Repeat(inner)
            | ExprKind::Negate(inner)
            | ExprKind::Not(inner)
            | ExprKind::Cast(inner, _)
            | ExprKind::Field(inner, _) => self.is_promotable(inner),
            ExprKind::Borrow(access, inner) => *access == Access::Shared && self.is_promotable(inner),
            ExprKind::Binary("/" | "%", left, right) => self.is_promotable(left) && cannot_fail(right),
            ExprKind::Binary(_, left, right) => self.is_promotable(left) && self.is_promotable(right),
            ExprKind::Index(base, index) => self.is_array_constant(base) && cannot_fail(index),
            ExprKind::Range { start, end, .. } => start.iter().chain(end).all(|bound| self.is_promotable(bound)),
            ExprKind::Struct { fields, rest, .. } => {
                fields.iter().map(|(_, value)| value).chain(rest.as_deref()).all(|part| self.is_promotable(part))
            }
            ExprKind::Call(callee, args) => {
                let is_constructor =
                    callee.path().is_some_and(|it| !it.is_function) && self.callee(callee.id).is_none();
                (is_constructor || (is_in_constant && callee.path().is_some()))
                    && args.iter().all(|arg| self.is_promotable(arg))
            }
            ExprKind::Block(block) if block.statements.is_empty() => {
                block.tail.iter().all(|tail| self.is_promotable(tail))
            }
            ExprKind::Closure(closure) => closure.captures.is_empty(),
            _ => false,
        }
    }

    /// Whether the expression is a constant array. rustc checks a constant index into such an array, so the indexing
    /// cannot fail.
    fn is_array_constant(&self, expr: &syntax::Expr) -> bool {
        let is_array = match &expr.kind {
            ExprKind::Index(..) | ExprKind::Field(..) => true,
            _ => matches!(self.instance().and_then(|it| it.types.get(&expr.id)), Some(Ty::Array(..))),
        };
        is_array && self.is_promotable(expr)
    }
}
