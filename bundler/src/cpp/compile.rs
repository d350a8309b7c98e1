//! The C++ compiler, with the judge's flags.

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::SystemTime;

use crate::diagnostic::{Result, fault};
use crate::files;
use crate::host::cache::{self, Key, Watched};
use crate::host::toolchain;
use crate::judge::{CppDialect, Judge};
use crate::platform::linker::Linker;
use crate::platform::paths;
use crate::process;
use crate::text::encoding;

/// What the compiler and a failed assertion call the text.
pub const SOURCE_NAME: &str = "submission.cpp";

const INSTALL: &str = if cfg!(windows) {
    "install MinGW-w64's g++, from MSYS2 or WinLibs, and add it to PATH; or set CXX to a C++17 compiler"
} else {
    "install a C++17 compiler (`apt install g++`, or `xcode-select --install`), or set CXX to one"
};

/// The file beside a program that lists the headers that were read for it.
pub(super) const HEADERS: &str = "headers.d";
/// The most segments that the name in an `#include` is taken to have. `<ext/pb_ds/assoc_container.hpp>` has three.
const DEEPEST_INCLUDE: usize = 3;

#[derive(Clone)]
pub struct Compiler {
    pub(super) command: Vec<String>,
    version: String,
    pub standard: u32,
    flags: Vec<String>,
    pub(super) linker: Linker,
    pub(super) link_flags: Vec<String>,
    pub precompiling: Precompiling,
}

/// When a header is precompiled, which takes two or three times as long as compiling it.
#[derive(Clone, Copy, PartialEq)]
pub enum Precompiling {
    /// So a file that is compiled once does not wait for it.
    OnSecondUse,
    AtOnce,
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

    /// The key of all that decides how a text is compiled, short of linking. If the command or a flag may be a
    /// relative path, that includes the current folder.
    pub(super) fn code_key(&self) -> Result<Key> {
        let program = Path::new(&self.command[0]);
        let has_relative_path = (program.is_relative() && program.components().count() > 1)
            || self.command[1..].iter().chain(&self.flags).any(|flag| !is_without_paths(flag));
        let here = has_relative_path.then(std::env::current_dir).transpose()?;
        Ok(Key::of((&self.command, &self.version, &self.flags, here)))
    }

    /// What outdates a build that read these headers: a change to one, or a new file that would be found before it in
    /// a folder that CXX names.
    pub(super) fn watching(&self, started: SystemTime, headers: Vec<PathBuf>) -> Watched {
        let mut shadows = BTreeSet::new();
        for flag in ["-I", "-isystem"] {
            for folder in toolchain::values_of_flag(&self.command[1..], flag, flag) {
                for header in &headers {
                    // The list does not say how much of the path was written in the `#include`.
                    let folders_above = header.ancestors().skip(1).take(DEEPEST_INCLUDE);
                    let names = folders_above.filter_map(|above| header.strip_prefix(above).ok());
                    shadows.extend(names.map(|name| Path::new(folder).join(name)).filter(|path| !path.exists()));
                }
            }
        }
        Watched::files_read(started, headers).and(Watched::since(started, shadows))
    }

    pub(super) fn run(&self, folder: &Path, text: &[u8], arguments: &[OsString]) -> Result<Ran> {
        let file = folder.join(SOURCE_NAME);
        fs_err::write(&file, text)?;
        self.run_with(folder, &[&[file.into()], arguments].concat())
    }

    pub(super) fn run_with(&self, folder: &Path, arguments: &[OsString]) -> Result<Ran> {
        let mut command = bare(&self.command);
        // The system's own temporary folder may be missing.
        command.args(&self.flags).arg("-fdiagnostics-color=never").args(arguments).env("TMPDIR", folder);
        let done = process::output(command.arg("-idirafter").arg(stand_in_headers()?), INSTALL)?;
        let mut said = encoding::decode_lossily(&done.stderr);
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

    pub(super) fn object(&self, text: &str) -> Result<PathBuf> {
        let folder = cache::folder("object", Key::of((self.code_key()?, text)), |folder| {
            let ran = self.run(folder, text.as_bytes(), &["-c".into(), "-o".into(), folder.join("main.o").into()])?;
            if ran.succeeded {
                return Ok(());
            }
            Err(fault!("the C++ compiler cannot build the test driver").detail(&ran.said).help(INSTALL))
        })?;
        Ok(folder.join("main.o"))
    }
}

/// Whether a flag is one of the usual kinds, none of which names a file or a folder.
fn is_without_paths(flag: &str) -> bool {
    let is_usual = ["-std", "-W", "-O", "-D", "-m", "-f", "-g"].iter().any(|start| flag.starts_with(start));
    (is_usual && !flag.contains(['/', ','])) || flag.starts_with("-fsanitize=")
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

pub(super) fn each_after<'p>(flag: &'static str, folders: &'p [PathBuf]) -> impl Iterator<Item = OsString> + 'p {
    folders.iter().flat_map(move |folder| [flag.into(), folder.into()])
}
