//! Rewrites the itertools macros `iproduct!`, `izip!` and `chain!` as calls of iterator adaptors.

use syn::Token;
use syn::parse::Result;
use syn::punctuated::Punctuated;

use super::{Desugarer, span_of};
use crate::text::wording::listed;

pub const MACROS: [&str; 3] = ["iproduct", "izip", "chain"];

impl Desugarer<'_> {
    /// Rewrites one macro call by combining its iterators two at a time, and then flattening the nested pairs into one
    /// tuple.
    pub(super) fn iterators(&mut self, name: &str, call: &syn::Macro) -> Result<()> {
        let args = call.parse_body_with(Punctuated::<syn::Expr, Token![,]>::parse_terminated)?;
        // Versions of itertools disagree on the item type of `iproduct!(a)`, so a call with one argument is not
        // rewritten.
        let least = if name == "iproduct" { 2 } else { 1 };
        let Some(first) = args.first().filter(|_| args.len() >= least) else { return Ok(()) };
        let join = match name {
            "iproduct" => "::itertools::Itertools::cartesian_product",
            "izip" => "::std::iter::Iterator::zip",
            _ => "::std::iter::Iterator::chain",
        };
        let mut joined = format!("::std::iter::IntoIterator::into_iter({})", self.source_of(first));
        let mut nested = "first".to_owned();
        let mut names = vec![nested.clone()];
        for (index, arg) in args.iter().enumerate().skip(1) {
            joined = format!("{join}({joined}, {})", self.source_of(arg));
            names.push(format!("part{index}"));
            nested = format!("({nested}, part{index})");
        }
        if args.len() > 2 && name != "chain" {
            joined = format!("::std::iter::Iterator::map({joined}, |{nested}| ({}))", listed(names));
        }
        self.edits.replace(span_of(call), joined);
        Ok(())
    }
}
