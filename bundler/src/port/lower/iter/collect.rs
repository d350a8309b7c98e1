//! Fills containers from plans.

use super::{Kind, Plan};
use crate::port::code::{Expr, Op, quote};
use crate::port::lower::value::Maybe;
use crate::port::lower::{Lowered, Lowerer, Value, refuse};
use crate::port::ty::{Access, Std, Ty};

impl<'p> Plan<'p> {
    /// The code of a container, if the items are just its elements, and are of the type.
    fn verbatim(&self, element: &Ty) -> Option<&Expr> {
        let Kind::Container(container) = &self.kind else { return None };
        let is_same = container.element == *element
            || (container.element.clone().shared() == *element && element.peeled().is_scalar());
        (container.is_verbatim && is_same && !self.changes_owned).then_some(&container.items)
    }
}

impl<'p> Lowerer<'p> {
    pub fn collected(&mut self, plan: Plan<'p>, ty: &Ty) -> Lowered<Value<'p>> {
        let iterator = Ty::Iterator(plan.item.clone().into());
        if let Some(instance) =
            self.implementation("FromIterator", "from_iter", |it| it.owner == *ty && it.params[0] == iterator)
        {
            return self.call_instance(instance, vec![plan.into_value()]);
        }
        if let Some(items) = self.copyable_into(&plan, ty) {
            return Ok(Value::of(ty.clone(), Expr::new(Op::Construct(self.spell(ty)?), items.ends())));
        }
        if !ty.is_maybe() {
            let empty = self.default_of(ty)?;
            return self.accumulated("", empty, plan, |this, target, item, _| this.add_item(target, item));
        }
        let empty = self.default_of(&ty.argument(0))?;
        self.until_failure(plan, empty, ty, Self::add_item)
    }

    /// Adds what each `Option` or `Result` holds to `initial`, or else gives the first failure.
    pub(super) fn until_failure(
        &mut self,
        plan: Plan<'p>,
        initial: Value<'p>,
        ty: &Ty,
        add: impl Fn(&mut Self, Value<'p>, Value<'p>) -> Lowered<()>,
    ) -> Lowered<Value<'p>> {
        self.accumulated("", Maybe::some(initial).typed(ty.clone()), plan, |this, whole, item, end| {
            let item = this.opened(item)?;
            this.only_if(item.condition.clone().negated(), |this| {
                this.assign(whole.clone(), Maybe::none().failing(item.error.clone()).typed(ty.clone()))?;
                this.jump(end)
            })?;
            let target = this.opened(whole)?.value;
            let item = this.payload(item)?;
            add(this, target, item)
        })
    }

    /// The container that `target` can be filled from by a pair of C++ iterators.
    fn copyable_into(&self, plan: &Plan<'p>, target: &Ty) -> Option<Expr> {
        let element = match target {
            Ty::Std(Std::String, _) if self.is_ascii() => Ty::Char,
            Ty::Std(Std::Vec | Std::VecDeque | Std::BinaryHeap | Std::HashSet | Std::BTreeSet, parts) => {
                parts[0].clone()
            }
            _ => return None,
        };
        plan.verbatim(&element).cloned()
    }

    pub fn extend(&mut self, target: Value<'p>, items: Value<'p>) -> Lowered<()> {
        let lent = self.borrowed(target, Access::Mutable)?;
        let target = self.pin(lent)?;
        let plan = self.plan_of(items)?;
        let target = self.referent(target)?;
        if let Some(items) = self.copyable_into(&plan, &target.ty).filter(|_| !target.ty.is(Std::BinaryHeap)) {
            let template = if target.ty.is_set() {
                "%0.insert($1.begin(), $1.end())"
            } else {
                "%0.insert($0.end(), $1.begin(), $1.end())"
            };
            let target = self.read(target)?;
            self.run(quote(template, &[&target, &items]));
            return Ok(());
        }
        self.each(plan, &mut |this, item, _| this.add_item(target.clone(), item))
    }

    pub fn add_item(&mut self, target: Value<'p>, item: Value<'p>) -> Lowered<()> {
        let (method, args) = match &target.ty {
            ty if ty.is_erased() => return self.discard(item),
            Ty::Tuple(parts) if parts.len() == 2 => {
                for (target, item) in self.halves(target)?.into_iter().zip(self.halves(item)?) {
                    self.add_item(target, item)?;
                }
                return Ok(());
            }
            Ty::Std(Std::String, _) => {
                let shown = self.shown(item, &Default::default(), &[])?;
                return self.write(target, vec![shown]);
            }
            Ty::Std(Std::Vec | Std::BinaryHeap, _) => ("push", vec![item]),
            Ty::Std(Std::VecDeque, _) => ("push_back", vec![item]),
            ty if ty.is_set() => ("insert", vec![item]),
            ty if ty.is_map() => ("insert", self.halves(item)?.into()),
            ty => return refuse(format!("collecting into `{ty}`"), "collect into a `Vec`"),
        };
        let result = if target.ty.is_set() { Ty::Bool } else { Ty::unit() };
        let mut all = vec![target.clone()];
        for (arg, ty) in args.into_iter().zip(target.ty.parts()) {
            // `extend` also takes references to what can be copied.
            all.push(if arg.ty == ty.clone().shared() { self.copy_of_referent(arg)? } else { arg });
        }
        let done = self.standard_method(method, all, &result)?;
        self.discard(done)
    }

    pub(super) fn partitioned(&mut self, plan: Plan<'p>, test: &Value<'p>, result: &Ty) -> Lowered<Value<'p>> {
        let empty = self.default_of(result)?;
        self.accumulated("sides", empty, plan, |this, sides, item, _| {
            let [yes, no] = this.halves(sides)?;
            let (item, verdict) = this.tested(test, item)?;
            this.branch(verdict, |this| this.add_item(yes, item.clone()), |this| this.add_item(no, item.clone()))
        })
    }
}
