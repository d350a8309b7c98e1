//! Parses the JSON that the Competitive Companion browser extension posts for one problem.

use std::ops::RangeInclusive;

use serde::Deserialize;

use crate::problem::task::{Sample, Streams, Task};
use crate::problem::{Limits, NamedFiles};
use crate::text::encoding;

const MAX_SAMPLES: usize = 1000;
/// A problem's title is cut to this many characters.
const LONGEST_TITLE: usize = 200;
const LONGEST_URL: usize = 2000;

pub struct Message {
    pub task: Task,
    /// The group of problems that this one was sent with. `None` counts as a group of one.
    pub batch: Option<Batch>,
    /// Notes for the user about fields of the message that could not be used.
    pub notes: Vec<String>,
}

/// The problems that one click on the browser extension sends, such as all those of a contest.
#[derive(Deserialize)]
pub struct Batch {
    pub id: String,
    pub size: usize,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", expecting = "a problem")]
struct Posted {
    name: String,
    url: Option<String>,
    interactive: Option<bool>,
    memory_limit: Option<f64>,
    time_limit: Option<f64>,
    tests: Vec<Sample>,
    test_type: Option<String>,
    input: Option<Stream>,
    output: Option<Stream>,
    batch: Option<Batch>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Stream {
    r#type: String,
    file_name: Option<String>,
}

impl Message {
    pub fn read(body: &[u8]) -> Result<Self, String> {
        let posted: Posted = serde_json::from_str(&encoding::decode_lossily(body))
            .map_err(|error| format!("it is not a problem: {}", one_line(&error.to_string(), LONGEST_TITLE)))?;
        if posted.tests.len() > MAX_SAMPLES {
            return Err(format!("it has over {MAX_SAMPLES} samples"));
        }
        let mut notes = Vec::new();
        let seconds = posted.time_limit.map(|milliseconds| milliseconds / 1000.0);
        let task = Task {
            tolerance: None,
            format: None,
            title: one_line(&posted.name, LONGEST_TITLE),
            url: posted.url.map(|url| one_line(&url, LONGEST_URL)).filter(|url| !url.is_empty()),
            seconds: limit(seconds, Limits::SECONDS, "time", &mut notes),
            megabytes: limit(posted.memory_limit, Limits::MEGABYTES, "memory", &mut notes),
            streams: match posted.interactive {
                Some(true) => Streams::Talk,
                _ => Streams::Plain(NamedFiles {
                    input: file_name(posted.input, "input", &mut notes),
                    output: file_name(posted.output, "output", &mut notes),
                }),
            },
            counts_tests: posted.test_type.as_deref() == Some("multiNumber"),
            samples: posted.tests,
        };
        Ok(Self { task, batch: posted.batch, notes })
    }
}

/// Collapses text to one line of at most `longest` characters, without control characters that a terminal would act on.
fn one_line(text: &str, longest: usize) -> String {
    let words: Vec<&str> =
        text.split(|c: char| c.is_control() || c.is_whitespace()).filter(|w| !w.is_empty()).collect();
    words.join(" ").chars().take(longest).collect()
}

fn limit(sent: Option<f64>, allowed: RangeInclusive<f64>, what: &str, notes: &mut Vec<String>) -> Option<f64> {
    let usable = sent.filter(|limit| allowed.contains(limit));
    if usable.is_none() {
        notes.push(format!("it came with no usable limit on {what}, so check `{what}-limit` in its Cargo.toml"));
    }
    usable
}

fn file_name(stream: Option<Stream>, what: &str, notes: &mut Vec<String>) -> Option<String> {
    let stream = stream.filter(|stream| !stream.r#type.starts_with("std"))?;
    let sent = stream.file_name.filter(|_| stream.r#type == "file").unwrap_or_default();
    let name = one_line(sent.rsplit(['/', '\\']).next().unwrap_or_default(), LONGEST_TITLE);
    if !NamedFiles::is_plain(&name) {
        notes.push(format!("its {what} file has no name that can be used, so it takes standard {what}"));
        return None;
    }
    if name != sent {
        notes.push(format!("its {what} file was given an odd name, and is taken to be {name:?}"));
    }
    Some(name)
}
