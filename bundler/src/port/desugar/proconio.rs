//! Rewrites the proconio crate's input macros and attributes as ordinary Rust.

use syn::parse::{ParseStream, Result};
use syn::visit::{self, Visit};
use syn::{Token, bracketed, parenthesized};

use super::{Desugarer, STUB, span_of};
use crate::port::syntax::{ByteSpan, visit_arguments};

pub const MACROS: [&str; 8] = [
    "input",
    "input_interactive",
    "input_once",
    "read_value",
    "read_value_interactive",
    "read_value_once",
    "fastout",
    "derive_readable",
];

const READABLE: &str = "::proconio::source::Readable";
/// The name of the variable that holds the source in `input! { from source, .. }`.
const SOURCE: &str = "__source";
const WRITER: &str = "__out";

fn standard_source() -> String {
    format!("&mut {STUB}::stdin_words::<::proconio::source::line::LineSource<{STUB}::Words>>()")
}

mod keyword {
    syn::custom_keyword!(from);
    syn::custom_keyword!(with);
}

impl Desugarer<'_> {
    /// Rewrites `input!` or `read_value!`. Each entry of an `input!` becomes a `let` in the same position, so that the
    /// comments between entries are kept.
    pub(super) fn input(&mut self, name: &str, call: &syn::Macro) -> Result<()> {
        let replacements = call.parse_body_with(|input: ParseStream<'_>| {
            let (opening, source) = self.source(input)?;
            if name.starts_with("read_value") {
                let value = self.value(input, &source)?;
                return Ok(vec![(span_of(call), format!("{{ {opening}{value} }}"))]);
            }
            let start = if input.is_empty() { span_of(call).end - 1 } else { input.span().byte_range().start };
            let mut replacements = vec![(span_of(call).start..start, opening)];
            while !input.is_empty() {
                replacements.push(self.entry(input, &source)?);
                replacements.extend(input.parse::<Option<Token![,]>>()?.map(|comma| (span_of(&comma), String::new())));
            }
            replacements.push((span_of(call).end - 1..span_of(call).end, String::new()));
            Ok(replacements)
        })?;
        for (span, text) in replacements {
            self.edits.replace(span, text);
        }
        Ok(())
    }

    /// Parses an optional `from source,` clause. Returns the statement that must come first, and the expression that
    /// borrows the source.
    fn source(&self, input: ParseStream<'_>) -> Result<(String, String)> {
        // In `input! { from: usize }`, `from` is a variable's name and not the keyword.
        if !input.peek(keyword::from) || (input.peek2(Token![:]) && !input.peek2(Token![::])) {
            return Ok((String::new(), standard_source()));
        }
        let (_, source, _) =
            (input.parse::<keyword::from>()?, input.parse::<syn::Expr>()?, input.parse::<Token![,]>()?);
        Ok((format!("let mut {SOURCE} = {};", self.source_of(&source)), format!("&mut {SOURCE}")))
    }

    fn entry(&self, input: ParseStream<'_>, source: &str) -> Result<(ByteSpan, String)> {
        let start = input.span().byte_range().start;
        input.parse::<Option<Token![mut]>>()?;
        let pattern_end = input.parse::<proc_macro2::TokenTree>()?.span().byte_range().end;
        input.parse::<Token![:]>()?;
        let mut kind = input.cursor();
        let value = self.value(input, source)?;
        let mut end = pattern_end;
        while let Some((token, rest)) = kind.token_tree().filter(|_| kind != input.cursor()) {
            (end, kind) = (token.span().byte_range().end, rest);
        }
        Ok((start..end, format!("let {} = {value};", &self.text[start..pattern_end])))
    }

    /// Parses a proconio value description, such as `[(usize, Chars); n]`, and returns an expression that reads such a
    /// value.
    fn value(&self, input: ParseStream<'_>, source: &str) -> Result<String> {
        let inside;
        if input.peek(keyword::with) && !input.peek2(Token![::]) {
            let (_, reader) = (input.parse::<keyword::with>()?, input.parse::<syn::Expr>()?);
            return Ok(format!("::proconio::source::RuntimeReadable::read({}, {source})", self.source_of(&reader)));
        }
        if input.peek(syn::token::Paren) {
            parenthesized!(inside in input);
            let mut parts = String::new();
            while !inside.is_empty() {
                parts += &(self.value(&inside, source)? + ",");
                inside.parse::<Option<Token![,]>>()?;
            }
            return Ok(format!("({parts})"));
        }
        if !input.peek(syn::token::Bracket) {
            return Ok(format!("<{} as {READABLE}>::read({source})", self.source_of(&input.parse::<syn::Type>()?)));
        }
        bracketed!(inside in input);
        let item = self.value(&inside, source)?;
        let length = match inside.parse::<Option<Token![;]>>()? {
            Some(_) => format!("({})", self.source_of(&inside.parse::<syn::Expr>()?)),
            None => format!("<usize as {READABLE}>::read({source})"),
        };
        Ok(format!("(0..{length}).map(|_| {item}).collect::<::std::vec::Vec<_>>()"))
    }

    /// Expands `#[fastout]`, which redirects the `print!` and `println!` calls in a function's body to a `BufWriter`.
    pub(super) fn buffer_output(&mut self, body: &syn::Block) {
        let mut prints = Prints(Vec::new());
        prints.visit_block(body);
        if prints.0.is_empty() {
            return;
        }
        let writer = "::std::io::BufWriter::new(::std::io::stdout())";
        self.edits.insert(span_of(body).start + 1, format!(" use ::std::io::Write as _; let mut {WRITER} = {writer};"));
        for call in prints.0 {
            let name = if call.path.is_ident("print") { "write" } else { "writeln" };
            let brackets = call.delimiter.span().join().byte_range();
            let comma = if call.tokens.is_empty() { "" } else { ", " };
            self.edits.replace(span_of(&call).start..brackets.start + 1, format!("::std::{name}!({WRITER}{comma}"));
            self.edits.replace(brackets.end - 1..brackets.end, ").unwrap()");
        }
    }

    /// Expands `#[derive_readable]`. Each field is declared with a marker type such as `Usize1`, which is replaced by
    /// the type that the marker reads.
    pub(super) fn derive_readable(&mut self, record: &syn::ItemStruct) {
        let mut values = String::new();
        for (field, member) in record.fields.iter().zip(record.fields.members()) {
            let readable = format!("<{} as {READABLE}>", self.source_of(&field.ty));
            values += &format!("{}: {readable}::read(source), ", quote::quote!(#member));
            self.edits.replace(span_of(&field.ty), format!("{readable}::Output"));
        }
        let name = &record.ident;
        let signature = "fn read<R: ::std::io::BufRead, S: ::proconio::source::Source<R>>(source: &mut S) -> Self";
        let body = format!("type Output = Self; {signature} {{ {name} {{ {values} }} }}");
        self.edits.insert(span_of(record).end, format!(" impl {READABLE} for {name} {{ {body} }}"));
    }
}

/// Collects the calls of `print!` and `println!` that are written without a path.
struct Prints(Vec<syn::Macro>);

impl Visit<'_> for Prints {
    fn visit_macro(&mut self, call: &syn::Macro) {
        if call.path.is_ident("print") || call.path.is_ident("println") {
            self.0.push(call.clone());
        }
        visit_arguments(call, |argument| self.visit_expr(argument));
        visit::visit_macro(self, call);
    }
}
