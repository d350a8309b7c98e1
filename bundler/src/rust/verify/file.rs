//! Compares any Rust file with the program that Cargo builds, for `cargo arena verify`.

use std::path::Path;

use super::Difference;
use super::proof::{Proof, Prover};
use crate::diagnostic::{Diagnostic, Result};
use crate::files;
use crate::platform::paths;
use crate::project::Project;
use crate::rust::compiler::builds::Builds;
use crate::rust::compiler::cargo::Depth;
use crate::rust::compiler::graph::CrateGraph;
use crate::rust::compiler::provided;
use crate::rust::context::BINARY;
use crate::rust::{Assurance, Options};

pub enum FileComparison {
    Same(Assurance),
    Differs(Diagnostic),
}

/// Returns whether `file` is the same program as the project. An error says why the tool cannot tell.
pub fn verify(project: &Project, file: &Path, options: &Options) -> Result<FileComparison> {
    let (bytes, name) = (files::read_bytes(file)?, paths::shown(file));
    let text = files::to_text(&bytes, &name)?;
    let mut graph = CrateGraph::of(&project.workspace, &project.package, project.target()?, &options.judge)?;
    provided::mark(&mut graph, &options.judge, &options.exclude)?;
    let edition = options.edition_for(graph.crates[BINARY].edition);
    let builds = Builds::new(&graph, &project.workspace.config.rustc, Depth::Ir);
    builds.start()?;
    let prover = Prover::new(&builds, edition);

    let (compiled, proof) = prover.prove(&text, &graph.crates.indices().collect(), &provided::nameable(&graph), &[])?;
    let Some(proof) = proof else {
        let help = "if it was made with `--edition`, `--judge` or `--exclude`, give the same flags here";
        return Err(compiled
            .error_in(file)
            .note(format!("{name} does not compile in edition {edition}, so it cannot be compared"))
            .help(help));
    };
    match proof {
        Proof::Same => Ok(FileComparison::Same(prover.assurance(&options.judge))),
        Proof::Differs(differences) => {
            let report = Difference::describe(&Vec::from_iter(&differences), &name);
            Ok(FileComparison::Differs(match differences[0].line_in_bundle {
                Some(line) => report.help(format!("compare it with {name}:{line}")),
                None => report,
            }))
        }
        Proof::Unknown(why) => Err(why.note(format!("so it is not known whether {name} is the same program"))),
    }
}
