//! Resolves a call of a standard library function to the user's impl of a standard trait, or else to the first library
//! item whose types match and whose bounds hold.

use std::sync::LazyLock;

use super::expectation::{Certainty, Expectation};
use super::{IrBuilder, Operand, Typing};
use crate::port::ir::{Constant, Expr, Op};
use crate::port::library::{self, LibraryItem, TypeBindings, TypePattern};
use crate::port::probe::InstanceId;
use crate::port::ty::{Access, Std, Ty};

/// The methods that `has_method` looks for only on the type itself, never behind a reference. Each is internal to the
/// models and describes that very type: a reference to an iterator that has `at`, say, has no random access itself.
const NOT_THROUGH_REFERENCES: [&str; 6] = ["at", "each_step", "is_ascending", "is_success", "order", "partial_order"];

static BORROWED_KEY: LazyLock<TypePattern> = LazyLock::new(|| TypePattern::parse("&Q"));

pub enum ResolvedCallee<'p> {
    /// The user's impl of a standard trait's method, with its parameter types.
    Users(InstanceId, &'p [Ty]),
    Library(SelectedItem),
}

/// A library item with its type variables bound for one call.
pub struct SelectedItem {
    pub item: &'static LibraryItem,
    pub bindings: TypeBindings,
    pub params: Vec<Ty>,
    pub result: Ty,
}

impl ResolvedCallee<'_> {
    pub fn receiver(&self) -> &Ty {
        match self {
            Self::Users(_, params) => &params[0],
            Self::Library(selected) => &selected.params[0],
        }
    }
}

/// Whether the standard library implements `Borrow<sought>` for `key`, as it does `Borrow<str>` for `String`.
pub fn is_borrowed_form(key: &Ty, sought: &Ty) -> bool {
    key == sought || key.pointee().or_else(|| key.contents()).as_ref() == Some(sought)
}

impl<'p> IrBuilder<'p> {
    /// Returns the user's implementations of a standard trait's method for the type. Only those that rustc compiled,
    /// because the program can reach them, are listed.
    pub(super) fn implementations(&self, name: &str, owner: &Ty) -> impl Iterator<Item = InstanceId> + use<'p> {
        let (facts, owner) = (self.source.facts, owner.clone());
        let namesakes = facts.by_name.get(name).into_iter().flatten().copied();
        namesakes.filter(move |&id| facts.instances[id].standard_trait.is_some() && facts.instances[id].owner == owner)
    }

    /// Returns whether the model being inlined was called with a shared or a mutable reference. In a model's signature,
    /// `&'a` stands for whichever the caller has.
    pub(super) fn callers_access(&self) -> Access {
        match &self.frame().typing {
            Typing::Model(bindings) => bindings.access.unwrap_or(Access::Shared),
            Typing::Probes(_) => Access::Shared,
        }
    }

    /// Finds the callee of `owner::name(args)`, or of a free function if there is no owner. `args` start with the
    /// receiver, if there is one.
    pub(super) fn select(
        &self,
        owner: Option<&Ty>,
        name: &str,
        args: &[Operand],
        expected: Expectation<'_>,
    ) -> Option<ResolvedCallee<'p>> {
        self.select_with(owner, name, &args.iter().map(|arg| Some(&arg.0)).collect::<Vec<_>>(), expected)
    }

    /// Finds a method of `owner`. `args` leave out the receiver, which the caller adjusts to fit afterwards.
    pub(super) fn select_method(
        &self,
        owner: &Ty,
        name: &str,
        args: &[Operand],
        expected: Expectation<'_>,
    ) -> Option<ResolvedCallee<'p>> {
        let args: Vec<_> = [None].into_iter().chain(args.iter().map(|arg| Some(&arg.0))).collect();
        self.select_with(Some(owner), name, &args, expected)
    }

    fn select_with(
        &self,
        owner: Option<&Ty>,
        name: &str,
        args: &[Option<&Expr>],
        expected: Expectation<'_>,
    ) -> Option<ResolvedCallee<'p>> {
        let needs_self = matches!(args.first(), Some(None));
        for is_exact in [true, false] {
            for id in owner.into_iter().flat_map(|owner| self.implementations(name, owner)) {
                let instance = &self.source.facts.instances[id];
                let fits = |(arg, ty): (&Option<&Expr>, &Ty)| {
                    arg.is_none_or(|it| it.ty == *ty || (!is_exact && self.can_coerce(&it.ty, ty)))
                };
                let has_result =
                    expected.ty.is_none_or(|ty| *ty == instance.result || !(expected.is_exact() || is_exact));
                let has_shape = instance.params.len() == args.len() && (!needs_self || instance.function.takes_self());
                if has_shape && has_result && args.iter().zip(&instance.params).all(fits) {
                    return Some(ResolvedCallee::Users(id, &instance.params));
                }
            }
        }
        let own = library::items(name).iter().map(|item| (item, self.callers_access()));
        let shared = if name.contains("_mut") { library::items(&name.replace("_mut", "")) } else { &[] };
        let twins = shared.iter().filter(|item| item.params.first().is_some_and(TypePattern::follows_access));
        let mut candidates = own.chain(twins.map(|item| (item, Access::Mutable)));
        let fits = |(item, access): (&'static LibraryItem, Access)| {
            let has_shape = item.params.len() == args.len() && (!needs_self || item.takes_self);
            let bindings = match owner {
                Some(owner) => self.match_owner(item, owner, Some(access)),
                None => item.owner.is_none().then(TypeBindings::default),
            };
            self.instantiate(item, bindings.filter(|_| has_shape)?, args, expected)
        };
        match candidates.find_map(fits) {
            None if expected.certainty == Certainty::Coerced => {
                self.select_with(owner, name, args, Expectation { certainty: Certainty::Hint, ..expected })
            }
            selected => selected.map(ResolvedCallee::Library),
        }
    }

    /// Binds a library item's type variables from `owner`, or returns `None` if the item does not belong to that type.
    /// A receiver declared as `&'a self` may be either `&` or `&mut`, and `access` says which.
    pub(super) fn match_owner(
        &self,
        item: &'static LibraryItem,
        owner: &Ty,
        access: Option<Access>,
    ) -> Option<TypeBindings> {
        let mut bindings = TypeBindings::default();
        if !item.owner.as_ref()?.unify(owner, &mut bindings) {
            return None;
        }
        bindings.types.push((TypeBindings::SELF, owner.clone()));
        if item.takes_self && matches!(item.params[0], TypePattern::Ref(None, _)) {
            bindings.access = access.or(Some(Access::Shared));
        }
        self.bounds_hold(item, &bindings, None).then_some(bindings)
    }

    /// Infers an item's remaining type variables from the arguments and the expected result. Returns `None` if the item
    /// does not fit the call.
    fn instantiate(
        &self,
        item: &'static LibraryItem,
        mut bindings: TypeBindings,
        args: &[Option<&Expr>],
        expected: Expectation<'_>,
    ) -> Option<SelectedItem> {
        let is_for_unused = item.has_bound("Unused");
        let infer_from_result = |bindings: &mut TypeBindings| {
            let mut trial = bindings.clone();
            if expected.ty.is_some_and(|ty| item.result.unify(ty, &mut trial)) {
                *bindings = trial;
            }
        };
        if expected.is_exact() {
            infer_from_result(&mut bindings);
        }
        for (pattern, arg) in item.params.iter().zip(args) {
            if let Some(arg) = arg.filter(|_| self.resolve(pattern, &bindings).is_none()) {
                self.infer_from_argument(pattern, &arg.ty, &mut bindings);
            }
        }
        infer_from_result(&mut bindings);
        let params: Vec<Ty> =
            item.params.iter().map(|pattern| self.resolve(pattern, &bindings)).collect::<Option<_>>()?;
        let fits = |(arg, ty): (&Option<&Expr>, &Ty)| {
            let is_models_literal = |arg: &Expr| matches!(arg.op, Op::Constant(Constant::Int(..))) && self.in_model();
            arg.is_none_or(|arg| self.can_coerce(&arg.ty, ty) || (is_models_literal(arg) && ty.int().is_some()))
        };
        if !args.iter().zip(&params).all(fits) || !self.bounds_hold(item, &bindings, Some((args, expected))) {
            return None;
        }
        let result = self.resolve(&item.result, &bindings)?;
        let is_wrong = expected.is_exact() && !is_for_unused && expected.ty.is_some_and(|ty| *ty != result);
        (!is_wrong).then_some(SelectedItem { item, bindings, params, result })
    }

    /// Binds the type variables in a parameter's pattern from the argument's type. A reference may also match through
    /// its autoderef steps. A parameter declared as `&Q` is a key to look up, as in `HashMap::get`. It prefers the step
    /// that is a borrowed form of the owner's key, or of the owner itself, since rustc coerces the argument to that.
    fn infer_from_argument(&self, pattern: &TypePattern, ty: &Ty, bindings: &mut TypeBindings) {
        let mut candidates = vec![ty.clone()];
        if let (TypePattern::Ref(declared, _), Ty::Ref(access, target)) = (pattern, ty) {
            let access = declared.or(bindings.access).unwrap_or(*access);
            candidates = self.autoderef_types(target).into_iter().map(|target| target.borrowed(access)).collect();
            if let Some(owner) = bindings.get(TypeBindings::SELF).filter(|_| *pattern == *BORROWED_KEY) {
                let key = if owner.is_map() || owner.is_set() { owner.argument(0) } else { owner.clone() };
                candidates.sort_by_key(|candidate| !is_borrowed_form(&key, &candidate.argument(0)));
            }
        }
        for candidate in candidates {
            let mut trial = bindings.clone();
            if pattern.unify(&candidate, &mut trial) {
                *bindings = trial;
                return;
            }
        }
    }

    /// Whether the library has an item of this name for the type itself, without dereferencing it.
    pub(super) fn has_item(&self, ty: &Ty, name: &str) -> bool {
        library::items(name).iter().any(|item| self.match_owner(item, ty, None).is_some())
    }

    /// Whether the type, or a type that it dereferences to, has a method of this name in the library or in a user's
    /// impl of a standard trait.
    pub(super) fn has_method(&self, ty: &Ty, name: &'static str) -> bool {
        let key = (ty.clone(), name);
        if let Some(&known) = self.has_method_cache.borrow().get(&key) {
            return known;
        }
        let steps = if NOT_THROUGH_REFERENCES.contains(&name) { vec![ty.clone()] } else { self.autoderef_types(ty) };
        // Callers mostly ask whether the type is an iterator. A user's type or an `Rc` that only dereferences to an
        // iterator is not one, so the search stops there.
        let end = steps.iter().position(|ty| ty.is_users() || ty.is(Std::Rc)).map_or(steps.len(), |index| index + 1);
        let found =
            steps[..end].iter().any(|ty| self.implementations(name, ty).next().is_some() || self.has_item(ty, name));
        self.has_method_cache.borrow_mut().insert(key, found);
        found
    }

    /// Returns the result type of a method, such as `next`, whose result depends only on its receiver's type. The
    /// receiver is dereferenced as needed.
    pub(super) fn result_of(&self, ty: &Ty, name: &str) -> Option<Ty> {
        self.autoderef_types(ty).iter().find_map(|ty| {
            let users = self.implementations(name, ty).next().map(|id| self.source.facts.instances[id].result.clone());
            users.or_else(|| self.result_for(ty, name))
        })
    }

    /// Returns the result type of the library's item of this name for the type itself, without dereferencing it.
    pub(super) fn result_for(&self, ty: &Ty, name: &str) -> Option<Ty> {
        library::items(name).iter().find_map(|item| self.resolve(&item.result, &self.match_owner(item, ty, None)?))
    }
}
