//! Detects powers of ten that were flattened by copying from a browser, which turns 10<sup>9</sup> into 109.

use regex::Captures;

use crate::problem::statement::pattern;
use crate::text::wording::listed;

/// The smallest exponent that is suspected. Numbers such as 102 and 103 are too likely to be meant literally.
const LEAST_EXPONENT: u32 = 4;

fn exponent(flat: i128) -> Option<u32> {
    let digits = flat.unsigned_abs().to_string();
    let exponent = digits.strip_prefix("10").filter(|rest| !rest.starts_with('0'))?.parse().ok()?;
    (LEAST_EXPONENT..=18).contains(&exponent).then_some(exponent)
}

pub fn unflattened(flat: i128) -> Option<i128> {
    exponent(flat).map(|exponent| flat.signum() * 10_i128.pow(exponent))
}

/// Rewrites each number that may be a flattened power as that power. Returns the new sentence and a description such as
/// "109 for 10^9", or `None` if there is no such number.
pub fn restored(sentence: &str) -> Option<(String, String)> {
    let mut suspects = Vec::new();
    // Leave alone a restatement in brackets, as in "1,000,000 (106)", and digits within a longer number, as in "1,109".
    let restored =
        pattern!(r"[0-9] ?\(-?10[0-9]+\)|[0-9]+(?:[,.^][0-9]+)*").replace_all(sentence, |number: &Captures<'_>| {
            let Some(exponent) = number[0].parse().ok().and_then(exponent) else { return number[0].to_owned() };
            suspects.push(format!("{} for 10^{exponent}", &number[0]));
            format!("10^{exponent}")
        });
    suspects.dedup();
    (!suspects.is_empty()).then(|| (restored.into_owned(), listed(suspects)))
}
