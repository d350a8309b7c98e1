//! Converts syn's functions, constants and type definitions. Modules, impls and traits are flattened to their members.

use quote::ToTokens;
use syn::punctuated::Punctuated;

use super::expressions::refused;
use super::units::Refutability;
use super::{FunctionScope, Meaning, SyntaxReader, last_name, name_of, prefix_of, span_of, text_of, type_name};
use crate::port::syntax::{
    Binding, BodyKind, ByteSpan, ConstantDeclaration, Expr, ExprKind, Field, FnParam, Function, Generic, ItemOwner,
    Pattern, PatternKind, Record, RecordGenerics, Statement, Variant,
};

/// The context that an impl or a trait gives to each of its members.
#[derive(Default)]
struct Surroundings<'s> {
    owner: Option<ItemOwner>,
    generics: Option<&'s syn::Generics>,
}

fn declaration(item: &impl ToTokens, name: &syn::Ident, prefix: String, ty: &syn::Type) -> ConstantDeclaration {
    ConstantDeclaration { name: name_of(name), prefix, ty: text_of(ty), end: span_of(item).end }
}

fn bounds_of(generics: &syn::Generics) -> Vec<(String, String)> {
    let mut bounded: Vec<_> = generics.type_params().map(|param| (param.ident.to_string(), &param.bounds)).collect();
    for predicate in generics.where_clause.iter().flat_map(|clause| &clause.predicates) {
        if let syn::WherePredicate::Type(predicate) = predicate {
            bounded.push((text_of(&predicate.bounded_ty), &predicate.bounds));
        }
    }
    bounded.iter().flat_map(|(ty, bounds)| bounds.iter().map(|bound| (ty.clone(), text_of(bound)))).collect()
}

/// Returns whether a parameter is bounded by `FnOnce + Copy`. Each call of such a closure starts from a fresh copy of
/// its state. The type probes cannot tell it from an `FnMut`, which keeps its state, so the function is refused.
fn copies_closure_to_call(signature: &syn::Signature, bounds: &[(String, String)]) -> bool {
    let mut bounds = bounds.to_vec();
    for input in &signature.inputs {
        if let syn::FnArg::Typed(typed) = input
            && let syn::Type::ImplTrait(ty) = &*typed.ty
        {
            bounds.extend(ty.bounds.iter().map(|bound| (text_of(ty), text_of(bound))));
        }
    }
    let mut once = bounds.iter().filter(|(_, bound)| bound.starts_with("FnOnce"));
    once.any(|(ty, _)| bounds.contains(&(ty.clone(), "Copy".into())))
}

impl SyntaxReader<'_> {
    pub(super) fn item(&mut self, item: &syn::Item) {
        let outer = std::mem::take(&mut self.frame);
        let free = Surroundings::default();
        match item {
            syn::Item::Fn(function) => self.function(&function.sig, &function.block, &free),
            syn::Item::Const(it) => self.constant(
                BodyKind::Constant(declaration(it, &it.ident, prefix_of(&it.attrs, &it.vis), &it.ty)),
                &it.ident,
                &it.expr,
                &free,
            ),
            syn::Item::Static(it) => {
                let role = if matches!(it.mutability, syn::StaticMutability::None) {
                    BodyKind::Static
                } else {
                    BodyKind::MutableStatic
                };
                self.constant(
                    role(declaration(it, &it.ident, prefix_of(&it.attrs, &it.vis), &it.ty)),
                    &it.ident,
                    &it.expr,
                    &free,
                )
            }
            syn::Item::Struct(it) => {
                let mut record = self.record(item, &it.attrs, &it.ident, &it.generics);
                record.variants.push(self.variant(&it.ident, &it.fields));
                self.program.records.push(record);
            }
            // A union in which only one field holds data never reinterprets bytes, so it is treated as a struct.
            syn::Item::Union(it) if it.fields.named.iter().filter(|field| text_of(&field.ty) != "()").count() == 1 => {
                let mut record = self.record(item, &it.attrs, &it.ident, &it.generics);
                record.variants.push(self.variant(&it.ident, &syn::Fields::Named(it.fields.clone())));
                self.program.records.push(record);
            }
            syn::Item::Enum(it) => self.enumeration(item, it),
            syn::Item::Impl(it) => self.implementation(it),
            syn::Item::Trait(it) => self.trait_definition(it),
            syn::Item::Mod(module) => {
                self.comments.before(span_of(&module.ident).start);
                if let Some(last) = module.attrs.last() {
                    self.comments.before(span_of(last).end);
                }
                for item in module.content.iter().flat_map(|(_, items)| items) {
                    self.item(item);
                }
            }
            _ => {}
        }
        self.comments.before(span_of(item).end);
        self.frame = outer;
    }

    fn implementation(&mut self, it: &syn::ItemImpl) {
        let trait_name = it.trait_.as_ref().map(|(path, _)| last_name(path));
        let span = span_of(&it.impl_token).start..span_of(it).end;
        let owner = ItemOwner { trait_name, type_name: type_name(&it.self_ty), ty: text_of(&it.self_ty), span };
        self.program.impls.push(owner.clone());
        let around = Surroundings { owner: Some(owner), generics: Some(&it.generics) };
        for member in &it.items {
            match member {
                syn::ImplItem::Fn(function) => self.function(&function.sig, &function.block, &around),
                syn::ImplItem::Const(it) => {
                    let role = BodyKind::Constant(declaration(it, &it.ident, prefix_of(&it.attrs, &it.vis), &it.ty));
                    self.constant(role, &it.ident, &it.expr, &around);
                }
                _ => {}
            }
        }
    }

    fn trait_definition(&mut self, it: &syn::ItemTrait) {
        self.comments.before(span_of(&it.ident).start);
        let trait_name = Some(name_of(&it.ident));
        let owner = ItemOwner { trait_name, type_name: String::new(), ty: String::new(), span: span_of(it) };
        let around = Surroundings { owner: Some(owner), generics: Some(&it.generics) };
        for member in &it.items {
            match member {
                syn::TraitItem::Fn(syn::TraitItemFn { sig, default: Some(block), .. }) => {
                    self.function(sig, block, &around)
                }
                syn::TraitItem::Const(it) => {
                    let declared =
                        declaration(it, &it.ident, prefix_of(&it.attrs, &syn::Visibility::Inherited), &it.ty);
                    match &it.default {
                        Some((_, value)) => self.constant(BodyKind::Constant(declared), &it.ident, value, &around),
                        None => self.program.required_constants.push(declared),
                    }
                }
                _ => {}
            }
            self.comments.before(span_of(member).end);
        }
    }

    /// Starts a fresh scope for a function, with its const parameters in it, and returns the generic parameters.
    fn generics<'g>(&mut self, lists: impl Iterator<Item = &'g syn::Generics>) -> Vec<Generic> {
        self.frame = FunctionScope::default();
        let mut generics = Vec::new();
        for param in lists.flat_map(|list| &list.params) {
            match param {
                syn::GenericParam::Type(param) => generics.push(Generic::Type(param.ident.to_string())),
                syn::GenericParam::Const(param) => {
                    let id = self.fresh_id();
                    let name = name_of(&param.ident);
                    self.frame.names.push((name.clone(), Meaning::ConstParameter(id)));
                    generics.push(Generic::Const { id, name, ty: text_of(&param.ty) });
                }
                syn::GenericParam::Lifetime(_) => {}
            }
        }
        generics
    }

    fn function(&mut self, signature: &syn::Signature, block: &syn::Block, around: &Surroundings<'_>) {
        let start = span_of(&signature.ident).start;
        let id = self.fresh_id();
        let comments = self.comments.before(span_of(block).start);
        let generics = self.generics(around.generics.into_iter().chain([&signature.generics]));
        let params = signature.inputs.iter().map(|input| self.param(input)).collect();
        let mut body = self.block(block, None);
        let role = if signature.constness.is_some() { BodyKind::ConstFunction } else { BodyKind::Function };
        let name = name_of(&signature.ident);
        let owner = around.owner.clone();
        let span = start..body.span.end;
        let bounds: Vec<_> = around.generics.into_iter().chain([&signature.generics]).flat_map(bounds_of).collect();
        if let ExprKind::Block(block) = &mut body.kind
            && copies_closure_to_call(signature, &bounds)
        {
            let kind = refused("a closure that is both `FnOnce` and `Copy`", "ask for `Fn` or `FnMut`");
            block.statements.insert(0, Statement::Expr(Expr { id: self.fresh_id(), span: start..start, kind }));
        }
        let result = if let syn::ReturnType::Type(_, ty) = &signature.output { text_of(ty) } else { "()".into() };
        let function = Function { id, name, role, owner, generics, bounds, params, result, body, comments, span };
        self.program.functions.push(function);
    }

    fn param(&mut self, input: &syn::FnArg) -> FnParam {
        let ty = match input {
            syn::FnArg::Typed(typed) => text_of(&typed.ty),
            syn::FnArg::Receiver(receiver) => text_of(receiver).trim_start_matches("mut ").replace("self", "Self"),
        };
        let pattern = match input {
            syn::FnArg::Typed(typed) => self.pattern(&typed.pat, Refutability::Irrefutable),
            syn::FnArg::Receiver(receiver) => {
                let id = self.fresh_id();
                let span = span_of(receiver);
                self.frame.names.push(("self".into(), Meaning::Local(id)));
                let is_mutable = receiver.mutability.is_some();
                let binding = Binding { id, name: "self".into(), is_mutable, borrows: None, offset: span.start };
                Pattern { span, kind: PatternKind::Binding(binding, None) }
            }
        };
        FnParam { id: self.fresh_id(), pattern, ty: Some(ty) }
    }

    fn constant(&mut self, role: BodyKind, ident: &syn::Ident, value: &syn::Expr, around: &Surroundings<'_>) {
        let start = span_of(ident).start;
        let id = self.fresh_id();
        let mut comments = self.comments.before(start);
        if ident == "_" {
            return;
        }
        let generics = self.generics(around.generics.into_iter());
        let body = self.expr(value);
        comments.extend(self.comments.remark(self.text, body.span.end + 1));
        let name = name_of(ident);
        let owner = around.owner.clone();
        let span = start..body.span.end;
        let (bounds, params, result) = Default::default();
        let function = Function { id, name, role, owner, generics, bounds, params, result, body, comments, span };
        self.program.functions.push(function);
    }

    fn record(&mut self, item: &syn::Item, attrs: &[syn::Attribute], name: &syn::Ident, of: &syn::Generics) -> Record {
        let mut derives = Vec::new();
        let mut derived_default = None;
        for attribute in attrs.iter().filter(|attribute| attribute.path().is_ident("derive")) {
            let paths = attribute.parse_args_with(Punctuated::<syn::Path, syn::Token![,]>::parse_terminated);
            for pair in paths.iter().flat_map(Punctuated::pairs) {
                derives.push(last_name(pair.value()));
                if last_name(pair.value()) == "Default" {
                    derived_default = Some(span_of(&pair));
                }
            }
        }
        let (declared, arguments, bounds) = of.split_for_impl();
        let generics = RecordGenerics {
            declared: text_of(&declared),
            arguments: text_of(&arguments),
            bounds: text_of(&bounds),
            has_instances: of.params.len() > of.lifetimes().count(),
        };
        let span = span_of(name).start..span_of(item).end;
        Record {
            id: self.fresh_id(),
            name: name_of(name),
            is_enum: matches!(item, syn::Item::Enum(_)),
            variants: Vec::new(),
            derives,
            derived_default,
            generics,
            comments: self.comments.before(span.start),
            span,
        }
    }

    fn enumeration(&mut self, item: &syn::Item, it: &syn::ItemEnum) {
        let mut record = self.record(item, &it.attrs, &it.ident, &it.generics);
        for variant in &it.variants {
            let mut read = self.variant(&variant.ident, &variant.fields);
            read.has_discriminant = variant.discriminant.is_some();
            read.is_default = variant.attrs.iter().any(|attribute| attribute.path().is_ident("default"));
            read.comments.extend(self.comments.remark(self.text, span_of(variant).end));
            record.variants.push(read);
        }
        self.program.records.push(record);
    }

    /// Returns the range of the program in which something declared at `offset` with this visibility can be seen.
    fn visible_range(&self, visibility: &syn::Visibility, offset: usize) -> ByteSpan {
        match visibility {
            syn::Visibility::Inherited => self.units.module_around(offset, 0),
            syn::Visibility::Restricted(it) if it.path.is_ident("self") => self.units.module_around(offset, 0),
            syn::Visibility::Restricted(it) if it.path.is_ident("super") => self.units.module_around(offset, 1),
            // The bundle holds each library as a module, so its `pub(crate)` has become `pub(in crate::library)`.
            syn::Visibility::Restricted(it) if last_name(&it.path) != "crate" => {
                let depth = it.path.segments.len() - 1;
                let around = (0..).take_while(|&steps| self.units.module_around(offset, steps).start > 0).count();
                self.units.module_around(offset, around.saturating_sub(depth))
            }
            _ => 0..usize::MAX,
        }
    }

    fn variant(&mut self, name: &syn::Ident, fields: &syn::Fields) -> Variant {
        let comments = self.comments.before(span_of(name).start);
        let mut read = Vec::new();
        for (index, field) in fields.iter().enumerate() {
            let end = span_of(field).end;
            let mut comments = self.comments.before(end);
            comments.extend(self.comments.remark(self.text, end));
            read.push(Field {
                id: self.fresh_id(),
                name: field.ident.as_ref().map_or(index.to_string(), name_of),
                ty: text_of(&field.ty),
                visible_in: self.visible_range(&field.vis, end),
                comments,
            });
        }
        let id = self.fresh_id();
        Variant { id, name: name_of(name), fields: read, has_discriminant: false, is_default: false, comments }
    }
}
