//! The token ids, interned names and source files of one bundling run. Each token points to its file, and each file to
//! its `Context`, so runs on different threads share no state.

use std::cell::{Cell, RefCell};
use std::path::{Path, PathBuf};

use rustc_hash::FxHashSet;

use crate::diagnostic::SourceLocation;
use crate::host::toolchain::Edition;

pub type Name = &'static str;

index_vec::define_index_type! {
    /// The index of a crate in the dependency graph.
    pub struct CrateId = u16;
}

/// The id of the binary crate, which has `main`.
pub const BINARY: CrateId = CrateId::from_raw_unchecked(0);

/// Identifies one token of the source. The token's copies in macro expansions keep its id, so a decision about expanded
/// code can be applied to the source text.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct TokenId(u32);

impl TokenId {
    /// Returns whether this token comes directly after `previous` in the source. Ids are assigned in source order.
    pub fn follows(self, previous: Self) -> bool {
        self.0 == previous.0 + 1
    }
}

#[derive(Default)]
pub struct Context {
    next_token_id: Cell<u32>,
    names: RefCell<FxHashSet<Name>>,
}

impl Context {
    /// Creates a context that is never freed, so that interned names and token origins can be `'static` references.
    pub fn leaked() -> &'static Self {
        Box::leak(Box::default())
    }

    pub fn intern(&self, text: &str) -> Name {
        let mut names = self.names.borrow_mut();
        if let Some(name) = names.get(text) {
            return name;
        }
        let name: Name = text.to_owned().leak();
        names.insert(name);
        name
    }

    pub fn fresh_id(&self) -> TokenId {
        TokenId(self.next_token_id.replace(self.next_token_id.get() + 1))
    }

    pub fn start_of(&'static self, path: &Path, krate: CrateId, edition: Edition) -> TokenOrigin {
        let file = Box::leak(Box::new(SourceFile { path: path.to_owned(), krate, edition, context: self }));
        TokenOrigin { file, line: 1, column: 0 }
    }
}

pub struct SourceFile {
    pub path: PathBuf,
    pub krate: CrateId,
    /// The Rust edition that the file was written in.
    pub edition: Edition,
    context: &'static Context,
}

/// The file, line and column where a token was written.
#[derive(Clone, Copy)]
pub struct TokenOrigin {
    pub file: &'static SourceFile,
    pub line: u32,
    /// The column, counted from 0.
    pub column: u32,
}

impl TokenOrigin {
    pub fn context(self) -> &'static Context {
        self.file.context
    }

    pub fn place(self) -> SourceLocation {
        SourceLocation {
            path: self.file.path.clone(),
            line: self.line as usize,
            column: Some(self.column as usize + 1),
        }
    }
}

impl std::fmt::Debug for TokenOrigin {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}", self.place())
    }
}
