//! Finds the code in a bundle that `cfg` conditions disable on the judge.

use rustc_hash::FxHashSet;

use crate::rust::context::TokenId;
use crate::rust::expand::resolve::{NodeId, ResolvedProgram};
use crate::rust::syntax::attribute::Attribute;
use crate::rust::syntax::token::{Token, TokenSlice};
use crate::rust::syntax::{attributed, grammar};

pub struct Inactive<'a> {
    program: &'a ResolvedProgram<'a>,
    tokens: FxHashSet<TokenId>,
}

impl<'a> Inactive<'a> {
    /// Collects the code under each `#[cfg(..)]` and `if cfg!(..)` for whose condition `is_off` returns true.
    pub fn of(program: &'a ResolvedProgram<'a>, is_off: impl Fn(&[Token]) -> bool) -> Self {
        let mut tokens = FxHashSet::default();
        // Only crate roots and the direct output of macro calls are walked, since any other node's tokens are among its
        // parent's.
        for node in program.nodes.values().filter(|node| node.parent.is_none() || node.parent == node.expansion) {
            node.item().tokens.walk_lists(&mut |list| {
                for index in 0..list.len() {
                    if let Some((_, code)) = conditional(&list[index..]).filter(|(condition, _)| is_off(condition)) {
                        tokens.extend(code.ids());
                    }
                }
            });
        }
        Self { program, tokens }
    }

    pub fn has_token(&self, token: &Token) -> bool {
        self.tokens.contains(&token.id)
    }

    pub fn has_node(&self, id: NodeId) -> bool {
        self.program.ancestry(id).any(|node| self.has_token(self.program.nodes[node].anchor()))
    }
}

/// If `list` starts with `#[cfg(..)]` or `if cfg!(..)`, returns the condition and the code under it.
fn conditional(list: &[Token]) -> Option<(&[Token], &[Token])> {
    if [0, 1, 2, 3, 4].map(|index| list.text(index)) == ["if", "cfg", "!", "(", "{"] {
        return Some((list[3].inner(), &list[4..5]));
    }
    let attribute = Attribute::parse(list).filter(|attribute| attribute.name() == "cfg")?;
    let rest = &list[attribute.0.len()..];
    let rest = &rest[grammar::attributes(rest)..];
    let length = attributed::length(rest).filter(|_| !attribute.is_inner()).unwrap_or(rest.len());
    Some((attribute.arguments(), &rest[..length]))
}
