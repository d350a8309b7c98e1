//! Reads the parts of an outer attribute, `#[..]`, or an inner one, `#![..]`, from its tokens.

use super::grammar;
use super::token::{Token, TokenSlice};
use crate::rust::context::Name;
use crate::text::WordSet;

/// The tokens of one attribute: the `#`, the `!` if it is an inner attribute, and the bracketed group.
#[derive(Clone, Copy)]
pub struct Attribute<'t>(pub &'t [Token]);

/// Iterates over the attributes at the start of `tokens`, both inner and outer.
pub fn each(mut tokens: &[Token]) -> impl Iterator<Item = Attribute<'_>> {
    std::iter::from_fn(move || {
        let attribute = Attribute::parse(tokens)?;
        tokens = &tokens[attribute.0.len()..];
        Some(attribute)
    })
}

impl<'t> Attribute<'t> {
    pub fn parse(tokens: &'t [Token]) -> Option<Self> {
        let brackets = 1 + usize::from(tokens.text(1) == "!");
        (tokens.text(0) == "#" && tokens.text(brackets) == "[").then(|| Self(&tokens[..=brackets]))
    }

    pub fn is_inner(self) -> bool {
        self.0.len() == 3
    }

    pub fn brackets(self) -> &'t Token {
        &self.0[self.0.len() - 1]
    }

    /// Returns the tokens inside the attribute's brackets, unwrapping `unsafe(..)` as in `#[unsafe(no_mangle)]`.
    pub fn content(self) -> &'t [Token] {
        match self.brackets().inner() {
            [keyword, wrapped] if keyword.text == "unsafe" => wrapped.inner(),
            content => content,
        }
    }

    /// Returns the first segment of the attribute's path, such as `rustfmt` for `#[rustfmt::skip]`.
    pub fn name(self) -> Name {
        self.content().text(0)
    }

    pub fn path(self) -> &'t [Token] {
        &self.content()[..grammar::simple_path(self.content()).unwrap_or(0)]
    }

    /// Returns the tokens in the parentheses after the attribute's path, such as `A, B` for `#[derive(A, B)]`.
    pub fn arguments(self) -> &'t [Token] {
        self.content().get(self.path().len()).map_or(&[], Token::inner)
    }

    /// Returns the string value of an attribute of the form `#[name = "string"]`.
    pub fn value(self) -> Option<String> {
        self.content().get(2)?.string_value()
    }

    /// Builds an attribute with `content` in its brackets, which is inner or outer as this one is.
    pub fn with_content(self, content: Vec<Token>) -> Vec<Token> {
        let mut tokens = self.0[..self.0.len() - 1].to_vec();
        tokens.push(self.brackets().with_inner(content));
        tokens
    }

    /// Whether the attribute is built into the compiler, and so is not an attribute macro.
    pub fn is_built_in(self) -> bool {
        static BUILT_IN: WordSet = WordSet::new(
            "allow automatically_derived bench cfg cfg_attr clippy cold collapse_debuginfo crate_name crate_type \
            debugger_visualizer default deny deprecated derive diagnostic doc expect export_name feature forbid \
            global_allocator ignore inline instruction_set link link_name link_ordinal link_section macro_export \
            macro_use must_use naked no_builtins no_implicit_prelude no_link no_main no_mangle no_std non_exhaustive \
            panic_handler path proc_macro proc_macro_attribute proc_macro_derive recursion_limit repr rust_analyzer \
            rustfmt should_panic target_feature test track_caller type_length_limit used warn windows_subsystem",
        );
        BUILT_IN.has(self.name())
    }
}
