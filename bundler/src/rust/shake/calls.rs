//! Plans how to trim library macro calls that produce both used and unused items. One macro rule produces all of a
//! call's items, so the unused ones can go only by shortening the call's input or by replacing the call with its
//! expansion.

use rustc_hash::{FxHashMap, FxHashSet};

use super::Liveness;
use crate::rust::compiler::graph::CrateOwner;
use crate::rust::context::{CrateId, Name};
use crate::rust::expand::resolve::{NodeId, NodeKind, ResolvedProgram};
use crate::rust::syntax::item::{Item, ItemKind};
use crate::rust::syntax::macro_rules::{Rules, dissolve};
use crate::rust::syntax::token::{Token, TokenSlice};
use crate::rust::syntax::use_tree::SimplePath;

/// The limit on a macro's recursion, which is rustc's default `recursion_limit`.
const MAX_RECURSION: usize = 128;

/// The edits to macro calls that would let more unused items be removed.
#[derive(Default)]
pub struct Trimming {
    /// The shortened inputs of macro calls. Each group has the token id of the input that it replaces.
    pub inputs: Vec<(CrateId, Token)>,
    pub write_out: Vec<NodeId>,
    pub dropped: Dropped,
}

/// Returns the live `macro_rules!` calls that are written in the source in item position.
pub fn item_calls(program: &ResolvedProgram<'_>, live: &Liveness) -> Vec<NodeId> {
    let calls = live.nodes(program).filter(|(_, node)| node.makes_items()).map(|(id, _)| id);
    calls.filter(|&id| program.written_call(id) == Some(id)).collect()
}

/// Decides which library macro calls to shorten or to write out, so that their unused items can be removed. `kept` is
/// the code that is live while the calls are unchanged.
pub fn plan_trimming(program: &ResolvedProgram<'_>, kept: &Liveness, entry: &[SimplePath]) -> Trimming {
    let mut calls = item_calls(program, kept);
    calls.retain(|id| program.graph.crates[id.krate].owner != CrateOwner::Solution);
    let mut trimming = Trimming::default();
    if calls.is_empty() {
        return trimming;
    }
    let needed = Liveness::needed(program, entry);
    for id in calls {
        let least = size(program, &needed, id);
        if least == 0 || size(program, kept, id) == least {
            continue;
        }
        if let Some(input) = shortened_input(program, &needed, id, &mut trimming.dropped.names) {
            trimming.inputs.push((id.krate, input));
        } else if least <= 2 * program.nodes[id].item().tokens.size() {
            trimming.write_out.push(id);
        }
    }
    trimming.dropped.needed = count_by_name(program, &needed, &trimming.dropped.names);
    trimming
}

/// The identifiers in the entries that were cut from macro inputs, with the number of items of each name that were
/// needed before the cut.
#[derive(Default)]
pub struct Dropped {
    names: FxHashSet<Name>,
    needed: FxHashMap<Name, usize>,
}

impl Dropped {
    /// Whether trimming cut too much, because more items are live under a name that was cut from some macro's input
    /// than were needed before. A call that could not be trimmed may keep such an item, which may use the code that was
    /// cut.
    pub fn is_missed(&self, program: &ResolvedProgram<'_>, live: &Liveness) -> bool {
        count_by_name(program, live, &self.names).iter().any(|(name, count)| Some(count) > self.needed.get(name))
    }
}

fn count_by_name(program: &ResolvedProgram<'_>, live: &Liveness, names: &FxHashSet<Name>) -> FxHashMap<Name, usize> {
    let mut counts = FxHashMap::default();
    for (_, node) in live.nodes(program).filter(|(_, node)| names.contains(node.name)) {
        *counts.entry(node.name).or_default() += 1;
    }
    counts
}

/// Counts the tokens of a node that stay in the bundle, with macro calls in item position counted as their expansions.
fn size(program: &ResolvedProgram<'_>, live: &Liveness, id: NodeId) -> usize {
    let node = &program.nodes[id];
    match node.what {
        _ if !live.has(id) => 0,
        NodeKind::Impl | NodeKind::Trait | NodeKind::Module(_) => {
            node.item().header().len() + size_of_children(program, live, id)
        }
        _ if node.makes_items() => size_of_children(program, live, id),
        _ => node.item().tokens.size(),
    }
}

fn size_of_children(program: &ResolvedProgram<'_>, live: &Liveness, id: NodeId) -> usize {
    program.nodes[id].children.iter().map(|&child| size(program, live, child)).sum()
}

/// Returns a macro call's input without the entries that produce no needed item, as `impls!(u8, u16)` may become
/// `impls!(u8)`. Returns `None` unless the shorter input expands to exactly the remaining items.
fn shortened_input(
    program: &ResolvedProgram<'_>,
    needed: &Liveness,
    id: NodeId,
    names: &mut FxHashSet<Name>,
) -> Option<Token> {
    let call = program.nodes[id].call()?;
    let (name, [(definition, rules)]) =
        (call.path.single()?.text, &program.macros_in(&call.callee).collect::<Vec<_>>()[..])
    else {
        return None;
    };
    let (mut used, mut pending) = (FxHashSet::default(), program.nodes[id].children.clone());
    while let Some(produced) = pending.pop() {
        let node = &program.nodes[produced];
        match node.call().filter(|inner| inner.path.single().is_some_and(|called| called.text == name)) {
            Some(inner) if program.macros_in(&inner.callee).map(|(called, _)| called).eq([*definition]) => {
                pending.extend(&node.children)
            }
            Some(_) => return None,
            None if needed.has(produced) => used.extend(node.item().tokens.ids()),
            None => {}
        }
    }
    let input = call.input.inner();
    let separators =
        [&[";", "{"][..], &[","]].into_iter().find(|set| input.iter().any(|token| set.contains(&token.text)));
    let entries = input.split_inclusive(|token| separators.is_none_or(|set| set.contains(&token.text)));
    let (kept, dropped): (Vec<_>, Vec<_>) = entries.partition(|entry| entry.any_deep(|token| used.contains(&token.id)));
    let (dropped, mut shorter) = (dropped.concat(), kept.concat());
    // The macro may not accept a trailing separator, so one is kept only if the original input ended in it.
    shorter.pop_if(|last| matches!(last.text, "," | ";") && last.text != input.before(input.len()));

    let (gone, mut wanted) = (dropped.ids(), expanded_items(rules, name, input, 0)?);
    wanted.retain(|item| !item.any_deep(|token| gone.contains(&token.id)));
    if gone.is_empty() || !expanded_items(rules, name, &shorter, 0)?.concat().same_text(&wanted.concat()) {
        return None;
    }
    dropped.walk(&mut |token| {
        if token.is_name() {
            names.insert(token.name());
        }
    });
    Some(call.input.with_inner(shorter))
}

/// Expands a macro call into its items, and also expands the macro's recursive calls of itself.
fn expanded_items(rules: &Rules, name: Name, input: &[Token], depth: usize) -> Option<Vec<Vec<Token>>> {
    let expansion =
        dissolve(&rules.expand(input, rules.each().first()?.transcriber.at).filter(|_| depth < MAX_RECURSION)?.tokens);
    let mut items = Vec::new();
    for item in Item::parse_all(&expansion)? {
        if item.kind == ItemKind::MacroCall && item.anchor == 1 && item.tokens.text(0) == name {
            items.extend(expanded_items(rules, name, item.tokens[2].inner(), depth + 1)?);
        } else {
            items.push(item.tokens.to_vec());
        }
    }
    Some(items)
}
