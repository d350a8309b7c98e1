//! The command line. Each subcommand has one file, which takes its arguments and prints its report.

mod advice;
mod bundle;
mod challenge;
mod clipboard;
mod cpp;
mod diff;
mod disk;
mod listen;
mod new;
mod options;
mod output;
mod pack;
mod port;
mod preview;
mod progress;
mod remarks;
mod replay;
mod report;
mod submit;
mod terminal;
mod testing;
mod verify;
mod watch;

use std::process::ExitCode;

use clap::{CommandFactory, Parser, Subcommand};

use crate::diagnostic::Result;
use crate::process;

/// Packs a contest solution into one small Rust file and one C++ file, and shows that they agree.
#[derive(Parser)]
#[command(name = "cargo-arena", bin_name = "cargo arena", version, after_help = EXAMPLES)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

const EXAMPLES: &str = "\
Examples:
  cargo arena listen --watch --copy            A whole round, from the browser to the clipboard
  cargo arena new wheel --from statement.txt   Start a problem from its statement
  cargo arena diff                             Look for an input that breaks it
  cargo arena pack --copy                      Test, write dist/, and copy the submission
  cargo arena bundle --judge codeforces        Flatten any Cargo binary

Exit status: 0 success; 1 the submission would fail; 2 the tool could not do the job.";

#[derive(Subcommand)]
enum Command {
    /// Make the submissions, diff them, and write dist/ only if they agree
    Pack(pack::Args),
    /// Pack, and if that passes, run your own command to send the submission
    Submit(submit::Args),
    /// Flatten a Cargo binary and its libraries into one Rust file
    Bundle(bundle::Args),
    /// Say whether a Rust file is the program that Cargo builds
    Verify(verify::Args),
    /// Flatten the C++ port, or any C++ file, and its headers into one file
    Cpp(cpp::Args),
    /// Translate the Rust solution into one C++ file
    Port(port::Args),
    /// Run the submissions side by side, and shrink any failure
    Diff(diff::Args),
    /// Start empty problems, or one from its statement
    New(new::Args),
    /// Receive problems from the Competitive Companion extension
    Listen(listen::Args),
    /// Pack on every save
    Watch(watch::Args),
    /// Print shell completions for `cargo-arena`
    #[command(after_help = "Example:\n  source <(cargo arena completions bash)")]
    Completions { shell: clap_complete::Shell },
}

/// The exit status of a command that ran to its end: whether the submission would pass or fail.
#[derive(Clone, Copy, PartialEq)]
enum Status {
    Success = 0,
    WouldFail = 1,
}

pub fn run() -> ExitCode {
    // When Cargo runs `cargo arena`, it passes `arena` as the first argument, which is skipped.
    let arguments = std::env::args_os().enumerate().filter(|(index, argument)| *index != 1 || argument != "arena");
    let command = Cli::parse_from(arguments.map(|(_, argument)| argument)).command;
    let _supervision = process::Supervision::begin();
    let status = match process::with_deep_stack(|| dispatch(command)).and_then(|outcome| outcome) {
        Ok(Status::Success) => return ExitCode::SUCCESS,
        Ok(status) => status as u8,
        Err(_) if process::interrupted() => {
            terminal::eprintln("interrupted");
            return ExitCode::from(130);
        }
        Err(error) => {
            terminal::eprintln(error.as_error());
            2
        }
    };
    if let Some(error) = disk::if_full() {
        terminal::eprintln(error.as_error());
    }
    ExitCode::from(status)
}

fn dispatch(command: Command) -> Result<Status> {
    match command {
        Command::Pack(args) => pack::run(&args),
        Command::Submit(args) => submit::run(&args),
        Command::Bundle(args) => bundle::run(&args),
        Command::Verify(args) => verify::run(&args),
        Command::Cpp(args) => cpp::run(&args),
        Command::Port(args) => port::run(&args),
        Command::Diff(args) => diff::run(&args),
        Command::New(args) => new::run(&args),
        Command::Listen(args) => listen::run(&args),
        Command::Watch(args) => watch::run(&args),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "cargo-arena", &mut script);
            // In its bash script, clap_complete spells a hyphenated command name in two ways, and then no flag
            // completes.
            let script = String::from_utf8_lossy(&script).replace("cargo__subcmd__arena", "cargo__arena");
            terminal::write_stdout(script.as_bytes()).map(|()| Status::Success)
        }
    }
}
