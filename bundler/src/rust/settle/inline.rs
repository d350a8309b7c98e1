//! Writes out a `macro_rules!` call, one level at a time. Calls stay as written unless one text cannot serve them.

use rustc_hash::FxHashSet;

use super::{Repairs, hygiene};
use crate::diagnostic::{Diagnostic, Result, fault};
use crate::rust::graph::Owner;
use crate::rust::resolve::{Node, NodeId, Position, Program, What};
use crate::rust::syntax::grammar;
use crate::rust::syntax::item::{Item, ItemKind};
use crate::rust::syntax::macro_rules::dissolve;
use crate::rust::syntax::token::{Fragment, Kind, Token, TokenId, TokenSlice};

pub fn where_needed(program: &Program<'_>, repairs: &mut Repairs) -> Result<()> {
    for (id, node) in program.nodes.iter().enumerate() {
        match &node.what {
            What::Module(_) if node.item().body().is_none() => require(program, id, "declares a module file", repairs)?,
            // The compiler does not let a path name an exported macro that a macro defined.
            What::Export(_) if node.expansion.is_some() && node.krate != crate::rust::graph::BINARY => require(program, id, "exports a macro", repairs)?,
            What::Call(call) if call.is_followed && node.expansion.is_none_or(|outer| program.written_call(outer).is_none()) => {
                // An expansion that was written out may hand invisible groups on, and text cannot hold them.
                if call.input.inner().any_deep(|token| matches!(token.kind, Kind::Opaque(_))) {
                    require(program, id, "is part of a macro that was written out", repairs)?;
                } else if program.graph.crates[node.krate].owner != Owner::Solution && only_wraps_items(program, id) {
                    // Only a matter of size: what is in a macro's input cannot be removed.
                    let _ = require(program, id, "", repairs);
                }
            }
            _ => {}
        }
    }
    Ok(())
}

fn input_ids(node: &Node) -> FxHashSet<TokenId> {
    let mut ids = FxHashSet::default();
    node.call().iter().for_each(|call| call.input.inner().walk(&mut |token| ids.extend([token.id])));
    ids
}

/// Whether the call passes on items from its input, each once, and adds less than it was given.
fn only_wraps_items(program: &Program<'_>, id: NodeId) -> bool {
    let node = &program.nodes[id];
    let has_item = |token: &Token| matches!(token.text, "fn" | "impl" | "mod" | "struct" | "enum" | "trait" | "use" | "const" | "type");
    if !node.call().is_some_and(|call| matches!(call.position, Position::Item | Position::Member) && call.input.inner().any_deep(has_item)) {
        return false;
    }
    let input = input_ids(node);
    let (mut passed, mut added, mut pending) = (FxHashSet::default(), 0, vec![id]);
    let mut has_removed = false;
    while let Some(next) = pending.pop() {
        match program.nodes[next].call().filter(|call| call.is_followed) {
            Some(call) => {
                has_removed |= call.decisions.removed.iter().any(|tokens| tokens.any_deep(|token| has_item(token) && input.contains(&token.id)));
                pending.extend(&program.nodes[next].children);
            }
            None => program.nodes[next].item().tokens.walk(&mut |token| added += usize::from(!(input.contains(&token.id) && passed.insert(token.id)))),
        }
    }
    added <= passed.len() && (has_removed || !passed.is_empty())
}

/// The expansion of a call that has only one.
pub fn expansion(program: &Program<'_>, id: NodeId) -> Option<Vec<Token>> {
    let call = program.nodes[id].call()?;
    match program.macros_in(&call.callee).collect::<Vec<_>>()[..] {
        [(_, rules)] => rules.expand(call.input.inner()).map(|tokens| dissolve(&tokens)),
        _ => None,
    }
}

/// Writes out the call in the source that `cause` came from. `reason` completes "because it ...".
pub fn require(program: &Program<'_>, cause: NodeId, reason: &str, repairs: &mut Repairs) -> Result<()> {
    let id = program.written_call(cause).unwrap_or(cause);
    let node = &program.nodes[id];
    let refusal = |why: &str| -> Diagnostic {
        let name = node.call().and_then(|call| call.path.segments.last()).map_or(node.name, Token::name);
        fault!("cannot bundle this use of `{name}`").at(node.at().place()).note(format!("it has to be written out, because it {reason}; but {why}"))
    };
    if repairs.of(node.krate).replaces(node.item().tokens[0].id) {
        return Ok(());
    }
    let tokens = expansion(program, id).ok_or_else(|| refusal("its expansion is not known here").help("write the code without the macro"))?;
    let input = input_ids(node);
    if let Some(name) = hygiene::clash(&tokens, &|token| !input.contains(&token.id), function_around(program, id)) {
        return Err(refusal(&format!("only hygiene keeps its `{name}` apart from the caller's")).help(format!("rename one `{name}`")));
    }
    let is_value = match node.call().map(|call| call.position) {
        Some(Position::Statement) => grammar::expr(&tokens) == Some(tokens.len()) && Item::parse(&tokens).is_none(),
        position => position == Some(Position::Expression),
    };
    let tokens = tokens.renumbered();
    replace_call(node, if is_value { vec![Token::opaque(Fragment::Expr, tokens, node.at())] } else { tokens }, repairs);
    Ok(())
}

/// The tokens of the function or constant whose variables a node can see.
pub fn function_around<'p>(program: &'p Program<'_>, id: NodeId) -> &'p [Token] {
    let outer = program.ancestry(id).skip(1).map(|node| &program.nodes[node]).find(|node| node.call().is_none());
    outer.filter(|node| matches!(node.what, What::Value | What::Member)).map_or(&[], |node| node.item().tokens)
}

/// Puts `tokens` in place of a call. The call's conditions go on to all that replaces it.
pub fn replace_call(node: &Node, tokens: Vec<Token>, repairs: &mut Repairs) {
    let call = node.item();
    let conditions: Vec<Token> = call.attributes().filter(|attribute| attribute.name() == "cfg").flat_map(|a| a.0.to_vec()).collect();
    let is_items = node.call().is_some_and(|call| matches!(call.position, Position::Item | Position::Member));
    let mut replacement = Vec::new();
    let mut rest = &tokens[..];
    while !rest.is_empty() {
        let item = Item::parse(rest);
        let length = item.map(|item| item.tokens.len()).or_else(|| grammar::statement(rest)).unwrap_or(rest.len());
        let length = length + usize::from(rest.text(length) == ";");
        replacement.extend(conditions.renumbered());
        replacement.extend_from_slice(&rest[..length]);
        // The last call of an expansion may borrow its semicolon from the outer call.
        if is_items && item.is_some_and(|item| item.kind == ItemKind::MacroCall && !matches!(item.last().text, ";" | "{")) {
            replacement.push(Token::new(Kind::Punct, ";", node.at()));
        }
        rest = &rest[length..];
    }
    if !is_items && call.last().text == ";" && replacement.last().is_some_and(|last| last.text != ";") {
        replacement.push(call.last().clone());
    }
    repairs.of(node.krate).replace(call.tokens[0].id, call.last().id, replacement);
}
