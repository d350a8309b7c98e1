//! The bounds of the library's items. One in lower case asks for a method of that name.

use std::cell::RefCell;

use super::calls::Wanted;
use super::lookup::{Selected, is_borrowed_form};
use super::{Builder, Built, Operand, Sight, refuse};
use crate::port::ir::{Ability, Alphabet, Expr, LocalId, Overflow, PurityDemand};
use crate::port::library::{Bindings, Item, Pattern};
use crate::port::refusal::Refusal;
use crate::port::ty::{Access, Callable, Int, Std, Ty, U8};

/// The arguments of a call, without a receiver that is yet to be adjusted, and what is wanted of it.
type Call<'c> = (&'c [Option<&'c Expr>], Wanted<'c>);

impl<'p> Builder<'p> {
    /// Without a call, those that are about a call, or about a variable that is not yet bound, are taken to hold.
    pub(super) fn bounds_hold(&self, item: &'static Item, bindings: &Bindings, call: Option<Call<'_>>) -> bool {
        item.bounds.iter().all(|(pattern, bound)| match (bound.as_str(), call) {
            ("Unused" | "Zero" | "Decimal", None) => true,
            ("Unused", Some((_, wanted))) => {
                wanted.is_unused && !bindings.types.iter().any(|(_, ty)| self.types.needs_drop(ty))
            }
            ("Zero", Some((args, _))) => argument_for(pattern, item, args).is_some_and(Expr::is_zero),
            ("Decimal", Some((args, _))) => argument_for(pattern, item, args).and_then(Expr::as_integer) == Some(10),
            (bound, _) => self.resolve(pattern, bindings).map_or(call.is_none(), |ty| self.holds(bound, &ty)),
        })
    }

    fn holds(&self, bound: &'static str, ty: &Ty) -> bool {
        let number = |test: fn(Int) -> bool| ty.int().is_some_and(test);
        let is_named = |names: &[&str]| ty.model_name().is_some_and(|name| names.contains(&name));
        match bound {
            "Integer" => ty.int().is_some(),
            "Signed" => number(|int| int.is_signed),
            "Unsigned" => ty.is_unsigned(),
            // C++ does its arithmetic as Rust's wrapping methods do.
            "Modular" => number(|int| !int.is_signed && !int.is_narrow()),
            "Wide" => number(|int| int.bits > 64),
            "Float" => ty.is_float(),
            "Number" => ty.int().is_some() || ty.is_float(),
            "Scalar" => ty.peeled().is_scalar(),
            "Discrete" => ty.is_scalar() && !ty.is_float(),
            "Arithmetic" => ty.int().is_some() || ty.is_float() || ty.is_model("Wrapping"),
            "Unit" => *ty == Ty::Char || *ty == U8,
            // Each is one byte of a text.
            "Narrow" => *ty == U8 || self.alphabet == Alphabet::Ascii,
            "Text" => ty.peeled().is_text() || *ty.peeled() == Ty::Char || ty.peeled().contents() == Some(Ty::Str),
            "Short" => *ty.peeled() == Ty::Char,
            "Standard" => !ty.peeled().is_users(),
            "Function" => ty.signature().is_some(),
            "Erased" => ty.is_erased(),
            "Sized" => !ty.is_unsized(),
            "Same" => ty.argument(0) == ty.argument(1),
            "Istream" => matches!(ty.std(), Some(Std::Stdin | Std::InputWords | Std::File)),
            "Ostream" => matches!(ty.std(), Some(Std::Stdout | Std::Stderr | Std::BufWriter | Std::File)),
            // A slice of bytes has its own `bytes` and `split`.
            "Reader" => !ty.is_unsized() && self.has(ty, "read"),
            // `>>` reads a word of it. It would take a byte for a character.
            "Extractable" => number(|int| (16..=64).contains(&int.bits)) || ty.is(Std::String) || *ty == Ty::Char,
            "One" => *ty == Ty::Value("1".into()),
            "Byte" => number(|int| int.bits == 8),
            "Contiguous" => ty.is_contiguous(),
            "Container" => ty.is_collection() || ty.is_contiguous(),
            "Map" => ty.is_map(),
            "Set" => ty.is_set(),
            "Linked" => ty.is_map() || ty.is_set() || ty.is(Std::LinkedList),
            "Hashed" => ty.is(Std::HashMap) || ty.is(Std::HashSet),
            "Tree" => ty.is(Std::BTreeMap) || ty.is(Std::BTreeSet),
            "Ordered" => self.holds("Tree", ty) || ty.is(Std::LinkedList),
            "Key" => ty.is_map() || ty.is_set(),
            "Extensible" => ty.is_collection() || ty.is(Std::String) || matches!(ty, Ty::Tuple(_)),
            // C++ can make one from a pair of iterators.
            "Copyable" => {
                ty.is(Std::String) || (ty.is_collection() && !ty.is_map() && !self.holds("Distinct", &ty.argument(0)))
            }
            "Numbered" => is_named(&["Elements", "Owned", "Windows", "Chunks", "BackChunks", "RepeatN"]),
            // The length of a range of a tree is not known. That of a range of numbers matters only under an adaptor,
            // which may make a few items of more than a `usize` can count.
            "Counted" => !self.types.holds(ty, |part| {
                let is_of_tree = part.is_model("Entries") && self.holds("Tree", part.argument(0).peeled());
                (is_of_tree || (part != ty && may_be_too_long(part))).then_some(true)
            }),
            // From its back, `"a---b".split("--")` has other pieces.
            "Reversible" => !self.types.holds(ty, |ty| {
                (ty.is_model("Split") && self.holds("Text", &ty.argument(0)) && !self.holds("Short", &ty.argument(0)))
                    .then_some(true)
            }),
            "Recursive" => self.types.holds_recursive(ty),
            "Quiet" => !self.types.holds(ty, |ty| match ty {
                Ty::Function(..) => Some(true),
                _ if ty.is_users() && self.is_cloned_by_hand(ty) => Some(true),
                _ => self.is_seen_to_advance(ty),
            }),
            // Once the iterator has returned `None`, further calls of `next` return `None` and have no effects.
            "Fused" => !self.types.holds(ty, |ty| {
                let may_resume = ["MapWhile", "Scan", "FromFn", "DynIterator"].iter().any(|name| ty.is_model(name));
                (may_resume || (ty.is_users() && self.has(ty, "next"))).then_some(true)
            }),
            // The iterator's type shows that it has at most one item. Rust's `flatten` has a fast path for those.
            "OneShot" if is_named(&["Cloned", "Filter", "FilterMap", "Map"]) => self.holds(bound, &ty.argument(0)),
            "OneShot" if is_named(&["Owned"]) => matches!(ty.argument(0), Ty::Array(_, 0 | 1)),
            "OneShot" => ty.peeled().is_model("Once"),
            // Its `at` may be asked twice for one index. That of a vector's `into_iter` moves the element out.
            "Rereadable" => {
                let is_emptied =
                    |part: &Ty| part.is_model("Owned") && self.types.owns_heap(&part.argument(0).argument(0));
                self.has(ty, "at")
                    && self.holds("Quiet", ty)
                    && !self.types.holds(ty, |part| is_emptied(part).then_some(true))
            }
            // Nothing can tell when its items are made, if its closures have no effects, which is checked later.
            "Pure" => !self.types.holds(ty, |ty| match ty {
                Ty::Function(kind, ..) => Some(*kind != Callable::Closure),
                _ => self.is_seen_to_advance(ty),
            }),
            "Finite" => !self.types.holds(ty, |ty| {
                let endless = ["RangeFrom", "Repeat", "RepeatWith", "Cycle", "Successors", "FromFn"];
                ty.model_name().is_some_and(|name| endless.contains(&name)).then_some(true)
            }),
            "Total" => !self.types.holds(ty, |ty| ty.is_float().then_some(true)),
            "Cheap" => !self.types.owns_heap(ty),
            "Blank" => self.is_blank_by_default(ty),
            "Exchangeable" => *ty != Ty::Bool && ty.access().is_none() && !ty.is_erased() && !ty.is_closure(),
            "Forgettable" => !self.types.owns(ty, |ty| ty.is(Std::BufWriter)),
            "Inert" => !self.types.has_drop_glue(ty),
            "Dropped" => self.types.needs_drop(ty),
            // C++'s copy of it is Rust's clone, and nothing has to run where one ends.
            "Bitwise" => !self.is_cloned_by_hand(ty) && !self.types.has_drop_glue(ty),
            // A shared reference to it has its address.
            "Addressed" => !self.types.is_small(ty) && !ty.is_unsized(),
            "Dyn" => ty.is_dyn(),
            // Rust's `size_hint` of it is its length.
            "Exact" if ty.is_users() => self.hand_written("ExactSizeIterator", ty).is_some(),
            "Exact" => {
                let is_chars = |ty: &Ty| (ty.is_model("Units") && ty.argument(0) == Ty::Char).then_some(true);
                self.has(ty, "len") && self.holds("Counted", ty) && !self.types.holds(ty, is_chars)
            }
            "Users" => ty.is_users(),
            "RawBuffers" => self.source.facts.calls(&["as_ptr", "as_mut_ptr"], Ty::is_contiguous),
            // No pointer can have written past the end of a vector: none was made here, and the caller lent nothing.
            "Untouched" => {
                let may_write = |&param: &LocalId| {
                    self.types.borrows(&self.draft.function.locals[param].ty) == Some(Access::Mutable)
                };
                !self.draft.has_raw_buffer && !self.draft.function.params.iter().any(may_write)
            }
            // Something can tell apart two values that compare as equal.
            "Distinct" => {
                let has_own = |ty: &Ty| ["Ord", "PartialOrd", "PartialEq"].iter().any(|name| self.has_own(name, ty));
                self.types.holds(ty, |ty| has_own(ty).then_some(true))
            }
            "Plain" => !self.holds("Distinct", ty),
            "Ascii" => self.alphabet == Alphabet::Ascii,
            "Latin" => self.alphabet == Alphabet::Latin,
            "Wraps" => self.source.overflow == Overflow::Wraps,
            "Checked" => self.source.overflow == Overflow::Never,
            _ if bound.starts_with(char::is_lowercase) => self.has(ty, bound),
            // The others always hold, and `meet_needs` acts on them.
            _ => true,
        }
    }

    /// Whether other code can tell how far the iterator has gone. There is no verdict on what only holds others.
    fn is_seen_to_advance(&self, ty: &Ty) -> Option<bool> {
        match ty {
            Ty::Ref(Access::Mutable, target) => Some(self.has(target, "next")),
            _ if ty.is_users() => Some(self.has(ty, "next")),
            _ => ["InputLines", "InputBytes", "InputParts"].iter().any(|name| ty.is_model(name)).then_some(true),
        }
    }

    fn require_pure_closures(&mut self, ty: &Ty, args: &[Operand]) {
        let refusal = Refusal {
            trail: self.trail(),
            unmodelled: Some("itertools"),
            ..Refusal::new("an adaptor that looks ahead through a closure with effects", "`collect` its source first")
        };
        let closures = RefCell::new(Vec::new());
        self.types.holds(ty, |part| part.is_closure().then(|| closures.borrow_mut().push(part.clone())).and(None));
        for ty in closures.into_inner() {
            let arguments = args.iter().map(|arg| arg.0.clone()).collect();
            self.draft.function.pure_closures.push(PurityDemand { ty, arguments, refusal: refusal.clone() });
        }
    }

    /// Does what the item's bounds ask for, and says whether it uses the streams.
    pub(super) fn meet_needs(&mut self, selected: &Selected, args: &[Operand]) -> Built<bool> {
        let mut uses_streams = false;
        for (pattern, bound) in &selected.item.bounds {
            let ty = self.resolve(pattern, &selected.bindings).unwrap_or_else(Ty::unit);
            match bound.as_str() {
                "Eq" => self.require(&ty, Ability::Equality)?,
                "Ord" => self.require(&ty, Ability::Order)?,
                "Key" if selected.bindings.get('Q').is_some_and(|sought| !can_make_key(&ty.argument(0), sought)) => {
                    return refuse(
                        format!("a lookup by something other than a `{}`", ty.argument(0)),
                        "make a whole key",
                    );
                }
                "Key" | "Copyable" if self.holds("Hashed", &ty) => self.require(&ty.argument(0), Ability::Hash)?,
                "Key" | "Copyable" if self.holds("Tree", &ty) || ty.is(Std::BinaryHeap) => {
                    self.require(&ty.argument(0), Ability::Order)?
                }
                "Unicode" => self.needs_unicode(),
                "Unending" if ty == Ty::Char => self.needs_unicode(),
                "PassesOptions" => self.see(Sight::OptionsPassedOn),
                "Pure" => self.require_pure_closures(&ty, args),
                "Input" if ty.is_erased() => self.see(Sight::BufferedInput),
                "Words" if ty.is_erased() => self.see(Sight::Words),
                "Chunks" => self.see(Sight::InputChunks),
                "Readable" if ty.is_text() || ty == Ty::Char || ty.argument(0) == Ty::Char => self.needs_unicode(),
                "Hash" => self.require(&ty, Ability::Hash)?,
                "Touches" => self.draft.has_raw_buffer = true,
                "Weak" => self.see(Sight::WeakOwner),
                "Sole" => self.see(Sight::SoleOwner),
                "Buffer" => self.see(Sight::BufferedFile),
                "Writer" => self.see(Sight::BufferedOutput),
                "Exit" if !self.draft.is_flushed => self.see(Sight::UnflushedExit),
                "Flush" => self.draft.is_flushed = true,
                _ => {}
            }
            uses_streams |= ["Input", "Words", "Chunks", "Io", "Flush", "Writer", "Exit"].contains(&bound.as_str());
        }
        Ok(uses_streams)
    }

    /// In `it.by_ref().zip(0..2)`, `next` takes a third item from `it`. Rust's `fold` does not if it knows both
    /// lengths, and which consumers are built on `fold` is not specified.
    pub(super) fn check_consumer(&self, selected: &Selected) -> Built<()> {
        let mut consumed = selected.params.iter().filter(|ty| ty.access().is_none());
        if self.instance().is_some()
            && consumed.any(|ty| self.zips_borrowed_iterator(ty))
            && !self.has(&selected.result, "next")
        {
            return refuse(
                "a `zip` that may or may not take one item too many from a borrowed iterator",
                "put the borrowed iterator second, or use a `for` loop",
            );
        }
        Ok(())
    }

    /// Whether the type holds a `zip` whose first side borrows an iterator, and whose sides may know their lengths.
    fn zips_borrowed_iterator(&self, ty: &Ty) -> bool {
        let is_borrowed_with_length = |part: &Ty| match part {
            Ty::Ref(Access::Mutable, target) if self.has(target, "next") => Some(self.may_know_length(target)),
            _ => None,
        };
        self.types.holds(ty, |part| {
            let is_counted_zip = part.is_model("Zip") && self.may_know_length(&part.argument(1));
            (is_counted_zip && self.types.holds(&part.argument(0), is_borrowed_with_length)).then_some(true)
        })
    }

    /// Whether Rust's iterator may be `TrustedLen`.
    fn may_know_length(&self, iterator: &Ty) -> bool {
        // These adaptors can be `TrustedLen` without having a `len`.
        let is_trusted_adaptor = |part: &Ty| ["Chain", "Flatten", "Take"].iter().any(|name| part.is_model(name));
        // The model of `chars` has a length if the text is ASCII, but Rust's has none.
        let is_chars = iterator.is_model("Units") && iterator.argument(0) == Ty::Char;
        (self.has(iterator, "len") && !is_chars)
            || self.types.holds(iterator, |part| is_trusted_adaptor(part).then_some(true))
    }
}

fn may_be_too_long(range: &Ty) -> bool {
    let bits = range.parts().first().and_then(Ty::int).map_or(0, |int| int.bits);
    (range.is_model("Range") && bits > 64) || (range.is_model("RangeInclusive") && bits >= 64)
}

/// C++ looks up only whole keys. A hand-written `Borrow` cannot be undone, a slice may be too long for an array, and
/// an `Rc` would need memory of its own.
fn can_make_key(key: &Ty, sought: &Ty) -> bool {
    is_borrowed_form(key, sought) && (key == sought || !matches!(key, Ty::Array(..) | Ty::Std(Std::Rc, _)))
}

/// The argument whose parameter has the pattern, or else the last.
fn argument_for<'a>(pattern: &Pattern, item: &Item, args: &[Option<&'a Expr>]) -> Option<&'a Expr> {
    args[item.params.iter().rposition(|param| param == pattern).unwrap_or(args.len() - 1)]
}
