//! Dispatches each kind of expression to the code that builds it, and builds structs, variants, arrays and ranges.

use super::control::Destination;
use super::types::model_record;
use super::{BuildResult, BuildStop, IrBuilder, Operand, Place, Typing, VariableSlot, refuse, untyped};
use crate::port::ir::{Expr, Op, Stmt};
use crate::port::library::{self, TypeBindings, TypePattern};
use crate::port::probe::Callee;
use crate::port::syntax::{self, ExprKind, ExprPath, Id, Literal};
use crate::port::ty::{Access, Std, Ty};

impl<'p> IrBuilder<'p> {
    /// Evaluates an expression. `hint` is the expected type, for expressions that cannot infer their own, such as
    /// `None` in a model. The caller must still coerce the result.
    pub(super) fn operand(&mut self, expr: &'p syntax::Expr, hint: Option<&Ty>) -> BuildResult<Operand> {
        self.located(expr.span.start, |this| {
            // rustc's type takes precedence over the hint. For a path, that is the type of the function or constant
            // that it names.
            let probed = this.probed(expr.id)?;
            let value = this.by_kind(expr, probed.as_ref().or(hint))?;
            this.note_operand(&value, this.operand_temporary(expr));
            Ok(value)
        })
    }

    pub(super) fn operands(&mut self, exprs: &'p [syntax::Expr]) -> BuildResult<Vec<Operand>> {
        exprs.iter().map(|expr| self.operand(expr, None)).collect()
    }

    fn by_kind(&mut self, expr: &'p syntax::Expr, ty: Option<&Ty>) -> BuildResult<Operand> {
        let unit = |()| Operand::unit();
        match &expr.kind {
            ExprKind::Literal(literal) => self.literal(literal, ty),
            ExprKind::Known(id) => self.compile_time_value(*id),
            ExprKind::Cfg => self.compile_time_value(expr.id),
            ExprKind::Path(path) => self.path(expr, path, ty),
            ExprKind::Const(block) if block.way_to_cast_literal().is_some() => self.operand(block, ty),
            ExprKind::Local(_)
            | ExprKind::Field(..)
            | ExprKind::Index(..)
            | ExprKind::Deref(_)
            | ExprKind::Const(_) => {
                if let Some(VariableSlot::Constant(value)) = self.slot_of(expr) {
                    return Ok(Operand(value.clone()));
                }
                let place = self.place(expr, Access::Shared)?;
                self.copy_or_move(place)
            }
            ExprKind::Borrow(access, inner) => self.borrow_expression(*access, inner, ty),
            ExprKind::RawBorrow(inner) => self.place(inner, Access::Mutable).and_then(|place| self.address_of(place)),
            ExprKind::Tuple(parts) => self.tuple(parts, ty),
            ExprKind::Array(parts) | ExprKind::Vec(parts) => self.list(parts, ty),
            ExprKind::Repeat(item) => self.repeated(item, None, ty),
            ExprKind::VecRepeat(item, count) => self.repeated(item, Some(count), ty),
            ExprKind::Struct { name, fields, rest } => self.struct_literal(name, fields, rest.as_deref(), ty),
            ExprKind::Range { start, end, is_inclusive } => self.range([start, end], *is_inclusive),
            ExprKind::Not(inner) => self.operand(inner, ty).and_then(|value| self.unary(Op::Not, value)),
            ExprKind::Negate(inner) => self.negation(inner, ty),
            ExprKind::Binary(operator, left, right) => self.binary(operator, left, right, ty),
            ExprKind::Assign(target, source) => self.assignment(target, source).map(unit),
            ExprKind::Update(operator, target, source) => self.update(expr.id, operator, target, source).map(unit),
            ExprKind::Cast(inner, written) => {
                let ty = match self.probed(expr.id)? {
                    Some(ty) => ty,
                    // rustc reports no type for a cast whose operand diverges, as in `(return) as i32`.
                    None if self.in_user_code() => return self.operand(inner, None).and(Err(untyped())),
                    None => self.written_type(written)?,
                };
                self.cast(inner, &ty)
            }
            ExprKind::Try(inner) => self.operand(inner, None).and_then(|value| self.propagate(value)),
            ExprKind::Call(..) | ExprKind::Method { .. } => self.call_for_value(expr, ty),
            ExprKind::Closure(closure) => self.closure(expr.id, closure),
            ExprKind::Block(_) | ExprKind::If { .. } | ExprKind::Match(..) | ExprKind::Loop(_) => {
                self.value_of_branches(expr, ty)
            }
            ExprKind::While(condition, body) => {
                self.loop_or_while(expr.id, Some(condition), body, &Destination::Discard).map(unit)
            }
            ExprKind::For(pattern, items, body) => self.for_loop(expr.id, pattern, items, body).map(unit),
            ExprKind::Matches(value, pattern, guard) => self.matches(value, pattern, guard.as_deref()),
            ExprKind::Break(id, value) => self.leave_with(value.as_deref(), &self.jump_targets(*id)?.0),
            ExprKind::Continue(id) => self.jump(self.jump_targets(*id)?.1),
            ExprKind::Return(value) => self.leave_with(value.as_deref(), &self.frame().returns.clone()),
            ExprKind::Format(sink, format) => self.formatting(sink, format),
            ExprKind::Assert(condition) => {
                let condition = self.condition(condition)?;
                self.branch(condition.0, |_| Ok(()), |this| this.end_with(Stmt::Abort)).map(unit)
            }
            ExprKind::Panic => self.end_with(Stmt::Abort),
            ExprKind::Refused(refusal) => Err(BuildStop::Refused(refusal.clone())),
            ExprKind::Let(..) | ExprKind::Ignored => refuse("this expression here", "use `match`"),
        }
    }

    pub(super) fn callee(&self, id: Id) -> Option<&'p Callee> {
        self.instance()?.callees.get(&id)
    }

    /// Returns the value that rustc reported for a const generic parameter or a `cfg!`.
    fn compile_time_value(&mut self, id: Id) -> BuildResult<Operand> {
        let ty = self.probed(id)?.unwrap_or(Ty::Never);
        let text = self.instance().and_then(|instance| instance.known.get(&id)).map_or("", String::as_str);
        let number = |value| Literal::Int { value, radix: 10, suffix: String::new() };
        match (text.trim_start_matches('-').parse(), text.parse()) {
            (Ok(size), _) if text.starts_with('-') => self.negative_literal(&number(size), &ty),
            (Ok(size), _) => self.literal(&number(size), Some(&ty)),
            (_, Ok(truth)) => Ok(Operand(Expr::truth(truth))),
            _ => refuse("this const parameter", "use an integer or a `bool`"),
        }
    }

    fn path(&mut self, expr: &'p syntax::Expr, path: &'p ExprPath, ty: Option<&Ty>) -> BuildResult<Operand> {
        match (self.callee(expr.id), ty) {
            (Some(Callee::User(instance)), _) if self.is_constant(*instance) => {
                let place = self.constant(*instance, Access::Shared)?;
                self.copy_or_move(place)
            }
            (Some(callee), Some(ty)) => self.function_value(callee, path, ty),
            _ if self.in_model() && !path.prefix.is_empty() => {
                let owner = self.owner_named(path)?;
                self.standard_constant(path, &owner)
            }
            _ if self.in_model() && path.name == "Error" => Ok(Operand(Expr::empty(Ty::Std(Std::Error, [].into())))),
            (_, Some(ty)) if ty.is_erased() && !ty.is(Std::Infallible) => Ok(Operand(Expr::empty(ty.clone()))),
            (_, Some(ty))
                if self.in_user_code() && !self.types.adts.get(ty).is_some_and(|it| it.is_enum || ty.is_users()) =>
            {
                self.standard_constant(path, ty)
            }
            _ => self.construct(&path.name, Vec::new(), ty),
        }
    }

    fn borrow_expression(&mut self, access: Access, inner: &'p syntax::Expr, ty: Option<&Ty>) -> BuildResult<Operand> {
        // A model whose signature has `&'a` serves both shared and mutable callers, as for `get` and `get_mut`. In it,
        // a plain `&` takes the mutability of the expected type, or else that of the caller's borrow.
        let access = match &self.frame().typing {
            Typing::Model(TypeBindings { access: Some(own), .. }) if access == Access::Shared => {
                ty.and_then(Ty::access).unwrap_or(*own)
            }
            _ => access,
        };
        let place = self.borrowed_place(inner, access)?;
        self.borrow(place, access)
    }

    pub(super) fn aggregate(&mut self, ty: &Ty, variant: usize, fields: Vec<Operand>) -> BuildResult<Operand> {
        self.register_type(ty)?;
        if ty.is_infallible() && variant == 1 {
            return self.end_with(Stmt::Unreachable);
        }
        let mut args = Vec::new();
        for (value, ty) in fields.into_iter().zip(self.types.variants(ty).swap_remove(variant)) {
            args.push(self.coerce(value, &ty)?.0);
        }
        self.evaluate(Expr::new(Op::Aggregate(variant), ty.clone(), args))
    }

    /// Builds the struct or enum variant called `name`, from its fields in declaration order.
    pub(super) fn construct(&mut self, name: &str, fields: Vec<Operand>, ty: Option<&Ty>) -> BuildResult<Operand> {
        let ty = self.constructed_type(name, ty).or_else(|| self.inferred_type(name, &fields));
        let Some(ty) = ty else { return refuse(format!("`{name}`, whose type is not known"), "give it a type") };
        let variant = self.variant_named(&ty, name)?;
        self.aggregate(&ty, variant, fields)
    }

    /// Returns the expected type if a constructor called `name` builds it. A type that rustc reported is always right,
    /// but a model's is only a hint, so it must have a variant of that name.
    pub(super) fn constructed_type(&self, name: &str, ty: Option<&Ty>) -> Option<Ty> {
        let has_variant = |ty: &&Ty| self.record_of(ty).is_some_and(|it| it.variants.iter().any(|it| it.name == name));
        ty.filter(|ty| self.in_user_code() || has_variant(ty)).cloned()
    }

    /// Infers the type of a model's struct or variant from the values of its fields.
    fn inferred_type(&self, name: &str, fields: &[Operand]) -> Option<Ty> {
        let mut variants =
            library::records().iter().flat_map(|record| record.variants.iter().map(move |it| (record, it)));
        let (record, variant) = variants.find(|(_, variant)| variant.name == name)?;
        let mut bindings = TypeBindings::default();
        for (field, value) in variant.fields.iter().zip(fields) {
            TypePattern::parse(&field.ty).unify(value.ty(), &mut bindings);
        }
        let args: Option<Vec<Ty>> = library::parameters(record).map(|param| bindings.get(param).cloned()).collect();
        Some(Ty::model(&record.name, args?))
    }

    /// Returns the field types of the constructor called `name`, or none if the expected type has no such constructor.
    pub(super) fn field_hints(&mut self, name: &str, ty: Option<&Ty>) -> BuildResult<Vec<Ty>> {
        let Some(ty) = self.constructed_type(name, ty) else { return Ok(Vec::new()) };
        let variant = self.variant_named(&ty, name)?;
        Ok(self.types.variants(&ty).swap_remove(variant))
    }

    fn struct_literal(
        &mut self,
        name: &str,
        written: &'p [(String, syntax::Expr)],
        rest: Option<&'p syntax::Expr>,
        ty: Option<&Ty>,
    ) -> BuildResult<Operand> {
        let ty = self.constructed_type(name, ty);
        let record = ty.as_ref().map_or_else(|| model_record(name), |ty| self.record_of(ty));
        let variant = ty.as_ref().map_or(Ok(0), |ty| self.variant_named(ty, name))?;
        let Some(record) = record else {
            // rustc reports no type for a struct literal with a field that diverges, as in `S { a: f(), b: return }`.
            // The fields before that one still run.
            for value in written.iter().map(|(_, value)| value).chain(rest) {
                self.operand(value, None)?;
            }
            return Err(untyped());
        };
        let declared = &record.variants[variant].fields;
        let hints = self.field_hints(name, ty.as_ref())?;
        let mut values: Vec<Option<Operand>> = declared.iter().map(|_| None).collect();
        for (field, expr) in written {
            let index = declared.iter().position(|it| it.name == *field).ok_or_else(untyped)?;
            let value = self.operand(expr, hints.get(index))?;
            values[index] = Some(if let Some(ty) = hints.get(index) { self.coerce(value, ty)? } else { value });
        }
        let base = rest.map(|base| self.place(base, Access::Shared)).transpose()?;
        let mut fields = Vec::new();
        for (index, value) in values.into_iter().enumerate() {
            fields.push(match (value, &base) {
                (Some(value), _) => value,
                (None, Some(base)) => self.copy_or_move(self.field(base.clone(), variant, index))?,
                // A union is built as a struct with all its fields. Its literal names only one, so the others get an
                // empty value.
                (None, None) => Operand(Expr::empty(hints.get(index).cloned().ok_or_else(untyped)?)),
            });
        }
        self.construct(name, fields, ty.as_ref())
    }

    fn tuple(&mut self, parts: &'p [syntax::Expr], ty: Option<&Ty>) -> BuildResult<Operand> {
        let hints = ty.filter(|ty| matches!(ty, Ty::Tuple(_))).map_or(&[][..], Ty::parts);
        let mut fields = Vec::new();
        for (index, part) in parts.iter().enumerate() {
            fields.push(self.operand(part, hints.get(index))?);
        }
        self.aggregate(&Ty::tuple(fields.iter().map(|field| field.ty().clone())), 0, fields)
    }

    /// Builds `[a, b]` or `vec![a, b]`.
    fn list(&mut self, parts: &'p [syntax::Expr], ty: Option<&Ty>) -> BuildResult<Operand> {
        let element = ty.map(|ty| ty.argument(0));
        let mut items = Vec::new();
        for part in parts {
            let item = self.operand(part, element.as_ref())?;
            items.push(if let Some(element) = &element { self.coerce(item, element)?.0 } else { item.0 });
        }
        let ty = ty.cloned().ok_or_else(untyped)?;
        self.evaluate(if items.is_empty() { Expr::empty(ty) } else { Expr::new(Op::Aggregate(0), ty, items) })
    }

    /// Builds `[item; N]`, or `vec![item; count]` if there is a count.
    fn repeated(
        &mut self,
        mut item: &'p syntax::Expr,
        count: Option<&'p syntax::Expr>,
        ty: Option<&Ty>,
    ) -> BuildResult<Operand> {
        let mut element = ty.map(|ty| ty.argument(0));
        // In `[[x; M]; N]`, even one row may be too large for the stack, so the rows are filled in place from `x`.
        let has_rows = count.is_none() && matches!(item.kind, ExprKind::Repeat(_));
        while let (true, ExprKind::Repeat(inner)) = (has_rows, &item.kind) {
            (item, element) = (inner, element.map(|row| row.argument(0)));
        }
        let item =
            self.operand(if let ExprKind::Const(block) = &item.kind { block } else { item }, element.as_ref())?;
        let count = count.map(|count| self.operand(count, None)).transpose()?;
        let (ty, element) = ty.zip(element).ok_or_else(untyped)?;
        let item = self.coerce(item, &element)?;
        match count {
            Some(count) => self.call_function("filled_vector", vec![item, count], Some(ty)),
            None if item.0.is_zero() => Ok(Operand(Expr::empty(ty.clone()))),
            None if has_rows => self.call_function("filled_rows", vec![item], Some(ty)),
            None => self.call_function("filled_array", vec![item], Some(ty)),
        }
    }

    fn range(&mut self, ends: [&'p Option<Box<syntax::Expr>>; 2], is_inclusive: bool) -> BuildResult<Operand> {
        let mut fields = Vec::new();
        for end in ends.into_iter().flatten() {
            fields.push(self.operand(end, None)?);
        }
        let name = match (ends.map(Option::is_some), is_inclusive) {
            ([true, true], false) => "Range",
            ([true, true], true) => "RangeInclusive",
            ([true, false], _) => "RangeFrom",
            ([false, true], false) => "RangeTo",
            ([false, true], true) => "RangeToInclusive",
            ([false, false], _) => return Ok(Operand(Expr::empty(Ty::Std(Std::RangeFull, [].into())))),
        };
        let ty = Ty::model(name, [fields[0].ty().clone()]);
        fields.extend((name == "RangeInclusive").then(|| Operand(Expr::truth(false))));
        self.aggregate(&ty, 0, fields)
    }

    /// Builds `value?`: returns early on `None` or `Err`, and otherwise gives the value inside.
    fn propagate(&mut self, value: Operand) -> BuildResult<Operand> {
        let success = match value.ty().model_name() {
            Some("Option") => 1,
            Some("Result") => 0,
            _ => return refuse(format!("`?` on `{}`", value.ty()), "use `Option` or `Result`"),
        };
        let place: Place = self.materialise(value)?;
        let route = self.frame().returns.clone();
        let fail = |this: &mut Self| {
            let Some(ty) = this.destination_type(&route.destination) else { return this.jump(route.label) };
            let failure = match success {
                1 => Vec::new(),
                _ => {
                    let error = this.copy_or_move(this.field(place.clone(), 1, 0))?;
                    vec![this.call_on(&ty.argument(1), "from", vec![error])?]
                }
            };
            let failure = this.aggregate(&ty, 1 - success, failure)?;
            this.leave(failure, &route)
        };
        self.branch(self.is_variant(&place, success), |_| Ok(()), fail)?;
        self.copy_or_move(self.field(place.clone(), success, 0))
    }
}
