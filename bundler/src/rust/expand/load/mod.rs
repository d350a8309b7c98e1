//! Reads each crate into one token tree, with its module files inlined and its `cfg` conditions evaluated.

pub mod cfg;
mod companions;
mod debug_assertions;
mod inner_macros;
mod modules;
pub mod rulings;
pub mod strip;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use index_vec::IndexVec;
use rustc_hash::FxHashMap;

use crate::diagnostic::{Result, fault};
use crate::files;
use crate::host::toolchain::Edition;
use crate::platform::paths;
use crate::rust::compiler::builds::Builds;
use crate::rust::compiler::cargo::Script;
use crate::rust::compiler::graph::{CrateGraph, CrateOwner, CrateSupply};
use crate::rust::compiler::target::Targets;
use crate::rust::context::{BINARY, CrateId, TokenId, TokenOrigin};
use crate::rust::edition::migrate::{self, Migrated};
use crate::rust::edition::{self, Dialect};
use crate::rust::syntax::comment::Comment;
use crate::rust::syntax::lex::{self, Commenting};
use crate::rust::syntax::predicate::parse_flag;
use crate::rust::syntax::token::Token;
use cfg::{CfgFlags, Decisions};
use modules::{Folder, ModuleContext};
use strip::Strip;

/// The limit on one crate's source. It is far above any contest library, and low enough to stop files that include each
/// other many times over.
const MAX_SOURCE_BYTES: usize = 128 << 20;

/// One crate's token tree, with the state that is needed to read more of the crate's files.
pub struct CrateSource {
    pub id: CrateId,
    /// The crate's whole code, as one group in braces.
    pub root: Token,
    pub flags: CfgFlags,
    pub strip: Strip,
    pub script: Script,
    pub migrated: Migrated,
    /// The paths of the crate's files that have been read so far.
    pub files: Vec<PathBuf>,
    /// The procedural macro crates whose output added hygienic tokens of their own to this crate. When Cargo builds the
    /// project, those tokens keep the macro crate's edition.
    pub co_authors: BTreeSet<CrateId>,
    bundle: Dialect,
    checks_syntax: bool,
    bytes_read: usize,
    /// Maps each file that `include!` read to the file that included it.
    includers: FxHashMap<PathBuf, PathBuf>,
    /// The folder that has each module's submodule files, keyed by the id of the module's braces.
    folders: FxHashMap<TokenId, Folder>,
}

/// The kind of code that a source file is expected to contain.
#[derive(Clone, Copy, PartialEq)]
pub enum FileContent {
    Items,
    /// An expression or the members of an impl, which only a file read by `include!` can contain.
    Other,
}

pub struct LoadOptions {
    /// The edition and compiler version that the bundle is written for.
    pub dialect: Dialect,
    /// The owners (solution, user or third party) whose crates keep their doc comments and plain comments.
    pub commented: &'static [CrateOwner],
    /// The local and the judge's compilation targets. If set, `cfg` conditions on which the two agree are evaluated
    /// while loading.
    pub targets: Option<Rc<Targets>>,
    /// The targets by which to evaluate every `cfg` condition as on this machine. Set only if the bundle is to be
    /// translated to C++, so that no judge will compile it.
    pub final_targets: Option<Rc<Targets>>,
}

pub struct Sources<'g> {
    pub graph: &'g CrateGraph<'g>,
    pub builds: &'g Builds<'g>,
    pub load_options: LoadOptions,
    /// The source of each crate, or `None` while no used code has reached that crate.
    pub crates: IndexVec<CrateId, Option<CrateSource>>,
}

impl<'g> Sources<'g> {
    pub fn read(builds: &'g Builds<'g>, load_options: LoadOptions) -> Result<Self> {
        let graph = builds.graph;
        let mut sources = Self { graph, builds, load_options, crates: graph.crates.iter().map(|_| None).collect() };
        sources.read_crate(BINARY)?;
        Ok(sources)
    }

    pub fn loaded(&self) -> impl Iterator<Item = &CrateSource> {
        self.crates.iter().flatten()
    }

    pub fn get(&self, id: CrateId) -> &CrateSource {
        self.crates[id].as_ref().expect("code comes only from crates that were read")
    }

    pub fn get_mut(&mut self, id: CrateId) -> &mut CrateSource {
        self.crates[id].as_mut().expect("code comes only from crates that were read")
    }

    /// Reads a crate. Its dependencies are left until used code reaches them, except for small ones that are cheaper to
    /// read at once.
    pub fn read_crate(&mut self, id: CrateId) -> Result<()> {
        let krate = &self.graph.crates[id];
        if self.crates[id].is_some() || krate.supply != CrateSupply::Bundled {
            return Ok(());
        }
        let script = self.builds.script(id)?;
        let features = krate.features.iter().map(|feature| ("feature".to_owned(), Some(feature.clone())));
        let judges: BTreeSet<_> = self.graph.judges_cfgs.iter().map(|flag| parse_flag(flag)).collect();
        let leave_unknown = krate.owner != CrateOwner::ThirdParty && self.load_options.final_targets.is_none();
        // The judge's `--cfg` flags stay undecided in the user's own code, for the judge's compiler to evaluate.
        let known = judges.iter().filter(|_| !leave_unknown).cloned();
        let flags = CfgFlags {
            set: features.chain(script.cfgs.iter().map(|flag| parse_flag(flag))).chain(known).collect(),
            local: self.graph.workspace.config.cfgs().map(parse_flag).filter(|flag| !judges.contains(flag)).collect(),
            leave_unknown,
            targets: self.load_options.targets.clone(),
            final_targets: self.load_options.final_targets.clone(),
            ..CfgFlags::default()
        };
        // Crates are migrated to edition 2018 at least, even for a 2015 bundle. The migrated paths are also valid in
        // 2015, so the resolver needs only the path rules of 2018.
        let edition = krate.edition.max(self.load_options.dialect.edition).max(Edition::E2018);
        let is_solution = krate.owner == CrateOwner::Solution;
        let at = self.graph.start_of(krate.root_file(), id);
        let mut source = CrateSource {
            id,
            root: Token::group("{", Vec::new(), at),
            flags,
            strip: Strip { docs: !self.load_options.commented.contains(&krate.owner), all_lints: !is_solution },
            script,
            migrated: migrate::migrate(self.builds, id, edition)?,
            files: Vec::new(),
            co_authors: BTreeSet::new(),
            bundle: self.load_options.dialect,
            checks_syntax: krate.owner != CrateOwner::ThirdParty && edition >= Edition::E2021,
            bytes_read: 0,
            includers: FxHashMap::default(),
            folders: FxHashMap::default(),
        };
        source.root = source
            .read_module(krate.root_file(), ModuleContext::top(Folder::of(krate.root_file()), &mut Vec::new()))?;
        let companions = companions::of(self.graph, id, source.root.inner());
        self.crates[id] = Some(source);
        for companion in companions {
            self.read_crate(companion)?;
        }
        Ok(())
    }
}

impl CrateSource {
    /// Reads and lexes one file, and evaluates its `cfg` conditions. Returns its tokens, and the comments that belong
    /// to the file as a whole.
    fn read_file(&mut self, path: &Path, content: FileContent) -> Result<(Vec<Token>, Vec<Comment>)> {
        let text = match self.migrated.files.get(&paths::canonical(path)?) {
            Some(text) => text.clone(),
            None => files::read_text(path)?,
        };
        self.bytes_read += text.len().max(1024);
        if self.bytes_read > MAX_SOURCE_BYTES {
            return Err(fault!("a crate has more than the limit of {} MiB of source", MAX_SOURCE_BYTES >> 20));
        }
        self.files.push(path.to_owned());
        let start = self.start_of(path);
        let commenting = match self.files.len() {
            _ if self.strip.docs => Commenting::Lost,
            1 if self.id == BINARY => Commenting::KeptWithHeader,
            _ => Commenting::Kept,
        };
        let (tokens, comments) = lex::lex_file(&text, start, commenting)?;
        if self.checks_syntax && content == FileContent::Items {
            check_syntax(&text, &tokens, start)?;
        }
        // Our tokens have copied their positions, so the span table of `proc_macro2` would only waste memory.
        proc_macro2::extra::invalidate_current_thread_spans();
        let mut tokens = self.tidied(&tokens);
        if self.flags.targets.is_some() {
            tokens = debug_assertions::switch_off(&tokens);
        }
        Ok((edition::adapt(tokens, start.file.edition, self.bundle), comments))
    }

    /// Prepares new code for this crate as its files are prepared: evaluates `cfg`s, strips needless attributes, and
    /// applies `local_inner_macros`.
    pub fn tidied(&self, tokens: &[Token]) -> Vec<Token> {
        let configured = self.flags.configure(tokens, &mut Decisions::default());
        inner_macros::qualify(&self.strip.apply(&configured), self.id)
    }

    fn start_of(&self, path: &Path) -> TokenOrigin {
        self.root.at.context().start_of(path, self.id, self.root.at.file.edition)
    }
}

fn check_syntax(text: &str, tokens: &[Token], start: TokenOrigin) -> Result<()> {
    if !lex::is_shallow(tokens) {
        return Ok(());
    }
    let Err(error) = syn::parse_file(text) else { return Ok(()) };
    let position = error.span().start();
    // syn gives no position for an error at the end of the input, so the last token's position is used.
    let is_at_end = error.span().source_text().is_none_or(|text| text.is_empty());
    let at = match tokens.last() {
        Some(last) if is_at_end => last.at,
        _ => TokenOrigin { line: position.line as u32, column: position.column as u32, ..start },
    };
    Err(fault!("syntax error: {error}").at(at.place()).help("fix it; `cargo check` has the compiler's account"))
}
