//! Turns a pattern into conditions without effects, and finds the place that each of its variables binds.

use super::{BuildResult, BuildStop, IrBuilder, Place, refuse};
use crate::port::ir::{Ability, BinOp, Expr, Op};
use crate::port::syntax::{Binding, ExprKind, Literal, Pattern, PatternKind};
use crate::port::ty::{Access, Ty, USIZE};

/// The most cases that one pattern may expand to. Each nested `|` that binds variables multiplies their number.
const MOST_CASES: usize = 256;

/// One way in which a value may match a pattern, with one alternative chosen from each `|`.
#[derive(Clone)]
pub struct PatternCase<'p> {
    pub condition: Expr,
    /// Each variable with the place that it binds, and the kind of borrow if it binds by reference.
    pub bindings: Vec<(&'p Binding, Place, Option<Access>)>,
}

/// How to expand `|` alternatives that bind no variables.
#[derive(Clone, Copy, PartialEq)]
pub enum Alternatives {
    /// The alternatives become one case, whose condition joins theirs with `||`.
    Joined,
    /// Each alternative is a case of its own, since a guard runs once for each alternative that matches.
    Apart,
}

#[derive(Clone, Copy)]
struct MatchMode {
    /// The default binding mode: the borrow that variables get once the pattern has matched through a reference.
    binding: Option<Access>,
    alternatives: Alternatives,
}

fn is_rest(pattern: &Pattern) -> bool {
    match &pattern.kind {
        PatternKind::Binding(_, Some(inner)) => is_rest(inner),
        kind => matches!(kind, PatternKind::Rest),
    }
}

/// Pairs each subpattern of a tuple with the index of the field that it matches, among `count` fields, skipping over
/// any `..`.
fn positions(parts: &[Pattern], count: usize) -> impl Iterator<Item = (usize, &Pattern)> {
    let rest = parts.iter().position(is_rest).unwrap_or(parts.len());
    let placed = parts.iter().enumerate().filter(move |&(index, _)| index != rest);
    placed.map(move |(index, part)| (if index < rest { index } else { count + index - parts.len() }, part))
}

fn when<'p>(condition: Expr) -> Vec<PatternCase<'p>> {
    vec![PatternCase { condition, bindings: Vec::new() }]
}

fn both(first: Expr, second: Expr) -> Expr {
    match (first.as_bool(), second.as_bool()) {
        (Some(false), _) | (_, Some(true)) => first,
        (_, Some(false)) => second,
        _ => first.and(second),
    }
}

/// Returns the cases for matching two subpatterns together: every combination of one from `earlier` and one from
/// `later`.
fn product<'p>(earlier: Vec<PatternCase<'p>>, later: &[PatternCase<'p>]) -> BuildResult<Vec<PatternCase<'p>>> {
    if earlier.len() * later.len() > MOST_CASES {
        return refuse(format!("a pattern with more than {MOST_CASES} ways to match"), "split it into nested matches");
    }
    let joined = |first: &PatternCase<'p>, second: &PatternCase<'p>| PatternCase {
        condition: both(first.condition.clone(), second.condition.clone()),
        bindings: [&first.bindings[..], &second.bindings].concat(),
    };
    Ok(earlier.iter().flat_map(|first| later.iter().map(move |second| joined(first, second))).collect())
}

impl<'p> IrBuilder<'p> {
    pub(super) fn cases(
        &mut self,
        pattern: &'p Pattern,
        place: &Place,
        alternatives: Alternatives,
    ) -> BuildResult<Vec<PatternCase<'p>>> {
        self.test(pattern, place.clone(), MatchMode { binding: None, alternatives })
    }

    fn test(&mut self, pattern: &'p Pattern, place: Place, mode: MatchMode) -> BuildResult<Vec<PatternCase<'p>>> {
        self.located(pattern.span.start, |this| match &pattern.kind {
            PatternKind::Wild | PatternKind::Rest => Ok(when(Expr::truth(true))),
            PatternKind::Refused(refusal) => Err(BuildStop::Refused(refusal.clone())),
            PatternKind::Binding(binding, inner) => {
                let access = binding.borrows.or(mode.binding.filter(|_| !binding.is_mutable));
                let own =
                    PatternCase { condition: Expr::truth(true), bindings: vec![(binding, place.clone(), access)] };
                // The inner bindings come first: in `whole @ (part, _)`, `part` is copied before `whole` is moved.
                let inner =
                    inner.as_ref().map_or(Ok(when(Expr::truth(true))), |inner| this.test(inner, place, mode))?;
                product(inner, &[own])
            }
            PatternKind::Deref(inner) => this.test(inner, place.deref(), MatchMode { binding: None, ..mode }),
            PatternKind::Or(choices) => this.test_any(pattern, choices, &place, mode),
            _ => match place.ty().access() {
                Some(access) => {
                    let access = if mode.binding == Some(Access::Shared) { Access::Shared } else { access };
                    this.test(pattern, place.deref(), MatchMode { binding: Some(access), ..mode })
                }
                None => this.test_shape(pattern, place, mode),
            },
        })
    }

    fn test_any(
        &mut self,
        whole: &Pattern,
        choices: &'p [Pattern],
        place: &Place,
        mode: MatchMode,
    ) -> BuildResult<Vec<PatternCase<'p>>> {
        let mut cases = Vec::new();
        for choice in choices {
            cases.extend(self.test(choice, place.clone(), mode)?);
        }
        let are_disjoint =
            choices.iter().all(|it| matches!(it.kind, PatternKind::Literal { .. } | PatternKind::Path(_)));
        if !whole.bindings().is_empty() || (mode.alternatives == Alternatives::Apart && !are_disjoint) {
            return Ok(cases);
        }
        Ok(when(cases.into_iter().map(|case| case.condition).reduce(Expr::or).unwrap_or(Expr::truth(false))))
    }

    fn test_shape(&mut self, pattern: &'p Pattern, place: Place, mode: MatchMode) -> BuildResult<Vec<PatternCase<'p>>> {
        let ty = place.ty().clone();
        let (variant, parts): (usize, Vec<(usize, &Pattern)>) = match &pattern.kind {
            _ if self.has_no_values(&ty) => return Ok(when(Expr::truth(false))),
            PatternKind::Range { start, end, is_inclusive } => {
                let mut condition = Expr::truth(true);
                for (limit, op) in [(start, BinOp::Ge), (end, if *is_inclusive { BinOp::Le } else { BinOp::Lt })] {
                    if let Some(limit) = limit {
                        let limit = self.pattern_constant(limit, &ty)?;
                        condition = condition.and(self.read(place.clone()).binary(op, self.read(limit)));
                    }
                }
                return Ok(when(condition));
            }
            PatternKind::Slice(parts) => return self.test_slice(parts, place, mode),
            PatternKind::TupleStruct(name, parts) if ty.is_model("Entry") => {
                let is_occupied = self.call_method(place.clone(), "is_occupied", Vec::new())?.reusable();
                let name = self.only_meaning(name, |name| name == "Occupied" || name == "Vacant")?;
                let condition = if name == "Occupied" { is_occupied } else { is_occupied.negated() };
                return product(when(condition), &self.test(&parts[0], place, mode)?);
            }
            PatternKind::Tuple(parts) => (0, positions(parts, ty.parts().len()).collect()),
            PatternKind::TupleStruct(name, parts) => {
                let variant = self.variant_named(&ty, name)?;
                (variant, positions(parts, self.types.variants(&ty)[variant].len()).collect())
            }
            PatternKind::Struct(name, fields) => {
                let variant = self.variant_named(&ty, name)?;
                (
                    variant,
                    fields.iter().filter_map(|(name, it)| Some((self.field_named(&ty, variant, name)?, it))).collect(),
                )
            }
            PatternKind::Path(_) if ty.is_erased() => return Ok(when(Expr::truth(true))),
            PatternKind::Path(expr) if matches!(ty, Ty::Adt(..)) && self.callee(expr.id).is_none() => {
                (self.variant_named(&ty, expr.path().map_or("", |path| &path.name))?, Vec::new())
            }
            _ => return self.test_constant(pattern, place).map(when),
        };
        let mut cases = when(self.is_variant(&place, variant));
        for (index, part) in parts {
            cases = product(cases, &self.test(part, self.field(place.clone(), variant, index), mode)?)?;
        }
        Ok(cases)
    }

    pub(super) fn is_variant(&self, place: &Place, variant: usize) -> Expr {
        match self.types.adts.get(place.ty()) {
            _ if place.ty().is_infallible() => Expr::truth(variant == 0),
            Some(adt) if adt.variants.len() > 1 => place.0.clone().under(Op::IsVariant(variant), Ty::Bool),
            _ => Expr::truth(true),
        }
    }

    /// Returns the condition that a place equals a constant pattern. Rust allows such a pattern only for a type that
    /// derives `PartialEq`, so C++'s `==` is always right.
    fn test_constant(&mut self, pattern: &'p Pattern, mut place: Place) -> BuildResult<Expr> {
        let mut constant = self.pattern_constant(pattern, place.ty())?;
        while constant.ty().access().is_some() {
            constant = constant.deref();
        }
        if place.ty().is_scalar() {
            return Ok(self.read(place).binary(BinOp::Eq, self.read(constant)));
        }
        if place.ty().is_contiguous() {
            (place, constant) = (place.unsize(), constant.unsize());
        }
        self.require(&place.ty().clone(), Ability::Equality)?;
        Ok(place.0.borrow(Access::Shared).binary(BinOp::Eq, constant.0.borrow(Access::Shared)))
    }

    fn pattern_constant(&mut self, pattern: &'p Pattern, ty: &Ty) -> BuildResult<Place> {
        let value = match &pattern.kind {
            PatternKind::Literal { literal, is_negative: true } => self.negative_literal(literal, ty)?,
            PatternKind::Literal { literal: literal @ Literal::Bytes(_), .. } => self.literal(literal, None)?,
            PatternKind::Literal { literal, .. } => self.literal(literal, Some(ty))?,
            PatternKind::Path(expr) => match &expr.kind {
                ExprKind::Path(path) if self.callee(expr.id).is_none() => self.standard_constant(path, ty)?,
                _ => return self.place(expr, Access::Shared),
            },
            _ => return refuse("this pattern", "use a guard"),
        };
        if value.0.is_constant() { Ok(Place(value.0.with(Op::Temporary))) } else { self.materialise(value) }
    }

    fn test_slice(&mut self, parts: &'p [Pattern], place: Place, mode: MatchMode) -> BuildResult<Vec<PatternCase<'p>>> {
        let rest = parts.iter().position(is_rest);
        let fixed = if let Ty::Array(_, length) = place.ty() { Some(*length) } else { None };
        let items = place.unsize();
        let length = fixed.map_or(items.0.clone().under(Op::Len, USIZE), Expr::size);
        let mut cases = when(match (parts.len(), rest) {
            _ if fixed.is_some() => Expr::truth(true),
            (1, Some(_)) => Expr::truth(true),
            (count, Some(_)) => length.clone().binary(BinOp::Ge, Expr::size(count - 1)),
            (count, None) => length.clone().binary(BinOp::Eq, Expr::size(count)),
        });
        let from_end = |count: usize| length.clone().binary(BinOp::Sub, Expr::size(count));
        for (index, part) in parts.iter().enumerate() {
            let inner = match rest {
                Some(rest) if index == rest && part.bindings().is_empty() => continue,
                Some(rest) if index == rest && fixed.is_some() => {
                    return refuse("a name for the rest of an array", "match on a slice");
                }
                Some(rest) if index == rest => {
                    items.clone().subslice(Expr::size(rest), from_end(parts.len() - rest - 1))
                }
                Some(rest) if index > rest => self.element(items.clone(), from_end(parts.len() - index)),
                _ => self.element(items.clone(), Expr::size(index)),
            };
            cases = product(cases, &self.test(part, inner, mode)?)?;
        }
        Ok(cases)
    }
}
