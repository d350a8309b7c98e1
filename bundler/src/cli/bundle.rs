//! `cargo arena bundle`

use super::options::{ProjectFlags, RustFlags};
use super::output::OutputFlags;
use super::{Status, terminal};
use crate::diagnostic::Result;
use crate::rust::{self, Bundle, Explanation, Step};
use crate::text::wording::{grouped, listed};

/// The most items that `--why NAME` explains, when several items have that name.
const MOST_CHAINS: usize = 5;

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  cargo arena bundle -o submit.rs
  cargo arena bundle --bin a --judge atcoder --copy
  cargo arena bundle --judge codeforces --smallest
  cargo arena bundle --why Dsu::merge -o submit.rs")]
pub struct Args {
    /// Show the chain from `main` that keeps an item, a module or a crate
    #[arg(long, value_name = "NAME")]
    why: Option<String>,
    #[command(flatten)]
    output: OutputFlags,
    #[command(flatten)]
    project: ProjectFlags,
    #[command(flatten)]
    rust: RustFlags,
}

pub fn run(args: &Args) -> Result<Status> {
    let (project, judge) = args.project.open()?;
    let options = rust::Options { why: args.why.clone(), ..args.rust.options(judge) };
    let bundle = rust::bundle(&project, project.target()?, &options)?;
    remark_on(&bundle);
    terminal::eprintln(format_args!(
        "Bundled {} bytes, edition {}, {}",
        grouped(bundle.text.len()),
        bundle.edition,
        bundle.assurance
    ));
    for share in &bundle.shares {
        terminal::eprintln(format_args!(
            "{:>11} {:>3}%  {}",
            grouped(share.bytes),
            share.bytes * 100 / bundle.text.len().max(1),
            share.name
        ));
    }
    if let Some((name, explanation)) = args.why.as_ref().zip(bundle.explanation.as_ref()) {
        explain(name, explanation);
    }
    args.output.deliver(
        bundle.text.as_bytes(),
        &[project.files_read(), bundle.files_read].concat(),
        bundle.too_large.as_ref(),
    )
}

pub fn remark_on(bundle: &Bundle) {
    terminal::warn_and_note(&bundle.warnings, &bundle.notes);
    if !bundle.provided.is_empty() {
        terminal::note(format_args!("left for the judge to provide: {}", listed(&bundle.provided)));
    }
}

fn explain(name: &str, explanation: &Explanation) {
    let chains = match explanation {
        Explanation::Chains(chains) => chains,
        Explanation::AllKept => return terminal::eprintln(format_args!("\n`{name}` stays because all the code does")),
        Explanation::Removed => {
            return terminal::eprintln(format_args!("\n`{name}` is not in the bundle: nothing uses it"));
        }
        Explanation::NotFound => {
            return terminal::eprintln(format_args!(
                "\n`{name}` is not in the bundle: no crate that is used has an item of that name"
            ));
        }
    };
    for chain in chains.iter().take(MOST_CHAINS) {
        terminal::eprintln(format_args!("\n`{}` stays by way of", chain.last().map_or(name, |step| &step.item)));
        for Step { item, place, remark } in chain {
            let remark = remark.map(|remark| format!(" ({remark})")).unwrap_or_default();
            terminal::eprintln(format_args!("  {item}{remark}, at {place}"));
        }
    }
    if chains.len() > MOST_CHAINS {
        terminal::note(format_args!(
            "{} more have that name; write `Type::name` or `module::name`",
            chains.len() - MOST_CHAINS
        ));
    }
}
