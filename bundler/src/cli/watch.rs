//! `cargo arena watch`

use std::ffi::OsString;
use std::io::IsTerminal;
use std::time::Duration;

use super::terminal::{self, BAD, GOOD, LABEL};
use super::{Status, pack};
use crate::diagnostic::{Result, fault};
use crate::watch::{Choice, Event, Scope, Watcher};
use crate::{paths, process};

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  cargo arena watch --copy
  cargo arena watch -p b --saved")]
pub struct Args {
    #[command(flatten)]
    flags: pack::Flags,
}

pub fn run(args: &Args) -> Result<Status> {
    let selection = args.flags.shared.project.selection();
    // They have been checked, and mean the same to `pack`.
    let typed: Vec<OsString> = std::env::args_os().skip_while(|word| word != "watch").skip(1).collect();
    let flags = |choice: &Choice| {
        let package = choice.package_flag().into_iter().filter(|_| args.flags.shared.project.package.is_none());
        package.chain(choice.binary_flag()).chain(typed.iter().cloned()).collect()
    };
    let watcher = Watcher::start(Scope::Selected(selection), &flags, &tell)?;
    keep_watching(watcher, |pause, _| std::thread::sleep(pause))
}

/// Until Ctrl-C. `rest` has the time between two looks at the files.
pub fn keep_watching(mut watcher: Watcher<'_>, mut rest: impl FnMut(Duration, &mut Watcher<'_>)) -> Result<Status> {
    while !process::interrupted() {
        rest(watcher.step()?, &mut watcher);
    }
    Err(fault!("interrupted"))
}

pub fn tell(event: Event<'_>) {
    match event {
        Event::Starting(choice, saved) => {
            let name = choice.binary.as_ref().unwrap_or(&choice.package);
            let cause = saved.map(|path| format!(", after a change to {}", paths::shown(path))).unwrap_or_default();
            terminal::say(format_args!("\n{LABEL}=== {name}{LABEL:#}{cause}"));
        }
        Event::Dropped => {
            // It may have left its progress bar.
            let fresh_line = if std::io::stderr().is_terminal() { "\n" } else { "" };
            terminal::say(format_args!("{fresh_line}=== Dropped, for a newer save"));
        }
        Event::Ended(Some(0)) => terminal::say(format_args!("{GOOD}=== Packed{GOOD:#}. Waiting for a save")),
        Event::Ended(Some(_)) => terminal::say(format_args!("{BAD}=== Not ready{BAD:#}. Waiting for a save")),
        Event::Ended(None) => terminal::say(format_args!("{BAD}=== The run was killed{BAD:#}. Waiting for a save")),
        Event::Failed(error) => terminal::say(error.as_error()),
    }
}
