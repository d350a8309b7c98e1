//! Reads a standard-input problem from a page in AtCoder's layout, saved or copied, in English or Japanese.

mod format;
mod html;
#[cfg(test)]
mod tests;

use super::limits::{self, Tolerance};
use super::{ON_SEVERAL_ANSWERS, ON_UNREAD_TOLERANCE, input, page, pattern};
use crate::diagnostic::{Result, SourceLocation};
use crate::problem::Limits;
use crate::problem::cases::Case;
use crate::problem::task::{Sample, Streams, Task};
use crate::problem::value::Value;
use html::FENCE;

pub struct TaskStatement {
    pub task: Task,
    /// The constraint lines of the generated `format.txt` that were not understood.
    pub unread: Vec<String>,
    /// A description of each constraint that the page does not give and that had to be guessed.
    pub assumed: Vec<String>,
    /// The error that caused the generated `format.txt` to be commented out, if any.
    pub format_fault: Option<String>,
    pub notes: Vec<String>,
}

#[derive(Clone, Copy, PartialEq)]
enum TaskHeading {
    Story,
    Constraints,
    Input,
    Output,
    SampleInput,
    SampleOutput,
    Other,
}

struct TaskSections {
    /// The text before the first heading, which has the title and the limits.
    top: String,
    all: Vec<(TaskHeading, String)>,
}

fn heading_of(line: &str) -> Option<TaskHeading> {
    let line = pattern!(r"\s*copy$").replace(line.trim_matches(['#', '*', ' ', '\t', '\u{3000}']), "");
    [
        (pattern!("^(problem statement|problem|statement|問題文)$"), TaskHeading::Story),
        (pattern!("^(constraints?|制約)$"), TaskHeading::Constraints),
        (pattern!("^(inputs?|input format|入力)$"), TaskHeading::Input),
        (pattern!("^(outputs?|output format|出力)$"), TaskHeading::Output),
        (pattern!(r"^(sample input|入力例)\s*\d*$"), TaskHeading::SampleInput),
        (pattern!(r"^(sample output|出力例)\s*\d*$"), TaskHeading::SampleOutput),
        (
            pattern!(
                "^(notes?|partial (scores?|points)|subscores?|scoring|subtasks?|input and output|\
                注記|注意|部分点|入出力)$"
            ),
            TaskHeading::Other,
        ),
    ]
    .into_iter()
    .find_map(|(pattern, heading)| pattern.is_match(&line).then_some(heading))
}

impl TaskSections {
    fn of(text: &str) -> Self {
        let (mut sections, mut is_fenced) = (Self { top: String::new(), all: Vec::new() }, false);
        for line in text.lines() {
            is_fenced ^= line.starts_with(FENCE);
            match heading_of(line).filter(|_| !is_fenced) {
                Some(heading) => sections.all.push((heading, String::new())),
                None => *sections.all.last_mut().map_or(&mut sections.top, |(_, body)| body) += &format!("{line}\n"),
            }
        }
        sections
    }

    fn each(&self, wanted: TaskHeading) -> impl Iterator<Item = &str> {
        self.all.iter().filter(move |(heading, _)| *heading == wanted).map(|(_, body)| body.as_str())
    }

    /// Returns the lines of the first section with this heading, rejoining the formulas that a browser's copy split
    /// over several lines.
    fn lines(&self, wanted: TaskHeading) -> Vec<String> {
        let lines = input::notation::unfolded(self.each(wanted).next().unwrap_or_default());
        lines.into_iter().map(|(_, line)| line.trim().to_owned()).collect()
    }
}

/// Extracts a sample's data from its section. Copied text has no fences to mark where the explanation starts, so there
/// the data ends at the first line that is blank or looks like prose.
fn sample_in(body: &str) -> String {
    let lines = body.lines().skip_while(|line| line.trim().is_empty() || line.trim() == "Copy");
    let kept: Vec<&str> = if body.contains(FENCE) {
        lines.skip_while(|line| !line.starts_with(FENCE)).skip(1).take_while(|line| !line.starts_with(FENCE)).collect()
    } else {
        let is_prose =
            |line: &str| pattern!(r"[\u3040-\u9fff]|\b[a-z]{2,} .*\b[a-z]{2,}( |[.:,].*)$|^[a-z]+,? $").is_match(line);
        let is_sample = |&(at, line): &(usize, &str)| !line.trim().is_empty() && (at == 0 || !is_prose(line));
        lines.enumerate().take_while(is_sample).map(|(_, line)| line).collect()
    };
    let text: String = kept.iter().map(|line| format!("{}\n", line.trim_end())).collect();
    format!("{}\n", text.trim_end())
}

/// Reads a task from a page in AtCoder's layout. Returns `None` if the text is not such a page.
pub fn read(text: &str) -> Option<TaskStatement> {
    let is_page = page::is_page(text) || pattern!(r"^\s*<span\b").is_match(text);
    let sections = TaskSections::of(&if is_page { html::text_of(text) } else { text.to_owned() });
    let story = sections.lines(TaskHeading::Story).join(" ");
    let is_interactive = pattern!("(is an|this) interactive|インタラクティブ").is_match(&story);
    if sections.each(TaskHeading::SampleInput).next().is_none() && !is_interactive {
        return None;
    }
    let pairs = sections.each(TaskHeading::SampleInput).zip(sections.each(TaskHeading::SampleOutput));
    let samples = pairs.map(|(input, output)| Sample { input: sample_in(input), output: sample_in(output) });
    let title =
        sections.top.lines().find_map(|line| pattern!(r"^\w{1,2} - .*?(?:\s+(?:Editorial|解説))?\s*$").find(line));
    let top = sections.top.replace("実行時間制限", "Time limit").replace("メモリ制限", "Memory limit");
    let mut task = Task {
        title: title
            .map(|title| pattern!(r"\s+(Editorial|解説)?\s*$").replace(title.as_str(), "").into_owned())
            .unwrap_or_default(),
        seconds: limits::seconds(&top.replace("msec", "ms")).filter(|it| Limits::SECONDS.contains(it)),
        megabytes: limits::memory_megabytes(&top).filter(|it| Limits::MEGABYTES.contains(it)),
        samples: samples.collect(),
        ..Task::default()
    };
    let mut statement = TaskStatement {
        task: Task::default(),
        unread: Vec::new(),
        assumed: Vec::new(),
        format_fault: None,
        notes: Vec::new(),
    };
    statement.read_output(&sections.lines(TaskHeading::Output).join(" "), &mut task);
    if !is_page {
        statement.notes.push(
            "copied text does not show where an answer ends and its explanation starts; check the .out files".into(),
        );
    }
    if is_interactive {
        task.streams = Streams::Talk;
    } else {
        task.format = Some(statement.checked(format::text(&sections, &task.samples), &task.samples));
    }
    Some(TaskStatement { task, ..statement })
}

fn try_format(text: &str, samples: &[Sample]) -> Result<Option<input::InputFormat>> {
    let case = |(number, sample): (usize, &Sample)| Case {
        args: vec![Value::Text(sample.input.clone().into())],
        expected: None,
        place: SourceLocation::line(format!("sample-{number}.in").as_ref(), 1),
        answer_place: None,
    };
    input::read(text, input::FORMAT_FILE.as_ref(), &(1..).zip(samples).map(case).collect::<Vec<_>>())
}

impl TaskStatement {
    fn read_output(&mut self, prose: &str, task: &mut Task) {
        let plain = pattern!("(絶対|相対)誤差").replace_all(prose, " absolute error ").replace('。', ". ");
        match limits::tolerance(&plain) {
            Tolerance::Of(tolerance) => task.tolerance = Some(tolerance),
            Tolerance::NotUnderstood => self.notes.push(ON_UNREAD_TOLERANCE.into()),
            Tolerance::NotStated => {}
        }
        let any_answer = pattern!("any (one )?of them|print any|any .{0,40}will be accepted|(どれ|いずれ)を出力");
        if any_answer.is_match(prose) {
            self.notes.push(ON_SEVERAL_ANSWERS.into());
        }
    }

    /// Tests the generated `format.txt` against the samples, and returns the text to save. A format that they do not
    /// match would make every `pack` fail, so it is commented out for the user to correct.
    fn checked(&mut self, text: String, samples: &[Sample]) -> String {
        let fault = match try_format(&text, samples) {
            Ok(Some(format)) => {
                self.unread = format.unread.into_iter().map(|(_, line)| line).collect();
                self.assumed = format.constraints.assumed;
                self.notes.extend(format.notes);
                return text;
            }
            Ok(None) => "the page has no layout".to_owned(),
            Err(error) => error.to_string(),
        };
        let comment: String = text.lines().map(|line| format!("// {line}").trim_end().to_owned() + "\n").collect();
        let comment = format!("{comment}\n// Correct this, and take the slashes away: {}\n", fault.replace('\n', " "));
        self.format_fault = Some(fault);
        comment
    }
}
