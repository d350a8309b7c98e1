//! One run of Cargo on the project, and what it made.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use cargo_metadata::{Artifact, Message, PackageId};

use super::graph::Graph;
use super::wrapper;
use crate::diagnostic::Result;
use crate::host::toolchain::Rustc;
use crate::platform::linker::Linker;

/// These make rustc write the program as it stands before any optimisation. Without the two that follow the level,
/// level 0 would give the debug program.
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

#[derive(Clone, Copy, PartialEq, Hash)]
pub enum Depth {
    /// Enough to check against.
    Metadata,
    /// That, and each crate's LLVM IR.
    Ir,
    /// Enough to link with what the program depends on. The program itself is not compiled.
    Dependencies,
    /// Enough to link with all of it.
    Code,
    /// Enough to run it, with this many bytes of stack.
    Program(u64),
}

/// What a package's build script told Cargo.
#[derive(Clone, Default, Hash)]
pub struct Script {
    pub cfgs: Vec<String>,
    pub variables: Vec<(String, String)>,
    pub native_libraries: Vec<String>,
}

/// A package is built for the host too if a macro or a build script uses it, and perhaps with other features.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum BuiltFor {
    Host,
    Target,
}

/// What Cargo made, as far as it got.
#[derive(Default)]
pub struct Built {
    pub libraries: BTreeMap<(PackageId, BuiltFor), Artifact>,
    pub binary: Option<Artifact>,
    pub scripts: BTreeMap<(PackageId, BuiltFor), Script>,
    /// Where the libraries are. Cargo does not promise any layout.
    pub folders: BTreeSet<PathBuf>,
    pub succeeded: bool,
    pub errors: String,
}

/// A folder of its own for each kind of build, since their flags would make Cargo rebuild the user's and each other.
pub fn folder(graph: &Graph<'_>, rustc: &Rustc, depth: Depth) -> PathBuf {
    let kind = match depth {
        Depth::Metadata => "check",
        Depth::Ir => "proof",
        Depth::Dependencies | Depth::Code | Depth::Program(_) => "link",
    };
    graph.workspace.arena_folder().join(format!("{kind}-{}", rustc.version))
}

pub fn command(graph: &Graph<'_>, rustc: &Rustc, depth: Depth) -> Result<Command> {
    let config = &graph.workspace.config;
    let mut command = graph.workspace.cargo(match depth {
        Depth::Metadata | Depth::Ir => "check",
        Depth::Dependencies | Depth::Program(_) => "rustc",
        Depth::Code => "build",
    });
    command.args(["--release", "--keep-going", "--quiet", "--message-format=json-render-diagnostics"]);
    // With a named target, rustflags spare the host's crates, and those are built apart.
    command.args(graph.selection()).args(["--target", &config.target]);
    let folder = folder(graph, rustc, depth);
    command.arg("--target-dir").arg(&folder).env("CARGO_BUILD_BUILD_DIR", folder);
    // A judge's rustc unwinds, and links plain libraries.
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
        // Cargo cannot build only the dependencies. But it gives this only to the last rustc, which then stops.
        command.args(["--", "--version"]);
    }
    if let Depth::Program(stack_bytes) = depth {
        // Among the rustflags, it would have every dependency built again for another stack.
        command.arg("--").args(Linker::of_rust_target(&config.target).stack_flag_for_rustc(stack_bytes));
    }
    Ok(command)
}

impl Built {
    /// `for_target` is the folder that has all that was not built for the host.
    pub fn read(done: &Output, for_target: &Path) -> Self {
        let stderr = String::from_utf8_lossy(&done.stderr);
        let first_error = stderr.match_indices("error").find(|&(at, _)| at == 0 || stderr[..at].ends_with('\n'));
        let errors = stderr[first_error.map_or(0, |(at, _)| at)..].to_owned();
        let mut built = Self { succeeded: done.status.success(), errors, ..Self::default() };
        let platform_of = |path: &Path| if path.starts_with(for_target) { BuiltFor::Target } else { BuiltFor::Host };
        for message in Message::parse_stream(&done.stdout[..]).flatten() {
            match message {
                Message::CompilerArtifact(made) if made.target.is_custom_build() => {}
                Message::CompilerArtifact(made) if made.target.is_bin() || made.target.is_example() => {
                    built.binary = Some(made)
                }
                Message::CompilerArtifact(made) => {
                    let Some(file) = linkable(&made) else { continue };
                    built.folders.insert(file.with_file_name(""));
                    built.libraries.insert((made.package_id.clone(), platform_of(&file)), made);
                }
                Message::BuildScriptExecuted(ran) => {
                    let platform = platform_of(ran.out_dir.as_ref());
                    let variables = ran.env.into_iter().chain([("OUT_DIR".into(), ran.out_dir.into())]).collect();
                    let native_libraries = ran.linked_libs.iter().map(ToString::to_string).collect();
                    built
                        .scripts
                        .insert((ran.package_id, platform), Script { cfgs: ran.cfgs, variables, native_libraries });
                }
                _ => {}
            }
        }
        built
    }
}

/// The file to pass to `--extern`.
pub fn linkable(made: &Artifact) -> Option<PathBuf> {
    let with = |extension| made.filenames.iter().find(|file| file.extension() == Some(extension));
    with("rlib").or(with(std::env::consts::DLL_EXTENSION)).or(with("rmeta")).map(Into::into)
}
