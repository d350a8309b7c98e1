//! Turns a pattern into a condition, and the values of its names.

use super::cases::Case;
use super::records::Encoding;
use super::value::Bounds;
use super::{Form, Lowered, Lowerer, Stop, Value, at, refuse};
use crate::port::code::{Expr, quote};
use crate::port::syntax::{Kind, Literal, Pattern, PatternKind};
use crate::port::ty::{Access, Std, Ty, USIZE};

fn is_rest(pattern: &Pattern) -> bool {
    match &pattern.kind {
        PatternKind::Binding(_, Some(inner)) => is_rest(inner),
        kind => matches!(kind, PatternKind::Rest),
    }
}

/// The index that each pattern stands for, among `count`.
pub fn positions(parts: &[Pattern], count: usize) -> Vec<(usize, &Pattern)> {
    let rest = parts.iter().position(is_rest).unwrap_or(parts.len());
    let placed = parts.iter().enumerate().filter(|&(index, _)| index != rest);
    placed.map(|(index, part)| (if index < rest { index } else { count + index - parts.len() }, part)).collect()
}

impl<'p> Lowerer<'p> {
    /// `mode` is how names are bound, once the pattern has looked through a reference.
    pub(super) fn test(
        &mut self,
        pattern: &'p Pattern,
        value: Value<'p>,
        mode: Option<Access>,
        case: &mut Case<'p>,
    ) -> Lowered<()> {
        let tested = match &pattern.kind {
            PatternKind::Wild | PatternKind::Rest => Ok(()),
            PatternKind::Refused(refusal) => Err(Stop::Refused(refusal.clone())),
            PatternKind::Binding(binding, inner) => {
                case.names.push((binding, value.clone(), binding.borrows.or(mode.filter(|_| !binding.is_mutable))));
                inner.as_ref().map_or(Ok(()), |inner| self.test(inner, value, mode, case))
            }
            PatternKind::Deref(inner) => {
                let target = self.referent_once(value)?;
                self.test(inner, target, None, case)
            }
            PatternKind::Or(choices) => {
                case.has_rivals |= pattern.has_rival_choices();
                self.test_any(choices, &value, mode, case)
            }
            _ => match value.ty {
                Ty::Ref(access, _) => {
                    let target = self.dereferenced(value.clone(), access)?.unwrap_or(value);
                    self.test(
                        pattern,
                        target,
                        Some(if mode == Some(Access::Shared) { Access::Shared } else { access }),
                        case,
                    )
                }
                _ => self.test_shape(pattern, value, mode, case),
            },
        };
        at(pattern.span.start, tested)
    }

    fn test_any(
        &mut self,
        choices: &'p [Pattern],
        value: &Value<'p>,
        mode: Option<Access>,
        case: &mut Case<'p>,
    ) -> Lowered<()> {
        let mut merged: Option<Case<'p>> = None;
        for choice in choices.iter().rev() {
            let mut own = Case::when(Expr::literal(true));
            self.test(choice, value.clone(), mode, &mut own)?;
            case.has_rivals |= own.has_rivals;
            let Some(later) = merged.replace(own.clone()) else { continue };
            for (binding, value, _) in &mut own.names {
                let Some((_, other, _)) = later.names.iter().find(|(it, ..)| it.id == binding.id) else { continue };
                let either = own.condition.clone().choose(self.read(value.clone())?, self.read(other.clone())?);
                *value = Value { is_place: value.is_place && other.is_place, ..Value::of(value.ty.clone(), either) };
            }
            own.condition = own.condition.or(later.condition);
            merged = Some(own);
        }
        if let Some(merged) = merged {
            case.require(merged.condition);
            case.names.extend(merged.names);
        }
        Ok(())
    }

    fn test_shape(
        &mut self,
        pattern: &'p Pattern,
        value: Value<'p>,
        mode: Option<Access>,
        case: &mut Case<'p>,
    ) -> Lowered<()> {
        match &pattern.kind {
            PatternKind::Range { start, end, is_inclusive } => {
                let ends = [(start, ">="), (end, if *is_inclusive { "<=" } else { "<" })];
                for (limit, operator) in
                    ends.into_iter().filter_map(|(limit, operator)| Some((limit.as_ref()?, operator)))
                {
                    let limit = self.pattern_constant(limit, &value.ty)?;
                    case.require(self.compared(operator, value.clone(), limit)?);
                }
            }
            PatternKind::Tuple(parts) => {
                for (index, part) in positions(parts, value.ty.parts().len()) {
                    let field = self.field(value.clone(), &index.to_string(), Access::Shared)?;
                    self.test(part, field, mode, case)?;
                }
            }
            PatternKind::Slice(parts) => self.test_slice(parts, value, mode, case)?,
            PatternKind::Path(expr)
                if !self.frame.instance.callees.contains_key(&expr.id) && value.ty.int().is_none() =>
            {
                let Kind::Path(path) = &expr.kind else { return refuse("this pattern", "use a guard") };
                self.variant_fields(&path.name, value, case)?;
            }
            PatternKind::TupleStruct(name, parts) => {
                let fields = self.variant_fields(name, value, case)?;
                if fields.is_empty() {
                    return Ok(());
                }
                for (index, part) in positions(parts, fields.len()) {
                    self.test(part, fields[index].1.clone(), mode, case)?;
                }
            }
            PatternKind::Struct(name, parts) => {
                for (field, value) in self.variant_fields(name, value, case)? {
                    if let Some((_, part)) = parts.iter().find(|(name, _)| *name == field) {
                        self.test(part, value, mode, case)?;
                    }
                }
            }
            _ => {
                let constant = self.pattern_constant(pattern, &value.ty)?;
                case.require(self.compared("==", value, constant)?);
            }
        }
        Ok(())
    }

    fn pattern_constant(&mut self, pattern: &'p Pattern, ty: &Ty) -> Lowered<Value<'p>> {
        match &pattern.kind {
            PatternKind::Literal { literal: Literal::Int { value, .. }, is_negative: true } => {
                self.negative(*value, ty)
            }
            PatternKind::Literal { literal: Literal::Float { digits, .. }, is_negative: true } => {
                Ok(self.float(&format!("-{digits}"), ty))
            }
            PatternKind::Literal { literal, .. } => self.literal(literal, ty),
            PatternKind::Path(expr) => match &expr.kind {
                Kind::Path(path) if !self.frame.instance.callees.contains_key(&expr.id) => {
                    self.standard_constant(path, ty)
                }
                _ => self.value(expr),
            },
            _ => refuse("this pattern", "use a guard"),
        }
    }

    /// Requires the variant, and gives its fields by their names.
    pub(super) fn variant_fields(
        &mut self,
        name: &str,
        value: Value<'p>,
        case: &mut Case<'p>,
    ) -> Lowered<Vec<(String, Value<'p>)>> {
        let name = self.program.original_name(name);
        let only = |value: Value<'p>| vec![("0".to_owned(), value)];
        match (&value.ty, &value.form) {
            (Ty::Std(Std::Option | Std::Result, _), _) => {
                let maybe = self.opened(value)?;
                let is_present = name == "Some" || name == "Ok";
                case.require(if is_present { maybe.condition } else { maybe.condition.negated() });
                Ok(only(if is_present { maybe.value } else { maybe.error }))
            }
            (Ty::Std(Std::Ordering, _), _) => {
                let operator = match name {
                    "Less" => "<",
                    "Equal" => "==",
                    _ => ">",
                };
                case.require(self.sign_test(operator, value)?);
                Ok(Vec::new())
            }
            (Ty::Std(Std::Reverse | Std::Wrapping, _), _) => self.field(value, "0", Access::Shared).map(only),
            (Ty::Std(Std::Range, _), _) => ["start", "end"]
                .into_iter()
                .map(|it| Ok((it.into(), self.field(value.clone(), it, Access::Shared)?)))
                .collect(),
            (Ty::Std(Std::Bound, _), Form::Nothing) => {
                case.require(Expr::literal(name == "Unbounded"));
                Ok(Vec::new())
            }
            (Ty::Std(Std::Bound, _), Form::Tuple(parts)) => {
                let is_included = self.read(parts[0].clone())?.truth();
                case.require(Expr::literal(name != "Unbounded" && is_included == Some(name == "Included")));
                Ok(only(parts[1].clone()))
            }
            (_, Form::Entry(entry)) => {
                let is_occupied = self.is_occupied(entry)?;
                case.require(if name == "Occupied" { is_occupied } else { is_occupied.negated() });
                Ok(only(value))
            }
            (Ty::User(..), _) => {
                let layout = self.layout(&value.ty)?;
                let code = self.read(value.clone())?;
                let variant = layout.variant(name)?;
                match layout.encoding {
                    Encoding::Struct => {}
                    Encoding::Plain => case.require(code.clone().ordered("==", variant.tag.clone())),
                    Encoding::Tagged => case.require(code.clone().member("kind").ordered("==", variant.tag.clone())),
                }
                let fields = variant.fields.iter();
                Ok(fields
                    .map(|it| (it.name.clone(), self.part_of(&value, code.clone().member(&it.member), &it.ty)))
                    .collect())
            }
            (ty, _) => refuse(format!("a pattern for `{ty}`"), "use its methods"),
        }
    }

    fn test_slice(
        &mut self,
        parts: &'p [Pattern],
        value: Value<'p>,
        mode: Option<Access>,
        case: &mut Case<'p>,
    ) -> Lowered<()> {
        let rest = parts.iter().position(is_rest);
        let element = value.ty.argument(0);
        let items = self.read(value.clone())?;
        let size = match value.ty {
            Ty::Array(_, length) => Expr::literal(length),
            _ => quote("~0.size()", &[&items]),
        };
        match (parts.len(), rest) {
            _ if size.is_literal() => {}
            (1, Some(_)) => {}
            (count, Some(_)) => case.require(size.clone().ordered(">=", Expr::literal(count - 1))),
            (count, None) => case.require(size.clone().ordered("==", Expr::literal(count))),
        }
        for (index, part) in parts.iter().enumerate() {
            let from_end = |count: usize| quote("$0 - $1", &[&size, &Expr::literal(count)]);
            let inner = match rest {
                Some(rest) if index == rest && part.bindings().is_empty() => continue,
                Some(_) if size.is_literal() && is_rest(part) => {
                    return refuse("a name for the rest of an array", "match on a slice");
                }
                Some(rest) if index == rest => {
                    let start = self.integer(rest as u128, &USIZE)?;
                    let end = Value::size(from_end(parts.len() - rest - 1));
                    self.sliced(value.clone(), Bounds { start: Some(start), end: Some(end), is_inclusive: false })?
                }
                Some(rest) if index > rest => self.loaded(items.clone().index(from_end(parts.len() - index)), &element),
                _ => self.loaded(items.clone().index(Expr::literal(index)), &element),
            };
            self.test(part, inner, mode, case)?;
        }
        Ok(())
    }
}
