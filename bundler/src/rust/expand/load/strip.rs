//! Drops the attributes that a submission has no use for: documentation and lint settings.

use crate::rust::syntax::attribute::Attribute;
use crate::rust::syntax::edit::without_empty_repetitions;
use crate::rust::syntax::grammar::split_commas;
use crate::rust::syntax::item::Item;
use crate::rust::syntax::standard_macros;
use crate::rust::syntax::token::{Token, TokenSlice};
use crate::text::WordSet;

/// The lints that are errors by default. An `allow` of one of them has to stay, or the code would not compile.
static DENIED_BY_DEFAULT: WordSet = WordSet::new(
    "ambiguous_associated_items ambiguous_glob_imports arithmetic_overflow \
    bindings_with_variant_name coherence_leak_check conflicting_repr_hints dangerous_implicit_autorefs \
    dependency_on_unit_never_type_fallback enum_intrinsics_non_enums explicit_builtin_cfgs_in_flags \
    ill_formed_attribute_input incomplete_include invalid_atomic_ordering invalid_from_utf8_unchecked \
    invalid_null_arguments invalid_reference_casting invalid_type_param_default let_underscore_lock \
    long_running_const_eval mutable_transmutes named_asm_labels never_type_fallback_flowing_into_unsafe \
    no_mangle_const_items out_of_scope_macro_calls overflowing_literals patterns_in_fns_without_body \
    pub_use_of_private_extern_crate semicolon_in_expressions_from_macros static_mut_refs \
    text_direction_codepoint_in_comment text_direction_codepoint_in_literal unconditional_panic \
    undropped_manually_drops useless_deprecated",
);

fn may_be_procedural(attribute: Attribute<'_>) -> bool {
    let is_standard = |path: &[Token]| standard_macros::derived_method(path.text(path.len() - 1)).is_some();
    match attribute.name() {
        "derive" => !split_commas(attribute.arguments()).all(is_standard),
        name => name != "$" && !attribute.is_built_in(),
    }
}

/// Removes a trailing comma from a derive list, such as the one left in `derive(A,)` after `B` was removed.
fn without_last_comma(attribute: Attribute<'_>) -> Option<Vec<Token>> {
    let [name, list] = attribute.content() else { return None };
    let (last, rest) = list.inner().split_last().filter(|_| name.text == "derive")?;
    (last.text == ",").then(|| attribute.with_content(vec![name.clone(), list.with_inner(rest.to_vec())]))
}

#[derive(Clone, Copy)]
pub struct Strip {
    pub docs: bool,
    /// Whether `allow` attributes and hints such as `must_use` are dropped too. They are kept only in the solution.
    /// `deny` is dropped from every crate, since the solution's would apply to the libraries once they are its modules.
    pub all_lints: bool,
}

impl Strip {
    pub fn apply(self, tokens: &[Token]) -> Vec<Token> {
        let mut kept: Vec<Token> = Vec::with_capacity(tokens.len());
        let mut index = 0;
        while let Some(token) = tokens.get(index) {
            // A procedural macro may read the doc comments of its item, so such an item is left unchanged.
            let item = if token.text == "#" && self.docs { Item::parse(&tokens[index..]) } else { None };
            if let Some(item) = item.filter(|item| item.attributes().any(may_be_procedural)) {
                kept.extend_from_slice(item.tokens);
                index += item.tokens.len();
                continue;
            }
            if let Some(attribute) = Attribute::parse(&tokens[index..]) {
                if let Some(tidier) = without_last_comma(attribute) {
                    kept.extend(tidier);
                } else if !self.drops(attribute.content()) {
                    kept.extend_from_slice(attribute.0);
                }
                index += attribute.0.len();
                continue;
            }
            kept.push(if tokens.is_macro_rules(index) {
                token.map_transcribers(|transcriber| transcriber.with_inner(self.apply(transcriber.inner())))
            } else if tokens.contains_code(index) {
                token.with_inner(self.apply(token.inner()))
            } else {
                token.clone()
            });
            index += 1;
        }
        without_empty_repetitions(kept)
    }

    pub fn drops(self, content: &[Token]) -> bool {
        let arguments = content.get(1).map_or(&[][..], Token::inner);
        match content.text(0) {
            "doc" => self.docs,
            "cfg" => {
                matches!(arguments, [all, none] if all.text == "all" && none.text == "(" && none.inner().is_empty())
            }
            "derive" => content.len() == 2 && arguments.is_empty() && content[1].text == "(",
            "deny" | "forbid" | "warn" | "rustfmt" | "clippy" => true,
            "allow" | "expect" => {
                let is_needed = |lint: &Token| lint.text == "$" || DENIED_BY_DEFAULT.has(lint.text);
                self.all_lints && !arguments.iter().any(is_needed)
            }
            "must_use" | "deprecated" | "diagnostic" | "automatically_derived" => self.all_lints,
            "cfg_attr" => {
                arguments.iter().any(|token| token.text == ",")
                    && split_commas(arguments).skip(1).all(|inner| self.drops(inner))
            }
            _ => false,
        }
    }
}
