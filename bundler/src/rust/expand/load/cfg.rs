//! Decides `cfg` conditions for one crate, and leaves those that belong to the judge's compiler.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use super::rulings::{Ruling, Subject};
use crate::rust::compiler::target::{Targets, describes_target};
use crate::rust::context::Origin;
use crate::rust::syntax::attribute::{self, Attribute};
use crate::rust::syntax::attributed;
use crate::rust::syntax::grammar::split_commas;
use crate::rust::syntax::item::Item;
use crate::rust::syntax::lex::code;
use crate::rust::syntax::predicate::{self, Flag, Truth};
use crate::rust::syntax::token::{Gap, Kind, Token, TokenSlice};

#[derive(Default)]
pub struct Flags {
    /// Features, and what the build script set.
    pub set: BTreeSet<Flag>,
    /// What the user's rustflags set and the judge's do not. These count as unset.
    pub local: BTreeSet<Flag>,
    /// Where the crate first asks about each of those.
    pub local_uses: RefCell<BTreeMap<Flag, Origin>>,
    /// A judge may set a flag such as `online_judge`, which only the user's own code would ask about.
    pub leave_unknown: bool,
    /// Without these, the conditions on the target are left to the judge.
    pub targets: Option<Rc<Targets>>,
    /// With them, what became of each such condition.
    pub rulings: RefCell<Vec<Ruling>>,
    /// These decide such a condition for good, and leave no ruling.
    pub final_targets: Option<Rc<Targets>>,
}

/// What configuring found out, for code whose tokens were written somewhere else.
#[derive(Default)]
pub struct Decisions {
    pub options: Vec<Decided>,
    pub removed: Vec<Vec<Token>>,
    /// Those whose subject is still to be found.
    rulings: Vec<Ruling>,
}

/// A `name` or a `name = "value"`.
pub struct Decided {
    pub tokens: Vec<Token>,
    /// Its value, unless the judge's compiler is sure to find the same.
    pub to_write: Option<bool>,
}

impl Flags {
    /// For the condition of a `cfg!` or a `cfg_select!`, which stays where it is.
    pub fn evaluate(&self, predicate: &[Token], decisions: &mut Decisions) -> Truth {
        let truth = self.reduce(predicate, decisions);
        self.record_rulings(decisions, || Subject::Kept(predicate.to_vec()));
        truth
    }

    fn reduce(&self, predicate: &[Token], decisions: &mut Decisions) -> Truth {
        let truth = predicate::reduce(predicate, &mut |flag, tokens| {
            let is_set = self.has(flag, tokens[0].at)?;
            // The judge sets no feature.
            decisions.options.push(Decided { tokens: tokens.to_vec(), to_write: is_set.then_some(true) });
            Some(is_set)
        });
        let (Truth::Open(open), Some(targets)) = (&truth, &self.targets) else { return truth };
        let mut options = Vec::new();
        let truth = predicate::reduce(open, &mut |flag, tokens| {
            let is_set = targets.agree_on(&flag)?;
            decisions.options.push(Decided { tokens: tokens.to_vec(), to_write: Some(is_set) });
            options.push((flag, is_set));
            Some(is_set)
        });
        let left_open = if let Truth::Open(open) = &truth { open.first().map(|first| first.at) } else { None };
        decisions.rulings.push(Ruling { options, left_open, subject: Subject::Kept(Vec::new()) });
        truth
    }

    fn has(&self, flag: Flag, asked_at: Origin) -> Option<bool> {
        if self.set.contains(&flag) {
            return Some(true);
        }
        let name = flag.0.as_str();
        let is_ours = matches!(name, "feature" | "test" | "doc" | "doctest" | "docsrs" | "miri" | "clippy" | "rustfmt");
        let is_judges = describes_target(name) || (self.leave_unknown && !is_ours);
        let truth = if is_judges { self.final_targets.as_ref().and_then(|it| it.agree_on(&flag)) } else { Some(false) };
        if self.local.contains(&flag) {
            self.local_uses.borrow_mut().entry(flag).or_insert(asked_at);
        }
        truth
    }

    fn record_rulings(&self, decisions: &mut Decisions, subject: impl Fn() -> Subject) {
        let rulings = decisions.rulings.drain(..).map(|ruling| Ruling { subject: subject(), ..ruling });
        self.rulings.borrow_mut().extend(rulings);
    }

    /// Removes what is switched off, at every depth but inside macros.
    pub fn configure(&self, tokens: &[Token], decisions: &mut Decisions) -> Vec<Token> {
        self.configure_list(tokens, None, decisions)
    }

    /// `around` is where the brackets of the list open.
    fn configure_list(&self, tokens: &[Token], around: Option<Origin>, decisions: &mut Decisions) -> Vec<Token> {
        let mut kept = Vec::with_capacity(tokens.len());
        let (mut index, mut commented) = (0, Vec::new());
        while let Some(token) = tokens.get(index) {
            let Some(first) = Attribute::parse(&tokens[index..]) else {
                kept.push(if tokens.holds_code(index) {
                    self.configure_group(token, decisions)
                } else {
                    token.clone()
                });
                index += 1;
                continue;
            };
            let (mut attributes, mut enabled, start) = (Vec::new(), true, index);
            for attribute in attribute::each(&tokens[start..]).take_while(|next| next.is_inner() == first.is_inner()) {
                index += attribute.0.len();
                enabled = enabled && self.decide(attribute, &mut attributes, decisions);
            }
            self.record_rulings(decisions, || {
                let rest = &tokens[index..];
                let code =
                    rest[..attributed::length(rest).filter(|_| !first.is_inner()).unwrap_or(rest.len())].to_vec();
                if enabled { Subject::Kept(code) } else { Subject::Removed { code, around } }
            });
            if enabled {
                if token.comments.is_some() {
                    commented.push((kept.len(), token));
                }
                kept.extend(attributes);
            } else if let Some(length) = attributed::length(&tokens[index..]).filter(|_| !first.is_inner()) {
                index += length;
                decisions.removed.push(tokens[start..index].to_vec());
            } else {
                // It is an inner attribute, or the end of its code is not known. The compiler does the removing.
                kept.extend(first.with_content(code("cfg(any())", token.at)));
                if first.is_inner() {
                    break;
                }
            }
        }
        // The comment above an attribute that has gone.
        for (place, hash) in commented {
            if let Some(heir) = kept.get_mut(place) {
                heir.take_over_lead(hash);
            }
        }
        kept
    }

    fn configure_group(&self, group: &Token, decisions: &mut Decisions) -> Token {
        let mut inner = self.configure_list(group.inner(), Some(group.at), decisions);
        // `(#[cfg(any())] a, b)` is still a tuple.
        let had_comma =
            group.text == "(" && inner.len() < group.inner().len() && group.inner().iter().any(|t| t.text == ",");
        if had_comma && !inner.is_empty() && !inner.iter().any(|token| token.text == ",") {
            inner.push(Token::comma(group.at));
        }
        group.with_inner(inner)
    }

    /// Adds what is left of `attribute` to `kept`, and says whether the code under it may still exist.
    fn decide(&self, attribute: Attribute<'_>, kept: &mut Vec<Token>, decisions: &mut Decisions) -> bool {
        let with_arguments = |arguments| match attribute.content() {
            [name, parentheses] => attribute.with_content(vec![name.clone(), parentheses.with_inner(arguments)]),
            _ => attribute.0.to_vec(),
        };
        match attribute.name() {
            "test" | "bench" if attribute.content().len() == 1 => return false,
            "cfg" => match self.reduce(attribute.arguments(), decisions) {
                Truth::Known(truth) => return truth,
                Truth::Open(predicate) => kept.extend(with_arguments(predicate)),
            },
            "cfg_attr" => {
                let mut contents = split_commas(attribute.arguments()).skip(1);
                match self.reduce(attribute.arguments(), decisions) {
                    Truth::Known(false) => {}
                    Truth::Known(true) => {
                        return contents.all(|content| {
                            self.decide(Attribute(&attribute.with_content(content.to_vec())), kept, decisions)
                        });
                    }
                    Truth::Open(predicate) => {
                        let mut inner = Vec::new();
                        for content in contents {
                            if !self.decide(Attribute(&attribute.with_content(content.to_vec())), &mut inner, decisions)
                            {
                                inner.extend(attribute.with_content(code("cfg(any())", attribute.0[0].at)));
                            }
                        }
                        for nested in attribute::each(&inner) {
                            let arguments =
                                [&predicate[..], nested.brackets().inner()].join(&Token::comma(attribute.0[0].at));
                            kept.extend(with_arguments(arguments));
                        }
                    }
                }
            }
            _ => kept.extend_from_slice(attribute.0),
        }
        true
    }
}

/// An item with an open `cfg_attr`, as two items: one with the attributes and one without, each under its `cfg`.
pub fn both_ways(item: Item<'_>, cfg_attr: Attribute<'_>) -> Vec<Token> {
    let mut parts = split_commas(cfg_attr.arguments());
    let predicate = parts.next().unwrap_or_default().to_vec();
    let at = cfg_attr.0[0].at;
    let call = |name, inner| vec![Token::new(Kind::Ident, name, at), Token::group("(", inner, at).with_gap(Gap::None)];
    let applied: Vec<Token> = parts.flat_map(|content| cfg_attr.with_content(content.to_vec())).collect();
    let mut both = Vec::new();
    for (condition, added) in [(predicate.clone(), &applied[..]), (call("not", predicate), &[])] {
        both.extend(cfg_attr.with_content(call("cfg", condition)));
        for attribute in item.attributes() {
            both.extend_from_slice(if std::ptr::eq(attribute.0, cfg_attr.0) { added } else { attribute.0 });
        }
        both.extend_from_slice(&item.tokens[item.start..]);
    }
    both.renumbered()
}
