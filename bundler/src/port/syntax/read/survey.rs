//! A first pass over the file, which collects the imports and the item names that code may use before their
//! declaration.

use syn::parse::ParseStream;
use syn::visit::Visit;

use super::units::{Glob, ScopeKind};
use super::{SyntaxReader, name_of, prefix_of, span_of, type_name};
use crate::port::syntax::{GlobImport, NamedImport};

/// Visits the arguments of a macro such as `vec!` or `println!`, which may contain items. It stops at the first
/// argument that is not an expression, such as the pattern of a `matches!`.
pub fn visit_arguments(call: &syn::Macro, mut visit: impl FnMut(&syn::Expr)) {
    let _ = call.parse_body_with(|input: ParseStream<'_>| -> syn::Result<()> {
        loop {
            visit(&input.parse()?);
            input.parse::<proc_macro2::Punct>()?;
        }
    });
}

impl SyntaxReader<'_> {
    pub(super) fn survey(&mut self, file: &syn::File) {
        self.units.open(0..usize::MAX, ScopeKind::Module);
        self.visit_file(file);
        for import in &self.program.imports {
            if import.alias != import.name {
                self.program.aliases.push((import.alias.clone(), import.name.clone()));
            }
        }
        for (alias, _) in &self.program.aliases {
            let meanings = self.program.meanings(alias);
            let is_unit = meanings.iter().any(|name| self.units.is_known(name));
            if meanings.iter().any(|name| self.program.constant_names.contains(*name)) {
                self.program.constant_names.insert(alias.clone());
            }
            if is_unit {
                self.units.names.insert(alias.clone());
            }
        }
    }

    fn imports(&mut self, it: &syn::ItemUse, tree: &syn::UseTree, path: &str) {
        let (name, alias) = match tree {
            syn::UseTree::Name(leaf) => (&leaf.ident, &leaf.ident),
            syn::UseTree::Rename(leaf) => (&leaf.ident, &leaf.rename),
            syn::UseTree::Path(step) => return self.imports(it, &step.tree, &format!("{path}{}::", step.ident)),
            syn::UseTree::Group(group) => {
                for tree in &group.items {
                    self.imports(it, tree, path);
                }
                return;
            }
            syn::UseTree::Glob(_) => {
                self.program
                    .globs
                    .push(GlobImport { path: path.to_owned(), scope: self.units.scope_around(span_of(it).start) });
                let is_standard = matches!(path.trim_start_matches(':').split(':').next(), Some("std" | "core"));
                return self.units.add_glob(if is_standard { Glob::Standard } else { Glob::Users }, span_of(it).start);
            }
        };
        self.units.bring_into_scope(name_of(alias), span_of(it).start);
        self.program.imports.push(NamedImport {
            prefix: prefix_of(&it.attrs, &it.vis),
            path: path.to_owned(),
            name: name_of(name),
            alias: name_of(alias),
            end: span_of(&it.semi_token).end,
        });
    }

    fn note_unit(&mut self, name: &syn::Ident) {
        self.units.names.insert(name_of(name));
        self.units.bring_into_scope(name_of(name), span_of(name).start);
    }

    fn note_constructor(&mut self, name: &syn::Ident, fields: &syn::Fields) {
        if let syn::Fields::Unnamed(_) = fields {
            self.constructors.insert(name_of(name));
        }
    }

    fn note_constant(&mut self, name: &syn::Ident) {
        self.program.constant_names.insert(name_of(name));
    }
}

impl Visit<'_> for SyntaxReader<'_> {
    fn visit_item(&mut self, item: &syn::Item) {
        match item {
            syn::Item::Const(it) => {
                self.note_constant(&it.ident);
                self.note_unit(&it.ident);
            }
            syn::Item::Static(it) => self.note_constant(&it.ident),
            syn::Item::Struct(it) if matches!(it.fields, syn::Fields::Unit) => self.note_unit(&it.ident),
            syn::Item::Struct(it) => self.note_constructor(&it.ident, &it.fields),
            syn::Item::Enum(it) => {
                for variant in &it.variants {
                    self.note_constructor(&variant.ident, &variant.fields);
                }
                let units = it.variants.iter().filter(|variant| variant.fields.is_empty());
                self.units.names.extend(units.map(|variant| name_of(&variant.ident)));
            }
            syn::Item::Type(it) => self.program.aliases.push((name_of(&it.ident), type_name(&it.ty))),
            syn::Item::Mod(it) => {
                self.program.modules.insert(name_of(&it.ident));
                self.units.open(span_of(item), ScopeKind::Module);
            }
            syn::Item::Use(it) => self.imports(it, &it.tree, if it.leading_colon.is_some() { "::" } else { "" }),
            _ => {}
        }
        syn::visit::visit_item(self, item);
    }

    fn visit_block(&mut self, block: &syn::Block) {
        if block.stmts.iter().any(|statement| matches!(statement, syn::Stmt::Item(_))) {
            self.units.open(block.brace_token.span.join().byte_range(), ScopeKind::Block);
        }
        syn::visit::visit_block(self, block);
    }

    fn visit_macro(&mut self, call: &syn::Macro) {
        visit_arguments(call, |argument| self.visit_expr(argument));
    }

    fn visit_signature(&mut self, signature: &syn::Signature) {
        self.functions.insert(name_of(&signature.ident));
    }

    fn visit_trait_item_fn(&mut self, it: &syn::TraitItemFn) {
        self.program.trait_methods.insert(name_of(&it.sig.ident));
        syn::visit::visit_trait_item_fn(self, it);
    }

    fn visit_impl_item_const(&mut self, it: &syn::ImplItemConst) {
        self.note_constant(&it.ident);
    }

    fn visit_trait_item_const(&mut self, it: &syn::TraitItemConst) {
        self.note_constant(&it.ident);
    }
}
