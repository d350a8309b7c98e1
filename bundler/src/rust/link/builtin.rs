//! Replaces calls of the standard macros that depend on the build machine or on source positions, such as `env!` and
//! `line!`, by their values.

use super::CrateLinker;
use crate::diagnostic::Result;
use crate::rust::compiler::graph::CrateOwner;
use crate::rust::expand::repair::builtin::{BuiltinValue, Evaluator};
use crate::rust::expand::repair::write_out::WriteOut;
use crate::rust::expand::resolve::{Node, NodeId};
use crate::rust::syntax::token::{Token, TokenSlice};

impl CrateLinker<'_> {
    /// Replaces a call such as `env!(..)` by its value. Returns `true` if the call and the calls nested in it need no
    /// further linking.
    pub(super) fn replace_builtin(&mut self, id: NodeId) -> Result<bool> {
        let (program, node) = (self.program, &self.program.nodes[id]);
        let is_position = matches!(program.standard_macro(id), Some("line" | "column" | "file" | "module_path"));
        if is_position && self.may_use_bundle_position(id) {
            self.bundle_position_crates.insert(id.krate);
            return Ok(false);
        }
        let Some(BuiltinValue { tokens, change, file_read }) =
            (Evaluator { program, sources: self.sources }).value(id)?
        else {
            return Ok(false);
        };
        self.changes.extend(change);
        self.files_read.extend(file_read);
        let Some(tokens) = tokens else { return Ok(false) };
        if program.written_call(id).is_none() {
            self.rewrite(id, call_of(node), Some(tokens));
        } else if is_position {
            self.positions.entry(node.anchor().id).or_default().push((id, tokens));
        } else if is_whole_in_its_macro(node) {
            self.rewrite(id, call_of(node), Some(tokens));
        } else {
            self.conflict(id, "reads the build's environment");
        }
        Ok(true)
    }

    /// Returns whether a call such as `line!()` may stay as it is, and so give its position in the bundle. Preserving
    /// the original position can mean writing out macro calls, which is not worth it for a mere diagnostic message.
    fn may_use_bundle_position(&self, id: NodeId) -> bool {
        let (program, is_in_macro) = (self.program, self.program.written_call(id).is_some());
        // A third-party crate's path is specific to this machine, and shows only in that crate's panic messages.
        if program.graph.crates[id.krate].owner == CrateOwner::ThirdParty {
            return is_in_macro || program.standard_macro(id) == Some("file");
        }
        let prints_to_stderr = |&outer: &NodeId| {
            program
                .standard_macro(outer)
                .is_some_and(|name| name.starts_with("eprint") || name.contains("assert") || name == "panic")
        };
        // A message that also prints `file!()`, as that of `dbg!` does, then names the bundle's file, so a line number
        // in the bundle does not mislead.
        let names_file = |message: NodeId| {
            program.nodes[message].children.iter().any(|&child| program.standard_macro(child) == Some("file"))
        };
        is_in_macro
            && program
                .call_chain(id)
                .find(prints_to_stderr)
                .is_some_and(|message| program.nodes[id].is_conditional || names_file(message))
    }

    /// Replaces the calls such as `line!()` inside macro rules by their values. If one has different values for
    /// different calls of its macro, those calls are written out where that is possible.
    pub(super) fn rewrite_positions(&mut self) {
        let mut write_out = WriteOut::new(self.program);
        for uses in std::mem::take(&mut self.positions).into_values() {
            let (first, value) = &uses[0];
            if uses.iter().all(|(id, other)| other.same_text(value) && is_whole_in_its_macro(&self.program.nodes[*id]))
            {
                self.rewrite(*first, call_of(&self.program.nodes[*first]), Some(value.clone()));
                continue;
            }
            for (id, _) in uses {
                if write_out.is_possible(id) {
                    self.conflict(id, "asks where it is called");
                } else {
                    self.bundle_position_crates.insert(id.krate);
                }
            }
        }
    }
}

/// Returns the tokens of a macro call, from its path through its delimited input.
fn call_of(node: &Node) -> &[Token] {
    let item = node.item();
    &item.tokens[item.start..=item.anchor + 1]
}

/// Returns whether a call's path and `!` stand together in the source, and were not assembled from metavariables. Only
/// then can the call be replaced inside the rule that contains it.
fn is_whole_in_its_macro(node: &Node) -> bool {
    let item = node.item();
    item.tokens[item.start..=item.anchor].is_as_written()
}
