//! Estimates how much of a C++ class submission is unused code. Like TopCoder's own check, it matches by name and
//! counts every operator as used.

use std::cmp::Reverse;

use rustc_hash::{FxHashMap, FxHashSet};

use super::class_file::EntryClass;
use super::declarations::{Code, CppDeclaration};
use super::lines::{self, LogicalLine};
use super::tokens::{CppToken, CppTokenKind};
use crate::diagnostic::{Diagnostic, fault};
use crate::judge::UnusedCode;
use crate::text::wording::{grouped, listed};

const MOST_NAMED: usize = 5;

/// A directive or a declaration that is used or unused as a whole. Each member of a class is an item of its own.
struct CodeItem<'t> {
    /// The names that the item declares. An item with none is used if it is at top level or its class is used.
    names: Vec<&'t [u8]>,
    tokens: Vec<CppToken<'t>>,
    class: Option<usize>,
    members: Vec<usize>,
}

/// Returns a warning if `text` has more unused code than the judge's `rule` allows.
pub fn check(text: &[u8], entry: EntryClass<'_>, rule: UnusedCode) -> Option<Diagnostic> {
    let lines = lines::split(text);
    let items = items(&lines);
    let class = items.iter().find(|item| item.names.contains(&entry.class.as_bytes()) && !item.members.is_empty())?;
    let mut roots = vec![entry.class.as_bytes()];
    match entry.method {
        Some(method) => roots.push(method.as_bytes()),
        None => roots.extend(class.members.iter().flat_map(|&member| &items[member].names)),
    }
    let is_used = find_used(&items, roots);
    let size = |item: &CodeItem<'_>| item.tokens.iter().map(|token| token.text.len()).sum::<usize>();
    let mut unused: Vec<_> =
        items.iter().zip(&is_used).filter(|(_, is_used)| !**is_used).map(|(item, _)| item).collect();
    let (wasted, total) = (unused.iter().copied().map(size).sum::<usize>(), items.iter().map(size).sum::<usize>());
    if wasted <= rule.characters || wasted * 100 <= total.saturating_mul(rule.percent) {
        return None;
    }
    unused.retain(|item| item.class.is_none_or(|class| is_used[class]));
    unused.sort_by_key(|item| Reverse(size(item) + item.members.iter().map(|&id| size(&items[id])).sum::<usize>()));
    let names = unused.iter().filter_map(|item| item.names.first()).map(|name| format!("`{}`", name.escape_ascii()));
    Some(
        fault!("about {} characters of the C++, or {}%, look unused", grouped(wasted), wasted * 100 / total)
            .note(format!("unused code may not be over both {} characters and {}%", rule.characters, rule.percent))
            .help(format!("take out the largest: {}", listed(names.take(MOST_NAMED)))),
    )
}

fn items<'t>(lines: &[LogicalLine<'t>]) -> Vec<CodeItem<'t>> {
    let mut items = Vec::new();
    for line in lines.iter().filter(|line| line.is_directive()) {
        let tokens: Vec<_> = line.code().copied().collect();
        let name = tokens.get(2).filter(|_| line.defines().is_some()).map(|name| name.text);
        items.push(CodeItem { names: Vec::from_iter(name), tokens, class: None, members: Vec::new() });
    }
    let macros: FxHashSet<_> = items.iter().flat_map(|item| item.names.clone()).collect();
    let (code, directive_count) = (Code::of(lines), items.len());
    for declaration in code.declarations() {
        add(&code, declaration, None, &mut items);
    }
    // A declaration that seems to declare a macro's name is a call of that macro, and what it really declares is
    // unknown. Clear its names, since an item with none counts as used.
    for item in &mut items[directive_count..] {
        if item.names.iter().any(|name| macros.contains(name)) {
            item.names.clear();
        }
    }
    items
}

fn add<'t>(code: &Code<'t>, declaration: CppDeclaration<'t>, class: Option<usize>, items: &mut Vec<CodeItem<'t>>) {
    let (CppDeclaration { names, mut span, members, .. }, id) = (declaration, items.len());
    items.push(CodeItem { names, tokens: Vec::new(), class, members: Vec::new() });
    for member in members {
        let next = items.len();
        items[id].members.push(next);
        items[id].tokens.extend(&code.tokens[span.start..member.span.start]);
        span.start = member.span.end;
        add(code, member, Some(id), items);
    }
    items[id].tokens.extend(code.tokens.get(span).unwrap_or_default());
}

fn find_used<'t>(items: &[CodeItem<'t>], roots: Vec<&'t [u8]>) -> Vec<bool> {
    let mut by_name: FxHashMap<&[u8], Vec<usize>> = FxHashMap::default();
    for (id, item) in items.iter().enumerate() {
        for name in &item.names {
            by_name.entry(name).or_default().push(id);
        }
    }
    let (mut is_used, mut mentioned) = (vec![false; items.len()], FxHashSet::from_iter(roots));
    let mut to_look_at = Vec::from_iter(0..items.len());
    while let Some(id) = to_look_at.pop() {
        let CodeItem { names, tokens, class, members } = &items[id];
        let is_named = names.is_empty() || names.iter().any(|name| mentioned.contains(name));
        if is_used[id] || !is_named || class.is_some_and(|class| !is_used[class]) {
            continue;
        }
        is_used[id] = true;
        to_look_at.extend(members);
        for word in tokens.iter().filter(|token| token.kind == CppTokenKind::Word) {
            if mentioned.insert(word.text) {
                to_look_at.extend(by_name.get(word.text).into_iter().flatten());
            }
        }
    }
    is_used
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Returns the names that the warning lists as unused, under a rule that allows no unused code.
    fn unused_in(code: &str) -> String {
        let rule = UnusedCode { characters: 0, percent: 0 };
        let warning = check(code.as_bytes(), EntryClass { class: "A", method: Some("f") }, rule);
        let text = warning.map(|warning| warning.as_warning()).unwrap_or_default();
        text.split('`').skip(1).step_by(2).collect::<Vec<_>>().join(" ")
    }

    #[test]
    fn what_the_method_reaches_through_a_macro_is_used() {
        assert_eq!(unused_in("int g() { return 1; }\n#define G g()\nstruct A { int f() { return G; } };"), "");
    }

    #[test]
    fn what_only_unused_code_names_is_unused() {
        assert_eq!(unused_in("int g() { return 1; }\n#define G g()\nstruct A { int f() { return 1; } };"), "g G");
    }

    #[test]
    fn a_method_of_a_class_in_use_may_be_unused() {
        assert_eq!(unused_in("struct B { int g() {} int h() {} }; struct A { int f() { return B().g(); } };"), "h");
    }

    #[test]
    fn an_operator_is_always_used() {
        assert_eq!(unused_in("struct B {}; B operator+(B, B) {} struct A { int f() {} };"), "");
    }

    #[test]
    fn both_limits_have_to_be_passed() {
        let code = b"int spare(int argument) { return argument; } struct A { int f() {} };";
        let is_warned = |characters, percent| {
            check(code, EntryClass { class: "A", method: Some("f") }, UnusedCode { characters, percent }).is_some()
        };
        assert_eq!([is_warned(10, 30), is_warned(300, 30), is_warned(10, 90)], [true, false, false]);
    }
}
