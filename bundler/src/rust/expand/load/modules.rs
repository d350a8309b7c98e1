//! Finds the file of each `mod name;` by rustc's rules, and inlines it as `mod name { .. }`.

use std::path::{Path, PathBuf};

use super::cfg::both_ways;
use super::{CrateSource, FileContent};
use crate::diagnostic::{Result, fault};
use crate::files;
use crate::platform::paths;
use crate::rust::context::Name;
use crate::rust::syntax::attribute::{self, Attribute};
use crate::rust::syntax::grammar::split_commas;
use crate::rust::syntax::item::{Item, ItemKind};
use crate::rust::syntax::lex::{MAX_NESTING, code};
use crate::rust::syntax::token::{Token, TokenSlice};

/// The folder in which a module's submodule files are looked for.
#[derive(Clone)]
pub struct Folder {
    path: PathBuf,
    /// The stem of a module file such as `foo.rs`, whose submodules are in `foo/`. A `#[path]` attribute ignores this
    /// extra folder.
    stem: Option<Name>,
}

impl Folder {
    pub fn of(file: &Path) -> Self {
        Self { path: file.with_file_name(""), stem: None }
    }

    fn nested(&self) -> PathBuf {
        self.stem.map_or_else(|| self.path.clone(), |stem| self.path.join(stem))
    }
}

/// The state that is passed down the module tree while module files are inlined.
pub struct ModuleContext<'a> {
    folder: Folder,
    /// The module files that are being read, outermost first.
    open_files: &'a mut Vec<PathBuf>,
    /// Whether the code is under a `cfg` that is left to the judge. A missing module file then becomes a
    /// `compile_error!`, which fires only if the condition holds.
    is_conditional: bool,
}

impl<'a> ModuleContext<'a> {
    pub fn top(folder: Folder, open_files: &'a mut Vec<PathBuf>) -> Self {
        Self { folder, open_files, is_conditional: false }
    }

    fn inner(&mut self, folder: Folder) -> ModuleContext<'_> {
        ModuleContext { folder, open_files: self.open_files, is_conditional: self.is_conditional }
    }
}

impl CrateSource {
    /// Reads a module file and its submodules, and returns its items as one group in braces.
    pub(super) fn read_module(&mut self, path: &Path, mut context: ModuleContext<'_>) -> Result<Token> {
        let identity = paths::canonical(path)?;
        if context.open_files.contains(&identity) {
            return Err(fault!("{} contains itself as a module", paths::shown(path))
                .help("remove the `mod` line that closes the circle"));
        }
        if context.open_files.len() >= MAX_NESTING {
            return Err(fault!("module files nest deeper than the limit of {MAX_NESTING}"));
        }
        let (tokens, comments) = self.read_file(path, FileContent::Items)?;
        context.open_files.push(identity);
        let filled = self.fill(&tokens, &mut context)?;
        context.open_files.pop();
        let braces = Token::group("{", filled, self.start_of(path)).with_comments(Vec::new(), comments);
        self.folders.insert(braces.id, context.folder);
        Ok(braces)
    }

    /// Reads the file of an `include!`. Modules that the file declares are looked for in its own folder.
    pub fn read_included(&mut self, path: &Path, content: FileContent) -> Result<Vec<Token>> {
        let (tokens, _) = self.read_file(path, content)?;
        self.fill(&tokens, &mut ModuleContext::top(Folder::of(path), &mut Vec::new()))
    }

    /// Records that one file includes another. Fails if a file thereby includes itself, however indirectly.
    pub fn note_include(&mut self, includer: &Path, included: &Path) -> Result<()> {
        let (includer, identity) = (paths::canonical(includer)?, paths::canonical(included)?);
        let mut chain = std::iter::successors(Some(&includer), |file| self.includers.get(*file));
        if chain.any(|file| *file == identity) {
            return Err(fault!("{} includes itself", paths::shown(included))
                .help("remove the `include!` that closes the circle"));
        }
        self.includers.insert(identity, includer);
        Ok(())
    }

    /// Reads the files of any `mod name;` items that writing out macro expansions has added to the crate.
    pub fn read_new_modules(&mut self) -> Result<()> {
        let (root, folder) = (self.root.clone(), self.folders[&self.root.id].clone());
        let tokens = self.tidied(root.inner());
        self.root = root.with_inner(self.fill(&tokens, &mut ModuleContext::top(folder, &mut Vec::new()))?);
        Ok(())
    }

    fn fill(&mut self, tokens: &[Token], context: &mut ModuleContext<'_>) -> Result<Vec<Token>> {
        let mut filled = Vec::with_capacity(tokens.len());
        let (mut index, mut conditional_until) = (0, 0);
        while let Some(token) = tokens.get(index) {
            let item = if matches!(token.text, "#" | "pub" | "mod") { Item::parse(&tokens[index..]) } else { None };
            let outside = context.is_conditional;
            if let Some(item) = item.filter(|item| item.attribute("cfg").is_some()) {
                conditional_until = index + item.tokens.len();
            }
            context.is_conditional |= index < conditional_until;
            if let Some(item) = item.filter(|item| item.kind == ItemKind::Mod && item.name().is_some()) {
                filled.extend(self.fill_module(item, context)?);
                index += item.tokens.len();
            } else {
                // Inside a block of `foo.rs`, rustc does not look for module files in the folder `foo/`.
                let stem = context.folder.stem.take();
                filled.push(if tokens.contains_code(index) {
                    token.with_inner(self.fill(token.inner(), context)?)
                } else {
                    token.clone()
                });
                context.folder.stem = stem;
                index += 1;
            }
            context.is_conditional = outside;
        }
        Ok(filled)
    }

    fn fill_module(&mut self, item: Item<'_>, context: &mut ModuleContext<'_>) -> Result<Vec<Token>> {
        if let Some(alternatives) = split_on_conditional_path(item) {
            return self.fill(&alternatives, context);
        }
        let name = &item.tokens[item.anchor + 1];
        let path = item.attribute("path").and_then(Attribute::value).map(|path| context.folder.path.join(path));
        let mut braces = match item.body() {
            Some(body) => {
                let nested =
                    || Folder { path: path.unwrap_or_else(|| context.folder.nested().join(name.name())), stem: None };
                let folder = self.folders.get(&body.id).cloned().unwrap_or_else(nested);
                self.folders.insert(body.id, folder.clone());
                body.with_inner(self.fill(body.inner(), &mut context.inner(folder))?)
            }
            None => match find_file(name.name(), path, &context.folder) {
                Ok((file, folder)) => self.read_module(&file, context.inner(folder)),
                Err(_) if context.is_conditional => {
                    let complaint = format!("compile_error!(\"the file of module `{}` was not found\");", name.name());
                    Ok(Token::group("{", code(&complaint, name.at), name.at))
                }
                Err(error) => Err(error),
            }
            .map_err(|error| error.at(name.at.place()))?,
        };
        if item.body().is_none() && item.last().comments.is_some() {
            braces.comments_mut().inside.splice(..0, item.last().comments().after.iter().copied());
        }
        let is_off = |attribute: Attribute<'_>| {
            attribute.is_inner()
                && attribute.name() == "cfg"
                && matches!(attribute.arguments(), [any, none] if any.text == "any" && none.inner().is_empty())
        };
        if attribute::each(braces.inner()).any(is_off) {
            return Ok(Vec::new());
        }
        let attributes =
            item.attributes().filter(|attribute| attribute.name() != "path").flat_map(|attribute| attribute.0);
        Ok(attributes.chain(&item.tokens[item.start..=item.anchor + 1]).cloned().chain([braces]).collect())
    }
}

fn find_file(name: Name, path: Option<PathBuf>, folder: &Folder) -> Result<(PathBuf, Folder)> {
    let (flat, nested) = (folder.nested().join(format!("{name}.rs")), folder.nested().join(name).join("mod.rs"));
    let missing = |wanted: String| fault!("the file of module `{name}` was not found").help(format!("create {wanted}"));
    let with_folder = |file: PathBuf, stem| Ok((file.clone(), Folder { stem, ..Folder::of(&file) }));
    match (path, files::is_file(&flat), files::is_file(&nested)) {
        (Some(path), ..) if files::is_file(&path) => with_folder(path, None),
        (Some(path), ..) => Err(missing(paths::shown(&path))),
        (None, true, false) => with_folder(flat, Some(name)),
        (None, false, true) => with_folder(nested, None),
        (None, true, true) => Err(fault!("module `{name}` has two files").help(format!(
            "remove {} or {}",
            paths::shown(&flat),
            paths::shown(&nested)
        ))),
        (None, false, false) => Err(missing(format!("{} or {}", paths::shown(&flat), paths::shown(&nested)))),
    }
}

/// Splits `#[cfg_attr(unix, path = "..")] mod m;` into two conditional modules. Only the judge's compiler knows which
/// file is meant, so both are bundled.
fn split_on_conditional_path(item: Item<'_>) -> Option<Vec<Token>> {
    let sets_path = |attribute: &Attribute<'_>| {
        split_commas(attribute.arguments()).nth(1).is_some_and(|inner| inner.text(0) == "path")
    };
    let first = item
        .attributes()
        .find(|attribute| attribute.name() == "path" || attribute.name() == "cfg_attr" && sets_path(attribute))?;
    (first.name() == "cfg_attr").then(|| both_ways(item, first))
}
