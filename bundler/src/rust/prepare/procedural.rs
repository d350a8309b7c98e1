//! Lists the macros of a procedural-macro crate.

use super::Builds;
use crate::diagnostic::Result;
use crate::files;
use crate::rust::graph::Supply;
use crate::rust::syntax::item::Item;
use crate::rust::syntax::lex::lex;
use crate::rust::syntax::token::{CrateId, Name, Origin, Token};

impl Builds<'_> {
    pub fn macro_names(&self, id: CrateId) -> Result<Vec<Name>> {
        let krate = &self.graph.crates[id];
        if krate.supply != Supply::Expanded {
            return Ok(Vec::new());
        }
        let tokens = lex(&files::read_text(krate.root_file())?, Origin::start_of(krate.root_file()), id)?;
        let items = (0..tokens.len()).filter_map(|start| Item::parse(&tokens[start..]));
        let names = items.filter_map(|item| match item.attributes().next()? {
            derive if derive.name() == "proc_macro_derive" => derive.arguments().first(),
            other => item.name().filter(|_| other.name().starts_with("proc_macro")),
        });
        Ok(names.map(Token::name).collect())
    }
}
