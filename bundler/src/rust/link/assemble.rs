//! Applies the linker's edits, and puts the crates in order.

use rustc_hash::FxHashSet;

use super::{AllowedLints, Linker, Rewrite};
use crate::diagnostic::Diagnostic;
use crate::rust::compiler::graph::Owner;
use crate::rust::context::{BINARY, CrateId, Name, Origin, TokenId};
use crate::rust::expand::load::Source;
use crate::rust::expand::load::strip::Strip;
use crate::rust::expand::resolve::{Route, What};
use crate::rust::syntax::attribute::{self, Attribute};
use crate::rust::syntax::grammar;
use crate::rust::syntax::lex::{code, template};
use crate::rust::syntax::token::{Fragment, Gap, Kind, Token, TokenSlice};
use crate::wording::listed;

/// One crate's share of the bundle.
#[derive(Clone)]
pub struct Part {
    pub krate: CrateId,
    /// The module that a library became.
    pub module: Option<Name>,
    pub tokens: Vec<Token>,
}

#[derive(Clone)]
pub struct Linked {
    /// The bundle's inner attributes.
    pub attributes: Vec<Token>,
    pub parts: Vec<Part>,
    /// Tokens whose spacing shows in the program's output.
    pub stringified: FxHashSet<TokenId>,
    pub warnings: Vec<Diagnostic>,
}

impl Linker<'_> {
    pub(super) fn assemble(mut self, allowed: &AllowedLints) -> Linked {
        let reached: FxHashSet<TokenId> = self.rewrites.keys().copied().collect();
        for (first, Rewrite { last, with, .. }) in std::mem::take(&mut self.rewrites) {
            if let Some(with) = with {
                self.edits.replace(first, last, with);
            }
        }
        let (mut attributes, mut parts) = (Vec::new(), Vec::new());
        for source in self.sources.loaded() {
            if self.program.root_of(source.id).is_some_and(|root| self.live.has(root)) {
                self.default_roots(source, &reached);
                parts.push(self.part(source, allowed, &mut attributes));
            }
        }
        if self.solution_macros_would_leak() {
            parts.rotate_left(1);
        }
        let stringified = self.program.stringified().map(|(_, token)| token.id).collect();
        Linked { attributes: merged(attributes), parts, stringified, warnings: self.warnings }
    }

    /// Adds to `attributes` those that only a whole program can have.
    fn part(&self, source: &Source, allowed: &AllowedLints, attributes: &mut Vec<Vec<Token>>) -> Part {
        let (krate, root) = (source.id, self.edits.apply(&source.root));
        let tokens = source.strip.apply(&self.finished(&root, source.strip));
        let (own, items) = tokens.split_at(grammar::inner_attributes(&tokens));
        let Some(module) = self.names.module(krate) else {
            attributes.extend(attribute::each(own).map(|attribute| attribute.0.to_vec()));
            let hoisted = code(&Vec::from_iter(self.hoisted.iter().cloned()).join("\n"), root.at);
            return Part { krate, module: None, tokens: [&hoisted, items].concat() };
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
        Part {
            krate,
            module: Some(module),
            tokens: as_module(module, &self.silenced_lints(krate, allowed), inner, root.at),
        }
    }

    fn silenced_lints<'l>(&self, krate: CrateId, allowed: &'l AllowedLints) -> Vec<&'l str> {
        let mut lints = match self.program.graph.crates[krate].owner {
            Owner::Solution => vec!["unused"],
            _ if self.has_static_mut(krate) => vec!["warnings", "static_mut_refs"],
            _ => vec!["warnings"],
        };
        lints.extend(allowed.get(&krate).into_iter().flatten().map(String::as_str));
        lints
    }

    fn has_static_mut(&self, krate: CrateId) -> bool {
        let mut nodes = self.program.nodes.of_crate(krate);
        nodes.any(|(id, node)| {
            self.live.has(id) && node.anchor().text == "static" && node.item().header().text(0) == "mut"
        })
    }

    /// In a rule that no call was seen to use, `crate` most likely means the crate that it is written in.
    fn default_roots(&mut self, source: &Source, reached: &FxHashSet<TokenId>) {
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

    /// Turns what is left of expansions into plain tokens.
    fn finished(&self, group: &Token, strip: Strip) -> Vec<Token> {
        let tokens = group.inner();
        let mut plain: Vec<Token> = Vec::with_capacity(tokens.len());
        for (index, token) in tokens.iter().enumerate() {
            let start = plain.len();
            match token.kind {
                Kind::CrateRoot(krate) => plain.extend(code(&self.names.root(krate), token.at)),
                Kind::Opaque(fragment) => {
                    let inner = self.finished(token, strip);
                    let is_atom = matches!(&inner[..], [only] if only.text != "{")
                        || grammar::simple_path(&inner) == Some(inner.len());
                    let is_call = inner.len() > 2
                        && inner.is_macro_input(inner.len() - 1)
                        && grammar::simple_path(&inner) == Some(inner.len() - 2);
                    let is_alone = (matches!(tokens.before(index), "," | "=")
                        || (index == 0 && matches!(group.text, "(" | "[")))
                        && matches!(tokens.text(index + 1), "" | "," | ";");
                    if fragment == Fragment::Expr && !is_atom && !is_call && !is_alone {
                        plain.push(Token::group("(", inner, token.at));
                    } else {
                        plain.extend(inner);
                    }
                }
                Kind::Group if strip.docs && tokens.is_macro_input(index) && !self.reads_docs() => {
                    plain.push(token.with_inner(blank_docs(&self.finished(token, strip))))
                }
                Kind::Group => plain.push(token.with_inner(self.finished(token, strip))),
                _ => plain.push(token.clone()),
            }
            if let Some(first) = plain.get_mut(start) {
                first.gap = token.gap;
            }
        }
        plain
    }

    fn reads_docs(&self) -> bool {
        *self.reads_docs.get_or_init(|| {
            let binds_doc = |list: &[Token]| {
                list.text(0) == "doc" && list.text(1) == "=" && list.iter().any(|token| token.text == ":")
            };
            let mut found = self.program.stringified().any(|(node, token)| token.text == "doc" && self.live.has(*node));
            for (_, node) in self.live.nodes(self.program).filter(|(_, node)| matches!(node.what, What::Macro(_))) {
                node.item().tokens.walk_lists(&mut |list| found |= binds_doc(list));
            }
            found
        })
    }

    /// A `macro_rules!` at the solution's top level reaches every module below it, where it could hide the macro of
    /// the same name that a library means. Then the libraries go first.
    fn solution_macros_would_leak(&self) -> bool {
        let live = || self.live.nodes(self.program).map(|(_, node)| node);
        let defined: FxHashSet<Name> = live()
            .filter(|node| node.krate == BINARY && matches!(node.what, What::Macro(_)))
            .map(|node| node.name)
            .collect();
        live().filter(|node| node.krate != BINARY).any(|node| {
            let called =
                node.call().filter(|call| call.callee.route != Route::Textual).and_then(|call| call.path.single());
            called
                .or(node.imported().and_then(|imported| imported.import.path.single()))
                .is_some_and(|name| defined.contains(name.name()))
        })
    }
}

fn as_module(name: Name, silenced: &[&str], items: Vec<Token>, at: Origin) -> Vec<Token> {
    template(&format!("#[allow({})]\npub mod {name} @", listed(silenced)), &[&[Token::group("{", items, at)]], at)
}

/// Those of every macro that is defined in `tokens`.
fn transcribers(tokens: &[Token]) -> Vec<&Token> {
    let mut found = Vec::new();
    tokens.walk_lists(&mut |list| {
        for rules in (0..list.len()).filter(|&index| list.is_macro_rules(index)).map(|index| list[index].inner()) {
            found.extend(rules.windows(2).filter(|pair| pair[0].text == "=>").map(|pair| &pair[1]));
        }
    });
    found
}

/// A macro may expect a doc comment in its input, so each run of them leaves an empty one.
fn blank_docs(tokens: &[Token]) -> Vec<Token> {
    let (mut kept, mut rest, mut follows_doc) = (Vec::new(), tokens, false);
    while let Some(token) = rest.first() {
        let doc = Attribute::parse(rest).filter(|attribute| attribute.name() == "doc" && attribute.value().is_some());
        match doc {
            Some(_) if follows_doc => {}
            Some(doc) => kept.extend(
                doc.with_content(code("doc = \"\"", token.at).into_iter().map(|t| t.with_gap(Gap::None)).collect()),
            ),
            None if token.has_inner() => kept.push(token.with_inner(blank_docs(token.inner()))),
            None => kept.push(token.clone()),
        }
        follows_doc = doc.is_some();
        rest = &rest[doc.map_or(1, |doc| doc.0.len())..];
    }
    kept
}

/// Of each kind of limit, the highest.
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
