//! Converts the IR to C++. This step chooses only how things are spelled: the IR has already fixed what runs, and in
//! which order.

mod calls;
mod cpp;
mod dynamic;
mod entry;
mod functions;
mod literals;
mod loops;
mod operators;
mod places;
mod reading;
mod records;
mod representation;
mod statements;
mod text;
mod types;
mod unpack;
mod values;

use std::collections::BTreeSet;
use std::rc::Rc;

use rustc_hash::FxHashMap;

pub use cpp::comments;

use super::analyse::{Aliases, Calls, Census, UpperBounds};
use super::ir::{CharacterRange, Function, FunctionId, GlobalId, LocalId, Program, Types};
use super::ty::Ty;
use crate::problem::signature::Signature;
use cpp::{CppDefinition, CppScope, FilePreamble, Vars};
use representation::Representation;

/// The emitter's state for the whole C++ file.
struct Emitter<'p> {
    program: &'p Program,
    types: &'p Types,
    calls: &'p Calls,
    representation: Representation,
    vars: Vars,
    names: CppScope,
    /// The name of the tag enum that is nested in the struct for each Rust enum with data.
    kind_type: String,
    definitions: Vec<CppDefinition>,
    records: FxHashMap<Ty, Rc<records::RecordLayout>>,
    /// The member names that are taken in each struct, by the struct's index in `definitions`.
    members: FxHashMap<usize, CppScope>,
    /// The member names of all structs together. A new type's name must avoid them.
    member_names: BTreeSet<String>,
    /// The name of the static member function that constructs each variant of an enum with data.
    variant_constructors: FxHashMap<(Ty, usize), String>,
    callees: FxHashMap<FunctionId, functions::CallSignature>,
    globals: FxHashMap<GlobalId, String>,
    template_names: Vec<String>,
    helper_parts: BTreeSet<String>,
}

/// The emitter's state for the function that is being emitted.
struct FunctionEmitter<'b, 'p> {
    file: &'b mut Emitter<'p>,
    id: FunctionId,
    function: &'p Function,
    census: Census,
    aliases: Aliases<'p>,
    bounds: UpperBounds<'p>,
    storage: FxHashMap<LocalId, LocalStorage>,
    /// The variables that C++ moves from implicitly in a `return`, so that they need no `move`.
    implicitly_moved: Vec<cpp::VarId>,
}

/// How an IR local is represented in C++.
#[derive(Clone)]
enum LocalStorage {
    /// The C++ expression holds the local's value itself.
    Value(cpp::Expr),
    /// The local is a reference that is never reassigned, and the C++ expression is the object that it refers to.
    Referent(cpp::Expr),
}

/// Returns the program as C++ text. If `signature` is given, the file defines the class that a judge calls instead of
/// `main`. `header` has the comment lines for the top of the file.
pub fn emit(program: &Program, calls: &Calls, signature: Option<&Signature>, header: &str) -> String {
    let reachable = program.reachable();
    let mut names = CppScope::default();
    if let Some(signature) = signature {
        names.take(&signature.class);
    }
    let is_kind_taken = program.types.adts.values().any(|adt| adt.name == "Kind");
    let kind_type = names.global(if is_kind_taken { "VariantKind" } else { "Kind" });
    let (vars, definitions, records, members, member_names, variant_constructors) = Default::default();
    let (callees, globals, template_names, helper_parts) = Default::default();
    let mut file = Emitter {
        program,
        types: &program.types,
        calls,
        representation: Representation::of(program, calls, &reachable),
        vars,
        names,
        kind_type,
        definitions,
        records,
        members,
        member_names,
        variant_constructors,
        callees,
        globals,
        template_names,
        helper_parts,
    };
    file.define_functions(&reachable);
    let entry = match signature {
        Some(signature) => CppDefinition::Record(file.class(signature)),
        None => CppDefinition::Function(file.main(&reachable)),
    };
    file.define_abilities();
    file.definitions.push(entry);
    let text_version = if file.is_ascii() { "ascii" } else { "unicode" };
    cpp::lay_out(
        &file.definitions,
        &file.vars,
        &FilePreamble { header, helper_parts: &file.helper_parts, text_version },
    )
}

impl Emitter<'_> {
    fn is_ascii(&self) -> bool {
        self.program.alphabet == CharacterRange::Ascii
    }
}

impl<'b, 'p> FunctionEmitter<'b, 'p> {
    fn new(file: &'b mut Emitter<'p>, id: FunctionId) -> Self {
        let function = &file.program.functions[id];
        let census = Census::of(function, file.types);
        let aliases = Aliases::of(function, &census, file.program, file.calls);
        let bounds = UpperBounds::of(function, &census, file.program);
        Self {
            file,
            id,
            function,
            census,
            aliases,
            bounds,
            storage: FxHashMap::default(),
            implicitly_moved: Vec::new(),
        }
    }
}
