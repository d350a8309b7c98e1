//! Formats the results of `diff` as text, for people.

pub mod brief;
mod case;
mod excerpts;
mod json;
mod thin;

pub use case::Occasion;
pub use json::json;
pub use thin::Thin;

use super::terminal::{BAD, DOUBTFUL, GOOD, LABEL};
use super::{Status, advice, replay};
use crate::diagnostic::Result;
use crate::diff::{Behaviour, OverflowPanic, Reduction, Report, SavedResult, Trial, Verdict};
use crate::problem::Problem;
use crate::project::Project;
use crate::text::wording::{counted, grouped};

/// What a report needs to know beside the test results, such as the seed and the command that replays a failure.
pub struct ReportContext {
    pub seed: Option<u64>,
    pub replay: Option<String>,
    pub occasion: Occasion,
    /// A warning that explains why the failing input may be illegal.
    pub doubt: Option<String>,
    pub thin: Option<Thin>,
    /// Whether a submission is over the judge's size limit.
    pub is_too_large: bool,
}

impl ReportContext {
    /// Returns the report context of a run in which no input was generated.
    pub fn of_saved_cases(failure: Option<&Trial>, project: &Project, problem: &Problem) -> Result<Self> {
        let replay = failure.map(|trial| replay::command(trial, project, problem)).transpose()?;
        Ok(Self { seed: None, replay, occasion: Occasion::Found, doubt: None, thin: None, is_too_large: false })
    }

    fn verdict(&self, report: &Report) -> Verdict {
        let otherwise = if self.is_too_large { Verdict::TooLarge } else { Verdict::Agree };
        report.failure().map_or(otherwise, Trial::verdict)
    }

    pub(super) fn status(&self, report: &Report) -> Status {
        if self.verdict(report) == Verdict::Agree { Status::Success } else { Status::WouldFail }
    }
}

pub fn text(report: &Report, problem: &Problem, context: &ReportContext) -> String {
    if report.cases == 0 {
        let (lack, cure) = advice::on_nothing_to_run(problem);
        return format!("{DOUBTFUL}Not tested{DOUBTFUL:#}: it compiles, but {lack}. To test it, {cure}\n");
    }
    let seed = context.seed.map(|seed| format!(", seed {seed}")).unwrap_or_default();
    let cases = counted(report.cases, "case");
    let table =
        report.shown.as_ref().map(|(trial, _)| format!("\n{}\n", case::table(trial, problem, context.occasion)));
    let table = table.unwrap_or_default();
    let mut text = match report.shown.as_ref().filter(|(trial, _)| trial.fault.is_some()) {
        None => {
            let measured = format!("in {:.1} s{seed}", report.elapsed.as_secs_f64());
            let headline = match &context.thin {
                Some(Thin { why, step }) => {
                    let pass = format!("{DOUBTFUL}Thin pass{DOUBTFUL:#}: {} {cases}", success(report));
                    format!("{pass}, {measured}, but {why}\n  {LABEL}next{LABEL:#}: {step}")
                }
                None => format!("{GOOD}{}{GOOD:#} {cases}{}, {measured}", success(report), unknown(report, problem)),
            };
            format!("{headline}\n{table}{}", coverage(report, problem))
        }
        Some((trial, reduction)) => {
            let how = match reduction {
                Reduction::None => String::new(),
                Reduction::Shrunk => ", then shrunk".into(),
                Reduction::OutOfTime => ", then shrunk for as long as time allowed".into(),
                Reduction::Reseeded(count) => format!(", then the shortest of {count} failures"),
            };
            let saved = if report.saved.is_empty() {
                String::new()
            } else {
                format!("Saved cases\n{}\n", saved_lines(report, problem, 2))
            };
            let replay = context.replay.as_deref().unwrap_or_default();
            let doubt = context.doubt.as_ref().map(|doubt| format!("{doubt}\n\n")).unwrap_or_default();
            format!(
                "{doubt}{}\n{table}{saved}Found after {cases}{seed}{how}. To replay it:\n  {replay}\n",
                headline(trial)
            )
        }
    };
    text.extend(report.notes.iter().map(|note| format!("{LABEL}note{LABEL:#}: {note}\n")));
    text
}

fn success(report: &Report) -> String {
    match &report.usage[..] {
        [(only, _)] => format!("{} passes", only.name()),
        _ => "Rust and C++ agree on".into(),
    }
}

/// Returns a caveat that says how many cases had a known answer. It is needed when only one language ran, because a
/// case with no known answer is then compared with nothing.
fn unknown(report: &Report, problem: &Problem) -> String {
    if report.usage.len() > 1 || report.with_expected == report.cases || problem.arbiter().is_some() {
        return String::new();
    }
    format!(" ({} with a known answer; the rest only ran without a fault)", grouped(report.with_expected))
}

fn coverage(report: &Report, problem: &Problem) -> String {
    let mut text = String::new();
    for (index, kind) in report.covered.iter().enumerate() {
        text += format!("  {:<10} {:>10}  {}", kind.kind, grouped(kind.cases), kind.detail).trim_end();
        text.push('\n');
        // The first row of this table counts the saved cases, so their results are listed under it.
        if index == 0 {
            text += &saved_lines(report, problem, 4);
        }
    }
    let (fresh, known) = (grouped(report.fresh), grouped(report.with_expected));
    let judged = problem.arbiter().map(|helper| format!("; the {helper} saw every answer")).unwrap_or_default();
    text += &format!("  {fresh} ran in fresh processes, and {known} had a known answer to match{judged}\n");
    if let Some(checks) = report.checks.filter(|_| report.sanitized > 0) {
        text += &format!("  {} also ran under {}\n", grouped(report.sanitized), checks.describe());
    }
    let (time, memory) = (problem.limits.time.as_millis(), problem.limits.memory_bytes >> 20);
    for (side, used) in &report.usage {
        let (side, slowest, peak) = (side.name(), used.slowest.as_secs_f64() * 1e3, used.memory.div_ceil(1 << 20));
        text += &format!("  {side:<5} slowest case {slowest:.1} ms of {time}, peak memory {peak} MB of {memory}\n");
    }
    text
}

fn name_of(SavedResult { place, .. }: &SavedResult, problem: &Problem) -> String {
    let file = place.path.file_name().unwrap_or_default().display();
    let shares_its_file = problem.class().is_some() || place.line > 1;
    if shares_its_file { format!("{file}:{}", place.line) } else { file.to_string() }
}

fn saved_lines(report: &Report, problem: &Problem, indent: usize) -> String {
    let name = |case: &SavedResult| name_of(case, problem);
    let width = report.saved.iter().map(|case| name(case).chars().count()).max().unwrap_or(0);
    let mut text = String::new();
    for case in &report.saved {
        let result = match (case.verdict, &case.culprits[..]) {
            (Verdict::Agree, _) if case.has_answer || problem.arbiter().is_some() => format!("{GOOD}ok{GOOD:#}"),
            (Verdict::Agree, _) => "ran, with no known answer".into(),
            (_, []) => format!("{BAD}Rust and C++ disagree{BAD:#}"),
            (verdict, _) => {
                format!("{BAD}{}{BAD:#}: {}", title(verdict).to_lowercase(), case.culprit_names().join(" and "))
            }
        };
        text +=
            &format!("{:indent$}{:<width$}  {result}, {:.1} ms\n", "", name(case), case.slowest.as_secs_f64() * 1e3);
    }
    text
}

fn title(verdict: Verdict) -> &'static str {
    match verdict {
        Verdict::Agree => "Agreement",
        Verdict::WrongAnswer => "Wrong answer",
        Verdict::Crash => "Crash",
        Verdict::Timeout => "Timeout",
        Verdict::Memory => "Memory limit",
        Verdict::Overflow => "Overflow",
        Verdict::TooLarge => "Too large",
    }
}

fn headline(trial: &Trial) -> String {
    let kind = title(trial.verdict());
    if let Some(OverflowPanic { place, .. }) = &trial.overflow {
        let line = place.as_ref().map(|place| format!(", at {place}")).unwrap_or_default();
        return format!("{BAD}{kind}{BAD:#} in the Rust{line}");
    }
    let Some(culprit) = trial.culprit() else { return format!("{BAD}{kind}{BAD:#}: Rust and C++ disagree") };
    let (who, was) = if trial.is_fault_shared() { ("both sides", "were ") } else { (culprit.side.name(), "was ") };
    match &culprit.behaviour {
        Behaviour::Answer(_) => format!("{BAD}{kind}{BAD:#} from {who}"),
        failure => {
            let what = failure.describe();
            let is_passive = what.starts_with("killed") || what.starts_with("rejected");
            format!("{BAD}{kind}{BAD:#}: {who} {}{what}", if is_passive { was } else { "" })
        }
    }
}
