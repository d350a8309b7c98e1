//! Ranges, and the views that they cut out.

use super::value::Bounds;
use super::{Form, Lowered, Lowerer, Value, refuse};
use crate::port::code::{Expr, Op, Vars, quote};
use crate::port::ty::{Std, Ty, USIZE};

impl Expr {
    /// The container or the text itself, in place of a view of all of it.
    pub(super) fn without_view(self) -> Self {
        let is_view = |ty: &str| ty.is_empty() || ty == "string_view" || ty.starts_with("Slice<");
        match &self.op {
            Op::Whole(_) => self.loosened(),
            Op::Implicit(ty) if is_view(ty) => self.loosened(),
            _ => self,
        }
    }

    /// For text that may be a `string`, whose `substr` would copy.
    pub(super) fn into_view(self, vars: &Vars) -> Self {
        let is_view = match &self.op {
            Op::Var(var) => vars[*var].ty == "string_view",
            Op::Call => self.args[0].op == Op::Member("substr".into()),
            op => matches!(op, Op::Literal(_)),
        };
        if is_view { self } else { self.cast("string_view") }
    }
}

impl<'p> Lowerer<'p> {
    pub(super) fn bounds(&mut self, range: Value<'p>) -> Lowered<Bounds<'p>> {
        let range = self.referent(range)?;
        if let Form::Range(bounds) = range.form {
            return Ok(*bounds);
        }
        if !range.ty.is_range() {
            return refuse(format!("`{}` as a range", range.ty), "write the range with `..` or `..=`");
        }
        let ty = range.ty.argument(0);
        let kind = range.ty.std();
        if kind == Some(Std::RangeFull) {
            return Ok(Bounds { start: None, end: None, is_inclusive: false });
        }
        let code = self.repeatable_code(range)?;
        let [start, end] = ["start", "end"].map(|name| self.loaded(code.clone().member(name), &ty));
        Ok(Bounds {
            start: (!matches!(kind, Some(Std::RangeTo | Std::RangeToInclusive))).then_some(start),
            end: (kind != Some(Std::RangeFrom)).then_some(end),
            is_inclusive: matches!(kind, Some(Std::RangeInclusive | Std::RangeToInclusive)),
        })
    }

    /// The first index, and the one after the last.
    pub(super) fn span(&mut self, items: &Expr, bounds: Bounds<'p>) -> Lowered<[Value<'p>; 2]> {
        let start = bounds.start.map_or_else(|| self.integer(0, &USIZE), Ok)?;
        let end = match bounds.end {
            Some(last) if bounds.is_inclusive => Value::size(quote("$0 + 1", &[&self.read(last)?])),
            Some(end) => end,
            None => Value::size(quote("~0.size()", &[items])),
        };
        Ok([start, end])
    }

    pub(super) fn sliced(&mut self, whole: Value<'p>, bounds: Bounds<'p>) -> Lowered<Value<'p>> {
        if bounds.start.is_none() && bounds.end.is_none() {
            return if whole.ty.is_unsized() { Ok(whole) } else { self.referent_once(whole) };
        }
        let is_text = whole.ty.is_text();
        let element = whole.ty.argument(0);
        let is_open = bounds.end.is_none();
        let items = if is_open && !is_text { self.repeatable_code(whole)? } else { self.read(whole)? };
        let [start, end] = self.span(&items, bounds)?;
        let start = if is_text && !is_open { self.repeatable_code(start)? } else { self.read(start)? };
        let end = self.read(end)?;
        if !is_text {
            let part = quote("subslice(~0, ~1, ~2)", &[&items, &start, &end]).implicit("");
            return Ok(Value::place(Ty::Slice(element.into()), part));
        }
        let view = items.loosened().into_view(&self.vars);
        let template = if is_open { "$0.substr(~1)" } else { "$0.substr(~1, $2 - ~1)" };
        Ok(Value::place(Ty::Str, quote(template, &[&view, &start, &end])))
    }
}
