//! Decides whether a lone name in a pattern binds a new variable, or names a constant, a unit struct or a unit variant.

use rustc_hash::FxHashSet;

use crate::port::syntax::ByteSpan;

/// The standard library's unit variants and constants that a program may import and use in a pattern.
const STANDARD: [&str; 8] = ["Less", "Equal", "Greater", "Unbounded", "MIN", "MAX", "INFINITY", "NEG_INFINITY"];

#[derive(Default)]
pub struct Units {
    /// The names of all constants, unit structs and unit variants in the program.
    pub names: FxHashSet<String>,
    /// Every module, and every block that declares items. An outer scope comes before those inside it.
    scopes: Vec<ItemScope>,
}

/// The names that one module or block brings into scope.
struct ItemScope {
    span: ByteSpan,
    kind: ScopeKind,
    /// The constants and unit structs that the scope declares, and everything that it imports by name.
    names: FxHashSet<String>,
    globs: Vec<Glob>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum ScopeKind {
    /// A module, which cannot see the names of the scopes around it.
    Module,
    Block,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Glob {
    Standard,
    Users,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Refutability {
    Refutable,
    /// The pattern must always match, as in a plain `let`. rustc rejects a constant there, so a name that a glob import
    /// might supply is taken for a new variable.
    Irrefutable,
}

impl Units {
    pub fn open(&mut self, span: ByteSpan, kind: ScopeKind) {
        self.scopes.push(ItemScope { span, kind, names: FxHashSet::default(), globs: Vec::new() });
    }

    fn innermost(&mut self, offset: usize) -> &mut ItemScope {
        self.scopes.iter_mut().rfind(|scope| scope.span.contains(&offset)).expect("the file is a scope")
    }

    pub fn scope_around(&mut self, offset: usize) -> ByteSpan {
        self.innermost(offset).span.clone()
    }

    pub fn bring_into_scope(&mut self, name: String, offset: usize) {
        self.innermost(offset).names.insert(name);
    }

    pub fn add_glob(&mut self, glob: Glob, offset: usize) {
        self.innermost(offset).globs.push(glob);
    }

    pub fn is_known(&self, name: &str) -> bool {
        self.names.contains(name) || STANDARD.contains(&name) || name == "None"
    }

    /// Returns the span of the module that is `steps` levels above the one containing `offset`.
    pub fn module_around(&self, offset: usize, steps: usize) -> ByteSpan {
        let around = self.scopes.iter().rev().filter(|it| it.kind == ScopeKind::Module && it.span.contains(&offset));
        around.map(|module| module.span.clone()).nth(steps).unwrap_or(0..usize::MAX)
    }

    /// Returns whether a name in a pattern at `offset` is a constant, a unit struct or a unit variant. Under a glob
    /// import the answer is a guess, and a wrong guess makes the instrumented program fail to compile.
    pub fn has(&self, name: &str, offset: usize, refutability: Refutability) -> bool {
        let (is_standard, is_users) = (STANDARD.contains(&name), self.names.contains(name));
        for scope in self.scopes.iter().rev().filter(|scope| scope.span.contains(&offset)) {
            let is_named = scope.names.contains(name) && (is_users || name.starts_with(char::is_uppercase));
            let may_be_imported = scope.globs.iter().any(|&glob| is_standard || (is_users && glob == Glob::Users));
            if is_named || (may_be_imported && refutability == Refutability::Refutable) {
                return true;
            }
            if scope.kind == ScopeKind::Module {
                break;
            }
        }
        name == "None"
    }
}
