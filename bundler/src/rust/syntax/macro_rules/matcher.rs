//! Matches a macro call's input against the left-hand side of one `macro_rules!` rule.

use super::{MacroCapture, MacroCaptures, RulePiece, fragment};
use crate::host::toolchain::Edition;
use crate::rust::syntax::grammar;
use crate::rust::syntax::token::{Fragment, Gap, Token, TokenKind, TokenSlice};

/// Whether a match has to consume the whole input, or only a prefix of it.
#[derive(Clone, Copy, PartialEq)]
enum MatchExtent {
    Whole,
    Start,
}

/// Matches macro input. Each fragment specifier has the meaning of the edition that it was written in, or of `newest`
/// if that edition is older.
#[derive(Clone, Copy)]
pub(super) struct Matcher {
    pub newest: Edition,
}

impl Matcher {
    pub fn captures<'t>(self, pieces: &[RulePiece], input: &'t [Token]) -> Option<MacroCaptures<'t>> {
        let mut captures = Vec::new();
        self.pieces(pieces, input, MatchExtent::Whole, &mut captures)?;
        Some(captures)
    }

    /// Matches `pieces` at the start of `input`, appends what their metavariables capture, and returns the unmatched
    /// rest.
    fn pieces<'t>(
        self,
        pieces: &[RulePiece],
        mut input: &'t [Token],
        extent: MatchExtent,
        captures: &mut MacroCaptures<'t>,
    ) -> Option<&'t [Token]> {
        for (index, piece) in pieces.iter().enumerate() {
            let length = match piece {
                RulePiece::Token(token) => (input.text(0) == token.text).then_some(1)?,
                RulePiece::Group(group, body) => {
                    let found = input.first().filter(|found| found.text == group.text)?;
                    self.pieces(body, found.inner(), MatchExtent::Whole, captures).map(|_| 1)?
                }
                RulePiece::Variable { dollar, name, fragment } => {
                    let fragment = fragment::in_edition((*fragment)?, dollar.at.file.edition.min(self.newest));
                    let length = fragment::length(fragment, input)?;
                    captures.push((name.name(), MacroCapture::One(&input[..length], fragment)));
                    length
                }
                RulePiece::Repetition { .. } => {
                    return self.repetition(piece, &pieces[index + 1..], input, extent, captures);
                }
            };
            input = &input[length..];
        }
        (extent == MatchExtent::Start || input.is_empty()).then_some(input)
    }

    /// Matches a repetition greedily, and then backtracks one iteration at a time until the pieces after it match too.
    fn repetition<'t>(
        self,
        repetition: &RulePiece,
        after: &[RulePiece],
        input: &'t [Token],
        extent: MatchExtent,
        captures: &mut MacroCaptures<'t>,
    ) -> Option<&'t [Token]> {
        let RulePiece::Repetition { body, separator, operator, variables } = repetition else { return None };
        let is_last = after.is_empty() && extent == MatchExtent::Whole;
        let takes_the_rest = is_last && separator.is_none() && *operator != "?";
        if takes_the_rest && let [RulePiece::Variable { name, fragment: Some(Fragment::Tt), .. }] = &body[..] {
            captures.push((name.name(), MacroCapture::Many(input.iter().map(MacroCapture::Passed).collect())));
            return (*operator == "*" || !input.is_empty()).then_some(&[]);
        }
        let mut rounds: Vec<MacroCaptures<'t>> = Vec::new();
        let mut rests = vec![input];
        while let Some(&rest) = rests.last().filter(|_| *operator != "?" || rounds.is_empty()) {
            let start = match separator.as_ref().filter(|_| !rounds.is_empty()) {
                Some(separator) if rest.text(0) != separator.text => break,
                Some(_) => &rest[1..],
                None => rest,
            };
            let mut round = Vec::new();
            let Some(next) =
                self.pieces(body, start, MatchExtent::Start, &mut round).filter(|next| next.len() < rest.len())
            else {
                break;
            };
            rounds.push(round);
            rests.push(next);
        }
        let before = captures.len();
        let (count, rest) = (usize::from(*operator == "+")..rests.len()).rev().find_map(|count| {
            captures.truncate(before);
            Some((count, self.pieces(after, rests[count], extent, captures)?))
        })?;
        let mut columns: Vec<Vec<MacroCapture<'t>>> = vec![Vec::new(); variables.len()];
        for (name, capture) in rounds.into_iter().take(count).flatten() {
            columns[variables.binary_search(&name).ok()?].push(capture);
        }
        captures.extend(variables.iter().copied().zip(columns.into_iter().map(MacroCapture::Many)));
        Some(rest)
    }
}

/// Whether a matcher may have a type directly before a `>`. The matcher `<$t:ty>` accepts `<Vec<u8>>`, because rustc
/// splits the `>>` where the type ends.
pub(super) fn ends_type_at_angle(pieces: &[RulePiece]) -> bool {
    pieces.iter().enumerate().any(|(index, piece)| match piece {
        RulePiece::Token(token) => {
            token.text == ">"
                && matches!(
                    pieces[..index].last(),
                    Some(
                        RulePiece::Variable { fragment: Some(Fragment::Ty | Fragment::Path), .. }
                            | RulePiece::Repetition { .. }
                    )
                )
        }
        RulePiece::Group(_, body) | RulePiece::Repetition { body, .. } => ends_type_at_angle(body),
        RulePiece::Variable { .. } => false,
    })
}

pub(super) fn split_closing_angles(tokens: &[Token]) -> Vec<Token> {
    let (mut split, mut depth) = (Vec::with_capacity(tokens.len()), 0);
    for token in tokens {
        match token.kind {
            TokenKind::Punct if token.text == ">>" && depth >= 2 => {
                split.extend([">", ">"].map(|half| Token::new(TokenKind::Punct, half, token.at).with_gap(Gap::None)))
            }
            TokenKind::Group => split.push(token.with_inner(split_closing_angles(token.inner()))),
            _ => split.push(token.clone()),
        }
        depth = if token.text == ";" { 0 } else { (depth + grammar::angle_step(token)).max(0) };
    }
    split
}
