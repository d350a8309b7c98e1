//! Parses the saved cases against the layout, to infer what the notation leaves open: which rows have spaces between
//! their items, and which fields are numbers.

use std::collections::BTreeSet;
use std::path::Path;

use super::HELP;
use super::meaning::Hints;
use super::observed::{SampleValues, observed};
use super::outline::{InputOutline, InputVariable, Subscript, VariableKind};
use super::sketch::{Choices, Sketch};
use crate::diagnostic::{Diagnostic, Result, SourceLocation, fault};
use crate::platform::paths;
use crate::problem::cases::Case;
use crate::problem::constraints::layout::TrailingZeros;
use crate::problem::statement::pattern;
use crate::problem::value::Value;

pub const ON_MISMATCH: &str = "correct the format, or the case; `--saved` runs the cases without the format";
/// The most rows that are tried both with and without spaces between their items. Every combination may be tried.
const MAX_DOUBTFUL_ROWS: usize = 6;
const USUAL_PLACES: u32 = 3;

pub fn fit(sketch: &Sketch, hints: &Hints, cases: &[Case], path: &Path) -> Result<(InputOutline, SampleValues)> {
    let mut joined = sketch.touching.clone();
    joined.extend(sketch.touching_dots.intersection(&hints.lettered).cloned());
    let literal = sketch.keywords().difference(&hints.mentioned).cloned().collect();
    let (mut choices, mut outline, mut words) = as_words(sketch, Choices { joined, literal }, cases, path)?;
    let is_itself = |(index, variable): &(usize, &InputVariable)| {
        let (seen, stem) = (observed(&words, *index), &variable.stem);
        stem.len() > 1 && !seen.is_empty() && seen.iter().all(|word| word.as_text() == Some(stem.as_bytes()))
    };
    let literal: Vec<String> =
        outline.variables.iter().enumerate().filter(is_itself).map(|(_, it)| it.stem.clone()).collect();
    if !literal.is_empty() {
        choices.literal.extend(literal);
        (_, outline, words) = as_words(sketch, choices, cases, path)?;
    }
    for index in 0..outline.variables.len() {
        if outline.variables[index].kind == VariableKind::Word {
            // Pool the values of all the variables with this name, so that `x` has the same type in every form of a
            // query.
            let namesakes =
                (0..outline.variables.len()).filter(|&it| outline.variables[it].stem == outline.variables[index].stem);
            let seen = namesakes.flat_map(|other| observed(&words, other)).filter_map(Value::as_text);
            let seen: Vec<_> = seen.map(String::from_utf8_lossy).collect();
            outline.variables[index].kind = kind_of(&outline.variables[index], &seen, hints);
        }
    }
    let samples = parse(&outline, cases, path)?;
    Ok((outline, samples))
}

/// Parses the cases with every field read as a word, except those that give a count. Rows are first spaced as the
/// layout writes them. If that fails, other spacings are tried, with the fewest changes first.
fn as_words(
    sketch: &Sketch,
    written: Choices,
    cases: &[Case],
    path: &Path,
) -> Result<(Choices, InputOutline, SampleValues)> {
    let attempt = |choices: Choices| -> Result<_> {
        let mut outline = sketch.outline(&choices).map_err(|error| error.of_file(path))?;
        for index in 0..outline.variables.len() {
            if outline.variables[index].kind == VariableKind::Whole && !outline.is_count(&outline.variables[index]) {
                outline.variables[index].kind = VariableKind::Word;
            }
        }
        let samples = parse(&outline, cases, path)?;
        Ok((choices, outline, samples))
    };
    let doubtful: Vec<String> = sketch.joinable().into_iter().take(MAX_DOUBTFUL_ROWS).collect();
    let mut changes: Vec<usize> = (1..1 << doubtful.len()).collect();
    changes.sort_by_key(|change| change.count_ones());
    attempt(written.clone()).or_else(|error| {
        let changed = |change: usize| {
            let flipped: BTreeSet<String> = doubtful
                .iter()
                .enumerate()
                .filter(|(bit, _)| change >> bit & 1 == 1)
                .map(|(_, name)| name.clone())
                .collect();
            attempt(Choices { joined: &written.joined ^ &flipped, ..written.clone() }).ok()
        };
        changes.into_iter().find_map(changed).ok_or(error)
    })
}

fn parse(outline: &InputOutline, cases: &[Case], path: &Path) -> Result<SampleValues> {
    let layout = outline
        .layout(Vec::new())
        .map_err(|what| Diagnostic::new(what).at(SourceLocation::line(path, 1)).help(HELP))?;
    let parsed = cases.iter().map(|case| {
        layout.parse(case.args[0].as_text().unwrap_or_default()).map_err(|mismatch| {
            let (file, line) = (paths::shown(&case.place.path), mismatch.line_of_text);
            fault!("{file} does not have this layout: at its line {line}, {}", mismatch.what)
                .at(SourceLocation::line(path, mismatch.line))
                .help(ON_MISMATCH)
        })
    });
    parsed.collect()
}

fn kind_of(variable: &InputVariable, seen: &[impl AsRef<str>], hints: &Hints) -> VariableKind {
    let (stem, words) = (&variable.stem, || seen.iter().map(AsRef::as_ref));
    let is_list = variable.subscripts.iter().any(|subscript| matches!(subscript, Subscript::Counter { .. }));
    // "A consists of 0 and 1" may describe a list of one-digit numbers rather than a string.
    let is_list_of_digits = is_list && hints.made_of_digits.contains(stem) && words().all(|word| word.len() == 1);
    let is_string = hints.lettered.contains(stem)
        || hints.measured.contains(stem)
        || (hints.made_of_digits.contains(stem) && !is_list_of_digits);
    if is_string || !words().all(|word| pattern!(r"^-?(0|[1-9][0-9]*)(\.[0-9]+)?$").is_match(word)) {
        return VariableKind::Word;
    }
    let places: BTreeSet<u32> =
        words().map(|word| word.split_once('.').map_or(0, |(_, fraction)| fraction.len() as u32)).collect();
    let most = places.last().copied().max(hints.places.get(stem).copied());
    match most.unwrap_or(if hints.real.contains(stem) { USUAL_PLACES } else { 0 }) {
        0 if hints.huge.contains(stem) => VariableKind::Digits,
        0 if words().all(|word| word.parse::<i64>().is_ok()) => VariableKind::Whole,
        most @ 1..=17 if words().all(|word| word.split('.').next().unwrap_or_default().len() + most as usize <= 18) => {
            let zeros =
                if places.iter().all(|&count| count == most) { TrailingZeros::Kept } else { TrailingZeros::Dropped };
            VariableKind::Decimal { places: most, zeros }
        }
        _ => VariableKind::Word,
    }
}
