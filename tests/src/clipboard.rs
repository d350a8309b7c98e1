//! A mock clipboard that writes to a file, so that no test touches the real one.

use std::path::PathBuf;
use std::process::Command;
use std::sync::OnceLock;
use std::{env, fs};

use crate::{Project, run, tool};

/// The mock's file name: that of the first clipboard program that the tool can find on this system.
const TOOL: &str = if cfg!(windows) { "clip.exe" } else { "pbcopy" };

const MOCK: &str = r#"fn main() {
    let mut file = std::fs::File::create(std::env::var_os("MOCK_CLIPBOARD").unwrap()).unwrap();
    std::io::copy(&mut std::io::stdin(), &mut file).unwrap();
}"#;

fn folder_of_mock() -> &'static PathBuf {
    static FOLDER: OnceLock<PathBuf> = OnceLock::new();
    FOLDER.get_or_init(|| {
        let folder = tool().with_file_name("test-clipboard");
        fs::create_dir_all(&folder).unwrap();
        // Another run of the tests may be using the existing mock, so the new one is built aside and then renamed.
        let staged = tempfile::tempdir_in(&folder).unwrap();
        run(Command::new("rustc").args(["-", "-o", TOOL]).current_dir(&staged), MOCK).ok();
        fs::rename(staged.path().join(TOOL), folder.join(TOOL)).unwrap();
        folder
    })
}

impl Project {
    /// Makes `command` use the mock clipboard, which writes to the project's file `copied`.
    pub fn mock_clipboard(&self, command: &mut Command) {
        let mut folders = vec![folder_of_mock().clone()];
        folders.extend(env::split_paths(&env::var_os("PATH").unwrap()));
        command.env("PATH", env::join_paths(folders).unwrap()).env("MOCK_CLIPBOARD", self.path("copied"));
        for name in ["SSH_CONNECTION", "SSH_TTY", "DISPLAY", "WAYLAND_DISPLAY"] {
            command.env_remove(name);
        }
    }

    pub fn copied(&self) -> String {
        if !cfg!(windows) {
            return self.read("copied");
        }
        let bytes = fs::read(self.path("copied")).unwrap();
        String::from_utf16(&Vec::from_iter(bytes.chunks(2).map(|unit| u16::from_le_bytes([unit[0], unit[1]])))).unwrap()
    }
}
