//! Validates a function's IR after each pass, so that a bug in this tool gives an error instead of wrong C++.

use std::sync::LazyLock;

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Closure, Expr, Function, FunctionRole, Head, Label, LocalId, Op, Stmt, Types, diverges};
use crate::port::refusal::Refusal;
use crate::port::ty::Ty;

/// The name of the function whose IR is printed after each step, for debugging the passes.
static SHOWN_FUNCTION: LazyLock<Option<String>> = LazyLock::new(|| std::env::var("CARGO_ARENA_SHOW_IR").ok());

type Validation = Result<(), String>;

/// Checks that types agree, that each local and label is in scope, that nothing is read after it is moved, and that no
/// stored or returned borrow outlives the local or temporary that it points into.
pub fn validate(function: &Function, types: &Types, step: &str) -> Result<(), Refusal> {
    if SHOWN_FUNCTION.as_ref() == Some(&function.name) {
        eprintln!("// After `{step}`\n{function}");
    }
    let (depths, labels, moved) = (vec![None; function.locals.len()], Vec::new(), FxHashSet::default());
    let (borrows, result) = (FxHashMap::default(), &function.result);
    let mut validator = Validator { function, types, depths, depth: 0, frame_depth: 1, labels, moved, borrows, result };
    validator
        .scope(&function.params, &function.body)
        .map_err(|violation| Refusal::our_fault(step, &violation, function.offset))
}

struct Validator<'f> {
    function: &'f Function,
    types: &'f Types,
    /// For each local, the nesting depth of the block that declares it, or `None` while it is out of scope.
    depths: Vec<Option<usize>>,
    depth: usize,
    /// The nesting depth at which the parameters of the innermost function or closure are declared.
    frame_depth: usize,
    labels: Vec<Label>,
    /// The locals that have been moved whole on every path to the current point.
    moved: FxHashSet<LocalId>,
    /// The locals that hold a borrow of known storage, each with that storage.
    borrows: FxHashMap<LocalId, BorrowTarget>,
    result: &'f Ty,
}

/// The storage that a borrow is known to point into. Each variant holds the depth of the block that the storage ends
/// with.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum BorrowTarget {
    Local(usize),
    LoopTemporary(usize),
}

fn ensure(holds: bool, complaint: impl FnOnce() -> String) -> Validation {
    if holds { Ok(()) } else { Err(complaint()) }
}

fn agree(found: &Ty, wanted: &Ty) -> Validation {
    ensure(found == wanted || (found.is_erased() && wanted.is_erased()), || format!("`{found}` stands for `{wanted}`"))
}

impl<'f> Validator<'f> {
    fn scope(&mut self, opening: &[LocalId], block: &'f [Stmt]) -> Validation {
        self.depth += 1;
        for &local in opening {
            self.declare(local)?;
        }
        for statement in block {
            self.statement(statement)?;
        }
        for local in opening.iter().copied().chain(block.iter().filter_map(Stmt::declared)) {
            self.depths[local.index()] = None;
        }
        self.depth -= 1;
        Ok(())
    }

    fn declare(&mut self, local: LocalId) -> Validation {
        self.moved.remove(&local);
        ensure(self.depths[local.index()].replace(self.depth).is_none(), || self.about(local, "is declared twice"))
    }

    fn about(&self, local: LocalId, complaint: &str) -> String {
        format!("`{}_{}` {complaint}", self.function.locals[local].name, local.index())
    }

    fn statement(&mut self, statement: &'f Stmt) -> Validation {
        match statement {
            Stmt::Let(local, value) => {
                if let Some(value) = value {
                    self.check_store(value, &self.function.locals[*local].ty, self.depth)?;
                    self.borrows.extend(self.storage(value).map(|storage| (*local, storage)));
                }
                self.declare(*local)
            }
            Stmt::Assign(place, value) => {
                let depth = place.base().as_local().and_then(|local| self.depths[local.index()]);
                self.check_store(value, &place.ty, depth.unwrap_or(self.depth))?;
                if let Some(local) = place.base().as_local() {
                    self.moved.remove(&local);
                    self.borrows.remove(&local);
                }
                self.place(place)
            }
            Stmt::Update(_, place, value) => self.value(value).and(self.place(place)),
            Stmt::Eval(value) => self.value(value),
            Stmt::Return(value) => self.check_store(value, self.result, 0),
            Stmt::If(condition, then, otherwise) => {
                self.check_store(condition, &Ty::Bool, self.depth)?;
                let before = self.moved.clone();
                self.scope(&[], then)?;
                let after_then = std::mem::replace(&mut self.moved, before);
                self.scope(&[], otherwise)?;
                match (diverges(then), diverges(otherwise)) {
                    (true, _) => {}
                    (_, true) => self.moved = after_then,
                    _ => self.moved.retain(|local| after_then.contains(local)),
                }
                Ok(())
            }
            Stmt::Loop(head, body) => {
                for expr in statement.exprs() {
                    if let Head::Each(..) = head { self.place(expr)? } else { self.value(expr)? }
                }
                if let Head::Each(item, items) = head
                    && items.base().op == Op::Temporary
                    && self.is_pointer(&self.function.locals[*item].ty)
                {
                    self.borrows.insert(*item, BorrowTarget::LoopTemporary(self.depth + 1));
                }
                self.maybe_run(|this| this.scope(statement.declared().as_slice(), body))
            }
            Stmt::Block(label, body) => {
                self.labels.push(*label);
                self.maybe_run(|this| this.scope(&[], body))?;
                self.labels.pop();
                Ok(())
            }
            Stmt::Exit(label) => ensure(self.labels.contains(label), || "a jump has no target".into()),
            _ => Ok(()),
        }
    }

    /// Checks code that may be skipped or left early. Moves inside it do not count as having happened afterwards.
    fn maybe_run(&mut self, check: impl FnOnce(&mut Self) -> Validation) -> Validation {
        let before = self.moved.clone();
        check(self)?;
        self.moved.retain(|local| before.contains(local));
        Ok(())
    }

    /// Checks a value that is stored in a place of type `ty`, which lives as long as a local declared at `depth`. Depth
    /// 0 stands for the function's result.
    fn check_store(&mut self, value: &'f Expr, ty: &Ty, depth: usize) -> Validation {
        agree(&value.ty, ty)?;
        self.value(value)?;
        match self.storage(value) {
            Some(BorrowTarget::LoopTemporary(own)) => ensure(own <= depth, || "a borrow outlives its loop".into())?,
            // Rust lets a local reference dangle after its last use, so a borrow of a local is checked only when it is
            // returned.
            Some(BorrowTarget::Local(own)) if depth == 0 && self.function.role != FunctionRole::Initialiser => {
                ensure(own < self.frame_depth, || "a borrow outlives its storage".into())?
            }
            _ => {}
        }
        let is_borrow = matches!(value.op, Op::Borrow(_)) && !self.types.is_copied_reference(ty);
        ensure(!is_borrow || value.args[0].base().op != Op::Temporary, || "a borrow outlives its storage".into())
    }

    fn is_pointer(&self, ty: &Ty) -> bool {
        ty.access().is_some() && !ty.is_erased() && !self.types.is_copied_reference(ty)
    }

    fn storage(&self, value: &Expr) -> Option<BorrowTarget> {
        match &value.op {
            Op::Borrow(_) if self.is_pointer(&value.ty) => match value.args[0].base() {
                base if base.op == Op::Deref => self.storage(&base.args[0]),
                base => self.depths[base.as_local()?.index()].map(BorrowTarget::Local),
            },
            Op::Aggregate(_) | Op::Conditional => value.args.iter().filter_map(|arg| self.storage(arg)).max(),
            _ => self.borrows.get(&value.read_local()?).copied(),
        }
    }

    fn place(&mut self, place: &'f Expr) -> Validation {
        ensure(place.is_place(), || "a value stands for a place".into())?;
        match place.op {
            Op::Local(local) => {
                ensure(self.depths[local.index()].is_some(), || self.about(local, "is out of scope"))?;
                ensure(!self.moved.contains(&local), || self.about(local, "is read after its move"))?;
                agree(&place.ty, &self.function.locals[local].ty)?;
            }
            Op::Deref => agree(&place.ty, &place.args[0].ty.pointee().unwrap_or(Ty::Str))?,
            Op::Contents => agree(&place.ty, &place.args[0].ty.contents().unwrap_or(Ty::Never))?,
            _ => {}
        }
        self.arguments(place)
    }

    fn value(&mut self, value: &'f Expr) -> Validation {
        ensure(!value.is_place(), || "a place stands for a value".into())?;
        match &value.op {
            Op::Conditional => {
                self.check_store(&value.args[0], &Ty::Bool, self.depth)?;
                for branch in &value.args[1..] {
                    agree(&branch.ty, &value.ty)?;
                    self.maybe_run(|this| this.value(branch))?;
                }
                return Ok(());
            }
            Op::Copy | Op::Move | Op::Clone => agree(&value.args[0].ty, &value.ty)?,
            Op::Aggregate(variant) => {
                for (field, ty) in
                    value.args.iter().zip(self.types.variants(&value.ty).get(*variant).into_iter().flatten())
                {
                    agree(&field.ty, ty)?;
                }
            }
            _ => {}
        }
        self.arguments(value)?;
        match &value.op {
            // Drop glue does nothing to a value that was moved, so the IR may pass it one. That would look like a use
            // after a move, so a move of a type with drop glue is not tracked.
            Op::Move if !self.types.has_drop_glue(&value.ty) => {
                self.moved.extend(value.args[0].as_local().filter(|&local| !self.function.locals[local].is_guarded))
            }
            Op::Closure(closure) => self.closure(closure, value)?,
            _ => {}
        }
        Ok(())
    }

    fn arguments(&mut self, expr: &'f Expr) -> Validation {
        for (index, arg) in expr.args.iter().enumerate() {
            if index == 0 && expr.takes_place() { self.place(arg)? } else { self.value(arg)? }
        }
        Ok(())
    }

    fn closure(&mut self, closure: &'f Closure, value: &'f Expr) -> Validation {
        for (&capture, arg) in closure.captures.iter().zip(&value.args) {
            agree(&arg.ty, &self.function.locals[capture].ty)?;
        }
        let result = value.ty.signature().map_or(&Ty::Never, |(_, result)| result);
        let outer = (std::mem::replace(&mut self.result, result), std::mem::take(&mut self.labels));
        let outer_frame = std::mem::replace(&mut self.frame_depth, self.depth + 2);
        let opening = [&closure.captures[..], &closure.params].concat();
        self.maybe_run(|this| {
            // A closure's captures outlive each call of it, so they are declared in a scope outside its parameters.
            this.depth += 1;
            for &local in &closure.captures {
                this.declare(local)?;
            }
            this.scope(&closure.params, &closure.body)
        })?;
        self.depth -= 1;
        for local in opening {
            self.depths[local.index()] = None;
        }
        (self.result, self.labels) = outer;
        self.frame_depth = outer_frame;
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::port::ir::{Local, LocalOrigin};
    use crate::port::ty::{Access, Std};

    /// Returns the validator's complaint about a function with the given body. `body` receives the declaration of a
    /// `String` local called `text_0`, and that local as a place.
    fn violation(result: Ty, body: impl FnOnce(Stmt, Expr) -> Vec<Stmt>) -> String {
        let mut function = Function::new("f", result);
        let text = function.locals.push(Local::new("text", Ty::string(), LocalOrigin::User));
        function.body = body(Stmt::Let(text, Some(Expr::empty(Ty::string()))), Expr::local(text, Ty::string()));
        let refusal = validate(&function, &Types::default(), "test").unwrap_err();
        refusal.what.split_once("`test`, ").unwrap().1.into()
    }

    #[test]
    fn types_agree() {
        assert_eq!(violation(Ty::Bool, |_, _| vec![Stmt::Return(Expr::size(1))]), "`usize` stands for `bool`");
    }

    #[test]
    fn a_local_is_declared_before_its_use() {
        let body = |_, text: Expr| vec![Stmt::Return(text.with(Op::Move))];
        assert_eq!(violation(Ty::string(), body), "`text_0` is out of scope");
    }

    #[test]
    fn nothing_is_read_after_its_move() {
        let body = |declaration, text: Expr| {
            vec![declaration, Stmt::Eval(text.clone().with(Op::Move)), Stmt::Return(text.with(Op::Clone))]
        };
        assert_eq!(violation(Ty::string(), body), "`text_0` is read after its move");
    }

    #[test]
    fn no_borrow_of_a_local_is_returned() {
        let body = |declaration, text: Expr| vec![declaration, Stmt::Return(text.borrow(Access::Shared))];
        assert_eq!(violation(Ty::string().shared(), body), "a borrow outlives its storage");
    }

    #[test]
    fn no_borrow_of_a_local_is_returned_through_another() {
        let ty = Ty::string().shared();
        let mut function = Function::new("f", ty.clone());
        let text = function.locals.push(Local::new("text", Ty::string(), LocalOrigin::User));
        let reference = function.locals.push(Local::new("lent", ty.clone(), LocalOrigin::User));
        function.body = vec![
            Stmt::Let(text, Some(Expr::empty(Ty::string()))),
            Stmt::Let(reference, Some(Expr::local(text, Ty::string()).borrow(Access::Shared))),
            Stmt::Return(Expr::local(reference, ty).with(Op::Copy)),
        ];
        assert!(validate(&function, &Types::default(), "test").unwrap_err().what.ends_with("outlives its storage"));
    }

    #[test]
    fn no_borrow_of_an_element_outlives_the_temporary_that_a_loop_goes_over() {
        let ty = Ty::string().shared();
        let mut function = Function::new("f", Ty::unit());
        let [kept, item] =
            ["kept", "item"].map(|name| function.locals.push(Local::new(name, ty.clone(), LocalOrigin::User)));
        let items = Expr::empty(Ty::string().inside(Std::Vec)).with(Op::Temporary);
        let keep = Stmt::Assign(Expr::local(kept, ty.clone()), Expr::local(item, ty).with(Op::Copy));
        function.body = vec![Stmt::Let(kept, None), Stmt::Loop(Head::Each(item, items), vec![keep])];
        assert!(validate(&function, &Types::default(), "test").unwrap_err().what.ends_with("outlives its loop"));
    }

    #[test]
    fn a_jump_has_a_target() {
        assert_eq!(violation(Ty::unit(), |_, _| vec![Stmt::Exit(Label::new(0))]), "a jump has no target");
    }
}
