//! Parses calls of the standard library's macros. The calls of all other macros were expanded earlier.

use syn::parse::ParseStream;
use syn::punctuated::Punctuated;
use syn::{Token, parse::Parser};

use super::expressions::{literal, refused};
use super::units::Refutability;
use super::{SyntaxReader, last_name, name_of, span_of};
use crate::port::refusal::Refusal;
use crate::port::syntax::format::{self, Argument, Format, FormatPiece};
use crate::port::syntax::{Block, ExprKind, ExprPath, Literal, Sink};

fn arguments(call: &syn::Macro) -> Option<Vec<syn::Expr>> {
    let list = call.parse_body_with(Punctuated::<syn::Expr, Token![,]>::parse_terminated);
    Some(list.ok()?.into_iter().collect())
}

/// Returns the text of a literal, or of a `concat!` of literals.
fn constant_text(expr: &syn::Expr) -> Option<String> {
    match expr {
        syn::Expr::Paren(inner) => constant_text(&inner.expr),
        syn::Expr::Macro(it) if last_name(&it.mac.path) == "concat" => {
            arguments(&it.mac)?.iter().map(constant_text).collect()
        }
        syn::Expr::Lit(it) => match literal(&it.lit)? {
            Literal::Str(text) => Some(text),
            Literal::Char(character) => Some(character.into()),
            Literal::Int { value, .. } => Some(value.to_string()),
            _ => None,
        },
        _ => None,
    }
}

impl SyntaxReader<'_> {
    pub(super) fn macro_call(&mut self, call: &syn::Macro) -> ExprKind {
        let name = last_name(&call.path);
        if self.program.meanings(&name).len() > 1 {
            return refused(format!("`{name}!`, which an alias may give a second meaning"), "rename the alias");
        }
        let help = if name == "asm" { "write it in plain Rust" } else { "write out what it stands for" };
        self.known_macro(&name, call).unwrap_or_else(|| {
            let unmodelled = ["iproduct", "izip", "chain"].contains(&name.as_str()).then_some("itertools");
            ExprKind::Refused(Box::new(Refusal { unmodelled, ..Refusal::new(format!("this use of `{name}!`"), help) }))
        })
    }

    fn known_macro(&mut self, name: &str, call: &syn::Macro) -> Option<ExprKind> {
        match name {
            "panic" | "unreachable" | "todo" | "unimplemented" => return Some(ExprKind::Panic),
            // Judges compile with debug assertions turned off, so these calls become `()`.
            "debug_assert" | "debug_assert_eq" | "debug_assert_ne" => return Some(ExprKind::Tuple(Vec::new())),
            "cfg" => return Some(ExprKind::Cfg),
            "matches" => return self.matches(call),
            "vec" if arguments(call).is_none() => {
                let repeat = |input: ParseStream<'_>| Ok((input.parse()?, input.parse::<Token![;]>()?, input.parse()?));
                let (item, _, count) = repeat.parse2(call.tokens.clone()).ok()?;
                return Some(ExprKind::VecRepeat(self.boxed(&item), self.boxed(&count)));
            }
            _ => {}
        }
        let args = arguments(call)?;
        Some(match (name, &args[..]) {
            ("addr_of" | "addr_of_mut", [place]) => ExprKind::RawBorrow(self.boxed(place)),
            ("vec", _) => ExprKind::Vec(self.list(&args)),
            ("concat", _) => ExprKind::Literal(Literal::Str(args.iter().map(constant_text).collect::<Option<_>>()?)),
            ("dbg", [only]) => ExprKind::Block(Block {
                statements: Vec::new(),
                tail: Some(self.boxed(only)),
                is_labelled: false,
                glob_checks: Vec::new(),
                opening: None,
            }),
            ("dbg", _) => ExprKind::Tuple(self.list(&args)),
            ("assert", [condition, ..]) => ExprKind::Assert(self.boxed(condition)),
            ("assert_eq" | "assert_ne", [left, right, ..]) => {
                let operator = if name == "assert_eq" { "==" } else { "!=" };
                let comparison = ExprKind::Binary(operator, self.boxed(left), self.boxed(right));
                ExprKind::Assert(Box::new(self.node(span_of(call), comparison)))
            }
            ("format", _) => ExprKind::Format(Sink::String, self.format(name, &args)?),
            ("format_args", _) => ExprKind::Format(Sink::Arguments, self.format(name, &args)?),
            ("print" | "println", _) => ExprKind::Format(Sink::Output, self.format(name, &args)?),
            ("eprint" | "eprintln", _) => ExprKind::Format(Sink::Errors, self.format(name, &args)?),
            ("write" | "writeln", [writer, rest @ ..]) => {
                ExprKind::Format(Sink::Writer(self.boxed(writer)), self.format(name, rest)?)
            }
            _ => return None,
        })
    }

    fn matches(&mut self, call: &syn::Macro) -> Option<ExprKind> {
        let parts = |input: ParseStream<'_>| {
            let value = input.parse::<syn::Expr>()?;
            let _ = input.parse::<Token![,]>()?;
            let pattern = syn::Pat::parse_multi_with_leading_vert(input)?;
            let guard = input.parse::<Option<Token![if]>>()?.map(|_| input.parse::<syn::Expr>()).transpose()?;
            input.parse::<Option<Token![,]>>()?;
            Ok((value, pattern, guard))
        };
        let (value, pattern, guard) = parts.parse2(call.tokens.clone()).ok()?;
        let value = self.boxed(&value);
        Some(self.scoped(|this| {
            ExprKind::Matches(
                value,
                Box::new(this.pattern(&pattern, Refutability::Refutable)),
                guard.map(|guard| this.boxed(&guard)),
            )
        }))
    }

    fn format(&mut self, macro_name: &str, args: &[syn::Expr]) -> Option<Format> {
        let text = args.first().map_or(Some(String::new()), constant_text)?;
        let (mut names, mut values) = (Vec::new(), Vec::new());
        for arg in args.iter().skip(1) {
            let (name, value) = match arg {
                syn::Expr::Assign(syn::ExprAssign { left, right, .. }) => match &**left {
                    syn::Expr::Path(path) => (path.path.get_ident().map(name_of), &**right),
                    _ => return None,
                },
                _ => (None, arg),
            };
            names.push(name);
            values.push(self.expr(value));
        }
        let mut pieces = format::parse(&text, &mut |argument| match argument {
            Argument::Position(position) => position,
            Argument::Name(name) => {
                names.iter().position(|known| known.as_deref() == Some(name)).unwrap_or_else(|| {
                    let constant = || {
                        ExprKind::Path(ExprPath {
                            name: name.into(),
                            qualifier: None,
                            prefix: String::new(),
                            is_function: false,
                        })
                    };
                    let kind = self.local(name).unwrap_or_else(constant);
                    let start = span_of(&args[0]).start;
                    names.push(Some(name.into()));
                    values.push(self.node(start..start, kind));
                    values.len() - 1
                })
            }
        })?;
        if macro_name.ends_with("ln") {
            pieces.push(FormatPiece::Text("\n".into()));
        }
        Some(Format { pieces, args: values })
    }
}
