//! Iterators. A chain of them is kept as a plan, and becomes one loop where it is consumed.

mod adaptors;
mod collect;
mod comparison;
mod consumers;
mod counted;
mod loops;
mod objects;
mod reversal;
mod searches;
mod slices;
mod sources;
mod steps;
mod text;

use std::rc::Rc;

use super::value::Maybe;
use super::{Form, Lowered, Lowerer, Value, refuse};
use crate::port::code::{Expr, Holding, Label, Role, Stmt, Var, VarId};
use crate::port::syntax::{Binding, Id};
use crate::port::ty::{Access, Ty};
use counted::{Container, Counted};
use steps::Steps;

/// The methods that take `&mut self`.
pub const ADVANCING: [&str; 18] = [
    "next",
    "next_back",
    "nth",
    "nth_back",
    "peek",
    "peek_mut",
    "next_if",
    "next_if_eq",
    "by_ref",
    "any",
    "all",
    "find",
    "rfind",
    "find_map",
    "position",
    "rposition",
    "try_fold",
    "try_for_each",
];

/// A range has `PartialEq`'s methods too, which mean something else.
pub const ITERATOR_COMPARISONS: [&str; 7] =
    ["Iterator::eq", "Iterator::ne", "Iterator::lt", "Iterator::le", "Iterator::gt", "Iterator::ge", "Iterator::cmp"];

#[derive(Clone)]
pub struct Plan<'p> {
    item: Ty,
    kind: Kind<'p>,
    /// What changes as it advances.
    slots: Vec<Slot>,
    progress: Progress,
    /// The containers and the captured variables that were moved into it.
    owned: Vec<VarId>,
    /// Whether advancing it changes those.
    changes_owned: bool,
    /// The user's variables that have held it.
    names: Vec<Id>,
}

#[derive(Clone, Copy, PartialEq)]
enum Progress {
    /// Its slots hold their first values, and it can still be rearranged.
    Fresh,
    /// Its slots are variables.
    Started,
    /// They are somebody else's.
    Lent,
}

#[derive(Clone)]
struct Slot {
    /// What its variable is like.
    model: Var,
    code: Expr,
}

#[derive(Clone)]
enum Kind<'p> {
    // These four are only ever fresh. Starting one makes it a source.
    Container(Container<'p>),
    Counted(Box<Counted<'p>>),
    Steps(Box<Steps<'p>>),
    Single(Box<Maybe<'p>>),
    Source(Source<'p>),
    Stage(Box<Plan<'p>>, Stage<'p>),
    Zip(Box<[Plan<'p>; 2]>),
    Chain(Box<[Plan<'p>; 2]>),
    Flatten(Box<Plan<'p>>),
}

/// Gives an item, from the code of the slots.
type Step<'p> = Rc<dyn Fn(&mut Lowerer<'p>, &[Expr]) -> Lowered<Maybe<'p>> + 'p>;
type Conversion<'p> = Rc<dyn Fn(&mut Lowerer<'p>, Value<'p>) -> Lowered<Value<'p>> + 'p>;
/// A conversion that has a label to drop the item by.
type Sifting<'p> = Rc<dyn Fn(&mut Lowerer<'p>, Value<'p>, Round<'_>) -> Lowered<Value<'p>> + 'p>;
/// Counts the items that are left, from the code of the slots.
type Measure<'p> = Rc<dyn Fn(&[Expr]) -> Expr + 'p>;
/// It must use or discard the item before it emits anything else. The label ends the round.
pub type Body<'b, 'p> = dyn FnMut(&mut Lowerer<'p>, Value<'p>, Label) -> Lowered<()> + 'b;

#[derive(Clone)]
struct Source<'p> {
    front: Step<'p>,
    back: Option<Step<'p>>,
    /// Whether a copy of its slots can be advanced with no other effect.
    is_pure: bool,
    /// The next item, left where it is.
    peek: Option<Step<'p>>,
    length: Option<Measure<'p>>,
}

#[derive(Clone)]
enum Stage<'p> {
    Map(Conversion<'p>),
    Sift(Sifting<'p>, Sieve),
}

#[derive(Clone, Copy, PartialEq)]
enum Sieve {
    /// It looks at each item alone.
    Stateless,
    Stateful,
    /// The first slot counts the items that may still be taken.
    Limited,
    /// The first slot says whether it has not yet ended.
    Ending,
}

#[derive(Clone, Copy)]
struct Round<'r> {
    slots: &'r [Expr],
    next: Label,
    end: Label,
}

impl<'p> Source<'p> {
    fn new(front: impl Fn(&mut Lowerer<'p>, &[Expr]) -> Lowered<Maybe<'p>> + 'p) -> Self {
        Self { front: Rc::new(front), back: None, is_pure: false, peek: None, length: None }
    }
}

impl Slot {
    /// Of a type that Rust has no name for.
    fn of_cpp(name: &str, ty: &str, code: Expr) -> Self {
        let borrows = (ty == "auto").then_some(Access::Mutable);
        Self { model: Var { name: name.into(), ty: ty.into(), borrows, ..Var::default() }, code }
    }

    fn size(name: &str, code: Expr) -> Self {
        Self::of_cpp(name, "size_t", code)
    }

    /// It starts as `true`.
    fn flag(name: &str) -> Self {
        Self::of_cpp(name, "bool", Expr::literal(true))
    }
}

impl<'p> Plan<'p> {
    fn new(item: Ty, kind: Kind<'p>, slots: impl Into<Vec<Slot>>) -> Self {
        let slots = slots.into();
        let owned = Vec::new();
        let names = Vec::new();
        Self { item, kind, slots, progress: Progress::Fresh, owned, changes_owned: false, names }
    }

    fn empty(item: Ty) -> Self {
        Self::new(item, Kind::Single(Box::new(Maybe::none())), [])
    }

    /// The same plan by another way.
    fn becoming(self, item: Ty, kind: Kind<'p>) -> Self {
        Self { item, kind, ..self }
    }

    pub fn into_value(self) -> Value<'p> {
        Value::new(Ty::Iterator(self.item.clone().into()), Form::Plan(Box::new(self)))
    }

    fn slot_codes(&self) -> Vec<Expr> {
        self.slots.iter().map(|slot| slot.code.clone()).collect()
    }

    fn inner(&self) -> &[Self] {
        match &self.kind {
            Kind::Stage(inner, _) | Kind::Flatten(inner) => std::slice::from_ref(inner),
            Kind::Zip(both) | Kind::Chain(both) => &**both,
            _ => &[],
        }
    }

    fn inner_mut(&mut self) -> &mut [Self] {
        match &mut self.kind {
            Kind::Stage(inner, _) | Kind::Flatten(inner) => std::slice::from_mut(inner),
            Kind::Zip(both) | Kind::Chain(both) => &mut **both,
            _ => &mut [],
        }
    }

    /// Those that are its own.
    pub fn variables(&self) -> Vec<VarId> {
        if self.progress == Progress::Lent {
            return Vec::new();
        }
        let slots = self.slots.iter().filter(|_| self.progress == Progress::Started).filter_map(|slot| slot.code.var());
        slots.chain(self.owned.iter().copied()).chain(self.inner().iter().flat_map(Self::variables)).collect()
    }
}

impl<'p> Lowerer<'p> {
    fn slot(&mut self, name: &str, value: Value<'p>) -> Lowered<Slot> {
        let var = self.variable(name, Role::State, &value.ty)?;
        Ok(Slot { model: self.vars[var].clone(), code: self.stored(value)? })
    }

    /// Gives each of its own slots a new variable.
    fn declare_slots(&mut self, plan: &mut Plan<'p>) {
        for slot in &mut plan.slots {
            let var = self.vars.0.push(Var { role: Role::State, is_mutable: true, ..slot.model.clone() });
            self.emit(Stmt::Declare(var, Some(std::mem::replace(&mut slot.code, var.into()))));
        }
        plan.progress = Progress::Started;
    }

    /// Fit to be advanced a little at a time.
    fn started(&mut self, plan: Plan<'p>) -> Lowered<Plan<'p>> {
        if plan.progress != Progress::Fresh {
            return Ok(plan);
        }
        let mut plan = self.resumable(plan)?;
        for inner in plan.inner_mut() {
            *inner = self.started(inner.clone())?;
        }
        self.declare_slots(&mut plan);
        Ok(plan)
    }

    pub(super) fn lent(&mut self, plan: Plan<'p>) -> Lowered<Plan<'p>> {
        Ok(Plan { progress: Progress::Lent, ..self.started(plan)? })
    }

    /// A clone.
    pub(super) fn forked(&mut self, mut plan: Plan<'p>) -> Lowered<Plan<'p>> {
        if plan.changes_owned {
            return refuse(
                "a clone of an iterator that owns its items or has state of its own",
                "collect it, and use `iter()`",
            );
        }
        for inner in plan.inner_mut() {
            *inner = self.forked(inner.clone())?;
        }
        if plan.progress != Progress::Fresh {
            self.declare_slots(&mut plan);
        }
        Ok(Plan { names: Vec::new(), owned: Vec::new(), ..plan })
    }

    pub(super) fn named_plan(&mut self, binding: &Binding, value: Value<'p>) -> Lowered<Value<'p>> {
        let Form::Plan(mut plan) = value.form else { return Ok(value) };
        if binding.is_mutable {
            *plan = self.started(*plan)?;
            if let [only] = plan.variables()[..] {
                self.vars[only].name = binding.name.clone();
            }
        }
        plan.names.push(binding.id);
        Ok(Value::new(value.ty, Form::Plan(plan)))
    }

    /// Starts the translation again, with an object for each variable that has held the plan.
    pub(super) fn needs_object(&mut self, plan: &Plan<'p>) -> Lowered<()> {
        self.lessons.streams.extend(&plan.names);
        refuse("this use of an iterator", "collect it into a `Vec`")
    }

    /// A function that a plan calls.
    fn hold(&mut self, function: Value<'p>, plan: &mut Plan<'p>) -> Lowered<Value<'p>> {
        let (function, owned) = self.held(function)?;
        let has_state = |&var: &VarId| self.vars[var].role == Role::State && self.vars[var].holding == Holding::Small;
        plan.changes_owned |= owned.iter().any(has_state);
        plan.owned.extend(owned);
        Ok(function)
    }

    /// `None` if iterators have no such method. The receiver comes first.
    pub(super) fn iterator_method(
        &mut self,
        name: &str,
        mut args: Vec<Value<'p>>,
        result: &Ty,
    ) -> Lowered<Option<Value<'p>>> {
        let mut receiver = args.remove(0);
        if receiver.is_place && ADVANCING.contains(&name) {
            receiver = self.borrowed(receiver, Access::Mutable)?;
        }
        if name == "by_ref" {
            return if let Ty::Ref(..) = receiver.ty {
                Ok(Some(receiver))
            } else {
                self.borrowed(receiver, Access::Mutable).map(Some)
            };
        }
        let plan = self.plan_of(receiver)?;
        match result {
            Ty::Iterator(item) if name != "fold" => self.adapted(name, plan, args, item),
            _ if name == "into_iter" => Ok(Some(plan.into_value())),
            _ => self.consumed(name, plan, args, result),
        }
    }
}
