//! Splits C++ into declarations, and finds the names that each declares. Macros are not expanded, so the result is an
//! estimate.

use std::ops::Range;

use super::lines::LogicalLine;
use super::tokens::{CppToken, CppTokenKind};

/// Namespaces and classes that are nested more deeply than this are not searched for declarations.
const MAX_DEPTH: usize = 32;

#[derive(Default)]
pub struct CppDeclaration<'t> {
    /// The declared names. There are none for a declaration that is used without being named, such as an operator.
    pub names: Vec<&'t [u8]>,
    /// The declaration's range of indices into `Code::tokens`.
    pub span: Range<usize>,
    pub is_function_with_body: bool,
    pub members: Vec<Self>,
}

/// A C++ file's tokens without directives, comments and white space, and with its brackets matched.
pub struct Code<'t> {
    pub tokens: Vec<CppToken<'t>>,
    /// For each token, the index of the next one. For an opening bracket, the index after the matching closing bracket.
    after: Vec<usize>,
}

/// The parser's state within one declaration.
#[derive(Default)]
struct DeclarationState {
    open_angles: usize,
    /// The token index of a `class`, `struct`, `union` or `enum` keyword whose body is still to come.
    type_keyword: Option<usize>,
    after_parameters: Option<usize>,
    /// Whether the parser is in a constructor's initialiser list, a trailing return type, or the handlers of a
    /// function-try-block.
    is_in_tail: bool,
    is_in_value: bool,
    is_nameless: bool,
}

impl<'t> Code<'t> {
    pub fn of(lines: &[LogicalLine<'t>]) -> Self {
        let tokens: Vec<_> =
            lines.iter().filter(|line| !line.is_directive()).flat_map(LogicalLine::code).copied().collect();
        let (mut after, mut open) = (Vec::from_iter(1..=tokens.len()), Vec::new());
        for (index, token) in tokens.iter().enumerate() {
            match token.text {
                b"(" | b"[" | b"{" => open.push(index),
                b")" | b"]" | b"}" => {
                    if let Some(opening) = open.pop() {
                        after[opening] = index + 1;
                    }
                }
                _ => {}
            }
        }
        // A bracket may be left unclosed when both branches of an `#if` open one. It then runs to the end of the file.
        for unclosed in open {
            after[unclosed] = tokens.len();
        }
        Self { tokens, after }
    }

    /// Returns the file's top-level declarations, with those inside namespaces flattened into the same list.
    pub fn declarations(&self) -> Vec<CppDeclaration<'t>> {
        self.split(0..self.tokens.len(), 0)
    }

    pub fn words(&self, span: Range<usize>) -> impl Iterator<Item = &'t [u8]> {
        self.tokens[span].iter().filter(|token| token.kind == CppTokenKind::Word).map(|token| token.text)
    }

    fn text(&self, index: usize) -> &'t [u8] {
        self.tokens.get(index).map_or(b"", |token| token.text)
    }

    fn word_before(&self, index: usize) -> Option<&'t [u8]> {
        self.words(index.saturating_sub(1)..index).next()
    }

    fn inside(&self, bracket: usize) -> Range<usize> {
        bracket + 1..(self.after[bracket] - 1).max(bracket + 1)
    }

    fn split(&self, Range { mut start, end }: Range<usize>, depth: usize) -> Vec<CppDeclaration<'t>> {
        let mut found = Vec::new();
        while start < end && depth < MAX_DEPTH {
            if let Some(brace) = self.namespace_brace(start..end) {
                found.extend(self.split(self.inside(brace), depth + 1));
                start = self.after[brace];
            } else if matches!(self.text(start), b"public" | b"protected" | b"private") {
                start += 2;
            } else {
                let declaration = self.read(start..end, depth);
                start = declaration.span.end;
                found.push(declaration);
            }
        }
        found
    }

    fn namespace_brace(&self, mut span: Range<usize>) -> Option<usize> {
        let opening = (self.text(span.start), self.text(span.start + 1));
        if !matches!(opening, (b"namespace", _) | (b"inline", b"namespace") | (b"extern", b"\"C\"")) {
            return None;
        }
        span.find(|&at| matches!(self.text(at), b"{" | b";" | b"(")).filter(|&at| self.text(at) == b"{")
    }

    fn read(&self, within: Range<usize>, depth: usize) -> CppDeclaration<'t> {
        let (mut found, mut state, mut at) = (CppDeclaration::default(), DeclarationState::default(), within.start);
        let end = loop {
            if at >= within.end {
                break within.end;
            }
            if let Some(end) = self.read_token(at, &mut state, &mut found, depth) {
                break end.min(within.end);
            }
            at = self.after[at];
        };
        if state.is_nameless {
            found.names.clear();
        }
        CppDeclaration { span: within.start..end, ..found }
    }

    /// Parses the token or the bracketed group at index `at`. Returns the index at which the declaration ends, once
    /// that is known.
    fn read_token(
        &self,
        at: usize,
        state: &mut DeclarationState,
        found: &mut CppDeclaration<'t>,
        depth: usize,
    ) -> Option<usize> {
        let (text, before) = (self.text(at), self.word_before(at));
        let is_declarator = !state.is_in_value && state.type_keyword.is_none() && state.after_parameters.is_none();
        match text {
            b";" => {
                found.names.extend(before.filter(|_| !state.is_in_value && state.after_parameters.is_none()));
                return Some(at + 1);
            }
            _ if self.text(at.wrapping_sub(1)) == b"operator" && text != b"(" => {}
            b"<" if before.is_some() && !state.is_in_value => state.open_angles += 1,
            b">" | b">>" => state.open_angles = state.open_angles.saturating_sub(text.len()),
            _ if state.open_angles > 0 => {}
            b"," if !state.is_in_tail && state.type_keyword.is_none() => {
                found.names.extend(before.filter(|_| is_declarator));
                (state.is_in_value, state.after_parameters) = (false, None);
            }
            _ if state.is_in_value => {}
            b"operator" => (state.is_nameless, state.after_parameters, state.is_in_tail) = (true, Some(at + 1), true),
            b"using" => state.is_nameless = self.text(at + 2) != b"=",
            b"class" | b"struct" | b"union" | b"enum" | b"(" if state.is_in_tail => {}
            // These keywords after a parameter list start a new declaration. In `DEFINE(x) struct A {};`, the list was
            // really that of a macro call, which needs no semicolon.
            b"class" | b"struct" | b"union" | b"enum" => {
                state.type_keyword = state.type_keyword.or(Some(at));
                found.names.extend(self.words(at + 1..self.tokens.len().min(at + 2)).filter(|&name| name != b"class"));
                return state.after_parameters;
            }
            b"(" if before.is_some_and(is_name_of_function) => {
                if state.after_parameters.is_some() {
                    return state.after_parameters;
                }
                found.names.extend(before);
                state.after_parameters = Some(self.after[at]);
            }
            b":" | b"->" => state.is_in_tail = state.after_parameters.is_some(),
            b"=" | b"[" => {
                found.names.extend(before.filter(|_| is_declarator));
                state.is_in_value = text == b"=";
            }
            b"{" if state.after_parameters.is_some() => {
                let next = self.text(self.after[at]);
                state.is_in_tail |= next == b"catch";
                found.is_function_with_body = !(state.is_in_tail && matches!(next, b"," | b"{" | b"catch"));
                return found.is_function_with_body.then_some(self.after[at]);
            }
            b"{" => match state.type_keyword.take().map(|keyword| self.text(keyword)) {
                Some(b"enum") => found.names.extend(self.words(self.inside(at))),
                Some(_) => found.members = self.split(self.inside(at), depth + 1),
                None => found.names.extend(before),
            },
            _ => {}
        }
        None
    }
}

fn is_name_of_function(word: &[u8]) -> bool {
    !matches!(
        word,
        b"alignas" | b"decltype" | b"noexcept" | b"requires" | b"static_assert" | b"throw" | b"__attribute__"
    )
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::cpp::lines;

    fn outline(declarations: &[CppDeclaration<'_>]) -> String {
        let describe = |declaration: &CppDeclaration<'_>| {
            let names = String::from_utf8(declaration.names.join(&b',')).unwrap();
            match &declaration.members[..] {
                _ if declaration.is_function_with_body => format!("{names}()"),
                [] => names,
                members => format!("{names}[{}]", outline(members)),
            }
        };
        declarations.iter().map(describe).collect::<Vec<_>>().join(" ")
    }

    #[track_caller]
    fn check(code: &str, expected: &str) {
        assert_eq!(outline(&Code::of(&lines::split(code.as_bytes())).declarations()), expected);
    }

    #[test]
    fn variables_are_named_past_their_types_and_values() {
        check("map<int, pair<int, int>> a, b[3] = {1, 2}, c{4}, d(5); auto e = [](int x) { return x; };", "a,b,c,d e");
    }

    #[test]
    fn a_class_has_members() {
        check(
            "template <class T = int> class A : B, C { public: A() : x{1}, y(2) {} int f() const; T x; } a;",
            "A,a[A() f x]",
        );
    }

    #[test]
    fn an_operator_has_no_name() {
        check("bool operator<(A a, A b) { return 1; } bool operator==(A, A) { return 1; } int f() {}", "() () f()");
    }

    #[test]
    fn a_macros_call_ends_without_a_semicolon() {
        check("DEFINE(x) signed main() noexcept(true) { }", "DEFINE main()");
    }

    #[test]
    fn a_function_takes_the_handlers_of_its_try_along() {
        check("int main() try { } catch (struct E& e) { } catch (...) { } int x;", "main() x");
    }

    #[test]
    fn a_namespace_is_seen_through() {
        check("namespace a::b { typedef long ll; using P = pair<ll, ll>; } using namespace a;", "ll P ");
    }

    const PIECE: &str = r"[(){}\[;,=<>:a]|class|operator|public|namespace|enum";

    proptest! {
        #![proptest_config(crate::seeded_cases())]
        #[test]
        fn spans_stay_in_order_in_any_code(pieces in prop::collection::vec(PIECE, 0..16)) {
            let text = pieces.join(" ");
            let code = Code::of(&lines::split(text.as_bytes()));
            let mut reached = 0;
            for CppDeclaration { span, .. } in code.declarations() {
                prop_assert!(reached <= span.start && span.start < span.end && span.end <= code.tokens.len());
                reached = span.end;
            }
        }
    }
}
