//! From the Rust tree and its types to the C++ tree.
//!
//! Lowering an expression emits statements, and returns a [`Value`] whose code has not run yet. Whoever emits more
//! before using that value must pin it first; `order` does so for operands.

mod assignment;
mod binding;
mod branches;
mod calls;
mod cases;
mod casts;
mod closures;
mod coercion;
mod comparison;
mod constants;
mod constructors;
mod debug;
mod defaults;
mod derives;
mod entry;
mod expressions;
mod format;
mod functions;
mod invocation;
mod iter;
mod jumps;
mod library;
mod literals;
mod maybe;
mod operators;
mod order;
mod parameters;
mod patterns;
mod places;
mod properties;
mod records;
mod settled;
mod slicing;
mod spelling;
mod storage;
mod value;
mod wrapping;

use std::collections::BTreeSet;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::code::{self, Definition, Expr, Label, Preamble, Scope, Stmt, Vars};
use super::probe::{Facts, Instance, InstanceId};
use super::refusal::Refusal;
use super::syntax::{Id, Program};
use super::ty::Ty;
use crate::problem::signature::Signature;
use value::{Form, Value};

enum Stop {
    /// What follows is never reached.
    Diverged,
    Refused(Box<Refusal>),
}

type Lowered<T> = Result<T, Stop>;

/// Statements that are not yet emitted, and their result unless they diverge.
type Apart<T> = (Vec<Stmt>, Option<T>);

fn refuse<T>(what: impl Into<String>, help: impl Into<String>) -> Lowered<T> {
    Err(Stop::Refused(Box::new(Refusal::new(what, help))))
}

/// Gives a refusal its place.
fn at<T>(offset: usize, result: Lowered<T>) -> Lowered<T> {
    result.map_err(|stop| match stop {
        Stop::Refused(refusal) => Stop::Refused(Box::new(refusal.at(offset))),
        Stop::Diverged => Stop::Diverged,
    })
}

/// The characters that the program can meet.
#[derive(Clone, Copy, Default, PartialEq, PartialOrd)]
enum Alphabet {
    #[default]
    Ascii,
    /// It makes characters of bytes.
    Latin,
    Unicode,
}

impl Alphabet {
    /// Whether every character is also a byte.
    fn is_narrow(self) -> bool {
        self != Self::Unicode
    }
}

/// Lowering starts from the plainest C++, and starts again whenever it learns that this will not do.
#[derive(Clone, Default, PartialEq)]
struct Lessons {
    alphabet: Alphabet,
    /// Slice parameters that are given something other than a whole vector.
    sliced: BTreeSet<(InstanceId, usize)>,
    /// Recursive functions that use the streams or a mutable static.
    noisy: BTreeSet<InstanceId>,
    /// Recursive functions that pass on a new closure. As templates, they would have no end of instances.
    untemplated: BTreeSet<InstanceId>,
    /// Variables whose iterators must be objects.
    streams: BTreeSet<Id>,
    /// Containers keep a `bool` as a `char`, so if both may be behind one reference, all must be `char`.
    bools_are_chars: bool,
    root_is_called: bool,
}

/// Where the program was seen to do something, for rules about the whole of it.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Sight {
    BoolInContainer,
    BoolBorrowed,
    Input,
    Print,
    BufferedOutput,
    UnflushedExit,
    /// A `fmt` of the user's hands its formatter to another.
    OptionsPassedOn,
    OptionsOnUsersType,
}

struct Lowerer<'p> {
    program: &'p Program,
    facts: &'p Facts<'p>,
    lessons: Lessons,
    sights: FxHashMap<Sight, usize>,
    vars: Vars,
    next_label: Label,
    globals: Scope,
    definitions: Vec<Definition>,
    records: FxHashMap<Ty, Rc<records::Layout<'p>>>,
    members: FxHashMap<usize, Scope>,
    functions: FxHashMap<InstanceId, functions::Known>,
    constants: FxHashMap<InstanceId, Value<'p>>,
    derived: derives::Derived,
    helper_parts: BTreeSet<String>,
    template_names: Vec<String>,
    /// The first function, if its body is that of `main` or of the class's method.
    inlined_root: Option<InstanceId>,
    /// The last expression that was met as a statement.
    discarded: Option<Id>,
    frame: Frame<'p>,
    /// Of the expression in hand.
    offset: usize,
}

/// The function in hand.
struct Frame<'p> {
    instance: &'p Instance<'p>,
    statements: Vec<Stmt>,
    locals: FxHashMap<Id, Value<'p>>,
    targets: Vec<jumps::Target>,
    returns: jumps::Way,
    /// Temporaries that must outlive the branch that makes them.
    hoisted: Option<Vec<Stmt>>,
}

impl<'p> Frame<'p> {
    fn new(instance: &'p Instance<'p>) -> Self {
        let (statements, locals, targets, returns, hoisted) = Default::default();
        Self { instance, statements, locals, targets, returns, hoisted }
    }
}

/// With a `signature`, the result is the class that a judge calls. `header` is comment lines.
pub fn translate(
    program: &Program,
    facts: &Facts<'_>,
    root: InstanceId,
    signature: Option<&Signature>,
    header: &str,
) -> Result<String, Refusal> {
    let mut lessons = Lessons::default();
    loop {
        let mut lowerer = Lowerer::new(program, facts, root, lessons.clone());
        let outcome = lowerer.whole(root, signature);
        if lowerer.lessons != lessons {
            lessons = lowerer.lessons;
            continue;
        }
        if let Err(Stop::Refused(refusal)) = outcome {
            return Err(*refusal);
        }
        let text_version = if lowerer.is_ascii() { "ascii" } else { "unicode" };
        let preamble = Preamble { header, helper_parts: &lowerer.helper_parts, text_version };
        return Ok(code::lay_out(&lowerer.definitions, &lowerer.vars, &preamble));
    }
}

impl<'p> Lowerer<'p> {
    fn new(program: &'p Program, facts: &'p Facts<'p>, root: InstanceId, lessons: Lessons) -> Self {
        let (sights, vars, globals, definitions, records, members, functions, constants, derived) = Default::default();
        Self {
            program,
            facts,
            lessons,
            sights,
            vars,
            next_label: Label::new(0),
            globals,
            definitions,
            records,
            members,
            functions,
            constants,
            derived,
            helper_parts: BTreeSet::new(),
            template_names: Vec::new(),
            inlined_root: None,
            discarded: None,
            frame: Frame::new(&facts.instances[root]),
            offset: 0,
        }
    }

    fn see(&mut self, sight: Sight) {
        self.sights.entry(sight).or_insert(self.offset);
        self.lessons.bools_are_chars |= self.has_seen(Sight::BoolInContainer) && self.has_seen(Sight::BoolBorrowed);
    }

    fn has_seen(&self, sight: Sight) -> bool {
        self.sights.contains_key(&sight)
    }

    fn widen_alphabet(&mut self, alphabet: Alphabet) {
        if alphabet > self.lessons.alphabet {
            self.lessons.alphabet = alphabet;
        }
    }

    fn is_ascii(&self) -> bool {
        self.lessons.alphabet == Alphabet::Ascii
    }

    fn need_part(&mut self, part: &str) {
        self.helper_parts.insert(part.to_owned());
    }

    fn emit(&mut self, statement: Stmt) {
        self.vars.learn_from(&statement);
        self.frame.statements.push(statement);
    }

    fn run(&mut self, expr: Expr) {
        self.emit(Stmt::Expr(expr));
    }

    /// For statements that `apart` returned.
    fn emit_all(&mut self, statements: Vec<Stmt>) {
        self.frame.statements.extend(statements);
    }

    /// Holds back what `lower` emits.
    fn apart<T>(&mut self, lower: impl FnOnce(&mut Self) -> Lowered<T>) -> Lowered<Apart<T>> {
        let outer = std::mem::take(&mut self.frame.statements);
        let result = lower(self);
        self.end_apart(outer, result)
    }

    /// Not generic over the closure, so that it is compiled a few times and not for every caller.
    fn end_apart<T>(&mut self, outer: Vec<Stmt>, result: Lowered<T>) -> Lowered<Apart<T>> {
        let statements = std::mem::replace(&mut self.frame.statements, outer);
        match result {
            Ok(result) => Ok((statements, Some(result))),
            Err(Stop::Diverged) => Ok((statements, None)),
            Err(refused) => Err(refused),
        }
    }

    fn halt<T>(&mut self) -> Lowered<T> {
        self.emit(Stmt::Halt(Expr::call("abort", [])));
        Err(Stop::Diverged)
    }

    /// What rustc inferred. It has no probe for what never returns.
    fn type_of(&self, id: Id) -> Ty {
        self.frame.instance.types.get(&id).cloned().unwrap_or(Ty::Never)
    }
}
