//! A Rust value on its way to C++.

use std::rc::Rc;

use super::closures::Callable;
use super::iter::Plan;
use crate::port::code::{Expr, Stmt};
use crate::port::ty::{Int, Std, Ty, USIZE};

/// No length is larger, since no address space is.
pub const LONGEST: u128 = 1 << 56;

#[derive(Clone)]
pub struct Value<'p> {
    pub ty: Ty,
    pub form: Form<'p>,
    /// Whether the code names something that stays, and that handing the value over would move from.
    pub is_place: bool,
    /// What an integer is known not to exceed.
    pub most: Option<u128>,
    /// The narrowest type that g++ can see an integer to have come from.
    pub widened_from: Option<Int>,
}

/// Most forms put off making a C++ object, since the next step often takes it apart again.
#[derive(Clone)]
pub enum Form<'p> {
    Nothing,
    /// For a reference, it is the code of what is referred to.
    Code(Expr),
    Tuple(Vec<Value<'p>>),
    Maybe(Box<Maybe<'p>>),
    Range(Box<Bounds<'p>>),
    Callable(Rc<Callable<'p>>),
    Plan(Box<Plan<'p>>),
    /// A map and a key.
    Entry(Box<[Value<'p>; 2]>),
}

/// An `Option` or a `Result`.
#[derive(Clone)]
pub struct Maybe<'p> {
    pub condition: Expr,
    /// They run once, if the condition holds, and before the value is read.
    pub steps: Vec<Stmt>,
    pub value: Value<'p>,
    pub error: Value<'p>,
}

#[derive(Clone)]
pub struct Bounds<'p> {
    pub start: Option<Value<'p>>,
    pub end: Option<Value<'p>>,
    pub is_inclusive: bool,
}

impl<'p> Value<'p> {
    pub fn new(ty: Ty, form: Form<'p>) -> Self {
        Self { ty, form, is_place: false, most: None, widened_from: None }
    }

    pub fn nothing(ty: Ty) -> Self {
        Self::new(ty, Form::Nothing)
    }

    pub fn unit() -> Self {
        Self::nothing(Ty::unit())
    }

    pub fn of(ty: Ty, code: impl Into<Expr>) -> Self {
        Self::new(ty, Form::Code(code.into()))
    }

    pub fn place(ty: Ty, code: impl Into<Expr>) -> Self {
        Self { is_place: true, ..Self::of(ty, code) }
    }

    /// What writing gives.
    pub fn success() -> Self {
        Self::nothing(Ty::Std(Std::Result, [Ty::unit(), Ty::Std(Std::IoError, [].into())].into()))
    }

    pub fn truth(code: Expr) -> Self {
        Self::of(Ty::Bool, code)
    }

    /// A length or an index.
    pub fn size(code: impl Into<Expr>) -> Self {
        Self::of(USIZE, code).at_most(Some(LONGEST))
    }

    pub fn tuple(parts: Vec<Self>) -> Self {
        let ty = Ty::tuple(parts.iter().map(|part| part.ty.clone()));
        if parts.is_empty() { Self::unit() } else { Self::new(ty, Form::Tuple(parts)) }
    }

    pub fn at_most(self, most: Option<u128>) -> Self {
        Self { most, ..self }
    }

    pub fn typed(self, ty: Ty) -> Self {
        Self { ty, ..self }
    }

    pub fn code(&self) -> Option<&Expr> {
        if let Form::Code(code) = &self.form { Some(code) } else { None }
    }

    pub fn integer(&self) -> Option<i128> {
        self.code()?.integer()
    }

    /// For an integer.
    pub fn upper_bound(&self) -> u128 {
        let limit = self.ty.peeled().int().map_or(u128::MAX, |int| int.max());
        self.most.map_or(limit, |most| most.min(limit))
    }
}

impl<'p> Maybe<'p> {
    pub fn new(condition: Expr, value: Value<'p>) -> Self {
        Self { condition, steps: Vec::new(), value, error: Value::unit() }
    }

    pub fn some(value: Value<'p>) -> Self {
        Self::new(Expr::literal(true), value)
    }

    pub fn none() -> Self {
        Self::new(Expr::literal(false), Value::nothing(Ty::Never))
    }

    pub fn failing(self, error: Value<'p>) -> Self {
        Self { error, ..self }
    }

    pub fn typed(self, ty: Ty) -> Value<'p> {
        Value::new(ty, Form::Maybe(Box::new(self)))
    }

    pub fn optional(self) -> Value<'p> {
        let ty = self.value.ty.clone().inside(Std::Option);
        self.typed(ty)
    }
}
