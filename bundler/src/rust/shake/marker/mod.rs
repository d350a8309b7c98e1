//! The worklist algorithm that finds live code. It marks the roots, and then whatever each marked node needs. The
//! submodules add the rules for each kind of need.

mod guided;
mod impls;
mod members;
mod mentions;
mod presumed;

use std::collections::VecDeque;

use rustc_hash::{FxHashMap, FxHashSet};

use super::headers::Headers;
use super::traits::TraitsInScope;
use super::{Evidence, Liveness, Retention};
use crate::rust::compiler::graph::CrateSupply;
use crate::rust::context::{BINARY, TokenId};
use crate::rust::expand::resolve::{
    CallPosition, Found, Namespace, NodeId, NodeKind, ResolvedProgram, ScopeId, Target,
};
use crate::rust::syntax::attribute::Attribute;
use crate::rust::syntax::item::ItemKind;
use crate::rust::syntax::token::TokenSlice;
use crate::rust::syntax::use_tree::SimplePath;
use impls::DormantImpls;
use members::MemberIndex;
use presumed::Presumed;

/// A deferred marking: the node `then` is marked once every group in `when` has a marked node.
struct Trigger {
    when: Vec<Vec<NodeId>>,
    then: NodeId,
    /// The node to report as the reason for marking `then`: the one that asked for it, or else the first marked node of
    /// `when`.
    reason: Option<NodeId>,
}

/// The list of functions that rustc compiled, with the facts that the marker derives from it.
struct Guide<'a> {
    evidence: &'a Evidence,
    /// The trait methods for which rustc compiled at least one impl's version.
    declarations: FxHashSet<NodeId>,
    presumed: Presumed,
}

pub struct Marker<'a> {
    program: &'a ResolvedProgram<'a>,
    headers: Headers,
    dormant: DormantImpls,
    members: MemberIndex,
    traits: TraitsInScope,
    /// The scopes in which live code uses a method or an associated item.
    active_scopes: FxHashSet<ScopeId>,
    guide: Option<Guide<'a>>,
    live: Liveness,
    /// The node whose dependencies are being marked, which is recorded as the reason why they are live.
    following: Option<NodeId>,
    /// Unmarked nodes from macro expansions whose parents are live, keyed by their keyword's token in the macro's rule.
    /// All copies of one item share that text, so they are kept together.
    twins: FxHashMap<TokenId, Vec<NodeId>>,
    /// The marked nodes whose dependencies are still to be marked. The order is breadth first, so that each node's
    /// chain of reasons to a root is short.
    pending: VecDeque<NodeId>,
    triggers: Vec<Trigger>,
    /// For each unmarked node, the indices of the triggers that wait for it.
    waiting: FxHashMap<NodeId, Vec<usize>>,
}

impl<'a> Marker<'a> {
    pub fn new(program: &'a ResolvedProgram<'a>, live: Liveness, evidence: Option<&'a Evidence>) -> Self {
        let headers = Headers::index(program);
        Self {
            program,
            members: MemberIndex::index(program, &headers),
            headers,
            dormant: DormantImpls::default(),
            traits: TraitsInScope::index(program),
            active_scopes: FxHashSet::default(),
            guide: evidence.map(|evidence| Guide {
                evidence,
                declarations: FxHashSet::default(),
                presumed: Presumed::default(),
            }),
            live: Liveness { will_be_proven: evidence.is_some(), ..live },
            following: None,
            twins: FxHashMap::default(),
            pending: VecDeque::new(),
            triggers: Vec::new(),
            waiting: FxHashMap::default(),
        }
    }

    pub fn run(mut self, extra: &[SimplePath]) -> Liveness {
        self.study_evidence();
        self.mark_roots(extra);
        self.follow_pending();
        self.keep_compiled_functions();
        self.supply_defaults();
        self.live
    }

    fn follow_pending(&mut self) {
        while let Some(node) = self.pending.pop_front() {
            self.following = Some(node);
            self.follow(node);
        }
        self.following = None;
    }

    fn is_cautious(&self) -> bool {
        self.live.retention == Retention::Cautious
    }

    /// Marks a node that may be needed, unless the list of functions that rustc compiled shows that it can be left out.
    fn mark(&mut self, node: NodeId) {
        if !self.live.has(node) && !self.withhold(node) {
            self.keep(node);
        }
    }

    /// Marks a node as live unconditionally, and queues it so that its dependencies are marked too.
    fn keep(&mut self, node: NodeId) {
        if !std::mem::replace(&mut self.live.live[node], true) {
            self.pending.push_back(node);
            self.live.reasons.extend(self.following.map(|reason| (node, reason)));
        }
    }

    fn mark_all(&mut self, nodes: impl IntoIterator<Item = NodeId>) {
        for node in nodes {
            self.mark(node);
        }
    }

    fn keep_all(&mut self, nodes: impl IntoIterator<Item = NodeId>) {
        for node in nodes {
            self.keep(node);
        }
    }

    fn mark_found(&mut self, found: &Found) {
        self.mark_all(found.uses.iter().copied());
    }

    /// Marks the node `then` once every group in `when` has a marked node.
    fn mark_when(&mut self, when: Vec<Vec<NodeId>>, then: NodeId) {
        self.add_trigger(Trigger { when, then, reason: None });
    }

    /// Marks `then` once every group in `when` has a marked node, and records the node being followed as the reason.
    fn ask_when(&mut self, when: Vec<Vec<NodeId>>, then: NodeId) {
        self.add_trigger(Trigger { when, then, reason: self.following });
    }

    fn add_trigger(&mut self, trigger: Trigger) {
        self.triggers.push(trigger);
        self.try_trigger(self.triggers.len() - 1);
    }

    fn try_trigger(&mut self, index: usize) {
        let Trigger { when, then, reason } = &mut self.triggers[index];
        when.retain(|group| {
            let marked = group.iter().copied().find(|&node| self.live.has(node));
            *reason = reason.or(marked);
            marked.is_none()
        });
        if let Some(group) = when.first() {
            for &node in group {
                self.waiting.entry(node).or_default().push(index);
            }
            return;
        }
        let (node, following) = (*then, self.following);
        self.following = reason.or(following);
        self.mark(node);
        self.following = following;
    }

    fn mark_roots(&mut self, extra: &[SimplePath]) {
        let program = self.program;
        if let Some(root) = program.crates[BINARY].root {
            self.mark(program.scopes[root].node);
            self.mark_found(&program.lookup(root, "main", Namespace::Value));
            for path in extra {
                self.follow_path(program.scopes[root].node, root, path);
            }
        }
        for (id, node) in program.nodes.iter() {
            if self.is_for_linker(id) {
                self.keep(id);
            } else if self.has_unknown_effects(id) {
                self.mark_when(vec![Vec::from_iter(program.root_of(id.krate))], id);
            } else if matches!(node.what, NodeKind::Impl) {
                self.watch_impl(id);
            }
        }
    }

    fn is_for_linker(&self, id: NodeId) -> bool {
        let node = &self.program.nodes[id];
        !matches!(node.what, NodeKind::Import(_) | NodeKind::Export(_) | NodeKind::Call(_))
            && node.item().attributes().any(is_for_linker)
    }

    /// Whether a node may take effect without being named, so that it must stay once anything in its crate is used.
    fn has_unknown_effects(&self, id: NodeId) -> bool {
        let node = &self.program.nodes[id];
        match &node.what {
            NodeKind::Import(_) | NodeKind::Export(_) | NodeKind::Struct | NodeKind::Enum(_) => false,
            NodeKind::ExternCrate(Target::Crate(krate)) => {
                self.program.graph.crates[*krate].supply == CrateSupply::Provided
                    && node.item().attribute("macro_use").is_some()
            }
            // A macro call in item position that was not expanded may define anything, including impls.
            NodeKind::Call(call) => {
                let is_understood = call.is_followed
                    || matches!(self.program.standard_macro(id), Some("thread_local" | "compile_error"));
                call.position == CallPosition::Item && !is_understood
            }
            _ => node.item().has_macro_attribute(),
        }
    }

    /// Whether a node cannot be removed by itself, and so stays whenever its parent does.
    fn is_attached(&self, id: NodeId) -> bool {
        let node = &self.program.nodes[id];
        let cannot_be_cut = || self.shares_text(id) && self.live.templates.extent(node.item()).is_none();
        match &node.what {
            NodeKind::Export(_) => false,
            NodeKind::Import(_) | NodeKind::Derive => node.expansion.is_some(),
            NodeKind::Call(_) if !node.makes_items() => true,
            NodeKind::Call(call) if !call.is_followed && self.program.standard_macro(id) != Some("thread_local") => {
                true
            }
            _ if cannot_be_cut() => true,
            // An unnamed constant such as `const _: () = assert!(..)` stays with its parent. One that contains impls
            // stays only if they do.
            NodeKind::Value => node.name == "_" && node.item().kind == ItemKind::Const && !self.contains_impl(id),
            _ => false,
        }
    }

    fn contains_impl(&self, id: NodeId) -> bool {
        let mut children = self.program.nodes[id].children.iter();
        children.any(|&child| matches!(self.program.nodes[child].what, NodeKind::Impl) || self.contains_impl(child))
    }

    /// Whether the node came from a macro expansion, so that other expansions may share its source text.
    fn shares_text(&self, id: NodeId) -> bool {
        let node = &self.program.nodes[id];
        self.live.retention.shares_text()
            && node.expansion.is_some()
            && !matches!(node.what, NodeKind::Import(_) | NodeKind::Export(_) | NodeKind::Derive)
    }

    /// Marks everything that a newly marked node depends on.
    fn follow(&mut self, id: NodeId) {
        let (program, node) = (self.program, &self.program.nodes[id]);
        self.keep_all(node.parent);
        for trigger in self.waiting.remove(&id).unwrap_or_default() {
            self.try_trigger(trigger);
        }
        if self.shares_text(id) && self.live.needed_anchors.insert(node.anchor().id) {
            let twins = self.twins.remove(&node.anchor().id);
            self.keep_all(twins.unwrap_or_default());
        }
        let (mentions, children) =
            if self.hollow_out(id) { node.signature() } else { (&node.mentions[..], &node.children[..]) };
        self.follow_children(id, children);
        match &node.what {
            NodeKind::Import(imported) => {
                for found in imported.found.iter() {
                    self.mark_found(found);
                }
                // A `use` can re-export a macro publicly only if the macro has `#[macro_export]`, even when it gives
                // the bare name. So the node of that attribute, a child of the definition, has to stay.
                for (definition, _) in program.macros_in(&imported.found[Namespace::Macro]) {
                    self.mark_all(program.nodes[definition].children.iter().copied());
                }
            }
            NodeKind::ExternCrate(Target::Node(root)) => self.mark(*root),
            NodeKind::Call(call) => self.follow_call(id, call),
            NodeKind::Impl => self.follow_impl(id),
            NodeKind::Trait if self.is_cautious() => self.mark_all(self.members.of_trait(id).to_vec()),
            // An impl cannot have a member that its trait lacks, so the trait's declaration stays too.
            NodeKind::Member => self.keep_all(self.declarations(id)),
            _ => {}
        }
        for mention in mentions {
            self.follow_mention(id, mention);
        }
    }

    fn follow_children(&mut self, id: NodeId, children: &[NodeId]) {
        let node = &self.program.nodes[id];
        // An attribute macro that the judge's compiler expands may use any part of its item, so every child stays.
        let is_sealed =
            !matches!(node.what, NodeKind::Export(_) | NodeKind::Macro(_)) && node.item().has_macro_attribute();
        for &child in children {
            let anchor = self.program.nodes[child].anchor().id;
            let has_live_twin = self.shares_text(child) && self.live.needed_anchors.contains(&anchor);
            if is_sealed || has_live_twin || self.is_attached(child) {
                self.keep(child);
            } else if matches!(self.program.nodes[child].what, NodeKind::Derive) {
                self.mark(child);
            } else if self.shares_text(child) {
                self.twins.entry(anchor).or_default().push(child);
            }
        }
    }
}

fn is_for_linker(attribute: Attribute<'_>) -> bool {
    let is_linkers = |name: &str| {
        matches!(name, "no_mangle" | "export_name" | "used" | "global_allocator" | "link_section" | "panic_handler")
    };
    match attribute.name() {
        "cfg_attr" => attribute.arguments().any_deep(|token| is_linkers(token.text)),
        name => is_linkers(name),
    }
}
