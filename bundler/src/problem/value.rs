//! The dynamically typed values that test cases use as arguments and answers.

use std::fmt::{self, Write};
use std::hash::{Hash, Hasher};

use crate::text::wording::listed;

/// No generated string or list is longer than this, and no list of strings has more characters in total.
pub const MAX_LENGTH: usize = 10_000_000;

#[derive(Clone, Debug, PartialEq, PartialOrd)]
pub enum Value {
    Int(i64),
    Double(f64),
    Char(char),
    Bool(bool),
    /// A string. It holds bytes rather than UTF-8, because a faulty C++ solution may return anything.
    Text(Vec<u8>),
    List(Vec<Value>),
}

impl Value {
    /// Returns the length of a string or a list, and `None` for a scalar.
    pub fn length(&self) -> Option<usize> {
        match self {
            Self::Text(bytes) => Some(bytes.len()),
            Self::List(items) => Some(items.len()),
            _ => None,
        }
    }

    pub fn as_int(&self) -> Option<i64> {
        if let Self::Int(number) = self { Some(*number) } else { None }
    }

    pub fn as_text(&self) -> Option<&[u8]> {
        if let Self::Text(bytes) = self { Some(bytes) } else { None }
    }

    /// Returns the element of nested lists that the indices in `path` lead to.
    pub fn part(&self, path: &[usize]) -> Option<&Self> {
        path.iter().try_fold(self, |value, &index| if let Self::List(items) = value { items.get(index) } else { None })
    }

    pub fn part_mut(&mut self, path: &[usize]) -> Option<&mut Self> {
        let step = |value, &index| if let &mut Self::List(ref mut items) = value { items.get_mut(index) } else { None };
        path.iter().try_fold(self, step)
    }

    /// Returns the index path of every element that is nested `depth` levels deep.
    pub fn paths(&self, depth: usize) -> Vec<Vec<usize>> {
        let mut paths = vec![Vec::new()];
        for _ in 0..depth {
            let below = |path: &Vec<usize>| {
                let length = self.part(path).and_then(Self::length).unwrap_or(0);
                (0..length).map(|index| [path, &[index][..]].concat()).collect::<Vec<_>>()
            };
            paths = paths.iter().flat_map(below).collect();
        }
        paths
    }

    /// Returns the scalars and strings inside nested lists, in order. Any other value is its own only leaf.
    pub fn leaves(&self) -> Vec<&Self> {
        if let Self::List(items) = self { items.iter().flat_map(Self::leaves).collect() } else { vec![self] }
    }

    /// Returns the length of the longest string or list within the value, counting the value itself, or 0 for a scalar.
    pub fn greatest_length(&self) -> usize {
        match self {
            Self::List(items) => items.iter().map(Self::greatest_length).fold(items.len(), usize::max),
            _ => self.length().unwrap_or(0),
        }
    }

    /// Returns whether a judge would accept this value as `expected`: doubles within `tolerance`, all else exactly.
    pub fn matches(&self, expected: &Self, tolerance: f64) -> bool {
        match (self, expected) {
            (Self::Double(found), Self::Double(expected)) => close(*found, *expected, tolerance),
            (Self::List(found), Self::List(expected)) => {
                found.len() == expected.len() && found.iter().zip(expected).all(|(a, b)| a.matches(b, tolerance))
            }
            _ => self == expected,
        }
    }

    pub fn to_json(&self) -> serde_json::Value {
        match self {
            Self::Int(number) => (*number).into(),
            Self::Double(number) if number.is_finite() => (*number).into(),
            Self::Double(_) => self.to_string().into(),
            Self::Char(character) => character.to_string().into(),
            Self::Bool(truth) => (*truth).into(),
            Self::Text(bytes) => String::from_utf8_lossy(bytes).into(),
            Self::List(items) => items.iter().map(Self::to_json).collect(),
        }
    }
}

/// Returns whether the absolute error of `found`, or its error relative to `expected`, is within `tolerance`. NaN is
/// close only to NaN.
pub fn close(found: f64, expected: f64, tolerance: f64) -> bool {
    if !found.is_finite() || !expected.is_finite() {
        return found == expected || (found.is_nan() && expected.is_nan());
    }
    // Decimals that are exactly the tolerance apart may be a little further apart once they are rounded to binary.
    let rounding = if tolerance > 0.0 { 2.0 * f64::EPSILON * found.abs().max(expected.abs()) } else { 0.0 };
    (found - expected).abs() <= tolerance * expected.abs().max(1.0) + rounding
}

/// Sorts items that are only partially ordered. The result is reliable only without NaN, which no legal input has.
pub fn sort<T: PartialOrd>(items: &mut [T]) {
    items.sort_unstable_by(|a, b| a.partial_cmp(b).unwrap_or(std::cmp::Ordering::Equal));
}

/// Returns a 64-bit hash that can stand for the value in a set. Two different values collide about once in 2^64 pairs.
pub fn fingerprint(value: &impl Hash) -> u64 {
    let mut hasher = std::hash::DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}

/// Returns whether all the items differ, by comparing their hashes. A collision can only report a false duplicate,
/// which wastes a generated input. A real duplicate is never missed.
pub fn are_distinct<T: Hash>(items: impl IntoIterator<Item = T>) -> bool {
    let mut fingerprints: Vec<u64> = items.into_iter().map(|item| fingerprint(&item)).collect();
    fingerprints.sort_unstable();
    fingerprints.windows(2).all(|pair| pair[0] != pair[1])
}

/// Doubles are hashed by their bits, with -0.0 turned into 0.0. That agrees with `==`, since no legal input has NaN.
impl Hash for Value {
    fn hash<H: Hasher>(&self, state: &mut H) {
        match self {
            Self::Int(number) => number.hash(state),
            Self::Double(number) => (number + 0.0).to_bits().hash(state),
            Self::Char(character) => character.hash(state),
            Self::Bool(truth) => truth.hash(state),
            Self::Text(bytes) => bytes.hash(state),
            Self::List(items) => items.hash(state),
        }
    }
}

/// Prints a value as TopCoder's examples write it, such as `{1, 2}` or `"ab"`.
impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Int(number) => write!(f, "{number}"),
            Self::Double(number) => f.write_str(&format!("{number:?}").replace("inf", "Infinity")),
            Self::Char(character) => write_quoted(f, '\'', &character.to_string()),
            Self::Bool(truth) => write!(f, "{truth}"),
            Self::Text(bytes) => write_quoted(f, '"', &String::from_utf8_lossy(bytes)),
            Self::List(items) => write!(f, "{{{}}}", listed(items)),
        }
    }
}

fn write_quoted(f: &mut fmt::Formatter<'_>, quote: char, text: &str) -> fmt::Result {
    f.write_char(quote)?;
    for character in text.chars() {
        if character == quote || character == '\\' {
            f.write_char('\\')?;
        }
        f.write_char(character)?;
    }
    f.write_char(quote)
}

/// Prints arguments as an example lists them, one on each line.
pub fn lines(args: &[Value]) -> String {
    args.iter().map(|arg| format!("{arg}\n")).collect()
}

#[cfg(test)]
mod tests {
    use super::close;

    #[test]
    fn tolerance_is_absolute_near_zero() {
        assert!(close(0.9e-9, 0.0, 1e-9) && !close(1.1e-9, 0.0, 1e-9));
    }

    #[test]
    fn tolerance_is_relative_to_a_large_expected_value() {
        assert!(close(1e12 + 900.0, 1e12, 1e-9) && !close(1e12 + 1100.0, 1e12, 1e-9));
    }

    #[test]
    fn nan_is_close_only_to_nan() {
        assert!(close(f64::NAN, f64::NAN, 1e-9) && !close(f64::NAN, 1.0, 1e-9) && !close(1.0, f64::NAN, 1e-9));
    }

    #[test]
    fn a_finite_number_is_not_close_to_infinity() {
        assert!(!close(1.0, f64::INFINITY, 1e-9));
    }
}
