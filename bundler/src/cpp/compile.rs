//! Runs the C++ compiler on a finished file, alone and with the judge's flags.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;
use std::time::SystemTime;

use regex::Regex;

use super::preamble::Preamble;
use super::precompiled::{Precompiled, Precompiling};
use super::{Expanded, HeaderLayout};
use crate::cache::{self, Key, Watched};
use crate::diagnostic::{Diagnostic, Result, fault};
use crate::judge::{CppDialect, Judge};
use crate::linker::Linker;
use crate::{files, paths, process, text, toolchain};

/// What the compiler and a failed assertion call the text.
pub const SOURCE_NAME: &str = "submission.cpp";

const INSTALL: &str = if cfg!(windows) {
    "install MinGW-w64's g++, from MSYS2 or WinLibs, and add it to PATH; or set CXX to a C++17 compiler"
} else {
    "install a C++17 compiler (`apt install g++`, or `xcode-select --install`), or set CXX to one"
};

/// The files beside a program: what the compiler said of it, and which headers it read.
const WARNINGS: &str = "warnings";
pub(super) const HEADERS: &str = "headers.d";

#[derive(Clone)]
pub struct Compiler {
    command: Vec<String>,
    version: String,
    pub standard: u32,
    flags: Vec<String>,
    linker: Linker,
    link_flags: Vec<String>,
    pub precompiling: Precompiling,
}

/// What a build has, to catch undefined behaviour.
#[derive(Clone, Copy, PartialEq)]
pub enum Checks {
    Sanitizers,
    /// Those that need no library. The program dies with no report, and raw memory goes unchecked.
    Traps,
}

impl Checks {
    pub fn describe(self) -> &'static str {
        match self {
            Self::Sanitizers => "the sanitizers",
            Self::Traps => "traps for undefined behaviour and the library's bounds checks, with no address sanitizer",
        }
    }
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

/// One run of the compiler.
pub(super) struct Ran {
    pub succeeded: bool,
    printed: Vec<u8>,
    pub said: String,
}

impl Compiler {
    pub fn find(standard: u32, judge: &Judge) -> Result<Self> {
        let chosen =
            std::env::var("CXX").ok().filter(|chosen| !chosen.trim().is_empty()).unwrap_or_else(|| "g++".into());
        // As in make, CXX may hold arguments. On Windows, a backslash escapes nothing.
        let command = shlex::split(&chosen.replace(std::path::MAIN_SEPARATOR, "/"))
            .filter(|words| !words.is_empty() && !Path::new(&chosen).is_file())
            .unwrap_or_else(|| vec![chosen]);
        // Compilers knew the newer standards by these names first.
        let name = match standard {
            23 => "2b".to_owned(),
            26 => "2c".to_owned(),
            year => format!("{year:02}"),
        };
        let dialect = match judge.cpp_dialect() {
            CppDialect::Iso => "c++",
            CppDialect::Gnu => "gnu++",
        };
        let flags = [vec![format!("-std={dialect}{name}")], judge.cpp_flags()].concat();
        let version = process::stdout(bare(&command).arg("--version"), INSTALL, "the C++ compiler does not run")
            .map_err(|error| error.help(INSTALL))?;
        let linker = Linker::of_cpp_compiler(&version);
        // The first libstdc++ DLL on PATH is often that of another MinGW, such as Git's.
        let link_flags = Vec::from_iter((linker == Linker::MinGw).then(|| "-static".to_owned()));
        Ok(Self { command, version, standard, flags, linker, link_flags, precompiling: Precompiling::OnSecondUse })
    }

    pub fn with_stack(mut self, bytes: u64) -> Self {
        self.link_flags.extend(self.linker.stack_flag_for_cpp(bytes));
        self
    }

    pub fn with_checks(mut self, checks: Checks) -> Self {
        let flags = match checks {
            Checks::Sanitizers => ["-fsanitize=address,undefined", "-fno-sanitize-recover=all"],
            Checks::Traps => ["-fsanitize=undefined", "-fsanitize-undefined-trap-on-error"],
        };
        self.flags.extend(flags.into_iter().chain(["-D_GLIBCXX_ASSERTIONS", "-g1"]).map(String::from));
        self
    }

    /// It builds sooner, and keeps every access that a sanitizer could catch.
    pub fn unoptimised(mut self) -> Self {
        self.flags.push("-O0".into());
        self
    }

    /// A signed overflow or a shift that is too wide then ends the program. This needs no sanitizer's library.
    pub fn trapping_overflow(mut self) -> Self {
        let flags = ["-fsanitize=signed-integer-overflow,shift", "-fsanitize-undefined-trap-on-error"];
        self.flags.extend(flags.map(String::from));
        self
    }

    /// It changes with all that decides how a text is compiled, short of linking. Flags may name folders from here.
    pub(super) fn code_key(&self) -> Result<Key> {
        let names_folders = self.command[1..].iter().chain(&self.flags).any(|flag| !is_without_paths(flag));
        let here = names_folders.then(std::env::current_dir).transpose()?;
        Ok(Key::of((&self.command, &self.version, &self.flags, here)))
    }

    fn run(&self, folder: &Path, text: &[u8], arguments: &[OsString]) -> Result<Ran> {
        let file = folder.join(SOURCE_NAME);
        fs_err::write(&file, text)?;
        self.run_with(folder, &[&[file.into()], arguments].concat())
    }

    pub(super) fn run_with(&self, folder: &Path, arguments: &[OsString]) -> Result<Ran> {
        let mut command = bare(&self.command);
        // The system's own temporary folder may be missing.
        command.args(&self.flags).arg("-fdiagnostics-color=never").args(arguments).env("TMPDIR", folder);
        let done = process::output(command.arg("-idirafter").arg(stand_in_headers()?), INSTALL)?;
        let mut said = text::decode_lossily(&done.stderr);
        for spelling in [folder.join("").display().to_string(), paths::with_slashes(&folder.join(""))] {
            said = said.replace(&spelling, "");
        }
        Ok(Ran { succeeded: done.status.success(), printed: done.stdout, said })
    }

    /// The preprocessor's output, or else its complaint. Positions and times are made the same for every text.
    pub(super) fn preprocess(
        &self,
        text: &[u8],
        search: &[PathBuf],
        provided: &[PathBuf],
    ) -> Result<Result<Vec<u8>, String>> {
        let mut arguments: Vec<OsString> = ["-E", "-w", "-D__LINE__=0"].map(Into::into).into();
        for name in ["FILE", "FILE_NAME", "BASE_FILE", "DATE", "TIME", "TIMESTAMP"] {
            arguments.push(format!("-D__{name}__=\"{SOURCE_NAME}\"").into());
        }
        arguments.extend(each_after("-I", search).chain(each_after("-idirafter", provided)));
        let ran = self.run(cache::scratch()?.path(), text, &arguments)?;
        Ok(if ran.succeeded { Ok(ran.printed) } else { Err(ran.said) })
    }

    fn object(&self, text: &str) -> Result<PathBuf> {
        let folder = cache::folder("object", Key::of((self.code_key()?, text)), |folder| {
            let ran = self.run(folder, text.as_bytes(), &["-c".into(), "-o".into(), folder.join("main.o").into()])?;
            if ran.succeeded {
                return Ok(());
            }
            Err(fault!("the C++ compiler cannot build the test driver").detail(&ran.said).help(INSTALL))
        })?;
        Ok(folder.join("main.o"))
    }

    /// The program, if the stage makes one, and the warnings.
    pub fn build(&self, source: &Expanded, stage: Stage<'_>) -> Result<(PathBuf, Vec<Diagnostic>)> {
        if self.precompiling == Precompiling::AtOnce {
            // The program may be in the cache when its header no longer is.
            self.precompiled(source)?;
        }
        let inputs = (&self.link_flags, &source.text, &source.traced, &source.provided_folders, stage);
        let folder = cache::watching_folder("cpp", Key::of((self.code_key()?, inputs)), |folder| {
            let (started, mut precompiled) = (SystemTime::now(), self.precompiled(source)?);
            let mut ran = self.compile(folder, source, stage, precompiled.as_ref())?;
            // An error that is nowhere in the user's code may be the precompiled header's.
            if !ran.succeeded && !names_a_line(&ran.said) && precompiled.take().is_some() {
                ran = self.compile(folder, source, stage, None)?;
            }
            if !ran.succeeded {
                return Err(fault!("the C++ does not compile").detail(&ran.said).help(advice(&ran.said, stage)));
            }
            fs_err::write(folder.join(WARNINGS), ran.said)?;
            if let Some(precompiled) = &precompiled {
                let listing = [files::read_bytes(&folder.join(HEADERS))?, precompiled.listing()?].concat();
                fs_err::write(folder.join(HEADERS), listing)?;
            }
            let mut headers = files::read_dependencies(&folder.join(HEADERS))?;
            headers.retain(|file| !file.starts_with(folder) && precompiled.as_ref().is_none_or(|own| !own.holds(file)));
            headers.sort();
            headers.dedup();
            Ok(Watched::files_read(started, headers))
        })?;
        let said = fs_err::read_to_string(folder.join(WARNINGS))?;
        let mut warnings =
            Vec::from_iter(self.header_found_by_flags(&files::read_dependencies(&folder.join(HEADERS))?));
        if !said.is_empty() {
            warnings.push(fault!("the C++ compiler has warnings").detail(&said));
        }
        Ok((toolchain::program_in(&folder), warnings))
    }

    fn precompiled(&self, source: &Expanded) -> Result<Option<Precompiled>> {
        let Some(preamble) = Preamble::of(&source.text) else { return Ok(None) };
        Precompiled::of(&preamble.header, &Vec::from_iter(each_after("-idirafter", &source.provided_folders)), self)
    }

    /// What the compiler says is about the user's own files.
    fn compile(
        &self,
        folder: &Path,
        source: &Expanded,
        stage: Stage<'_>,
        precompiled: Option<&Precompiled>,
    ) -> Result<Ran> {
        let syntax_only = OsString::from("-fsyntax-only");
        let mut linking: Vec<OsString> = vec!["-o".into(), toolchain::program_in(folder).into()];
        linking.extend(self.link_flags.iter().map(Into::into));
        if cfg!(windows) && !matches!(stage, Stage::Syntax) {
            linking.push(self.object(include_str!("on_windows.cpp"))?.into());
        }
        let (call, of_stage) = match stage {
            Stage::Syntax => ("", vec![syntax_only.clone()]),
            Stage::Program => ("", linking),
            Stage::Driven { call, main } => (call, [vec![self.object(main)?.into()], linking].concat()),
        };
        let mut of_source: Vec<_> = each_after("-idirafter", &source.provided_folders).collect();
        if source.layout == HeaderLayout::Minified {
            of_source.push("-Wno-misleading-indentation".into());
        }
        let header = Preamble::of(&source.text).map(|preamble| preamble.header);
        let run = |text: &[u8], mut arguments: Vec<OsString>| {
            let preamble = Preamble::of(text).filter(|own| Some(&own.header) == header.as_ref());
            let text = match preamble.as_ref().zip(precompiled) {
                Some((preamble, precompiled)) => {
                    arguments.extend(precompiled.arguments());
                    &preamble.body
                }
                None => text,
            };
            self.run(folder, &[text, call.as_bytes()].concat(), &[arguments, of_source.clone()].concat())
        };
        let mut ran = run(&source.text, [of_stage, listing_headers_in(folder).into()].concat())?;
        if !ran.said.is_empty() {
            let traced = run(&source.traced, vec![syntax_only])?;
            // Otherwise it was the optimiser or the linker that spoke.
            if !traced.said.is_empty() && traced.succeeded == ran.succeeded {
                ran.said = traced.said;
            }
        }
        Ok(ran)
    }

    /// Such a header is not expanded, and the judge has only its own.
    fn header_found_by_flags(&self, headers: &[PathBuf]) -> Option<Diagnostic> {
        let folders: Vec<_> =
            toolchain::values_of_flag(&self.command[1..], "-I", "-I").map(path_clean::clean).collect();
        let is_in_one = |header: &&PathBuf| folders.iter().any(|folder| path_clean::clean(header).starts_with(folder));
        let header = paths::shown(headers.iter().find(is_in_one)?);
        Some(
            fault!("{header} is found only through CXX, so it is not in the submission")
                .help("unless the judge has it, pass its folder with -I, or list it under `include` in the metadata"),
        )
    }
}

/// Whether a flag is one of the usual kinds, none of which names a file or a folder.
fn is_without_paths(flag: &str) -> bool {
    ["-std", "-W", "-O", "-D", "-m", "-f", "-g"].iter().any(|start| flag.starts_with(start))
        && !flag.contains(['/', ','])
        || flag.starts_with("-fsanitize=")
}

fn names_a_line(said: &str) -> bool {
    static ERROR: LazyLock<Regex> = LazyLock::new(|| Regex::new(r":\d+:\d+: error: ").expect("a valid pattern"));
    ERROR.is_match(said) && !said.contains("precompiled") && !said.contains("PCH")
}

/// The arguments that have the compiler list the headers that it reads.
pub(super) fn listing_headers_in(folder: &Path) -> [OsString; 4] {
    ["-MD".into(), "-MP".into(), "-MF".into(), folder.join(HEADERS).into()]
}

fn bare(words: &[String]) -> Command {
    let mut command = Command::new(&words[0]);
    // Headers that these make visible here would be missing on the judge.
    command.args(&words[1..]).env_remove("CPATH").env_remove("CPLUS_INCLUDE_PATH");
    command
}

/// A folder with a `bits/stdc++.h`, which judges have and libc++ lacks. It is searched last, so GCC finds its own.
fn stand_in_headers() -> Result<PathBuf> {
    cache::folder("headers", Key::of(()), |folder| {
        files::write_atomic(&folder.join("bits/stdc++.h"), include_str!("stdc++.h"))
    })
}

fn each_after<'p>(flag: &'static str, folders: &'p [PathBuf]) -> impl Iterator<Item = OsString> + 'p {
    folders.iter().flat_map(move |folder| [flag.into(), folder.into()])
}

fn advice(said: &str, stage: Stage<'_>) -> &'static str {
    let is_class = matches!(stage, Stage::Driven { .. });
    let first_error = said.lines().find(|line| line.contains("error")).unwrap_or_default();
    if is_class && (said.contains("multiple definition") || said.contains("duplicate symbol")) {
        "a class submission has no `main`; put it between `// BEGIN CUT HERE` and `// END CUT HERE` in the main file"
    } else if is_class && first_error.contains("the judge's call") {
        "the class must be public where the judge calls it, with the metadata's signature"
    } else if ["ext/pb_ds", "ext/rope", "bits/extc++.h", "'__gcd", "'__lg'"]
        .iter()
        .any(|name| first_error.contains(name))
    {
        "only GCC's library has that; if the judge uses GCC, install it and set CXX to it, such as `g++-15`"
    } else if said.contains("No such file") || said.contains("file not found") {
        "pass its folder with -I, or list it under `include` in the metadata"
    } else if said.contains("typeof") {
        "`typeof` is a GNU extension, which this judge's dialect may lack; write `decltype` or `auto`"
    } else {
        "fix the first error"
    }
}
