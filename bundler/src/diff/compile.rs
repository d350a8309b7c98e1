//! Compiles one submission, reference or helper program to an executable.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use super::driver::{self, Start};
use crate::cpp::{self, BuildStage, Compiler, EntryClass, PreparedCpp, UbChecks};
use crate::diagnostic::origins::Origins;
use crate::diagnostic::{Diagnostic, Result, fault};
use crate::files;
use crate::host::toolchain::{self, Edition};
use crate::judge::Judge;
use crate::platform::paths;
use crate::problem::Limits;
use crate::problem::signature::Signature;
use crate::process;
use crate::project::Project;
use crate::rust::{self, BuildMode, Bundle, LoneRustc, Purpose, Shaking};
use crate::text::WordSet;

/// The extensions of the files that Windows can run directly. Windows ignores a `#!` line.
static WINDOWS_PROGRAMS: WordSet = WordSet::new("exe com bat cmd");

#[derive(Clone, Default)]
pub struct Executable {
    /// The command line: the program's path, preceded by its interpreter if it has one.
    pub words: Vec<OsString>,
    pub variables: Vec<(&'static str, &'static str)>,
    /// The instrumentation against undefined behaviour, for C++ that was built with some.
    pub checks: Option<UbChecks>,
    /// Whether the program allocates a large stack of its own, which counts in full as address space. Rust programs do
    /// so by starting a thread, and their C++ translations by calling `makecontext`.
    pub reserves_stack: bool,
    pub warnings: Vec<Diagnostic>,
    pub files_read: Vec<PathBuf>,
    /// The name of the one file that was compiled, and the map from its lines to the user's files.
    source: Option<(&'static str, Origins)>,
    /// The compiler and the source of an overflow-checked Rust build, kept so that it can be rebuilt with line tables.
    recipe: Option<(LoneRustc, String)>,
}

impl Executable {
    pub fn command(words: impl IntoIterator<Item: Into<OsString>>) -> Self {
        Self { words: words.into_iter().map(Into::into).collect(), ..Self::default() }
    }

    /// Wraps a command line that the user configured. `python3` is replaced by the local name of the Python
    /// interpreter.
    pub fn of_words(words: &[String]) -> Result<Self> {
        let mut executable = Self::command(words);
        if words[0] == toolchain::PYTHON {
            executable.words[0] = toolchain::python()?.into();
        }
        Ok(executable)
    }

    fn compiled(program: PathBuf, source_name: &'static str, origins: Origins) -> Self {
        Self { source: Some((source_name, origins)), ..Self::command([program]) }
    }

    /// Rebuilds an overflow-checked Rust program so that it prints a backtrace when it panics. Returns `None` for any
    /// other program.
    pub fn with_backtrace(&self, opt_level: u8) -> Result<Option<Self>> {
        let Some((rustc, text)) = &self.recipe else { return Ok(None) };
        let mode = BuildMode::OverflowTraced { opt_level };
        let program = rustc.build(text, mode, "cannot build with line tables", &Origins::default())?;
        Ok(Some(Self { words: vec![program.into()], variables: vec![("RUST_BACKTRACE", "1")], ..self.clone() }))
    }

    /// Moves the source map out of the executable. After this, `trace` leaves positions in the program's stderr as they
    /// are.
    pub fn take_origins(&mut self) -> Origins {
        self.source.take().map(|(_, origins)| origins).unwrap_or_default()
    }

    /// Rewrites the positions in a program's stderr, from lines of the compiled file to lines of the user's own files.
    pub fn trace(&self, stderr: &str) -> String {
        self.source.as_ref().map_or_else(|| stderr.to_owned(), |(name, origins)| origins.trace(name, stderr))
    }
}

/// Compiles a C++ file as the judge would. With a `signature`, the file is a class, and is linked with a driver that
/// calls it.
pub fn compile_cpp(
    source: &PreparedCpp,
    signature: Option<&Signature>,
    compiler: &Compiler,
    limits: Limits,
) -> Result<Executable> {
    let call = signature.map(driver::cpp_call);
    let stage = call.as_deref().map_or(BuildStage::Program, |call| BuildStage::Driven { call, main: driver::CPP_MAIN });
    let reserves_stack = memchr::memmem::find(&source.text, b"makecontext").is_some();
    // Translated C++ allocates its own large stack only on Linux. On other systems the linker has to provide it.
    let stack_bytes = if reserves_stack { limits.stack_bytes.max(limits.memory_bytes) } else { limits.stack_bytes };
    let (program, warnings) = compiler.clone().with_stack(stack_bytes).build(source, stage)?;
    let executable = Executable::compiled(program, cpp::SOURCE_NAME, source.origins.clone());
    Ok(Executable { warnings, reserves_stack, files_read: source.files_read.clone(), ..executable })
}

/// Compiles a C++ file with the sanitizers, or with trapping checks if the compiler cannot build with the sanitizers.
pub fn compile_checked_cpp(
    source: &PreparedCpp,
    signature: Option<&Signature>,
    compiler: &Compiler,
    limits: Limits,
) -> Result<Executable> {
    let compile = |checks: UbChecks| {
        let executable = compile_cpp(source, signature, &compiler.clone().with_checks(checks), limits)?;
        Ok(Executable { checks: Some(checks), ..executable })
    };
    // MinGW has no sanitizer runtimes, and some compilers on other systems lack them too.
    if cfg!(windows) {
        compile(UbChecks::Traps)
    } else {
        compile(UbChecks::Sanitizers).or_else(|_| compile(UbChecks::Traps))
    }
}

pub fn entry_of(signature: &Signature) -> EntryClass<'_> {
    EntryClass { class: &signature.class, method: Some(&signature.method) }
}

/// A single file of Rust source, with the rustc command that is set up to compile it.
pub struct RustText<'a> {
    text: &'a str,
    edition: Edition,
    rustc: &'a LoneRustc,
    origins: &'a Origins,
}

impl<'a> RustText<'a> {
    pub fn of(bundle: &'a Bundle) -> Self {
        Self { text: &bundle.text, edition: bundle.edition, rustc: &bundle.rustc, origins: &bundle.origins }
    }

    /// Compiles the Rust file. With a `call`, the program is a test driver for the function at the given path.
    /// `failure` is the message of the error if compilation fails.
    pub fn compile(
        &self,
        call: Option<(&Signature, &str, Start)>,
        mode: BuildMode,
        limits: Limits,
        failure: &str,
    ) -> Result<Executable> {
        let (text, origins) = match call {
            Some((signature, path, start)) => (
                driver::rust_program(self.text, signature, path, self.edition, start)?,
                self.origins.clone().one_line_down(),
            ),
            None => (self.text.to_owned(), self.origins.clone()),
        };
        let mut rustc = self.rustc.clone().with_stack(limits.stack_bytes);
        if call.is_some() {
            rustc = rustc.with_library(driver::RUST_RUNTIME.0, driver::RUST_RUNTIME.1)?;
        }
        let executable = Executable::compiled(rustc.build(&text, mode, failure, &origins)?, rust::SOURCE_NAME, origins);
        let reserves_stack = text.contains("stack_size");
        let recipe = (mode == BuildMode::OverflowChecked).then_some((rustc, text));
        Ok(Executable { reserves_stack, recipe, ..executable })
    }
}

/// For a class problem's reference: the signature that it implements, and its function's name if the metadata gives
/// one.
pub type Solving<'a> = Option<(&'a Signature, Option<&'a str>)>;

/// Compiles the user's programs that are not submitted, such as generators and the reference. They get the judge's
/// flags too.
pub struct HelperCompiler<'a> {
    pub project: &'a Project,
    pub judge: &'a Judge,
    pub cpp: &'a (dyn Fn() -> Result<cpp::Options> + Sync),
    /// Whether to skip proving that a Rust helper's bundle is the same program as Cargo builds.
    pub skip_check: bool,
}

impl HelperCompiler<'_> {
    pub fn compile(&self, path: &Path, solving: Solving<'_>, mode: BuildMode, limits: Limits) -> Result<Executable> {
        let signature = solving.map(|(signature, _)| signature);
        match path.extension().and_then(|extension| extension.to_str()) {
            Some("rs") => self.rust_file(path, solving, mode, limits),
            Some("cpp" | "cc" | "cxx") => {
                let options = (self.cpp)()?;
                let source = cpp::prepare(path, signature.map(entry_of), &options)?;
                let is_checked = mode == BuildMode::OverflowChecked;
                let compiler = if is_checked { options.compiler.trapping_overflow() } else { options.compiler };
                compile_cpp(&source, signature, &compiler, limits)
            }
            Some("py") => match solving {
                Some((signature, function)) => {
                    Ok(Executable::command(driver::python_command(path, signature, function)?))
                }
                None => Ok(Executable::command([&toolchain::python()?, path])),
            },
            _ if signature.is_some() => Err(fault!(
                "the reference of a class problem must be a .rs, .cpp or .py file, and {} is not",
                paths::shown(path)
            )),
            extension if cfg!(windows) && !WINDOWS_PROGRAMS.has(&extension.unwrap_or_default().to_lowercase()) => {
                Err(fault!("Windows cannot run {} by itself", paths::shown(path))
                    .help("name its interpreter too, as in `[\"sh\", \"gen.sh\"]`, or use a .rs, .cpp or .py file"))
            }
            _ => Ok(Executable::command([path])),
        }
    }

    /// Compiles a helper that is written in Rust. If the file is one of the package's Cargo targets, it is bundled as
    /// that target, with its modules and any dev-dependencies.
    fn rust_file(&self, path: &Path, solving: Solving<'_>, mode: BuildMode, limits: Limits) -> Result<Executable> {
        let (project, judge) = (self.project, self.judge.for_rust_helpers());
        let call = solving.map(|(signature, named)| {
            (signature, named.map_or_else(|| format!("r#{}", signature.rust_function()), str::to_owned))
        });
        let call = call.as_ref().map(|(signature, function)| (*signature, function.as_str(), Start::InPlaceOfMain));
        let failure = format!("{} does not compile", paths::shown(path));
        let mut programs = project.package.targets.iter().filter(|target| target.is_bin() || target.is_example());
        if let Some(target) = programs.find(|target| path_clean::clean(&target.src_path) == path) {
            let shaking = if call.is_some() { Shaking::Off } else { Shaking::ByName };
            let options = rust::Options {
                judge,
                shaking,
                skip_check: self.skip_check,
                purpose: Purpose::Run,
                ..Default::default()
            };
            let bundle = process::with_deep_stack(|| rust::bundle(project, target, &options))??;
            let executable = RustText::of(&bundle).compile(call, mode, limits, &failure)?;
            return Ok(Executable { files_read: bundle.files_read, ..executable });
        }
        let (text, edition) =
            (files::read_text(path)?, project.package.edition.as_str().parse().unwrap_or(Edition::E2021));
        let origins = &Origins::of_file(path, &text);
        let compile = |rustc: LoneRustc| {
            RustText { text: &text, edition, rustc: &rustc.with_flags_of(&judge), origins }
                .compile(call, mode, limits, &failure)
        };
        // Try plain rustc first: most helpers use no crate, and need not wait for Cargo.
        let alone = compile(LoneRustc::new(&project.workspace.config.rustc, edition));
        if alone.is_ok() {
            return alone;
        }
        rust::rustc_in_package(project, &judge, edition)?.map_or(alone, compile)
    }
}
