//! Guesses which numbers of a text say how many tests, rows or elements follow. The validator settles each guess.

use std::ops::Range;
use std::rc::Rc;

pub type Word = Rc<[u8]>;
/// Split at single spaces, so that nothing is lost.
pub type Line = Rc<[Word]>;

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
    count: usize,
    /// The lines of each thing.
    rows: Vec<Range<usize>>,
    /// The lines that have a word, or a character of their one word, for each thing.
    columns: Vec<usize>,
}

pub fn number(word: &[u8]) -> Option<i128> {
    std::str::from_utf8(word).ok()?.parse().ok()
}

pub fn word_for(number: impl ToString) -> Word {
    number.to_string().as_bytes().into()
}

fn count_at(line: &[Word], position: usize) -> Option<usize> {
    number(line.get(position)?)?.try_into().ok()
}

/// Without the empty word that a space at the end makes.
fn width(line: &[Word]) -> usize {
    line.len() - usize::from(line.last().is_some_and(|word| word.is_empty()))
}

/// The likeliest first.
pub fn guesses(lines: &[Line]) -> Vec<Counted> {
    let mut found = Vec::new();
    for (index, line) in lines.iter().enumerate().filter(|(_, line)| line.len() <= WIDEST_HEADER) {
        for position in 0..line.len() {
            let Some(count) = count_at(line, position).filter(|&count| count > 1) else { continue };
            let mut add = |rows, columns| found.push(Counted { at: (index, position), count, rows, columns });
            if index >= HEADER_LINES {
                if width(line) == 1 && count == lines.len() - index - 1 {
                    add(single_rows(index + 1, count), Vec::new());
                }
                continue;
            }
            if (index, position) == (0, 0) {
                for tests in ways_to_split(lines, count) {
                    add(tests, Vec::new());
                }
            }
            let has_an_element_each = |&other: &usize| match &lines[other][..width(&lines[other])] {
                [word] => word.len() == count,
                words => words.len() == count,
            };
            let columns: Vec<usize> = (index + 1..lines.len()).filter(has_an_element_each).collect();
            if columns.len() >= count {
                add(single_rows(columns[0], count), columns[..count].to_vec());
            }
            // Another count may have the same value, and the other lines.
            for ours in [columns.len(), 1].into_iter().take(columns.len()) {
                add(Vec::new(), columns[..ours].to_vec());
            }
            let Some(last_start) = lines.len().checked_sub(count).filter(|&start| start > index) else { continue };
            for start in (index + 1..last_start).take(MOST_OTHER_LINES).chain([last_start]) {
                add(single_rows(start, count), Vec::new());
            }
        }
    }
    found
}

fn single_rows(start: usize, count: usize) -> Vec<Range<usize>> {
    (start..start + count).map(|row| row..row + 1).collect()
}

/// Each way in which all the lines after the first are `count` tests. A test has a fixed number of lines, and as many
/// more as up to two numbers of its first line say.
fn ways_to_split(lines: &[Line], count: usize) -> Vec<Vec<Range<usize>>> {
    let positions = || [None].into_iter().chain((0..WIDEST_HEADER).map(Some));
    let pairs = positions().flat_map(|one| {
        positions().filter(move |&other| other < one || one.is_none() && other.is_none()).map(move |other| [one, other])
    });
    let mut ways = Vec::new();
    for sizes in pairs {
        let fixed_sizes =
            if sizes == [None; 2] { vec![(lines.len() - 1) / count] } else { Vec::from_iter(0..=MOST_OTHER_LINES) };
        for fixed in fixed_sizes {
            let test_at = |start: usize| {
                let header = lines.get(start)?;
                let length =
                    sizes.iter().flatten().try_fold(fixed, |sum, &at| sum.checked_add(count_at(header, at)?))?;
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
    pub fn count(&self) -> usize {
        self.count
    }

    /// `kept` has the indices of the things that stay, in order.
    pub fn keeping(&self, lines: &[Line], kept: &[usize]) -> Vec<Line> {
        let mut lines = lines.to_vec();
        lines[self.at.0] = with_word(&lines[self.at.0], self.at.1, word_for(kept.len()));
        for &index in &self.columns {
            lines[index] = match &lines[index][..width(&lines[index])] {
                [word] => [pick(word, kept).into()].into(),
                words => pick(words, kept).into(),
            };
        }
        if let (Some(first), Some(last)) = (self.rows.first(), self.rows.last()) {
            let staying: Vec<Line> = kept.iter().flat_map(|&thing| lines[self.rows[thing].clone()].to_vec()).collect();
            lines.splice(first.start..last.end, staying);
        }
        lines
    }
}

pub fn pick<T: Clone>(items: &[T], kept: &[usize]) -> Vec<T> {
    kept.iter().map(|&index| items[index].clone()).collect()
}

pub fn with_word(line: &[Word], position: usize, word: Word) -> Line {
    [&line[..position], &[word], &line[position + 1..]].concat().into()
}
