//! `cargo arena diff`

use std::path::{Path, PathBuf};

use super::testing::{SharedFlags, Tested, Tester};
use super::{Status, advice, challenge, report, terminal};
use crate::diagnostic::{Result, fault};
use crate::diff::{Input, Trial, Workload};
use crate::files;
use crate::platform::paths;
use crate::problem::case_files::{self, CaseFiles};
use crate::problem::value::Value;
use crate::problem::{Problem, literal};

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  cargo arena diff --time 30 --sanitize
  cargo arena diff --cpp rival.cpp
  cargo arena diff --case '\"110\" \"011\"'")]
pub struct Args {
    /// Test this C++ file instead of the problem's port, and print any failing input as a challenge
    #[arg(long, value_name = "FILE")]
    cpp: Option<PathBuf>,
    /// Run one input: the arguments as in an example, or the text for standard input
    #[arg(long, value_name = "INPUT", allow_hyphen_values = true)]
    #[arg(conflicts_with_all = ["saved", "time", "cases", "seed"])]
    case: Option<String>,
    /// Run the one input in this file
    #[arg(long, value_name = "FILE", conflicts_with_all = ["case", "saved", "time", "cases", "seed"])]
    case_file: Option<PathBuf>,
    /// Add a failing input to the saved cases
    #[arg(long)]
    save: bool,
    /// Print the report as one JSON object
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    shared: SharedFlags,
}

pub fn run(args: &Args) -> Result<Status> {
    let (project, judge) = args.shared.project.open()?;
    let problem = project.problem(&judge)?;
    if let Some(file) = args.case.as_ref().filter(|text| problem.class().is_none() && Path::new(text).is_file()) {
        terminal::warn([
            &fault!("the input is the text `{file}` itself").help("for what that file holds, use `--case-file`")
        ]);
    }
    let case_text = args.case_file.as_deref().map(files::read_text).transpose()?.or(args.case.clone());
    let workload = case_text
        .map(|text| read_input(text, &problem))
        .transpose()?
        .map_or_else(|| args.shared.test.workload(), Workload::One);
    if args.cpp.is_some() {
        challenge::forget(&project, &problem)?;
    }
    let tester = Tester::new(&args.shared, &project, &problem, judge)?;
    let Tested { report, context, .. } = tester.test(args.cpp.as_deref(), workload)?;
    if report.cases == 0 {
        let (lack, cure) = advice::on_nothing_to_run(&problem);
        return Err(fault!("not tested: there is nothing to run, as {lack}").help(cure));
    }
    if args.json {
        terminal::write_stdout(format!("{}\n", report::json(&report, &problem, &context)).as_bytes())?;
    } else {
        terminal::print(report::text(&report, &problem, &context))?;
        if let Some(trial) = report.failure().filter(|_| args.cpp.is_some()) {
            terminal::print(challenge::text(trial, context.occasion, &project, &problem)?.unwrap_or_default())?;
        }
    }
    if let Some(trial) = report.failure().filter(|_| args.save) {
        save(trial, &problem)?;
    }
    Ok(context.status(&report))
}

fn read_input(text: String, problem: &Problem) -> Result<Input> {
    let Some(class) = problem.class() else { return Ok(vec![Value::Text(text.into())]) };
    let types: Vec<_> = class.signature.params.iter().map(|param| param.ty).collect();
    literal::read_all(&text, &types).map_err(|why| {
        fault!("cannot read the case: {why}")
            .help(format!("give the arguments of `{}` as in an example", class.signature))
    })
}

fn save(trial: &Trial, problem: &Problem) -> Result<()> {
    let signature = problem.signature();
    if let Some(case) = CaseFiles::of(problem)?.find(&trial.input)? {
        terminal::eprintln(format_args!("The case is already saved, at {}", case.place));
        return Ok(());
    }
    // A saved case that overflows and still gets its answer right is taken as a sign that the Rust wraps on purpose,
    // and turns the overflow checks off. So a case that overflows is saved without its answer.
    let answer = trial.expected.as_ref().filter(|_| trial.overflow.is_none());
    let file = case_files::save(&problem.cases, signature, &trial.input, answer)?;
    let caveat = match (answer, &trial.overflow) {
        (Some(_), _) => "",
        (None, Some(_)) => ", without an answer",
        (None, None) => ", without an answer: it is not known which one is right",
    };
    terminal::eprintln(format_args!("Saved the case in {}{caveat}", paths::shown(&file)));
    Ok(())
}
