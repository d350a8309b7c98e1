//! A set of printable characters, and its spelling in the metadata.

const CLASSES: [fn(&u8) -> bool; 3] = [u8::is_ascii_digit, u8::is_ascii_lowercase, u8::is_ascii_uppercase];

#[derive(Clone)]
pub struct Alphabet {
    /// The characters of the set, in ascending order.
    pub letters: Vec<u8>,
    is_letter: [bool; 256],
}

fn are_of_one_class(first: u8, last: u8) -> bool {
    CLASSES.iter().any(|class| class(&first) && class(&last))
}

impl Alphabet {
    pub fn of(letters: impl IntoIterator<Item = u8>) -> Self {
        let mut is_letter = [false; 256];
        for letter in letters {
            is_letter[usize::from(letter)] = true;
        }
        Self { letters: (0..=u8::MAX).filter(|&byte| is_letter[usize::from(byte)]).collect(), is_letter }
    }

    pub fn printable() -> Self {
        Self::of(b' '..=b'~')
    }

    /// Parses a set of characters such as `a-z0-9_`. A `-` makes a range only between two digits or two letters of the
    /// same case. Any other `-` stands for itself.
    pub fn read(spelling: &str) -> Result<Self, String> {
        if spelling.is_empty() || !Self::printable().has_all(spelling.as_bytes()) {
            return Err("`alphabet` takes one or more printable ASCII characters, such as \"01\" or \"a-z\"".into());
        }
        let (mut letters, mut rest) = (Vec::new(), spelling.as_bytes());
        while let [first, after @ ..] = rest {
            rest = match after {
                [b'-', last, after @ ..] if first < last && are_of_one_class(*first, *last) => {
                    letters.extend(*first..=*last);
                    after
                }
                _ => {
                    letters.push(*first);
                    after
                }
            };
        }
        Ok(Self::of(letters))
    }

    pub fn spelling(&self) -> String {
        let mut spelling = String::new();
        for run in self.letters.chunk_by(|&a, &b| a + 1 == b && are_of_one_class(a, b)) {
            match *run {
                [first, _, .., last] => spelling.extend([first, b'-', last].map(char::from)),
                _ => spelling.extend(run.iter().filter(|&&letter| letter != b'-').map(|&letter| char::from(letter))),
            }
        }
        // The dash goes last, where it cannot be mistaken for part of a range.
        spelling + if self.has(b'-') { "-" } else { "" }
    }

    pub fn has(&self, letter: u8) -> bool {
        self.is_letter[usize::from(letter)]
    }

    pub fn has_all(&self, text: &[u8]) -> bool {
        text.iter().all(|&letter| self.has(letter))
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::seeded_cases())]
        #[test]
        fn a_spelling_reads_back(letters in proptest::collection::vec(32u8..127, 1..120)) {
            let alphabet = Alphabet::of(letters);
            prop_assert_eq!(Alphabet::read(&alphabet.spelling()).unwrap().letters, alphabet.letters);
        }
    }
}
