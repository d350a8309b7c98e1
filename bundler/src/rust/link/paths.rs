//! Rewrites the start of a path, where a crate is no longer a crate.

use rustc_hash::FxHashSet;

use super::Linker;
use crate::rust::graph::{BINARY, Supply};
use crate::rust::resolve::{Imported, Mention, Namespace, NodeId, Program, Route, ScopeId, Target};
use crate::rust::syntax::lex::code;
use crate::rust::syntax::token::{CrateId, Kind, Name, Token, TokenId};
use crate::rust::syntax::use_tree::Path;
use crate::toolchain::Edition;

/// The traits that newer preludes add, each with the name that shows it is wanted.
const PRELUDE_ADDITIONS: [(Edition, &str, &str, &str); 5] = [
    (Edition::E2021, "convert", "TryFrom", "try_from"),
    (Edition::E2021, "convert", "TryInto", "try_into"),
    (Edition::E2021, "iter", "FromIterator", "from_iter"),
    (Edition::E2024, "future", "Future", "poll"),
    (Edition::E2024, "future", "IntoFuture", "into_future"),
];

impl Linker<'_> {
    pub(super) fn link_mention(&mut self, id: NodeId, scope: ScopeId, path: &Path) {
        let Some(head) = path.segments.first() else { return };
        let route = match self.program.crates[self.program.nodes[id].krate].prelude.get(head.name()) {
            Some(_) if path.single().is_none() => self.program.resolve_path(scope, path, Namespace::Value).route,
            _ => Route::Scope,
        };
        self.link_path(id, scope, path, route);
        path.segments.iter().for_each(|segment| self.supply_prelude(id, scope, segment.name()));
    }

    /// A path in code. A crate's name is imported rather than rewritten, so the code reads as it was written.
    pub(super) fn link_path(&mut self, id: NodeId, scope: ScopeId, path: &Path, route: Route) {
        let Some(head) = path.segments.first() else { return };
        match (route, path.global) {
            (Route::Prelude(target), Some(colons)) => {
                self.make_absolute(id, Some(colons), head, self.new_path(head.name(), target, true))
            }
            (Route::Prelude(target), None) => self.import_crate(scope, head, target),
            _ => self.link_root(id, scope, path),
        }
    }

    /// `crate` and `$crate`.
    fn link_root(&mut self, id: NodeId, scope: ScopeId, path: &Path) {
        let Some(head) = path.segments.first() else { return };
        // Outside macros, a library's root can be near enough for a shorter name.
        // `use crate::{self as top}` has none, and the other imports in its braces share the token.
        let node = &self.program.nodes[id];
        let siblings = node.imported().and(node.parent).map_or(&[][..], |parent| &self.program.nodes[parent].children);
        let mut paths = siblings
            .iter()
            .filter_map(|&sibling| self.program.nodes[sibling].imported())
            .map(|other| &other.import.path)
            .chain([path]);
        let is_fixed = head.text == "crate"
            && self.program.written_call(id).is_none()
            && paths.all(|path| path.segments.len() > 1);
        let krate: CrateId = match head.kind {
            Kind::CrateRoot(krate) => krate.into(),
            _ if head.text == "crate" => self.program.nodes[id].krate,
            _ => return,
        };
        let path = self.names.module(krate).map(|module| match self.picked_roots.contains(&head.id) {
            true => {
                self.insert(scope, format!("use crate::{module} as __{module};"), head.at);
                format!("__{module}")
            }
            false if is_fixed && self.program.scopes[scope].depth < 2 => {
                ["self", "super"][self.program.scopes[scope].depth].into()
            }
            false => self.names.root(krate),
        });
        let path = path.or((head.text == "$crate").then(|| "crate".into()));
        self.rewrite(id, std::slice::from_ref(head), path.map(|path| code(&path, head.at)));
    }

    /// The absolute path of a crate that was known as `name`, unless that name still works.
    fn new_path(&self, name: Name, target: Target, is_absolute: bool) -> Option<String> {
        let is_2015 = self.sources.edition == Edition::E2015;
        match target {
            // `std` has all that `core` and `alloc` have, at the same paths.
            Target::Standard(_) if name == "std" || (name == "core" && !is_2015) => None,
            Target::Standard("std" | "core" | "alloc") => Some("::std".into()),
            Target::Standard(other) => (other != name).then(|| format!("::{other}")),
            Target::Crate(krate) => {
                Some(self.program.graph.crates[krate].name).filter(|own| *own != name).map(|own| format!("::{own}"))
            }
            Target::Node(root) => Some(self.names.root(self.program.nodes[root].krate)),
            Target::Outside(..) => None,
        }
        .or((is_2015 && !is_absolute).then(|| format!("::{name}")))
    }

    fn is_already_named(&self, scope: ScopeId, name: Name, target: Target) -> bool {
        let is_root = self.program.crates[BINARY].root == Some(self.program.scopes[scope].module);
        is_root
            && (name == "std"
                || matches!(target, Target::Node(root) if self.names.module(self.program.nodes[root].krate) == Some(name)))
    }

    fn import_crate(&mut self, scope: ScopeId, name: &Token, target: Target) {
        if let Some(path) =
            self.new_path(name.name(), target, false).filter(|_| !self.is_already_named(scope, name.name(), target))
        {
            let item = if path.rsplit("::").next() == Some(name.text) {
                format!("use {path};")
            } else {
                format!("use {path} as {};", name.text)
            };
            self.insert(scope, item, name.at);
        }
    }

    /// `colons` is the path's leading `::`, which in `use ::{a, b}` several paths share.
    fn make_absolute(&mut self, id: NodeId, colons: Option<TokenId>, head: &Token, path: Option<String>) {
        let is_shared = colons.is_some_and(|colons| colons + 1 != head.id);
        let path = path.or(is_shared.then(|| format!("::{}", head.text)));
        if let Some(colons) = colons {
            self.rewrite_range(id, colons, colons, path.as_ref().map(|_| Vec::new()));
        }
        self.rewrite(id, std::slice::from_ref(head), path.map(|path| code(&path, head.at)));
    }

    pub(super) fn link_import(&mut self, id: NodeId, Imported { import, found }: &Imported) {
        let scope = self.program.nodes[id].scope;
        let Some(head) = import.path.segments.first() else { return };
        let targets = || found.iter().flat_map(|found| &found.targets);
        let is_left_behind = |target: &Target| matches!(*target, Target::Crate(krate) | Target::Outside(Some(krate), _) if self.program.graph.crates[krate].supply == Supply::Expanded);
        let binds_crate = import.path.segments.len() == 1 && import.rename.is_none() && !import.is_glob;
        let is_own_name = |target| {
            binds_crate
                && self.program.scopes[scope].module == scope
                && self.is_already_named(scope, head.name(), target)
                && head.text != "std"
        };
        if (targets().next().is_some() && targets().all(is_left_behind))
            || found[0].targets.iter().copied().any(is_own_name)
        {
            return self.remove_import(id, import);
        }
        match found[0].route {
            Route::Prelude(target) if head.picked && import.path.global.is_none() && !binds_crate => {
                self.import_crate(scope, head, target)
            }
            Route::Prelude(target)
                if import.path.global.is_some() || !self.is_already_named(scope, head.name(), target) =>
            {
                let path = self.new_path(head.name(), target, true);
                let is_renamed = path.as_ref().is_some_and(|path| path.rsplit("::").next() != Some(head.text));
                if binds_crate && is_renamed && import.is_self {
                    self.remove_import(id, import);
                    let visibility = if self.program.nodes[id].item().visibility().is_empty() { "" } else { "pub " };
                    self.insert(
                        scope,
                        format!("{visibility}use {} as {};", path.clone().unwrap_or_default(), head.text),
                        head.at,
                    );
                }
                let alias = if binds_crate && is_renamed && !import.is_self {
                    format!(" as {}", head.text)
                } else {
                    String::new()
                };
                self.make_absolute(id, import.path.global, head, path.map(|path| path + &alias));
            }
            Route::Scope
                if self.sources.edition == Edition::E2015
                    && head.is_name()
                    && found[2].route == Route::Scope
                    && self.program.crates[BINARY].root != Some(scope) =>
            {
                self.rewrite(id, std::slice::from_ref(head), Some(code(&format!("self::{}", head.text), head.at)));
            }
            _ => {
                self.link_root(id, scope, &import.path);
                self.link_macro_import(id, import, &found[Namespace::Macro as usize]);
            }
        }
    }

    fn remove_import(&mut self, id: NodeId, import: &crate::rust::syntax::use_tree::Import) {
        let declaration = self.program.nodes[self.program.nodes[id].parent.unwrap_or(id)].item();
        let (first, last) = import.entries.last().copied().unwrap_or((declaration.tokens[0].id, declaration.last().id));
        match self.program.written_call(id) {
            Some(_) => self.conflicts.push((id, "imports something that the bundle does not have")),
            None => self.edits.remove(first, last),
        }
    }

    pub(super) fn link_extern_crate(&mut self, id: NodeId, target: Target) {
        let node = &self.program.nodes[id];
        let item = node.item();
        let supply = if let Target::Crate(krate) = target { Some(&self.program.graph.crates[krate]) } else { None };
        if let Some(macro_use) = item.attribute("macro_use") {
            self.rewrite(id, macro_use.0, Some(Vec::new()));
            let provided = supply.filter(|krate| krate.supply == Supply::Provided);
            self.hoisted.extend(provided.map(|krate| {
                format!("{} extern crate {} as _;", crate::rust::print::on_one_line(macro_use.0), krate.name)
            }));
        }
        let is_redundant = self.program.scopes[node.scope].module == node.scope
            && self.is_already_named(node.scope, node.name, target);
        if is_redundant || node.name == "_" || supply.is_some_and(|krate| krate.supply == Supply::Expanded) {
            return self.edits.remove(item.tokens[0].id, item.last().id);
        }
        let declaration = &item.tokens[item.anchor..];
        let replacement = match (target, supply) {
            (Target::Node(root), _) => {
                format!("use {} as r#{};", self.names.root(self.program.nodes[root].krate), node.name)
            }
            (_, Some(krate)) => format!("extern crate {} as r#{};", krate.name, node.name),
            _ => return,
        };
        let replacement =
            if crate::rust::syntax::token::is_keyword(node.name) { replacement } else { replacement.replace("r#", "") };
        let replacement = replacement.replace(&format!("::{0} as {0};", node.name), &format!("::{};", node.name));
        self.rewrite(id, declaration, Some(code(&replacement, node.at())));
    }

    /// `pub(crate)` must not widen: a glob or a method call in another crate would start to see the item.
    pub(super) fn link_visibility(&mut self, id: NodeId, keyword: TokenId, restriction: &Token) {
        let node = &self.program.nodes[id];
        let is_written_here = self.program.written_call(id).is_none();
        let narrowed = self.names.module(node.krate).map(|module| match self.program.scopes[node.scope].depth {
            0 if is_written_here => "self".to_owned(),
            1 if is_written_here => "super".to_owned(),
            _ => format!("in crate::{module}"),
        });
        if narrowed.as_deref() == Some("self") {
            self.rewrite_range(id, keyword, restriction.id, Some(Vec::new()));
        } else {
            self.rewrite(id, restriction.inner(), narrowed.map(|narrowed| code(&narrowed, restriction.at)));
        }
    }

    /// Imports what a library's own edition has in its prelude and the bundle's has not.
    pub(super) fn supply_prelude(&mut self, id: NodeId, scope: ScopeId, name: Name) {
        let editions = (self.sources.edition, self.program.graph.crates[self.program.nodes[id].krate].edition);
        for (since, module, item, method) in PRELUDE_ADDITIONS {
            if editions.0 < since
                && since <= editions.1
                && (name == item || name == method)
                && self.program.lookup(scope, item, Namespace::Type).targets.is_empty()
            {
                self.insert(scope, format!("use ::std::{module}::{item};"), self.program.nodes[id].at());
            }
        }
    }
}

/// The `crate` tokens that some macro matches on their own, which must therefore stay one token.
pub fn picked_roots(program: &Program<'_>) -> FxHashSet<TokenId> {
    let paths = program.nodes.iter().flat_map(|node| {
        let mentioned = node
            .mentions
            .iter()
            .filter_map(|mention| if let Mention::Path(_, path) = mention { Some(path) } else { None });
        mentioned.chain(node.call().map(|call| &call.path)).chain(node.imported().map(|imported| &imported.import.path))
    });
    paths
        .filter_map(|path| path.segments.first())
        .filter(|head| head.picked && head.text.ends_with("crate"))
        .map(|head| head.id)
        .collect()
}
