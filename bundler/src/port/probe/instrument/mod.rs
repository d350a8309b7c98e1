//! Inserts the type probes into a copy of the program, in such a way that the copy still compiles and infers the same
//! types.

mod expressions;
mod paths;
mod records;
mod statements;

use std::collections::BTreeSet;
use std::fmt::Write;

use crate::port::edits::{Edited, SpanEdits};
use crate::port::syntax::*;
use crate::text::wording::listed;
use records::{default_of, shape_of};

const PROBE: &str = "crate::__probe";
/// The suffix that names a constant's twin: a function generated beside the constant, with the same value. A constant
/// has no symbol, so a call of its twin shows which constant a path refers to.
const TWIN: &str = "__twin";
/// The parameter of a constant's twin function. It lets the result type elide lifetimes, as in `const S: &str`.
const TWIN_PARAM: &str = "_: &'static ()";

/// Code that instantiates a custom `Hash::hash` for `DefaultHasher`. The C++ hash tables need that instance, since they
/// always use a model of that hasher, whichever one the Rust program uses.
const STANDARD_HASH: &str = "if crate::__probe::never() { \
    ::std::hash::Hash::hash(self, &mut ::std::collections::hash_map::DefaultHasher::new()); }";

/// Returns whether a rustc error is about a missing twin function, which means that the constant is declared outside
/// the program.
pub fn lacks_twin(message: &str) -> bool {
    message.contains(TWIN)
}

/// The function where the translated program starts.
pub enum ProbeRoot {
    Main,
    /// A function that the judge calls, given by its path from the crate root.
    Function {
        path: String,
        arity: usize,
    },
}

/// The node id that is reserved for the probes on the call of the program's entry function.
pub const ROOT: Id = 0;

struct Instrumenter<'p> {
    text: &'p str,
    program: &'p Program,
    rejected: &'p [usize],
    edits: SpanEdits,
    function: &'p Function,
    /// Pending probes for the constants that the current block uses. They are inserted at the block's start.
    twin_calls: String,
    /// The nodes that must get no probe, because one would stop a literal from taking its type from a cast, as in
    /// `{ 5_000_000_000 } as i64`.
    typed_by_cast: BTreeSet<Id>,
}

/// Returns a copy of the program with type probes inserted.
///
/// `rejected` has the offsets at which rustc rejected earlier copies. The usual probe around a call hides the expected
/// result type from it, which `let node: Node = take(&mut boxed)` needs. So calls around those offsets get a probe that
/// passes the expected type on, at the cost of reporting the result's type only after coercion.
pub fn instrument(text: &str, program: &Program, root: &ProbeRoot, rejected: &[usize]) -> Edited {
    let mut edits = SpanEdits::default();
    for function in &program.functions {
        let (twin_calls, typed_by_cast) = Default::default();
        let mut instrumenter = Instrumenter { text, program, rejected, edits, function, twin_calls, typed_by_cast };
        instrumenter.function();
        edits = instrumenter.edits;
    }
    for record in &program.records {
        edits.insert(record.span.end, shape_of(record));
        if let Some(derive) =
            record.derived_default.clone().filter(|_| record.generics.has_instances && !record.is_enum)
        {
            edits.replace(derive, "");
            edits.insert(record.span.end, default_of(record));
        }
    }
    for ConstantDeclaration { name, prefix, ty, end } in &program.required_constants {
        edits.insert(*end, format!(" {prefix} fn {name}{TWIN}({TWIN_PARAM}) -> {ty};"));
    }
    for NamedImport { prefix, path, name, alias, end } in &program.imports {
        let is_standard = ["std", "core"].contains(&path.trim_start_matches(':').split(':').next().unwrap_or_default());
        if program.constant_names.contains(name) && !is_standard {
            edits.insert(*end, format!(" {prefix} use {path}{name}{TWIN} as {alias}{TWIN};"));
        }
    }
    let call = match root {
        ProbeRoot::Main => "main()".to_owned(),
        ProbeRoot::Function { path, arity } => {
            format!("{path}({})", listed(vec!["__probe::any::<{ u32::MAX }, _>()"; *arity]))
        }
    };
    let body = format!("{PROBE}::enter::<{ROOT}, (), ()>(); {PROBE}::Call::<{ROOT}, _>({call}).done();");
    let start = format!("#[used] static __ROOT: fn() = || {{ {body} }};");
    edits.insert(text.len(), format!("\n{start}{}", include_str!("prelude.rs.txt")));
    edits.apply(text, 0..text.len())
}

impl<'p> Instrumenter<'p> {
    fn function(&mut self) {
        let function = self.function;
        let mut start = self.entry();
        let Some(declared) = function.role.declaration() else {
            start += &self.params(&function.params, function.id);
            match (function.owner.as_ref().and_then(|it| it.trait_name.as_deref()), function.name.as_str()) {
                (Some("Hash"), "hash") => start += STANDARD_HASH,
                (Some("Iterator"), "fold" | "try_fold") => start += &format!("{PROBE}::forwards::<Self>();"),
                (Some("DoubleEndedIterator"), _) => start += &format!("{PROBE}::backwards::<Self>();"),
                _ => {}
            }
            return self.statements(&function.body, &start);
        };
        let outer = std::mem::take(&mut self.edits);
        start += &self.params(&[], function.id);
        self.in_braces(&function.body, &start);
        let body = std::mem::replace(&mut self.edits, outer).apply(self.text, function.body.span.clone()).text;
        let ConstantDeclaration { name, prefix, ty, end } = declared;
        self.edits.insert(*end, format!(" {prefix} fn {name}{TWIN}({TWIN_PARAM}) -> {ty} {{ unsafe {body} }}"));
    }

    fn entry(&self) -> String {
        let function = self.function;
        let mut types = String::new();
        let mut constants = String::new();
        for generic in &function.generics {
            let _ = match generic {
                Generic::Type(name) => write!(types, "::std::marker::PhantomData<{name}>,"),
                Generic::Const { id, name, ty } => write!(
                    constants,
                    "{{ const fn __known<const ID: u32, T, const V: {ty}>() {{}} __known::<{id}, {ty}, {name}>(); }}"
                ),
            };
        }
        let owner = if function.owner.is_some() { "Self" } else { "()" };
        let mut entry = format!("{PROBE}::enter::<{}, {owner}, ({types})>(); {constants}", function.id);
        if self.is_generic_record("Self") {
            entry += &format!("{PROBE}::shape::<Self>();");
        }
        entry
    }

    /// Returns whether a name may refer to one of the user's generic structs or enums, or to a variant of one.
    fn is_generic_record(&self, name: &str) -> bool {
        let name = match &self.function.owner {
            Some(owner) if name == "Self" && !owner.ty.starts_with('&') => &owner.type_name,
            _ => name,
        };
        let is_meant = |record: &Record| record.name == name || record.variants.iter().any(|it| it.name == name);
        self.program.records.iter().any(|record| is_meant(record) && record.generics.has_instances)
    }

    /// Returns the statements that probe the types of a function's or closure's parameters, and of its result under the
    /// id `result`.
    fn params(&mut self, params: &'p [FnParam], result: Id) -> String {
        let (mut probes, mut owned) = (String::new(), String::new());
        for FnParam { id, pattern, .. } in params {
            let name = match pattern.binding() {
                Some(binding) if binding.name == "self" => "self".to_owned(),
                Some(binding) => format!("r#{}", binding.name),
                None => format!("__param{id}"),
            };
            probes += &format!("{PROBE}::see::<{id}, _>(&{name});");
            if matches!(self.function.role, BodyKind::ConstFunction) && result == self.function.id {
                owned += &format!("::std::mem::forget({name});");
            }
            if pattern.binding().is_none() {
                self.edits.replace(pattern.span.clone(), format!("mut {name}"));
                probes += &format!("let {} = {name};", &self.text[pattern.span.clone()]);
            }
        }
        // The result's type is probed by an early `return` that never runs. That would drop the parameters, which a
        // `const fn` may not do, so they are forgotten first.
        format!("if {PROBE}::never() {{ {owned} return {PROBE}::any::<{result}, _>(); }}{probes}")
    }
}
