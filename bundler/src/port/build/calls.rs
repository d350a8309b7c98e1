//! Builds call expressions: works out which function, method, closure or constructor is called, and evaluates the
//! arguments.

use super::expectation::{Certainty, Expectation};
use super::methods::MethodReceiver;
use super::{BuildResult, IrBuilder, Operand, Place, VariableSlot, refuse};
use crate::port::ir::Expr;
use crate::port::library;
use crate::port::probe::{Callee, InstanceId, declaring_crate};
use crate::port::syntax::{self, ExprKind, ExprPath};
use crate::port::ty::{Access, Callable, Std, Ty};

/// Returns the name under which the library lists the function at `path`. That is the last segment, prefixed with the
/// crate if the crate has models, or with the trait where a type may have two methods of one name, as in `display_fmt`.
fn item_name(path: &str) -> String {
    let name = path.rsplit("::").next().unwrap_or(path);
    if let Some(krate) = library::ModelledCrate::named(declaring_crate(path)) {
        return format!("{}::{name}", krate.name);
    }
    match name {
        "fmt" if path.ends_with("Display>::fmt") => "display_fmt".into(),
        "fmt" if path.ends_with("Debug>::fmt") => "debug_fmt".into(),
        "eq" | "ne" | "lt" | "le" | "gt" | "ge" | "cmp" | "partial_cmp" if path.contains("Iterator>::") => {
            format!("iterator_{name}")
        }
        _ => name.into(),
    }
}

impl<'p> IrBuilder<'p> {
    pub(super) fn call_for_value(&mut self, call: &'p syntax::Expr, ty: Option<&Ty>) -> BuildResult<Operand> {
        // If rustc reported no type for the call, as for a call of a closure, `ty` is only a guess. A model has nothing
        // better, so it passes the guess on. The user's code does not.
        let certainty = self.certainty(call);
        let ty = ty.filter(|_| certainty != Certainty::Hint || self.in_model());
        self.call(call, Expectation { ty, certainty, is_unused: false })
    }

    fn certainty(&self, call: &syntax::Expr) -> Certainty {
        match self.instance().filter(|instance| instance.types.contains_key(&call.id)) {
            Some(instance) if instance.coerced.contains(&call.id) => Certainty::Coerced,
            Some(_) => Certainty::Exact,
            None => Certainty::Hint,
        }
    }

    /// Builds a call whose result is discarded.
    pub(super) fn call_for_effect(&mut self, call: &'p syntax::Expr) -> BuildResult<()> {
        let ty = self.probed(call.id)?;
        let value =
            self.call(call, Expectation { ty: ty.as_ref(), certainty: self.certainty(call), is_unused: true })?;
        if self.has_drop_effect(value.ty()) { self.temporary(value).map(drop) } else { Ok(()) }
    }

    fn call(&mut self, call: &'p syntax::Expr, expected: Expectation<'_>) -> BuildResult<Operand> {
        match &call.kind {
            ExprKind::Method { receiver, name, name_offset, args } => {
                self.located(*name_offset, |this| this.method(call, receiver, name, args, expected))
            }
            ExprKind::Call(callee, args) => match (&callee.kind, self.callee(callee.id)) {
                (ExprKind::Path(path), None) => self.call_path(call, path, args, expected),
                _ => {
                    if let Some(VariableSlot::Body(body)) = self.slot_of(callee).cloned() {
                        let item = self.operand(&args[0], None)?;
                        return body(self, item).map(|()| Operand::unit());
                    }
                    let function = self.called_place(callee)?;
                    let params = function.ty().signature().map_or(Vec::new(), |(params, _)| params.to_vec());
                    let args = self.buffered(|this| this.arguments_for(&params, args))?;
                    let function = self.borrow_callee(function, &args.0)?;
                    let args = self.emit_buffered(args)?;
                    self.call_closure(function, args)
                }
            },
            _ => unreachable!("the expression is a call"),
        }
    }

    /// Returns the place of a called closure. Refuses one that is reached through a user's type with both `Index` and
    /// `IndexMut`, or both `Deref` and `DerefMut`: Rust uses the first for an `Fn` and the second for an `FnMut`, and a
    /// `Ty` does not say which kind a closure is.
    fn called_place(&mut self, callee: &'p syntax::Expr) -> BuildResult<Place> {
        let choices = self.draft.overloaded_places;
        let place = self.place(callee, Access::Shared)?;
        let is_pointer = matches!(place.ty().peeled(), Ty::Function(Callable::Pointer, ..));
        if callee.is_place() && !is_pointer && self.draft.overloaded_places > choices {
            return refuse(
                "a call of a closure through your own `IndexMut` or `DerefMut`",
                "borrow it in a `let` first",
            );
        }
        Ok(place)
    }

    /// Evaluates the arguments of a library function. For `spawn`, it also records which closure the thread will run.
    fn arguments_of(&mut self, name: &str, args: &'p [syntax::Expr]) -> BuildResult<Vec<Operand>> {
        self.draft.spawned_closure = args.last().filter(|_| name == "spawn").map(|task| task.id);
        self.operands(args)
    }

    /// Evaluates arguments from left to right, and coerces each to its parameter's type, if known, before evaluating
    /// the next.
    pub(super) fn arguments_for(&mut self, params: &[Ty], args: &'p [syntax::Expr]) -> BuildResult<Vec<Operand>> {
        let mut values = Vec::new();
        for (index, arg) in args.iter().enumerate() {
            let value = self.operand(arg, params.get(index))?;
            values.push(if let Some(ty) = params.get(index) { self.coerce(value, ty)? } else { value });
        }
        Ok(values)
    }

    fn call_path(
        &mut self,
        call: &'p syntax::Expr,
        path: &'p ExprPath,
        args: &'p [syntax::Expr],
        expected: Expectation<'_>,
    ) -> BuildResult<Operand> {
        let is_users = self.in_user_code();
        let name = path.name.as_str();
        match self.callee_named(call, &self.meanings(name)) {
            Some(Callee::User(id)) => {
                let args = self.arguments_for(&self.source.facts.instances[*id].params, args)?;
                self.call_instance(*id, args)
            }
            Some(callee) => self.arguments_of(name, args).and_then(|args| self.call_standard(callee, args, expected)),
            None if !path.is_function => {
                let hints = self.field_hints(name, expected.ty)?;
                let fields = self.arguments_for(&hints, args)?;
                self.construct(name, fields, expected.ty)
            }
            None => {
                let mut args = self.operands(args)?;
                if !is_users && !path.prefix.is_empty() {
                    let owner = if path.prefix == "Box::" {
                        args[0].ty().clone().inside(Std::Box)
                    } else {
                        self.owner_named(path)?
                    };
                    // The overloads of `try_from` differ only in their error type, so the expected type has to select
                    // one.
                    let is_exact = name == "try_from" && expected.ty.is_some();
                    let certainty = if is_exact { Certainty::Exact } else { Certainty::Hint };
                    return self.call_item(Some(&owner), name, args, Expectation { certainty, ..expected });
                }
                // rustc compiles `<[T]>::len(slice)` without a call, so it reports no callee.
                if name == "len" && path.prefix.starts_with("<[") {
                    let receiver = self.materialise(args.remove(0))?;
                    return self.call_method(receiver, name, args);
                }
                let is_function =
                    |name: &str| self.source.facts.by_name.contains_key(name) || !library::items(name).is_empty();
                let name = self.only_meaning(name, is_function)?;
                match self.diverging_callee(name, expected)? {
                    Some(instance) if !self.is_of_process(path, name)? => self.call_instance(instance, args),
                    _ => self.call_free(name, args, expected),
                }
            }
        }
    }

    /// Returns the type that qualifies a path in a model, such as `Vec<T>` in `Vec::<T>::new`.
    pub(super) fn owner_named(&mut self, path: &ExprPath) -> BuildResult<Ty> {
        self.written_type(&path.prefix.trim_end_matches("::").replace("::<", "<"))
    }

    /// Returns the names that `name` may stand for, given the program's aliases and renaming imports.
    fn meanings<'n>(&self, name: &'n str) -> Vec<&'n str>
    where
        'p: 'n,
    {
        if self.in_user_code() { self.source.program.meanings(name) } else { vec![name] }
    }

    /// Resolves a name that may be an alias, where rustc did not report what it refers to. Returns the one candidate
    /// that `fits`, and refuses if several do.
    pub(super) fn only_meaning<'n>(&self, name: &'n str, fits: impl Fn(&str) -> bool) -> BuildResult<&'n str>
    where
        'p: 'n,
    {
        let meanings = self.meanings(name);
        match meanings.iter().copied().filter(|meaning| fits(meaning)).collect::<Vec<_>>()[..] {
            [] => Ok(meanings[meanings.len() - 1]),
            [only] => Ok(only),
            _ => refuse(format!("`{name}`, which an alias gives a second meaning"), "rename one of the two"),
        }
    }

    /// Returns the callee that rustc reported for a call, provided that it has one of `names`. A probe reports the last
    /// call before it, which is an unrelated one if rustc compiled this call away.
    fn callee_named(&self, call: &syntax::Expr, names: &[&str]) -> Option<&'p Callee> {
        self.callee(call.id).filter(|callee| match callee {
            Callee::User(id) => names.contains(&&*self.source.facts.instances[*id].function.name),
            Callee::Standard { path, .. } | Callee::Precompiled { path, .. } => {
                path.rsplit("::").next().is_some_and(|name| names.contains(&name))
            }
        })
    }

    /// Finds the user's function of this name that returns `!`. The probe that would name it comes after the call,
    /// where rustc removes it as dead code, so such a callee can only be found by its name.
    fn diverging_callee(&self, name: &str, expected: Expectation<'_>) -> BuildResult<Option<InstanceId>> {
        let facts = self.source.facts;
        let namesakes = facts
            .by_name
            .get(name)
            .into_iter()
            .flatten()
            .filter(|_| self.in_user_code() && expected.ty.is_none_or(|ty| *ty == Ty::Never));
        match namesakes.filter(|&&id| facts.instances[id].result == Ty::Never).collect::<Vec<_>>()[..] {
            [] => Ok(None),
            [&only] => Ok(Some(only)),
            _ => refuse(format!("a call of one of several `{name}` that never return"), "give each a name of its own"),
        }
    }

    /// Whether the path means `std::process::exit` or `abort`, in a program that has its own function of that name.
    /// Refuses if the imports leave that unclear.
    fn is_of_process(&self, path: &ExprPath, name: &str) -> BuildResult<bool> {
        let program = self.source.program;
        if library::items(name).is_empty() {
            return Ok(false);
        }
        if path.qualifier.as_deref() == Some("process") && !program.modules.contains("process") {
            return Ok(true);
        }
        let is_renamed = path.qualifier.as_ref().is_some_and(|it| program.meanings(it).contains(&"process"));
        let imported = program.imports.iter().filter(|import| import.name == name).map(|import| &import.path);
        if is_renamed
            || imported.chain(program.globs.iter().map(|glob| &glob.path)).any(|from| from.ends_with("process::"))
        {
            return refuse(format!("`{name}`, which may be yours or the standard library's"), "rename yours");
        }
        Ok(false)
    }

    /// Calls a library function that is named by a path. That may be a method, as in `String::len(&text)`.
    pub(super) fn call_standard(
        &mut self,
        callee: &Callee,
        mut args: Vec<Operand>,
        expected: Expectation<'_>,
    ) -> BuildResult<Operand> {
        let (name, owner) = match callee {
            Callee::Standard { path, generics, .. }
                if path == "core::mem::size_of"
                    && let [Ty::Int(int)] = &**generics =>
            {
                return Ok(Operand(Expr::size(int.bits as usize / 8)));
            }
            Callee::Standard { path, owner: None, .. } => return self.call_free(&item_name(path), args, expected),
            Callee::Standard { path, owner, .. } => (item_name(path), owner.as_ref()),
            Callee::Precompiled { path, .. } => (item_name(path), expected.ty),
            Callee::User(instance) => return self.call_instance(*instance, args),
        };
        if let Some(owner) = owner {
            self.register_type(owner)?;
        }
        if args.is_empty() || self.select(owner, &name, &args, expected).is_some() {
            return self.call_item(owner, &name, args, expected);
        }
        // The owner has no such item, so search from the first argument as a receiver: the library has `String::len`
        // only as a method of `str`.
        let receiver = self.materialise(args.remove(0))?;
        self.resolve_method(MethodReceiver::temporary(receiver), &name, (Vec::new(), Some(args)), expected)
    }

    fn method(
        &mut self,
        call: &'p syntax::Expr,
        receiver: &'p syntax::Expr,
        name: &str,
        args: &'p [syntax::Expr],
        expected: Expectation<'_>,
    ) -> BuildResult<Operand> {
        let callee = self.callee_named(call, &[name]);
        let users = match callee {
            Some(Callee::User(id)) => Some(*id),
            Some(_) => None,
            None => self.diverging_callee(name, expected)?,
        };
        if let Some(id) = users {
            let params = &self.source.facts.instances[id].params;
            let place = self.receiver_place(receiver, params[0].access().unwrap_or(Access::Shared), expected)?;
            let mut values = vec![self.adjust_receiver(place, &params[0])?];
            self.note_operand(&values[0], self.operand_temporary(receiver));
            values.extend(self.arguments_for(&params[1..], args)?);
            return self.call_instance(id, values);
        }
        let (name, owner) = match callee {
            None if self.in_user_code() && self.may_be_virtual(name) => {
                return self.virtual_call(receiver, name, args, expected);
            }
            Some(Callee::Standard { path, owner, .. }) => (item_name(path), owner.as_ref()),
            Some(Callee::Precompiled { path, .. }) => (item_name(path), None),
            _ => (name.to_owned(), None),
        };
        let access = self.receiver_access(&name, owner);
        let mut place = self.receiver_place(receiver, access, expected)?;
        // `into_vec` and `into_string` are methods of `[T]` and `str`, but their receiver is the `Box`, which must not
        // be dereferenced.
        if let Some(owner) = owner.filter(|_| name != "into_vec" && name != "into_string") {
            place = self.autoderef_to(place, owner, access)?;
        }
        let is_temporary = !receiver.is_place() && place.0.as_local().is_some();
        let receiver = MethodReceiver { place, is_temporary, temporary_if_moved: self.operand_temporary(receiver) };
        let args = self.buffered(|this| this.arguments_of(&name, args))?;
        self.resolve_method(receiver, &name, args, expected)
    }

    /// Returns the place of a method's receiver. A constant receiver that the result may borrow is promoted to a
    /// global, so that a function can return `[1, 2].iter()`.
    pub(super) fn receiver_place(
        &mut self,
        receiver: &'p syntax::Expr,
        access: Access,
        expected: Expectation<'_>,
    ) -> BuildResult<Place> {
        let may_be_kept = expected.ty.is_some_and(|ty| self.types.borrows(ty).is_some());
        // A constant repeat expression such as `[0; N]` is promoted even if the result does not borrow it. It may be
        // long, and as a local it would be refilled at each call, which Rust avoids.
        if may_be_kept || matches!(receiver.kind, ExprKind::Repeat(_)) {
            self.borrowed_place(receiver, access)
        } else {
            self.place(receiver, access)
        }
    }
}
