//! The typed intermediate representation, between the Rust syntax tree and the C++ syntax tree.
//!
//! The IR is structured: it keeps `if`, loops, blocks, names and comments. Places, moves and borrows are explicit, and
//! every call has a resolved callee. `build` gives each intermediate value a local, and only `simplify` nests
//! expressions. It nests only operands that cannot affect each other, so C++'s unspecified order of evaluation never
//! matters.
//!
//! A shared reference to a [small](Types::is_small) type is represented as a copy of its target.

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
pub use expr::{Constant, Expr, IntNotation, Op, PrintStream};
pub use intrinsic::{Intrinsic, Purity};
pub use operator::BinOp;
pub use stmt::{Block, CountedRange, Head, LoopDirection, Stmt, diverges, for_each_block, walk_exprs, walk_exprs_mut};
pub use types::{Ability, Adt, Field, Types, Variant};
pub use validate::validate;

use super::refusal::Refusal;
use super::syntax::CommentLines;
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
    /// The comparisons and hashes that the C++ must provide for each type. Each comes with the function that implements
    /// it, or with `None` if it works field by field.
    pub abilities: Vec<(Ty, Ability, Option<FunctionId>)>,
    /// The function where execution starts: `main`, which returns the exit status, or the method that the judge calls.
    pub entry: FunctionId,
    pub alphabet: CharacterRange,
    pub overflow: OverflowMode,
    /// Whether reading input must first flush the output, because an interactive judge may be waiting for that output.
    pub reading_flushes: bool,
    /// Whether any code or type of a published crate was translated, so that its licence notice must be printed.
    pub has_third_party_code: bool,
}

/// The range of characters that the program can encounter, which decides the C++ type of `char`.
#[derive(Clone, Copy, Debug, Default, PartialEq, PartialOrd)]
pub enum CharacterRange {
    #[default]
    Ascii,
    /// The program casts bytes to `char`, so characters can go up to U+00FF.
    Latin,
    Unicode,
}

#[derive(Clone, Copy, Debug, PartialEq, Hash)]
pub enum OverflowMode {
    /// Integer overflow is assumed not to happen. It would panic in Rust, and nothing is promised about a panic.
    Never,
    Wraps,
}

#[derive(Clone)]
pub struct Function {
    /// The function's preferred name. The emitter changes it if it is already taken in C++.
    pub name: String,
    pub comments: CommentLines,
    /// The user-defined type that the function is associated with.
    pub owner: Option<Ty>,
    pub takes_self: bool,
    /// The operator that the function overloads, such as `+=`.
    pub operator: Option<&'static str>,
    pub params: Vec<LocalId>,
    pub result: Ty,
    /// All of the function's locals, including those of the closures inside it.
    pub locals: Locals,
    pub next_label: Label,
    pub body: Block,
    pub role: FunctionRole,
    /// The function's offset in the bundle, used to locate error messages.
    pub offset: usize,
    /// The closures that must have no side effects. The list is valid only until the function is simplified.
    pub pure_closures: Vec<PurityDemand>,
}

/// A requirement that a closure have no side effects. It arises when a library model may call a closure argument
/// earlier or later than the real Rust function does.
#[derive(Clone)]
pub struct PurityDemand {
    /// The type of the closure that must have no side effects.
    pub ty: Ty,
    pub arguments: Vec<Expr>,
    pub refusal: Refusal,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub enum FunctionRole {
    #[default]
    Plain,
    /// A `fmt` method. The C++ prints its text only after the whole of it has been produced.
    Formatter,
    /// A function that computes the value of a constant or a static. That value may borrow from the function's locals.
    Initialiser,
    /// A function that computes the hash of a type with a custom `Hash` impl, for use by C++ hash tables.
    Hash,
}

#[derive(Clone, Debug)]
pub struct Local {
    /// The local's preferred name, which may be empty. The emitter chooses the final one.
    pub name: String,
    pub ty: Ty,
    pub origin: LocalOrigin,
    /// Whether the local holds a value only while a separate flag says so. This is the case for the payload of an enum
    /// that was split into a tag local and field locals.
    pub is_guarded: bool,
    /// If the local is a loop counter, the name that the user gave to the element which the counter indexes.
    pub element_name: Option<String>,
}

/// Where a local came from. The variants are in increasing order of how much its name is worth keeping.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub enum LocalOrigin {
    /// A temporary, or a variable of a library model.
    Generated,
    /// A parameter or a closure capture in the user's code. Inlining may replace it by its argument.
    Parameter,
    User,
}

pub struct Global {
    pub name: String,
    pub comments: CommentLines,
    pub ty: Ty,
    pub is_mutable: bool,
    pub initialiser: FunctionId,
}

impl Program {
    /// Returns the functions that the program may run, in the order in which they were built.
    pub fn reachable(&self) -> Vec<FunctionId> {
        self.reachable_from(self.abilities.iter().filter_map(|(.., function)| *function).chain([self.entry]).collect())
    }

    /// Returns the given functions and all that they call transitively, including the initialisers of the globals that
    /// they use.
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
    pub fn new(name: impl Into<String>, ty: Ty, origin: LocalOrigin) -> Self {
        Self { name: name.into(), ty, origin, is_guarded: false, element_name: None }
    }
}

impl Label {
    /// Uses this label as a counter: returns its current value and increments it.
    pub fn take_next(&mut self) -> Self {
        *self += 1;
        *self - 1
    }
}
