//! Makes a structured binding of a temporary whose parts are each given a name.

use super::census::Census;
use super::{Expr, Head, Holding, Role, Stmt, VarId, Vars};

pub(super) fn unpack(statements: &mut Vec<Stmt>, census: &Census, vars: &Vars) {
    let all_are = |parts: &[VarId], holding: Holding| parts.iter().all(|&part| vars[part].holding == holding);
    for index in (0..statements.len()).rev() {
        statements[index].for_each_list(&mut |list| unpack(list, census, vars));
        let (statement, rest) = statements[index..].split_first_mut().expect("the index is in range");
        match statement {
            Stmt::Declare(whole, Some(value)) => {
                let Some(parts) = takers(*whole, rest, census, vars) else { continue };
                let keyword = match vars[*whole].holding {
                    Holding::Alias if all_are(&parts, Holding::Alias) => "auto&",
                    Holding::Alias if !all_are(&parts, Holding::Small) => continue,
                    _ => "auto",
                };
                let count = parts.len();
                let unpacked = Stmt::Unpack(keyword, parts, value.clone());
                statements.splice(index..=index + count, [unpacked]);
            }
            Stmt::Loop(head, body) => {
                let Head::Each(whole, items) = &*head else { continue };
                let Some(parts) = takers(*whole, body, census, vars) else { continue };
                let is_changed_copy = |&part: &VarId| vars[part].is_mutable && vars[part].holding != Holding::Alias;
                let keyword = match all_are(&parts, Holding::Small) {
                    true => "auto",
                    false if parts.iter().any(is_changed_copy) => continue,
                    false => "auto&",
                };
                body.drain(..parts.len());
                *head = Head::EachUnpacked(keyword, parts, items.clone());
            }
            _ => {}
        }
    }
}

/// The variables that take the parts of `whole` in order, at the start of `statements`.
fn takers(whole: VarId, statements: &[Stmt], census: &Census, vars: &Vars) -> Option<Vec<VarId>> {
    let arity = vars[whole].arity;
    let taker = |(index, statement): (usize, &Stmt)| {
        let Stmt::Declare(var, Some(value)) = statement else { return None };
        let value = value.clone().loosened();
        // Before C++20, a lambda may not capture a structured binding.
        let is_captured = census.get(var).is_some_and(|mentions| mentions.is_captured);
        let is_converted = *statement != Stmt::Declare(*var, Some(value.clone())) && vars[*var].ty != "bool";
        let is_part = *value.unmoved() == Expr::from(whole).tuple_part(index, arity);
        (is_part && !is_captured && !is_converted).then_some(*var)
    };
    let has_no_other_reader = arity >= 2 && census.get(&whole)?.all == arity && vars[whole].role != Role::Named;
    statements.get(..arity).filter(|_| has_no_other_reader)?.iter().enumerate().map(taker).collect()
}
