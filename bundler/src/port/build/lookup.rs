//! Finds what a call into the library means: the user's impl of a standard trait, or else the first item that fits.

use std::sync::LazyLock;

use super::calls::{Certainty, Wanted};
use super::{Builder, Operand, Typing};
use crate::port::ir::{Constant, Expr, Op};
use crate::port::library::{self, Bindings, Item, Pattern};
use crate::port::probe::InstanceId;
use crate::port::ty::{Access, Std, Ty};

/// A reference to an iterator cannot stand for it in these, which take it by value or only describe it.
const NOT_THROUGH_REFERENCES: [&str; 6] = ["at", "each_step", "is_ascending", "is_success", "order", "partial_order"];

static BORROWED_KEY: LazyLock<Pattern> = LazyLock::new(|| Pattern::parse("&Q"));

pub enum Choice<'p> {
    /// With its parameters.
    Users(InstanceId, &'p [Ty]),
    Library(Selected),
}

pub struct Selected {
    pub item: &'static Item,
    pub bindings: Bindings,
    pub params: Vec<Ty>,
    pub result: Ty,
}

impl Choice<'_> {
    pub fn receiver(&self) -> &Ty {
        match self {
            Self::Users(_, params) => &params[0],
            Self::Library(selected) => &selected.params[0],
        }
    }
}

/// Whether the standard library has `Borrow<sought>` for the key.
pub fn is_borrowed_form(key: &Ty, sought: &Ty) -> bool {
    key == sought || key.pointee().or_else(|| key.contents()).as_ref() == Some(sought)
}

impl<'p> Builder<'p> {
    /// The user's impls of a standard trait's method for the type, among those that the program can reach.
    pub(super) fn implementations(&self, name: &str, owner: &Ty) -> impl Iterator<Item = InstanceId> + use<'p> {
        let (facts, owner) = (self.source.facts, owner.clone());
        let namesakes = facts.by_name.get(name).into_iter().flatten().copied();
        namesakes.filter(move |&id| facts.instances[id].standard_trait.is_some() && facts.instances[id].owner == owner)
    }

    /// What `&'a` stands for in the current model.
    pub(super) fn callers_access(&self) -> Access {
        match &self.frame().typing {
            Typing::Model(bindings) => bindings.access.unwrap_or(Access::Shared),
            Typing::Probes(_) => Access::Shared,
        }
    }

    /// `args` start with the receiver, if there is one.
    pub(super) fn select(
        &self,
        owner: Option<&Ty>,
        name: &str,
        args: &[Operand],
        wanted: Wanted<'_>,
    ) -> Option<Choice<'p>> {
        self.select_with(owner, name, &args.iter().map(|arg| Some(&arg.0)).collect::<Vec<_>>(), wanted)
    }

    /// `args` come after the receiver, which will be made to fit.
    pub(super) fn select_method(
        &self,
        owner: &Ty,
        name: &str,
        args: &[Operand],
        wanted: Wanted<'_>,
    ) -> Option<Choice<'p>> {
        let args: Vec<_> = [None].into_iter().chain(args.iter().map(|arg| Some(&arg.0))).collect();
        self.select_with(Some(owner), name, &args, wanted)
    }

    fn select_with(
        &self,
        owner: Option<&Ty>,
        name: &str,
        args: &[Option<&Expr>],
        wanted: Wanted<'_>,
    ) -> Option<Choice<'p>> {
        let needs_self = matches!(args.first(), Some(None));
        for is_exact in [true, false] {
            for id in owner.into_iter().flat_map(|owner| self.implementations(name, owner)) {
                let instance = &self.source.facts.instances[id];
                let fits = |(arg, ty): (&Option<&Expr>, &Ty)| {
                    arg.is_none_or(|it| it.ty == *ty || (!is_exact && self.can_coerce(&it.ty, ty)))
                };
                let has_result = wanted.ty.is_none_or(|ty| *ty == instance.result || !(wanted.is_exact() || is_exact));
                let has_shape = instance.params.len() == args.len() && (!needs_self || instance.function.takes_self());
                if has_shape && has_result && args.iter().zip(&instance.params).all(fits) {
                    return Some(Choice::Users(id, &instance.params));
                }
            }
        }
        let own = library::items(name).iter().map(|item| (item, self.callers_access()));
        let shared = if name.contains("_mut") { library::items(&name.replace("_mut", "")) } else { &[] };
        let twins = shared.iter().filter(|item| item.params.first().is_some_and(Pattern::follows_access));
        let mut candidates = own.chain(twins.map(|item| (item, Access::Mutable)));
        let fits = |(item, access): (&'static Item, Access)| {
            let has_shape = item.params.len() == args.len() && (!needs_self || item.takes_self);
            let bindings = match owner {
                Some(owner) => self.owned_by(item, owner, Some(access)),
                None => item.owner.is_none().then(Bindings::default),
            };
            self.instantiate(item, bindings.filter(|_| has_shape)?, args, wanted)
        };
        match candidates.find_map(fits) {
            None if wanted.certainty == Certainty::Coerced => {
                self.select_with(owner, name, args, Wanted { certainty: Certainty::Hint, ..wanted })
            }
            selected => selected.map(Choice::Library),
        }
    }

    /// What the item's variables stand for, if it belongs to the type. `access` is for a receiver that is `&'a self`.
    pub(super) fn owned_by(&self, item: &'static Item, owner: &Ty, access: Option<Access>) -> Option<Bindings> {
        let mut bindings = Bindings::default();
        if !item.owner.as_ref()?.unify(owner, &mut bindings) {
            return None;
        }
        bindings.types.push((Bindings::SELF, owner.clone()));
        if item.takes_self && matches!(item.params[0], Pattern::Ref(None, _)) {
            bindings.access = access.or(Some(Access::Shared));
        }
        self.bounds_hold(item, &bindings, None).then_some(bindings)
    }

    fn instantiate(
        &self,
        item: &'static Item,
        mut bindings: Bindings,
        args: &[Option<&Expr>],
        wanted: Wanted<'_>,
    ) -> Option<Selected> {
        let is_for_unused = item.has_bound("Unused");
        let learn_from_result = |bindings: &mut Bindings| {
            let mut tried = bindings.clone();
            if wanted.ty.is_some_and(|ty| item.result.unify(ty, &mut tried)) {
                *bindings = tried;
            }
        };
        if wanted.is_exact() {
            learn_from_result(&mut bindings);
        }
        for (pattern, arg) in item.params.iter().zip(args) {
            if let Some(arg) = arg.filter(|_| self.resolve(pattern, &bindings).is_none()) {
                self.learn_from(pattern, &arg.ty, &mut bindings);
            }
        }
        learn_from_result(&mut bindings);
        let params: Vec<Ty> =
            item.params.iter().map(|pattern| self.resolve(pattern, &bindings)).collect::<Option<_>>()?;
        let fits = |(arg, ty): (&Option<&Expr>, &Ty)| {
            let is_models_literal =
                |arg: &Expr| matches!(arg.op, Op::Constant(Constant::Int(..))) && self.instance().is_none();
            arg.is_none_or(|arg| self.can_coerce(&arg.ty, ty) || (is_models_literal(arg) && ty.int().is_some()))
        };
        if !args.iter().zip(&params).all(fits) || !self.bounds_hold(item, &bindings, Some((args, wanted))) {
            return None;
        }
        let result = self.resolve(&item.result, &bindings)?;
        let is_wrong = wanted.is_exact() && !is_for_unused && wanted.ty.is_some_and(|ty| *ty != result);
        (!is_wrong).then_some(Selected { item, bindings, params, result })
    }

    /// A reference also matches by what it dereferences to. `&Q` prefers what can stand for the owner's key, or for the
    /// owner, since rustc coerces an argument to that.
    fn learn_from(&self, pattern: &Pattern, ty: &Ty, bindings: &mut Bindings) {
        let mut candidates = vec![ty.clone()];
        if let (Pattern::Ref(wanted, _), Ty::Ref(access, target)) = (pattern, ty) {
            let access = wanted.or(bindings.access).unwrap_or(*access);
            candidates = self.autoderef_types(target).into_iter().map(|target| target.borrowed(access)).collect();
            if let Some(owner) = bindings.get(Bindings::SELF).filter(|_| *pattern == *BORROWED_KEY) {
                let key = if owner.is_map() || owner.is_set() { owner.argument(0) } else { owner.clone() };
                candidates.sort_by_key(|candidate| !is_borrowed_form(&key, &candidate.argument(0)));
            }
        }
        for candidate in candidates {
            let mut tried = bindings.clone();
            if pattern.unify(&candidate, &mut tried) {
                *bindings = tried;
                return;
            }
        }
    }

    /// Whether the library has an item of the name for exactly the type.
    pub(super) fn has_item(&self, ty: &Ty, name: &str) -> bool {
        library::items(name).iter().any(|item| self.owned_by(item, ty, None).is_some())
    }

    pub(super) fn has(&self, ty: &Ty, name: &'static str) -> bool {
        let key = (ty.clone(), name);
        if let Some(&known) = self.has_method.borrow().get(&key) {
            return known;
        }
        let steps = if NOT_THROUGH_REFERENCES.contains(&name) { vec![ty.clone()] } else { self.autoderef_types(ty) };
        // A type that only dereferences to an iterator is not one.
        let end = steps.iter().position(|ty| ty.is_users() || ty.is(Std::Rc)).map_or(steps.len(), |index| index + 1);
        let found =
            steps[..end].iter().any(|ty| self.implementations(name, ty).next().is_some() || self.has_item(ty, name));
        self.has_method.borrow_mut().insert(key, found);
        found
    }

    /// Of a method whose result follows from its receiver alone.
    pub(super) fn result_of(&self, ty: &Ty, name: &str) -> Option<Ty> {
        self.autoderef_types(ty).iter().find_map(|ty| {
            let users = self.implementations(name, ty).next().map(|id| self.source.facts.instances[id].result.clone());
            users.or_else(|| self.result_for(ty, name))
        })
    }

    /// The same, of the library's item for exactly the type.
    pub(super) fn result_for(&self, ty: &Ty, name: &str) -> Option<Ty> {
        library::items(name).iter().find_map(|item| self.resolve(&item.result, &self.owned_by(item, ty, None)?))
    }
}
