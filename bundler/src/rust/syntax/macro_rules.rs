//! Expands `macro_rules!` calls, to learn what they define and use. Expansions keep the ids of their tokens.

use super::grammar;
use super::item::Item;
use super::lex::template as filled;
use super::token::{Fragment, Gap, Kind, Name, Token, TokenId, TokenSlice};

pub struct Rules(Vec<Rule>);

pub struct Rule {
    matcher: Vec<Piece>,
    /// The braces and what is in them.
    pub transcriber: Token,
    template: Vec<Piece>,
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
    (tokens.text(0) == "$" && tokens.text(1) == "(").then_some(())?;
    [2, 3].into_iter().find(|&index| is_operator(index)).map(|index| index + 1)
}

impl Rules {
    pub fn parse(tokens: &[Token]) -> Self {
        let rules = tokens.split(|token| token.text == ";").filter_map(|rule| match rule {
            [matcher, _arrow, transcriber] => Some(Rule {
                matcher: pieces(matcher.inner(), true),
                template: pieces(transcriber.inner(), false),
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
        self.0.iter().find_map(|rule| {
            let mut captures = Vec::new();
            match_pieces(&rule.matcher, input, true, &mut captures).map(|_| (rule, captures))
        })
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

    /// The first rule that matches, by its transcriber, and its expansion. `None` also stands for what this expander cannot follow.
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

/// `<$t:ty>` takes `<Vec<u8>>`: the compiler splits the `>>` where the type ends.
fn ends_type_at_angle(pieces: &[Piece]) -> bool {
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

fn split_closing_angles(tokens: &[Token]) -> Vec<Token> {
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

fn pieces(mut tokens: &[Token], is_matcher: bool) -> Vec<Piece> {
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
                body: pieces(tokens[1].inner(), is_matcher),
                separator,
                operator: tokens.text(whole - 1),
                variables,
            }
        } else if first.text == "$" && tokens.get(1).is_some_and(|name| name.kind == Kind::Ident) {
            let fragment = fragment_named(tokens.text(3)).filter(|_| is_matcher && tokens.text(2) == ":");
            length = if fragment.is_some() { 4 } else { 2 };
            Piece::Variable { dollar: first.clone(), name: tokens[1].clone(), fragment }
        } else if first.kind == Kind::Group {
            Piece::Group(first.clone(), pieces(first.inner(), is_matcher))
        } else {
            Piece::Token(first.clone())
        });
        tokens = &tokens[length..];
    }
    parsed
}

/// Matches a start of `input`, or with `whole` all of it, and returns the rest.
fn match_pieces<'t>(
    pieces: &[Piece],
    mut input: &'t [Token],
    whole: bool,
    captures: &mut Captures<'t>,
) -> Option<&'t [Token]> {
    for (index, piece) in pieces.iter().enumerate() {
        let length = match piece {
            Piece::Token(token) => (input.text(0) == token.text).then_some(1)?,
            Piece::Group(group, body) => {
                let found = input.first().filter(|found| found.text == group.text)?;
                match_pieces(body, found.inner(), true, captures).map(|_| 1)?
            }
            Piece::Variable { name, fragment, .. } => {
                let length = fragment_length((*fragment)?, input)?;
                captures.push((name.name(), Capture::One(&input[..length], (*fragment)?)));
                length
            }
            Piece::Repetition { .. } => return match_repetition(piece, &pieces[index + 1..], input, whole, captures),
        };
        input = &input[length..];
    }
    (!whole || input.is_empty()).then_some(input)
}

/// Repeats as often as possible, then gives rounds back until what follows matches too.
fn match_repetition<'t>(
    repetition: &Piece,
    after: &[Piece],
    input: &'t [Token],
    whole: bool,
    captures: &mut Captures<'t>,
) -> Option<&'t [Token]> {
    let Piece::Repetition { body, separator, operator, variables } = repetition else { return None };
    if let ([Piece::Variable { name, fragment: Some(Fragment::Tt), .. }], None, [], true) =
        (&body[..], separator, after, whole && *operator != "?")
    {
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
        let Some(next) = match_pieces(body, start, false, &mut round).filter(|next| next.len() < rest.len()) else {
            break;
        };
        rounds.push(round);
        rests.push(next);
    }
    let before = captures.len();
    let (count, rest) = (usize::from(*operator == "+")..rests.len()).rev().find_map(|count| {
        captures.truncate(before);
        Some((count, match_pieces(after, rests[count], whole, captures)?))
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
        Fragment::Pat | Fragment::PatParam => grammar::pattern(input, fragment == Fragment::Pat),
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

fn transcribe(template: &[Piece], captures: &[(Name, &Capture<'_>)], output: &mut Vec<Token>) -> Option<()> {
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
