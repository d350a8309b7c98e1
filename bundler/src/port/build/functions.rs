//! Functions and constants. Each instance is built the first time that it is named.

use heck::ToSnakeCase;

use super::control::Way;
use super::derived::Derived;
use super::types::instance_words;
use super::{Builder, Built, Draft, Operand, Place, Slot, Stop, Typing, at, refuse};
use crate::port::ir::{
    self, Ability, BinOp, Expr, Function, FunctionId, Global, LocalId, Op, Origin, Stmt, walk_exprs,
};
use crate::port::library::Bindings;
use crate::port::probe::{Callee, Instance, InstanceId};
use crate::port::syntax::{self, Kind, Pattern, Role};
use crate::port::ty::{Access, Ty};

/// What a function was built for.
#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Key {
    Instance(InstanceId),
    Derived(Ty, Derived),
    Operator(Ty, Ability),
    /// With the text of the options.
    Debug(Ty, String),
    Clone(Ty),
    DropGlue(Ty),
    /// A method of a `dyn Trait`.
    Virtual(Ty, String),
}

/// The C++ operator that an impl of a standard trait can be.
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

impl<'p> Builder<'p> {
    /// Builds a function apart from the current one. `build` gives it its parameters and its body.
    pub(super) fn define(
        &mut self,
        key: Option<Key>,
        head: Function,
        typing: Typing<'p>,
        build: impl FnOnce(&mut Self) -> Built<()>,
    ) -> Built<FunctionId> {
        if let Some(&id) = key.as_ref().and_then(|key| self.known.get(key)) {
            return self.refusals.get(&id).map_or(Ok(id), |refusal| Err(Stop::Refused(refusal.clone().into())));
        }
        let head = Function { offset: if head.offset > 0 { head.offset } else { self.offset() }, ..head };
        let id = self.functions.push(head.clone());
        self.known.extend(key.map(|key| (key, id)));
        let returns = Way::returning(&head.result);
        let outer = std::mem::replace(&mut self.draft, Draft::new(head));
        let built =
            self.admit(&self.functions[id].result.clone()).and_then(|()| self.in_frame(typing, returns.clone(), build));
        let built = match built {
            Err(Stop::Refused(_)) => built,
            _ => self.in_frame(Typing::Model(Bindings::default()), returns, Self::add_drops),
        };
        let draft = std::mem::replace(&mut self.draft, outer);
        if let Err(Stop::Refused(refusal)) = at(draft.function.offset, built) {
            self.refusals.insert(id, (*refusal).clone());
            return Err(Stop::Refused(refusal));
        }
        self.functions[id] = Function { body: draft.block, ..draft.function };
        Ok(id)
    }

    /// One that the user did not write, whose parameters are references of one type.
    pub(super) fn synthesised(
        &mut self,
        key: Key,
        head: Function,
        names: &[&str],
        ty: &Ty,
        body: impl FnOnce(&mut Self, Vec<Place>) -> Built<Operand>,
    ) -> Built<FunctionId> {
        self.define(Some(key), head, Typing::Model(Bindings::default()), |this| {
            let mut places = Vec::new();
            for name in names {
                let (local, place) = this.new_local(name, ty, Origin::Parameter)?;
                this.draft.function.params.push(local);
                places.push(place.deref());
            }
            let value = body(this, places)?;
            this.leave(value, &this.frame().returns.clone())
        })
    }

    pub(super) fn call_instance(&mut self, id: InstanceId, args: Vec<Operand>) -> Built<Operand> {
        let instance = &self.source.facts.instances[id];
        let mut values = Vec::new();
        for (arg, ty) in args.into_iter().zip(&instance.params) {
            values.push(self.coerce(arg, ty)?);
        }
        self.admit(&instance.result)?;
        if self.is_forwarder(instance) {
            return self.forward(instance, values);
        }
        let values: Vec<Expr> = values.into_iter().map(|value| value.0).collect();
        let function = self.function_of(id)?;
        self.draft.is_flushed = false;
        // A C++ method does not end its object.
        let receiver = values.first().filter(|it| instance.function.takes_self() && self.types.owns_collection(&it.ty));
        let consumed = receiver.filter(|it| it.ty != instance.result).and_then(Expr::read_place).cloned();
        let result = self.evaluate(Expr::new(Op::Call(function), instance.result.clone(), values))?;
        let consumed = consumed.filter(|place| !self.ends_with_effect(&place.ty));
        self.draft.block.extend(consumed.map(Stmt::Drop));
        Ok(result)
    }

    pub(super) fn head_of(&self, instance: &Instance<'p>) -> Function {
        let owner = Some(instance.owner.peeled().clone()).filter(|owner| self.source.facts.shapes.contains_key(owner));
        let is_formatter = instance.standard_trait.is_some() && instance.function.name == "fmt";
        Function {
            comments: instance.function.comments.clone(),
            takes_self: instance.function.takes_self(),
            operator: operator_of(instance),
            role: if is_formatter { ir::Role::Formatter } else { ir::Role::Plain },
            offset: instance.function.span.start,
            owner,
            ..Function::new(self.name_of(instance), instance.result.clone())
        }
    }

    pub(super) fn function_of(&mut self, id: InstanceId) -> Built<FunctionId> {
        if let Some(&known) = self.known.get(&Key::Instance(id)).filter(|id| !self.refusals.contains_key(id)) {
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
        head.owner.iter().try_for_each(|owner| self.admit(owner))?;
        self.define(Some(Key::Instance(id)), head, Typing::Probes(instance), |this| {
            let patterns = instance.function.params.iter().map(|param| &param.pattern);
            this.draft.function.params = this.parameters(patterns.zip(&instance.params))?;
            this.leave_with(Some(&instance.function.body), &this.frame().returns.clone())
        })
    }

    /// Of a function or a closure. A plain name goes to the parameter itself.
    pub(super) fn parameters<'t>(
        &mut self,
        params: impl Iterator<Item = (&'p Pattern, &'t Ty)>,
    ) -> Built<Vec<LocalId>> {
        let mut locals = Vec::new();
        for (pattern, ty) in params {
            let (local, place) = self.new_local(pattern.name().unwrap_or_default(), ty, Origin::Parameter)?;
            locals.push(local);
            match pattern.binding() {
                _ if ty.is_erased() => self.bind(pattern, Operand(Expr::empty(ty.clone())), Origin::Parameter)?,
                Some(binding) => drop(self.frame_mut().slots.insert(binding.id, Slot::Place(place))),
                None => {
                    self.draft.function.locals[local].origin = Origin::Generated;
                    self.bind(pattern, Operand(place.0.with(Op::Move)), Origin::Parameter)?;
                }
            }
        }
        Ok(locals)
    }

    /// The function's name, with what tells it from its other instances.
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

    /// The place of a constant or a static, whose initialiser is built on its first use.
    pub(super) fn constant(&mut self, id: InstanceId, access: Access) -> Built<Place> {
        let instance = &self.source.facts.instances[id];
        let ty = &instance.result;
        self.admit(ty)?;
        let is_mutable = match instance.function.role {
            Role::Static(_) => self.types.owns_cell(ty),
            ref role => matches!(role, Role::MutableStatic(_)),
        };
        if ty.is_erased() {
            return self.materialise(Operand(Expr::empty(ty.clone())));
        }
        let global = match self.constants.get(&id) {
            Some(Some(known)) => *known,
            Some(None) => return refuse("statics that refer to each other", "keep them in an array, and use indices"),
            None => {
                self.constants.insert(id, None);
                let head = Function { owner: None, role: ir::Role::Initialiser, ..self.head_of(instance) };
                let (name, comments) = (head.name.clone(), head.comments.clone());
                let body = |this: &mut Self| this.leave_with(Some(&instance.function.body), &Way::returning(ty));
                let initialiser = self.define(None, head, Typing::Probes(instance), body);
                self.constants.remove(&id);
                let global =
                    self.globals.push(Global { name, comments, ty: ty.clone(), is_mutable, initialiser: initialiser? });
                self.constants.insert(id, Some(global));
                global
            }
        };
        let place = Place(Expr::new(Op::Global(global), ty.clone(), []));
        if matches!(instance.function.role, Role::Constant(_)) { self.use_constant(place, access) } else { Ok(place) }
    }

    /// Each mention of a constant is a new value, so one that may be changed is a copy.
    pub(super) fn use_constant(&mut self, constant: Place, access: Access) -> Built<Place> {
        if access == Access::Shared && !self.has_identity(constant.ty()) {
            return Ok(constant);
        }
        self.take(constant).and_then(|copy| self.temporary(copy))
    }

    /// Whether the program could tell two values of the type from one that is used twice.
    fn has_identity(&self, ty: &Ty) -> bool {
        self.types.owns_cell(ty) || self.types.has_drop_glue(ty)
    }

    /// A constant without a name.
    pub(super) fn table(&mut self, value: impl FnOnce(&mut Self) -> Built<Operand>) -> Built<Place> {
        let typing = self.instance().map_or(Typing::Model(Bindings::default()), Typing::Probes);
        let initialiser = self.define(
            None,
            Function { role: ir::Role::Initialiser, ..Function::new("TABLE", Ty::Never) },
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

    /// The constant that stands for an expression that is borrowed, if a copy of its value would not do.
    pub(super) fn promoted(&mut self, expr: &'p syntax::Expr) -> Built<Option<Place>> {
        // A lambda is quicker than a global `function`, and has no state that could end too soon in its own function.
        let may_leave =
            self.draft.function.role == ir::Role::Initialiser || self.types.holds_function(&self.draft.function.result);
        let is_whole = match (&expr.kind, self.callee(expr.id)) {
            (Kind::Array(_) | Kind::Repeat(_) | Kind::Tuple(_) | Kind::Struct { .. } | Kind::Call(..), _) => true,
            (Kind::Block(_), _) => true,
            (Kind::Path(_), Some(Callee::User(id))) => may_leave && !self.is_constant(*id),
            (Kind::Path(_), None) => true,
            (Kind::Path(_) | Kind::Closure(_), _) => may_leave,
            _ => false,
        };
        if self.instance().is_none() || !is_whole || !self.is_promotable(expr) {
            return Ok(None);
        }
        let table = self.table(|this| this.operand(expr, None))?;
        // An operator may have turned out to be the user's.
        let mut has_call = false;
        let initialiser = &self.functions[self.globals[self.globals.last_idx()].initialiser];
        walk_exprs(&initialiser.body, &mut |expr| has_call |= matches!(expr.op, Op::Call(_)));
        let is_promoted = !self.types.is_small(table.ty()) && !self.has_identity(table.ty());
        Ok((is_promoted && (!has_call || self.is_in_constant())).then_some(table))
    }

    fn is_in_constant(&self) -> bool {
        self.instance().is_some_and(|it| it.function.role.declaration().is_some())
    }

    fn is_promotable(&self, expr: &syntax::Expr) -> bool {
        let is_in_constant = self.is_in_constant();
        // A table is filled before `main`, so in `if Z > 0 { &[100 / Z] }` the division would not wait for its guard.
        let cannot_fail = |operand: &syntax::Expr| {
            matches!(operand.kind, Kind::Literal(_)) || (is_in_constant && self.is_promotable(operand))
        };
        match &expr.kind {
            Kind::Literal(_) | Kind::Known(_) | Kind::Const(_) => true,
            Kind::Path(_) => match self.callee(expr.id) {
                Some(Callee::User(id)) => {
                    match self.source.facts.instances[*id].function.role {
                        // Rust promotes no mention of a static in a function.
                        Role::Static(_) => is_in_constant,
                        ref role => !matches!(role, Role::MutableStatic(_)),
                    }
                }
                _ => true,
            },
            Kind::Array(parts) | Kind::Tuple(parts) => parts.iter().all(|part| self.is_promotable(part)),
            Kind::Repeat(inner)
            | Kind::Negate(inner)
            | Kind::Not(inner)
            | Kind::Cast(inner, _)
            | Kind::Field(inner, _) => self.is_promotable(inner),
            Kind::Borrow(access, inner) => *access == Access::Shared && self.is_promotable(inner),
            Kind::Binary("/" | "%", left, right) => self.is_promotable(left) && cannot_fail(right),
            Kind::Binary(_, left, right) => self.is_promotable(left) && self.is_promotable(right),
            Kind::Index(base, index) => self.is_array_constant(base) && cannot_fail(index),
            Kind::Range { start, end, .. } => start.iter().chain(end).all(|bound| self.is_promotable(bound)),
            Kind::Struct { fields, rest, .. } => {
                fields.iter().map(|(_, value)| value).chain(rest.as_deref()).all(|part| self.is_promotable(part))
            }
            Kind::Call(callee, args) => {
                let is_constructor =
                    callee.path().is_some_and(|it| !it.is_function) && self.callee(callee.id).is_none();
                (is_constructor || (is_in_constant && callee.path().is_some()))
                    && args.iter().all(|arg| self.is_promotable(arg))
            }
            Kind::Block(block) if block.statements.is_empty() => block.tail.iter().all(|tail| self.is_promotable(tail)),
            Kind::Closure(closure) => closure.captures.is_empty(),
            _ => false,
        }
    }

    /// Whether rustc has checked a constant index into it, which so cannot fail.
    fn is_array_constant(&self, expr: &syntax::Expr) -> bool {
        let is_array = match &expr.kind {
            Kind::Index(..) | Kind::Field(..) => true,
            _ => matches!(self.instance().and_then(|it| it.types.get(&expr.id)), Some(Ty::Array(..))),
        };
        is_array && self.is_promotable(expr)
    }
}
