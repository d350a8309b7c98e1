//! Lays out the C++ file: the includes, the helpers, and then each definition after those that it depends on.

use std::collections::BTreeSet;

use rustc_hash::{FxHashMap, FxHashSet};

use super::print::{CppPrinter, comments, indented};
use super::{CppDefinition, CppType, Enumerator, Expr, Function, Op, Record, Stmt, Vars, helpers, lexing, wrap};
use crate::text::wording::listed;

pub struct FilePreamble<'a> {
    /// The comment lines for the top of the file.
    pub header: &'a str,
    /// The optional members that the helper types need, each named as `Type.part`.
    pub helper_parts: &'a BTreeSet<String>,
    /// The version of the text helpers to use: `ascii` or `unicode`.
    pub text_version: &'a str,
}

#[derive(Clone, Copy, PartialEq)]
enum DefinitionState {
    Started,
    Announced,
    Done,
}

struct FileLayout<'a> {
    vars: &'a Vars,
    definitions: FxHashMap<&'a str, &'a CppDefinition>,
    /// For each definition, the names of the definitions that it mentions.
    uses: FxHashMap<&'a str, Vec<&'a str>>,
    progress: FxHashMap<&'a str, DefinitionState>,
    forward: BTreeSet<&'a str>,
    /// The methods to define outside their struct, because they use something that needs the struct to be complete.
    outside: Vec<(&'a Record, &'a Function)>,
    /// The structs that an already printed definition refers to, but that are not yet printed themselves.
    waiting: Vec<&'a str>,
    sections: Vec<String>,
    words: BTreeSet<String>,
}

impl CppDefinition {
    fn name(&self) -> &str {
        match self {
            Self::Function(Function { name, .. }) | Self::Record(Record { name, .. }) => name,
            Self::Enum { name, .. } | Self::Global { name, .. } => name,
        }
    }

    fn words(&self, vars: &Vars) -> FxHashSet<String> {
        match self {
            Self::Function(function) => function.outside_words(vars),
            Self::Record(record) => {
                let of_methods = record.methods.iter().flat_map(|method| method.outside_words(vars));
                record.field_words().into_iter().chain(of_methods).collect()
            }
            Self::Enum { base, .. } => base.iter().flat_map(|base| lexing::words(base)).map(str::to_owned).collect(),
            Self::Global { ty, value, reads, .. } => {
                holder_of(ty, value).outside_words(vars).into_iter().chain(reads.clone()).collect()
            }
        }
    }
}

/// Wraps a global's type and initialiser in a dummy function, since only functions can be searched for names and
/// printed.
fn holder_of(ty: &CppType, value: &Expr) -> Function {
    Function { result: ty.clone(), body: vec![Stmt::Expr(value.clone())], ..Function::default() }
}

impl Record {
    fn field_words(&self) -> Vec<String> {
        self.fields
            .iter()
            .flat_map(|field| lexing::words(&field.ty.to_string()).map(str::to_owned).collect::<Vec<_>>())
            .collect()
    }

    fn member_names(&self) -> FxHashSet<String> {
        self.fields
            .iter()
            .map(|field| field.name.clone())
            .chain(self.methods.iter().map(|it| it.name.clone()))
            .collect()
    }
}

/// Returns the text of the C++ file. The last of the `definitions` is the entry point, and only what it reaches is
/// printed.
pub fn lay_out(definitions: &[CppDefinition], vars: &Vars, preamble: &FilePreamble<'_>) -> String {
    let mut layout = FileLayout {
        vars,
        definitions: definitions.iter().map(|definition| (definition.name(), definition)).collect(),
        uses: FxHashMap::default(),
        progress: FxHashMap::default(),
        forward: BTreeSet::new(),
        outside: Vec::new(),
        waiting: Vec::new(),
        sections: Vec::new(),
        words: preamble.helper_parts.clone(),
    };
    let order: FxHashMap<&str, usize> = definitions.iter().enumerate().map(|(index, it)| (it.name(), index)).collect();
    for definition in definitions {
        let mut used = layout.defined_among(&definition.words(vars));
        used.sort_by_key(|name| (matches!(layout.definitions[name], CppDefinition::Function(_)), order[name]));
        layout.uses.insert(definition.name(), used);
    }
    if let Some(entry) = definitions.last() {
        layout.place(entry.name());
    }
    let entry = layout.sections.pop();
    while let Some((record, method)) = layout.outside.pop() {
        layout.place_all(layout.uses[&*record.name].clone());
        layout.sections.push(layout.function(method, &record.member_names(), Some(&record.name)));
    }
    layout.sections.extend(entry);
    layout.text(preamble)
}

impl<'a> FileLayout<'a> {
    fn defined_among(&self, words: &FxHashSet<String>) -> Vec<&'a str> {
        let mut names: Vec<&str> =
            words.iter().filter_map(|word| Some(*self.definitions.get_key_value(&**word)?.0)).collect();
        names.sort_unstable();
        names
    }

    fn text(mut self, preamble: &FilePreamble<'_>) -> String {
        let helpers = helpers::needed(&mut self.words, preamble.text_version);
        // Headers are chosen by the names in the syntax tree. The literal suffixes `s` and `sv` are added only while
        // printing, so the printed text is searched for them.
        for suffix in ["s", "sv"] {
            if self.sections.iter().any(|section| section.contains(&format!("\"{suffix}"))) {
                self.words.insert(suffix.to_owned());
            }
        }
        let includes: String =
            helpers::headers(&self.words).iter().map(|name| format!("#include <{name}>\n")).collect();
        let mut start = preamble.header.to_owned() + &includes;
        if includes.lines().any(|line| !line.starts_with("#include <c") || line.contains("cmath")) {
            start += "using namespace std;\n";
        }
        if self.words.contains("size_t") {
            start += "static_assert(sizeof(size_t) == 8, \"needs a 64-bit compiler\");\n";
        }
        let forward: String = self.forward.iter().map(|name| format!("struct {name};\n")).collect();
        let sections =
            [start].into_iter().chain(helpers).chain([forward]).chain(self.sections.iter().map(|it| wrap::wrapped(it)));
        sections.filter(|section| !section.is_empty()).collect::<Vec<_>>().join("\n")
    }

    fn place_all(&mut self, names: Vec<&'a str>) {
        for name in names {
            self.place(name);
        }
    }

    fn place(&mut self, name: &'a str) {
        let definition = self.definitions[name];
        let nothing = FxHashSet::default();
        match (self.progress.get(name), definition) {
            (None, _) => {}
            (Some(DefinitionState::Started), CppDefinition::Function(function)) => {
                self.progress.insert(name, DefinitionState::Announced);
                return self.sections.push(self.printer(function, &nothing).signature(function, None) + ";\n");
            }
            (Some(DefinitionState::Started), CppDefinition::Record(_)) => return self.forward.extend([name]),
            _ => return,
        }
        self.progress.insert(name, DefinitionState::Started);
        self.words.extend(definition.words(self.vars));
        match definition {
            CppDefinition::Function(function) => self.words.extend(function.member_words()),
            CppDefinition::Record(record) => self.words.extend(record.methods.iter().flat_map(Function::member_words)),
            _ => {}
        }
        let others: Vec<&str> = self.uses[name].iter().copied().filter(|&used| used != name).collect();
        if !matches!(definition, CppDefinition::Record(_)) {
            self.place_all(others.clone());
        }
        let text = match definition {
            CppDefinition::Function(function) => self.function(function, &nothing, None),
            CppDefinition::Record(record) => self.record(record, &others),
            CppDefinition::Enum { name, comments: lines, base, cases } => {
                let base = base.map(|base| format!(" : {base}")).unwrap_or_default();
                format!("{}enum class {name}{base} {};\n", comments(lines), case_list(cases))
            }
            CppDefinition::Global { name, comments: lines, ty, value, .. } => {
                let is_empty = match &value.op {
                    Op::Braces(Some(constructed)) | Op::Construct(constructed) if value.args.is_empty() => {
                        constructed == ty || constructed.clone().constant() == *ty
                    }
                    _ => false,
                };
                let value =
                    if is_empty { "{}".into() } else { self.printer(&holder_of(ty, value), &nothing).expr(value) };
                format!("{}{ty} {name} = {value};\n", comments(lines))
            }
        };
        self.sections.push(text);
        self.progress.insert(name, DefinitionState::Done);
        // Code that uses a struct may need every struct reachable from its fields to be complete, so those are defined
        // next.
        self.waiting
            .extend(others.into_iter().filter(|name| matches!(self.definitions[name], CppDefinition::Record(_))));
        self.waiting.retain(|name| !self.progress.contains_key(name));
        while let Some(index) = self.waiting.iter().position(|name| !self.embeds_started(name)) {
            let next = self.waiting.remove(index);
            self.place(next);
        }
    }

    /// Returns whether the named struct contains by value, at any depth, a struct whose definition is still in
    /// progress.
    fn embeds_started(&self, name: &str) -> bool {
        let Some(CppDefinition::Record(record)) = self.definitions.get(name) else { return false };
        let is_started = |inner: &str| self.progress.get(inner) == Some(&DefinitionState::Started);
        record.embedded.iter().any(|inner| is_started(inner) || self.embeds_started(inner))
    }

    fn reaches(&self, from: &'a str, goal: &str) -> bool {
        let (mut seen, mut pending) = (FxHashSet::default(), vec![from]);
        while let Some(name) = pending.pop() {
            if name == goal {
                return true;
            }
            pending.extend(self.uses[name].iter().filter(|&&used| seen.insert(used)));
        }
        false
    }

    /// Returns whether a struct's field types lead to another struct that is not yet defined.
    fn holds_incomplete(&self, record: &'a Record) -> bool {
        let mut seen = FxHashSet::from_iter([record.name.clone()]);
        let mut pending = vec![record];
        while let Some(holder) = pending.pop() {
            for word in holder.field_words().into_iter().filter(|word| seen.insert(word.clone())) {
                let Some(CppDefinition::Record(inner)) = self.definitions.get(&*word) else { continue };
                if self.progress.get(&*word) != Some(&DefinitionState::Done) {
                    return true;
                }
                pending.push(inner);
            }
        }
        false
    }

    fn record(&mut self, record: &'a Record, others: &[&'a str]) -> String {
        let is_enum = |name: &str| matches!(self.definitions[name], CppDefinition::Enum { .. });
        let (circular, first): (Vec<&str>, Vec<&str>) = others.iter().partition(|&&used| {
            self.reaches(used, &record.name) && !record.embedded.iter().any(|inner| inner == used) && !is_enum(used)
        });
        self.place_all(first);
        self.forward
            .extend(circular.iter().filter(|name| matches!(self.definitions[**name], CppDefinition::Record(_))));
        let members = record.member_names();
        let mut parts = Vec::new();
        let mut data = match &record.cases[..] {
            [] => String::new(),
            cases => format!("enum class {} {};\n", record.fields[0].ty, case_list(cases)),
        };
        data.extend(record.fields.iter().map(|it| format!("{}{} {};\n", comments(&it.comments), it.ty, it.name)));
        if !data.is_empty() {
            parts.push(data);
        }
        let holds_incomplete = self.holds_incomplete(record);
        for method in &record.methods {
            let names_circular =
                self.defined_among(&method.outside_words(self.vars)).iter().any(|used| circular.contains(used));
            // A method with an `auto` result stays inside its struct, since C++ must see its body before any call of
            // it.
            if names_circular || (holds_incomplete && method.result != CppType::Auto) {
                self.outside.push((record, method));
                parts.push(self.printer(method, &members).signature(method, None) + ";\n");
            } else {
                parts.push(self.function(method, &members, None));
            }
        }
        let (keyword, access) = if record.is_entry { ("class", "public:\n") } else { ("struct", "") };
        format!(
            "{}{keyword} {} {{\n{access}{}}};\n",
            comments(&record.comments),
            record.name,
            indented(&parts.join("\n"))
        )
    }

    fn printer<'s>(&'s self, function: &Function, members: &'s FxHashSet<String>) -> CppPrinter<'s> {
        let mut labels = Vec::new();
        for statement in &function.body {
            statement.walk(&mut |inner| {
                if let Stmt::Block(Some(label), _) = inner {
                    labels.push(*label);
                }
            });
        }
        let locals = function.locals().iter().map(|&var| self.vars[var].name.clone()).collect();
        CppPrinter { vars: self.vars, members, locals, labels }
    }

    fn function(&self, function: &Function, members: &FxHashSet<String>, owner: Option<&str>) -> String {
        let printer = self.printer(function, members);
        let signature = printer.signature(function, owner);
        let short = printer.body(&function.body);
        let body = if signature.len() + short.len() <= 100 { short } else { printer.braced(&function.body) };
        format!("{}{signature} {body}\n", comments(&function.comments))
    }
}

fn case_list(cases: &[Enumerator]) -> String {
    let case = |Enumerator { name, value, .. }: &Enumerator| {
        value.as_ref().map_or(name.clone(), |value| format!("{name} = {value}"))
    };
    if cases.iter().all(|case| case.comments.is_empty()) {
        return format!("{{ {} }}", listed(cases.iter().map(case)));
    }
    let lines: String = cases.iter().map(|it| format!("{}{},\n", comments(&it.comments), case(it))).collect();
    format!("{{\n{}}}", indented(&lines))
}
