//! The start of the program, which is `main` or the class's method, and the rules about the whole program.

use rustc_hash::FxHashSet;

use super::functions::Key;
use super::{Builder, Built, Operand, Place, Sight, Stop, Typing};
use crate::port::ir::{Function, FunctionId, Op, Origin, walk_exprs};
use crate::port::library::STUBS;
use crate::port::probe::{Callee, InstanceId};
use crate::port::refusal::Refusal;
use crate::port::ty::{Access, I32, Std, Ty, U8};
use crate::problem::signature::{Scalar, Signature, Type};

const BESIDE_WORDS: &str = "reading standard input beside `input!`, which may already have taken it";
const ONE_WAY: &str = "read all of it in one of the two ways";
const LOSING_EXIT: &str = "an `exit` that may lose what a `BufWriter` holds";

/// What the program may not do both of, with the refusal of the second and its advice.
const CONFLICTS: [(Sight, Sight, &str, &str); 10] = [
    (Sight::Words, Sight::BufferedInput, BESIDE_WORDS, ONE_WAY),
    (Sight::Words, Sight::InputChunks, BESIDE_WORDS, ONE_WAY),
    (
        Sight::BufferedInput,
        Sight::InputChunks,
        "`read` or `fill_buf` on standard input beside other ways to read it",
        ONE_WAY,
    ),
    (Sight::WeakOwner, Sight::SoleOwner, "`get_mut` or `make_mut` beside `Weak`", "use a `RefCell`"),
    (
        Sight::CaptureClonedByHand,
        Sight::ClosureCloned,
        "a clone of a closure that may own a hand-written `Clone`",
        "let the closure borrow it",
    ),
    (Sight::BufferedFile, Sight::UnflushedExit, LOSING_EXIT, "flush it just before"),
    (
        Sight::BufferedOutput,
        Sight::Print,
        "printing beside a `BufWriter`, which changes the order of the output",
        "send everything through one of the two",
    ),
    (Sight::BufferedOutput, Sight::UnflushedExit, LOSING_EXIT, "flush it just before"),
    (
        Sight::OptionsPassedOn,
        Sight::OptionsOnUsersType,
        "a width or a precision for a type whose `fmt` may pass it on",
        "format the value to a `String` first, or give the options inside its `fmt`",
    ),
    (
        Sight::UnprintableLiteral,
        Sight::DebuggedText,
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

impl<'p> Builder<'p> {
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
        let built = self.define(None, head, Typing::Probes(root), |this| {
            let args = this.source.signature.map_or(Ok(Vec::new()), |signature| this.arguments(signature))?;
            let returns = this.frame().returns.clone();
            if has_status || is_called {
                let result = this.call_instance(this.source.root, args)?;
                let result = if has_status { this.call_function("exit_status", vec![result], None)? } else { result };
                return this.leave(result, &returns);
            }
            for (param, arg) in root.function.params.iter().zip(args) {
                this.bind(&param.pattern, arg, Origin::Parameter)?;
            }
            this.leave_with(Some(&root.function.body), &returns)
        });
        match built {
            Ok(entry) => self.check_whole(entry).map(|()| entry),
            Err(Stop::Refused(refusal)) => Err(*refusal),
            Err(Stop::Diverged) => unreachable!("a function that diverges is still built"),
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

    /// Declares the parameters that the judge passes, and gives them as the Rust takes them.
    fn arguments(&mut self, signature: &Signature) -> Built<Vec<Operand>> {
        let root = &self.source.facts.instances[self.source.root];
        let mut args = Vec::new();
        for ((declared, param), ty) in signature.params.iter().zip(&root.function.params).zip(&root.params) {
            let name = param.pattern.name().unwrap_or(&declared.name);
            let (local, place) = self.new_local(name, &rust_type(declared.ty), Origin::Parameter)?;
            self.draft.function.params.push(local);
            args.push(self.argument(place, ty)?);
        }
        Ok(args)
    }

    fn argument(&mut self, mut given: Place, ty: &Ty) -> Built<Operand> {
        let wanted = ty.peeled();
        if given.ty().is_text() && *wanted == Ty::Slice(U8.into()) {
            return self.call_method(given, "as_bytes", Vec::new());
        }
        if wanted.is_contiguous() && wanted.argument(0) != given.ty().argument(0) {
            let texts = self.borrow(given.unsize(), Access::Shared)?;
            let views = self.call_on(&wanted.argument(0).inside(Std::Vec), "copy_of", vec![texts])?;
            given = self.materialise(views)?;
        }
        match ty.access() {
            Some(access) => self.reborrow(given, access, wanted),
            None => self.take(given),
        }
    }

    /// Rust's adaptors hand `last`, `fold` and the like on to an iterator that has its own, and the models ask `next`.
    fn check_iterators(&self) -> Result<(), Refusal> {
        let is_built = |id: InstanceId| self.known.contains_key(&Key::Instance(id));
        for (id, instance) in self.source.facts.instances.iter_enumerated() {
            let name = instance.function.name.as_str();
            let is_override = matches!(instance.standard_trait.as_deref(), Some("Iterator" | "DoubleEndedIterator"))
                && !["next", "next_back", "size_hint"].contains(&name);
            // A published crate's overrides are only quicker ways to the same calls of `next`.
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

    /// An operator looks through references and boxes, and so would pass over an impl for one.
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
            if let Some(trail) = self.sights.get(&second).filter(|_| self.sights.contains_key(&first)) {
                let unmodelled = (first == Sight::Words).then_some(STUBS);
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
