//! Converts syn's expressions and statements to our syntax tree.

use quote::ToTokens;

use super::units::Refutability::{Irrefutable, Refutable};
use super::{Breakable, BreakableKind, Meaning, SyntaxReader, last_name, member_name, name_of, span_of, text_of};
use crate::port::refusal::Refusal;
use crate::port::syntax::{
    Access, Arm, Block, ByteSpan, Closure, Expr, ExprKind, FnParam, Id, Let, Literal, Statement,
};

/// The limit on the nesting of expressions and blocks. Each `else if` and each call in a method chain adds a level.
const MAX_DEPTH: usize = 500;

const ARITHMETIC: [&str; 10] = ["+", "-", "*", "/", "%", "^", "&", "|", "<<", ">>"];
const CONDITIONS: [&str; 8] = ["&&", "||", "==", "!=", "<", "<=", ">", ">="];

pub(super) fn refused(what: impl Into<String>, help: &str) -> ExprKind {
    ExprKind::Refused(Box::new(Refusal::new(what, help)))
}

pub(super) fn literal(literal: &syn::Lit) -> Option<Literal> {
    Some(match literal {
        syn::Lit::Int(int) if int.suffix().starts_with('f') => {
            Literal::Float { digits: format!("{}.0", int.base10_digits()), suffix: int.suffix().into() }
        }
        syn::Lit::Int(int) => {
            let radix = [("0x", 16), ("0b", 2)].iter().find(|(mark, _)| int.to_string().starts_with(mark));
            let radix = radix.map_or(10, |&(_, radix)| radix);
            Literal::Int {
                value: int.base10_digits().trim_start_matches('-').parse().ok()?,
                radix,
                suffix: int.suffix().into(),
            }
        }
        syn::Lit::Float(float) => Literal::Float {
            digits: float.base10_digits().trim_start_matches('-').into(),
            suffix: float.suffix().into(),
        },
        syn::Lit::Bool(truth) => Literal::Bool(truth.value),
        syn::Lit::Char(character) => Literal::Char(character.value()),
        syn::Lit::Byte(byte) => Literal::Byte(byte.value()),
        syn::Lit::Str(text) => Literal::Str(text.value()),
        syn::Lit::ByteStr(bytes) => Literal::Bytes(bytes.value()),
        _ => return None,
    })
}

pub(super) fn access<T>(mutability: Option<T>) -> Access {
    mutability.map_or(Access::Shared, |_| Access::Mutable)
}

fn annotation_of(pattern: &syn::Pat) -> Option<String> {
    if let syn::Pat::Type(typed) = pattern { Some(text_of(&typed.ty)) } else { None }
}

impl SyntaxReader<'_> {
    pub(super) fn node(&mut self, span: ByteSpan, kind: ExprKind) -> Expr {
        Expr { id: self.fresh_id(), span, kind }
    }

    pub(super) fn expr(&mut self, expr: &syn::Expr) -> Expr {
        if let syn::Expr::Paren(syn::ExprParen { expr, .. }) | syn::Expr::Group(syn::ExprGroup { expr, .. }) = expr {
            return self.expr(expr);
        }
        let id = self.fresh_id();
        let span = span_of(expr);
        self.depth += 1;
        let kind = if self.depth > MAX_DEPTH {
            refused(format!("code that nests deeper than the limit of {MAX_DEPTH}"), "split it into statements")
        } else {
            self.kind(expr, id)
        };
        self.depth -= 1;
        Expr { id, span, kind }
    }

    pub(super) fn boxed(&mut self, expr: &syn::Expr) -> Box<Expr> {
        Box::new(self.expr(expr))
    }

    fn optional(&mut self, expr: &Option<Box<syn::Expr>>) -> Option<Box<Expr>> {
        expr.as_ref().map(|expr| self.boxed(expr))
    }

    pub(super) fn list<'e>(&mut self, exprs: impl IntoIterator<Item = &'e syn::Expr>) -> Vec<Expr> {
        exprs.into_iter().map(|expr| self.expr(expr)).collect()
    }

    fn kind(&mut self, expr: &syn::Expr, id: Id) -> ExprKind {
        use syn::Expr as E;
        match expr {
            E::Lit(it) => {
                literal(&it.lit).map_or_else(|| refused("this literal", "use a plain string"), ExprKind::Literal)
            }
            E::Path(it) => self.named(it),
            E::Tuple(it) => ExprKind::Tuple(self.list(&it.elems)),
            E::Array(it) => ExprKind::Array(self.list(&it.elems)),
            E::Repeat(it) => ExprKind::Repeat(self.boxed(&it.expr)),
            E::Struct(it) => ExprKind::Struct {
                name: last_name(&it.path),
                fields: it.fields.iter().map(|field| (member_name(&field.member), self.expr(&field.expr))).collect(),
                rest: self.optional(&it.rest),
            },
            E::Range(it) => ExprKind::Range {
                start: self.optional(&it.start),
                end: self.optional(&it.end),
                is_inclusive: matches!(it.limits, syn::RangeLimits::Closed(_)),
            },
            E::Field(it) => ExprKind::Field(self.boxed(&it.base), member_name(&it.member)),
            E::Index(it) => ExprKind::Index(self.boxed(&it.expr), self.boxed(&it.index)),
            E::Reference(it) => ExprKind::Borrow(access(it.mutability), self.boxed(&it.expr)),
            E::Unary(it) => match it.op {
                syn::UnOp::Deref(_) => ExprKind::Deref(self.boxed(&it.expr)),
                syn::UnOp::Not(_) => ExprKind::Not(self.boxed(&it.expr)),
                _ => ExprKind::Negate(self.boxed(&it.expr)),
            },
            E::Binary(it) => self.binary(it),
            E::Assign(it) => ExprKind::Assign(self.boxed(&it.left), self.boxed(&it.right)),
            E::Infer(_) => ExprKind::Ignored,
            E::Cast(it) => ExprKind::Cast(self.boxed(&it.expr), text_of(&it.ty)),
            E::Try(it) => ExprKind::Try(self.boxed(&it.expr)),
            E::Call(it) => ExprKind::Call(self.boxed(&it.func), self.list(&it.args)),
            E::MethodCall(it) => ExprKind::Method {
                receiver: self.boxed(&it.receiver),
                name: name_of(&it.method),
                name_offset: span_of(&it.method).start,
                args: self.list(&it.args),
            },
            E::Closure(it) if it.asyncness.is_none() => self.scoped(|this| this.closure(it, id)),
            E::Macro(it) => self.macro_call(&it.mac),
            E::Let(it) => {
                let value = self.boxed(&it.expr);
                ExprKind::Let(Box::new(self.pattern(&it.pat, Refutable)), value)
            }
            E::Return(it) => ExprKind::Return(self.optional(&it.expr)),
            E::Break(it) => ExprKind::Break(self.target(it.label.as_ref()), self.optional(&it.expr)),
            E::Continue(it) => ExprKind::Continue(self.target(it.label.as_ref())),
            E::RawAddr(it) => ExprKind::RawBorrow(self.boxed(&it.expr)),
            _ => self.control_flow(expr, id),
        }
    }

    fn control_flow(&mut self, expr: &syn::Expr, id: Id) -> ExprKind {
        use syn::Expr as E;
        let target = |label: &Option<syn::Label>, kind| Breakable {
            id,
            label: label.as_ref().map(|label| name_of(&label.name.ident)),
            kind,
        };
        match expr {
            E::Block(it) => {
                self.block(&it.block, it.label.is_some().then(|| target(&it.label, BreakableKind::Block))).kind
            }
            E::Unsafe(it) => self.block(&it.block, None).kind,
            E::Const(it) => ExprKind::Const(Box::new(self.block(&it.block, None))),
            E::If(it) => {
                let (condition, then) = self.scoped(|this| (this.boxed(&it.cond), this.block(&it.then_branch, None)));
                let otherwise = it.else_branch.as_ref().map(|(_, branch)| self.boxed(branch));
                ExprKind::If { condition, then: Box::new(then), otherwise }
            }
            E::Match(it) => ExprKind::Match(self.boxed(&it.expr), it.arms.iter().map(|arm| self.arm(arm)).collect()),
            E::Loop(it) => ExprKind::Loop(Box::new(self.block(&it.body, Some(target(&it.label, BreakableKind::Loop))))),
            E::While(it) => self.scoped(|this| {
                ExprKind::While(
                    this.boxed(&it.cond),
                    Box::new(this.block(&it.body, Some(target(&it.label, BreakableKind::Loop)))),
                )
            }),
            E::ForLoop(it) => self.scoped(|this| {
                let items = this.boxed(&it.expr);
                let pattern = Box::new(this.pattern(&it.pat, Irrefutable));
                ExprKind::For(
                    pattern,
                    items,
                    Box::new(this.block(&it.body, Some(target(&it.label, BreakableKind::Loop)))),
                )
            }),
            _ => refused("this kind of expression", "use plain functions and loops"),
        }
    }

    fn named(&mut self, path: &syn::ExprPath) -> ExprKind {
        let local = path.path.get_ident().filter(|_| path.qself.is_none()).and_then(|name| self.local(&name_of(name)));
        match local.unwrap_or_else(|| ExprKind::Path(self.path(path))) {
            ExprKind::Path(path) if path.is_function && self.is_constructor(&path.name) => {
                refused(format!("`{}`, which names a function and a constructor", path.name), "rename the function")
            }
            kind => kind,
        }
    }

    pub(super) fn local(&mut self, name: &str) -> Option<ExprKind> {
        match self.meaning(name)? {
            Meaning::Local(id) => {
                self.frame.uses.push((id, name.to_owned()));
                Some(ExprKind::Local(id))
            }
            Meaning::ConstParameter(id) => Some(ExprKind::Known(id)),
            Meaning::Item => None,
        }
    }

    fn binary(&mut self, it: &syn::ExprBinary) -> ExprKind {
        let written = it.op.to_token_stream().to_string();
        let left = self.boxed(&it.left);
        let right = self.boxed(&it.right);
        if let Some(operator) = ARITHMETIC.into_iter().chain(CONDITIONS).find(|&operator| operator == written) {
            return ExprKind::Binary(operator, left, right);
        }
        match ARITHMETIC.into_iter().find(|&operator| Some(operator) == written.strip_suffix('=')) {
            Some(operator) => ExprKind::Update(operator, left, right),
            None => refused(format!("the operator `{written}`"), "use another"),
        }
    }

    fn target(&self, label: Option<&syn::Lifetime>) -> Id {
        let label = label.map(|label| name_of(&label.ident));
        let is_meant = |target: &&Breakable| {
            if label.is_some() { target.label == label } else { target.kind == BreakableKind::Loop }
        };
        self.frame.targets.iter().rev().find(is_meant).map_or(0, |target| target.id)
    }

    fn closure(&mut self, it: &syn::ExprClosure, id: Id) -> ExprKind {
        let earlier_uses = self.frame.uses.len();
        let param = |input| FnParam {
            pattern: self.pattern(input, Irrefutable),
            id: self.fresh_id(),
            ty: annotation_of(input),
        };
        let params = it.inputs.iter().map(param).collect();
        let body = self.expr(&it.body);
        let mut captures: Vec<_> = self.frame.uses[earlier_uses..].iter().filter(|it| it.0 < id).cloned().collect();
        captures.sort_unstable();
        captures.dedup();
        let result = if let syn::ReturnType::Type(_, ty) = &it.output { Some(text_of(ty)) } else { None };
        ExprKind::Closure(Box::new(Closure { params, body, is_move: it.capture.is_some(), result, captures }))
    }

    fn arm(&mut self, arm: &syn::Arm) -> Arm {
        let mut comments = self.comments.before(span_of(&arm.fat_arrow_token).start);
        self.scoped(|this| {
            let (pattern, guard) = match &arm.pat {
                syn::Pat::Guard(guarded) => (this.pattern(&guarded.pat, Refutable), Some(this.expr(&guarded.guard))),
                plain => (this.pattern(plain, Refutable), None),
            };
            let body = this.expr(&arm.body);
            comments.extend(this.comments.remark(this.text, body.span.end));
            Arm { pattern, guard, body, comments }
        })
    }

    /// Reads a block. If it is a loop body or has a label, `target` describes what a `break` inside it can leave.
    pub(super) fn block(&mut self, block: &syn::Block, target: Option<Breakable>) -> Expr {
        let span = block.brace_token.span.join().byte_range();
        let outer_targets = self.frame.targets.len();
        let is_labelled = target.as_ref().is_some_and(|target| target.kind == BreakableKind::Block);
        self.frame.targets.extend(target);
        let mut read = Block {
            statements: Vec::new(),
            tail: None,
            is_labelled,
            glob_checks: self.glob_checks_for(&span),
            opening: Some(span.start + 1),
        };
        self.scoped(|this| {
            for statement in &block.stmts {
                if let syn::Stmt::Item(item) = statement {
                    let names = this.values_named_by(item);
                    this.frame.names.extend(names.into_iter().map(|name| (name, Meaning::Item)));
                }
            }
            for statement in &block.stmts {
                this.statement(statement, &mut read);
            }
        });
        self.add_comments(span.end, &mut read);
        self.frame.targets.truncate(outer_targets);
        self.node(span, ExprKind::Block(read))
    }

    /// Pairs each glob import in a block with each variable in scope at the block's start, which the glob might shadow.
    fn glob_checks_for(&self, block: &ByteSpan) -> Vec<(String, String)> {
        let mut pairs = Vec::new();
        for glob in self.program.globs.iter().filter(|glob| glob.scope == *block) {
            for (name, _) in self.frame.names.iter().filter(|(name, _)| name != "self") {
                if let Some(Meaning::Local(_)) = self.meaning(name) {
                    pairs.push((glob.path.clone(), name.clone()));
                }
            }
        }
        pairs
    }

    /// Returns the names that an item adds to the value namespace. Every import is assumed to name a value. If one does
    /// not, and a variable has the same name, the instrumented program fails to compile.
    fn values_named_by(&self, item: &syn::Item) -> Vec<String> {
        match item {
            syn::Item::Fn(it) => vec![name_of(&it.sig.ident)],
            syn::Item::Const(it) => vec![name_of(&it.ident)],
            syn::Item::Static(it) => vec![name_of(&it.ident)],
            syn::Item::Struct(it) if !matches!(it.fields, syn::Fields::Named(_)) => vec![name_of(&it.ident)],
            syn::Item::Use(it) => {
                let end = span_of(&it.semi_token).end;
                self.program.imports.iter().filter(|import| import.end == end).map(|it| it.alias.clone()).collect()
            }
            _ => Vec::new(),
        }
    }

    fn add_comments(&mut self, before: usize, block: &mut Block) {
        let comments = self.comments.before(before);
        if !comments.is_empty() {
            block.statements.push(Statement::Comments(comments));
        }
    }

    fn statement(&mut self, statement: &syn::Stmt, block: &mut Block) {
        match statement {
            syn::Stmt::Item(item) => return self.item(item),
            // syn parses a stray semicolon as an empty verbatim expression.
            syn::Stmt::Expr(syn::Expr::Verbatim(tokens), _) if tokens.is_empty() => return,
            _ => {}
        }
        // An expression without a semicolon is the block's tail only if no statement follows it.
        block.statements.extend(block.tail.take().map(|expr| Statement::Expr(*expr)));
        let span = span_of(statement);
        self.add_comments(span.start, block);
        let (read, is_closed) = match statement {
            syn::Stmt::Local(local) => (self.local_statement(local, span.clone()), true),
            syn::Stmt::Expr(expr, semicolon) => (Statement::Expr(self.expr(expr)), semicolon.is_some()),
            syn::Stmt::Macro(it) => {
                let kind = self.macro_call(&it.mac);
                (Statement::Expr(self.node(span_of(&it.mac), kind)), it.semi_token.is_some())
            }
            syn::Stmt::Item(_) => return,
        };
        let read = if self.conditions.contains(span.start) {
            let kind = refused("a statement under a `cfg` that is left to the judge", "use `if cfg!(..)`");
            Statement::Expr(self.node(span.clone(), kind))
        } else {
            read
        };
        // Comments inside the statement that no nested block claimed are placed before it.
        self.add_comments(span.end, block);
        match read {
            Statement::Expr(expr) if !is_closed => block.tail = Some(Box::new(expr)),
            read => {
                block.statements.push(read);
                block.statements.extend(self.comments.remark(self.text, span.end).map(Statement::Remark));
            }
        }
    }

    fn local_statement(&mut self, local: &syn::Local, span: ByteSpan) -> Statement {
        let value = local.init.as_ref().map(|init| self.expr(&init.expr));
        let otherwise = local.init.iter().flat_map(|init| &init.diverge).map(|(_, block)| self.expr(block)).next();
        let annotation = annotation_of(&local.pat);
        let pattern = self.pattern(&local.pat, if otherwise.is_some() { Refutable } else { Irrefutable });
        Statement::Let(Box::new(Let { pattern, annotation, value, otherwise, span }))
    }
}
