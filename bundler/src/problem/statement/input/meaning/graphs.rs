//! Finds the variables that hold the edges of "the given graph", and builds the facts about it. Edges are two adjacent
//! numbers in a repeated row that range over the same vertices.

use std::collections::BTreeSet;

use super::FactContext;
use super::facts::{FactLoop, InputFact};
use super::resolve::{IndexBinding, ReferenceStyle, Resolver};
use crate::problem::formula::term::{Arithmetic, Relation, Term, TermHead};
use crate::problem::statement::input::linear::{Linear, normal};
use crate::problem::statement::input::observed::observed;
use crate::problem::statement::input::outline::{InputVariable, Subscript, VariableKind};
use crate::problem::statement::input::terms::{as_element, element, elements, fraction, list, minus};
use crate::problem::statement::pattern;
use crate::problem::statement::sentences::logic::plus;
use crate::problem::value::Value;

struct EdgeColumns {
    /// The loops that reach one edge: any over the test cases, and last the one over the edges.
    loops: Vec<FactLoop>,
    /// The repetition that has one row for each edge, as an index into the outline's `axes`.
    axis: usize,
    /// The terms for the two endpoints of one edge.
    ends: [Term; 2],
    /// The labels of the first and the last vertex, if the constraints give them.
    vertices: Option<[Term; 2]>,
    /// Whether any sample uses 0 as a vertex label.
    has_zero: bool,
    /// Whether, in every sample, the vertices with an outgoing edge are exactly those with an incoming edge.
    may_be_strongly_connected: bool,
}

/// Resolves "no cycles" to a forest or a directed acyclic graph, by whether the line says "undirected" or "directed".
/// If it says neither, it means a forest unless a sample violates that.
pub(super) fn with_kind_of_cycle(reading: &Term, line: &str) -> Term {
    let [no_cycles, forest, acyclic] =
        ["no cycles", "forest", "acyclic"].map(|property| Term::call("graph", [Term::Text(property.into())]));
    let meaning = if pattern!("undirected|無向").is_match(line) {
        forest
    } else if pattern!("directed|有向").is_match(line) {
        acyclic
    } else {
        Term::call("either", [forest, acyclic])
    };
    reading.replaced(&no_cycles, &meaning)
}

/// Builds the facts for a claim about a graph. `arguments` are the property, and then the names of the two endpoint
/// variables if the line gives them.
pub(super) fn facts(arguments: &[Term], context: &FactContext<'_>) -> Option<Vec<InputFact>> {
    let [Term::Text(property), names @ ..] = arguments else { return None };
    let variables = &context.outline.variables;
    let are_ends = |&(from, to): &(usize, usize)| {
        let (one, other) = (&variables[from], &variables[to]);
        let is_first = from == 0 || variables[from - 1].axes != one.axes;
        let is_meant = if names.is_empty() {
            to == from + 1 && (is_first || property != "distinct points") && one.axes == other.axes
        } else {
            *names == [one, other].map(|it| Term::Text(it.stem.clone()))
        };
        is_meant && [one, other].iter().all(|it| it.kind == VariableKind::Whole && is_column(it))
    };
    let pairs = (0..variables.len()).flat_map(|from| (0..variables.len()).map(move |to| (from, to)));
    let mut candidates: Vec<EdgeColumns> =
        pairs.filter(are_ends).filter_map(|(from, to)| context.edges([from, to])).collect();
    if property == "distinct points" {
        candidates.truncate(1);
    } else {
        if names.is_empty() {
            candidates.retain(|edges| context.have_one_range(&edges.ends));
        }
        prefer(&mut candidates, |edges| edges.vertices.is_some());
        candidates.dedup_by(|later, earlier| later.axis == earlier.axis);
    }
    // Rows of queries can look like edges. A tree has one edge fewer than it has vertices, and statements usually call
    // the number of edges M, so prefer the rows that repeat that many times.
    if property == "tree" && candidates.iter().any(EdgeColumns::is_as_many_as_a_tree_has) {
        candidates.retain(EdgeColumns::is_as_many_as_a_tree_has);
    } else {
        prefer(&mut candidates, |edges| ["M", "m"].iter().any(|name| edges.count().mentions(name)));
        prefer(&mut candidates, EdgeColumns::is_as_many_as_a_tree_has);
        if candidates.len() > 1 {
            return None;
        }
    }
    let facts = candidates.iter().map(|edges| edges.facts(property, context)).collect::<Option<Vec<_>>>()?;
    (!facts.is_empty()).then(|| facts.concat())
}

/// Keeps only the candidates that pass the test, unless none does.
fn prefer(candidates: &mut Vec<EdgeColumns>, has_sign: impl Fn(&EdgeColumns) -> bool) {
    if candidates.iter().any(&has_sign) {
        candidates.retain(has_sign);
    }
}

/// Returns whether a variable has one value in each repeated row, as `u_i` and `a_{i,1}` do.
fn is_column(variable: &InputVariable) -> bool {
    match variable.subscripts[..] {
        [.., Subscript::Counter { depth, .. }] | [Subscript::Counter { depth, .. }, Subscript::Label(_)] => {
            depth + 1 == variable.axes.len()
        }
        _ => false,
    }
}

impl FactContext<'_> {
    fn edges(&self, ends: [usize; 2]) -> Option<EdgeColumns> {
        let (resolver, mut binding, mut terms) =
            (Resolver { outline: self.outline }, IndexBinding::default(), Vec::new());
        for variable in ends.map(|end| &self.outline.variables[end]) {
            let meanings = resolver.reference(&variable.stem, &[], ReferenceStyle::Subscripts, &binding);
            let term;
            (binding, term) = meanings.into_iter().find(|(_, term)| term.mentions(&variable.name))?;
            terms.push(term);
        }
        let mut seen = ends.iter().flat_map(|&end| observed(self.samples, end));
        let has_zero = seen.any(|value| value.as_int() == Some(0));
        let vertices = self.bound(&terms, 1).zip(self.bound(&terms, -1)).map(Into::into);
        let is_vertex_range = |[first, last]: &[Term; 2]| {
            matches!(first, Term::Int(0 | 1)) && (matches!(last, Term::Int(..=1000)) || !elements(last).is_empty())
        };
        let is_balanced = |sample| {
            let labels = |end| observed(std::slice::from_ref(sample), end).into_iter().filter_map(Value::as_int);
            let [from, to] = ends.map(|end| labels(end).collect::<BTreeSet<_>>());
            from == to
        };
        Some(EdgeColumns {
            loops: binding.loops,
            axis: *self.outline.variables[ends[0]].axes.last()?,
            ends: terms.try_into().ok()?,
            vertices: vertices.filter(is_vertex_range),
            has_zero,
            may_be_strongly_connected: !self.samples.is_empty() && self.samples.iter().all(is_balanced),
        })
    }

    /// Returns whether two columns may both be endpoints. A column of weights is told apart by its upper bound, which
    /// is a constant where the endpoint's is a variable, or the reverse.
    fn have_one_range(&self, ends: &[Term; 2]) -> bool {
        let [one, other] = ends.each_ref().map(|end| self.bound(std::slice::from_ref(end), -1));
        let is_number = |bound: &Term| elements(bound).is_empty();
        one.zip(other).is_none_or(|(one, other)| is_number(&one) == is_number(&other))
    }

    /// Finds a bound on either of `ends` among the known facts: a lower bound if `factor` is 1, and an upper bound if
    /// it is -1.
    fn bound(&self, ends: &[Term], factor: i128) -> Option<Term> {
        let (_, positions) = as_element(&ends[0])?;
        let of_fact = |fact: &InputFact| {
            let is_end =
                |term: &&Term| ends.iter().any(|end| as_element(end).map(|it| it.0) == as_element(term).map(|it| it.0));
            let end = elements(&fact.body).into_iter().find(is_end)?;
            let (_, own) = as_element(end)?;
            let gaps = Linear::of_comparison(&fact.body)?;
            let (_, rest) = gaps.iter().filter_map(|gap| gap.isolate(end)).find(|(found, _)| *found == factor)?;
            let bound = rest.scaled(-factor)?.term();
            (!own.last()?.walk().any(|index| index.as_name().is_some_and(|index| bound.mentions(index))))
                .then(|| own.iter().zip(&positions).fold(bound, |bound, (old, new)| bound.replaced(old, new)))
        };
        self.known.iter().find_map(of_fact)
    }
}

impl EdgeColumns {
    fn count(&self) -> Term {
        self.loops[self.loops.len() - 1].count.clone()
    }

    fn is_as_many_as_a_tree_has(&self) -> bool {
        let spare = |[first, last]: &[Term; 2]| {
            Linear::difference(&minus(last.clone(), first.clone()), &self.count())?.as_whole()
        };
        match &self.vertices {
            Some(vertices) => spare(vertices) == Some(0),
            None => Linear::of(&self.count()).is_some_and(|count| count.constant == -1),
        }
    }

    fn facts(&self, property: &str, context: &FactContext<'_>) -> Option<Vec<InputFact>> {
        let (tests, each) = self.loops.split_at(self.loops.len() - 1);
        let (of_test, of_edge) =
            (|body| InputFact::always(tests.to_vec(), body), |body| InputFact::always(self.loops.clone(), body));
        let distinct = |key: [Term; 2]| of_test(InputFact::always(each.to_vec(), list(key)).gathered("distinct"));
        let [from, to] = self.ends.clone();
        let (no_loops, no_repeats) = (
            of_edge(from.compared(Relation::Unequal, to)),
            distinct(["min", "max"].map(|it| Term::call(it, self.ends.clone()))),
        );
        match property {
            "distinct points" if context.known.contains(&no_loops) && self.vertices.is_some() => {
                let links = self.vertices.clone().map(|[first, last]| minus(last, first))?;
                let pairs = normal(&plus(links.clone(), 1)).with(Arithmetic::Multiply, normal(&links));
                return Some(vec![
                    distinct(self.ends.clone()),
                    of_test(self.count().compared(Relation::AtMost, pairs)),
                ]);
            }
            "distinct points" => return Some(vec![distinct(self.ends.clone())]),
            // Treat "no self-loops" and "no parallel edges" together as a simple graph, which can be generated in
            // linear time even when it is complete.
            "no loops" if context.known.contains(&no_repeats) && self.vertices.is_some() => {
                return self.facts("simple", context);
            }
            "no parallel edges" if context.known.contains(&no_loops) && self.vertices.is_some() => {
                return self.facts("simple", context);
            }
            "no loops" => return Some(vec![no_loops]),
            "no parallel edges" => return Some(vec![no_repeats]),
            // For directed edges, "every vertex is reachable" means strongly connected, which `connected` does not
            // guarantee. So leave the line unread, unless a sample cannot be strongly connected and so rules that out.
            "reachable" if self.may_be_strongly_connected => return None,
            "reachable" => return self.facts("connected", context),
            _ => {}
        }
        let (count, start) = (self.count(), Term::Int((!self.has_zero).into()));
        let of_tree = (property == "tree" || (property == "connected" && self.is_as_many_as_a_tree_has()))
            .then(|| [start.clone(), normal(&count.clone().with(Arithmetic::Add, start))]);
        let [first, last] = self.vertices.clone().or(of_tree)?;
        let links = normal(&minus(last.clone(), first.clone()));
        let mut facts = Vec::new();
        let mut arguments = Vec::new();
        for end in &self.ends {
            facts.push(of_edge(first.clone().compared(Relation::AtMost, end.clone())));
            facts.push(of_edge(end.clone().compared(Relation::AtMost, last.clone())));
            let (name, positions) = as_element(end)?;
            arguments.push(element(name, positions[..positions.len() - 1].iter().copied().cloned()));
        }
        facts.push(of_test(Term::Node(TermHead::Call(property.into()), [arguments, vec![first, last]].concat())));
        let pairs = fraction(plus(links.clone(), 1).with(Arithmetic::Multiply, links.clone()), Term::Int(2));
        facts.extend(
            match property {
                "tree" => Some(count.compared(Relation::Equal, links)),
                "forest" => Some(count.compared(Relation::AtMost, links)),
                "connected" => Some(count.compared(Relation::AtLeast, links)),
                "simple" => Some(count.compared(Relation::AtMost, pairs)),
                _ => None,
            }
            .map(of_test),
        );
        Some(facts)
    }
}
