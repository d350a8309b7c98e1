//! Writes out a `macro_rules!` call, which means replacing it in the source by its expansion. Calls stay as they are
//! written where possible. One is written out if, for example, the bundle needs an edit to its expansion that cannot be
//! made in the macro's rules, which all calls share.

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::hygiene::{self, Variables};
use super::mention::Enclosure;
use super::scopes::{BindingScope, VariableBindings};
use super::shadows::Renamer;
use super::{Repairs, splice};
use crate::diagnostic::{Diagnostic, Result, fault};
use crate::rust::compiler::graph::CrateOwner;
use crate::rust::context::{BINARY, Name, TokenId};
use crate::rust::expand::resolve::{Node, NodeId, NodeKind, ResolvedProgram};
use crate::rust::syntax::item::{Item, is_item_keyword};
use crate::rust::syntax::macro_rules::dissolve;
use crate::rust::syntax::token::{Token, TokenKind, TokenSlice};

pub(super) fn where_needed(program: &ResolvedProgram<'_>, repairs: &mut Repairs) -> Result<()> {
    let (mut write_out, mut renaming) = (WriteOut::new(program), WriteOut::renaming(program));
    for (id, node) in program.nodes.iter() {
        match &node.what {
            NodeKind::Module(_) if node.item().body().is_none() => {
                write_out.require(id, "declares a module file", repairs)?
            }
            // The bundle imports a library's `#[macro_export]` macro by its path, which rustc forbids if another
            // macro's expansion defined it. So the defining call is written out.
            NodeKind::Export(_) if node.expansion.is_some() && node.krate != BINARY => {
                write_out.require(id, "exports a macro", repairs)?
            }
            NodeKind::Call(_) if program.written_call(id) == Some(id) => {
                // A call inside an expansion that was written out may have invisible groups in its input. Plain text
                // cannot express them, so that call is written out too.
                if forwards_invisible_group(program, id) {
                    renaming.require(id, "is part of a macro that was written out", repairs)?;
                } else if program.graph.crates[node.krate].owner != CrateOwner::Solution
                    && only_wraps_items(program, id)
                {
                    // Unused items cannot be removed from a macro's input, so a call that only wraps items is written
                    // out.
                    write_out.to_save_space(id, repairs);
                }
            }
            _ => {}
        }
    }
    Ok(())
}

/// The reason why a macro call cannot be replaced by its expansion.
enum Obstacle {
    UnknownExpansion,
    /// The macro and its caller each have a variable of this name, and only hygiene keeps the two apart.
    Hygiene(Name),
}

pub struct WriteOut<'p> {
    program: &'p ResolvedProgram<'p>,
    /// A cache of each function's variables, since one function may contain thousands of macro calls.
    variables: FxHashMap<Option<NodeId>, Rc<Variables>>,
    on_clash: OnClash,
}

/// What to do when a macro's variable has the same name as one of its caller's.
#[derive(Clone, Copy, PartialEq)]
enum OnClash {
    Refuse,
    Rename,
}

impl<'p> WriteOut<'p> {
    pub fn new(program: &'p ResolvedProgram<'p>) -> Self {
        Self { program, variables: FxHashMap::default(), on_clash: OnClash::Refuse }
    }

    pub fn renaming(program: &'p ResolvedProgram<'p>) -> Self {
        Self { on_clash: OnClash::Rename, ..Self::new(program) }
    }

    /// Writes out the macro call in the source that produced the node `cause`, or fails if that is impossible. `reason`
    /// completes the error's sentence "it has to be written out, because it ...".
    pub fn require(&mut self, cause: NodeId, reason: &str, repairs: &mut Repairs) -> Result<()> {
        let id = self.program.written_call(cause).unwrap_or(cause);
        let node = &self.program.nodes[id];
        let is_done = repairs.of(node.krate).replaces(node.item().tokens[0].id);
        if is_done || (node.makes_items() && self.items_if_possible(id, repairs)) {
            return Ok(());
        }
        let tokens = self.one_level(id).map_err(|obstacle| refusal(node, reason, obstacle))?;
        splice::replace_with_expansion(node, tokens.renumbered(), repairs);
        Ok(())
    }

    /// Renames a variable of the caller that would shadow a name in the call's expansion. Returns true if there is such
    /// a variable and `repairs` now has edits to apply.
    pub fn rename_shadows(&mut self, call: NodeId, repairs: &mut Repairs) -> bool {
        let program = self.program;
        let (Some(function), Some(tokens)) = (program.function_around(call), expansion(program, call)) else {
            return false;
        };
        let input = input_ids(&program.nodes[call]);
        let around = self.around(call);
        let Some(name) = around.captures_free(&tokens, &|token| !input.contains(&token.id)) else { return false };
        let new = hygiene::unused_name(name, [&Variables::of(&tokens, &|_| true), &around]);
        let later = tokens_since_definition(program, call);
        let counts = |token: &Token| later.as_ref().is_none_or(|(_, later)| later.contains(&token.id));
        let edits = repairs.of(program.nodes[call].krate);
        let mut renamer = Renamer { bindings: VariableBindings { name, counts: &counts }, new, edits };
        renamer.rename_in(program.nodes[function].item().tokens, BindingScope::Outside, Enclosure::Code);
        !repairs.is_empty()
    }

    /// Returns the variables of the function in which the call's expansion would stand.
    fn around(&mut self, call: NodeId) -> Rc<Variables> {
        let program = self.program;
        if let Some(variables) = variables_since_definition(program, call) {
            return Rc::new(variables);
        }
        let known = self.variables.entry(program.function_around(call));
        known.or_insert_with(|| Rc::new(variables_around(program, call))).clone()
    }

    /// Whether `require` could write out the macro call that produced the node `cause`.
    pub fn is_possible(&mut self, cause: NodeId) -> bool {
        let id = self.program.written_call(cause).unwrap_or(cause);
        (self.program.nodes[id].makes_items() && self.all_items(id).is_some()) || self.one_level(id).is_ok()
    }

    /// Writes out a macro call in item position so that its unused items can be removed. Does nothing if there is any
    /// doubt that the expansion would mean the same.
    pub fn to_save_space(&self, id: NodeId, repairs: &mut Repairs) {
        if !stringifies_pieces(self.program, id) {
            self.items_if_possible(id, repairs);
        }
    }

    /// Replaces a macro call in item position by its items, with nested calls expanded too. Returns false, and changes
    /// nothing, if that is not safe.
    fn items_if_possible(&self, id: NodeId, repairs: &mut Repairs) -> bool {
        let Some(items) = self.all_items(id) else { return false };
        splice::replace_call(&self.program.nodes[id], &items.renumbered(), repairs);
        true
    }

    fn one_level(&mut self, id: NodeId) -> Result<Vec<Token>, Obstacle> {
        let program = self.program;
        let mut tokens = expansion(program, id).ok_or(Obstacle::UnknownExpansion)?;
        let input = input_ids(&program.nodes[id]);
        let is_own = |token: &Token| !input.contains(&token.id);
        let around = &*self.around(id);
        for name in hygiene::shared_names(&tokens, &is_own) {
            if is_bound_by_inner_call(program, id, name, &tokens.ids().difference(&input).copied().collect()) {
                if self.on_clash == OnClash::Refuse {
                    return Err(Obstacle::Hygiene(name));
                }
                tokens = hygiene::renamed_throughout(&tokens, name, &is_own, around);
            }
        }
        let mut renamed = Vec::new();
        while let Some(name) = hygiene::clash(&tokens, &is_own, around) {
            if self.on_clash == OnClash::Refuse || renamed.contains(&name) {
                return Err(Obstacle::Hygiene(name));
            }
            tokens = hygiene::renamed(&tokens, name, &is_own, around).ok_or(Obstacle::Hygiene(name))?;
            renamed.push(name);
        }
        Ok(tokens)
    }

    fn all_items(&self, id: NodeId) -> Option<Vec<Token>> {
        let (node, tokens) = (&self.program.nodes[id], expansion(self.program, id)?);
        Item::parse_all(&tokens)?;
        let input = input_ids(node);
        if hygiene::clash(&tokens, &|token| !input.contains(&token.id), &Variables::default()).is_some() {
            return None;
        }
        let mut items = Vec::new();
        for &child in &node.children {
            let produced = &self.program.nodes[child];
            if produced.followed_call().is_some() {
                items.extend(splice::under_conditions(produced, &self.all_items(child)?));
                continue;
            }
            if forwards_invisible_group(self.program, child) {
                return None;
            }
            items.extend_from_slice(produced.item().tokens);
            if splice::needs_semicolon(produced.item()) {
                items.push(Token::new(TokenKind::Punct, ";", produced.at()));
            }
        }
        Some(items)
    }
}

fn refusal(node: &Node, reason: &str, obstacle: Obstacle) -> Diagnostic {
    let name = node.call().and_then(|call| call.path.segments.last()).map_or(node.name, Token::name);
    let (why, help) = match obstacle {
        Obstacle::UnknownExpansion => {
            ("its expansion is not known here".into(), "write the code without the macro".into())
        }
        Obstacle::Hygiene(name) => {
            (format!("only hygiene keeps its `{name}` apart from the caller's"), format!("rename one `{name}`"))
        }
    };
    fault!("cannot bundle this use of `{name}`")
        .at(node.at().place())
        .note(format!("it has to be written out, because it {reason}; but {why}"))
        .help(help)
}

/// Expands a macro call by one level. Returns `None` unless the call resolves to exactly one `macro_rules!` and matches
/// a rule.
pub(super) fn expansion(program: &ResolvedProgram<'_>, id: NodeId) -> Option<Vec<Token>> {
    let call = program.nodes[id].call()?;
    match program.macros_in(&call.callee).collect::<Vec<_>>()[..] {
        [(_, rules)] => Some(dissolve(&rules.expand(call.input.inner(), program.nodes[id].call_site())?.tokens)),
        _ => None,
    }
}

/// Whether a macro call nested in this call's expansion, at any depth, binds `name` as a variable using one of
/// `tokens`. A recursive macro may pass its own `x` on, as in `all!([$($done)* x] $($rest)*)`, for a later step to
/// bind. Hygiene makes the `x` of each step a different variable.
fn is_bound_by_inner_call(program: &ResolvedProgram<'_>, id: NodeId, name: Name, tokens: &FxHashSet<TokenId>) -> bool {
    program.nodes[id].children.iter().any(|&child| {
        let binds = || {
            let forwarded: FxHashSet<TokenId> =
                input_ids(&program.nodes[child]).intersection(tokens).copied().collect();
            let is_forwarded = |token: &Token| forwarded.contains(&token.id);
            !forwarded.is_empty()
                && expansion(program, child).is_some_and(|it| Variables::of(&it, &is_forwarded).binds(name))
        };
        binds() || is_bound_by_inner_call(program, child, name, tokens)
    })
}

/// Returns the variables of the function that contains the macro call `id`.
pub(super) fn variables_around(program: &ResolvedProgram<'_>, id: NodeId) -> Variables {
    let tokens = program.function_around(id).map(|function| program.nodes[function].item().tokens);
    Variables::of(tokens.unwrap_or_default(), &|_| true)
}

/// Returns the calling function's variables, if the macro is defined inside that function. Only bindings after the
/// definition count as bound, since the macro already sees the earlier ones.
fn variables_since_definition(program: &ResolvedProgram<'_>, id: NodeId) -> Option<Variables> {
    let (tokens, later) = tokens_since_definition(program, id)?;
    Some(Variables::of(tokens, &|_| true).with_bindings_of(Variables::of(tokens, &|token| later.contains(&token.id))))
}

/// If the macro is defined inside the function that calls it, returns that function's tokens and the ids of the tokens
/// after the definition.
fn tokens_since_definition<'p>(
    program: &'p ResolvedProgram<'_>,
    id: NodeId,
) -> Option<(&'p [Token], FxHashSet<TokenId>)> {
    let (definition, _) = program.macros_in(&program.nodes[id].call()?.callee).next()?;
    let function = program.function_around(id).filter(|&own| program.function_around(definition) == Some(own))?;
    let (tokens, definition) = (program.nodes[function].item().tokens, program.nodes[definition].item().tokens.ids());
    let (mut later, mut has_started) = (FxHashSet::default(), false);
    tokens.walk(&mut |token| {
        has_started |= definition.contains(&token.id);
        if has_started && !definition.contains(&token.id) {
            later.insert(token.id);
        }
    });
    Some((tokens, later))
}

fn input_ids(node: &Node) -> FxHashSet<TokenId> {
    node.call().map(|call| call.input.inner().ids()).unwrap_or_default()
}

/// Whether a macro call mainly wraps the items in its input: it passes their tokens through, and adds no more tokens
/// than it passes. A second copy of an input token counts as added.
fn only_wraps_items(program: &ResolvedProgram<'_>, id: NodeId) -> bool {
    let node = &program.nodes[id];
    if !node.makes_items() || !node.item().tokens.any_deep(|token| is_item_keyword(token.text)) {
        return false;
    }
    let input = input_ids(node);
    let is_input_keyword = |token: &Token| is_item_keyword(token.text) && input.contains(&token.id);
    let (mut passed, mut added, mut pending) = (FxHashSet::default(), 0, vec![id]);
    let mut has_removed = false;
    while let Some(next) = pending.pop() {
        let produced = &program.nodes[next];
        if let Some(call) = produced.followed_call() {
            has_removed |= call.decisions.removed.iter().any(|tokens| tokens.any_deep(is_input_keyword));
            pending.extend(&produced.children);
            continue;
        }
        produced.item().tokens.walk(&mut |token| {
            let is_passed = input.contains(&token.id) && passed.insert(token.id);
            added += usize::from(!is_passed);
        });
    }
    added <= passed.len() && (has_removed || !passed.is_empty())
}

/// Whether this node is or contains a macro call with an invisible group in its input. Plain text cannot express that
/// group, so the call cannot stay a call.
fn forwards_invisible_group(program: &ResolvedProgram<'_>, id: NodeId) -> bool {
    match program.nodes[id].followed_call() {
        Some(call) => call.input.inner().any_deep(|token| matches!(token.kind, TokenKind::Opaque(_))),
        None => program.nodes[id].children.iter().any(|&child| forwards_invisible_group(program, child)),
    }
}

/// Whether a `stringify!` in this node gets tokens that a macro assembled. rustc spaces such tokens by rules of its
/// own, which change between versions, so writing out the call could change the string.
fn stringifies_pieces(program: &ResolvedProgram<'_>, id: NodeId) -> bool {
    let node = &program.nodes[id];
    match node.call().filter(|_| program.standard_macro(id) == Some("stringify")) {
        Some(call) => dissolve(call.input.inner()).size() > 1 && !call.input.inner().is_as_written(),
        None => node.children.iter().any(|&child| stringifies_pieces(program, child)),
    }
}
