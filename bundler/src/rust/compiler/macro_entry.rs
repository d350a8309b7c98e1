//! Reads the entry points of a procedural-macro crate from its source.

use crate::rust::context::Name;
use crate::rust::syntax::grammar::split_commas;
use crate::rust::syntax::item::Item;
use crate::rust::syntax::token::Token;
use crate::rust::syntax::write::on_one_line;

/// One macro that a procedural-macro crate exports.
pub struct MacroEntry {
    pub name: Name,
    /// The helper attributes that a derive macro declares, as in `attributes(serde)`.
    pub helpers: Vec<Name>,
    /// The `#[cfg]` attributes on the macro's function, as source text.
    pub(super) conditions: String,
    /// The source text of a call to the macro's function, for the generated code that dispatches on a macro's name.
    pub(super) call: String,
}

impl MacroEntry {
    /// Returns the macro that an item defines, if it is a function with one of the `proc_macro` attributes.
    pub(super) fn parse(item: Item<'_>) -> Option<Self> {
        let (function, marker) =
            (item.name()?, item.attributes().find(|attribute| attribute.name().starts_with("proc_macro"))?);
        let helpers =
            split_commas(marker.arguments()).nth(1).and_then(|list| list.get(1)).map_or(&[][..], Token::inner);
        let conditions =
            item.attributes().filter(|attribute| attribute.name() == "cfg").map(|attribute| on_one_line(attribute.0));
        Some(Self {
            name: marker.arguments().first().unwrap_or(function).name(),
            helpers: helpers.iter().map(Token::name).collect(),
            conditions: conditions.collect(),
            call: format!(
                "crate::{}({}input)",
                function.text,
                if marker.name() == "proc_macro_attribute" { "arguments, " } else { "" }
            ),
        })
    }
}
