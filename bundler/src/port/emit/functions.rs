//! Emits functions and globals, deciding where each is defined, what it is called, and how it takes its arguments.

use super::cpp::{self, CppDefinition, CppReceiver, CppType, Expr, Stmt, VarId};
use super::types::qualified;
use super::{Emitter, FunctionEmitter, LocalStorage};
use crate::port::analyse::Census;
use crate::port::ir::{self, FunctionId, GlobalId, LocalId, Op, walk_exprs};
use crate::port::ty::{Access, Callable, Ty};

/// The information that is needed to emit a call of a function.
#[derive(Clone)]
pub struct CallSignature {
    /// The function's C++ name, qualified by its struct's name if it is a static member.
    pub name: String,
    pub receiver: CppReceiver,
    pub params: Vec<Passing>,
}

/// How an argument is passed in C++.
#[derive(Clone, Copy, PartialEq)]
pub enum Passing {
    Erased,
    Value,
    /// The argument is a Rust reference, and is passed as a C++ reference.
    Referent,
    /// The argument is a closure, and is passed by value with its own lambda type, as a template parameter.
    Lambda,
    LambdaReferent,
}

/// An operator trait's method that is emitted as a C++ operator overload.
struct Overload {
    record: usize,
    symbol: &'static str,
    receiver: CppReceiver,
    operand: Option<String>,
}

impl Overload {
    /// Returns whether two overloads can coexist without ambiguity. Those of one operator on one struct must differ in
    /// the operand's type, and C++ cannot choose between `T` and `const T&`. They must also agree on `const`, or one
    /// could be the better match for the receiver and the other for the operand.
    fn is_apart_from(&self, other: &Self) -> bool {
        (self.record, self.symbol, self.operand.is_some()) != (other.record, other.symbol, other.operand.is_some())
            || (self.receiver == other.receiver && self.operand != other.operand)
    }
}

impl<'p> Emitter<'p> {
    pub(super) fn define_functions(&mut self, reachable: &[FunctionId]) {
        let program = self.program;
        let is_initialiser = |id: FunctionId| program.functions[id].role == ir::FunctionRole::Initialiser;
        let mut overloads = Vec::new();
        let own: Vec<FunctionId> =
            reachable.iter().copied().filter(|&id| id != program.entry && !is_initialiser(id)).collect();
        for &id in &own {
            let callee = self.declare_function(id, &mut overloads);
            self.callees.insert(id, callee);
        }
        for id in own {
            let function = self.function(id, &self.callees[&id].clone());
            match program.functions[id].owner.as_ref().filter(|_| function.receiver != CppReceiver::Free) {
                Some(owner) => {
                    let layout = self.layout(owner);
                    self.add_method(&layout, function);
                }
                // Moving containers into and out of a function costs time unless g++ inlines it. The function is made
                // `static`, since g++ inlines a `static` function that has one caller.
                None if self.passes_on_heap(id) => {
                    self.add_function(cpp::Function { receiver: CppReceiver::Static, ..function })
                }
                None => self.add_function(function),
            }
        }
    }

    /// Returns whether a function both takes and returns a value that owns heap memory.
    fn passes_on_heap(&self, id: FunctionId) -> bool {
        let function = &self.program.functions[id];
        let is_owner = |ty: &Ty| self.types.owns_heap(ty) && !ty.is_closure();
        is_owner(&function.result) && function.params.iter().any(|&param| is_owner(&function.locals[param].ty))
    }

    pub(super) fn add_function(&mut self, function: cpp::Function) {
        cpp::name_locals(&function, &mut self.vars);
        self.definitions.push(CppDefinition::Function(function));
    }

    fn declare_function(&mut self, id: FunctionId, overloads: &mut Vec<Overload>) -> CallSignature {
        let function = &self.program.functions[id];
        let params = self.passing(id);
        let Some(owner) = function
            .owner
            .as_ref()
            .filter(|owner| self.types.adts.get(owner).is_some_and(|adt| !adt.is_plain() || owner.is_dyn()))
        else {
            return CallSignature { name: self.names.global(&function.name), receiver: CppReceiver::Free, params };
        };
        let layout = self.layout(owner);
        let receiver =
            match function.params.first().filter(|_| function.takes_self).map(|&param| &function.locals[param].ty) {
                // A trait object's struct only points to the value. Changing the value leaves the struct as it is, so
                // even a `&mut self` method can be `const`.
                Some(_) if owner.is_dyn() => CppReceiver::Const,
                Some(Ty::Ref(Access::Mutable, target)) if **target == *owner => CppReceiver::Mutable,
                Some(Ty::Ref(Access::Shared, target)) if **target == *owner => CppReceiver::Const,
                Some(ty) if ty == owner && self.types.owns_heap(ty) => CppReceiver::Mutable,
                Some(ty) if ty == owner => CppReceiver::Const,
                _ => CppReceiver::Static,
            };
        let operand = function.params.get(1).map(|&param| self.spell(function.locals[param].ty.peeled()).to_string());
        let is_template = params.iter().any(|it| matches!(it, Passing::Lambda | Passing::LambdaReferent));
        let mut operator = None;
        if let Some(symbol) = function.operator.filter(|_| receiver != CppReceiver::Static && !is_template) {
            let overload = Overload { record: layout.index, symbol, receiver, operand };
            if overloads.iter().all(|other| overload.is_apart_from(other)) {
                operator = Some(symbol);
                overloads.push(overload);
            }
        }
        let name = match operator {
            Some(symbol) => format!("operator{symbol}"),
            None if function.role == ir::FunctionRole::Hash => "fields".to_owned(),
            None => self.member_name(&layout, &function.name),
        };
        CallSignature {
            name: if receiver == CppReceiver::Static { format!("{}::{name}", layout.name) } else { name },
            receiver,
            params,
        }
    }

    pub(super) fn passing(&self, id: FunctionId) -> Vec<Passing> {
        let function = &self.program.functions[id];
        let census = Census::of(function, self.types);
        let types = || function.params.iter().map(|&param| &function.locals[param].ty);
        // A recursive function that creates a lambda cannot be a template, since each lambda type could instantiate it
        // again without end.
        let mut makes_lambda = false;
        walk_exprs(&function.body, &mut |expr| makes_lambda |= matches!(expr.op, Op::Closure(_)));
        let can_be_template = !(makes_lambda && self.calls.is_recursive(id));
        let can_store = |ty: &Ty| {
            ty.access() == Some(Access::Mutable) && !ty.argument(0).is_closure() && self.types.holds_function(ty)
        };
        let may_keep_closure = self.types.holds_function(&function.result) || types().any(can_store);
        let is_lambda = |ty: &Ty| matches!(ty, Ty::Function(Callable::Closure, ..)) && can_be_template;
        let passing = |&param: &LocalId| match &function.locals[param].ty {
            ty if ty.is_erased() => Passing::Erased,
            ty if is_lambda(ty) && census[param].stores == 0 => Passing::Lambda,
            Ty::Ref(_, target) if is_lambda(target) && !census[param].is_mutated && !may_keep_closure => {
                Passing::LambdaReferent
            }
            ty if self.is_pointer(ty) || self.representation.whole_vectors.contains(&(id, param)) => Passing::Referent,
            _ => Passing::Value,
        };
        function.params.iter().map(passing).collect()
    }

    pub(super) fn function(&mut self, id: FunctionId, callee: &CallSignature) -> cpp::Function {
        let function = &self.program.functions[id];
        let name = callee.name.rsplit("::").next().unwrap_or_default().to_owned();
        let result = self.spell_passed(&function.result);
        let mut head = cpp::Function {
            name,
            comments: function.comments.clone(),
            result,
            receiver: callee.receiver,
            ..Default::default()
        };
        let mut body = FunctionEmitter::new(self, id);
        for (index, (&param, &passing)) in function.params.iter().zip(&callee.params).enumerate() {
            if index == 0 && matches!(callee.receiver, CppReceiver::Const | CppReceiver::Mutable) {
                body.take_self(param, &mut head.body);
                continue;
            }
            if matches!(passing, Passing::Lambda | Passing::LambdaReferent) {
                if head.templates.len() == body.file.template_names.len() {
                    let name = body.file.names.global("Function");
                    body.file.template_names.push(name);
                }
                head.templates.push(body.file.template_names[head.templates.len()].clone());
            }
            head.params.extend(body.parameter(param, passing, head.templates.last(), &mut head.body));
        }
        head.body.extend(body.function_body(&function.body));
        head
    }

    /// Returns the C++ name of a constant or a static, and defines it on the first request.
    pub(super) fn global(&mut self, id: GlobalId) -> String {
        if let Some(name) = self.globals.get(&id) {
            return name.clone();
        }
        let global = &self.program.globals[id];
        let name = self.names.global(&global.name);
        self.globals.insert(id, name.clone());
        let callee = CallSignature { name: String::new(), receiver: CppReceiver::Free, params: Vec::new() };
        let mut initialiser = cpp::Function { comments: Vec::new(), ..self.function(global.initialiser, &callee) };
        let is_pointer = self.is_pointer(&global.ty);
        let value = match &initialiser.body[..] {
            [Stmt::Return(Some(only))] if only.lambdas().is_empty() => only.clone(),
            _ => {
                // The constant's value may borrow from its initialiser's locals, so they are made `static`.
                for statement in initialiser.body.iter().filter(|_| self.types.borrows(&global.ty).is_some()) {
                    if let Stmt::Declare(var, _) = statement {
                        self.vars[*var].is_static = true;
                    }
                }
                initialiser.name = self.names.global(&format!("make_{}", name.to_lowercase()));
                let call = Expr::call(&initialiser.name, []);
                self.add_function(initialiser);
                call
            }
        };
        let ty = qualified(self.spell(&global.ty), if global.is_mutable { Access::Mutable } else { Access::Shared });
        let value = if is_pointer { value.address() } else { value };
        // Rust never drops a static, and destroying a long linked list at exit could overflow the stack, so the static
        // is leaked.
        let (ty, value) = if global.is_mutable && self.types.holds_recursive(&global.ty) {
            (ty.clone().reference(), Expr::call(format!("leaked<{ty}>"), [value]))
        } else {
            (ty, value)
        };
        let program = self.program;
        let run = program.reachable_from(vec![global.initialiser]);
        let is_read = |other: &GlobalId| *other != id && run.contains(&program.globals[*other].initialiser);
        let reads = program.globals.indices().filter(is_read).map(|other| self.global(other)).collect();
        let comments = global.comments.clone();
        self.definitions.push(CppDefinition::Global { name: name.clone(), comments, ty, value, reads });
        name
    }
}

impl FunctionEmitter<'_, '_> {
    /// Binds `self` to `*this`, which is the caller's own object. Where the IR passes `self` as a copy, and either that
    /// copy or the caller's object may change during the call, an explicit copy is declared instead.
    fn take_self(&mut self, param: LocalId, opening: &mut Vec<Stmt>) {
        let (types, ty) = (self.file.types, &self.function.locals[param].ty);
        let may_write = |&other: &LocalId| {
            other != param && types.borrows(&self.function.locals[other].ty) == Some(Access::Mutable)
        };
        let is_at_risk =
            self.function.params.iter().any(may_write) || self.file.calls.may_be_shared(ty.peeled(), types);
        let is_pointer = self.file.is_pointer(ty);
        let is_copy = !is_pointer && !types.owns_heap(ty);
        if (self.census[param].is_mutated && (is_copy || is_pointer)) || (is_copy && is_at_risk) {
            let var = self.variable(param);
            return opening
                .push(Stmt::Declare(var, Some(if is_pointer { Expr::this().address() } else { Expr::this() })));
        }
        self.storage.insert(
            param,
            if is_pointer { LocalStorage::Referent(Expr::this()) } else { LocalStorage::Value(Expr::this()) },
        );
    }

    /// Declares a parameter and returns its variable, or `None` if it carries no data. Statements that must run at the
    /// start of the function are appended to `opening`.
    pub(super) fn parameter(
        &mut self,
        param: LocalId,
        passing: Passing,
        template: Option<&String>,
        opening: &mut Vec<Stmt>,
    ) -> Option<VarId> {
        let ty = &self.function.locals[param].ty;
        let template = template.cloned().unwrap_or_default();
        Some(match passing {
            Passing::Erased => return None,
            Passing::Value => self.variable(param),
            Passing::Lambda => self.variable_as(param, CppType::named(template)),
            Passing::LambdaReferent => self.alias(param, CppType::Forwarding(template)),
            Passing::Referent => {
                let spelled =
                    qualified(self.file.spell(&ty.argument(0)), ty.access().unwrap_or(Access::Shared)).reference();
                let reference = self.alias(param, spelled);
                if self.census[param].is_mutated {
                    self.file.vars[reference].name = "given".into();
                    opening.push(Stmt::Declare(self.variable(param), Some(Expr::from(reference).address())));
                }
                reference
            }
        })
    }

    pub(super) fn function_body(&mut self, body: &[ir::Stmt]) -> Vec<Stmt> {
        let mut statements = self.block(body, &Default::default());
        statements.pop_if(|last| *last == Stmt::Return(None));
        statements
    }
}
