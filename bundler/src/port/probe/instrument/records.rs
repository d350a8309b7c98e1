//! Generates the impls that reveal the field types of each struct and enum.

use std::fmt::Write;

use super::PROBE;
use crate::port::syntax::*;

/// Returns an impl whose method probes the type of each field, and the discriminant of each variant, of a struct or an
/// enum.
pub(super) fn shape_of(record: &Record) -> String {
    let Record { id, name, generics: RecordGenerics { declared, arguments, bounds, has_instances }, .. } = record;
    let mut body = format!("{PROBE}::enter::<{id}, Self, ()>(); let it = {PROBE}::any::<{{ u32::MAX }}, &Self>();");
    let has_numbers = record.variants.iter().any(|variant| variant.has_discriminant);
    for variant in &record.variants {
        for Field { id, name, .. } in &variant.fields {
            let raw = if name.starts_with(char::is_numeric) { "" } else { "r#" };
            let _ = if record.is_enum {
                let pattern = format!("Self::r#{} {{ {raw}{name}: __field, .. }}", variant.name);
                write!(body, "if let {pattern} = it {{ {PROBE}::see::<{id}, _>(__field); }}")
            } else {
                write!(body, "unsafe {{ {PROBE}::see::<{id}, _>(&it.{raw}{name}); }}")
            };
        }
        if has_numbers && record.variants.iter().all(|variant| variant.fields.is_empty()) {
            let _ = write!(body, "{PROBE}::number::<{}, {{ {name}::r#{} as i128 }}>();", variant.id, variant.name);
        }
    }
    let root = if *has_instances {
        String::new()
    } else {
        format!("const _: () = {{ #[used] static SHAPE: fn() = <r#{name} as {PROBE}::Shape>::shape; }};")
    };
    format!(" impl{declared} {PROBE}::Shape for r#{name}{arguments} {bounds} {{ fn shape() {{ {body} }} }} {root}")
}

/// Returns a `Default` impl that replaces a generic struct's derived one and probes its fields. The fields of each
/// instance are probed where it is constructed, and the derived impl may be the only code that does so.
pub(super) fn default_of(record: &Record) -> String {
    let Record { name, generics: RecordGenerics { declared, arguments, bounds, .. }, .. } = record;
    let mut needs = String::new();
    let mut body = format!("{PROBE}::shape::<Self>();");
    for Field { ty, .. } in &record.variants[0].fields {
        needs += &format!("{ty}: ::std::default::Default, ");
        body += &format!("let _: {ty} = ::std::default::Default::default();");
    }
    let head = format!("impl{declared} ::std::default::Default for r#{name}{arguments}");
    let bounds = bounds.trim_start_matches("where");
    let result = format!("{PROBE}::any::<{{ u32::MAX }}, _>()");
    format!(" {head} where {needs}{bounds} {{ fn default() -> Self {{ {body} {result} }} }}")
}
