//! Builds the command for one run of Cargo on the project, and reads the artifacts from its messages.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use cargo_metadata::{Artifact, Message, PackageId};

use super::graph::CrateGraph;
use super::wrapper;
use crate::diagnostic::Result;
use crate::host::toolchain::Rustc;
use crate::platform::linker::Linker;

/// The flags that make rustc write a release build's LLVM IR before any optimisation. Debug assertions and overflow
/// checks are switched off explicitly, since `opt-level=0` would switch them on.
pub const IR_FLAGS: [&str; 9] = [
    "--emit=llvm-ir",
    "-Copt-level=0",
    "-Cdebug-assertions=off",
    "-Coverflow-checks=off",
    "-Cno-prepopulate-passes",
    "-Ccodegen-units=1",
    "-Csymbol-mangling-version=v0",
    "-Cdebuginfo=line-tables-only",
    "-Cpanic=unwind",
];

/// How much of the project Cargo is asked to build.
#[derive(Clone, Copy, PartialEq, Hash)]
pub enum Depth {
    /// Only each crate's metadata, which is enough to type-check code against the crate.
    Metadata,
    /// Each crate's metadata and its LLVM IR.
    Ir,
    /// Linkable libraries for the program's dependencies. The program itself is not compiled.
    Dependencies,
    /// Linkable code for every crate, the program's own included.
    Code,
    /// An executable whose stack has this many bytes.
    Program(u64),
}

/// The `cfg`s, environment variables and native libraries that a package's build script reported to Cargo.
#[derive(Clone, Default, Hash)]
pub struct Script {
    pub cfgs: Vec<String>,
    pub variables: Vec<(String, String)>,
    pub native_libraries: Vec<String>,
}

/// The platform that a package was compiled for. A package that a procedural macro or a build script uses is also built
/// for the host, perhaps with other features.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum BuiltFor {
    Host,
    Target,
}

/// The artifacts and errors of one run of Cargo. A failed run still lists what it finished.
#[derive(Default)]
pub struct CargoOutput {
    pub libraries: BTreeMap<(PackageId, BuiltFor), Artifact>,
    pub binary: Option<Artifact>,
    pub scripts: BTreeMap<(PackageId, BuiltFor), Script>,
    /// The folders that hold the compiled libraries. They come from Cargo's messages, since Cargo promises no layout.
    pub folders: BTreeSet<PathBuf>,
    pub succeeded: bool,
    pub errors: String,
}

/// Returns the target directory for a kind of build. Each kind has its own, since builds with different flags in one
/// directory would make Cargo rebuild each other's crates and the user's.
pub fn folder(graph: &CrateGraph<'_>, rustc: &Rustc, depth: Depth) -> PathBuf {
    let kind = match depth {
        Depth::Metadata => "check",
        Depth::Ir => "proof",
        Depth::Dependencies | Depth::Code | Depth::Program(_) => "link",
    };
    graph.workspace.arena_folder().join(format!("{kind}-{}", rustc.version))
}

pub fn command(graph: &CrateGraph<'_>, rustc: &Rustc, depth: Depth) -> Result<Command> {
    let config = &graph.workspace.config;
    let mut command = graph.workspace.cargo(match depth {
        Depth::Metadata | Depth::Ir => "check",
        Depth::Dependencies | Depth::Program(_) => "rustc",
        Depth::Code => "build",
    });
    command.args(["--release", "--keep-going", "--quiet", "--message-format=json-render-diagnostics"]);
    // With an explicit `--target`, Cargo builds the host's crates separately and does not apply rustflags to them.
    command.args(graph.selection()).args(["--target", &config.target]);
    let folder = folder(graph, rustc, depth);
    command.arg("--target-dir").arg(&folder).env("CARGO_BUILD_BUILD_DIR", folder);
    // The user's profile is overridden to match a judge's rustc, which unwinds on panic and links without LTO.
    command.env("CARGO_PROFILE_RELEASE_PANIC", "unwind").env("CARGO_PROFILE_RELEASE_LTO", "false");
    let mut flags: Vec<&str> =
        config.rustflags.iter().map(String::as_str).chain(graph.judges_cfg_arguments()).collect();
    if !flags.iter().any(|flag| flag.starts_with("--cap-lints")) {
        flags.push("--cap-lints=allow");
    }
    if depth == Depth::Ir {
        flags.extend(IR_FLAGS);
        command.env("CARGO_INCREMENTAL", "0");
    }
    command.env("CARGO_ENCODED_RUSTFLAGS", flags.join("\x1f"));
    if rustc.version != config.rustc.version {
        command.arg("--ignore-rust-version");
        wrapper::use_older(&mut command, rustc)?;
    }
    if depth == Depth::Dependencies {
        // Cargo has no option to build only the dependencies. But `cargo rustc` passes `--version` to the final rustc
        // alone, which then exits without compiling.
        command.args(["--", "--version"]);
    }
    if let Depth::Program(stack_bytes) = depth {
        // The stack size goes to the final rustc alone. In the rustflags, each new size would rebuild every dependency.
        command.arg("--").args(Linker::of_rust_target(&config.target).stack_flag_for_rustc(stack_bytes));
    }
    Ok(command)
}

impl CargoOutput {
    /// Parses Cargo's output. Artifacts under the folder `for_target` were built for the target, and all others for the
    /// host.
    pub fn read(finished: &Output, for_target: &Path) -> Self {
        let stderr = String::from_utf8_lossy(&finished.stderr);
        let first_error = stderr.match_indices("error").find(|&(at, _)| at == 0 || stderr[..at].ends_with('\n'));
        let errors = stderr[first_error.map_or(0, |(at, _)| at)..].to_owned();
        let mut output = Self { succeeded: finished.status.success(), errors, ..Self::default() };
        let platform_of = |path: &Path| if path.starts_with(for_target) { BuiltFor::Target } else { BuiltFor::Host };
        for message in Message::parse_stream(&finished.stdout[..]).flatten() {
            match message {
                Message::CompilerArtifact(artifact) if artifact.target.is_custom_build() => {}
                Message::CompilerArtifact(artifact) if artifact.target.is_bin() || artifact.target.is_example() => {
                    output.binary = Some(artifact)
                }
                Message::CompilerArtifact(artifact) => {
                    let Some(file) = linkable(&artifact) else { continue };
                    output.folders.insert(file.with_file_name(""));
                    output.libraries.insert((artifact.package_id.clone(), platform_of(&file)), artifact);
                }
                Message::BuildScriptExecuted(script) => {
                    let platform = platform_of(script.out_dir.as_ref());
                    let variables = script.env.into_iter().chain([("OUT_DIR".into(), script.out_dir.into())]).collect();
                    let native_libraries = script.linked_libs.iter().map(ToString::to_string).collect();
                    output.scripts.insert(
                        (script.package_id, platform),
                        Script { cfgs: script.cfgs, variables, native_libraries },
                    );
                }
                _ => {}
            }
        }
        output
    }
}

/// Returns the file of an artifact to pass to rustc's `--extern`.
pub fn linkable(artifact: &Artifact) -> Option<PathBuf> {
    let with = |extension| artifact.filenames.iter().find(|file| file.extension() == Some(extension));
    with("rlib").or(with(std::env::consts::DLL_EXTENSION)).or(with("rmeta")).map(Into::into)
}
