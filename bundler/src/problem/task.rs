//! The data that a judge's page gives about a problem whose solution is a whole program.

use serde::Deserialize;

use super::NamedFiles;

/// A problem as a judge's page describes it. The default value is a problem of which nothing is known.
#[derive(Default)]
pub struct Task {
    pub title: String,
    pub url: Option<String>,
    pub seconds: Option<f64>,
    pub megabytes: Option<f64>,
    pub tolerance: Option<f64>,
    /// The text to write to the problem's `format.txt`.
    pub format: Option<String>,
    pub streams: Streams,
    /// Whether the input starts with its number of tests.
    pub counts_tests: bool,
    pub samples: Vec<Sample>,
}

pub enum Streams {
    Plain(NamedFiles),
    /// The problem is interactive.
    Talk,
}

impl Default for Streams {
    fn default() -> Self {
        Self::Plain(NamedFiles::default())
    }
}

#[derive(Deserialize)]
pub struct Sample {
    pub input: String,
    pub output: String,
}
