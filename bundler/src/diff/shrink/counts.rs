//! Guesses which numbers in an input text count the tests, rows or elements that follow. The validator decides whether
//! a guess gives legal inputs.

use std::ops::Range;

use super::lines::{InputLine, Word, count_at, with_word, word_for};
use super::tree::Tree;

/// A line with more words than this is not searched for counts.
const WIDEST_HEADER: usize = 5;
/// Counts of every kind are looked for in this many lines at the top. Further down, a number is only taken to count all
/// the remaining lines.
const HEADER_LINES: usize = 8;
/// The most lines that may lie between a count and its rows, and the most that a test may have besides its counted
/// rows.
const MOST_OTHER_LINES: usize = 4;

/// A guess that one number in the input is a count, with the rows and columns that are removed when it is lowered.
pub struct Counted {
    /// The line index and the word index of the count.
    at: (usize, usize),
    pub items: usize,
    /// How much the number exceeds the count of items: 1 if `n` is followed by `n - 1` edges, and otherwise 0.
    surplus: usize,
    rows: CountedRows,
    /// The indices of the lines that have one word for each counted item, or a single word with one character for each.
    columns: Vec<usize>,
}

/// Which whole lines of the input belong to each counted item.
enum CountedRows {
    None,
    OneEach {
        first: usize,
    },
    Tests(Vec<Range<usize>>),
    /// The counted items are the vertices of this tree, whose edges take a line each.
    Edges(Tree),
}

/// Counts a line's words, ignoring the empty word that a trailing space makes.
fn width(line: &[Word]) -> usize {
    line.len() - usize::from(line.last().is_some_and(|word| word.is_empty()))
}

/// Guesses which numbers in the text are counts, and what they count. The likeliest guesses come first.
pub fn guesses(lines: &[InputLine]) -> Vec<Counted> {
    let mut found = Vec::new();
    for (index, line) in lines.iter().enumerate().filter(|(_, line)| line.len() <= WIDEST_HEADER) {
        for (position, surplus) in (0..line.len()).flat_map(|position| [(position, 0), (position, 1)]) {
            let items = count_at(line, position).and_then(|count| count.checked_sub(surplus));
            let Some(items) = items.filter(|&items| items > 1) else { continue };
            let at = (index, position);
            let mut add = |rows, columns| found.push(Counted { at, items, surplus, rows, columns });
            if (at, surplus) == ((0, 0), 0) {
                for tests in ways_to_split(lines, items) {
                    add(CountedRows::Tests(tests), Vec::new());
                }
            }
            if index < HEADER_LINES {
                for (rows, columns) in layouts_after(lines, index, items) {
                    add(rows, columns);
                }
            } else if width(line) == 1 && items == lines.len() - index - 1 {
                add(CountedRows::OneEach { first: index + 1 }, Vec::new());
            }
        }
    }
    found
}

/// Returns the ways in which `items` counted items may be laid out as rows and columns below the line `header`.
fn layouts_after(lines: &[InputLine], header: usize, items: usize) -> Vec<(CountedRows, Vec<usize>)> {
    let has_an_element_each = |&other: &usize| match &lines[other][..width(&lines[other])] {
        [word] => word.len() == items,
        words => words.len() == items,
    };
    let (columns, mut layouts) = (Vec::from_iter((header + 1..lines.len()).filter(has_an_element_each)), Vec::new());
    if let Some(tree) = Tree::at_end_of(lines, items).filter(|tree| tree.lines.start > header) {
        let weights = columns.iter().copied().filter(|&line| line < tree.lines.start).collect();
        layouts.push((CountedRows::Edges(tree), weights));
    }
    if let Some(square) = columns.get(..items) {
        layouts.push((CountedRows::OneEach { first: square[0] }, square.to_vec()));
    }
    // Try all the matching lines as columns, and then only the first, since the others may belong to another count that
    // has the same value.
    for ours in [columns.len(), 1].into_iter().take(columns.len()) {
        layouts.push((CountedRows::None, columns[..ours].to_vec()));
    }
    if let Some(latest) = lines.len().checked_sub(items).filter(|&first| first > header) {
        let firsts = (header + 1..latest).take(MOST_OTHER_LINES).chain([latest]);
        layouts.extend(firsts.map(|first| (CountedRows::OneEach { first }, Vec::new())));
    }
    layouts
}

/// Returns each way to split all the lines after the first into `count` tests. A test has a fixed number of lines, plus
/// the sum of up to two numbers in its first line.
fn ways_to_split(lines: &[InputLine], count: usize) -> Vec<Vec<Range<usize>>> {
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
    /// Returns the text with only the counted items whose indices are in `kept`, which is ascending, and with the count
    /// lowered to match.
    pub fn keeping(&self, lines: &[InputLine], kept: &[usize]) -> Vec<InputLine> {
        let mut lines = lines.to_vec();
        lines[self.at.0] = with_word(&lines[self.at.0], self.at.1, word_for(kept.len() + self.surplus));
        for &index in &self.columns {
            lines[index] = match &lines[index][..width(&lines[index])] {
                [word] => [pick(word, kept).into()].into(),
                words => pick(words, kept).into(),
            };
        }
        let (all, staying) = match &self.rows {
            CountedRows::None => return lines,
            CountedRows::OneEach { first } => (*first..first + self.items, pick(&lines[*first..], kept)),
            CountedRows::Tests(tests) => {
                (1..lines.len(), kept.iter().flat_map(|&test| &lines[tests[test].clone()]).cloned().collect())
            }
            CountedRows::Edges(tree) => (tree.lines.clone(), tree.keeping(&lines, kept)),
        };
        lines.splice(all, staying);
        lines
    }
}

pub fn pick<T: Clone>(items: &[T], kept: &[usize]) -> Vec<T> {
    kept.iter().map(|&index| items[index].clone()).collect()
}
