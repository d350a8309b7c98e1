//! Finds the C++ compiler, and runs it with the judge's flags.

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

/// The file name under which all C++ is compiled, and which therefore appears in diagnostics and failed assertions.
pub const SOURCE_NAME: &str = "submission.cpp";

const INSTALL: &str = if cfg!(windows) {
    "install MinGW-w64's g++, from MSYS2 or WinLibs, and add it to PATH; or set CXX to a C++17 compiler"
} else {
    "install a C++17 compiler (`apt install g++`, or `xcode-select --install`), or set CXX to one"
};

/// The name of the make-style dependency file, in a build's folder, that lists the headers that the compiler read.
pub(super) const HEADERS: &str = "headers.d";
/// The most path components that the name in an `#include` is assumed to have. `<ext/pb_ds/assoc_container.hpp>` has
/// three.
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

/// When to precompile a header. Precompiling takes two or three times as long as an ordinary compilation of the header.
#[derive(Clone, Copy, PartialEq)]
pub enum Precompiling {
    /// Precompile the second time that a header is seen, so that a file which is compiled only once does not pay for
    /// it.
    OnSecondUse,
    AtOnce,
}

/// The instrumentation with which C++ is built to catch undefined behaviour.
#[derive(Clone, Copy, PartialEq)]
pub enum UbChecks {
    Sanitizers,
    /// UBSan's trapping checks, which need no runtime library. The program dies with no report, and accesses through
    /// raw pointers go unchecked.
    Traps,
}

impl UbChecks {
    pub fn describe(self) -> &'static str {
        match self {
            Self::Sanitizers => "the sanitizers",
            Self::Traps => "traps for undefined behaviour and the library's bounds checks, with no address sanitizer",
        }
    }
}

/// The result of one run of the C++ compiler.
pub(super) struct CompilerRun {
    pub succeeded: bool,
    stdout: Vec<u8>,
    pub stderr: String,
}

impl Compiler {
    pub fn find(standard: u32, judge: &Judge) -> Result<Self> {
        let chosen =
            std::env::var("CXX").ok().filter(|chosen| !chosen.trim().is_empty()).unwrap_or_else(|| "g++".into());
        // As in make, CXX may hold arguments. Windows path separators become slashes first, or the shell-style
        // splitting would take them for escapes.
        let command = shlex::split(&chosen.replace(std::path::MAIN_SEPARATOR, "/"))
            .filter(|words| !words.is_empty() && !Path::new(&chosen).is_file())
            .unwrap_or_else(|| vec![chosen]);
        // Older compilers know C++23 and C++26 only by their draft names.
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
        let version =
            process::stdout(base_command(&command).arg("--version"), INSTALL, "the C++ compiler does not run")
                .map_err(|error| error.help(INSTALL))?;
        let linker = Linker::of_cpp_compiler(&version);
        // Link statically under MinGW: the first libstdc++ DLL on PATH is often that of another MinGW, such as Git's.
        let link_flags = Vec::from_iter((linker == Linker::MinGw).then(|| "-static".to_owned()));
        Ok(Self { command, version, standard, flags, linker, link_flags, precompiling: Precompiling::OnSecondUse })
    }

    pub fn with_stack(mut self, bytes: u64) -> Self {
        self.link_flags.extend(self.linker.stack_flag_for_cpp(bytes));
        self
    }

    pub fn with_checks(mut self, checks: UbChecks) -> Self {
        let flags = match checks {
            UbChecks::Sanitizers => ["-fsanitize=address,undefined", "-fno-sanitize-recover=all"],
            UbChecks::Traps => ["-fsanitize=undefined", "-fsanitize-undefined-trap-on-error"],
        };
        self.flags.extend(flags.into_iter().chain(["-D_GLIBCXX_ASSERTIONS", "-g1"]).map(String::from));
        self
    }

    /// Turns optimisation off, which shortens the build and keeps every memory access that a sanitizer could catch.
    pub fn unoptimised(mut self) -> Self {
        self.flags.push("-O0".into());
        self
    }

    /// Makes the program trap on a signed overflow or on a shift that is too wide. This needs no sanitizer runtime.
    pub fn trapping_overflow(mut self) -> Self {
        let flags = ["-fsanitize=signed-integer-overflow,shift", "-fsanitize-undefined-trap-on-error"];
        self.flags.extend(flags.map(String::from));
        self
    }

    /// Returns a cache key for all the settings that affect compilation, but not linking. It includes the current
    /// directory if the compiler's command or a flag may hold a relative path.
    pub(super) fn code_key(&self) -> Result<Key> {
        let program = Path::new(&self.command[0]);
        let has_relative_path = (program.is_relative() && program.components().count() > 1)
            || self.command[1..].iter().chain(&self.flags).any(|flag| !is_without_paths(flag));
        let here = has_relative_path.then(std::env::current_dir).transpose()?;
        Ok(Key::of((&self.command, &self.version, &self.flags, here)))
    }

    /// Returns the files whose change makes a cached build stale: the `headers` that it read, and the paths in CXX's
    /// include folders where a new file would shadow one of them.
    pub(super) fn watching(&self, started: SystemTime, headers: Vec<PathBuf>) -> Watched {
        let mut shadows = BTreeSet::new();
        for flag in ["-I", "-isystem"] {
            for folder in toolchain::values_of_flag(&self.command[1..], flag, flag) {
                for header in &headers {
                    // The dependency file has whole paths, and not the names as `#include` spelt them, so try each
                    // suffix of the path.
                    let folders_above = header.ancestors().skip(1).take(DEEPEST_INCLUDE);
                    let names = folders_above.filter_map(|above| header.strip_prefix(above).ok());
                    shadows.extend(names.map(|name| Path::new(folder).join(name)).filter(|path| !path.exists()));
                }
            }
        }
        Watched::files_read(started, headers).and(Watched::since(started, shadows))
    }

    pub(super) fn run(&self, folder: &Path, text: &[u8], arguments: &[OsString]) -> Result<CompilerRun> {
        let file = folder.join(SOURCE_NAME);
        fs_err::write(&file, text)?;
        self.run_with(folder, &[&[file.into()], arguments].concat())
    }

    pub(super) fn run_with(&self, folder: &Path, arguments: &[OsString]) -> Result<CompilerRun> {
        let mut command = base_command(&self.command);
        // Point TMPDIR at the build folder, since the system's temporary folder may be missing.
        command.args(&self.flags).arg("-fdiagnostics-color=never").args(arguments).env("TMPDIR", folder);
        let done = process::output(command.arg("-idirafter").arg(stand_in_headers()?), INSTALL)?;
        let mut stderr = encoding::decode_lossily(&done.stderr);
        for spelling in [folder.join("").display().to_string(), paths::with_slashes(&folder.join(""))] {
            stderr = stderr.replace(&spelling, "");
        }
        Ok(CompilerRun { succeeded: done.status.success(), stdout: done.stdout, stderr })
    }

    /// Preprocesses `text`, and returns the output, or the compiler's stderr if it fails. `__LINE__`, `__FILE__`,
    /// `__TIME__` and the like get fixed values, so that the outputs of two files can be compared.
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
        let compiled = self.run(cache::scratch()?.path(), text, &arguments)?;
        Ok(if compiled.succeeded { Ok(compiled.stdout) } else { Err(compiled.stderr) })
    }

    /// Compiles `text` to a cached object file, and returns its path.
    pub(super) fn object(&self, text: &str) -> Result<PathBuf> {
        let folder = cache::folder("object", Key::of((self.code_key()?, text)), |folder| {
            let compiled =
                self.run(folder, text.as_bytes(), &["-c".into(), "-o".into(), folder.join("main.o").into()])?;
            if compiled.succeeded {
                return Ok(());
            }
            Err(fault!("the C++ compiler cannot build the test driver").detail(&compiled.stderr).help(INSTALL))
        })?;
        Ok(folder.join("main.o"))
    }
}

/// Whether a compiler flag is of a common kind that is known to hold no path.
fn is_without_paths(flag: &str) -> bool {
    let is_usual = ["-std", "-W", "-O", "-D", "-m", "-f", "-g"].iter().any(|start| flag.starts_with(start));
    (is_usual && !flag.contains(['/', ','])) || flag.starts_with("-fsanitize=")
}

/// Returns the compiler arguments that write the list of included headers to a dependency file in `folder`.
pub(super) fn listing_headers_in(folder: &Path) -> [OsString; 4] {
    ["-MD".into(), "-MP".into(), "-MF".into(), folder.join(HEADERS).into()]
}

/// Makes the compiler's command, without the judge's flags.
fn base_command(words: &[String]) -> Command {
    let mut command = Command::new(&words[0]);
    // These environment variables would make headers visible here that are missing on the judge.
    command.args(&words[1..]).env_remove("CPATH").env_remove("CPLUS_INCLUDE_PATH");
    command
}

/// Returns a folder with a substitute for `bits/stdc++.h`, which judges have and libc++ lacks. The folder is searched
/// last, so GCC still finds its own.
fn stand_in_headers() -> Result<PathBuf> {
    cache::folder("headers", Key::of(()), |folder| {
        files::write_atomic(&folder.join("bits/stdc++.h"), include_str!("stdc++.h"))
    })
}

pub(super) fn each_after<'p>(flag: &'static str, folders: &'p [PathBuf]) -> impl Iterator<Item = OsString> + 'p {
    folders.iter().flat_map(move |folder| [flag.into(), folder.into()])
}
