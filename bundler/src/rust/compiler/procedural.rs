//! Runs procedural macros on the stable toolchain. A copy of the macro crate gains one more macro, which calls any of
//! the others on the tokens that it is given and writes the result to a file.

use std::path::{Path, PathBuf};
use std::rc::Rc;

use cargo_metadata::{DependencyKind, PackageId};

use super::builds::{Builds, extern_arguments};
use super::cargo::{BuiltFor, linkable};
use super::graph::CrateSupply;
use super::macro_entry::MacroEntry;
use super::messages;
use super::mirror::{Mirror, files_read};
use crate::diagnostic::{Diagnostic, Result, fault};
use crate::files;
use crate::host::cache::{self, Key};
use crate::host::toolchain::Edition;
use crate::rust::context::{CrateId, Name};
use crate::rust::syntax::item::Item;
use crate::rust::syntax::lex::lex;

/// One call of a procedural macro to expand: the macro's name, the text of an attribute macro's arguments, and the text
/// of the input.
pub struct Request {
    pub name: Name,
    pub arguments: String,
    pub input: String,
}

impl Builds<'_> {
    /// Returns the procedural macros that a crate exports. Only the crate's root file is read, since rustc requires
    /// them to be defined there.
    pub fn macro_entries(&self, id: CrateId) -> Result<Rc<[MacroEntry]>> {
        let krate = &self.graph.crates[id];
        if krate.supply != CrateSupply::Expanded {
            return Ok(Rc::new([]));
        }
        if let Some(known) = self.entries.borrow().get(&id) {
            return Ok(known.clone());
        }
        let tokens = lex(&files::read_text(krate.root_file())?, self.graph.start_of(krate.root_file(), id))?;
        let (mut entries, mut rest) = (Vec::new(), &tokens[..]);
        while !rest.is_empty() {
            let item = Item::parse(rest);
            entries.extend(item.and_then(MacroEntry::parse));
            rest = &rest[item.map_or(1, |item| item.tokens.len())..];
        }
        Ok(self.entries.borrow_mut().entry(id).or_insert(entries.into()).clone())
    }

    /// Expands each request, and returns the outputs in the format that `runner.rs.txt` writes. If a macro panics, the
    /// error comes with the index of its request.
    pub fn run_macros(
        &self,
        macros: CrateId,
        caller: CrateId,
        requests: &[Request],
    ) -> Result<Result<Vec<String>, (usize, Diagnostic)>> {
        let (runner, scratch) = (self.runner(macros)?, cache::scratch()?);
        let probe = scratch.path().join("probe.rs");
        let calls = requests.iter().enumerate().map(|(index, Request { name, arguments, input })| {
            format!("runner::__arena_run! {{ \"{index}\" \"{name}\" ({arguments}) {{\n{input}\n}} }}\n")
        });
        fs_err::write(&probe, calls.collect::<String>())?;
        let mut rustc = self.rustc_for(caller, self.graph.crates[caller].edition.max(Edition::E2018), [])?;
        rustc
            .args(["--crate-type=lib", "--emit=dep-info", "--out-dir"])
            .arg(scratch.path())
            .args(extern_arguments("runner", &runner));
        let compiled = messages::compile(rustc.arg(&probe).env("ARENA_EXPANSIONS", scratch.path()))?;
        let outputs = (0..requests.len()).map(|index| {
            std::fs::read_to_string(scratch.path().join(index.to_string())).map_err(|_| {
                let panic_message = compiled
                    .errors()
                    .next()
                    .map(|error| error.children.first().map_or(&error.message, |child| &child.message));
                (
                    index,
                    fault!("the macro `{}` panicked", requests[index].name)
                        .detail(panic_message.unwrap_or(&compiled.other)),
                )
            })
        });
        Ok(outputs.collect())
    }

    /// Builds a copy of a procedural-macro crate with `runner.rs.txt` appended, and returns the compiled library.
    pub fn runner(&self, id: CrateId) -> Result<PathBuf> {
        let (krate, output) = (&self.graph.crates[id], self.cargo_output()?);
        let own = self.artifact(id)?.ok_or_else(|| self.build_error(id))?;
        let edges = self.graph.workspace.dependencies_of(&krate.package.id).iter();
        let edges = edges.filter(|edge| edge.dep_kinds.iter().any(|used| used.kind == DependencyKind::Normal));
        let for_host = |package: &PackageId| linkable(output.libraries.get(&(package.clone(), BuiltFor::Host))?);
        let externs: Vec<_> = edges.filter_map(|edge| Some((&edge.name, for_host(&edge.pkg)?))).collect();
        let rustc = || -> Result<_> {
            let mut rustc = self.rustc_for(id, krate.edition, &own.features)?;
            rustc.args(["--crate-type=proc-macro", "--extern", "proc_macro", "-Cprefer-dynamic", "-Cstrip=debuginfo"]);
            rustc
                .args(externs.iter().flat_map(|(name, file)| extern_arguments(name, file)))
                .args(self.search_arguments()?);
            Ok(rustc)
        };
        let sources = files_read(rustc()?, krate.root_file(), &krate.label())?;
        let contents =
            sources.iter().chain(externs.iter().map(|(_, file)| file)).map(|file| Ok(Key::of(fs_err::read(file)?)));
        let key = Key::of((
            &self.rustc,
            &krate.package.id,
            &own.features,
            contents.collect::<Result<Vec<_>>>()?,
            self.script(id)?,
            // The cache key must change with any environment variable that the macro crate reads at compile time. Cargo
            // rebuilds the crate when one changes, so hashing Cargo's artifact covers them.
            linkable(own).map(fs_err::read).transpose()?.map(Key::of),
        ));
        let name = format!("{}runner{}", std::env::consts::DLL_PREFIX, std::env::consts::DLL_SUFFIX);
        let folder = cache::folder("macros", key, |folder: &Path| {
            let (mirror, mut rustc) = (Mirror::of(sources)?, rustc()?);
            let arms: String = self
                .macro_entries(id)?
                .iter()
                .map(|entry| format!("{} \"\\\"{}\\\"\" => {},\n", entry.conditions, entry.name, entry.call))
                .collect();
            let root = mirror.path_of(krate.root_file());
            fs_err::write(
                &root,
                format!(
                    "{}\n{}",
                    files::read_text(&root)?,
                    include_str!("runner.rs.txt").replace("        // ARMS\n", &arms)
                ),
            )?;
            mirror.redirect(&mut rustc);
            let compiled = messages::compile(rustc.arg(root).arg("-o").arg(folder.join(&name)))?;
            if compiled.succeeded {
                Ok(())
            } else {
                Err(fault!("cannot prepare the macros of `{}`", krate.label()).detail(&compiled.rendered_errors()))
            }
        })?;
        Ok(folder.join(name))
    }
}
