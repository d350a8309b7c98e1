//! Tests of what all the commands share: the clipboard and shell completions.

use arena_tests::{Project, run, tool};

const COPY: [&str; 3] = ["cpp", "main.cpp", "--copy"];

#[test]
fn copying_uses_a_clipboard_tool() {
    let project = Project::new("//- main.cpp\nint main() {} // é\n");
    let mut command = project.command(tool());
    project.mock_clipboard(&mut command);
    run(command.args(COPY), "").ok().says("Copied");
    assert_eq!(project.copied(), "int main() {} // é\n");
}

#[cfg(target_os = "linux")]
#[test]
fn copying_over_ssh_without_a_terminal_says_that_it_cannot() {
    let project = Project::new("//- main.cpp\nint main() {}\n");
    let mut without_terminal = project.command("setsid");
    project.mock_clipboard(&mut without_terminal);
    without_terminal.arg("--wait").arg(tool()).env("SSH_TTY", "remote");
    run(without_terminal.args(COPY), "").exits(2).says("cannot copy");
}

#[cfg(unix)]
#[test]
fn bash_completes_commands_and_flags() {
    let project = Project::new("");
    let complete =
        "COMP_WORDS=(cargo-arena bundle --mi); COMP_CWORD=2; _cargo__arena cargo-arena --mi bundle; echo $COMPREPLY";
    let script = format!("{}\n{complete}", project.arena("completions bash").ok().stdout);
    assert_eq!(run(&mut project.command("bash"), &script).stdout, "--minify\n");
}
