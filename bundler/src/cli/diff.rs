//! `cargo arena diff`

use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use super::options::{CppFlags, ProjectFlags, RustFlags, TestFlags};
use super::report::Occasion;
use super::{Status, advice, bundle, cpp, progress, report, terminal};
use crate::diagnostic::{Diagnostic, Result, fault};
use crate::diff::{self, Builder, HelperCompiler, Input, Report, SANITIZER_SLOWDOWN, Submissions, Trial, Workload};
use crate::judge::Judge;
use crate::problem::case_files::{self, CaseFiles};
use crate::problem::value::Value;
use crate::problem::{Problem, literal};
use crate::project::Project;
use crate::rust::{Assurance, Mode};
use crate::wording::{grouped, quoted};
use crate::{files, pack, paths, process};

/// A longer input is replayed from a file.
const LONGEST_INLINE_CASE: usize = 160;

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  cargo arena diff --time 30 --sanitize
  cargo arena diff --cpp other.cpp --save
  cargo arena diff --case '\"110\" \"011\"'")]
pub struct Args {
    /// Test this C++ file instead of the problem's port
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
    pub shared: Shared,
}

/// What `diff` and `pack` have in common.
#[derive(clap::Args)]
pub struct Shared {
    #[command(flatten)]
    pub test: TestFlags,
    #[command(flatten)]
    pub project: ProjectFlags,
    #[command(flatten)]
    rust: RustFlags,
    #[command(flatten)]
    cpp_flags: CppFlags,
}

pub struct Tested {
    pub submissions: Submissions,
    pub helper_sources: Vec<PathBuf>,
    pub report: Report,
    pub context: report::Context,
}

pub fn run(args: &Args) -> Result<Status> {
    let (project, judge) = args.shared.project.open()?;
    let problem = project.problem()?;
    if let Some(file) = args.case.as_ref().filter(|text| problem.class().is_none() && Path::new(text).is_file()) {
        terminal::warn([
            &fault!("the input is the text `{file}` itself").help("for what that file holds, use `--case-file`")
        ]);
    }
    let given = args.case_file.as_deref().map(files::read_text).transpose()?.or(args.case.clone());
    let workload = given
        .map(|text| read_input(text, &problem))
        .transpose()?
        .map_or_else(|| args.shared.test.workload(), Workload::One);
    let Tested { report, context, .. } = test(&args.shared, &project, &problem, judge, args.cpp.as_deref(), workload)?;
    if args.json {
        terminal::emit(format!("{}\n", report::json(&report, &problem, &context)).as_bytes())?;
    } else {
        terminal::show(report::text(&report, &problem, &context))?;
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
    if let Some(case) = CaseFiles::list(&problem.cases, signature)?.find(&trial.input)? {
        terminal::say(format_args!("The case is already saved, at {}", case.place));
        return Ok(());
    }
    let file = case_files::save(&problem.cases, signature, &trial.input, trial.expected.as_ref())?;
    let caveat = if trial.expected.is_some() { "" } else { ", without an answer: it is not known which one is right" };
    terminal::say(format_args!("Saved the case in {}{caveat}", paths::shown(&file)));
    Ok(())
}

/// Makes the submissions, compiles them and runs them.
pub fn test(
    args: &Shared,
    project: &Project,
    problem: &Problem,
    judge: Judge,
    port: Option<&Path>,
    workload: Workload,
) -> Result<Tested> {
    process::catch_interrupts()?;
    let options = args.rust.options(judge.clone());
    let cpp_options = args.cpp_flags.options(options.style.minify, options.skip_check);
    let saved = CaseFiles::list(&problem.cases, problem.signature())?;
    // A problem with no C++ needs no compiler for it.
    let found = OnceLock::new();
    let cpp = &|| found.get_or_init(|| cpp_options.for_judge(Some(project), &judge)).clone();
    let submissions = pack::submissions(project, problem, port, &options, cpp)?;
    remark_on(&submissions);
    let helpers = HelperCompiler { project, judge: &judge, cpp, skip_check: options.skip_check };
    let mode = if args.test.sanitize { Mode::Sanitized } else { Mode::Judge };
    let programs = Builder { problem, helpers, mode }.build(&submissions)?;
    terminal::warn(&programs.warnings);
    terminal::warn(&advice::on_unused_files(&saved, project, problem));

    let seed = if let Workload::Search { seed, .. } = workload { Some(seed) } else { None };
    let occasion = if let Workload::One(_) = workload { Occasion::AskedFor } else { Occasion::Found };
    let progress = progress::Display::new(&workload);
    let shortfalls = programs.limits_not_given();
    let report = diff::diff(problem, &programs, &saved, workload, &progress);
    drop(progress);
    let mut report = report.map_err(|error| shortfalls.iter().fold(error, Diagnostic::note))?;
    report.notes.extend(shortfalls);
    report.notes.extend(report.failure().map(|trial| advice::on_failure(trial, problem)).unwrap_or_default());
    report.notes.extend(advice::on_checker(&report, problem));
    report.notes.extend(advice::on_inputs(&report, problem).into_iter().filter(|_| seed.is_some()));
    if !judge.is_named() {
        report.notes.extend(advice::on_naming_the_judge(&submissions, &report, project, problem)?);
    }
    if mode == Mode::Sanitized && submissions.cpp.is_some() {
        report.notes.push(format!(
            "under `--sanitize`, the C++ has {SANITIZER_SLOWDOWN} times the time and no limit on memory"
        ));
    }

    let of_rust = submissions.rust.iter().flat_map(|bundle| &bundle.too_large);
    let too_large: Vec<_> = of_rust.chain(submissions.cpp.iter().flat_map(|(source, _)| &source.too_large)).collect();
    for error in &too_large {
        terminal::say(error.as_error());
    }
    let context = report::Context {
        seed: seed.filter(|_| report.covered.len() > 1),
        replay: report.failure().map(|trial| replay_command(trial, project, problem)).transpose()?,
        occasion,
        doubt: advice::on_doubtful_failure(&report, problem).filter(|_| seed.is_some()),
        is_too_large: !too_large.is_empty(),
    };
    Ok(Tested { submissions, helper_sources: programs.files_read, report, context })
}

fn remark_on(submissions: &Submissions) {
    if let Some(bundle) = &submissions.rust {
        bundle::remark_on(bundle);
        if bundle.assurance != Assurance::Unchecked {
            terminal::say(format_args!("Bundled {} bytes of Rust, {}", grouped(bundle.text.len()), bundle.assurance));
        }
    }
    if let Some((source, _)) = &submissions.cpp {
        cpp::remark_on(source);
    }
}

/// This command again, on the failing input alone.
fn replay_command(trial: &Trial, project: &Project, problem: &Problem) -> Result<String> {
    let mut words = vec!["cargo arena diff".to_owned()];
    let mut arguments = std::env::args_os()
        .map(|word| word.to_string_lossy().into_owned())
        .skip_while(|word| word != "diff" && word != "pack")
        .skip(1)
        .peekable();
    while let Some(word) = arguments.next() {
        match word.split('=').next().unwrap_or_default() {
            "--time" | "--cases" | "--seed" | "--case" | "--case-file" => {
                drop(arguments.next_if(|_| !word.contains('=')))
            }
            "--copy" => drop(arguments.next_if(|next| !next.starts_with('-'))),
            "--saved" | "--save" | "--json" => {}
            _ => words.push(quoted(&word)),
        }
    }
    let inline = trial.input.iter().map(Value::to_string).collect::<Vec<_>>().join(" ");
    if problem.class().is_some() && inline.len() <= LONGEST_INLINE_CASE {
        words.push(format!("--case '{}'", inline.replace('\'', r"'\''")));
    } else {
        let file = project
            .workspace
            .metadata
            .target_directory
            .as_std_path()
            .join("arena")
            .join(format!("{}.failure", problem.name));
        files::write_atomic(&file, diff::as_text(&trial.input, problem.signature()))?;
        words.push(format!("--case-file {}", quoted(&paths::shown(&file))));
    }
    Ok(words.join(" "))
}
