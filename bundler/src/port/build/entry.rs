//! Builds the entry function, which is `main` or the method that the judge calls, and runs the checks that need the
//! whole program.

use rustc_hash::FxHashSet;

use super::functions::FunctionKey;
use super::{BuildResult, BuildStop, IrBuilder, Observation, Operand, Place, Typing};
use crate::port::ir::{Function, FunctionId, LocalOrigin, Op, walk_exprs};
use crate::port::library::STUBS;
use crate::port::probe::{Callee, InstanceId};
use crate::port::refusal::Refusal;
use crate::port::ty::{Access, I32, Std, Ty, U8};
use crate::problem::signature::{Scalar, Signature, Type};

const BESIDE_WORDS: &str = "reading standard input beside `input!`, which may already have taken it";
const ONE_WAY: &str = "read all of it in one of the two ways";
const LOSING_EXIT: &str = "an `exit` that may lose what a `BufWriter` holds";

/// The pairs of things that one program may not both do. The refusal points at the second, with the given description
/// and advice.
const CONFLICTS: [(Observation, Observation, &str, &str); 10] = [
    (Observation::Words, Observation::BufferedInput, BESIDE_WORDS, ONE_WAY),
    (Observation::Words, Observation::InputChunks, BESIDE_WORDS, ONE_WAY),
    (
        Observation::BufferedInput,
        Observation::InputChunks,
        "`read` or `fill_buf` on standard input beside other ways to read it",
        ONE_WAY,
    ),
    (Observation::WeakOwner, Observation::SoleOwner, "`get_mut` or `make_mut` beside `Weak`", "use a `RefCell`"),
    (
        Observation::CaptureClonedByHand,
        Observation::ClosureCloned,
        "a clone of a closure that may own a hand-written `Clone`",
        "let the closure borrow it",
    ),
    (Observation::BufferedFile, Observation::UnflushedExit, LOSING_EXIT, "flush it just before"),
    (
        Observation::BufferedOutput,
        Observation::Print,
        "printing beside a `BufWriter`, which changes the order of the output",
        "send everything through one of the two",
    ),
    (Observation::BufferedOutput, Observation::UnflushedExit, LOSING_EXIT, "flush it just before"),
    (
        Observation::OptionsPassedOn,
        Observation::OptionsOnUsersType,
        "a width or a precision for a type whose `fmt` may pass it on",
        "format the value to a `String` first, or give the options inside its `fmt`",
    ),
    (
        Observation::UnprintableLiteral,
        Observation::DebuggedText,
        "`{:?}` of text that may hold a character that only Unicode's tables know to escape",
        "use `{}`",
    ),
];

fn rust_type(ty: Type) -> Ty {
    let scalar = match ty.scalar {
        Scalar::Int => I32,
        Scalar::Long => Ty::primitive("i64").unwrap_or(I32),
        Scalar::Double => Ty::F64,
        Scalar::Char => Ty::Char,
        Scalar::Bool => Ty::Bool,
        Scalar::String => Ty::string(),
    };
    if ty.is_list { scalar.inside(Std::Vec) } else { scalar }
}

impl<'p> IrBuilder<'p> {
    pub(super) fn entry(&mut self) -> Result<FunctionId, Refusal> {
        let root = &self.source.facts.instances[self.source.root];
        let has_status = self.source.signature.is_none() && !root.result.is_erased();
        let is_called = self.is_recursive(self.source.root);
        let mut head = Function { owner: None, ..self.head_of(root) };
        if has_status {
            head.result = I32;
        }
        if has_status || is_called {
            head.comments.clear();
        }
        let outcome = self.define(None, head, Typing::Probes(root), |this| {
            let args = this.source.signature.map_or(Ok(Vec::new()), |signature| this.arguments(signature))?;
            let returns = this.frame().returns.clone();
            if has_status || is_called {
                let result = this.call_instance(this.source.root, args)?;
                let result = if has_status { this.call_function("exit_status", vec![result], None)? } else { result };
                return this.leave(result, &returns);
            }
            for (param, arg) in root.function.params.iter().zip(args) {
                this.bind(&param.pattern, arg, LocalOrigin::Parameter)?;
            }
            this.leave_with(Some(&root.function.body), &returns)
        });
        match outcome {
            Ok(entry) => self.check_whole(entry).map(|()| entry),
            Err(BuildStop::Refused(refusal)) => Err(*refusal),
            Err(BuildStop::Diverged) => unreachable!("a function that diverges is still built"),
        }
    }

    fn is_recursive(&self, function: InstanceId) -> bool {
        let (mut pending, mut seen) = (vec![function], FxHashSet::default());
        while let Some(caller) = pending.pop() {
            for callee in self.source.facts.instances[caller].callees.values() {
                if let Callee::User(id) = *callee
                    && seen.insert(id)
                {
                    pending.push(id);
                }
            }
        }
        seen.contains(&function)
    }

    /// Declares the parameters that the judge passes, and converts each to the type that the Rust function takes.
    fn arguments(&mut self, signature: &Signature) -> BuildResult<Vec<Operand>> {
        let root = &self.source.facts.instances[self.source.root];
        let mut args = Vec::new();
        for ((declared, param), ty) in signature.params.iter().zip(&root.function.params).zip(&root.params) {
            let name = param.pattern.name().unwrap_or(&declared.name);
            let (local, place) = self.new_local(name, &rust_type(declared.ty), LocalOrigin::Parameter)?;
            self.draft.function.params.push(local);
            args.push(self.argument(place, ty)?);
        }
        Ok(args)
    }

    fn argument(&mut self, mut place: Place, ty: &Ty) -> BuildResult<Operand> {
        let expected = ty.peeled();
        if place.ty().is_text() && *expected == Ty::Slice(U8.into()) {
            return self.call_method(place, "as_bytes", Vec::new());
        }
        if expected.is_contiguous() && expected.argument(0) != place.ty().argument(0) {
            let texts = self.borrow(place.unsize(), Access::Shared)?;
            let views = self.call_on(&expected.argument(0).inside(Std::Vec), "copy_of", vec![texts])?;
            place = self.materialise(views)?;
        }
        match ty.access() {
            Some(access) => self.reborrow(place, access, expected),
            None => self.copy_or_move(place),
        }
    }

    /// Refuses a user's iterator that overrides a method such as `last` or `fold` that the translation never calls.
    /// Rust's adaptors forward to such an override, whereas the models only call `next`.
    fn check_iterators(&self) -> Result<(), Refusal> {
        let is_built = |id: InstanceId| self.function_ids.contains_key(&FunctionKey::Instance(id));
        for (id, instance) in self.source.facts.instances.iter_enumerated() {
            let name = instance.function.name.as_str();
            let is_override = matches!(instance.standard_trait.as_deref(), Some("Iterator" | "DoubleEndedIterator"))
                && !["next", "next_back", "size_hint"].contains(&name);
            // A published crate's overrides are trusted to be only faster equivalents of calling `next`.
            let is_published = || (self.source.is_third_party)(instance.function.span.start);
            if is_override
                && !is_built(id)
                && !is_published()
                && self.implementations("next", &instance.owner).any(is_built)
            {
                let what = format!("a hand-written `{name}` that the standard library may call");
                return Err(Refusal::new(what, "remove it, or call it yourself").at(instance.function.span.start));
            }
        }
        Ok(())
    }

    /// Refuses an impl of an operator trait for a reference or a `Box`. The translated operator dereferences its
    /// operands first, so it would skip that impl.
    fn check_operators(&self) -> Result<(), Refusal> {
        const LOOKING_THROUGH: [&str; 7] = ["PartialEq", "PartialOrd", "Ord", "Hash", "Clone", "Index", "IndexMut"];
        for instance in self.source.facts.standard_impls.iter().map(|&id| &self.source.facts.instances[id]) {
            let name = instance.standard_trait.as_deref().unwrap_or_default();
            let is_pointer = instance.owner.access().is_some() || instance.owner.is(Std::Box);
            if is_pointer && (LOOKING_THROUGH.contains(&name) || name.ends_with("Assign")) {
                let what = format!("an impl of `{name}` for `{}`", instance.owner);
                return Err(Refusal::new(what, "write it for the type itself").at(instance.function.span.start));
            }
        }
        Ok(())
    }

    fn check_whole(&self, entry: FunctionId) -> Result<(), Refusal> {
        for (first, second, what, help) in CONFLICTS {
            if let Some(trail) = self.observations.get(&second).filter(|_| self.observations.contains_key(&first)) {
                let unmodelled = (first == Observation::Words).then_some(STUBS);
                return Err(Refusal { trail: trail.clone(), unmodelled, ..Refusal::new(what, help) });
            }
        }
        self.check_iterators()?;
        self.check_operators()?;
        let mut pending = vec![entry];
        let mut seen = FxHashSet::default();
        while let Some(function) = pending.pop() {
            if let Some(refusal) = self.refusals.get(&function) {
                return Err(refusal.clone());
            }
            walk_exprs(&self.functions[function].body, &mut |expr| match expr.op {
                Op::Call(callee) if seen.insert(callee) => pending.push(callee),
                _ => {}
            });
        }
        Ok(())
    }
}
