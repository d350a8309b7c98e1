//! Builds the submissions and runs them on test cases, for the `diff`, `pack` and `watch` commands.

use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use super::options::{CppFlags, ProjectFlags, RustFlags, TestFlags};
use super::report::{Occasion, ReportContext, Thin};
use super::{advice, bundle, progress, terminal};
use crate::cpp::Precompiling;
use crate::diagnostic::{Diagnostic, Result};
use crate::diff::{self, Builder, HelperCompiler, Programs, Report, SANITIZER_SLOWDOWN, Submissions, Trial, Workload};
use crate::judge::Judge;
use crate::pack::{self, CppOptions};
use crate::port::OverflowMode;
use crate::problem::Problem;
use crate::problem::case_files::CaseFiles;
use crate::project::{Project, member};
use crate::rust::{self, Assurance, BuildMode};
use crate::text::wording::grouped;
use crate::{cpp, process};

#[derive(clap::Args)]
pub struct SharedFlags {
    #[command(flatten)]
    pub test: TestFlags,
    #[command(flatten)]
    pub project: ProjectFlags,
    #[command(flatten)]
    rust: RustFlags,
    #[command(flatten)]
    cpp_flags: CppFlags,
}

pub struct Tested {
    pub submissions: Submissions,
    pub helper_sources: Vec<PathBuf>,
    pub report: Report,
    pub context: ReportContext,
}

pub struct Tester<'a> {
    pub project: &'a Project,
    pub problem: &'a Problem,
    saved: CaseFiles<'a>,
    mode: BuildMode,
    rust: rust::Options,
    cpp_flags: CppOptions,
    /// The C++ options, found on first use, because a problem with no C++ needs no C++ compiler.
    cpp: OnceLock<Result<cpp::Options>>,
}

impl<'a> Tester<'a> {
    pub fn new(args: &SharedFlags, project: &'a Project, problem: &'a Problem, judge: Judge) -> Result<Self> {
        process::catch_interrupts()?;
        let rust = args.rust.options(judge);
        let cpp_flags = args.cpp_flags.options(rust.style.minify, rust.skip_check);
        let mode = if args.test.sanitize { BuildMode::Sanitized } else { BuildMode::Judge };
        Ok(Self { project, problem, saved: CaseFiles::of(problem)?, mode, rust, cpp_flags, cpp: OnceLock::new() })
    }

    fn cpp(&self) -> Result<cpp::Options> {
        self.cpp.get_or_init(|| self.cpp_flags.for_judge(Some(self.project), &self.rust.judge)).clone()
    }

    /// Builds a new problem ahead of time and runs nothing, so that the run after the user's first save finds the
    /// caches filled. Errors are ignored, because that run reports them.
    pub fn prepare(mut self) {
        let (project, problem) = (self.project, self.problem);
        if problem.cpp.is_some()
            && let Ok(mut options) = self.cpp()
        {
            options.compiler.precompiling = Precompiling::AtOnce;
            self.cpp = OnceLock::from(Ok(options));
        }
        let _ = self.build_draft();
        let _ = project.target().and_then(|target| rust::prepare_dependencies(project, target, &self.rust));
        let _ = self.build(None, pack::declared_overflow(problem));
    }

    fn build_draft(&self) -> Result<Programs> {
        let (Self { project, problem, .. }, cpp) = (self, &|| self.cpp());
        let helpers = HelperCompiler { project, judge: &self.rust.judge, cpp, skip_check: true };
        Builder { problem, helpers, mode: self.mode }.build_draft(&pack::draft(project, problem, &self.rust, cpp)?)
    }

    /// Runs the saved cases on a quick, unverified build of one solution. Returns `None` if there is no case to run.
    pub fn try_draft(&self) -> Result<Option<(Report, ReportContext)>> {
        let Self { project, problem, .. } = *self;
        if problem.lacks_interactor() || self.saved.cases().next().is_none() {
            return Ok(None);
        }
        let programs = self.build_draft()?;
        let mut report = diff::diff(problem, &programs, &self.saved, Workload::Saved, &progress::Silent)?;
        report.notes.extend(self.advice_on_failure(&report));
        let context = ReportContext::of_saved_cases(report.failure(), project, problem)?;
        Ok(Some((report, context)))
    }

    fn build(&self, port: Option<&Path>, overflow: OverflowMode) -> Result<(Submissions, Result<Programs>)> {
        let (Self { project, problem, mode, .. }, cpp) = (self, &|| self.cpp());
        let helpers = HelperCompiler { project, judge: &self.rust.judge, cpp, skip_check: self.rust.skip_check };
        Builder { problem, helpers, mode: *mode }
            .build(&pack::makers(project, problem, port, overflow, &self.rust, cpp)?)
    }

    /// Builds the submissions, runs them on the `workload`, and adds advice to the report. `port` overrides the
    /// problem's C++ file.
    pub fn test(&self, port: Option<&Path>, workload: Workload) -> Result<Tested> {
        let Self { project, problem, .. } = *self;
        if let Workload::Search { .. } = workload {
            problem.read_format(&self.saved)?;
        }
        let (mut submissions, programs) = self.build(port, pack::declared_overflow(problem))?;
        remark_on(&submissions);
        pack::check_input_name(problem, &submissions, &self.rust.judge)?;
        let mut programs = programs?;
        if submissions.is_derived && diff::wraps_on_purpose(problem, &programs, &self.saved)? {
            let (wrapping, rebuilt) = self.build(port, OverflowMode::Wraps)?;
            (submissions, programs) = (wrapping, rebuilt?);
        }
        terminal::warn(&programs.warnings);
        terminal::warn(problem.samples.suite.iter().flat_map(|suite| &suite.warnings));
        terminal::warn(&advice::on_unused_files(&self.saved, project, problem));

        let (budget, seed) = match workload {
            Workload::Search { budget, seed } => (Some(budget), Some(seed)),
            Workload::Saved | Workload::One(_) => (None, None),
        };
        let occasion = if let Workload::One(_) = workload { Occasion::AskedFor } else { Occasion::Found };
        let progress = progress::ProgressDisplay::new(&workload);
        let report = diff::diff(problem, &programs, &self.saved, workload, &progress);
        drop(progress);
        let shortfalls = programs.unapplied_limits();
        let mut report = report.map_err(|error| shortfalls.iter().fold(error, Diagnostic::note))?;
        report.notes.extend(shortfalls);
        let advice = self.advice(&submissions, &report, seed)?;
        report.notes.extend(advice);

        let of_rust = submissions.rust.iter().flat_map(|bundle| &bundle.too_large);
        let of_cpp = submissions.cpp.iter().flat_map(|(source, _)| &source.too_large);
        let too_large: Vec<_> = of_rust.chain(of_cpp).collect();
        for error in &too_large {
            terminal::eprintln(error.as_error());
        }
        let has_passed = occasion == Occasion::Found && report.cases > 0 && report.failure().is_none();
        let context = ReportContext {
            thin: has_passed.then(|| Thin::of(&report, problem, budget, member::folder_of(&project.package))).flatten(),
            seed: seed.filter(|_| report.covered.len() > 1),
            occasion,
            doubt: advice::on_doubtful_failure(&report, problem).filter(|_| seed.is_some()),
            is_too_large: !too_large.is_empty(),
            ..ReportContext::of_saved_cases(report.failure(), project, problem)?
        };
        Ok(Tested { submissions, helper_sources: programs.files_read, report, context })
    }

    fn advice_on_failure(&self, report: &Report) -> Vec<String> {
        let Some(trial) = report.failure() else { return Vec::new() };
        advice::on_failure(trial, self.problem)
            .into_iter()
            .chain(advice::on_shared_cases(trial, self.project))
            .collect()
    }

    /// Returns the notes of advice for a finished run. `seed` is `Some` if the run was meant to generate inputs.
    fn advice(&self, submissions: &Submissions, report: &Report, seed: Option<u64>) -> Result<Vec<String>> {
        let Self { project, problem, .. } = *self;
        let mut notes = self.advice_on_failure(report);
        if submissions.is_derived && report.failure().is_some_and(Trial::is_cpp_at_fault) {
            notes.push(advice::ON_WRONG_TRANSLATION.into());
        }
        notes.extend(advice::on_checker(report, problem));
        if seed.is_some() {
            notes.extend(advice::on_inputs(report, problem));
        }
        if !self.rust.judge.is_named() {
            notes.extend(advice::on_naming_the_judge(submissions, report, project, problem)?);
        }
        if let Some(checks) = report.checks.filter(|_| self.mode == BuildMode::Sanitized) {
            notes.push(format!(
                "under `--sanitize`, the C++ has {SANITIZER_SLOWDOWN} times the time and no limit on memory; it ran under {}",
                checks.describe()
            ));
        }
        Ok(notes)
    }
}

fn remark_on(submissions: &Submissions) {
    if let Some(bundle) = &submissions.rust {
        bundle::remark_on(bundle);
        if bundle.assurance != Assurance::Unchecked {
            terminal::eprintln_once(format_args!(
                "Bundled {} bytes of Rust, {}",
                grouped(bundle.text.len()),
                bundle.assurance
            ));
        }
    }
    if let Some((source, _)) = &submissions.cpp {
        terminal::warn_and_note(&source.warnings, &source.notes);
    }
}
