//! Caches precompiled headers, one for each combination of leading includes, compiler and flags.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use super::compile::{Compiler, HEADERS, Precompiling, listing_headers_in};
use super::preamble::LeadingIncludes;
use crate::diagnostic::Result;
use crate::files;
use crate::host::cache::{self, Key, Watched};

const KIND: &str = "precompiled";
/// How many precompiled headers the cache keeps. A precompiled `<bits/stdc++.h>` takes over 100 MB.
const MOST_KEPT: usize = 12;
const HEADER: &str = "preamble.h";
/// The precompiled header's file name. Both GCC and Clang look for it when given `-include preamble.h`.
const COMPILED: &str = "preamble.h.gch";

pub struct Precompiled {
    header: Vec<u8>,
    folder: PathBuf,
}

impl Precompiled {
    /// Precompiles `header`, or finds it in the cache. Returns `None` if precompiling is put off until the header's
    /// second use, or if the header causes any error or warning. `search` holds the compiler arguments that add include
    /// folders.
    pub fn of(header: &[u8], search: &[OsString], compiler: &Compiler) -> Result<Option<Self>> {
        let key = Key::of((compiler.code_key()?, header, search));
        let is_first_use = cache::recall::<()>("preamble", key)?.is_none();
        if is_first_use {
            cache::remember("preamble", key, &())?;
        }
        if is_first_use && compiler.precompiling == Precompiling::OnSecondUse {
            return Ok(None);
        }
        // The header's source gets a cache entry of its own. Clang needs it unmoved and unchanged after precompiling,
        // and the precompiled entry is built in a scratch folder and then renamed.
        let source =
            cache::folder("header", Key::of(header), |folder| Ok(fs_err::write(folder.join(HEADER), header)?))?;
        let source = source.join(HEADER);
        let folder = cache::watching_folder(KIND, Key::of((key, source.metadata()?.modified()?)), |folder| {
            cache::keep_newest(KIND, MOST_KEPT - 1)?;
            build(folder, &source, search, compiler)
        })?;
        cache::mark_newest(&folder);
        Ok(folder.join(COMPILED).exists().then(|| Self { header: header.to_owned(), folder }))
    }

    /// Returns the part of `text` that remains to be compiled, if `text` starts with exactly the precompiled includes.
    pub fn body_of(&self, text: &[u8]) -> Option<Vec<u8>> {
        LeadingIncludes::of(text).filter(|preamble| preamble.header == self.header).map(|preamble| preamble.body)
    }

    /// Returns the compiler arguments that include the precompiled header before the source file.
    pub fn arguments(&self) -> [OsString; 2] {
        ["-include".into(), self.folder.join(HEADER).into()]
    }

    pub fn holds(&self, file: &Path) -> bool {
        file.starts_with(&self.folder)
    }

    /// Returns the make-style dependency file that lists the headers that were precompiled.
    pub fn listing(&self) -> Result<Vec<u8>> {
        files::read_bytes(&self.folder.join(HEADERS))
    }
}

fn build(folder: &Path, source: &Path, search: &[OsString], compiler: &Compiler) -> Result<Watched> {
    let started = SystemTime::now();
    // GCC falls back to this copy of the header if it rejects the precompiled one, as it does after GCC is replaced.
    fs_err::copy(source, folder.join(HEADER))?;
    let mut arguments: Vec<OsString> =
        vec!["-xc++-header".into(), source.into(), "-o".into(), folder.join(COMPILED).into()];
    arguments.extend(search.iter().cloned().chain(listing_headers_in(folder)));
    let compiled = compiler.run_with(folder, &arguments)?;
    if !compiled.succeeded || !compiled.stderr.is_empty() {
        // Ignore an error, since a failed compilation may have left no file to remove.
        let _ = std::fs::remove_file(folder.join(COMPILED));
    }
    // A failed compilation leaves no dependency file. List the missing precompiled header instead, which makes the
    // cache entry stale, so that the next run tries again.
    let read = files::read_dependencies(&folder.join(HEADERS)).unwrap_or_else(|_| vec![folder.join(COMPILED)]);
    Ok(compiler.watching(started, read))
}
