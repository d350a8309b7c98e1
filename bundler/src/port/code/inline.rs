//! Puts the values of temporaries where they are read, if that changes nothing.

use super::census::Census;
use super::{Effects, Expr, Head, Holding, Op, Role, Stmt, VarId, Vars};

pub(super) fn inline(statements: &mut Vec<Stmt>, census: &mut Census, vars: &Vars) {
    // What follows the statement in hand, last first.
    let mut later: Vec<Stmt> = Vec::new();
    while let Some(mut statement) = statements.pop() {
        statement.for_each_list(&mut |list| inline(list, census, vars));
        if let Stmt::Declare(var, Some(value)) = &statement
            && vars[*var].role != Role::Named
            && let Some(mentions) = census.get(var).copied().filter(|mentions| !mentions.is_captured)
        {
            let first = later.len() - span_of(*var, mentions.all, &later);
            let temporary = Temporary { var: *var, value, readers: mentions.all, vars };
            if let Some(replacement) = temporary.replacement(&later[first..]) {
                replacement.walk(&mut |expr| {
                    if let Some(read) = expr.var() {
                        census.entry(read).or_default().all += mentions.all - 1;
                    }
                });
                for statement in &mut later[first..] {
                    substitute(statement, *var, &replacement);
                }
                continue;
            }
        }
        later.push(statement);
    }
    statements.extend(later.into_iter().rev());
}

/// How many statements it takes to meet `count` mentions.
fn span_of(var: VarId, count: usize, later: &[Stmt]) -> usize {
    let mut seen = 0;
    let is_last = |statement: &Stmt| {
        seen += statement.count_mentions(var);
        seen >= count
    };
    later.iter().rev().position(is_last).map_or(later.len(), |index| index + 1)
}

struct Temporary<'a> {
    var: VarId,
    value: &'a Expr,
    readers: usize,
    vars: &'a Vars,
}

impl Temporary<'_> {
    /// `life` has the statements up to its last mention, last first.
    fn replacement(&self, life: &[Stmt]) -> Option<Expr> {
        if self.value.op == Op::Move && self.can_stay_where_it_was(life) {
            return Some(self.value.args[0].clone());
        }
        let fits_next = matches!(life, [next] if self.readers == 1 && self.can_move_into(next));
        (fits_next || self.can_be_repeated(life)).then(|| self.value.clone())
    }

    fn own_effects(&self) -> Effects {
        match self.vars[self.var].holding {
            Holding::Alias => self.vars.effects_of_finding(self.value),
            _ => self.vars.effects(self.value),
        }
    }

    /// What it lends must not outlive it, since the place that it came from may be filled again.
    fn can_stay_where_it_was(&self, life: &[Stmt]) -> bool {
        let Some(source) = self.value.args[0].var() else { return false };
        let during = self.vars.effects_of_all(life);
        let is_untouched = !during.reads.contains(&source) && !during.writes.contains(&source);
        is_untouched && (!self.vars[source].is_mutable || matches!(life, [Stmt::Loop(..)]))
    }

    fn can_be_repeated(&self, life: &[Stmt]) -> bool {
        let holding = self.vars[self.var].holding;
        if !self.value.is_cheap() || holding == Holding::Large {
            return false;
        }
        let during = self.vars.effects_of_all(life);
        let is_changed = holding == Holding::Small && during.writes.contains(&self.var);
        !is_changed && !self.is_addressed(life) && self.own_effects().reads.is_disjoint(&during.writes)
    }

    fn is_addressed(&self, life: &[Stmt]) -> bool {
        if self.vars[self.var].holding == Holding::Alias {
            return false;
        }
        let mut found = false;
        for statement in life {
            statement.walk_exprs(&mut |expr| found |= expr.op == Op::Address && expr.roots().contains(&self.var));
            statement.walk(&mut |inner| {
                let Stmt::Declare(var, Some(value)) = inner else { return };
                found |= self.vars[*var].holding == Holding::Alias && value.roots().contains(&self.var);
            });
        }
        found
    }

    fn can_move_into(&self, next: &Stmt) -> bool {
        let head = match next {
            Stmt::Loop(Head::While(_), _) => return false,
            other => other.exprs().first().copied(),
        };
        let Some(path) = head.and_then(|head| path_to(self.var, head)) else { return false };
        let holding = self.vars[self.var].holding;
        let mut others = Effects::default();
        if let Stmt::Loop(Head::Each(..) | Head::EachUnpacked(..), body) = next {
            // The loop would see what its body does to the original.
            others.writes = self.vars.effects_of_all(body).writes;
        }
        for (node, taken) in &path {
            let is_conditional = matches!(node.op, Op::Conditional | Op::Infix("&&" | "||"));
            let needs_place = node.op == Op::Written || (node.is_assignment() && *taken == 0);
            let is_assertion = node.args[0] == Expr::name("assert") && !self.own_effects().writes.is_empty();
            if (is_conditional && *taken > 0) || (needs_place && holding != Holding::Alias) || is_assertion {
                return false;
            }
            // These operators finish one side first.
            if is_conditional || (node.op == Op::Infix("=") && *taken == 1 && node.args[0].var().is_some()) {
                continue;
            }
            for (_, sibling) in node.args.iter().enumerate().filter(|(index, _)| index != taken) {
                others.add(self.vars.effects(sibling));
            }
        }
        // A reference parameter would see a later change that the copy did not.
        let is_lent = path.last().is_some_and(|(parent, _)| matches!(parent.op, Op::Call | Op::Member(_)));
        if is_lent && holding != Holding::Alias {
            others.writes.extend(head.map(|head| self.vars.effects(head).writes).unwrap_or_default());
        }
        let is_needed_later = holding == Holding::Large && self.is_lent_beyond(next, path.is_empty());
        let is_order_felt = self.own_effects().must_precede(&others);
        !is_order_felt && !is_needed_later && !self.is_addressed(std::slice::from_ref(next))
    }

    /// A C++ temporary lasts to the end of its statement, or of a loop over exactly it.
    fn is_lent_beyond(&self, next: &Stmt, is_whole_head: bool) -> bool {
        let head = next.exprs()[0];
        if path_to(self.var, head).is_some_and(|path| path.last().is_some_and(|(parent, _)| parent.op == Op::Move)) {
            return false;
        }
        if matches!(next, Stmt::Loop(Head::Each(..) | Head::EachUnpacked(..), _)) {
            return !is_whole_head || self.value.op == Op::Move;
        }
        let written = self.vars.effects(head).writes;
        let keeps_borrow = |&var: &VarId| self.vars[var].borrows.is_some() || self.vars[var].ty.contains("auto");
        next.declared().iter().any(keeps_borrow) || written.iter().any(|&var| self.vars[var].borrows.is_some())
    }
}

/// Each node above the variable, with the index of the way down.
fn path_to(var: VarId, expr: &Expr) -> Option<Vec<(&Expr, usize)>> {
    if expr.var() == Some(var) {
        return Some(Vec::new());
    }
    let (index, mut path) = expr.args.iter().enumerate().find_map(|(index, arg)| Some((index, path_to(var, arg)?)))?;
    path.insert(0, (expr, index));
    Some(path)
}

pub(super) fn substitute(statement: &mut Stmt, var: VarId, value: &Expr) {
    for expr in statement.exprs_mut() {
        substitute_in(expr, var, value);
    }
    for inner in statement.bodies_mut().into_iter().flatten() {
        substitute(inner, var, value);
    }
}

fn substitute_in(expr: &mut Expr, var: VarId, value: &Expr) {
    let is_place = matches!(value.op, Op::Var(_) | Op::Member(_) | Op::Index | Op::Deref | Op::Prefix("*"));
    let is_made =
        matches!(value.op, Op::Construct(_) | Op::Implicit(_) | Op::Copy(_)) || !(is_place || value.is_cheap());
    let is_operand = expr.args.first().is_some_and(|arg| arg.var() == Some(var));
    match &expr.op {
        Op::Var(found) if *found == var => *expr = value.clone(),
        Op::Move if is_operand && is_made => *expr = value.clone(),
        Op::Deref if is_operand => *expr = value.clone().deref(),
        Op::Prefix("!") => {
            substitute_in(&mut expr.args[0], var, value);
            if is_operand || matches!(expr.args[0].op, Op::Ordered(_)) {
                *expr = expr.args.remove(0).negated();
            }
        }
        _ => match measure_of_part(expr, var, value) {
            Some(measure) => *expr = measure,
            None => {
                for arg in expr.args.iter_mut() {
                    substitute_in(arg, var, value);
                }
            }
        },
    }
}

/// A slice that is only asked whether it is empty need not be made.
fn measure_of_part(call: &Expr, var: VarId, value: &Expr) -> Option<Expr> {
    let [name, items, start, end] = &value.args.first().filter(|_| matches!(value.op, Op::Implicit(_)))?.args[..]
    else {
        return None;
    };
    let is_measured = *name == Expr::name("subslice") && *call == Expr::from(var).method("empty", []);
    (is_measured && items.is_cheap()).then(|| start.clone().ordered("==", end.clone()))
}
