//! Structs and enums. An enum with data is one struct with a `kind`, and the fields of all its variants.

use std::rc::Rc;

use heck::{ToSnakeCase, ToUpperCamelCase};

use super::{Lowered, Lowerer, at, refuse};
use crate::port::code::{self, Case, Definition, Expr, Scope};
use crate::port::probe::Shape;
use crate::port::syntax::{self, Record};
use crate::port::ty::{Std, Ty};

#[derive(Clone, Copy, PartialEq)]
pub enum Encoding {
    Struct,
    /// An enum without data.
    Plain,
    Tagged,
}

pub struct Layout<'p> {
    pub name: String,
    pub record: &'p Record,
    pub encoding: Encoding,
    pub variants: Vec<Variant>,
    /// Among the definitions.
    pub index: usize,
}

pub struct Variant {
    pub name: String,
    /// The enumerator.
    pub tag: Expr,
    pub fields: Vec<Field>,
}

pub struct Field {
    pub name: String,
    pub member: String,
    pub ty: Ty,
}

impl Layout<'_> {
    /// A struct may be known by any alias.
    pub fn variant(&self, name: &str) -> Lowered<&Variant> {
        let found = self.variants.iter().find(|variant| variant.name == name || self.encoding == Encoding::Struct);
        found.map_or_else(|| refuse(format!("`{name}` as a variant"), "use the variant's own name"), Ok)
    }

    /// Those that C++ has.
    pub fn fields(&self) -> impl Iterator<Item = &Field> {
        self.variants.iter().flat_map(|variant| &variant.fields).filter(|field| !field.ty.is_erased())
    }
}

impl Variant {
    pub fn field(&self, name: &str) -> Option<&Field> {
        self.fields.iter().find(|field| field.name == name)
    }
}

/// The words that tell one instance of something generic from another.
pub fn instance_words(arguments: &[Ty]) -> String {
    let text: String =
        arguments.iter().filter(|it| !matches!(it, Ty::Function(..))).map(|it| format!(" {it}")).collect();
    text.replace(|c: char| !c.is_alphanumeric(), " ")
}

impl<'p> Lowerer<'p> {
    pub(super) fn layout(&mut self, ty: &Ty) -> Lowered<Rc<Layout<'p>>> {
        if let Some(known) = self.records.get(ty) {
            return Ok(known.clone());
        }
        let Some(shape) = self.facts.shapes.get(ty) else {
            return refuse(
                format!("the type `{ty}`, whose fields are not known"),
                "make it a struct or an enum of your own",
            );
        };
        if self.facts.namesakes.contains(ty) {
            return at(
                shape.record.span.start,
                refuse(format!("two types called `{ty}` in one function"), "rename one"),
            );
        }
        self.refuse_special_impls(shape.record)?;
        at(shape.record.span.start, self.define(ty, shape))
    }

    /// C++ would run them at other times than Rust does.
    fn refuse_special_impls(&self, record: &Record) -> Lowered<()> {
        let is_copy = record.derives("Copy") || self.program.hand_written("Copy", &record.name).is_some();
        for (name, help) in [("Drop", "call a method where the value ends"), ("Clone", "derive it")] {
            if let Some(owner) = self.program.hand_written(name, &record.name).filter(|_| !is_copy) {
                return at(owner.span.start, refuse(format!("a hand-written `{name}`"), help));
            }
        }
        Ok(())
    }

    fn define(&mut self, ty: &Ty, shape: &Shape<'p>) -> Lowered<Rc<Layout<'p>>> {
        let record = shape.record;
        let has_siblings = self.facts.shapes.values().filter(|other| other.record.id == record.id).count() > 1;
        let suffix = if has_siblings { instance_words(ty.parts()).to_upper_camel_case() } else { String::new() };
        let name = self.globals.global(&format!("{}{suffix}", record.name));
        let encoding = match record.variants.iter().any(|variant| !variant.fields.is_empty()) {
            _ if !record.is_enum => Encoding::Struct,
            true => Encoding::Tagged,
            false => Encoding::Plain,
        };
        if encoding == Encoding::Tagged && record.variants.iter().any(|variant| variant.has_discriminant) {
            return refuse("discriminants on an enum with data", "leave them out");
        }
        let mut members = Scope::default();
        let mut tags = Scope::default();
        let mut cases = Vec::new();
        let mut variants = Vec::new();
        members.take(&name);
        if encoding == Encoding::Tagged {
            members.take("kind");
        }
        for variant in &record.variants {
            let tag = tags.member(&variant.name);
            let value = shape.discriminants.get(&variant.id).cloned();
            let path =
                if encoding == Encoding::Tagged { format!("{name}::Kind::{tag}") } else { format!("{name}::{tag}") };
            cases.push(Case { name: tag, value, comments: variant.comments.clone() });
            let field = |field: &syntax::Field| Field {
                name: field.name.clone(),
                member: members.member(&self.member_wish(record, variant, field)),
                ty: shape.fields.get(&field.id).cloned().unwrap_or(Ty::Never),
            };
            variants.push(Variant {
                name: variant.name.clone(),
                tag: Expr::name(path),
                fields: variant.fields.iter().map(field).collect(),
            });
        }
        let layout = Rc::new(Layout { name: name.clone(), record, encoding, variants, index: self.definitions.len() });
        self.records.insert(ty.clone(), layout.clone());
        self.members.insert(layout.index, members);
        let comments = record.comments.clone();
        if encoding == Encoding::Plain {
            let is_wide = cases.iter().flat_map(|case| &case.value).any(|value| value.parse::<i32>().is_err());
            self.definitions.push(Definition::Enum { name, comments, base: is_wide.then_some("long long"), cases });
            return Ok(layout);
        }
        if encoding == Encoding::Struct {
            cases.clear();
        }
        self.definitions.push(Definition::Record(code::Record { name, comments, cases, ..Default::default() }));
        self.add_fields(&layout)?;
        Ok(layout)
    }

    fn member_wish(&self, record: &Record, variant: &syntax::Variant, field: &syntax::Field) -> String {
        let stem = if record.is_enum { variant.name.to_snake_case() } else { "value".into() };
        let namesakes = record.variants.iter().flat_map(|it| &it.fields).filter(|it| it.name == field.name).count();
        let wish = match field.name.starts_with(char::is_numeric) {
            true if variant.fields.len() == 1 => stem,
            true => format!("{stem}{}", field.name),
            false if namesakes > 1 => format!("{stem}_{}", field.name),
            false => field.name.clone(),
        };
        let is_method = |function: &syntax::Function| {
            function.name == wish && function.owner.as_ref().is_some_and(|owner| owner.type_name == record.name)
        };
        if self.program.functions.iter().any(is_method) || wish == "fields" { wish + "_" } else { wish }
    }

    fn add_fields(&mut self, layout: &Layout<'p>) -> Lowered<()> {
        let (mut fields, mut embedded) = (Vec::new(), Vec::new());
        if layout.encoding == Encoding::Tagged {
            fields.push(code::Field { ty: "Kind".into(), name: "kind".into(), comments: Vec::new() });
        }
        let written = layout.record.variants.iter().flat_map(|variant| &variant.fields);
        for (field, written) in layout.variants.iter().flat_map(|variant| &variant.fields).zip(written) {
            if !field.ty.is_erased() {
                fields.push(code::Field {
                    ty: self.spell(&field.ty)?,
                    name: field.member.clone(),
                    comments: written.comments.clone(),
                });
                self.list_embedded(&field.ty, &mut embedded)?;
            }
        }
        if let Definition::Record(record) = &mut self.definitions[layout.index] {
            (record.fields, record.embedded) = (fields, embedded);
        }
        Ok(())
    }

    /// The user's types that must be complete before a field of this type is declared.
    fn list_embedded(&mut self, ty: &Ty, names: &mut Vec<String>) -> Lowered<()> {
        match ty {
            Ty::User(..) => names.push(self.spell(ty)?),
            Ty::Std(Std::Vec | Std::Box, _) => {}
            _ if self.is_pointer(ty) || ty.is_unsized() || ty.is_map() || ty.is_erased() => {}
            _ => {
                for part in ty.parts().iter() {
                    self.list_embedded(part, names)?;
                }
            }
        }
        Ok(())
    }

    pub(super) fn member_name(&mut self, layout: &Layout<'p>, wish: &str) -> String {
        // A member with the name of a type would hide it.
        let hides_type = self.program.records.iter().any(|record| record.name == wish)
            || code::is_helper(wish) && wish.starts_with(char::is_uppercase);
        self.members.entry(layout.index).or_default().member(&if hides_type {
            format!("{wish}_")
        } else {
            wish.to_owned()
        })
    }

    pub(super) fn add_method(&mut self, layout: &Layout<'p>, method: code::Function) {
        if let Definition::Record(record) = &mut self.definitions[layout.index] {
            record.methods.push(method);
        }
    }
}
