//! Inserts the type probes for blocks, branches and patterns.

use super::{Instrumenter, PROBE};
use crate::port::syntax::*;

/// Returns a block that fails to compile if the glob import brings in a value with the variable's name.
fn shadowing_check(glob: &str, variable: &str) -> String {
    let marker = format!("{PROBE}::AVariableAndNoImport");
    format!("{{ let r#{variable} = {marker}; {{ use {glob}*; let _: {marker} = r#{variable}; }} }}")
}

impl<'p> Instrumenter<'p> {
    /// Instruments the statements of a block, and inserts the code `start` at its beginning.
    pub(super) fn statements(&mut self, expr: &'p Expr, start: &str) {
        let ExprKind::Block(block) = &expr.kind else { return };
        let Some(opening) = block.opening else { return self.operands(block.tail.as_deref()) };
        let mut start = start.to_owned();
        for (glob, name) in &block.glob_checks {
            start += &shadowing_check(glob, name);
        }
        self.with_twin_calls(opening, &start, |this| {
            for statement in &block.statements {
                match statement {
                    Statement::Let(it) => this.declaration(it),
                    Statement::Expr(expr) => this.expr(expr),
                    Statement::Comments(_) | Statement::Remark(_) => {}
                }
            }
            if let Some(tail) = &block.tail {
                this.extend_closure_borrow(tail, |this| this.expr(tail));
            }
        });
    }

    pub(super) fn in_braces(&mut self, expr: &'p Expr, start: &str) {
        self.edits.insert(expr.span.start, "{ ");
        self.with_twin_calls(expr.span.start, start, |this| {
            this.around(expr, "(", ")", |this| this.extend_closure_borrow(expr, |this| this.expr(expr)));
        });
        self.edits.insert(expr.span.end, " }");
    }

    fn branch(&mut self, expr: &'p Expr) {
        let start = format!("{PROBE}::reached::<{}>();", expr.id);
        match &expr.kind {
            ExprKind::Block(block) if block.opening.is_some() => self.statements(expr, &start),
            _ => self.in_braces(expr, &start),
        }
    }

    fn declaration(&mut self, it: &'p Let) {
        self.pattern(&it.pattern);
        if let Some(value) = &it.value {
            self.operand(value);
        }
        if let Some(otherwise) = &it.otherwise {
            self.expr(otherwise);
        }
        for Binding { id, name, is_mutable, offset, .. } in it.pattern.bindings() {
            if it.value.is_none() {
                self.edits.insert(*offset, if *is_mutable { "" } else { "mut " });
                let probe = format!("if {PROBE}::never() {{ r#{name} = {PROBE}::any::<{id}, _>(); }}");
                self.edits.insert(it.span.end, probe);
            } else if it.annotation.is_some() {
                self.edits.insert(it.span.end, format!("{PROBE}::see::<{id}, _>(&r#{name});"));
            }
        }
    }

    fn pattern(&mut self, pattern: &'p Pattern) {
        self.part_of_pattern(pattern, None);
    }

    fn part_of_pattern(&mut self, pattern: &'p Pattern, parent: Option<&PatternKind>) {
        if let PatternKind::Path(expr) = &pattern.kind
            && let ExprKind::Path(path) = &expr.kind
        {
            let is_limit = |name: &&str| ["MIN", "MAX", "INFINITY", "NEG_INFINITY"].contains(name);
            if self.is_users_constant(path) {
                self.call_twin(expr, path);
            } else if path.prefix.is_empty() && !self.program.meanings(&path.name).iter().any(is_limit) {
                // A name in a pattern that is taken for a unit variant or struct is written `Name {}`, so that rustc
                // rejects it if it is really a new variable.
                self.edits.insert(expr.span.end, " {}");
            }
        }
        // A capitalised name in a pattern that is taken for a new variable is written `Name @ _`, so that rustc rejects
        // it if it is really a constant.
        if let Some(binding) = pattern.binding().filter(|it| it.name.starts_with(char::is_uppercase)) {
            let is_shorthand =
                matches!(parent, Some(PatternKind::Struct(_, fields)) if fields.iter().any(|it| it.0 == binding.name));
            self.edits.insert(pattern.span.end, if is_shorthand { "" } else { " @ _" });
        }
        for child in pattern.children() {
            self.part_of_pattern(child, Some(&pattern.kind));
        }
    }

    pub(super) fn control_flow(&mut self, expr: &'p Expr) {
        match &expr.kind {
            ExprKind::Block(_) => self.statements(expr, ""),
            ExprKind::If { condition, then, otherwise } => {
                self.operand(condition);
                self.branch(then);
                if let Some(otherwise) = otherwise {
                    self.branch(otherwise);
                }
            }
            ExprKind::Let(pattern, value) => {
                self.pattern(pattern);
                self.operand(value);
            }
            ExprKind::Match(value, arms) => {
                self.operand(value);
                for arm in arms {
                    self.pattern(&arm.pattern);
                    self.operands(&arm.guard);
                    self.branch(&arm.body);
                }
            }
            ExprKind::Matches(value, pattern, guard) => {
                self.operand(value);
                self.pattern(pattern);
                self.operands(guard.as_deref());
            }
            ExprKind::Loop(body) => self.expr(body),
            ExprKind::While(head, body) => {
                self.operand(head);
                self.branch(body);
            }
            ExprKind::For(pattern, items, body) => {
                self.pattern(pattern);
                self.operand(items);
                self.expr(body);
            }
            ExprKind::Break(_, Some(value)) | ExprKind::Return(Some(value)) => self.expr(value),
            _ => {}
        }
    }
}
