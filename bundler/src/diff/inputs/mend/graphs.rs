//! Rewires a generated graph so that it is a tree, a forest, connected, acyclic or simple. Edges are kept where
//! possible, so that shrinking preserves a graph's shape.

use rand::RngExt;
use rand::seq::{IndexedRandom, SliceRandom};
use rustc_hash::FxHashSet;

use super::Mender;
use super::knobs::Cell;
use crate::diff::inputs::draw::{Aim, TreeShape};
use crate::problem::formula::{Components, EdgeList, Edges, Formula, GraphFormula, Indices, Property};
use crate::problem::value::Value;

type Edge = [usize; 2];

impl Mender<'_> {
    pub(super) fn rewire(&mut self, property: Property, graph: &GraphFormula, indices: Indices) -> Option<()> {
        let EdgeList { first, vertices, mut edges } = graph.drawing(&mut self.environment(indices))?;
        let variable = |list: &Formula| self.cell(list, indices).map(|cell| cell.variable);
        match &graph.edges {
            Edges::Parents(parents) => {
                let parents = variable(parents)?;
                self.variables[parents] = self.parents(vertices, &edges);
            }
            Edges::Ends([from, to]) => {
                let lists = [self.cell(from, indices)?, self.cell(to, indices)?];
                self.change(property, vertices, &mut edges);
                self.write_ends(&lists, first, &edges)?;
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

    /// Stores edges in the two lists of endpoints. An edge is reversed where the endpoints' ranges demand it, as for
    /// `u < v`.
    fn write_ends(&mut self, lists: &[Cell; 2], first: i64, edges: &[Edge]) -> Option<()> {
        let [from, to] = lists.each_ref().map(|list| list.variable);
        let bounds = |one: usize, other: usize, end: usize| {
            self.constraints.domains[one].range().get(end).is_some_and(|bound| bound.variables().contains(&other))
        };
        let rises = bounds(to, from, 0) || bounds(from, to, 1);
        let falls = bounds(from, to, 0) || bounds(to, from, 1);
        for (end, Cell { variable, path, .. }) in lists.iter().enumerate() {
            let Value::List(labels) = self.variables[*variable].part_mut(path)? else { return None };
            labels.clear();
            for edge in edges {
                let is_turned = rises != falls && (edge[0] > edge[1]) == rises;
                labels.push(Value::Int(first + edge[if is_turned { 1 - end } else { end }] as i64));
            }
        }
        Some(())
    }

    fn change(&mut self, property: Property, vertices: usize, edges: &mut Vec<Edge>) {
        match property {
            Property::Acyclic => self.orient(vertices, edges),
            Property::Simple => self.simplify(vertices, edges),
            Property::Tree | Property::Forest | Property::Connected => self.connect(property, vertices, edges),
        }
    }

    fn shuffled(&mut self, vertices: usize) -> Vec<usize> {
        let mut order: Vec<usize> = (0..vertices).collect();
        order.shuffle(&mut self.drawer.rng);
        order
    }

    /// Makes a directed graph acyclic, by pointing every edge forwards in a random order of the vertices.
    fn orient(&mut self, vertices: usize, edges: &mut Vec<Edge>) {
        let order = self.shuffled(vertices);
        for edge in edges.iter_mut() {
            if edge[0] == edge[1] {
                edge[1] = (edge[0] + self.drawer.rng.random_range(1..vertices.max(2))) % vertices;
            }
            edge.sort_by_key(|&end| order[end]);
        }
        edges.retain(|edge| edge[0] != edge[1]);
    }

    /// Makes a graph simple, by moving each self-loop and each duplicate edge to a pair of vertices that has no edge
    /// yet.
    fn simplify(&mut self, vertices: usize, edges: &mut Vec<Edge>) {
        let mut pairs = FxHashSet::default();
        let mut is_new = |[from, to]: Edge| from != to && pairs.insert([from.min(to), from.max(to)]);
        let most = vertices * vertices.saturating_sub(1) / 2;
        edges.truncate(most);
        let spare: Vec<usize> = (0..edges.len()).filter(|&edge| !is_new(edges[edge])).collect();
        let rng = &mut self.drawer.rng;
        // In a dense graph most random pairs already have an edge, so go through a shuffled list of all pairs instead.
        let mut listed: Vec<Edge> = Vec::new();
        if edges.len() * 2 > most {
            listed.extend((0..vertices).flat_map(|to| (0..to).map(move |from| [from, to])));
            listed.shuffle(rng);
        }
        for edge in spare {
            loop {
                edges[edge] = listed.pop().unwrap_or_else(|| [0, 1].map(|_| rng.random_range(0..vertices)));
                if is_new(edges[edge]) {
                    break;
                }
            }
        }
    }

    /// Makes a graph a tree, a forest or connected. Edges that close a cycle are replaced by those edges of a generated
    /// tree that join separate components.
    fn connect(&mut self, property: Property, vertices: usize, edges: &mut Vec<Edge>) {
        const SHAPES: [TreeShape; 6] = [
            TreeShape::Path,
            TreeShape::Star,
            TreeShape::Caterpillar,
            TreeShape::Random,
            TreeShape::Random,
            TreeShape::Random,
        ];
        let (shape, is_pure) = match self.drawer.aim {
            Aim::Limit(shape) => (shape, true),
            Aim::Variety => {
                let shape = SHAPES[self.drawer.rng.random_range(0..SHAPES.len())];
                (shape, shape != TreeShape::Random && self.drawer.rng.random_bool(0.5))
            }
        };
        let order = if shape == TreeShape::OrderedPath { (0..vertices).collect() } else { self.shuffled(vertices) };
        let mut components = Components::new(vertices);
        // A tree of an exact shape, such as a star, cannot keep the edges that were drawn at random.
        let keeps_edges = !is_pure || property == Property::Connected;
        let is_spare = |&edge: &usize| !(keeps_edges && components.join(edges[edge]));
        let mut spare: Vec<usize> = (0..edges.len()).rev().filter(is_spare).collect();
        for place in 1..vertices {
            let earlier = match shape {
                TreeShape::Path | TreeShape::OrderedPath => place - 1,
                TreeShape::Star => 0,
                TreeShape::Caterpillar => (place - 1) / 2 * 2,
                TreeShape::Binary => (place - 1) / 2,
                TreeShape::Random => self.drawer.rng.random_range(0..place),
            };
            let link = [order[earlier], order[place]];
            if !keeps_edges || components.join(link) {
                match spare.pop() {
                    Some(edge) => edges[edge] = link,
                    None if property == Property::Forest => break,
                    None => edges.push(link),
                }
            }
        }
        if property != Property::Connected {
            for edge in spare {
                edges.swap_remove(edge);
            }
        }
    }

    /// Builds the parent array of a tree from `[child, parent]` edges. The first vertex that has no parent, or that
    /// closes a cycle, is the root. Each later such vertex is attached to the root's tree.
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
            // Prefer a parent with a lower number than its child, which many problems require.
            *parent = rooted.sample(&mut self.drawer.rng, 8).copied().min_by_key(|&parent| parent > child);
            rooted.append(&mut members[components.leader(child)]);
        }
        Value::List(parents.into_iter().map(|parent| Value::Int(parent.map_or(-1, |it| it as i64))).collect())
    }

    fn write_matrix(&mut self, matrix: usize, edges: &[Edge]) -> Option<()> {
        let alphabet = self.constraints.domains[matrix].alphabet().iter().copied();
        let (present, absent): (Vec<u8>, Vec<u8>) =
            alphabet.partition(|letter| GraphFormula::EDGE_LETTERS.contains(letter));
        let (&present, &absent) = present.first().zip(absent.first())?;
        let Value::List(rows) = &mut self.variables[matrix] else { return None };
        let mut rows: Vec<&mut Vec<u8>> =
            rows.iter_mut().filter_map(|row| if let Value::Text(row) = row { Some(row) } else { None }).collect();
        for letter in
            rows.iter_mut().flat_map(|row| row.iter_mut()).filter(|it| GraphFormula::EDGE_LETTERS.contains(it))
        {
            *letter = absent;
        }
        for &[from, to] in edges {
            *rows.get_mut(from)?.get_mut(to)? = present;
        }
        Some(())
    }
}
