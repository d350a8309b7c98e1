//! C++ expressions. Each starts with exactly the C++ type of its Rust value, and `strip_implicit` then removes the
//! conversions that its context makes implicit.

use super::{CppType, Stmt, VarId};

#[derive(Clone, Debug, PartialEq)]
pub struct Expr {
    pub op: Op,
    pub args: Vec<Expr>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Op {
    Literal(String),
    Name(String),
    Var(VarId),
    This,
    Prefix(&'static str),
    Postfix(&'static str),
    Infix(&'static str),
    Conditional,
    /// A call. The first operand is the callee, and the rest are the arguments.
    Call,
    Member(String),
    Index,
    /// A constructor call or a function-style cast, `T(args)`.
    Construct(CppType),
    /// A braced list: `T{args}`, or `{args}` where C++ knows the type.
    Braces(Option<CppType>),
    /// A conversion or a copy that C++ performs implicitly where this type is expected. It is printed as a cast unless
    /// it is stripped first.
    Implicit(CppType),
    Move,
    /// A lambda expression. The operands are the initialisers of its captures.
    Lambda(Box<Lambda>),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Lambda {
    pub captures: Vec<(VarId, CaptureMode)>,
    /// Whether the lambda also uses enclosing variables by reference, and so needs the `&` default capture.
    pub borrows: bool,
    pub is_mutable: bool,
    pub params: Vec<VarId>,
    /// The lambda's return type, or `None` if C++ deduces the right one.
    pub result: Option<CppType>,
    pub body: Vec<Stmt>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum CaptureMode {
    Value,
    Reference,
}

impl From<VarId> for Expr {
    fn from(var: VarId) -> Self {
        Self::new(Op::Var(var), [])
    }
}

impl Expr {
    pub fn new(op: Op, args: impl Into<Vec<Self>>) -> Self {
        Self { op, args: args.into() }
    }

    pub fn literal(text: impl ToString) -> Self {
        Self::new(Op::Literal(text.to_string()), [])
    }

    pub fn name(name: impl Into<String>) -> Self {
        Self::new(Op::Name(name.into()), [])
    }

    pub fn this() -> Self {
        Self::new(Op::This, []).deref()
    }

    pub fn call(name: impl Into<String>, args: impl IntoIterator<Item = Self>) -> Self {
        Self::name(name).called(args)
    }

    pub fn called(self, args: impl IntoIterator<Item = Self>) -> Self {
        Self::new(Op::Call, [self].into_iter().chain(args).collect::<Vec<_>>())
    }

    pub fn under(self, op: Op) -> Self {
        Self::new(op, [self])
    }

    pub fn infix(self, operator: &'static str, right: Self) -> Self {
        Self::new(Op::Infix(operator), [self, right])
    }

    pub fn member(self, name: impl Into<String>) -> Self {
        self.under(Op::Member(name.into()))
    }

    pub fn method(self, name: &str, args: impl IntoIterator<Item = Self>) -> Self {
        self.member(name).called(args)
    }

    /// Returns `x.begin()` and `x.end()` for this container expression.
    pub fn ends(&self) -> [Self; 2] {
        ["begin", "end"].map(|end| self.clone().method(end, []))
    }

    pub fn cast(self, ty: CppType) -> Self {
        self.under(Op::Construct(ty))
    }

    pub fn implicit(self, ty: CppType) -> Self {
        self.under(Op::Implicit(ty))
    }

    pub fn not(mut self) -> Self {
        if self.op == Op::Prefix("!") { self.args.remove(0) } else { self.under(Op::Prefix("!")) }
    }

    pub fn address(mut self) -> Self {
        if self.op == Op::Prefix("*") && self.args[0].op == Op::This {
            self.args.remove(0)
        } else {
            self.under(Op::Prefix("&"))
        }
    }

    pub fn deref(self) -> Self {
        let mut pointer = self.strip_implicit();
        if pointer.op == Op::Prefix("&") { pointer.args.remove(0) } else { pointer.under(Op::Prefix("*")) }
    }

    /// Removes the outermost implicit conversion, for a context in which C++ already expects the converted type.
    pub fn strip_implicit(mut self) -> Self {
        match &self.op {
            Op::Implicit(_) => self.args.remove(0),
            Op::Conditional if self.args[1..].iter().all(|it| it.integer().is_some()) => {
                for branch in &mut self.args[1..] {
                    *branch = branch.clone().strip_implicit();
                }
                self
            }
            _ => self,
        }
    }

    /// Removes an implicit conversion or a braced list's type, for a context in which C++ expects that type. A
    /// one-element list keeps its type unless it makes a struct, since `{x}` could be read as a copy of `x`.
    pub fn bare(self) -> Self {
        match &self.op {
            Op::Braces(Some(ty)) if self.args.len() > usize::from(!ty.name().starts_with(char::is_uppercase)) => {
                Self { op: Op::Braces(None), ..self }
            }
            _ => self.strip_implicit(),
        }
    }

    fn literal_text(&self) -> Option<&str> {
        match &self.op {
            Op::Literal(text) => Some(text),
            Op::Implicit(ty) if !ty.starts_empty() || ty.name() == "string_view" => self.args[0].literal_text(),
            _ => None,
        }
    }

    pub fn is_literal(&self) -> bool {
        self.literal_text().is_some()
    }

    pub fn integer(&self) -> Option<i128> {
        self.literal_text().filter(|text| !text.starts_with('\''))?.replace('\'', "").parse().ok()
    }

    pub fn var(&self) -> Option<VarId> {
        if let Op::Var(var) = self.op { Some(var) } else { None }
    }

    /// Returns the member's name, if the expression accesses a member of `*this`.
    pub fn own_member(&self) -> Option<&str> {
        let Op::Member(name) = &self.op else { return None };
        (self.args[0] == Self::this()).then_some(name)
    }

    /// Visits every node of the expression, but not the bodies of lambdas.
    pub fn walk(&self, visit: &mut impl FnMut(&Self)) {
        visit(self);
        for arg in &self.args {
            arg.walk(visit);
        }
    }

    pub fn lambdas(&self) -> Vec<&Lambda> {
        let own = if let Op::Lambda(lambda) = &self.op { Some(&**lambda) } else { None };
        self.args.iter().flat_map(Self::lambdas).chain(own).collect()
    }
}

impl Lambda {
    /// Returns the variables that the lambda's header declares: its captures and its parameters.
    pub fn opening(&self) -> Vec<VarId> {
        self.captures.iter().map(|&(var, _)| var).chain(self.params.iter().copied()).collect()
    }
}
