//! The work list: marks the roots, and then whatever each marked node needs.

use std::collections::VecDeque;

use rustc_hash::{FxHashMap, FxHashSet};

use super::guided::Guide;
use super::headers::Headers;
use super::impls::Dormant;
use super::members::Members;
use super::traits::TraitsInScope;
use super::{Evidence, Extent, Liveness};
use crate::rust::compiler::graph::Supply;
use crate::rust::context::{BINARY, TokenId};
use crate::rust::expand::resolve::{Found, Namespace, NodeId, Position, Program, ScopeId, Target, What};
use crate::rust::syntax::attribute::Attribute;
use crate::rust::syntax::item::ItemKind;
use crate::rust::syntax::token::TokenSlice;
use crate::rust::syntax::use_tree::Path;

/// Marks `then` once one node of each group in `when` is marked.
struct Trigger {
    when: Vec<Vec<NodeId>>,
    then: NodeId,
    /// What asked for it, or else the first of those to be marked.
    reason: Option<NodeId>,
}

pub struct Marker<'a> {
    pub program: &'a Program<'a>,
    pub headers: Headers,
    pub dormant: Dormant,
    pub members: Members,
    pub traits: TraitsInScope,
    /// The scopes in which some code calls something.
    pub active_scopes: FxHashSet<ScopeId>,
    pub guide: Option<Guide<'a>>,
    pub live: Liveness,
    /// The node whose needs are being marked.
    following: Option<NodeId>,
    /// Unmarked nodes in live code, by the keyword in a macro that they came from. One text serves them all.
    twins: FxHashMap<TokenId, Vec<NodeId>>,
    /// In the order of marking, so that each reason leads to a root by a short way.
    pub pending: VecDeque<NodeId>,
    triggers: Vec<Trigger>,
    /// The indices of the triggers that wait for each node.
    waiting: FxHashMap<NodeId, Vec<usize>>,
}

impl<'a> Marker<'a> {
    pub fn new(program: &'a Program<'a>, live: Liveness, evidence: Option<&'a Evidence>) -> Self {
        let headers = Headers::index(program);
        Self {
            program,
            members: Members::index(program, &headers),
            headers,
            dormant: Dormant::default(),
            traits: TraitsInScope::index(program),
            active_scopes: FxHashSet::default(),
            guide: evidence.map(Guide::new),
            live: Liveness { will_be_proven: evidence.is_some(), ..live },
            following: None,
            twins: FxHashMap::default(),
            pending: VecDeque::new(),
            triggers: Vec::new(),
            waiting: FxHashMap::default(),
        }
    }

    pub fn run(mut self, extra: &[Path]) -> Liveness {
        self.study_evidence();
        self.mark_roots(extra);
        self.follow_pending();
        self.keep_compiled_functions();
        self.supply_defaults();
        self.live
    }

    pub fn follow_pending(&mut self) {
        while let Some(node) = self.pending.pop_front() {
            self.following = Some(node);
            self.follow(node);
        }
        self.following = None;
    }

    pub fn is_cautious(&self) -> bool {
        self.live.extent == Extent::Cautious
    }

    /// For a node that may be needed. Evidence can say that it is not.
    pub fn mark(&mut self, node: NodeId) {
        if !self.live.has(node) && !self.withhold(node) {
            self.keep(node);
        }
    }

    /// For a node that has to stay.
    pub fn keep(&mut self, node: NodeId) {
        if !std::mem::replace(&mut self.live.live[node], true) {
            self.pending.push_back(node);
            self.live.reasons.extend(self.following.map(|reason| (node, reason)));
        }
    }

    pub fn mark_all(&mut self, nodes: impl IntoIterator<Item = NodeId>) {
        for node in nodes {
            self.mark(node);
        }
    }

    pub fn keep_all(&mut self, nodes: impl IntoIterator<Item = NodeId>) {
        for node in nodes {
            self.keep(node);
        }
    }

    pub fn mark_found(&mut self, found: &Found) {
        self.mark_all(found.uses.iter().copied());
    }

    /// Marks `then` once one node of each group in `when` is marked.
    pub fn mark_when(&mut self, when: Vec<Vec<NodeId>>, then: NodeId) {
        self.add_trigger(Trigger { when, then, reason: None });
    }

    /// The same, for something that the node which is being followed asks for.
    pub fn ask_when(&mut self, when: Vec<Vec<NodeId>>, then: NodeId) {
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

    fn mark_roots(&mut self, extra: &[Path]) {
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
            } else if matches!(node.what, What::Impl) {
                self.watch_impl(id);
            }
        }
    }

    pub fn is_for_linker(&self, id: NodeId) -> bool {
        let node = &self.program.nodes[id];
        !matches!(node.what, What::Import(_) | What::Export(_) | What::Call(_))
            && node.item().attributes().any(is_for_linker)
    }

    /// Whether a node may take effect without being named, once anything in its crate is used.
    fn has_unknown_effects(&self, id: NodeId) -> bool {
        let node = &self.program.nodes[id];
        match &node.what {
            What::Import(_) | What::Export(_) | What::Struct | What::Enum(_) => false,
            What::ExternCrate(Target::Crate(krate)) => {
                self.program.graph.crates[*krate].supply == Supply::Provided
                    && node.item().attribute("macro_use").is_some()
            }
            // It may define anything, impls included.
            What::Call(call) => {
                let is_understood = call.is_followed
                    || matches!(self.program.standard_macro(id), Some("thread_local" | "compile_error"));
                call.position == Position::Item && !is_understood
            }
            _ => node.item().has_macro_attribute(),
        }
    }

    /// Whether a node stays for as long as the one around it does.
    fn is_attached(&self, id: NodeId) -> bool {
        let node = &self.program.nodes[id];
        let cannot_be_cut = || self.shares_text(id) && self.live.templates.extent(node.item()).is_none();
        match &node.what {
            What::Export(_) => false,
            What::Import(_) | What::Derive => node.expansion.is_some(),
            What::Call(_) if !node.makes_items() => true,
            What::Call(call) if !call.is_followed && self.program.standard_macro(id) != Some("thread_local") => true,
            _ if cannot_be_cut() => true,
            // `const _: () = assert!(..)`. One that only holds impls stays if they do.
            What::Value => node.name == "_" && node.item().kind == ItemKind::Const && !self.holds_impl(id),
            _ => false,
        }
    }

    fn holds_impl(&self, id: NodeId) -> bool {
        let mut children = self.program.nodes[id].children.iter();
        children.any(|&child| matches!(self.program.nodes[child].what, What::Impl) || self.holds_impl(child))
    }

    /// Whether the node came from a macro's text, which other expansions may use too.
    fn shares_text(&self, id: NodeId) -> bool {
        let node = &self.program.nodes[id];
        self.live.extent.shares_text()
            && node.expansion.is_some()
            && !matches!(node.what, What::Import(_) | What::Export(_) | What::Derive)
    }

    /// Marks what a newly marked node needs.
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
            What::Import(imported) => {
                for found in imported.found.iter() {
                    self.mark_found(found);
                }
                // Only an exported macro can be re-exported, even by its bare name.
                for (definition, _) in program.macros_in(&imported.found[Namespace::Macro]) {
                    self.mark_all(program.nodes[definition].children.iter().copied());
                }
            }
            What::ExternCrate(Target::Node(root)) => self.mark(*root),
            What::Call(call) => self.follow_call(id, call),
            What::Impl => self.follow_impl(id),
            What::Trait if self.is_cautious() => self.mark_all(self.members.of_trait(id).to_vec()),
            // A member that an impl has, its trait must have too.
            What::Member => self.keep_all(self.declarations(id)),
            _ => {}
        }
        for mention in mentions {
            self.follow_mention(id, mention);
        }
    }

    fn follow_children(&mut self, id: NodeId, children: &[NodeId]) {
        let node = &self.program.nodes[id];
        // An attribute macro that the judge expands may use any part of its item.
        let is_sealed = !matches!(node.what, What::Export(_) | What::Macro(_)) && node.item().has_macro_attribute();
        for &child in children {
            let anchor = self.program.nodes[child].anchor().id;
            let has_live_twin = self.shares_text(child) && self.live.needed_anchors.contains(&anchor);
            if is_sealed || has_live_twin || self.is_attached(child) {
                self.keep(child);
            } else if matches!(self.program.nodes[child].what, What::Derive) {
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
