//! `cargo arena new`

use std::path::{Path, PathBuf};

use serde_json::json;

use super::options::RecipeFlags;
use super::{Status, terminal};
use crate::diagnostic::{Result, fault};
use crate::files;
use crate::platform::paths;
use crate::platform::shell::Shell;
use crate::problem::Limits;
use crate::problem::case_files::CASES;
use crate::problem::signature::Scalar;
use crate::problem::statement::{self, AnyStatement, ClassStatement, TaskStatement};
use crate::problem::task::Task;
use crate::problem::value::Value;
use crate::scaffold::{self, Languages, ProblemSpec, ScaffoldPlan};
use crate::text::wording::{counted, listed};

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  cargo arena new wheel --from statement.txt --derive-cpp
  xclip -o | cargo arena new wheel --from - --lang cpp
  cargo arena new a b c --lang rust --template ~/contest/opening")]
pub struct Args {
    /// The folder to create for each problem
    #[arg(value_name = "DIR", required = true)]
    folders: Vec<PathBuf>,
    /// A TopCoder or AtCoder statement as text or a saved page, or - for standard input. Without it, an empty problem
    #[arg(long, value_name = "FILE")]
    from: Option<PathBuf>,
    #[command(flatten)]
    recipe: RecipeFlags,
    /// Say what would be written, and write nothing
    #[arg(long)]
    dry_run: bool,
    /// Print what was read as one JSON object
    #[arg(long)]
    json: bool,
}

pub fn run(args: &Args) -> Result<Status> {
    if let Some(address) = args.folders.iter().chain(&args.from).find(|path| is_address(path)) {
        return Err(fault!("{} is a web address, and `new` takes folders and files", address.display()).help(
            "run `cargo arena listen`, and send the page from your browser; or save the page, and use `--from`",
        ));
    }
    if args.from.is_some() && args.folders.len() > 1 {
        return Err(fault!("a statement is for one problem").help("with `--from`, give one folder"));
    }
    let statement = args.from.as_deref().map(read_statement).transpose()?;
    let unknown = Task::default();
    let subject = match &statement {
        Some(AnyStatement::Class(statement)) => ProblemSpec::Class(statement),
        Some(AnyStatement::Task(statement)) => ProblemSpec::Program(&statement.task),
        None => ProblemSpec::Program(&unknown),
    };
    let plan = scaffold::plan(&args.folders, subject, &args.recipe.recipe(Languages::Both))?;
    if !args.dry_run {
        plan.write()?;
    }
    let report = if args.json {
        format!("{}\n", as_json(statement.as_ref(), &plan))
    } else {
        as_text(statement.as_ref(), &plan, args)
    };
    terminal::write_stdout(report.as_bytes()).map(|()| Status::Success)
}

fn is_address(path: &Path) -> bool {
    let text = path.to_string_lossy().to_lowercase();
    ["http://", "https://", "www."].iter().any(|start| text.starts_with(start)) && !path.exists()
}

fn read_statement(path: &Path) -> Result<AnyStatement> {
    if path.as_os_str() != "-" {
        return statement::read(&files::read_bytes(path)?, path);
    }
    if std::io::IsTerminal::is_terminal(&std::io::stdin()) {
        terminal::eprintln("Paste the statement, then press Enter and Ctrl-D.");
    }
    let name = "standard input";
    statement::read(&files::read_capped(std::io::stdin(), name)?, name.as_ref())
}

fn as_json(statement: Option<&AnyStatement>, plan: &ScaffoldPlan) -> serde_json::Value {
    let mut object = match statement {
        Some(AnyStatement::Class(statement)) => class_as_json(statement),
        Some(AnyStatement::Task(statement)) => task_as_json(statement),
        None => json!({}),
    };
    object["files"] = plan.files.iter().map(|file| paths::shown(&file.path)).collect();
    object
}

fn task_as_json(statement: &TaskStatement) -> serde_json::Value {
    let task = &statement.task;
    let samples = task.samples.iter().map(|sample| json!({"input": sample.input, "output": sample.output}));
    json!({
        "title": task.title,
        "samples": samples.collect::<Vec<_>>(),
        "format": task.format,
        "format_fault": statement.format_fault,
        "time_limit": task.seconds,
        "memory_limit": task.megabytes,
        "tolerance": task.tolerance,
        "unread": statement.unread,
        "assumed": statement.assumed,
        "notes": statement.notes,
    })
}

fn class_as_json(statement: &ClassStatement) -> serde_json::Value {
    let examples = statement.examples.iter().map(|case| {
        let args: Vec<_> = case.args.iter().map(Value::to_json).collect();
        json!({"args": args, "result": case.expected.as_ref().map(Value::to_json)})
    });
    json!({
        "class": statement.signature.class,
        "method": statement.signature.method,
        "params": statement.constraints,
        "require": statement.require,
        "return_type": statement.signature.returns,
        "examples": examples.collect::<Vec<_>>(),
        "time_limit": statement.seconds,
        "memory_limit": statement.memory_megabytes,
        "stack_limit": statement.stack_megabytes,
        "tolerance": statement.tolerance,
        "unread": statement.unread,
        "notes": statement.notes,
    })
}

fn as_text(statement: Option<&AnyStatement>, plan: &ScaffoldPlan, args: &Args) -> String {
    let mut lines = match statement {
        Some(AnyStatement::Class(statement)) => what_was_read(statement),
        Some(AnyStatement::Task(statement)) => what_was_read_of_task(statement),
        None => Vec::new(),
    };
    lines.extend(plan.notes.iter().map(|note| format!("note: {note}")));
    let shown = |paths: &[PathBuf]| paths.iter().map(|path| paths::shown(path)).collect::<Vec<_>>();
    let (wrote, added) = if args.dry_run { ("Would write", "Would add") } else { ("Wrote", "Added") };
    lines.push(format!("{wrote} {} in {}", counted(plan.files.len(), "file"), listed(shown(&args.folders))));
    let only = if let [only] = &args.folders[..] { Some(only) } else { None };
    if let Some(manifest) = &plan.edit {
        let what = if only.is_some() { "it" } else { "them" };
        lines.push(format!("{added} {what} to the members of {}", paths::shown(&manifest.path)));
    }
    let to_solve = shown(&plan.to_solve[..plan.to_solve.len() / args.folders.len()]).join(" and ");
    lines.push(format!("Solve {} in {to_solve}", if only.is_some() { "it" } else { "the first" }));
    if statement.is_none() {
        let sample = args.folders[0].join(CASES).join("sample.in");
        lines.push(format!("Paste a sample into {} and sample.out", paths::shown(&sample)));
    }
    let (folder, command) = match only {
        Some(only) => (paths::shown(only), "pack"),
        None => (paths::shown(&plan.root), "watch"),
    };
    let way_there = if folder == "." { String::new() } else { Shell::HERE.enter(&folder) };
    lines.push(format!("Then: {way_there}cargo arena {command}\n"));
    lines.join("\n")
}

fn what_was_read(statement: &ClassStatement) -> Vec<String> {
    let ClassStatement { signature, examples, .. } = statement;
    let mut lines = vec![format!("Read {}: {signature}, with {}", signature.class, counted(examples.len(), "example"))];
    for (param, declared) in signature.params.iter().zip(&statement.constraints) {
        // `lines` gives the parameter's metadata as TOML. The first two keys are its name and its type, which are
        // skipped because the signature shows them.
        let keys = listed(declared.lines().iter().skip(2));
        lines.push(format!("  {}: {}", param.name, if keys.is_empty() { "no constraints" } else { &keys }));
    }
    lines.extend(statement.require.iter().map(|condition| format!("  require: {condition}")));
    let tolerance = match statement.tolerance {
        Some(tolerance) => format!(", tolerance {tolerance:e}"),
        None if signature.returns.scalar == Scalar::Double => ", tolerance 1e-9 (not stated)".into(),
        None => String::new(),
    };
    lines.push(limits(statement.seconds, statement.memory_megabytes) + &tolerance);
    lines.extend(statement.unread.iter().map(|sentence| format!("Not understood: {sentence}")));
    lines.extend(statement.notes.iter().map(|note| format!("note: {note}")));
    lines
}

fn what_was_read_of_task(statement: &TaskStatement) -> Vec<String> {
    let task = &statement.task;
    let title = if task.title.is_empty() { "the problem" } else { &task.title };
    let tolerance = task.tolerance.map(|tolerance| format!(", tolerance {tolerance:e}")).unwrap_or_default();
    let mut lines = vec![format!("Read {title}, with {}", counted(task.samples.len(), "sample"))];
    lines.push(limits(task.seconds, task.megabytes) + &tolerance);
    lines.extend(
        statement
            .format_fault
            .iter()
            .map(|fault| format!("format.txt is only a comment, until you correct it: {fault}")),
    );
    lines.extend(statement.unread.iter().map(|sentence| format!("Not understood: {sentence}")));
    lines.extend(
        statement.assumed.iter().map(|what| format!("note: the constraints do not give {what}; add it to format.txt")),
    );
    lines.extend(statement.notes.iter().map(|note| format!("note: {note}")));
    lines
}

fn limits(seconds: Option<f64>, megabytes: Option<f64>) -> String {
    let limit = |read: Option<f64>, unit: &str, usual: f64| {
        read.map_or(format!("{usual} {unit} (not stated)"), |value| format!("{value} {unit}"))
    };
    format!(
        "  limits: {}, {}",
        limit(seconds, "s", Limits::USUAL_SECONDS),
        limit(megabytes, "MB", Limits::USUAL_MEGABYTES)
    )
}
