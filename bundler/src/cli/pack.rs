//! `cargo arena pack`

use super::diff::{Shared, Tested, test};
use super::{Status, clipboard, report, terminal};
use crate::diagnostic::{Result, fault};
use crate::diff::Submissions;
use crate::judge::Judge;
use crate::pack;
use crate::paths;
use crate::problem::Problem;
use crate::project::Project;
use crate::wording::{grouped, listed};

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Language {
    Rust,
    Cpp,
}

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  cargo arena pack --copy
  cargo arena pack --judge codeforces --time 10")]
pub struct Args {
    /// Put a submission on the clipboard [default: C++ for a class problem, otherwise Rust]
    #[arg(long, value_name = "LANG")]
    copy: Option<Option<Language>>,
    #[command(flatten)]
    shared: Shared,
}

pub fn run(args: &Args) -> Result<Status> {
    let opened = args.shared.project.open().and_then(|(project, judge)| Ok((project.problem()?, project, judge)));
    let (problem, project, judge) =
        opened.map_err(|error| error.note("nothing was written, so any older files in dist are stale"))?;
    let stale = || {
        let older: Vec<_> = pack::destinations(&problem)
            .into_iter()
            .filter(|path| path.exists())
            .map(|path| paths::shown(&path))
            .collect();
        if older.is_empty() {
            "nothing was written".to_owned()
        } else {
            format!("nothing was written, so these are stale: {}", listed(older))
        }
    };
    let Some(submissions) = test_and_write(args, &project, &problem, judge).map_err(|error| error.note(stale()))?
    else {
        terminal::note(stale());
        return Ok(Status::WouldFail);
    };
    let [rust_path, cpp_path] = pack::destinations(&problem).map(|path| paths::shown(&path));
    let mut written = Vec::new();
    if let Some((source, compiler)) = &submissions.cpp {
        let place = if problem.class().is_some() { "into the arena's editor" } else { "into the judge" };
        written.push((
            Language::Cpp,
            cpp_path,
            &source.text[..],
            format!("paste {place}, as C++{}", compiler.standard),
        ));
    }
    if let Some(bundle) = &submissions.rust {
        let place = if problem.class().is_some() { "into a judge that runs whole programs" } else { "into the judge" };
        written.insert(
            if problem.class().is_some() { written.len() } else { 0 },
            (Language::Rust, rust_path, bundle.text.as_bytes(), format!("paste {place}, as Rust {}", bundle.edition)),
        );
    }
    let lines = written
        .iter()
        .map(|(_, path, text, advice)| format!("Wrote {path} ({} bytes): {advice}\n", grouped(text.len())));
    terminal::show(format_args!("\n{}", lines.collect::<String>()))?;
    if let Some(wanted) = args.copy {
        let chosen = written.iter().find(|(language, ..)| wanted.is_none_or(|wanted| wanted == *language));
        let (_, path, text, _) =
            chosen.ok_or_else(|| fault!("cannot copy: this problem has no solution in that language"))?;
        clipboard::copy(text, path)?;
    }
    Ok(Status::Success)
}

fn test_and_write(args: &Args, project: &Project, problem: &Problem, judge: Judge) -> Result<Option<Submissions>> {
    let Tested { submissions, helper_sources, report, context } =
        test(&args.shared, project, problem, judge, None, args.shared.test.workload())?;
    terminal::show(report::text(&report, problem, &context))?;
    if context.status(&report) != Status::Success {
        return Ok(None);
    }
    pack::write(project, problem, &submissions, &helper_sources)?;
    Ok(Some(submissions))
}
