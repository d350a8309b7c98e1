//! Builds `{:?}` for compound values. Each type gets one generated function for each set of format options.

use std::rc::Rc;

use super::functions::FunctionKey;
use super::{BuildResult, IrBuilder, Operand, Place, refuse, refuse_in};
use crate::port::ir::{BinOp, Expr, Function, LocalOrigin, Op};
use crate::port::syntax::format::{FormatCount, Spec};
use crate::port::ty::{Access, Ty};

impl<'p> IrBuilder<'p> {
    pub(super) fn debug(&mut self, place: Place, spec: &Spec) -> BuildResult<Operand> {
        let ty = place.ty().clone();
        let has_variable_option =
            [spec.width, spec.precision].iter().any(|it| matches!(it, Some(FormatCount::Argument(_))));
        let reshapes_unit = ty == Ty::unit() && (spec.width.is_some() || spec.precision.is_some());
        if spec.is_alternate || has_variable_option || reshapes_unit {
            return refuse(format!("these options for `{{:?}}` of `{ty}`"), "use plain `{:?}`, or print its parts");
        }
        if ty == Ty::unit() {
            return Ok(self.text("()"));
        }
        if ty.is_erased() {
            return self.describe(place, spec);
        }
        let key = FunctionKey::Debug(ty.clone(), format!("{spec:?}"));
        let head = Function::new("debug_text", Ty::string());
        let function = self.synthesised(key, head, &["value"], &ty.clone().shared(), |this, mut places| {
            this.describe(places.remove(0), spec)
        })?;
        let reference = self.borrow(place, Access::Shared)?;
        self.evaluate(reference.0.under(Op::Call(function), Ty::string()))
    }

    fn describe(&mut self, place: Place, spec: &Spec) -> BuildResult<Operand> {
        let ty = place.ty().clone();
        match ty.model_name() {
            Some("Range" | "RangeInclusive" | "RangeFrom" | "RangeTo" | "RangeToInclusive") => {
                self.describe_range(&place, spec)
            }
            Some("Option" | "Result" | "Ordering" | "Reverse" | "Bound") => self.describe_fields(&place, spec),
            _ if matches!(ty, Ty::Tuple(_)) || self.derives("Debug", &ty) => self.describe_fields(&place, spec),
            _ if ty.is_collection() || ty.is_contiguous() => self.describe_items(place, spec),
            _ => refuse_in(self.crate_within(&ty), format!("`{{:?}}` of `{ty}`"), "print its parts"),
        }
    }

    fn describe_range(&mut self, range: &Place, spec: &Spec) -> BuildResult<Operand> {
        let field = |this: &Self, name| Some(this.field(range.clone(), 0, this.field_named(range.ty(), 0, name)?));
        let is_inclusive = range.ty().model_name().is_some_and(|name| name.ends_with("Inclusive"));
        let mut pieces = Vec::new();
        if let Some(start) = field(self, "start") {
            pieces.push(self.format_value(start, spec, &[])?);
        }
        pieces.push(self.text(if is_inclusive { "..=" } else { ".." }));
        if let Some(end) = field(self, "end") {
            pieces.push(self.format_value(end, spec, &[])?);
        }
        if let Some(flag) = field(self, "is_exhausted") {
            pieces.push(self.evaluate(self.read(flag).conditional(Expr::text(" (exhausted)"), Expr::text("")))?);
        }
        self.concat(pieces)
    }

    fn describe_fields(&mut self, place: &Place, spec: &Spec) -> BuildResult<Operand> {
        self.choose_by_variant(place, 0, &|this, variant| this.describe_variant(variant, place, spec))
    }

    fn describe_variant(&mut self, variant: usize, place: &Place, spec: &Spec) -> BuildResult<Operand> {
        let written = self.record_of(place.ty()).map(|record| &record.variants[variant]);
        let count = self.types.variants(place.ty())[variant].len();
        let is_tuple = written.is_none_or(|it| it.fields.first().is_some_and(|field| field.name == "0"));
        let (opening, closing) = match count {
            0 => ("", ""),
            1 if written.is_none() => ("(", ",)"),
            _ if is_tuple => ("(", ")"),
            _ => (" { ", " }"),
        };
        let mut pieces = vec![self.text(&format!("{}{opening}", written.map_or("", |it| &it.name)))];
        for index in 0..count {
            let label = written.filter(|_| !is_tuple).map(|it| format!("{}: ", it.fields[index].name));
            pieces.push(self.text(&format!("{}{}", if index > 0 { ", " } else { "" }, label.unwrap_or_default())));
            pieces.push(self.format_value(self.field(place.clone(), variant, index), spec, &[])?);
        }
        pieces.push(self.text(closing));
        self.concat(pieces)
    }

    /// Formats the result of itertools' `format(separator)` by consuming a copy of its iterator. The original need not
    /// advance, since itertools panics if that result is formatted twice.
    pub(super) fn describe_joined(&mut self, joined: Place, spec: &Spec, args: &[Place]) -> BuildResult<Operand> {
        let text = self.declare("text", LocalOrigin::Generated, Expr::empty(Ty::string()))?;
        let separator = self.copy_or_move(self.field(joined.clone(), 0, 1))?.reusable();
        let iterator = self.evaluate(self.field(joined, 0, 0).0.with(Op::Clone))?;
        let numbered = self.call_on(&iterator.ty().clone(), "enumerate", vec![iterator])?;
        let (writer, spec, args) = (text.clone(), spec.clone(), args.to_vec());
        self.each(
            numbered,
            Rc::new(move |this, entry| {
                let entry = this.materialise(entry)?;
                let is_later = this.read(this.field(entry.clone(), 0, 0)).binary(BinOp::Gt, Expr::size(0));
                let gap = this.evaluate(is_later.conditional(separator.clone(), Expr::text("")))?;
                let item = this.format_value(this.field(entry, 0, 1), &spec, &args)?;
                this.write(writer.clone(), vec![gap, item])
            }),
        )?;
        self.copy_or_move(text)
    }

    fn describe_items(&mut self, items: Place, spec: &Spec) -> BuildResult<Operand> {
        let is_map = items.ty().is_map();
        let (opening, closing) = if is_map || items.ty().is_set() { ("{", "}") } else { ("[", "]") };
        let text = self.declare("text", LocalOrigin::Generated, Expr::text(opening).under(Op::Concat, Ty::string()))?;
        let is_later = self.declare("is_later", LocalOrigin::Generated, Expr::truth(false))?;
        let (writer, spec) = (text.clone(), spec.clone());
        let reference = self.borrow(items, Access::Shared)?;
        self.each(
            reference,
            Rc::new(move |this, item| {
                this.only_if(this.read(is_later.clone()), |this| {
                    this.write(writer.clone(), vec![Operand(Expr::text(", "))])
                })?;
                this.assign(is_later.clone(), Operand(Expr::truth(true)))?;
                let item = this.materialise(item)?;
                let pieces = if is_map {
                    let key = this.format_value(this.field(item.clone(), 0, 0), &spec, &[])?;
                    vec![key, this.text(": "), this.format_value(this.field(item, 0, 1), &spec, &[])?]
                } else {
                    vec![this.format_value(item, &spec, &[])?]
                };
                this.write(writer.clone(), pieces)
            }),
        )?;
        let pieces = vec![self.copy_or_move(text)?, self.text(closing)];
        self.concat(pieces)
    }
}
