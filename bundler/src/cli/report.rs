//! What `diff` found, for people and for scripts.

use serde_json::json;

use super::terminal::{BAD, GOOD, LABEL};
use crate::diff::{Behaviour, Reduction, Report, Trial, Verdict, first_different_line};
use crate::problem::Problem;
use crate::problem::value::Value;
use crate::wording::{counted, grouped};

const WIDTH: usize = 100;
const SHOWN_LINES: usize = 12;
const MARGIN: usize = 13;

/// Whether to point at the place where a value differs.
#[derive(Clone, Copy, PartialEq)]
enum Marking {
    Plain,
    Marked,
}

pub struct Context {
    pub seed: Option<u64>,
    pub replay: Option<String>,
}

pub fn json(report: &Report, problem: &Problem, context: &Context) -> serde_json::Value {
    let covered = report
        .covered
        .iter()
        .map(|covered| json!({"kind": covered.kind, "cases": covered.cases, "detail": covered.detail}));
    let usage = report.usage.iter().map(
        |(side, used)| json!({"side": side, "slowest_seconds": used.slowest.as_secs_f64(), "peak_bytes": used.memory}),
    );
    let mut object = json!({
        "problem": problem.name,
        "verdict": report.verdict(),
        "cases": report.cases,
        "seed": context.seed,
        "seconds": report.elapsed.as_secs_f64(),
        "covered": covered.collect::<Vec<_>>(),
        "usage": usage.collect::<Vec<_>>(),
        "notes": report.notes,
    });
    if let Some((trial, _)) = &report.failure {
        let results = trial.behaviours.iter().map(|(side, behaviour)| match behaviour {
            Behaviour::Answer(answer) => json!({"side": side, "answer": answer.to_json()}),
            failure => json!({"side": side, "failure": failure.describe(), "stderr": failure.stderr()}),
        });
        object["input"] = trial.input.iter().map(Value::to_json).collect();
        object["expected"] = json!(trial.expected.as_ref().map(Value::to_json));
        object["results"] = results.collect();
        object["replay"] = json!(context.replay);
    }
    object
}

pub fn text(report: &Report, problem: &Problem, context: &Context) -> String {
    let seed = context.seed.map(|seed| format!(", seed {seed}")).unwrap_or_default();
    let cases = counted(report.cases, "case");
    let mut text = match &report.failure {
        None => format!(
            "{}, in {:.1} s{seed}\n{}",
            success(report, &cases),
            report.elapsed.as_secs_f64(),
            coverage(report, problem)
        ),
        Some((trial, reduction)) => {
            let how = match reduction {
                Reduction::None => String::new(),
                Reduction::Shrunk => ", then shrunk".into(),
                Reduction::OutOfTime => ", then shrunk for as long as time allowed".into(),
                Reduction::Reseeded(count) => format!(", then the shortest of {count} failures"),
            };
            let replay = context.replay.as_deref().unwrap_or_default();
            format!(
                "{}\n\n{}\nFound after {cases}{seed}{how}. To replay it:\n  {replay}\n",
                headline(trial),
                failure(trial, problem)
            )
        }
    };
    text.extend(report.notes.iter().map(|note| format!("{LABEL}note{LABEL:#}: {note}\n")));
    text
}

fn success(report: &Report, cases: &str) -> String {
    match (&report.usage[..], report.with_expected) {
        ([(only, _)], known) if known < report.cases => {
            format!(
                "{GOOD}{only} passes{GOOD:#} {cases} ({} with a known answer; the rest only ran without a fault)",
                grouped(known)
            )
        }
        ([(only, _)], _) => format!("{GOOD}{only} passes{GOOD:#} {cases}"),
        _ => format!("{GOOD}Rust and C++ agree{GOOD:#} on {cases}"),
    }
}

fn coverage(report: &Report, problem: &Problem) -> String {
    let mut lines: Vec<String> = report
        .covered
        .iter()
        .map(|kind| format!("  {:<10} {:>10}  {}", kind.kind, grouped(kind.cases), kind.detail))
        .collect();
    lines.push(format!(
        "  {} ran in fresh processes, and {} had a known answer to match",
        grouped(report.fresh),
        grouped(report.with_expected)
    ));
    lines.extend(report.usage.iter().map(|(side, used)| {
        let (time, memory) = (problem.limits.time.as_millis(), problem.limits.memory_bytes >> 20);
        format!(
            "  {side:<5} slowest case {:.1} ms of {time}, peak memory at most {} MB of {memory}",
            used.slowest.as_secs_f64() * 1e3,
            used.memory.div_ceil(1 << 20)
        )
    }));
    lines.iter().map(|line| format!("{}\n", line.trim_end())).collect()
}

fn headline(trial: &Trial) -> String {
    let Some(fault) = trial.fault else { return String::new() };
    let kind = match fault.verdict {
        Verdict::Crash => "Crash",
        Verdict::Timeout => "Timeout",
        Verdict::Memory => "Memory limit",
        Verdict::WrongAnswer | Verdict::Agree => "Wrong answer",
    };
    let Some((name, behaviour)) = fault.side.map(|side| &trial.behaviours[side]) else {
        return format!("{BAD}{kind}{BAD:#}: Rust and C++ disagree");
    };
    let is_shared = trial.behaviours.len() == 2 && trial.behaviours[0].1 == trial.behaviours[1].1;
    let who = if is_shared { "both sides" } else { name };
    match behaviour {
        Behaviour::Answer(_) => format!("{BAD}{kind}{BAD:#} from {who}"),
        failure => format!(
            "{BAD}{kind}{BAD:#}: {who} {}",
            failure.describe().replace("killed", if is_shared { "were killed" } else { "was killed" })
        ),
    }
}

fn failure(trial: &Trial, problem: &Problem) -> String {
    let answers: Vec<&Value> = trial
        .behaviours
        .iter()
        .filter_map(|(_, did)| if let Behaviour::Answer(answer) = did { Some(answer) } else { None })
        .collect();
    let standard = trial.expected.as_ref().or(answers.first().copied());
    let difference = |answer: &Value| standard.and_then(|standard| first_difference(answer, standard, problem));
    let focus = answers.iter().find_map(|answer| difference(answer));
    let show = |value: &Value, focus: Option<usize>, marking: Marking| match (&problem.class, value) {
        (None, Value::Text(text)) => text_lines(text, focus, marking),
        _ => literal_lines(value, focus, marking),
    };
    let mut rows =
        vec![("input", trial.input.iter().flat_map(|arg| show(arg, None, Marking::Plain)).collect::<Vec<_>>())];
    let source = trial.saved_at.as_ref().map_or("by the reference".into(), |place| format!("at {place}"));
    rows.push((
        "expected",
        trial.expected.as_ref().map_or(vec!["not known".into()], |expected| {
            let mut lines = show(expected, focus, Marking::Plain);
            lines[0] += &format!("    ({source})");
            lines
        }),
    ));
    for (name, behaviour) in &trial.behaviours {
        rows.push((
            name,
            match behaviour {
                Behaviour::Answer(answer) if difference(answer).is_some() => show(answer, focus, Marking::Marked),
                Behaviour::Answer(answer) => show(answer, focus, Marking::Plain),
                failure => [failure.describe()].into_iter().chain(excerpt(failure.stderr())).collect(),
            },
        ));
    }
    rows.extend(
        trial
            .complaint
            .iter()
            .map(|complaint| ("checker", ["rejects it".to_owned()].into_iter().chain(excerpt(complaint)).collect())),
    );
    let lines = rows.into_iter().flat_map(|(label, lines)| {
        lines.into_iter().enumerate().map(move |(index, line)| {
            format!("  {LABEL}{:<width$}{LABEL:#}{line}\n", if index == 0 { label } else { "" }, width = MARGIN - 2)
        })
    });
    lines.collect()
}

/// The index of the first element, character or line that differs.
fn first_difference(found: &Value, expected: &Value, problem: &Problem) -> Option<usize> {
    let tolerance = problem.tolerance.unwrap_or(0.0);
    match (found, expected) {
        (Value::Text(found), Value::Text(expected)) if problem.class.is_none() => {
            first_different_line(found, expected, problem.tolerance)
        }
        _ if found.matches(expected, tolerance) => None,
        (Value::Text(found), Value::Text(expected)) => {
            Some(found.iter().zip(expected).take_while(|(a, b)| a == b).count())
        }
        (Value::List(found), Value::List(expected)) => {
            Some(found.iter().zip(expected).take_while(|(a, b)| a.matches(b, tolerance)).count())
        }
        _ => Some(0),
    }
}

/// A value on one line, cut down to what is around element `focus`. If it is marked, a second line points at that.
fn literal_lines(value: &Value, focus: Option<usize>, marking: Marking) -> Vec<String> {
    let is_marked = marking == Marking::Marked;
    let (open, separator, close, pieces): (_, _, _, Vec<String>) = match value {
        Value::List(items) => ("{", ", ", "}", items.iter().map(|item| clipped(&item.to_string())).collect()),
        Value::Text(bytes) => (
            "\"",
            "",
            "\"",
            bytes
                .iter()
                .map(|&byte| if byte == b'\'' { "'".into() } else { byte.escape_ascii().to_string() })
                .collect(),
        ),
        _ if is_marked => return vec![format!("{BAD}{value}{BAD:#}")],
        _ => return vec![value.to_string()],
    };
    let at = focus.unwrap_or(0).min(pieces.len());
    let fitting = |pieces: &mut dyn Iterator<Item = &String>, room: usize| {
        pieces
            .scan(0, |used, piece| {
                *used += piece.len() + separator.len();
                (*used <= room).then_some(())
            })
            .count()
    };
    let start = if fitting(&mut pieces.iter(), WIDTH) == pieces.len() {
        0
    } else {
        at - fitting(&mut pieces[..at].iter().rev(), WIDTH / 3)
    };
    let end = (start + fitting(&mut pieces[start..].iter(), WIDTH)).max(at + 1).min(pieces.len());
    let before: String = [open, if start > 0 { "... " } else { "" }]
        .into_iter()
        .chain(pieces[start..at].iter().flat_map(|piece| [piece.as_str(), separator]))
        .collect();
    let before = if at == pieces.len() { before.trim_end_matches(", ") } else { &before };
    let after: String =
        pieces.get(at + 1..end).unwrap_or_default().iter().flat_map(|piece| [separator, piece.as_str()]).collect();
    let length =
        if start > 0 || end < pieces.len() { format!("    (length {})", grouped(pieces.len())) } else { String::new() };
    let (piece, style) =
        (pieces.get(at).map_or("", String::as_str), if is_marked { BAD } else { anstyle::Style::new() });
    let mut lines = vec![format!(
        "{before}{style}{piece}{style:#}{after}{}{close}{length}",
        if end < pieces.len() { " ..." } else { "" }
    )];
    lines.extend(is_marked.then(|| {
        format!(
            "{}{BAD}{}{BAD:#} index {at}",
            " ".repeat(before.chars().count()),
            "^".repeat(piece.chars().count().max(1))
        )
    }));
    lines
}

fn text_lines(text: &[u8], focus: Option<usize>, marking: Marking) -> Vec<String> {
    let is_marked = marking == Marking::Marked;
    let text = String::from_utf8_lossy(text);
    let mut all: Vec<&str> =
        Some(text.trim_end()).filter(|text| !text.is_empty()).unwrap_or("(empty)").split('\n').collect();
    let at = focus.unwrap_or(0);
    all.resize(all.len().max(if is_marked { at + 1 } else { 0 }), "");
    let start = at.saturating_sub(3).min(all.len().saturating_sub(SHOWN_LINES));
    let shown =
        all.iter().enumerate().skip(start).take(SHOWN_LINES).map(|(index, line)| match is_marked && index == at {
            true => format!("{BAD}{}{BAD:#}    <- line {}", clipped(line), at + 1),
            false => clipped(line),
        });
    let skipped = |count: usize| (count > 0).then(|| format!("... {}", counted(count, "line")));
    skipped(start).into_iter().chain(shown).chain(skipped(all.len().saturating_sub(start + SHOWN_LINES))).collect()
}

/// The part of a program's complaints that says what went wrong: a sanitizer's first lines, or else the last ones.
fn excerpt(stderr: &str) -> Vec<String> {
    let lines: Vec<&str> =
        stderr.lines().filter(|line| !line.trim().is_empty() && !line.contains("RUST_BACKTRACE")).collect();
    let start = lines
        .iter()
        .position(|line| line.contains("Sanitizer") || line.contains("runtime error"))
        .unwrap_or(lines.len().saturating_sub(SHOWN_LINES / 2));
    lines[start..]
        .iter()
        .take(SHOWN_LINES / 2)
        .map(|line| format!("| {}", line.chars().filter(|c| !c.is_control()).take(2 * WIDTH).collect::<String>()))
        .collect()
}

fn clipped(line: &str) -> String {
    let kept: String =
        line.trim_end().chars().take(WIDTH).map(|c| if c.is_control() && c != '\t' { '\u{fffd}' } else { c }).collect();
    if line.trim_end().chars().count() > WIDTH { kept + " ..." } else { kept }
}
