//! Puts the probes in, so that the copy compiles as the program does and infers the same types.

use std::fmt::Write;

use super::edits::{Edited, Edits};
use crate::port::syntax::*;
use crate::wording::listed;

const PROBE: &str = "crate::__probe";
/// Each constant gets a function with this after its name. A call of it shows which constant a path means.
const TWIN: &str = "__twin";

/// Where the program starts.
pub enum Root {
    Main,
    /// A function, by its path from the crate's root.
    Function {
        path: String,
        arity: usize,
    },
}

/// The probes on the root's call have this id.
pub const ROOT: Id = 0;

struct Instrumenter<'p> {
    text: &'p str,
    program: &'p Program,
    edits: Edits,
    function: &'p Function,
    /// Probes for the start of the block, of constants that it names.
    twin_calls: String,
}

pub fn instrument(text: &str, program: &Program, root: &Root) -> Edited {
    let mut edits = Edits::default();
    for function in &program.functions {
        let mut instrumenter = Instrumenter { text, program, edits, function, twin_calls: String::new() };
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
    for Declaration { name, ty, end, .. } in &program.required_constants {
        edits.insert(*end, format!(" fn {name}{TWIN}() -> {};", with_static_lifetimes(ty)));
    }
    for Import { visibility, path, name, alias, end } in &program.imports {
        let is_standard = ["std", "core"].contains(&path.trim_start_matches(':').split(':').next().unwrap_or_default());
        if program.constant_names.contains(name) && !is_standard {
            edits.insert(*end, format!(" {visibility} use {path}{name}{TWIN} as {alias}{TWIN};"));
        }
    }
    let call = match root {
        Root::Main => "main()".to_owned(),
        Root::Function { path, arity } => {
            format!("{path}({})", listed(vec!["__probe::any::<{ u32::MAX }, _>()"; *arity]))
        }
    };
    let start = format!(
        "#[used] static __ROOT: fn() = || {{ {PROBE}::enter::<{ROOT}, (), ()>(); {PROBE}::Call::<{ROOT}, _>({call}).done(); }};"
    );
    edits.insert(text.len(), format!("\n{start}{}", include_str!("prelude.rs.txt")));
    edits.apply(text, 0..text.len())
}

/// A constant's type may leave them out, and a function's result may not.
fn with_static_lifetimes(ty: &str) -> String {
    let mut parts = ty.split('&');
    let mut written = parts.next().unwrap_or_default().to_owned();
    for part in parts {
        written += if part.trim_start().starts_with('\'') { "&" } else { "&'static " };
        written += part;
    }
    written
}

/// An impl whose instances show the types of the fields.
fn shape_of(record: &Record) -> String {
    let Record { id, name, generics: RecordGenerics { declared, arguments, bounds, has_instances }, .. } = record;
    let mut body = format!("{PROBE}::enter::<{id}, Self, ()>(); let it = {PROBE}::any::<{{ u32::MAX }}, &Self>();");
    let has_numbers = record.variants.iter().any(|variant| variant.has_discriminant);
    for variant in &record.variants {
        let path = if record.is_enum { format!("Self::r#{}", variant.name) } else { "Self".into() };
        for Field { id, name, .. } in &variant.fields {
            let raw = if name.starts_with(char::is_numeric) { "" } else { "r#" };
            let _ = write!(
                body,
                "if let {path} {{ {raw}{name}: __field, .. }} = it {{ {PROBE}::see::<{id}, _>(__field); }}"
            );
        }
        if has_numbers && record.variants.iter().all(|variant| variant.fields.is_empty()) {
            let _ = write!(body, "{PROBE}::number::<{}, {{ {name}::r#{} as i128 }}>();", variant.id, variant.name);
        }
    }
    let root = match has_instances {
        true => String::new(),
        false => format!("const _: () = {{ #[used] static SHAPE: fn() = <r#{name} as {PROBE}::Shape>::shape; }};"),
    };
    format!(" impl{declared} {PROBE}::Shape for r#{name}{arguments} {bounds} {{ fn shape() {{ {body} }} }} {root}")
}

/// In place of the derived one, which may be the only code that makes an instance of the struct.
fn default_of(record: &Record) -> String {
    let Record { name, generics: RecordGenerics { declared, arguments, bounds, .. }, .. } = record;
    let (mut needs, mut body) = (String::new(), format!("{PROBE}::shape::<Self>();"));
    for Field { ty, .. } in &record.variants[0].fields {
        needs += &format!("{ty}: ::std::default::Default, ");
        body += &format!("let _: {ty} = ::std::default::Default::default();");
    }
    let head = format!("impl{declared} ::std::default::Default for r#{name}{arguments}");
    let (bounds, result) = (bounds.trim_start_matches("where"), format!("{PROBE}::any::<{{ u32::MAX }}, _>()"));
    format!(" {head} where {needs}{bounds} {{ fn default() -> Self {{ {body} {result} }} }}")
}

fn twin_call(expr: &Expr, Path { name, prefix, .. }: &Path) -> String {
    format!("{PROBE}::Call::<{}, _>({prefix}{name}{TWIN}()).done()", expr.id)
}

/// Whether a borrow of it may live for ever, which a probe inside it would prevent.
fn is_promotable(expr: &Expr) -> bool {
    match &expr.kind {
        Kind::Literal(_) | Kind::Path(_) => true,
        Kind::Array(parts) | Kind::Tuple(parts) => parts.iter().all(is_promotable),
        Kind::Repeat(inner) | Kind::Negate(inner) | Kind::Not(inner) | Kind::Cast(inner) => is_promotable(inner),
        Kind::Binary(_, left, right) => is_promotable(left) && is_promotable(right),
        _ => false,
    }
}

fn holds_borrow(expr: &Expr) -> bool {
    match &expr.kind {
        Kind::Array(parts) | Kind::Tuple(parts) => parts.iter().any(holds_borrow),
        kind => matches!(kind, Kind::Borrow(..) | Kind::Literal(Literal::Bytes(_))),
    }
}

/// Such a literal takes its type from the cast.
fn is_bare_literal(expr: &Expr) -> bool {
    match &expr.kind {
        Kind::Negate(inner) | Kind::Not(inner) => is_bare_literal(inner),
        kind => matches!(kind, Kind::Literal(_)),
    }
}

impl<'p> Instrumenter<'p> {
    fn function(&mut self) {
        let function = self.function;
        let mut start = self.entry();
        let (Role::Constant(declared) | Role::MutableStatic(declared)) = &function.role else {
            start += &self.params(&function.params, function.id);
            return self.statements(&function.body, &start);
        };
        let outer = std::mem::take(&mut self.edits);
        start += &self.params(&[], function.id);
        self.in_braces(&function.body, &start);
        let body = std::mem::replace(&mut self.edits, outer).apply(self.text, function.body.span.clone()).text;
        let (Declaration { name, visibility, end, .. }, ty) = (declared, with_static_lifetimes(&declared.ty));
        self.edits.insert(*end, format!(" {visibility} fn {name}{TWIN}() -> {ty} {{ unsafe {body} }}"));
    }

    fn entry(&self) -> String {
        let (function, mut types, mut constants) = (self.function, String::new(), String::new());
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

    /// Whether the name is of such a type, or of one of its variants.
    fn is_generic_record(&self, name: &str) -> bool {
        let name = match &self.function.owner {
            Some(owner)
                if name == "Self" && !self.text[owner.span.clone()].split('{').next().unwrap_or("").contains('&') =>
            {
                &owner.type_name
            }
            _ => name,
        };
        let is_meant = |record: &Record| record.name == name || record.variants.iter().any(|it| it.name == name);
        let mut meant = self.program.records.iter().filter(|record| is_meant(record)).peekable();
        meant.peek().is_some() && meant.all(|record| record.generics.has_instances)
    }

    /// The probes of the parameters, and of the result under the id `result`.
    fn params(&mut self, params: &'p [Param], result: Id) -> String {
        let mut probes = format!("if {PROBE}::never() {{ return {PROBE}::any::<{result}, _>(); }}");
        for Param { id, pattern } in params {
            let name = match pattern.binding() {
                Some(binding) if binding.name == "self" => "self".to_owned(),
                Some(binding) => format!("r#{}", binding.name),
                None => format!("__param{id}"),
            };
            probes += &format!("{PROBE}::see::<{id}, _>(&{name});");
            if pattern.binding().is_none() {
                self.edits.replace(pattern.span.clone(), format!("mut {name}"));
                probes += &format!("let {} = {name};", &self.text[pattern.span.clone()]);
            }
        }
        probes
    }

    /// `start` goes first in the block.
    fn statements(&mut self, expr: &'p Expr, start: &str) {
        let Kind::Block(block) = &expr.kind else { return };
        // `dbg!` has no braces.
        if block.opening == 0 {
            return block.tail.iter().for_each(|tail| self.operand(tail));
        }
        self.with_twin_calls(block.opening, start, |this| {
            for statement in &block.statements {
                match statement {
                    Statement::Let(it) => this.declaration(it),
                    Statement::Expr(expr) => this.expr(expr),
                    Statement::Comments(_) | Statement::Remark(_) => {}
                }
            }
            block.tail.iter().for_each(|tail| this.expr(tail));
        });
    }

    fn in_braces(&mut self, expr: &'p Expr, start: &str) {
        self.edits.insert(expr.span.start, "{ ");
        self.with_twin_calls(expr.span.start, start, |this| {
            this.around(expr, "(", ")", |this| this.expr(expr));
        });
        self.edits.insert(expr.span.end, " }");
    }

    fn with_twin_calls(&mut self, offset: usize, start: &str, walk: impl FnOnce(&mut Self)) {
        self.edits.insert(offset, start);
        let (outer, slot) = (std::mem::take(&mut self.twin_calls), self.edits.reserve(offset));
        walk(self);
        let calls = std::mem::replace(&mut self.twin_calls, outer);
        if !calls.is_empty() {
            // A `const fn` may hold such a closure, though it may not make the calls.
            self.edits
                .fill(slot, format!("{PROBE}::keep(|| {{ {PROBE}::closure::<{}, 0>(); {calls} }});", self.function.id));
        }
    }

    fn branch(&mut self, expr: &'p Expr) {
        let start = format!("{PROBE}::reached::<{}>();", expr.id);
        match &expr.kind {
            Kind::Block(block) if block.opening > 0 => self.statements(expr, &start),
            _ => self.in_braces(expr, &start),
        }
    }

    fn declaration(&mut self, it: &'p Let) {
        self.pattern(&it.pattern);
        it.value.iter().for_each(|value| self.operand(value));
        it.otherwise.iter().for_each(|otherwise| self.expr(otherwise));
        for Binding { id, name, is_mutable, offset, .. } in it.pattern.bindings() {
            if it.value.is_none() {
                self.edits.insert(*offset, if *is_mutable { "" } else { "mut " });
                let probe = format!("if {PROBE}::never() {{ r#{name} = {PROBE}::any::<{id}, _>(); }}");
                self.edits.insert(it.span.end, probe);
            } else if it.is_annotated {
                self.edits.insert(it.span.end, format!("{PROBE}::see::<{id}, _>(&r#{name});"));
            }
        }
    }

    fn pattern(&mut self, pattern: &'p Pattern) {
        if let PatternKind::Path(expr) = &pattern.kind
            && let Kind::Path(path) = &expr.kind
        {
            if self.is_users_constant(path) {
                self.call_twin(expr, path);
            } else if path.prefix.is_empty() && !["MIN", "MAX"].contains(&path.name.as_str()) {
                // With braces, it cannot turn out to be a new variable.
                self.edits.insert(expr.span.end, " {}");
            }
        }
        for child in pattern.children() {
            self.pattern(child);
        }
    }

    fn is_users_constant(&self, path: &Path) -> bool {
        let is_of_number = path.qualifier.as_deref().is_some_and(|name| crate::port::ty::Ty::primitive(name).is_some());
        let is_limit = ["MIN", "MAX", "BITS", "EPSILON", "INFINITY"].contains(&path.name.as_str());
        let is_variant = |record: &Record| {
            Some(&record.name) == path.qualifier.as_ref() && record.variants.iter().any(|it| it.name == path.name)
        };
        self.program.constant_names.contains(&path.name)
            && !(is_of_number && is_limit)
            && !path.prefix.contains("consts")
            && !self.program.records.iter().any(is_variant)
    }

    fn call_twin(&mut self, expr: &Expr, path: &Path) {
        self.twin_calls += &(twin_call(expr, path) + ";");
    }

    fn around(&mut self, expr: &Expr, before: &str, after: &str, walk: impl FnOnce(&mut Self)) {
        self.edits.insert(expr.span.start, before);
        walk(self);
        self.edits.insert(expr.span.end, after);
    }

    fn typed(&mut self, expr: &Expr, walk: impl FnOnce(&mut Self)) {
        self.around(expr, &format!("{PROBE}::value::<{}, _>(", expr.id), ")", walk);
    }

    fn constructed(&mut self, expr: &Expr, name: &str, walk: impl FnOnce(&mut Self)) {
        match self.is_generic_record(name) {
            true => self.around(expr, &format!("{PROBE}::shaped("), ")", |this| this.typed(expr, walk)),
            false => self.typed(expr, walk),
        }
    }

    fn called(&mut self, expr: &Expr, walk: impl FnOnce(&mut Self)) {
        self.around(expr, &format!("{PROBE}::Call::<{}, _>(", expr.id), ").done()", walk);
    }

    fn function_value(&mut self, expr: &Expr, walk: impl FnOnce(&mut Self)) {
        self.around(expr, &format!("{PROBE}::function::<{}, _, _, _>(", expr.id), ").done()", walk);
    }

    fn leaked(&mut self, expr: &'p Expr) {
        match self.function.role {
            Role::ConstFunction => self.operand(expr),
            _ => self.around(expr, &format!("(*{PROBE}::leak("), "))", |this| this.operand(expr)),
        }
    }

    /// Its items may be coerced to those of a slice that is expected. An `if` passes that on, and a call would not.
    fn borrowed_list(&mut self, borrow: &'p Expr, list: &'p Expr) {
        let Kind::Array(items) = &list.kind else { return };
        let (before, after) =
            (format!("if !{PROBE}::never() {{ "), format!(" }} else {{ {PROBE}::any::<{}, _>() }}", list.id));
        self.around(borrow, &format!("{PROBE}::unbound("), ")", |this| {
            this.around(list, &before, &after, |this| this.operands(items));
        });
    }

    /// An expression whose value is used, and whose type nothing around it tells.
    fn operand(&mut self, expr: &'p Expr) {
        if expr.branches() { self.typed(expr, |this| this.expr(expr)) } else { self.expr(expr) }
    }

    fn operands(&mut self, exprs: impl IntoIterator<Item = &'p Expr>) {
        for expr in exprs {
            self.operand(expr);
        }
    }

    fn expr(&mut self, expr: &'p Expr) {
        match &expr.kind {
            Kind::Literal(Literal::Int { suffix, .. } | Literal::Float { suffix, .. }) if suffix.is_empty() => {
                self.typed(expr, |_| {})
            }
            Kind::Cfg => self.around(expr, &format!("{PROBE}::truth::<{}, {{ ", expr.id), " }>()", |_| {}),
            Kind::Path(path) => self.path(expr, path),
            Kind::Tuple(parts) => self.operands(parts),
            Kind::Array(parts) | Kind::Vec(parts) => self.typed(expr, |this| this.operands(parts)),
            // A constant item need not be `Copy`.
            Kind::Repeat(item) if matches!(item.kind, Kind::Block(_)) => self.typed(expr, |this| this.expr(item)),
            Kind::Repeat(item) => self.typed(expr, |this| this.operand(item)),
            Kind::VecRepeat(item, count) => self.typed(expr, |this| this.operands([&**item, count])),
            Kind::Struct { name, fields, rest } => self.constructed(expr, name, |this| {
                let is_shorthand = |value: &Expr| this.text[..value.span.start].trim_end().ends_with(['{', ',']);
                let values: Vec<_> = fields.iter().map(|(_, value)| value).filter(|it| !is_shorthand(it)).collect();
                this.operands(values.into_iter().chain(rest.as_deref()));
            }),
            Kind::Range { start, end, .. } => self.operands(start.as_deref().into_iter().chain(end.as_deref())),
            Kind::Borrow(Access::Shared, inner) if matches!(inner.kind, Kind::Array(_)) && holds_borrow(inner) => {
                self.borrowed_list(expr, inner)
            }
            Kind::Borrow(_, inner) if !inner.is_place() && !matches!(inner.kind, Kind::Closure(_)) => {
                self.leaked(inner)
            }
            Kind::Borrow(_, inner) if matches!(&inner.kind, Kind::Path(path) if !self.is_users_constant(path)) => {
                self.leaked(inner)
            }
            Kind::Field(inner, _) | Kind::Deref(inner) | Kind::Borrow(_, inner) | Kind::Not(inner) => {
                self.operand(inner)
            }
            Kind::Negate(inner) | Kind::Try(inner) | Kind::Assert(inner) => self.operand(inner),
            Kind::Index(left, right) | Kind::Binary(_, left, right) => self.operands([&**left, right]),
            Kind::Update(_, left, right) => self.operands([&**left, right]),
            Kind::Assign(left, right) => {
                self.assignee(left);
                self.operand(right);
            }
            Kind::Cast(inner) if is_bare_literal(inner) => self.typed(expr, |_| {}),
            Kind::Cast(inner) => self.typed(expr, |this| this.operand(inner)),
            Kind::Call(callee, args) => match &callee.kind {
                Kind::Path(path) if path.is_capitalised() && !self.is_users_constant(path) => {
                    self.constructed(expr, &path.name, |this| this.operands(args))
                }
                Kind::Path(path) if !self.is_users_constant(path) => self.called(expr, |this| this.operands(args)),
                _ => self.operands([&**callee].into_iter().chain(args)),
            },
            Kind::Method { receiver, args, .. } => self.called(expr, |this| {
                let is_aggregate = matches!(receiver.kind, Kind::Array(_) | Kind::Repeat(_));
                if is_aggregate && is_promotable(receiver) {
                    this.leaked(receiver)
                } else {
                    this.operand(receiver)
                }
                this.operands(args);
            }),
            Kind::Closure(closure) => {
                let start = format!("{PROBE}::closure::<{}, {}>();", self.function.id, closure.params.len());
                let start = start + &self.params(&closure.params, expr.id);
                self.in_braces(&closure.body, &start);
            }
            Kind::Format(sink, format) => {
                if let Sink::Writer(writer) = sink {
                    self.operand(writer);
                }
                self.operands(&format.args);
            }
            _ => self.control_flow(expr),
        }
    }

    fn assignee(&mut self, expr: &'p Expr) {
        match &expr.kind {
            Kind::Tuple(parts) | Kind::Array(parts) => parts.iter().for_each(|part| self.assignee(part)),
            _ if expr.is_place() => self.expr(expr),
            _ => {}
        }
    }

    fn path(&mut self, expr: &Expr, path: &Path) {
        let is_tuple_constructor = ["Some", "Ok", "Err"].contains(&path.name.as_str())
            || self.program.records.iter().flat_map(|record| &record.variants).any(|variant| {
                variant.name == path.name && variant.fields.first().is_some_and(|field| field.name == "0")
            });
        let is_unit = self.program.records.iter().any(|record| {
            let is_self =
                path.name == "Self" && self.function.owner.as_ref().is_some_and(|it| it.type_name == record.name);
            let is_elsewhere =
                record.is_enum && path.qualifier.as_ref().is_some_and(|it| it != "Self" && *it != record.name);
            record.variants.iter().any(|it| it.fields.is_empty() && (is_self || it.name == path.name)) && !is_elsewhere
        });
        let is_inferred = path.qualifier.as_ref().is_some_and(|name| name != "Self" && self.is_generic_record(name));
        if self.is_users_constant(path) && is_inferred && !path.prefix.contains('<') {
            // Only its place tells the arguments of its type.
            let before = format!("(if {PROBE}::never() {{ {} }} else {{ ", twin_call(expr, path));
            self.around(expr, &before, " })", |_| {});
        } else if self.is_users_constant(path) {
            self.call_twin(expr, path);
        } else if let Some(arity) = self.arity_of_tuple_struct(path) {
            // As itself, it would have the name of its struct in a symbol.
            let pointer = format!("{{ let __make: fn({}) -> _ = ", listed(vec!["_"; arity]));
            self.function_value(expr, |this| this.around(expr, &pointer, "; __make }", |_| {}));
        } else if !path.is_capitalised() || (is_tuple_constructor && !is_unit) {
            self.function_value(expr, |_| {});
        } else if expr.span.is_empty() {
            // It is inside a format string.
            self.twin_calls += &format!("{PROBE}::value::<{}, _>({});", expr.id, path.name);
        } else {
            self.constructed(expr, &path.name, |_| {});
        }
    }

    fn arity_of_tuple_struct(&self, path: &Path) -> Option<usize> {
        let name = match &self.function.owner {
            Some(owner) if path.name == "Self" => &owner.type_name,
            _ => self.program.original_name(&path.name),
        };
        let is_qualifier = |record: &Record| record.is_enum && Some(&record.name) == path.qualifier.as_ref();
        if path.qualifier.as_deref() == Some("Self") || self.program.records.iter().any(is_qualifier) {
            return None;
        }
        match self.program.records.iter().find(|record| record.name == name && !record.is_enum) {
            Some(record) => Some(record.variants[0].fields.len()).filter(|&count| count > 0),
            None => ["Reverse", "Wrapping"].contains(&name).then_some(1),
        }
    }

    fn control_flow(&mut self, expr: &'p Expr) {
        match &expr.kind {
            Kind::Block(_) => self.statements(expr, ""),
            Kind::If { condition, then, otherwise } => {
                self.operand(condition);
                self.branch(then);
                otherwise.iter().for_each(|otherwise| self.branch(otherwise));
            }
            Kind::Let(pattern, value) => {
                self.pattern(pattern);
                self.operand(value);
            }
            Kind::Match(value, arms) => {
                self.operand(value);
                for arm in arms {
                    self.pattern(&arm.pattern);
                    self.operands(&arm.guard);
                    self.branch(&arm.body);
                }
            }
            Kind::Matches(value, pattern, guard) => {
                self.operand(value);
                self.pattern(pattern);
                self.operands(guard.as_deref());
            }
            Kind::Loop(body) => self.expr(body),
            Kind::While(head, body) => {
                self.operand(head);
                self.branch(body);
            }
            Kind::For(pattern, items, body) => {
                self.pattern(pattern);
                self.operand(items);
                self.expr(body);
            }
            Kind::Break(_, Some(value)) | Kind::Return(Some(value)) => self.expr(value),
            _ => {}
        }
    }
}
