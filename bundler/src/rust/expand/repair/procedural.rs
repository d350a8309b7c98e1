//! Replaces each use of a procedural macro by its output.

use std::collections::BTreeMap;

use rustc_hash::FxHashSet;

use super::hygiene::{self, Variables};
use super::transfer::{MacroInput, MacroOutput};
use super::write_out::{WriteOut, variables_around};
use super::{Repairs, splice};
use crate::diagnostic::{Result, fault};
use crate::rust::compiler::graph::CrateSupply;
use crate::rust::compiler::procedural::Request;
use crate::rust::context::{CrateId, Name};
use crate::rust::expand::load::Sources;
use crate::rust::expand::load::cfg::both_ways;
use crate::rust::expand::resolve::{Found, Namespace, NodeId, NodeKind, ResolvedProgram, Target};
use crate::rust::syntax::attribute::Attribute;
use crate::rust::syntax::grammar::split_commas;
use crate::rust::syntax::item::Item;
use crate::rust::syntax::token::{Token, TokenSlice};
use crate::rust::syntax::use_tree::SimplePath;
use crate::rust::syntax::write::on_one_line;

/// A procedural macro, identified by its crate and its name.
type Macro = (CrateId, Name);

/// The procedural macros to run next on one item or call, with their input.
struct MacroJob {
    node: NodeId,
    /// The macros to run on the input. There are several only for a list of derives.
    macros: Vec<Macro>,
    arguments: Vec<Token>,
    input: Vec<Token>,
    /// The tokens to put before the macros' output: for derives the item itself, and for an attribute macro the derives
    /// written above it.
    kept: Vec<Token>,
}

enum MacroStep {
    Run(MacroJob),
    /// The item's macro is in a `#[cfg_attr(p, ..)]` that only the judge's compiler can decide. Holds two copies that
    /// replace the item: one with the macro under `#[cfg(p)]`, and one without it under `#[cfg(not(p))]`.
    Split(Vec<Token>),
}

pub fn expand(program: &ResolvedProgram<'_>, sources: &mut Sources<'_>, repairs: &mut Repairs) -> Result<()> {
    if !program.graph.crates.iter().any(|krate| krate.supply == CrateSupply::Expanded) {
        return Ok(());
    }
    let (mut jobs, mut busy) = (Vec::new(), FxHashSet::default());
    let mut write_out = WriteOut::new(program);
    for (id, node) in program.nodes.iter() {
        let Some(step) = (MacroUseSite { program, sources, id, item: node.item() }).next_step()? else { continue };
        // A procedural macro gets its item with any inner macro uses unexpanded, so those wait for a later round.
        if program.ancestry(id).any(|outer| busy.contains(&outer)) {
            continue;
        }
        busy.insert(id);
        match step {
            _ if program.written_call(id).is_some() => write_out.require(id, "uses a procedural macro", repairs)?,
            MacroStep::Split(items) => {
                repairs.of(node.krate).replace(node.item().tokens[0].id, node.item().last().id, items)
            }
            MacroStep::Run(job) => jobs.push(job),
        }
    }
    for (job, outputs) in jobs.iter().zip(run(program, sources, &jobs)?) {
        let node = &program.nodes[job.node];
        let mut tokens = job.kept.clone();
        for (&(author, name), output) in job.macros.iter().zip(outputs) {
            refuse_unfaithful(program, job.node, name, &output)?;
            if !output.own.is_empty() {
                sources.get_mut(node.krate).co_authors.insert(author);
            }
            tokens.extend(output.tokens);
        }
        splice::replace_with_expansion(node, tokens.renumbered(), repairs);
    }
    Ok(())
}

fn procedural(program: &ResolvedProgram<'_>, found: &Found) -> Option<Macro> {
    found.targets.iter().find_map(|target| match *target {
        Target::Outside(Some(krate), name) if program.graph.crates[krate].supply == CrateSupply::Expanded => {
            Some((krate, name))
        }
        _ => None,
    })
}

/// An item or a macro call that is being examined for uses of procedural macros.
struct MacroUseSite<'a> {
    program: &'a ResolvedProgram<'a>,
    sources: &'a Sources<'a>,
    id: NodeId,
    item: Item<'a>,
}

impl MacroUseSite<'_> {
    fn next_step(&self) -> Result<Option<MacroStep>> {
        let node = &self.program.nodes[self.id];
        if matches!(node.what, NodeKind::Import(_) | NodeKind::Export(_)) {
            return Ok(None);
        }
        for attribute in self.item.attributes() {
            if attribute.name() == "cfg_attr" && self.hides_macro(attribute) {
                return Ok(Some(MacroStep::Split(both_ways(self.item, attribute))));
            }
            match self.macros_of(attribute) {
                macros if macros.is_empty() => {}
                _ if attribute.name() == "derive" => return Ok(Some(MacroStep::Run(self.derives()?))),
                macros => return Ok(Some(MacroStep::Run(self.attribute(attribute, macros)))),
            }
        }
        let Some(call) = node.call() else { return Ok(None) };
        Ok(procedural(self.program, &call.callee).map(|called| {
            let input = call.input.inner().to_vec();
            MacroStep::Run(MacroJob {
                node: self.id,
                macros: vec![called],
                arguments: Vec::new(),
                input,
                kept: Vec::new(),
            })
        }))
    }

    fn named(&self, path: &[Token]) -> Option<Macro> {
        let scope = self.program.nodes[self.id].scope;
        procedural(self.program, &self.program.resolve_path(scope, &SimplePath::of(path), Namespace::Macro))
    }

    fn macros_of(&self, attribute: Attribute<'_>) -> Vec<Macro> {
        match attribute.name() {
            "derive" => split_commas(attribute.arguments()).filter_map(|path| self.named(path)).collect(),
            _ if attribute.is_built_in() => Vec::new(),
            _ => self.named(attribute.path()).into_iter().collect(),
        }
    }

    fn hides_macro(&self, cfg_attr: Attribute<'_>) -> bool {
        let mut contents = split_commas(cfg_attr.arguments()).skip(1);
        contents.any(|content| !self.macros_of(Attribute(&cfg_attr.with_content(content.to_vec()))).is_empty())
    }

    /// Returns the item's tokens with each attribute mapped through `change`. `cfg` attributes are left out, because
    /// `replace_with_expansion` puts them back on the output.
    fn rebuilt(&self, mut change: impl FnMut(Attribute<'_>) -> Vec<Token>) -> Vec<Token> {
        let mut tokens = Vec::new();
        for attribute in self.item.attributes().filter(|attribute| attribute.name() != "cfg") {
            tokens.extend(change(attribute));
        }
        tokens.extend_from_slice(&self.item.tokens[self.item.start..]);
        tokens
    }

    fn attribute(&self, attribute: Attribute<'_>, macros: Vec<Macro>) -> MacroJob {
        let (mut kept, mut is_before) = (Vec::new(), true);
        let input = self.rebuilt(|other| {
            if std::ptr::eq(other.0, attribute.0) {
                is_before = false;
                Vec::new()
            } else if is_before && other.name() == "derive" {
                kept.extend_from_slice(other.0);
                Vec::new()
            } else {
                other.0.to_vec()
            }
        });
        MacroJob { node: self.id, macros, arguments: attribute.arguments().to_vec(), input, kept }
    }

    fn derives(&self) -> Result<MacroJob> {
        let derives = self.item.attributes().filter(|attribute| attribute.name() == "derive");
        let macros: Vec<Macro> = derives.flat_map(|attribute| self.macros_of(attribute)).collect();
        if has_open_condition(&self.item.tokens[self.item.start..]) {
            let name = macros[0].1;
            return Err(fault!("cannot expand `{name}` here: which fields there are depends on the judge's compiler")
                .at(self.program.written_at(self.id).place())
                .help("move the `cfg` to the whole item"));
        }
        let mut helpers = Vec::new();
        for &(krate, name) in &macros {
            for entry in self.sources.builds.macro_entries(krate)?.iter().filter(|entry| entry.name == name) {
                helpers.extend(&entry.helpers);
            }
        }
        let kept = without_attributes(&self.rebuilt(|attribute| self.without_our_derives(attribute)), &helpers);
        let input = self.rebuilt(|other| if other.name() == "derive" { Vec::new() } else { other.0.to_vec() });
        Ok(MacroJob { node: self.id, macros, arguments: Vec::new(), input, kept })
    }

    fn without_our_derives(&self, attribute: Attribute<'_>) -> Vec<Token> {
        let ("derive", [keyword, list]) = (attribute.name(), attribute.content()) else { return attribute.0.to_vec() };
        let left: Vec<&[Token]> = split_commas(list.inner()).filter(|path| self.named(path).is_none()).collect();
        if left.is_empty() {
            return Vec::new();
        }
        attribute.with_content(vec![keyword.clone(), list.with_inner(left.join(&Token::comma(list.at)))])
    }
}

fn has_open_condition(tokens: &[Token]) -> bool {
    let is_condition = |pair: &[Token]| pair[0].text == "#" && pair[1].inner().text(0) == "cfg";
    tokens.windows(2).any(is_condition) || tokens.iter().any(|token| has_open_condition(token.inner()))
}

fn without_attributes(mut tokens: &[Token], names: &[Name]) -> Vec<Token> {
    let mut kept = Vec::new();
    while let Some(token) = tokens.first() {
        if let Some(attribute) = Attribute::parse(tokens).filter(|attribute| names.contains(&attribute.name())) {
            tokens = &tokens[attribute.0.len()..];
            continue;
        }
        kept.push(token.map_inner(|inner| without_attributes(inner, names)));
        tokens = &tokens[1..];
    }
    kept
}

/// Runs the jobs' procedural macros, and returns the outputs of each job. rustc is started once for each pair of a
/// macro crate and a crate that calls it.
fn run(program: &ResolvedProgram<'_>, sources: &Sources<'_>, jobs: &[MacroJob]) -> Result<Vec<Vec<MacroOutput>>> {
    let inputs =
        jobs.iter().map(|job| MacroInput::new(&job.input, program.nodes[job.node].at())).collect::<Result<Vec<_>>>()?;
    let mut batches: BTreeMap<(CrateId, CrateId), Vec<(usize, usize)>> = BTreeMap::new();
    for (index, job) in jobs.iter().enumerate() {
        for (slot, (krate, _)) in job.macros.iter().enumerate() {
            batches.entry((*krate, job.node.krate)).or_default().push((index, slot));
        }
    }
    let mut outputs: Vec<BTreeMap<usize, MacroOutput>> = jobs.iter().map(|_| BTreeMap::new()).collect();
    for ((macros, caller), batch) in batches {
        let at = |position: usize| program.nodes[jobs[batch[position].0].node].item().tokens[0].at;
        let request = |&(index, slot): &(usize, usize)| Request {
            name: jobs[index].macros[slot].1,
            arguments: on_one_line(&jobs[index].arguments),
            input: inputs[index].text.clone(),
        };
        let texts = sources.builds.run_macros(macros, caller, &batch.iter().map(request).collect::<Vec<_>>())?;
        for (position, text) in texts.map_err(|(position, error)| error.at(at(position).place()))?.iter().enumerate() {
            let (index, slot) = batch[position];
            outputs[index].insert(slot, inputs[index].parse_output(text, at(position))?);
        }
    }
    Ok(outputs.into_iter().map(|slots| slots.into_values().collect()).collect())
}

fn refuse_unfaithful(
    program: &ResolvedProgram<'_>,
    id: NodeId,
    name: Name,
    MacroOutput { tokens, own }: &MacroOutput,
) -> Result<()> {
    let node = &program.nodes[id];
    let error_bang = tokens.iter().position(|token| token.text == "compile_error").map(|name| name + 1);
    if let Some(message) =
        error_bang.filter(|_| !node.is_conditional).and_then(|bang| tokens.get(bang + 1)?.inner().first())
    {
        return Err(fault!("{}", message.string_value().unwrap_or_default())
            .at(message.at.place())
            .note(format!("the macro `{name}` reports this")));
    }
    let around = if node.call().is_some() { variables_around(program, id) } else { Variables::default() };
    match hygiene::clash(tokens, &|token| own.contains(&token.id), &around) {
        Some(variable) => {
            Err(fault!("cannot bundle this use of `{name}`: only hygiene keeps its `{variable}` apart from yours")
                .at(node.item().tokens[0].at.place())
                .help(format!("rename your `{variable}`")))
        }
        None => Ok(()),
    }
}
