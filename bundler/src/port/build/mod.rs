//! Builds the IR from the Rust syntax tree and the types that rustc inferred. Building starts at the entry function, so
//! only reachable code is translated or refused.
//!
//! Each expression is evaluated at the point where Rust evaluates it, into a local of its own. The result is an
//! [`Operand`] or a [`Place`], and using either later has no effects.
//!
//! A model is a standard library function rewritten in simple Rust (see `library`). The same code that builds the
//! user's functions inlines a model at each of its calls.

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
mod expectation;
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

use super::ir::{
    Ability, CharacterRange, Expr, Function, FunctionId, Global, GlobalId, Op, OverflowMode, Program, Types,
};
use super::library::ModelledCrate;
use super::probe::{Facts, InstanceId};
use super::refusal::Refusal;
use super::syntax;
use super::ty::{Std, Ty};
use crate::host::toolchain::Edition;
use crate::problem::signature::Signature;
use draft::{FunctionDraft, LoopBody, Typing, VariableSlot};
use functions::FunctionKey;

/// The program to translate, with what rustc reported about it.
pub struct BuildInput<'p> {
    pub program: &'p syntax::Program,
    pub facts: &'p Facts<'p>,
    pub root: InstanceId,
    /// The signature of the method that the judge calls, or `None` if the program starts at `main`.
    pub signature: Option<&'p Signature>,
    pub overflow: OverflowMode,
    pub edition: Edition,
    /// Tells whether the code at an offset of the desugared bundle comes from a published crate.
    pub is_third_party: &'p dyn Fn(usize) -> bool,
}

/// The whole-program facts that must be fixed before any function is built, such as that all text is ASCII. If the
/// build finds code that breaks one, it starts again with wider ones.
#[derive(Clone, Default, PartialEq)]
pub struct Assumptions {
    pub alphabet: CharacterRange,
    /// Pairs of a `dyn Trait` type and a concrete type that the program coerces to it.
    implementors: Vec<(Ty, Ty)>,
}

pub enum BuildFailure {
    Refused(Refusal),
    /// The assumptions were too narrow, and the program must be built again with these wider ones.
    Needs(Assumptions),
}

/// Why building an expression gave no value.
enum BuildStop {
    /// Control never gets past the expression: the emitted statements end in a jump, so the code after it is skipped.
    Diverged,
    Refused(Box<Refusal>),
}

type BuildResult<T> = Result<T, BuildStop>;

/// An already evaluated value: a constant, or a move out of a temporary that has exactly one reader.
struct Operand(Expr);

/// A memory location whose index operands are already evaluated, so mentioning it again has no effects.
#[derive(Clone)]
struct Place(Expr);

/// Something that the program does, recorded because certain pairs of these cannot be translated together.
/// `entry::CONFLICTS` lists the pairs.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Observation {
    /// The program writes straight to stdout, not through a `BufWriter`.
    Print,
    /// The program reads words from stdin through a scanner such as `input!`. The scanner has a buffer of its own in
    /// Rust, but becomes `cin >>` in C++.
    Words,
    /// The program reads stdin in some other way that becomes a read from `cin`, such as by lines.
    BufferedInput,
    /// The program calls `read` or `fill_buf` on stdin, which return whatever bytes have arrived so far.
    InputChunks,
    /// The program wraps a file in a `BufReader` or a `BufWriter`.
    BufferedFile,
    /// The program makes a `Weak` with `Rc::downgrade`.
    WeakOwner,
    /// The program calls `Rc::get_mut` or `Rc::make_mut`, whose test for a sole owner counts `Weak` pointers too.
    SoleOwner,
    /// The program clones a closure, or a value that holds one.
    ClosureCloned,
    /// A closure owns a value whose type has a hand-written `Clone`.
    CaptureClonedByHand,
    /// The program wraps stdout in a `BufWriter`.
    BufferedOutput,
    /// The program calls `process::exit` at a point where buffered output may not have been flushed.
    UnflushedExit,
    /// A hand-written `fmt` passes its `Formatter`, and so its width and precision, on to the standard library.
    OptionsPassedOn,
    /// Options such as a width are applied to a type with a hand-written `fmt`.
    OptionsOnUsersType,
    /// A string or a character is formatted with `{:?}`.
    DebuggedText,
    /// A literal holds a character above U+00FF that `{:?}` would escape. The C++ lacks the Unicode tables that tell
    /// which those are.
    UnprintableLiteral,
}

struct IrBuilder<'p> {
    source: &'p BuildInput<'p>,
    alphabet: CharacterRange,
    assumed: &'p Assumptions,
    /// The assumptions that the code built so far needs. If they outgrow `assumed`, the build starts again.
    needed: Assumptions,
    /// Each observation made so far, with the source offsets of its first occurrence, innermost first.
    observations: FxHashMap<Observation, Vec<usize>>,
    types: Types,
    registered_types: FxHashSet<Ty>,
    functions: IndexVec<FunctionId, Function>,
    function_ids: FxHashMap<FunctionKey, FunctionId>,
    /// Why each untranslatable function was refused. Such a refusal fails the build only if the entry reaches the
    /// function.
    refusals: FxHashMap<FunctionId, Refusal>,
    globals: IndexVec<GlobalId, Global>,
    /// The global of each constant or static, or `None` while its initialiser is being built.
    constants: FxHashMap<InstanceId, Option<GlobalId>>,
    abilities: Vec<(Ty, Ability, Option<FunctionId>)>,
    /// The types and operators that `require` has already handled.
    required: FxHashSet<(Ty, Ability)>,
    has_method_cache: RefCell<FxHashMap<(Ty, &'static str), bool>>,
    draft: FunctionDraft<'p>,
    /// The source offsets of the expressions being built, from the outermost in the entry function to the current one.
    offsets: Vec<usize>,
}

pub fn build(source: &BuildInput<'_>, assumed: &Assumptions) -> Result<Program, BuildFailure> {
    let mut builder = IrBuilder::new(source, assumed);
    let entry = builder.entry();
    if builder.needed != *assumed {
        return Err(BuildFailure::Needs(builder.needed));
    }
    let entry = entry.map_err(BuildFailure::Refused)?;
    Ok(builder.finish(entry))
}

/// Builds a one-function program for tests. The function is typed as a library model is, so rustc is not run.
#[cfg(test)]
pub fn build_model(text: &str) -> Program {
    use super::library::{TypeBindings, TypePattern, standard_type};

    let program = &syntax::read(text).unwrap();
    let facts = &Facts::read(Vec::new(), program, standard_type);
    let (root, is_third_party) = (InstanceId::new(0), &|_| false);
    let source = BuildInput {
        program,
        facts,
        root,
        signature: None,
        overflow: OverflowMode::Never,
        edition: Edition::E2024,
        is_third_party,
    };
    let assumed = Assumptions::default();
    let (mut builder, function) = (IrBuilder::new(&source, &assumed), &program.functions[0]);
    let ty = |text: &str| TypePattern::parse(text).resolve(&TypeBindings::default(), &|_, _| None).unwrap();
    let types: Vec<Ty> = function.params.iter().map(|param| ty(param.ty.as_ref().unwrap())).collect();
    let outcome = builder.define(
        None,
        Function::new("f", ty(&function.result)),
        Typing::Model(TypeBindings::default()),
        |this| {
            this.draft.function.params =
                this.parameters(function.params.iter().map(|param| &param.pattern).zip(&types))?;
            this.leave_with(Some(&function.body), &this.frame().returns.clone())
        },
    );
    match outcome {
        Ok(entry) => builder.finish(entry),
        Err(BuildStop::Refused(refusal)) => panic!("{refusal:?}"),
        Err(BuildStop::Diverged) => unreachable!("a function that diverges is still built"),
    }
}

fn refuse<T>(what: impl Into<String>, help: impl Into<String>) -> BuildResult<T> {
    Err(BuildStop::Refused(Box::new(Refusal::new(what, help))))
}

/// Refuses something that the models lack. If `krate` is given, the translation may be retried with that crate's real
/// source.
fn refuse_in<T>(krate: Option<&'static ModelledCrate>, what: String, help: &str) -> BuildResult<T> {
    Err(BuildStop::Refused(Box::new(Refusal { unmodelled: krate.map(|it| it.name), ..Refusal::new(what, help) })))
}

/// Returns the refusal for code that rustc gave no types for, as it does for code that it knows to be dead. Omitting
/// the code instead would be wrong if it can run after all.
fn untyped() -> BuildStop {
    let refusal = Refusal::new("this code, since rustc does not tell its types", "remove it if it can never run");
    BuildStop::Refused(Box::new(refusal))
}

/// If `result` is a refusal, appends `offset` to its trail of source locations.
fn at<T>(offset: usize, result: BuildResult<T>) -> BuildResult<T> {
    result.map_err(|stop| match stop {
        BuildStop::Refused(refusal) => BuildStop::Refused(Box::new(refusal.at(offset))),
        BuildStop::Diverged => BuildStop::Diverged,
    })
}

impl Operand {
    fn unit() -> Self {
        Self(Expr::unit())
    }

    fn ty(&self) -> &Ty {
        &self.0.ty
    }

    /// Turns the operand's move into a copy, so that a scalar or a reference can be read more than once.
    fn reusable(mut self) -> Expr {
        if self.0.op == Op::Move {
            self.0.op = Op::Copy;
        }
        self.0
    }

    /// Returns the place that this reference or pointer points to.
    fn pointee(self) -> Place {
        Place(self.reusable().deref())
    }
}

impl Place {
    fn ty(&self) -> &Ty {
        &self.0.ty
    }
}

impl<'p> IrBuilder<'p> {
    fn new(source: &'p BuildInput<'p>, assumed: &'p Assumptions) -> Self {
        const COUNTING: [&str; 7] =
            ["strong_count", "try_unwrap", "into_inner", "unwrap_or_clone", "get_mut", "make_mut", "upgrade"];
        let mut types = Types::default();
        types.counts_owners = source.facts.calls(&COUNTING, |owner| owner.is(Std::Rc) || owner.is(Std::Weak));
        let (observations, registered_types, functions, function_ids, refusals) = Default::default();
        let (globals, constants, abilities, required, has_method_cache) = Default::default();
        Self {
            source,
            alphabet: assumed.alphabet,
            assumed,
            needed: assumed.clone(),
            observations,
            types,
            registered_types,
            functions,
            function_ids,
            refusals,
            globals,
            constants,
            abilities,
            required,
            has_method_cache,
            draft: FunctionDraft::new(Function::new("", Ty::Never)),
            offsets: Vec::new(),
        }
    }

    fn finish(self, entry: FunctionId) -> Program {
        let reading_flushes = !self.observations.contains_key(&Observation::BufferedOutput);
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

    fn observe(&mut self, observation: Observation) {
        let trail = self.trail();
        self.observations.entry(observation).or_insert(trail);
    }

    fn offset(&self) -> usize {
        self.offsets.last().copied().unwrap_or(0)
    }

    /// Returns the source offsets of the expressions being built, innermost first, as a refusal stores them.
    fn trail(&self) -> Vec<usize> {
        self.offsets.iter().rev().copied().collect()
    }

    fn needs_unicode(&mut self) {
        self.needed.alphabet = CharacterRange::Unicode;
    }

    /// Runs `build` with `offset` as the current source location, and adds that to any refusal. Inside a model the
    /// offset is ignored, since it is not in the user's program.
    fn located<T>(&mut self, offset: usize, build: impl FnOnce(&mut Self) -> BuildResult<T>) -> BuildResult<T> {
        if self.in_model() {
            return build(self);
        }
        self.offsets.push(offset);
        let result = build(self);
        self.offsets.pop();
        at(offset, result)
    }
}
