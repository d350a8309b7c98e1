//! Builds a macro's expansion, by substituting what the matcher captured into the rule's right-hand side.

use super::{MAX_EXPANSION_TOKENS, MacroCapture, RulePiece};
use crate::rust::context::{Name, TokenOrigin};
use crate::rust::syntax::grammar;
use crate::rust::syntax::lex::template as filled;
use crate::rust::syntax::token::{Fragment, Token, TokenKind, TokenSlice};

pub(super) struct Transcriber {
    pub call_site: TokenOrigin,
    pub tokens_created: usize,
}

impl Transcriber {
    pub fn fill(
        &mut self,
        template: &[RulePiece],
        captures: &[(Name, &MacroCapture<'_>)],
        output: &mut Vec<Token>,
    ) -> Option<()> {
        let captured =
            |wanted: Name| captures.iter().rev().find(|(name, _)| *name == wanted).map(|(_, capture)| *capture);
        for piece in template {
            self.tokens_created += 1;
            match piece {
                RulePiece::Token(token) if token.text == "!" => {
                    output.push(token.clone().moved_to_call(self.call_site))
                }
                RulePiece::Token(token) => output.push(token.clone()),
                RulePiece::Group(group, body) => {
                    let mut inner = Vec::new();
                    self.fill(body, captures, &mut inner)?;
                    output.push(group.with_inner(inner));
                }
                RulePiece::Variable { dollar, name, .. } => match captured(name.name()) {
                    // A metavariable that the matcher did not bind belongs to a macro that this macro defines.
                    None => output.extend([dollar.clone(), name.clone()]),
                    Some(MacroCapture::Passed(token)) => output.push((*token).clone()),
                    Some(MacroCapture::One(tokens, fragment)) => {
                        self.tokens_created += tokens.len().saturating_sub(1);
                        output.push(substitute(tokens, *fragment, dollar));
                    }
                    Some(MacroCapture::Many(_)) => return None,
                },
                RulePiece::Repetition { body, separator, variables, .. } => {
                    let repeating = variables.iter().filter_map(|&name| match captured(name) {
                        Some(MacroCapture::Many(rounds)) => Some((name, rounds)),
                        _ => None,
                    });
                    let repeating: Vec<_> = repeating.collect();
                    let mut inner = captures.to_vec();
                    for round in 0..repeating.first()?.1.len() {
                        if self.tokens_created > MAX_EXPANSION_TOKENS {
                            break;
                        }
                        inner.truncate(captures.len());
                        for (name, rounds) in &repeating {
                            inner.push((name, rounds.get(round)?));
                        }
                        output.extend(separator.clone().filter(|_| round > 0));
                        self.fill(body, &inner, output)?;
                    }
                }
            }
        }
        Some(())
    }
}

fn substitute(tokens: &[Token], fragment: Fragment, dollar: &Token) -> Token {
    let fragment = if fragment == Fragment::Expr2021 { Fragment::Expr } else { fragment };
    let mut token = match (tokens, fragment) {
        ([only], Fragment::Ident | Fragment::Tt | Fragment::Lifetime) => only.clone(),
        ([only], _) if only.kind == TokenKind::Opaque(fragment) => only.clone(),
        _ => Token::opaque(fragment, tokens.to_vec(), dollar.at),
    };
    token.picked = true;
    token.with_gap(dollar.gap)
}

/// Flattens the invisible groups around substituted metavariables, so that items can be parsed from the tokens. Groups
/// in macro input stay, since they affect matching. Expression groups also stay, to keep their precedence.
pub fn dissolve(tokens: &[Token]) -> Vec<Token> {
    let mut flat = Vec::with_capacity(tokens.len());
    for (index, token) in tokens.iter().enumerate() {
        match token.kind {
            _ if !tokens.contains_code(index) => flat.push(token.clone()),
            // A generic type before `::` needs angle brackets, since `Vec<u8>::new()` would not parse.
            TokenKind::Opaque(Fragment::Ty)
                if tokens.text(index + 1) == "::"
                    && grammar::simple_path(token.inner()) != Some(token.inner().len()) =>
            {
                flat.extend(filled("<@>", &[&dissolve(token.inner())], token.at));
            }
            TokenKind::Opaque(fragment) if fragment != Fragment::Expr => {
                let inner = dissolve(token.inner());
                if needs_parentheses(fragment, &inner, tokens, index) {
                    flat.push(Token::group("(", inner, token.at).with_gap(token.gap));
                } else {
                    flat.extend(inner);
                }
            }
            _ => flat.push(token.with_inner(dissolve(token.inner()))),
        }
    }
    flat
}

/// Whether `inner` needs parentheses to stay one operand when it replaces the invisible group at `around[index]`, as
/// `a + b` does in `$e * 2`.
pub fn needs_parentheses(fragment: Fragment, inner: &[Token], around: &[Token], index: usize) -> bool {
    let (before, after) = (around.before(index), around.text(index + 1));
    let has = |text: &str| inner.iter().any(|token| token.text == text);
    let is_negative_number = matches!(inner, [minus, number] if minus.text == "-" && number.kind == TokenKind::Literal);
    match fragment {
        // A negative number needs parentheses in `(-1).abs()`, and cannot have them in the pattern `-1..=1`.
        Fragment::Literal | Fragment::Expr if is_negative_number => matches!(after, "." | "?" | "(" | "["),
        Fragment::Expr => {
            let path = grammar::simple_path(inner);
            let is_atom = matches!(inner, [only] if only.text != "{") || path == Some(inner.len());
            let is_call = inner.len() > 2 && inner.is_macro_input(inner.len() - 1) && path == Some(inner.len() - 2);
            let is_alone = matches!(before, "," | "=") && matches!(after, "" | "," | ";");
            !is_atom && !is_call && !is_alone
        }
        Fragment::Pat | Fragment::PatParam => {
            let is_bound = matches!(before, "@" | "&" | "&&" | "mut" | "let" | "|");
            (is_bound && has("|")) || (matches!(before, "&" | "&&") && (has("..=") || inner.text(0) == "mut"))
        }
        // In `1 as u32 << n`, the `<<` would be read as the start of the type's generic arguments.
        Fragment::Ty if matches!(after, "<" | "<<") => true,
        Fragment::Ty => {
            has("+")
                && matches!(inner.text(0), "dyn" | "impl")
                && !matches!(before, "" | "," | ":" | "=" | "<" | "for" | "->")
        }
        _ => false,
    }
}
