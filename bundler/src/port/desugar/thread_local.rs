//! Rewrites `thread_local!` as plain statics.

use syn::parse::{ParseStream, Result};
use syn::{Attribute, Token};

use super::{Desugarer, STUB, span_of};

impl Desugarer<'_> {
    /// Rewrites each thread-local as a static that holds the closure which computes its value. `end` is the offset
    /// after the macro call's semicolon.
    pub(super) fn thread_local(&mut self, call: &syn::Macro, end: usize) -> Result<()> {
        let statics = call.parse_body_with(|input: ParseStream<'_>| {
            let mut statics = String::new();
            while !input.is_empty() {
                input.call(Attribute::parse_outer)?;
                let visibility: syn::Visibility = input.parse()?;
                let (_, name): (Token![static], syn::Ident) = (input.parse()?, input.parse()?);
                let (_, ty): (Token![:], syn::Type) = (input.parse()?, input.parse()?);
                let (_, value): (Token![=], syn::Expr) = (input.parse()?, input.parse()?);
                input.parse::<Option<Token![;]>>()?;
                let value = match &value {
                    syn::Expr::Const(constant) => self.source_of(&constant.block),
                    _ => self.source_of(&value),
                };
                let (visibility, ty) = (quote::quote!(#visibility), self.source_of(&ty));
                statics += &format!(
                    "{visibility} static {name}: ::std::thread::LocalKey<{ty}> = {STUB}::local_key(|| {value});"
                );
            }
            Ok(statics)
        })?;
        self.edits.replace(span_of(call).start..end, statics);
        Ok(())
    }
}
