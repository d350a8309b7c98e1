//! Any Cargo binary to one Rust file: graph, prepare, load, resolve, settle, shake, link, print, check.

mod check;
mod editions;
mod executable;
mod graph;
mod licence;
mod link;
mod load;
mod prepare;
mod print;
mod provided;
mod render;
mod resolve;
mod settle;
mod shake;
mod syntax;

use std::path::PathBuf;

use cargo_metadata::Target;

pub use executable::{Executables, Mode};
pub use render::{Minify, Share};

use crate::diagnostic::{Diagnostic, Result, fault};
use crate::judge::Judge;
use crate::project::{Project, Workspace};
use crate::toolchain::{Edition, Rustc};
use check::Finding;
use graph::{BINARY, Graph, Owner};
use link::{Linked, Outcome};
use load::Sources;
use prepare::{Builds, Depth};
use render::Rendered;
use shake::Liveness;
use syntax::token::{Origin, TokenSlice};
use syntax::use_tree::Path;

#[derive(Clone, Default)]
pub struct Options {
    pub judge: Judge,
    pub edition: Option<Edition>,
    pub minify: Option<Minify>,
    pub exclude: Vec<String>,
    pub keep_unused: bool,
    pub skip_check: bool,
    pub full_licences: bool,
    /// Whether the bundle will be compiled to a program, which needs the provided crates built in full.
    pub will_run: bool,
}

pub struct Bundle {
    pub text: String,
    pub edition: Edition,
    /// Largest first.
    pub shares: Vec<Share>,
    /// The crates that the bundle expects the judge to have.
    pub provided: Vec<String>,
    /// Set if the judge would turn the file away.
    pub too_large: Option<Diagnostic>,
    pub warnings: Vec<Diagnostic>,
    pub notes: Vec<String>,
    /// The module that the package's own library became.
    pub library_module: Option<String>,
    pub files_read: Vec<PathBuf>,
    pub executables: Executables,
}

/// A bundle's text, with what the compiler said about it.
struct Attempt {
    linked: Linked,
    rendered: Rendered,
    findings: Vec<Finding>,
}

impl Attempt {
    fn errors(&self) -> impl Iterator<Item = &Finding> {
        self.findings.iter().filter(|finding| finding.is_error)
    }
}

pub fn bundle(project: &Project, target: &Target, options: &Options) -> Result<Bundle> {
    let judge = &options.judge;
    let mut graph = Graph::of(&project.workspace, &project.package, target)?;
    provided::mark(&mut graph, judge, &options.exclude)?;
    let edition = options.edition.unwrap_or(judge.edition_for(graph.crates[BINARY].edition));
    let (mut warnings, mut notes) = (Vec::new(), Vec::new());
    if !judge.accepts_edition(edition) {
        warnings.push(fault!("{} does not list edition {edition}", judge.name));
    }
    if !judge.accepts_rust() {
        warnings.push(fault!("{} does not take Rust", judge.name).help("submit the C++ port"));
    }
    let local = &project.workspace.rustc;
    let builds = Builds::new(&graph, local, Depth::Metadata);
    let judges_rustc = if options.skip_check { None } else { judges_compiler(judge, local, &mut notes) };
    let depth = if options.will_run { Depth::Code } else { Depth::Metadata };
    let judges_builds = Builds::new(&graph, judges_rustc.as_ref().unwrap_or(local), depth);

    let mut sources = Sources::read(&builds, edition, options.minify != Some(Minify::All))?;
    let entry = entry_path(project, &mut sources)?;
    let untrimmed = sources.roots();
    let mut attempt = attempt(&mut sources, &judges_builds, options, &entry)?;
    if attempt.errors().next().is_some() && !options.keep_unused && !options.skip_check {
        sources.restore(untrimmed);
        let complete =
            self::attempt(&mut sources, &judges_builds, &Options { keep_unused: true, ..options.clone() }, &entry);
        match complete {
            Ok(complete) if complete.errors().next().is_none() => {
                let why = attempt.errors().next().map(|error| error.text.clone()).unwrap_or_default();
                warnings.push(
                    fault!("the bundle did not compile without its unused code, so this one keeps it all")
                        .note(why)
                        .help("this is a bug in cargo-arena; the bundle is safe to submit"),
                );
                attempt = complete;
            }
            // The errors that both have are the real ones.
            Ok(complete) if attempt.errors().any(|error| complete.errors().any(|other| other.text == error.text)) => {
                attempt.findings.retain(|error| complete.errors().any(|other| other.text == error.text));
            }
            _ => {}
        }
    }
    let blocking = attempt.errors().filter(|error| !options.skip_check || is_in_newer_crate(error, &sources));
    if let Some(error) = compile_failure(&blocking.collect::<Vec<_>>(), &sources, &judges_builds.rustc) {
        return Err(error);
    }

    let Attempt { mut linked, rendered, findings } = attempt;
    let provided = check::provided_crates(&judges_builds, &linked);
    warnings.extend(editions::review(&sources, &linked, &findings)?);
    warnings.extend(provided.iter().filter_map(|&id| provided::warn_if_newer(judge, &graph.crates[id])));
    warnings.extend(local_only_behaviour(&linked, &graph));
    warnings.append(&mut linked.warnings);
    let library =
        linked.parts.iter().find(|part| part.krate != BINARY && graph.crates[part.krate].owner == Owner::Solution);
    Ok(Bundle {
        edition,
        provided: provided.iter().map(|&id| graph.crates[id].label()).collect(),
        too_large: render::too_large(&rendered, &linked, &sources, options),
        library_module: library.and_then(|part| part.module).map(str::to_owned),
        files_read: sources.loaded().flat_map(|source| source.files.clone()).collect(),
        executables: Executables::new(&judges_builds, edition, if options.will_run { &provided } else { &[] })?,
        warnings: warnings.into_iter().chain(rendered.warnings).collect(),
        notes,
        text: rendered.text,
        shares: rendered.shares,
    })
}

/// The judge's own Rust, if it is older than the local one and installed.
fn judges_compiler(judge: &Judge, local: &Rustc, notes: &mut Vec<String>) -> Option<Rustc> {
    let theirs = judge.rust_version().filter(|theirs| theirs.minor < local.version.minor)?;
    let (installed, short) = (Rustc::installed(theirs), format!("{}.{}", theirs.major, theirs.minor));
    notes.push(match &installed {
        Some(_) => format!("checked with Rust {short}, which {} has", judge.name),
        None => format!(
            "{} has Rust {short}, and that version was not checked; `rustup toolchain install {short}` adds it",
            judge.name
        ),
    });
    installed
}

/// The arena-typed function, as a path from the binary's root.
fn entry_path(project: &Project, sources: &mut Sources<'_>) -> Result<Vec<Path>> {
    let graph = sources.graph;
    let own = graph.crates[BINARY].dependencies.iter().find(|&&(_, id)| graph.crates[id].owner == Owner::Solution);
    let prefix = own.map_or("crate".into(), |(name, _)| format!("::{name}"));
    let tokens = project.settings.function().and_then(|function| {
        syntax::lex::lex(&format!("{prefix}::{function}"), Origin::start_of("Cargo.toml".as_ref()), BINARY).ok()
    });
    own.filter(|_| tokens.is_some()).map_or(Ok(()), |&(_, library)| sources.read_crate(library))?;
    Ok(tokens.iter().map(|tokens| Path::of(tokens)).collect())
}

fn attempt(sources: &mut Sources<'_>, builds: &Builds<'_>, options: &Options, entry: &[Path]) -> Result<Attempt> {
    let linked = flatten(sources, options.keep_unused, entry)?;
    let rendered = render::render(&linked, sources, options.minify, options.full_licences)?;
    // Only the compiler can tell whether a newer edition's code keeps its meaning, so that check cannot be skipped.
    let has_newer =
        linked.parts.iter().any(|part| sources.graph.crates[part.krate].edition > sources.edition.max(Edition::E2018));
    let is_checked = has_newer || !options.skip_check;
    let findings = if is_checked {
        check::check(builds, &linked, &rendered.text, sources.edition, has_newer)?
    } else {
        Vec::new()
    };
    let mut has_new_lint = false;
    for lint in findings.iter().filter(|finding| finding.is_error && finding.code.starts_with(char::is_lowercase)) {
        let krate = lint
            .origin
            .as_ref()
            .map(|(krate, _)| *krate)
            .filter(|&krate| sources.graph.crates[krate].owner == Owner::ThirdParty);
        has_new_lint |= krate.is_some_and(|krate| sources.get_mut(krate).tolerated_lints.insert(lint.code.clone()));
    }
    if has_new_lint { attempt(sources, builds, options, entry) } else { Ok(Attempt { linked, rendered, findings }) }
}

fn flatten(sources: &mut Sources<'_>, keep_unused: bool, entry: &[Path]) -> Result<Linked> {
    let mut before_trimming = None;
    for round in 0..settle::MAX_ROUNDS {
        let program = settle::settle(sources)?;
        let live = if keep_unused { Liveness::complete(&program) } else { Liveness::of(&program, entry) };
        if round == 0 && !keep_unused {
            let (repairs, dropped) = shake::trim_calls(&program, &live, entry);
            if !repairs.is_empty() {
                before_trimming = Some((sources.roots(), dropped));
                repairs.apply(sources)?;
                continue;
            }
        }
        if let Some((roots, _)) = before_trimming.take_if(|(_, dropped)| dropped.is_missed(&program, &live)) {
            sources.restore(roots);
            continue;
        }
        editions::refuse_newer_fragments(&program, &live, sources.edition)?;
        match link::link(&program, sources, &live)? {
            Outcome::Linked(mut linked) => {
                linked.warnings.extend(editions::review_exported_rules(&program, &live, sources.edition));
                return Ok(linked);
            }
            Outcome::Repair(repairs) => repairs.apply(sources)?,
        }
    }
    Err(fault!("macros that have to be written out nest deeper than the limit of {}", settle::MAX_ROUNDS))
}

fn is_in_newer_crate(finding: &Finding, sources: &Sources<'_>) -> bool {
    finding.origin.as_ref().is_some_and(|(krate, _)| sources.graph.crates[*krate].edition > sources.edition)
}

/// The first error in full, and a line for each of the next few.
fn compile_failure(errors: &[&Finding], sources: &Sources<'_>, rustc: &Rustc) -> Option<Diagnostic> {
    const MORE_SHOWN: usize = 4;
    let (first, more) = errors.split_first()?;
    let mut error = match &first.origin {
        Some((krate, place)) if is_in_newer_crate(first, sources) && sources.builds.compiles(*krate) => {
            editions::inexpressible(sources.graph, *krate, sources.edition, place.clone(), &first.text)
        }
        origin => {
            let error = fault!("{}", first.text).at(origin.clone().map(|(_, place)| place));
            let error = first.label.iter().fold(error, Diagnostic::note);
            error.help(if rustc.version == sources.builds.rustc.version {
                "the bundle does not compile; if `cargo check --release` passes, this is a bug in cargo-arena"
                    .to_owned()
            } else {
                format!("the bundle does not compile with the judge's Rust {}", rustc.version)
            })
        }
    };
    for other in more.iter().take(MORE_SHOWN) {
        error = error.note(format!(
            "also {}{}",
            other.origin.as_ref().map(|(_, place)| format!("{place}: ")).unwrap_or_default(),
            other.text
        ));
    }
    Some(if more.len() > MORE_SHOWN { error.note(format!("and {} more", more.len() - MORE_SHOWN)) } else { error })
}

/// The user's code that does one thing under `cargo run` and another in any bundle.
fn local_only_behaviour(linked: &Linked, graph: &Graph<'_>) -> Vec<Diagnostic> {
    let rustflags = Workspace::rustflags();
    let local_flags: Vec<&str> = rustflags
        .split("--cfg")
        .skip(1)
        .filter_map(|rest| rest.split(|c: char| !c.is_alphanumeric() && c != '_').find(|word| !word.is_empty()))
        .collect();
    let mut warnings = std::collections::BTreeMap::new();
    for part in linked.parts.iter().filter(|part| graph.crates[part.krate].owner != Owner::ThirdParty) {
        part.tokens.walk_lists(&mut |list| {
            for (index, token) in list.iter().enumerate() {
                if matches!(token.text, "type_name" | "type_name_of_val")
                    && matches!(list.text(index + 1), "::" | "(")
                    && linked.parts.len() > 1
                {
                    warnings.entry(token.text).or_insert_with(|| {
                        fault!("the names of types change in a bundle, where crates are modules").at(token.at.place())
                    });
                }
                let condition = list[index + 1..]
                    .iter()
                    .take(2)
                    .find(|next| next.text == "(")
                    .filter(|_| matches!(token.text, "cfg" | "cfg_attr"));
                for flag in local_flags
                    .iter()
                    .filter(|flag| condition.is_some_and(|group| group.inner().any_deep(|token| token.text == **flag)))
                {
                    warnings.entry(syntax::token::intern(flag)).or_insert_with(|| {
                        fault!("your rustflags set `--cfg {flag}`, and the judge's do not").at(token.at.place())
                    });
                }
            }
        });
    }
    warnings.into_values().collect()
}
