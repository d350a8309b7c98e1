//! Shrinks a text for standard input by its lines, words and numbers, when only the validator knows its format.

use super::counts::{self, pick};
use super::lines::{InputLine, number, with_word, word_for};
use super::{ShrinkOutcome, ShrinkTest, halves};
use crate::diagnostic::Result;
use crate::problem::value::Value;

/// A way of removing parts of the input is abandoned if its first this many candidates are all illegal.
const ILLEGAL_TRIES: usize = 4;
/// A shrinking strategy is postponed after this many candidates without progress. When no strategy makes progress, the
/// limit is raised.
const FIRST_PATIENCE: usize = 16;

struct TextShrinker<'a, 't> {
    test: &'a mut ShrinkTest<'t>,
    best: Vec<InputLine>,
    steps: usize,
    patience: usize,
    has_put_off: bool,
    is_out_of_time: bool,
}

/// Shrinks an input text. The result is the last input for which `test` reported a failure. Returns whether shrinking
/// finished before its time ran out.
pub fn text(text: &[u8], test: &mut ShrinkTest<'_>) -> Result<bool> {
    let lines = text.trim_ascii_end().split(|&byte| byte == b'\n');
    let best = lines.map(|line| line.split(|&byte| byte == b' ').map(Into::into).collect()).collect();
    let mut shrinker =
        TextShrinker { test, best, steps: 0, patience: FIRST_PATIENCE, has_put_off: false, is_out_of_time: false };
    // The strategies go from coarse to fine. After any progress, start again from the coarsest.
    let ways = [
        TextShrinker::cut_counted,
        TextShrinker::keep_one_test,
        TextShrinker::cut_uncounted,
        TextShrinker::lower_numbers,
    ];
    let mut next = 0;
    while !shrinker.is_out_of_time {
        let before = shrinker.steps;
        match ways.get(next) {
            Some(way) => way(&mut shrinker)?,
            None if std::mem::take(&mut shrinker.has_put_off) => shrinker.patience *= 8,
            None => return Ok(true),
        }
        next = if shrinker.steps > before || next == ways.len() { 0 } else { next + 1 };
    }
    Ok(false)
}

impl TextShrinker<'_, '_> {
    fn attempt(&mut self, lines: Vec<InputLine>) -> Result<ShrinkOutcome> {
        let mut text = Vec::new();
        for line in &lines {
            text.extend(line.join(&b' '));
            text.push(b'\n');
        }
        let outcome = (self.test)(&vec![Value::Text(text)])?;
        self.is_out_of_time |= outcome == ShrinkOutcome::OutOfTime;
        if outcome == ShrinkOutcome::Fails {
            self.best = lines;
            self.steps += 1;
        }
        Ok(outcome)
    }

    /// Tries to remove ever shorter runs from `count` items. `keeping` builds the text that has only the items with the
    /// given indices.
    fn cut(&mut self, count: usize, keeping: impl Fn(&[usize]) -> Vec<InputLine>) -> Result<()> {
        let (mut kept, mut tries_since_gain, mut was_ever_legal) = (Vec::from_iter(0..count), 0, false);
        for size in halves(count).skip(1) {
            let mut start = 0;
            while start < kept.len() && size < kept.len() {
                if self.is_out_of_time || (!was_ever_legal && tries_since_gain >= ILLEGAL_TRIES) {
                    return Ok(());
                }
                if tries_since_gain >= self.patience {
                    self.has_put_off = true;
                    return Ok(());
                }
                let fewer = [&kept[..start], &kept[kept.len().min(start + size)..]].concat();
                let outcome = self.attempt(keeping(&fewer))?;
                was_ever_legal |= outcome != ShrinkOutcome::Illegal;
                if outcome == ShrinkOutcome::Fails {
                    (kept, tries_since_gain) = (fewer, 0);
                } else {
                    (start, tries_since_gain) = (start + size, tries_since_gain + 1);
                }
            }
        }
        Ok(())
    }

    fn cut_counted(&mut self) -> Result<()> {
        let (lines, before) = (self.best.clone(), self.steps);
        for guess in counts::guesses(&lines) {
            self.cut(guess.items, |kept| guess.keeping(&lines, kept))?;
            // After progress, the remaining guesses are stale, since they describe the longer text.
            if self.steps > before {
                break;
            }
        }
        Ok(())
    }

    /// Tries each test of a multi-test input alone, for tests whose lengths follow no guessed rule. A test is taken to
    /// end at the first line where the validator accepts it as a whole input.
    fn keep_one_test(&mut self) -> Result<()> {
        let lines = self.best.clone();
        if !matches!(&lines[0][..], [count] if number(count).is_some_and(|count| count > 1)) {
            return Ok(());
        }
        let (one, mut start) = (InputLine::from([word_for(1)]), 1);
        for end in 2..=lines.len() {
            if end > self.patience * FIRST_PATIENCE {
                self.has_put_off = true;
                break;
            }
            match self.attempt([std::slice::from_ref(&one), &lines[start..end]].concat())? {
                ShrinkOutcome::Fails | ShrinkOutcome::OutOfTime => break,
                ShrinkOutcome::Passes => start = end,
                ShrinkOutcome::Illegal => {}
            }
        }
        Ok(())
    }

    fn cut_uncounted(&mut self) -> Result<()> {
        let lines = self.best.clone();
        self.cut(lines.len(), |kept| pick(&lines, kept))?;
        for index in self.lines_within_patience() {
            let (lines, line) = (self.best.clone(), self.best[index].clone());
            self.cut(line.len(), |kept| with_line(&lines, index, pick(&line, kept).into()))?;
            if let [word] = &line[..]
                && number(word).is_none()
            {
                self.cut(word.len(), |kept| with_line(&lines, index, [pick(word, kept).into()].into()))?;
            }
        }
        Ok(())
    }

    fn lines_within_patience(&mut self) -> std::ops::Range<usize> {
        self.has_put_off |= self.best.len() > self.patience;
        0..self.best.len().min(self.patience)
    }

    fn lower_numbers(&mut self) -> Result<()> {
        for index in self.lines_within_patience() {
            self.has_put_off |= self.best[index].len() > self.patience;
            for position in 0..self.best[index].len().min(self.patience) {
                self.lower(index, position)?;
            }
        }
        Ok(())
    }

    /// Moves one number of the text as near to 0 as it can go while the input still fails.
    fn lower(&mut self, index: usize, position: usize) -> Result<()> {
        let word = self.best[index][position].clone();
        // A word with leading zeros is a string of digits and not a number, so it is left alone.
        let Some(value) = number(&word).filter(|value| word_for(value) == word) else { return Ok(()) };
        let (mut too_low, mut failing) = (-1, value.saturating_abs());
        while too_low + 1 < failing && !self.is_out_of_time {
            let size = if too_low < 1 { too_low + 1 } else { too_low + (failing - too_low) / 2 };
            let line = with_word(&self.best[index], position, word_for(size * value.signum()));
            match self.attempt(with_line(&self.best, index, line))? {
                ShrinkOutcome::Fails => failing = size,
                _ => too_low = size,
            }
        }
        Ok(())
    }
}

fn with_line(lines: &[InputLine], index: usize, line: InputLine) -> Vec<InputLine> {
    [&lines[..index], &[line], &lines[index + 1..]].concat()
}

#[cfg(test)]
mod tests {
    use super::*;

    type Rows<'a> = std::slice::Iter<'a, Vec<i64>>;

    /// Shrinks `input` and returns the result. A text is legal if `read` consumes all of it, and fails if it has a 7
    /// after its first line.
    fn smallest(input: &str, read: impl Fn(&mut Rows<'_>) -> Option<()>) -> String {
        let mut smallest = input.to_owned();
        let mut test = |input: &Vec<Value>| {
            let Value::Text(bytes) = &input[0] else { unreachable!() };
            let text = String::from_utf8(bytes.clone()).unwrap();
            let rows: Vec<Vec<i64>> = text.lines().map(|line| line.split(' ').flat_map(str::parse).collect()).collect();
            let mut rest = rows.iter();
            if read(&mut rest).is_none() || rest.next().is_some() {
                return Ok(ShrinkOutcome::Illegal);
            }
            if !rows[1..].concat().contains(&7) {
                return Ok(ShrinkOutcome::Passes);
            }
            smallest = text;
            Ok(ShrinkOutcome::Fails)
        };
        assert!(text(input.as_bytes(), &mut test).unwrap());
        smallest
    }

    fn row<'a>(rows: &mut Rows<'a>, width: i64) -> Option<&'a [i64]> {
        rows.next().filter(|row| row.len() as i64 == width && width > 0).map(|row| &row[..])
    }

    fn counted(rows: &mut Rows<'_>, each: impl Fn(&mut Rows<'_>) -> Option<()>) -> Option<()> {
        (0..row(rows, 1)?[0]).try_for_each(|_| each(rows))
    }

    fn array(rows: &mut Rows<'_>) -> Option<()> {
        let length = row(rows, 1)?[0];
        row(rows, length).map(drop)
    }

    fn pair(rows: &mut Rows<'_>) -> Option<()> {
        row(rows, 2).map(drop)
    }

    #[test]
    fn a_length_is_lowered_with_its_elements() {
        assert_eq!(smallest("5\n3 9 7 1 8\n", array), "1\n7\n");
    }

    #[test]
    fn tests_of_one_length_come_down_to_one() {
        let input = format!("5001\n{0}3\n4 7 9\n{0}", "2\n5 6\n".repeat(2500));
        assert_eq!(smallest(&input, |rows| counted(rows, array)), "1\n1\n7\n");
    }

    #[test]
    fn tests_that_count_their_own_rows_come_down_to_one() {
        let input = format!("4001\n{0}2\n1 2\n7 5\n{0}", "1\n5 6\n3\n1 2\n3 4\n5 6\n".repeat(1000));
        assert_eq!(smallest(&input, |rows| counted(rows, |rows| counted(rows, pair))), "1\n1\n7 0\n");
    }

    #[test]
    fn tests_of_any_other_shape_come_down_to_one() {
        let test = |rows: &mut Rows<'_>| pair(rows).and_then(|()| counted(rows, pair));
        let input = "3\n9 9\n1\n5 6\n9 9\n3\n1 2\n3 7\n5 6\n9 9\n2\n1 2\n3 4\n";
        assert_eq!(smallest(input, |rows| counted(rows, test)), "1\n0 0\n1\n0 7\n");
    }

    #[test]
    fn a_tree_has_one_parent_fewer_than_its_count() {
        let tree = |rows: &mut Rows<'_>| {
            let vertices = row(rows, 1)?[0];
            row(rows, vertices - 1)?.iter().zip(1..).all(|(parent, most)| (1..=most).contains(parent)).then_some(())
        };
        assert_eq!(smallest("12\n1 2 3 4 5 6 7 8 9 9 9\n", tree), "8\n1 1 1 1 1 1 7\n");
    }

    #[test]
    fn a_tree_of_edges_loses_vertices_with_their_weights() {
        let tree = |rows: &mut Rows<'_>| {
            let vertices = row(rows, 1)?[0];
            row(rows, vertices)?;
            let edges: Vec<_> = (1..vertices).map(|_| row(rows, 2)).collect::<Option<_>>()?;
            let has_an_edge = |vertex| edges.iter().any(|edge| edge.contains(&vertex) && edge[0] != edge[1]);
            (1..=vertices).all(has_an_edge).then_some(())
        };
        assert_eq!(smallest("5\n1 2 3 4 7\n5 1\n2 1\n4 2\n2 3\n", tree), "2\n0 7\n2 1\n");
    }

    #[test]
    fn a_grid_loses_rows_and_columns() {
        let grid = |rows: &mut Rows<'_>| {
            let size = row(rows, 2)?;
            (0..size[0]).try_for_each(|_| row(rows, size[1]).map(drop))
        };
        assert_eq!(smallest("3 4\n1 2 3 4\n5 6 7 8\n9 1 2 3\n", grid), "1 1\n7\n");
    }

    #[test]
    fn a_square_loses_both_at_once() {
        let square = |rows: &mut Rows<'_>| {
            let size = row(rows, 1)?[0];
            (0..size).try_for_each(|_| row(rows, size).map(drop))
        };
        assert_eq!(smallest("3\n1 2 3\n5 7 8\n9 1 2\n", square), "1\n7\n");
    }
}
