//! Replaces each use of a procedural macro by its output.

use std::collections::BTreeMap;

use rustc_hash::FxHashSet;

use super::transfer::{Received, Sent};
use super::{Repairs, hygiene, inline};
use crate::diagnostic::{Result, fault};
use crate::rust::graph::Supply;
use crate::rust::load::Sources;
use crate::rust::load::cfg::both_ways;
use crate::rust::prepare::procedural::Request;
use crate::rust::print::on_one_line;
use crate::rust::resolve::{Found, Namespace, NodeId, Program, Target, What};
use crate::rust::syntax::attribute::Attribute;
use crate::rust::syntax::grammar::split_commas;
use crate::rust::syntax::token::{CrateId, Gap, Kind, Name, Token, TokenSlice};
use crate::rust::syntax::use_tree::Path;

/// A macro's crate and name.
type Macro = (CrateId, Name);

/// What one node needs next.
struct Job {
    node: NodeId,
    /// Several only for derives.
    macros: Vec<Macro>,
    arguments: Vec<Token>,
    input: Vec<Token>,
    /// What comes before the output: an item after its derives, or the derives before an attribute.
    kept: Vec<Token>,
}

enum Step {
    Run(Job),
    /// The macro is under an open `cfg_attr`, so the item becomes two.
    Split(Vec<Token>),
}

pub fn expand(program: &Program<'_>, sources: &Sources<'_>, repairs: &mut Repairs) -> Result<()> {
    if !program.graph.crates.iter().any(|krate| krate.supply == Supply::Expanded) {
        return Ok(());
    }
    let (mut jobs, mut busy) = (Vec::new(), FxHashSet::default());
    for (id, node) in program.nodes.iter().enumerate() {
        // A macro sees the uses inside its item unexpanded, so those wait for a later round.
        let Some(step) =
            next_step(program, sources, id)?.filter(|_| !program.ancestry(id).any(|outer| busy.contains(&outer)))
        else {
            continue;
        };
        busy.insert(id);
        match step {
            _ if program.written_call(id).is_some() => {
                inline::require(program, id, "uses a procedural macro", repairs)?
            }
            Step::Split(items) => {
                repairs.of(node.krate).replace(node.item().tokens[0].id, node.item().last().id, items)
            }
            Step::Run(job) => jobs.push(job),
        }
    }
    for (job, outputs) in jobs.iter().zip(run(program, sources, &jobs)?) {
        let node = &program.nodes[job.node];
        let mut tokens = job.kept.clone();
        for (&(_, name), output) in job.macros.iter().zip(outputs) {
            refuse_unfaithful(program, job.node, name, &output)?;
            tokens.extend(output.tokens);
        }
        inline::replace_with_expansion(node, tokens.renumbered(), repairs);
    }
    Ok(())
}

fn procedural(program: &Program<'_>, found: &Found) -> Option<Macro> {
    found.targets.iter().find_map(|target| match *target {
        Target::Outside(Some(krate), name) if program.graph.crates[krate].supply == Supply::Expanded => {
            Some((krate, name))
        }
        _ => None,
    })
}

fn next_step(program: &Program<'_>, sources: &Sources<'_>, id: NodeId) -> Result<Option<Step>> {
    let (node, item) = (&program.nodes[id], program.nodes[id].item());
    let job = |macros, arguments: &[Token], input, kept| {
        Ok(Some(Step::Run(Job { node: id, macros, arguments: arguments.to_vec(), input, kept })))
    };
    if matches!(node.what, What::Import(_) | What::Export(_)) {
        return Ok(None);
    }
    let named =
        |path: &[Token]| procedural(program, &program.resolve_path(node.scope, &Path::of(path), Namespace::Macro));
    let macros_of = |attribute: Attribute<'_>| -> Vec<Macro> {
        match attribute.name() {
            "derive" => split_commas(attribute.arguments()).filter_map(named).collect(),
            _ if attribute.is_built_in() => Vec::new(),
            _ => named(attribute.path()).into_iter().collect(),
        }
    };
    // The item, with its conditions taken off for `replace_with_expansion` to put back.
    let rebuilt = |change: &dyn Fn(Attribute<'_>) -> Vec<Token>| -> Vec<Token> {
        item.attributes()
            .filter(|attribute| attribute.name() != "cfg")
            .flat_map(change)
            .chain(item.tokens[item.start..].iter().cloned())
            .collect()
    };
    for attribute in item.attributes() {
        let is_hidden = |content: &[Token]| !macros_of(Attribute(&attribute.with_content(content.to_vec()))).is_empty();
        if attribute.name() == "cfg_attr" && split_commas(attribute.arguments()).skip(1).any(is_hidden) {
            return Ok(Some(Step::Split(both_ways(item, attribute))));
        }
        let macros = macros_of(attribute);
        if macros.is_empty() {
            continue;
        }
        if attribute.name() != "derive" {
            let is_earlier_derive =
                |other: Attribute<'_>| other.name() == "derive" && other.0.as_ptr() < attribute.0.as_ptr();
            let input = rebuilt(&|other| {
                if std::ptr::eq(other.0, attribute.0) || is_earlier_derive(other) {
                    Vec::new()
                } else {
                    other.0.to_vec()
                }
            });
            return job(
                macros,
                attribute.arguments(),
                input,
                item.attributes()
                    .filter(|other| is_earlier_derive(*other))
                    .flat_map(|other| other.0.to_vec())
                    .collect(),
            );
        }
        let macros: Vec<Macro> =
            item.attributes().filter(|other| other.name() == "derive").flat_map(macros_of).collect();
        let mut is_open = false;
        item.tokens[item.start..].walk_lists(&mut |list| {
            is_open |= list.windows(2).any(|pair| pair[0].text == "#" && pair[1].inner().text(0) == "cfg")
        });
        if is_open {
            return Err(fault!(
                "cannot expand `{}` here: which fields there are depends on the judge's compiler",
                macros[0].1
            )
            .at(program.written_at(id).place())
            .help("move the `cfg` to the whole item"));
        }
        let mut helpers = Vec::new();
        for &(krate, name) in &macros {
            helpers.extend(
                sources
                    .builds
                    .macro_entries(krate)?
                    .iter()
                    .filter(|entry| entry.name == name)
                    .flat_map(|entry| entry.helpers.clone()),
            );
        }
        let kept = rebuilt(&|other| match (other.name(), other.content()) {
            ("derive", [keyword, list]) => {
                let left: Vec<&[Token]> = split_commas(list.inner()).filter(|path| named(path).is_none()).collect();
                let comma = Token::new(Kind::Punct, ",", list.at).with_gap(Gap::None);
                if left.is_empty() {
                    Vec::new()
                } else {
                    other.with_content(vec![keyword.clone(), list.with_inner(left.join(&comma))])
                }
            }
            _ => other.0.to_vec(),
        });
        return job(
            macros,
            &[],
            rebuilt(&|other| if other.name() == "derive" { Vec::new() } else { other.0.to_vec() }),
            without_attributes(&kept, &helpers),
        );
    }
    match node.call().and_then(|call| Some((call, procedural(program, &call.callee)?))) {
        Some((call, called)) => job(vec![called], &[], call.input.inner().to_vec(), Vec::new()),
        None => Ok(None),
    }
}

fn without_attributes(mut tokens: &[Token], names: &[Name]) -> Vec<Token> {
    let mut kept = Vec::new();
    while let Some(token) = tokens.first() {
        let removed = Attribute::parse(tokens).filter(|attribute| names.contains(&attribute.name()));
        kept.extend(removed.is_none().then(|| {
            if token.has_inner() { token.with_inner(without_attributes(token.inner(), names)) } else { token.clone() }
        }));
        tokens = &tokens[removed.map_or(1, |attribute| attribute.0.len())..];
    }
    kept
}

/// The outputs of each job. The compiler runs once for each macro crate and each crate that calls it.
fn run(program: &Program<'_>, sources: &Sources<'_>, jobs: &[Job]) -> Result<Vec<Vec<Received>>> {
    let sent =
        jobs.iter().map(|job| Sent::new(&job.input, program.nodes[job.node].at())).collect::<Result<Vec<_>>>()?;
    let mut batches: BTreeMap<(CrateId, CrateId), Vec<(usize, usize)>> = BTreeMap::new();
    for (index, job) in jobs.iter().enumerate() {
        job.macros.iter().enumerate().for_each(|(slot, (krate, _))| {
            batches.entry((*krate, program.nodes[job.node].krate)).or_default().push((index, slot))
        });
    }
    let mut outputs: Vec<BTreeMap<usize, Received>> = jobs.iter().map(|_| BTreeMap::new()).collect();
    for ((macros, caller), batch) in batches {
        let at = |position: usize| program.nodes[jobs[batch[position].0].node].item().tokens[0].at;
        let request = |&(index, slot): &(usize, usize)| Request {
            name: jobs[index].macros[slot].1,
            arguments: on_one_line(&jobs[index].arguments),
            input: sent[index].text.clone(),
        };
        let texts = sources.builds.run_macros(macros, caller, &batch.iter().map(request).collect::<Vec<_>>())?;
        for (position, text) in texts.map_err(|(position, error)| error.at(at(position).place()))?.iter().enumerate() {
            let (index, slot) = batch[position];
            outputs[index].insert(slot, sent[index].receive(text, at(position), caller)?);
        }
    }
    Ok(outputs.into_iter().map(|slots| slots.into_values().collect()).collect())
}

fn refuse_unfaithful(program: &Program<'_>, id: NodeId, name: Name, Received { tokens, own }: &Received) -> Result<()> {
    let node = &program.nodes[id];
    let complaint = tokens.iter().position(|token| token.text == "compile_error").map(|name| name + 1);
    if let Some(message) =
        complaint.filter(|_| !node.is_conditional).and_then(|bang| tokens.get(bang + 1)?.inner().first())
    {
        return Err(fault!("{}", message.string_value().unwrap_or_default())
            .at(message.at.place())
            .note(format!("the macro `{name}` reports this")));
    }
    let around = if node.call().is_some() { inline::function_around(program, id) } else { &[] };
    match hygiene::clash(tokens, &|token| own.contains(&token.id), around) {
        Some(variable) => {
            Err(fault!("cannot bundle this use of `{name}`: only hygiene keeps its `{variable}` apart from yours")
                .at(node.item().tokens[0].at.place())
                .help(format!("rename your `{variable}`")))
        }
        None => Ok(()),
    }
}
