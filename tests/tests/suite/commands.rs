//! What all the commands share: the clipboard and completions.

#![cfg(unix)]

use arena_tests::{Project, run, tool};

#[test]
fn copying_uses_a_clipboard_tool_or_says_that_it_cannot() {
    use std::os::unix::fs::PermissionsExt;
    let project = Project::new("//- main.cpp\nint main() {}\n//- bin/pbcopy\n#!/bin/sh\ncat > copied\n");
    std::fs::set_permissions(project.path("bin/pbcopy"), PermissionsExt::from_mode(0o755)).unwrap();
    let path = format!("{}:{}", project.path("bin").display(), std::env::var("PATH").unwrap());
    let copy = |mut command: std::process::Command| {
        run(
            command
                .args(["cpp", "main.cpp", "--copy"])
                .env("PATH", &path)
                .env_remove("DISPLAY")
                .env_remove("WAYLAND_DISPLAY"),
            "",
        )
    };
    let mut local = project.command(tool());
    local.env_remove("SSH_CONNECTION").env_remove("SSH_TTY");
    copy(local).ok().says("Copied");
    assert_eq!(project.read("copied"), "int main() {}\n");
    if cfg!(target_os = "linux") {
        let mut without_terminal = project.command("setsid");
        without_terminal.arg("--wait").arg(tool()).env("SSH_TTY", "remote");
        copy(without_terminal).exits(2).says("cannot copy");
    }
}

#[test]
fn bash_completes_commands_and_flags() {
    let project = Project::new("");
    let complete =
        "COMP_WORDS=(cargo-arena bundle --mi); COMP_CWORD=2; _cargo__arena cargo-arena --mi bundle; echo $COMPREPLY";
    let script = format!("{}\n{complete}", project.arena("completions bash").ok().stdout);
    assert_eq!(run(&mut project.command("bash"), &script).stdout, "--minify\n");
}
