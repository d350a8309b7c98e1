//! Runs the C++ compiler on a finished file, alone and with the judge's flags.

use std::path::{Path, PathBuf};
use std::process::Command;

use super::Expanded;
use crate::cache::{self, Key};
use crate::diagnostic::{Diagnostic, Result, fault};
use crate::process;

const INSTALL: &str = "install a C++17 compiler (`apt install g++`, or `xcode-select --install`), or set CXX to one";

#[derive(Clone, Hash)]
pub struct Compiler {
    command: Vec<String>,
    version: String,
    pub standard: u32,
    flags: Vec<String>,
}

/// How far to take a file.
#[derive(Clone, Copy, Hash)]
pub enum Stage<'a> {
    Syntax,
    Program,
    /// `call` is appended to the file, and `main` is compiled on its own.
    Driven {
        call: &'a str,
        main: &'a str,
    },
}

impl Compiler {
    pub fn find(standard: u32, flags: &[String]) -> Result<Self> {
        let chosen =
            std::env::var("CXX").ok().filter(|chosen| !chosen.trim().is_empty()).unwrap_or_else(|| "g++".into());
        // As in make, CXX may hold arguments.
        let command = shlex::split(&chosen)
            .filter(|words| !words.is_empty() && !Path::new(&chosen).is_file())
            .unwrap_or_else(|| vec![chosen]);
        // Compilers knew the newer standards by these names first.
        let name = match standard {
            23 => "2b".to_owned(),
            26 => "2c".to_owned(),
            year => format!("{year:02}"),
        };
        let mut compiler =
            Self { command, standard, version: String::new(), flags: [&[format!("-std=c++{name}")], flags].concat() };
        compiler.version = process::stdout(compiler.bare().arg("--version"), INSTALL, "the C++ compiler does not run")
            .map_err(|error| error.help(INSTALL))?;
        Ok(compiler)
    }

    pub fn sanitized(mut self) -> Self {
        self.flags.extend(
            ["-fsanitize=address,undefined", "-fno-sanitize-recover=all", "-D_GLIBCXX_ASSERTIONS", "-g"]
                .map(String::from),
        );
        self
    }

    fn bare(&self) -> Command {
        let mut command = Command::new(&self.command[0]);
        // Headers that these make visible here would be missing on the judge.
        command.args(&self.command[1..]).env_remove("CPATH").env_remove("CPLUS_INCLUDE_PATH");
        command
    }

    /// Whether it succeeded, and what it said.
    fn run(&self, folder: &Path, text: &str, arguments: &[&Path]) -> Result<(bool, String)> {
        let file = folder.join("submission.cpp");
        fs_err::write(&file, text)?;
        let done = process::output(
            self.bare().args(&self.flags).arg("-fdiagnostics-color=never").arg(file).args(arguments),
            INSTALL,
        )?;
        Ok((
            done.status.success(),
            String::from_utf8_lossy(&done.stderr).replace(&*folder.join("").to_string_lossy(), ""),
        ))
    }

    fn object(&self, text: &str) -> Result<PathBuf> {
        let folder = cache::folder("object", Key::of((self, text)), |folder| {
            match self.run(folder, text, &["-c".as_ref(), "-o".as_ref(), &folder.join("main.o")])? {
                (true, _) => Ok(()),
                (false, said) => {
                    Err(fault!("the C++ compiler cannot build the test driver").detail(&said).help(INSTALL))
                }
            }
        })?;
        Ok(folder.join("main.o"))
    }

    /// The program, if the stage makes one, and the compiler's warnings.
    pub fn build(&self, source: &Expanded, stage: Stage<'_>) -> Result<(PathBuf, Option<Diagnostic>)> {
        let folder = cache::folder("cpp", Key::of((self, &source.traced, stage)), |folder| {
            let (program, syntax_only) = (folder.join("program"), Path::new("-fsyntax-only"));
            let (call, arguments) = match stage {
                Stage::Syntax => ("", vec![syntax_only.to_owned()]),
                Stage::Program => ("", vec!["-o".into(), program]),
                Stage::Driven { call, main } => (call, vec![self.object(main)?, "-o".into(), program]),
            };
            let (succeeded, mut said) = self.run(
                folder,
                &format!("{}{call}", source.text),
                &arguments.iter().map(PathBuf::as_path).collect::<Vec<_>>(),
            )?;
            if !said.is_empty() {
                let (parses, traced) = self.run(folder, &format!("{}{call}", source.traced), &[syntax_only])?;
                // Otherwise it was the optimiser or the linker that spoke.
                if !traced.is_empty() && parses == succeeded {
                    said = traced;
                }
            }
            if succeeded {
                return Ok(fs_err::write(folder.join("warnings"), said)?);
            }
            let help = match stage {
                Stage::Driven { .. } if said.contains("multiple definition") || said.contains("duplicate symbol") => {
                    "a class submission has no `main`"
                }
                Stage::Driven { .. } if said.contains("the judge's call") => {
                    "the class must be public where the judge calls it, with the metadata's signature"
                }
                _ if said.contains("No such file") || said.contains("file not found") => {
                    "pass its folder with -I, or list it under `include` in the metadata"
                }
                _ => "fix the first error",
            };
            Err(fault!("the C++ does not compile").detail(&said).help(help))
        })?;
        let said = fs_err::read_to_string(folder.join("warnings"))?;
        Ok((folder.join("program"), (!said.is_empty()).then(|| fault!("the C++ compiler has warnings").detail(&said))))
    }
}
