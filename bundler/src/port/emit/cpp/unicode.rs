//! Unicode's classes of characters, as tables that the helper `in_table` reads.

type Class = fn(char) -> bool;

/// By the word that stands for the table in a helper.
const CLASSES: [(&str, Class); 4] = [
    ("@UPPERCASE", char::is_uppercase),
    ("@LOWERCASE", char::is_lowercase),
    ("@ALPHABETIC", char::is_alphabetic),
    ("@NUMERIC", char::is_numeric),
];
const LETTERS_IN_A_LINE: usize = 108;

pub fn with_tables(mut helper: String) -> String {
    for (mark, is_member) in CLASSES {
        if helper.contains(mark) {
            helper = helper.replace(mark, &literal(&table(is_member)));
        }
    }
    helper
}

/// The distances between the bounds of the class, from the end of ASCII on. Each is in base 26, with a capital for its
/// last digit.
fn table(is_member: Class) -> Vec<char> {
    let (mut letters, mut bound, mut is_inside) = (Vec::new(), 128, false);
    for character in '\u{80}'..=char::MAX {
        if is_member(character) == is_inside {
            continue;
        }
        let (start, mut distance) = (letters.len(), u32::from(character) - bound);
        while distance > 0 || letters.len() == start {
            let zero = if letters.len() == start { b'A' } else { b'a' };
            letters.insert(start, char::from(zero + (distance % 26) as u8));
            distance /= 26;
        }
        (bound, is_inside) = (character.into(), !is_inside);
    }
    letters
}

fn literal(letters: &[char]) -> String {
    letters.chunks(LETTERS_IN_A_LINE).map(|line| format!("\n        \"{}\"", String::from_iter(line))).collect()
}
