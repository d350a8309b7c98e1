//! Lowers one size variable of standard input, and removes the elements and vertices that it counted from every other
//! variable.

use std::ops::Range;

use crate::problem::constraints::{Constraints, Domain, VariableRole};
use crate::problem::formula::{Components, EdgeList, Edges, Environment, Formula, GraphFormula, Property};
use crate::problem::value::Value;

/// The removal of a run of the elements that one size variable counts.
pub struct Cut<'a> {
    pub size: usize,
    /// The index path to one value of the size variable, such as the `n` of one test among many.
    pub path: &'a [usize],
    /// The indices of the elements to remove, among those that the size counts.
    pub span: Range<usize>,
}

/// What removing elements does to the numbers that refer to them by index, such as the endpoints of edges and of
/// queries.
#[derive(Clone, Copy, PartialEq)]
pub enum Labels {
    Kept,
    /// The indices are shifted, so that each still refers to the same element.
    Renumbered,
}

/// The result of removing vertices from a tree, by merging each into a neighbour.
struct Contraction<'c> {
    /// The formula for the length of the lists that have one element for each edge.
    edge_count: &'c Formula,
    keeps_edge: Vec<bool>,
    merged_into: Vec<usize>,
}

impl Cut<'_> {
    /// Returns the variables whose upper bound depends on the size, and whose values are therefore taken to be indices
    /// of the counted elements.
    pub fn labels(&self, constraints: &Constraints) -> Vec<usize> {
        let is_label = |domain: &Domain| {
            domain.role == VariableRole::Value
                && domain.range().last().is_some_and(|high| high.variables().contains(&self.size))
        };
        (0..constraints.domains.len()).filter(|&variable| is_label(&constraints.domains[variable])).collect()
    }

    pub fn apply(&self, labels: Labels, constraints: &Constraints, variables: &mut [Value]) -> Option<()> {
        let size = variables[self.size].part(self.path)?.as_int()?;
        let contraction = if labels == Labels::Renumbered { self.contraction(constraints, variables) } else { None };
        if labels == Labels::Renumbered {
            let labels = self.labels(constraints);
            let reaches_size = |&label: &usize| constraints.domains[label].ints(variables, self.path).1 >= size;
            let first = i64::from(labels.iter().any(reaches_size));
            for label in labels {
                if let Some(part) = variables[label].part_mut(self.path) {
                    self.renumber(part, first, contraction.as_ref());
                }
            }
        }
        *variables[self.size].part_mut(self.path)? = Value::Int(size - self.span.len() as i64);
        for &variable in &constraints.order {
            let mut value = std::mem::replace(&mut variables[variable], Value::Int(0));
            self.shorten(&mut value, &constraints.domains[variable], variables, contraction.as_ref(), &mut Vec::new());
            variables[variable] = value;
        }
        Some(())
    }

    fn renumber(&self, value: &mut Value, first: i64, contraction: Option<&Contraction<'_>>) {
        match value {
            Value::List(items) => {
                for item in items {
                    self.renumber(item, first, contraction);
                }
            }
            Value::Int(label) if *label >= first => {
                let position = (*label - first) as usize;
                let position = contraction.and_then(|it| it.merged_into.get(position).copied()).unwrap_or(position);
                let cut_before = position.clamp(self.span.start, self.span.end) - self.span.start;
                *label = (position - cut_before) as i64 + first;
            }
            _ => {}
        }
    }

    /// Truncates each list to the length that the lowered size demands, and clamps each dependent size to its range.
    fn shorten(
        &self,
        value: &mut Value,
        domain: &Domain,
        variables: &[Value],
        contraction: Option<&Contraction<'_>>,
        path: &mut Vec<usize>,
    ) {
        if let Value::Int(size) = value {
            let (low, high) = domain.ints(variables, path);
            *size = (*size).min(high).max(low);
            return;
        }
        let (length, wanted) = (value.length().unwrap_or(0), domain.lengths(variables, path).1 as usize);
        let start = self.span.start.min(wanted).min(length);
        let span = start..start + length.saturating_sub(wanted);
        let is_of_edges =
            |it: &&Contraction<'_>| path[..] == *self.path && domain.levels[path.len()].lengths[1] == *it.edge_count;
        match (value, contraction.filter(is_of_edges)) {
            (Value::List(items), of_edges) => {
                match of_edges {
                    Some(contraction) => {
                        let mut keeps = contraction.keeps_edge.iter();
                        items.retain(|_| keeps.next() != Some(&false));
                    }
                    None => drop(items.drain(span)),
                }
                if domain.role == VariableRole::Size || path.len() + 1 < domain.levels.len() {
                    for (index, item) in items.iter_mut().enumerate() {
                        path.push(index);
                        self.shorten(item, domain, variables, contraction, path);
                        path.pop();
                    }
                }
            }
            (Value::Text(bytes), _) => drop(bytes.drain(span)),
            _ => {}
        }
    }

    fn contraction<'c>(&self, constraints: &'c Constraints, variables: &[Value]) -> Option<Contraction<'c>> {
        let tree = constraints.conditions.iter().find_map(|condition| self.tree_in(condition))?;
        let Edges::Ends([ends, _]) = &tree.edges else { return None };
        let (ends, depth) = ends.root()?;
        let EdgeList { vertices, edges, .. } = tree.drawing(&mut Environment::at(variables, self.path))?;
        let mut components = Components::new(vertices);
        // For each union-find leader, the one vertex of its merged group that is not being removed.
        let mut survivors: Vec<_> =
            (0..vertices).map(|vertex| Some(vertex).filter(|it| !self.span.contains(it))).collect();
        let mut keeps_edge = Vec::new();
        for edge in edges {
            let [one, other] = edge.map(|end| survivors[components.leader(end)]);
            keeps_edge.push(one.is_some() && other.is_some());
            if one.is_none() || other.is_none() {
                components.join(edge);
                survivors[components.leader(edge[0])] = one.or(other);
            }
        }
        let merged_into = (0..vertices).map(|vertex| survivors[components.leader(vertex)]).collect::<Option<_>>()?;
        Some(Contraction {
            edge_count: &constraints.domains[ends].levels.get(depth)?.lengths[1],
            keeps_edge,
            merged_into,
        })
    }

    /// Finds, in a condition, a `tree(..)` constraint whose number of vertices depends on the size being lowered.
    fn tree_in<'c>(&self, formula: &'c Formula) -> Option<&'c GraphFormula> {
        match formula {
            Formula::Graph(Property::Tree, graph) if graph.vertices[1].variables().contains(&self.size) => Some(graph),
            _ => formula.parts().into_iter().find_map(|part| self.tree_in(part)),
        }
    }
}
