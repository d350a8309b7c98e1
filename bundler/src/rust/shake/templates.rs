//! Finds the items that can be cut out of a macro's rules. An item in an expansion is traced back to the rule's text by
//! the token id of its keyword.

use rustc_hash::{FxHashMap, FxHashSet};

use super::Liveness;
use crate::rust::compiler::graph::CrateOwner;
use crate::rust::context::TokenId;
use crate::rust::expand::resolve::{Call, NodeId, NodeKind, ResolvedProgram};
use crate::rust::syntax::edit::Edits;
use crate::rust::syntax::item::{Item, ItemKind, is_item_keyword};
use crate::rust::syntax::lex::code;
use crate::rust::syntax::macro_rules::MacroRule;
use crate::rust::syntax::token::{Fragment, Token, TokenKind, TokenSlice};

#[derive(Default)]
pub struct Templates(FxHashMap<TokenId, TemplateItem>);

/// The extent of one item in the right-hand side of a macro rule.
struct TemplateItem {
    /// The item's first token, counting its attributes.
    first: TokenId,
    /// The two tokens that may end the item: the next braces and the next semicolon in the same token list.
    ends: [Option<TokenId>; 2],
}

impl Templates {
    pub fn index(program: &ResolvedProgram<'_>) -> Self {
        let mut templates = Self::default();
        for node in program.nodes.values().filter(|node| node.expansion.is_none()) {
            if let NodeKind::Macro(rules) = &node.what {
                for rule in rules.each() {
                    templates.add(rule.transcriber.inner(), rule);
                }
            }
        }
        templates
    }

    /// Indexes the items in a rule's right-hand side. The input of nested macro calls is skipped, since removing part
    /// of it could change which rule matches.
    fn add(&mut self, tokens: &[Token], rule: &MacroRule) {
        for (index, token) in tokens.iter().enumerate() {
            let is_anchor = is_item_keyword(token.text) || token.text == "!";
            if is_anchor && let Some(start) = start_of_item(tokens, index, rule) {
                let next = |text: &str| tokens[index..].iter().find(|token| token.text == text).map(|token| token.id);
                self.0.insert(token.id, TemplateItem { first: tokens[start].id, ends: [next("{"), next(";")] });
            }
            if tokens.contains_code(index) {
                self.add(token.inner(), rule);
            }
        }
    }

    /// Returns the first and last token to cut from a macro's rule, if `item` is written there as one whole piece.
    pub fn extent(&self, item: Item<'_>) -> Option<(TokenId, TokenId)> {
        let written = self.0.get(&item.tokens[item.anchor].id).filter(|_| item.kind != ItemKind::ExternBlock)?;
        written.ends.contains(&Some(item.last().id)).then_some((written.first, item.last().id))
    }
}

/// Removes the rules of library macros that no call uses. A rule that some call might still match keeps its matcher,
/// with `compile_error!` as its body, so that a wrong guess gives an error and not another rule's code. If the bundle
/// will be proven the same program, that precaution is skipped.
pub fn remove_unused_rules(program: &ResolvedProgram<'_>, live: &Liveness, edits: &mut Edits) {
    let mut calls: FxHashMap<NodeId, Vec<&Call>> = FxHashMap::default();
    for call in live.nodes(program).filter_map(|(_, node)| node.call()) {
        for (definition, _) in program.macros_in(&call.callee) {
            calls.entry(definition).or_default().push(call);
        }
    }
    for (id, node) in live
        .nodes(program)
        .filter(|(_, node)| node.expansion.is_none() && program.graph.crates[node.krate].owner != CrateOwner::Solution)
    {
        let (NodeKind::Macro(rules), Some(calls)) = (&node.what, calls.get(&id)) else { continue };
        let used: FxHashSet<TokenId> = calls.iter().flat_map(|call| call.rules_used.iter().copied()).collect();
        let last_used = rules.each().iter().rposition(|rule| used.contains(&rule.transcriber.id));
        let Some(last_used) = last_used.filter(|_| calls.iter().all(|call| call.is_followed)) else { continue };
        let texts = node.item().tokens[node.item().anchor + 2].inner().split_inclusive(|token| token.text == ";");
        for (index, (rule, text)) in rules.each().iter().zip(texts).enumerate() {
            let Token { id: body, at, .. } = rule.transcriber;
            let is_out_of_reach = index > last_used || calls.iter().all(|call| rule.surely_rejects(call.input.inner()));
            if is_out_of_reach || (live.will_be_proven && !used.contains(&body)) {
                edits.remove(text[0].id, text[text.len() - 1].id);
            } else if !used.contains(&body) {
                edits.replace(body, body, code("{ compile_error!{} }", at));
            }
        }
    }
}

/// Finds where an item in a macro's rule starts, by walking back from its keyword over qualifiers and attributes.
/// Returns `None` if the start is uncertain.
fn start_of_item(tokens: &[Token], keyword: usize, rule: &MacroRule) -> Option<usize> {
    let is_qualifier = |text: &str| matches!(text, "pub" | "const" | "async" | "unsafe" | "extern" | "default");
    let is_call = tokens[keyword].text == "!";
    let mut start = keyword;
    while let Some(previous) = start.checked_sub(1).map(|index| &tokens[index]) {
        let earlier = |count: usize| tokens.text(start.wrapping_sub(count));
        let is_variable = earlier(2) == "$" && previous.kind == TokenKind::Ident;
        start -= match previous.text {
            ";" | "{" => break,
            "[" if earlier(2) == "!" => break,
            "[" if earlier(2) == "#" => 2,
            "(" if earlier(2) == "pub" => 2,
            "*" | "+" | "?" if earlier(2) == "(" && earlier(3) == "$" => match tokens[start - 2].inner() {
                [.., last] if matches!(last.text, ";" | "{") => break,
                [hash, brackets] if (hash.text, brackets.text) == ("#", "[") => 3,
                [dollar, name] if dollar.text == "$" && rule.fragment_of(name.name()) == Some(Fragment::Item) => break,
                _ => return None,
            },
            _ if is_variable => match rule.fragment_of(previous.name())? {
                Fragment::Item => break,
                Fragment::Vis => 2,
                Fragment::Ident | Fragment::Path if is_call && start == keyword => 2,
                _ => return None,
            },
            text if is_qualifier(text) || (previous.kind == TokenKind::Literal && earlier(2) == "extern") => 1,
            text if is_call && (previous.is_segment() || text == "::") => 1,
            _ => return None,
        };
    }
    Some(start)
}
