//! Plans whose items can be had by their numbers, so that most adaptors only change the numbering.

use std::rc::Rc;

use super::steps::{Steps, Turn};
use super::{Body, Conversion, Kind, Plan, Progress, Slot, Source, Step};
use crate::port::code::{Expr, Head, Op, Role, Stmt, quote};
use crate::port::lower::operators::balanced;
use crate::port::lower::value::Maybe;
use crate::port::lower::{Lowered, Lowerer, Value};
use crate::port::ty::{Access, Ty, USIZE};

/// All of one, in its own order.
#[derive(Clone)]
pub struct Container<'p> {
    pub items: Expr,
    pub ty: Ty,
    /// As C++ holds them.
    pub element: Ty,
    pub access: Access,
    /// Makes an item of a place.
    pub item: Conversion<'p>,
    /// Whether each item is its element, or stands for it.
    pub is_verbatim: bool,
    /// Whether each item is its element, or a reference to it.
    pub is_plain: bool,
}

#[derive(Clone)]
pub struct Counted<'p> {
    pub start: Value<'p>,
    pub end: Value<'p>,
    pub direction: Direction,
    /// Makes an item of a number. There is none for a plain range.
    pub item: Option<Conversion<'p>>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Direction {
    Up,
    Down,
}

impl Container<'_> {
    fn has_indices(&self) -> bool {
        self.ty.is_sequence() || self.ty.is_text()
    }
}

impl<'p> Counted<'p> {
    pub fn up_to(count: Value<'p>, item: Conversion<'p>) -> Self {
        let start = Value::of(USIZE, Expr::literal(0).implicit("size_t")).at_most(Some(0));
        Self { start, end: count, direction: Direction::Up, item: Some(item) }
    }

    pub fn has_indices(&self) -> bool {
        self.start.ty == USIZE
    }

    pub fn is_from_zero(&self) -> bool {
        self.direction == Direction::Up && self.start.integer() == Some(0)
    }

    fn ends(&self) -> [Expr; 2] {
        [&self.start, &self.end].map(|end| end.code().cloned().unwrap_or_else(|| Expr::literal(0)))
    }

    pub fn length(&self) -> Expr {
        let [start, end] = self.ends();
        distance(&start, &end, &self.start.ty)
    }

    pub fn at(&self, this: &mut Lowerer<'p>, index: Expr) -> Lowered<Value<'p>> {
        let most = self.end.upper_bound().saturating_sub(1);
        let index = Value::of(self.start.ty.clone(), index).at_most(Some(most));
        self.item.as_ref().map_or(Ok(index.clone()), |item| item(this, index))
    }

    /// The item that has `count` before it.
    pub fn nth(&self, this: &mut Lowerer<'p>, count: &Expr) -> Lowered<Value<'p>> {
        let [start, end] = self.ends();
        let template = match self.direction {
            _ if self.is_from_zero() => "$2",
            Direction::Up if count.integer() == Some(0) => "$0",
            Direction::Up => "$2 + ~0",
            Direction::Down => "$1 - 1 - ~2",
        };
        let index = this.narrowed(quote(template, &[&start, &end, count]), &self.start.ty);
        self.at(this, index)
    }

    pub fn has_items(&self) -> Expr {
        let [start, end] = self.ends();
        below(start, end, &self.start.ty)
    }
}

fn distance(start: &Expr, end: &Expr, ty: &Ty) -> Expr {
    let template = match *ty == USIZE {
        true if start.integer() == Some(0) => "$1",
        true => "max($0, $1) - ~0",
        false => "$0 < $1 ? size_t($1) - size_t($0) : 0",
    };
    quote(template, &[start, end])
}

/// The `b` of `b + 1`.
pub(super) fn predecessor(number: &Expr) -> Option<&Expr> {
    (number.op == Op::Infix("+") && number.args[1].integer() == Some(1)).then(|| &number.args[0])
}

/// `a < b + 1` reads better as `a <= b`, and no end overflows.
pub(super) fn below(left: Expr, right: Expr, ty: &Ty) -> Expr {
    let is_successor = predecessor(&right).is_some();
    let right = predecessor(&right).unwrap_or(&right).clone();
    // g++ warns of a comparison that the type settles.
    if is_successor && left.integer() == Some(0) && ty.int().is_some_and(|int| !int.is_signed) {
        return Expr::literal(true);
    }
    let [left, right] = balanced(left, right, ty);
    left.ordered(if is_successor { "<=" } else { "<" }, right)
}

impl<'p> Plan<'p> {
    pub(super) fn counted(item: Ty, counted: Counted<'p>) -> Self {
        Self::new(item, Kind::Counted(Box::new(counted)), [])
    }

    /// Its numbering, if it has one and has not been advanced.
    pub(super) fn numbering(&self) -> Option<Counted<'p>> {
        match &self.kind {
            Kind::Counted(counted) => Some((**counted).clone()),
            Kind::Container(container) if container.has_indices() => {
                let size = Value::size(quote("$0.size()", &[&container.items]));
                let container = container.clone();
                Some(Counted::up_to(
                    size,
                    Rc::new(move |this, index| {
                        let element = container.items.clone().index(this.read(index)?);
                        (container.item)(this, this.loaded(element, &container.element))
                    }),
                ))
            }
            _ => None,
        }
    }
}

impl<'p> Lowerer<'p> {
    pub(super) fn range_plan(&mut self, range: Value<'p>) -> Lowered<Plan<'p>> {
        let item = range.ty.argument(0);
        let range = self.pin(range)?;
        let bounds = self.bounds(range)?;
        let (Some(start), Some(int)) = (bounds.start.clone(), item.int()) else { return self.character_range(bounds) };
        let Some(mut end) = bounds.end else {
            let slot = self.slot("number", start)?;
            let ty = item.clone();
            let next = Source::new(move |this, slots| {
                this.maybe_after(Expr::literal(true), |this| {
                    this.pin_as("i", Value::of(ty.clone(), quote("$0++", &[&slots[0]])))
                })
            });
            return Ok(Plan::new(item, Kind::Source(Source { is_pure: true, ..next }), [slot]));
        };
        if bounds.is_inclusive && end.upper_bound() == int.max() {
            let steps = Steps { first: start, end, is_inclusive: true, turns: Vec::new() };
            return Ok(Plan::new(item, Kind::Steps(Box::new(steps)), []));
        }
        if bounds.is_inclusive {
            let one = self.integer(1, &item)?;
            end = self.arithmetic("+", end, one)?;
        }
        Ok(Plan::counted(item, Counted { start, end, direction: Direction::Up, item: None }))
    }

    pub fn numbers_below(&mut self, count: Value<'p>) -> Plan<'p> {
        Plan::counted(USIZE, Counted::up_to(count, Rc::new(|_, index| Ok(index))))
    }

    /// With a source in place of any kind that cannot be advanced a little at a time.
    pub(super) fn resumable(&mut self, plan: Plan<'p>) -> Lowered<Plan<'p>> {
        if plan.progress != Progress::Fresh {
            return Ok(plan);
        }
        let (source, slots) = match (plan.numbering(), &plan.kind) {
            (Some(counted), _) => self.counted_source(counted)?,
            (_, Kind::Container(container)) => self.whole_span(container),
            (_, Kind::Steps(steps)) => self.steps_source(steps)?,
            (_, Kind::Single(maybe)) => self.single_source((**maybe).clone(), &plan.item)?,
            (_, Kind::Flatten(outer)) => return self.resumable_flatten((**outer).clone(), &plan),
            _ => return Ok(plan),
        };
        Ok(Plan { kind: Kind::Source(source), slots, ..plan })
    }

    fn counted_source(&mut self, counted: Counted<'p>) -> Lowered<(Source<'p>, Vec<Slot>)> {
        let slots = vec![self.slot("front", counted.start.clone())?, self.slot("back", counted.end.clone())?];
        let step = |up: &'static str, down: &'static str| -> Step<'p> {
            let counted = counted.clone();
            Rc::new(move |this, slots| {
                let index = quote(if counted.direction == Direction::Up { up } else { down }, &[&slots[0], &slots[1]]);
                let index = Value::of(counted.start.ty.clone(), index);
                this.maybe_after(slots[0].clone().ordered("<", slots[1].clone()), |this| {
                    let index = this.pinned_code("i", index)?;
                    counted.at(this, index)
                })
            })
        };
        let ty = counted.start.ty.clone();
        let source = Source {
            front: step("$0++", "--$1"),
            back: Some(step("--$1", "$0++")),
            is_pure: true,
            peek: Some(step("$0", "$1 - 1")),
            length: Some(Rc::new(move |slots| distance(&slots[0], &slots[1], &ty))),
        };
        Ok((source, slots))
    }

    pub(super) fn each_counted(&mut self, counted: &Counted<'p>, guard: &Expr, body: &mut Body<'_, 'p>) -> Lowered<()> {
        let ty = &counted.start.ty;
        let [start, end] = counted.ends();
        let counter = self.variable("i", Role::Shared, ty)?;
        // A signed counter must not be taken below the start, which may be the least that it can hold.
        let is_signed = ty.int().is_some_and(|int| int.is_signed);
        let (first, test, step) = match counted.direction {
            Direction::Up => (start, below(counter.into(), end, ty), Some(quote("++$0", &[&counter.into()]))),
            Direction::Down if is_signed => (end, quote("$0 > ~1", &[&counter.into(), &start]), None),
            Direction::Down => (end, quote("$0-- > ~1", &[&counter.into(), &start]), None),
        };
        self.repeat(Head::For { counter, start: first, condition: guard.clone().and(test), step }, |this, next| {
            if counted.direction == Direction::Down && is_signed {
                this.emit(Stmt::Expr(quote("--$0", &[&counter.into()])));
            }
            let item = counted.at(this, counter.into())?;
            body(this, item, next)
        })
    }

    /// The plan with an adaptor that takes a count, if that needs only other numbers.
    pub(super) fn renumbered(&mut self, name: &str, plan: &Plan<'p>, count: &Value<'p>) -> Lowered<Option<Kind<'p>>> {
        if let (Kind::Steps(steps), "step_by") = (&plan.kind, name) {
            let turns = steps.turns.iter().cloned().chain([Turn::StepBy(count.clone().into())]).collect();
            return Ok(Some(Kind::Steps(Box::new(Steps { turns, ..(**steps).clone() }))));
        }
        let Some(mut counted) = plan.numbering() else { return Ok(None) };
        if counted.item.is_none() && name == "step_by" {
            let reversal = (counted.direction == Direction::Down).then_some(Turn::Reverse);
            let turns = reversal.into_iter().chain([Turn::StepBy(count.clone().into())]).collect();
            let steps = Steps { first: counted.start, end: counted.end, is_inclusive: false, turns };
            return Ok(Some(Kind::Steps(Box::new(steps))));
        }
        if !counted.has_indices() {
            return Ok(None);
        }
        let length = Value::of(USIZE, counted.length()).at_most(counted.end.most);
        let code = self.read(count.clone())?;
        match name {
            "skip" if counted.is_from_zero() => counted.start = count.clone(),
            "step_by" => {
                let length = self.pinned_code("length", length)?;
                let count =
                    Value::of(USIZE, quote("$0 / ~1 + ($0 % ~1 > 0)", &[&length, &code])).at_most(counted.end.most);
                let item: Conversion<'p> = Rc::new(move |this, index| {
                    let index = this.read(index)?;
                    counted.nth(this, &quote("$0 * ~1", &[&index, &code]))
                });
                return Ok(Some(Kind::Counted(Box::new(Counted::up_to(self.pin_as("count", count)?, item)))));
            }
            _ => {
                let kept = self.extreme("min", length, count.clone())?;
                let (from, operator) =
                    if counted.direction == Direction::Up { (&counted.start, "+") } else { (&counted.end, "-") };
                let edge = if counted.is_from_zero() { kept } else { self.arithmetic(operator, from.clone(), kept)? };
                let edge = self.pin_as("edge", edge)?;
                let moves_start = (name == "skip") == (counted.direction == Direction::Up);
                *(if moves_start { &mut counted.start } else { &mut counted.end }) = edge;
            }
        }
        Ok(Some(Kind::Counted(Box::new(counted))))
    }

    /// The first item of a plan that is then dropped.
    pub(super) fn first_counted(&mut self, counted: &Counted<'p>) -> Lowered<Maybe<'p>> {
        let zero = Expr::literal(0).implicit("size_t");
        self.maybe_after(counted.has_items(), |this| {
            if counted.is_from_zero() { counted.at(this, counted.ends()[0].clone()) } else { counted.nth(this, &zero) }
        })
    }
}
