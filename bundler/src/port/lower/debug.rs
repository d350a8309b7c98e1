//! `{:?}` of compound values. Each type gets a function.

use super::cases::Case;
use super::format::Shown;
use super::{Lowered, Lowerer, Value, refuse};
use crate::port::code::{Definition, Expr, Function, Op, Role, quote};
use crate::port::syntax::format::{Count, Spec};
use crate::port::ty::{Access, Std, Ty};

impl<'p> Lowerer<'p> {
    pub(super) fn debugged(&mut self, value: Value<'p>, spec: &Spec) -> Lowered<Expr> {
        let has_variable_option = [spec.width, spec.precision].iter().any(|it| matches!(it, Some(Count::Argument(_))));
        let reshapes_unit = value.ty == Ty::unit() && (spec.width.is_some() || spec.precision.is_some());
        if spec.is_alternate || has_variable_option || reshapes_unit {
            return refuse(
                format!("these options for `{{:?}}` of `{}`", value.ty),
                "use plain `{:?}`, or print its parts",
            );
        }
        if value.ty == Ty::unit() {
            self.discard(value)?;
            return Ok(Expr::literal("\"()\"").cast("string"));
        }
        let key = (value.ty.clone(), format!("{spec:?}"));
        let name = match self.derived.debuggers.get(&key) {
            Some(known) => known.clone(),
            None => {
                let name = self.globals.global("debug_text");
                self.derived.debuggers.insert(key.clone(), name.clone());
                let head = Function { name: name.clone(), ..Function::default() };
                let function =
                    self.synthesized(head, &[("value", value.ty.clone().shared())], &Ty::string(), |this, mut args| {
                        let value = this.referent(args.remove(0))?;
                        this.described(value, spec)
                    });
                let function = function.inspect_err(|_| drop(self.derived.debuggers.remove(&key)))?;
                self.definitions.push(Definition::Function(function));
                name
            }
        };
        let lent = self.borrowed(value, Access::Shared)?;
        Ok(Expr::new(Op::Call, [Expr::name(name), self.given(lent)?]))
    }

    fn described(&mut self, value: Value<'p>, spec: &Spec) -> Lowered<Value<'p>> {
        let variants: Vec<String> = match &value.ty {
            Ty::Tuple(parts) => {
                let fields = (0..parts.len()).map(|index| {
                    Ok((index.to_string(), self.field(value.clone(), &index.to_string(), Access::Shared)?))
                });
                let fields = fields.collect::<Lowered<_>>()?;
                return self.described_variant("", fields, spec);
            }
            Ty::Std(Std::Option, _) => vec!["Some".into(), "None".into()],
            Ty::Std(Std::Result, _) => vec!["Ok".into(), "Err".into()],
            Ty::Std(Std::Ordering, _) => vec!["Less".into(), "Equal".into(), "Greater".into()],
            Ty::Std(Std::Reverse, _) => vec!["Reverse".into()],
            Ty::Std(kind @ (Std::Range | Std::RangeInclusive), _) => {
                let dots = if *kind == Std::Range { ".." } else { "..=" };
                let bounds = self.bounds(value)?;
                let mut ends = bounds
                    .start
                    .into_iter()
                    .chain(bounds.end)
                    .map(|end| self.shown(end, spec, &[]))
                    .collect::<Lowered<Vec<_>>>()?;
                ends.insert(1, Shown::Fixed(dots.into()));
                return self.text_of(ends);
            }
            Ty::User(..) => self.layout(&value.ty)?.variants.iter().map(|variant| variant.name.clone()).collect(),
            ty if ty.item().is_some() && !matches!(ty, Ty::Iterator(_)) => return self.described_items(value, spec),
            ty => return refuse(format!("`{{:?}}` of `{ty}`"), "print its parts"),
        };
        self.described_among(&variants, &value, spec)
    }

    fn described_among(&mut self, variants: &[String], value: &Value<'p>, spec: &Spec) -> Lowered<Value<'p>> {
        let Some((name, rest)) = variants.split_first() else { return self.halt() };
        let mut case = Case::when(Expr::literal(true));
        let mut fields = self.variant_fields(name, value.clone(), &mut case)?;
        if value.ty.is(Std::Option) && name == "None" {
            fields.clear();
        }
        let condition = if rest.is_empty() { Expr::literal(true) } else { case.condition };
        let own = |this: &mut Self| this.described_variant(name, fields, spec);
        self.chosen(&Ty::string(), condition, own, |this| this.described_among(rest, value, spec))
    }

    fn described_variant(&mut self, name: &str, fields: Vec<(String, Value<'p>)>, spec: &Spec) -> Lowered<Value<'p>> {
        let is_tuple = fields.first().is_some_and(|(name, _)| name == "0");
        let (opening, closing) = match fields.len() {
            0 => ("", ""),
            1 if name.is_empty() => ("(", ",)"),
            _ if is_tuple => ("(", ")"),
            _ => (" { ", " }"),
        };
        let mut pieces = vec![self.fixed(&format!("{name}{opening}"))];
        for (index, (name, value)) in fields.into_iter().enumerate() {
            let label = if is_tuple { String::new() } else { format!("{name}: ") };
            pieces.push(self.fixed(&format!("{}{label}", if index > 0 { ", " } else { "" })));
            pieces.push(self.shown(value, spec, &[])?);
        }
        pieces.push(self.fixed(closing));
        self.text_of(pieces)
    }

    fn described_items(&mut self, items: Value<'p>, spec: &Spec) -> Lowered<Value<'p>> {
        let is_map = items.ty.is_map();
        let (opening, closing) = if is_map || items.ty.is_set() { ("\"{\"", "\"}\"") } else { ("\"[\"", "\"]\"") };
        let text = self.declare("text", Role::State, &Ty::string(), Some(Expr::literal(opening)))?;
        let items = self.borrowed(items, Access::Shared)?;
        let plan = self.plan_of(items)?;
        self.each(plan, &mut |this, item, _| {
            let writer = Value::place(Ty::string(), text);
            let is_later = quote("$0.size() > 1", &[&text.into()]);
            this.only_if(is_later, |this| this.write(writer.clone(), vec![Shown::Fixed(", ".into())]))?;
            if !is_map {
                let shown = this.shown(item, spec, &[])?;
                return this.write(writer, vec![shown]);
            }
            let key = this.field(item.clone(), "0", Access::Shared)?;
            let value = this.field(item, "1", Access::Shared)?;
            let pieces = vec![this.shown(key, spec, &[])?, Shown::Fixed(": ".into()), this.shown(value, spec, &[])?];
            this.write(writer, pieces)
        })?;
        Ok(Value::of(Ty::string(), Expr::from(text).infix("+", Expr::literal(closing))))
    }
}
