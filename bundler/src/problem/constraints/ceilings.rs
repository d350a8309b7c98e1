//! The tool's own limits on a program's input. They bind where the stated ones would let an input outgrow the memory,
//! or let a condition on pairs of its elements take too long to check.

use super::{Domain, MAX_LENGTH};
use crate::problem::formula::term::{Arithmetic, Relation};
use crate::problem::formula::{Aggregate, Compared, Environment, Formula, Function, Loop, Series};
use crate::problem::value::Value;

/// Of one variable, over all its lists. Its strings may have `MAX_LENGTH` characters together.
const MAX_ELEMENTS: usize = 5_000_000;
/// Of a condition that has more loops than its variables have lists.
const MAX_TURNS: usize = 1_000_000;

#[derive(Clone, PartialEq)]
pub struct Ceiling {
    /// A number of elements, or of a condition's turns.
    pub total: Formula,
    most: usize,
}

impl Ceiling {
    /// Those that the ranges alone do not meet.
    pub fn all(domains: &[Domain], conditions: &[Formula]) -> Vec<Self> {
        let mut nests = Vec::new();
        for domain in domains {
            let levels = domain.levels.iter().enumerate();
            let loops =
                levels.map(|(index, level)| Loop { index, from: Formula::Int(0), to: level.lengths[1].clone() });
            // A string that is one of some words has no length of its own.
            let depth = if domain.words().is_empty() { domain.levels.len() } else { domain.depth() };
            nests.push((loops.take(depth).collect(), if depth > domain.depth() { MAX_LENGTH } else { MAX_ELEMENTS }));
        }
        for condition in conditions {
            let loops = deepest_nest(condition);
            if condition.variables().iter().all(|&variable| domains[variable].levels.len() < loops.len()) {
                nests.push((loops, MAX_TURNS));
            }
        }
        let mut ceilings = Vec::new();
        for (loops, most) in nests {
            let counts: Vec<Formula> = loops.iter().map(|each| count_of(each, domains)).collect();
            let can_bind = counts.iter().map(|count| largest(count, domains)).product::<f64>() > most as f64;
            let total = turns(&loops, counts).filter(|total| can_bind && !total.is_constant());
            ceilings.extend(total.map(|total| Self { total, most }).filter(|new| !ceilings.contains(new)));
        }
        ceilings
    }

    pub fn condition(&self) -> Formula {
        let sides = [self.total.clone(), Formula::Int(self.most as i128)];
        Formula::Compare(Relation::AtMost, Compared::Whole, sides.into())
    }

    /// Mending stops a little short of a ceiling, since sizes are whole numbers.
    pub fn is_reached(&self, variables: &[Value]) -> bool {
        Environment::at(variables, &[]).int(&self.total).is_some_and(|total| total as usize >= self.most / 10 * 9)
    }
}

fn deepest_nest(formula: &Formula) -> Vec<Loop> {
    match formula {
        Formula::Gather(_, series) => [series.loops.clone(), deepest_nest(&series.body)].concat(),
        _ => formula.parts().into_iter().map(deepest_nest).max_by_key(Vec::len).unwrap_or_default(),
    }
}

/// In terms of the sizes, which are drawn and mended before the lists that they count.
fn count_of(each: &Loop, domains: &[Domain]) -> Formula {
    let stated_length = |list: &Formula| {
        let (variable, depth) = list.root()?;
        let in_own_indices = (0..depth).map(Formula::Index).fold(Formula::Variable(variable), Formula::at);
        Some(domains[variable].levels.get(depth)?.lengths[1].clone()).filter(|_| *list == in_own_indices)
    };
    let end = if let Formula::Length(list) = &each.to { stated_length(list) } else { None };
    match (end.unwrap_or(each.to.clone()), &each.from) {
        (end, Formula::Int(0..)) => end,
        (end, start) => Formula::Arithmetic(Arithmetic::Subtract, [end, start.clone()].into()),
    }
}

/// How often the innermost of the loops turns.
fn turns(loops: &[Loop], mut counts: Vec<Formula>) -> Option<Formula> {
    let mut total = counts.pop()?;
    for (each, count) in loops.iter().zip(counts).rev() {
        total = if total.has(&|part| *part == Formula::Index(each.index)) {
            let loops =
                vec![Loop { to: if each.from == Formula::Int(0) { count } else { each.to.clone() }, ..each.clone() }];
            Formula::Gather(Aggregate::Sum, Series { loops, filter: None, body: total }.into())
        } else {
            Formula::Arithmetic(Arithmetic::Multiply, [count, total].into())
        };
    }
    Some(total)
}

/// No less than the largest value of a count.
fn largest(count: &Formula, domains: &[Domain]) -> f64 {
    let of = |part: &Formula| largest(part, domains);
    if let Some(high) = count.root().and_then(|(variable, _)| domains[variable].range().last()) {
        return of(high);
    }
    match count {
        Formula::Int(number) => *number as f64,
        Formula::Arithmetic(operator, pair) => match operator {
            Arithmetic::Add => of(&pair[0]) + of(&pair[1]),
            Arithmetic::Multiply => of(&pair[0]) * of(&pair[1]),
            Arithmetic::Power => of(&pair[0]).powf(of(&pair[1])),
            Arithmetic::Subtract | Arithmetic::Divide | Arithmetic::Remainder => of(&pair[0]),
        },
        Formula::Function(Function::Min, all) => all.iter().map(of).fold(f64::INFINITY, f64::min),
        Formula::Function(Function::Max, all) => all.iter().map(of).fold(0.0, f64::max),
        _ => f64::INFINITY,
    }
}
