//! Records how target conditions such as `cfg(unix)` were evaluated, and tells whether each one affects the code that
//! stays in the bundle.

use rustc_hash::FxHashSet;

use crate::rust::context::{Name, SourceFile, TokenOrigin};
use crate::rust::syntax::item::{Item, ItemKind};
use crate::rust::syntax::predicate::Flag;
use crate::rust::syntax::token::{Token, TokenKind, TokenSlice};
use crate::rust::syntax::use_tree;

/// The record of how one `cfg` condition on the compilation target was evaluated.
pub struct Ruling {
    /// The `cfg` options of the condition that were decided, with their values.
    pub options: Vec<(Flag, bool)>,
    /// The position of the part of the condition that the judge's compiler still has to decide, if any.
    pub left_open: Option<TokenOrigin>,
    pub subject: ConditionalCode,
}

/// The code that a `cfg` condition applies to, and whether the condition kept or removed it.
pub enum ConditionalCode {
    Kept(Vec<Token>),
    /// Code whose condition was false. `around` is the position of the opening delimiter of the group that contained
    /// it.
    Removed {
        code: Vec<Token>,
        around: Option<TokenOrigin>,
    },
}

/// The source files, source lines and identifiers that remain in a finished bundle.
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
            if token.kind == TokenKind::Ident {
                self.names.insert(token.name());
            }
        });
    }

    fn has_line(&self, at: TokenOrigin) -> bool {
        self.lines.contains(&(at.file, at.line))
    }

    /// Whether the bundle could have been different if this `cfg` condition had had the opposite value.
    pub fn depend_on(&self, ruling: &Ruling) -> bool {
        let (code, around) = match &ruling.subject {
            ConditionalCode::Kept(code) => return code.any_deep(|token| self.has_line(token.at)),
            ConditionalCode::Removed { code, around } => (code, *around),
        };
        let is_in_what_stays = match around {
            Some(brackets) => self.has_line(brackets),
            None => code.any_deep(|token| self.files.contains(&std::ptr::from_ref(token.at.file))),
        };
        is_in_what_stays && names_declared(code).is_none_or(|names| names.iter().any(|name| self.names.contains(name)))
    }
}

/// Returns the names that an item declares, if the item has no effect unless other code uses one of them.
fn names_declared(code: &[Token]) -> Option<Vec<Name>> {
    let item = Item::parse(code)?;
    match item.kind {
        ItemKind::Use => use_tree::imports(item.header()).iter().map(|import| Some(import.binding()?.name())).collect(),
        // A module may contain impls, which take effect without being named.
        ItemKind::Mod => None,
        _ => Some(vec![item.name().filter(|name| name.is_name())?.name()]),
    }
}
