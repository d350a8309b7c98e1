//! The functions that a formula may call.

use super::check::{Checked, Checker, Kind, mismatch};
use super::graph::{Edges, Graph, Property};
use super::term::{Head, Term};
use super::{Aggregate, Formula, Function, disjoint};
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
    pub fn call(&mut self, function: &str, arguments: &[Term]) -> Checked {
        match (function, arguments) {
            ("len", [sequence]) => self.sequence(sequence).map(|(sequence, _)| (self.length(sequence), Kind::Whole)),
            ("code", [letter]) => match self.check(letter)? {
                (code, Kind::Letter) => Ok((code, Kind::Whole)),
                _ => Err(misuse(function)),
            },
            ("abs", [_]) => self.of_numbers(Function::Abs, arguments),
            ("min", [_, _, ..]) => self.of_numbers(Function::Min, arguments),
            ("max", [_, _, ..]) => self.of_numbers(Function::Max, arguments),
            ("gcd", [a, b]) => {
                Ok((Formula::Function(Function::Gcd, vec![self.whole(a)?, self.whole(b)?]), Kind::Whole))
            }
            ("prime", [number]) => Ok((Formula::Function(Function::Prime, vec![self.whole(number)?]), Kind::Truth)),
            ("count", [sequence, wanted]) => {
                Ok((Formula::Gather(Aggregate::Count, self.matches(sequence, wanted)?.into()), Kind::Whole))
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

    fn of_numbers(&mut self, function: Function, arguments: &[Term]) -> Checked {
        let (numbers, kinds): (_, Vec<Kind>) = arguments.iter().map(|it| self.number(it)).collect::<Checked<_>>()?;
        Ok((Formula::Function(function, numbers), if kinds.contains(&Kind::Real) { Kind::Real } else { Kind::Whole }))
    }

    fn gather(&mut self, aggregate: Aggregate, function: &str, argument: &Term) -> Checked {
        let (series, of) = match argument {
            Term::Node(Head::For(_), _) => self.series(argument)?,
            Term::Name(_) | Term::Node(Head::At, _) => {
                self.parts_of(argument, &|_| aggregate == Aggregate::Distinct)?
            }
            _ => return Err(misuse(function)),
        };
        let kind = match aggregate {
            Aggregate::Distinct => Kind::Truth,
            Aggregate::All if of == Kind::Truth => return Ok((disjoint::all(series), of)),
            Aggregate::Any if of == Kind::Truth => of,
            Aggregate::Count if of == Kind::Truth => Kind::Whole,
            Aggregate::Sum | Aggregate::Min | Aggregate::Max if of.is_number() => of,
            _ => return Err(misuse(function)),
        };
        Ok((Formula::Gather(aggregate, series.into()), kind))
    }

    fn graph(&mut self, property: Property, function: &str, arguments: &[Term]) -> Checked {
        if let [from, to, first, last] = arguments {
            let mut ends = |list: &Term| match self.sequence(list)? {
                (list, Kind::Whole) => Ok(list),
                _ => Err(misuse(function)),
            };
            let edges = Edges::Ends([ends(from)?, ends(to)?]);
            let graph = Graph { edges, vertices: [self.whole(first)?, self.whole(last)?] };
            return Ok((Formula::Graph(property, graph.into()), Kind::Truth));
        }
        let mut lists = Vec::new();
        for argument in arguments {
            match self.check(argument)? {
                (list @ Formula::Variable(variable), Kind::List(element)) => lists.push((list, variable, *element)),
                (_, kind) => return Err(mismatch(argument, &kind, "a parameter that is a list")),
            }
        }
        let by_position = |list: &Formula| Graph::vertices_by_position(self.length(list.clone()));
        let graph = match &lists[..] {
            [(from, first, Kind::Whole), (to, second, Kind::Whole)] => {
                let ranges =
                    self.scope.variables[*first].range.clone().zip(self.scope.variables[*second].range.clone());
                let ([low, high], [other_low, other_high]) =
                    ranges.ok_or("the `range` of both lists has to say what vertices there are")?;
                let vertices = [
                    Formula::Function(Function::Min, vec![low, other_low]),
                    Formula::Function(Function::Max, vec![high, other_high]),
                ];
                Graph { edges: Edges::Ends([from.clone(), to.clone()]), vertices }
            }
            [(matrix, _, Kind::Text)] => Graph { edges: Edges::Matrix(matrix.clone()), vertices: by_position(matrix) },
            [(parents, _, Kind::Whole)] if property == Property::Tree => {
                Graph { edges: Edges::Parents(parents.clone()), vertices: by_position(parents) }
            }
            _ => return Err(misuse(function)),
        };
        Ok((Formula::Graph(property, graph.into()), Kind::Truth))
    }
}
