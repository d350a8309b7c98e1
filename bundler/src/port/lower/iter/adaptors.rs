//! The methods that make one iterator of another.

use std::rc::Rc;

use super::counted::Counted;
use super::{Container, Conversion, Kind, Plan, Progress, Round, Sieve, Slot, Source, Stage};
use crate::port::code::{Expr, Stmt, quote};
use crate::port::lower::{Lowered, Lowerer, Value};
use crate::port::ty::{Access, Std, Ty, USIZE};

impl<'p> Plan<'p> {
    pub(super) fn mapped(self, item: Ty, convert: Conversion<'p>) -> Self {
        Self::new(item, Kind::Stage(Box::new(self), Stage::Map(convert)), [])
    }

    /// The same as mapping, for a conversion with no effects, which need not run for an item that is skipped.
    pub fn converted(self, item: Ty, convert: Conversion<'p>) -> Self {
        let after = |first: Conversion<'p>| -> Conversion<'p> {
            let convert = convert.clone();
            Rc::new(move |this, value| {
                let value = first(this, value)?;
                convert(this, value)
            })
        };
        let kind = match self.kind.clone() {
            Kind::Container(it) => {
                Kind::Container(Container { item: after(it.item), is_verbatim: false, is_plain: false, ..it })
            }
            Kind::Counted(it) => {
                Kind::Counted(Box::new(Counted { item: Some(it.item.map_or(convert.clone(), after)), ..*it }))
            }
            _ => return self.mapped(item, convert),
        };
        self.becoming(item, kind)
    }

    fn sifted(
        self,
        item: &Ty,
        sieve: Sieve,
        slots: impl Into<Vec<Slot>>,
        sift: impl Fn(&mut Lowerer<'p>, Value<'p>, Round<'_>) -> Lowered<Value<'p>> + 'p,
    ) -> Self {
        Self::new(item.clone(), Kind::Stage(Box::new(self), Stage::Sift(Rc::new(sift), sieve)), slots)
    }
}

impl<'p> Lowerer<'p> {
    /// `None` if there is no such adaptor.
    pub(super) fn adapted(
        &mut self,
        name: &str,
        plan: Plan<'p>,
        mut args: Vec<Value<'p>>,
        item: &Ty,
    ) -> Lowered<Option<Value<'p>>> {
        let plan = match (name, args.pop()) {
            ("into_iter", None) => plan,
            ("fuse", None) => self.chained(plan, Plan::empty(item.clone())),
            ("copied" | "cloned", None) => self.with_copies(plan, item),
            ("rev", None) => self.reversed(plan)?,
            ("enumerate", None) => self.enumerated(plan),
            ("flatten", None) => self.flattened(plan, item),
            ("peekable", None) => self.peekable(plan)?,
            ("cycle", None) => self.cycled(plan)?,
            ("skip" | "take" | "step_by", Some(count)) => {
                let count = self.pin_as("count", count)?;
                self.by_count(name, plan, count)?
            }
            ("chain", Some(other)) => self.plan_of(other).map(|other| self.chained(plan, other))?,
            ("zip", Some(other)) => {
                let other = self.plan_of(other)?;
                self.zipped(plan, other)?
            }
            (_, Some(function)) => {
                return Ok(self.by_function(name, plan, args.pop(), function, item)?.map(Plan::into_value));
            }
            _ => return Ok(None),
        };
        Ok(Some(plan.into_value()))
    }

    fn by_function(
        &mut self,
        name: &str,
        mut plan: Plan<'p>,
        initial: Option<Value<'p>>,
        function: Value<'p>,
        item: &Ty,
    ) -> Lowered<Option<Plan<'p>>> {
        let initial = initial.map(|value| self.pin(value)).transpose()?;
        let mut holder = Plan::empty(item.clone());
        let function = self.hold(function, &mut holder)?;
        let result = function.ty.signature().1;
        let open = [Slot::flag("is_open")];
        plan = match name {
            "map" => plan.mapped(result, Rc::new(move |this, item| this.invoke(&function, vec![item]))),
            "flat_map" => {
                self.flattened(plan.mapped(result, Rc::new(move |this, item| this.invoke(&function, vec![item]))), item)
            }
            "inspect" => plan.mapped(
                item.clone(),
                Rc::new(move |this, item| {
                    let (item, done) = this.shown_to(&function, item)?;
                    this.discard(done)?;
                    Ok(item)
                }),
            ),
            "filter" => plan.sifted(item, Sieve::Stateless, [], move |this, item, round| {
                let (item, is_kept) = this.tested(&function, item)?;
                this.exit_if(is_kept.negated(), round.next)?;
                Ok(item)
            }),
            "filter_map" => plan.sifted(item, Sieve::Stateless, [], move |this, item, round| {
                let maybe = this.invoke(&function, vec![item])?;
                this.present_or_skipped(maybe, round)
            }),
            "skip_while" => {
                plan.sifted(item, Sieve::Stateful, [Slot::flag("is_skipping")], move |this, item, round| {
                    let item = this.pin(item)?;
                    let is_skipped =
                        this.both(round.slots[0].clone(), |this| Ok(this.tested(&function, item.clone())?.1))?;
                    this.exit_if(is_skipped, round.next)?;
                    this.emit(Stmt::assign(round.slots[0].clone(), Expr::literal(false)));
                    Ok(item)
                })
            }
            "take_while" => plan.sifted(item, Sieve::Ending, open, move |this, item, round| {
                let (item, is_kept) = this.tested(&function, item)?;
                this.only_if(is_kept.negated(), |this| {
                    this.emit(Stmt::assign(round.slots[0].clone(), Expr::literal(false)));
                    this.jump(round.end)
                })?;
                Ok(item)
            }),
            // Neither this nor `scan` remembers that it has ended.
            "map_while" => plan.sifted(item, Sieve::Stateful, [], move |this, item, round| {
                let maybe = this.invoke(&function, vec![item])?;
                this.present_or_skipped(maybe, Round { next: round.end, ..round })
            }),
            "scan" => {
                let Some(initial) = initial else { return Ok(None) };
                let ty = initial.ty.clone();
                let slot = self.slot("state", initial)?;
                plan.sifted(item, Sieve::Stateful, [slot], move |this, item, round| {
                    let state = this.borrowed(this.loaded(round.slots[0].clone(), &ty), Access::Mutable)?;
                    let maybe = this.invoke(&function, vec![state, item])?;
                    this.present_or_skipped(maybe, Round { next: round.end, ..round })
                })
            }
            _ => return Ok(None),
        };
        Ok(Some(Plan { owned: holder.owned, changes_owned: holder.changes_owned, ..plan }))
    }

    /// Calls the function with a reference to the item, and gives the item back with the result.
    pub(super) fn shown_to(&mut self, function: &Value<'p>, item: Value<'p>) -> Lowered<(Value<'p>, Value<'p>)> {
        let item = self.pin(item)?;
        let lent = self.borrowed(item.clone(), Access::Shared)?;
        self.invoke(function, vec![lent]).map(|result| (item, result))
    }

    pub fn tested(&mut self, test: &Value<'p>, item: Value<'p>) -> Lowered<(Value<'p>, Expr)> {
        let (item, verdict) = self.shown_to(test, item)?;
        Ok((item, self.read(verdict)?))
    }

    fn present_or_skipped(&mut self, maybe: Value<'p>, round: Round<'_>) -> Lowered<Value<'p>> {
        let maybe = self.opened(maybe)?;
        self.only_if(maybe.condition.clone().negated(), |this| {
            this.discard(maybe.error.clone())?;
            this.jump(round.next)
        })?;
        self.payload(maybe)
    }

    pub(super) fn with_copies(&mut self, plan: Plan<'p>, item: &Ty) -> Plan<'p> {
        let is_verbatim = matches!(&plan.kind, Kind::Container(it) if it.element == *item && it.is_plain);
        let mut plan = plan.converted(item.clone(), Rc::new(|this, lent| this.copy_of_referent(lent)));
        if let Kind::Container(container) = &mut plan.kind {
            container.is_verbatim = is_verbatim;
        }
        plan
    }

    fn flattened(&mut self, plan: Plan<'p>, item: &Ty) -> Plan<'p> {
        if !plan.item.is_maybe() {
            return Plan::new(item.clone(), Kind::Flatten(Box::new(plan)), []);
        }
        plan.sifted(item, Sieve::Stateless, [], |this, maybe, round| this.present_or_skipped(maybe, round))
    }

    pub fn chained(&mut self, first: Plan<'p>, second: Plan<'p>) -> Plan<'p> {
        Plan::new(first.item.clone(), Kind::Chain(Box::new([first, second])), [Slot::flag("is_in_first")])
    }

    pub fn enumerated(&mut self, plan: Plan<'p>) -> Plan<'p> {
        let item = Ty::tuple([USIZE, plan.item.clone()]);
        if let Some(counted) = plan.numbering().filter(Counted::has_indices) {
            let length = Value::of(USIZE, counted.length()).at_most(counted.end.most);
            let pair: Conversion<'p> = Rc::new(move |this, index| {
                let code = this.read(index.clone())?;
                Ok(Value::tuple(vec![index, counted.nth(this, &code)?]))
            });
            return plan.becoming(item, Kind::Counted(Box::new(Counted::up_to(length, pair))));
        }
        // The numbers go in first, so that they can come from the container.
        if let (Kind::Stage(inner, Stage::Map(convert)), Progress::Fresh) = (plan.kind.clone(), plan.progress) {
            let second: Conversion<'p> = Rc::new(move |this, pair| {
                let index = this.field(pair.clone(), "0", Access::Shared)?;
                let inner = this.field(pair, "1", Access::Shared)?;
                Ok(Value::tuple(vec![index, convert(this, inner)?]))
            });
            return plan.becoming(item, Kind::Stage(Box::new(self.enumerated(*inner)), Stage::Map(second)));
        }
        plan.sifted(&item, Sieve::Stateful, [Slot::size("count", Expr::literal(0))], |this, item, round| {
            let item = if this.is_pure(&item) { item } else { this.pin(item)? };
            let index = this.pin_as("i", Value::size(quote("$0++", &[&round.slots[0]])))?;
            Ok(Value::tuple(vec![index, item]))
        })
    }

    pub fn by_count(&mut self, name: &str, plan: Plan<'p>, count: Value<'p>) -> Lowered<Plan<'p>> {
        let item = plan.item.clone();
        if let Some(kind) = self.renumbered(name, &plan, &count)? {
            return Ok(plan.becoming(item, kind));
        }
        if let (Kind::Stage(inner, map @ Stage::Map(_)), Progress::Fresh, "take") =
            (plan.kind.clone(), plan.progress, name)
        {
            return Ok(plan.becoming(item, Kind::Stage(Box::new(self.by_count(name, *inner, count)?), map)));
        }
        let count = self.read(count)?;
        if name == "take" {
            return Ok(plan.sifted(&item, Sieve::Limited, [Slot::size("left", count)], |this, item, round| {
                this.run(quote("--$0", &[&round.slots[0]]));
                Ok(item)
            }));
        }
        let (first, stride) = if name == "skip" { (count, None) } else { (Expr::literal(0), Some(count)) };
        Ok(plan.sifted(&item, Sieve::Stateful, [Slot::size("to_skip", first)], move |this, item, round| {
            this.only_if(quote("$0 > 0", &[&round.slots[0]]), |this| {
                this.discard(item.clone())?;
                this.run(quote("--$0", &[&round.slots[0]]));
                this.jump(round.next)
            })?;
            if let Some(stride) = &stride {
                this.run(quote("$0 = ~1 - 1", &[&round.slots[0], stride]));
            }
            Ok(item)
        }))
    }

    fn zipped(&mut self, first: Plan<'p>, second: Plan<'p>) -> Lowered<Plan<'p>> {
        let item = Ty::tuple([first.item.clone(), second.item.clone()]);
        let numberings = [&first, &second].map(|plan| plan.numbering().filter(Counted::has_indices));
        let [Some(left), Some(right)] = numberings else {
            return Ok(Plan::new(item, Kind::Zip(Box::new([first, second])), []));
        };
        let [a, b] = [&left, &right].map(|side| Value::of(USIZE, side.length()).at_most(side.end.most));
        let length = self.extreme("min", a, b)?;
        let pair: Conversion<'p> = Rc::new(move |this, index| {
            let index = this.read(index)?;
            Ok(Value::tuple(vec![left.nth(this, &index)?, right.nth(this, &index)?]))
        });
        let owned = [first.owned, second.owned].concat();
        let changes_owned = first.changes_owned || second.changes_owned;
        Ok(Plan { owned, changes_owned, ..Plan::counted(item, Counted::up_to(length, pair)) })
    }

    /// A source that can be looked into needs no room for an item.
    fn peekable(&mut self, plan: Plan<'p>) -> Lowered<Plan<'p>> {
        let is_pure = match &plan.kind {
            Kind::Source(source) => source.is_pure,
            kind => matches!(kind, Kind::Container(_) | Kind::Counted(_) | Kind::Steps(_)),
        };
        if is_pure && plan.progress != Progress::Lent {
            return Ok(plan);
        }
        let item = plan.item.clone();
        let ty = Ty::Iterator(plan.item.clone().into());
        let stream = self.stream(plan, &item)?;
        self.plan_of(Value::of(ty, stream))
    }

    fn cycled(&mut self, plan: Plan<'p>) -> Lowered<Plan<'p>> {
        let item = plan.item.clone();
        let vector = plan.item.clone().inside(Std::Vec);
        let (plan, counted) = match plan.numbering().filter(|it| it.has_indices() && !plan.changes_owned) {
            Some(counted) => (plan, counted),
            None => {
                let buffer = self.buffered(plan, "`cycle`")?;
                let lent = self.borrowed(buffer, Access::Shared)?;
                let owned = Vec::from_iter(lent.code().and_then(Expr::var));
                let copies = self.plan_of(lent.typed(vector.shared())).map(|plan| self.with_copies(plan, &item))?;
                return self.cycled(Plan { owned, ..copies });
            }
        };
        let source = Source::new(move |this, slots| {
            this.maybe_after(counted.has_items(), |this| {
                let index = Value::size(quote("$0++ % $1", &[&slots[0], &counted.length()]));
                let index = this.pinned_code("i", index)?;
                counted.nth(this, &index)
            })
        });
        let slots = vec![Slot::size("turn", Expr::literal(0))];
        Ok(Plan { slots, ..plan.becoming(item, Kind::Source(Source { is_pure: true, ..source })) })
    }
}
