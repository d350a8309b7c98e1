//! Scans code for the names that it mentions, and for the items and macro calls nested in it.

use super::collect::Site;
use super::{CallPosition, Mention, MethodCall, ResolvedProgram};
use crate::rust::context::Name;
use crate::rust::syntax::attribute::Attribute;
use crate::rust::syntax::format_string::{self, Placeholder};
use crate::rust::syntax::grammar::{self, split_commas};
use crate::rust::syntax::item::{Item, ItemKind, is_item_keyword};
use crate::rust::syntax::token::{Token, TokenKind, TokenSlice};
use crate::rust::syntax::use_tree::SimplePath;

/// How many tokens to search backwards for the `where` that would make `name:` a trait bound.
const LONGEST_WHERE_CLAUSE: usize = 64;

impl ResolvedProgram<'_> {
    /// Scans an expression, a type or a pattern, in which items can occur only inside braces.
    pub(super) fn scan(&mut self, tokens: &[Token], site: Site) {
        self.scan_list(tokens, site, CallPosition::Expression);
    }

    pub(super) fn scan_statements(&mut self, tokens: &[Token], site: Site) {
        self.scan_list(tokens, site, CallPosition::Statement);
    }

    fn scan_list(&mut self, tokens: &[Token], outer: Site, position: CallPosition) {
        let mut site = outer;
        let (mut index, mut statement_start) = (0, 0);
        // In `a::<T>::b`, the segments after the turbofish are read with the path before it, and must not be read
        // again.
        let mut already_read = 0..0;
        while let Some(token) = tokens.get(index) {
            let rest = &tokens[index..];
            let item =
                if position == CallPosition::Statement && index == statement_start { Item::parse(rest) } else { None };
            let length = if let Some(item) = item {
                self.add_item(item, site, CallPosition::Statement);
                item.tokens.len()
            } else if let Some(attribute) = Attribute::parse(rest) {
                site.is_conditional |= attribute.name() == "cfg";
                self.scan_attribute(attribute, site);
                statement_start += if attribute.is_inner() { attribute.0.len() } else { 0 };
                attribute.0.len()
            } else if already_read.contains(&index) {
                1
            } else if token.is_segment() || token.text == "::" {
                self.scan_path(tokens, index, site, &mut already_read)
            } else {
                self.scan_other(tokens, index, site)
            };
            index += length;
            if item.is_some() || matches!(tokens.before(index), ";" | "{") {
                statement_start = index;
                site.is_conditional &= outer.is_conditional || tokens.before(index) != ";";
            }
        }
    }

    fn mention(&mut self, site: Site, mention: Mention) {
        self.nodes[site.parent].mentions.push(mention);
    }

    fn scan_attribute(&mut self, attribute: Attribute<'_>, site: Site) {
        let arguments = split_commas(attribute.arguments());
        match attribute.name() {
            "derive" => {
                for path in arguments {
                    self.mention(site, Mention::Macro(site.scope, SimplePath::of(path)));
                }
            }
            "cfg_attr" => {
                for inner in arguments.skip(1) {
                    self.scan_attribute(Attribute(&attribute.with_content(inner.to_vec())), site);
                }
            }
            "doc" if attribute.value().is_some() => {}
            _ if attribute.is_built_in() => self.scan(attribute.content().get(2..).unwrap_or_default(), site),
            _ => {
                self.mention(site, Mention::Macro(site.scope, SimplePath::of(attribute.path())));
                self.scan(&attribute.content()[attribute.path().len()..], Site { is_shapeless: true, ..site });
            }
        }
    }

    /// Records the path or macro call that starts at `index`, and returns how many tokens it consumed.
    fn scan_path(
        &mut self,
        tokens: &[Token],
        index: usize,
        site: Site,
        already_read: &mut std::ops::Range<usize>,
    ) -> usize {
        let (rest, scope) = (&tokens[index..], site.scope);
        let Some(length) = grammar::simple_path(rest) else { return 1 };
        let mut path = SimplePath::of(&rest[..length]);
        let has_macro_input =
            rest.text(length) == "!" && rest.get(length + 1).is_some_and(|input| input.kind == TokenKind::Group);
        if has_macro_input && rest[length - 1].is_name() {
            let item = Item { kind: ItemKind::MacroCall, tokens: &rest[..length + 2], start: 0, anchor: length };
            self.add_call(item, site, CallPosition::Expression);
            return length + 2;
        }
        let continues_type = path.global.is_some() && (matches!(tokens.before(index), ">" | ">>") || site.is_shapeless);
        if continues_type || site.is_shapeless {
            for segment in &path.segments {
                self.mention(site, Mention::Associated(scope, segment.name()));
            }
        }
        if let Some(generics) = rest.get(length + 1..).filter(|_| rest.text(length) == "::").and_then(grammar::angles) {
            let after = length + 1 + generics;
            if let Some(more) = grammar::simple_path(&rest[after..]).filter(|_| rest.text(after) == "::") {
                path.segments.extend(SimplePath::of(&rest[after..after + more]).segments);
                *already_read = index + after..index + after + more;
            }
        }
        // A lowercase name before `:` is a field or a new variable and refers to nothing, unless it is a constant
        // pattern or the type in `where t: Bound`.
        let is_label = rest.text(1) == ":"
            && !site.is_shapeless
            && !rest[0].name().starts_with(char::is_uppercase)
            && !may_be_constant_pattern(tokens, index)
            && !tokens[..index].iter().rev().take(LONGEST_WHERE_CLAUSE).any(|token| token.text == "where");
        match path.single() {
            Some(only) if only.is_name() && !is_label => self.mention(site, Mention::Name(scope, only.name())),
            Some(only) if !only.text.ends_with("crate") => {}
            // A lone segment after `>::` is an associated item, as in `<Vec<T>>::new`. A comparison such as
            // `a > ::krate::B` would have more segments.
            _ if continues_type && path.segments.len() == 1 => {}
            _ => self.mention(site, Mention::Path(scope, path)),
        }
        length
    }

    fn scan_other(&mut self, tokens: &[Token], index: usize, site: Site) -> usize {
        let (token, rest, scope) = (&tokens[index], &tokens[index..], site.scope);
        match token.text {
            "." if rest.get(1).is_some_and(Token::is_name) && !site.is_shapeless => {
                self.scan_method(tokens, index, site);
                return 2;
            }
            "pub" if grammar::visibility(rest) == 2 && rest[1].inner().text(0) != "in" => {
                if rest[1].inner().text(0) == "crate" {
                    self.mention(site, Mention::CrateVisibility(token.id, rest[1].clone()));
                }
                return 2;
            }
            "dyn" => {
                let bounds = &rest[1..grammar::ty(rest).unwrap_or(rest.len().min(LONGEST_WHERE_CLAUSE))];
                for path in SimplePath::all_in(bounds) {
                    self.mention(site, Mention::Object(scope, path));
                }
            }
            "{" => {
                let may_declare = token.inner().iter().any(|token| token.text == "!" || is_item_keyword(token.text));
                let scope = if may_declare { self.add_inner_scope(scope, site.parent, token) } else { scope };
                self.scan_statements(token.inner(), Site { scope, ..site });
            }
            _ if token.has_inner() => self.scan(token.inner(), site),
            _ if token.kind == TokenKind::Literal && site.expansion.is_some() => self.scan_literal(token, site),
            _ if token.kind == TokenKind::Punct => {
                if let Some(name) = operator_trait(token.text) {
                    self.mention(site, Mention::Implied(name));
                }
            }
            _ => {}
        }
        1
    }

    /// Records a method call, if the name after the dot at index `dot` is called and is not just a field.
    fn scan_method(&mut self, tokens: &[Token], dot: usize, site: Site) {
        let (name, after) = (tokens[dot + 1].name(), &tokens[dot + 2..]);
        let generics = if after.text(0) == "::" { grammar::angles(&after[1..]) } else { None };
        let Some(arguments) = after.get(generics.map_or(0, |length| length + 1)).filter(|next| next.text == "(") else {
            return;
        };
        let call = MethodCall {
            scope: site.scope,
            name,
            arguments: grammar::argument_count(arguments.inner()),
            own_fields: own_fields(&tokens[..dot]),
            generic: (generics.is_some() && after.text(3) != "::").then(|| after.text(2)),
        };
        self.mention(site, Mention::Method(call));
    }

    /// Records what a string literal in a macro's input or expansion would use as a format string, which any such
    /// string may be. For example, `"{N:WIDTH$x}"` uses two values and the trait `LowerHex`.
    fn scan_literal(&mut self, literal: &Token, site: Site) {
        if !literal.text.ends_with(['"', '#']) {
            return;
        }
        self.crates[site.parent.krate].literals_in_use.insert(literal.id);
        // An escape such as `\x7b` may stand for a brace, so strings with a backslash are decoded too.
        let Some(text) = literal.text.contains(['{', '\\']).then(|| literal.string_value()).flatten() else { return };
        for Placeholder { names, format_trait } in format_string::placeholders(&text) {
            for name in names {
                self.mention(site, Mention::Name(site.scope, self.graph.context.intern(name)));
            }
            if let Some(name) = format_trait {
                self.mention(site, Mention::Implied(name));
            }
        }
    }
}

/// Whether the name before a `:` may be a constant used as a pattern, as `zero` is in
/// `let zero: u8 = n else { return };` and `top` is in `let 0..=top: u8 = n;`.
fn may_be_constant_pattern(tokens: &[Token], index: usize) -> bool {
    let mut pattern = tokens[..index].iter().rev().take_while(|token| !matches!(token.text, "," | ";" | "="));
    let statement = || tokens[index..].windows(2).take_while(|pair| pair[1].text != ";");
    // Looks for the `else` of a `let .. else`, which may not follow a block. That of an `if` always does.
    let has_else = || statement().any(|pair| pair[1].text == "else" && pair[0].text != "{");
    matches!(tokens.before(index), "..=" | "..") || (pattern.any(|token| token.text == "let") && has_else())
}

/// Returns the fields of a method receiver that starts at `self`, such as `a` and `b` for `self.a.b`.
fn own_fields(before: &[Token]) -> Option<Vec<Name>> {
    let mut fields = Vec::new();
    let mut index = before.len().checked_sub(1)?;
    while before[index].is_name() && before.before(index) == "." {
        fields.insert(0, before[index].name());
        index = index.checked_sub(2)?;
    }
    (before[index].text == "self").then_some(fields)
}

/// Returns the trait behind an operator, for the tokens that are never anything but that operator. `&`, `*`, `|`, `!`,
/// `+` and `-` are left out, since they have other meanings and occur everywhere.
fn operator_trait(operator: &str) -> Option<Name> {
    Some(match operator {
        "/" => "Div",
        "%" => "Rem",
        "^" => "BitXor",
        "+=" => "AddAssign",
        "-=" => "SubAssign",
        "*=" => "MulAssign",
        "/=" => "DivAssign",
        "%=" => "RemAssign",
        "^=" => "BitXorAssign",
        "&=" => "BitAndAssign",
        "|=" => "BitOrAssign",
        "<<=" => "ShlAssign",
        ">>=" => "ShrAssign",
        _ => return None,
    })
}
