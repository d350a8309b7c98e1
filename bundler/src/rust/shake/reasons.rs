//! Explains why an item stays in the bundle, by the chain of uses that leads to it from `main`.

use super::{Liveness, Retention};
use crate::diagnostic::SourceLocation;
use crate::rust::context::BINARY;
use crate::rust::expand::resolve::{NodeId, NodeKind, ResolvedProgram};
use crate::rust::syntax::item::ImplHeader;
use crate::rust::syntax::token::Token;
use crate::rust::syntax::use_tree::SimplePath;
use crate::rust::syntax::write::on_one_line;

/// What became of the items with the name that the user asked about.
pub enum Explanation {
    /// For each matching item that stays, the chain of uses from a root such as `main` to that item.
    Chains(Vec<Vec<Step>>),
    /// The items stay because removal of unused code was turned off.
    AllKept,
    Removed,
    /// No item has the name. The item may be in a crate that was never read, because no used code reaches it.
    NotFound,
}

pub struct Step {
    pub item: String,
    pub place: SourceLocation,
    pub remark: Option<&'static str>,
}

impl Liveness {
    /// Explains why the items called `name` were kept or removed. `name` is the end of a path, such as `merge` or
    /// `Dsu::merge`, or a crate's name.
    pub fn explain(&self, program: &ResolvedProgram<'_>, name: &str) -> Explanation {
        let name = name.replace('-', "_");
        let wanted: Vec<&str> = name.split("::").map(bare_name).collect();
        let ending_in = |end: &[&str]| {
            let is_meant = |&id: &NodeId| is_named_item(program, id) && path_of(program, id).ends_with(end);
            Some(program.nodes.iter().map(|(id, _)| id).filter(is_meant).collect::<Vec<_>>())
                .filter(|ids| !ids.is_empty())
        };
        // The user's path may go through an alias or a re-export, so ever shorter suffixes of it are tried.
        let meant = (0..wanted.len()).find_map(|start| ending_in(&wanted[start..])).unwrap_or_default();
        let chains: Vec<_> = meant.iter().filter(|&&id| self.has(id)).map(|&id| self.chain_to(program, id)).collect();
        match (&meant[..], &chains[..]) {
            ([], _) => Explanation::NotFound,
            (_, []) => Explanation::Removed,
            _ if self.retention == Retention::Complete => Explanation::AllKept,
            _ => Explanation::Chains(chains),
        }
    }

    fn chain_to(&self, program: &ResolvedProgram<'_>, item: NodeId) -> Vec<Step> {
        let is_worth_a_step = |&id: &NodeId| match program.nodes[id].what {
            NodeKind::Module(_) => id == item,
            NodeKind::Impl => true,
            _ => is_named_item(program, id),
        };
        let chain: Vec<_> = std::iter::successors(Some(item), |id| self.reasons.get(id).copied()).collect();
        let step = |id: NodeId| Step {
            item: title(program, id),
            place: SourceLocation { column: None, ..program.written_at(id).place() },
            remark: self.remark_on(program, id),
        };
        chain.into_iter().rev().filter(is_worth_a_step).map(step).collect()
    }

    fn remark_on(&self, program: &ResolvedProgram<'_>, id: NodeId) -> Option<&'static str> {
        let node = &program.nodes[id];
        if self.hollow.contains(&id) {
            return Some("without its body");
        }
        if matches!(node.what, NodeKind::Impl) {
            return Some("stays with its trait and its type");
        }
        let is_main = id.krate == BINARY && node.name == "main";
        (!is_main && !self.reasons.contains_key(&id)).then_some("used by the arena, the linker or the compiler")
    }
}

/// Strips the decoration from a path segment that the user typed: `Seg<M>` becomes `Seg`, and `outln!` becomes `outln`.
fn bare_name(segment: &str) -> &str {
    segment.split(['<', '!', '(']).next().unwrap_or_default().trim().trim_start_matches("r#")
}

fn is_named_item(program: &ResolvedProgram<'_>, id: NodeId) -> bool {
    let node = &program.nodes[id];
    !node.name.is_empty()
        && !matches!(node.what, NodeKind::Import(_) | NodeKind::Export(_) | NodeKind::Derive | NodeKind::ExternCrate(_))
}

/// Returns the segments of an item's path, starting with its crate's name. An impl contributes the name of its self
/// type.
fn path_of<'p>(program: &'p ResolvedProgram<'_>, id: NodeId) -> Vec<&'p str> {
    let segment = |id: NodeId| {
        let node = &program.nodes[id];
        match node.what {
            _ if node.parent.is_none() => Some(program.graph.crates[id.krate].name),
            NodeKind::Impl => {
                let self_type = ImplHeader::parse(node.item().header()).self_type;
                let named = SimplePath::at_start_of(self_type).segments.last().map(Token::name);
                named.or_else(|| Some(program.graph.context.intern(&format!("<{}>", on_one_line(self_type)))))
            }
            _ => Some(node.name).filter(|name| !name.is_empty()),
        }
    };
    let mut path: Vec<&str> = program.ancestry(id).filter_map(segment).collect();
    path.reverse();
    path
}

fn title(program: &ResolvedProgram<'_>, id: NodeId) -> String {
    let node = &program.nodes[id];
    if let NodeKind::Impl = node.what {
        let ImplHeader { trait_path, self_type, .. } = ImplHeader::parse(node.item().header());
        let of_trait = trait_path.map(|path| format!("{} for ", on_one_line(path))).unwrap_or_default();
        return format!("impl {of_trait}{}", on_one_line(self_type));
    }
    let path = path_of(program, id);
    let own_part = &path[usize::from(id.krate == BINARY && path.len() > 1)..];
    own_part.join("::") + if matches!(node.what, NodeKind::Macro(_)) { "!" } else { "" }
}
