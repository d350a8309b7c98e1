//! A first pass, which learns the imports and the names that code may use before they are declared.

use syn::visit::Visit;

use super::{Reader, last_name, name_of, span_of, text_of};
use crate::port::refusal::Refusal;
use crate::port::syntax::Import;

impl Reader<'_> {
    pub(super) fn survey(&mut self, file: &syn::File) {
        self.unit_names.extend(["None", "Less", "Equal", "Greater", "Unbounded", "MIN", "MAX"].map(String::from));
        self.visit_file(file);
        for import in &self.program.imports {
            if import.alias != import.name {
                self.program.renames.insert(import.alias.clone(), import.name.clone());
            }
            if self.program.constant_names.contains(&import.name) {
                self.program.constant_names.insert(import.alias.clone());
            }
            if self.unit_names.contains(&import.name) {
                self.unit_names.insert(import.alias.clone());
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
            syn::UseTree::Glob(_) => return,
        };
        self.program.imports.push(Import {
            visibility: text_of(&it.vis),
            path: path.to_owned(),
            name: name_of(name),
            alias: name_of(alias),
            end: span_of(&it.semi_token).end,
        });
    }

    fn note_constant(&mut self, name: &syn::Ident) {
        self.program.constant_names.insert(name_of(name));
    }
}

impl Visit<'_> for Reader<'_> {
    fn visit_item(&mut self, item: &syn::Item) {
        match item {
            syn::Item::Const(it) => {
                self.note_constant(&it.ident);
                self.unit_names.insert(name_of(&it.ident));
            }
            syn::Item::Static(it) => self.note_constant(&it.ident),
            syn::Item::Struct(it) if matches!(it.fields, syn::Fields::Unit) => {
                self.unit_names.extend([name_of(&it.ident)])
            }
            syn::Item::Enum(it) => {
                let units = it.variants.iter().filter(|variant| variant.fields.is_empty());
                self.unit_names.extend(units.map(|variant| name_of(&variant.ident)));
            }
            syn::Item::Macro(it) if last_name(&it.mac.path) == "thread_local" => {
                let refusal = Refusal::new("`thread_local!`", "pass the value as an argument, or use a `static mut`");
                self.refusal = Some(refusal.at(span_of(&it.mac).start));
            }
            syn::Item::Use(it) => self.imports(it, &it.tree, if it.leading_colon.is_some() { "::" } else { "" }),
            _ => {}
        }
        syn::visit::visit_item(self, item);
    }

    fn visit_impl_item_const(&mut self, it: &syn::ImplItemConst) {
        self.note_constant(&it.ident);
    }

    fn visit_trait_item_const(&mut self, it: &syn::TraitItemConst) {
        self.note_constant(&it.ident);
    }
}
