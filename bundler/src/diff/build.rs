//! Compiles the finished submissions and the user's helpers, all at once.

use std::path::{Path, PathBuf};

use heck::ToSnakeCase;

use super::driver;
use super::helper::{HelperCommand, Role};
use super::run::{Runner, in_parallel};
use crate::cpp::{self, Compiler, Expanded, Stage};
use crate::diagnostic::{Diagnostic, Result, fault};
use crate::files;
use crate::paths;
use crate::problem::{Class, Helper, Limits, Problem};
use crate::project::Project;
use crate::rust::{self, Bundle, LoneRustc, Mode, Shaking};
use crate::toolchain::Edition;

/// A brute force gets this many times the problem's time and memory.
const REFERENCE_LENIENCE: u32 = 5;

/// The files that would be submitted.
pub struct Submissions {
    pub rust: Option<Bundle>,
    pub cpp: Option<(Expanded, Compiler)>,
}

pub struct Side {
    pub name: &'static str,
    pub runner: Runner,
}

#[derive(Default)]
pub struct Programs {
    pub sides: Vec<Side>,
    /// A class problem's Rust submission with its own `main`.
    pub rust_main: Option<Runner>,
    pub reference: Option<Runner>,
    pub generator: Option<HelperCommand>,
    pub reference_generator: Option<HelperCommand>,
    pub validator: Option<HelperCommand>,
    pub checker: Option<HelperCommand>,
    pub warnings: Vec<Diagnostic>,
}

#[derive(Clone, Copy)]
enum BuildJob<'a> {
    Rust(&'a Bundle),
    RustMain(&'a Bundle),
    Cpp(&'a Expanded, &'a Compiler),
    Reference(&'a Path),
    Helper(Role, &'a Helper),
}

struct Runnable {
    runner: Runner,
    warning: Option<Diagnostic>,
}

pub struct Builder<'a> {
    pub project: &'a Project,
    pub problem: &'a Problem,
    pub mode: Mode,
    /// Whether helpers are bundled without a proof.
    pub skip_check: bool,
}

/// Compiles a C++ submission as the judge would: a class against a call made from its signature.
pub fn compile_cpp(problem: &Problem, source: &Expanded, compiler: &Compiler) -> Result<(PathBuf, Option<Diagnostic>)> {
    let call = problem.class.as_ref().map(|class| driver::cpp_call(&class.signature));
    compiler
        .build(source, call.as_deref().map_or(Stage::Program, |call| Stage::Driven { call, main: driver::CPP_MAIN }))
}

impl Builder<'_> {
    pub fn build(&self, submissions: &Submissions) -> Result<Programs> {
        let Problem { class, reference, generator, validator, checker, .. } = self.problem;
        let mut jobs: Vec<BuildJob<'_>> = submissions.rust.iter().map(BuildJob::Rust).collect();
        jobs.extend(submissions.cpp.iter().map(|(source, compiler)| BuildJob::Cpp(source, compiler)));
        jobs.extend(submissions.rust.iter().filter(|_| class.is_some()).map(BuildJob::RustMain));
        jobs.extend(reference.iter().map(|reference| BuildJob::Reference(&reference.path)));
        let small = reference.as_ref().and_then(|reference| reference.generator.as_ref());
        let helpers = [
            (Role::Generator, generator.as_ref()),
            (Role::ReferenceGenerator, small),
            (Role::Validator, validator.as_ref()),
            (Role::Checker, checker.as_ref()),
        ];
        jobs.extend(helpers.into_iter().filter_map(|(role, helper)| Some(BuildJob::Helper(role, helper?))));

        let mut programs = Programs::default();
        for (job, Runnable { runner, warning }) in
            jobs.iter().zip(in_parallel(&jobs, |job| crate::process::with_deep_stack(|| self.run(*job)))?)
        {
            match *job {
                BuildJob::Rust(_) => programs.sides.push(Side { name: "Rust", runner }),
                BuildJob::Cpp(..) => {
                    programs.sides.push(Side { name: "C++", runner });
                    programs.warnings.extend(warning);
                }
                BuildJob::RustMain(_) => programs.rust_main = Some(runner),
                BuildJob::Reference(_) => programs.reference = Some(runner),
                BuildJob::Helper(role, helper) => {
                    let program = match helper {
                        Helper::Command { words, folder } => HelperCommand {
                            role,
                            words: words.iter().map(Into::into).collect(),
                            folder: Some(folder.clone()),
                        },
                        Helper::File(_) => HelperCommand {
                            role,
                            words: runner.launcher.into_iter().map(Into::into).chain([runner.program.into()]).collect(),
                            folder: None,
                        },
                    };
                    *match role {
                        Role::Generator => &mut programs.generator,
                        Role::ReferenceGenerator => &mut programs.reference_generator,
                        Role::Validator => &mut programs.validator,
                        Role::Checker => &mut programs.checker,
                    } = Some(program);
                }
            }
        }
        Ok(programs)
    }

    fn run(&self, job: BuildJob<'_>) -> Result<Runnable> {
        let class = self.problem.class.as_ref();
        let mut runner = Runner {
            program: PathBuf::new(),
            returns: class.map(|class| class.signature.returns),
            limits: self.problem.limits,
            is_sanitized: false,
            reserves_stack: false,
            launcher: Vec::new(),
        };
        let mut warning = None;
        match job {
            BuildJob::Rust(bundle) | BuildJob::RustMain(bundle) => {
                runner.reserves_stack = bundle.text.contains("stack_size");
                runner.program = match class
                    .zip(class.and_then(|class| class.function.as_ref()))
                    .filter(|_| matches!(job, BuildJob::Rust(_)))
                {
                    Some((class, function)) => {
                        let path =
                            bundle.library_module.iter().chain([function]).cloned().collect::<Vec<_>>().join("::");
                        let failure = format!("cannot call `{function}` as `{}`", class.signature);
                        let text = driver::rust_program(&bundle.text, &class.signature, &path, bundle.edition)?;
                        let built = bundle.rustc.build(&text, self.mode, &failure);
                        built.map_err(|error| {
                            error
                                .at(self.project.settings.function_place())
                                .help("it must be public, in the package's library, and use the arena's types")
                        })?
                    }
                    None => {
                        runner.returns = None;
                        bundle.rustc.build(&bundle.text, self.mode, "the Rust submission does not compile")?
                    }
                };
            }
            BuildJob::Cpp(source, compiler) => {
                runner.is_sanitized = self.mode == Mode::Sanitized;
                let compiler = if runner.is_sanitized { &compiler.clone().sanitized() } else { compiler };
                (runner.program, warning) = compile_cpp(self.problem, source, compiler)?;
            }
            BuildJob::Reference(path) => {
                let Limits { time, memory_bytes, stack_bytes } = runner.limits;
                runner.limits = Limits {
                    time: time * REFERENCE_LENIENCE,
                    memory_bytes: memory_bytes * u64::from(REFERENCE_LENIENCE),
                    stack_bytes,
                };
                runner.reserves_stack = true;
                (runner.program, runner.launcher) = self.source_file(path, class)?;
            }
            BuildJob::Helper(_, Helper::File(path)) => {
                (runner.program, runner.launcher) = self.source_file(path, None)?
            }
            BuildJob::Helper(_, Helper::Command { .. }) => {}
        }
        Ok(Runnable { runner, warning })
    }

    /// The program for one of the user's files, and its interpreter if it has one. With a `class`, the file solves it.
    fn source_file(&self, path: &Path, class: Option<&Class>) -> Result<(PathBuf, Vec<String>)> {
        let settings = &self.project.settings;
        match path.extension().and_then(|extension| extension.to_str()) {
            Some("rs") => self.rust_file(path, class).map(|program| (program, Vec::new())),
            Some("cpp" | "cc" | "cxx") => {
                let judge = self.project.judge(None)?;
                let compiler = Compiler::find(judge.cpp_standard(settings.cpp_standard())?, &judge.cpp_flags())?;
                let source = cpp::expand(path, &settings.include_folders())?;
                let built = if class.is_some() {
                    compile_cpp(self.problem, &source, &compiler)
                } else {
                    compiler.build(&source, Stage::Program)
                };
                Ok((built?.0, Vec::new()))
            }
            _ if class.is_some() => Err(fault!(
                "the reference of a class problem must be a .rs or .cpp file, and {} is not",
                paths::shown(path)
            )),
            Some("py") => Ok((path.to_owned(), vec!["python3".into()])),
            _ => Ok((path.to_owned(), Vec::new())),
        }
    }

    /// A file that is one of the package's targets can use its library and dependencies.
    fn rust_file(&self, path: &Path, class: Option<&Class>) -> Result<PathBuf> {
        let project = self.project;
        let (mut text, edition, rustc) = match project
            .package
            .targets
            .iter()
            .find(|target| path_clean::clean(&target.src_path) == path && (target.is_bin() || target.is_example()))
        {
            Some(target) => {
                let shaking = if class.is_some() { Shaking::Off } else { Shaking::ByName };
                let bundle = rust::bundle(
                    project,
                    target,
                    &rust::Options { shaking, skip_check: self.skip_check, ..Default::default() },
                )?;
                (bundle.text, bundle.edition, bundle.rustc)
            }
            None => {
                let edition = project.package.edition.as_str().parse().unwrap_or(Edition::E2021);
                (files::read_text(path)?, edition, LoneRustc::new(&project.workspace.config.rustc, edition))
            }
        };
        if let Some(class) = class {
            let named = self.problem.reference.as_ref().and_then(|reference| reference.function.clone());
            text = driver::rust_program(
                &text,
                &class.signature,
                &named.unwrap_or(format!("r#{}", class.signature.method.to_snake_case())),
                edition,
            )?;
        }
        rustc.build(&text, Mode::Judge, &format!("{} does not compile", paths::shown(path)))
    }
}
