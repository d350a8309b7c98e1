//! Reads a graph from a problem's variables, and tests properties such as being a tree.

use super::term::Arithmetic;
use super::{Datum, Environment, Formula};
use crate::problem::value::{MAX_LENGTH, Value};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Property {
    Tree,
    Connected,
    /// The graph has no directed cycle.
    Acyclic,
    Forest,
    /// The graph has no self-loops, and no two edges join the same vertices in either direction.
    Simple,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Edges {
    /// Two parallel lists that hold the two endpoints of each edge.
    Ends([Formula; 2]),
    /// An adjacency matrix of strings, with `'Y'` or `'1'` where there is an edge.
    Matrix(Formula),
    /// A list of each vertex's parent, with -1 for the root.
    Parents(Formula),
}

#[derive(Clone, Debug, PartialEq)]
pub struct GraphFormula {
    pub edges: Edges,
    /// The labels of the first and the last vertex.
    pub vertices: [Formula; 2],
}

/// The evaluated edge list of a graph, with its vertices renumbered from 0.
pub struct EdgeList {
    /// The label that vertex 0 has in the input.
    pub first: i64,
    pub vertices: usize,
    pub edges: Vec<[usize; 2]>,
}

impl GraphFormula {
    pub const EDGE_LETTERS: [u8; 2] = *b"Y1";

    pub(super) fn vertices_by_position(count: Formula) -> [Formula; 2] {
        [Formula::Int(0), Formula::Arithmetic(Arithmetic::Subtract, Box::new([count, Formula::Int(1)]))]
    }

    pub(super) fn parts(&self) -> Vec<&Formula> {
        let lists = match &self.edges {
            Edges::Ends(ends) => &ends[..],
            Edges::Matrix(list) | Edges::Parents(list) => std::slice::from_ref(list),
        };
        lists.iter().chain(&self.vertices).collect()
    }

    /// Evaluates the graph to an edge list. Returns `None` if an endpoint is outside the range of vertices.
    pub fn drawing<'a>(&'a self, environment: &mut Environment<'a>) -> Option<EdgeList> {
        let (first, last) = (environment.int(&self.vertices[0])?, environment.int(&self.vertices[1])?);
        let count = last.saturating_sub(first).saturating_add(1);
        let vertices = usize::try_from(count).ok().filter(|&count| count <= MAX_LENGTH)?;
        let vertex = |value: &Value| match value {
            Value::Int(label) => usize::try_from(i128::from(*label).checked_sub(first)?).ok(),
            _ => None,
        };
        let mut list = |list| if let Datum::List(items) = environment.datum(list)? { Some(items) } else { None };
        let mut edges = Vec::new();
        match &self.edges {
            Edges::Ends([from, to]) => {
                let pairs = list(from)?.iter().zip(list(to)?);
                edges.reserve_exact(pairs.len());
                for (from, to) in pairs {
                    edges.push([vertex(from)?, vertex(to)?]);
                }
            }
            Edges::Parents(parents) => {
                for (child, parent) in list(parents)?.iter().enumerate().filter(|(_, it)| **it != Value::Int(-1)) {
                    edges.push([child, vertex(parent)?]);
                }
            }
            Edges::Matrix(rows) => {
                for (from, row) in list(rows)?.iter().enumerate() {
                    let Value::Text(row) = row else { return None };
                    for to in (0..row.len()).filter(|&to| Self::EDGE_LETTERS.contains(&row[to])) {
                        edges.push([from, to]);
                    }
                }
            }
        }
        if edges.iter().flatten().any(|&end| end >= vertices) {
            return None;
        }
        Some(EdgeList { first: first.try_into().ok()?, vertices, edges })
    }

    pub(super) fn has<'a>(&'a self, property: Property, environment: &mut Environment<'a>) -> bool {
        let Some(EdgeList { vertices, mut edges, .. }) = self.drawing(environment) else { return false };
        if property == Property::Acyclic {
            return is_acyclic(vertices, &edges);
        }
        if property == Property::Simple {
            let count = edges.len();
            return edges.iter().all(|[from, to]| from != to) && undirected(edges).len() == count;
        }
        if let Edges::Matrix(_) = self.edges {
            // A symmetric adjacency matrix lists each edge twice.
            edges = undirected(edges);
        }
        let mut components = Components::new(vertices);
        if property == Property::Connected {
            return edges.iter().filter(|&&edge| components.join(edge)).count() + 1 >= vertices;
        }
        (property == Property::Forest || edges.len() + 1 >= vertices) && edges.iter().all(|&edge| components.join(edge))
    }
}

/// Removes the direction of each edge, and then any duplicate edges.
fn undirected(mut edges: Vec<[usize; 2]>) -> Vec<[usize; 2]> {
    for edge in &mut edges {
        edge.sort_unstable();
    }
    edges.sort_unstable();
    edges.dedup();
    edges
}

fn is_acyclic(vertices: usize, edges: &[[usize; 2]]) -> bool {
    let (mut targets, mut entering) = (vec![Vec::new(); vertices], vec![0_usize; vertices]);
    for &[from, to] in edges {
        targets[from].push(to);
        entering[to] += 1;
    }
    let mut free: Vec<usize> = (0..vertices).filter(|&vertex| entering[vertex] == 0).collect();
    while let Some(vertex) = free.pop() {
        for &target in &targets[vertex] {
            entering[target] -= 1;
            if entering[target] == 0 {
                free.push(target);
            }
        }
    }
    entering.iter().all(|&count| count == 0)
}

/// A union-find structure that tracks the connected components of a graph as edges are added.
pub struct Components {
    /// Each vertex's parent or, for a root, minus the size of its component. A single array of 32-bit entries keeps
    /// most of a graph in the CPU cache.
    parents: Vec<i32>,
}

impl Components {
    pub fn new(vertices: usize) -> Self {
        Self { parents: vec![-1; vertices] }
    }

    fn parent(&self, vertex: usize) -> Option<usize> {
        usize::try_from(self.parents[vertex]).ok()
    }

    pub fn leader(&mut self, mut vertex: usize) -> usize {
        while let Some(parent) = self.parent(vertex) {
            let Some(grandparent) = self.parent(parent) else { return parent };
            self.parents[vertex] = grandparent as i32;
            vertex = grandparent;
        }
        vertex
    }

    /// Merges the components of the edge's endpoints, and returns whether they were different.
    pub fn join(&mut self, edge: [usize; 2]) -> bool {
        let (one, other) = (self.leader(edge[0]), self.leader(edge[1]));
        if one == other {
            return false;
        }
        let (smaller, larger) = if self.parents[one] < self.parents[other] { (other, one) } else { (one, other) };
        self.parents[larger] += self.parents[smaller];
        self.parents[smaller] = larger as i32;
        true
    }
}
