//! Formats one test case as a table: its input, its expected answer, and what each program did.

use std::ops::Range;

use super::excerpts::{Marking, literal_lines, log_lines, talk_lines, text_lines};
use crate::cli::terminal::LABEL;
use crate::diagnostic::SourceLocation;
use crate::diff::{Behaviour, OverflowPanic, Run, Trial};
use crate::problem::value::Value;
use crate::problem::{Arbiter, Problem};

const LABEL_WIDTH: usize = 11;
/// The most lines that are shown of a program's stderr, or of other output that is not its answer.
const LOG_LINES: usize = 12;
const LOG_LINES_IF_ASKED_FOR: usize = 200;

/// Why a case is shown: a search found it, or the user passed it with `--case` or `--case-file`.
#[derive(Clone, Copy, PartialEq)]
pub enum Occasion {
    Found,
    AskedFor,
}

type Row = (&'static str, Vec<String>);

struct CaseTable<'a> {
    trial: &'a Trial,
    problem: &'a Problem,
    log_lines: usize,
}

pub fn table(trial: &Trial, problem: &Problem, occasion: Occasion) -> String {
    let log_lines = if occasion == Occasion::AskedFor { LOG_LINES_IF_ASKED_FOR } else { LOG_LINES };
    let mut text = String::new();
    for (label, lines) in (CaseTable { trial, problem, log_lines }).rows() {
        for (index, line) in lines.iter().enumerate() {
            text += &format!("  {LABEL}{:<LABEL_WIDTH$}{LABEL:#}{line}\n", if index == 0 { label } else { "" });
        }
    }
    text
}

impl CaseTable<'_> {
    fn rows(&self) -> Vec<Row> {
        let Trial { input, runs, complaint, overflow, .. } = self.trial;
        let mut rows = vec![("input", input.iter().flat_map(|arg| self.value(arg, None, Marking::Plain)).collect())];
        rows.extend(self.expected());
        for run in runs {
            rows.push((run.side.name(), self.result(run)));
            rows.push(("  printed", log_lines(&String::from_utf8_lossy(&run.printed), self.log_lines)));
            rows.push(("  stderr", log_lines(&run.stderr, self.log_lines)));
            let is_beside_the_point = self.trial.culprit().is_some_and(|culprit| culprit.side != run.side);
            if let Some(interaction) = run.interaction.as_ref().filter(|_| !is_beside_the_point) {
                rows.push(("  talk", talk_lines(&interaction.talk)));
                rows.push(("interactor", log_lines(&interaction.remarks, self.log_lines)));
            }
        }
        if let Some(complaint) = complaint {
            rows.push(("checker", [vec!["rejects it".to_owned()], log_lines(complaint, self.log_lines)].concat()));
        }
        if let Some(OverflowPanic { message, place }) = overflow {
            let line = place.as_ref().and_then(SourceLocation::source_line).unwrap_or_default();
            rows.push(("overflow", [vec![message.clone()], log_lines(line.trim(), 1)].concat()));
        }
        rows
    }

    fn expected(&self) -> Option<Row> {
        if self.problem.arbiter() == Some(Arbiter::Interactor) {
            return None;
        }
        let Some(expected) = &self.trial.expected else { return Some(("expected", vec!["not known".into()])) };
        let mut lines = self.value(expected, self.focus(), Marking::Plain);
        let source = self.trial.saved_at.as_ref().map_or("by the reference".into(), |place| format!("at {place}"));
        lines[0] += &format!("    ({source})");
        Some(("expected", lines))
    }

    fn result(&self, run: &Run) -> Vec<String> {
        match &run.behaviour {
            Behaviour::Answer(_) if self.problem.arbiter() == Some(Arbiter::Interactor) => {
                vec!["accepted by the interactor".into()]
            }
            // A case that passed is shown only when the user asked to run it, so its output is not cut.
            Behaviour::Answer(Value::Text(output))
                if self.trial.fault.is_none() && self.problem.class().is_none() && !output.trim_ascii().is_empty() =>
            {
                String::from_utf8_lossy(output).trim_end().lines().map(str::to_owned).collect()
            }
            Behaviour::Answer(answer) if self.difference(answer).is_some() => {
                self.value(answer, self.focus(), Marking::Marked)
            }
            Behaviour::Answer(answer) => self.value(answer, self.focus(), Marking::Plain),
            failure => vec![failure.describe()],
        }
    }

    fn difference(&self, answer: &Value) -> Option<usize> {
        self.problem.comparison.first_difference(answer, self.trial.standard().filter(|_| self.trial.fault.is_some())?)
    }

    fn focus(&self) -> Option<usize> {
        self.trial.runs.iter().find_map(|run| self.difference(run.behaviour.answer()?))
    }

    /// Returns the byte range of the first difference in one line of `own`, which is an output or the expected answer.
    /// It is compared with the expected answer, or with the first output if none is known. If `own` is that very text,
    /// it is compared with the first output that differs from it.
    fn within(&self, own: &[u8], line: usize) -> Option<Range<usize>> {
        let wrong =
            || self.trial.runs.iter().filter_map(|run| run.behaviour.answer()).find(|it| self.difference(it).is_some());
        let (Value::Text(standard), Value::Text(wrong)) = (self.trial.standard()?, wrong()?) else { return None };
        self.problem.comparison.first_difference_in_line(own, if own == standard { wrong } else { standard }, line)
    }

    fn value(&self, value: &Value, focus: Option<usize>, marking: Marking) -> Vec<String> {
        match (self.problem.class(), value) {
            (None, Value::Text(text)) => {
                text_lines(text, focus, focus.and_then(|line| self.within(text, line)), marking)
            }
            _ => literal_lines(value, focus, marking),
        }
    }
}
