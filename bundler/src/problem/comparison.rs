//! Decides whether an answer matches the expected one, and describes how it differs.

use std::ops::Range;

use serde::Deserialize;

use super::value::{self, Value};

/// The floating-point tolerances that may be suggested to the user, tightest first.
const USUAL_TOLERANCES: [f64; 4] = [1e-9, 1e-6, 1e-5, 1e-4];
const LONGEST_MARKED_WORD: usize = 24;
const ON_REARRANGED: &str = "they differ only in order; if several answers are right, name a `checker` in the metadata";

/// How a program's output is split up for comparison with the expected output.
#[derive(Clone, Copy, Default, PartialEq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum CompareMode {
    /// Compare line by line, ignoring white space at the end of each line and of the whole text.
    #[default]
    Lines,
    Words,
    WordsAnyCase,
}

#[derive(Clone, Copy)]
pub struct AnswerComparison {
    /// How text output is compared. It is `None` for a class problem, whose answers are typed values.
    pub reading: Option<CompareMode>,
    pub tolerance: Option<f64>,
}

impl AnswerComparison {
    pub fn accepts(self, found: &Value, expected: &Value) -> bool {
        self.first_difference(found, expected).is_none()
    }

    /// Returns the index in `found` of the first line, element or character that differs from `expected`.
    pub fn first_difference(self, found: &Value, expected: &Value) -> Option<usize> {
        let tolerance = self.tolerance.unwrap_or(0.0);
        match (self.reading, found, expected) {
            (Some(CompareMode::Lines), Value::Text(found), Value::Text(expected)) => self.by_lines(found, expected),
            (Some(_), Value::Text(found), Value::Text(expected)) => self.by_words(found, expected),
            _ if found.matches(expected, tolerance) => None,
            (_, Value::Text(found), Value::Text(expected)) => {
                Some(found.iter().zip(expected).take_while(|(a, b)| a == b).count())
            }
            (_, Value::List(found), Value::List(expected)) => {
                Some(found.iter().zip(expected).take_while(|(a, b)| a.matches(b, tolerance)).count())
            }
            _ => Some(0),
        }
    }

    /// Returns the byte range, within line `index` of `own`, of the first word that differs from its counterpart in
    /// `other`. For a long word, the range covers only the first differing character. Returns `None` if the earlier
    /// lines of the two texts hold different numbers of words, since the words then do not line up.
    pub fn first_difference_in_line(self, own: &[u8], other: &[u8], index: usize) -> Option<Range<usize>> {
        let words_before = |text| lines(text).take(index).flat_map(words).count();
        if words_before(own) != words_before(other) {
            return None;
        }
        let (line, mut theirs) = (lines(own).nth(index)?, lines(other).skip(index).flat_map(words));
        let mut start = 0;
        for word in line.split(u8::is_ascii_whitespace) {
            let their_word = if word.is_empty() { Some(word) } else { theirs.next() };
            if !their_word.is_some_and(|theirs| self.words_match(word, theirs)) {
                let shared = word.iter().zip(their_word.unwrap_or_default()).take_while(|(a, b)| a == b).count();
                let is_long = word.len() > LONGEST_MARKED_WORD;
                return Some(if is_long {
                    start + shared..start + word.len().min(shared + 1)
                } else {
                    start..start + word.len()
                });
            }
            start += word.len() + 1;
        }
        None
    }

    fn by_lines(self, found: &[u8], expected: &[u8]) -> Option<usize> {
        let (mut found, mut expected, mut index) = (lines(found), lines(expected), 0);
        loop {
            match (found.next(), expected.next()) {
                (None, None) => return None,
                (Some(ours), Some(theirs)) if self.lines_match(ours, theirs) => index += 1,
                _ => return Some(index),
            }
        }
    }

    fn lines_match(self, found: &[u8], expected: &[u8]) -> bool {
        let [ours, theirs] = [found, expected].map(|line| line.split(|&byte| byte == b' '));
        found == expected
            || (ours.clone().count() == theirs.clone().count() && ours.zip(theirs).all(|(a, b)| self.words_match(a, b)))
    }

    fn by_words(self, found: &[u8], expected: &[u8]) -> Option<usize> {
        let (mut expected, mut last) = (words(expected), 0);
        for (index, line) in lines(found).enumerate() {
            if !words(line).all(|word| expected.next().is_some_and(|theirs| self.words_match(word, theirs))) {
                return Some(index);
            }
            last = index;
        }
        expected.next().map(|_| last)
    }

    /// Compares two words of output. The tolerance applies to numbers, but two integers must match exactly.
    fn words_match(self, found: &[u8], expected: &[u8]) -> bool {
        if found == expected
            || (self.reading == Some(CompareMode::WordsAnyCase) && found.eq_ignore_ascii_case(expected))
        {
            return true;
        }
        let is_whole = |word: &[u8]| word.iter().all(|byte| byte.is_ascii_digit() || b"+-".contains(byte));
        match (self.tolerance, number(found), number(expected)) {
            (Some(tolerance), Some(ours), Some(theirs)) if !is_whole(found) || !is_whole(expected) => {
                value::close(ours, theirs, tolerance)
            }
            _ => false,
        }
    }

    /// Explains how a rejected answer differs from the expected one, and names the strictest metadata settings that
    /// would accept it.
    pub fn suggest(self, found: &Value, expected: &Value) -> Option<String> {
        let looser =
            [(CompareMode::Words, "spacing", "words"), (CompareMode::WordsAnyCase, "letter case", "words-any-case")];
        let readings = [None].into_iter().chain(looser.into_iter().filter(|_| self.reading.is_some()).map(Some));
        let tolerances = [None].into_iter().chain(USUAL_TOLERANCES.map(Some));
        let choices = tolerances.flat_map(|tolerance| readings.clone().map(move |reading| (reading, tolerance)));
        for (reading, tolerance) in choices {
            let changed = Self {
                reading: reading.map(|(reading, ..)| reading).or(self.reading),
                tolerance: tolerance.or(self.tolerance),
            };
            if !changed.accepts(found, expected) {
                continue;
            }
            let of_reading = reading.map(|(_, what, name)| (what, format!("`compare = \"{name}\"`")));
            let of_tolerance = tolerance.map(|tolerance| ("the last digits", format!("`tolerance = {tolerance:e}`")));
            let (whats, keys): (Vec<_>, Vec<_>) = of_reading.into_iter().chain(of_tolerance).unzip();
            let (what, keys) = (whats.join(" and "), keys.join(" and "));
            return (!what.is_empty())
                .then(|| format!("they differ only in {what}; if the judge allows that, set {keys}"));
        }
        self.is_rearranged(found, expected).then(|| ON_REARRANGED.into())
    }

    /// Returns whether `found` has the same words, elements or characters as `expected`, in any order.
    fn is_rearranged(self, found: &Value, expected: &Value) -> bool {
        let sorted_parts = |value: &Value| {
            let mut parts: Vec<Vec<u8>> = match (self.reading, value) {
                (Some(_), Value::Text(output)) => words(output).map(Into::into).collect(),
                (None, Value::Text(string)) => string.iter().map(|&character| vec![character]).collect(),
                (_, Value::List(items)) => items.iter().map(|item| item.to_string().into()).collect(),
                _ => Vec::new(),
            };
            parts.sort();
            parts
        };
        let parts = sorted_parts(found);
        parts.len() > 1 && parts == sorted_parts(expected)
    }
}

fn lines(text: &[u8]) -> impl Iterator<Item = &[u8]> {
    text.trim_ascii_end().split(|&byte| byte == b'\n').map(<[u8]>::trim_ascii_end)
}

fn words(text: &[u8]) -> impl Iterator<Item = &[u8]> {
    text.split(u8::is_ascii_whitespace).filter(|word| !word.is_empty())
}

/// Parses a word as a finite number. `inf` and `nan` give `None`, so they are compared as plain words.
fn number(word: &[u8]) -> Option<f64> {
    std::str::from_utf8(word).ok()?.parse().ok().filter(|number: &f64| number.is_finite())
}

#[cfg(test)]
mod tests {
    use super::*;

    const LINES: AnswerComparison = AnswerComparison { reading: Some(CompareMode::Lines), tolerance: None };
    const WORDS: AnswerComparison = AnswerComparison { reading: Some(CompareMode::Words), tolerance: None };
    const ROUGHLY: AnswerComparison = AnswerComparison { tolerance: Some(1e-6), ..LINES };

    fn difference(comparison: AnswerComparison, found: &str, expected: &str) -> Option<usize> {
        comparison.first_difference(&Value::Text(found.into()), &Value::Text(expected.into()))
    }

    fn suggestion(found: &str, expected: &str) -> Option<String> {
        let whole = LINES.suggest(&Value::Text(found.into()), &Value::Text(expected.into()))?;
        whole.split_once("set ").map(|(_, keys)| keys.to_owned())
    }

    #[test]
    fn words_may_be_spaced_in_any_way() {
        assert_eq!(difference(WORDS, "a\n\n b\tc", "a b\r\nc\n"), None);
    }

    #[test]
    fn a_wrong_word_is_placed_on_its_own_line() {
        assert_eq!(difference(WORDS, "a\nb\nx", "a b c"), Some(2));
    }

    #[test]
    fn the_first_wrong_word_of_a_line_is_found() {
        assert_eq!(ROUGHLY.first_difference_in_line(b"x\n1.0  22 3", b"x\n1.0000001 23 4", 1), Some(5..7));
    }

    #[test]
    fn only_the_first_wrong_character_of_a_long_word_is_marked() {
        let [own, other] = ["0", "1"].map(|last| "0".repeat(99) + last + "0");
        assert_eq!(LINES.first_difference_in_line(own.as_bytes(), other.as_bytes(), 0), Some(99..100));
    }

    #[test]
    fn a_word_too_many_or_too_few_differs() {
        assert_eq!([difference(WORDS, "a b", "a"), difference(WORDS, "a", "a b")], [Some(0); 2]);
    }

    #[test]
    fn the_boundary_is_inside_the_tolerance() {
        for (found, expected) in [("0.300001", "0.3"), ("0.099999", "0.1"), ("7.000007", "7"), ("0.000001", "0")] {
            assert_eq!(difference(ROUGHLY, found, expected), None, "{found}");
        }
    }

    #[test]
    fn just_past_the_boundary_is_outside() {
        assert_eq!(difference(ROUGHLY, "0.300001001", "0.3"), Some(0));
    }

    #[test]
    fn words_that_could_be_read_as_numbers_stay_words() {
        for (found, expected) in [("inf", "INF"), ("NaN", "nan"), ("Infinity", "inf"), ("1e999", "2e999")] {
            assert_eq!(difference(ROUGHLY, found, expected), Some(0), "{found}");
        }
    }

    #[test]
    fn whole_numbers_get_no_tolerance() {
        assert_eq!(difference(ROUGHLY, "1000000001", "1000000000"), Some(0));
    }

    #[test]
    fn the_gentlest_key_is_suggested() {
        assert_eq!(suggestion("1  2", "1 2").unwrap(), "`compare = \"words\"`");
        assert_eq!(suggestion("Yes", "YES").unwrap(), "`compare = \"words-any-case\"`");
        assert_eq!(suggestion("0.5000001", "0.5").unwrap(), "`tolerance = 1e-6`");
    }

    #[test]
    fn the_right_words_in_another_order_suggest_a_checker() {
        let suggested = LINES.suggest(&Value::Text("2\n3 1".into()), &Value::Text("1 2 3".into()));
        assert_eq!(suggested.as_deref(), Some(ON_REARRANGED));
    }

    #[test]
    fn the_right_elements_in_another_order_suggest_a_checker() {
        let [found, expected] = [[2, 1], [1, 2]].map(|list| Value::List(list.map(Value::Int).into()));
        assert_eq!(
            AnswerComparison { reading: None, ..LINES }.suggest(&found, &expected).as_deref(),
            Some(ON_REARRANGED)
        );
    }

    #[test]
    fn nothing_is_suggested_for_another_answer() {
        assert_eq!(suggestion("0.6", "0.5"), None);
    }
}
