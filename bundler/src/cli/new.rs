//! `cargo arena new`

use std::path::{Path, PathBuf};

use serde_json::json;

use super::{Status, terminal};
use crate::diagnostic::Result;
use crate::files;
use crate::paths;
use crate::problem::signature::Scalar;
use crate::problem::statement::{self, Statement};
use crate::problem::value::Value;
use crate::scaffold::{self, Languages, Plan};
use crate::wording::{counted, listed, quoted};

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  cargo arena new wheel --from statement.txt --derive-cpp
  xclip -o | cargo arena new wheel --from - --lang cpp
  cargo arena new round-1/a --lang rust")]
pub struct Args {
    /// The folder to create
    dir: PathBuf,
    /// A class problem's statement as text or a saved page, or - for standard input. Without it, a whole program
    #[arg(long, value_name = "FILE")]
    from: Option<PathBuf>,
    /// The languages to solve it in
    #[arg(long, value_name = "LANG", default_value = "both")]
    lang: Languages,
    /// Solve it in Rust alone, and have the C++ derived
    #[arg(long, conflicts_with = "lang")]
    derive_cpp: bool,
    /// Say what would be written, and write nothing
    #[arg(long)]
    dry_run: bool,
    /// Print what was read as one JSON object
    #[arg(long)]
    json: bool,
}

pub fn run(args: &Args) -> Result<Status> {
    let statement = args.from.as_deref().map(read_statement).transpose()?;
    let languages = if args.derive_cpp { Languages::Derived } else { args.lang };
    let plan = scaffold::plan(&args.dir, statement.as_ref(), languages)?;
    if !args.dry_run {
        plan.write()?;
    }
    let report = if args.json {
        format!("{}\n", as_json(statement.as_ref(), &plan))
    } else {
        as_text(statement.as_ref(), &plan, args)
    };
    terminal::emit(report.as_bytes()).map(|()| Status::Success)
}

fn read_statement(path: &Path) -> Result<Statement> {
    if path.as_os_str() != "-" {
        return statement::read(&files::read_bytes(path)?, path);
    }
    if std::io::IsTerminal::is_terminal(&std::io::stdin()) {
        terminal::say("Paste the statement, then press Enter and Ctrl-D.");
    }
    let name = "standard input";
    statement::read(&files::read_capped(std::io::stdin(), name)?, name.as_ref())
}

fn as_json(statement: Option<&Statement>, plan: &Plan) -> serde_json::Value {
    let mut object = statement.map_or(json!({}), |statement| {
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
    });
    object["files"] = plan.files.iter().map(|(path, _)| paths::shown(path)).collect();
    object
}

fn as_text(statement: Option<&Statement>, plan: &Plan, args: &Args) -> String {
    let mut lines = Vec::new();
    if let Some(statement) = statement {
        lines.push(format!(
            "Read {}: {}, with {}",
            statement.signature.class,
            statement.signature,
            counted(statement.examples.len(), "example")
        ));
        for (param, declared) in statement.signature.params.iter().zip(&statement.constraints) {
            lines.push(format!(
                "  {}: {}",
                param.name,
                Some(listed(declared.lines().iter().skip(2)))
                    .filter(|keys| !keys.is_empty())
                    .unwrap_or("no constraints".into())
            ));
        }
        lines.extend(statement.require.iter().map(|condition| format!("  require: {condition}")));
        let limit = |read: Option<f64>, unit: &str, usual: u32| {
            read.map_or(format!("{usual} {unit} (not stated)"), |value| format!("{value} {unit}"))
        };
        let tolerance = match statement.tolerance {
            Some(tolerance) => format!(", tolerance {tolerance:e}"),
            None if statement.signature.returns.scalar == Scalar::Double => ", tolerance 1e-9 (not stated)".into(),
            None => String::new(),
        };
        lines.push(format!(
            "  limits: {}, {}{tolerance}",
            limit(statement.seconds, "s", 2),
            limit(statement.memory_megabytes, "MB", 256)
        ));
        lines.extend(statement.unread.iter().map(|sentence| format!("Not understood: {sentence}")));
        lines.extend(statement.notes.iter().map(|note| format!("note: {note}")));
    }
    let (wrote, added) = if args.dry_run { ("Would write", "Would add") } else { ("Wrote", "Added") };
    lines.push(format!("{wrote} {} in {}", counted(plan.files.len(), "file"), paths::shown(&args.dir)));
    lines.extend(
        plan.edit.iter().map(|(manifest, _)| format!("{added} it to the members of {}", paths::shown(manifest))),
    );
    lines.push(format!(
        "Solve it in {}",
        plan.to_solve.iter().map(|path| paths::shown(path)).collect::<Vec<_>>().join(" and ")
    ));
    if statement.is_none() {
        lines.push(format!(
            "Paste a sample into {} and sample.out",
            paths::shown(&args.dir.join("tests/cases/sample.in"))
        ));
    }
    lines.push(format!("Then: cd {} && cargo arena pack\n", quoted(&paths::shown(&args.dir))));
    lines.join("\n")
}
