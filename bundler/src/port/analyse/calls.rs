//! Summarises what each function may do, including through the functions that it calls.

use index_vec::{IndexVec, index_vec};
use rustc_hash::FxHashSet;

use crate::port::ir::{Expr, FunctionId, Op, Program, Purity, Stmt, Types, walk_exprs};
use crate::port::ty::{Std, Ty};

type FunctionFlags = IndexVec<FunctionId, bool>;

pub struct Calls {
    /// Whether each function may use the global state: the input and output streams, or a mutable static.
    pub uses_world: FunctionFlags,
    /// Whether calling some closure of the program may use the streams or a mutable static.
    pub closures_use_world: bool,
    /// Whether a comparison or a hash that C++ calls implicitly may use the streams, a mutable static or a cell.
    pub operators_use_world: bool,
    pub allocates: FunctionFlags,
    /// The types of the mutable statics, of the values in cells, and of the raw pointers that are dereferenced.
    shared_types: FxHashSet<Ty>,
    callees: IndexVec<FunctionId, Vec<FunctionId>>,
}

impl Calls {
    pub fn of(program: &Program) -> Self {
        let mut callees = index_vec![Vec::new(); program.functions.len()];
        let mutable_globals = program.globals.iter().filter(|global| global.is_mutable);
        let mut shared_types: FxHashSet<Ty> = mutable_globals.map(|global| global.ty.clone()).collect();
        for (id, function) in program.functions.iter_enumerated() {
            walk_exprs(&function.body, &mut |expr| {
                callees[id].extend(if let Op::Call(callee) = expr.op { Some(callee) } else { None });
                if writes_shared_memory(expr) {
                    shared_types.insert(if expr.op == Op::Deref { expr.args[0].ty.clone() } else { expr.ty.clone() });
                }
            });
        }
        let mut calls = Self {
            uses_world: FunctionFlags::new(),
            closures_use_world: false,
            operators_use_world: false,
            allocates: FunctionFlags::new(),
            shared_types,
            callees,
        };
        let uses_world_directly = |expr: &Expr| match &expr.op {
            Op::Global(global) => program.globals[*global].is_mutable,
            Op::Intrinsic(intrinsic) => intrinsic.purity == Purity::Streams,
            op => matches!(op, Op::Print(_)) || program.types.has_destructor(&expr.ty),
        };
        let direct = calls.functions_reaching(program, uses_world_directly);
        let reaches_world =
            |expr: &Expr| uses_world_directly(expr) || matches!(expr.op, Op::Call(callee) if direct[callee]);
        // C++ calls comparisons and hashes implicitly, so any closure may run them and inherits their effects. The
        // reverse is not needed: such an operator can call only a closure that it creates or is passed.
        let may_write =
            calls.functions_reaching(program, |expr| uses_world_directly(expr) || writes_shared_memory(expr));
        calls.operators_use_world =
            program.abilities.iter().any(|(.., function)| function.is_some_and(|it| may_write[it]));
        calls.closures_use_world = calls.operators_use_world;
        for function in &program.functions {
            walk_exprs(&function.body, &mut |expr| {
                calls.closures_use_world |= matches!(expr.op, Op::Closure(_)) && expr.any(reaches_world)
            });
        }
        calls.uses_world =
            calls.functions_reaching(program, |expr| uses_world_directly(expr) || calls.uses_world_indirectly(expr));
        calls.allocates =
            calls.functions_reaching(program, |expr| makes_collection(expr) && program.types.owns_collection(&expr.ty));
        calls
    }

    /// Returns whether the operation may call a closure or an overloaded operator that uses the streams or a mutable
    /// static.
    pub fn uses_world_indirectly(&self, expr: &Expr) -> bool {
        let has_closure = || expr.args.iter().any(|arg| arg.ty.signature().is_some());
        match expr.op {
            Op::CallClosure | Op::Intrinsic(_) if self.closures_use_world && has_closure() => true,
            Op::Intrinsic(_) | Op::Binary(_) => {
                self.operators_use_world && expr.args.iter().any(|arg| !arg.ty.is_scalar())
            }
            _ => false,
        }
    }

    /// Returns, for each function, whether it or anything that it calls contains an expression that satisfies `test`.
    pub(super) fn functions_reaching(&self, program: &Program, test: impl Fn(&Expr) -> bool) -> FunctionFlags {
        let mut flags = index_vec![false; program.functions.len()];
        for (id, function) in program.functions.iter_enumerated() {
            walk_exprs(&function.body, &mut |expr| flags[id] = flags[id] || test(expr));
        }
        let mut has_changed = true;
        while std::mem::take(&mut has_changed) {
            // Effects flow from callees to callers, and a callee has a higher id than its first caller. So going
            // backwards reaches the fixed point sooner.
            for id in flags.indices().rev() {
                if !flags[id] && self.callees[id].iter().any(|&callee| flags[callee]) {
                    (flags[id], has_changed) = (true, true);
                }
            }
        }
        flags
    }

    /// Returns whether a value of the type may be written by code that has no `&mut` to it: through a mutable static, a
    /// cell or a raw pointer.
    pub fn may_be_shared(&self, ty: &Ty, types: &Types) -> bool {
        // A raw pointer may point at any part of a value, so every type is assumed to alias one.
        let is_alias = |part: &Ty| (part == ty || part.is(Std::Pointer)).then_some(true);
        self.shared_types.iter().any(|shared| types.holds(shared, is_alias))
    }

    pub fn is_recursive(&self, function: FunctionId) -> bool {
        let mut seen = index_vec![false; self.callees.len()];
        let mut pending = self.callees[function].clone();
        while let Some(next) = pending.pop() {
            if !std::mem::replace(&mut seen[next], true) {
                pending.extend(&self.callees[next]);
            }
        }
        seen[function]
    }

    /// Returns whether the statement may allocate a collection, and so may need much new memory.
    pub fn may_allocate(&self, statement: &Stmt) -> bool {
        let mut found = false;
        walk_exprs(std::slice::from_ref(statement), &mut |expr| {
            found |= matches!(expr.op, Op::Call(callee) if self.allocates[callee])
                || (makes_collection(expr) && expr.ty.is_collection());
        });
        found
    }
}

/// Returns whether the expression is a place that can be written without a `&mut`: the inside of a cell, or the target
/// of a raw pointer.
fn writes_shared_memory(expr: &Expr) -> bool {
    expr.op == Op::Interior || (expr.op == Op::Deref && expr.args[0].ty.is(Std::Pointer))
}

fn makes_collection(expr: &Expr) -> bool {
    matches!(expr.op, Op::Constant(_) | Op::Intrinsic(_) | Op::Clone)
}
