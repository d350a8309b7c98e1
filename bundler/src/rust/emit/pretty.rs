//! Formats items with prettyplease. It rewrites some macros and adds some semicolons, so macro input is hidden from it,
//! and an item that does not read back the same is printed as it was written.

use std::cell::Cell;
use std::sync::Once;

use rustc_hash::FxHashSet;

use crate::diagnostic::Result;
use crate::rust::syntax::grammar;
use crate::rust::syntax::item::{Item, ItemKind};
use crate::rust::syntax::lex::{is_shallow, lex};
use crate::rust::syntax::token::{Gap, Token, TokenKind, TokenSlice};
use crate::rust::syntax::write::{self, INDENT, as_written, on_one_line};

const PLACEHOLDER: &str = "_Ω";

/// Formats code with prettyplease, but leaves macros as their authors laid them out.
pub fn readable(tokens: &[Token], indent: usize) -> Result<String> {
    let text = items(tokens, 0)? + "\n";
    match tokens.first() {
        Some(first) if indent < INDENT.len() => Ok(narrowed(&text, &lex(&text, first.at)?, indent)),
        _ => Ok(text),
    }
}

/// Reindents `text` with `indent` spaces for each level, except inside multi-line literals. `tokens` must be the result
/// of lexing `text`.
fn narrowed(text: &str, tokens: &[Token], indent: usize) -> String {
    let mut lines_in_literals = FxHashSet::default();
    tokens.walk(&mut |token| {
        lines_in_literals.extend((token.at.line + 1..).take(token.text.matches('\n').count()));
    });
    let mut narrow = String::with_capacity(text.len());
    for (line, number) in text.split_inclusive('\n').zip(1..) {
        let levels = (line.len() - line.trim_start_matches(' ').len()) / INDENT.len();
        let spare = if lines_in_literals.contains(&number) { 0 } else { levels * (INDENT.len() - indent) };
        narrow += &line[spare..];
    }
    narrow
}

/// Prints a list of items, indented to `depth`, with no line break after the last line.
fn items(mut tokens: &[Token], depth: usize) -> Result<String> {
    let indent = INDENT.repeat(depth);
    let (mut text, mut was_long) = (String::new(), false);
    while let Some(first) = tokens.first() {
        let attributes = grammar::inner_attributes(tokens);
        let item = Item::parse(tokens).filter(|_| attributes == 0);
        let (piece, rest) = tokens
            .split_at(item.map_or(if attributes > 0 { attributes } else { tokens.len() }, |item| item.tokens.len()));
        let printed = match item.map(|item| (item, item.kind)) {
            Some((item, ItemKind::Mod)) if !item.last().inner().is_empty() => module(item, depth)?,
            // prettyplease would drop comments, so an item that has any is printed as it was written.
            _ if piece.any_deep(|token| token.comments.is_some()) => as_written(piece, depth)?,
            None | Some((_, ItemKind::MacroRules | ItemKind::MacroCall)) => as_written(piece, depth)?,
            Some(_) => formatted(piece, depth).map_or_else(|| as_written(piece, depth), Ok)?,
        };
        let is_long = printed.contains('\n') || attributes > 0;
        if !text.is_empty() {
            text += if is_long || was_long || first.gap == Gap::BlankLine { "\n\n" } else { "\n" };
        }
        text.extend([indent.as_str(), &printed]);
        (tokens, was_long) = (rest, is_long);
    }
    Ok(text)
}

fn module(item: Item<'_>, depth: usize) -> Result<String> {
    let (head, braces) = (&item.tokens[..item.tokens.len() - 1], item.last());
    let mut inside = braces.comments().inside.clone();
    if let Some(first) = inside.first_mut() {
        first.gap_before = Gap::Line;
    }
    // The opening brace is printed together with the module's header, since a comment may come between them.
    let open = as_written(&[head, &[Token::group("{", Vec::new(), braces.at)]].concat(), depth)?;
    Ok(format!(
        "{}{}\n{}\n{}}}{}",
        open.strip_suffix('}').unwrap_or(&open),
        write::comments(&inside, depth + 1),
        items(braces.inner(), depth + 1)?,
        INDENT.repeat(depth),
        write::comments(&braces.comments().after, depth)
    ))
}

fn formatted(item: &[Token], depth: usize) -> Option<String> {
    if !is_shallow(item) {
        return None;
    }
    let mut hidden = Vec::new();
    let guarded = on_one_line(&hide_macro_input(item, &mut hidden));
    // The item is wrapped in `depth` dummy modules, so that prettyplease indents it and breaks its lines for that
    // depth.
    let file = syn::parse_file(&format!("{}{guarded}{}", "mod m {".repeat(depth), "}".repeat(depth))).ok()?;
    let unparsed = without_panic(|| prettyplease::unparse(&file))?;
    let lines: Vec<&str> = unparsed.split_terminator('\n').collect();
    let text = restore_macro_input(&lines.get(depth..lines.len().checked_sub(depth)?)?.join("\n"), &hidden)?;
    normalised(&lex(&text, item[0].at).ok()?).same_text(&normalised(item)).then(|| text.trim_start().to_owned())
}

/// Runs `format`, and returns `None` without printing anything if it panics, as prettyplease does on unknown syntax.
/// The panic hook is global, so a thread-local flag tells it which panics to silence.
fn without_panic(format: impl FnOnce() -> String) -> Option<String> {
    thread_local! {
        #[allow(clippy::missing_const_for_thread_local, reason = "for windows-gnu, clippy overlooks the `const`")]
        static IS_EXPECTED: Cell<bool> = const { Cell::new(false) };
    }
    static SILENCE: Once = Once::new();
    SILENCE.call_once(|| {
        let report = std::panic::take_hook();
        std::panic::set_hook(Box::new(move |panic| {
            if !IS_EXPECTED.get() {
                report(panic);
            }
        }));
    });
    IS_EXPECTED.set(true);
    let text = std::panic::catch_unwind(std::panic::AssertUnwindSafe(format)).ok();
    IS_EXPECTED.set(false);
    text
}

/// Replaces all that follows each macro's `!` by a placeholder of about the same width.
fn hide_macro_input<'t>(tokens: &'t [Token], hidden: &mut Vec<&'t [Token]>) -> Vec<Token> {
    let mut guarded: Vec<Token> = Vec::with_capacity(tokens.len());
    for (index, token) in tokens.iter().enumerate() {
        let is_rules = tokens.is_macro_rules(index);
        if is_rules || tokens.is_macro_input(index) {
            let width = on_one_line(token.inner()).len().min(40);
            guarded.truncate(guarded.len() - usize::from(is_rules));
            guarded.push(token.with_inner(vec![Token::new(
                TokenKind::Ident,
                &format!("{PLACEHOLDER:_<width$}"),
                token.at,
            )]));
            hidden.push(&tokens[index - usize::from(is_rules)..=index]);
        } else {
            guarded.push(token.map_inner(|inner| hide_macro_input(inner, hidden)));
        }
    }
    guarded
}

fn restore_macro_input(mut text: &str, hidden: &[&[Token]]) -> Option<String> {
    let mut restored = String::new();
    for input in hidden {
        let (before, after) = text.split_once(PLACEHOLDER)?;
        restored += before.trim_end().strip_suffix(['(', '[', '{'])?.trim_end();
        let line = restored.rsplit('\n').next().unwrap_or_default();
        let depth = (line.len() - line.trim_start().len()) / INDENT.len();
        restored += if matches!(input.text(0), "(" | "[") { "" } else { " " };
        restored += &as_written(input, depth).ok()?;
        text = after.trim_start_matches(['_', ',', ' ', '\n']).strip_prefix([')', ']', '}'])?;
    }
    Some(restored + text)
}

/// Returns whether an expression can exit early from one of its operands, as `g(a(), b()?)` does. Braces around such an
/// expression change the order in which the exit drops its operands and its temporaries.
fn exits_midway(expression: &[Token]) -> bool {
    let rest = expression.get(1..).unwrap_or_default();
    let is_exit = |token: &Token| matches!(token.text, "?" | "return" | "break" | "continue");
    rest.any_deep(is_exit) || expression.first().is_some_and(|first| first.inner().any_deep(is_exit))
}

/// Returns the tokens without the punctuation that is only a matter of style: most commas, the braces around a match
/// arm or a closure body that is one expression, and the braces around a single import.
fn normalised(tokens: &[Token]) -> Vec<Token> {
    let mut kept = Vec::with_capacity(tokens.len());
    for (index, token) in tokens.iter().enumerate() {
        let inner = token.inner();
        let is_lone_value = || {
            let is_expression =
                !inner.iter().any(|token| token.text == ";") && grammar::expr(inner) == Some(inner.len());
            let is_braced_macro =
                inner.last().is_some_and(|last| last.text == "{") && inner.is_macro_input(inner.len() - 1);
            is_expression && !is_braced_macro && !exits_midway(inner)
        };
        let is_lone_import = || grammar::split_commas(inner).count() == 1 && inner.text(0) != "self";
        match (token.text, tokens.before(index)) {
            _ if tokens.is_macro_input(index) || tokens.is_macro_rules(index) => kept.push(token.clone()),
            (",", _) => {}
            ("{", "=>" | "|" | "||") if is_lone_value() => kept.extend(normalised(inner)),
            ("{", "::") if is_lone_import() => kept.extend(normalised(inner)),
            ("(", before) => {
                let is_call = index > 0
                    && (tokens[index - 1].is_segment() || matches!(before, "(" | "[" | ">" | ">>" | "?" | "fn"));
                let is_single = !is_call
                    && inner.last().is_some_and(|last| last.text == ",")
                    && grammar::split_commas(inner).count() == 1;
                kept.push(token.with_inner(
                    normalised(inner).into_iter().chain(inner.last().filter(|_| is_single).cloned()).collect(),
                ));
            }
            _ => kept.push(token.map_inner(normalised)),
        }
    }
    kept
}
