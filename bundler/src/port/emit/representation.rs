//! Makes the choices of C++ type that depend on the whole program.

use std::cell::RefCell;

use rustc_hash::{FxHashMap, FxHashSet};

use super::types::{is_bool, is_bool_pointer};
use crate::port::analyse::{Calls, Census};
use crate::port::ir::{Expr, FunctionId, LocalId, Op, Program, Stmt, walk_exprs};
use crate::port::ty::{Std, Ty};

pub struct Representation {
    /// The slice locals that always cover a whole `Vec`. They are emitted as `vector<T>&`, as a C++ programmer would
    /// write them.
    pub whole_vectors: FxHashSet<(FunctionId, LocalId)>,
    /// Whether every `bool` is emitted as `char`. Containers always store `bool` as `char`, so this is needed if a
    /// `&mut bool` may point either to an element or to a variable.
    pub bools_are_chars: bool,
    /// The `VecDeque` types that may have many instances. They use our `Deque` helper, since an empty `std::deque`
    /// takes about 600 bytes.
    pub small_deques: FxHashSet<Ty>,
}

fn is_slice(ty: &Ty) -> bool {
    matches!(ty, Ty::Ref(_, target) if matches!(**target, Ty::Slice(_)))
}

impl Representation {
    pub fn of(program: &Program, calls: &Calls, reachable: &[FunctionId]) -> Self {
        let mut types = FxHashSet::default();
        let mut passes_bool = false;
        for function in reachable.iter().map(|&id| &program.functions[id]) {
            let is_pointer = |ty: &Ty| program.types.holds(ty, |it| is_bool_pointer(it).then_some(true));
            let mut note = |expr: &Expr| {
                if !expr.ty.is_scalar() {
                    types.insert(expr.ty.clone());
                }
                let is_use = matches!(
                    expr.op,
                    Op::Call(_) | Op::CallClosure | Op::Conditional | Op::Aggregate(_) | Op::Intrinsic(_)
                );
                passes_bool =
                    passes_bool || (is_use && expr.args.iter().any(|arg| !arg.ty.is_scalar() && is_pointer(&arg.ty)));
            };
            walk_exprs(&function.body, &mut note);
            for statement in &function.body {
                statement.walk(&mut |inner| {
                    if let Stmt::Assign(_, value) | Stmt::Return(value) = inner {
                        passes_bool = passes_bool || (!value.ty.is_scalar() && is_pointer(&value.ty));
                    }
                });
            }
        }
        let holds_any =
            |test: &dyn Fn(&Ty) -> bool| types.iter().any(|ty| program.types.holds(ty, |it| test(it).then_some(true)));
        let small_deques = small_deques(program, calls, reachable, &types);
        let bools_are_chars = passes_bool && holds_any(&|it| it.is_sequence() && is_bool(&it.argument(0)));
        Self { whole_vectors: whole_vectors(program, reachable), bools_are_chars, small_deques }
    }
}

/// Returns the `VecDeque` types that occur inside a collection, inside a recursive type, or in a recursive function's
/// locals.
fn small_deques(program: &Program, calls: &Calls, reachable: &[FunctionId], types: &FxHashSet<Ty>) -> FxHashSet<Ty> {
    let is_many = |it: &Ty| it.is_collection() || it.is_contiguous() || program.types.is_recursive(it);
    let owners = RefCell::new(Vec::new());
    for ty in types {
        program
            .types
            .holds(ty, |it| is_many(it).then(|| owners.borrow_mut().extend(program.types.components(it))).and(None));
    }
    for &id in reachable.iter().filter(|&&id| calls.is_recursive(id)) {
        let locals = program.functions[id].locals.iter().map(|local| local.ty.clone());
        owners.borrow_mut().extend(locals.filter(|ty| program.types.owns(ty, |it| it.is(Std::VecDeque))));
    }
    let found = RefCell::new(FxHashSet::default());
    for owner in owners.into_inner() {
        program.types.holds(&owner, |it| it.is(Std::VecDeque).then(|| found.borrow_mut().insert(it.clone())).and(None));
    }
    found.into_inner()
}

/// Returns the slice locals that always cover a whole `Vec`. It starts from all candidates, and repeatedly removes each
/// one that may be given some other slice.
fn whole_vectors(program: &Program, reachable: &[FunctionId]) -> FxHashSet<(FunctionId, LocalId)> {
    let mut sources: FxHashMap<(FunctionId, LocalId), Vec<(FunctionId, Expr)>> = FxHashMap::default();
    let mut whole = FxHashSet::default();
    for &id in reachable {
        let function = &program.functions[id];
        let census = Census::of(function, &program.types);
        let mut add = |local: LocalId| {
            is_slice(&function.locals[local].ty) && !census[local].is_mutated && whole.insert((id, local))
        };
        for &param in &function.params {
            add(param);
        }
        for statement in &function.body {
            statement.walk(&mut |inner| match inner {
                Stmt::Let(local, Some(value)) if add(*local) => {
                    sources.entry((id, *local)).or_default().push((id, value.clone()))
                }
                _ => {}
            });
        }
        walk_exprs(&function.body, &mut |expr| match &expr.op {
            Op::Call(callee) => {
                for (&param, arg) in
                    program.functions[*callee].params.iter().zip(&expr.args).filter(|it| is_slice(&it.1.ty))
                {
                    sources.entry((*callee, param)).or_default().push((id, arg.clone()));
                }
            }
            Op::Closure(closure) => {
                for (&capture, arg) in closure.captures.iter().zip(&expr.args).filter(|it| add(*it.0)) {
                    sources.entry((id, capture)).or_default().push((id, arg.clone()));
                }
            }
            _ => {}
        });
    }
    loop {
        let is_whole = |(function, value): &(FunctionId, Expr)| {
            is_whole_vector(value, &|local| whole.contains(&(*function, local)))
        };
        let lost: Vec<_> =
            whole.iter().copied().filter(|key| !sources.get(key).is_some_and(|all| all.iter().all(is_whole))).collect();
        if lost.is_empty() {
            return whole;
        }
        whole.retain(|key| !lost.contains(key));
    }
}

fn is_whole_vector(slice: &Expr, is_whole: &dyn Fn(LocalId) -> bool) -> bool {
    match (&slice.op, slice.args.first()) {
        (Op::Borrow(_), Some(place)) if place.op == Op::Deref => is_whole_vector(&place.args[0], is_whole),
        (Op::Borrow(_), Some(place)) => place.op == Op::Contents && place.args[0].ty.is(Std::Vec),
        _ => slice.read_local().is_some_and(is_whole),
    }
}
