//! A browser copies 10<sup>9</sup> as 109.

use regex::Captures;

use crate::problem::statement::pattern;

/// Below this, the flat number is too likely to be meant.
const LEAST_EXPONENT: u32 = 4;

fn exponent(flat: i128) -> Option<u32> {
    let digits = flat.unsigned_abs().to_string();
    let exponent = digits.strip_prefix("10").filter(|rest| !rest.starts_with('0'))?.parse().ok()?;
    (LEAST_EXPONENT..=18).contains(&exponent).then_some(exponent)
}

pub fn unflattened(flat: i128) -> Option<i128> {
    exponent(flat).map(|exponent| flat.signum() * 10_i128.pow(exponent))
}

/// The sentence with a power for each number that may have been one, and a list such as "109 for 10^9".
pub fn restored(sentence: &str) -> Option<(String, String)> {
    let mut suspects = Vec::new();
    // One in brackets after a number, or in a longer number, is not a bound.
    let restored =
        pattern!(r"[0-9] ?\(-?10[0-9]+\)|[0-9]+(?:[,.^][0-9]+)*").replace_all(sentence, |number: &Captures<'_>| {
            let Some(exponent) = number[0].parse().ok().and_then(exponent) else { return number[0].to_owned() };
            suspects.push(format!("{} for 10^{exponent}", &number[0]));
            format!("10^{exponent}")
        });
    suspects.dedup();
    (!suspects.is_empty()).then(|| (restored.into_owned(), crate::text::wording::listed(suspects)))
}
