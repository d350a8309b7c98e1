//! The tool's own limits on the size of a generated input. They apply where the statement's limits would let an input
//! outgrow the memory, or let a condition on pairs of elements take too long to check.

use super::{Domain, MAX_LENGTH};
use crate::problem::formula::term::{Arithmetic, Relation};
use crate::problem::formula::{Aggregate, Compared, Environment, Formula, Loop, NumericFunction, Series};
use crate::problem::value::Value;

/// The most elements that one variable may have, over all its nested lists. Its strings may have `MAX_LENGTH`
/// characters in total.
const MAX_ELEMENTS: usize = 5_000_000;
/// The most iterations that checking a condition may take, if its loops nest deeper than its variables' lists. For
/// example, `A_i + B_j <= N` has two nested loops over flat lists, so it takes quadratic time.
const MAX_ITERATIONS: usize = 1_000_000;

#[derive(Clone, PartialEq)]
pub struct Ceiling {
    /// The quantity that is limited: a variable's number of elements, or a condition's number of loop iterations.
    pub total: Formula,
    most: usize,
}

impl Ceiling {
    /// Returns a ceiling for each variable or condition that could exceed the tool's limits within its declared ranges.
    pub fn all(domains: &[Domain], conditions: &[Formula]) -> Vec<Self> {
        let mut nests = Vec::new();
        for domain in domains {
            let levels = domain.levels.iter().enumerate();
            let loops =
                levels.map(|(index, level)| Loop { index, from: Formula::Int(0), to: level.lengths[1].clone() });
            // A string that comes from a fixed list of words has no length bounds of its own, so skip its level.
            let depth = if domain.words().is_empty() { domain.levels.len() } else { domain.depth() };
            nests.push((loops.take(depth).collect(), if depth > domain.depth() { MAX_LENGTH } else { MAX_ELEMENTS }));
        }
        for condition in conditions {
            let loops = deepest_nest(condition);
            if condition.variables().iter().all(|&variable| domains[variable].levels.len() < loops.len()) {
                nests.push((loops, MAX_ITERATIONS));
            }
        }
        let mut ceilings = Vec::new();
        for (loops, most) in nests {
            let counts: Vec<Formula> = loops.iter().map(|each| count_of(each, domains)).collect();
            let can_bind = counts.iter().map(|count| largest(count, domains)).product::<f64>() > most as f64;
            let total = iterations(&loops, counts).filter(|total| can_bind && !total.is_constant());
            ceilings.extend(total.map(|total| Self { total, most }).filter(|new| !ceilings.contains(new)));
        }
        ceilings
    }

    pub fn condition(&self) -> Formula {
        let sides = [self.total.clone(), Formula::Int(self.most as i128)];
        Formula::Compare(Relation::AtMost, Compared::Whole, sides.into())
    }

    /// Returns whether an input is within 10% of this limit. An oversized input is mended by lowering its sizes, which
    /// are integers, so their product seldom meets the limit exactly.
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

/// Returns a formula for a loop's number of iterations, with the declared size in place of a list's `len`. Sizes are
/// generated and mended before their lists exist, so the formula must not read the lists.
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

/// Returns a formula for the total number of iterations of the innermost of these nested loops.
fn iterations(loops: &[Loop], mut counts: Vec<Formula>) -> Option<Formula> {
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

/// Returns an upper bound on the value of `count`, from the ranges of its variables.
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
        Formula::Function(NumericFunction::Min, all) => all.iter().map(of).fold(f64::INFINITY, f64::min),
        Formula::Function(NumericFunction::Max, all) => all.iter().map(of).fold(0.0, f64::max),
        _ => f64::INFINITY,
    }
}
