//! Finds the `cfg` attributes that the bundler left for the judge's compiler to decide. The type probes show whether an
//! item was compiled, but not whether a statement, a field or a variant was, so a `cfg` on one of those is refused.

use rustc_hash::FxHashSet;
use syn::visit::{self, Visit};

use super::span_of;
use super::survey::visit_arguments;
use crate::port::refusal::Refusal;

/// The start offsets of the statements and items that have a `cfg` attribute.
#[derive(Default)]
pub struct CfgOffsets(FxHashSet<usize>);

struct Finder<'t> {
    text: &'t str,
    conditions: CfgOffsets,
    /// The start offset of the most recently visited statement or item.
    start: usize,
    /// The end offset of the last leading attribute seen on the current statement or item.
    attributes_end: usize,
    misplaced: Option<usize>,
}

impl CfgOffsets {
    pub fn find(text: &str, file: &syn::File) -> Result<Self, Refusal> {
        let mut finder = Finder { text, conditions: Self::default(), start: 0, attributes_end: 0, misplaced: None };
        if text.contains("cfg") {
            finder.visit_file(file);
        }
        let Some(offset) = finder.misplaced else { return Ok(finder.conditions) };
        let what = "a `cfg` that is left to the judge, on a part of an item or of an expression";
        Err(Refusal::new(what, "use `if cfg!(..)`, or put it on the whole item").at(offset))
    }

    pub fn contains(&self, offset: usize) -> bool {
        self.0.contains(&offset)
    }
}

impl Finder<'_> {
    fn begin(&mut self, node: &impl syn::spanned::Spanned) {
        self.start = span_of(node).start;
        self.attributes_end = self.start;
    }
}

impl Visit<'_> for Finder<'_> {
    fn visit_item(&mut self, item: &syn::Item) {
        self.begin(item);
        visit::visit_item(self, item);
    }

    fn visit_impl_item(&mut self, item: &syn::ImplItem) {
        self.begin(item);
        visit::visit_impl_item(self, item);
    }

    fn visit_trait_item(&mut self, item: &syn::TraitItem) {
        self.begin(item);
        visit::visit_trait_item(self, item);
    }

    fn visit_stmt(&mut self, statement: &syn::Stmt) {
        self.begin(statement);
        visit::visit_stmt(self, statement);
    }

    fn visit_macro(&mut self, call: &syn::Macro) {
        visit_arguments(call, |argument| self.visit_expr(argument));
    }

    fn visit_attribute(&mut self, attribute: &syn::Attribute) {
        let span = span_of(attribute);
        let is_blank = |gap: &str| gap.parse().is_ok_and(|tokens: proc_macro2::TokenStream| tokens.is_empty());
        let is_leading = self.text.get(self.attributes_end..span.start).is_some_and(is_blank);
        if is_leading {
            self.attributes_end = span.end;
        }
        if !attribute.path().is_ident("cfg") || matches!(attribute.style, syn::AttrStyle::Inner(_)) {
            return;
        }
        if is_leading {
            self.conditions.0.insert(self.start);
        } else {
            self.misplaced.get_or_insert(span.start);
        }
    }
}
