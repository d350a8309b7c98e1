//! Reads crates into token trees: one tree a crate, with its module files in place and its `cfg`s decided.

pub mod cfg;
mod lower;
mod modules;
pub mod strip;

use std::path::{Path, PathBuf};

use rustc_hash::{FxHashMap, FxHashSet};

use super::graph::{BINARY, Graph, Owner, Supply};
use super::prepare::migrate::{self, Migrated};
use super::prepare::{Builds, Script};
use super::syntax::item::{Item, ItemKind};
use super::syntax::lex;
use super::syntax::token::{CrateId, Gap, Kind, Name, Origin, Token, TokenId, TokenSlice};
use crate::diagnostic::{Result, fault};
use crate::files;
use crate::toolchain::Edition;
use cfg::{Decisions, Flags};
use modules::Folder;
use strip::Strip;

/// Far above any contest library, and low enough to stop a file that includes itself many times over.
const MAX_SOURCE_BYTES: usize = 128 << 20;

/// One crate's source, and what is needed to read more of it.
pub struct Source {
    pub id: CrateId,
    /// Braces around the whole crate.
    pub root: Token,
    pub flags: Flags,
    pub strip: Strip,
    pub script: Script,
    pub migrated: Migrated,
    /// Every file read so far.
    pub files: Vec<PathBuf>,
    /// Lints that are errors by default, and that Cargo silences in a registry crate.
    pub tolerated_lints: std::collections::BTreeSet<String>,
    needs_lowering: bool,
    checks_syntax: bool,
    bytes_read: usize,
    /// The file that included each included file.
    includers: FxHashMap<PathBuf, PathBuf>,
    /// Where the modules inside each module file are, by its braces.
    folders: FxHashMap<TokenId, Folder>,
}

pub struct Sources<'g> {
    pub graph: &'g Graph<'g>,
    pub builds: &'g Builds<'g>,
    /// The bundle's edition.
    pub edition: Edition,
    keep_docs: bool,
    /// A crate that nothing names is not read, as the compiler does not link it.
    pub crates: Vec<Option<Source>>,
}

impl<'g> Sources<'g> {
    pub fn read(builds: &'g Builds<'g>, edition: Edition, keep_docs: bool) -> Result<Self> {
        let graph = builds.graph;
        let mut sources =
            Self { graph, builds, edition, keep_docs, crates: graph.crates.iter().map(|_| None).collect() };
        sources.read_crate(BINARY)?;
        Ok(sources)
    }

    pub fn loaded(&self) -> impl Iterator<Item = &Source> {
        self.crates.iter().flatten()
    }

    /// The code as it is now, for `restore` to go back to.
    pub fn roots(&self) -> Vec<(CrateId, Token)> {
        self.loaded().map(|source| (source.id, source.root.clone())).collect()
    }

    pub fn restore(&mut self, roots: Vec<(CrateId, Token)>) {
        roots.into_iter().for_each(|(id, root)| self.get_mut(id).root = root);
    }

    pub fn get(&self, id: CrateId) -> &Source {
        self.crates[id].as_ref().expect("code comes only from crates that were read")
    }

    pub fn get_mut(&mut self, id: CrateId) -> &mut Source {
        self.crates[id].as_mut().expect("code comes only from crates that were read")
    }

    /// Reads a crate, and the dependencies that it names.
    pub fn read_crate(&mut self, id: CrateId) -> Result<()> {
        let krate = &self.graph.crates[id];
        if self.crates[id].is_some() || krate.supply != Supply::Bundled {
            return Ok(());
        }
        let script = self.builds.script(id)?;
        let features = krate.features.iter().map(|feature| ("feature".to_owned(), Some(feature.clone())));
        let flags =
            Flags { set: features.chain(script.flags()).collect(), leave_unknown: krate.owner != Owner::ThirdParty };
        // The paths of 2018 are also valid in 2015, so the resolver needs to know only those.
        let edition = krate.edition.max(self.edition).max(Edition::E2018);
        let is_solution = krate.owner == Owner::Solution;
        let at = Origin::start_of(krate.root_file());
        let mut source = Source {
            id,
            root: Token::group("{", Vec::new(), at),
            flags,
            strip: Strip { docs: !(is_solution && self.keep_docs), all_lints: !is_solution },
            script,
            migrated: migrate::migrate(self.builds, id, edition)?,
            files: Vec::new(),
            tolerated_lints: Default::default(),
            needs_lowering: krate.edition >= Edition::E2024 && self.edition < Edition::E2024,
            checks_syntax: krate.owner != Owner::ThirdParty && edition >= Edition::E2021,
            bytes_read: 0,
            includers: FxHashMap::default(),
            folders: FxHashMap::default(),
        };
        source.root = source.read_module(krate.root_file(), Folder::of(krate.root_file()), &mut Vec::new(), false)?;
        let named = path_heads(source.root.inner());
        self.crates[id] = Some(source);
        let wanted = krate.dependencies.iter().filter(|(name, _)| named.contains(name));
        wanted.into_iter().try_for_each(|&(_, dependency)| self.read_crate(dependency))
    }
}

/// The names that may start a path. The resolver asks for any crate that this misses.
fn path_heads(tokens: &[Token]) -> FxHashSet<Name> {
    let mut names = FxHashSet::default();
    tokens.walk_lists(&mut |list| {
        let is_head = |&(index, _): &(usize, &Token)| {
            let is_later = list.before(index) == "::" && index >= 2 && list[index - 2].is_segment();
            (list.text(index + 1) == "::" && !is_later) || matches!(list.before(index), "use" | "crate")
        };
        names.extend(list.iter().enumerate().filter(is_head).map(|(_, token)| token.name()));
    });
    names
}

impl Source {
    /// The configured tokens of one file. `is_items` is false for a file that holds an expression.
    fn read_file(&mut self, path: &Path, is_items: bool) -> Result<Vec<Token>> {
        let text = match self.migrated.files.get(&fs_err::canonicalize(path)?) {
            Some(text) => text.clone(),
            None => files::read_text(path)?,
        };
        self.bytes_read += text.len().max(1024);
        if self.bytes_read > MAX_SOURCE_BYTES {
            return Err(fault!("a crate has more than the limit of {} MiB of source", MAX_SOURCE_BYTES >> 20));
        }
        self.files.push(path.to_owned());
        let start = Origin::start_of(path);
        let tokens = lex::lex(&text, start, self.id)?;
        if self.checks_syntax && is_items && lex::is_shallow(&tokens) {
            syn::parse_file(&text).map_err(|error| {
                let position = error.span().start();
                let at = Origin { line: position.line as u32, column: position.column as u32, ..start };
                // At the end of the input, syn has no position to give.
                let at = if error.span().source_text().is_none_or(|text| text.is_empty()) {
                    tokens.last().map_or(at, |last| last.at)
                } else {
                    at
                };
                fault!("syntax error: {error}").at(at.place()).help("fix it; `cargo check` has the compiler's account")
            })?;
        }
        // Positions have been copied into the tokens, and the lexer's own record of them only takes memory.
        proc_macro2::extra::invalidate_current_thread_spans();
        let tokens = self.tidied(&tokens);
        Ok(if self.needs_lowering { lower::from_2024(&tokens) } else { tokens })
    }

    /// New code of this crate, configured and stripped as its files are.
    pub fn tidied(&self, tokens: &[Token]) -> Vec<Token> {
        let configured = self.flags.configure(tokens, &mut Decisions::default());
        self.qualify_inner_macros(&self.strip.apply(&configured))
    }

    /// Spells out what `local_inner_macros` means: `$crate::` before each macro that the rules call.
    fn qualify_inner_macros(&self, tokens: &[Token]) -> Vec<Token> {
        let mut output = Vec::with_capacity(tokens.len());
        while let Some(token) = tokens.get(output.len()) {
            let item = if token.text == "#" { Item::parse(&tokens[output.len()..]) } else { None };
            let export =
                item.filter(|item| item.kind == ItemKind::MacroRules).and_then(|item| item.attribute("macro_export"));
            match item.zip(export).filter(|(_, export)| export.arguments().text(0) == "local_inner_macros") {
                Some((item, export)) => output.extend(item.tokens.iter().enumerate().map(|(index, part)| {
                    if part.id == export.brackets().id {
                        part.with_inner(export.path().to_vec())
                    } else if item.tokens.is_macro_rules(index) {
                        self.qualify_calls(part)
                    } else {
                        part.clone()
                    }
                })),
                None if token.text == "{" => output.push(token.with_inner(self.qualify_inner_macros(token.inner()))),
                None => output.push(token.clone()),
            }
        }
        output
    }

    fn qualify_calls(&self, group: &Token) -> Token {
        let (tokens, mut output) = (group.inner(), Vec::new());
        for (index, token) in tokens.iter().enumerate() {
            if index + 2 < tokens.len()
                && tokens.is_macro_input(index + 2)
                && !matches!(tokens.before(index), "::" | "$")
            {
                output.push(Token::new(Kind::CrateRoot(self.id as u16), "$crate", token.at).with_gap(token.gap));
                output.push(Token::new(Kind::Punct, "::", token.at).with_gap(Gap::None));
                output.push(token.clone().with_gap(Gap::None));
            } else {
                output.push(if token.has_inner() { self.qualify_calls(token) } else { token.clone() });
            }
        }
        group.with_inner(output)
    }
}
