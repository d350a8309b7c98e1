//! What `derive` stands for, written out for the types that need it.

use rustc_hash::{FxHashMap, FxHashSet};

use super::records::{Encoding, Layout};
use super::value::Maybe;
use super::{Lowered, Lowerer, Value, at, refuse};
use crate::port::code::{Expr, Function, Op, Receiver, Stmt};
use crate::port::probe::InstanceId;
use crate::port::syntax::{self, Kind};
use crate::port::ty::{Access, I32, Std, Ty};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Ability {
    Equality,
    Order,
    Hash,
}

#[derive(Default)]
pub struct Derived {
    required: FxHashSet<(Ty, Ability)>,
    /// They wait until every record has its fields.
    pending: Vec<(Ty, Ability)>,
    /// The function that makes each variant.
    pub makers: FxHashMap<(Ty, String), String>,
    /// The function that shows a type for debugging, by the text of its options.
    pub debuggers: FxHashMap<(Ty, String), String>,
    pub operators: FxHashSet<(usize, String, String)>,
}

impl<'p> Lowerer<'p> {
    /// Sees to it that C++ can compare or hash the type.
    pub(super) fn require(&mut self, ty: &Ty, ability: Ability) -> Lowered<()> {
        let ty = &ty.representation();
        if !self.derived.required.insert((ty.clone(), ability)) {
            return Ok(());
        }
        let helper = match ty {
            Ty::User(..) => {
                self.derived.pending.push((ty.clone(), ability));
                return if ability == Ability::Hash { self.require(ty, Ability::Equality) } else { Ok(()) };
            }
            Ty::Ref(Access::Mutable, _) if self.is_pointer(ty) => {
                return refuse("a comparison of values that hold a `&mut`", "compare what they refer to");
            }
            Ty::Std(Std::Result, _) if ability != Ability::Equality || ty.argument(1).is(Std::Error) => {
                return refuse(format!("this comparison of `{ty}`"), "match on it, or use `ok()`");
            }
            Ty::Slice(_) => Some("Slice".into()),
            Ty::Std(kind @ (Std::Box | Std::Reverse | Std::Wrapping | Std::Result | Std::Range), _) => {
                Some(format!("{kind:?}"))
            }
            Ty::Std(Std::RangeInclusive, _) => Some("Range".into()),
            _ => self.is_pointer(ty).then(|| "Ref".into()),
        };
        let part = ["equal", "less", "hash"][ability as usize];
        self.helper_parts.extend(helper.map(|helper| format!("{helper}.{part}")));
        if ability == Ability::Hash {
            self.require(ty, Ability::Equality)?;
            self.helper_parts.extend(self.hash_parts(ty).iter().map(|part| format!("Hash.{part}")));
        }
        for part in ty.parts().iter() {
            self.require(part, ability)?;
        }
        Ok(())
    }

    fn hash_parts(&self, ty: &Ty) -> &'static [&'static str] {
        match ty {
            Ty::Int(int) if int.bits > 64 => &["wide"],
            Ty::Tuple(parts) if parts.len() == 2 => &["pair"],
            Ty::Tuple(_) => &["tuple"],
            Ty::Std(Std::Option, _) => &["optional"],
            _ if ty.is(Std::Box) || self.is_pointer(ty) => &["pointer"],
            _ if ty.is_wrapper() || ty.is_range() => &["fields", "tuple"],
            _ if ty.is_scalar() || matches!(ty, Ty::Ref(..)) => &[],
            _ => &["items"],
        }
    }

    pub(super) fn write_required(&mut self) -> Lowered<()> {
        while let Some((ty, ability)) = self.derived.pending.pop() {
            let layout = self.layout(&ty)?;
            at(layout.record.span.start, self.write_ability(&ty, &layout, ability))?;
        }
        Ok(())
    }

    fn write_ability(&mut self, ty: &Ty, layout: &Layout<'p>, ability: Ability) -> Lowered<()> {
        let own = match ability {
            Ability::Equality => {
                self.implementation("PartialEq", "eq", |it| it.owner == *ty && it.params[1].peeled() == ty)
            }
            Ability::Order => self.own_order(ty, layout)?,
            Ability::Hash => return self.write_fields(ty, layout),
        };
        let is_derived = layout.record.derives(if ability == Ability::Order { "PartialOrd" } else { "PartialEq" });
        match layout.encoding {
            Encoding::Plain if own.is_some() => {
                return refuse("a hand-written comparison of an enum without data", "derive it");
            }
            Encoding::Plain => return Ok(()),
            // Rust never compares it.
            _ if own.is_none() && !is_derived => return Ok(()),
            _ => {}
        }
        let operator = if ability == Ability::Order { "<" } else { "==" };
        let head = Function { name: format!("operator{operator}"), receiver: Receiver::Const, ..Function::default() };
        let method = self.synthesized(head, &[("other", ty.clone().shared())], &Ty::Bool, |this, mut args| {
            let mine = Value::place(ty.clone(), Expr::new(Op::This, []).deref());
            let other = args.remove(0);
            let Some(instance) = own else {
                return this.fields_compared(layout, ability, mine, other).map(Value::truth);
            };
            let answer = this.call_method(instance, vec![mine, other])?;
            if ability == Ability::Equality {
                return Ok(answer);
            }
            let maybe = if answer.ty.is_maybe() { this.opened(answer)? } else { Maybe::some(answer) };
            this.both(maybe.condition, |this| this.sign_test("<", maybe.value)).map(Value::truth)
        })?;
        self.add_method(layout, method);
        Ok(())
    }

    /// Rust's containers go by `cmp` or by `partial_cmp` as they please, and C++ has one `<`.
    fn own_order(&self, ty: &Ty, layout: &Layout<'p>) -> Lowered<Option<InstanceId>> {
        let find = |name: &str, method: &str| self.implementation(name, method, |it| it.owner == *ty);
        let total = find("Ord", "cmp");
        let partial = find("PartialOrd", "partial_cmp");
        let forwards = |instance: InstanceId, to: &str| forwards_to(&self.facts.instances[instance].function.body, to);
        let overrides = ["lt", "le", "gt", "ge"].into_iter().find_map(|name| find("PartialOrd", name));
        let (chosen, are_one_order) = match (total, partial) {
            (Some(total), Some(partial)) if forwards(total, "partial_cmp") => (Some(partial), true),
            (Some(total), Some(partial)) => (Some(total), forwards(partial, "cmp")),
            (Some(total), None) if layout.record.derives("PartialOrd") => (None, forwards(total, "partial_cmp")),
            (None, Some(partial)) if layout.record.derives("Ord") => (None, forwards(partial, "cmp")),
            _ => (total.or(partial), true),
        };
        if are_one_order && overrides.is_none() {
            return Ok(chosen);
        }
        let place = overrides.or(partial).or(total).map_or(0, |it| self.facts.instances[it].function.span.start);
        let help =
            "write the order in `Ord::cmp`, and give `PartialOrd` only a `partial_cmp` of `Some(self.cmp(other))`";
        at(place, refuse(format!("`{ty}`, which may have two orders"), help))
    }

    fn members_of(layout: &Layout<'p>, object: &Expr) -> Vec<Expr> {
        let kind = (layout.encoding == Encoding::Tagged).then_some("kind");
        kind.into_iter()
            .chain(layout.fields().map(|field| &*field.member))
            .map(|name| object.clone().member(name))
            .collect()
    }

    fn fields_compared(
        &mut self,
        layout: &Layout<'p>,
        ability: Ability,
        mine: Value<'p>,
        other: Value<'p>,
    ) -> Lowered<Expr> {
        let is_total = self.is_total(&mine.ty);
        let mine = self.read(mine)?;
        let other = self.read(other)?;
        let mine = Self::members_of(layout, &mine);
        let other = Self::members_of(layout, &other);
        let has_float = layout.fields().any(|field| !self.is_total(&field.ty));
        if ability == Ability::Order && (!is_total || has_float) {
            let kind = (layout.encoding == Encoding::Tagged).then_some(I32);
            let types = kind.iter().chain(layout.fields().map(|field| &field.ty));
            let pairs = mine
                .into_iter()
                .zip(other)
                .zip(types)
                .map(|((a, b), ty)| [self.loaded(a, ty), self.loaded(b, ty)])
                .collect();
            return self.lexicographic(pairs);
        }
        for field in layout.fields() {
            self.require(&field.ty, ability)?;
        }
        let [mine, other] =
            [mine, other].map(|mut all| if all.len() == 1 { all.remove(0) } else { Expr::call("tie", all) });
        Ok(mine.infix(if ability == Ability::Order { "<" } else { "==" }, other))
    }

    fn write_fields(&mut self, ty: &Ty, layout: &Layout<'p>) -> Lowered<()> {
        if let Some(owner) = self.program.hand_written("Hash", &layout.record.name) {
            return at(
                owner.span.start,
                refuse("a hand-written `Hash`", format!("derive it, or key the table by a field of `{ty}`")),
            );
        }
        if layout.encoding != Encoding::Struct {
            self.need_part("Hash.enum");
        }
        if layout.encoding == Encoding::Plain {
            return Ok(());
        }
        self.need_part("Hash.fields");
        self.need_part("Hash.tuple");
        for field in layout.fields() {
            self.require(&field.ty, Ability::Hash)?;
        }
        let fields = Expr::call("tie", Self::members_of(layout, &Expr::new(Op::This, []).deref()));
        let name = "fields".into();
        let result = "auto".into();
        let body = vec![Stmt::Return(Some(fields))];
        self.add_method(layout, Function { name, result, body, receiver: Receiver::Const, ..Function::default() });
        Ok(())
    }
}

/// The variable that it names or borrows.
fn local_in(expr: &syntax::Expr) -> Option<syntax::Id> {
    match &expr.kind {
        Kind::Borrow(_, inner) => local_in(inner),
        Kind::Local(id) => Some(*id),
        _ => None,
    }
}

/// Whether the body is `self.method(other)`, but for a `Some`, an `unwrap` or the like.
fn forwards_to(body: &syntax::Expr, method: &str) -> bool {
    let is_in_order = |first: &syntax::Expr, second: &syntax::Expr| {
        local_in(first).zip(local_in(second)).is_some_and(|(first, second)| first < second)
    };
    match &body.kind {
        Kind::Block(block) => {
            let mut code = block.statements.iter().filter_map(|statement| match statement {
                syntax::Statement::Expr(expr) => Some(Some(expr)),
                syntax::Statement::Let(_) => Some(None),
                _ => None,
            });
            code.next().unwrap_or(block.tail.as_deref()).is_some_and(|only| forwards_to(only, method))
        }
        Kind::Return(Some(value)) => forwards_to(value, method),
        Kind::Method { receiver, name, args, .. } if name == method => is_in_order(receiver, &args[0]),
        Kind::Method { receiver, name, .. } => {
            (name.starts_with("unwrap") || name == "expect") && forwards_to(receiver, method)
        }
        Kind::Call(callee, args) => match (&callee.kind, &args[..]) {
            (Kind::Path(path), [only]) => path.name == "Some" && forwards_to(only, method),
            (Kind::Path(path), [first, second]) => path.name == method && is_in_order(first, second),
            _ => false,
        },
        _ => false,
    }
}
