//! Checks `port` against rustc on any number of random programs. `docs/contributing.md` has the command.

use std::collections::BTreeMap;
use std::process::ExitCode;
use std::sync::Mutex;
use std::thread;

use arena_tests::programs::{BOTH_SHAPES, Node, Outcome, compare, generate, reduce};
use clap::Parser;

/// How many programs are compiled together. It is large because most of g++'s time goes into the standard library's
/// templates, whose instances those programs share.
const PROGRAMS_AT_ONCE: u64 = 125;

#[derive(Parser)]
struct Options {
    /// The seed of the first program. Each later one has the next.
    #[arg(long, default_value_t = 0)]
    seed: u64,
    #[arg(long, default_value_t = 1000)]
    count: u64,
    /// Show each failing program as it was generated.
    #[arg(long)]
    no_reduce: bool,
    /// Leave out the C++ that is not simplified.
    #[arg(long)]
    only_simplified: bool,
}

fn main() -> ExitCode {
    let options = Options::parse();
    let starts = Mutex::new((options.seed..options.seed + options.count).step_by(PROGRAMS_AT_ONCE as usize));
    let next_start = || starts.lock().unwrap().next();
    let outcomes = Mutex::new(Vec::new());
    thread::scope(|scope| {
        for _ in 0..thread::available_parallelism().map_or(1, usize::from) {
            scope.spawn(|| {
                while let Some(start) = next_start() {
                    let batch = run_batch(start, &options);
                    outcomes.lock().unwrap().extend(batch);
                }
            });
        }
    });
    let outcomes = outcomes.into_inner().unwrap();
    let mut tally = BTreeMap::new();
    for outcome in &outcomes {
        *tally.entry(heading(outcome)).or_insert(0) += 1;
    }
    for (heading, count) in tally {
        println!("{count:6} {heading}");
    }
    ExitCode::from(u8::from(outcomes.iter().any(Outcome::is_fault)))
}

fn run_batch(start: u64, options: &Options) -> Vec<Outcome> {
    let seeds = start..(start + PROGRAMS_AT_ONCE).min(options.seed + options.count);
    let programs: Vec<Node> = seeds.clone().map(generate).collect();
    let port = if options.only_simplified { &BOTH_SHAPES[..1] } else { &BOTH_SHAPES };
    let outcomes = compare(&programs.iter().map(Node::to_string).collect::<Vec<_>>(), port);
    for ((seed, program), outcome) in seeds.zip(programs).zip(outcomes.clone()) {
        if let Outcome::Refused(reason) = &outcome {
            println!("Seed {seed}: {}", reason.lines().next().unwrap_or_default());
        }
        if !outcome.is_fault() {
            continue;
        }
        let (program, outcome) = if options.no_reduce { (program, outcome) } else { reduce(program, outcome, port) };
        if let Outcome::ToolFailed(report) | Outcome::DidNotCompile(report) | Outcome::Differed(report) = &outcome {
            println!("Seed {seed}: {}\n{program}\n{report}\n", heading(&outcome));
        }
    }
    outcomes
}

fn heading(outcome: &Outcome) -> String {
    match outcome {
        Outcome::Agreed => "agreed".into(),
        Outcome::Invalid(_) => "were rejected by rustc, or panicked".into(),
        Outcome::Refused(reason) => format!("refused: {:.70}", reason.lines().next().unwrap_or_default()),
        Outcome::ToolFailed(_) => "FAULT in the tool".into(),
        Outcome::DidNotCompile(_) => "FAULT: the C++ does not compile".into(),
        Outcome::Differed(_) => "FAULT: the C++ differs".into(),
    }
}
