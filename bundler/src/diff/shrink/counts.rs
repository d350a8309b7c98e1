//! Guesses which numbers of a text say how many tests, rows or elements follow. The validator settles each guess.

use std::ops::Range;

use super::lines::{Line, Word, count_at, with_word, word_for};
use super::tree::Tree;

/// A line of counts has no more words than this.
const WIDEST_HEADER: usize = 5;
/// Any count is looked for in so many lines. Further down, only one of the rows that end the text is.
const HEADER_LINES: usize = 8;
/// How many other lines may lie between a count and its rows, and in a test beside its rows.
const MOST_OTHER_LINES: usize = 4;

/// A number, and the things that go when it is lowered.
pub struct Counted {
    /// The line and the word of the number.
    at: (usize, usize),
    pub things: usize,
    /// How much the number is over the count of things, as a tree's vertices are over its edges.
    surplus: usize,
    rows: Rows,
    /// The lines that have a word, or a character of their one word, for each thing.
    columns: Vec<usize>,
}

/// The lines that each thing has to itself.
enum Rows {
    None,
    OneEach {
        first: usize,
    },
    Tests(Vec<Range<usize>>),
    /// The things are its vertices.
    Edges(Tree),
}

/// Without the empty word that a space at the end makes.
fn width(line: &[Word]) -> usize {
    line.len() - usize::from(line.last().is_some_and(|word| word.is_empty()))
}

/// The likeliest first.
pub fn guesses(lines: &[Line]) -> Vec<Counted> {
    let mut found = Vec::new();
    for (index, line) in lines.iter().enumerate().filter(|(_, line)| line.len() <= WIDEST_HEADER) {
        for (position, surplus) in (0..line.len()).flat_map(|position| [(position, 0), (position, 1)]) {
            let things = count_at(line, position).and_then(|count| count.checked_sub(surplus));
            let Some(things) = things.filter(|&things| things > 1) else { continue };
            let at = (index, position);
            let mut add = |rows, columns| found.push(Counted { at, things, surplus, rows, columns });
            if (at, surplus) == ((0, 0), 0) {
                for tests in ways_to_split(lines, things) {
                    add(Rows::Tests(tests), Vec::new());
                }
            }
            if index < HEADER_LINES {
                for (rows, columns) in layouts_after(lines, index, things) {
                    add(rows, columns);
                }
            } else if width(line) == 1 && things == lines.len() - index - 1 {
                add(Rows::OneEach { first: index + 1 }, Vec::new());
            }
        }
    }
    found
}

/// The rows and columns that so many things may take up, below the line `header`.
fn layouts_after(lines: &[Line], header: usize, things: usize) -> Vec<(Rows, Vec<usize>)> {
    let has_an_element_each = |&other: &usize| match &lines[other][..width(&lines[other])] {
        [word] => word.len() == things,
        words => words.len() == things,
    };
    let (columns, mut layouts) = (Vec::from_iter((header + 1..lines.len()).filter(has_an_element_each)), Vec::new());
    if let Some(tree) = Tree::at_end_of(lines, things).filter(|tree| tree.lines.start > header) {
        let weights = columns.iter().copied().filter(|&line| line < tree.lines.start).collect();
        layouts.push((Rows::Edges(tree), weights));
    }
    if let Some(square) = columns.get(..things) {
        layouts.push((Rows::OneEach { first: square[0] }, square.to_vec()));
    }
    // Another count may have the same value, and the other lines.
    for ours in [columns.len(), 1].into_iter().take(columns.len()) {
        layouts.push((Rows::None, columns[..ours].to_vec()));
    }
    if let Some(latest) = lines.len().checked_sub(things).filter(|&first| first > header) {
        let firsts = (header + 1..latest).take(MOST_OTHER_LINES).chain([latest]);
        layouts.extend(firsts.map(|first| (Rows::OneEach { first }, Vec::new())));
    }
    layouts
}

/// Each way in which all the lines after the first are `count` tests. A test has a fixed number of lines, and as many
/// more as up to two numbers of its first line say.
fn ways_to_split(lines: &[Line], count: usize) -> Vec<Vec<Range<usize>>> {
    let mut choices = vec![Vec::new()];
    for one in 0..WIDEST_HEADER {
        choices.push(vec![one]);
        choices.extend((0..one).map(|other| vec![one, other]));
    }
    let mut ways = Vec::new();
    for sizes in choices {
        let fixed_sizes =
            if sizes.is_empty() { vec![(lines.len() - 1) / count] } else { Vec::from_iter(0..=MOST_OTHER_LINES) };
        for fixed in fixed_sizes {
            let test_at = |start: usize| {
                let header = lines.get(start)?;
                let length = sizes.iter().try_fold(fixed, |sum, &at| sum.checked_add(count_at(header, at)?))?;
                Some(start..start.checked_add(length)?).filter(|test| !test.is_empty())
            };
            let tests: Vec<_> = std::iter::successors(test_at(1), |test| test_at(test.end)).collect();
            if tests.len() == count && tests[count - 1].end == lines.len() && !ways.contains(&tests) {
                ways.push(tests);
            }
        }
    }
    ways
}

impl Counted {
    /// `kept` has the indices of the things that stay, in order.
    pub fn keeping(&self, lines: &[Line], kept: &[usize]) -> Vec<Line> {
        let mut lines = lines.to_vec();
        lines[self.at.0] = with_word(&lines[self.at.0], self.at.1, word_for(kept.len() + self.surplus));
        for &index in &self.columns {
            lines[index] = match &lines[index][..width(&lines[index])] {
                [word] => [pick(word, kept).into()].into(),
                words => pick(words, kept).into(),
            };
        }
        let (all, staying) = match &self.rows {
            Rows::None => return lines,
            Rows::OneEach { first } => (*first..first + self.things, pick(&lines[*first..], kept)),
            Rows::Tests(tests) => {
                (1..lines.len(), kept.iter().flat_map(|&test| &lines[tests[test].clone()]).cloned().collect())
            }
            Rows::Edges(tree) => (tree.lines.clone(), tree.keeping(&lines, kept)),
        };
        lines.splice(all, staying);
        lines
    }
}

pub fn pick<T: Clone>(items: &[T], kept: &[usize]) -> Vec<T> {
    kept.iter().map(|&index| items[index].clone()).collect()
}
