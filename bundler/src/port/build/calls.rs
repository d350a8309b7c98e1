//! Calls, as they are written.

use super::methods::Receiver;
use super::{Builder, Built, Operand, Slot, refuse};
use crate::port::ir::Expr;
use crate::port::library;
use crate::port::probe::{Callee, InstanceId, declaring_crate};
use crate::port::syntax::{self, Kind, Path};
use crate::port::ty::{Access, Callable, Std, Ty};

/// What the code around a call says of its result.
#[derive(Clone, Copy, Default)]
pub struct Wanted<'t> {
    pub ty: Option<&'t Ty>,
    pub certainty: Certainty,
    pub is_unused: bool,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Certainty {
    /// The type is only likely, as any in a model is.
    #[default]
    Hint,
    /// rustc gave the type.
    Exact,
    /// rustc gave the type that the result has once it is coerced, if it is.
    Coerced,
}

impl<'t> Wanted<'t> {
    pub fn exactly(ty: &'t Ty) -> Self {
        Self { ty: Some(ty), certainty: Certainty::Exact, is_unused: false }
    }

    pub fn is_exact(&self) -> bool {
        self.certainty != Certainty::Hint
    }
}

/// The last segment of a path, marked with its crate, or with its trait where a type may have two methods of the name.
fn item_name(path: &str) -> String {
    let name = path.rsplit("::").next().unwrap_or(path);
    if let Some(krate) = library::Crate::named(declaring_crate(path)) {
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

impl<'p> Builder<'p> {
    pub(super) fn call_for_value(&mut self, call: &'p syntax::Expr, ty: Option<&Ty>) -> Built<Operand> {
        // A call of a closure has no probe, and the type that is wanted of it is only a hint.
        let certainty = self.certainty(call);
        let ty = ty.filter(|_| certainty != Certainty::Hint || self.instance().is_none());
        self.call(call, Wanted { ty, certainty, is_unused: false })
    }

    fn certainty(&self, call: &syntax::Expr) -> Certainty {
        match self.instance().filter(|instance| instance.types.contains_key(&call.id)) {
            Some(instance) if instance.coerced.contains(&call.id) => Certainty::Coerced,
            Some(_) => Certainty::Exact,
            None => Certainty::Hint,
        }
    }

    pub(super) fn call_for_effect(&mut self, call: &'p syntax::Expr) -> Built<()> {
        let ty = self.probed(call.id)?;
        let value = self.call(call, Wanted { ty: ty.as_ref(), certainty: self.certainty(call), is_unused: true })?;
        if self.ends_with_effect(value.ty()) { self.temporary(value).map(drop) } else { Ok(()) }
    }

    fn call(&mut self, call: &'p syntax::Expr, wanted: Wanted<'_>) -> Built<Operand> {
        match &call.kind {
            Kind::Method { receiver, name, name_offset, args } => {
                self.located(*name_offset, |this| this.method(call, receiver, name, args, wanted))
            }
            Kind::Call(callee, args) => match (&callee.kind, self.callee(callee.id)) {
                (Kind::Path(path), None) => self.call_path(call, path, args, wanted),
                _ => {
                    if let Some(Slot::Body(body)) = self.slot_of(callee).cloned() {
                        let item = self.operand(&args[0], None)?;
                        return body(self, item).map(|()| Operand::unit());
                    }
                    let function = self.called_place(callee)?;
                    let params = function.ty().signature().map_or(Vec::new(), |(params, _)| params.to_vec());
                    let args = self.apart(|this| this.arguments_for(&params, args))?;
                    let function = self.borrow_callee(function, &args.0)?;
                    let args = self.rejoin(args)?;
                    self.call_closure(function, args)
                }
            },
            _ => unreachable!("the expression is a call"),
        }
    }

    /// Rust reaches an `Fn` by `index` or `deref`, and an `FnMut` by `index_mut` or `deref_mut`. A `Ty` does not say
    /// which kind a closure is.
    fn called_place(&mut self, callee: &'p syntax::Expr) -> Built<super::Place> {
        let choices = self.draft.choices_of_access;
        let place = self.place(callee, Access::Shared)?;
        let is_pointer = matches!(place.ty().peeled(), Ty::Function(Callable::Pointer, ..));
        if callee.is_place() && !is_pointer && self.draft.choices_of_access > choices {
            return refuse(
                "a call of a closure through your own `IndexMut` or `DerefMut`",
                "borrow it in a `let` first",
            );
        }
        Ok(place)
    }

    /// Those of a function of the library's.
    fn arguments_of(&mut self, name: &str, args: &'p [syntax::Expr]) -> Built<Vec<Operand>> {
        self.draft.task = args.last().filter(|_| name == "spawn").map(|task| task.id);
        self.operands(args)
    }

    /// Each is coerced before the next is evaluated, as far as its type is known.
    pub(super) fn arguments_for(&mut self, params: &[Ty], args: &'p [syntax::Expr]) -> Built<Vec<Operand>> {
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
        path: &'p Path,
        args: &'p [syntax::Expr],
        wanted: Wanted<'_>,
    ) -> Built<Operand> {
        let is_users = self.instance().is_some();
        let name = path.name.as_str();
        match self.callee_named(call, &self.meanings(name)) {
            Some(Callee::User(id)) => {
                let args = self.arguments_for(&self.source.facts.instances[*id].params, args)?;
                self.call_instance(*id, args)
            }
            Some(callee) => self.arguments_of(name, args).and_then(|args| self.call_standard(callee, args, wanted)),
            None if !path.is_function => {
                let hints = self.field_hints(name, wanted.ty)?;
                let fields = self.arguments_for(&hints, args)?;
                self.construct(name, fields, wanted.ty)
            }
            None => {
                let mut args = self.operands(args)?;
                if !is_users && !path.prefix.is_empty() {
                    let owner = if path.prefix == "Box::" {
                        args[0].ty().clone().inside(Std::Box)
                    } else {
                        self.owner_named(path)?
                    };
                    // Only the type of its error tells a conversion that may fail from one that cannot.
                    let is_exact = name == "try_from" && wanted.ty.is_some();
                    let certainty = if is_exact { Certainty::Exact } else { Certainty::Hint };
                    return self.call_item(Some(&owner), name, args, Wanted { certainty, ..wanted });
                }
                // rustc finds the length of a slice without a call.
                if name == "len" && path.prefix.starts_with("<[") {
                    let receiver = self.materialise(args.remove(0))?;
                    return self.call_method(receiver, name, args);
                }
                let is_function =
                    |name: &str| self.source.facts.by_name.contains_key(name) || !library::items(name).is_empty();
                let name = self.only_meaning(name, is_function)?;
                match self.endless_callee(name, wanted)? {
                    Some(instance) if !self.is_of_process(path, name)? => self.call_instance(instance, args),
                    _ => self.call_free(name, args, wanted),
                }
            }
        }
    }

    /// The type before the last segment of a path in a model.
    pub(super) fn owner_named(&mut self, path: &Path) -> Built<Ty> {
        self.written_type(&path.prefix.trim_end_matches("::").replace("::<", "<"))
    }

    fn meanings<'n>(&self, name: &'n str) -> Vec<&'n str>
    where
        'p: 'n,
    {
        if self.instance().is_some() { self.source.program.meanings(name) } else { vec![name] }
    }

    /// What the name stands for where rustc does not tell, if only one of its meanings fits there.
    pub(super) fn only_meaning<'n>(&self, name: &'n str, fits: impl Fn(&str) -> bool) -> Built<&'n str>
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

    /// A probe names the last call before it, which is another if rustc did the work without one.
    fn callee_named(&self, call: &syntax::Expr, names: &[&str]) -> Option<&'p Callee> {
        self.callee(call.id).filter(|callee| match callee {
            Callee::User(id) => names.contains(&&*self.source.facts.instances[*id].function.name),
            Callee::Standard { path, .. } | Callee::Precompiled { path, .. } => {
                path.rsplit("::").next().is_some_and(|name| names.contains(&name))
            }
        })
    }

    /// No probe runs after a call that does not return, so its callee is known only by its name.
    fn endless_callee(&self, name: &str, wanted: Wanted<'_>) -> Built<Option<InstanceId>> {
        let facts = self.source.facts;
        let namesakes = facts
            .by_name
            .get(name)
            .into_iter()
            .flatten()
            .filter(|_| self.instance().is_some() && wanted.ty.is_none_or(|ty| *ty == Ty::Never));
        match namesakes.filter(|&&id| facts.instances[id].result == Ty::Never).collect::<Vec<_>>()[..] {
            [] => Ok(None),
            [&only] => Ok(Some(only)),
            _ => refuse(format!("a call of one of several `{name}` that never return"), "give each a name of its own"),
        }
    }

    /// Whether the path means `exit` or `abort` of `std::process`, though the user has such a function too.
    fn is_of_process(&self, path: &Path, name: &str) -> Built<bool> {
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

    /// A function of the standard library's by its path, which may be a method's.
    pub(super) fn call_standard(
        &mut self,
        callee: &Callee,
        mut args: Vec<Operand>,
        wanted: Wanted<'_>,
    ) -> Built<Operand> {
        let (name, owner) = match callee {
            Callee::Standard { path, generics, .. }
                if path == "core::mem::size_of"
                    && let [Ty::Int(int)] = &**generics =>
            {
                return Ok(Operand(Expr::size(int.bits as usize / 8)));
            }
            Callee::Standard { path, owner: None, .. } => return self.call_free(&item_name(path), args, wanted),
            Callee::Standard { path, owner, .. } => (item_name(path), owner.as_ref()),
            Callee::Precompiled { path, .. } => (item_name(path), wanted.ty),
            Callee::User(instance) => return self.call_instance(*instance, args),
        };
        if let Some(owner) = owner {
            self.admit(owner)?;
        }
        if args.is_empty() || self.select(owner, &name, &args, wanted).is_some() {
            return self.call_item(owner, &name, args, wanted);
        }
        // `String::len` is a method of what a `String` dereferences to.
        let receiver = self.materialise(args.remove(0))?;
        self.resolve_method(Receiver::temporary(receiver), &name, (Vec::new(), Some(args)), wanted)
    }

    fn method(
        &mut self,
        call: &'p syntax::Expr,
        receiver: &'p syntax::Expr,
        name: &str,
        args: &'p [syntax::Expr],
        wanted: Wanted<'_>,
    ) -> Built<Operand> {
        let callee = self.callee_named(call, &[name]);
        let users = match callee {
            Some(Callee::User(id)) => Some(*id),
            Some(_) => None,
            None => self.endless_callee(name, wanted)?,
        };
        if let Some(id) = users {
            let params = &self.source.facts.instances[id].params;
            let place = self.receiver_place(receiver, params[0].access().unwrap_or(Access::Shared), wanted)?;
            let mut values = vec![self.adjust(place, &params[0])?];
            self.note_operand(&values[0], self.operand_temporary(receiver));
            values.extend(self.arguments_for(&params[1..], args)?);
            return self.call_instance(id, values);
        }
        let (name, owner) = match callee {
            None if self.instance().is_some() && self.may_be_virtual(name) => {
                return self.virtual_call(receiver, name, args, wanted);
            }
            Some(Callee::Standard { path, owner, .. }) => (item_name(path), owner.as_ref()),
            Some(Callee::Precompiled { path, .. }) => (item_name(path), None),
            _ => (name.to_owned(), None),
        };
        let access = self.receiver_access(&name, owner);
        let mut place = self.receiver_place(receiver, access, wanted)?;
        // These belong to `[T]` and `str`, but take the box.
        if let Some(owner) = owner.filter(|_| name != "into_vec" && name != "into_string") {
            place = self.reach(place, owner, access)?;
        }
        let is_temporary = !receiver.is_place() && place.0.as_local().is_some();
        let receiver = Receiver { place, is_temporary, temporary_if_moved: self.operand_temporary(receiver) };
        let args = self.apart(|this| this.arguments_of(&name, args))?;
        self.resolve_method(receiver, &name, args, wanted)
    }

    /// A constant that a method borrows is promoted as if it had an `&`, so `[1, 2].iter()` may be returned.
    pub(super) fn receiver_place(
        &mut self,
        receiver: &'p syntax::Expr,
        access: Access,
        wanted: Wanted<'_>,
    ) -> Built<super::Place> {
        let may_be_kept = wanted.ty.is_some_and(|ty| self.types.borrows(ty).is_some());
        // `[0; N]` may be long, and Rust does not fill it anew for each call.
        if may_be_kept || matches!(receiver.kind, Kind::Repeat(_)) {
            self.borrowed_place(receiver, access)
        } else {
            self.place(receiver, access)
        }
    }
}
