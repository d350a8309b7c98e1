//! Turns every library crate into a module of one program, and rewrites paths so that each keeps its meaning.

mod assemble;
mod builtin;
mod editions;
mod exports;
mod finish;
mod guard;
mod imports;
mod names;
mod paths;
#[cfg(test)]
mod tests;

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::{FxHashMap, FxHashSet};

pub use assemble::Linked;

use super::context::{CrateId, TokenId, TokenOrigin};
use super::expand::ExpandedProgram;
use super::expand::load::Sources;
use super::expand::load::cfg::Decided;
use super::expand::resolve::{Mention, MethodCall, NodeId, NodeKind, ResolvedProgram, ScopeId};
use super::shake::Liveness;
use super::syntax::edit::Edits;
use super::syntax::lex::code;
use super::syntax::token::{Token, TokenSlice};
use super::syntax::write::on_one_line;
use crate::diagnostic::{Diagnostic, Result, fault};
use crate::host::toolchain::Edition;
use names::BundleNames;

/// The native libraries that every judge's linker has.
const SYSTEM_LIBRARIES: [&str; 9] = ["c", "m", "dl", "rt", "util", "pthread", "gcc_s", "kernel32", "msvcrt"];

/// For each crate, the deny-by-default lints that the bundle must allow because the crate's own build under Cargo
/// accepts the code.
pub type AllowedLints = BTreeMap<CrateId, BTreeSet<String>>;

pub enum LinkOutcome {
    Linked(Box<Linked>),
    /// Some macro calls need different rewrites of the same rule, or cannot be rewritten in it. The caller must write
    /// them out and link again.
    Conflicts(Vec<Conflict>),
}

pub struct Conflict {
    /// A node that the conflicting macro call generated.
    pub node: NodeId,
    /// Why the call must be written out, worded to follow "because it".
    pub reason: &'static str,
}

/// The replacement for a range of source tokens, as one use of those tokens requires it.
struct Rewrite {
    node: NodeId,
    last: TokenId,
    /// The new tokens, or `None` if the range must stay as it is.
    with: Option<Vec<Token>>,
}

struct CrateLinker<'a> {
    program: &'a ResolvedProgram<'a>,
    sources: &'a Sources<'a>,
    /// The edition that the bundle is written in.
    edition: Edition,
    live: &'a Liveness,
    names: BundleNames,
    picked_roots: FxHashSet<TokenId>,

    edits: Edits,
    rewrites: FxHashMap<TokenId, Rewrite>,
    conflicts: Vec<Conflict>,
    inserted: FxHashSet<(TokenId, String)>,
    /// The source text of the items to put at the top of the bundle.
    hoisted: BTreeSet<String>,
    changes: Vec<Diagnostic>,
    files_read: Vec<std::path::PathBuf>,
    /// The calls such as `line!()` that macro expansions contain, with their values, keyed by the id of the call's `!`.
    positions: FxHashMap<TokenId, Vec<(NodeId, Vec<Token>)>>,
    bundle_position_crates: BTreeSet<CrateId>,
}

pub fn link(
    ExpandedProgram { sources, program }: ExpandedProgram<'_>,
    live: &Liveness,
    allowed: &AllowedLints,
) -> Result<LinkOutcome> {
    let mut linker = CrateLinker {
        program,
        sources,
        edition: sources.load_options.dialect.edition,
        live,
        names: BundleNames::choose(program, live),
        picked_roots: paths::picked_roots(program),

        edits: live.removals(program),
        rewrites: FxHashMap::default(),
        conflicts: Vec::new(),
        inserted: FxHashSet::default(),
        hoisted: BTreeSet::new(),
        changes: Vec::new(),
        files_read: Vec::new(),
        positions: FxHashMap::default(),
        bundle_position_crates: BTreeSet::new(),
    };
    linker.refuse_newer_fragments()?;
    linker.link_nodes()?;
    if !linker.conflicts.is_empty() {
        return Ok(LinkOutcome::Conflicts(linker.conflicts));
    }
    Ok(LinkOutcome::Linked(Box::new(linker.assemble(allowed))))
}

impl CrateLinker<'_> {
    fn link_nodes(&mut self) -> Result<()> {
        let mut replaced = FxHashSet::default();
        for (id, node) in self.live.nodes(self.program) {
            // A call that is nested in a replaced call, as in `include_str!(concat!(..))`, disappears with it.
            let goes_with_parent = node.parent.is_some_and(|parent| replaced.contains(&parent));
            if goes_with_parent || self.replace_builtin(id)? {
                replaced.insert(id);
            } else {
                self.link_node(id)?;
            }
        }
        self.rewrite_positions();
        for (node, token) in self.program.stringified() {
            if self.live.has(*node) && !replaced.contains(node) && token.text != "$crate" {
                self.rewrite(*node, std::slice::from_ref(token), None);
            }
        }
        Ok(())
    }

    fn conflict(&mut self, node: NodeId, reason: &'static str) {
        self.conflicts.push(Conflict { node, reason });
    }

    fn link_node(&mut self, id: NodeId) -> Result<()> {
        let node = &self.program.nodes[id];
        match &node.what {
            NodeKind::Import(imported) => self.link_import(id, imported),
            NodeKind::ExternCrate(target) => self.link_extern_crate(id, *target),
            NodeKind::Macro(_) => self.link_macro(id),
            NodeKind::ExternBlock => self.refuse_native_library(id)?,
            NodeKind::Call(call) => {
                self.link_path(id, node.scope, &call.path, call.callee.route);
                self.link_callee(id, call);
                self.keep_panic_format(id, call.input.inner());
                self.write_decisions(id, &call.decisions.options);
            }
            _ => {}
        }
        for mention in self.live.mentions(id, node) {
            match mention {
                Mention::Path(scope, path) | Mention::Macro(scope, path) => self.link_mention(id, *scope, path),
                Mention::CrateVisibility(keyword, restriction) => self.link_visibility(id, *keyword, restriction),
                Mention::Name(scope, name)
                | Mention::Method(MethodCall { scope, name, .. })
                | Mention::Associated(scope, name) => self.supply_prelude(id, *scope, name),
                Mention::Implied(_) | Mention::Object(..) => {}
            }
        }
        Ok(())
    }

    fn write_decisions(&mut self, id: NodeId, options: &[Decided]) {
        for Decided { tokens, to_write } in options {
            if to_write.is_some() && !tokens.is_as_written() {
                self.conflict(id, "builds a `cfg` condition");
            } else {
                self.rewrite(
                    id,
                    tokens,
                    to_write.map(|holds| code(if holds { "all()" } else { "any()" }, tokens[0].at)),
                );
            }
        }
    }

    fn rewrite(&mut self, node: NodeId, tokens: &[Token], with: Option<Vec<Token>>) {
        let (Some(first), Some(last)) = (tokens.first(), tokens.last()) else { return };
        // A token that a macro matched on its own, as `$name:ident` does, cannot become a path of several tokens.
        let splits_a_match = first.picked && tokens.len() == 1 && with.as_ref().is_some_and(|with| with.len() > 1);
        if splits_a_match && self.program.written_call(node).is_some() {
            return self.conflict(node, "takes a name that has to become a path");
        }
        self.rewrite_range(node, first.id, last.id, with);
    }

    fn rewrite_range(&mut self, node: NodeId, first: TokenId, last: TokenId, with: Option<Vec<Token>>) {
        let text = |with: &Option<Vec<Token>>| with.as_deref().map(on_one_line);
        match self.rewrites.get(&first) {
            None => drop(self.rewrites.insert(first, Rewrite { node, last, with })),
            Some(earlier) if text(&earlier.with) == text(&with) => {}
            Some(earlier) => {
                // One of the two macro calls must be written out. Libraries have higher node ids than the solution, so
                // choosing the highest leaves the solution as it was written where possible.
                let nodes = [earlier.node, node].into_iter().filter(|&node| self.program.written_call(node).is_some());
                let chosen = nodes.max().unwrap_or(node);
                self.conflict(chosen, "means something else in another place");
            }
        }
    }

    /// Adds an item to the top of the module that contains `scope`, unless the same item was already added there.
    fn insert(&mut self, scope: ScopeId, item: String, at: TokenOrigin) {
        let braces = self.program.scopes[self.program.scopes[scope].module].braces;
        let tokens = code(&item, at);
        if self.inserted.insert((braces, item)) {
            self.edits.insert(braces, tokens);
        }
    }

    fn refuse_native_library(&self, id: NodeId) -> Result<()> {
        let node = &self.program.nodes[id];
        let linked = node.item().attributes().filter(|attribute| attribute.name() == "link" && !node.is_conditional);
        let named = linked
            .filter_map(|link| link.arguments().windows(3).find(|three| three[0].text == "name")?[2].string_value());
        let from_build_script = self
            .sources
            .get(node.krate)
            .script
            .native_libraries
            .iter()
            .filter_map(|library| library.rsplit('=').next());
        match named.chain(from_build_script.map(str::to_owned)).find(|name| !SYSTEM_LIBRARIES.contains(&name.as_str()))
        {
            Some(name) => Err(fault!(
                "`{}` needs the native library `{name}`, which cannot be bundled",
                self.program.graph.crates[node.krate].label()
            )
            .at(self.program.written_at(id).place())
            .help("use Rust code instead, or `--exclude` the crate if the judge has it")),
            None => Ok(()),
        }
    }
}
