//! Marks what each name, path, method call and macro call in live code depends on.

use super::Marker;
use crate::rust::context::Name;
use crate::rust::expand::resolve::{Call, Found, Mention, Namespace, NodeId, ScopeId, Target};
use crate::rust::shake::headers::{is_generic_parameter, nominal_types};
use crate::rust::shake::standard;
use crate::rust::syntax::standard_macros;
use crate::rust::syntax::token::{Token, TokenSlice};
use crate::rust::syntax::use_tree::SimplePath;

impl Marker<'_> {
    pub fn follow_mention(&mut self, id: NodeId, mention: &Mention) {
        let program = self.program;
        match *mention {
            Mention::Name(scope, name) => self.follow_name(id, scope, name),
            Mention::Path(scope, ref path) => self.follow_path(id, scope, path),
            Mention::Macro(scope, ref path) => {
                let found = program.resolve_path(scope, path, Namespace::Macro);
                self.mark_found(&found);
                self.note_outside(id, &found, path.last_name());
            }
            Mention::Method(ref call) => {
                // `collect::<Vec<_>>()` uses only the standard library's `FromIterator`, so it needs no bundled impl.
                let collects_vec = call.name == "collect"
                    && call.generic == Some("Vec")
                    && program.lookup(call.scope, "Vec", Namespace::Type).nodes().next().is_none();
                if !collects_vec {
                    self.note_use(id, call.name);
                }
                self.follow_method(id, call);
            }
            Mention::Associated(scope, name) => self.follow_associated(id, scope, name, None),
            Mention::Object(scope, ref path) => self.follow_object(scope, path),
            Mention::Implied(name) => self.note_use(id, name),
            Mention::CrateVisibility(..) => {}
        }
    }

    fn follow_name(&mut self, id: NodeId, scope: ScopeId, name: Name) {
        let program = self.program;
        self.follow_type_name(name);
        self.mark_found(&program.lookup(scope, name, Namespace::Value));
        let found = program.lookup(scope, name, Namespace::Type);
        // A variable may have the same name as a module. A lone identifier never means the module, so that is not
        // marked.
        let is_only_a_module =
            !found.targets.is_empty() && found.targets.iter().all(|&target| program.is_module(target));
        if !is_only_a_module {
            self.mark_found(&found);
        }
        self.note_outside(id, &found, name);
    }

    pub fn follow_path(&mut self, id: NodeId, scope: ScopeId, path: &SimplePath) {
        let as_type = self.program.resolve_path(scope, path, Namespace::Type);
        let as_value = self.program.resolve_path(scope, path, Namespace::Value);
        self.mark_found(&as_type);
        self.mark_found(&as_value);
        for segment in &path.segments {
            self.note_outside(id, &as_type, segment.name());
            self.follow_type_name(segment.name());
        }
        let Some(first) = as_value.associated else { return };
        let (owner, is_self) = (self.owner_in(id, path, first, &as_value), path.segments[0].text == "Self");
        let traits = if is_self { self.traits_of_self(id) } else { as_value.nodes().collect() };
        let may_name_trait = (is_self || owner.is_some()) && first + 1 == path.segments.len();
        if may_name_trait && self.follow_in_trait(&traits, path.segments[first].name()) {
            return;
        }
        for (index, segment) in path.segments.iter().enumerate().skip(first) {
            self.follow_associated(id, scope, segment.name(), owner.as_deref().filter(|_| index == first));
        }
    }

    /// Returns the bundle's types that the part of `path` before segment `first` may mean. The list is empty for a
    /// standard type, and `None` means that the type is unknown.
    fn owner_in(&self, id: NodeId, path: &SimplePath, first: usize, found: &Found) -> Option<Vec<NodeId>> {
        let head = path.segments[0].text;
        if head == "Self" {
            let header = self.headers.around(self.program, id)?;
            return header.self_type.clone().or(header.is_standard_type.then(Vec::new));
        }
        if is_generic_parameter(self.program, id, head) {
            return None;
        }
        let is_standard_type = found.targets.iter().all(|target| matches!(target, Target::Outside(None, _)))
            && standard::is_concrete(path.segments[first - 1].text)
            && first + 1 == path.segments.len();
        if is_standard_type { Some(Vec::new()) } else { nominal_types(self.program, found) }
    }

    /// Returns the traits in which `Self::name` is certain to be looked up first.
    fn traits_of_self(&self, id: NodeId) -> Vec<NodeId> {
        match self.headers.around(self.program, id) {
            // A primitive type has no inherent members in the bundle. The impl's own trait is in scope, so if it has
            // the member, no other trait's can be meant: the path would be ambiguous.
            Some(header) if header.is_standard_type => header.traits.clone(),
            _ => Vec::from_iter(self.program.impl_or_trait_around(id)),
        }
    }

    pub fn follow_call(&mut self, id: NodeId, call: &Call) {
        self.mark_found(&call.callee);
        if call.is_followed {
            return;
        }
        let name = self.program.standard_macro(id);
        // `concat!("{:", "x}")` builds a placeholder from pieces, which may select any formatting trait.
        let is_piece =
            |token: &Token| !token.has_inner() && token.text.matches('{').count() != token.text.matches('}').count();
        if name == Some("concat") && call.input.inner().any_deep(is_piece) {
            self.note_use(id, "fmt");
        }
        // A macro that was not expanded may be `write!`, which calls `write_fmt` without naming it.
        self.follow_associated(id, self.program.nodes[id].scope, "write_fmt", None);
        if !name.is_some_and(standard_macros::exists) {
            self.wake_all();
        }
    }
}
