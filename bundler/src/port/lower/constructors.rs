//! Makes structs, variants, arrays and vectors.

use super::records::{Encoding, Layout, Variant};
use super::value::Maybe;
use super::{Form, Lowered, Lowerer, Value, refuse};
use crate::port::code::{Definition, Expr, Function, Op, Receiver, Role};
use crate::port::syntax;
use crate::port::ty::{Access, Std, Ty};

impl<'p> Lowerer<'p> {
    /// The variant or the struct `name` of the type, from its fields in order.
    pub(super) fn constructed(&mut self, name: &str, mut fields: Vec<Value<'p>>, ty: &Ty) -> Lowered<Value<'p>> {
        let name = self.program.original_name(name);
        let mut only = |this: &mut Self, index: usize| this.coerced(fields.remove(0), &ty.argument(index));
        match (ty, name) {
            (Ty::Std(Std::Option, _), "None") => Ok(Maybe::none().typed(ty.clone())),
            (Ty::Std(..), "Some" | "Ok") => Ok(Maybe::some(only(self, 0)?).typed(ty.clone())),
            (Ty::Std(..), "Err") => Ok(Maybe::none().failing(only(self, 1)?).typed(ty.clone())),
            (Ty::Std(Std::Reverse | Std::Wrapping, _), _) => {
                let inner = only(self, 0)?;
                self.wrapped(inner, ty)
            }
            (Ty::Std(Std::Bound, _), _) => {
                let is_included = Value::truth(Expr::literal(name == "Included"));
                Ok(Value::tuple(vec![is_included, only(self, 0)?]).typed(ty.clone()))
            }
            (Ty::Std(Std::Range, _), _) => self.braces(ty, fields).map(|code| Value::of(ty.clone(), code)),
            (Ty::User(..), _) => {
                let layout = self.layout(ty)?;
                self.instance_of(&layout, layout.variant(name)?, fields, ty).map(|code| Value::of(ty.clone(), code))
            }
            _ => {
                self.spell(ty)?;
                refuse(format!("`{name}` as a value of `{ty}`"), "use another type")
            }
        }
    }

    fn instance_of(
        &mut self,
        layout: &Layout<'p>,
        variant: &Variant,
        fields: Vec<Value<'p>>,
        ty: &Ty,
    ) -> Lowered<Expr> {
        let mut kept = Vec::new();
        for (value, field) in fields.into_iter().zip(&variant.fields) {
            let value = self.coerced(value, &field.ty)?;
            if field.ty.is_erased() { self.discard(value)? } else { kept.push(value) }
        }
        match layout.encoding {
            Encoding::Struct => self.braces(ty, kept),
            Encoding::Plain => Ok(variant.tag.clone()),
            Encoding::Tagged => {
                let maker = self.maker(layout, variant, ty)?;
                let args = kept.into_iter().map(|value| self.given(value)).collect::<Lowered<Vec<_>>>()?;
                Ok(Expr::call(format!("{}::{maker}", layout.name), args))
            }
        }
    }

    fn maker(&mut self, layout: &Layout<'p>, variant: &Variant, ty: &Ty) -> Lowered<String> {
        let key = (ty.clone(), variant.name.clone());
        if let Some(known) = self.derived.makers.get(&key) {
            return Ok(known.clone());
        }
        let name = self.member_name(layout, &variant.name);
        self.derived.makers.insert(key, name.clone());
        let own: Vec<_> =
            variant.fields.iter().filter(|it| !it.ty.is_erased()).map(|it| (&*it.member, it.ty.clone())).collect();
        let head = Function { name: name.clone(), receiver: Receiver::Static, ..Function::default() };
        let method = self.synthesized(head, &own, ty, |this, mut args| {
            let mut parts = vec![variant.tag.clone()];
            for field in layout.fields() {
                let is_own = own.iter().any(|(member, _)| *member == field.member);
                parts.push(if is_own {
                    this.stored(args.remove(0))?
                } else {
                    Expr::new(Op::Braces(String::new()), [])
                });
            }
            Ok(Value::of(ty.clone(), Expr::new(Op::Braces(layout.name.clone()), parts)))
        })?;
        self.add_method(layout, method);
        Ok(name)
    }

    pub(super) fn struct_literal(
        &mut self,
        name: &str,
        written: &'p [(String, syntax::Expr)],
        rest: Option<&'p syntax::Expr>,
        ty: &Ty,
    ) -> Lowered<Value<'p>> {
        let mut values = self.in_order(written.len() + usize::from(rest.is_some()), |this, index| {
            match (written.get(index), rest) {
                (Some((_, expr)), _) => this.operand(expr),
                (_, base) => {
                    base.map_or(Ok(Value::unit()), |base| this.value(base).and_then(|base| this.repeatable(base)))
                }
            }
        })?;
        let names: Vec<String> = match ty {
            Ty::User(..) => self
                .layout(ty)?
                .variant(self.program.original_name(name))?
                .fields
                .iter()
                .map(|it| it.name.clone())
                .collect(),
            _ => vec!["start".into(), "end".into()],
        };
        let base = rest.and_then(|_| values.pop());
        let mut fields = Vec::new();
        for name in names {
            fields.push(match (written.iter().position(|(own, _)| *own == name), &base) {
                (Some(index), _) => values[index].clone(),
                (None, Some(base)) => self.field(base.clone(), &name, Access::Shared)?,
                (None, None) => return refuse(format!("a struct without its `{name}`"), "give every field"),
            });
        }
        self.constructed(name, fields, ty)
    }

    /// In a `Box` or a `Reverse`.
    pub(super) fn wrapped(&mut self, inner: Value<'p>, ty: &Ty) -> Lowered<Value<'p>> {
        if !ty.is(Std::Box) {
            return self.braces(ty, vec![inner]).map(|code| Value::of(ty.clone(), code));
        }
        let spelled = self.spell(&ty.argument(0))?;
        let code = self.stored(inner)?;
        let name = if matches!(ty.argument(0), Ty::User(..)) { "boxed".into() } else { format!("boxed<{spelled}>") };
        Ok(Value::of(ty.clone(), Expr::call(name, [code])))
    }

    /// `[a, b]` and `vec![a, b]`.
    pub(super) fn listed(&mut self, items: Vec<Value<'p>>, ty: &Ty) -> Lowered<Value<'p>> {
        let element = ty.argument(0);
        let items = items.into_iter().map(|item| self.coerced(item, &element)).collect::<Lowered<Vec<_>>>()?;
        // A list in braces is copied from.
        if ty.is(Std::Vec) && self.owns_heap(&element) && !items.iter().all(|item| self.is_constant_data(item)) {
            let vector = self.declare("", Role::State, ty, None)?;
            for item in items {
                let code = self.stored(item)?.bare();
                self.run(Expr::from(vector).written().method("push_back", [code]));
            }
            return Ok(self.result(vector, ty));
        }
        let mut code = self.braces(ty, items)?;
        if matches!(ty, Ty::Array(..)) && code.args.iter().any(|item| item.op == Op::Braces(String::new())) {
            code.args = vec![Expr::new(Op::Braces(String::new()), code.args)];
        }
        Ok(Value::of(ty.clone(), code))
    }

    /// Whether it mentions no variable, and calls none of the user's functions.
    fn is_constant_data(&self, value: &Value<'p>) -> bool {
        match &value.form {
            Form::Code(code) => {
                let mut is_constant = true;
                code.walk(&mut |it| {
                    is_constant &= !matches!(it.op, Op::Var(_) | Op::This | Op::Global(_) | Op::Invoke | Op::Lambda(_))
                });
                is_constant
            }
            Form::Tuple(parts) => parts.iter().all(|part| self.is_constant_data(part)),
            Form::Maybe(maybe) => {
                maybe.condition.is_literal()
                    && maybe.steps.is_empty()
                    && self.is_constant_data(&maybe.value)
                    && self.is_constant_data(&maybe.error)
            }
            form => matches!(form, Form::Nothing),
        }
    }

    /// Rust lets a borrow of a constant expression last for ever.
    pub(super) fn promoted(&mut self, value: Value<'p>) -> Lowered<Value<'p>> {
        let is_allocated = matches!(value.ty, Ty::Std(Std::Vec | Std::String, _));
        if value.is_place || self.is_small(&value.ty) || is_allocated || !self.is_constant_data(&value) {
            return Ok(value);
        }
        let ty = value.ty.clone();
        let code = self.stored(value)?;
        let name = self.globals.global("TABLE");
        let spelled = format!("const {}", self.spell(&ty)?);
        let global = Definition::Global { name: name.clone(), comments: Vec::new(), ty: spelled, value: code.bare() };
        self.definitions.push(global);
        Ok(Value::place(ty, Expr::name(name)))
    }

    /// `[item; N]`
    pub(super) fn repeated(&mut self, item: Value<'p>, ty: &Ty) -> Lowered<Value<'p>> {
        let Ty::Array(element, length) = ty else { return refuse("this array", "use `vec!`") };
        let item = self.coerced(item, element)?;
        let code = self.stored(item)?;
        if code.is_zero() {
            return Ok(Value::of(ty.clone(), Expr::new(Op::Braces(self.spell(ty)?), [])));
        }
        Ok(Value::of(
            ty.clone(),
            Expr::call(format!("filled<{length}, {}>", self.spell_element(element)?), [code.bare()]),
        ))
    }

    /// `vec![item; count]`
    pub(super) fn filled_vector(&mut self, operands: Vec<Value<'p>>, ty: &Ty) -> Lowered<Value<'p>> {
        let [item, count] = Self::exactly(operands)?;
        let item = self.coerced(item, &ty.argument(0))?;
        let item = self.stored(item)?;
        let count = self.read(count)?.loosened();
        let args = if item.is_zero() { vec![count] } else { vec![count, item.loosened()] };
        Ok(Value::of(ty.clone(), Expr::new(Op::Construct(self.spell(ty)?), args)))
    }
}
