//! Makes a graph a tree, connected or acyclic. The edges that can stay do, so that shrinking keeps a graph's shape.

use rand::RngExt;
use rand::seq::{IndexedRandom, SliceRandom};

use super::Mender;
use crate::problem::formula::{Components, Drawing, Edges, Formula, Graph, Indices, Property};
use crate::problem::value::Value;

type Edge = [usize; 2];

impl Mender<'_> {
    pub(super) fn rewire(&mut self, property: Property, graph: &Graph, indices: Indices) -> Option<()> {
        let Drawing { first, vertices, mut edges } = graph.drawing(&mut self.setting(indices))?;
        let variable = |list: &Formula| self.cell(list, indices).map(|cell| cell.variable);
        match &graph.edges {
            Edges::Parents(parents) => {
                let parents = variable(parents)?;
                self.variables[parents] = self.parents(vertices, &edges);
            }
            Edges::Ends([from, to]) => {
                let lists = [variable(from)?, variable(to)?];
                self.change(property, vertices, &mut edges);
                for (end, list) in lists.into_iter().enumerate() {
                    self.variables[list] =
                        Value::List(edges.iter().map(|it| Value::Int(first + it[end] as i64)).collect());
                }
            }
            Edges::Matrix(matrix) => {
                let matrix = variable(matrix)?;
                edges.shuffle(&mut self.drawer.rng);
                let drawn = edges.clone();
                self.change(property, vertices, &mut edges);
                if property == Property::Connected {
                    edges.extend(drawn);
                }
                if property != Property::Acyclic {
                    edges = edges.iter().flat_map(|&[from, to]| [[from, to], [to, from]]).collect();
                }
                self.write_matrix(matrix, &edges)?;
            }
        }
        self.changes += 1;
        Some(())
    }

    fn change(&mut self, property: Property, vertices: usize, edges: &mut Vec<Edge>) {
        let mut order: Vec<usize> = (0..vertices).collect();
        order.shuffle(&mut self.drawer.rng);
        if property == Property::Acyclic {
            for edge in edges.iter_mut() {
                if edge[0] == edge[1] {
                    edge[1] = self.drawer.rng.random_range(0..vertices);
                }
                edge.sort_by_key(|&end| order[end]);
            }
            edges.retain(|edge| edge[0] != edge[1]);
            return;
        }
        // A path, a star and a random tree each find faults of their own.
        let shape = self.drawer.rng.random_range(0..4);
        // The edges that were drawn would spoil the first two.
        if property == Property::Tree && shape < 2 && self.drawer.rng.random_bool(0.5) {
            edges.clear();
        }
        let mut components = Components::new(vertices);
        let mut spare: Vec<usize> = (0..edges.len()).filter(|&edge| !components.join(edges[edge])).collect();
        for place in 1..vertices {
            let earlier = [place - 1, 0].get(shape).copied().unwrap_or_else(|| self.drawer.rng.random_range(0..place));
            let link = [order[earlier], order[place]];
            if components.join(link) {
                match spare.pop() {
                    Some(edge) => edges[edge] = link,
                    None => edges.push(link),
                }
            }
        }
        if property == Property::Tree {
            let mut components = Components::new(vertices);
            edges.retain(|&edge| components.join(edge));
        }
    }

    /// The first vertex that has no parent, or closes a cycle, is the root. Each later one goes under it.
    fn parents(&mut self, vertices: usize, edges: &[Edge]) -> Value {
        let (mut components, mut parents) = (Components::new(vertices), vec![None; vertices]);
        for &edge @ [child, parent] in edges {
            parents[child] = components.join(edge).then_some(parent);
        }
        let mut members = vec![Vec::new(); vertices];
        for vertex in 0..vertices {
            members[components.leader(vertex)].push(vertex);
        }
        let mut rooted: Vec<usize> = Vec::new();
        for (child, parent) in parents.iter_mut().enumerate().filter(|(_, parent)| parent.is_none()) {
            // A parent often has to come before its child.
            *parent = rooted.sample(&mut self.drawer.rng, 8).copied().min_by_key(|&parent| parent > child);
            rooted.append(&mut members[components.leader(child)]);
        }
        Value::List(parents.into_iter().map(|parent| Value::Int(parent.map_or(-1, |it| it as i64))).collect())
    }

    fn write_matrix(&mut self, matrix: usize, edges: &[Edge]) -> Option<()> {
        let alphabet = self.constraints.domains[matrix].alphabet().iter().copied();
        let (present, absent): (Vec<u8>, Vec<u8>) = alphabet.partition(|letter| Graph::EDGE_LETTERS.contains(letter));
        let (&present, &absent) = present.first().zip(absent.first())?;
        let Value::List(rows) = &mut self.variables[matrix] else { return None };
        let mut rows: Vec<&mut Vec<u8>> =
            rows.iter_mut().filter_map(|row| if let Value::Text(row) = row { Some(row) } else { None }).collect();
        for letter in rows.iter_mut().flat_map(|row| row.iter_mut()).filter(|it| Graph::EDGE_LETTERS.contains(it)) {
            *letter = absent;
        }
        for &[from, to] in edges {
            *rows.get_mut(from)?.get_mut(to)? = present;
        }
        Some(())
    }
}
