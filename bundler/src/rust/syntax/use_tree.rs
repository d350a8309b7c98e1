//! Parses paths, and flattens a `use` declaration such as `use a::{b, c::*};` into single imports.

use super::grammar;
use super::token::{Token, TokenSlice};
use crate::rust::context::{Name, TokenId};

/// A path as it is written, without generic arguments.
#[derive(Clone, Default)]
pub struct SimplePath {
    /// The id of the path's leading `::`, if it has one.
    pub global: Option<TokenId>,
    pub segments: Vec<Token>,
}

impl SimplePath {
    /// Builds a path from tokens that are only segments and `::` separators.
    pub fn of(tokens: &[Token]) -> Self {
        let global = tokens.first().filter(|first| first.text == "::").map(|first| first.id);
        Self { global, segments: tokens.iter().filter(|token| token.text != "::").cloned().collect() }
    }

    /// Parses the path at the start of `tokens`, stopping before any generic arguments.
    pub fn at_start_of(tokens: &[Token]) -> Self {
        Self::of(&tokens[..grammar::simple_path(tokens).unwrap_or(0)])
    }

    /// Returns every path in `tokens`, including those in nested groups.
    pub fn all_in(tokens: &[Token]) -> Vec<Self> {
        let mut paths = Vec::new();
        tokens.walk_lists(&mut |mut list| {
            while !list.is_empty() {
                let length = grammar::simple_path(list);
                paths.extend(length.map(|length| Self::of(&list[..length])));
                list = &list[length.unwrap_or(1)..];
            }
        });
        paths
    }

    /// Returns the name of the path's last segment, or `""` if the path is empty.
    pub fn last_name(&self) -> Name {
        self.segments.last().map_or("", Token::name)
    }

    /// Returns the path's only segment, if it has just one and no leading `::`.
    pub fn single(&self) -> Option<&Token> {
        self.segments.first().filter(|_| self.segments.len() == 1 && self.global.is_none())
    }
}

/// One leaf of a `use` tree, with its full path.
#[derive(Clone, Default)]
pub struct Import {
    pub path: SimplePath,
    pub is_glob: bool,
    /// Whether the import is written as in `use a::{self}`, which imports only the module or type named `a`.
    pub is_self: bool,
    pub rename: Option<Token>,
    /// The first and last token of each entry of a `{..}` list that contains this import, including the entry's comma.
    pub entries: Vec<(TokenId, TokenId)>,
}

impl Import {
    /// Returns the token whose name the import binds: its `as` name or its last segment. A glob has none.
    pub fn binding(&self) -> Option<&Token> {
        self.rename.as_ref().or(self.path.segments.last()).filter(|_| !self.is_glob)
    }
}

/// Lists the single imports of a `use` tree, which is the tokens between `use` and `;`.
pub fn imports(tree: &[Token]) -> Vec<Import> {
    let mut found = Vec::new();
    descend(tree, Import::default(), &mut found);
    found
}

fn descend(tree: &[Token], mut import: Import, found: &mut Vec<Import>) {
    for (index, token) in tree.iter().enumerate() {
        match token.text {
            "::" if index == 0 => import.path.global = Some(token.id),
            "::" | "," | "as" => {}
            "*" => import.is_glob = true,
            "{" => {
                for entry in token.inner().split_inclusive(|token| token.text == ",") {
                    let mut nested = import.clone();
                    nested.entries.push((entry[0].id, entry[entry.len() - 1].id));
                    descend(entry, nested, found);
                }
                return;
            }
            _ if tree.before(index) == "as" => import.rename = Some(token.clone()),
            "self" if !import.path.segments.is_empty() => import.is_self = true,
            _ => import.path.segments.push(token.clone()),
        }
    }
    found.push(import);
}
