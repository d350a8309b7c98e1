//! Derives C++ from the Rust solution.
//!
//! The solution is bundled into one file, its remaining macros are rewritten (`desugar`), and it is parsed into a small
//! tree (`syntax`). rustc infers the types (`probe`). `build` lowers the tree to the IR (`ir`), using those types and
//! the models of the standard library (`library`). `simplify` makes the IR readable, using the results of `analyse`,
//! and `emit` prints it as C++.
//!
//! The modules are declared in layers, from the top down. A module may use only later layers, which a test enforces.

mod translate;

mod emit;

mod simplify;

mod analyse;

mod build;

mod ir;

mod library;

mod probe;

mod desugar;

mod edits;
mod ty;

mod syntax;

mod refusal;

use std::path::{Path, PathBuf};

use crate::diagnostic::{Diagnostic, Result, fault};
use crate::host::cache::{self, Key};
use crate::platform::paths::file_name;
use crate::problem::Class;
use crate::process;
use crate::project::Project;
use crate::rust::{self, Bundle, Purpose};
pub use desugar::SCANNER;
use desugar::{Desugared, Scanner};
pub use ir::OverflowMode;
use probe::{Facts, ProbeRoot};
use refusal::{BundleText, Refusal};
use translate::FileHeader;
pub use translate::OutputForm;

const NOTICE: &str = "Derived from Rust by cargo-arena.";

#[derive(Clone, Copy, Hash)]
pub struct Options {
    pub overflow: OverflowMode,
    pub shape: OutputForm,
}

pub struct DerivedCpp {
    /// The path of the C++ file. It is kept in the cache, so that the line numbers in a compiler's or a sanitizer's
    /// report can be looked up.
    pub file: PathBuf,
    pub files_read: Vec<PathBuf>,
    pub warnings: Vec<Diagnostic>,
}

/// The reason why a bundle could not be translated.
enum PortFailure {
    Refused(Refusal),
    Other(Diagnostic),
}

impl From<Diagnostic> for PortFailure {
    fn from(error: Diagnostic) -> Self {
        Self::Other(error)
    }
}

/// Translates the project to a C++ file whose stem is `name`. If `class` is given, the file defines that class instead
/// of `main`.
///
/// If the built-in models of a published crate lack something, the translation is retried with that crate's real
/// source. If the retry fails too, the error names the user's call behind each failure, since changing either one may
/// be enough.
pub fn derive(
    project: &Project,
    class: Option<&Class>,
    name: &str,
    options: &rust::Options,
    own: Options,
) -> Result<DerivedCpp> {
    let mut unmodelled: Vec<&str> = Vec::new();
    let mut first_refusal: Option<Diagnostic> = None;
    loop {
        let scanner = if unmodelled.contains(&library::STUBS) { Scanner::AsWritten } else { Scanner::Modelled };
        let bundle_with = |options: &rust::Options| bundle_without(project, options, &unmodelled);
        // The bundle's proof seldom leads to a change in its text, so the unproven bundle is translated while the proof
        // runs. The translation of the proven bundle then finds its result in the cache.
        let translate_ahead = || {
            if !options.skip_check
                && let Ok(unproven) = bundle_with(&rust::Options { skip_check: true, ..options.clone() })
            {
                let _ = translated_file(&unproven, class, name, own, scanner);
            }
            Ok(())
        };
        let attempt = process::alongside(|| process::with_deep_stack(|| bundle_with(options))?, translate_ahead);
        let (bundle, ()) = attempt.map_err(|error| first_refusal.clone().unwrap_or(error))?;
        let refusal = match translated_file(&bundle, class, name, own, scanner) {
            Ok(file) => return Ok(DerivedCpp { file, files_read: bundle.files_read, warnings: bundle.warnings }),
            Err(PortFailure::Other(error)) => return Err(error),
            Err(PortFailure::Refused(refusal)) => refusal,
        };
        let lacking = refusal.unmodelled.and_then(library::ModelledCrate::named).map(|krate| krate.base);
        let (next, bundle_text) = (lacking.filter(|base| !unmodelled.contains(base)), bundle_text(&bundle));
        // While a retry remains, a refusal that the user cannot act on is left out of the error: one that concerns the
        // stub for the `Input` scanner, or code that none of the user's calls leads to.
        let concerns_user = next != Some(library::STUBS) && refusal.users_place(&bundle_text).is_some();
        if concerns_user || next.is_none() {
            first_refusal = Some(match first_refusal {
                Some(first) => {
                    first.note(format!("the crate's own source would not do: {}", refusal.briefly(&bundle_text)))
                }
                None => refusal.explained(&bundle_text),
            });
        }
        match next {
            Some(base) => unmodelled.push(base),
            None => return Err(first_refusal.expect("the last refusal was kept")),
        }
    }
}

fn bundle_without(project: &Project, options: &rust::Options, unmodelled: &[&str]) -> Result<Bundle> {
    let crates = library::CRATES.iter().filter(|krate| !unmodelled.contains(&krate.base));
    let options = rust::Options {
        // This bundle is translated and never submitted. Of the judge's profile it needs only the rustc flags, since
        // they may set a `cfg`.
        judge: options.judge.for_rust_helpers(),
        skip_check: options.skip_check,
        purpose: Purpose::Translate,
        modelled: crates.map(|krate| (krate.package, krate.versions())).collect(),
        ..rust::Options::default()
    };
    rust::bundle(project, project.target()?, &options)
}

fn bundle_text(bundle: &Bundle) -> BundleText<'_> {
    BundleText { text: &bundle.text, origins: &bundle.origins, third_party_folders: &bundle.third_party_folders }
}

fn translated_file(
    bundle: &Bundle,
    class: Option<&Class>,
    name: &str,
    options: Options,
    scanner: Scanner,
) -> Result<PathBuf, PortFailure> {
    let name = file_name(name, "cpp");
    let entry = class.map(|class| (&class.signature, class.function.as_ref().map(|function| bundle.path_to(function))));
    let key = Key::of((&name, &bundle.text, &bundle.notices, bundle.rustc.key, entry, options));
    let mut refusal = None;
    let folder = cache::folder("port", key, |folder: &Path| match derive_text(bundle, class, options, scanner) {
        Ok(text) => Ok(fs_err::write(folder.join(&name), text)?),
        Err(PortFailure::Other(error)) => Err(error),
        Err(PortFailure::Refused(own)) => Err(fault!("{}", refusal.insert(own).what)),
    });
    refusal.map_or_else(|| Ok(folder?.join(name)), |refusal| Err(PortFailure::Refused(refusal)))
}

fn derive_text(
    bundle: &Bundle,
    class: Option<&Class>,
    options: Options,
    scanner: Scanner,
) -> Result<String, PortFailure> {
    library::load_in_background();
    let desugared = desugar::desugar(&bundle.text, scanner);
    let refused = |refusal: Refusal| PortFailure::Refused(refusal.traced(|offset| desugared.origin(offset)));
    let program = syntax::read(&desugared.text).map_err(refused)?;
    let root = match class {
        Some(Class { function: Some(function), signature, .. }) => {
            ProbeRoot::Function { path: bundle.path_to(function), arity: signature.params.len() }
        }
        Some(_) => {
            let error = fault!("this problem has no Rust function");
            return Err(error.help("set `function` in [package.metadata.arena]").into());
        }
        None => ProbeRoot::Main,
    };
    let bodies = probed_bodies(bundle, &desugared, &program, &root)?;
    let facts = Facts::read(bodies, &program, library::standard_type);
    let no_start = || Refusal::new("a program that never returns", "end it by returning from its first function");
    let root = facts.root.ok_or_else(|| refused(no_start()))?;
    let mut lines = vec![NOTICE.to_owned()];
    // The comment at the top of `main.rs` is copied to the C++. It describes the whole program, so it is left out when
    // only a class is derived.
    if class.is_none() {
        let notices: Vec<&str> = bundle.notices.lines().map(|line| line.trim_start_matches('/').trim()).collect();
        lines.extend(program.header.iter().filter(|line| !notices.contains(&line.trim()) || line.is_empty()).cloned());
    }
    let header = FileHeader { lines, notices: &bundle.notices };
    let source = build::BuildInput {
        program: &program,
        facts: &facts,
        root,
        signature: class.map(|class| &class.signature),
        overflow: options.overflow,
        edition: bundle.edition,
        is_third_party: &|offset| bundle_text(bundle).is_third_party(desugared.origin(offset)),
    };
    translate::translate(&source, options.shape, &header).map_err(refused)
}

/// Compiles a copy of the program with type probes in it, and returns the probed functions. A probe around a call can
/// break type inference, so where rustc rejects the copy, that place is retried once with a probe that passes the
/// expected type on to the call.
fn probed_bodies(
    bundle: &Bundle,
    desugared: &Desugared,
    program: &syntax::Program,
    root: &ProbeRoot,
) -> Result<Vec<probe::ProbedFunction>, PortFailure> {
    const MOST_REJECTIONS: usize = 40;
    let mut rejected = Vec::new();
    loop {
        let probed = probe::instrument(&desugared.text, program, root, &rejected);
        let rejection = match probe::compiled_bodies(&(probed.text.clone() + desugar::STUBS), &bundle.rustc)? {
            Ok(bodies) => return Ok(bodies),
            Err(rejection) => rejection,
        };
        if rejected.is_empty()
            && let Err(own) = bundle.rustc.ir(&bundle.text)?
        {
            let what = format!("code that does not compile: {}", own.message);
            return Err(PortFailure::Refused(Refusal::new(what, "run `cargo check`").at(own.offset)));
        }
        let offset = probed.origin(rejection.offset);
        if probe::lacks_twin(&rejection.message) {
            let what = "a constant that is declared outside the program, and has a namesake in it";
            let refusal = Refusal::new(what, "give your own constant another name");
            let unmodelled = Some(library::CRATE_WITH_TRAIT_CONSTANTS).filter(|name| bundle.text.contains(name));
            return Err(PortFailure::Refused(Refusal { unmodelled, ..refusal.at(desugared.origin(offset)) }));
        }
        if rejected.contains(&offset) || rejected.len() == MOST_REJECTIONS {
            let what = format!("this code, since rustc does not tell its types: {}", rejection.message);
            let refusal = Refusal::new(what, "give its parts names and types with `let`").at(desugared.origin(offset));
            let unmodelled = desugared.has_scanner_model.then_some(library::STUBS);
            return Err(PortFailure::Refused(Refusal { unmodelled, ..refusal }));
        }
        rejected.push(offset);
    }
}
