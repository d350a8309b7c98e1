//! Compiles the submissions and the user's helper programs in parallel, and sets up a runner for each.

use std::path::PathBuf;

use super::behaviour::Side;
use super::compile::{Executable, HelperCompiler, RustText, compile_checked_cpp, compile_cpp};
use super::driver::{self, Start};
use super::helper::{HelperCommand, HelperRole};
use super::overflow::OverflowCheck;
use super::run::{Runner, Wiring};
use super::sanitizers::SanitizerCheck;
use crate::cpp::{Compiler, PreparedCpp, UbChecks};
use crate::diagnostic::{Diagnostic, Result};
use crate::platform::linker::Linker;
use crate::platform::paths;
use crate::problem::signature::Signature;
use crate::problem::{Helper, Limits, NamedFiles, OnOverflow, Problem, ProblemKind, Reference};
use crate::process::{self, alongside, in_parallel};
use crate::rust::{self, BuildMode, Bundle};

/// The reference, which is often a brute force, gets this many times the problem's time and memory limits.
const REFERENCE_LENIENCE: u32 = 5;
/// A build with overflow checks gets this many times the stack limit, since the checks enlarge stack frames.
const OVERFLOW_STACK_FACTOR: u64 = 2;
/// A sanitized build gets this many times the stack limit, since the sanitizers enlarge stack frames.
const SANITIZER_STACK_FACTOR: u64 = 4;
/// The stack size that helper programs are linked with, which is the usual default on Unix.
const HELPER_STACK_BYTES: u64 = 8 << 20;

/// The files that would be submitted.
pub struct Submissions {
    pub rust: Option<Bundle>,
    pub cpp: Option<(PreparedCpp, Compiler)>,
    /// Whether the C++ is the translation of the Rust.
    pub is_derived: bool,
}

pub type Maker<'a, T> = Box<dyn Fn() -> Result<T> + Sync + 'a>;

/// The functions that produce the Rust submission and the C++ submission.
pub struct Makers<'a> {
    pub rust: Option<Maker<'a, Bundle>>,
    pub cpp: Option<Maker<'a, (PreparedCpp, Compiler)>>,
    pub is_derived: bool,
}

/// All the compiled programs of a problem, ready to run.
#[derive(Default)]
pub struct Programs {
    /// The runners of the submissions that are compared, with the Rust first.
    pub sides: Vec<Runner>,
    pub is_cpp_derived: bool,
    /// Runs a class problem's Rust submission through its own `main` instead of the test driver.
    pub rust_main: Option<Runner>,
    pub overflow_check: Option<OverflowCheck>,
    pub sanitizer_check: Option<SanitizerCheck>,
    pub reference: Option<Runner>,
    helpers: Vec<HelperCommand>,
    pub warnings: Vec<Diagnostic>,
    /// The source files from which the programs were built.
    pub files_read: Vec<PathBuf>,
}

impl Programs {
    pub fn helpers(&self, role: HelperRole) -> impl Iterator<Item = &HelperCommand> {
        self.helpers.iter().filter(move |helper| helper.role == role)
    }

    pub fn helper(&self, role: HelperRole) -> Option<&HelperCommand> {
        self.helpers(role).next()
    }

    /// Returns the instrumentation against undefined behaviour that a build of the C++ has, if any build has some.
    pub fn checks(&self) -> Option<UbChecks> {
        let mut runners = self.sides.iter().chain(self.sanitizer_check.as_ref().map(SanitizerCheck::runner));
        runners.find_map(|runner| runner.executable.checks)
    }

    /// Returns a note for each of the judge's resource limits that could not be applied here, since the judge's verdict
    /// may then differ.
    pub fn unapplied_limits(&self) -> Vec<String> {
        let ceilings = process::ceilings();
        let stack = self.sides.iter().map(|side| side.limits.stack_bytes).max();
        // The largest address space of any submission, or `None` if one of them has no limit.
        let address_space = self.sides.iter().map(Runner::address_space).try_fold(0, |most, own| Some(own?.max(most)));
        let limits =
            [("stack", stack, ceilings.stack, 's'), ("address space", address_space, ceilings.address_space, 'v')];
        let mut notes = process::refused_limits();
        if let Some((wanted, largest)) = stack.zip(Linker::largest_stack_here()).filter(|(wanted, most)| wanted > most)
        {
            let (given, wanted) = (largest >> 20, wanted >> 20);
            notes.push(format!("the stack was {given} MB and not {wanted}, since the linker here gives no more"));
        }
        for (what, wanted, ceiling, flag) in limits {
            if let Some(ceiling) = ceiling.filter(|&ceiling| wanted.is_none_or(|wanted| wanted > ceiling)) {
                let (given, wanted) =
                    (ceiling >> 20, wanted.map_or("unlimited".into(), |bytes| (bytes >> 20).to_string()));
                notes.push(format!(
                    "the {what} was {given} MB and not {wanted}, since that is the hard limit here (`ulimit -H{flag}`)"
                ));
            }
        }
        notes
    }
}

/// One program to compile.
#[derive(Clone, Copy)]
enum Build<'a> {
    Helper(HelperRole, &'a Helper),
    Rust(&'a Bundle),
    RustByCargo,
    /// A class problem's Rust, built once to run either the test driver or its own `main`.
    RustWithMain(&'a Bundle),
    /// A class problem's Rust with only its own `main`, for Windows, where one build cannot also be the test driver.
    RustMain(&'a Bundle),
    RustChecked(&'a Bundle),
    Cpp(&'a PreparedCpp, &'a Compiler),
    CppSanitized(&'a PreparedCpp, &'a Compiler),
    Reference(&'a Reference),
}

/// A problem's Rust or C++ solution, in the form that is quickest to build for a first run of the saved cases.
pub enum Draft {
    /// The Rust package as Cargo builds it, without bundling. A class problem cannot use this, as it needs a driver.
    RustByCargo,
    Rust(Box<Bundle>),
    Cpp(Box<(PreparedCpp, Compiler)>),
}

pub struct Builder<'a> {
    pub problem: &'a Problem,
    pub helpers: HelperCompiler<'a>,
    pub mode: BuildMode,
}

impl Builder<'_> {
    /// Produces the Rust and C++ submissions in parallel, and compiles each as soon as it is ready. The outer error is
    /// a failure to produce a submission, and the inner one a failure to compile a submission or a helper.
    pub fn build(&self, makers: &Makers<'_>) -> Result<(Submissions, Result<Programs>)> {
        let is_derived = makers.is_derived;
        // Compile the helpers after the Rust is bundled. Bundling has Cargo build the libraries that a Rust helper
        // needs too.
        let rust_and_helpers = || {
            let bundle = makers.rust.as_ref().map(|make| make()).transpose()?;
            let jobs = [self.rust_jobs(bundle.as_ref()), self.helper_jobs()];
            let groups = in_parallel(&jobs, |jobs| Ok(self.compile_all(jobs)))?;
            Ok((bundle, groups))
        };
        let cpp = || {
            let source = makers.cpp.as_ref().map(|make| make()).transpose()?;
            let executables = self.compile_all(&self.cpp_jobs(source.as_ref(), is_derived));
            Ok((source, executables))
        };
        let ((rust, mut groups), (cpp, of_cpp)) = match makers.cpp {
            Some(_) => alongside(|| process::with_deep_stack(rust_and_helpers)?, cpp)?,
            None => (rust_and_helpers()?, cpp()?),
        };
        // Put both submissions before the helpers, since the first error is reported and theirs matter most.
        groups.insert(1, of_cpp);
        let jobs =
            [self.rust_jobs(rust.as_ref()), self.cpp_jobs(cpp.as_ref(), is_derived), self.helper_jobs()].concat();
        let executables = groups.into_iter().collect::<Result<Vec<_>>>();
        let programs =
            executables.map(|groups| Programs { is_cpp_derived: is_derived, ..self.wire(&jobs, groups.concat()) });
        Ok((Submissions { rust, cpp, is_derived }, programs))
    }

    /// Builds a draft of one solution, with no helpers but the checker and the interactor.
    pub fn build_draft(&self, draft: &Draft) -> Result<Programs> {
        let mut jobs = vec![match draft {
            Draft::RustByCargo => Build::RustByCargo,
            Draft::Rust(bundle) => Build::Rust(bundle),
            Draft::Cpp(port) => Build::Cpp(&port.0, &port.1),
        }];
        jobs.extend(self.arbiters());
        self.build_all(&jobs)
    }

    /// Builds a Rust solution and its C++ translation, with the overflow-checked build, the checker and the interactor
    /// that are needed to compare them.
    pub fn build_pair(&self, rust: &Bundle, cpp: &PreparedCpp, compiler: &Compiler) -> Result<Programs> {
        let mut jobs = vec![Build::Rust(rust), Build::Cpp(cpp, compiler)];
        jobs.extend((self.problem.on_overflow == OnOverflow::Fail).then_some(Build::RustChecked(rust)));
        jobs.extend(self.arbiters());
        Ok(Programs { is_cpp_derived: true, ..self.build_all(&jobs)? })
    }

    fn build_all(&self, jobs: &[Build<'_>]) -> Result<Programs> {
        Ok(self.wire(jobs, self.compile_all(jobs)?))
    }

    fn compile_all(&self, jobs: &[Build<'_>]) -> Result<Vec<Executable>> {
        in_parallel(jobs, |job| self.compile(*job))
    }

    /// Gives each executable its runner or helper command. `executables` is in the order of `jobs`.
    fn wire(&self, jobs: &[Build<'_>], executables: Vec<Executable>) -> Programs {
        let mut programs = Programs::default();
        let mut compiled: Vec<_> = jobs.iter().zip(executables).collect();
        // Set up the helpers first, since the other programs' runners need the interactor.
        compiled.sort_by_key(|(job, _)| !matches!(job, Build::Helper(..)));
        for (job, mut executable) in compiled {
            programs.files_read.append(&mut executable.files_read);
            let runner =
                |side, executable, programs: &Programs| self.runner(side, executable, self.limits(*job), programs);
            match *job {
                Build::Helper(role, helper) => {
                    let folder = if let Helper::Command { folder, .. } = helper { Some(folder.clone()) } else { None };
                    programs.helpers.push(HelperCommand::new(role, helper.to_string(), executable.words, folder));
                }
                Build::Rust(_) | Build::RustByCargo => programs.sides.push(runner(Side::Rust, executable, &programs)),
                Build::Cpp(..) => {
                    programs.warnings.append(&mut executable.warnings);
                    programs.sides.push(runner(Side::Cpp, executable, &programs));
                }
                Build::RustWithMain(_) | Build::RustMain(_) => {
                    if matches!(job, Build::RustWithMain(_)) {
                        programs.sides.push(runner(Side::Rust, executable.clone(), &programs));
                        executable.variables.push(driver::RUNS_OWN_MAIN);
                    }
                    let wiring = Wiring::Files(NamedFiles::default());
                    programs.rust_main = Some(Runner { wiring, ..runner(Side::RustMain, executable, &programs) });
                }
                Build::RustChecked(bundle) => {
                    let runner = runner(Side::RustChecked, executable, &programs);
                    programs.overflow_check = Some(OverflowCheck::new(runner, bundle));
                }
                Build::CppSanitized(..) => {
                    let runner = runner(Side::CppSanitized, executable, &programs);
                    programs.sanitizer_check = Some(SanitizerCheck::new(runner));
                }
                Build::Reference(_) => {
                    programs.reference = Some(lenient(runner(Side::Reference, executable, &programs)))
                }
            }
        }
        programs
    }

    fn rust_jobs<'j>(&self, bundle: Option<&'j Bundle>) -> Vec<Build<'j>> {
        let Some(bundle) = bundle else { return Vec::new() };
        let mut jobs = match self.problem.class() {
            Some(_) if cfg!(unix) => vec![Build::RustWithMain(bundle)],
            Some(_) => vec![Build::Rust(bundle), Build::RustMain(bundle)],
            None => vec![Build::Rust(bundle)],
        };
        if self.problem.on_overflow == OnOverflow::Fail && !self.problem.lacks_interactor() {
            jobs.push(Build::RustChecked(bundle));
        }
        jobs
    }

    fn cpp_jobs<'j>(&self, cpp: Option<&'j (PreparedCpp, Compiler)>, is_derived: bool) -> Vec<Build<'j>> {
        let Some((source, compiler)) = cpp else { return Vec::new() };
        let mut jobs = vec![Build::Cpp(source, compiler)];
        if is_derived && self.mode != BuildMode::Sanitized && !self.problem.lacks_interactor() {
            jobs.push(Build::CppSanitized(source, compiler));
        }
        jobs
    }

    fn helper_jobs(&self) -> Vec<Build<'_>> {
        let Problem { reference, generators, validator, .. } = self.problem;
        let mut jobs = Vec::new();
        jobs.extend(reference.iter().map(Build::Reference));
        jobs.extend(generators.iter().map(|generator| Build::Helper(HelperRole::Generator, generator)));
        let of_reference = reference.iter().flat_map(|reference| &reference.generator);
        jobs.extend(of_reference.map(|generator| Build::Helper(HelperRole::ReferenceGenerator, generator)));
        jobs.extend(validator.iter().map(|validator| Build::Helper(HelperRole::Validator, validator)));
        jobs.extend(self.arbiters());
        jobs
    }

    fn arbiters(&self) -> impl Iterator<Item = Build<'_>> {
        let helpers =
            [(HelperRole::Checker, self.problem.checker.as_ref()), (HelperRole::Interactor, self.problem.interactor())];
        helpers.into_iter().filter_map(|(role, helper)| Some(Build::Helper(role, helper?)))
    }

    /// Returns the resource limits that a job's program is linked for and run under.
    fn limits(&self, job: Build<'_>) -> Limits {
        let mut limits = self.problem.limits;
        match job {
            Build::Helper(..) => limits.stack_bytes = HELPER_STACK_BYTES,
            Build::RustChecked(_) => limits.stack_bytes *= OVERFLOW_STACK_FACTOR,
            Build::CppSanitized(..) => limits.stack_bytes *= SANITIZER_STACK_FACTOR,
            Build::Reference(_) => {
                limits.time *= REFERENCE_LENIENCE;
                limits.memory_bytes *= u64::from(REFERENCE_LENIENCE);
            }
            Build::Rust(_) | Build::RustByCargo | Build::RustWithMain(_) | Build::RustMain(_) | Build::Cpp(..) => {}
        }
        limits
    }

    fn compile(&self, job: Build<'_>) -> Result<Executable> {
        let (signature, limits) = (self.problem.signature(), self.limits(job));
        let function = self.problem.class().and_then(|class| class.function.as_ref());
        let mode = if matches!(job, Build::RustChecked(_)) { BuildMode::OverflowChecked } else { self.mode };
        match (job, signature.zip(function)) {
            (
                Build::Rust(bundle) | Build::RustWithMain(bundle) | Build::RustChecked(bundle),
                Some((signature, function)),
            ) => {
                let start =
                    if matches!(job, Build::RustWithMain(_)) { Start::BeforeMain } else { Start::InPlaceOfMain };
                let path = bundle.path_to(function);
                let failure = format!("cannot call `{function}` as `{signature}`");
                RustText::of(bundle).compile(Some((signature, &path, start)), mode, limits, &failure).map_err(|error| {
                    error
                        .at(self.helpers.project.metadata.function_place())
                        .help("it must be public, in the package's library, and use the arena's types")
                })
            }
            (
                Build::Rust(bundle)
                | Build::RustWithMain(bundle)
                | Build::RustMain(bundle)
                | Build::RustChecked(bundle),
                _,
            ) => RustText::of(bundle).compile(None, mode, limits, "the Rust submission does not compile"),
            (Build::RustByCargo, _) => {
                let HelperCompiler { project, judge, .. } = self.helpers;
                let program = rust::build_with_cargo(project, project.target()?, judge, limits.stack_bytes)?;
                let mut executable = Executable::command([program]);
                // A large stack is normally detected by searching the bundle for `stack_size`. There is no bundle here,
                // so assume that the program reserves one.
                executable.reserves_stack = true;
                Ok(executable)
            }
            (Build::Cpp(source, compiler), _) if self.mode == BuildMode::Sanitized => {
                compile_checked_cpp(source, signature, compiler, limits)
            }
            (Build::CppSanitized(source, compiler), _) => {
                compile_checked_cpp(source, signature, &compiler.clone().unoptimised(), limits)
            }
            (Build::Cpp(source, compiler), _) => compile_cpp(source, signature, compiler, limits),
            (Build::Reference(reference), _) => {
                // A reference with no declared bounds may get an input that is too large for it. Overflow checks make
                // it crash there, where `1 << n` would otherwise wrap and give a wrong answer.
                let may_wrap = reference.has_bounds() || self.problem.on_overflow == OnOverflow::Wrap;
                let solving = signature.map(|signature| (signature, reference.function.as_deref()));
                let mode = if may_wrap { BuildMode::Judge } else { BuildMode::OverflowChecked };
                self.helpers
                    .compile(&reference.path, solving, mode, limits)
                    .map_err(|error| error.note(on_reference(reference, signature)))
            }
            (Build::Helper(_, Helper::File(path)), _) => self.helpers.compile(path, None, BuildMode::Judge, limits),
            (Build::Helper(_, Helper::Command { words, .. }), _) => Executable::of_words(words),
        }
    }

    fn runner(&self, side: Side, executable: Executable, limits: Limits, programs: &Programs) -> Runner {
        let wiring = match &self.problem.kind {
            ProblemKind::Class(class) => Wiring::Driver(class.signature.returns),
            ProblemKind::Program(names) => Wiring::Files(names.clone()),
            // Without an interactor the program is compiled but never run, so its input and output do not matter.
            ProblemKind::Interactive(None) => Wiring::Files(NamedFiles::default()),
            ProblemKind::Interactive(Some(_)) => {
                Wiring::Interactor(programs.helper(HelperRole::Interactor).expect("helpers are added first").clone())
            }
        };
        Runner { side, executable, wiring, limits, return_length: self.helpers.judge.return_length }
    }
}

/// Explains what a reference must define. A file can become the reference by its name alone, so the user may not know
/// why it is being compiled.
fn on_reference(reference: &Reference, signature: Option<&Signature>) -> String {
    let name = paths::shown(&reference.path);
    match signature {
        Some(signature) if reference.path.extension() == Some("rs".as_ref()) => {
            let function = reference.function.clone().unwrap_or_else(|| signature.rust_function());
            format!("{name} is the reference, so it needs `fn {function}`, in the types of `{signature}`")
        }
        Some(signature) => format!("{name} is the reference, so it needs the class `{}`", signature.class),
        None => format!("{name} is the reference, so it has to be a whole program"),
    }
}

/// Relaxes the judge's rules for the reference: it may reserve a large stack, return an answer of any length, and use
/// the standard streams in place of named files.
fn lenient(mut reference: Runner) -> Runner {
    reference.executable.reserves_stack = true;
    reference.return_length = None;
    if let Wiring::Files(names) = reference.wiring {
        reference.wiring = Wiring::FilesOrStreams(names);
    }
    reference
}
