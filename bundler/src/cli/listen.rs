//! `cargo arena listen`

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsString;
use std::time::Duration;

use clap::ValueEnum;

use super::options::RecipeFlags;
use super::pack::Language;
use super::{Status, terminal, watch};
use crate::diagnostic::{Result, fault};
use crate::listen::{Batch, Delivery, Listener, Message};
use crate::platform::paths;
use crate::problem::task::{Streams, Task};
use crate::process;
use crate::scaffold::{Arrival, Languages, Round};
use crate::text::wording::{counted, listed};
use crate::watch::{Preparer, WatchScope, WatchedProblem, Watcher};

/// How long `listen` waits for a problem to arrive before it checks on the background build of earlier problems.
const PAUSE: Duration = Duration::from_millis(100);

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  cargo arena listen --watch --copy
  cargo arena listen --once --template ~/contest/opening")]
pub struct Args {
    /// The port [default: the first of the extension's that is free]
    #[arg(long, value_name = "N")]
    port: Option<u16>,
    /// End after one whole batch: a problem, or all those of a contest's page
    #[arg(long)]
    once: bool,
    /// Meanwhile, pack each problem when it is saved
    #[arg(long, conflicts_with = "once")]
    watch: bool,
    /// With --watch, put each passing submission on the clipboard
    #[arg(long, value_name = "LANG", requires = "watch")]
    copy: Option<Option<Language>>,
    #[command(flatten)]
    recipe: RecipeFlags,
}

/// Tracks which problems of each batch have arrived, and how many could not be saved. Here a batch is the problems that
/// one click on the browser extension sends.
#[derive(Default)]
struct BatchTally {
    batches: BTreeMap<String, BTreeSet<(String, Option<String>)>>,
    has_whole_batch: bool,
    unsaved: usize,
}

impl BatchTally {
    /// Records the arrival of a problem in its batch. A problem that is sent twice counts once.
    fn count(&mut self, task: Task, batch: Option<Batch>) {
        let Batch { id, size } = batch.unwrap_or(Batch { id: String::new(), size: 1 });
        let received = self.batches.entry(id).or_default();
        received.insert((task.title, task.url));
        self.has_whole_batch |= received.len() >= size;
    }
}

pub fn run(args: &Args) -> Result<Status> {
    let round = Round::here(args.recipe.recipe(Languages::Rust))?;
    let Listener { port, deliveries } = Listener::start(args.port)?;
    terminal::eprintln(format_args!(
        "Listening on port {port}. Click Competitive Companion's plus on the page of a problem or a contest."
    ));
    let mut tally = BatchTally::default();
    let flags = |choice: &WatchedProblem| {
        [choice.package_flag(), choice.binary_flag(), Vec::from_iter(copy_flag(args))].concat()
    };
    if args.watch {
        let notify = watch::event_printer(args.copy);
        return watch::keep_watching(Watcher::start(WatchScope::Round, &flags, &notify)?, |pause, watcher| {
            if let Ok(delivery) = deliveries.recv_timeout(pause) {
                handle_delivery(delivery, &round, &mut tally, || watcher.look_for_problems());
            }
        });
    }
    if !args.once {
        process::catch_interrupts()?;
        let mut preparer = Preparer::for_round();
        while !process::interrupted() {
            if let Ok(delivery) = deliveries.recv_timeout(PAUSE) {
                handle_delivery(delivery, &round, &mut tally, || preparer.look_at_round());
            }
            preparer.step(&flags);
        }
        return Err(fault!("interrupted"));
    }
    for delivery in deliveries {
        handle_delivery(delivery, &round, &mut tally, || {});
        if tally.has_whole_batch {
            break;
        }
    }
    match tally.unsaved {
        0 => Ok(Status::Success),
        unsaved => Err(fault!("{} could not be saved", counted(unsaved, "problem")).help("fix that, and send again")),
    }
}

fn copy_flag(args: &Args) -> Option<OsString> {
    let language = args.copy?.and_then(|language| language.to_possible_value());
    Some(language.map_or("--copy".into(), |language| format!("--copy={}", language.get_name())).into())
}

/// Saves a received problem, reports it and answers its sender. `when_written` is called once the files exist, before
/// the user or the sender is told.
fn handle_delivery(delivery: Delivery, round: &Round, tally: &mut BatchTally, when_written: impl FnOnce()) {
    let (Message { task, batch, notes }, reply) = match delivery {
        Ok(delivered) => delivered,
        Err(refusal) => return terminal::warn([&refusal]),
    };
    match round.receive(&task) {
        Ok(arrival) => {
            when_written();
            announce(&task, arrival, notes);
            reply.done();
        }
        Err(error) => {
            terminal::eprintln(error.note(format!("so {:?} was not saved", task.title)).as_error());
            tally.unsaved += 1;
            reply.failed();
        }
    }
    tally.count(task, batch);
}

fn announce(task: &Task, arrival: Arrival, of_message: Vec<String>) {
    let (line, notes) = match arrival {
        Arrival::New { plan, judge } => {
            let files = listed(plan.to_solve.iter().map(|path| paths::shown(path)));
            (
                format!("{files}  {}: {}", task.title, listed(facts(task).into_iter().chain(judge))),
                [of_message, plan.notes].concat(),
            )
        }
        Arrival::Again { folder, new_samples, notes } => {
            let added = if new_samples == 0 {
                "nothing changed".into()
            } else {
                format!("added {}", counted(new_samples, "sample"))
            };
            (format!("{}  {}: already here; {added}", paths::shown(&folder), task.title), notes)
        }
    };
    // A write error is ignored: the problems are worth saving even if nobody reads stdout.
    let _ = terminal::print(format_args!("{line}\n"));
    for note in notes {
        terminal::note(note);
    }
}

fn facts(task: &Task) -> Vec<String> {
    let mut facts = Vec::new();
    match &task.streams {
        Streams::Talk => facts.push("interactive".into()),
        Streams::Plain(files) => {
            facts.push(counted(task.samples.len(), "sample"));
            facts.extend(files.input.iter().map(|name| format!("reads {name}")));
            facts.extend(files.output.iter().map(|name| format!("writes {name}")));
        }
    }
    facts.extend(task.seconds.map(|seconds| format!("{seconds} s")));
    facts.extend(task.megabytes.map(|megabytes| format!("{megabytes} MB")));
    facts
}
