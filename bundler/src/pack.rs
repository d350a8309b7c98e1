//! Makes a problem's submissions, and writes them out.

use std::path::{Path, PathBuf};

use crate::cpp::{self, Compiler};
use crate::diagnostic::{Diagnostic, Result, fault};
use crate::diff::Submissions;
use crate::files::Staged;
use crate::paths;
use crate::problem::Problem;
use crate::project::Project;
use crate::rust;

/// What the command line adds to the metadata, for C++.
#[derive(Default)]
pub struct CppOptions {
    pub file: Option<PathBuf>,
    pub include: Vec<PathBuf>,
    pub standard: Option<u32>,
}

impl CppOptions {
    pub fn expand_for_judge(
        &self,
        file: &Path,
        project: Option<&Project>,
        judge: &crate::judge::Judge,
    ) -> Result<(cpp::Expanded, Compiler)> {
        let settings = project.map(|project| &project.settings);
        let standard = judge.cpp_standard(self.standard.or(settings.and_then(|settings| settings.cpp_standard())))?;
        let search =
            [self.include.clone(), settings.map(|settings| settings.include_folders()).unwrap_or_default()].concat();
        Ok((cpp::expand(file, &search)?, Compiler::find(standard, &judge.cpp_flags())?))
    }
}

pub fn submissions(
    project: &Project,
    problem: &Problem,
    rust: &rust::Options,
    cpp: &CppOptions,
) -> Result<Submissions> {
    let port = cpp.file.as_ref().or(problem.cpp.as_ref());
    let has_rust = problem.class.as_ref().map_or(project.has_program(), |class| class.function.is_some());
    if !has_rust && port.is_none() {
        return Err(
            fault!("this problem has no solution to run").help("set `function` or `cpp` in [package.metadata.arena]")
        );
    }
    Ok(Submissions {
        cpp: port.map(|file| cpp.expand_for_judge(file, Some(project), &rust.judge)).transpose()?,
        rust: has_rust
            .then(|| rust::bundle(project, project.target()?, &rust::Options { will_run: true, ..rust.clone() }))
            .transpose()?,
    })
}

pub fn cpp_too_large(text: &str, judge: &crate::judge::Judge) -> Option<Diagnostic> {
    judge.excess(text).map(|excess| fault!("the C++ file is {}", excess.0).help("include fewer of your own headers"))
}

/// Where the Rust and the C++ submission go.
pub fn destinations(problem: &Problem) -> [PathBuf; 2] {
    ["rs", "cpp"].map(|extension| problem.dist.join(format!("{}.{extension}", problem.name)))
}

/// Refuses to write over a file that the output was made from.
pub fn protect_sources(output: &Path, sources: &[PathBuf]) -> Result<()> {
    let Ok(identity) = output.canonicalize() else { return Ok(()) };
    if sources.iter().any(|source| source.canonicalize().is_ok_and(|source| source == identity)) {
        return Err(
            fault!("{} is one of your sources", paths::shown(output)).help("write the submission somewhere else")
        );
    }
    Ok(())
}

/// Writes every file in full before any takes its name.
pub fn write(project: &Project, problem: &Problem, submissions: &Submissions) -> Result<()> {
    let (rust, cpp) = (submissions.rust.as_ref(), submissions.cpp.as_ref().map(|(source, _)| source));
    let mut files_read = project.files_read();
    files_read.extend(rust.into_iter().flat_map(|bundle| bundle.files_read.clone()));
    files_read.extend(cpp.into_iter().flat_map(|source| source.files_read.clone()));
    let mut staged = Vec::new();
    for (path, text) in
        destinations(problem).iter().zip([rust.map(|bundle| &bundle.text), cpp.map(|source| &source.text)])
    {
        if let Some(text) = text {
            protect_sources(path, &files_read)?;
            staged.push(Staged::new(path, text.as_bytes())?);
        }
    }
    staged.into_iter().try_for_each(Staged::commit)
}
