//! Replaces the `Input` scanner, which this tool puts in a new problem's `main.rs`, by a stub. C++ can read words with
//! `cin >>` instead.
//!
//! The stub's fields are private. If other code uses those fields or constructs a second scanner, the instrumented
//! program fails to compile, and the scanner is then translated as it is written.

use quote::ToTokens;

use super::{Desugarer, STUB, span_of};

pub const SCANNER: &str = include_str!("scanner.rs.txt");
const LITERAL: &str = "Input { source, line: String::new(), used: 0 }";

#[derive(Clone, Copy, PartialEq)]
pub enum Scanner {
    Modelled,
    AsWritten,
}

fn is_same(a: &impl ToTokens, b: &impl ToTokens) -> bool {
    a.to_token_stream().to_string() == b.to_token_stream().to_string()
}

/// The top-level parts of a file that may belong to the `Input` scanner.
#[derive(Default)]
struct ScannerItems<'f> {
    record: Option<&'f syn::ItemStruct>,
    methods: Vec<&'f syn::ImplItemFn>,
    /// The initialisers of the `let` statements directly in `main`. The scanner must be constructed in one of these,
    /// since each runs at most once and the stub can stand for only one scanner.
    main_initialisers: Vec<&'f syn::Expr>,
}

impl<'f> ScannerItems<'f> {
    fn of(file: &'f syn::File) -> Self {
        let mut parts = Self::default();
        for item in &file.items {
            match item {
                syn::Item::Struct(record) if record.ident == "Input" => parts.record = Some(record),
                syn::Item::Impl(it)
                    if it.trait_.is_none() && it.self_ty.to_token_stream().to_string() == "Input < R >" =>
                {
                    for member in &it.items {
                        if let syn::ImplItem::Fn(method) = member {
                            parts.methods.push(method);
                        }
                    }
                }
                syn::Item::Fn(function) if function.sig.ident == "main" => {
                    for statement in &function.block.stmts {
                        if let syn::Stmt::Local(syn::Local { init: Some(init), .. }) = statement {
                            parts.main_initialisers.push(&init.expr);
                        }
                    }
                }
                _ => {}
            }
        }
        parts
    }
}

impl Desugarer<'_> {
    pub(super) fn scanner(&mut self, file: &syn::File) {
        let original = syn::parse_file(SCANNER).expect("the scanner parses");
        let (ours, theirs) = (ScannerItems::of(&original), ScannerItems::of(file));
        let literal: syn::Expr = syn::parse_str(LITERAL).expect("the literal parses");
        let is_ours = |method: &&syn::ImplItemFn| {
            ours.methods.iter().any(|own| is_same(&own.sig, &method.sig) && is_same(&own.block, &method.block))
        };
        let unchanged: Vec<&syn::ImplItemFn> = theirs.methods.iter().copied().filter(is_ours).collect();
        let (Some(own), Some(record)) = (ours.record, theirs.record) else { return };
        let Some(construction) = theirs.main_initialisers.iter().find(|value| is_same(value, &literal)) else { return };
        if !is_same(&own.fields, &record.fields) || !unchanged.iter().any(|it| it.sig.ident == "read") {
            return;
        }
        self.edits.replace(span_of(record), format!("type Input<R> = {STUB}::Scanner<R>;"));
        self.edits.replace(span_of(construction), format!("{STUB}::scanner(source)"));
        for method in unchanged {
            self.edits.replace(span_of(method), "");
        }
    }
}
