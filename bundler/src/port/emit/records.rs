//! Emits structs and enums. An enum with data becomes one struct with a `kind` tag and the fields of all its variants.

use std::rc::Rc;

use heck::ToSnakeCase;

use super::Emitter;
use super::cpp::{self, CppDefinition, CppReceiver, CppScope, CppType, Enumerator, Expr, Function, Op, Stmt, Var};
use super::dynamic::dyn_fields;
use super::types::template_for;
use crate::port::ir::{Ability, Adt, Field, Variant};
use crate::port::ty::{Std, Ty};

/// The C++ names that were chosen for a Rust struct or enum and its parts.
pub struct RecordLayout {
    pub name: String,
    pub adt: Rc<Adt>,
    /// The C++ enumerator that identifies each variant.
    pub tags: Vec<Expr>,
    /// The C++ member name for each field of each variant, or `None` for a field that carries no data.
    pub members: Vec<Vec<Option<String>>>,
    /// The index of the type's definition in the emitter's list of definitions.
    pub index: usize,
}

impl RecordLayout {
    /// Returns an access to each data member of `object`, starting with the `kind` tag if the type is an enum.
    fn members_of(&self, object: &Expr) -> Vec<Expr> {
        let names = self
            .adt
            .is_enum
            .then_some("kind")
            .into_iter()
            .chain(self.members.iter().flatten().flatten().map(String::as_str));
        names.map(|name| object.clone().member(name)).collect()
    }
}

fn discriminant(value: i128) -> String {
    match i64::try_from(value) {
        // C++ parses a negative literal as a negation, and the magnitude of `i64::MIN` does not fit in a `long long`.
        Ok(i64::MIN) => format!("{} - 1", value + 1),
        Ok(_) => value.to_string(),
        Err(_) => format!("{value}ULL"),
    }
}

impl Emitter<'_> {
    pub(super) fn layout(&mut self, ty: &Ty) -> Rc<RecordLayout> {
        if let Some(known) = self.records.get(ty) {
            return known.clone();
        }
        let adt = self.types.adts[ty].clone();
        let name = self.type_name(&adt.name);
        let (mut scope, mut tag_names) = (CppScope::default(), CppScope::default());
        scope.take(&name);
        if adt.is_enum {
            scope.take("kind");
            scope.take(&self.kind_type);
        }
        if self.program.abilities.iter().any(|(own, ability, _)| own == ty && *ability == Ability::Hash) {
            // The `Hash` helper tells a struct from a container by looking for members called `fields` and `begin`, so
            // those names are reserved.
            scope.take("fields");
            scope.take("begin");
        }
        if adt.has_drop {
            scope.take("alive");
        }
        if ty.is_dyn() {
            dyn_fields().into_iter().for_each(|field| scope.take(field.name));
        }
        let (mut cases, mut tags, mut members) = (Vec::new(), Vec::new(), Vec::new());
        for variant in &adt.variants {
            let tag = tag_names.member(&variant.name);
            tags.push(Expr::name(if adt.is_plain() {
                format!("{name}::{tag}")
            } else {
                format!("{name}::{}::{tag}", self.kind_type)
            }));
            let value = variant.discriminant.map(discriminant);
            cases.push(Enumerator { name: tag, value, comments: variant.comments.clone() });
            let member = |field: &Field| {
                let preferred = self.preferred_member_name(ty, variant, field);
                (!field.ty.is_erased() && !ty.is_dyn()).then(|| self.claim_member(&mut scope, &preferred))
            };
            members.push(variant.fields.iter().map(member).collect());
        }
        let layout = Rc::new(RecordLayout {
            name: name.clone(),
            adt: adt.clone(),
            tags,
            members,
            index: self.definitions.len(),
        });
        self.records.insert(ty.clone(), layout.clone());
        self.members.insert(layout.index, scope);
        let comments = adt.comments.clone();
        if adt.is_plain() && !ty.is_dyn() {
            let numbers = || adt.variants.iter().filter_map(|variant| variant.discriminant);
            let wide = if numbers().any(|it| it > i64::MAX.into()) { "unsigned long long" } else { "long long" };
            let base = numbers().any(|it| i32::try_from(it).is_err()).then_some(wide);
            self.definitions.push(CppDefinition::Enum { name, comments, base, cases });
            return layout;
        }
        cases.retain(|_| adt.is_enum);
        if cases.is_empty() && ty.is_dyn() {
            cases.push(Enumerator { name: "None".into(), value: None, comments: Vec::new() });
        }
        self.definitions.push(CppDefinition::Record(cpp::Record { name, comments, cases, ..Default::default() }));
        self.add_fields(ty, &layout);
        layout
    }

    fn preferred_member_name(&self, ty: &Ty, variant: &Variant, field: &Field) -> String {
        let adt = &self.types.adts[ty];
        let stem = if adt.is_enum { variant.name.to_snake_case() } else { "value".into() };
        let namesakes = adt.variants.iter().flat_map(|it| &it.fields).filter(|it| it.name == field.name).count();
        let preferred = match field.name.starts_with(char::is_numeric) {
            true if variant.fields.len() == 1 => stem,
            true => format!("{stem}{}", field.name),
            false if namesakes > 1 => format!("{stem}_{}", field.name),
            false => field.name.clone(),
        };
        let is_method = self.program.functions.iter().any(|it| it.name == preferred && it.owner.as_ref() == Some(ty));
        if is_method { preferred + "_" } else { preferred }
    }

    /// Chooses a C++ name for a type. A member hides a type of the same name, so the name avoids every member named so
    /// far.
    fn type_name(&mut self, preferred: &str) -> String {
        let mut name = self.names.global(preferred);
        while self.member_names.contains(&name) {
            name = self.names.global(preferred);
        }
        name
    }

    fn claim_member(&mut self, scope: &mut CppScope, preferred: &str) -> String {
        let is_type = self.types.adts.values().any(|adt| adt.name == preferred)
            || (cpp::is_helper(preferred) && preferred.starts_with(char::is_uppercase));
        let preferred = if is_type { format!("{preferred}_") } else { preferred.to_owned() };
        let mut name = scope.member(&preferred);
        while self.records.values().any(|layout| layout.name == name) {
            name = scope.member(&preferred);
        }
        self.member_names.insert(name.clone());
        name
    }

    fn add_fields(&mut self, ty: &Ty, layout: &RecordLayout) {
        let (mut fields, mut embedded) = (Vec::new(), Vec::new());
        if layout.adt.is_enum {
            fields.push(cpp::Field { ty: CppType::named(&self.kind_type), name: "kind".into(), comments: Vec::new() });
        }
        let written = layout.adt.variants.iter().flat_map(|variant| &variant.fields);
        for (field, member) in written.zip(layout.members.iter().flatten()) {
            if let Some(name) = member.clone() {
                fields.push(cpp::Field { ty: self.spell(&field.ty), name, comments: field.comments.clone() });
                self.list_embedded(&field.ty, &mut embedded);
            }
        }
        if ty.is_dyn() {
            fields.extend(dyn_fields());
        }
        if layout.adt.has_drop {
            fields.push(cpp::Field { ty: CppType::named("Alive"), name: "alive".into(), comments: Vec::new() });
        }
        if let CppDefinition::Record(record) = &mut self.definitions[layout.index] {
            (record.fields, record.embedded) = (fields, embedded);
        }
    }

    /// Appends to `names` the structs that must be completely defined before a field of type `ty` can be declared.
    fn list_embedded(&mut self, ty: &Ty, names: &mut Vec<String>) {
        match ty {
            _ if self.is_pointer(ty) || ty.is_unsized() || ty.is_map() || ty.is_erased() => {}
            Ty::Adt(..) if template_for(ty).is_none() => names.push(self.layout(ty).name.clone()),
            Ty::Std(Std::Box, parts) if parts[0].is_dyn() => self.list_embedded(&parts[0], names),
            Ty::Std(Std::Vec | Std::Box | Std::Rc | Std::Weak | Std::Pointer, _) => {}
            _ if self.representation.small_deques.contains(ty) => {}
            _ => ty.parts().iter().for_each(|part| self.list_embedded(part, names)),
        }
    }

    pub(super) fn member_name(&mut self, layout: &RecordLayout, preferred: &str) -> String {
        let mut scope = self.members.remove(&layout.index).unwrap_or_default();
        let name = self.claim_member(&mut scope, preferred);
        self.members.insert(layout.index, scope);
        name
    }

    pub(super) fn add_method(&mut self, layout: &RecordLayout, method: Function) {
        cpp::name_locals(&method, &mut self.vars);
        if let CppDefinition::Record(record) = &mut self.definitions[layout.index] {
            record.methods.push(method);
        }
    }

    /// Returns the name of the static function that constructs a variant of an enum with data, and defines it on the
    /// first request.
    pub(super) fn variant_constructor(&mut self, ty: &Ty, variant: usize) -> String {
        let layout = self.layout(ty);
        if let Some(known) = self.variant_constructors.get(&(ty.clone(), variant)) {
            return known.clone();
        }
        let name = self.member_name(&layout, &layout.adt.variants[variant].name);
        let mut method = Function {
            name: name.clone(),
            result: CppType::named(&layout.name),
            receiver: CppReceiver::Static,
            ..Function::default()
        };
        let mut parts = vec![layout.tags[variant].clone()];
        for (index, members) in layout.members.iter().enumerate() {
            for (member, field) in members.iter().zip(&layout.adt.variants[index].fields) {
                let Some(member) = member else { continue };
                if index != variant {
                    parts.push(Expr::new(Op::Braces(None), []));
                    continue;
                }
                let param = Var { name: member.clone(), ty: self.spell(&field.ty), is_users: true, ..Var::default() };
                method.params.push(self.vars.push(param));
                let param = Expr::from(self.vars.last_idx());
                parts.push(if self.types.owns_heap(&field.ty) { param.under(Op::Move) } else { param });
            }
        }
        parts.extend(layout.adt.has_drop.then(|| Expr::literal(true)));
        method.body.push(Stmt::Return(Some(Expr::new(Op::Braces(None), parts))));
        self.add_method(&layout, method);
        self.variant_constructors.entry((ty.clone(), variant)).or_insert(format!("{}::{name}", layout.name)).clone()
    }

    /// Defines `operator==`, `operator<` and the `fields` method used for hashing, for each type that is compared or
    /// hashed field by field.
    pub(super) fn define_abilities(&mut self) {
        for (ty, ability, function) in &self.program.abilities {
            self.add_helper_parts(ty, *ability);
            if function.is_some()
                || !matches!(ty, Ty::Adt(..))
                || template_for(ty).is_some()
                || self.types.adts[ty].is_plain()
            {
                continue;
            }
            let layout = self.layout(ty);
            let tied = |object: &Expr| match &layout.members_of(object)[..] {
                [only] if *ability != Ability::Hash => only.clone(),
                all => Expr::call("tie", all.to_vec()),
            };
            let mut method = Function { name: "fields".into(), receiver: CppReceiver::Const, ..Function::default() };
            let mut result = tied(&Expr::this());
            if *ability != Ability::Hash {
                let operator = if *ability == Ability::Order { "<" } else { "==" };
                let is_unread = layout.members_of(&Expr::this()).is_empty();
                let other = Var {
                    name: "other".into(),
                    ty: CppType::named(&layout.name).constant().reference(),
                    is_users: true,
                    is_unread,
                    ..Var::default()
                };
                method.params.push(self.vars.push(other));
                (method.name, method.result) = (format!("operator{operator}"), CppType::named("bool"));
                result = result.infix(operator, tied(&method.params[0].into()));
            }
            method.body.push(Stmt::Return(Some(result)));
            self.add_method(&layout, method);
        }
    }
}
