//! Matches a call's input against one rule.

use super::{Capture, Captures, Piece};
use crate::rust::syntax::grammar;
use crate::rust::syntax::item::Item;
use crate::rust::syntax::token::{Fragment, Gap, Kind, Token, TokenSlice};

/// How much of the input a match has to take.
#[derive(Clone, Copy, PartialEq)]
enum Extent {
    Whole,
    Start,
}

pub(super) fn captures<'t>(matcher: &[Piece], input: &'t [Token]) -> Option<Captures<'t>> {
    let mut captures = Vec::new();
    match_pieces(matcher, input, Extent::Whole, &mut captures)?;
    Some(captures)
}

/// Returns the rest of the input.
fn match_pieces<'t>(
    pieces: &[Piece],
    mut input: &'t [Token],
    extent: Extent,
    captures: &mut Captures<'t>,
) -> Option<&'t [Token]> {
    for (index, piece) in pieces.iter().enumerate() {
        let length = match piece {
            Piece::Token(token) => (input.text(0) == token.text).then_some(1)?,
            Piece::Group(group, body) => {
                let found = input.first().filter(|found| found.text == group.text)?;
                match_pieces(body, found.inner(), Extent::Whole, captures).map(|_| 1)?
            }
            Piece::Variable { name, fragment, .. } => {
                let length = fragment_length((*fragment)?, input)?;
                captures.push((name.name(), Capture::One(&input[..length], (*fragment)?)));
                length
            }
            Piece::Repetition { .. } => return match_repetition(piece, &pieces[index + 1..], input, extent, captures),
        };
        input = &input[length..];
    }
    (extent == Extent::Start || input.is_empty()).then_some(input)
}

/// Repeats as often as possible, then gives rounds back until what follows matches too.
fn match_repetition<'t>(
    repetition: &Piece,
    after: &[Piece],
    input: &'t [Token],
    extent: Extent,
    captures: &mut Captures<'t>,
) -> Option<&'t [Token]> {
    let Piece::Repetition { body, separator, operator, variables } = repetition else { return None };
    let is_last = after.is_empty() && extent == Extent::Whole;
    let takes_the_rest = is_last && separator.is_none() && *operator != "?";
    if takes_the_rest && let [Piece::Variable { name, fragment: Some(Fragment::Tt), .. }] = &body[..] {
        captures.push((name.name(), Capture::Many(input.iter().map(Capture::Passed).collect())));
        return (*operator == "*" || !input.is_empty()).then_some(&[]);
    }
    let mut rounds: Vec<Captures<'t>> = Vec::new();
    let mut rests = vec![input];
    while let Some(&rest) = rests.last().filter(|_| *operator != "?" || rounds.is_empty()) {
        let start = match separator.as_ref().filter(|_| !rounds.is_empty()) {
            Some(separator) if rest.text(0) != separator.text => break,
            Some(_) => &rest[1..],
            None => rest,
        };
        let mut round = Vec::new();
        let Some(next) = match_pieces(body, start, Extent::Start, &mut round).filter(|next| next.len() < rest.len())
        else {
            break;
        };
        rounds.push(round);
        rests.push(next);
    }
    let before = captures.len();
    let (count, rest) = (usize::from(*operator == "+")..rests.len()).rev().find_map(|count| {
        captures.truncate(before);
        Some((count, match_pieces(after, rests[count], extent, captures)?))
    })?;
    let mut columns: Vec<Vec<Capture<'t>>> = vec![Vec::new(); variables.len()];
    for (name, capture) in rounds.into_iter().take(count).flatten() {
        columns[variables.binary_search(&name).ok()?].push(capture);
    }
    captures.extend(variables.iter().copied().zip(columns.into_iter().map(Capture::Many)));
    Some(rest)
}

fn fragment_length(fragment: Fragment, input: &[Token]) -> Option<usize> {
    if fragment == Fragment::Vis {
        return Some(grammar::visibility(input));
    }
    let first = input.first()?;
    let one_if = |test: bool| test.then_some(1);
    let item = || Item::parse(input).map(|item| item.tokens.len());
    match fragment {
        _ if first.kind == Kind::Opaque(fragment)
            && matches!(fragment, Fragment::Block | Fragment::Meta | Fragment::Stmt) =>
        {
            Some(1)
        }
        Fragment::Tt | Fragment::Vis => Some(1),
        Fragment::Ident => one_if(first.kind == Kind::Ident && first.text != "_" || first.text == "$crate"),
        Fragment::Lifetime => one_if(first.kind == Kind::Lifetime),
        Fragment::Block => one_if(first.text == "{"),
        Fragment::Literal => match first.kind {
            Kind::Opaque(_) => one_if(fragment_length(fragment, first.inner()) == Some(first.inner().len())),
            _ if first.text == "-" => fragment_length(fragment, &input[1..2.min(input.len())]).map(|length| length + 1),
            kind => one_if(kind == Kind::Literal || matches!(first.text, "true" | "false")),
        },
        Fragment::Expr2021 if matches!(first.text, "_" | "const") => None,
        Fragment::Expr | Fragment::Expr2021 if first.text == "let" || first.kind == Kind::Opaque(Fragment::Ty) => None,
        Fragment::Expr | Fragment::Expr2021 => grammar::expr(input),
        Fragment::Ty => grammar::ty(input),
        Fragment::Path => grammar::type_path(input),
        Fragment::Pat => grammar::pattern(input),
        Fragment::PatParam => grammar::single_pattern(input),
        Fragment::Item => {
            let start = grammar::attributes(input);
            if input.get(start)?.kind == Kind::Opaque(Fragment::Item) { Some(start + 1) } else { item() }
        }
        Fragment::Stmt => {
            one_if(first.kind == Kind::Opaque(Fragment::Item)).or_else(|| grammar::statement(input)).or_else(item)
        }
        Fragment::Meta => {
            let path = if first.text == "unsafe" { 1 } else { grammar::simple_path(input)? };
            match input.text(path) {
                "(" | "[" | "{" => Some(path + 1),
                "=" => Some(path + 1 + grammar::expr(&input[path + 1..])?),
                _ => Some(path),
            }
        }
    }
}

/// `<$t:ty>` takes `<Vec<u8>>`: the compiler splits the `>>` where the type ends.
pub(super) fn ends_type_at_angle(pieces: &[Piece]) -> bool {
    pieces.iter().enumerate().any(|(index, piece)| match piece {
        Piece::Token(token) => {
            token.text == ">"
                && matches!(
                    pieces[..index].last(),
                    Some(
                        Piece::Variable { fragment: Some(Fragment::Ty | Fragment::Path), .. }
                            | Piece::Repetition { .. }
                    )
                )
        }
        Piece::Group(_, body) | Piece::Repetition { body, .. } => ends_type_at_angle(body),
        Piece::Variable { .. } => false,
    })
}

pub(super) fn split_closing_angles(tokens: &[Token]) -> Vec<Token> {
    let (mut split, mut depth) = (Vec::with_capacity(tokens.len()), 0);
    for token in tokens {
        match token.kind {
            Kind::Punct if token.text == ">>" && depth >= 2 => {
                split.extend([">", ">"].map(|half| Token::new(Kind::Punct, half, token.at).with_gap(Gap::None)))
            }
            Kind::Group => split.push(token.with_inner(split_closing_angles(token.inner()))),
            _ => split.push(token.clone()),
        }
        depth = if token.text == ";" { 0 } else { (depth + grammar::angle_step(token)).max(0) };
    }
    split
}
