//! Collects what the type probes reveal: the types and callees in each instance of a function, and the field types of
//! each struct and enum.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use index_vec::IndexVec;
use rustc_hash::{FxHashMap, FxHashSet};

use super::captures::Capture;
use super::instrument::ROOT;
use super::ir::{self, Probe, ProbedFunction};
use super::symbol::{self, SymbolTerm};
use crate::port::syntax::{Function, Id, Program, Record};
use crate::port::ty::{Callable, Std, Ty};
use crate::rust::symbols;

index_vec::define_index_type! { pub struct InstanceId = u32; }

/// Descriptions of the types that the probes cannot determine. Each is shown in place of a type's name in a refusal.
const NAMESAKE: &str = "fn, in one of two blocks with a function of the same name";
const COERCED: &str = "&_, of a call whose arguments and result are both coerced";

pub struct Facts<'p> {
    pub instances: IndexVec<InstanceId, Instance<'p>>,
    /// The instances of all functions, grouped by the function's name.
    pub by_name: FxHashMap<&'p str, Vec<InstanceId>>,
    /// The instances that implement a method of a standard library trait.
    pub standard_impls: Vec<InstanceId>,
    pub shapes: FxHashMap<Ty, RecordShape<'p>>,
    /// Types that have the same path as another type, so that symbols cannot tell them apart.
    pub namesakes: Vec<Ty>,
    pub root: Option<InstanceId>,
    /// The type that represents `io::Error`: an opaque error if the program can create one, and otherwise an
    /// uninhabited type.
    pub io_error: Ty,
}

/// A monomorphised function: one with its generic arguments filled in. Its closures count as part of it.
pub struct Instance<'p> {
    pub function: &'p Function,
    /// The `Self` type, or `()` for a free function.
    pub owner: Ty,
    /// The name of the standard library trait whose method the function implements, if any.
    pub standard_trait: Option<String>,
    /// The type and const arguments that distinguish this instance from the function's other instances.
    pub generics: Vec<Ty>,
    pub params: Vec<Ty>,
    pub result: Ty,
    pub types: FxHashMap<Id, Ty>,
    pub callees: FxHashMap<Id, Callee>,
    /// The calls whose probe saw the result only after it was coerced to the expected type, so that the recorded type
    /// may differ from the callee's declared result.
    pub coerced: FxHashSet<Id>,
    /// The captures of each closure that is ever called, or `None` where the debug information could not be read.
    pub captures: FxHashMap<Id, Option<Vec<Capture>>>,
    /// The value of each const parameter and each `cfg!` call, as text.
    pub known: BTreeMap<Id, String>,
    /// The branches that rustc generated code for, because it did not know them to be dead.
    pub reached: BTreeSet<Id>,
}

#[derive(Clone, Debug)]
pub enum Callee {
    User(InstanceId),
    /// A library function, with the type that it is associated with, if any, and its own generic arguments.
    Standard {
        path: String,
        owner: Option<Ty>,
        generics: Rc<[Ty]>,
    },
    /// One of the few generic instances that come precompiled in the standard library. Its symbol is in the [legacy
    /// scheme](symbols::is_legacy), so its path lacks the type arguments of `Self`.
    Precompiled {
        path: String,
    },
}

pub struct RecordShape<'p> {
    pub record: &'p Record,
    pub fields: FxHashMap<Id, Ty>,
    pub discriminants: FxHashMap<Id, String>,
}

/// A function that maps a standard library type, given by its path and arguments, to the type that represents it.
type Standard<'s> = &'s dyn Fn(&str, &[Ty]) -> Ty;

/// Converts the text of a type, as it appears in a demangled symbol, to a `Ty`.
struct TypeInterpreter<'b> {
    /// The parameter and result types of each closure and each function used as a value, by path. Functions with the
    /// same name in two blocks share a path, and map to `None` if their signatures differ.
    signatures: FxHashMap<&'b str, Option<(Vec<&'b str>, &'b str)>>,
    standard: Standard<'b>,
    done: RefCell<FxHashMap<String, Ty>>,
}

impl ProbedFunction {
    fn find(&self, kind: &str) -> Option<&Probe> {
        self.probes.iter().find(|probe| probe.kind == kind)
    }

    /// Returns whether the function calls something that can produce an `io::Error` even though plain reads and writes
    /// are assumed to succeed: a file operation, `read_exact`, or an error's constructor.
    fn makes_io_error(&self) -> bool {
        let callees = self.probes.iter().filter_map(|probe| match probe.kind.as_str() {
            "Call" | "expected" if probe.arguments[0].contains("io::error::Error") => Some(ir::demangled(&probe.after)),
            "function" => Some(probe.arguments[2].clone()),
            _ => None,
        });
        callees.filter(|path| !path.starts_with("main::") && !path.starts_with("<main::")).any(|path| {
            let name = symbol::without_arguments(&path).0.rsplit("::").next().unwrap_or_default();
            let is_of_files = path.starts_with("std::fs::") || (path.contains("fs::File>") && name == "open");
            is_of_files
                || name == "read_exact"
                || symbol::owner(&path).is_some_and(|it| it.ends_with("Error") || it.ends_with("ErrorKind"))
        })
    }

    /// Returns the function's path. For a closure, returns the path of the named function that contains it.
    fn function_path(&self) -> &str {
        let mut path = self.path.as_str();
        while let Some((outer, _)) =
            path.rsplit_once("::{closure#").filter(|(_, rest)| !rest.contains("::") && path.ends_with('}'))
        {
            path = outer;
        }
        path
    }
}

/// Returns whether a callee may be a deref coercion that rustc inserted. The call that a probe wraps is identified as
/// the last call before the probe in the LLVM IR, so a coercion between the two would hide it.
fn is_coercion(callee: &str) -> bool {
    callee.ends_with("::deref") || callee.ends_with("::deref_mut")
}

impl<'b> TypeInterpreter<'b> {
    fn new(bodies: &'b [ProbedFunction], standard: Standard<'b>) -> Self {
        let mut signatures = FxHashMap::default();
        let mut add = |path, signature| {
            let known = signatures.entry(path).or_insert(Some(Clone::clone(&signature)));
            *known = known.take().filter(|known| *known == signature);
        };
        for body in bodies {
            let result = body.find("any").map_or("!", |probe| &probe.arguments[0]);
            if let Some(closure) = body.find("closure") {
                let count = closure.arguments[0].parse().unwrap_or(0);
                let params = body.probes.iter().filter(|probe| probe.kind == "see").take(count);
                add(&*body.path, (params.map(|probe| &*probe.arguments[0]).collect(), result));
            }
            for probe in body.probes.iter().filter(|probe| probe.kind == "function") {
                if let SymbolTerm::Tuple(params) = SymbolTerm::read(&probe.arguments[0]) {
                    add(&*probe.arguments[2], (params, &*probe.arguments[1]));
                }
            }
        }
        Self { signatures, standard, done: RefCell::default() }
    }

    fn ty(&self, text: &str) -> Ty {
        if let Some(known) = self.done.borrow().get(text) {
            return known.clone();
        }
        // A closure's signature may mention the closure's own type, so a placeholder is cached first to end the
        // recursion.
        self.done.borrow_mut().insert(text.into(), Ty::Other("a recursive closure".into()));
        let ty = self.read(text);
        self.done.borrow_mut().insert(text.into(), ty.clone());
        ty
    }

    fn list(&self, texts: &[&str]) -> Rc<[Ty]> {
        texts.iter().map(|text| self.ty(text)).collect()
    }

    fn read(&self, text: &str) -> Ty {
        if let Some(signature) = self.signatures.get(text) {
            let Some((params, result)) = signature else { return Ty::Other(NAMESAKE.into()) };
            return Ty::Function(Callable::Closure, self.list(params), self.ty(result).into());
        }
        match SymbolTerm::read(text) {
            SymbolTerm::Tuple(parts) => Ty::Tuple(self.list(&parts)),
            SymbolTerm::Array(element, length) => Ty::Array(self.ty(element).into(), length.parse().unwrap_or(0)),
            SymbolTerm::Slice(element) => Ty::Slice(self.ty(element).into()),
            SymbolTerm::Ref(access, inner) => self.ty(inner).borrowed(access),
            SymbolTerm::Signature(kind, params, result) => {
                Ty::Function(kind, self.list(&params), self.ty(result).into())
            }
            SymbolTerm::Dyn(bound) => {
                let (path, args) = symbol::without_arguments(bound);
                let args: Vec<&str> = args.iter().filter_map(|arg| symbol::split(arg, " = ").pop()).collect();
                if !symbol::is_standard(path) {
                    return Ty::dynamic(path, self.list(&args).to_vec());
                }
                let (module, name) = path.rsplit_once("::").unwrap_or_default();
                (self.standard)(&format!("{module}::dyn {name}"), &self.list(&args))
            }
            SymbolTerm::Path("!", _) => Ty::Never,
            SymbolTerm::Pointer(target) => self.ty(target).inside(Std::Pointer),
            // rustc generates no body for a closure that is never called, so its signature is unknown.
            SymbolTerm::Path(path, _) if path.ends_with('}') => {
                Ty::Function(Callable::Closure, [].into(), Ty::Never.into())
            }
            SymbolTerm::Path(path, _) if !path.contains("::") => Ty::primitive(path).unwrap_or(Ty::Value(path.into())),
            SymbolTerm::Path(path, args) if symbol::is_standard(path) => (self.standard)(path, &self.list(&args)),
            SymbolTerm::Path(path, args) => Ty::Adt(path.into(), self.list(&args)),
        }
    }
}

impl<'p> Facts<'p> {
    /// Collects the facts from the probed function bodies. `standard` maps a standard library type to its
    /// representation, given its path, its arguments, and the type that represents `io::Error`.
    pub fn read(mut bodies: Vec<ProbedFunction>, program: &'p Program, standard: fn(&str, &[Ty], &Ty) -> Ty) -> Self {
        let io_error = Ty::Std(
            if bodies.iter().any(ProbedFunction::makes_io_error) { Std::Error } else { Std::Infallible },
            [].into(),
        );
        let standard = &|path: &str, args: &[Ty]| standard(path, args, &io_error);
        bodies.sort_by(|a, b| (a.probes[0].id, &a.path).cmp(&(b.probes[0].id, &b.path)));
        let interpreter = TypeInterpreter::new(&bodies, standard);
        let exact = TypeInterpreter::new(&bodies, &|path, args| Ty::Adt(path.into(), args.into()));
        let mut facts = Self {
            instances: IndexVec::new(),
            by_name: FxHashMap::default(),
            standard_impls: Vec::new(),
            shapes: FxHashMap::default(),
            namesakes: Vec::new(),
            root: None,
            io_error: io_error.clone(),
        };
        let functions: FxHashMap<Id, &Function> = program.functions.iter().map(|it| (it.id, it)).collect();
        // Each instance is entered under both its mangled symbol and its demangled path.
        let mut ids: FxHashMap<&str, InstanceId> = FxHashMap::default();
        let mut by_function: FxHashMap<(Id, &str), InstanceId> = FxHashMap::default();
        let mut shared_paths = Vec::new();
        let mut distinct = FxHashMap::default();
        for body in &bodies {
            let Some(entry) = body.find("enter") else { continue };
            if let Some(record) = program.records.iter().find(|record| record.id == entry.id) {
                facts.add_shape(record, body, entry, &interpreter);
            } else if let Some(function) = functions.get(&entry.id) {
                // Closures that share a signature are treated as one type, so instances that differ only in which of
                // them they are given are merged into one.
                let Instance { owner, generics, params, .. } = Instance::new(function, body, entry, &exact);
                let id = *distinct.entry((entry.id, owner, generics, params)).or_insert_with(|| {
                    facts.by_name.entry(&function.name).or_default().push(facts.instances.next_idx());
                    facts.instances.push(Instance::new(function, body, entry, &interpreter))
                });
                by_function.insert((entry.id, &body.path), id);
                ids.insert(&body.symbol, id);
                if ids.insert(&body.path, id).is_some_and(|other| other != id) {
                    shared_paths.push(&*body.path);
                }
            }
        }
        facts.standard_impls =
            facts.instances.indices().filter(|&id| facts.instances[id].standard_trait.is_some()).collect();
        ids.retain(|name, _| !shared_paths.contains(name));
        for body in &bodies {
            let Some(start) = body.find("enter").or(body.find("closure")) else { continue };
            if let Some(&instance) = by_function.get(&(start.id, body.function_path())) {
                if let Some(closure) = body.find("closure").and_then(|probe| probe.arguments[1].parse().ok()) {
                    facts.instances[instance].captures.insert(closure, body.captures.clone());
                }
                for probe in &body.probes {
                    facts.instances[instance].learn(probe, &ids, &interpreter);
                }
            } else if start.id == ROOT {
                facts.root = body.find("Call").and_then(|call| ids.get(&*call.after)).copied();
            }
        }
        facts
    }

    /// Returns whether the program uses a standard library function with one of these names, on a `Self` type that
    /// satisfies `is_owner`.
    pub fn calls(&self, names: &[&str], is_owner: impl Fn(&Ty) -> bool) -> bool {
        self.instances.iter().flat_map(|instance| instance.callees.values()).any(|callee| match callee {
            Callee::Standard { path, owner: Some(owner), .. } => {
                is_owner(owner) && path.rsplit("::").next().is_some_and(|name| names.contains(&name))
            }
            _ => false,
        })
    }

    /// Returns whether another impl of the same standard trait has identical types after translation but runs different
    /// code, as impls of `From<String>` and `From<Cow<str>>` can. A library model could not tell which of the two to
    /// call.
    pub fn has_lookalike(&self, id: InstanceId) -> bool {
        let own = &self.instances[id];
        let looks_alike = |other: &Instance<'_>| {
            (&other.standard_trait, &other.owner, &other.params, &other.result)
                == (&own.standard_trait, &own.owner, &own.params, &own.result)
        };
        own.standard_trait.is_some()
            && self.by_name[own.function.name.as_str()].iter().any(|&other| {
                looks_alike(&self.instances[other]) && !self.run_same_code(id, other, &mut FxHashSet::default())
            })
    }

    fn run_same_code(&self, a: InstanceId, b: InstanceId, seen: &mut FxHashSet<(InstanceId, InstanceId)>) -> bool {
        if a == b || !seen.insert((a, b)) {
            return true;
        }
        let (a, b) = (&self.instances[a], &self.instances[b]);
        a.function.id == b.function.id
            && a.callees.iter().all(|(call, callee)| match (callee, b.callees.get(call)) {
                (Callee::User(a), Some(Callee::User(b))) => self.run_same_code(*a, *b, seen),
                (Callee::User(_), _) | (_, Some(Callee::User(_))) => false,
                _ => true,
            })
    }

    fn add_shape(
        &mut self,
        record: &'p Record,
        body: &ProbedFunction,
        entry: &Probe,
        interpreter: &TypeInterpreter<'_>,
    ) {
        let of_kind = |kind: &'static str| body.probes.iter().filter(move |probe| probe.kind == kind);
        let shape = RecordShape {
            record,
            fields: of_kind("see").map(|probe| (probe.id, interpreter.ty(&probe.arguments[0]))).collect(),
            discriminants: of_kind("number").map(|probe| (probe.id, probe.arguments[0].clone())).collect(),
        };
        let ty = interpreter.ty(&entry.arguments[0]);
        if self.shapes.insert(ty.clone(), shape).is_some_and(|other| other.record.id != record.id) {
            self.namesakes.push(ty);
        }
    }
}

impl<'p> Instance<'p> {
    fn new(function: &'p Function, body: &ProbedFunction, entry: &Probe, interpreter: &TypeInterpreter<'_>) -> Self {
        let type_of = |id: Id| body.probes.iter().find(|probe| probe.id == id && probe.kind != "enter");
        let type_of = |id: Id| type_of(id).map_or(Ty::Never, |probe| interpreter.ty(&probe.arguments[0]));
        let mut generics: Vec<Ty> =
            interpreter.ty(&entry.arguments[1]).parts().iter().map(|it| it.argument(0)).collect();
        let constants = body.probes.iter().filter(|probe| probe.kind == "known");
        generics.extend(constants.map(|probe| Ty::Value(probe.arguments[1].as_str().into())));
        Self {
            function,
            owner: interpreter.ty(&entry.arguments[0]),
            standard_trait: symbol::standard_trait(&body.path).map(str::to_owned),
            generics,
            params: function.params.iter().map(|param| type_of(param.id)).collect(),
            result: type_of(function.id),
            types: FxHashMap::default(),
            callees: FxHashMap::default(),
            coerced: FxHashSet::default(),
            captures: FxHashMap::default(),
            known: BTreeMap::new(),
            reached: BTreeSet::new(),
        }
    }

    fn learn(&mut self, probe: &Probe, ids: &FxHashMap<&str, InstanceId>, interpreter: &TypeInterpreter<'_>) {
        let callee = |name: &str, path: String| match (ids.get(name), symbol::owner(&path)) {
            (Some(&id), _) => Callee::User(id),
            (None, Some(owner)) if symbols::is_legacy(name) && symbols::words(owner).any(symbols::is_parameter) => {
                Callee::Precompiled { path }
            }
            (None, owner) => Callee::Standard {
                owner: owner.map(|owner| interpreter.ty(owner)),
                path: symbol::without_arguments(&path).0.into(),
                generics: interpreter.list(&symbol::without_arguments(&path).1),
            },
        };
        let (id, args) = (probe.id, &probe.arguments);
        let ty = match probe.kind.as_str() {
            "see" | "value" | "any" => &args[0],
            "expected" if is_coercion(&ir::demangled(&probe.after)) => {
                return self.types.extend([(id, Ty::Other(COERCED.into()))]);
            }
            "Call" | "expected" => {
                self.coerced.extend((probe.kind == "expected").then_some(id));
                self.callees.insert(id, callee(&probe.after, ir::demangled(&probe.after)));
                &args[0]
            }
            "function" => {
                self.callees.insert(id, callee(&args[2], args[2].clone()));
                &args[2]
            }
            "known" => {
                self.known.insert(id, args[1].clone());
                &args[0]
            }
            "truth" => {
                self.known.insert(id, args[0].clone());
                "bool"
            }
            "reached" => return self.reached.extend([id]),
            _ => return,
        };
        self.types.insert(id, interpreter.ty(ty));
    }
}
