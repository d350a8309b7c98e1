//! The functions that a formula may call.

use super::check::{CheckResult, Checker, FormulaType, mismatch};
use super::graph::{Edges, GraphFormula, Property};
use super::term::{Term, TermHead};
use super::{Aggregate, Formula, NumericFunction, disjoint};
use crate::text::wording::listed;

const USAGES: [(&str, &str); 17] = [
    ("len", "len(a)"),
    ("min", "min(n, 9)` or `min(a)"),
    ("max", "max(n, 9)` or `max(a)"),
    ("abs", "abs(x - y)"),
    ("gcd", "gcd(n, m)"),
    ("prime", "prime(n)"),
    ("code", "code(s[0]) - code('0')"),
    ("sum", "sum(a)` or `sum(len(s) for s in a)"),
    ("count", "count(s, 'x')` or `count(x > 0 for x in a)"),
    ("all", "all(x > 0 for x in a)"),
    ("any", "any(x > 0 for x in a)"),
    ("distinct", "distinct(a)` or `distinct((x[i], y[i]) for i)"),
    ("tree", "tree(a, b)`, `tree(matrix)` or `tree(parents)"),
    ("connected", "connected(a, b)` or `connected(matrix)"),
    ("acyclic", "acyclic(a, b)` or `acyclic(matrix)"),
    ("forest", "forest(a, b)` or `forest(a, b, 1, n)"),
    ("simple", "simple(a, b)` or `simple(a, b, 1, n)"),
];

fn misuse(function: &str) -> String {
    match USAGES.iter().find(|(name, _)| *name == function) {
        Some((_, usage)) => format!("`{function}` is used like `{usage}`"),
        None => {
            format!("no function is called `{function}`; there are {}", listed(USAGES.map(|it| it.0)))
        }
    }
}

impl Checker<'_> {
    pub fn call(&mut self, function: &str, arguments: &[Term]) -> CheckResult {
        match (function, arguments) {
            ("len", [sequence]) => {
                self.sequence(sequence).map(|(sequence, _)| (self.length(sequence), FormulaType::Whole))
            }
            ("code", [letter]) => match self.check(letter)? {
                (code, FormulaType::Letter) => Ok((code, FormulaType::Whole)),
                _ => Err(misuse(function)),
            },
            ("abs", [_]) => self.of_numbers(NumericFunction::Abs, arguments),
            ("min", [_, _, ..]) => self.of_numbers(NumericFunction::Min, arguments),
            ("max", [_, _, ..]) => self.of_numbers(NumericFunction::Max, arguments),
            ("gcd", [a, b]) => {
                Ok((Formula::Function(NumericFunction::Gcd, vec![self.whole(a)?, self.whole(b)?]), FormulaType::Whole))
            }
            ("prime", [number]) => {
                Ok((Formula::Function(NumericFunction::Prime, vec![self.whole(number)?]), FormulaType::Truth))
            }
            ("count", [sequence, wanted]) => {
                Ok((Formula::Gather(Aggregate::Count, self.matches(sequence, wanted)?.into()), FormulaType::Whole))
            }
            ("all", [series]) => self.gather(Aggregate::All, function, series),
            ("any", [series]) => self.gather(Aggregate::Any, function, series),
            ("count", [series]) => self.gather(Aggregate::Count, function, series),
            ("sum", [series]) => self.gather(Aggregate::Sum, function, series),
            ("min", [series]) => self.gather(Aggregate::Min, function, series),
            ("max", [series]) => self.gather(Aggregate::Max, function, series),
            ("distinct", [series]) => self.gather(Aggregate::Distinct, function, series),
            ("tree", _) => self.graph(Property::Tree, function, arguments),
            ("connected", _) => self.graph(Property::Connected, function, arguments),
            ("acyclic", _) => self.graph(Property::Acyclic, function, arguments),
            ("forest", [_, _, ..]) => self.graph(Property::Forest, function, arguments),
            ("simple", [_, _, ..]) => self.graph(Property::Simple, function, arguments),
            _ => Err(misuse(function)),
        }
    }

    fn of_numbers(&mut self, function: NumericFunction, arguments: &[Term]) -> CheckResult {
        let (numbers, kinds): (_, Vec<FormulaType>) =
            arguments.iter().map(|it| self.number(it)).collect::<CheckResult<_>>()?;
        Ok((
            Formula::Function(function, numbers),
            if kinds.contains(&FormulaType::Real) { FormulaType::Real } else { FormulaType::Whole },
        ))
    }

    fn gather(&mut self, aggregate: Aggregate, function: &str, argument: &Term) -> CheckResult {
        let (series, of) = match argument {
            Term::Node(TermHead::For(_), _) => self.series(argument)?,
            Term::Name(_) | Term::Node(TermHead::At, _) => {
                self.parts_of(argument, &|_| aggregate == Aggregate::Distinct)?
            }
            _ => return Err(misuse(function)),
        };
        let kind = match aggregate {
            Aggregate::Distinct => FormulaType::Truth,
            Aggregate::All if of == FormulaType::Truth => return Ok((disjoint::all(series), of)),
            Aggregate::Any if of == FormulaType::Truth => of,
            Aggregate::Count if of == FormulaType::Truth => FormulaType::Whole,
            Aggregate::Sum | Aggregate::Min | Aggregate::Max if of.is_number() => of,
            _ => return Err(misuse(function)),
        };
        Ok((Formula::Gather(aggregate, series.into()), kind))
    }

    fn graph(&mut self, property: Property, function: &str, arguments: &[Term]) -> CheckResult {
        if let [from, to, first, last] = arguments {
            let mut ends = |list: &Term| match self.sequence(list)? {
                (list, FormulaType::Whole) => Ok(list),
                _ => Err(misuse(function)),
            };
            let edges = Edges::Ends([ends(from)?, ends(to)?]);
            let graph = GraphFormula { edges, vertices: [self.whole(first)?, self.whole(last)?] };
            return Ok((Formula::Graph(property, graph.into()), FormulaType::Truth));
        }
        let mut lists = Vec::new();
        for argument in arguments {
            match self.check(argument)? {
                (list @ Formula::Variable(variable), FormulaType::List(element)) => {
                    lists.push((list, variable, *element))
                }
                (_, kind) => return Err(mismatch(argument, &kind, "a parameter that is a list")),
            }
        }
        let by_position = |list: &Formula| GraphFormula::vertices_by_position(self.length(list.clone()));
        let graph = match &lists[..] {
            [(from, first, FormulaType::Whole), (to, second, FormulaType::Whole)] => {
                let ranges =
                    self.scope.variables[*first].range.clone().zip(self.scope.variables[*second].range.clone());
                let ([low, high], [other_low, other_high]) =
                    ranges.ok_or("the `range` of both lists has to say what vertices there are")?;
                let vertices = [
                    Formula::Function(NumericFunction::Min, vec![low, other_low]),
                    Formula::Function(NumericFunction::Max, vec![high, other_high]),
                ];
                GraphFormula { edges: Edges::Ends([from.clone(), to.clone()]), vertices }
            }
            [(matrix, _, FormulaType::Text)] => {
                GraphFormula { edges: Edges::Matrix(matrix.clone()), vertices: by_position(matrix) }
            }
            [(parents, _, FormulaType::Whole)] if property == Property::Tree => {
                GraphFormula { edges: Edges::Parents(parents.clone()), vertices: by_position(parents) }
            }
            _ => return Err(misuse(function)),
        };
        Ok((Formula::Graph(property, graph.into()), FormulaType::Truth))
    }
}
