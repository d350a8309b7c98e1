//! Parses the rows of the layout and of its blocks, and folds their ellipses into runs.

mod build;

use std::collections::{BTreeMap, BTreeSet};

pub use build::Choices;

use super::FormatError;
use super::notation::dots;
use super::notation::math::{self, Brackets, LayoutNames};
use super::sections::{FormatLine, FormatSections};
use super::terms::{DOTS, list, reference};
use crate::problem::formula::term::Term;
use crate::problem::statement::pattern;

/// The layout as it is written, before the samples have resolved its ambiguities.
pub struct Sketch {
    pub names: LayoutNames,
    pub layout: FoldedRows,
    /// The alternative forms of each block, by the block's name.
    pub blocks: BTreeMap<String, Vec<FoldedRows>>,
    /// The names that are written with no space between repeats, as in `c_1c_2 ... c_N`.
    pub touching: BTreeSet<String>,
    /// The names that are written with no space before an ellipsis, as in `c_1...c_N`.
    pub touching_dots: BTreeSet<String>,
}

pub struct FoldedRows {
    /// The rows after folding. Each is either a list of references, literals and runs of those, or a run of rows.
    pub folded: Vec<Term>,
    /// Each row with its line number, before the ellipses between rows were folded.
    pub written: Vec<(usize, Term)>,
}

enum RowPiece<'a> {
    Dots,
    Literal(&'a str),
    /// A name, with the text of each of its subscripts.
    Name(&'a str, Vec<&'a str>),
}

/// The pieces of one row, each with whether it follows the previous piece without a space.
type RowPieces<'a> = Vec<(RowPiece<'a>, bool)>;

fn pieces(line: &FormatLine) -> Result<RowPieces<'_>, FormatError> {
    if pattern!(r"^[.:*| ]+$").is_match(&line.text) && line.text != "*" {
        return Ok(vec![(RowPiece::Dots, false)]);
    }
    let (mut pieces, mut rest) = (Vec::new(), line.text.as_str());
    while !rest.trim_matches([' ', ',']).is_empty() {
        let touches = !pieces.is_empty() && !rest.starts_with([' ', ',']);
        let text = rest.trim_start_matches([' ', ',']);
        let unreadable = || FormatError::at(line.number, format!("cannot read the layout at `{text}`"));
        let piece;
        (piece, rest) = first_piece(text).ok_or_else(unreadable)?;
        match (pieces.last(), &piece) {
            (Some((RowPiece::Name(one, _), _)), RowPiece::Name(other, _)) if one == other => {}
            (Some((RowPiece::Dots, _)), _) | (_, RowPiece::Dots) => {}
            _ if touches => return Err(unreadable()),
            _ => {}
        }
        pieces.push((piece, touches));
    }
    Ok(pieces)
}

fn first_piece(text: &str) -> Option<(RowPiece<'_>, &str)> {
    if let Some(rest) = text.strip_prefix(DOTS) {
        return Some((RowPiece::Dots, rest));
    }
    if let Some(quoted) = pattern!(r#"^(`[^` ]+`|"[^" ]+"|'[^' ]+')"#).find(text) {
        return Some((RowPiece::Literal(&text[1..quoted.end() - 1]), &text[quoted.end()..]));
    }
    let Some(name) = pattern!("^[a-z]+").find(text) else {
        let literal = pattern!(r"^(-?[0-9]+|[-+*/?!#=<>@&^%]+)").find(text)?;
        return Some((RowPiece::Literal(literal.as_str()), &text[literal.end()..]));
    };
    let (mut subscripts, mut rest) = (Vec::new(), &text[name.end()..]);
    while rest.starts_with(|c: char| c == '_' || c == '[' || c.is_ascii_digit()) {
        rest = rest.strip_prefix('_').unwrap_or(rest);
        // A layout has no arithmetic between fields, so the `-1` of `u_N-1` belongs to the subscript.
        let is_before_name = pattern!("^[a-z0-9][a-z]_").is_match(rest) && rest[1..].starts_with(name.as_str());
        let bare = if is_before_name { pattern!("^.") } else { pattern!(r"^[a-z0-9]+([-+*^][a-z0-9]+|,[a-z0-9]\b)*") };
        let subscript;
        (subscript, rest) = math::group(rest).or_else(|| Some(rest.split_at(bare.find(rest)?.end())))?;
        subscripts.push(subscript);
    }
    Some((RowPiece::Name(name.as_str(), subscripts), rest))
}

/// Restores the subscripts in a row that has lost its underscores. In `A1 A2 ... AN`, the digits show that `A` takes a
/// subscript, so `AN` is `A_N`.
fn part_subscripts(all: &mut [Vec<RowPieces<'_>>]) {
    let names = || {
        all.iter().flatten().flatten().filter_map(|(piece, _)| {
            if let RowPiece::Name(name, subscripts) = piece { Some((*name, subscripts.is_empty())) } else { None }
        })
    };
    let known: BTreeSet<(&str, bool)> = names().collect();
    for (piece, _) in all.iter_mut().flatten().flatten() {
        if let RowPiece::Name(word, subscripts) = piece
            && let (name, last) = word.split_at(word.len() - 1)
            && subscripts.is_empty()
            && known.contains(&(name, false))
            && known.contains(&(last, true))
        {
            *piece = RowPiece::Name(name, vec![last]);
        }
    }
}

fn names_in(all: &[Vec<RowPieces<'_>>]) -> BTreeMap<String, usize> {
    let mut uses: BTreeMap<&str, Vec<&[&str]>> = BTreeMap::new();
    for (piece, _) in all.iter().flatten().flatten() {
        if let RowPiece::Name(name, subscripts) = piece {
            uses.entry(name).or_default().push(subscripts);
        }
    }
    let count = |uses: &[&[&str]]| {
        let is_pair = |subscripts: &&[&str]| match subscripts {
            [only] => pattern!(r"^[a-z0-9] ?[a-z0-9]").is_match(only) && !only.contains(','),
            _ => false,
        };
        let starts_a_matrix =
            uses[0].first().is_some_and(|first| ["11", "00", "1 1", "12", "21", "i1"].contains(first));
        let written =
            uses.iter().map(|subscripts| subscripts.iter().map(|text| top_level_commas(text) + 1).sum::<usize>());
        if starts_a_matrix && uses.iter().all(is_pair) { 2 } else { written.max().unwrap_or(0) }
    };
    uses.into_iter().map(|(name, uses)| (name.to_owned(), count(&uses))).collect()
}

fn top_level_commas(subscript: &str) -> usize {
    pattern!(r"\{[^{}]*\}").replace_all(subscript, "").matches(',').count()
}

impl Sketch {
    pub fn of(sections: &FormatSections) -> Result<Self, FormatError> {
        let texts: Vec<&[FormatLine]> =
            [&sections.layout[..]].into_iter().chain(sections.blocks.iter().map(|it| &it.rows[..])).collect();
        let mut all =
            texts.iter().map(|lines| lines.iter().map(pieces).collect()).collect::<Result<Vec<Vec<_>>, _>>()?;
        part_subscripts(&mut all);
        let has_brackets = texts.iter().copied().flatten().any(|line| line.text.contains('['));
        let brackets = if has_brackets { Brackets::Subscript } else { Brackets::Position };
        let names = LayoutNames { variables: names_in(&all), brackets };
        let (mut touching, mut touching_dots) = (BTreeSet::new(), BTreeSet::new());
        for pair in all.iter().flatten().flat_map(|row| row.windows(2)) {
            match pair {
                [(RowPiece::Name(name, _), _), (RowPiece::Name(..), true)] => touching.insert((*name).to_owned()),
                [(RowPiece::Name(name, _), _), (RowPiece::Dots, true)] => touching_dots.insert((*name).to_owned()),
                _ => false,
            };
        }
        let mut folded = texts
            .iter()
            .zip(&all)
            .map(|(lines, rows)| FoldedRows::of(lines, rows, &names))
            .collect::<Result<Vec<_>, _>>()?;
        let (layout, mut blocks) = (folded.remove(0), BTreeMap::<String, Vec<FoldedRows>>::new());
        for (block, rows) in sections.blocks.iter().zip(folded) {
            if rows.written.is_empty() {
                return Err(FormatError::at(
                    sections.layout[0].number,
                    format!("`{}:` has no rows under it", block.name),
                ));
            }
            blocks.entry(block.name.clone()).or_default().push(rows);
        }
        Ok(Self { names, layout, blocks, touching, touching_dots })
    }
}

impl FoldedRows {
    fn of(lines: &[FormatLine], rows: &[RowPieces<'_>], names: &LayoutNames) -> Result<Self, FormatError> {
        const STRAY_DOTS: &str =
            "cannot tell what these dots stand for: the two sides have to differ only in a subscript";
        let mut written = Vec::new();
        for (line, pieces) in lines.iter().zip(rows) {
            let term = |(piece, _): &(RowPiece<'_>, bool)| match piece {
                RowPiece::Dots => Ok(Term::name(DOTS)),
                RowPiece::Literal(text) => Ok(Term::Text((*text).into())),
                RowPiece::Name(name, texts) => {
                    let wanted = if texts.len() == 1 { names.variables[*name] } else { 1 };
                    let subscripts: Option<Vec<_>> =
                        texts.iter().map(|text| math::subscripts(text, wanted, names)).collect();
                    let error = || FormatError::at(line.number, format!("cannot read the subscript of `{name}`"));
                    Ok(reference(name, subscripts.ok_or_else(error)?.concat()))
                }
            };
            let terms: Vec<Term> = pieces.iter().map(term).collect::<Result<_, _>>()?;
            let row = match terms.iter().all(dots::is_dots) {
                true => Term::name(DOTS),
                false => list(dots::fold(&terms).map_err(|_| FormatError::at(line.number, STRAY_DOTS))?),
            };
            written.push((line.number, row));
        }
        let rows: Vec<Term> = written.iter().map(|(_, row)| row.clone()).collect();
        Ok(Self { folded: dots::fold(&rows).map_err(|at| FormatError::at(written[at].0, STRAY_DOTS))?, written })
    }
}
