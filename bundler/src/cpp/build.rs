//! Compiles a prepared C++ file to a program, or only checks its syntax, and caches the result.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;
use std::time::SystemTime;

use regex::Regex;

use super::compile::{Compiler, CompilerRun, HEADERS, Precompiling, each_after, listing_headers_in};
use super::preamble::LeadingIncludes;
use super::precompiled::Precompiled;
use super::{HeaderLayout, PreparedCpp};
use crate::diagnostic::{Diagnostic, Result, fault};
use crate::files;
use crate::host::cache::{self, Key, Watched};
use crate::host::toolchain;
use crate::platform::paths;

/// The name of the file, in a cached build's folder, that holds the compiler's warnings.
const WARNINGS: &str = "warnings";

/// How far the compiler takes a C++ file.
#[derive(Clone, Copy, Hash)]
pub enum BuildStage<'a> {
    Syntax,
    Program,
    /// Link a class with the test driver: `call` is appended to the submission, and `main` is a translation unit of its
    /// own.
    Driven {
        call: &'a str,
        main: &'a str,
    },
}

/// A precompiled header and a faster linker, which speed up a build without changing the program.
#[derive(Default)]
struct Shortcuts {
    precompiled: Option<Precompiled>,
    linker_flag: Option<&'static str>,
}

impl Compiler {
    /// Compiles `source`, or finds it in the cache. Returns the program's path and the warnings. After a syntax check
    /// there is no file at that path.
    pub fn build(&self, source: &PreparedCpp, stage: BuildStage<'_>) -> Result<(PathBuf, Vec<Diagnostic>)> {
        if self.precompiling == Precompiling::AtOnce {
            // The next edit will need the precompiled header. Make it even if this program is cached, since the header
            // may have been evicted.
            self.shortcuts(source)?;
        }
        let inputs = (&self.link_flags, &source.text, &source.traced, &source.provided_folders, stage);
        let key = Key::of((self.code_key()?, inputs));
        let folder = cache::watching_folder("cpp", key, |folder| self.fill(folder, source, stage))?;
        let stderr = fs_err::read_to_string(folder.join(WARNINGS))?;
        let mut warnings =
            Vec::from_iter(self.header_found_by_flags(&files::read_dependencies(&folder.join(HEADERS))?));
        if !stderr.is_empty() {
            warnings.push(fault!("the C++ compiler has warnings").detail(&stderr));
        }
        Ok((toolchain::program_in(&folder), warnings))
    }

    fn shortcuts(&self, source: &PreparedCpp) -> Result<Shortcuts> {
        let search = Vec::from_iter(each_after("-idirafter", &source.provided_folders));
        let precompiled =
            LeadingIncludes::of(&source.text).map(|preamble| Precompiled::of(&preamble.header, &search, self));
        let has_own_linker = self.command.iter().any(|word| word.starts_with("-fuse-ld"));
        let linker_flag = self.linker.flag_for_speed().filter(|_| !has_own_linker);
        Ok(Shortcuts { precompiled: precompiled.transpose()?.flatten(), linker_flag })
    }

    /// Compiles `source` into a new cache folder. Returns the files whose change makes that cache entry stale.
    fn fill(&self, folder: &Path, source: &PreparedCpp, stage: BuildStage<'_>) -> Result<Watched> {
        let (started, mut shortcuts) = (SystemTime::now(), self.shortcuts(source)?);
        let mut compiled = self.compile(folder, source, stage, &shortcuts)?;
        if may_be_about_a_shortcut(&compiled) {
            shortcuts = Shortcuts::default();
            compiled = self.compile(folder, source, stage, &shortcuts)?;
        }
        if !compiled.succeeded {
            return Err(fault!("the C++ does not compile")
                .detail(&compiled.stderr)
                .help(advice(&compiled.stderr, stage)));
        }
        fs_err::write(folder.join(WARNINGS), compiled.stderr)?;
        let precompiled = shortcuts.precompiled.as_ref();
        if let Some(precompiled) = precompiled {
            let listing = [files::read_bytes(&folder.join(HEADERS))?, precompiled.listing()?].concat();
            fs_err::write(folder.join(HEADERS), listing)?;
        }
        let mut headers = files::read_dependencies(&folder.join(HEADERS))?;
        headers.retain(|file| !file.starts_with(folder) && precompiled.is_none_or(|own| !own.holds(file)));
        headers.sort();
        headers.dedup();
        Ok(self.watching(started, headers))
    }

    /// Runs the compiler on `source`. If it prints diagnostics, runs it again on the copy with `#line` directives, so
    /// that the diagnostics name the user's own files.
    fn compile(
        &self,
        folder: &Path,
        source: &PreparedCpp,
        stage: BuildStage<'_>,
        shortcuts: &Shortcuts,
    ) -> Result<CompilerRun> {
        let syntax_only = OsString::from("-fsyntax-only");
        let mut linking: Vec<OsString> = vec!["-pipe".into(), "-o".into(), toolchain::program_in(folder).into()];
        linking.extend(self.link_flags.iter().map(String::as_str).chain(shortcuts.linker_flag).map(Into::into));
        if cfg!(windows) && !matches!(stage, BuildStage::Syntax) {
            linking.push(self.object(include_str!("on_windows.cpp"))?.into());
        }
        let (call, of_stage) = match stage {
            BuildStage::Syntax => ("", vec![syntax_only.clone()]),
            BuildStage::Program => ("", linking),
            BuildStage::Driven { call, main } => (call, [vec![self.object(main)?.into()], linking].concat()),
        };
        let mut of_source: Vec<_> = each_after("-idirafter", &source.provided_folders).collect();
        if source.layout == HeaderLayout::Minified {
            of_source.push("-Wno-misleading-indentation".into());
        }
        let run = |text: &[u8], mut arguments: Vec<OsString>| {
            let mut text = text.to_owned();
            // A text that does not start with exactly the precompiled includes, as may happen once `#line` directives
            // are added, is compiled whole.
            if let Some(precompiled) = &shortcuts.precompiled
                && let Some(body) = precompiled.body_of(&text)
            {
                arguments.extend(precompiled.arguments());
                text = body;
            }
            text.extend(call.as_bytes());
            self.run(folder, &text, &[arguments, of_source.clone()].concat())
        };
        let mut compiled = run(&source.text, [of_stage, listing_headers_in(folder).into()].concat())?;
        if !compiled.stderr.is_empty() {
            let mut traced = run(&source.traced, vec![syntax_only])?;
            // `-fsyntax-only` misses the warnings that need the optimiser, such as that for a loop which runs past the
            // end of an array. If any were lost, compile to assembly instead.
            if !matches!(stage, BuildStage::Syntax) && diagnostics_in(&traced) < diagnostics_in(&compiled) {
                traced = run(&source.traced, vec!["-S".into(), "-o".into(), folder.join("traced.s").into()])?;
            }
            // The copy with `#line`s was not linked. If it gave no diagnostics, or only one of the two runs failed, the
            // first run's message came from the linker, and is kept.
            if !traced.stderr.is_empty() && traced.succeeded == compiled.succeeded {
                compiled.stderr = traced.stderr;
            }
        }
        Ok(compiled)
    }

    /// Warns of a header that was found only through an `-I` in the `CXX` variable. Such a header is not inlined into
    /// the submission, so the judge will lack it.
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

static AT_A_LINE: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r":\d+:\d+: (error|warning): ").expect("a valid pattern"));

fn diagnostics_in(compiled: &CompilerRun) -> usize {
    AT_A_LINE.find_iter(&compiled.stderr).count()
}

/// Whether the precompiled header or the fast linker may have caused a problem: the compiler's output mentions
/// precompiled headers, or it failed or warned without pointing at a source line.
fn may_be_about_a_shortcut(compiled: &CompilerRun) -> bool {
    let mut kinds = AT_A_LINE.captures_iter(&compiled.stderr);
    let is_explained = if compiled.succeeded {
        compiled.stderr.is_empty() || kinds.next().is_some()
    } else {
        kinds.any(|kind| &kind[1] == "error")
    };
    !is_explained || compiled.stderr.contains("precompiled") || compiled.stderr.contains("PCH")
}

fn advice(stderr: &str, stage: BuildStage<'_>) -> &'static str {
    let is_class = matches!(stage, BuildStage::Driven { .. });
    let first_error = stderr.lines().find(|line| line.contains("error")).unwrap_or_default();
    if is_class && (stderr.contains("multiple definition") || stderr.contains("duplicate symbol")) {
        "a class submission has no `main`; put it between `// BEGIN CUT HERE` and `// END CUT HERE` in the main file"
    } else if is_class && first_error.contains("the judge's call") {
        "the class must be public where the judge calls it, with the metadata's signature"
    } else if ["ext/pb_ds", "ext/rope", "bits/extc++.h", "'__gcd", "'__lg'"]
        .iter()
        .any(|name| first_error.contains(name))
    {
        "only GCC's library has that; if the judge uses GCC, install it and set CXX to it, such as `g++-15`"
    } else if stderr.contains("No such file") || stderr.contains("file not found") {
        "pass its folder with -I, or list it under `include` in the metadata"
    } else if stderr.contains("typeof") {
        "`typeof` is a GNU extension, which this judge's dialect may lack; write `decltype` or `auto`"
    } else {
        "fix the first error"
    }
}
