//! Renames a caller's variable that would shadow a name in a macro's expansion. By hygiene, a name in a macro means
//! what it did at the macro's definition, but once the expansion is plain text it would mean the caller's variable.

use super::mention::{self, Enclosure, enclosure_at};
use super::scopes::{BindingScope, VariableBindings};
use crate::rust::syntax::edit::Edits;
use crate::rust::syntax::token::Token;

pub struct Renamer<'r> {
    pub bindings: VariableBindings<'r>,
    pub new: String,
    pub edits: &'r mut Edits,
}

impl Renamer<'_> {
    pub fn rename_in(&mut self, tokens: &[Token], outer: BindingScope, enclosure: Enclosure) {
        for (index, scope) in self.bindings.scopes(tokens, outer).into_iter().enumerate() {
            let token = &tokens[index];
            self.rename_in(token.inner(), scope, enclosure_at(tokens, index));
            if scope == BindingScope::Inside
                && let Some(new) = mention::renamed(tokens, index, enclosure, self.bindings.name, &self.new)
            {
                self.edits.replace(token.id, token.id, new);
            }
        }
    }
}
