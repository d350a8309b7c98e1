//! Reads what each closure captures from the debug information in LLVM IR.

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

/// One captured place, which is a field of a closure's environment struct.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Capture {
    /// The captured variable and its field names, joined by `__`, as in `grid__rows`. Dereferences are left out.
    pub path: String,
    pub is_borrowed: bool,
}

/// The metadata nodes of an LLVM module, by their names, such as `!17`.
pub struct DebugInfo<'i>(FxHashMap<&'i str, &'i str>);

impl<'i> DebugInfo<'i> {
    pub fn new(ir: &'i str) -> Self {
        Self(ir.lines().filter(|line| line.starts_with('!')).filter_map(|line| line.split_once(" = ")).collect())
    }

    /// Returns the captures of the closure whose LLVM `define` line is given, or `None` if it is no closure. They are
    /// the fields of its first parameter, which is its environment or a pointer to that.
    pub fn captures(&self, definition: &str) -> Option<Vec<Capture>> {
        // rustc names a closure `closure$0` instead of `{closure#0}` in debug information for Microsoft's debuggers.
        let is_closure = |node: &&str| ["{closure#", "closure$"].iter().any(|start| name(node).starts_with(start));
        let function = self.node_after(definition, " !dbg ").filter(is_closure)?;
        let signature = self.node_after(self.node_after(function, " type: ")?, "types: ")?;
        let first = self.listed(signature).nth(1)??;
        let environment = self.node_after(first, "baseType: ").unwrap_or(first);
        let capture = |field: Option<&str>| {
            let borrowed = name(field?).strip_prefix("_ref__");
            // LLVM writes a byte outside ASCII as `\C3`.
            let path = percent_encoding::percent_decode_str(&borrowed.unwrap_or(name(field?)).replace('\\', "%"))
                .decode_utf8_lossy()
                .into_owned();
            Some(Capture { path, is_borrowed: borrowed.is_some() })
        };
        self.listed(self.node_after(environment, "elements: ")?).map(capture).collect()
    }

    fn node_after(&self, text: &str, key: &str) -> Option<&'i str> {
        self.0.get(text.rsplit_once(key)?.1.split([',', ' ', ')']).next()?).copied()
    }

    /// Returns the nodes of a metadata list such as `!{null, !5}`.
    fn listed(&self, list: &'i str) -> impl Iterator<Item = Option<&'i str>> {
        let items = list.trim_start_matches("!{").trim_end_matches('}').split_terminator(", ");
        items.map(|item| self.0.get(item).copied())
    }
}

fn name(node: &str) -> &str {
    node.split_once("name: \"").and_then(|(_, rest)| rest.split('"').next()).unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;

    const IR: &str = r#"
!1 = distinct !DISubprogram(name: "{closure#0}", scope: !9, line: 2, type: !2, scopeLine: 2)
!2 = !DISubroutineType(types: !3)
!3 = !{null, !4}
!4 = !DIDerivedType(tag: DW_TAG_pointer_type, name: "&mut main::{closure_env#0}", baseType: !5, size: 64)
!5 = !DICompositeType(tag: DW_TAG_structure_type, name: "{closure_env#0}", elements: !6, identifier: "e6")
!6 = !{!7, !8}
!7 = !DIDerivedType(tag: DW_TAG_member, name: "_ref__grid__rows", scope: !5, baseType: !4, size: 64)
!8 = !DIDerivedType(tag: DW_TAG_member, name: "count", scope: !5, baseType: !5, size: 64)"#;

    #[test]
    fn a_borrowed_field_is_told_from_a_moved_variable() {
        let borrowed = Capture { path: "grid__rows".into(), is_borrowed: true };
        let moved = Capture { path: "count".into(), is_borrowed: false };
        assert_eq!(DebugInfo::new(IR).captures("define void @f(ptr %_1) !dbg !1 {"), Some(vec![borrowed, moved]));
    }

    #[test]
    fn a_closure_is_known_by_its_name_on_windows_too() {
        let captures = DebugInfo::new(&IR.replace("{closure#0}", "closure$0")).captures("define void @f() !dbg !1 {");
        assert_eq!(captures.map(|captures| captures.len()), Some(2));
    }
}
