//! Fields, elements and assignments.

use super::value::Bounds;
use super::{Form, Lowered, Lowerer, Value, refuse};
use crate::port::code::{Expr, Op, Stmt, quote};
use crate::port::syntax::{self, Kind};
use crate::port::ty::{Access, Std, Ty, USIZE};

pub fn tuple_part(whole: Expr, index: usize, arity: usize) -> Expr {
    if arity == 2 { whole.member(["first", "second"][index]) } else { Expr::call(format!("get<{index}>"), [whole]) }
}

impl<'p> Lowerer<'p> {
    /// `access` chooses between the user's `Index` and `IndexMut`.
    pub(super) fn place(&mut self, expr: &'p syntax::Expr, access: Access) -> Lowered<Value<'p>> {
        let place = match &expr.kind {
            Kind::Field(base, name) => self.place(base, access).and_then(|base| self.field(base, name, access)),
            Kind::Index(base, index) => self.indexed(base, index, access),
            Kind::Deref(inner) => self.place(inner, access).and_then(|inner| match inner.ty {
                Ty::Function(..) | Ty::Iterator(_) => Ok(inner),
                _ => {
                    let what = format!("`*` on `{}`", inner.ty);
                    self.dereferenced(inner, access)?.map_or_else(|| refuse(what, "use a reference or an index"), Ok)
                }
            }),
            _ => self.value(expr),
        };
        super::at(expr.span.start, place)
    }

    pub(super) fn field(&mut self, mut base: Value<'p>, name: &str, access: Access) -> Lowered<Value<'p>> {
        loop {
            if let Some(field) = self.own_field(&base, name)? {
                return Ok(field);
            }
            let what = format!("the field `{name}` of `{}`", base.ty);
            base = self.dereferenced(base, access)?.map_or_else(|| refuse(what, "use another type"), Ok)?;
        }
    }

    pub(super) fn halves(&mut self, pair: Value<'p>) -> Lowered<[Value<'p>; 2]> {
        match pair.form {
            Form::Tuple(parts) if matches!(pair.ty, Ty::Tuple(_)) && parts.iter().all(|part| self.is_pure(part)) => {
                Self::exactly(parts)
            }
            form => {
                let pair = self.repeatable(Value { form, ..pair })?;
                Ok([self.field(pair.clone(), "0", Access::Shared)?, self.field(pair, "1", Access::Shared)?])
            }
        }
    }

    fn own_field(&mut self, base: &Value<'p>, name: &str) -> Lowered<Option<Value<'p>>> {
        let (code, ty) = match (&base.ty, &base.form, name.parse::<usize>()) {
            (Ty::Tuple(_), Form::Tuple(parts), Ok(index)) => {
                let Form::Tuple(mut parts) = self.pinned_if_impure(base.clone(), parts)?.form else { return Ok(None) };
                return Ok(Some(parts.swap_remove(index)));
            }
            (Ty::Tuple(types), _, Ok(index)) => {
                (tuple_part(self.read(base.clone())?, index, types.len()), types[index].clone())
            }
            (Ty::Std(Std::Reverse | Std::Wrapping, inner), ..) => {
                (self.read(base.clone())?.member("value"), inner[0].clone())
            }
            (Ty::Std(Std::Range | Std::RangeFrom | Std::RangeTo | Std::RangeToInclusive, inner), ..) => {
                (self.read(base.clone())?.member(name), inner[0].clone())
            }
            (Ty::User(..), ..) => {
                let layout = self.layout(&base.ty)?;
                let field =
                    layout.variants.first().and_then(|only| only.field(name)).filter(|_| !layout.record.is_enum);
                let Some(field) = field else { return Ok(None) };
                (self.read(base.clone())?.member(&field.member), field.ty.clone())
            }
            _ => return Ok(None),
        };
        Ok(Some(self.part_of(base, code, &ty)))
    }

    fn pinned_if_impure(&mut self, whole: Value<'p>, parts: &[Value<'p>]) -> Lowered<Value<'p>> {
        if parts.iter().all(|part| self.is_pure(part)) { Ok(whole) } else { self.pin(whole) }
    }

    /// It is a place if the whole is.
    pub(super) fn part_of(&mut self, whole: &Value<'p>, code: Expr, ty: &Ty) -> Value<'p> {
        if whole.is_place { self.loaded(code, ty) } else { self.made(code, ty) }
    }

    fn indexed(&mut self, base: &'p syntax::Expr, index: &'p syntax::Expr, access: Access) -> Lowered<Value<'p>> {
        let operands = self.in_order(2, |this, position| {
            if position == 1 {
                return this.operand(index);
            }
            let mut base = this.place(base, access)?;
            while !this.can_be_indexed(&base.ty) {
                let what = format!("indexing of `{}`", base.ty);
                base = this.dereferenced(base, access)?.map_or_else(|| refuse(what, "use a `Vec`"), Ok)?;
            }
            this.lent_for_now(base, access)
        })?;
        let [base, index] = Self::exactly(operands)?;
        let base = self.referent(base)?;
        if let Ty::User(..) = base.ty {
            let (name, method) = if access == Access::Shared { ("Index", "index") } else { ("IndexMut", "index_mut") };
            let fits = |it: &crate::port::probe::Instance<'_>| it.owner == base.ty && it.params[1] == index.ty;
            let found = self.implementation(name, method, fits).or(self.implementation("Index", "index", fits));
            let Some(instance) = found else { return refuse("this use of `Index`", "call a method") };
            let element = self.call_method(instance, vec![base, index])?;
            return Ok(self.dereferenced(element.clone(), access)?.unwrap_or(element));
        }
        if base.ty.is_map() {
            let (ty, key) = (base.ty.argument(1), self.key(index, &base.ty.argument(0))?);
            let element = self.read(base)?.method("at", [key]);
            return Ok(self.loaded(element, &ty));
        }
        if index.ty.is_range() {
            let bounds = self.bounds(index)?;
            return self.sliced(base, bounds);
        }
        let (ty, index) = (base.ty.argument(0), self.subscript(index)?);
        let element = self.read(base)?.index(index);
        Ok(self.loaded(element, &ty))
    }

    /// An index that does not panic is in range, so a cast to `usize` changed nothing.
    fn subscript(&mut self, index: Value<'p>) -> Lowered<Expr> {
        let mut code = self.read(index)?;
        let is_plain_int = |var| ["int", "long long"].contains(&self.vars[var].ty.as_str());
        let is_needless = code.op == Op::Construct("size_t".into()) && code.args[0].var().is_some_and(is_plain_int);
        Ok(if is_needless { code.args.remove(0) } else { code })
    }

    fn can_be_indexed(&self, ty: &Ty) -> bool {
        let is_users = || {
            self.implementation("Index", "index", |it| it.owner == *ty).is_some()
                || self.implementation("IndexMut", "index_mut", |it| it.owner == *ty).is_some()
        };
        ty.is_contiguous() || ty.is_text() || ty.is_map() || ty.is(Std::VecDeque) || is_users()
    }

    /// As an operand that stands for a place, which `referent` gives back.
    pub(super) fn lent_for_now(&mut self, value: Value<'p>, access: Access) -> Lowered<Value<'p>> {
        if value.ty.is_unsized() {
            let ty = value.ty.clone().borrowed(if value.ty == Ty::Str { Access::Shared } else { access });
            return self.borrowed(value, if let Ty::Ref(access, _) = ty { access } else { Access::Shared });
        }
        self.borrowed(value, access)
    }

    pub(super) fn exactly<const N: usize>(values: Vec<Value<'p>>) -> Lowered<[Value<'p>; N]> {
        values.try_into().or_else(|_| refuse("a call with these arguments", "write it another way"))
    }

    pub(super) fn bounds(&mut self, range: Value<'p>) -> Lowered<Bounds<'p>> {
        let range = self.referent(range)?;
        if let Form::Range(bounds) = range.form {
            return Ok(*bounds);
        }
        if !range.ty.is_range() {
            return refuse(format!("`{}` as a range", range.ty), "write the range with `..` or `..=`");
        }
        let (ty, kind) = (range.ty.argument(0), range.ty.std());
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
            return if whole.ty.is_unsized() {
                Ok(whole)
            } else {
                self.dereferenced(whole.clone(), Access::Shared).map(|it| it.unwrap_or(whole))
            };
        }
        let (is_text, element, is_open) = (whole.ty.is_text(), whole.ty.argument(0), bounds.end.is_none());
        let items = if is_open && !is_text { self.repeatable_code(whole)? } else { self.read(whole)? };
        let [start, end] = self.span(&items, bounds)?;
        let start = if is_text && !is_open { self.repeatable_code(start)? } else { self.read(start)? };
        let end = self.read(end)?;
        if !is_text {
            let part = quote("subslice(~0, ~1, ~2)", &[&items, &start, &end]).implicit("");
            return Ok(Value::place(Ty::Slice(element.into()), part));
        }
        let view = items.loosened().as_view(&self.vars);
        let template = if is_open { "$0.substr(~1)" } else { "$0.substr(~1, $2 - ~1)" };
        Ok(Value::place(Ty::Str, quote(template, &[&view, &start, &end])))
    }

    pub(super) fn assignment(&mut self, target: &'p syntax::Expr, source: &'p syntax::Expr) -> Lowered<()> {
        if !target.is_place() {
            let value = self.operand(source)?;
            let value = self.pin(value)?;
            return self.assign_parts(target, value);
        }
        let (place, value) = self.place_after(target, source)?;
        self.assign(place, value)
    }

    /// Rust evaluates the value first, and so does C++17.
    pub(super) fn place_after(
        &mut self,
        target: &'p syntax::Expr,
        source: &'p syntax::Expr,
    ) -> Lowered<(Value<'p>, Value<'p>)> {
        let value = self.operand(source)?;
        let (statements, place) = self.apart(|this| this.place(target, Access::Mutable))?;
        let mut finding = self.vars.effects_of_all(&statements);
        if let Some(code) = place.as_ref().and_then(Value::code) {
            finding.add(self.vars.effects_of_finding(code));
        }
        let own = self.effects(&value);
        // A move out of something that the place owns must end before the place is cleared.
        let roots = place.as_ref().and_then(Value::code).map(Expr::roots).unwrap_or_default();
        let is_from_inside = value.code().is_some_and(|code| {
            let mut reached = roots.iter().flat_map(|root| self.vars[*root].sources.iter().chain([root]));
            matches!(code.op, Op::Move | Op::Copy(_) | Op::Implicit(_) | Op::Conditional)
                && self.owns_heap(&value.ty)
                && self.can_contain_itself(&value.ty, code)
                && reached.any(|root| own.reads.contains(root))
        });
        let value = if own.must_precede(&finding) || is_from_inside { self.pinned_for_good(value)? } else { value };
        self.emit_all(statements);
        Ok((place.ok_or(super::Stop::Diverged)?, value))
    }

    /// A container that is moved into itself is emptied.
    fn can_contain_itself(&self, ty: &Ty, code: &Expr) -> bool {
        let is_recursive = self.contents(ty).iter().any(|part| self.holds(part, |inner| (inner == ty).then_some(true)));
        is_recursive || code.op == Op::Move
    }

    /// Tidying leaves a variable with a name of its own where it is.
    fn pinned_for_good(&mut self, value: Value<'p>) -> Lowered<Value<'p>> {
        if !self.owns_heap(&value.ty) || self.sole_result(&value).is_some() {
            return self.pin(value);
        }
        let (ty, code) = (value.ty.clone(), self.stored(value)?);
        let var = self.declare("value", crate::port::code::Role::Named, &ty, Some(code))?;
        Ok(self.loaded(var.into(), &ty))
    }

    fn assign_parts(&mut self, target: &'p syntax::Expr, value: Value<'p>) -> Lowered<()> {
        match &target.kind {
            Kind::Ignored => Ok(()),
            Kind::Tuple(targets) if !targets.iter().any(|it| matches!(it.kind, Kind::Range { .. })) => {
                for (index, target) in targets.iter().enumerate() {
                    let part = self.field(value.clone(), &index.to_string(), Access::Shared)?;
                    self.assign_parts(target, part)?;
                }
                Ok(())
            }
            Kind::Array(targets) if !targets.iter().any(|it| matches!(it.kind, Kind::Range { .. })) => {
                let items = self.read(value.clone())?;
                for (index, target) in targets.iter().enumerate() {
                    let part = self.loaded(items.clone().index(Expr::literal(index)), &value.ty.argument(0));
                    self.assign_parts(target, part)?;
                }
                Ok(())
            }
            _ if target.is_place() => self.place(target, Access::Mutable).and_then(|place| self.assign(place, value)),
            _ => refuse("this kind of assignment", "use `let`, and then assign each part"),
        }
    }

    pub(super) fn assign(&mut self, place: Value<'p>, value: Value<'p>) -> Lowered<()> {
        let value = self.coerced(value, &place.ty)?;
        let is_pointer = self.is_pointer(&place.ty);
        let target = match place.form {
            Form::Code(code) if is_pointer => code.address(),
            Form::Code(code) => code,
            Form::Plan(plan) => return self.needs_object(&plan),
            Form::Nothing => return self.discard(value),
            _ => return refuse("an assignment to this", "make a new variable"),
        };
        let value = self.stored(value)?;
        self.emit(Stmt::assign(target, value));
        Ok(())
    }
}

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
    pub(super) fn as_view(self, vars: &crate::port::code::Vars) -> Self {
        let is_view = match &self.op {
            Op::Var(var) => vars[*var].ty == "string_view",
            Op::Call => self.args[0].op == Op::Member("substr".into()),
            op => matches!(op, Op::Literal(_)),
        };
        if is_view { self } else { self.cast("string_view") }
    }
}
