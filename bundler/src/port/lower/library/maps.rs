//! The methods of maps and sets that no table can hold.

use std::rc::Rc;

use super::Call;
use crate::port::code::{Expr, Head, Op, Role, Stmt, Var, quote};
use crate::port::lower::derives::Ability;
use crate::port::lower::iter::Plan;
use crate::port::lower::{Form, Lowered, Lowerer, Value, refuse};
use crate::port::ty::{Access, Std, Ty};

impl<'p> Lowerer<'p> {
    /// What Rust looks up by a borrowed form of the key, C++ looks up by a key.
    pub fn key(&mut self, key: Value<'p>, ty: &Ty) -> Lowered<Expr> {
        if let Ty::Ref(..) = ty {
            let key = self.adjusted(key, ty)?;
            return self.stored(key);
        }
        let key = if ty.is(Std::Box) { self.referent(key)? } else { self.peeled(key)? };
        let Some(Expr { op: Op::Whole(_) | Op::Implicit(_), args }) = key.code().filter(|_| key.ty.is_unsized()) else {
            let key = if key.ty == *ty {
                key
            } else {
                let lent = self.borrowed(key, Access::Shared)?;
                self.converted(lent, ty)?
            };
            return self.read(key).map(|code| if ty.is_scalar() { code.loosened() } else { code });
        };
        // A view of all of an owner is that owner.
        match args[0].var().filter(|&var| self.vars[var].is_container()) {
            Some(owner) if !self.vars[owner].ty.contains("array") && !self.vars[owner].ty.contains("auto") => {
                Ok(owner.into())
            }
            _ if args[0].is_literal() => Ok(args[0].clone()),
            _ => {
                let lent = self.borrowed(key, Access::Shared)?;
                let owned = self.converted(lent, ty)?;
                self.read(owned)
            }
        }
    }

    pub(super) fn map_method(&mut self, call: &Call<'_, 'p>) -> Lowered<Option<Value<'p>>> {
        let map = call.receiver();
        let argument = call.arg(1);
        if let Form::Entry(entry) = &map.form {
            return self.entry_method(entry, call);
        }
        let plan = match call.name {
            "entry" => {
                let key = self.coerced(argument, &map.ty.argument(0))?;
                return self.entry_of(map, key).map(Some);
            }
            "first_entry" | "last_entry" => {
                let map = self.repeatable(map)?;
                let items = self.read(map.clone())?;
                let template = if call.name == "first_entry" { "$0.begin()->first" } else { "$0.rbegin()->first" };
                let key = self.copied(self.loaded(quote(template, &[&items]), &map.ty.argument(0)))?;
                let maybe = self.maybe_after(quote("!$0.empty()", &[&items]), |this| this.entry_of(map, key))?;
                return Ok(Some(maybe.typed(call.result.clone())));
            }
            "extend" => return self.extend(map, argument).map(|()| Some(Value::unit())),
            "retain" => return self.retained(map, &argument).map(|()| Some(Value::unit())),
            "keys" | "values" | "values_mut" | "into_keys" | "into_values" => {
                let whole = if call.name.starts_with("into") { map } else { self.borrowed(map, call.access())? };
                let index = usize::from(call.name.contains("values"));
                let half = Rc::new(move |this: &mut Self, pair| this.halves(pair).map(|halves| halves[index].clone()));
                self.plan_of(whole)?.converted(call.result.argument(0), half)
            }
            "drain" => {
                let all = self.emptied(map)?;
                self.plan_of(all)?
            }
            "range" | "range_mut" => {
                let lent = self.borrowed(map, call.access())?;
                self.key_range(lent, argument)?
            }
            "union" | "intersection" | "difference" | "symmetric_difference" => {
                let first = self.borrowed(map, Access::Shared)?;
                self.set_plan(call.name, first, argument)?
            }
            _ => return Ok(None),
        };
        Ok(Some(plan.into_value()))
    }

    fn retained(&mut self, map: Value<'p>, test: &Value<'p>) -> Lowered<()> {
        let ty = map.ty.clone();
        let items = self.repeatable_code(map)?;
        let (test, _) = self.held(test.clone())?;
        let model = Var { name: "it".into(), ty: "auto".into(), role: Role::State, is_mutable: true, ..Var::default() };
        let counter = self.vars.0.push(Var { borrows: Some(Access::Mutable), ..model });
        let at = |template: &str| quote(template, &[&items, &counter.into()]);
        self.repeat(
            Head::For { counter, start: at("$0.begin()"), condition: at("$1 != $0.end()"), step: None },
            |this, _| {
                let parts: &[_] = if ty.is_map() {
                    &[("$1->first", Access::Shared), ("$1->second", Access::Mutable)]
                } else {
                    &[("*$1", Access::Shared)]
                };
                let lend = |(&(template, access), ty): (&(&str, Access), &Ty)| {
                    this.borrowed(this.loaded(at(template), ty), access)
                };
                let args = parts.iter().zip(ty.parts()).map(lend).collect::<Lowered<_>>()?;
                let is_kept = this.verdict(&test, args)?;
                this.emit(Stmt::If(is_kept, vec![Stmt::Expr(at("++$1"))], vec![Stmt::Expr(at("$1 = %0.erase($1)"))]));
                Ok(())
            },
        )
    }

    /// `&a | &b` and its like.
    pub fn set_operation(&mut self, operator: &str, left: Value<'p>, right: Value<'p>) -> Lowered<Value<'p>> {
        let names = [("|", "union"), ("&", "intersection"), ("-", "difference"), ("^", "symmetric_difference")];
        let Some((_, name)) = names.into_iter().find(|(own, _)| *own == operator) else {
            return refuse("this operator", "call a method");
        };
        let ty = left.ty.peeled().clone();
        let plan = self.set_plan(name, left, right)?;
        self.collected(plan, &ty)
    }

    /// A helper finds the elements, so that they come in order if the sets have one.
    fn set_plan(&mut self, name: &str, first: Value<'p>, second: Value<'p>) -> Lowered<Plan<'p>> {
        let is_ordered = first.ty.peeled().is(Std::BTreeSet);
        let element = first.ty.peeled().argument(0);
        let found = element.clone().shared().inside(Std::Vec);
        let item = self.spell_element(&element.shared())?;
        let sets =
            [self.peeled(first).and_then(|it| self.read(it))?, self.peeled(second).and_then(|it| self.read(it))?];
        let var = self.state("", Value::of(found.clone(), Expr::call(format!("{name}_of<{item}>"), sets)))?;
        if is_ordered {
            self.require(&found.argument(0), Ability::Order)?;
            self.run(quote("sort(%0.begin(), $0.end())", &[&var.into()]));
        }
        let found = self.result(var, &found);
        self.plan_of(found)
    }
}
