//! What each function may do, with all that it calls.

use index_vec::{IndexVec, index_vec};
use rustc_hash::FxHashSet;

use super::aliases::Root;
use super::{Aliases, Census};
use crate::port::ir::{
    Closure, Expr, Function, FunctionId, Op, Program, Purity, Role, Stmt, Stream, Types, walk_exprs,
};
use crate::port::refusal::Refusal;
use crate::port::ty::{Std, Ty};

type Flags = IndexVec<FunctionId, bool>;

pub struct Calls {
    /// The world is the streams and the mutable statics.
    pub uses_world: Flags,
    /// Whether a call of some closure may.
    pub closures_use_world: bool,
    /// Whether an operator that C++ calls by itself may.
    pub operators_use_world: bool,
    pub allocates: Flags,
    /// The types of the mutable statics, and of the values in cells and behind raw pointers.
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
            uses_world: Flags::new(),
            closures_use_world: false,
            operators_use_world: false,
            allocates: Flags::new(),
            shared_types,
            callees,
        };
        let is_worldly = |expr: &Expr| match &expr.op {
            Op::Global(global) => program.globals[*global].is_mutable,
            Op::Intrinsic(intrinsic) => intrinsic.purity == Purity::Streams,
            op => matches!(op, Op::Print(_)) || program.types.has_destructor(&expr.ty),
        };
        let direct = calls.spread(program, is_worldly);
        let reaches_world = |expr: &Expr| is_worldly(expr) || matches!(expr.op, Op::Call(callee) if direct[callee]);
        // An operator can call a closure only if it makes one or is given one, and a closure can compare anything.
        let may_write = calls.spread(program, |expr| is_worldly(expr) || writes_shared_memory(expr));
        calls.operators_use_world =
            program.abilities.iter().any(|(.., function)| function.is_some_and(|it| may_write[it]));
        calls.closures_use_world = calls.operators_use_world;
        for function in &program.functions {
            walk_exprs(&function.body, &mut |expr| {
                calls.closures_use_world |= matches!(expr.op, Op::Closure(_)) && expr.any(reaches_world)
            });
        }
        calls.uses_world = calls.spread(program, |expr| is_worldly(expr) || calls.runs_unseen_world(expr));
        calls.allocates =
            calls.spread(program, |expr| makes_collection(expr) && program.types.owns_collection(&expr.ty));
        calls
    }

    /// Whether it may run a closure or an operator that uses the world.
    pub fn runs_unseen_world(&self, expr: &Expr) -> bool {
        let has_closure = || expr.args.iter().any(|arg| arg.ty.signature().is_some());
        match expr.op {
            Op::CallClosure | Op::Intrinsic(_) if self.closures_use_world && has_closure() => true,
            Op::Intrinsic(_) | Op::Binary(_) => {
                self.operators_use_world && expr.args.iter().any(|arg| !arg.ty.is_scalar())
            }
            _ => false,
        }
    }

    /// Which functions have, or call one that has, an expression that passes the test.
    fn spread(&self, program: &Program, test: impl Fn(&Expr) -> bool) -> Flags {
        let mut flags = index_vec![false; program.functions.len()];
        for (id, function) in program.functions.iter_enumerated() {
            walk_exprs(&function.body, &mut |expr| flags[id] = flags[id] || test(expr));
        }
        let mut has_changed = true;
        while std::mem::take(&mut has_changed) {
            // A callee is built after its first caller.
            for id in flags.indices().rev() {
                if !flags[id] && self.callees[id].iter().any(|&callee| flags[callee]) {
                    (flags[id], has_changed) = (true, true);
                }
            }
        }
        flags
    }

    /// Whether a value of the type may be written by code that was given no `&mut` to it.
    pub fn may_be_shared(&self, ty: &Ty, types: &Types) -> bool {
        // A raw pointer may point at any part of it.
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

    /// C++ has one buffer for standard output, so it cannot write in the order that Rust's several would.
    pub fn check_output(&self, program: &Program) -> Result<(), Refusal> {
        let prints = self.spread(program, |expr| expr.op == Op::Print(Stream::Output));
        let is_opening = |expr: &Expr| matches!(expr.op, Op::Intrinsic(_)) && expr.ty.is(Std::BufWriter);
        let opens = self.spread(program, is_opening);
        let may_open = |expr: &Expr| is_opening(expr) || matches!(expr.op, Op::Call(callee) if opens[callee]);
        for id in program.reachable() {
            let function = &program.functions[id];
            if function.role == Role::Formatter && prints[id] {
                return Err(Refusal::new("a `fmt` that prints", "write to its formatter").at(function.offset));
            }
            if opens[id] && opens_second(&function.body, false, &may_open) {
                let refusal = Refusal::new("two `BufWriter`s that are open at once", "pass one of them by `&mut`");
                return Err(refusal.at(function.offset));
            }
        }
        Ok(())
    }

    /// A spawned thread runs at once, and shares the thread-locals of its spawner. So only one of the two may use them.
    pub fn check_thread_locals(&self, program: &Program) -> Result<(), Refusal> {
        let is_key = |expr: &Expr| matches!(expr.op, Op::Global(_)) && expr.ty.is_model("LocalKey");
        let uses_key = self.spread(program, is_key);
        let spawns = self.spread(program, |expr| expr.is_intrinsic("with_stack"));
        if !uses_key[program.entry] || !spawns[program.entry] {
            return Ok(());
        }
        // `main` may only start one thread, outside any loop, and leave the keys to the closures that it makes.
        let (entry, mut threads, mut is_shared) = (&program.functions[program.entry], 0, false);
        for statement in &entry.body {
            let is_in_loop = statement.any(&|it| matches!(it, Stmt::Loop(..)));
            walk_exprs(std::slice::from_ref(statement), &mut |expr| {
                threads += usize::from(expr.is_intrinsic("with_stack")) * if is_in_loop { 2 } else { 1 };
                is_shared |= matches!(expr.op, Op::Call(callee) if spawns[callee]);
            });
        }
        let is_use = |expr: &Expr| is_key(expr) || matches!(expr.op, Op::Call(callee) if uses_key[callee]);
        let runs_here = |expr: &Expr| is_use(expr) || expr.op == Op::CallClosure;
        is_shared |=
            entry.body.iter().any(|it| it.any(&|inner| inner.exprs().any(|expr| outside_closures(expr, &runs_here))));
        if threads == 1 && !is_shared {
            return Ok(());
        }
        let refusal =
            Refusal::new("a `thread_local!` that more than one thread may use", "let `main` only spawn the thread");
        Err(refusal.at(entry.offset))
    }

    /// Refuses a closure that has an effect, where a model does not call it just when Rust does.
    pub fn check_purity(&self, program: &Program) -> Result<(), Refusal> {
        let mut found = None;
        for function in program.reachable().into_iter().map(|id| &program.functions[id]) {
            walk_exprs(&function.body, &mut |expr| {
                if let Op::Closure(closure) = &expr.op
                    && let Some((_, refusal)) = program.pure_closures.iter().find(|(ty, _)| *ty == expr.ty)
                    && self.has_effect(closure, function, program)
                {
                    found.get_or_insert(refusal);
                }
            });
        }
        found.map_or(Ok(()), |refusal| Err(refusal.clone()))
    }

    /// Whether a call of it may write what outlasts the call, or read what other code may write meanwhile.
    fn has_effect(&self, closure: &Closure, function: &Function, program: &Program) -> bool {
        let aliases = Aliases::of(function, &Census::of(function, &program.types), program, self);
        let own = closure.own_locals();
        let outlasts = |root: Root| match root {
            Root::Local(local) | Root::Behind(local) => !own.contains(&local) || closure.captures.contains(&local),
            _ => true,
        };
        closure.body.iter().map(|statement| aliases.effects_of_statement(statement)).any(|effects| {
            effects.writes.iter().any(|location| outlasts(location.root))
                || effects.reads.iter().any(|location| matches!(location.root, Root::World | Root::Shared))
        })
    }

    /// Whether the statement may need much new memory.
    pub fn may_allocate(&self, statement: &Stmt) -> bool {
        let mut found = false;
        walk_exprs(std::slice::from_ref(statement), &mut |expr| {
            found |= matches!(expr.op, Op::Call(callee) if self.allocates[callee])
                || (makes_collection(expr) && expr.ty.is_collection());
        });
        found
    }
}

/// Whether it may, through an operand that is only a shared reference.
fn writes_shared_memory(expr: &Expr) -> bool {
    expr.op == Op::Interior || (expr.op == Op::Deref && expr.args[0].ty.is(Std::Pointer))
}

fn outside_closures(expr: &Expr, test: &impl Fn(&Expr) -> bool) -> bool {
    test(expr) || expr.args.iter().any(|arg| outside_closures(arg, test))
}

fn makes_collection(expr: &Expr) -> bool {
    matches!(expr.op, Op::Constant(_) | Op::Intrinsic(_) | Op::Clone)
}

/// A writer counts as open from its `let` to the end of that block, or to where it is dropped.
fn opens_second(block: &[Stmt], is_open_outside: bool, may_open: &impl Fn(&Expr) -> bool) -> bool {
    let mut is_open = is_open_outside;
    for statement in block {
        let opens = statement.exprs().any(|expr| expr.any(may_open));
        if (opens && is_open) || statement.blocks().any(|inner| opens_second(inner, is_open, may_open)) {
            return true;
        }
        match statement {
            Stmt::Let(_, Some(value)) if opens && !value.ty.is_erased() && !value.ty.is_scalar() => is_open = true,
            Stmt::Drop(place) if place.ty.is(Std::BufWriter) => is_open = is_open_outside,
            _ => {}
        }
    }
    false
}
