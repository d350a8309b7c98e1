//! Precompiled headers: one for each preamble, compiler and set of flags.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use super::compile::{Compiler, HEADERS, Precompiling, listing_headers_in};
use super::preamble::Preamble;
use crate::diagnostic::Result;
use crate::files;
use crate::host::cache::{self, Key, Watched};

const KIND: &str = "precompiled";
/// One of `<bits/stdc++.h>` takes over 100 MB.
const MOST_KEPT: usize = 12;
const HEADER: &str = "preamble.h";
/// Both GCC and Clang look for this when they are told to include the other.
const COMPILED: &str = "preamble.h.gch";

pub struct Precompiled {
    header: Vec<u8>,
    folder: PathBuf,
}

impl Precompiled {
    /// There is none if it is not yet worth making, or if the compiler has anything to say about the header. `search`
    /// are the arguments that find more headers.
    pub fn of(header: &[u8], search: &[OsString], compiler: &Compiler) -> Result<Option<Self>> {
        let key = Key::of((compiler.code_key()?, header, search));
        let is_first_use = cache::recall::<()>("preamble", key)?.is_none();
        if is_first_use {
            cache::remember("preamble", key, &())?;
        }
        if is_first_use && compiler.precompiling == Precompiling::OnSecondUse {
            return Ok(None);
        }
        // Clang wants the header where and as it was when it was compiled, and an entry is built in a scratch folder.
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

    /// What is left to compile of a text that starts with this header.
    pub fn body_of(&self, text: &[u8]) -> Option<Vec<u8>> {
        Preamble::of(text).filter(|preamble| preamble.header == self.header).map(|preamble| preamble.body)
    }

    /// They put the header before the file that is compiled.
    pub fn arguments(&self) -> [OsString; 2] {
        ["-include".into(), self.folder.join(HEADER).into()]
    }

    pub fn holds(&self, file: &Path) -> bool {
        file.starts_with(&self.folder)
    }

    /// In make's syntax, the headers that went into it.
    pub fn listing(&self) -> Result<Vec<u8>> {
        files::read_bytes(&self.folder.join(HEADERS))
    }
}

fn build(folder: &Path, source: &Path, search: &[OsString], compiler: &Compiler) -> Result<Watched> {
    let started = SystemTime::now();
    // GCC reads this copy if it finds the compiled one unfit, as it does after it has been replaced itself.
    fs_err::copy(source, folder.join(HEADER))?;
    let mut arguments: Vec<OsString> =
        vec!["-xc++-header".into(), source.into(), "-o".into(), folder.join(COMPILED).into()];
    arguments.extend(search.iter().cloned().chain(listing_headers_in(folder)));
    let ran = compiler.run_with(folder, &arguments)?;
    if !ran.succeeded || !ran.said.is_empty() {
        // A compiler that failed may have left none.
        let _ = std::fs::remove_file(folder.join(COMPILED));
    }
    // One that failed has no list, and is tried again the next time.
    let read = files::read_dependencies(&folder.join(HEADERS)).unwrap_or_else(|_| vec![folder.join(COMPILED)]);
    Ok(compiler.watching(started, read))
}
