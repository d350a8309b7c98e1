//! Turns the invisible groups and `$crate` tokens that macro expansion left into plain tokens, and empties the doc
//! comments in macro input.

use rustc_hash::FxHashSet;

use super::names::BundleNames;
use crate::rust::context::TokenId;
use crate::rust::expand::load::strip::Strip;
use crate::rust::expand::resolve::{NodeKind, ResolvedProgram};
use crate::rust::shake::Liveness;
use crate::rust::syntax::attribute::Attribute;
use crate::rust::syntax::lex::code;
use crate::rust::syntax::macro_rules::needs_parentheses;
use crate::rust::syntax::token::{Fragment, Gap, Token, TokenKind, TokenSlice};

pub struct Finisher<'a> {
    program: &'a ResolvedProgram<'a>,
    names: &'a BundleNames,
    /// The tokens that reach `stringify!`, whose spacing therefore shows in the program's output.
    pub stringified: FxHashSet<TokenId>,
    /// Whether some macro has a matcher such as `#[doc = $text:expr]`, and so may count doc comments or depend on their
    /// text.
    matches_docs: bool,
}

impl<'a> Finisher<'a> {
    pub fn new(program: &'a ResolvedProgram<'a>, live: &Liveness, names: &'a BundleNames) -> Self {
        let is_matcher =
            |list: &[Token]| list.text(0) == "doc" && list.text(1) == "=" && list.iter().any(|token| token.text == ":");
        let mut matches_docs = false;
        for (_, node) in live.nodes(program).filter(|(_, node)| matches!(node.what, NodeKind::Macro(_))) {
            node.item().tokens.walk_lists(&mut |list| matches_docs |= is_matcher(list));
        }
        Self { program, names, stringified: program.stringified().map(|(_, token)| token.id).collect(), matches_docs }
    }

    pub fn finish(&self, group: &Token, strip: Strip) -> Vec<Token> {
        let tokens = group.inner();
        let mut plain: Vec<Token> = Vec::with_capacity(tokens.len());
        for (index, token) in tokens.iter().enumerate() {
            let start = plain.len();
            match token.kind {
                TokenKind::CrateRoot(krate) => plain.extend(code(&self.names.root(krate), token.at)),
                TokenKind::Opaque(fragment) => plain.extend(self.opened(fragment, group, index, strip)),
                TokenKind::Group if strip.docs && tokens.is_macro_input(index) && !self.matches_docs => {
                    plain.push(token.with_inner(self.with_blank_docs(&self.finish(token, strip))))
                }
                TokenKind::Group => plain.push(token.with_inner(self.finish(token, strip))),
                _ => plain.push(token.clone()),
            }
            if let Some(first) = plain.get_mut(start) {
                first.take_over_lead(token);
            }
        }
        plain
    }

    /// Returns the content of the invisible group at `index` of `group`, in parentheses if it would otherwise parse
    /// differently.
    fn opened(&self, fragment: Fragment, group: &Token, index: usize, strip: Strip) -> Vec<Token> {
        let (around, token) = (group.inner(), &group.inner()[index]);
        let inner = self.finish(token, strip);
        let is_first_argument =
            index == 0 && matches!(group.text, "(" | "[") && matches!(around.text(1), "" | "," | ";");
        // `stringify!` prints nothing for an invisible group, so parentheses would change its result.
        if is_first_argument
            || self.stringified.contains(&token.id)
            || !needs_parentheses(fragment, &inner, around, index)
        {
            return inner;
        }
        vec![Token::group("(", inner, token.at)]
    }

    /// Replaces each run of doc comments in a macro's input by one empty doc comment. The run is not simply removed,
    /// since the macro's matcher may require one.
    fn with_blank_docs(&self, tokens: &[Token]) -> Vec<Token> {
        let (mut kept, mut rest, mut follows_doc) = (Vec::new(), tokens, false);
        while let Some(token) = rest.first() {
            let doc = Attribute::parse(rest).filter(|attribute| self.is_unread_doc(*attribute));
            match doc {
                Some(_) if follows_doc => {}
                Some(doc) => kept.extend(
                    doc.with_content(code("doc = \"\"", token.at).into_iter().map(|t| t.with_gap(Gap::None)).collect()),
                ),
                None => kept.push(token.map_inner(|inner| self.with_blank_docs(inner))),
            }
            follows_doc = doc.is_some();
            rest = &rest[doc.map_or(1, |doc| doc.0.len())..];
        }
        kept
    }

    fn is_unread_doc(&self, attribute: Attribute<'_>) -> bool {
        let is_read = |text: &Token| self.program.uses_literal(text.id) || self.stringified.contains(&text.id);
        attribute.name() == "doc" && attribute.value().is_some() && !attribute.content().any_deep(is_read)
    }
}
