//! What all the commands share: the clipboard and completions.

#![cfg(unix)]

use std::process::Command;

use arena_tests::{Output, Project, run, tool};

use crate::common::path_with_scripts;

/// Has `command` copy `main.cpp`, with no display and with a `pbcopy` that writes the file `copied`.
fn copy(project: &Project, command: &mut Command) -> Output {
    project.write("main.cpp", "int main() {}\n");
    let path = path_with_scripts(project, &[("pbcopy", "cat > copied")]);
    command.env("PATH", path).env_remove("DISPLAY").env_remove("WAYLAND_DISPLAY");
    run(command.args(["cpp", "main.cpp", "--copy"]), "")
}

#[test]
fn copying_uses_a_clipboard_tool() {
    let project = Project::new("");
    copy(&project, project.command(tool()).env_remove("SSH_CONNECTION").env_remove("SSH_TTY")).ok().says("Copied");
    assert_eq!(project.read("copied"), "int main() {}\n");
}

#[cfg(target_os = "linux")]
#[test]
fn copying_over_ssh_without_a_terminal_says_that_it_cannot() {
    let project = Project::new("");
    let mut without_terminal = project.command("setsid");
    without_terminal.arg("--wait").arg(tool()).env("SSH_TTY", "remote");
    copy(&project, &mut without_terminal).exits(2).says("cannot copy");
}

#[test]
fn bash_completes_commands_and_flags() {
    let project = Project::new("");
    let complete =
        "COMP_WORDS=(cargo-arena bundle --mi); COMP_CWORD=2; _cargo__arena cargo-arena --mi bundle; echo $COMPREPLY";
    let script = format!("{}\n{complete}", project.arena("completions bash").ok().stdout);
    assert_eq!(run(&mut project.command("bash"), &script).stdout, "--minify\n");
}
