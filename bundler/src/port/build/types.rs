//! Looks up the types that rustc reported, resolves those written in models, and registers the fields of each struct
//! and enum.

use heck::ToUpperCamelCase;

use super::{BuildResult, IrBuilder, Typing, at, refuse, refuse_in};
use crate::port::ir::{Adt, Field, Variant};
use crate::port::library::{self, ModelledCrate, TypeBindings, TypePattern};
use crate::port::syntax::{self, Id, Record};
use crate::port::ty::{Std, Ty};

/// Returns a few words from the generic arguments, such as `Vec u8`, for naming one instance of a generic type or
/// function.
pub fn instance_words(arguments: &[Ty]) -> String {
    const MOST_WORDS: usize = 4;
    let named = arguments.iter().filter(|it| it.signature().is_none());
    let text: String = named.map(|it| format!(" {it}")).collect();
    let words = text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
    words.take(MOST_WORDS).collect::<Vec<_>>().join(" ")
}

pub fn model_record(name: &str) -> Option<&'static Record> {
    library::records().iter().find(|record| record.name == name)
}

impl<'p> IrBuilder<'p> {
    /// Returns the type that rustc inferred for a node. There is none inside a model, or for an expression that
    /// diverges.
    pub(super) fn probed(&mut self, id: Id) -> BuildResult<Option<Ty>> {
        let ty = self.instance().and_then(|instance| instance.types.get(&id));
        ty.map(|ty| self.register_type(ty).map(|()| ty.clone())).transpose()
    }

    /// Resolves a type that is written in a model, by substituting the model's type variables.
    pub(super) fn written_type(&mut self, text: &str) -> BuildResult<Ty> {
        let ty = match &self.frame().typing {
            Typing::Model(bindings) => self.resolve(&TypePattern::parse(text), bindings),
            Typing::Probes(_) => None,
        };
        let Some(ty) = ty else { return refuse("this call, whose types are not all known", "give its result a type") };
        self.register_type(&ty).map(|()| ty)
    }

    pub(super) fn resolve(&self, pattern: &TypePattern, bindings: &TypeBindings) -> Option<Ty> {
        pattern.resolve(bindings, &|ty, name| self.project(ty, name))
    }

    /// Resolves an associated type in a library signature, such as `I::Item`.
    fn project(&self, ty: &Ty, name: &str) -> Option<Ty> {
        match name {
            "Output" => ty.signature().map(|(_, result)| result.clone()),
            "IoError" => Some(self.source.facts.io_error.clone()),
            "Argument" => ty.signature()?.0.first().cloned(),
            "Item" => Some(self.result_of(&self.project(ty, "IntoIter")?, "next")?.argument(0)),
            "IntoIter" if self.has_method(ty, "next") => Some(ty.clone()),
            "IntoIter" => self.result_of(ty, "into_iter"),
            "At" => self.result_of(ty, "at"),
            "Lent" => self.result_of(&ty.argument(0).inside(Std::Cursor), "item"),
            "Target" => ty.pointee(),
            "Element" if ty.is_map() => Some(Ty::tuple(ty.parts().to_vec())),
            "Key" if ty.is_text() => Some(Ty::Char),
            "Key" | "Element" => ty.parts().first().cloned(),
            "Value" => ty.parts().get(1).cloned(),
            "Unsigned" => ty.int().map(|int| Ty::Int(int.unsigned())),
            _ => unreachable!("the library has no projection `{name}`"),
        }
    }

    /// Records the fields of every struct and enum within the type, or refuses the type if it has no translation.
    pub(super) fn register_type(&mut self, ty: &Ty) -> BuildResult<()> {
        if ty.is_scalar() || self.registered_types.contains(ty) {
            return Ok(());
        }
        self.registered_types.insert(ty.clone());
        let result = self.register_parts(ty);
        if result.is_err() {
            self.registered_types.remove(ty);
        }
        result
    }

    fn register_parts(&mut self, ty: &Ty) -> BuildResult<()> {
        match ty {
            Ty::Other(name) => {
                let krate = name.split_once("::").and_then(|(krate, _)| ModelledCrate::named(krate));
                return refuse_in(krate, format!("the type `{name}`"), library::advice_on(name));
            }
            Ty::Std(Std::Pointer, parts) => {
                let target = &parts[0];
                if target.is_unsized() || target.is_dyn() || target.is_erased() || *target == Ty::Bool {
                    return refuse(format!("a raw pointer to `{target}`"), "use a reference or an index");
                }
                self.types.pointees.insert(target.clone());
                self.types.has_shared_memory = true;
            }
            Ty::Std(Std::Cell, _) => self.types.has_shared_memory = true,
            _ if ty.is_dyn() => self.types.define(ty.clone(), self.dyn_adt(ty)),
            Ty::Adt(..) if ty.is_users() => {
                let adt = self.users_adt(ty)?;
                self.types.define(ty.clone(), adt);
            }
            Ty::Adt(..) => match self.models_adt(ty) {
                Ok(adt) => self.types.define(ty.clone(), adt),
                // A model's field of the type `I::Item` cannot be resolved if the iterator `I` has no translation.
                // Registering the type arguments before failing makes the refusal name that iterator.
                Err(stop) => return ty.parts().iter().try_for_each(|part| self.register_type(part)).and(Err(stop)),
            },
            Ty::Function(_, params, result) => {
                for part in params.iter().chain([&**result]) {
                    self.register_type(part)?;
                }
            }
            _ => {}
        }
        for part in self.types.components(ty) {
            self.register_type(&part)?;
        }
        Ok(())
    }

    /// Returns the published crate, if any, whose models define the type or one of its type arguments.
    pub(super) fn crate_within(&self, ty: &Ty) -> Option<&'static ModelledCrate> {
        library::crate_of(ty).or_else(|| ty.parts().iter().find_map(|part| self.crate_within(part)))
    }

    pub(super) fn record_of(&self, ty: &Ty) -> Option<&'p Record> {
        match ty.model_name() {
            Some(name) => model_record(name),
            None => self.source.facts.shapes.get(ty).map(|shape| shape.record),
        }
    }

    /// Returns the source offset of the user's impl of a standard trait for the type. rustc reports the impls that the
    /// program calls, and any other is found by the names of the trait and the type.
    pub(super) fn manual_impl_offset(&self, trait_name: &str, ty: &Ty) -> Option<usize> {
        let record = self.record_of(ty).filter(|_| ty.is_users())?;
        let called = self.called_impl(trait_name, ty).and_then(|function| function.owner.as_ref());
        called.or_else(|| self.source.program.hand_written(trait_name, &record.name)).map(|owner| owner.span.start)
    }

    /// Returns a method of the user's impl of a standard trait for the type, if the program calls any.
    pub(super) fn called_impl(&self, trait_name: &str, ty: &Ty) -> Option<&'p syntax::Function> {
        let facts = self.source.facts;
        let mut impls = facts.standard_impls.iter().map(|&id| &facts.instances[id]);
        impls.find(|it| it.standard_trait.as_deref() == Some(trait_name) && it.owner == *ty).map(|it| it.function)
    }

    pub(super) fn derives(&self, trait_name: &str, ty: &Ty) -> bool {
        self.record_of(ty).is_some_and(|record| record.derives(trait_name))
    }

    pub(super) fn is_copy(&self, ty: &Ty) -> bool {
        self.derives("Copy", ty) || self.manual_impl_offset("Copy", ty).is_some()
    }

    fn users_adt(&self, ty: &Ty) -> BuildResult<Adt> {
        let facts = self.source.facts;
        let Some(shape) = facts.shapes.get(ty) else {
            return self.unconstructed_adt(ty);
        };
        let record = shape.record;
        if facts.namesakes.contains(ty) {
            return at(record.span.start, refuse(format!("two types called `{ty}` in one function"), "rename one"));
        }
        let has_siblings = facts.shapes.values().filter(|other| other.record.id == record.id).count() > 1;
        let field_type = |field: &syntax::Field| Some(shape.fields.get(&field.id).cloned().unwrap_or(Ty::Never));
        let mut adt = adt_of(record, if has_siblings { ty.parts() } else { &[] }, &field_type)?;
        for (variant, written) in adt.variants.iter_mut().zip(&record.variants) {
            variant.discriminant = shape.discriminants.get(&written.id).and_then(|number| number.parse().ok());
        }
        if let Some(drop) = self.called_impl("Drop", ty) {
            if adt.is_plain() {
                return at(drop.span.start, refuse("a `Drop` for an enum without data", "wrap it in a struct"));
            }
            adt.has_drop = true;
        }
        if !adt.is_plain() && record.variants.iter().any(|variant| variant.has_discriminant) {
            return at(record.span.start, refuse("discriminants on an enum with data", "leave them out"));
        }
        Ok(adt)
    }

    /// Defines an instance of a generic type that the program never constructs, as an enum with no variants. rustc
    /// reports such a type's fields only where a value is constructed.
    fn unconstructed_adt(&self, ty: &Ty) -> BuildResult<Adt> {
        let name = if let Ty::Adt(path, _) = ty { path.rsplit("::").next() } else { None };
        match self
            .source
            .program
            .records
            .iter()
            .find(|record| Some(&*record.name) == name && record.generics.has_instances)
        {
            Some(record) => {
                Ok(Adt { is_enum: true, variants: Vec::new(), ..adt_of(record, ty.parts(), &|_| Some(Ty::Never))? })
            }
            None => refuse(
                format!("the type `{ty}`, whose fields are not known"),
                "make it a struct or an enum of your own",
            ),
        }
    }

    pub(super) fn has_no_values(&self, ty: &Ty) -> bool {
        *ty == Ty::Never || self.types.adts.get(ty).is_some_and(|adt| adt.variants.is_empty())
    }

    fn models_adt(&self, ty: &Ty) -> BuildResult<Adt> {
        let record = self.record_of(ty).expect("the library has each model that it names");
        let types = library::parameters(record).zip(ty.parts().iter().cloned()).collect();
        let bindings = TypeBindings { types, access: None };
        let mut adt = adt_of(record, ty.parts(), &|field| self.resolve(&TypePattern::parse(&field.ty), &bindings))?;
        adt.comments.clear();
        if ty.is_model("Ordering") {
            for (variant, sign) in adt.variants.iter_mut().zip(-1..) {
                variant.discriminant = Some(sign);
            }
        }
        Ok(adt)
    }

    /// Returns the index of the named variant. A struct has one variant, which matches any name, such as `Self` or an
    /// alias.
    pub(super) fn variant_named(&mut self, ty: &Ty, name: &str) -> BuildResult<usize> {
        self.register_type(ty)?;
        let adt = self.types.adts.get(ty);
        let is_variant = |name: &str| adt.is_some_and(|adt| adt.variants.iter().any(|variant| variant.name == name));
        let name = self.only_meaning(name, is_variant)?;
        let found = adt.and_then(|adt| adt.variants.iter().position(|variant| variant.name == name || !adt.is_enum));
        found.map_or_else(|| refuse(format!("`{name}` as a variant of `{ty}`"), "use the variant's own name"), Ok)
    }

    pub(super) fn field_named(&self, ty: &Ty, variant: usize, name: &str) -> Option<usize> {
        match ty {
            Ty::Tuple(parts) => name.parse().ok().filter(|&index| index < parts.len()),
            _ => self.types.adts.get(ty)?.variants.get(variant)?.fields.iter().position(|field| field.name == name),
        }
    }
}

fn adt_of(record: &Record, marks: &[Ty], type_of: &dyn Fn(&syntax::Field) -> Option<Ty>) -> BuildResult<Adt> {
    let mut variants = Vec::new();
    for variant in &record.variants {
        let mut fields = Vec::new();
        for field in &variant.fields {
            let Some(ty) = type_of(field) else { return refuse("an iterator that is never used", "remove it") };
            fields.push(Field { name: field.name.clone(), comments: field.comments.clone(), ty });
        }
        variants.push(Variant {
            name: variant.name.clone(),
            comments: variant.comments.clone(),
            discriminant: None,
            fields,
        });
    }
    let name = record.name.clone() + &instance_words(marks).to_upper_camel_case();
    Ok(Adt { name, comments: record.comments.clone(), is_enum: record.is_enum, variants, has_drop: false })
}
