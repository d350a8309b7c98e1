//! Checks that a submission spells the name of its input file as the problem does.

use crate::diagnostic::{Result, fault};
use crate::diff::Submissions;
use crate::judge::Judge;
use crate::platform::system::System;
use crate::problem::{NamedFiles, Problem, ProblemKind};

/// Fails if a submission spells the input file's name in the wrong case. Windows and macOS open `input.txt` for
/// `"INPUT.TXT"`, so no test run there would show that the judge's Linux does not.
pub fn check_input_name(problem: &Problem, submissions: &Submissions, judge: &Judge) -> Result<()> {
    let ProblemKind::Program(NamedFiles { input: Some(name), .. }) = &problem.kind else { return Ok(()) };
    if System::HERE == System::Linux || judge.system() != System::Linux {
        return Ok(());
    }
    let of_rust = submissions.rust.iter().map(|bundle| ("Rust", bundle.text.as_bytes()));
    for (language, text) in of_rust.chain(submissions.cpp.iter().map(|(source, _)| ("C++", &source.text[..]))) {
        let strings = || text.split(|&byte| byte == b'"');
        if let Some(misspelt) = strings().find(|string| string.eq_ignore_ascii_case(name.as_bytes()))
            && !strings().any(|string| string == name.as_bytes())
        {
            let misspelt = String::from_utf8_lossy(misspelt);
            return Err(fault!("the {language} opens `{misspelt}`, and the input is in `{name}`")
                .help("spell them alike: on the judge's Linux they are two files"));
        }
    }
    Ok(())
}
