//! Builds the `cargo arena diff` command that runs a failing input again.

use crate::diagnostic::Result;
use crate::diff::{self, Trial};
use crate::files;
use crate::platform::paths;
use crate::platform::shell::Shell;
use crate::problem::Problem;
use crate::problem::value::Value;
use crate::project::Project;
use crate::watch;

/// An input longer than this many bytes is replayed from a file, and not from the command line.
const LONGEST_INLINE_CASE: usize = 160;

pub fn command(trial: &Trial, project: &Project, problem: &Problem) -> Result<String> {
    let mut words = [vec!["cargo arena diff".to_owned()], flags_that_still_apply()].concat();
    let inline = trial.input.iter().map(Value::to_string).collect::<Vec<_>>().join(" ");
    if problem.class().is_some() && inline.len() <= LONGEST_INLINE_CASE && Shell::HERE.can_pass(&inline) {
        words.push(format!("--case {}", Shell::HERE.quoted(&inline)));
    } else {
        let file = project.workspace.arena_folder().join(paths::file_name(&problem.name, "failure"));
        files::write_atomic(&file, diff::as_text(&trial.input, problem.signature()))?;
        words.push(format!("--case-file {}", Shell::HERE.word(&paths::shown(&file))));
    }
    Ok(words.join(" "))
}

fn flags_that_still_apply() -> Vec<String> {
    let arguments = std::env::args_os().map(|word| word.to_string_lossy().into_owned());
    // The program's name and the subcommand are skipped, as is the `arena` that Cargo puts between them.
    let mut arguments = arguments.skip(1).skip_while(|word| word == "arena").skip(1).peekable();
    let mut kept = Vec::new();
    while let Some(word) = arguments.next() {
        match word.strip_prefix("--").and_then(|flag| flag.split('=').next()) {
            Some("time" | "cases" | "seed" | "case" | "case-file" | "lang") => {
                drop(arguments.next_if(|_| !word.contains('=')))
            }
            Some("copy") => drop(arguments.next_if(|next| !next.starts_with('-'))),
            Some("saved" | "save" | "json" | watch::RUN_FLAG) => {}
            _ => kept.push(Shell::HERE.word(&word)),
        }
    }
    kept
}
