//! What became of the conditions on the target, and whether each one has any bearing on the code that stays.

use rustc_hash::FxHashSet;

use crate::rust::context::{Name, Origin, SourceFile};
use crate::rust::syntax::item::{Item, ItemKind};
use crate::rust::syntax::predicate::Flag;
use crate::rust::syntax::token::{Kind, Token, TokenSlice};
use crate::rust::syntax::use_tree;

pub struct Ruling {
    /// Those that were decided, with their values.
    pub options: Vec<(Flag, bool)>,
    /// The part that the judge's compiler still has to decide.
    pub left_open: Option<Origin>,
    pub subject: Subject,
}

/// The code under a condition.
pub enum Subject {
    Kept(Vec<Token>),
    /// `around` is where the brackets open that it was in.
    Removed {
        code: Vec<Token>,
        around: Option<Origin>,
    },
}

/// The lines and the names that are in a bundle.
#[derive(Default)]
pub struct Remains {
    files: FxHashSet<*const SourceFile>,
    lines: FxHashSet<(*const SourceFile, u32)>,
    names: FxHashSet<Name>,
}

impl Remains {
    pub fn add(&mut self, tokens: &[Token]) {
        tokens.walk(&mut |token| {
            self.files.insert(token.at.file);
            self.lines.insert((token.at.file, token.at.line));
            if token.kind == Kind::Ident {
                self.names.insert(token.name());
            }
        });
    }

    fn has_line(&self, at: Origin) -> bool {
        self.lines.contains(&(at.file, at.line))
    }

    /// Whether the bundle might be another if the condition had come out otherwise.
    pub fn depend_on(&self, ruling: &Ruling) -> bool {
        let (code, around) = match &ruling.subject {
            Subject::Kept(code) => return code.any_deep(|token| self.has_line(token.at)),
            Subject::Removed { code, around } => (code, *around),
        };
        let is_in_what_stays = match around {
            Some(brackets) => self.has_line(brackets),
            None => code.any_deep(|token| self.files.contains(&std::ptr::from_ref(token.at.file))),
        };
        is_in_what_stays && names_declared(code).is_none_or(|names| names.iter().any(|name| self.names.contains(name)))
    }
}

/// For an item that has no effect unless one of these is said.
fn names_declared(code: &[Token]) -> Option<Vec<Name>> {
    let item = Item::parse(code)?;
    match item.kind {
        ItemKind::Use => use_tree::imports(item.header()).iter().map(|import| Some(import.binding()?.name())).collect(),
        // It may hold impls.
        ItemKind::Mod => None,
        _ => Some(vec![item.name().filter(|name| name.is_name())?.name()]),
    }
}
