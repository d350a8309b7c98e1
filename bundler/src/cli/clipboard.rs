//! Puts text on the clipboard with the desktop's own program, or else with the terminal's OSC 52 escape sequence, which
//! also works over SSH.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use base64::Engine;
use encoding_rs::{UTF_8, UTF_16LE};

use super::terminal;
use crate::diagnostic::{Result, fault};
use crate::platform::paths;
use crate::platform::system::System;
use crate::process;
use crate::text::encoding;

/// The command of each clipboard program, with the environment variable that is set when its desktop is available.
const TOOLS: [(&[&str], Option<&str>); 5] = [
    (&["pbcopy"], None),
    (&["wl-copy"], Some("WAYLAND_DISPLAY")),
    (&["xclip", "-selection", "clipboard"], Some("DISPLAY")),
    (&["xsel", "--clipboard", "--input"], Some("DISPLAY")),
    (&["clip.exe"], None),
];

pub const INSTALL_A_TOOL: &str = match System::HERE {
    System::Linux => "install wl-clipboard or xclip, or copy from a file",
    System::Windows => "put the folder of Windows' clip.exe on PATH, or copy from a file",
    System::MacOs => "put the folder of pbcopy on PATH, or copy from a file",
};

/// Returns the path and the command of each installed clipboard program that reaches the user's own desktop.
fn tools() -> impl Iterator<Item = (PathBuf, &'static [&'static str])> {
    let is_set = |name: &str| std::env::var_os(name).is_some_and(|value| !value.is_empty());
    // Over SSH, a clipboard program without a forwarded display would fill the remote machine's clipboard.
    let is_remote = is_set("SSH_CONNECTION") || is_set("SSH_TTY");
    let usable = TOOLS.into_iter().filter(move |(_, desktop)| desktop.map_or(!is_remote, is_set));
    usable.filter_map(move |(tool, _)| Some((paths::on_path(tool[0])?, tool)))
}

fn terminal_device() -> std::io::Result<std::fs::File> {
    std::fs::OpenOptions::new().write(true).open(process::TERMINAL_DEVICE)
}

pub fn is_available() -> bool {
    tools().next().is_some() || terminal_device().is_ok()
}

pub fn copy(bytes: &[u8], what: &str) -> Result<()> {
    let text = &*String::from_utf8_lossy(bytes);
    if text.as_bytes() != bytes {
        terminal::warn([&fault!("{what} has bytes that are not UTF-8, and the clipboard gets U+FFFD for them")
            .help("that does no harm in a comment; if they are in a string, upload the file")]);
    }
    if let Some((_, tool)) = tools().find(|(file, tool)| pipe_to(file, tool, text).unwrap_or(false)) {
        terminal::eprintln_once(format_args!("Copied {what} to the clipboard, with {}.", tool[0]));
        return Ok(());
    }
    let request = format!("\x1b]52;c;{}\x07", base64::engine::general_purpose::STANDARD.encode(text));
    let asked = terminal_device().and_then(|mut terminal| terminal.write_all(request.as_bytes()));
    asked.map_err(|_| {
        fault!("cannot copy {what}: no clipboard tool worked, and there is no terminal to ask")
            .note("the clipboard still holds what it held before")
            .help(INSTALL_A_TOOL)
    })?;
    terminal::eprintln_once(format_args!(
        "Asked the terminal to copy {what} (OSC 52). It does not confirm, so look at what you paste."
    ));
    Ok(())
}

fn pipe_to(file: &Path, tool: &[&str], text: &str) -> std::io::Result<bool> {
    // Some clipboard programs keep running to serve the clipboard. So they must not hold the tool's output open, and
    // they get their own process group, because `watch` stops a run by killing the run's group.
    let mut child = process::in_new_process_group(&mut Command::new(file))
        .args(&tool[1..])
        .stdin(Stdio::piped())
        .stdout(Stdio::null())
        .stderr(Stdio::null())
        .spawn()?;
    // clip.exe gets UTF-16, because it decodes any other input in the console's code page. It gets no byte order mark,
    // which it would copy as text.
    let bytes = encoding::encode(text, if tool[0] == "clip.exe" { UTF_16LE } else { UTF_8 });
    let written = child.stdin.take().map(|mut input| input.write_all(&bytes));
    Ok(child.wait()?.success() && written.is_some_and(|written| written.is_ok()))
}
