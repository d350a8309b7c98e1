//! Expressions: places, and the values that are computed from them.

use std::rc::Rc;

use super::{BinOp, Closure, FunctionId, GlobalId, Intrinsic, LocalId, Purity, walk_exprs, walk_exprs_mut};
use crate::port::ty::{Access, Ty, USIZE};

#[derive(Clone, Debug, PartialEq)]
pub struct Expr {
    pub op: Op,
    pub ty: Ty,
    pub args: Vec<Expr>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Op {
    // The following operations denote places in memory.
    Local(LocalId),
    Global(GlobalId),
    /// A field of a place, given by variant index and then field index. A struct or a tuple has one variant.
    Field(usize, usize),
    /// An element of a slice, a string or a deque. The operands are that place and the index.
    Index,
    /// A range of a slice or a string. The operands are that place, the start and the end.
    Subslice,
    /// The data that a box, a vector, an array or a string owns.
    Contents,
    /// The value inside a `Cell`, a `RefCell` or another type with interior mutability.
    Interior,
    /// The target of a reference, a raw pointer or a C++ iterator. The operand is a value, not a place.
    Deref,
    /// A temporary place that holds its operand's value until the end of the statement.
    Temporary,

    // The following operations compute a value from a place.
    Copy,
    /// Moves the value out of a place, which is not read again until it is assigned.
    Move,
    Clone,
    Borrow(Access),
    Len,
    IsVariant(usize),

    // The following operations compute a value from other values.
    Constant(Constant),
    Not,
    Negate,
    /// A binary operation. Comparisons take scalars, raw pointers and C++ iterators by value, and all other types by
    /// shared reference.
    Binary(BinOp),
    /// A conversion between scalars, from an enum to its discriminant, from a closure to a function pointer or a
    /// `dyn Fn`, or from a value or a reference to a `dyn Trait`.
    Cast,
    /// The expression `condition ? then : otherwise`, which evaluates only one of its branches.
    Conditional,
    /// Constructs the given variant from its fields, an array or a vector from its elements, or a box from its value.
    Aggregate(usize),
    Call(FunctionId),
    /// Calls a closure. The first operand is a reference to the closure, and the rest are the arguments.
    CallClosure,
    /// Creates a closure. The operands are the initial values of its captures.
    Closure(Box<Closure>),
    Intrinsic(Rc<Intrinsic>),
    /// Writes its operands, which are integers, characters or strings, to a stream.
    Print(PrintStream),
    /// Formats its operands, which are integers, characters or strings, into a new `String`.
    Concat,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Constant {
    /// An integer constant. A negative value is stored in two's complement.
    Int(u128, IntNotation),
    Float(String),
    Bool(bool),
    Char(char),
    Str(Rc<str>),
    /// The default value of a type: the only value of a type with no data, an empty container, or an array of zeros.
    Empty,
}

/// How an integer constant was written in the source: in some radix, as a byte literal, or as `MIN` or `MAX`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum IntNotation {
    Radix(u32),
    Byte,
    Limit,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum PrintStream {
    Output,
    Errors,
    /// A file, to which the first operand of the print operation is a reference.
    File,
}

impl Expr {
    pub fn new(op: Op, ty: Ty, args: impl Into<Vec<Self>>) -> Self {
        Self { op, ty, args: args.into() }
    }

    pub fn local(id: LocalId, ty: Ty) -> Self {
        Self::new(Op::Local(id), ty, [])
    }

    pub fn constant(constant: Constant, ty: Ty) -> Self {
        Self::new(Op::Constant(constant), ty, [])
    }

    pub fn empty(ty: Ty) -> Self {
        Self::constant(Constant::Empty, ty)
    }

    pub fn unit() -> Self {
        Self::empty(Ty::unit())
    }

    pub fn truth(value: bool) -> Self {
        Self::constant(Constant::Bool(value), Ty::Bool)
    }

    pub fn integer(value: i128, ty: Ty) -> Self {
        Self::constant(Constant::Int(value as u128, IntNotation::Radix(10)), ty)
    }

    pub fn size(value: usize) -> Self {
        Self::integer(value as i128, USIZE)
    }

    pub fn text(text: &str) -> Self {
        Self::constant(Constant::Str(text.into()), Ty::Str.shared())
    }

    pub fn under(self, op: Op, ty: Ty) -> Self {
        Self::new(op, ty, [self])
    }

    /// Wraps the expression in a unary operation whose result has the same type.
    pub fn with(self, op: Op) -> Self {
        let ty = self.ty.clone();
        self.under(op, ty)
    }

    pub fn borrow(self, access: Access) -> Self {
        let ty = self.ty.clone().borrowed(access);
        self.under(Op::Borrow(access), ty)
    }

    pub fn deref(self) -> Self {
        let ty = self.ty.pointee().unwrap_or(Ty::Never);
        self.under(Op::Deref, ty)
    }

    pub fn binary(self, op: BinOp, right: Self) -> Self {
        let ty = match op {
            BinOp::Cmp => Ty::ordering(),
            _ if op.is_comparison() => Ty::Bool,
            _ => self.ty.clone(),
        };
        Self::new(Op::Binary(op), ty, [self, right])
    }

    pub fn conditional(self, then: Self, otherwise: Self) -> Self {
        Self::new(Op::Conditional, then.ty.clone(), [self, then, otherwise])
    }

    pub fn and(self, right: Self) -> Self {
        if self.as_bool() == Some(true) { right } else { self.conditional(right, Self::truth(false)) }
    }

    pub fn or(self, right: Self) -> Self {
        self.conditional(Self::truth(true), right)
    }

    pub fn negated(self) -> Self {
        self.with(Op::Not)
    }

    pub fn is_place(&self) -> bool {
        use Op::*;
        matches!(self.op, Local(_) | Global(_) | Field(..) | Index | Subslice | Contents | Interior | Deref | Temporary)
    }

    /// Returns whether the operation's first operand is a place rather than a value.
    pub fn takes_place(&self) -> bool {
        use Op::*;
        matches!(
            self.op,
            Field(..) | Index | Subslice | Contents | Interior | Copy | Move | Clone | Borrow(_) | Len | IsVariant(_)
        )
    }

    /// Returns the outermost place that contains this one, without following a dereference: `a` for `a.b[i]`, and `*p`
    /// for `(*p).b`.
    pub fn base(&self) -> &Self {
        if self.is_place() && self.takes_place() { self.args[0].base() } else { self }
    }

    pub fn as_local(&self) -> Option<LocalId> {
        if let Op::Local(id) = self.op { Some(id) } else { None }
    }

    /// Returns the local, if this expression is a copy or a move of a whole local.
    pub fn read_local(&self) -> Option<LocalId> {
        self.read_place()?.as_local()
    }

    /// Returns the local, if this expression is a borrow of a whole local.
    pub fn borrowed_local(&self) -> Option<LocalId> {
        self.args.first().filter(|_| matches!(self.op, Op::Borrow(_)))?.as_local()
    }

    /// Returns the source place, if this expression is a copy or a move.
    pub fn read_place(&self) -> Option<&Self> {
        matches!(self.op, Op::Copy | Op::Move).then(|| &self.args[0])
    }

    /// Returns whether the expression is a local or a chain of field accesses on a local, such as `a.b.c`.
    pub fn is_path(&self) -> bool {
        matches!(self.op, Op::Local(_)) || (matches!(self.op, Op::Field(..)) && self.args[0].is_path())
    }

    pub fn is_intrinsic(&self, name: &str) -> bool {
        matches!(&self.op, Op::Intrinsic(intrinsic) if intrinsic.name == name)
    }

    pub fn is_constant(&self) -> bool {
        matches!(self.op, Op::Constant(_))
    }

    pub fn as_bool(&self) -> Option<bool> {
        if let Op::Constant(Constant::Bool(value)) = self.op { Some(value) } else { None }
    }

    /// Returns the value of an integer or character constant, unless it is above `i128::MAX`.
    pub fn as_integer(&self) -> Option<i128> {
        match self.op {
            Op::Constant(Constant::Int(bits, _)) if self.ty.is_unsigned() => bits.try_into().ok(),
            Op::Constant(Constant::Int(bits, _)) => Some(bits as i128),
            Op::Constant(Constant::Char(character)) => Some(u32::from(character).into()),
            _ => None,
        }
    }

    /// Returns whether the expression is a constant equal to C++'s value-initialised `T()`. An enum variant such as
    /// `Some(0)` is not a constant, so it never counts.
    pub fn is_zero(&self) -> bool {
        self.op == Op::Constant(Constant::Empty) || self.as_integer() == Some(0) || self.as_bool() == Some(false)
    }

    /// Visits every node of the expression in pre-order, including those in the bodies of closures.
    pub fn walk(&self, visit: &mut impl FnMut(&Self)) {
        visit(self);
        for arg in &self.args {
            arg.walk(visit);
        }
        if let Op::Closure(closure) = &self.op {
            walk_exprs(&closure.body, visit);
        }
    }

    /// Visits every node of the expression mutably in post-order, including those in the bodies of closures.
    pub fn walk_mut(&mut self, visit: &mut impl FnMut(&mut Self)) {
        for arg in &mut self.args {
            arg.walk_mut(visit);
        }
        if let Op::Closure(closure) = &mut self.op {
            walk_exprs_mut(&mut closure.body, visit);
        }
        visit(self);
    }

    pub fn any(&self, test: impl Fn(&Self) -> bool) -> bool {
        let mut is_found = false;
        self.walk(&mut |node| is_found |= test(node));
        is_found
    }

    pub fn mentions(&self, local: LocalId) -> bool {
        self.any(|node| node.op == Op::Local(local))
    }

    /// Visits the outermost closures in the expression, but not closures nested in their bodies.
    pub fn closures_mut(&mut self, visit: &mut impl FnMut(&mut Closure)) {
        for arg in &mut self.args {
            arg.closures_mut(visit);
        }
        if let Op::Closure(closure) = &mut self.op {
            visit(closure);
        }
    }

    /// Estimates how much text the expression takes to write. Returns `None` unless evaluating it again is nearly free.
    pub fn weight(&self) -> Option<usize> {
        use Op::*;
        let own = match &self.op {
            Local(_) | Global(_) | Field(..) | Contents | Interior | Deref | Temporary => 0,
            Copy | Borrow(_) | IsVariant(_) | Not => 0,
            Constant(_) if !self.ty.is_collection() && !matches!(self.ty, Ty::Array(..)) => 0,
            Aggregate(_) if self.args.is_empty() => 0,
            Cast if self.ty.is_scalar() => 0,
            Len | Negate => 1,
            Intrinsic(intrinsic) if intrinsic.purity == Purity::Projection && self.args.len() == 1 => 1,
            Index => 2,
            Binary(BinOp::Add | BinOp::Sub) => 2,
            Binary(_) if self.args[0].ty.is_scalar() => 3,
            Subslice => 4,
            _ => return None,
        };
        self.args.iter().map(Self::weight).sum::<Option<usize>>().map(|inner| inner + own)
    }

    /// Moves the expression out, and leaves the constant `()` in its place.
    pub fn take(&mut self) -> Self {
        std::mem::replace(self, Self::unit())
    }
}
