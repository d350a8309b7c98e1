//! A project in a temporary folder, built from a fixture string, and ways to run the tool in it.

use std::fs;
use std::path::PathBuf;
use std::process::Command;

use crate::{Output, repository, run, tool};

/// C++ statements that solve the problem of [`Project::doubling`].
pub const DOUBLE: &str = r#"printf("%ld", 2 * n);"#;

pub struct Project {
    folder: tempfile::TempDir,
    /// The project's private Cargo home. If `None`, Cargo uses the registry and downloads of whoever runs the tests.
    cargo_home: Option<PathBuf>,
}

impl Project {
    /// Writes a project from a fixture, in which each `//- PATH` line starts a file.
    /// `//- crate NAME EDITION DEPENDENCY..` starts a library's `src/lib.rs` and writes its manifest, to which
    /// `//+ TEXT` lines are added. The crate `main` is the binary, at the root.
    pub fn new(fixture: &str) -> Self {
        // The temporary folder's path is made canonical: on macOS it is behind a symbolic link, and on Windows it may
        // be a short name.
        let folder = tempfile::tempdir_in(dunce::canonicalize(std::env::temp_dir()).unwrap()).unwrap();
        let project = Self { cargo_home: Some(folder.path().join("cargo")), folder };
        fs::create_dir(project.path("")).unwrap();
        for section in fixture.split("//- ").skip(1) {
            let (header, body) = section.split_once('\n').unwrap();
            let words: Vec<&str> = header.split_whitespace().collect();
            let ["crate", name, edition, dependencies @ ..] = &words[..] else {
                project.write(header, body.trim_end_matches(' '));
                continue;
            };
            let (folder, file, up) =
                if *name == "main" { (String::new(), "main", "") } else { (format!("{name}/"), "lib", "../") };
            let (extra, code): (Vec<_>, Vec<_>) = body.lines().partition(|line| line.trim_start().starts_with("//+ "));
            let mut manifest =
                format!("[package]\nname = \"{name}\"\nversion = \"1.2.3\"\nedition = \"{edition}\"\n[dependencies]\n");
            manifest.extend(dependencies.iter().map(|name| format!("{name} = {{ path = \"{up}{name}\" }}\n")));
            manifest.extend(extra.iter().map(|line| format!("{}\n", &line.trim_start()[4..])));
            project.write(&format!("{folder}Cargo.toml"), &manifest);
            project.write(&format!("{folder}src/{file}.rs"), &(code.join("\n") + "\n"));
        }
        project
    }

    /// Lets the project depend on published crates, by using the Cargo home of whoever runs the tests.
    pub fn with_registry(self) -> Self {
        Self { cargo_home: None, ..self }
    }

    /// Returns a copy of this repository's XorGame problem, without the tool's own sources.
    pub fn xor_game() -> Self {
        let project = Self::new("");
        for folder in ["solution", "solution/src", "cpp-template", "tests/cases", "tests/reference"] {
            for file in
                fs::read_dir(repository().join(folder)).unwrap().flatten().filter(|entry| entry.path().is_file())
            {
                project.write(
                    &format!("{folder}/{}", file.file_name().display()),
                    &fs::read_to_string(file.path()).unwrap(),
                );
            }
        }
        let manifest = "[workspace]\nmembers = [\"solution\"]\nresolver = \"3\"\n[workspace.package]\n\
            edition = \"2024\"\nlicense = \"MIT\"\n";
        project.write("Cargo.toml", manifest);
        project
    }

    /// Returns a standard-input problem in C++ only, to double a number, with one saved case. `body` goes into `main`,
    /// after `n` has been read.
    pub fn doubling(metadata: &str, body: &str) -> Self {
        let project = Self::new(&format!(
            "//- Cargo.toml\n[package]\nname = \"p\"\nedition = \"2021\"\n[package.metadata.arena]\ncpp = \"a.cpp\"\n\
             {metadata}\n\
//- src/lib.rs\n//- tests/cases/1.in\n21\n//- tests/cases/1.out\n42\n"
        ));
        project.write_program("a.cpp", body);
        project
    }

    /// Writes a C++ program that reads `n`, if the input has a number, and then runs `body`.
    pub fn write_program(&self, relative: &str, body: &str) {
        let head = "#include <cassert>\n#include <cstdio>\n#include <cstdlib>\nint main() {\n\
            long n = 0; if (scanf(\"%ld\", &n)) {}";
        self.write(relative, &format!("{head}\n{body}\n}}\n"));
    }

    /// Returns a class problem for `RETURNS A::f(int n)` in C++ only, with `n` from 1 to 9. Its one example is 2, whose
    /// answer is not known.
    pub fn class(metadata: &str, returns: &str, code: &str) -> Self {
        Self::new(&format!(
            "//- Cargo.toml\n[package]\nname = \"p\"\nedition = \"2021\"\n[package.metadata.arena]\ncpp = \"a.cpp\"\n\
             class = \"A\"\n\
method = \"f\"\nreturns = \"{returns}\"\nparams = [{{ name = \"n\", type = \"int\", range = [1, 9] }}]\n{metadata}\n\
//- src/lib.rs\n//- tests/cases/a.txt\n2\nReturns: ?\n//- a.cpp\n{code}\n"
        ))
    }

    /// Runs the tool from a shell that has first run `setup`.
    #[cfg(unix)]
    pub fn arena_after(&self, setup: &str, arguments: &str) -> Output {
        run(self.command("sh").args(["-c", &format!("{setup}; exec \"$0\" {arguments}")]).arg(tool()), "")
    }

    /// Adds a package to a local stand-in for crates.io. `manifest` continues the package's `[package]` table.
    pub fn publish(&self, name: &str, version: &str, manifest: &str, files: &[(&str, &str)]) {
        let config = "[source.crates-io]\nreplace-with = \"local\"\n[source.local]\ndirectory = \"registry\"\n";
        self.write(".cargo/config.toml", config);
        let manifest = format!("[package]\nname = \"{name}\"\nversion = \"{version}\"\n{manifest}");
        for (path, text) in [("Cargo.toml", &*manifest), (".cargo-checksum.json", "{\"files\":{}}")].iter().chain(files)
        {
            self.write(&format!("registry/{name}-{version}/{path}"), text);
        }
    }

    pub fn path(&self, relative: &str) -> PathBuf {
        self.folder.path().join("project").join(relative)
    }

    pub fn write(&self, relative: &str, text: &str) {
        fs::create_dir_all(self.path(relative).parent().unwrap()).unwrap();
        fs::write(self.path(relative), text).unwrap();
    }

    pub fn read(&self, relative: &str) -> String {
        fs::read_to_string(self.path(relative)).unwrap()
    }

    #[track_caller]
    pub fn replace(&self, relative: &str, old: &str, new: &str) {
        assert!(self.read(relative).contains(old), "no {old:?} in {}", self.read(relative));
        self.write(relative, &self.read(relative).replace(old, new));
    }

    /// Returns a command that runs in the project's folder, cut off from the settings of whoever runs the tests.
    pub fn command(&self, program: impl AsRef<std::ffi::OsStr>) -> Command {
        let mut command = Command::new(program);
        command
            .current_dir(self.path(""))
            .env("NO_COLOR", "1")
            .envs(self.cargo_home.iter().map(|home| ("CARGO_HOME", home)));
        command
            .env("CARGO_ARENA_CACHE", tool().with_file_name("test-cache"))
            .env("CARGO_ARENA_JUDGES", self.path("judges.toml"));
        command.env("XDG_CONFIG_HOME", self.path(".config"));
        command.env_remove("CARGO_TARGET_DIR").env_remove("RUSTFLAGS");
        command
    }

    /// Runs the tool in the project's root folder. `arguments` are split at spaces.
    pub fn arena(&self, arguments: &str) -> Output {
        run(self.command(tool()).args(arguments.split_whitespace()), "")
    }

    /// Runs the tool in a subfolder of the project. `arguments` are split at spaces.
    pub fn arena_in(&self, folder: &str, arguments: &str) -> Output {
        run(self.command(tool()).args(arguments.split_whitespace()).current_dir(self.path(folder)), "")
    }

    /// Compiles one file with nothing beside it, as a judge does, and runs it.
    #[track_caller]
    pub fn judge(&self, compiler: &str, text: &str, input: &str) -> Output {
        let (judge, words) = (tempfile::tempdir().unwrap(), compiler.split(' ').collect::<Vec<_>>());
        let file = if words[0] == "rustc" { "main.rs" } else { "main.cpp" };
        fs::write(judge.path().join(file), text).unwrap();
        let program = format!("program{}", std::env::consts::EXE_SUFFIX);
        let compiled =
            run(Command::new(words[0]).args(&words[1..]).args([file, "-o", &program]).current_dir(&judge), "");
        assert_eq!(compiled.status, 0, "{text}\n{}", compiled.stderr);
        run(Command::new(judge.path().join(program)).current_dir(&judge), input)
    }
}
