//! Indexes the definitions in each crate's LLVM IR, without parsing their bodies.

use std::path::{Path, PathBuf};

use memchr::memmem::Finder;
use rustc_hash::{FxHashMap, FxHashSet};

use super::{NotUnderstood, symbol, words};

/// The LLVM IR of one crate, indexed by name.
pub struct Module<'t> {
    definitions: FxHashMap<&'t str, LlvmDefinition<'t>>,
    pub(super) types: FxHashMap<&'t str, &'t str>,
    pub(super) attributes: FxHashMap<&'t str, &'t str>,
    /// The text of each metadata node, indexed by its number.
    pub(super) metadata: Vec<&'t str>,
    pub(super) assembly: Vec<&'t str>,
    /// The symbols that the module exports to the linker, such as `main` and `#[no_mangle]` items, in the order of the
    /// text.
    roots: Vec<&'t str>,
    pub(super) sharing: Sharing,
}

/// Whether a crate belongs to one of the compared programs, or both link with the same build of it.
#[derive(Clone, Copy, PartialEq)]
pub enum Sharing {
    Own,
    Shared,
}

#[derive(Clone, Copy)]
pub enum LlvmDefinition<'t> {
    /// A function's text, from `define` to its last instruction.
    Function(&'t str),
    /// The text after the `=` of a static or a constant.
    Data(&'t str),
}

impl<'t> Module<'t> {
    pub fn read(text: &'t str, sharing: Sharing) -> Result<Self, NotUnderstood> {
        let (definitions, types, attributes, metadata, assembly, roots) = Default::default();
        let mut module = Self { definitions, types, attributes, metadata, assembly, roots, sharing };
        let (line_end, function_end) = (Finder::new("\n"), Finder::new("\n}\n"));
        let mut rest = text;
        while !rest.is_empty() {
            let end = if rest.starts_with("define ") { &function_end } else { &line_end };
            let length = end.find(rest.as_bytes()).ok_or_else(|| NotUnderstood("the IR ends early".into()))?;
            let entry = &rest[..length];
            if module.add(entry).is_none() {
                return Err(NotUnderstood(format!("this line of the IR is not understood: {entry:.80}")));
            }
            rest = &rest[length + end.needle().len()..];
        }
        Ok(module)
    }

    fn add(&mut self, entry: &'t str) -> Option<()> {
        let mut line = words::split(entry);
        let Some(first) = line.next() else { return Some(()) };
        let value = || entry[first.len()..].strip_prefix(" = ");
        match (first, first.as_bytes()[0]) {
            ("define", _) => self.define(line.find(|word| word.starts_with('@'))?, LlvmDefinition::Function(entry)),
            ("attributes", _) => drop(self.attributes.insert(line.next()?, entry)),
            ("module", _) => self.assembly.push(entry),
            ("declare" | "source_filename" | "target", _) | (_, b'$') => {}
            (_, b'@') if value()?.starts_with("external ") || value()?.starts_with("extern_weak ") => {}
            (_, b'@') => self.define(first, LlvmDefinition::Data(value()?)),
            (_, b'%') => drop(self.types.insert(first, value()?)),
            (_, b'!') => {
                if let Some(number) = words::metadata_number(first) {
                    self.metadata.resize(self.metadata.len().max(number + 1), "");
                    self.metadata[number] = value()?;
                }
            }
            _ => return None,
        }
        Some(())
    }

    fn define(&mut self, name: &'t str, definition: LlvmDefinition<'t>) {
        if !definition.is_local() && symbol::is_for_linker(name) {
            self.roots.push(name);
        }
        self.definitions.insert(name, definition);
    }

    /// Returns whether the module has anything that takes effect without being called from Rust, such as global
    /// assembly or a `#[no_mangle]` item.
    pub fn has_roots(&self) -> bool {
        !self.assembly.is_empty() || self.roots().next().is_some()
    }

    /// Returns the symbols that the module exports to the linker or marks `#[used]`.
    fn roots(&self) -> impl Iterator<Item = &'t str> {
        let listed = |name: &'t str| match self.definitions[name] {
            LlvmDefinition::Data(list) if name.starts_with("@llvm.") => {
                words::split(list).filter(|word| word.starts_with('@')).collect()
            }
            _ => vec![name],
        };
        self.roots.iter().copied().flat_map(listed).filter(|name| !symbol::is_rustcs_bookkeeping(name))
    }
}

impl LlvmDefinition<'_> {
    fn is_local(self) -> bool {
        let (Self::Function(text) | Self::Data(text)) = self;
        words::split(text).take(2).any(|word| matches!(word, "private" | "internal"))
    }
}

/// The LLVM IR of a whole program: the binary's module first, and then those of its libraries.
pub struct Image<'t> {
    /// The name of the binary crate.
    pub(super) name: String,
    pub(super) modules: Vec<Module<'t>>,
    /// The source files of the program's own crates. Any other code is from the standard library or from the judge's
    /// crates.
    pub(super) sources: FxHashSet<PathBuf>,
    /// The folder that relative file names in the debug information start from.
    pub(super) folder: PathBuf,
}

/// A function, a static or a constant of an [`Image`].
#[derive(Clone, Copy)]
pub struct Symbol<'t> {
    pub name: &'t str,
    /// The index of the module that defines the symbol, or else of the one that mentions it.
    pub module: usize,
    /// The symbol's definition, or `None` if it is in a precompiled library such as `std`.
    pub definition: Option<LlvmDefinition<'t>>,
}

/// Identifies a symbol by the index of its module and its name there.
pub type Identity<'t> = (usize, &'t str);

impl<'t> Symbol<'t> {
    pub fn key(self) -> Identity<'t> {
        (self.module, self.name)
    }
}

impl<'t> Image<'t> {
    pub fn new(
        name: &str,
        modules: Vec<Module<'t>>,
        folder: &Path,
        sources: impl IntoIterator<Item = PathBuf>,
    ) -> Self {
        Self { name: name.to_owned(), modules, sources: sources.into_iter().collect(), folder: folder.to_owned() }
    }

    /// Resolves a symbol's name as the module sees it: to its own definition, or else to one that another module
    /// exports.
    pub(super) fn resolve(&self, module: usize, name: &'t str) -> Symbol<'t> {
        let defined_in = |index: usize| {
            let definition = *self.modules[index].definitions.get(name)?;
            (index == module || !definition.is_local()).then_some(Symbol {
                name,
                module: index,
                definition: Some(definition),
            })
        };
        let found = defined_in(module).or_else(|| (0..self.modules.len()).find_map(defined_in));
        found.unwrap_or(Symbol { name, module, definition: None })
    }

    /// Returns the symbols that the program's own crates export to the linker or mark `#[used]`. `main` is among them.
    pub(super) fn roots(&self) -> Vec<Symbol<'t>> {
        let own = self.modules.iter().enumerate().filter(|(_, module)| module.sharing == Sharing::Own);
        own.flat_map(|(index, module)| module.roots().map(move |name| self.resolve(index, name))).collect()
    }

    /// Returns the other symbols that a symbol's definition mentions.
    pub(super) fn mentioned_by(&self, symbol: Symbol<'t>) -> Vec<Symbol<'t>> {
        let Some(LlvmDefinition::Function(text) | LlvmDefinition::Data(text)) = symbol.definition else {
            return Vec::new();
        };
        let names = text.lines().flat_map(words::split).filter(|word| word.starts_with('@') && *word != symbol.name);
        names.map(|name| self.resolve(symbol.module, name)).collect()
    }

    pub(super) fn defined_names(&self) -> impl Iterator<Item = &'t str> {
        self.modules.iter().flat_map(|module| module.definitions.keys().copied())
    }
}
