//! Recognises the lines of an input that are the edges of a tree, and contracts that tree to a subset of its vertices.

use std::ops::Range;

use super::lines::{InputLine, count_at, word_for};

pub struct Tree {
    pub lines: Range<usize>,
    /// The number of the first vertex: 0 or 1.
    base: usize,
    /// For each vertex, its neighbours, each with the index of the input line that holds the edge.
    edges: Vec<Vec<(usize, usize)>>,
}

impl Tree {
    /// Reads the first two words of each of the last `vertices - 1` lines as an edge. Returns `None` unless the edges
    /// form a tree.
    pub fn at_end_of(lines: &[InputLine], vertices: usize) -> Option<Self> {
        let rows = lines.len().checked_sub(vertices - 1)?..lines.len();
        let ends = rows.clone().map(|row| Some([count_at(&lines[row], 0)?, count_at(&lines[row], 1)?]));
        let ends: Vec<[usize; 2]> = ends.collect::<Option<_>>()?;
        let base = ends.iter().flatten().copied().min().filter(|&least| least <= 1)?;
        let mut edges = vec![Vec::new(); vertices];
        for (row, [one, other]) in rows.clone().zip(ends) {
            edges.get_mut(one - base)?.push((other - base, row));
            edges.get_mut(other - base)?.push((one - base, row));
        }
        let tree = Self { lines: rows, base, edges };
        (tree.descent_from(0).len() == vertices - 1).then_some(tree)
    }

    /// Returns the parent, the child and the input line of each edge that is reachable from `root`. An edge comes
    /// before the edges below it.
    fn descent_from(&self, root: usize) -> Vec<(usize, usize, usize)> {
        let (mut is_reached, mut pending, mut descent) = (vec![false; self.edges.len()], vec![root], Vec::new());
        is_reached[root] = true;
        while let Some(parent) = pending.pop() {
            for &(child, row) in &self.edges[parent] {
                if !std::mem::replace(&mut is_reached[child], true) {
                    descent.push((parent, child, row));
                    pending.push(child);
                }
            }
        }
        descent
    }

    /// Returns the edge lines of the tree on only the `kept` vertices, renumbered. Each removed vertex is merged into
    /// its parent.
    pub fn keeping(&self, lines: &[InputLine], kept: &[usize]) -> Vec<InputLine> {
        let (mut numbers, mut rows) = (vec![self.base; self.edges.len()], Vec::new());
        for (parent, child, row) in self.descent_from(kept[0]) {
            let Ok(index) = kept.binary_search(&child) else {
                numbers[child] = numbers[parent];
                continue;
            };
            numbers[child] = self.base + index;
            let is_parent_first = count_at(&lines[row], 0) == Some(self.base + parent);
            let ends = if is_parent_first { [parent, child] } else { [child, parent] };
            rows.push((row, [&ends.map(|end| word_for(numbers[end])), &lines[row][2..]].concat().into()));
        }
        rows.sort_by_key(|&(row, _)| row);
        rows.into_iter().map(|(_, line)| line).collect()
    }
}
