//! Writes out a `macro_rules!` call. Calls stay as written unless one text cannot serve them.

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
            What::Export(_) if node.expansion.is_some() && node.krate != crate::rust::graph::BINARY => {
                require(program, id, "exports a macro", repairs)?
            }
            What::Call(call)
                if call.is_followed && node.expansion.is_none_or(|outer| program.written_call(outer).is_none()) =>
            {
                // An expansion that was written out may hand invisible groups on, and text cannot hold them.
                if hands_on_opaque(program, id) {
                    require(program, id, "is part of a macro that was written out", repairs)?;
                } else if program.graph.crates[node.krate].owner != Owner::Solution && only_wraps_items(program, id) {
                    // What is in a macro's input cannot be removed.
                    if_possible(program, id, repairs);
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
    let has_item = |token: &Token| {
        matches!(token.text, "fn" | "impl" | "mod" | "struct" | "enum" | "trait" | "use" | "const" | "type")
    };
    if !makes_items(node) || !node.item().tokens.any_deep(has_item) {
        return false;
    }
    let input = input_ids(node);
    let (mut passed, mut added, mut pending) = (FxHashSet::default(), 0, vec![id]);
    let mut has_removed = false;
    while let Some(next) = pending.pop() {
        match program.nodes[next].call().filter(|call| call.is_followed) {
            Some(call) => {
                has_removed |= call
                    .decisions
                    .removed
                    .iter()
                    .any(|tokens| tokens.any_deep(|token| has_item(token) && input.contains(&token.id)));
                pending.extend(&program.nodes[next].children);
            }
            None => program.nodes[next]
                .item()
                .tokens
                .walk(&mut |token| added += usize::from(!(input.contains(&token.id) && passed.insert(token.id)))),
        }
    }
    added <= passed.len() && (has_removed || !passed.is_empty())
}

/// The expansion of a call that has only one.
pub fn expansion(program: &Program<'_>, id: NodeId) -> Option<Vec<Token>> {
    let call = program.nodes[id].call()?;
    match program.macros_in(&call.callee).collect::<Vec<_>>()[..] {
        [(_, rules)] => rules.expand(call.input.inner()).map(|(_, tokens)| dissolve(&tokens)),
        _ => None,
    }
}

/// Writes out the call in the source that `cause` came from. `reason` completes "because it ...".
pub fn require(program: &Program<'_>, cause: NodeId, reason: &str, repairs: &mut Repairs) -> Result<()> {
    let id = program.written_call(cause).unwrap_or(cause);
    let node = &program.nodes[id];
    let refusal = |why: &str| -> Diagnostic {
        let name = node.call().and_then(|call| call.path.segments.last()).map_or(node.name, Token::name);
        fault!("cannot bundle this use of `{name}`")
            .at(node.at().place())
            .note(format!("it has to be written out, because it {reason}; but {why}"))
    };
    if repairs.of(node.krate).replaces(node.item().tokens[0].id) {
        return Ok(());
    }
    if let Some(items) = makes_items(node).then(|| all_items(program, id)).flatten() {
        replace_call(node, items.renumbered(), repairs);
        return Ok(());
    }
    let tokens = expansion(program, id)
        .ok_or_else(|| refusal("its expansion is not known here").help("write the code without the macro"))?;
    let input = input_ids(node);
    if let Some(name) = hygiene::clash(&tokens, &|token| !input.contains(&token.id), function_around(program, id)) {
        return Err(refusal(&format!("only hygiene keeps its `{name}` apart from the caller's"))
            .help(format!("rename one `{name}`")));
    }
    replace_with_expansion(node, tokens.renumbered(), repairs);
    Ok(())
}

/// An expansion that is an expression stays one, whatever stands around the call.
pub fn replace_with_expansion(node: &Node, tokens: Vec<Token>, repairs: &mut Repairs) {
    let is_value = match node.call().map(|call| call.position) {
        Some(Position::Statement) => grammar::expr(&tokens) == Some(tokens.len()) && Item::parse(&tokens).is_none(),
        position => position == Some(Position::Expression),
    };
    replace_call(node, if is_value { vec![Token::opaque(Fragment::Expr, tokens, node.at())] } else { tokens }, repairs);
}

/// Writes out a call that makes items, through every level, where that is safe. It is only a matter of size.
pub fn if_possible(program: &Program<'_>, id: NodeId, repairs: &mut Repairs) {
    if let Some(items) = all_items(program, id) {
        replace_call(&program.nodes[id], items.renumbered(), repairs);
    }
}

fn all_items(program: &Program<'_>, id: NodeId) -> Option<Vec<Token>> {
    let (node, tokens) = (&program.nodes[id], expansion(program, id)?);
    let input = input_ids(node);
    let is_plain = Item::parse_all(&tokens).is_some()
        && hygiene::clash(&tokens, &|token| !input.contains(&token.id), &[]).is_none();
    let mut items = Vec::new();
    for &child in is_plain.then_some(&node.children)? {
        let made = &program.nodes[child];
        if made.call().is_some_and(|call| call.is_followed) {
            items.extend(under_conditions(made, &all_items(program, child)?));
        } else {
            (!hands_on_opaque(program, child)).then_some(())?;
            items.extend_from_slice(made.item().tokens);
            items.extend(needs_semicolon(made.item()).then(|| Token::new(Kind::Punct, ";", made.at())));
        }
    }
    Some(items)
}

/// Whether a call in this node has an invisible group in its input, and so could not stay a call in plain text.
fn hands_on_opaque(program: &Program<'_>, id: NodeId) -> bool {
    match program.nodes[id].call().filter(|call| call.is_followed) {
        Some(call) => call.input.inner().any_deep(|token| matches!(token.kind, Kind::Opaque(_))),
        None => program.nodes[id].children.iter().any(|&child| hands_on_opaque(program, child)),
    }
}

/// The last call of an expansion may borrow its semicolon from the outer call.
fn needs_semicolon(item: Item<'_>) -> bool {
    item.kind == ItemKind::MacroCall && !matches!(item.last().text, ";" | "{")
}

/// The tokens of the function or constant whose variables a node can see.
pub fn function_around<'p>(program: &'p Program<'_>, id: NodeId) -> &'p [Token] {
    let outer = program.ancestry(id).skip(1).map(|node| &program.nodes[node]).find(|node| node.call().is_none());
    outer.filter(|node| matches!(node.what, What::Value | What::Member)).map_or(&[], |node| node.item().tokens)
}

/// Puts `tokens` in place of a call.
pub fn replace_call(node: &Node, tokens: Vec<Token>, repairs: &mut Repairs) {
    let (call, mut replacement) = (node.item(), under_conditions(node, &tokens));
    if node.call().is_some()
        && !makes_items(node)
        && call.last().text == ";"
        && replacement.last().is_some_and(|last| last.text != ";")
    {
        replacement.push(call.last().clone());
    }
    repairs.of(node.krate).replace(call.tokens[0].id, call.last().id, replacement);
}

pub fn makes_items(node: &Node) -> bool {
    node.call().is_some_and(|call| matches!(call.position, Position::Item | Position::Member))
}

/// `tokens`, with the conditions of the call `node` on each item or statement.
pub fn under_conditions(node: &Node, mut tokens: &[Token]) -> Vec<Token> {
    let conditions: Vec<Token> =
        node.item().attributes().filter(|attribute| attribute.name() == "cfg").flat_map(|a| a.0.to_vec()).collect();
    let mut conditional = Vec::new();
    while !tokens.is_empty() {
        let item = Item::parse(tokens);
        let length = item.map(|item| item.tokens.len()).or_else(|| grammar::statement(tokens)).unwrap_or(tokens.len());
        let length = length + usize::from(tokens.text(length) == ";");
        conditional.extend(conditions.renumbered());
        conditional.extend_from_slice(&tokens[..length]);
        conditional.extend(
            ((makes_items(node) || node.call().is_none()) && item.is_some_and(needs_semicolon))
                .then(|| Token::new(Kind::Punct, ";", node.at())),
        );
        tokens = &tokens[length..];
    }
    conditional
}
