//! Represents standard input as lines of words, reference-counted so that the shrinker's candidates can share them.

use std::rc::Rc;

pub type Word = Rc<[u8]>;
/// The words of one input line. The line is split at every single space, so joining the words restores it exactly.
pub type InputLine = Rc<[Word]>;

pub fn number(word: &[u8]) -> Option<i128> {
    std::str::from_utf8(word).ok()?.parse().ok()
}

pub fn word_for(number: impl ToString) -> Word {
    number.to_string().as_bytes().into()
}

pub fn count_at(line: &[Word], position: usize) -> Option<usize> {
    number(line.get(position)?)?.try_into().ok()
}

pub fn with_word(line: &[Word], position: usize, word: Word) -> InputLine {
    [&line[..position], &[word], &line[position + 1..]].concat().into()
}
