//! Decides whether a local's value may be evaluated at the local's uses instead of at its declaration. No other module
//! decides what gets nested into an expression.

use crate::port::analyse::{Aliases, Effects, has_side_effect};
use crate::port::ir::{Expr, Head, Label, LocalId, Op, Stmt};
use crate::port::ty::{Access, Ty};

/// The greatest size of an expression that may be written at several uses. Up to this size, repeating it reads better
/// than naming it.
const MOST_REPEATED: usize = 5;
/// The greatest size of an expression that may be written once but evaluated many times, as a loop's end bound is.
const MOST_REEVALUATED: usize = 9;

/// The error that stops the scan at a use where the value cannot be evaluated.
struct Blocked;

/// How many times a use of the local is evaluated, for each evaluation of its declaration.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Frequency {
    Once,
    AtMostOnce,
    Often,
    /// The use is written more than once in the C++, as some operands of library templates are.
    Repeated,
}

/// Walks the code in evaluation order from a local's declaration, and checks that its value could be evaluated at each
/// use.
pub struct Scan<'s> {
    aliases: &'s Aliases<'s>,
    local: LocalId,
    value: &'s Expr,
    effects: Effects,
    is_pure: bool,
    /// The size of the value's expression, or `None` if it must not be evaluated more than once.
    weight: Option<usize>,
    /// Whether nothing changes the value while the local is live, so that a closure may evaluate it at any time.
    is_fixed: bool,
    uses: usize,
    /// Whether the scan has passed code that the value's evaluation cannot be moved past.
    is_stale: bool,
    /// The labels of the blocks that the scan is currently inside.
    labels: Vec<Label>,
    /// The other locals that may hold a reference into the local being replaced.
    borrowers: Vec<LocalId>,
    /// Whether the current statement may store a borrow. A stored borrow of the substituted value would outlive its
    /// temporary.
    keeps_borrows: bool,
}

impl Scan<'_> {
    /// Returns the number of uses of `local` in the statements, if `value` can be evaluated at each use instead of at
    /// the declaration. Returns `None` if it cannot.
    pub fn substitutable_uses(
        aliases: &Aliases<'_>,
        local: LocalId,
        value: &Expr,
        live_range: &[Stmt],
        is_captured: bool,
    ) -> Option<usize> {
        let effects = aliases.effects(value);
        let is_pure = effects.writes.is_empty() && !aliases.types.has_destructor(&value.ty);
        let is_costly_copy = value.op == Op::Copy && aliases.types.owns_heap(&value.ty);
        let weight = value.weight().filter(|_| is_pure && !is_costly_copy);
        let is_fixed =
            is_captured && !live_range.iter().any(|it| aliases.effects_of_statement(it).conflicts_with(&effects));
        let (uses, is_stale, labels, keeps_borrows) = Default::default();
        let borrowers = aliases.borrowers(local);
        let mut scan = Scan {
            aliases,
            local,
            value,
            effects,
            is_pure,
            weight,
            is_fixed,
            uses,
            is_stale,
            labels,
            borrowers,
            keeps_borrows,
        };
        scan.statements(live_range, Frequency::Once).ok()?;
        let may_be_repeated = weight.is_some_and(|it| it <= MOST_REPEATED);
        (scan.uses == 1 || (scan.uses > 1 && may_be_repeated)).then_some(scan.uses)
    }

    fn statements(&mut self, block: &[Stmt], frequency: Frequency) -> Result<(), Blocked> {
        let Some(last) =
            block.iter().rposition(|it| it.mentions(self.local)).or((frequency > Frequency::Once).then_some(0))
        else {
            return Ok(());
        };
        let end = if frequency == Frequency::Once { last + 1 } else { block.len() };
        for statement in &block[..end] {
            self.statement(statement, frequency)?;
        }
        Ok(())
    }

    fn pass(&mut self, effects: &Effects) {
        self.is_stale |= self.effects.conflicts_with(effects);
    }

    /// Returns whether a reference into the local may outlive the statement, as `best` does in
    /// `for word in words { best = &word }`. A temporary that replaced the local would be destroyed too soon.
    fn is_borrowed_beyond(&self, statement: &Stmt) -> bool {
        if self.borrowers.is_empty() {
            return false;
        }
        let mut inside = Vec::new();
        statement.walk(&mut |inner| inside.extend(inner.declared()));
        let is_own_let = |local: &LocalId| matches!(statement, Stmt::Let(own, _) if own == local);
        self.borrowers.iter().any(|local| !inside.contains(local) || is_own_let(local))
    }

    fn statement(&mut self, statement: &Stmt, frequency: Frequency) -> Result<(), Blocked> {
        let types = self.aliases.types;
        let lets_store = |expr: &Expr| match &expr.ty {
            Ty::Ref(Access::Mutable, target) if !expr.is_place() => {
                types.borrows(target).is_some() && !target.is_closure()
            }
            _ => false,
        };
        let stores_value = !matches!(statement, Stmt::Eval(_) | Stmt::Update(..));
        let is_borrow = |expr: &Expr| !expr.is_place() && types.borrows(&expr.ty).is_some();
        let is_borrowed_beyond = self.is_borrowed_beyond(statement);
        self.keeps_borrows = is_borrowed_beyond
            || statement.exprs().any(|expr| (stores_value && is_borrow(expr)) || expr.any(lets_store));
        match statement {
            Stmt::Drop(place) if place.base().op == Op::Local(self.local) => {}
            Stmt::If(condition, then, otherwise) => {
                self.operands(&[condition], frequency)?;
                let before = self.is_stale;
                let mut after = false;
                for branch in [then, otherwise] {
                    self.is_stale = before;
                    self.statements(branch, frequency.max(Frequency::AtMostOnce))?;
                    let is_final = |last: &Stmt| {
                        matches!(last, Stmt::Return(_) | Stmt::Abort)
                            || matches!(last, Stmt::Exit(label) if !self.labels.contains(label))
                    };
                    let leaves = self.is_pure
                        && branch.last().is_some_and(is_final)
                        && !branch.iter().any(|it| self.labels.iter().any(|&label| it.exits(label)));
                    after |= self.is_stale && !leaves;
                }
                self.is_stale = after || before;
            }
            Stmt::Block(label, body) => {
                self.labels.push(*label);
                self.statements(body, frequency.max(Frequency::AtMostOnce))?;
                self.labels.pop();
            }
            Stmt::Loop(head, body) => {
                if let Head::Each(_, items) = head
                    && items.mentions(self.local)
                {
                    // The value would become the range of a C++ range-based `for`. That keeps a temporary alive only if
                    // it is the whole range, and it sees any changes that the loop's body makes to the container.
                    let is_whole = items.op == Op::Local(self.local)
                        || (items.op == Op::Contents && items.args[0].op == Op::Local(self.local));
                    // In `for (x : c ? f().value() : move(v))`, the range is only a reference, and C++ does not keep
                    // its temporary alive.
                    let may_be_reference = matches!(self.value.op, Op::Conditional | Op::Intrinsic(_));
                    if is_borrowed_beyond || (is_whole && may_be_reference) {
                        return Err(Blocked);
                    }
                    self.keeps_borrows = !is_whole;
                    if self.is_pure || self.value.read_place().is_some() {
                        self.pass(&self.aliases.effects_of_statement(statement));
                    }
                    self.place(
                        items,
                        Some(&Op::Borrow(Access::Shared)).filter(|_| !is_whole || self.value.op == Op::Move),
                        frequency,
                    )?;
                    self.is_stale |= is_whole && self.value.op == Op::Move;
                }
                self.pass(&self.aliases.effects_of_statement(statement));
                self.keeps_borrows = true;
                for bound in statement.exprs().filter(|_| matches!(head, Head::Count(_))) {
                    self.operands(&[bound], frequency.max(Frequency::Often))?;
                }
                self.statements(body, frequency.max(Frequency::Often))?;
                self.is_stale |= !self.is_pure;
            }
            Stmt::Exit(_) | Stmt::Abort | Stmt::Unreachable => self.is_stale |= !self.is_pure,
            _ => {
                if let Stmt::Update(_, target, value) = statement
                    && value.mentions(self.local)
                    && !self.is_pure
                {
                    self.pass(&Effects { reads: self.aliases.locations(target), writes: Vec::new() });
                }
                self.operands(&statement.exprs().collect::<Vec<_>>(), frequency)?;
                self.pass(&self.aliases.effects_of_statement(statement));
                self.is_stale |= matches!(statement, Stmt::Return(_)) && !self.is_pure;
            }
        }
        Ok(())
    }

    /// Scans the operands of one operation, which C++ may evaluate in any order.
    fn operands(&mut self, operands: &[&Expr], frequency: Frequency) -> Result<(), Blocked> {
        self.operands_by(operands, &|_| frequency)
    }

    fn operands_by(&mut self, operands: &[&Expr], frequency: &dyn Fn(usize) -> Frequency) -> Result<(), Blocked> {
        let before = self.is_stale;
        let conflicts: Vec<bool> =
            operands.iter().map(|it| self.effects.conflicts_with(&self.aliases.effects(it))).collect();
        let local = self.local;
        for (index, operand) in operands.iter().enumerate().filter(|(_, it)| it.mentions(local)) {
            self.is_stale = before || conflicts.iter().enumerate().any(|(other, &it)| it && other != index);
            if operand.is_place() {
                self.place(operand, None, frequency(index))?
            } else {
                self.value(operand, frequency(index))?
            }
        }
        self.is_stale = before || conflicts.contains(&true);
        Ok(())
    }

    fn value(&mut self, expr: &Expr, frequency: Frequency) -> Result<(), Blocked> {
        let args: Vec<&Expr> = expr.args.iter().collect();
        match &expr.op {
            _ if expr.takes_place() => self.place(
                args[0],
                Some(&expr.op)
                    .filter(|_| !self.aliases.types.is_copied_reference(&expr.ty) || !matches!(expr.op, Op::Borrow(_))),
                frequency,
            ),
            Op::Conditional => {
                self.operands(&args[..1], frequency)?;
                let (before, kept) = (self.is_stale, self.keeps_borrows);
                self.keeps_borrows |= self.aliases.types.borrows(&expr.ty).is_some();
                for branch in &args[1..] {
                    self.is_stale = before;
                    self.operands(&[branch], frequency.max(Frequency::AtMostOnce))?;
                }
                self.keeps_borrows = kept;
                Ok(())
            }
            Op::Closure(closure) => {
                let kept = std::mem::replace(&mut self.keeps_borrows, true);
                self.operands(&args, frequency)?;
                if closure.body.iter().any(|it| it.mentions(self.local)) {
                    self.is_stale |= !self.is_fixed;
                    self.statements(&closure.body, frequency.max(Frequency::Often))?;
                }
                self.keeps_borrows = kept;
                Ok(())
            }
            // The C++ of a table entry or a `<<` chain takes operands by reference, and may start to act before all are
            // evaluated. So a substituted value may have to be moved past the operation's own effects.
            Op::Intrinsic(_) | Op::Print(_) => {
                let once =
                    |index: usize| !matches!(&expr.op, Op::Intrinsic(it) if !it.evaluates_once(index, &args[index].ty));
                let is_computed = matches!(expr.op, Op::Intrinsic(_))
                    && self.value.read_place().is_none()
                    && self.value.op != Op::Conditional;
                let is_early = |(index, arg): (usize, &&Expr)| {
                    !arg.mentions(self.local)
                        || (once(index) && is_computed)
                        || (arg.ty.access().is_some()
                            && self.is_pure
                            && self.value.ty.access().is_some()
                            && self.is_fixed_during(expr))
                };
                if !args.iter().enumerate().all(is_early) {
                    self.pass(&self.aliases.own_effects(expr));
                }
                self.operands_by(&args, &|index| if once(index) { frequency } else { Frequency::Repeated })
            }
            _ => self.operands(&args, frequency),
        }
    }

    /// Returns whether `operation` cannot change which object the substituted reference points to. Resizing that object
    /// itself does not count.
    fn is_fixed_during(&self, operation: &Expr) -> bool {
        let mut place = self.value;
        if matches!(place.op, Op::Borrow(_)) && place.args[0].op == Op::Contents {
            place = &place.args[0].args[0];
        }
        !self.aliases.effects(place).conflicts_with(&self.aliases.own_effects(operation))
    }

    /// Scans a place for uses of the local. `reader` is the operation that is applied to the place, if it is known.
    fn place(&mut self, place: &Expr, reader: Option<&Op>, frequency: Frequency) -> Result<(), Blocked> {
        if place.op == Op::Local(self.local) {
            return self.check_use(reader, frequency);
        }
        let args: Vec<&Expr> = place.args.iter().collect();
        if !place.takes_place() {
            return self.operands(&args, frequency);
        }
        let (base, indices) = (args[0], &args[1..]);
        let before = self.is_stale;
        if base.mentions(self.local) {
            indices.iter().for_each(|index| self.pass(&self.aliases.effects(index)));
            self.place(base, reader, frequency)?;
        }
        self.is_stale = before;
        self.pass(&self.aliases.effects(base));
        self.pass(&self.aliases.own_effects(place));
        self.operands(indices, if place.op == Op::Subslice { Frequency::Repeated } else { frequency })
    }

    fn check_use(&mut self, reader: Option<&Op>, frequency: Frequency) -> Result<(), Blocked> {
        self.uses += 1;
        let can_run_there = match frequency {
            Frequency::Once => true,
            Frequency::AtMostOnce => self.is_pure && !self.value.any(has_side_effect),
            Frequency::Often => self.weight.is_some_and(|it| it <= MOST_REEVALUATED),
            Frequency::Repeated => self.weight.is_some_and(|it| it <= MOST_REPEATED),
        };
        // If the local is a copy of a place, substitution would turn a borrow of it into a borrow of that place, which
        // may change. Any other value becomes a temporary, whose borrow must not outlive the statement.
        let can_be_read_so = match reader {
            Some(Op::Borrow(_)) if self.value.read_place().is_some() => false,
            Some(Op::Borrow(Access::Mutable)) => self.value.ty.is_closure() && !self.keeps_borrows,
            Some(Op::Borrow(_)) => !self.keeps_borrows,
            _ => true,
        };
        if can_run_there && can_be_read_so && !self.is_stale { Ok(()) } else { Err(Blocked) }
    }
}
