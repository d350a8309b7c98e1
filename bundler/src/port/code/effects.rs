//! What code reads and writes. C++ leaves the order of operands open, so those that interfere must be taken apart.

use std::collections::BTreeSet;

use super::{Capture, Expr, Holding, Op, SELF, Stmt, VarId, Vars, WORLD};
use crate::port::syntax::Access;

#[derive(Clone, Default)]
pub struct Effects {
    pub reads: BTreeSet<VarId>,
    pub writes: BTreeSet<VarId>,
    /// Whether what follows may not run.
    pub jumps: bool,
}

impl Effects {
    pub fn add(&mut self, other: Self) {
        self.reads.extend(other.reads);
        self.writes.extend(other.writes);
        self.jumps |= other.jumps;
    }

    /// Whether it matters that this comes before `later`.
    pub fn must_precede(&self, later: &Self) -> bool {
        let is_felt = |writer: &Self, other: &Self| {
            !writer.writes.is_disjoint(&other.reads) || !writer.writes.is_disjoint(&other.writes)
        };
        is_felt(self, later) || is_felt(later, self) || (later.jumps && !self.writes.is_empty())
    }

    pub fn touches_world(&self) -> bool {
        self.reads.contains(&WORLD) || self.writes.contains(&WORLD)
    }
}

impl Expr {
    /// The variables that this place is part of.
    pub fn roots(&self) -> Vec<VarId> {
        match (&self.op, &self.args[..]) {
            (Op::Var(var), _) => vec![*var],
            (Op::This, _) => vec![SELF],
            (Op::Global(_), _) => vec![WORLD],
            (Op::Call | Op::Invoke, [Self { op: Op::Name(_), .. }, first, ..]) => first.roots(),
            (Op::Conditional, [_, parts @ ..]) | (Op::Braces(_), parts) => parts.iter().flat_map(Self::roots).collect(),
            (_, [first, ..]) => first.roots(),
            _ => Vec::new(),
        }
    }
}

impl Vars {
    pub fn effects(&self, expr: &Expr) -> Effects {
        let mut effects = Effects::default();
        expr.walk(&mut |node| self.note(node, &mut effects));
        for lambda in expr.lambdas() {
            effects.add(Effects { jumps: false, ..self.effects_of_all(&lambda.body) });
        }
        effects
    }

    pub fn effects_of_all(&self, statements: &[Stmt]) -> Effects {
        let mut effects = Effects::default();
        for statement in statements {
            statement.walk_exprs(&mut |node| self.note(node, &mut effects));
            statement.walk(&mut |inner| {
                effects.jumps |= matches!(inner, Stmt::Exit(_) | Stmt::Return(_) | Stmt::Halt(_));
            });
        }
        effects
    }

    /// Those of finding a place, without reading it.
    pub fn effects_of_finding(&self, place: &Expr) -> Effects {
        match (&place.op, &place.args[..]) {
            (Op::Var(_) | Op::Global(_), _) | (Op::Deref, [Expr { op: Op::This, .. }]) => Effects::default(),
            (Op::Member(_) | Op::Whole(_), [base]) => self.effects_of_finding(base),
            // A view may itself be changed, which is not so for what a borrow keeps in place.
            (Op::Index, [base, index]) if !self.is_view(base) => {
                let mut effects = self.effects_of_finding(base);
                effects.add(self.effects(index));
                effects
            }
            _ => self.effects(place),
        }
    }

    fn is_view(&self, expr: &Expr) -> bool {
        expr.var().is_some_and(|var| self[var].holding == Holding::Small && self[var].is_mutable)
    }

    fn note(&self, node: &Expr, effects: &mut Effects) {
        let written = match &node.op {
            Op::Var(_) | Op::This | Op::Global(_) => {
                for var in node.roots() {
                    effects.reads.extend(self[var].sources.iter().chain([&var]));
                    effects.writes.extend(&self[var].changes);
                }
                return;
            }
            Op::Lambda(lambda) => {
                lambda.captures.iter().filter(|(_, how)| *how == Capture::Move).map(|&(var, _)| var).collect()
            }
            Op::Noisy => vec![WORLD],
            Op::Written | Op::Move => node.roots(),
            _ if node.is_assignment() => node.args[0].roots(),
            _ => return,
        };
        for var in written {
            effects.writes.insert(var);
            if self[var].borrows == Some(Access::Mutable) {
                effects.writes.extend(&self[var].sources);
            }
        }
    }

    /// A variable that holds borrows may reach, from now on, whatever a statement that sets it mentions.
    pub fn learn_from(&mut self, statement: &Stmt) {
        let mut effects = Effects::default();
        for expr in statement.exprs() {
            effects.add(self.effects(expr));
        }
        let can_change = |var: &VarId| self[*var].is_mutable || self[*var].holding != Holding::Small;
        let reached: Vec<VarId> =
            effects.reads.iter().copied().filter(|var| *var != WORLD).filter(can_change).collect();
        let has_static = statement.exprs().iter().any(|expr| expr.roots().contains(&WORLD));
        for &var in statement.declared().iter().chain(&effects.writes) {
            let Some(access) = self[var].borrows else { continue };
            // A shared reference to something small is a copy.
            let is_reached = |source: &VarId| access == Access::Mutable || self[*source].holding != Holding::Small;
            let sources: Vec<_> = reached.iter().copied().filter(is_reached).collect();
            self[var].sources.extend(sources.into_iter().chain(has_static.then_some(WORLD)));
        }
    }
}
