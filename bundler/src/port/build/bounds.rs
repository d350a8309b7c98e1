//! Defines the bounds that library items declare, such as `T: Signed`. `bound_holds` has the bounds that select an
//! item, and `apply_bounds` those that take effect once it is selected. A bound in lower case, such as `I: next`,
//! requires a method of that name.

use std::cell::RefCell;

use super::expectation::Expectation;
use super::lookup::{SelectedItem, is_borrowed_form};
use super::{BuildResult, IrBuilder, Observation, Operand, refuse};
use crate::port::ir::{Ability, CharacterRange, Expr, LocalId, OverflowMode, PurityDemand};
use crate::port::library::{LibraryItem, TypeBindings, TypePattern};
use crate::port::refusal::Refusal;
use crate::port::ty::{Access, Callable, Int, Std, Ty, U8};

/// The arguments of a call and its expected result. A receiver is `None` until it has been dereferenced or borrowed to
/// fit the method.
type CallArguments<'c> = (&'c [Option<&'c Expr>], Expectation<'c>);

impl<'p> IrBuilder<'p> {
    /// Whether all the item's bounds hold. If `call` is `None`, bounds on the call's arguments or result, and bounds on
    /// type variables that are not yet bound, are assumed to hold.
    pub(super) fn bounds_hold(
        &self,
        item: &'static LibraryItem,
        bindings: &TypeBindings,
        call: Option<CallArguments<'_>>,
    ) -> bool {
        item.bounds.iter().all(|(pattern, bound)| match (bound.as_str(), call) {
            ("Unused" | "Zero" | "Decimal", None) => true,
            ("Unused", Some((_, expected))) => {
                expected.is_unused && !bindings.types.iter().any(|(_, ty)| self.types.needs_drop(ty))
            }
            ("Zero", Some((args, _))) => argument_for(pattern, item, args).is_some_and(Expr::is_zero),
            ("Decimal", Some((args, _))) => argument_for(pattern, item, args).and_then(Expr::as_integer) == Some(10),
            (bound, _) => self.resolve(pattern, bindings).map_or(call.is_none(), |ty| self.bound_holds(bound, &ty)),
        })
    }

    fn bound_holds(&self, bound: &'static str, ty: &Ty) -> bool {
        let number = |test: fn(Int) -> bool| ty.int().is_some_and(test);
        let is_named = |names: &[&str]| ty.model_name().is_some_and(|name| names.contains(&name));
        match bound {
            "Integer" => ty.int().is_some(),
            "Signed" => number(|int| int.is_signed),
            "Unsigned" => ty.is_unsigned(),
            // `Modular` integers are unsigned and not promoted to `int`, so their C++ arithmetic wraps as Rust's
            // `wrapping_` methods do.
            "Modular" => number(|int| !int.is_signed && !int.is_narrow()),
            "Wide" => number(|int| int.bits > 64),
            "Float" => ty.is_float(),
            "Number" => ty.int().is_some() || ty.is_float(),
            "Scalar" => ty.peeled().is_scalar(),
            "Discrete" => ty.is_scalar() && !ty.is_float(),
            "Arithmetic" => ty.int().is_some() || ty.is_float() || ty.is_model("Wrapping"),
            "Unit" => *ty == Ty::Char || *ty == U8,
            // A `Narrow` unit of text takes one byte: it is a `u8`, or a `char` in a program whose text is all ASCII.
            "Narrow" => *ty == U8 || self.alphabet == CharacterRange::Ascii,
            "Text" => ty.peeled().is_text() || *ty.peeled() == Ty::Char || ty.peeled().contents() == Some(Ty::Str),
            "Short" => *ty.peeled() == Ty::Char,
            "Standard" => !ty.peeled().is_users(),
            "Function" => ty.signature().is_some(),
            "Erased" => ty.is_erased(),
            "Sized" => !ty.is_unsized(),
            "Same" => ty.argument(0) == ty.argument(1),
            "Istream" => matches!(ty.std(), Some(Std::Stdin | Std::InputWords | Std::File)),
            "Ostream" => matches!(ty.std(), Some(Std::Stdout | Std::Stderr | Std::BufWriter | Std::File)),
            // A `Reader` excludes `[u8]`, whose own `bytes` and `split` must not resolve to the reader's methods.
            "Reader" => !ty.is_unsized() && self.has_method(ty, "read"),
            // C++'s `>>` can read an `Extractable` type. It would read an 8-bit integer as a character, so those are
            // excluded.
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
            "Ordered" => self.bound_holds("Tree", ty) || ty.is(Std::LinkedList),
            "Key" => ty.is_map() || ty.is_set(),
            "Extensible" => ty.is_collection() || ty.is(Std::String) || matches!(ty, Ty::Tuple(_)),
            // C++ can construct a `Copyable` container from a pair of iterators.
            "Copyable" => {
                ty.is(Std::String)
                    || (ty.is_collection() && !ty.is_map() && !self.bound_holds("Distinct", &ty.argument(0)))
            }
            // A `Numbered` iterator keeps its position in a range of `indices`, and gets each item from its `at`
            // method.
            "Numbered" => is_named(&["Elements", "Owned", "Windows", "Chunks", "BackChunks", "RepeatN"]),
            // A `Counted` iterator's model has a `len` that can be trusted. That of a B-tree's `range` does not. A
            // range of wide integers may have more items than a `usize` can count. Counting it alone overflows in Rust
            // too, so it is excluded only inside an adaptor, which may leave few items.
            "Counted" => !self.types.holds(ty, |part| {
                let is_of_tree = part.is_model("Entries") && self.bound_holds("Tree", part.argument(0).peeled());
                (is_of_tree || (part != ty && may_be_too_long(part))).then_some(true)
            }),
            // A `Reversible` iterator yields the same items from either end. A split at a string does not:
            // `"a---b".split("--")` has other pieces from the back.
            "Reversible" => !self.types.holds(ty, |ty| {
                (ty.is_model("Split")
                    && self.bound_holds("Text", &ty.argument(0))
                    && !self.bound_holds("Short", &ty.argument(0)))
                .then_some(true)
            }),
            "Recursive" => self.types.holds_recursive(ty),
            // Advancing a `Quiet` iterator has no visible effect: it calls no closure or hand-written `clone`, and
            // advances no iterator that other code can see.
            "Quiet" => !self.types.holds(ty, |ty| match ty {
                Ty::Function(..) => Some(true),
                _ if ty.is_users() && self.is_cloned_by_hand(ty) => Some(true),
                _ => self.is_progress_observable(ty),
            }),
            // Once a `Fused` iterator has returned `None`, further calls of `next` return `None` and have no effects.
            "Fused" => !self.types.holds(ty, |ty| {
                let may_resume = ["MapWhile", "Scan", "FromFn", "DynIterator"].iter().any(|name| ty.is_model(name));
                (may_resume || (ty.is_users() && self.has_method(ty, "next"))).then_some(true)
            }),
            // A `OneShot` iterator's type shows that it has at most one item. Rust's `flatten` skips over such inner
            // iterators in a different way, which its model copies.
            "OneShot" if is_named(&["Cloned", "Filter", "FilterMap", "Map"]) => {
                self.bound_holds(bound, &ty.argument(0))
            }
            "OneShot" if is_named(&["Owned"]) => matches!(ty.argument(0), Ty::Array(_, 0 | 1)),
            "OneShot" => ty.peeled().is_model("Once"),
            // A `Rereadable` iterator's `at` may be called twice for one index. A vector's `into_iter` is not one if
            // its elements own memory, since its `at` moves the element out.
            "Rereadable" => {
                let is_emptied =
                    |part: &Ty| part.is_model("Owned") && self.types.owns_heap(&part.argument(0).argument(0));
                self.has_method(ty, "at")
                    && self.bound_holds("Quiet", ty)
                    && !self.types.holds(ty, |part| is_emptied(part).then_some(true))
            }
            // No code can tell when a `Pure` iterator's items are computed, provided that its closures have no effects.
            // That is checked once the program is built.
            "Pure" => !self.types.holds(ty, |ty| match ty {
                Ty::Function(kind, ..) => Some(*kind != Callable::Closure),
                _ => self.is_progress_observable(ty),
            }),
            "Finite" => !self.types.holds(ty, |ty| {
                let endless = ["RangeFrom", "Repeat", "RepeatWith", "Cycle", "Successors", "FromFn"];
                ty.model_name().is_some_and(|name| endless.contains(&name)).then_some(true)
            }),
            "Total" => !self.types.holds(ty, |ty| ty.is_float().then_some(true)),
            "Cheap" => !self.types.owns_heap(ty),
            // C++'s `T()` equals the `Default` of a `Blank` type.
            "Blank" => self.is_blank_by_default(ty),
            "Exchangeable" => *ty != Ty::Bool && ty.access().is_none() && !ty.is_erased() && !ty.is_closure(),
            // Leaking a `Forgettable` value is possible in C++: it owns no `BufWriter`, whose destructor would flush.
            "Forgettable" => !self.types.owns(ty, |ty| ty.is(Std::BufWriter)),
            "Inert" => !self.types.has_drop_glue(ty),
            "Dropped" => self.types.needs_drop(ty),
            // C++'s copy of a `Bitwise` type equals Rust's `clone`, and dropping the type runs no code.
            "Bitwise" => !self.is_cloned_by_hand(ty) && !self.types.has_drop_glue(ty),
            // A shared reference to an `Addressed` type is a real C++ pointer. One to any other type is translated as a
            // copy of the value, or as a slice view.
            "Addressed" => !self.types.is_small(ty) && !ty.is_unsized(),
            "Dyn" => ty.is_dyn(),
            // An `Exact` iterator's `size_hint` in Rust is its length.
            "Exact" if ty.is_users() => self.manual_impl_offset("ExactSizeIterator", ty).is_some(),
            "Exact" => {
                let is_chars = |ty: &Ty| (ty.is_model("Units") && ty.argument(0) == Ty::Char).then_some(true);
                self.has_method(ty, "len") && self.bound_holds("Counted", ty) && !self.types.holds(ty, is_chars)
            }
            "Users" => ty.is_users(),
            "RawBuffers" => self.source.facts.calls(&["as_ptr", "as_mut_ptr"], Ty::is_contiguous),
            // `set_len` becomes C++'s `resize`, which overwrites whatever lies past the vector's old length.
            // `Untouched` holds if no raw pointer can have written there: this function has taken no such pointer, and
            // has no parameter that borrows mutably.
            "Untouched" => {
                let may_write = |&param: &LocalId| {
                    self.types.borrows(&self.draft.function.locals[param].ty) == Some(Access::Mutable)
                };
                !self.draft.has_raw_buffer && !self.draft.function.params.iter().any(may_write)
            }
            // Two values of a `Distinct` type may differ although they compare as equal, since a comparison is
            // hand-written.
            "Distinct" => {
                let has_manual_impl =
                    |ty: &Ty| ["Ord", "PartialOrd", "PartialEq"].iter().any(|name| self.has_manual_impl(name, ty));
                self.types.holds(ty, |ty| has_manual_impl(ty).then_some(true))
            }
            "Plain" => !self.bound_holds("Distinct", ty),
            "Ascii" => self.alphabet == CharacterRange::Ascii,
            "Latin" => self.alphabet == CharacterRange::Latin,
            "Wraps" => self.source.overflow == OverflowMode::Wraps,
            "Checked" => self.source.overflow == OverflowMode::Never,
            // `Moves` marks an item that may move a container's elements, and selects nothing.
            "Moves" => true,
            _ if bound.starts_with(char::is_lowercase) => self.has_method(ty, bound),
            // Every other bound always holds, and only asks `apply_bounds` to do something.
            _ => true,
        }
    }

    /// Whether other code can tell how far an iterator has advanced, as it can for `it.by_ref()` or the lines of stdin.
    /// Returns `None` if the answer depends on the types inside `ty`.
    fn is_progress_observable(&self, ty: &Ty) -> Option<bool> {
        match ty {
            Ty::Ref(Access::Mutable, target) => Some(self.has_method(target, "next")),
            _ if ty.is_users() => Some(self.has_method(ty, "next")),
            _ => ["InputLines", "InputBytes", "InputParts"].iter().any(|name| ty.is_model(name)).then_some(true),
        }
    }

    /// Records that the closures inside `ty` must have no effects, to be checked once the program is built.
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

    /// Acts on the selected item's bounds, for example by generating the `==` that `T: Eq` needs. Returns whether the
    /// item has an effect like input or output.
    pub(super) fn apply_bounds(&mut self, selected: &SelectedItem, args: &[Operand]) -> BuildResult<bool> {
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
                "Key" | "Copyable" if self.bound_holds("Hashed", &ty) => {
                    self.require(&ty.argument(0), Ability::Hash)?
                }
                "Key" | "Copyable" if self.bound_holds("Tree", &ty) || ty.is(Std::BinaryHeap) => {
                    self.require(&ty.argument(0), Ability::Order)?
                }
                "Unicode" => self.needs_unicode(),
                "Unending" if ty == Ty::Char => self.needs_unicode(),
                "PassesOptions" => self.observe(Observation::OptionsPassedOn),
                "Pure" => self.require_pure_closures(&ty, args),
                "Input" if ty.is_erased() => self.observe(Observation::BufferedInput),
                "Words" if ty.is_erased() => self.observe(Observation::Words),
                "Chunks" => self.observe(Observation::InputChunks),
                "Readable" if ty.is_text() || ty == Ty::Char || ty.argument(0) == Ty::Char => self.needs_unicode(),
                "Hash" => self.require(&ty, Ability::Hash)?,
                "Touches" => self.draft.has_raw_buffer = true,
                "Weak" => self.observe(Observation::WeakOwner),
                "Sole" => self.observe(Observation::SoleOwner),
                "Buffer" => self.observe(Observation::BufferedFile),
                "Writer" => self.observe(Observation::BufferedOutput),
                "Exit" if !self.draft.is_flushed => self.observe(Observation::UnflushedExit),
                "Flush" => self.draft.is_flushed = true,
                _ => {}
            }
            uses_streams |= ["Input", "Words", "Chunks", "Io", "Flush", "Writer", "Exit"].contains(&bound.as_str());
        }
        Ok(uses_streams)
    }

    /// Refuses a call that consumes a `zip` whose first side is a borrowed iterator. In `it.by_ref().zip(0..2)`, `next`
    /// takes a third item from `it` before it finds that the range has ended. Rust's `fold` takes only two if it knows
    /// both lengths, and which consumers are built on `fold` is not specified.
    pub(super) fn check_consumer(&self, selected: &SelectedItem) -> BuildResult<()> {
        let mut consumed = selected.params.iter().filter(|ty| ty.access().is_none());
        if self.in_user_code()
            && consumed.any(|ty| self.zips_borrowed_iterator(ty))
            && !self.has_method(&selected.result, "next")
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
            Ty::Ref(Access::Mutable, target) if self.has_method(target, "next") => Some(self.may_know_length(target)),
            _ => None,
        };
        self.types.holds(ty, |part| {
            let is_counted_zip = part.is_model("Zip") && self.may_know_length(&part.argument(1));
            (is_counted_zip && self.types.holds(&part.argument(0), is_borrowed_with_length)).then_some(true)
        })
    }

    /// Whether the real Rust iterator may implement `TrustedLen`, and so know its exact length.
    fn may_know_length(&self, iterator: &Ty) -> bool {
        // `Chain`, `Flatten` and `Take` can be `TrustedLen` without having a `len`.
        let is_trusted_adaptor = |part: &Ty| ["Chain", "Flatten", "Take"].iter().any(|name| part.is_model(name));
        // The model of `str::chars` has a length if all text is ASCII, but Rust's `Chars` never has one.
        let is_chars = iterator.is_model("Units") && iterator.argument(0) == Ty::Char;
        (self.has_method(iterator, "len") && !is_chars)
            || self.types.holds(iterator, |part| is_trusted_adaptor(part).then_some(true))
    }
}

/// Whether the type is a range of integers that may have more items than a `usize` can count.
fn may_be_too_long(range: &Ty) -> bool {
    let bits = range.parts().first().and_then(Ty::int).map_or(0, |int| int.bits);
    (range.is_model("Range") && bits > 64) || (range.is_model("RangeInclusive") && bits >= 64)
}

/// Whether a whole `key` can be rebuilt from the borrowed form `sought`, which is needed because C++ looks up only
/// whole keys. A hand-written `Borrow` cannot be undone, a slice may be too long for an array, and an `Rc` would need
/// an allocation.
fn can_make_key(key: &Ty, sought: &Ty) -> bool {
    is_borrowed_form(key, sought) && (key == sought || !matches!(key, Ty::Array(..) | Ty::Std(Std::Rc, _)))
}

/// Returns the argument that a bound such as `T: Zero` is about: the last one whose parameter has that type, or else
/// the last of all.
fn argument_for<'a>(pattern: &TypePattern, item: &LibraryItem, args: &[Option<&'a Expr>]) -> Option<&'a Expr> {
    args[item.params.iter().rposition(|param| param == pattern).unwrap_or(args.len() - 1)]
}
