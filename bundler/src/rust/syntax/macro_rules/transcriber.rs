//! Fills a rule's template with what its matcher captured.

use super::{Capture, Piece};
use crate::rust::context::Name;
use crate::rust::syntax::grammar;
use crate::rust::syntax::lex::template as filled;
use crate::rust::syntax::token::{Fragment, Kind, Token, TokenSlice};

pub(super) fn transcribe(template: &[Piece], captures: &[(Name, &Capture<'_>)], output: &mut Vec<Token>) -> Option<()> {
    let captured = |wanted: Name| captures.iter().rev().find(|(name, _)| *name == wanted).map(|(_, capture)| *capture);
    for piece in template {
        match piece {
            Piece::Token(token) => output.push(token.clone()),
            Piece::Group(group, body) => {
                let mut inner = Vec::new();
                transcribe(body, captures, &mut inner)?;
                output.push(group.with_inner(inner));
            }
            Piece::Variable { dollar, name, .. } => match captured(name.name()) {
                // It belongs to a macro that this one defines.
                None => output.extend([dollar.clone(), name.clone()]),
                Some(Capture::Passed(token)) => output.push((*token).clone()),
                Some(Capture::One(tokens, fragment)) => output.push(substitute(tokens, *fragment, dollar)),
                Some(Capture::Many(_)) => return None,
            },
            Piece::Repetition { body, separator, variables, .. } => {
                let repeating = variables.iter().filter_map(|&name| match captured(name) {
                    Some(Capture::Many(rounds)) => Some((name, rounds)),
                    _ => None,
                });
                let repeating: Vec<_> = repeating.collect();
                let mut inner = captures.to_vec();
                for round in 0..repeating.first()?.1.len() {
                    inner.truncate(captures.len());
                    for (name, rounds) in &repeating {
                        inner.push((name, rounds.get(round)?));
                    }
                    output.extend(separator.clone().filter(|_| round > 0));
                    transcribe(body, &inner, output)?;
                }
            }
        }
    }
    Some(())
}

fn substitute(tokens: &[Token], fragment: Fragment, dollar: &Token) -> Token {
    let fragment = if fragment == Fragment::Expr2021 { Fragment::Expr } else { fragment };
    let mut token = match (tokens, fragment) {
        ([only], Fragment::Ident | Fragment::Tt | Fragment::Lifetime) => only.clone(),
        ([only], _) if only.kind == Kind::Opaque(fragment) => only.clone(),
        _ => Token::opaque(fragment, tokens.to_vec(), dollar.at),
    };
    token.picked = true;
    token.with_gap(dollar.gap)
}

/// Dissolves the invisible groups that an item's outline could hide in. Those in macro input stay, since they decide
/// matching, and so do expressions, which must stay whole.
pub fn dissolve(tokens: &[Token]) -> Vec<Token> {
    let mut flat = Vec::with_capacity(tokens.len());
    for (index, token) in tokens.iter().enumerate() {
        match token.kind {
            _ if !token.has_inner() || tokens.is_macro_input(index) || tokens.is_macro_rules(index) => {
                flat.push(token.clone())
            }
            // `Vec<u8>::new()` would not parse.
            Kind::Opaque(Fragment::Ty)
                if tokens.text(index + 1) == "::"
                    && grammar::simple_path(token.inner()) != Some(token.inner().len()) =>
            {
                flat.extend(filled("<@>", &[&dissolve(token.inner())], token.at));
            }
            Kind::Opaque(fragment) if fragment != Fragment::Expr => flat.extend(dissolve(token.inner())),
            _ => flat.push(token.with_inner(dissolve(token.inner()))),
        }
    }
    flat
}
