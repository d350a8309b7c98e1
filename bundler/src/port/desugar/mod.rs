//! Rewrites what the reader has no syntax for, as calls that the library has models of: the macros of the crates that
//! were left out of the bundle, `thread_local!`, and the scanner of our own opening file.
//!
//! The result is only read and probed. It never runs, so it may call the empty functions of `stubs.rs.txt`.

mod itertools;
mod proconio;
mod scanner;
mod thread_local;

use syn::spanned::Spanned;
use syn::visit::{self, Visit};

pub use scanner::{SCANNER, Scanner};

use super::edits::{Edited, Edits};
use super::syntax::{Span, visit_arguments};

/// What the rewritten program needs beside it to compile.
pub const STUBS: &str = include_str!("stubs.rs.txt");
const STUB: &str = "crate::__stub";

pub struct Desugared {
    pub text: String,
    pub has_scanner_model: bool,
    /// Each round's way back to the text before it.
    rounds: Vec<Edited>,
}

impl Desugared {
    /// The offset in the bundle that is nearest to one here.
    pub fn origin(&self, offset: usize) -> usize {
        self.rounds.iter().rev().fold(offset, |offset, round| round.origin(offset))
    }
}

/// A round rewrites the outermost calls, and leaves any in their arguments to the next.
pub fn desugar(text: &str, scanner: Scanner) -> Desugared {
    let mut desugared = Desugared { text: text.to_owned(), has_scanner_model: false, rounds: Vec::new() };
    while may_have_sugar(&desugared.text)
        && let Ok(file) = syn::parse_file(&desugared.text)
    {
        let mut rewriter = Rewriter { text: &desugared.text, edits: Edits::default(), aliases: Vec::new() };
        Aliases(&mut rewriter.aliases).visit_file(&file);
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

/// Most programs have none, and are spared a second parsing.
fn may_have_sugar(text: &str) -> bool {
    ["proconio", "itertools", "thread_local", "struct Input"].iter().any(|word| text.contains(word))
}

fn span_of(node: &impl Spanned) -> Span {
    node.span().byte_range()
}

/// Each name that a `use .. as` gives, with the one that it stands for.
struct Aliases<'a>(&'a mut Vec<(String, String)>);

impl Visit<'_> for Aliases<'_> {
    fn visit_use_rename(&mut self, it: &syn::UseRename) {
        self.0.push((it.rename.to_string(), it.ident.to_string()));
    }
}

struct Rewriter<'t> {
    text: &'t str,
    edits: Edits,
    aliases: Vec<(String, String)>,
}

impl Rewriter<'_> {
    fn source_of(&self, node: &impl Spanned) -> &str {
        &self.text[span_of(node)]
    }

    /// The user's own macros were written out, so the name of any other tells whose it is.
    fn macro_name(&self, path: &syn::Path) -> String {
        let written = path.segments.last().map(|segment| segment.ident.to_string()).unwrap_or_default();
        let mut originals = self.aliases.iter().filter(|(alias, _)| *alias == written);
        let is_macro = |name: &str| proconio::MACROS.contains(&name) || itertools::MACROS.contains(&name);
        originals.find(|(_, original)| is_macro(original)).map_or(written.clone(), |(_, original)| original.clone())
    }

    /// Returns whether the item has that attribute, and takes it away.
    fn take_attribute(&mut self, attributes: &[syn::Attribute], name: &str) -> bool {
        let found = attributes.iter().find(|attribute| self.macro_name(attribute.path()) == name);
        found.inspect(|attribute| self.edits.replace(span_of(attribute), "")).is_some()
    }
}

impl Visit<'_> for Rewriter<'_> {
    fn visit_macro(&mut self, call: &syn::Macro) {
        let name = self.macro_name(&call.path);
        let rewritten = if proconio::MACROS.contains(&name.as_str()) {
            self.input(&name, call)
        } else if itertools::MACROS.contains(&name.as_str()) {
            self.iterators(&name, call)
        } else {
            return visit_arguments(call, |argument| self.visit_expr(argument));
        };
        // A call that is not understood stays, and the reader refuses it if it is reached.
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
