//! Inserts the type probes for expressions that have a value.

use super::{Instrumenter, PROBE};
use crate::port::syntax::*;

/// The greatest number of parameters for which `prelude.rs.txt` can generate a call of a closure. rustc compiles a
/// closure, and the probes in it, only if something calls it.
const MOST_PARAMS: usize = 6;

/// Returns whether a borrow of the expression may be promoted to `'static`, as `&[1, 2]` is. A probe inside the
/// expression would prevent that.
fn is_promotable(expr: &Expr) -> bool {
    match &expr.kind {
        ExprKind::Literal(_) | ExprKind::Path(_) => true,
        ExprKind::Array(parts) | ExprKind::Tuple(parts) => parts.iter().all(is_promotable),
        ExprKind::Repeat(inner) | ExprKind::Negate(inner) | ExprKind::Not(inner) | ExprKind::Cast(inner, _) => {
            is_promotable(inner)
        }
        ExprKind::Binary(_, left, right) => is_promotable(left) && is_promotable(right),
        _ => false,
    }
}

fn holds_borrow(expr: &Expr) -> bool {
    match &expr.kind {
        ExprKind::Array(parts) | ExprKind::Tuple(parts) => parts.iter().any(holds_borrow),
        kind => matches!(kind, ExprKind::Borrow(..) | ExprKind::Literal(Literal::Bytes(_))),
    }
}

/// Returns whether a call is like `LazyLock::new(|| ..)`, whose argument must coerce to the `fn() -> T` pointer that
/// the lazy type takes by default.
fn takes_pointer(callee: &ExprPath, args: &[Expr]) -> bool {
    let is_lazy = callee.qualifier.as_deref().is_some_and(|it| ["LazyLock", "LazyCell", "Lazy"].contains(&it));
    let can_be_pointer = |arg: &Expr| match &arg.kind {
        ExprKind::Closure(closure) => closure.captures.is_empty() && closure.params.is_empty(),
        kind => matches!(kind, ExprKind::Path(path) if path.is_function),
    };
    is_lazy && callee.name == "new" && args.first().is_some_and(can_be_pointer)
}

fn ends_in_closure(expr: &Expr) -> bool {
    match &expr.kind {
        ExprKind::Block(block) => block.tail.as_deref().is_some_and(ends_in_closure),
        kind => matches!(kind, ExprKind::Closure(_)),
    }
}

impl<'p> Instrumenter<'p> {
    pub(super) fn around(&mut self, expr: &Expr, before: &str, after: &str, walk: impl FnOnce(&mut Self)) {
        // The leading space separates the probe from a keyword that touches the expression, as in `while{`.
        self.edits.insert(expr.span.start, format!(" {before}"));
        walk(self);
        self.edits.insert(expr.span.end, after);
    }

    fn probe_type(&mut self, expr: &Expr, walk: impl FnOnce(&mut Self)) {
        if self.typed_by_cast.contains(&expr.id) {
            return walk(self);
        }
        self.around(expr, &format!("{PROBE}::value::<{}, _>(", expr.id), ")", walk);
    }

    pub(super) fn probe_constructor(&mut self, expr: &Expr, name: &str, walk: impl FnOnce(&mut Self)) {
        if self.is_generic_record(name) {
            self.around(expr, &format!("{PROBE}::shaped("), ")", |this| this.probe_type(expr, walk))
        } else {
            self.probe_type(expr, walk)
        }
    }

    fn probe_call(&mut self, expr: &Expr, walk: impl FnOnce(&mut Self)) {
        if self.rejected.iter().any(|offset| expr.span.contains(offset)) {
            self.around(expr, &format!("{PROBE}::expected::<{}, _>(", expr.id), ")", walk);
        } else {
            self.around(expr, &format!("{PROBE}::Call::<{}, _>(", expr.id), ").done()", walk);
        }
    }

    fn leak(&mut self, expr: &'p Expr) {
        match self.function.role {
            BodyKind::ConstFunction => self.operand(expr),
            _ => self.around(expr, &format!("(*{PROBE}::leak("), "))", |this| this.operand(expr)),
        }
    }

    /// Instruments a place that is borrowed. If it is part of a temporary, as in `&[1, 2][..]`, Rust may let the
    /// temporary outlive the statement, but not once it has passed through a probe. So the temporary is leaked.
    fn borrowed_place(&mut self, place: &'p Expr) {
        match &place.kind {
            ExprKind::Field(base, _) => self.borrowed_place(base),
            ExprKind::Index(base, index) => {
                self.borrowed_place(base);
                self.operand(index);
            }
            _ if place.is_place() => self.operand(place),
            _ => self.leak(place),
        }
    }

    /// Instruments a struct field's value or a block's tail. There Rust may let the closure in `&|x| ..` outlive the
    /// statement, which probes can prevent, so the borrow is wrapped in a call that gives it an unbounded lifetime.
    /// Anywhere else, such a call could hide the expected signature from the closure.
    pub(super) fn extend_closure_borrow(&mut self, expr: &'p Expr, walk: impl FnOnce(&mut Self)) {
        match &expr.kind {
            ExprKind::Borrow(access, inner) if matches!(inner.kind, ExprKind::Closure(_)) => {
                let name = if *access == Access::Shared { "unbound" } else { "unbound_mut" };
                self.around(expr, &format!("{PROBE}::{name}("), ")", walk)
            }
            _ => walk(self),
        }
    }

    /// Instruments a borrowed array such as `&[&a, &b]`, whose items may be coerced to an expected slice's element
    /// type. The probe is an `if`, which passes the expected type on where a call would not.
    fn borrowed_list(&mut self, borrow: &'p Expr, list: &'p Expr) {
        let ExprKind::Array(items) = &list.kind else { return };
        let before = format!("if !{PROBE}::never() {{ ");
        let after = format!(" }} else {{ {PROBE}::any::<{}, _>() }}", list.id);
        self.around(borrow, &format!("{PROBE}::unbound("), ")", |this| {
            this.around(list, &before, &after, |this| this.operands(items));
        });
    }

    /// Instruments `[const { item }; N]`. Probes need the `const` removed, and `[item; N]` would then require a `Copy`
    /// item, so the array becomes a call of a function that does not.
    fn constant_items(&mut self, array: &'p Expr, item: &'p Expr) {
        self.probe_type(array, |this| {
            this.edits.replace(array.span.start..item.span.start, format!("{PROBE}::repeated("));
            this.expr(item);
            this.edits.insert(item.span.end, ", [()");
            this.edits.insert(array.span.end, ")");
        });
    }

    /// Instruments an expression whose value is used, and whose type cannot be learned from the code around it.
    pub(super) fn operand(&mut self, expr: &'p Expr) {
        // A probe around a block that ends in a closure would hide the expected signature from that closure.
        if expr.branches() && !ends_in_closure(expr) {
            self.probe_type(expr, |this| this.expr(expr))
        } else {
            self.expr(expr)
        }
    }

    pub(super) fn operands(&mut self, exprs: impl IntoIterator<Item = &'p Expr>) {
        for expr in exprs {
            self.operand(expr);
        }
    }

    pub(super) fn expr(&mut self, expr: &'p Expr) {
        match &expr.kind {
            ExprKind::Literal(Literal::Int { suffix, .. } | Literal::Float { suffix, .. }) if suffix.is_empty() => {
                self.probe_type(expr, |_| {})
            }
            ExprKind::Cfg => self.around(expr, &format!("{PROBE}::truth::<{}, {{ ", expr.id), " }>()", |_| {}),
            ExprKind::Path(path) => self.path(expr, path),
            ExprKind::Tuple(parts) => self.operands(parts),
            ExprKind::Array(parts) | ExprKind::Vec(parts) => self.probe_type(expr, |this| this.operands(parts)),
            ExprKind::Repeat(item) if matches!(item.kind, ExprKind::Const(_)) => self.constant_items(expr, item),
            // The `const` keyword is removed, since rustc would evaluate the block at compile time and emit none of its
            // probes.
            ExprKind::Const(block) => {
                self.edits.replace(expr.span.start..block.span.start, "");
                self.operand(block);
            }
            ExprKind::Repeat(item) => self.probe_type(expr, |this| this.operand(item)),
            ExprKind::VecRepeat(item, count) => self.probe_type(expr, |this| this.operands([&**item, count])),
            ExprKind::Struct { name, fields, rest } => self.probe_constructor(expr, name, |this| {
                let is_shorthand = |value: &Expr| this.text[..value.span.start].trim_end().ends_with(['{', ',']);
                let values: Vec<_> = fields.iter().map(|(_, value)| value).filter(|it| !is_shorthand(it)).collect();
                for value in values.into_iter().chain(rest.as_deref()) {
                    this.extend_closure_borrow(value, |this| this.operand(value));
                }
            }),
            ExprKind::Range { start, end, .. } => self.operands(start.as_deref().into_iter().chain(end.as_deref())),
            ExprKind::Borrow(Access::Shared, inner)
                if matches!(inner.kind, ExprKind::Array(_)) && holds_borrow(inner) =>
            {
                self.borrowed_list(expr, inner)
            }
            ExprKind::Borrow(_, inner) if !inner.is_place() => match &inner.kind {
                ExprKind::Closure(closure) => self.closure(inner, closure),
                _ => self.leak(inner),
            },
            ExprKind::Borrow(_, inner) if matches!(&inner.kind, ExprKind::Path(path) if !self.is_users_constant(path)) => {
                self.leak(inner)
            }
            ExprKind::Borrow(_, inner) => self.borrowed_place(inner),
            ExprKind::Field(inner, _) | ExprKind::Deref(inner) | ExprKind::RawBorrow(inner) | ExprKind::Not(inner) => {
                self.operand(inner)
            }
            ExprKind::Negate(inner) | ExprKind::Try(inner) | ExprKind::Assert(inner) => self.operand(inner),
            // rustc generates no code for a branch that it knows to be dead, such as `check()` in `DEBUG && check()`.
            // So the right operand of `&&` or `||` gets a probe that shows whether it was compiled.
            ExprKind::Binary(symbol @ ("&&" | "||"), left, right) => {
                self.operand(left);
                // rustc may evaluate an instrumented `const fn` at compile time, so the probe must not change the
                // result.
                let neutral = if *symbol == "&&" { "!" } else { "" };
                let probe = format!(" {{ {PROBE}::reached::<{}>(); {neutral}{PROBE}::never() }} {symbol} ", right.id);
                self.edits.insert(right.span.start, probe);
                self.operand(right);
            }
            ExprKind::Index(left, right) | ExprKind::Binary(_, left, right) => self.operands([&**left, right]),
            // The built-in `a += b` evaluates `b` first. On a type parameter it is a trait call even when the type is a
            // number, and so evaluates `a` first. The probe shows whether it is a call.
            ExprKind::Update(_, left, right) if !self.function.generics.is_empty() || self.function.owner.is_some() => {
                self.probe_call(expr, |this| this.operands([&**left, right]))
            }
            ExprKind::Update(_, left, right) => self.operands([&**left, right]),
            ExprKind::Assign(left, right) => {
                self.assignee(left);
                self.operand(right);
            }
            ExprKind::Cast(inner, _) => {
                self.typed_by_cast.extend(inner.way_to_cast_literal().into_iter().flatten().map(|step| step.id));
                self.probe_type(expr, |this| this.operand(inner))
            }
            ExprKind::Call(callee, args) => match &callee.kind {
                ExprKind::Path(path) if !path.is_function && !self.is_users_constant(path) => {
                    self.probe_constructor(expr, &path.name, |this| this.operands(args))
                }
                // The probe around the call would hide from the closure that a function pointer is expected, so the
                // argument is coerced explicitly.
                ExprKind::Path(path) if takes_pointer(path, args) => self.probe_call(expr, |this| {
                    this.around(&args[0], "{ let __make: fn() -> _ = ", "; __make }", |this| this.operands(args))
                }),
                ExprKind::Path(path) if !self.is_users_constant(path) => {
                    self.probe_call(expr, |this| this.operands(args))
                }
                _ => self.operands([&**callee].into_iter().chain(args)),
            },
            ExprKind::Method { receiver, name, args, .. } => self.probe_call(expr, |this| {
                let is_aggregate = matches!(receiver.kind, ExprKind::Array(_) | ExprKind::Repeat(_));
                let is_consumed = ["map", "into_iter", "into", "max", "min"].contains(&name.as_str());
                if is_aggregate && !is_consumed && is_promotable(receiver) {
                    this.leak(receiver)
                } else {
                    this.operand(receiver)
                }
                this.operands(args);
            }),
            ExprKind::Closure(closure) if closure.params.len() > MOST_PARAMS => self.closure(expr, closure),
            // A closure's probe is a labelled block, which passes the expected signature on to the closure where a call
            // would not.
            ExprKind::Closure(closure) => {
                let before = format!("('__closure: {{ if {PROBE}::never() {{ break '__closure {PROBE}::called(); }} ");
                self.around(expr, &before, "})", |this| this.closure(expr, closure));
            }
            ExprKind::Format(sink, format) => {
                if let Sink::Writer(writer) = sink {
                    self.operand(writer);
                }
                self.operands(&format.args);
            }
            _ => self.control_flow(expr),
        }
    }

    fn closure(&mut self, expr: &Expr, closure: &'p Closure) {
        let start = format!("{PROBE}::closure::<{}, {}, {}>();", self.function.id, closure.params.len(), expr.id);
        let start = start + &self.params(&closure.params, expr.id);
        self.in_braces(&closure.body, &start);
    }

    fn assignee(&mut self, expr: &'p Expr) {
        match &expr.kind {
            ExprKind::Tuple(parts) | ExprKind::Array(parts) => {
                for part in parts.iter() {
                    self.assignee(part);
                }
            }
            _ if expr.is_place() => self.expr(expr),
            _ => {}
        }
    }
}
