//! `cargo arena port`

use super::options::ProjectFlags;
use super::output::OutputFlags;
use super::report::{self, ReportContext};
use super::{Status, advice, progress, terminal};
use crate::cpp::{self, BuildStage, HeaderLayout, PreparedCpp};
use crate::diagnostic::{Diagnostic, Result};
use crate::diff::{self, Builder, HelperCompiler, Report, Verdict, Workload};
use crate::judge::Judge;
use crate::pack::{self, CppOptions};
use crate::platform::paths;
use crate::port::{self, OutputForm, OverflowMode};
use crate::problem::Problem;
use crate::problem::case_files::CaseFiles;
use crate::process;
use crate::project::Project;
use crate::rust::{self, BuildMode};
use crate::text::wording::{counted, grouped};

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  cargo arena port --copy
  cargo arena port --bin a -o a.cpp

It is compared with the Rust on the saved cases. For generated cases and the sanitizers too, set `derive-cpp = true` \
and use `cargo arena pack`.")]
pub struct Args {
    /// Do not prove the bundled Rust, or compile or run the result
    #[arg(long)]
    no_check: bool,
    /// Leave out the passes that make the C++ readable
    #[arg(long)]
    no_simplify: bool,
    #[command(flatten)]
    output: OutputFlags,
    #[command(flatten)]
    project: ProjectFlags,
}

pub struct Porter<'a> {
    pub project: &'a Project,
    pub problem: &'a Problem,
    pub judge: &'a Judge,
    pub cpp: &'a cpp::Options,
    pub shape: OutputForm,
}

pub fn run(args: &Args) -> Result<Status> {
    let (project, judge) = args.project.open()?;
    let problem = project.problem(&judge)?;
    let options =
        CppOptions { include: Vec::new(), standard: None, layout: HeaderLayout::AsWritten, skip_check: args.no_check };
    let cpp = &options.for_judge(Some(&project), &judge)?;
    let shape = if args.no_simplify { OutputForm::Unsimplified } else { OutputForm::Simplified };
    Porter { project: &project, problem: &problem, judge: &judge, cpp, shape }.deliver(&args.output)
}

impl Porter<'_> {
    pub fn deliver(&self, output: &OutputFlags) -> Result<Status> {
        let overflow = pack::declared_overflow(self.problem);
        let mut source = self.derive(overflow)?;
        terminal::warn_and_note(&source.warnings, &source.notes);
        let checked = if self.cpp.skip_check {
            "not compiled".to_owned()
        } else {
            let mut report = self.check(&source)?;
            if report.is_taken_to_wrap && overflow == OverflowMode::Never {
                source = self.derive(OverflowMode::Wraps)?;
                report = self.check(&source)?;
            }
            if let Some(trial) = report.failure().filter(|trial| trial.is_cpp_at_fault()) {
                let context = ReportContext::of_saved_cases(Some(trial), self.project, self.problem)?;
                report.notes.push(advice::ON_WRONG_TRANSLATION.into());
                terminal::eprintln(report::text(&report, self.problem, &context).trim_end());
                return Ok(Status::WouldFail);
            }
            report.notes.iter().for_each(terminal::note);
            self.summary(&report)
        };
        terminal::eprintln(format_args!("Derived {} bytes of C++, {checked}", grouped(source.text.len())));
        let files_read = [self.project.files_read(), source.files_read].concat();
        output.deliver(&source.text, &files_read, source.too_large.as_ref())
    }

    fn rust_options(&self) -> rust::Options {
        rust::Options { judge: self.judge.clone(), skip_check: self.cpp.skip_check, ..rust::Options::default() }
    }

    fn derive(&self, overflow: OverflowMode) -> Result<PreparedCpp> {
        let options = port::Options { overflow, shape: self.shape };
        pack::derived(self.project, self.problem, &self.rust_options(), self.cpp, options)
    }

    /// Compiles the C++, and runs it beside the Rust on the saved cases. With no case to run, the report is empty.
    fn check(&self, source: &PreparedCpp) -> Result<Report> {
        let Self { project, problem, cpp, .. } = *self;
        let saved = CaseFiles::of(problem)?;
        let has_cases = !problem.lacks_interactor() && saved.cases().next().is_some();
        let compiled = match problem.signature() {
            None if !has_cases => cpp.compiler.build(source, BuildStage::Syntax).map(|(_, warnings)| warnings),
            signature => {
                diff::compile_cpp(source, signature, &cpp.compiler, problem.limits).map(|program| program.warnings)
            }
        };
        terminal::warn(&compiled.map_err(|error: Diagnostic| error.help(advice::ON_WRONG_TRANSLATION))?);
        if !has_cases {
            return Ok(Report::default());
        }
        process::catch_interrupts()?;
        // The bundle's proof is skipped, because the translation has just made it. The judge's restrictions are left
        // out, because only the C++ is submitted, and the judge may not accept Rust at all.
        let judge = self.judge.for_rust_helpers();
        let rust =
            pack::bundled(project, &rust::Options { judge: judge.clone(), skip_check: true, ..self.rust_options() })?;
        let helpers = HelperCompiler { project, judge: &judge, cpp: &|| Ok(cpp.clone()), skip_check: true };
        let programs = Builder { problem, helpers, mode: BuildMode::Judge }.build_pair(&rust, source, &cpp.compiler)?;
        diff::diff(problem, &programs, &saved, Workload::Saved, &progress::Silent)
    }

    /// Summarises the results on the saved cases, for a run in which the C++ never differed from the Rust.
    fn summary(&self, report: &Report) -> String {
        let failed = report.saved.iter().filter(|case| case.verdict != Verdict::Agree).count();
        match report.saved.len() {
            0 if self.problem.lacks_interactor() => "compiles; not run, since there is no interactor".into(),
            0 => format!("compiles; not run, since {} holds no cases", paths::shown(&self.problem.cases)),
            all if failed == 0 => format!("agrees with the Rust on {}", counted(all, "saved case")),
            all => {
                format!("but the Rust itself fails {failed} of {}; see `cargo arena diff`", counted(all, "saved case"))
            }
        }
    }
}
