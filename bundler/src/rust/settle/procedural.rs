//! Finds the uses of procedural macros.

use super::Repairs;
use crate::diagnostic::{Result, fault};
use crate::rust::graph::Supply;
use crate::rust::load::Sources;
use crate::rust::resolve::{Mention, Namespace, Program, Target};

pub fn expand(program: &Program<'_>, _: &Sources<'_>, _: &mut Repairs) -> Result<()> {
    for (id, node) in program.nodes.iter().enumerate() {
        let attributes = node.mentions.iter().filter_map(|mention| match mention {
            Mention::Macro(scope, path) => Some(program.resolve_path(*scope, path, Namespace::Macro)),
            _ => None,
        });
        for target in attributes.chain(node.call().map(|call| call.callee.clone())).flat_map(|found| found.targets) {
            if let Target::Outside(Some(krate), name) = target
                && program.graph.crates[krate].supply == Supply::Expanded
            {
                return Err(fault!("`{name}` is a procedural macro, which cannot be bundled").at(program.written_at(id).place()));
            }
        }
    }
    Ok(())
}
