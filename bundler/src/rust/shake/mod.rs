//! Finds the code that the program uses. Everything reachable from `main` is marked, and the rest can go.
//! Whatever is in doubt is marked.

mod calls;
mod impls;
mod members;
mod standard;
mod templates;

use rustc_hash::{FxHashMap, FxHashSet};

pub use calls::trim_calls;

use super::graph::{BINARY, Supply};
use super::resolve::{Found, Mention, Namespace, NodeId, Position, Program, ScopeId, Target, What};
use super::syntax::edit::Edits;
use super::syntax::item::{Item, ItemKind};
use super::syntax::token::{TokenId, TokenSlice};
use super::syntax::use_tree::Path;
use impls::Impls;
use members::Members;
use templates::Templates;

pub struct Liveness {
    live: Vec<bool>,
    is_pruned: bool,
    /// The keywords of the items in macros that some expansion needs.
    needed_anchors: FxHashSet<TokenId>,
    templates: Templates,
}

impl Liveness {
    /// Keeps all the code that was read.
    pub fn complete(program: &Program<'_>) -> Self {
        Self {
            live: vec![true; program.nodes.len()],
            is_pruned: false,
            needed_anchors: FxHashSet::default(),
            templates: Templates::default(),
        }
    }

    /// Keeps what `main`, the linker and the `extra` paths from the binary's root need.
    pub fn of(program: &Program<'_>, extra: &[Path]) -> Self {
        Self::mark(program, extra, Some(Templates::index(program)))
    }

    /// Without `templates`, it marks as if every macro call were written out.
    fn mark(program: &Program<'_>, extra: &[Path], templates: Option<Templates>) -> Self {
        let shares_text = templates.is_some();
        let live = Self {
            live: vec![false; program.nodes.len()],
            is_pruned: true,
            templates: templates.unwrap_or_default(),
            ..Self::complete(program)
        };
        let impls = Impls::index(program);
        let members = Members::index(program, &impls);
        let mut marker = Marker {
            program,
            live,
            shares_text,
            impls,
            members,
            twins: FxHashMap::default(),
            pending: Vec::new(),
            rules: Vec::new(),
            waiting: FxHashMap::default(),
            active_scopes: FxHashSet::default(),
        };
        marker.mark_roots(extra);
        while let Some(node) = marker.pending.pop() {
            marker.follow(node);
        }
        marker.live
    }

    pub fn has(&self, node: NodeId) -> bool {
        self.live[node]
    }

    /// The edits that take out the rest.
    pub fn removals(&self, program: &Program<'_>) -> Edits {
        let mut edits = Edits::default();
        let remove_from_macro = |item: Item<'_>, edits: &mut Edits| {
            let extent =
                self.templates.extent(item).filter(|_| !self.needed_anchors.contains(&item.tokens[item.anchor].id));
            extent.into_iter().for_each(|(first, last)| edits.remove(first, last));
        };
        for (id, node) in program.nodes.iter().enumerate() {
            let item = node.item();
            match &node.what {
                What::Import(_) | What::Export(_) => {}
                What::Use if self.has(id) => {
                    let entries = |wanted: bool| {
                        let imports = node.children.iter().filter(move |&&child| self.has(child) == wanted);
                        imports
                            .filter_map(|&child| program.nodes[child].imported())
                            .flat_map(|imported| &imported.import.entries)
                    };
                    let needed: FxHashSet<_> = entries(true).collect();
                    entries(false)
                        .filter(|entry| !needed.contains(entry))
                        .for_each(|&(first, last)| edits.remove(first, last));
                }
                What::Call(call) if self.has(id) => {
                    call.decisions
                        .removed
                        .iter()
                        .filter_map(|tokens| Item::parse(tokens))
                        .for_each(|item| remove_from_macro(item, &mut edits));
                }
                _ if self.has(id) || !node.parent.is_some_and(|parent| self.has(parent)) => {}
                _ if node.expansion.is_some() => remove_from_macro(item, &mut edits),
                _ => edits.remove(item.tokens[0].id, item.last().id),
            }
        }
        if self.is_pruned {
            templates::remove_unused_rules(program, self, &mut edits);
        }
        edits
    }
}

/// Marks `then` once one node of each group in `when` is marked.
struct Rule {
    when: Vec<Vec<NodeId>>,
    then: Vec<NodeId>,
}

struct Marker<'a> {
    program: &'a Program<'a>,
    live: Liveness,
    shares_text: bool,
    impls: Impls,
    members: Members,
    /// Unmarked nodes in live code, by the keyword in a macro that they came from. One text serves them all.
    twins: FxHashMap<TokenId, Vec<NodeId>>,
    pending: Vec<NodeId>,
    rules: Vec<Rule>,
    waiting: FxHashMap<NodeId, Vec<usize>>,
    active_scopes: FxHashSet<ScopeId>,
}

impl Marker<'_> {
    fn mark(&mut self, node: NodeId) {
        if !std::mem::replace(&mut self.live.live[node], true) {
            self.pending.push(node);
        }
    }

    fn mark_found(&mut self, found: &Found) {
        found.uses.iter().for_each(|&node| self.mark(node));
    }

    fn mark_when(&mut self, when: Vec<Vec<NodeId>>, then: Vec<NodeId>) {
        self.rules.push(Rule { when, then });
        self.try_rule(self.rules.len() - 1);
    }

    fn try_rule(&mut self, index: usize) {
        let Rule { when, then } = &mut self.rules[index];
        when.retain(|group| !group.iter().any(|&node| self.live.live[node]));
        match when.first() {
            Some(group) => group.iter().for_each(|&node| self.waiting.entry(node).or_default().push(index)),
            None => std::mem::take(then).into_iter().for_each(|node| self.mark(node)),
        }
    }

    fn mark_roots(&mut self, extra: &[Path]) {
        let program = self.program;
        if let Some(root) = program.crates[BINARY].root {
            self.mark(program.scopes[root].node);
            self.mark_found(&program.lookup(root, "main", Namespace::Value));
            extra.iter().for_each(|path| self.follow_path(program.scopes[root].node, root, path));
        }
        for (id, node) in program.nodes.iter().enumerate() {
            if self.is_root(id) {
                self.mark(id);
            } else if matches!(node.what, What::Impl) {
                self.watch_impl(id);
            }
        }
    }

    /// Whether a node takes effect without being named.
    fn is_root(&self, id: NodeId) -> bool {
        let node = &self.program.nodes[id];
        let is_for_linker = |name: &str| {
            matches!(name, "no_mangle" | "export_name" | "used" | "global_allocator" | "link_section" | "panic_handler")
        };
        match &node.what {
            What::Import(_) | What::Export(_) => false,
            What::ExternCrate(Target::Crate(krate)) => {
                self.program.graph.crates[*krate].supply == Supply::Provided
                    && node.item().attribute("macro_use").is_some()
            }
            // It may define anything, impls included.
            What::Call(call) => {
                !call.is_followed
                    && call.position == Position::Item
                    && !matches!(self.program.standard_macro(id), Some("thread_local" | "compile_error"))
            }
            _ => node.item().attributes().any(|attribute| {
                is_for_linker(attribute.name())
                    || (attribute.name() == "cfg_attr"
                        && attribute.arguments().any_deep(|token| is_for_linker(token.text)))
                    || (!attribute.is_built_in() && !matches!(node.what, What::Struct | What::Enum(_)))
            }),
        }
    }

    /// Whether a node stays for as long as the one around it does.
    fn is_attached(&self, id: NodeId) -> bool {
        let node = &self.program.nodes[id];
        match &node.what {
            What::Export(_) => false,
            What::Import(_) => node.expansion.is_some(),
            What::Call(call) if matches!(call.position, Position::Statement | Position::Expression) => true,
            What::Call(call) if !call.is_followed && self.program.standard_macro(id) != Some("thread_local") => true,
            _ if self.shares_text && node.expansion.is_some() && self.live.templates.extent(node.item()).is_none() => {
                true
            }
            // `const _: () = assert!(..)`. One that only holds impls stays if they do.
            What::Value => node.name == "_" && node.item().kind == ItemKind::Const && !self.holds_impl(id),
            _ => false,
        }
    }

    fn holds_impl(&self, id: NodeId) -> bool {
        self.program.nodes[id]
            .children
            .iter()
            .any(|&child| matches!(self.program.nodes[child].what, What::Impl) || self.holds_impl(child))
    }

    /// Marks what a newly marked node needs.
    fn follow(&mut self, id: NodeId) {
        let (program, node) = (self.program, &self.program.nodes[id]);
        node.parent.into_iter().for_each(|parent| self.mark(parent));
        self.waiting.remove(&id).into_iter().flatten().for_each(|rule| self.try_rule(rule));
        let shares_text = self.shares_text;
        let has_own_text = |id: NodeId| {
            shares_text
                && program.nodes[id].expansion.is_some()
                && !matches!(program.nodes[id].what, What::Import(_) | What::Export(_))
        };
        if has_own_text(id) && self.live.needed_anchors.insert(node.anchor().id) {
            self.twins.remove(&node.anchor().id).into_iter().flatten().for_each(|twin| self.mark(twin));
        }
        // An attribute macro that the judge expands may use any part of its item.
        let is_sealed = !matches!(node.what, What::Export(_) | What::Macro(_))
            && node.item().attributes().any(|attribute| !attribute.is_built_in());
        for &child in &node.children {
            let anchor = program.nodes[child].anchor().id;
            if is_sealed
                || self.is_attached(child)
                || (has_own_text(child) && self.live.needed_anchors.contains(&anchor))
            {
                self.mark(child);
            } else if has_own_text(child) {
                self.twins.entry(anchor).or_default().push(child);
            }
        }
        match &node.what {
            What::Import(imported) => {
                imported.found.iter().for_each(|found| self.mark_found(found));
                // Only an exported macro can be re-exported, even by its bare name.
                let macros = program.macros_in(&imported.found[Namespace::Macro as usize]);
                macros
                    .flat_map(|(definition, _)| &program.nodes[definition].children)
                    .for_each(|&export| self.mark(export));
            }
            What::ExternCrate(Target::Node(root)) => self.mark(*root),
            What::Call(call) => {
                self.mark_found(&call.callee);
                self.follow_call(id, call);
            }
            What::Impl | What::Trait => self.follow_members(id),
            What::Member => self.follow_member(id),
            _ => {}
        }
        node.mentions.iter().for_each(|mention| self.follow_mention(id, mention));
    }

    fn follow_mention(&mut self, id: NodeId, mention: &Mention) {
        let program = self.program;
        match *mention {
            Mention::Name(scope, name) => {
                self.follow_type_name(name);
                self.mark_found(&program.lookup(scope, name, Namespace::Value));
                // A variable may share its name with a module, which a bare name never means.
                let found = program.lookup(scope, name, Namespace::Type);
                if found.targets.is_empty() || found.targets.iter().any(|target| !matches!(target, Target::Node(node) if matches!(program.nodes[*node].what, What::Module(_)))) {
                    self.mark_found(&found);
                }
                self.note_outside(id, &found, name);
            }
            Mention::Path(scope, ref path) => self.follow_path(id, scope, path),
            Mention::Macro(scope, ref path) => {
                let found = program.resolve_path(scope, path, Namespace::Macro);
                self.mark_found(&found);
                self.note_outside(id, &found, path.segments.last().map_or("", |last| last.name()));
            }
            Mention::Method { scope, name, arguments, ref own_fields, generic } => {
                // `collect::<Vec<_>>()` uses no `FromIterator` but the standard library's own.
                if !(name == "collect"
                    && generic == "Vec"
                    && program.lookup(scope, generic, Namespace::Type).nodes().next().is_none())
                {
                    self.note_use(id, name);
                }
                self.follow_method(id, scope, name, arguments, own_fields.as_deref());
            }
            Mention::Associated(scope, name) => self.follow_associated(id, scope, name, None),
            Mention::Implied(name) => self.note_use(id, name),
            Mention::CrateVisibility(..) => {}
        }
    }

    fn follow_path(&mut self, id: NodeId, scope: ScopeId, path: &Path) {
        let [as_type, as_value] =
            [Namespace::Type, Namespace::Value].map(|namespace| self.program.resolve_path(scope, path, namespace));
        self.mark_found(&as_type);
        self.mark_found(&as_value);
        path.segments.iter().for_each(|segment| self.note_outside(id, &as_type, segment.name()));
        path.segments.iter().for_each(|segment| self.follow_type_name(segment.name()));
        let Some(first) = as_value.associated else { return };
        let (program, head) = (self.program, path.segments[0].text);
        let around = program.ancestry(id).find(|&node| matches!(program.nodes[node].what, What::Impl | What::Trait));
        let header = around.and_then(|around| self.impls.headers.get(&around));
        let is_outside = as_value.targets.iter().all(|target| matches!(target, Target::Outside(None, _)));
        let owner = match head {
            "Self" => self
                .impls
                .self_type(program, id)
                .or(header.filter(|header| header.is_standard_type).map(|_| Vec::new())),
            _ if impls::is_generic_parameter(program, id, head) => None,
            // None of the bundle's types, and no generic parameter.
            _ if is_outside
                && standard::is_concrete(path.segments[first - 1].text)
                && first + 1 == path.segments.len() =>
            {
                Some(Vec::new())
            }
            _ => self.impls.nominal(program, &as_value),
        };
        let traits = match header {
            _ if head != "Self" => as_value.nodes().collect(),
            // With the impl's own trait in scope, a second trait's member of that name would be ambiguous.
            Some(header) if header.is_standard_type => header.traits.clone(),
            _ => Vec::from_iter(around),
        };
        if (head == "Self" || owner.is_some())
            && first + 1 == path.segments.len()
            && self.follow_in_trait(&traits, path.segments[first].name())
        {
            return;
        }
        for (index, segment) in path.segments.iter().enumerate().skip(first) {
            self.follow_associated(id, scope, segment.name(), owner.as_deref().filter(|_| index == first));
        }
    }
}
