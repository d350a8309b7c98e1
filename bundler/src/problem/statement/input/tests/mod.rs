//! Tests of `format.txt`. Most check a notation with one input that it allows and one that it rejects.

mod constraints;
mod graphs;
mod layouts;
mod limits;
mod notation;

use super::{InputFormat, read};
use crate::diagnostic::{Result, SourceLocation};
use crate::diff::legal_share_of_draws;
use crate::problem::cases::Case;
use crate::problem::value::Value;

fn input(text: &str) -> Vec<Value> {
    vec![Value::Text(text.into())]
}

pub fn with_sample(format: &str, sample: &str) -> Result<Option<InputFormat>> {
    let case = Case {
        args: input(sample),
        expected: None,
        place: SourceLocation::line("1.in".as_ref(), 1),
        answer_place: None,
    };
    read(format, "format.txt".as_ref(), &[case])
}

/// Asserts that the whole format is understood, that it allows `legal` and rejects `illegal`, and that most inputs
/// generated from it are legal.
#[track_caller]
fn check(format: &str, legal: &str, illegal: &str) {
    let InputFormat { constraints, unread, .. } = with_sample(format, legal).unwrap().unwrap();
    assert_eq!((unread, &constraints.assumed), (vec![], &vec![]));
    assert_eq!([legal, illegal].map(|text| constraints.allow(&input(text))), [true, false]);
    let share = legal_share_of_draws(&constraints);
    assert!(share > 0.7, "only {share} of the draws are legal");
}

#[track_caller]
fn unread(format: &str, sample: &str) -> Vec<String> {
    with_sample(format, sample).unwrap().unwrap().unread.into_iter().map(|(_, line)| line).collect()
}
