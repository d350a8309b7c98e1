//! Plans over the parts of a slice.

use std::rc::Rc;

use super::counted::Counted;
use super::{Kind, Plan, Slot, Source};
use crate::port::code::{Expr, Head, quote};
use crate::port::lower::{Lowered, Lowerer, Value};
use crate::port::ty::{Access, Ty};

/// Each method with how many parts there are and where part `$2` starts and ends, if `$0` is cut by the size `$1`.
const CUTS: [(&str, &str, &str, &str); 5] = [
    ("windows", "$0.size() < ~1 ? 0 : $0.size() - ~1 + 1", "$2", "$2 + ~1"),
    ("chunks", "$0.empty() ? 0 : ($0.size() - 1) / ~1 + 1", "$2 * ~1", "min($2 * ~1 + ~1, $0.size())"),
    ("chunks_exact", "$0.size() / ~1", "$2 * ~1", "$2 * ~1 + ~1"),
    (
        "rchunks",
        "$0.empty() ? 0 : ($0.size() - 1) / ~1 + 1",
        "$0.size() - min($2 * ~1 + ~1, $0.size())",
        "$0.size() - $2 * ~1",
    ),
    ("rchunks_exact", "$0.size() / ~1", "$0.size() - $2 * ~1 - ~1", "$0.size() - $2 * ~1"),
];

impl<'p> Lowerer<'p> {
    /// `None` if slices have no such method.
    pub fn slice_plan(&mut self, name: &str, slice: Value<'p>, arg: Value<'p>, item: &Ty) -> Lowered<Option<Plan<'p>>> {
        let (access, name) = name.strip_suffix("_mut").map_or((Access::Shared, name), |name| (Access::Mutable, name));
        let cut = CUTS.into_iter().find(|cut| cut.0 == name);
        if cut.is_none() && name != "split" && name != "chunk_by" {
            return Ok(None);
        }
        let lent = self.borrowed(slice, access)?;
        let items = self.steady(lent)?;
        let ty = item.clone();
        let Some((_, count, start, end)) = cut else { return self.runs(name, items, arg, ty).map(Some) };
        let size = self.pinned_code("size", arg)?;
        let count = self.pin_as("count", Value::size(quote(count, &[&items, &size])))?;
        let part = move |this: &mut Self, index: Value<'p>| {
            let index = this.read(index)?;
            let [start, end] = [start, end].map(|template| quote(template, &[&items, &size, &index]));
            this.part_between(&items, &start, &end, &ty)
        };
        Ok(Some(Plan::counted(item.clone(), Counted::up_to(count, Rc::new(part)))))
    }

    fn part_between(&mut self, items: &Expr, start: &Expr, end: &Expr, ty: &Ty) -> Lowered<Value<'p>> {
        Ok(Value::of(ty.clone(), quote("subslice($0, ~1, ~2)", &[items, start, end]).implicit(self.spell(ty)?)))
    }

    /// `split` and `chunk_by`.
    fn runs(&mut self, name: &str, items: Expr, test: Value<'p>, ty: Ty) -> Lowered<Plan<'p>> {
        let mut plan = Plan { slots: vec![Slot::size("next", Expr::literal(0))], ..Plan::empty(ty.clone()) };
        let test = self.hold(test, &mut plan)?;
        let has_separators = name == "split";
        plan.kind = Kind::Source(Source::new(move |this, slots| {
            let has_more =
                quote(if has_separators { "$0 <= $1.size()" } else { "$0 < $1.size()" }, &[&slots[0], &items]);
            this.maybe_after(has_more, |this| {
                let start = this.pinned_code("start", Value::size(slots[0].clone()))?;
                let end = this
                    .state("end", Value::size(quote("$0 + $1", &[&start, &Expr::literal(u8::from(!has_separators))])))?
                    .into();
                this.labelled(|this, found| {
                    this.repeat(Head::While(quote("$0 < $1.size()", &[&end, &items])), |this, _| {
                        let looked_at = &["$0[$1 - 1]", "$0[$1]"][usize::from(has_separators)..];
                        let element = |template: &&str| {
                            this.borrowed(
                                this.loaded(quote(template, &[&items, &end]), &ty.peeled().argument(0)),
                                Access::Shared,
                            )
                        };
                        let args = looked_at.iter().map(element).collect::<Lowered<_>>()?;
                        let verdict = this.verdict(&test, args)?;
                        this.exit_if(if has_separators { verdict } else { verdict.negated() }, found)?;
                        this.run(quote("++$0", &[&end]));
                        Ok(())
                    })
                })?;
                this.run(quote("$0 = $1 + $2", &[&slots[0], &end, &Expr::literal(u8::from(has_separators))]));
                this.part_between(&items, &start, &end, &ty)
            })
        }));
        Ok(plan)
    }
}
