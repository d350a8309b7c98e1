//! Rewrites constructs that the syntax tree cannot represent as plain calls that the library has models for. They are
//! the macros of crates left out of the bundle, `thread_local!`, and the `Input` scanner that this tool puts in a new
//! problem's `main.rs`.
//!
//! The result is only parsed and compiled for its types. It never runs, so it may call the empty functions of
//! `stubs.rs.txt`.

mod itertools;
mod proconio;
mod scanner;
mod thread_local;

use syn::spanned::Spanned;
use syn::visit::{self, Visit};

pub use scanner::{SCANNER, Scanner};

use super::edits::{Edited, SpanEdits};
use super::syntax::{span_of, visit_arguments};

/// The stub definitions that must be appended to the rewritten program for it to compile.
pub const STUBS: &str = include_str!("stubs.rs.txt");
const STUB: &str = "crate::__stub";

pub struct Desugared {
    pub text: String,
    pub has_scanner_model: bool,
    /// The result of each round of rewriting, which maps offsets back to the text before that round.
    rounds: Vec<Edited>,
}

impl Desugared {
    /// Maps an offset in the desugared text to the nearest offset in the bundle.
    pub fn origin(&self, offset: usize) -> usize {
        self.rounds.iter().rev().fold(offset, |offset, round| round.origin(offset))
    }
}

/// Rewrites the program in rounds. Each round rewrites the outermost macro calls, and leaves calls in their arguments
/// to the next.
pub fn desugar(text: &str, scanner: Scanner) -> Desugared {
    let mut desugared = Desugared { text: text.to_owned(), has_scanner_model: false, rounds: Vec::new() };
    while may_have_sugar(&desugared.text)
        && let Ok(file) = syn::parse_file(&desugared.text)
    {
        let mut rewriter = Desugarer { text: &desugared.text, edits: SpanEdits::default(), aliases: Vec::new() };
        UseRenames(&mut rewriter.aliases).visit_file(&file);
        if desugared.rounds.is_empty() && scanner == Scanner::Modelled {
            rewriter.scanner(&file);
            desugared.has_scanner_model = !rewriter.edits.is_empty();
        }
        rewriter.visit_file(&file);
        if rewriter.edits.is_empty() {
            break;
        }
        let edited = rewriter.edits.apply(&desugared.text, 0..desugared.text.len());
        desugared.text = edited.text.clone();
        desugared.rounds.push(edited);
    }
    desugared
}

/// Returns whether the text may contain anything to rewrite. Most programs do not, and this check saves parsing them
/// twice.
fn may_have_sugar(text: &str) -> bool {
    ["proconio", "itertools", "thread_local", "struct Input"].iter().any(|word| text.contains(word))
}

/// Collects each alias that a `use .. as` introduces, paired with the name that it stands for.
struct UseRenames<'a>(&'a mut Vec<(String, String)>);

impl Visit<'_> for UseRenames<'_> {
    fn visit_use_rename(&mut self, it: &syn::UseRename) {
        self.0.push((it.rename.to_string(), it.ident.to_string()));
    }
}

struct Desugarer<'t> {
    text: &'t str,
    edits: SpanEdits,
    aliases: Vec<(String, String)>,
}

impl Desugarer<'_> {
    fn source_of(&self, node: &impl Spanned) -> &str {
        &self.text[span_of(node)]
    }

    /// Returns a macro's name, looking through `use .. as` aliases. The user's own macros were already expanded, so the
    /// name alone tells which crate a macro is from.
    fn macro_name(&self, path: &syn::Path) -> String {
        let written = path.segments.last().map(|segment| segment.ident.to_string()).unwrap_or_default();
        let mut originals = self.aliases.iter().filter(|(alias, _)| *alias == written);
        let is_macro = |name: &str| proconio::MACROS.contains(&name) || itertools::MACROS.contains(&name);
        originals.find(|(_, original)| is_macro(original)).map_or(written.clone(), |(_, original)| original.clone())
    }

    /// Deletes the named attribute from the text, and returns whether the item had it.
    fn take_attribute(&mut self, attributes: &[syn::Attribute], name: &str) -> bool {
        let found = attributes.iter().find(|attribute| self.macro_name(attribute.path()) == name);
        found.inspect(|attribute| self.edits.replace(span_of(attribute), "")).is_some()
    }
}

impl Visit<'_> for Desugarer<'_> {
    fn visit_macro(&mut self, call: &syn::Macro) {
        let name = self.macro_name(&call.path);
        let rewritten = if proconio::MACROS.contains(&name.as_str()) {
            self.input(&name, call)
        } else if itertools::MACROS.contains(&name.as_str()) {
            self.iterators(&name, call)
        } else {
            return visit_arguments(call, |argument| self.visit_expr(argument));
        };
        // A macro call that fails to parse is left as it is. It is refused later if translation reaches it.
        drop(rewritten);
    }

    fn visit_item_macro(&mut self, item: &syn::ItemMacro) {
        if self.macro_name(&item.mac.path) == "thread_local" {
            drop(self.thread_local(&item.mac, span_of(item).end));
        }
    }

    fn visit_stmt_macro(&mut self, statement: &syn::StmtMacro) {
        if self.macro_name(&statement.mac.path) == "thread_local" {
            drop(self.thread_local(&statement.mac, span_of(statement).end));
        } else {
            self.visit_macro(&statement.mac);
        }
    }

    fn visit_item_fn(&mut self, function: &syn::ItemFn) {
        if self.take_attribute(&function.attrs, "fastout") {
            self.buffer_output(&function.block);
        } else {
            visit::visit_item_fn(self, function);
        }
    }

    fn visit_impl_item_fn(&mut self, function: &syn::ImplItemFn) {
        if self.take_attribute(&function.attrs, "fastout") {
            self.buffer_output(&function.block);
        } else {
            visit::visit_impl_item_fn(self, function);
        }
    }

    fn visit_item_struct(&mut self, record: &syn::ItemStruct) {
        if self.take_attribute(&record.attrs, "derive_readable") {
            self.derive_readable(record);
        }
    }
}
