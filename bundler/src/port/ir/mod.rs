//! The typed intermediate representation, between the Rust's tree and the C++'s.
//!
//! It is structured: it keeps `if`, loops, blocks, names and comments. Places, moves and borrows are explicit, and
//! every call has its callee. `build` gives each intermediate value a local, and only `simplify` nests expressions. It
//! does so only where no operand interferes with another, so the order that C++ leaves open never matters.
//!
//! A shared reference to a [small](Types::is_small) type is a copy of its target.

mod closure;
mod expr;
mod intrinsic;
mod operator;
mod print;
mod stmt;
mod types;
mod validate;

use std::collections::BTreeSet;

use index_vec::IndexVec;

pub use closure::Closure;
pub use expr::{Constant, Expr, Notation, Op, Stream};
pub use intrinsic::{Intrinsic, Purity};
pub use operator::BinOp;
pub use stmt::{Block, Count, Direction, Head, Stmt, diverges, for_each_block, walk_exprs, walk_exprs_mut};
pub use types::{Ability, Adt, Field, Types, Variant};
pub use validate::validate;

use super::refusal::Refusal;
use super::syntax::Comments;
use super::ty::Ty;

index_vec::define_index_type! { pub struct LocalId = u32; }
index_vec::define_index_type! { pub struct Label = u32; }
index_vec::define_index_type! { pub struct FunctionId = u32; }
index_vec::define_index_type! { pub struct GlobalId = u32; }

pub type Locals = IndexVec<LocalId, Local>;

pub struct Program {
    pub types: Types,
    pub functions: IndexVec<FunctionId, Function>,
    pub globals: IndexVec<GlobalId, Global>,
    /// What C++ must be able to do with a type, with the function that does it unless the fields decide.
    pub abilities: Vec<(Ty, Ability, Option<FunctionId>)>,
    /// `main`, which gives the exit status, or the class's method.
    pub entry: FunctionId,
    pub alphabet: Alphabet,
    pub overflow: Overflow,
    /// Whether a read must first flush the output, as it must if the other side may be waiting for it.
    pub reading_flushes: bool,
    /// Whether any code or type of a published crate was translated.
    pub has_third_party_code: bool,
}

/// The characters that the program can meet.
#[derive(Clone, Copy, Debug, Default, PartialEq, PartialOrd)]
pub enum Alphabet {
    #[default]
    Ascii,
    /// It makes characters of bytes.
    Latin,
    Unicode,
}

#[derive(Clone, Copy, Debug, PartialEq, Hash)]
pub enum Overflow {
    /// It would be a panic, of which nothing is promised.
    Never,
    Wraps,
}

#[derive(Clone)]
pub struct Function {
    /// A wish, since C++ may have taken it.
    pub name: String,
    pub comments: Comments,
    /// The user's type that it belongs to.
    pub owner: Option<Ty>,
    pub takes_self: bool,
    /// The operator that it implements, such as `+=`.
    pub operator: Option<&'static str>,
    pub params: Vec<LocalId>,
    pub result: Ty,
    /// Those of its closures too.
    pub locals: Locals,
    pub next_label: Label,
    pub body: Block,
    pub role: Role,
    /// Its place in the flattened program, for a refusal.
    pub offset: usize,
    /// Only meaningful until the function is simplified.
    pub pure_closures: Vec<PurityDemand>,
}

/// A model may call a closure among its arguments earlier or later than Rust does, so that must have no effects.
#[derive(Clone)]
pub struct PurityDemand {
    /// The closure's.
    pub ty: Ty,
    pub arguments: Vec<Expr>,
    pub refusal: Refusal,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Role {
    #[default]
    Plain,
    /// A `fmt`, whose text C++ prints only once it is whole.
    Formatter,
    /// It makes a constant's value, which may borrow from its locals.
    Initialiser,
    /// It gives the number that a table hashes its owner by.
    Hash,
}

#[derive(Clone, Debug)]
pub struct Local {
    /// A wish, which may be empty.
    pub name: String,
    pub ty: Ty,
    pub origin: Origin,
    /// Whether it has a value only while a flag says so, as the field of an enum that was split has.
    pub is_guarded: bool,
    /// For the counter of a loop: what the user called the element that it stands at.
    pub element_name: Option<String>,
}

/// In the order of how much the name is worth to a reader.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub enum Origin {
    /// A temporary, or a variable of a model.
    Generated,
    /// A parameter or a capture of the user's, which may give way to its argument.
    Parameter,
    User,
}

pub struct Global {
    pub name: String,
    pub comments: Comments,
    pub ty: Ty,
    pub is_mutable: bool,
    pub initialiser: FunctionId,
}

impl Program {
    /// The functions that the entry may run, in the order in which they were built.
    pub fn reachable(&self) -> Vec<FunctionId> {
        self.reachable_from(self.abilities.iter().filter_map(|(.., function)| *function).chain([self.entry]).collect())
    }

    /// With the initialisers of the globals that they name.
    pub fn reachable_from(&self, mut pending: Vec<FunctionId>) -> Vec<FunctionId> {
        let mut found = BTreeSet::new();
        while let Some(function) = pending.pop() {
            if !found.insert(function) {
                continue;
            }
            walk_exprs(&self.functions[function].body, &mut |expr| match expr.op {
                Op::Call(callee) => pending.push(callee),
                Op::Global(global) => pending.push(self.globals[global].initialiser),
                _ => {}
            });
        }
        found.into_iter().collect()
    }
}

impl Function {
    pub fn new(name: impl Into<String>, result: Ty) -> Self {
        let (comments, owner, takes_self, operator, params, locals, body, role, offset) = Default::default();
        let next_label = Label::new(0);
        Self {
            name: name.into(),
            comments,
            owner,
            takes_self,
            operator,
            params,
            result,
            locals,
            next_label,
            body,
            role,
            offset,
            pure_closures: Vec::new(),
        }
    }
}

impl Local {
    pub fn new(name: impl Into<String>, ty: Ty, origin: Origin) -> Self {
        Self { name: name.into(), ty, origin, is_guarded: false, element_name: None }
    }
}

impl Label {
    /// Gives this label, and becomes the next.
    pub fn take_next(&mut self) -> Self {
        *self += 1;
        *self - 1
    }
}
