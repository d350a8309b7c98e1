//! Chooses which attempt at a bundle to deliver, and decides whether to refuse it, warn about it or report it as
//! proven.

use super::compiler::graph::{CrateGraph, CrateOwner};
use super::compiler::provided;
use super::context::BINARY;
use super::emit::Fit;
use super::expand::load::Sources;
use super::link::Linked;
use super::verify::check::{self, Finding};
use super::verify::{Attempt, Difference, Examiner, Proof, editions, local};
use super::{Assurance, Bundle, Options, Purpose, Shaking, emit};
use crate::diagnostic::origins::Origins;
use crate::diagnostic::{Diagnostic, Result, fault};

pub struct Conclusion<'a> {
    sources: &'a Sources<'a>,
    examiner: &'a Examiner<'a>,
    options: &'a Options,
    warnings: Vec<Diagnostic>,
}

impl<'a> Conclusion<'a> {
    pub fn new(sources: &'a Sources<'a>, examiner: &'a Examiner<'a>, options: &'a Options) -> Self {
        let (judge, edition, mut warnings) = (&options.judge, sources.load_options.dialect.edition, Vec::new());
        if !judge.accepts_edition(edition) {
            warnings.push(fault!("{} does not list edition {edition}", judge.name));
        }
        if !judge.accepts_rust() {
            warnings.push(fault!("{} does not take Rust", judge.name).help("submit the C++ port"));
        }
        Self { sources, examiner, options, warnings }
    }

    /// Chooses between a faulty attempt that left out unused code and the retry that kept all the code.
    pub fn choose(&mut self, mut pruned: Attempt, complete: Result<Attempt>) -> Attempt {
        let Ok(complete) = complete else { return pruned };
        if complete.errors().next().is_some() {
            // An error that the complete bundle has too was not caused by removing unused code. If there are such
            // errors, only they are reported.
            let is_shared = |error: &Finding| complete.errors().any(|other| other.text == error.text);
            if pruned.errors().any(is_shared) {
                pruned.findings.retain(is_shared);
            }
            return pruned;
        }
        let error = pruned.errors().next();
        let why = match (error, &pruned.proof) {
            (Some(error), _) => format!("it did not compile: {}", error.text),
            // Both attempts compile to the same program, so removing unused code did not cause the difference from
            // Cargo's build.
            _ if pruned.is_same_program_as(&complete) => return pruned,
            (None, Some(Proof::Differs(differences))) => format!("it differed in `{}`", differences[0].function),
            (None, _) => return pruned,
        };
        self.warnings.push(
            fault!("the bundle was faulty without its unused code, so this one keeps it all")
                .note(why)
                .help("this is a bug in cargo-arena, and costs only bytes"),
        );
        complete
    }

    pub fn deliver(mut self, attempt: Attempt) -> Result<Bundle> {
        let (graph, Options { judge, style, .. }) = (self.sources.graph, self.options);
        self.refuse_errors(&attempt)?;
        let provided = attempt.linked.provided_crates(graph);
        self.warnings.extend(provided.iter().filter_map(|&id| provided::warn_if_newer(judge, &graph.crates[id])));
        let assurance = self.assess(&attempt)?;
        let Attempt { linked, emitted, portability, dbg_left, explanation, .. } = attempt;
        let last_resort = match assurance {
            _ if self.options.shaking == Shaking::Off => "leave out `--keep-unused`",
            Assurance::Unchecked => "leave out `--no-check`, so that `--smallest` can be tried",
            _ => "no flag makes it fit; use less of the largest crate, and see what keeps it with `bundle --why NAME`",
        };
        let (squeeze_note, usual_bytes) = match &emitted.fit {
            Fit::Squeezed { note, usual_bytes } => (Some(note.clone()), *usual_bytes),
            Fit::Usual | Fit::Hopeless { .. } => (None, emitted.text.len()),
        };
        let mut files_read =
            [self.examiner.files_read(), linked.files_read.clone(), emitted.files_read.clone()].concat();
        files_read.extend(self.sources.loaded().flat_map(|source| source.files.clone()));
        let is_final = self.options.purpose == Purpose::Submit;
        let third_party = graph.crates.iter().filter(|krate| krate.owner == CrateOwner::ThirdParty);
        Ok(Bundle {
            assurance,
            edition: self.sources.load_options.dialect.edition,
            provided: provided.iter().map(|&id| graph.crates[id].label()).collect(),
            too_large: emit::too_large(&emitted, &linked, graph, *style, judge, last_resort),
            library_module: library_module(graph, &linked),
            files_read,
            rustc: self.examiner.judges_rustc(if is_final { &[] } else { &provided })?.with_flags_of(judge),
            origins: if is_final { Origins::default() } else { emitted.map.origins() },
            third_party_folders: third_party.map(|krate| krate.folder().to_owned()).collect(),
            notices: emitted.notices,
            warnings: [self.warnings, emitted.warnings, portability.warnings, Vec::from_iter(dbg_left)].concat(),
            usual_bytes,
            notes: squeeze_note.into_iter().chain(portability.note).chain(self.examiner.notes.clone()).collect(),
            explanation,
            text: emitted.text,
            shares: emitted.shares,
        })
    }

    fn refuse_errors(&self, attempt: &Attempt) -> Result<()> {
        let counts = |error: &&Finding| !self.options.skip_check || error.is_in_newer_crate(self.sources);
        let errors: Vec<&Finding> = attempt.errors().filter(counts).collect();
        match check::failure(&errors, self.sources, self.examiner.judges_version()) {
            Some(error) => Err(error),
            None => editions::refuse_changed_meaning(self.sources, &attempt.findings),
        }
    }

    fn assess(&mut self, attempt: &Attempt) -> Result<Assurance> {
        let (linked, graph) = (&attempt.linked, self.sources.graph);
        self.warnings.extend(deliberate_changes(self.sources, attempt));
        let assurance = match &attempt.proof {
            Some(Proof::Same) => return Ok(self.examiner.assurance_if_same(&self.options.judge)),
            Some(Proof::Differs(differences)) => {
                self.warnings.push(self.warn_or_refuse(attempt, differences)?);
                return Ok(Assurance::Compiles);
            }
            Some(Proof::Unknown(why)) => {
                self.warnings.push(why.clone().note("so the bundle is not proven to be the program that Cargo builds"));
                Assurance::Compiles
            }
            None => Assurance::Unchecked,
        };
        // Without a proof, the tool can only warn about the code that may behave differently in a bundle.
        self.warnings.extend(editions::guess_at_drop_order(self.sources, linked, &attempt.findings));
        self.warnings.extend(linked.guesses.iter().cloned());
        self.warnings.extend(local::type_names(graph, linked));
        Ok(assurance)
    }

    /// Returns a warning if every difference from Cargo's build has a known cause, and otherwise the error that refuses
    /// the bundle.
    fn warn_or_refuse(&self, attempt: &Attempt, differences: &[Difference]) -> Result<Diagnostic> {
        let (crates, edition) = (&self.sources.graph.crates, self.sources.load_options.dialect.edition);
        let faults = faults(self.sources, attempt);
        if !faults.is_empty() {
            let help = "this is a bug in cargo-arena; write that code another way, or see the bundle with `--no-check`";
            return Err(Difference::describe(&faults, "the bundle").help(help));
        }
        let warning = Difference::describe(&Vec::from_iter(differences), "the bundle");
        let first = &differences[0];
        if first.is_unavoidable() {
            return Ok(warning);
        }
        let Some(&author) = first.crates.iter().find_map(|id| attempt.linked.mixed_editions.get(id)) else {
            return Ok(warning);
        };
        let krate = &crates[author];
        let note = format!("`{}` is written in edition {}, and the bundle in {edition}", krate.label(), krate.edition);
        let help =
            "editions differ in when temporaries are dropped and what closures hold; if that matters here, use a `let`";
        Ok(warning.note(note).help(help))
    }
}

/// Returns the differences from Cargo's build that neither a change of edition nor any other known cause explains.
pub fn faults<'a>(sources: &Sources<'_>, attempt: &'a Attempt) -> Vec<&'a Difference> {
    let Some(Proof::Differs(differences)) = &attempt.proof else { return Vec::new() };
    // The bundle leaves out machine-specific values on purpose, such as that of `env!("OUT_DIR")`. Such a value can
    // reach any function through a constant, so it may explain any difference.
    if !deliberate_changes(sources, attempt).is_empty() {
        return Vec::new();
    }
    let Linked { mixed_editions, bundle_position_crates, .. } = &attempt.linked;
    let has_known_cause = |difference: &Difference| {
        difference.is_unavoidable()
            || difference.crates.iter().any(|id| mixed_editions.contains_key(id) || bundle_position_crates.contains(id))
    };
    differences.iter().filter(|difference| !has_known_cause(difference)).collect()
}

/// Returns a warning for each machine-specific value that the bundle leaves out on purpose, such as a local path or a
/// `--cfg` from the user's rustflags.
fn deliberate_changes(sources: &Sources<'_>, attempt: &Attempt) -> Vec<Diagnostic> {
    [attempt.linked.changes.clone(), local::unset_flags(sources, &attempt.linked)].concat()
}

fn library_module(graph: &CrateGraph<'_>, linked: &Linked) -> Option<String> {
    let library = linked
        .parts
        .iter()
        .find(|part| part.krate != BINARY && graph.crates[part.krate].owner == CrateOwner::Solution)?;
    library.module.map(str::to_owned)
}
