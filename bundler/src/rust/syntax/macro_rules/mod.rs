//! Expands `macro_rules!` calls, so that the bundler can learn what they define and use. Each token of an expansion
//! keeps the id of the source token that it was copied from.

mod fragment;
mod matcher;
#[cfg(test)]
mod tests;
mod transcriber;

pub use transcriber::{dissolve, needs_parentheses};

use std::borrow::Cow;

use super::token::{Fragment, Token, TokenKind, TokenSlice};
use crate::host::toolchain::Edition;
use crate::rust::context::{Name, TokenId, TokenOrigin};
use matcher::{Matcher, ends_type_at_angle, split_closing_angles};
use transcriber::Transcriber;

/// The limit on the number of tokens that one macro call may expand to.
pub const MAX_EXPANSION_TOKENS: usize = 1_500_000;

pub struct MacroExpansion {
    /// The id of the braces around the right-hand side of the rule that matched.
    pub rule: TokenId,
    pub tokens: Vec<Token>,
    /// The number of tokens that expanding created, not counting the contents of groups shared with the call's input.
    /// If it exceeds `MAX_EXPANSION_TOKENS`, `tokens` is incomplete.
    pub tokens_created: usize,
}

pub struct Rules(Vec<MacroRule>);

pub struct MacroRule {
    matcher: Vec<RulePiece>,
    /// The rule's right-hand side, as a group with its delimiters.
    pub transcriber: Token,
    template: Vec<RulePiece>,
}

#[derive(Clone, Copy, PartialEq)]
enum RuleSide {
    Matcher,
    Transcriber,
}

enum RulePiece {
    Token(Token),
    Group(Token, Vec<RulePiece>),
    /// A metavariable: `$name` in a transcriber, or `$name:fragment` in a matcher.
    Variable {
        dollar: Token,
        name: Token,
        fragment: Option<Fragment>,
    },
    Repetition {
        body: Vec<RulePiece>,
        separator: Option<Token>,
        operator: Name,
        variables: Vec<Name>,
    },
}

/// The input that one metavariable matched.
#[derive(Clone)]
enum MacroCapture<'t> {
    One(&'t [Token], Fragment),
    /// One token matched by `$($t:tt)*`. That repetition takes any number of tokens, so this one may later be rewritten
    /// as several.
    Passed(&'t Token),
    Many(Vec<MacroCapture<'t>>),
}

type MacroCaptures<'t> = Vec<(Name, MacroCapture<'t>)>;

/// Counts the tokens of the macro repetition at the start of `tokens`, such as `$(..),*`, if there is one.
pub fn repetition_length(tokens: &[Token]) -> Option<usize> {
    let is_operator = |index| matches!(tokens.text(index), "*" | "+" | "?");
    if tokens.text(0) != "$" || tokens.text(1) != "(" {
        return None;
    }
    [2, 3].into_iter().find(|&index| is_operator(index)).map(|index| index + 1)
}

impl Rules {
    pub fn parse(tokens: &[Token]) -> Self {
        let rules = tokens.split(|token| token.text == ";").filter_map(|rule| match rule {
            [matcher, _arrow, transcriber] => Some(MacroRule {
                matcher: pieces(matcher.inner(), RuleSide::Matcher),
                template: pieces(transcriber.inner(), RuleSide::Transcriber),
                transcriber: transcriber.clone(),
            }),
            _ => None,
        });
        Self(rules.collect())
    }

    pub fn each(&self) -> &[MacroRule] {
        &self.0
    }

    fn matching<'t>(&self, input: &'t [Token], matcher: Matcher) -> Option<(&MacroRule, MacroCaptures<'t>)> {
        self.0.iter().find_map(|rule| Some((rule, matcher.captures(&rule.matcher, input)?)))
    }

    fn prepared<'t>(&self, input: &'t [Token]) -> Cow<'t, [Token]> {
        if self.0.iter().any(|rule| ends_type_at_angle(&rule.matcher)) {
            split_closing_angles(input).into()
        } else {
            input.into()
        }
    }

    /// Whether a call with this input would match a different rule if the macro's definition were of the older
    /// `edition`.
    pub fn picks_another_rule_in(&self, edition: Edition, input: &[Token]) -> bool {
        let input = self.prepared(input);
        let picked = |newest| self.matching(&input, Matcher { newest }).map(|(rule, _)| rule.transcriber.id);
        picked(edition) != picked(Edition::E2024)
    }

    /// Expands a call by the first rule that matches. Returns `None` if no rule matches, or if this expander cannot
    /// handle the call. `call_site` is the source position of the outermost call.
    pub fn expand(&self, input: &[Token], call_site: TokenOrigin) -> Option<MacroExpansion> {
        let input = self.prepared(input);
        let (rule, captures) = self.matching(&input, Matcher { newest: Edition::E2024 })?;
        let captures: Vec<_> = captures.iter().map(|(name, capture)| (*name, capture)).collect();
        let (mut transcriber, mut tokens) = (Transcriber { call_site, tokens_created: 0 }, Vec::new());
        transcriber.fill(&rule.template, &captures, &mut tokens)?;
        Some(MacroExpansion { rule: rule.transcriber.id, tokens, tokens_created: transcriber.tokens_created })
    }
}

impl MacroRule {
    /// Whether this rule certainly does not match `input`. Only the start of the matcher is compared, up to the first
    /// repetition or fragment that needs a parser.
    pub fn surely_rejects(&self, input: &[Token]) -> bool {
        fn rejects(pieces: &[RulePiece], input: &[Token]) -> bool {
            for (index, piece) in pieces.iter().enumerate() {
                let found = input.get(index);
                match piece {
                    // rustc may split an operator, as when a matcher's `>` takes half of a `>>`, so a prefix may match.
                    RulePiece::Token(token) if found.is_none_or(|found| !found.text.starts_with(token.text)) => {
                        return true;
                    }
                    RulePiece::Token(token) if input.text(index) == token.text => {}
                    RulePiece::Group(group, body)
                        if found.is_none_or(|found| found.text != group.text || rejects(body, found.inner())) =>
                    {
                        return true;
                    }
                    RulePiece::Group(..) => {}
                    RulePiece::Variable { fragment: Some(Fragment::Tt | Fragment::Ident), .. } if found.is_none() => {
                        return true;
                    }
                    RulePiece::Variable { fragment: Some(Fragment::Tt | Fragment::Ident), .. } => {}
                    _ => return false,
                }
            }
            input.len() > pieces.len()
        }
        rejects(&self.matcher, input)
    }

    /// Returns the fragment specifier that the rule's matcher declares for `$name`.
    pub fn fragment_of(&self, name: Name) -> Option<Fragment> {
        fn find(pieces: &[RulePiece], wanted: Name) -> Option<Fragment> {
            pieces.iter().find_map(|piece| match piece {
                RulePiece::Variable { name, fragment, .. } => fragment.filter(|_| name.name() == wanted),
                RulePiece::Group(_, body) | RulePiece::Repetition { body, .. } => find(body, wanted),
                RulePiece::Token(_) => None,
            })
        }
        find(&self.matcher, name)
    }
}

fn pieces(mut tokens: &[Token], side: RuleSide) -> Vec<RulePiece> {
    let mut parsed = Vec::new();
    while let Some(first) = tokens.first() {
        let mut length = 1;
        parsed.push(if let Some(whole) = repetition_length(tokens) {
            length = whole;
            let mut variables = Vec::new();
            tokens[1].inner().walk_lists(&mut |list| {
                variables.extend(
                    list.windows(2)
                        .filter(|pair| pair[0].text == "$" && pair[1].kind == TokenKind::Ident)
                        .map(|pair| pair[1].name()),
                );
            });
            variables.sort_unstable();
            variables.dedup();
            let separator = (whole == 4).then(|| tokens[2].clone());
            RulePiece::Repetition {
                body: pieces(tokens[1].inner(), side),
                separator,
                operator: tokens.text(whole - 1),
                variables,
            }
        } else if first.text == "$" && tokens.get(1).is_some_and(|name| name.kind == TokenKind::Ident) {
            let fragment =
                fragment::named(tokens.text(3)).filter(|_| side == RuleSide::Matcher && tokens.text(2) == ":");
            length = if fragment.is_some() { 4 } else { 2 };
            RulePiece::Variable { dollar: first.clone(), name: tokens[1].clone(), fragment }
        } else if first.kind == TokenKind::Group {
            RulePiece::Group(first.clone(), pieces(first.inner(), side))
        } else {
            RulePiece::Token(first.clone())
        });
        tokens = &tokens[length..];
    }
    parsed
}
