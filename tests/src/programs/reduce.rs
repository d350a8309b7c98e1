//! Shrinks a failing program for as long as it still fails in the same way.

use std::mem::discriminant;

use super::generate::{Node, simplest};
use super::{Outcome, compare};

/// How many candidates are tried in one build, which costs about the same for a few programs as for one.
const CANDIDATES_AT_ONCE: usize = 40;

/// Returns the smallest program found that has the same kind of outcome, translating with these `options` of `port`.
pub fn reduce(mut program: Node, mut outcome: Outcome, options: &[&str]) -> (Node, Outcome) {
    loop {
        let size = program.to_string().len();
        let mut candidates: Vec<(String, Node)> =
            variants(&program).into_iter().map(|it| (it.to_string(), it)).collect();
        candidates.retain(|(text, _)| text.len() < size);
        candidates.sort_by(|(a, _), (b, _)| (a.len(), a).cmp(&(b.len(), b)));
        candidates.dedup_by(|(a, _), (b, _)| a == b);
        let smaller = candidates.chunks(CANDIDATES_AT_ONCE).find_map(|batch| {
            let texts: Vec<String> = batch.iter().map(|(text, _)| text.clone()).collect();
            let mut outcomes = batch.iter().zip(compare(&texts, options));
            outcomes.find(|(_, found)| discriminant(found) == discriminant(&outcome))
        });
        let Some(((_, node), found)) = smaller else { return (program, outcome) };
        (program, outcome) = (node.clone(), found);
    }
}

/// Returns copies of a tree, each with one node replaced by the simplest value or a descendant of the same type.
fn variants(node: &Node) -> Vec<Node> {
    let mut found = Vec::from_iter(node.ty.as_ref().and_then(simplest));
    add_descendants_like(node, node, &mut found);
    for (index, child) in node.children.iter().enumerate() {
        for variant in variants(child) {
            let mut copy = node.clone();
            copy.children[index] = variant;
            found.push(copy);
        }
    }
    found
}

fn add_descendants_like(model: &Node, node: &Node, found: &mut Vec<Node>) {
    for child in &node.children {
        if child.ty.is_some() && child.ty == model.ty {
            found.push(child.clone());
        } else {
            add_descendants_like(model, child, found);
        }
    }
}
