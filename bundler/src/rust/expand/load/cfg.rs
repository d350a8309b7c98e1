//! Evaluates one crate's `cfg` conditions, and leaves in place those that only the judge's compiler can decide.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use super::rulings::{ConditionalCode, Ruling};
use crate::rust::compiler::target::{Targets, describes_target};
use crate::rust::context::TokenOrigin;
use crate::rust::syntax::attribute::{self, Attribute};
use crate::rust::syntax::attributed;
use crate::rust::syntax::grammar::split_commas;
use crate::rust::syntax::item::Item;
use crate::rust::syntax::lex::code;
use crate::rust::syntax::predicate::{self, Flag, Truth};
use crate::rust::syntax::token::{Gap, Token, TokenKind, TokenSlice};

/// What is known of the `cfg` options of one crate.
#[derive(Default)]
pub struct CfgFlags {
    /// The options that are known to be set, such as the crate's features and those that its build script set.
    pub set: BTreeSet<Flag>,
    /// The options that the user's rustflags set and the judge's do not. They count as unset.
    pub local: BTreeSet<Flag>,
    /// The position where the crate first tests each option that only the user's rustflags set.
    pub local_uses: RefCell<BTreeMap<Flag, TokenOrigin>>,
    /// Whether options that are not known to be set are left for the judge's compiler, instead of counting as unset.
    /// This is for the user's own crates, which may test an option that a judge sets, such as `online_judge`.
    pub leave_unknown: bool,
    /// The local and the judge's compilation targets. If `None`, conditions such as `cfg(unix)` are left to the judge.
    pub targets: Option<Rc<Targets>>,
    /// A record of how each condition was evaluated against `targets`.
    pub rulings: RefCell<Vec<Ruling>>,
    /// Targets that decide conditions such as `cfg(unix)` in a bundle that no judge will compile. The judge's values
    /// cannot matter then, so no record is added to `rulings`.
    pub final_targets: Option<Rc<Targets>>,
}

/// The `cfg` options that were evaluated in some code, and the code that they removed. For a macro expansion, these are
/// later applied to the source text that its tokens came from.
#[derive(Default)]
pub struct Decisions {
    pub options: Vec<Decided>,
    pub removed: Vec<Vec<Token>>,
    /// The evaluated target conditions that have not yet been paired with the code under them.
    rulings: Vec<Ruling>,
}

/// One `cfg` option that was evaluated, with its tokens: `name` or `name = "value"`.
pub struct Decided {
    pub tokens: Vec<Token>,
    /// The value to write in the option's place, or `None` if the judge's compiler is sure to find the same value.
    pub to_write: Option<bool>,
}

impl CfgFlags {
    /// Evaluates the predicate of a `cfg!` or a `cfg_select!` as far as possible. No code is removed.
    pub fn evaluate(&self, predicate: &[Token], decisions: &mut Decisions) -> Truth {
        let truth = self.reduce(predicate, decisions);
        self.record_rulings(decisions, || ConditionalCode::Kept(predicate.to_vec()));
        truth
    }

    fn reduce(&self, predicate: &[Token], decisions: &mut Decisions) -> Truth {
        let truth = predicate::reduce(predicate, &mut |flag, tokens| {
            let is_set = self.has(flag, tokens[0].at)?;
            // An option that is unset here, such as a disabled Cargo feature, is unset at the judge too and can stay as
            // it is written. The judge knows nothing of one that is set, so that has to be written as a constant.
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
        decisions.rulings.push(Ruling { options, left_open, subject: ConditionalCode::Kept(Vec::new()) });
        truth
    }

    fn has(&self, flag: Flag, asked_at: TokenOrigin) -> Option<bool> {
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

    fn record_rulings(&self, decisions: &mut Decisions, subject: impl Fn() -> ConditionalCode) {
        let rulings = decisions.rulings.drain(..).map(|ruling| Ruling { subject: subject(), ..ruling });
        self.rulings.borrow_mut().extend(rulings);
    }

    /// Removes the code whose `cfg` is false, at every depth except inside macro calls and macro definitions.
    pub fn configure(&self, tokens: &[Token], decisions: &mut Decisions) -> Vec<Token> {
        self.configure_list(tokens, None, decisions)
    }

    /// Removes the code whose `cfg` is false from one token list. `around` is the position of the list's opening
    /// delimiter.
    fn configure_list(&self, tokens: &[Token], around: Option<TokenOrigin>, decisions: &mut Decisions) -> Vec<Token> {
        let mut kept = Vec::with_capacity(tokens.len());
        let (mut index, mut commented) = (0, Vec::new());
        while let Some(token) = tokens.get(index) {
            let Some(first) = Attribute::parse(&tokens[index..]) else {
                kept.push(if tokens.contains_code(index) {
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
                if enabled { ConditionalCode::Kept(code) } else { ConditionalCode::Removed { code, around } }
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
                // The disabled code cannot be cut here, because the attribute is an inner one or the code's end is
                // unknown. It gets the always false `cfg(any())`, so that the compiler removes it.
                kept.extend(first.with_content(code("cfg(any())", token.at)));
                if first.is_inner() {
                    break;
                }
            }
        }
        // A comment above an attribute that was removed moves to the token that now stands in its place.
        for (place, hash) in commented {
            if let Some(heir) = kept.get_mut(place) {
                heir.take_over_lead(hash);
            }
        }
        kept
    }

    fn configure_group(&self, group: &Token, decisions: &mut Decisions) -> Token {
        let mut inner = self.configure_list(group.inner(), Some(group.at), decisions);
        // `(#[cfg(any())] a, b)` is still a tuple once `a` is removed, so it has to become `(b,)`.
        let had_comma =
            group.text == "(" && inner.len() < group.inner().len() && group.inner().iter().any(|t| t.text == ",");
        if had_comma && !inner.is_empty() && !inner.iter().any(|token| token.text == ",") {
            inner.push(Token::comma(group.at));
        }
        group.with_inner(inner)
    }

    /// Evaluates any `cfg` or `cfg_attr` in `attribute`, and appends what remains to `kept`. Returns false if the code
    /// under the attribute is certainly compiled out.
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

/// Turns an item with an undecided `#[cfg_attr(p, a)]` into two items: one under `#[cfg(p)]` with the attribute `a`,
/// and one under `#[cfg(not(p))]` without it.
pub fn both_ways(item: Item<'_>, cfg_attr: Attribute<'_>) -> Vec<Token> {
    let mut parts = split_commas(cfg_attr.arguments());
    let predicate = parts.next().unwrap_or_default().to_vec();
    let at = cfg_attr.0[0].at;
    let call =
        |name, inner| vec![Token::new(TokenKind::Ident, name, at), Token::group("(", inner, at).with_gap(Gap::None)];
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
