//! The standard library's types, by their paths.

use crate::port::ty::{Access, Std, Ty, U8, USIZE};

/// `path` has no generic arguments. `item_of` also knows the user's iterators.
pub fn named(path: &str, args: &[Ty], item_of: &dyn Fn(&Ty) -> Ty) -> Ty {
    let name = path.rsplit("::").next().unwrap_or(path);
    let of = |kind: Std, count: usize| Ty::Std(kind, args.iter().take(count).cloned().collect());
    let first = args.first().cloned().unwrap_or_else(Ty::unit);
    let map = if path.contains("btree") { Std::BTreeMap } else { Std::HashMap };
    match name {
        "String" => of(Std::String, 0),
        "Vec" => of(Std::Vec, 1),
        "VecDeque" | "LinkedList" => of(Std::VecDeque, 1),
        "BinaryHeap" => of(Std::BinaryHeap, 1),
        "HashMap" | "BTreeMap" => of(map, 2),
        "HashSet" => of(Std::HashSet, 1),
        "BTreeSet" => of(Std::BTreeSet, 1),
        "Entry" | "OccupiedEntry" | "VacantEntry" => of(map, 2).inside(Std::Entry),
        "Option" => of(Std::Option, 1),
        "Result" => of(Std::Result, 2),
        "Box" => match first {
            Ty::Str => Ty::string(),
            Ty::Slice(element) => (*element).clone().inside(Std::Vec),
            Ty::Std(Std::Error, _) | Ty::Function(..) | Ty::Iterator(_) => first,
            _ => of(Std::Box, 1),
        },
        "Cow" if first == Ty::Str => Ty::string(),
        "Wrapping" => of(Std::Wrapping, 1),
        "Reverse" => of(Std::Reverse, 1),
        "Ordering" if path.starts_with("core::cmp") => Ty::ordering(),
        "Range" if path.starts_with("core::ops") => of(Std::Range, 1),
        "RangeInclusive" => of(Std::RangeInclusive, 1),
        "RangeFrom" => of(Std::RangeFrom, 1),
        "RangeTo" => of(Std::RangeTo, 1),
        "RangeToInclusive" => of(Std::RangeToInclusive, 1),
        "RangeFull" => of(Std::RangeFull, 0),
        "Bound" => of(Std::Bound, 1),
        "PhantomData" => of(Std::PhantomData, 1),
        "Error" if path.starts_with("std::io") || path.starts_with("core::fmt") => of(Std::IoError, 0),
        "Infallible" => of(Std::IoError, 0),
        _ if name.ends_with("Error") => of(Std::Error, 0),
        "Stdin" | "StdinLock" => of(Std::Stdin, 0),
        "BufReader" if first.peeled().is(Std::Stdin) => of(Std::Stdin, 0),
        "Stdout" | "StdoutLock" => of(Std::Stdout, 0),
        "Stderr" | "StderrLock" => of(Std::Stderr, 0),
        "BufWriter" if first.peeled().is(Std::Stdout) => of(Std::BufWriter, 0),
        "Formatter" => of(Std::Formatter, 0),
        "Builder" if path.starts_with("std::thread") => of(Std::ThreadBuilder, 0),
        "JoinHandle" => of(Std::JoinHandle, 1),
        "ExitCode" => of(Std::ExitCode, 0),
        _ => match item(path, name, args, item_of) {
            Some(item) => Ty::Iterator(item.into()),
            None if path.contains("::adapters::") => Ty::Other("iterator that is never used".into()),
            None => Ty::Other(name.into()),
        },
    }
}

/// What an iterator gives.
fn item(path: &str, name: &str, args: &[Ty], item_of: &dyn Fn(&Ty) -> Ty) -> Option<Ty> {
    let arg = |index: usize| args.get(index).cloned().unwrap_or_else(Ty::unit);
    let result =
        |index: usize| if let Ty::Function(_, result) = arg(index).peeled() { Some((**result).clone()) } else { None };
    let access = if name.ends_with("Mut") { Access::Mutable } else { Access::Shared };
    let inner = || item_of(&arg(0));
    let infallible = |ty: Ty| Ty::Std(Std::Result, [ty, Ty::Std(Std::IoError, [].into())].into());
    let is_in = |module: &str| path.split("::").any(|segment| segment == module);
    Some(match name {
        _ if is_in("adapters") => match name {
            "Map" => result(1)?,
            "FilterMap" | "MapWhile" => result(1)?.argument(0),
            "Scan" => result(2)?.argument(0),
            "FlatMap" => item_of(&arg(1)),
            "Flatten" => item_of(&inner()),
            "Copied" | "Cloned" => inner().argument(0),
            "Enumerate" => Ty::tuple([USIZE, inner()]),
            "Zip" => Ty::tuple([inner(), item_of(&arg(1))]),
            _ => inner(),
        },
        "FromFn" => result(0)?.argument(0),
        "RepeatWith" => result(0)?,
        _ if is_in("sources") => arg(0),
        "Lines" if is_in("io") => infallible(Ty::string()),
        "Bytes" if is_in("io") => infallible(U8),
        "Bytes" => U8,
        "Chars" | "ToUppercase" | "ToLowercase" => Ty::Char,
        "Drain" if is_in("string") => Ty::Char,
        "CharIndices" => Ty::tuple([USIZE, Ty::Char]),
        "MatchIndices" => Ty::tuple([USIZE, Ty::Str.shared()]),
        _ if path.starts_with("core::str::iter") => Ty::Str.shared(),
        "Keys" => arg(0).shared(),
        "Values" | "ValuesMut" => arg(1).borrowed(access),
        "IntoKeys" => arg(0),
        "IntoValues" => arg(1),
        "Iter" | "IterMut" | "Range" | "RangeMut" if is_in("map") => {
            Ty::tuple([arg(0).shared(), arg(1).borrowed(access)])
        }
        "IntoIter" | "Drain" if is_in("map") => Ty::tuple([arg(0), arg(1)]),
        "Iter" | "IterMut" | "Range" | "Union" | "Intersection" | "Difference" | "SymmetricDifference" => {
            arg(0).borrowed(access)
        }
        "IntoIter" | "Drain" => arg(0),
        _ if path.starts_with("core::slice::iter") => Ty::Slice(arg(0).into()).borrowed(access),
        _ => return None,
    })
}
