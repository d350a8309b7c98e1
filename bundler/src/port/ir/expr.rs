//! Expressions: places, and the values that are computed from them.

use std::rc::Rc;

use super::{BinOp, Closure, FunctionId, GlobalId, Intrinsic, LocalId, Purity};
use crate::port::ty::{Access, Ty, USIZE};

#[derive(Clone, Debug, PartialEq)]
pub struct Expr {
    pub op: Op,
    pub ty: Ty,
    pub args: Vec<Expr>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Op {
    // Places.
    Local(LocalId),
    Global(GlobalId),
    /// Of a place, by its variant and its index there. A struct and a tuple have one variant.
    Field(usize, usize),
    /// Of a slice, a text or a deque, by a value.
    Index,
    /// Of a slice or a text, between two values.
    Subslice,
    /// What a box, a vector, an array or a string owns.
    Contents,
    /// The value in a cell.
    Interior,
    /// Of a reference, a pointer or a cursor, which is a value.
    Deref,
    /// It holds a value until the end of the statement.
    Temporary,

    // Values that come from a place.
    Copy,
    /// The place is not read again before it is assigned.
    Move,
    Clone,
    Borrow(Access),
    Len,
    IsVariant(usize),

    // Values that come from values.
    Constant(Constant),
    Not,
    Negate,
    /// A comparison of anything but scalars takes shared references.
    Binary(BinOp),
    /// Between scalars, from an enum to its discriminant, from a closure to a pointer or a `dyn Fn`, or from a value or
    /// a reference to a `dyn Trait`.
    Cast,
    /// Only one of its branches is evaluated.
    Conditional,
    /// A variant from its fields, an array or a vector from its elements, or a box from its value.
    Aggregate(usize),
    Call(FunctionId),
    /// The first argument is a reference to the closure.
    CallClosure,
    /// The arguments are the values of its captures.
    Closure(Box<Closure>),
    Intrinsic(Rc<Intrinsic>),
    /// Of integers, characters and texts.
    Print(Stream),
    /// The same, into a new `String`.
    Concat,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Constant {
    /// Of an integer type. A negative one is in two's complement.
    Int(u128, Notation),
    Float(String),
    Bool(bool),
    Char(char),
    Str(Rc<str>),
    /// The only value of an erased type, an empty container, or an array of zeros.
    Empty,
}

/// How an integer was written.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Notation {
    Radix(u32),
    Byte,
    Limit,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Stream {
    Output,
    Errors,
    /// The first argument is a reference to it.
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
        Self::constant(Constant::Int(value as u128, Notation::Radix(10)), ty)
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

    /// For an operation that keeps the type.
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

    /// Whether its first argument is a place.
    pub fn takes_place(&self) -> bool {
        use Op::*;
        matches!(
            self.op,
            Field(..) | Index | Subslice | Contents | Interior | Copy | Move | Clone | Borrow(_) | Len | IsVariant(_)
        )
    }

    /// The place that this one is a part of, short of any dereference.
    pub fn base(&self) -> &Self {
        if self.is_place() && self.takes_place() { self.args[0].base() } else { self }
    }

    pub fn as_local(&self) -> Option<LocalId> {
        if let Op::Local(id) = self.op { Some(id) } else { None }
    }

    /// The local that it copies or moves whole.
    pub fn read_local(&self) -> Option<LocalId> {
        self.read_place()?.as_local()
    }

    /// The place that it copies or moves.
    pub fn read_place(&self) -> Option<&Self> {
        matches!(self.op, Op::Copy | Op::Move).then(|| &self.args[0])
    }

    /// Whether it is a local, or a field of one at any depth.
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

    /// That of an integer or a character, unless it is above `i128::MAX`.
    pub fn as_integer(&self) -> Option<i128> {
        match self.op {
            Op::Constant(Constant::Int(bits, _)) if self.ty.is_unsigned() => bits.try_into().ok(),
            Op::Constant(Constant::Int(bits, _)) => Some(bits as i128),
            Op::Constant(Constant::Char(character)) => Some(u32::from(character).into()),
            _ => None,
        }
    }

    /// Whether it is what C++ makes of `T()`. A variant such as `Some(0)` is no constant, and so never is.
    pub fn is_zero(&self) -> bool {
        self.op == Op::Constant(Constant::Empty) || self.as_integer() == Some(0) || self.as_bool() == Some(false)
    }

    /// Visits each node, and each in the bodies of its closures.
    pub fn walk(&self, visit: &mut impl FnMut(&Self)) {
        visit(self);
        for arg in &self.args {
            arg.walk(visit);
        }
        if let Op::Closure(closure) = &self.op {
            super::walk_exprs(&closure.body, visit);
        }
    }

    /// The same, with each node after its arguments.
    pub fn walk_mut(&mut self, visit: &mut impl FnMut(&mut Self)) {
        for arg in &mut self.args {
            arg.walk_mut(visit);
        }
        if let Op::Closure(closure) = &mut self.op {
            super::walk_exprs_mut(&mut closure.body, visit);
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

    /// Those that are not inside another.
    pub fn closures_mut(&mut self, visit: &mut impl FnMut(&mut Closure)) {
        for arg in &mut self.args {
            arg.closures_mut(visit);
        }
        if let Op::Closure(closure) = &mut self.op {
            visit(closure);
        }
    }

    /// How much there is to read in it, if running it again costs next to nothing.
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

    /// Takes it out, and leaves `()`.
    pub fn take(&mut self) -> Self {
        std::mem::replace(self, Self::unit())
    }
}
