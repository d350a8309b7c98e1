//! Expands `macro_rules!` calls, to learn what they define and use. Expansions keep the ids of their tokens.

mod matcher;
mod transcriber;

pub use transcriber::dissolve;

use super::token::{Fragment, Kind, Token, TokenSlice};
use crate::rust::context::{Name, TokenId};
use matcher::{ends_type_at_angle, split_closing_angles};
use transcriber::transcribe;

pub struct Rules(Vec<Rule>);

pub struct Rule {
    matcher: Vec<Piece>,
    /// The braces and what is in them.
    pub transcriber: Token,
    template: Vec<Piece>,
}

#[derive(Clone, Copy, PartialEq)]
enum Side {
    Matcher,
    Transcriber,
}

enum Piece {
    Token(Token),
    Group(Token, Vec<Piece>),
    /// `$name` in a transcriber, or `$name:fragment` in a matcher.
    Variable {
        dollar: Token,
        name: Token,
        fragment: Option<Fragment>,
    },
    Repetition {
        body: Vec<Piece>,
        separator: Option<Token>,
        operator: Name,
        variables: Vec<Name>,
    },
}

#[derive(Clone)]
enum Capture<'t> {
    One(&'t [Token], Fragment),
    /// A token of a `$($t:tt)*`, which takes any number of them.
    Passed(&'t Token),
    Many(Vec<Capture<'t>>),
}

type Captures<'t> = Vec<(Name, Capture<'t>)>;

/// The length of the `$(..) separator operator` at the start of `tokens`.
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
            [matcher, _arrow, transcriber] => Some(Rule {
                matcher: pieces(matcher.inner(), Side::Matcher),
                template: pieces(transcriber.inner(), Side::Transcriber),
                transcriber: transcriber.clone(),
            }),
            _ => None,
        });
        Self(rules.collect())
    }

    pub fn each(&self) -> &[Rule] {
        &self.0
    }

    fn matching<'t>(&self, input: &'t [Token]) -> Option<(&Rule, Captures<'t>)> {
        self.0.iter().find_map(|rule| Some((rule, matcher::captures(&rule.matcher, input)?)))
    }

    /// Whether an `expr` of the matching rule starts with a token that `test` picks.
    pub fn matches_as_expression(&self, input: &[Token], test: fn(&str) -> bool) -> bool {
        fn holds(capture: &Capture<'_>, test: fn(&str) -> bool) -> bool {
            match capture {
                Capture::One(tokens, fragment) => *fragment == Fragment::Expr && test(tokens.text(0)),
                Capture::Many(rounds) => rounds.iter().any(|round| holds(round, test)),
                Capture::Passed(_) => false,
            }
        }
        self.matching(input).is_some_and(|(_, captures)| captures.iter().any(|(_, capture)| holds(capture, test)))
    }

    /// The first rule that matches, by its transcriber, and its expansion. `None` also stands for what this expander
    /// cannot follow.
    pub fn expand(&self, input: &[Token]) -> Option<(TokenId, Vec<Token>)> {
        let split = self.0.iter().any(|rule| ends_type_at_angle(&rule.matcher)).then(|| split_closing_angles(input));
        let (rule, captures) = self.matching(split.as_deref().unwrap_or(input))?;
        let mut output = Vec::new();
        transcribe(
            &rule.template,
            &captures.iter().map(|(name, capture)| (*name, capture)).collect::<Vec<_>>(),
            &mut output,
        )?;
        Some((rule.transcriber.id, output))
    }
}

impl Rule {
    /// Whether `input` fails at a literal token, before any fragment that takes a parser to measure.
    pub fn surely_rejects(&self, input: &[Token]) -> bool {
        fn rejects(pieces: &[Piece], input: &[Token]) -> bool {
            for (index, piece) in pieces.iter().enumerate() {
                let found = input.get(index);
                match piece {
                    // The compiler may take an operator apart.
                    Piece::Token(token) if found.is_none_or(|found| !found.text.starts_with(token.text)) => {
                        return true;
                    }
                    Piece::Token(token) if input.text(index) == token.text => {}
                    Piece::Group(group, body)
                        if found.is_none_or(|found| found.text != group.text || rejects(body, found.inner())) =>
                    {
                        return true;
                    }
                    Piece::Group(..) => {}
                    Piece::Variable { fragment: Some(Fragment::Tt | Fragment::Ident), .. } if found.is_none() => {
                        return true;
                    }
                    Piece::Variable { fragment: Some(Fragment::Tt | Fragment::Ident), .. } => {}
                    _ => return false,
                }
            }
            input.len() > pieces.len()
        }
        rejects(&self.matcher, input)
    }

    /// What the matcher says `$name` is.
    pub fn fragment_of(&self, name: Name) -> Option<Fragment> {
        fn find(pieces: &[Piece], wanted: Name) -> Option<Fragment> {
            pieces.iter().find_map(|piece| match piece {
                Piece::Variable { name, fragment, .. } => fragment.filter(|_| name.name() == wanted),
                Piece::Group(_, body) | Piece::Repetition { body, .. } => find(body, wanted),
                Piece::Token(_) => None,
            })
        }
        find(&self.matcher, name)
    }
}

fn fragment_named(name: &str) -> Option<Fragment> {
    Some(match name {
        "block" => Fragment::Block,
        "expr" => Fragment::Expr,
        "expr_2021" => Fragment::Expr2021,
        "ident" => Fragment::Ident,
        "item" => Fragment::Item,
        "lifetime" => Fragment::Lifetime,
        "literal" => Fragment::Literal,
        "meta" => Fragment::Meta,
        "pat" => Fragment::Pat,
        "pat_param" => Fragment::PatParam,
        "path" => Fragment::Path,
        "stmt" => Fragment::Stmt,
        "tt" => Fragment::Tt,
        "ty" => Fragment::Ty,
        "vis" => Fragment::Vis,
        _ => return None,
    })
}

fn pieces(mut tokens: &[Token], side: Side) -> Vec<Piece> {
    let mut parsed = Vec::new();
    while let Some(first) = tokens.first() {
        let mut length = 1;
        parsed.push(if let Some(whole) = repetition_length(tokens) {
            length = whole;
            let mut variables = Vec::new();
            tokens[1].inner().walk_lists(&mut |list| {
                variables.extend(
                    list.windows(2)
                        .filter(|pair| pair[0].text == "$" && pair[1].kind == Kind::Ident)
                        .map(|pair| pair[1].name()),
                );
            });
            variables.sort_unstable();
            variables.dedup();
            let separator = (whole == 4).then(|| tokens[2].clone());
            Piece::Repetition {
                body: pieces(tokens[1].inner(), side),
                separator,
                operator: tokens.text(whole - 1),
                variables,
            }
        } else if first.text == "$" && tokens.get(1).is_some_and(|name| name.kind == Kind::Ident) {
            let fragment = fragment_named(tokens.text(3)).filter(|_| side == Side::Matcher && tokens.text(2) == ":");
            length = if fragment.is_some() { 4 } else { 2 };
            Piece::Variable { dollar: first.clone(), name: tokens[1].clone(), fragment }
        } else if first.kind == Kind::Group {
            Piece::Group(first.clone(), pieces(first.inner(), side))
        } else {
            Piece::Token(first.clone())
        });
        tokens = &tokens[length..];
    }
    parsed
}
