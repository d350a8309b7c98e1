//! The standard library. A method that is one C++ expression, or a few statements, is an entry in a table. One that
//! calls a closure or makes an iterator is code.

mod conditions;
mod conversions;
mod entries;
mod general;
mod maps;
mod options;
mod sequences;
mod sorting;
mod streams;
mod table;
mod templates;
mod text;

use super::calls::refuse_precompiled;
use super::iter::{ADVANCING, ITERATOR_COMPARISONS};
use super::{Lowered, Lowerer, Value, refuse};
use crate::port::probe::Callee;
use crate::port::ty::{Access, Std, Ty};
use crate::wording::Words;

/// Those that take `&mut self`, and are not in a table or named for it.
static CHANGING: Words = Words::new(
    "take replace insert pop_if get_or_insert get_or_insert_with get_or_insert_default take_if entry first_entry \
    last_entry retain drain splice extend dedup_by dedup_by_key resize_with fill_with clone_from \
    select_nth_unstable_by select_nth_unstable_by_key sort_by sort_by_key sort_by_cached_key sort_unstable_by \
    sort_unstable_by_key write_str write_char write_all write",
);

pub fn changes_receiver(name: &str) -> bool {
    name.contains("_mut")
        || name.ends_with("_assign")
        || CHANGING.has(name)
        || ADVANCING.contains(&name)
        || table::changes(name)
}

/// Whether the method is written another way if its result is not used.
pub fn has_plainer_statement(owner: &Ty, name: &str) -> bool {
    table::entries(owner, name).any(|entry| entry.conditions.contains(&"unused"))
}

/// The last segment of a path, with its trait where a type may have two methods of the name.
pub fn method_name(path: &str) -> &str {
    match path.rsplit("::").next().unwrap_or(path) {
        "fmt" if path.ends_with("Display>::fmt") => "Display::fmt",
        "fmt" if path.ends_with("Debug>::fmt") => "Debug::fmt",
        name if path.contains("Iterator>::") => {
            ITERATOR_COMPARISONS.iter().find(|own| own.ends_with(&format!("::{name}"))).unwrap_or(&name)
        }
        name => name,
    }
}

/// A method or a function, with its arguments evaluated.
struct Call<'c, 'p> {
    name: &'c str,
    /// The receiver is the first.
    args: Vec<Value<'p>>,
    result: &'c Ty,
}

impl<'p> Call<'_, 'p> {
    fn arg(&self, index: usize) -> Value<'p> {
        self.args.get(index).cloned().unwrap_or_else(Value::unit)
    }

    fn receiver(&self) -> Value<'p> {
        self.arg(0)
    }

    fn owner(&self) -> &Ty {
        &self.args[0].ty
    }

    /// What a method that lends does with its receiver.
    fn access(&self) -> Access {
        if self.name.contains("_mut") { Access::Mutable } else { Access::Shared }
    }
}

/// `None` if the call is not one of its own.
type Family<'p> = fn(&mut Lowerer<'p>, &Call<'_, 'p>) -> Lowered<Option<Value<'p>>>;

impl<'p> Lowerer<'p> {
    /// A function by its path, which may be a method's.
    pub(super) fn standard_call(
        &mut self,
        callee: &Callee,
        mut args: Vec<Value<'p>>,
        result: &Ty,
    ) -> Lowered<Value<'p>> {
        let (path, owner, generics) = match callee {
            Callee::Standard { path, owner, generics } => (path, owner, generics),
            Callee::Precompiled { path, .. } => return refuse_precompiled(path),
            Callee::User(_) => return refuse("this call", "use a closure"),
        };
        if let ("core::mem::size_of", [Ty::Int(int)]) = (path.as_str(), &**generics) {
            return self.integer((int.bits / 8).into(), result);
        }
        let call = Call { name: method_name(path), args: args.clone(), result };
        let made = match owner {
            Some(owner) => self.associated_function(owner, &call)?,
            None => self.free_function(path, &call)?,
        };
        if let Some(value) = made {
            return Ok(value);
        }
        match (owner, args.first()) {
            (Some(owner), Some(first)) if first.ty.peeled() == owner.peeled() || owner.is_unsized() => {
                args[0] = self.reached(args[0].clone(), owner, Access::Shared)?;
                self.standard_method(call.name, args, result)
            }
            (Some(owner), _) => self.unknown(owner, &call),
            (None, _) => {
                self.spell(result)?;
                refuse(format!("`{path}`"), HELP)
            }
        }
    }

    /// The receiver has the type that the method belongs to.
    pub(super) fn standard_method(&mut self, name: &str, args: Vec<Value<'p>>, result: &Ty) -> Lowered<Value<'p>> {
        let call = Call { name, args, result };
        let own: Family<'p> = match call.owner() {
            ty if ty.is_maybe() => Self::option_method,
            ty if ty.is_text() => Self::text_method,
            ty if ty.is_map() || ty.is_set() || ty.is(Std::Entry) => Self::map_method,
            ty if ty.is_sequence() || ty.is(Std::BinaryHeap) => Self::sequence_method,
            ty if ty.is_range() => Self::range_method,
            _ => Self::stream_method,
        };
        for family in [own, Self::tabled_method, Self::general_method, Self::iterating_method] {
            if let Some(value) = family(self, &call)? {
                return Ok(value);
            }
        }
        self.unknown(call.owner(), &call)
    }

    fn iterating_method(&mut self, call: &Call<'_, 'p>) -> Lowered<Option<Value<'p>>> {
        let owner = call.owner().peeled();
        if matches!(call.name, "iter" | "iter_mut") {
            let lent = self.borrowed(call.receiver(), call.access())?;
            return self.plan_of(lent).map(|plan| Some(plan.into_value()));
        }
        let is_iterator = matches!(owner, Ty::Iterator(_)) || owner.is_range() || self.users_next(owner).is_some();
        if is_iterator || call.name == "into_iter" {
            return self.iterator_method(call.name, call.args.clone(), call.result);
        }
        Ok(None)
    }

    fn unknown(&mut self, owner: &Ty, call: &Call<'_, 'p>) -> Lowered<Value<'p>> {
        for ty in [owner.peeled(), call.result].into_iter().filter(|ty| matches!(ty, Ty::Other(_))) {
            self.spell(ty)?;
        }
        let name = call.name;
        if table::needs_known_alphabet(owner, name) {
            let what = format!("`{name}`, since the program may meet characters outside ASCII");
            let twin = name
                .replacen('_', "_ascii_", 1)
                .replace("numeric", if name == "is_numeric" { "digit" } else { "numeric" });
            return refuse(what, format!("use `{twin}`"));
        }
        refuse(format!("`{name}` of `{owner}`"), HELP)
    }
}

const HELP: &str = "write it as a loop, or with the methods that the manual's page on deriving C++ lists";
