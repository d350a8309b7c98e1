//! Makes a problem's submissions, and writes them out.

mod dist;
mod named_files;
mod submit;

use std::path::{Path, PathBuf};

pub use dist::Backup;
pub use named_files::check_input_name;
pub use submit::Submitter;

use crate::cpp::{self, Compiler, HeaderLayout, PreparedCpp};
use crate::diagnostic::{Result, fault};
use crate::diff::{self, Draft, Maker, Makers, Submissions};
use crate::files::journal;
use crate::judge::Judge;
use crate::platform::paths;
use crate::port::{self, OutputForm, OverflowMode};
use crate::problem::{CppOrigin, OnOverflow, Problem};
use crate::project::Project;
use crate::rust;

/// The C++ options from the command line, which add to or override those in the problem's metadata.
pub struct CppOptions {
    pub include: Vec<PathBuf>,
    pub standard: Option<u32>,
    pub layout: HeaderLayout,
    pub skip_check: bool,
}

impl CppOptions {
    pub fn for_judge(&self, project: Option<&Project>, judge: &Judge) -> Result<cpp::Options> {
        let metadata = project.map(|project| &project.metadata);
        let standard = judge.cpp_standard(self.standard.or(metadata.and_then(|metadata| metadata.cpp_standard())))?;
        let mut judge = judge.clone();
        if let Some(project) = project.filter(|_| !judge.is_named()) {
            // With no judge named, a solution class is most likely meant for the arena, so the arena's limit on unused
            // code is used. It only gives a warning, and does not apply to a whole program.
            judge.unused_code = project.arena()?.unused_code;
        }
        Ok(cpp::Options {
            compiler: Compiler::find(standard, &judge)?,
            judge,
            search: [self.include.clone(), metadata.map(|metadata| metadata.include_folders()).unwrap_or_default()]
                .concat(),
            layout: self.layout,
            skip_check: self.skip_check,
        })
    }
}

/// Returns whether the problem's metadata declares that integer overflow wraps, or that it never happens.
pub fn declared_overflow(problem: &Problem) -> OverflowMode {
    if problem.on_overflow == OnOverflow::Wrap { OverflowMode::Wraps } else { OverflowMode::Never }
}

/// Returns the closures that produce the problem's Rust and C++ submissions. `port` overrides the problem's C++ file.
/// `overflow` says how C++ that is translated from the Rust treats integer overflow.
pub fn makers<'a>(
    project: &'a Project,
    problem: &'a Problem,
    port: Option<&Path>,
    overflow: OverflowMode,
    rust: &'a rust::Options,
    cpp: &'a (dyn Fn() -> Result<cpp::Options> + Sync),
) -> Result<Makers<'a>> {
    let port = port.map(|file| CppOrigin::Written(file.into())).or(problem.cpp.clone());
    let has_rust = has_rust(project, problem);
    if !has_rust && port.is_none() {
        return Err(
            fault!("this problem has no solution to run").help("set `function` or `cpp` in [package.metadata.arena]")
        );
    }
    let is_derived = matches!(port, Some(CppOrigin::Derived));
    let of_cpp = |port: CppOrigin| -> Maker<'a, _> {
        Box::new(move || prepared(project, problem, &port, overflow, rust, cpp()?))
    };
    let of_rust: Maker<'a, _> = Box::new(|| bundled(project, rust));
    Ok(Makers { cpp: port.map(of_cpp), is_derived, rust: has_rust.then_some(of_rust) })
}

/// Returns one solution in the form that is quickest to run: the Rust if there is any, without verifying its bundle,
/// and otherwise the C++.
pub fn draft(
    project: &Project,
    problem: &Problem,
    rust: &rust::Options,
    cpp: &dyn Fn() -> Result<cpp::Options>,
) -> Result<Draft> {
    match (&problem.cpp, problem.class()) {
        (Some(port), _) if !has_rust(project, problem) => {
            Ok(Draft::Cpp(Box::new(prepared(project, problem, port, declared_overflow(problem), rust, cpp()?)?)))
        }
        (_, Some(_)) => {
            Ok(Draft::Rust(Box::new(bundled(project, &rust::Options { skip_check: true, ..rust.clone() })?)))
        }
        (_, None) => Ok(Draft::RustByCargo),
    }
}

fn has_rust(project: &Project, problem: &Problem) -> bool {
    problem.class().map_or(project.has_program(), |class| class.function.is_some())
}

pub fn bundled(project: &Project, options: &rust::Options) -> Result<rust::Bundle> {
    let bundle =
        rust::bundle(project, project.target()?, &rust::Options { purpose: rust::Purpose::Run, ..options.clone() })?;
    // `watch` learns from the journal which files to watch. The tool records its own reads there, but some of the
    // bundle's inputs were read only by rustc.
    for file in &bundle.files_read {
        journal::note(file);
    }
    Ok(bundle)
}

fn prepared(
    project: &Project,
    problem: &Problem,
    port: &CppOrigin,
    overflow: OverflowMode,
    rust: &rust::Options,
    options: cpp::Options,
) -> Result<(PreparedCpp, Compiler)> {
    let source = match port {
        CppOrigin::Written(file) => cpp::prepare_submission(file, problem.signature().map(diff::entry_of), &options)?,
        CppOrigin::Derived => {
            derived(project, problem, rust, &options, port::Options { overflow, shape: OutputForm::Simplified })?
        }
    };
    Ok((source, options.compiler))
}

/// Translates the Rust solution to C++, and prepares the result as a submission.
pub fn derived(
    project: &Project,
    problem: &Problem,
    rust: &rust::Options,
    cpp: &cpp::Options,
    options: port::Options,
) -> Result<PreparedCpp> {
    cpp.judge.require_64_bits(cpp.compiler.standard)?;
    let class = problem.class();
    let derived = port::derive(project, class, &problem.name, rust, options)?;
    let mut source = cpp::prepare(&derived.file, class.map(|class| diff::entry_of(&class.signature)), cpp)?;
    source.files_read.extend(derived.files_read);
    source.warnings.extend(derived.warnings);
    Ok(source)
}

/// Returns the paths in `dist` of the Rust and the C++ submission, in that order.
pub fn destinations(problem: &Problem) -> [PathBuf; 2] {
    ["rs", "cpp"].map(|extension| problem.dist.join(paths::file_name(&problem.name, extension)))
}

/// Fails if `output` is one of the source files that the submission was made from, so that it is not overwritten.
pub fn protect_sources(output: &Path, sources: &[PathBuf]) -> Result<()> {
    let Ok(identity) = output.canonicalize() else { return Ok(()) };
    if sources.iter().any(|source| source.canonicalize().is_ok_and(|source| source == identity)) {
        return Err(
            fault!("{} is one of your sources", paths::shown(output)).help("write the submission somewhere else")
        );
    }
    Ok(())
}

/// Writes the submissions to `dist`, and returns the backups of files that the user had edited there. `helpers` are the
/// sources of the helper programs that ran, which must not be overwritten either.
pub fn write(
    project: &Project,
    problem: &Problem,
    submissions: &Submissions,
    helpers: &[PathBuf],
) -> Result<Vec<Backup>> {
    let (rust, cpp) = (submissions.rust.as_ref(), submissions.cpp.as_ref().map(|(source, _)| source));
    let mut files_read = [&project.files_read(), helpers].concat();
    files_read.extend(rust.into_iter().flat_map(|bundle| bundle.files_read.clone()));
    files_read.extend(cpp.into_iter().flat_map(|source| source.files_read.clone()));
    let texts = [rust.map(|bundle| bundle.text.as_bytes()), cpp.map(|source| &source.text[..])];
    let mut files = Vec::new();
    for (path, text) in destinations(problem).into_iter().zip(texts) {
        if let Some(text) = text {
            protect_sources(&path, &files_read)?;
            files.push((path, text));
        }
    }
    dist::write(&files, &project.workspace.arena_folder().join("written"))
}
