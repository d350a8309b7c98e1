//! Chooses C++ names. The user's names are kept unless C++ or its standard library already uses them.

use rustc_hash::FxHashSet;

use super::lexing::words;
use super::{Expr, Function, Op, Stmt, VarId, Vars, helpers};
use crate::cpp::KEYWORDS;
use crate::text::WordSet;

/// The macros defined by the headers that a translation may include, as `-dM -E` lists them for GCC 7 and 12 with
/// glibc, for Clang with libc++, and for MinGW.
static MACROS: WordSet = WordSet::new(include_str!("macros.txt"));
/// The names that the included standard headers declare, either globally or in `std`.
static DECLARED: WordSet = WordSet::new(include_str!("declared.txt"));
/// The standard type names that a struct's member must not hide.
static TYPES: WordSet = WordSet::new(
    "array deque function less list map optional pair priority_queue set size_t string string_view tuple unordered_map \
    unordered_set vector int8_t uint8_t uint16_t uint64_t std",
);

fn is_reserved_everywhere(name: &str) -> bool {
    KEYWORDS.has(name) || MACROS.has(name) || name == "std"
}

/// Returns whether a name belongs to the C++ standard library. No global of the user's is given such a name.
pub(super) fn is_in_std(name: &str) -> bool {
    DECLARED.has(name) && !helpers::is_helper(name)
}

/// The set of names that are already taken in one C++ scope.
#[derive(Clone, Default)]
pub struct CppScope(FxHashSet<String>);

impl CppScope {
    pub fn take(&mut self, name: impl Into<String>) {
        self.0.insert(name.into());
    }

    pub fn global(&mut self, preferred: &str) -> String {
        self.claim(preferred, |name| DECLARED.has(name) || helpers::is_helper(name) || name == "main")
    }

    pub fn member(&mut self, preferred: &str) -> String {
        self.claim(preferred, |name| TYPES.has(name))
    }

    fn claim(&mut self, preferred: &str, is_hidden: impl Fn(&str) -> bool) -> String {
        // C++ reserves the names that start with an underscore or contain two in a row.
        let words: Vec<&str> = preferred.split('_').filter(|word| !word.is_empty()).collect();
        let mut stem = words.join("_");
        if !stem.starts_with(char::is_alphabetic) {
            stem.insert_str(0, "value");
        }
        let is_reserved = |name: &str| is_reserved_everywhere(name) || is_hidden(name);
        let first = if is_reserved(&stem) || preferred.ends_with('_') { format!("{stem}_") } else { stem.clone() };
        let separator = if stem.ends_with(|c: char| c.is_ascii_digit()) { "_" } else { "" };
        let mut candidates = [first].into_iter().chain((2..).map(|number| format!("{stem}{separator}{number}")));
        let name = candidates.find(|name| !self.0.contains(name) && !is_reserved(name)).unwrap_or_default();
        self.take(&name);
        name
    }
}

impl Function {
    /// Returns the non-local identifiers that the function mentions, including those in types.
    pub(super) fn outside_words(&self, vars: &Vars) -> FxHashSet<String> {
        let mut texts = vec![self.result.to_string()];
        texts.extend(self.locals().iter().map(|&var| vars[var].ty.to_string()));
        for statement in &self.body {
            statement.walk_exprs(&mut |expr| match &expr.op {
                Op::Name(text) => texts.push(text.clone()),
                Op::Construct(ty) | Op::Braces(Some(ty)) | Op::Implicit(ty) => texts.push(ty.to_string()),
                Op::Move => texts.push("move".into()),
                Op::Lambda(lambda) => texts.extend(lambda.result.iter().map(ToString::to_string)),
                _ => {}
            });
        }
        texts.iter().flat_map(|text| words(text)).map(str::to_owned).collect()
    }

    /// Returns the name of each member that the function accesses, as `.name`. A word in that form requests the
    /// optional member of that name in any C++ helper type.
    pub(super) fn member_words(&self) -> Vec<String> {
        let mut names = Vec::new();
        for statement in &self.body {
            statement.walk_exprs(&mut |expr| {
                names.extend(if let Op::Member(name) = &expr.op { Some(format!(".{name}")) } else { None })
            });
        }
        names
    }

    pub(super) fn locals(&self) -> Vec<VarId> {
        let mut locals = self.params.clone();
        for statement in &self.body {
            statement.walk(&mut |inner| {
                locals.extend(inner.declared());
                locals.extend(inner.exprs().iter().flat_map(|expr| expr.lambdas()).flat_map(|lambda| lambda.opening()));
            });
        }
        locals
    }
}

struct Namer<'v> {
    vars: &'v mut Vars,
    outside: FxHashSet<String>,
    /// The names that a temporary must avoid: those of the user's variables, and of the members that the function uses.
    users: FxHashSet<String>,
    visible: CppScope,
    /// The names that are currently in scope, in the order of their declarations.
    declared: Vec<String>,
}

pub fn name_locals(function: &Function, vars: &mut Vars) {
    let named = function.locals().into_iter().filter(|&var| vars[var].is_users);
    let mut users: FxHashSet<String> = named.map(|var| vars[var].name.clone()).collect();
    for statement in &function.body {
        statement.walk_exprs(&mut |expr| users.extend(expr.own_member().map(str::to_owned)));
    }
    let outside = function.outside_words(vars);
    let mut namer = Namer { vars, outside, users, visible: CppScope::default(), declared: Vec::new() };
    namer.scope(&function.params, &function.body);
}

impl Namer<'_> {
    fn scope(&mut self, opening: &[VarId], statements: &[Stmt]) {
        let outer = self.declared.len();
        for &var in opening.iter() {
            self.declare(var);
        }
        for statement in statements {
            let is_loop = matches!(statement, Stmt::Loop(..));
            // A C++ variable is in scope in its own initialiser, so it is named before the initialiser is visited.
            if !is_loop {
                for &var in statement.declared() {
                    self.declare(var);
                }
            }
            for expr in statement.exprs() {
                expr.walk(&mut |node| self.lambda(node));
            }
            for body in statement.bodies() {
                self.scope(if is_loop { statement.declared() } else { &[] }, body);
            }
        }
        for name in self.declared.drain(outer..) {
            self.visible.0.remove(&name);
        }
    }

    /// Names the variables of a lambda. A capture takes the name of the variable that initialises it, and shadows that
    /// variable, unless the body uses both.
    fn lambda(&mut self, expr: &Expr) {
        let Op::Lambda(lambda) = &expr.op else { return };
        let mut opening = Vec::new();
        for (&(capture, _), value) in lambda.captures.iter().zip(&expr.args) {
            let source = if value.op == Op::Move { value.args[0].var() } else { value.var() };
            let mut is_named_too = false;
            lambda.body.iter().for_each(|it| it.walk_exprs(&mut |node| is_named_too |= node.var() == source));
            match source.filter(|_| !is_named_too) {
                Some(source) => self.vars[capture].name = self.vars[source].name.clone(),
                None => opening.push(capture),
            }
        }
        opening.extend(&lambda.params);
        self.scope(&opening, &lambda.body);
    }

    fn declare(&mut self, var: VarId) {
        let preferred = self.vars[var].name.clone();
        let is_users = self.vars[var].is_users;
        let is_hidden =
            |name: &str| self.outside.contains(name) || (self.users.contains(name) && !(is_users && name == preferred));
        let is_free = |name: &&str| !is_hidden(name) && !self.visible.0.contains(*name);
        let counter = ["i", "j", "k"].into_iter().find(is_free).filter(|_| preferred == "i" && !is_users);
        let name = self.visible.claim(counter.unwrap_or(&preferred), is_hidden);
        self.declared.push(name.clone());
        self.vars[var].name = name;
    }
}
