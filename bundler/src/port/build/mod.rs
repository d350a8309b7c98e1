//! From the Rust's tree and its types to the IR, starting at the entry, so only what is reached is built or refused.
//!
//! Each expression is evaluated where Rust evaluates it, into a local of its own. What comes back is an [`Operand`] or
//! a [`Place`], and using either later runs nothing. A model of the library is built by the same code, in place of
//! its call.

mod bounds;
mod builtins;
mod calls;
mod cloning;
mod closures;
mod coercion;
mod comparison;
mod control;
mod debug;
mod derived;
mod draft;
mod drop_glue;
mod drop_points;
mod dynamic;
mod entry;
mod expressions;
mod format;
mod forwarders;
mod functions;
mod literals;
mod lookup;
mod loops;
mod matching;
mod methods;
mod operators;
mod patterns;
mod places;
mod pointers;
mod temporaries;
mod types;

use std::cell::RefCell;

use index_vec::IndexVec;
use rustc_hash::{FxHashMap, FxHashSet};

use super::ir::{Ability, Alphabet, Expr, Function, FunctionId, Global, GlobalId, Op, Overflow, Program, Types};
use super::library::Crate;
use super::probe::{Facts, InstanceId};
use super::refusal::Refusal;
use super::syntax;
use super::ty::{Std, Ty};
use crate::host::toolchain::Edition;
use crate::problem::signature::Signature;
use draft::{Draft, LoopBody, Slot, Typing};

pub struct Source<'p> {
    pub program: &'p syntax::Program,
    pub facts: &'p Facts<'p>,
    pub root: InstanceId,
    /// With one, the entry is the class's method.
    pub signature: Option<&'p Signature>,
    pub overflow: Overflow,
    pub edition: Edition,
    /// Whether the code at an offset is a published crate's.
    pub is_third_party: &'p dyn Fn(usize) -> bool,
}

/// What has to be known of the whole program before any of it is built.
#[derive(Clone, Default, PartialEq)]
pub struct Assumptions {
    pub alphabet: Alphabet,
    /// Each `dyn Trait`, with a type that is coerced to it.
    implementors: Vec<(Ty, Ty)>,
}

pub enum Failure {
    Refused(Refusal),
    /// The program must be built again with these.
    Needs(Assumptions),
}

enum Stop {
    /// What follows is never reached: the statements that were emitted end in a jump.
    Diverged,
    Refused(Box<Refusal>),
}

type Built<T> = Result<T, Stop>;

/// A value that has been computed: a constant, or a temporary that its one reader takes over.
struct Operand(Expr);

/// Its indices have been computed, so naming it runs nothing.
#[derive(Clone)]
struct Place(Expr);

/// Where the program was seen to do something, for rules about the whole of it.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Sight {
    Print,
    /// It reads standard input's words as `cin` does, in place of a scanner that has a buffer of its own.
    Words,
    /// It reads standard input in any other way that `cin` can.
    BufferedInput,
    /// It calls `read` or `fill_buf` on standard input, and so takes whatever has come.
    InputChunks,
    BufferedFile,
    WeakOwner,
    /// It asks whether an `Rc` is the only one, which in Rust counts the weak ones too.
    SoleOwner,
    ClosureCloned,
    CaptureClonedByHand,
    BufferedOutput,
    UnflushedExit,
    /// A `fmt` of the user's hands its formatter to another.
    OptionsPassedOn,
    OptionsOnUsersType,
    DebuggedText,
    /// A character that `{:?}` escapes by Unicode's tables.
    UnprintableLiteral,
}

struct Builder<'p> {
    source: &'p Source<'p>,
    alphabet: Alphabet,
    assumed: &'p Assumptions,
    needed: Assumptions,
    /// Each with its trail, as a refusal has one.
    sights: FxHashMap<Sight, Vec<usize>>,
    types: Types,
    admitted: FxHashSet<Ty>,
    functions: IndexVec<FunctionId, Function>,
    known: FxHashMap<functions::Key, FunctionId>,
    /// A function that could not be built only counts if it is reached.
    refusals: FxHashMap<FunctionId, Refusal>,
    globals: IndexVec<GlobalId, Global>,
    /// `None` while its value is being built.
    constants: FxHashMap<InstanceId, Option<GlobalId>>,
    abilities: Vec<(Ty, Ability, Option<FunctionId>)>,
    required: FxHashSet<(Ty, Ability)>,
    has_method: RefCell<FxHashMap<(Ty, &'static str), bool>>,
    draft: Draft<'p>,
    /// Of the expressions that are being built, from the entry's down to the current one.
    offsets: Vec<usize>,
}

pub fn build(source: &Source<'_>, assumed: &Assumptions) -> Result<Program, Failure> {
    let mut builder = Builder::new(source, assumed);
    let entry = builder.entry();
    if builder.needed != *assumed {
        return Err(Failure::Needs(builder.needed));
    }
    let entry = entry.map_err(Failure::Refused)?;
    Ok(builder.finish(entry))
}

/// The program of one function that is written as a model is, and so needs no probes.
#[cfg(test)]
pub fn build_model(text: &str) -> Program {
    use super::library::Bindings;

    let program = &syntax::read(text).unwrap();
    let facts = &Facts::read(Vec::new(), program, super::library::standard_type);
    let (root, is_third_party) = (InstanceId::new(0), &|_| false);
    let source = Source {
        program,
        facts,
        root,
        signature: None,
        overflow: Overflow::Never,
        edition: Edition::E2024,
        is_third_party,
    };
    let assumed = Assumptions::default();
    let (mut builder, function) = (Builder::new(&source, &assumed), &program.functions[0]);
    let ty = |text: &str| super::library::Pattern::parse(text).resolve(&Bindings::default(), &|_, _| None).unwrap();
    let types: Vec<Ty> = function.params.iter().map(|param| ty(param.ty.as_ref().unwrap())).collect();
    let built =
        builder.define(None, Function::new("f", ty(&function.result)), Typing::Model(Bindings::default()), |this| {
            this.draft.function.params =
                this.parameters(function.params.iter().map(|param| &param.pattern).zip(&types))?;
            this.leave_with(Some(&function.body), &this.frame().returns.clone())
        });
    match built {
        Ok(entry) => builder.finish(entry),
        Err(Stop::Refused(refusal)) => panic!("{refusal:?}"),
        Err(Stop::Diverged) => unreachable!("a function that diverges is still built"),
    }
}

fn refuse<T>(what: impl Into<String>, help: impl Into<String>) -> Built<T> {
    Err(Stop::Refused(Box::new(Refusal::new(what, help))))
}

/// For something that a crate's models lack, if it is a crate's.
fn refuse_in<T>(krate: Option<&'static Crate>, what: String, help: &str) -> Built<T> {
    Err(Stop::Refused(Box::new(Refusal { unmodelled: krate.map(|it| it.name), ..Refusal::new(what, help) })))
}

/// rustc gives no types for code that it knows to be dead. To leave that code out would be to trust that it is.
fn untyped() -> Stop {
    let refusal = Refusal::new("this code, since rustc does not tell its types", "remove it if it can never run");
    Stop::Refused(Box::new(refusal))
}

/// Adds to a refusal's trail.
fn at<T>(offset: usize, result: Built<T>) -> Built<T> {
    result.map_err(|stop| match stop {
        Stop::Refused(refusal) => Stop::Refused(Box::new(refusal.at(offset))),
        Stop::Diverged => Stop::Diverged,
    })
}

impl Operand {
    fn unit() -> Self {
        Self(Expr::unit())
    }

    fn ty(&self) -> &Ty {
        &self.0.ty
    }

    /// For a scalar or a reference that is read more than once.
    fn reusable(mut self) -> Expr {
        if self.0.op == Op::Move {
            self.0.op = Op::Copy;
        }
        self.0
    }
}

impl Place {
    fn ty(&self) -> &Ty {
        &self.0.ty
    }
}

impl<'p> Builder<'p> {
    fn new(source: &'p Source<'p>, assumed: &'p Assumptions) -> Self {
        const COUNTING: [&str; 7] =
            ["strong_count", "try_unwrap", "into_inner", "unwrap_or_clone", "get_mut", "make_mut", "upgrade"];
        let mut types = Types::default();
        types.counts_owners = source.facts.calls(&COUNTING, |owner| owner.is(Std::Rc) || owner.is(Std::Weak));
        let (sights, admitted, functions, known, refusals) = Default::default();
        let (globals, constants, abilities, required, has_method) = Default::default();
        Self {
            source,
            alphabet: assumed.alphabet,
            assumed,
            needed: assumed.clone(),
            sights,
            types,
            admitted,
            functions,
            known,
            refusals,
            globals,
            constants,
            abilities,
            required,
            has_method,
            draft: Draft::new(Function::new("", Ty::Never)),
            offsets: Vec::new(),
        }
    }

    fn finish(self, entry: FunctionId) -> Program {
        let reading_flushes = !self.sights.contains_key(&Sight::BufferedOutput);
        let Self { types, functions, globals, abilities, alphabet, source, .. } = self;
        let overflow = source.overflow;
        let records =
            types.adts.keys().filter_map(|ty| source.facts.shapes.get(ty)).map(|shape| shape.record.span.start);
        let has_third_party_code = functions.iter().map(|it| it.offset).chain(records).any(source.is_third_party);
        Program {
            types,
            functions,
            globals,
            abilities,
            entry,
            alphabet,
            overflow,
            reading_flushes,
            has_third_party_code,
        }
    }

    fn see(&mut self, sight: Sight) {
        let trail = self.trail();
        self.sights.entry(sight).or_insert(trail);
    }

    fn offset(&self) -> usize {
        self.offsets.last().copied().unwrap_or(0)
    }

    fn trail(&self) -> Vec<usize> {
        self.offsets.iter().rev().copied().collect()
    }

    fn needs_unicode(&mut self) {
        self.needed.alphabet = Alphabet::Unicode;
    }

    /// Builds code at an offset of the user's program. An offset in a model means nothing to the user.
    fn located<T>(&mut self, offset: usize, build: impl FnOnce(&mut Self) -> Built<T>) -> Built<T> {
        if self.instance().is_none() {
            return build(self);
        }
        self.offsets.push(offset);
        let result = build(self);
        self.offsets.pop();
        at(offset, result)
    }
}
