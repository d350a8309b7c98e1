//! Creates the resolver's node for each item, and declares the item's name in its scope.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::{Call, CallPosition, Found, Imported, NameScope, Node, NodeId, NodeKind, ResolvedProgram, ScopeId, Target};
use crate::rust::context::{CrateId, Name};
use crate::rust::expand::load::CrateSource;
use crate::rust::expand::load::cfg::Decisions;
use crate::rust::syntax::attribute::{self, Attribute};
use crate::rust::syntax::grammar;
use crate::rust::syntax::item::{Item, ItemKind};
use crate::rust::syntax::lex::template;
use crate::rust::syntax::macro_rules::Rules;
use crate::rust::syntax::standard_macros;
use crate::rust::syntax::token::{Token, TokenSlice};
use crate::rust::syntax::use_tree::{self, SimplePath};

/// The prefix of the made-up name under which an import such as `use Trait as _` is declared.
pub const ANONYMOUS: &str = "_ ";

/// The place in the program where new nodes are added: their scope, their parent, and the macro call that produced
/// them.
#[derive(Clone, Copy)]
pub struct Site {
    pub scope: ScopeId,
    pub parent: NodeId,
    pub expansion: Option<NodeId>,
    pub is_conditional: bool,
    /// Whether the tokens have no known grammar, as in the input of a macro that was not expanded. Any name there may
    /// be used in any way.
    pub is_shapeless: bool,
}

impl ResolvedProgram<'_> {
    /// Creates the nodes and scopes of a crate, and returns the node of its root module.
    pub(super) fn collect_crate(&mut self, source: &CrateSource) -> NodeId {
        let krate = source.id;
        let standard = ["std", "core"].map(|name| (name, Target::Standard(name)));
        let dependencies =
            self.graph.crates[krate].dependencies.iter().map(|&(name, id)| (name, self.crate_target(id)));
        self.crates[krate].prelude = standard.into_iter().chain(dependencies).collect();
        let (node, scope) = (self.nodes.next_id(krate), self.scopes.next_id(krate));
        let tokens = template("mod root @", &[std::slice::from_ref(&source.root)], source.root.at);
        let item = Item { kind: ItemKind::Mod, tokens: &tokens, start: 0, anchor: 0 };
        let site = Site { scope, parent: node, expansion: None, is_conditional: false, is_shapeless: false };
        self.nodes.push(krate, Node { parent: None, ..new_node(NodeKind::Module(scope), krate, item, site) });
        self.add_module_scope(None, node, &source.root);
        self.crates[krate].root = Some(scope);
        self.collect(source.root.inner(), site, CallPosition::Item);
        node
    }

    pub(super) fn crate_target(&self, krate: CrateId) -> Target {
        self.root_of(krate).map_or(Target::Crate(krate), Target::Node)
    }

    fn add_module_scope(&mut self, parent: Option<ScopeId>, node: NodeId, braces: &Token) {
        let depth = parent.map_or(0, |outer| self.scopes[outer].depth + 1);
        self.scopes.push(node.krate, NameScope::new(parent, self.scopes.next_id(node.krate), node, braces, depth));
    }

    /// Adds the scope of a block or an enum, which belongs to the same module as `parent`.
    pub(super) fn add_inner_scope(&mut self, parent: ScopeId, node: NodeId, braces: &Token) -> ScopeId {
        let NameScope { module, depth, .. } = self.scopes[parent];
        self.scopes.push(node.krate, NameScope::new(Some(parent), module, node, braces, depth))
    }

    pub(super) fn collect(&mut self, tokens: &[Token], site: Site, position: CallPosition) {
        match position {
            CallPosition::Statement => return self.scan_statements(tokens, site),
            CallPosition::Expression => return self.scan(tokens, site),
            CallPosition::Item | CallPosition::Member => {}
        }
        let (attributes, mut rest) = tokens.split_at(grammar::inner_attributes(tokens));
        self.scan(attributes, site);
        while !rest.is_empty() {
            match Item::parse(rest) {
                Some(item) => {
                    self.add_item(item, site, position);
                    rest = &rest[item.tokens.len()..];
                }
                None if rest.text(0) == ";" => rest = &rest[1..],
                None => return self.scan(rest, Site { is_shapeless: true, ..site }),
            }
        }
    }

    fn add_node(&mut self, what: NodeKind, item: Item<'_>, site: Site) -> NodeId {
        let mut node = new_node(what, site.parent.krate, item, site);
        node.visible_in = self.visibility(item.visibility(), site.scope);
        let id = self.nodes.push(node.krate, node);
        self.nodes[site.parent].children.push(id);
        id
    }

    pub(super) fn declare(&mut self, scope: ScopeId, name: Name, node: NodeId) {
        let namesakes = self.scopes[scope].names.entry(name).or_default();
        if namesakes.is_empty() {
            self.crates[scope.krate].declarers.entry(name).or_default().push(scope);
        }
        namesakes.push(node);
    }

    fn visibility(&self, written: &[Token], scope: ScopeId) -> Option<ScopeId> {
        let restriction = match written {
            [] => &[],
            [_, restriction] => restriction.inner(),
            _ => return None,
        };
        let own = self.scopes[scope].depth;
        let count = |test: fn(&Token) -> bool| restriction.iter().filter(|token| test(token)).count();
        let base = if count(|token| token.text.ends_with("crate")) > 0 {
            0
        } else {
            own.saturating_sub(count(|token| token.text == "super"))
        };
        let depth = own.min(base + count(Token::is_name));
        let mut modules = self.enclosing_scopes(scope).map(|scope| self.scopes[scope].module);
        modules.find(|&module| self.scopes[module].depth == depth)
    }

    pub(super) fn add_item(&mut self, item: Item<'_>, site: Site, position: CallPosition) {
        let is_conditional = item.attributes_with_inner().any(|attribute| attribute.name() == "cfg");
        let site = Site { is_conditional: site.is_conditional || is_conditional, ..site };
        let what = match item.kind {
            ItemKind::MacroCall => return self.add_call(item, site, position),
            _ if position == CallPosition::Member => NodeKind::Member,
            ItemKind::Mod => NodeKind::Module(self.scopes.next_id(site.parent.krate)),
            ItemKind::Enum => NodeKind::Enum(self.scopes.next_id(site.parent.krate)),
            ItemKind::Struct => NodeKind::Struct,
            ItemKind::Trait => NodeKind::Trait,
            ItemKind::Alias => NodeKind::Alias,
            ItemKind::Fn | ItemKind::Const => NodeKind::Value,
            ItemKind::Impl => NodeKind::Impl,
            ItemKind::ExternBlock => NodeKind::ExternBlock,
            ItemKind::Use => NodeKind::Use,
            ItemKind::ExternCrate => NodeKind::ExternCrate(self.extern_crate_target(item, site)),
            ItemKind::MacroRules => NodeKind::Macro(Rc::new(Rules::parse(item.tokens[item.anchor + 2].inner()))),
        };
        let node = self.add_node(what, item, site);
        let (inside, body) = (Site { parent: node, ..site }, item.last());
        match self.nodes[node].what {
            NodeKind::Use => return self.add_imports(item, inside),
            NodeKind::ExternCrate(target) => return self.add_extern_crate(item, node, target),
            NodeKind::Macro(_) => return self.add_macro(item, node, site),
            NodeKind::Module(scope) => {
                self.add_module_scope(Some(site.scope), node, body);
                self.scopes[scope].leaks_macros =
                    item.attributes().chain(attribute::each(body.inner())).any(|a| a.name() == "macro_use");
            }
            NodeKind::Enum(scope) => {
                self.add_inner_scope(site.scope, node, body);
                for variant in grammar::split_commas(body.inner()) {
                    self.declare(scope, variant.get(grammar::attributes(variant)).map_or("", Token::name), node);
                }
            }
            _ => {}
        }
        if matches!(item.kind, ItemKind::Struct | ItemKind::Enum) {
            self.add_derives(item, inside);
        }
        if position != CallPosition::Member && item.name().is_some_and(Token::is_name) {
            self.declare(site.scope, self.nodes[node].name, node);
        }
        self.scan(&item.tokens[..item.anchor], inside);
        let after_name = item.name().and_then(|name| item.tokens.iter().position(|token| std::ptr::eq(token, name)));
        let rest = &item.tokens[after_name.unwrap_or(item.anchor) + 1..];
        let (scope, position) = match self.nodes[node].what {
            NodeKind::Module(scope) => (scope, CallPosition::Item),
            NodeKind::ExternBlock => (site.scope, CallPosition::Item),
            NodeKind::Trait | NodeKind::Impl => (site.scope, CallPosition::Member),
            _ if item.kind == ItemKind::Fn => return self.scan_function(rest, inside),
            _ => return self.scan(rest, inside),
        };
        self.scan(&rest[..rest.len().saturating_sub(1)], inside);
        self.collect(body.inner(), Site { scope, ..inside }, position);
    }

    fn add_derives(&mut self, item: Item<'_>, inside: Site) {
        let lists = item.attributes().filter(|attribute| attribute.name() == "derive").map(Attribute::arguments);
        for entry in lists.flat_map(|list| list.split_inclusive(|token| token.text == ",")) {
            if standard_macros::derived_method(entry.text(0)).is_some() {
                let node = self.add_node(NodeKind::Derive, Item { tokens: entry, start: 0, anchor: 0, ..item }, inside);
                self.nodes[node].name = entry.text(0);
            }
        }
    }

    fn scan_function(&mut self, after_name: &[Token], inside: Site) {
        let (signature, body) = after_name.split_at(after_name.len().saturating_sub(1));
        self.scan(signature, inside);
        let node = &mut self.nodes[inside.parent];
        node.signature_length = (node.mentions.len(), node.children.len());
        self.scan(body, inside);
    }

    pub(super) fn add_call(&mut self, item: Item<'_>, site: Site, position: CallPosition) {
        let call = Call {
            path: SimplePath::of(&item.tokens[item.start..item.anchor]),
            input: item.tokens[item.anchor + 1].clone(),
            position,
            callee: Found::default(),
            is_followed: false,
            rules_used: Vec::new(),
            decisions: Decisions::default(),
            depth: site.expansion.and_then(|outer| self.nodes[outer].call()).map_or(0, |outer| outer.depth + 1),
        };
        let node = self.add_node(NodeKind::Call(Box::new(call)), item, site);
        self.nodes[node].visible_in = None;
        self.pending_calls.push(node);
    }

    fn add_imports(&mut self, item: Item<'_>, site: Site) {
        self.scan(&item.tokens[..item.anchor], site);
        for import in use_tree::imports(item.header()) {
            let (name, imported_name) = (import.binding().map(Token::name), import.path.last_name());
            let outline = Item {
                tokens: &item.tokens[item.start..=item.anchor],
                start: 0,
                anchor: item.anchor - item.start,
                ..item
            };
            let node = self.add_node(
                NodeKind::Import(Box::new(Imported { import, found: Default::default() })),
                outline,
                site,
            );
            // An import `as _` still brings a trait into scope, so it is declared under a name that no code can spell.
            self.nodes[node].name = match name {
                Some("_") => self.graph.context.intern(&format!("{ANONYMOUS}{imported_name}")),
                Some(name) => name,
                None => "*",
            };
            if name.is_some() {
                self.declare(site.scope, self.nodes[node].name, node);
            } else {
                self.scopes[site.scope].globs.push(node);
                self.glob_indexes.get_mut().remove(&site.scope);
            }
        }
    }

    fn extern_crate_target(&self, item: Item<'_>, site: Site) -> Target {
        let krate = self.nodes[site.parent].krate;
        let name = item.name().map_or("", Token::name);
        let dependency =
            self.graph.crates[krate].dependencies.iter().find(|(known, _)| *known == name).map(|&(_, id)| id);
        dependency.or((name == "self").then_some(krate)).map_or(Target::Standard(name), |id| self.crate_target(id))
    }

    fn add_extern_crate(&mut self, item: Item<'_>, node: NodeId, target: Target) {
        let Node { krate, scope, .. } = self.nodes[node];
        let name = item.header().last().map_or("", Token::name);
        self.nodes[node].name = name;
        self.declare(scope, name, node);
        self.scan(
            &item.tokens[item.start..item.anchor],
            Site { scope, parent: node, expansion: None, is_conditional: false, is_shapeless: false },
        );
        if self.crates[krate].root == Some(scope) {
            self.crates[krate].prelude.insert(name, target);
        }
        if item.attribute("macro_use").is_some() {
            self.crates[krate].macro_uses.push(node);
        }
    }

    fn add_macro(&mut self, item: Item<'_>, node: NodeId, site: Site) {
        let Node { krate, name, .. } = self.nodes[node];
        let mut reach = site.scope;
        while let Some(parent) = self.scopes[reach].parent.filter(|_| self.scopes[reach].leaks_macros) {
            reach = parent;
        }
        self.scopes[reach].macros.entry(name).or_default().push(node);
        if let Some(root) = self.crates[krate].root.filter(|_| item.attribute("macro_export").is_some()) {
            let export = self.add_node(NodeKind::Export(node), item, Site { parent: node, ..site });
            self.nodes[export].visible_in = None;
            self.declare(root, name, export);
        }
    }
}

impl NameScope {
    fn new(parent: Option<ScopeId>, module: ScopeId, node: NodeId, braces: &Token, depth: usize) -> Self {
        let (names, macros) = (FxHashMap::default(), FxHashMap::default());
        Self { parent, module, node, braces: braces.id, depth, names, globs: Vec::new(), macros, leaks_macros: false }
    }
}

fn new_node(what: NodeKind, krate: CrateId, item: Item<'_>, site: Site) -> Node {
    Node {
        what,
        krate,
        parent: Some(site.parent),
        children: Vec::new(),
        scope: site.scope,
        expansion: site.expansion,
        name: item.name().map_or("", Token::name),
        visible_in: None,
        is_conditional: site.is_conditional,
        mentions: Vec::new(),
        signature_length: (0, 0),
        outline: item.into(),
    }
}
