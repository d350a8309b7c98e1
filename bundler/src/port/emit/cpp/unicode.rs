//! Generates Unicode's character classes and case mappings, as compact tables that the C++ helper `table_numbers`
//! decodes.

type TableGenerator = fn() -> Vec<u32>;

/// Each table's generator, by the placeholder that stands for the table in a C++ helper's source.
const TABLES: [(&str, TableGenerator); 8] = [
    ("@UPPERCASE", || class(char::is_uppercase)),
    ("@LOWERCASE", || class(char::is_lowercase)),
    ("@ALPHABETIC", || class(char::is_alphabetic)),
    ("@NUMERIC", || class(char::is_numeric)),
    ("@CASED", || class(|c| makes_sigma_final("", c))),
    ("@CASE_IGNORABLE", || class(|c| makes_sigma_final("a", c) && !makes_sigma_final("", c))),
    ("@TO_UPPER", || mapping(char::to_uppercase)),
    ("@TO_LOWER", || mapping(char::to_lowercase)),
];
const LETTERS_IN_A_LINE: usize = 108;

pub fn with_tables(mut helper: String) -> String {
    for (mark, table) in TABLES {
        if helper.contains(mark) {
            helper = helper.replace(mark, &literal(&table()));
        }
    }
    helper
}

/// Returns whether a Σ that follows `start` and `last` is lowercased to the final form ς. That happens after a Cased
/// character and any number of Case_Ignorable ones, and is the only way in which Rust's standard library reveals those
/// two Unicode properties.
fn makes_sigma_final(start: &str, last: char) -> bool {
    format!("{start}{last}Σ").to_lowercase().ends_with('ς')
}

/// Encodes a character class as the distances between the code points where membership changes, starting from the end
/// of ASCII.
fn class(is_member: fn(char) -> bool) -> Vec<u32> {
    let (mut distances, mut bound, mut is_inside) = (Vec::new(), 128, false);
    for character in '\u{80}'..=char::MAX {
        if is_member(character) != is_inside {
            distances.push(u32::from(character) - bound);
            (bound, is_inside) = (character.into(), !is_inside);
        }
    }
    distances
}

/// A run of evenly spaced characters with parallel case mappings. The first character of each mapping is a fixed
/// distance from its source, and the other characters are the same throughout.
struct CaseRun {
    first: u32,
    width: u32,
    step: u32,
    /// The characters that the run's first character maps to, padded with zeros.
    change: [u32; 3],
}

/// Encodes a case mapping outside ASCII as six numbers for each run of characters. A run's start is stored as its
/// distance from the previous run's start.
fn mapping<I: Iterator<Item = char>>(change_case: fn(char) -> I) -> Vec<u32> {
    let mut runs: Vec<CaseRun> = Vec::new();
    for character in ('\u{80}'..=char::MAX).filter(|&character| change_case(character).ne([character])) {
        let mut changed = change_case(character).map(u32::from);
        let (code, change) = (u32::from(character), std::array::from_fn(|_| changed.next().unwrap_or(0)));
        if let Some(run) = runs.last_mut() {
            let (width, [head, second, third]) = (code - run.first, run.change);
            if change == [head + width, second, third] && (run.width == 0 || width == run.width + run.step) {
                (run.step, run.width) = (width - run.width, width);
                continue;
            }
        }
        runs.push(CaseRun { first: code, width: 0, step: 1, change });
    }
    let (mut numbers, mut previous) = (Vec::new(), 0);
    for CaseRun { first, width, step, change } in runs {
        numbers.extend([first - previous, width, step].into_iter().chain(change));
        previous = first;
    }
    numbers
}

/// Encodes numbers as C++ string literals. Each number is written in base 26 with letters, and its last digit is a
/// capital.
fn literal(numbers: &[u32]) -> String {
    let mut letters = Vec::new();
    for &number in numbers {
        let (start, mut rest) = (letters.len(), number);
        while rest > 0 || letters.len() == start {
            let zero = if letters.len() == start { b'A' } else { b'a' };
            letters.insert(start, char::from(zero + (rest % 26) as u8));
            rest /= 26;
        }
    }
    letters.chunks(LETTERS_IN_A_LINE).map(|line| format!("\n        \"{}\"", String::from_iter(line))).collect()
}
