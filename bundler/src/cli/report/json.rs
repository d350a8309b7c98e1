//! Formats the results of `diff` as JSON, for scripts.

use serde_json::{Value as Json, json};

use super::{ReportContext, Thin};
use crate::diff::{OverflowPanic, Report, Run, SavedResult};
use crate::problem::Problem;
use crate::problem::value::Value;

pub fn json(report: &Report, problem: &Problem, context: &ReportContext) -> Json {
    let covered =
        report.covered.iter().map(|kind| json!({"kind": kind.kind, "cases": kind.cases, "detail": kind.detail}));
    let usage = report.usage.iter().map(|(side, used)| {
        let slowest = used.slowest.as_secs_f64();
        json!({"side": side.name(), "slowest_seconds": slowest, "peak_bytes": used.memory})
    });
    let thin = context.thin.as_ref();
    let on_thinness = thin.map(|Thin { why, step }| format!("a thin pass: {why}; {step}"));
    let mut object = json!({
        "problem": problem.name,
        "verdict": context.verdict(report),
        "cases": report.cases,
        "seed": context.seed,
        "seconds": report.elapsed.as_secs_f64(),
        "saved": report.saved.iter().map(saved_case).collect::<Vec<_>>(),
        "covered": covered.collect::<Vec<_>>(),
        "usage": usage.collect::<Vec<_>>(),
        "thin": thin.map(|Thin { why, step }| json!({"why": why, "step": step})),
        "notes": context.doubt.iter().chain(&on_thinness).chain(&report.notes).collect::<Vec<_>>(),
    });
    if let Some((trial, _)) = &report.shown {
        object["input"] = trial.input.iter().map(Value::to_json).collect();
        object["expected"] = json!(trial.expected.as_ref().map(Value::to_json));
        object["results"] = trial.runs.iter().map(result).collect();
        if let Some(OverflowPanic { message, place }) = &trial.overflow {
            object["overflow"] = json!({"message": message, "place": place.as_ref().map(ToString::to_string)});
        }
        object["may_be_illegal"] = context.doubt.is_some().into();
        object["replay"] = json!(context.replay);
    }
    object
}

fn saved_case(case: &SavedResult) -> Json {
    json!({"case": case.place.to_string(), "verdict": case.verdict, "sides": case.culprit_names()})
}

fn result(run: &Run) -> Json {
    let mut object = json!({"side": run.side.name(), "stderr": run.stderr});
    match run.behaviour.answer() {
        Some(answer) => object["answer"] = answer.to_json(),
        None => object["failure"] = run.behaviour.describe().into(),
    }
    if let Some(interaction) = &run.interaction {
        let lines = interaction.talk.first.iter().chain(&interaction.talk.last);
        object["talk"] = lines.map(|(speaker, line)| json!({"from": speaker, "line": line})).collect();
        object["interactor"] = interaction.remarks.clone().into();
    }
    object
}
