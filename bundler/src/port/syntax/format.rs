//! Parses the format strings of `format!`, `println!` and related macros.

use std::sync::LazyLock;

use regex::Regex;

use super::Expr;

/// Matches an escaped brace, or a placeholder in the grammar of `std::fmt`.
static MARK: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r"(?xs) \{\{ | \}\} | \{ \s* (?<argument>\w*) \s* (?: :
        (?: (?<fill>.)?? (?<align>[<^>]) )? (?<sign>[+-])? (?<alternate>\#)?
        (?: (?<zeroth>0\$) | (?<zero>0)? (?<width>\w+\$|[0-9]+)? )
        (?: \. (?<precision>\*|\w+\$|[0-9]+) )? (?<style>[a-zA-Z]?\??) \s* )? \}";
    Regex::new(pattern).expect("a valid pattern")
});

pub struct Format {
    pub pieces: Vec<FormatPiece>,
    pub args: Vec<Expr>,
}

#[derive(Debug, PartialEq)]
pub enum FormatPiece {
    Text(String),
    /// A placeholder, with the index of the argument that it formats.
    Value(usize, Spec),
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Spec {
    pub fill: Option<char>,
    pub align: Option<char>,
    pub has_plus: bool,
    pub is_alternate: bool,
    pub pads_with_zeros: bool,
    pub width: Option<FormatCount>,
    pub precision: Option<FormatCount>,
    pub style: FormatStyle,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum FormatCount {
    Fixed(usize),
    Argument(usize),
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum FormatStyle {
    #[default]
    Display,
    Debug,
    /// Binary, octal or hexadecimal, given by the placeholder's letter: `b`, `o`, `x` or `X`.
    Radix(char),
    Other,
}

pub enum Argument<'t> {
    Position(usize),
    Name(&'t str),
}

/// Splits a format string into text and placeholders, or returns `None` if it is malformed. `index_of` gives the index
/// of each argument that a placeholder refers to by name or by number.
pub fn parse(text: &str, index_of: &mut impl FnMut(Argument<'_>) -> usize) -> Option<Vec<FormatPiece>> {
    let (mut pieces, mut end, mut positions) = (Vec::new(), 0, 0..);
    let mut argument = |word: &str| match word {
        "" | "*" => positions.next().unwrap_or_default(),
        _ => index_of(word.parse().map_or(Argument::Name(word), Argument::Position)),
    };
    for found in MARK.captures_iter(text) {
        let whole = found.get(0)?;
        let part = |name: &str| found.name(name).map(|part| part.as_str());
        pieces.push(plain(&text[end..whole.start()])?);
        end = whole.end();
        let Some(name) = part("argument") else {
            pieces.push(FormatPiece::Text(whole.as_str()[..1].into()));
            continue;
        };
        let mut count = |word: &str| {
            word.parse()
                .map_or_else(|_| FormatCount::Argument(argument(word.trim_end_matches('$'))), FormatCount::Fixed)
        };
        let spec = Spec {
            fill: part("fill").and_then(|fill| fill.chars().next()),
            align: part("align").and_then(|align| align.chars().next()),
            has_plus: part("sign") == Some("+"),
            is_alternate: part("alternate").is_some(),
            pads_with_zeros: part("zero").is_some(),
            width: part("zeroth").or(part("width")).map(&mut count),
            precision: part("precision").map(&mut count),
            style: match part("style").unwrap_or_default() {
                "" => FormatStyle::Display,
                "?" => FormatStyle::Debug,
                letter @ ("b" | "o" | "x" | "X") => FormatStyle::Radix(letter.chars().next()?),
                _ => FormatStyle::Other,
            },
        };
        pieces.push(FormatPiece::Value(argument(name), spec));
    }
    pieces.push(plain(&text[end..])?);
    pieces.retain(|piece| *piece != FormatPiece::Text(String::new()));
    Some(pieces)
}

fn plain(text: &str) -> Option<FormatPiece> {
    (!text.contains(['{', '}'])).then(|| FormatPiece::Text(text.into()))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn pieces(text: &str) -> Vec<FormatPiece> {
        let mut index_of = |argument: Argument<'_>| match argument {
            Argument::Position(position) => position,
            Argument::Name(_) => 9,
        };
        parse(text, &mut index_of).unwrap()
    }

    #[test]
    fn a_star_takes_its_argument_before_the_value_does() {
        assert_eq!(
            pieces("{:.*}"),
            [FormatPiece::Value(1, Spec { precision: Some(FormatCount::Argument(0)), ..Spec::default() })]
        );
    }

    #[test]
    fn a_zero_before_a_dollar_is_a_position() {
        assert_eq!(
            pieces("{1:0$}"),
            [FormatPiece::Value(1, Spec { width: Some(FormatCount::Argument(0)), ..Spec::default() })]
        );
    }

    #[test]
    fn a_fill_may_look_like_an_alignment() {
        assert_eq!(
            pieces("{:<>}"),
            [FormatPiece::Value(0, Spec { fill: Some('<'), align: Some('>'), ..Spec::default() })]
        );
    }

    #[test]
    fn doubled_braces_may_stand_around_a_placeholder() {
        let expected =
            [FormatPiece::Text("{".into()), FormatPiece::Value(9, Spec::default()), FormatPiece::Text("}".into())];
        assert_eq!(pieces("{{{x}}}"), expected);
    }
}
