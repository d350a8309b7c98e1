//! Inserts the type probes for paths that name constants, functions and constructors.

use super::{Instrumenter, PROBE, TWIN};
use crate::port::syntax::*;
use crate::port::ty::Ty;
use crate::text::wording::listed;

fn twin_call(expr: &Expr, ExprPath { name, prefix, .. }: &ExprPath) -> String {
    format!("{PROBE}::Call::<{}, _>({prefix}{name}{TWIN}(&())).done()", expr.id)
}

/// Returns whether a primitive type has an inherent constant of this name, which takes priority over any trait's
/// constant.
fn is_inherent(number: &Ty, name: &str) -> bool {
    let of_floats = ["EPSILON", "INFINITY", "NEG_INFINITY", "NAN", "MIN_POSITIVE"];
    match number {
        Ty::Int(_) => ["MIN", "MAX", "BITS"].contains(&name),
        Ty::F32 | Ty::F64 => ["MIN", "MAX"].contains(&name) || of_floats.contains(&name),
        _ => *number == Ty::Char && ["MIN", "MAX"].contains(&name),
    }
}

impl<'p> Instrumenter<'p> {
    pub(super) fn path(&mut self, expr: &Expr, path: &ExprPath) {
        let is_tuple_constructor = ["Some", "Ok", "Err"].contains(&path.name.as_str())
            || self.program.records.iter().flat_map(|record| &record.variants).any(|variant| {
                variant.name == path.name && variant.fields.first().is_some_and(|field| field.name == "0")
            });
        let is_unit = self.program.records.iter().any(|record| {
            let is_self =
                path.name == "Self" && self.function.owner.as_ref().is_some_and(|it| it.type_name == record.name);
            let is_elsewhere =
                record.is_enum && path.qualifier.as_ref().is_some_and(|it| it != "Self" && *it != record.name);
            record.variants.iter().any(|it| it.fields.is_empty() && (is_self || it.name == path.name)) && !is_elsewhere
        });
        let is_inferred = path.qualifier.as_ref().is_some_and(|name| name != "Self" && self.is_generic_record(name));
        if self.is_users_constant(path) && is_inferred && !path.prefix.contains('<') {
            // A constant is usually probed at the start of its block. In `Matrix::ZERO`, only the context determines
            // the type's generic arguments, so the probe must be in the expression itself.
            let before = format!("(if {PROBE}::never() {{ {} }} else {{ ", twin_call(expr, path));
            self.around(expr, &before, " })", |_| {});
        } else if self.is_users_constant(path) {
            self.call_twin(expr, path);
        } else if let Some(arity) = self.arity_of_tuple_struct(path) {
            // A symbol spells the type of a tuple struct's constructor like the struct itself. The constructor is
            // coerced to a function pointer first, so that the probe can tell them apart.
            let pointer = format!("{{ let __make: fn({}) -> _ = ", listed(vec!["_"; arity]));
            self.function_value(expr, |this| this.around(expr, &pointer, "; __make }", |_| {}));
        } else if path.is_function || (is_tuple_constructor && !is_unit) {
            self.function_value(expr, |_| {});
        } else if expr.span.is_empty() {
            // An empty span means that the name is inside a format string, as in `"{PI}"`, where no probe can be
            // inserted.
            self.twin_calls += &format!("{PROBE}::value::<{}, _>({});", expr.id, path.name);
        } else {
            self.probe_constructor(expr, &path.name, |_| {});
        }
    }

    fn arity_of_tuple_struct(&self, path: &ExprPath) -> Option<usize> {
        let names = match &self.function.owner {
            Some(owner) if path.name == "Self" => self.program.meanings(&owner.type_name),
            _ => self.program.meanings(&path.name),
        };
        let is_qualifier = |record: &Record| record.is_enum && Some(&record.name) == path.qualifier.as_ref();
        if path.qualifier.as_deref() == Some("Self") || self.program.records.iter().any(is_qualifier) {
            return None;
        }
        match self.program.records.iter().find(|record| names.contains(&&*record.name) && !record.is_enum) {
            Some(record) => Some(record.variants[0].fields.len()).filter(|&count| count > 0),
            None => names.iter().any(|name| ["Reverse", "Wrapping", "OrderedFloat"].contains(name)).then_some(1),
        }
    }

    fn function_value(&mut self, expr: &Expr, walk: impl FnOnce(&mut Self)) {
        self.around(expr, &format!("{PROBE}::function::<{}, _, _, _>(", expr.id), ").done()", walk);
    }

    pub(super) fn is_users_constant(&self, path: &ExprPath) -> bool {
        let is_variant = |record: &Record| {
            let owner = self.function.owner.as_ref().filter(|_| path.qualifier.as_deref() == Some("Self"));
            Some(&record.name) == owner.map(|owner| &owner.type_name).or(path.qualifier.as_ref())
                && record.variants.iter().any(|it| it.name == path.name)
        };
        self.program.constant_names.contains(&path.name)
            && !self.is_surely_standard(path)
            && !self.program.records.iter().any(is_variant)
    }

    /// Returns whether a path certainly names a standard library constant, although the user has a constant of the same
    /// name. A wrong `false` causes only a refusal: the path is then probed by a call of its [twin](super::TWIN), which
    /// only the user's constants have, so the instrumented program fails to compile.
    fn is_surely_standard(&self, ExprPath { name, qualifier, prefix, .. }: &ExprPath) -> bool {
        let Some(qualifier) = qualifier else { return false };
        let words: Vec<&str> = prefix.split([':', '<', '>', ' ', '\n']).filter(|word| !word.is_empty()).collect();
        match words[..] {
            ["std" | "core", ..] | ["f32" | "f64", "consts"] => !words.contains(&"as"),
            _ if self.program.modules.contains(qualifier) => false,
            ["consts"] => self.program.meanings(qualifier).len() == 1,
            [only] => self.number_named(only).is_some_and(|ty| is_inherent(&ty, name)),
            _ => false,
        }
    }

    /// Returns the primitive type that a name certainly stands for, looking through `Self` and type aliases.
    fn number_named(&self, word: &str) -> Option<Ty> {
        let word = self.function.owner.as_ref().filter(|_| word == "Self").map_or(word, |owner| &owner.type_name);
        let meanings = self.program.meanings(word);
        let is_parameter = self.function.generics.iter().any(|it| matches!(it, Generic::Type(name) if name == word));
        let is_record = self.program.records.iter().any(|record| meanings.contains(&&*record.name));
        meanings.into_iter().find_map(Ty::primitive).filter(|_| !is_parameter && !is_record)
    }

    pub(super) fn call_twin(&mut self, expr: &Expr, path: &ExprPath) {
        self.twin_calls += &(twin_call(expr, path) + ";");
    }

    pub(super) fn with_twin_calls(&mut self, offset: usize, start: &str, walk: impl FnOnce(&mut Self)) {
        self.edits.insert(offset, start);
        let outer = std::mem::take(&mut self.twin_calls);
        let slot = self.edits.reserve(offset);
        walk(self);
        let calls = std::mem::replace(&mut self.twin_calls, outer);
        if !calls.is_empty() {
            // The calls of constants' twin functions are wrapped in a closure, since a `const fn` may contain such a
            // closure but may not make the calls itself.
            self.edits.fill(
                slot,
                format!("{PROBE}::keep(|| {{ {PROBE}::closure::<{}, 0, 0>(); {calls} }});", self.function.id),
            );
        }
    }
}
