//! Finds the outline of an item: its attributes, its keyword, its name and its end.

use super::attribute::{self, Attribute};
use super::grammar;
use super::token::{Fragment, Token, TokenKind, TokenSlice};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ItemKind {
    Mod,
    Use,
    ExternCrate,
    ExternBlock,
    Fn,
    /// A struct or a union.
    Struct,
    Enum,
    Trait,
    Impl,
    Alias,
    /// A constant or a static.
    Const,
    MacroRules,
    MacroCall,
}

/// Whether `word` is a keyword that can introduce an item, such as `fn` or `struct`.
pub fn is_item_keyword(word: &str) -> bool {
    matches!(
        word,
        "fn" | "struct" | "enum" | "union" | "trait" | "impl" | "type" | "const" | "static" | "use" | "mod" | "extern"
    )
}

/// The tokens of one item, with the positions of its main parts.
#[derive(Clone, Copy)]
pub struct Item<'t> {
    pub kind: ItemKind,
    pub tokens: &'t [Token],
    /// The index of the item's first token after its attributes.
    pub start: usize,
    /// The index of the item's keyword, such as `fn`, or of the `!` of a macro call or definition.
    pub anchor: usize,
}

impl<'t> Item<'t> {
    /// Parses the item at the start of `tokens`. A macro call counts as an item only where it is a whole item or
    /// statement.
    pub fn parse(tokens: &'t [Token]) -> Option<Self> {
        let start = grammar::attributes(tokens);
        let mut anchor = start + grammar::visibility(&tokens[start..]);
        let kind = loop {
            let next = tokens.get(anchor + 1)?;
            let is_abi = matches!(next.kind, TokenKind::Literal | TokenKind::Opaque(Fragment::Literal));
            break match (tokens.text(anchor), next.text) {
                ("extern", "crate") => ItemKind::ExternCrate,
                ("extern", _) if tokens.text(anchor + 1 + usize::from(is_abi)) == "{" => ItemKind::ExternBlock,
                ("extern", _) => {
                    anchor += 1 + usize::from(is_abi);
                    continue;
                }
                ("const" | "async" | "unsafe" | "safe" | "default", "fn" | "async" | "unsafe" | "extern")
                | ("unsafe" | "safe", "impl" | "trait" | "mod" | "static") => {
                    anchor += 1;
                    continue;
                }
                ("const" | "static", _) if next.is_name() || matches!(next.text, "_" | "mut") => ItemKind::Const,
                ("fn", _) if next.is_name() => ItemKind::Fn,
                ("struct" | "union", _) if next.is_name() => ItemKind::Struct,
                ("mod", _) => ItemKind::Mod,
                ("use", _) => ItemKind::Use,
                ("enum", _) => ItemKind::Enum,
                ("trait", _) => ItemKind::Trait,
                ("impl", _) => ItemKind::Impl,
                ("type", _) => ItemKind::Alias,
                _ => return Self::parse_macro(tokens, start),
            };
        };
        let last = anchor + Self::end(&tokens[anchor..], kind)?;
        Some(Self { kind, tokens: &tokens[..=last], start, anchor })
    }

    /// Finds the index of the semicolon or the braced body that ends an item.
    fn end(tokens: &[Token], kind: ItemKind) -> Option<usize> {
        let can_have_body = !matches!(kind, ItemKind::Use | ItemKind::Const | ItemKind::Alias);
        let mut depth = 0;
        for (index, token) in tokens.iter().enumerate() {
            depth += grammar::angle_step(token);
            let is_block = token.text == "{" || token.kind == TokenKind::Opaque(Fragment::Block);
            let is_macro_input = matches!(&tokens[..index], [.., name, bang] if name.is_name() && bang.text == "!");
            let is_body = can_have_body && depth <= 0 && is_block && !is_macro_input;
            if is_body || token.text == ";" {
                return Some(index);
            }
        }
        None
    }

    fn parse_macro(tokens: &'t [Token], start: usize) -> Option<Self> {
        let anchor = start + grammar::simple_path(&tokens[start..])?;
        let defines = tokens.text(start) == "macro_rules" && tokens.get(anchor + 1)?.kind == TokenKind::Ident;
        let input = anchor + 1 + usize::from(defines);
        if tokens.text(anchor) != "!" || tokens.get(input)?.kind != TokenKind::Group {
            return None;
        }
        let last = match (tokens.text(input), tokens.text(input + 1)) {
            (_, ";") => input + 1,
            ("{", next) if !matches!(next, "." | "?" | ",") => input,
            (_, "") => input,
            _ => return None,
        };
        let kind = if defines { ItemKind::MacroRules } else { ItemKind::MacroCall };
        Some(Self { kind, tokens: &tokens[..=last], start, anchor })
    }

    /// Splits `tokens` into items, or returns `None` if they contain anything but items.
    pub fn parse_all(mut tokens: &'t [Token]) -> Option<Vec<Self>> {
        let mut items = Vec::new();
        while !tokens.is_empty() {
            let item = Self::parse(tokens)?;
            tokens = &tokens[item.tokens.len()..];
            items.push(item);
        }
        Some(items)
    }

    pub fn name(&self) -> Option<&'t Token> {
        let skipped = usize::from(matches!(self.tokens.text(self.anchor + 1), "mut" | "crate"));
        let is_named =
            !matches!(self.kind, ItemKind::Use | ItemKind::Impl | ItemKind::ExternBlock | ItemKind::MacroCall);
        self.tokens.get(self.anchor + 1 + skipped).filter(|token| is_named && token.kind == TokenKind::Ident)
    }

    pub fn attributes(&self) -> impl Iterator<Item = Attribute<'t>> + use<'t> {
        attribute::each(&self.tokens[..self.start])
    }

    pub fn attribute(&self, name: &str) -> Option<Attribute<'t>> {
        self.attributes().find(|attribute| attribute.name() == name)
    }

    /// Iterates over the item's outer attributes, and then the inner attributes at the top of its body.
    pub fn attributes_with_inner(&self) -> impl Iterator<Item = Attribute<'t>> + use<'t> {
        self.attributes().chain(attribute::each(self.last().inner()).filter(|attribute| attribute.is_inner()))
    }

    /// Whether the item has an attribute macro, whose output may use any part of the item.
    pub fn has_macro_attribute(&self) -> bool {
        self.attributes().any(|attribute| !attribute.is_built_in())
    }

    pub fn visibility(&self) -> &'t [Token] {
        let rest = &self.tokens[self.start..];
        &rest[..grammar::visibility(rest)]
    }

    pub fn last(&self) -> &'t Token {
        &self.tokens[self.tokens.len() - 1]
    }

    /// Returns the braced group that ends the item, if there is one.
    pub fn body(&self) -> Option<&'t Token> {
        Some(self.last()).filter(|last| last.text == "{")
    }

    /// Returns the item's generic parameters with their angle brackets, or an empty slice if it has none.
    pub fn generics(&self) -> &'t [Token] {
        let rest = self.header().get(usize::from(self.name().is_some())..).unwrap_or_default();
        &rest[..grammar::angles(rest).unwrap_or(0)]
    }

    /// Returns the tokens between the item's keyword and its body or semicolon.
    pub fn header(&self) -> &'t [Token] {
        self.tokens.get(self.anchor + 1..self.tokens.len() - 1).unwrap_or_default()
    }
}

/// The parts of `impl<generics> Trait for Type where ..`.
pub struct ImplHeader<'t> {
    pub generics: &'t [Token],
    pub trait_path: Option<&'t [Token]>,
    pub self_type: &'t [Token],
}

impl<'t> ImplHeader<'t> {
    pub fn parse(header: &'t [Token]) -> Self {
        let (generics, rest) = header.split_at(grammar::angles(header).unwrap_or(0));
        let rest = &rest[..rest.iter().position(|token| token.text == "where").unwrap_or(rest.len())];
        match grammar::type_path(rest).filter(|&end| rest.text(end) == "for") {
            Some(end) => Self { generics, trait_path: Some(&rest[..end]), self_type: &rest[end + 1..] },
            None => Self { generics, trait_path: None, self_type: rest },
        }
    }

    /// Returns the generic arguments of the implemented trait, such as the `<u8>` of `From<u8>`.
    pub fn trait_arguments(&self) -> &'t [Token] {
        let path = self.trait_path.unwrap_or_default();
        &path[grammar::simple_path(path).unwrap_or(0)..]
    }
}

/// Returns the names of the type, const and lifetime parameters that a `<..>` list declares.
pub fn generic_names(generics: &[Token]) -> Vec<&Token> {
    let mut depth = 0;
    let declared = generics.iter().enumerate().filter(|&(index, token)| {
        let opens = depth == 1 && matches!(generics.before(index), "<" | "," | "const" | "[");
        depth += grammar::angle_step(token);
        opens && (token.is_name() || token.kind == TokenKind::Lifetime)
    });
    declared.map(|(_, token)| token).collect()
}

/// Splits a list of parameters or fields at its commas, ignoring the commas inside `<..>`.
pub fn split_typed(tokens: &[Token]) -> impl Iterator<Item = &[Token]> {
    let mut depth = 0;
    let parts = tokens.split(move |token| {
        depth += grammar::angle_step(token);
        depth <= 0 && token.text == ","
    });
    parts.filter(|part| !part.is_empty())
}

/// The parts of a function's signature: `name<generics>(parameters) -> output where ..`.
pub struct FnHeader<'t> {
    pub generics: &'t [Token],
    pub parameters: &'t Token,
    pub output: &'t [Token],
}

impl<'t> FnHeader<'t> {
    pub fn parse(header: &'t [Token]) -> Option<Self> {
        let after_name = header.get(1..)?;
        let (generics, rest) = after_name.split_at(grammar::angles(after_name).unwrap_or(0));
        let (parameters, rest) = rest.split_first().filter(|(first, _)| first.text == "(")?;
        let end = rest.iter().position(|token| token.text == "where").unwrap_or(rest.len());
        Some(Self { generics, parameters, output: rest.get(1..end).unwrap_or_default() })
    }

    pub fn has_receiver(&self) -> bool {
        let first = split_typed(self.parameters.inner()).next().unwrap_or_default();
        first.iter().take_while(|token| token.text != ":").any(|token| token.text == "self")
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use syn::spanned::Spanned;

    use super::*;
    use crate::rust::syntax::lex::lexed;

    /// An item's kind, its name, and the line and column where it starts.
    type ItemSummary = (ItemKind, Option<String>, (usize, usize));

    fn by_syn(text: &str) -> Vec<ItemSummary> {
        let outline = |item: &syn::Item| {
            let (kind, name) = match item {
                syn::Item::Const(item) => (ItemKind::Const, Some(&item.ident)),
                syn::Item::Static(item) => (ItemKind::Const, Some(&item.ident)),
                syn::Item::Enum(item) => (ItemKind::Enum, Some(&item.ident)),
                syn::Item::ExternCrate(item) => (ItemKind::ExternCrate, Some(&item.ident)),
                syn::Item::Fn(item) => (ItemKind::Fn, Some(&item.sig.ident)),
                syn::Item::ForeignMod(_) => (ItemKind::ExternBlock, None),
                syn::Item::Impl(_) => (ItemKind::Impl, None),
                syn::Item::Macro(item) if item.ident.is_some() => (ItemKind::MacroRules, item.ident.as_ref()),
                syn::Item::Macro(_) => (ItemKind::MacroCall, None),
                syn::Item::Mod(item) => (ItemKind::Mod, Some(&item.ident)),
                syn::Item::Struct(item) => (ItemKind::Struct, Some(&item.ident)),
                syn::Item::Union(item) => (ItemKind::Struct, Some(&item.ident)),
                syn::Item::Trait(item) => (ItemKind::Trait, Some(&item.ident)),
                syn::Item::Type(item) => (ItemKind::Alias, Some(&item.ident)),
                syn::Item::Use(_) => (ItemKind::Use, None),
                other => panic!("syn does not know {other:?}"),
            };
            (kind, name.map(ToString::to_string), (item.span().start().line, item.span().start().column))
        };
        syn::parse_file(text).unwrap().items.iter().map(outline).collect()
    }

    fn by_us(text: &str) -> Vec<ItemSummary> {
        let tokens = lexed(text);
        let items = Item::parse_all(&tokens[grammar::inner_attributes(&tokens)..]).unwrap();
        let outline = |item: &Item<'_>| {
            let start = item.tokens[0].at;
            (item.kind, item.name().map(|name| name.text.to_owned()), (start.line as usize, start.column as usize))
        };
        items.iter().map(outline).collect()
    }

    fn item() -> impl Strategy<Value = String> {
        const ATTRIBUTES: &[&str] = &["", "#[a]", "#[a = b { c }] #[d(;)]"];
        const VISIBILITIES: &[&str] = &["", "pub", "pub(crate)", "pub(in crate::a)"];
        const GENERICS: &[&str] = &[
            "",
            "<T>",
            "<'a, T: A<B<C>>>",
            "<const N: usize = { 1 }>",
            "<T: Fn(u8) -> A<{ 1 < 2 }>>",
            "<T: A<B = <C>::D>>",
        ];
        const TYPES: &[&str] = &[
            "u8",
            "A<{ 1 }>",
            "[u8; 1]",
            "fn() -> A<B<C>>",
            "<<A>::B>::C",
            "m! { a }",
            "impl A<B = C>",
            "&'a dyn A<-1>",
        ];
        const SHAPES: &[&str] = &[
            "VIS fn f GEN() -> TYPE {}",
            "VIS const unsafe extern \"C\" fn r#fn GEN() where TYPE: A {}",
            "VIS async fn union GEN() {}",
            "VIS struct S GEN;",
            "VIS struct S GEN(TYPE) where TYPE: A;",
            "VIS struct S GEN where TYPE: A {}",
            "VIS union U GEN { a: TYPE }",
            "VIS enum E GEN { A }",
            "VIS unsafe trait T GEN: A<TYPE> {}",
            "impl GEN A for TYPE {}",
            "unsafe impl GEN A<TYPE> for B where TYPE: A {}",
            "VIS type A GEN = TYPE;",
            "VIS const C: TYPE = if a < b { c } else { d };",
            "const _: TYPE = { 1 };",
            "VIS static mut S: TYPE = A { b };",
            "VIS mod m;",
            "VIS mod m {}",
            "VIS use a::{b, c};",
            "VIS use {a, b};",
            "VIS extern crate a as b;",
            "extern {}",
            "unsafe extern \"C\" {}",
            "macro_rules! m {}",
            "macro_rules! m ();",
            "a::m! {}",
            "m![];",
            "union!();",
        ];
        let pick = |list: &'static [&'static str]| prop::sample::select(list);
        (pick(ATTRIBUTES), pick(SHAPES), pick(VISIBILITIES), pick(GENERICS), pick(TYPES)).prop_map(
            |(attributes, shape, visibility, generics, ty)| {
                format!(
                    "{attributes} {}\n",
                    shape.replace("VIS", visibility).replace("GEN", generics).replace("TYPE", ty)
                )
            },
        )
    }

    proptest! {
        #![proptest_config(crate::seeded_cases())]

        #[test]
        fn items_are_split_where_syn_splits_them(items in prop::collection::vec(item(), 1..4)) {
            prop_assert_eq!(by_us(&items.concat()), by_syn(&items.concat()));
        }
    }

    #[test]
    fn items_of_real_files_are_split_where_syn_splits_them() {
        for text in [
            include_str!("item.rs"),
            include_str!("token.rs"),
            include_str!("../context.rs"),
            include_str!("../../diagnostic/mod.rs"),
        ] {
            assert_eq!(by_us(text), by_syn(text));
        }
    }
}
