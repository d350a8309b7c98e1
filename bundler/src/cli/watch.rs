//! `cargo arena watch`

use std::ffi::OsString;
use std::io::IsTerminal;
use std::time::Duration;

use super::terminal::{self, BAD, GOOD, LABEL};
use super::{Status, clipboard, pack};
use crate::diagnostic::{Result, fault};
use crate::platform::paths;
use crate::process;
use crate::watch::{Copied, WatchEvent, WatchScope, WatchedProblem, Watcher};

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  cargo arena watch --copy
  cargo arena watch -p b --saved")]
pub struct Args {
    #[command(flatten)]
    flags: pack::PackFlags,
}

pub fn run(args: &Args) -> Result<Status> {
    let selection = args.flags.shared.project.selection();
    // The flags of `watch` are passed on as typed: clap has validated them, and they mean the same to `pack`.
    let typed: Vec<OsString> = std::env::args_os().skip_while(|word| word != "watch").skip(1).collect();
    let flags = |choice: &WatchedProblem| {
        let package = choice.package_flag().into_iter().filter(|_| args.flags.shared.project.package.is_none());
        package.chain(choice.binary_flag()).chain(typed.iter().cloned()).collect()
    };
    let notify = event_printer(args.flags.copy);
    let watcher = Watcher::start(WatchScope::Selected(selection), &flags, &notify)?;
    keep_watching(watcher, |pause, _| std::thread::sleep(pause))
}

/// Runs the watch loop until Ctrl-C. Between polls, `pause` is called with the time to wait, which it may spend on
/// other work.
pub fn keep_watching(mut watcher: Watcher<'_>, mut pause: impl FnMut(Duration, &mut Watcher<'_>)) -> Result<Status> {
    while !process::interrupted() {
        pause(watcher.step()?, &mut watcher);
    }
    Err(fault!("interrupted"))
}

/// Returns the callback that prints the events of `watch`. `copy` is the value of `--copy`. If there is no clipboard,
/// this warns once, because the individual runs say nothing about it.
pub fn event_printer(copy: Option<Option<pack::Language>>) -> impl Fn(WatchEvent<'_>) {
    let clipboard = match copy {
        None => Clipboard::Unused,
        Some(_) if clipboard::is_available() => Clipboard::Used,
        Some(_) => {
            let warning = fault!("nothing will be copied: there is no clipboard tool, and no terminal to ask");
            terminal::warn([&warning.help(clipboard::INSTALL_A_TOOL)]);
            Clipboard::Unused
        }
    };
    move |event| print_event(event, clipboard)
}

#[derive(Clone, Copy, PartialEq)]
enum Clipboard {
    Used,
    Unused,
}

fn print_event(event: WatchEvent<'_>, clipboard: Clipboard) {
    match event {
        WatchEvent::Starting(choice, saved) => {
            let cause = saved.map(|path| format!(", after a change to {}", paths::shown(path))).unwrap_or_default();
            terminal::eprintln(format_args!("\n{LABEL}=== {}{LABEL:#}{cause}", choice.name()));
        }
        WatchEvent::Dropped => {
            // The killed run may have left its progress bar on the current line.
            let fresh_line = if std::io::stderr().is_terminal() { "\n" } else { "" };
            terminal::eprintln(format_args!("{fresh_line}=== Dropped, for a newer save"));
        }
        WatchEvent::Ended { status: Some(0), .. } => {
            terminal::eprintln(format_args!("{GOOD}=== Packed{GOOD:#}. Waiting for a save"))
        }
        WatchEvent::Ended { problem, status, last_copied } => {
            let outcome = if status.is_some() { "Not ready" } else { "The run was killed" };
            let reminder =
                if clipboard == Clipboard::Used { on_clipboard(problem, last_copied) } else { String::new() };
            terminal::eprintln(format_args!("{BAD}=== {outcome}{BAD:#}. {reminder}Waiting for a save"));
        }
        WatchEvent::Failed(error) => terminal::eprintln(error.as_error()),
    }
}

fn on_clipboard(failed: &WatchedProblem, last_copied: Option<&Copied>) -> String {
    match last_copied {
        None => "Nothing has been copied yet. ".into(),
        Some(Copied { problem, file }) if problem == failed => {
            format!("The clipboard still holds an older {} ({file}). ", problem.name())
        }
        Some(Copied { problem, file }) => {
            format!("The clipboard still holds {BAD}another problem, {}{BAD:#} ({file}). ", problem.name())
        }
    }
}
