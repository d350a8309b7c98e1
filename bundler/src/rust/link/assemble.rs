//! Applies the linker's edits, and puts the crates in order.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use rustc_hash::FxHashSet;

use super::finish::Finisher;
use super::{AllowedLints, CrateLinker, Rewrite};
use crate::diagnostic::Diagnostic;
use crate::host::toolchain::Edition;
use crate::rust::compiler::graph::{CrateGraph, CrateOwner, CrateSupply};
use crate::rust::context::{BINARY, CrateId, Name, TokenId, TokenOrigin};
use crate::rust::expand::load::CrateSource;
use crate::rust::expand::resolve::{Call, NodeKind, Route};
use crate::rust::syntax::attribute::{self, Attribute};
use crate::rust::syntax::comment::Comment;
use crate::rust::syntax::grammar;
use crate::rust::syntax::lex::{code, template};
use crate::rust::syntax::token::{Token, TokenSlice};
use crate::text::wording::listed;

/// The code that one crate contributes to the bundle.
#[derive(Clone)]
pub struct CratePart {
    pub krate: CrateId,
    /// The name of the module that a library became. It is `None` for the binary.
    pub module: Option<Name>,
    pub tokens: Vec<Token>,
}

#[derive(Clone)]
pub struct Linked {
    /// The comments at the top of the solution's main file.
    pub header: Vec<Comment>,
    /// The bundle's inner attributes.
    pub attributes: Vec<Token>,
    pub parts: Vec<CratePart>,
    /// The tokens that reach `stringify!`, whose spacing therefore shows in the program's output.
    pub stringified: FxHashSet<TokenId>,
    /// The crates whose source was read: those with code in the bundle, and those whose macros generated some of it.
    pub crates_read: BTreeSet<CrateId>,
    /// Maps each crate that holds code of another edition than the bundle's to the crate which that code came from.
    pub mixed_editions: BTreeMap<CrateId, CrateId>,
    /// The crates in which `line!`, `column!`, `file!` or `module_path!` gives a position in the bundle, and not the
    /// one in the original source.
    pub bundle_position_crates: BTreeSet<CrateId>,
    /// The first place in each crate whose meaning only the judge's compiler can decide, such as a remaining `cfg`. It
    /// is filled only when `cfg`s on the target are evaluated in advance.
    pub left_open: BTreeMap<CrateId, TokenOrigin>,
    /// A warning for each machine-specific value, such as a local path, that the bundle does not keep as `cargo run`
    /// has it.
    pub changes: Vec<Diagnostic>,
    /// Warnings about code that may behave differently in the bundle's edition. They are shown only if there is no
    /// proof.
    pub guesses: Vec<Diagnostic>,
    /// The files that `include_str!` and `include_bytes!` read, whose content is now a literal in the bundle.
    pub files_read: Vec<PathBuf>,
}

impl Linked {
    /// Returns the judge-provided crates that the bundle's code may name.
    pub fn provided_crates(&self, graph: &CrateGraph<'_>) -> Vec<CrateId> {
        let dependencies = self.parts.iter().flat_map(|part| &graph.crates[part.krate].dependencies);
        let provided: BTreeSet<CrateId> =
            dependencies.map(|&(_, id)| id).filter(|&id| graph.crates[id].supply == CrateSupply::Provided).collect();
        let is_named = |id: &CrateId| {
            self.parts.iter().any(|part| part.tokens.any_deep(|token| token.name() == graph.crates[*id].name))
        };
        provided.into_iter().filter(is_named).collect()
    }
}

impl CrateLinker<'_> {
    pub(super) fn assemble(mut self, allowed: &AllowedLints) -> Linked {
        let reached: FxHashSet<TokenId> = self.rewrites.keys().copied().collect();
        for (first, Rewrite { last, with, .. }) in std::mem::take(&mut self.rewrites) {
            if let Some(with) = with {
                self.edits.replace(first, last, with);
            }
        }
        let has_code = |source: &&CrateSource| self.program.root_of(source.id).is_some_and(|root| self.live.has(root));
        let sources: Vec<&CrateSource> = self.sources.loaded().filter(has_code).collect();
        for source in &sources {
            self.default_roots(source, &reached);
        }
        let (finisher, mut attributes) = (Finisher::new(self.program, self.live, &self.names), Vec::new());
        let mut parts: Vec<CratePart> =
            sources.iter().map(|source| self.part(source, &finisher, allowed, &mut attributes)).collect();
        if self.solution_macros_would_leak() {
            parts.rotate_left(1);
        }
        let mut left_open = BTreeMap::new();
        if let Some(targets) = &self.sources.load_options.targets {
            let conditions = self.target_conditions(&parts, targets);
            for solution in parts.iter_mut().filter(|part| part.krate == BINARY) {
                solution.tokens.extend(conditions.guard(targets, self.sources.get(BINARY).root.at));
            }
            left_open = conditions.left_open;
        }
        Linked {
            left_open,
            header: self.sources.get(BINARY).root.comments().inside.clone(),
            attributes: merged(attributes),
            parts,
            stringified: finisher.stringified,
            crates_read: self.sources.loaded().map(|source| source.id).collect(),
            mixed_editions: self.mixed_editions(),
            guesses: self.guess_at_edition_changes(),
            changes: self.changes,
            bundle_position_crates: self.bundle_position_crates,
            files_read: self.files_read,
        }
    }

    /// Builds one crate's part of the bundle. Inner attributes that must be at a crate root, such as `recursion_limit`,
    /// are moved to `attributes`.
    fn part(
        &self,
        source: &CrateSource,
        finisher: &Finisher<'_>,
        allowed: &AllowedLints,
        attributes: &mut Vec<Vec<Token>>,
    ) -> CratePart {
        let (krate, root) = (source.id, self.edits.apply(&source.root));
        let tokens = source.strip.apply(&finisher.finish(&root, source.strip));
        let (own, items) = tokens.split_at(grammar::inner_attributes(&tokens));
        let Some(module) = self.names.module(krate) else {
            attributes.extend(attribute::each(own).map(|attribute| attribute.0.to_vec()));
            let lints = self.lints_of_whole_program(allowed);
            if !lints.is_empty() {
                attributes.push(code(&format!("#![allow({})]", listed(lints)), root.at));
            }
            let hoisted = code(&Vec::from_iter(self.hoisted.iter().cloned()).join("\n"), root.at);
            return CratePart { krate, module: None, tokens: [&hoisted, items].concat() };
        };
        let mut inner = Vec::new();
        for attribute in attribute::each(own) {
            match attribute.name() {
                "recursion_limit" | "type_length_limit" | "feature" => attributes.push(attribute.0.to_vec()),
                "doc" | "allow" | "cfg" | "no_implicit_prelude" => inner.extend_from_slice(attribute.0),
                _ => {}
            }
        }
        inner.extend_from_slice(items);
        CratePart {
            krate,
            module: Some(module),
            tokens: as_module(module, &self.silenced_lints(krate, allowed), root.with_inner(inner)),
        }
    }

    fn silenced_lints<'l>(&self, krate: CrateId, allowed: &'l AllowedLints) -> Vec<&'l str> {
        let mut lints = match self.program.graph.crates[krate].owner {
            CrateOwner::Solution => vec!["unused"],
            _ if self.has_static_mut(krate) => vec!["warnings", "static_mut_refs"],
            _ => vec!["warnings"],
        };
        lints.extend(allowed.get(&krate).into_iter().flatten().map(String::as_str));
        lints
    }

    /// Returns the lints to allow at the bundle's root. They are needed where edition 2024 denies code that was only a
    /// warning in the solution's own edition.
    fn lints_of_whole_program<'l>(&self, allowed: &'l AllowedLints) -> Vec<&'l str> {
        let crates = &self.program.graph.crates;
        let is_moved_to_2024 =
            crates[BINARY].edition < Edition::E2024 && self.sources.load_options.dialect.edition >= Edition::E2024;
        let has_static_mut =
            |source: &CrateSource| crates[source.id].owner == CrateOwner::Solution && self.has_static_mut(source.id);
        let foreseen = (is_moved_to_2024 && self.sources.loaded().any(has_static_mut)).then_some("static_mut_refs");
        foreseen.into_iter().chain(allowed.get(&BINARY).into_iter().flatten().map(String::as_str)).collect()
    }

    fn has_static_mut(&self, krate: CrateId) -> bool {
        let mut nodes = self.program.nodes.of_crate(krate);
        nodes.any(|(id, node)| {
            self.live.has(id) && node.anchor().text == "static" && node.item().header().text(0) == "mut"
        })
    }

    /// Rewrites `crate::` in the macro rules that no known call has used. `crate` means the calling crate, which is
    /// then unknown, so it is taken to be the crate that defines the macro.
    fn default_roots(&mut self, source: &CrateSource, reached: &FxHashSet<TokenId>) {
        for transcriber in transcribers(source.root.inner()) {
            transcriber.inner().walk_lists(&mut |list| {
                for (index, token) in list.iter().enumerate() {
                    if token.text == "crate" && list.text(index + 1) == "::" && !reached.contains(&token.id) {
                        self.edits.replace(token.id, token.id, code(&self.names.root(source.id), token.at));
                    }
                }
            });
        }
    }

    /// Returns whether a `macro_rules!` of the solution could shadow a macro of the same name that a library calls. A
    /// top-level macro is in scope in every later module, so the libraries must then come first in the bundle.
    fn solution_macros_would_leak(&self) -> bool {
        let live = || self.live.nodes(self.program).map(|(_, node)| node);
        let defined: FxHashSet<Name> = live()
            .filter(|node| node.krate == BINARY && matches!(node.what, NodeKind::Macro(_)))
            .map(|node| node.name)
            .collect();
        live().filter(|node| node.krate != BINARY).any(|node| {
            // A library's own `macro_rules!` shadows the solution's, unless it is defined only under a `cfg`.
            let has_own = |call: &Call| {
                call.callee.route == Route::Textual
                    && call.callee.nodes().any(|own| !self.program.nodes[own].is_conditional)
            };
            let called = node.call().filter(|call| !has_own(call)).and_then(|call| call.path.single());
            called
                .or(node.imported().and_then(|imported| imported.import.path.single()))
                .is_some_and(|name| defined.contains(name.name()))
        })
    }
}

fn as_module(name: Name, silenced: &[&str], braces: Token) -> Vec<Token> {
    let at = braces.at;
    template(&format!("#[allow({})]\npub mod {name} @", listed(silenced)), &[&[braces]], at)
}

/// Returns the transcribers (the right-hand sides of the rules) of every macro that is defined in `tokens`.
fn transcribers(tokens: &[Token]) -> Vec<&Token> {
    let pairs = tokens.macro_definitions().into_iter().flat_map(|rules| rules.windows(2));
    pairs.filter(|pair| pair[0].text == "=>").map(|pair| &pair[1]).collect()
}

/// Joins the crates' inner attributes. Of several limits with one name, such as `recursion_limit`, only the highest
/// stays.
fn merged(attributes: Vec<Vec<Token>>) -> Vec<Token> {
    let limit = |tokens: &[Token]| {
        let attribute = Attribute(tokens);
        attribute
            .name()
            .ends_with("_limit")
            .then(|| (attribute.name(), attribute.value().and_then(|value| value.parse::<u64>().ok())))
    };
    let mut kept: Vec<&Vec<Token>> = Vec::new();
    for attribute in &attributes {
        let rival = limit(attribute)
            .and_then(|(name, _)| kept.iter().position(|old| limit(old).is_some_and(|(known, _)| known == name)));
        match rival {
            Some(index) if limit(attribute) > limit(kept[index]) => kept[index] = attribute,
            Some(_) => {}
            None => kept.push(attribute),
        }
    }
    kept.into_iter().flatten().cloned().collect()
}
