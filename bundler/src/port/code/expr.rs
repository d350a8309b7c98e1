//! C++ expressions. Each has exactly the C++ type of the Rust value, until it is loosened.

use std::collections::BTreeSet;

use super::{SELF, Stmt, VarId};

#[derive(Clone, Debug, PartialEq)]
pub struct Expr {
    pub op: Op,
    pub args: Vec<Expr>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Op {
    Literal(String),
    Name(String),
    /// A stream, or a mutable static.
    Global(String),
    Var(VarId),
    This,
    Prefix(&'static str),
    Postfix(&'static str),
    Infix(&'static str),
    /// A comparison in a total order, so that its negation is another.
    Ordered(&'static str),
    Conditional,
    /// Of the library's. The callee comes first.
    Call,
    /// Of the user's code, which stays even if its result is not used.
    Invoke,
    Member(String),
    Index,
    /// `T(args)`
    Construct(String),
    /// `T{args}`
    Braces(String),
    /// A conversion or a copy that C++ makes by itself where this type is expected.
    Implicit(String),
    /// The same, from a vector to a slice of all of it.
    Whole(String),
    /// A copy, which C++ makes by itself wherever a value is handed over.
    Copy(String),
    Move,
    /// Prints nothing, and says that the operation around it changes this place.
    Written,
    /// Prints nothing, and says that calling this may use the streams or a mutable static.
    Noisy,
    Address,
    /// Of a pointer that stands for a reference.
    Deref,
    Lambda(Box<Lambda>),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Lambda {
    /// Any other variable is captured by reference.
    pub captures: Vec<(VarId, Capture)>,
    pub params: Vec<VarId>,
    pub result: String,
    pub body: Vec<Stmt>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Capture {
    Copy,
    Move,
}

impl From<VarId> for Expr {
    fn from(var: VarId) -> Self {
        Self::new(Op::Var(var), [])
    }
}

impl From<Lambda> for Expr {
    fn from(lambda: Lambda) -> Self {
        Self::new(Op::Lambda(Box::new(lambda)), [])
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

    pub fn call(name: impl Into<String>, args: impl IntoIterator<Item = Self>) -> Self {
        Self::new(Op::Call, [Self::name(name)].into_iter().chain(args).collect::<Vec<_>>())
    }

    /// A call that may use the streams or a mutable static.
    pub fn noisy_call(name: &str, args: impl IntoIterator<Item = Self>) -> Self {
        Self::new(Op::Call, [Self::name(name).under(Op::Noisy)].into_iter().chain(args).collect::<Vec<_>>())
    }

    pub fn under(self, op: Op) -> Self {
        Self::new(op, [self])
    }

    pub fn infix(self, operator: &'static str, right: Self) -> Self {
        Self::new(Op::Infix(operator), [self, right])
    }

    pub fn ordered(self, operator: &'static str, right: Self) -> Self {
        Self::new(Op::Ordered(operator), [self, right])
    }

    pub fn member(self, name: impl Into<String>) -> Self {
        self.under(Op::Member(name.into()))
    }

    pub fn method(self, name: &str, args: impl IntoIterator<Item = Self>) -> Self {
        Self::new(Op::Call, [self.member(name)].into_iter().chain(args).collect::<Vec<_>>())
    }

    pub fn index(self, index: Self) -> Self {
        Self::new(Op::Index, [self.loosened(), index.loosened()])
    }

    /// Of a pair or a tuple with `arity` parts.
    pub fn tuple_part(self, index: usize, arity: usize) -> Self {
        if arity == 2 { self.member(["first", "second"][index]) } else { Self::call(format!("get<{index}>"), [self]) }
    }

    /// The iterators at the ends of a container.
    pub fn ends(&self) -> [Self; 2] {
        ["begin", "end"].map(|end| self.clone().method(end, []))
    }

    pub fn cast(self, ty: impl Into<String>) -> Self {
        self.under(Op::Construct(ty.into()))
    }

    pub fn implicit(self, ty: impl Into<String>) -> Self {
        self.under(Op::Implicit(ty.into()))
    }

    pub fn written(self) -> Self {
        self.under(Op::Written)
    }

    pub fn choose(self, then: Self, otherwise: Self) -> Self {
        match (self.truth(), then.truth(), otherwise.truth()) {
            (Some(true), ..) => then,
            (Some(false), ..) => otherwise,
            (_, _, Some(false)) => self.and(then),
            (_, Some(true), _) => self.or(otherwise),
            (_, Some(false), _) => self.negated().and(otherwise),
            (_, _, Some(true)) => self.negated().or(then),
            _ => Self::new(Op::Conditional, [self, then, otherwise]),
        }
    }

    pub fn and(self, right: Self) -> Self {
        match (self.truth(), right.truth()) {
            (Some(false), _) | (_, Some(true)) => self,
            (Some(true), _) => right,
            _ => self.infix("&&", right),
        }
    }

    pub fn or(self, right: Self) -> Self {
        match (self.truth(), right.truth()) {
            (Some(true), _) | (_, Some(false)) => self,
            (Some(false), _) => right,
            _ => self.infix("||", right),
        }
    }

    pub fn negated(mut self) -> Self {
        let opposite = |operator: &str| match operator {
            "==" => "!=",
            "!=" => "==",
            "<" => ">=",
            ">=" => "<",
            ">" => "<=",
            _ => ">",
        };
        let is_comparison = |expr: &Self| matches!(expr.op, Op::Ordered(_) | Op::Prefix("!"));
        match self.op {
            _ if self.truth().is_some() => Self::literal(self.truth() == Some(false)),
            Op::Prefix("!") => self.args.remove(0),
            Op::Ordered(operator) => Self { op: Op::Ordered(opposite(operator)), ..self },
            Op::Infix(operator @ ("&&" | "||")) if self.args.iter().all(is_comparison) => {
                let args: Vec<_> = self.args.into_iter().map(Self::negated).collect();
                Self::new(Op::Infix(if operator == "&&" { "||" } else { "&&" }), args)
            }
            _ => self.under(Op::Prefix("!")),
        }
    }

    pub fn address(mut self) -> Self {
        if self.op == Op::Deref { self.args.remove(0) } else { self.under(Op::Address) }
    }

    pub fn deref(self) -> Self {
        let mut pointer = self.loosened();
        let is_address = |expr: &Self| expr.clone().loosened().op == Op::Address;
        match pointer.op {
            Op::Address => pointer.args.remove(0),
            Op::Conditional if pointer.args[1..].iter().all(is_address) => {
                let branches: Vec<_> = pointer.args.drain(1..).map(Self::deref).collect();
                pointer.args.extend(branches);
                pointer
            }
            _ => pointer.under(Op::Deref),
        }
    }

    /// As it can be written where its type is expected.
    pub fn loosened(mut self) -> Self {
        match &self.op {
            Op::Implicit(_) | Op::Whole(_) | Op::Copy(_) => self.args.remove(0),
            Op::Conditional if self.args[1..].iter().all(Self::is_converted_literal) => {
                for branch in &mut self.args[1..] {
                    *branch = branch.args.remove(0);
                }
                self
            }
            _ => self,
        }
    }

    /// The same, where a list in braces needs no type either.
    pub fn bare(self) -> Self {
        match self.op {
            Op::Braces(_) if !self.args.is_empty() => Self { op: Op::Braces(String::new()), ..self },
            _ => self.loosened(),
        }
    }

    pub fn is_converted_literal(&self) -> bool {
        matches!(self.op, Op::Implicit(_)) && matches!(self.args[0].op, Op::Literal(_))
    }

    fn literal_text(&self) -> Option<&str> {
        match &self.op {
            Op::Literal(text) => Some(text),
            Op::Implicit(_) if self.is_converted_literal() => self.args[0].literal_text(),
            _ => None,
        }
    }

    pub fn is_literal(&self) -> bool {
        self.literal_text().is_some()
    }

    pub fn truth(&self) -> Option<bool> {
        self.literal_text()?.parse().ok()
    }

    pub fn integer(&self) -> Option<i128> {
        self.literal_text()?
            .replace('\'', "")
            .parse()
            .ok()
            .filter(|_| !self.literal_text().is_some_and(|it| it.starts_with('\'')))
    }

    /// Whether it is what `T{}` gives.
    pub fn is_zero(&self) -> bool {
        match &self.op {
            Op::Construct(_) | Op::Braces(_) => self.args.is_empty(),
            Op::Implicit(_) if self.args[0] == Self::name("nullopt") => true,
            _ => matches!(self.literal_text(), Some("0" | "0.0" | "false" | "\"\"")),
        }
    }

    pub fn var(&self) -> Option<VarId> {
        if let Op::Var(var) = self.op { Some(var) } else { None }
    }

    /// What it moves from, or else itself.
    pub fn unmoved(&self) -> &Self {
        if self.op == Op::Move { &self.args[0] } else { self }
    }

    pub fn is_assignment(&self) -> bool {
        match self.op {
            Op::Infix(operator) => operator.ends_with('=') && !["==", "!=", "<=", ">="].contains(&operator),
            Op::Prefix(operator) | Op::Postfix(operator) => matches!(operator, "++" | "--"),
            _ => false,
        }
    }

    /// Whether a reader would rather see it twice than look up a name for it.
    pub fn is_cheap(&self) -> bool {
        const MOST_WEIGHT: usize = 5;
        self.weight().is_some_and(|weight| weight <= MOST_WEIGHT)
    }

    fn weight(&self) -> Option<usize> {
        let is_scalar = |ty: &str| !ty.contains('<') && ty != "string" && ty.starts_with(|c: char| !c.is_uppercase());
        let own = match &self.op {
            Op::Literal(_) | Op::Name(_) | Op::Global(_) | Op::Var(_) | Op::This | Op::Whole(_) => 0,
            Op::Deref | Op::Address | Op::Prefix("*") => 0,
            Op::Implicit(ty) | Op::Construct(ty) if is_scalar(ty) || ty.starts_with("Slice<") => 0,
            Op::Member(_) | Op::Prefix("-" | "!") => 1,
            Op::Index | Op::Infix("+" | "-") => 2,
            Op::Call => match &self.args[0].op {
                Op::Member(name) if ["size", "empty", "front", "back", "begin", "end", "value"].contains(&&**name) => 0,
                Op::Name(name) if name.starts_with("get<") => 1,
                _ => return None,
            },
            _ => return None,
        };
        self.args.iter().map(Self::weight).sum::<Option<usize>>().map(|inner| inner + own)
    }

    /// Visits each node, but not the bodies of lambdas.
    pub fn walk(&self, visit: &mut impl FnMut(&Self)) {
        visit(self);
        for arg in &self.args {
            arg.walk(visit);
        }
    }

    pub fn lambdas(&self) -> Vec<&Lambda> {
        match &self.op {
            Op::Lambda(lambda) => vec![lambda],
            _ => self.args.iter().flat_map(Self::lambdas).collect(),
        }
    }

    pub fn lambdas_mut(&mut self) -> Vec<&mut Lambda> {
        match &mut self.op {
            Op::Lambda(lambda) => vec![lambda],
            _ => self.args.iter_mut().flat_map(Self::lambdas_mut).collect(),
        }
    }
}

impl Lambda {
    /// The variables from outside that it mentions, with `SELF` for `this`.
    pub fn free_vars(&self) -> BTreeSet<VarId> {
        let mut mentioned = BTreeSet::new();
        let mut own = self.params.clone();
        for statement in &self.body {
            statement.walk(&mut |inner| own.extend(inner.declared()));
            statement.walk_exprs(&mut |expr| match &expr.op {
                Op::Var(var) => mentioned.extend([*var]),
                Op::This => mentioned.extend([SELF]),
                Op::Lambda(inner) => own.extend(&inner.params),
                _ => {}
            });
        }
        for var in own {
            mentioned.remove(&var);
        }
        mentioned
    }
}
