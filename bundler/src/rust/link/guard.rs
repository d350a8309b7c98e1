//! Adds a `compile_error!` guard to a bundle whose `cfg`s were evaluated in advance, so that it fails to compile on a
//! machine where one of them has another value.

use std::collections::BTreeMap;

use super::CrateLinker;
use super::assemble::CratePart;
use crate::rust::compiler::target::{Targets, describes_target};
use crate::rust::context::{CrateId, TokenOrigin};
use crate::rust::expand::load::rulings::{Remains, Ruling};
use crate::rust::syntax::lex::code;
use crate::rust::syntax::predicate::Flag;
use crate::rust::syntax::token::{Token, TokenSlice};
use crate::text::WordSet;
use crate::text::wording::listed;

/// Constants and types of the standard library that differ between systems.
static OF_THE_SYSTEM: WordSet = WordSet::new(
    "ARCH DLL_EXTENSION DLL_PREFIX DLL_SUFFIX EXE_EXTENSION EXE_SUFFIX FAMILY MAIN_SEPARATOR MAIN_SEPARATOR_STR \
    OS c_char c_long c_ulong",
);

/// The `cfg` options of the target that affect the code in a bundle.
#[derive(Default)]
pub struct TargetConditions {
    decided: BTreeMap<Flag, bool>,
    /// The first place in each crate where the code still depends on something that only the judge's compiler can
    /// decide.
    pub left_open: BTreeMap<CrateId, TokenOrigin>,
}

impl CrateLinker<'_> {
    pub(super) fn target_conditions(&self, parts: &[CratePart], targets: &Targets) -> TargetConditions {
        let (mut remains, mut conditions) = (Remains::default(), TargetConditions::default());
        // The pointer width can decide which functions are compiled without any `cfg`, as in `if usize::BITS == 32`.
        let mut asked = vec!["target_pointer_width"];
        for part in parts {
            remains.add(&part.tokens);
            let mut open = first_use(&part.tokens, |name| name == "option_env");
            match first_use(&part.tokens, |name| OF_THE_SYSTEM.has(name)) {
                Some(_) if targets.have_same_triple() => asked.extend(["target_os", "target_arch"]),
                at => open = at.or(open),
            }
            conditions.left_open.extend(open.map(|at| (part.krate, at)));
        }
        for part in parts {
            for ruling in self.sources.get(part.krate).flags.rulings.borrow().iter() {
                if conditions.would_gain_from(ruling, part.krate) && remains.depend_on(ruling) {
                    conditions.add(ruling, part.krate);
                }
            }
        }
        if self.live.has_hollow_functions() {
            conditions.decided.extend(asked.into_iter().filter_map(|name| Some((targets.shared(name)?.clone(), true))));
        }
        conditions
    }
}

impl TargetConditions {
    fn would_gain_from(&self, ruling: &Ruling, krate: CrateId) -> bool {
        let opens_crate = ruling.left_open.is_some() && !self.left_open.contains_key(&krate);
        opens_crate || ruling.options.iter().any(|(flag, _)| !self.decided.contains_key(flag))
    }

    fn add(&mut self, ruling: &Ruling, krate: CrateId) {
        self.decided.extend(ruling.options.iter().cloned());
        if let Some(at) = ruling.left_open {
            self.left_open.entry(krate).or_insert(at);
        }
    }

    /// Returns the `#[cfg(..)] compile_error!(..)` item that rejects any other target, or nothing if no option needs
    /// it.
    pub fn guard(&self, targets: &Targets, at: TokenOrigin) -> Vec<Token> {
        let Some(condition) = mismatch_predicate(&self.decided) else { return Vec::new() };
        let by_hand = self.decided.keys().filter(|(name, _)| !describes_target(name));
        let flags: String = by_hand.map(|(name, _)| format!(" --cfg {name}")).collect();
        let message = proc_macro2::Literal::string(&format!("bundled for {}{flags}", targets.judge.triple));
        code(&format!("#[cfg({condition})]\ncompile_error!({message});"), at)
    }
}

fn first_use(tokens: &[Token], is_wanted: impl Fn(&str) -> bool) -> Option<TokenOrigin> {
    let mut first = None;
    tokens.walk(&mut |token| first = first.or(is_wanted(token.text).then_some(token.at)));
    first
}

/// Returns a `cfg` predicate that holds if any of `options` has another value than the one recorded.
fn mismatch_predicate(options: &BTreeMap<Flag, bool>) -> Option<String> {
    let is_implied = |name: &str| {
        let has_one_value = !matches!(name, "target_feature" | "target_family" | "target_has_atomic");
        has_one_value && options.iter().any(|((other, _), &holds)| holds && other == name)
    };
    let mut mismatches = Vec::new();
    for ((name, value), &holds) in options {
        let option = value.as_ref().map_or(name.clone(), |value| format!("{name} = {value:?}"));
        // Code that was selected for a build without debug assertions or a target feature is also right in a build with
        // them.
        let is_optional = matches!(name.as_str(), "debug_assertions" | "target_feature");
        if holds {
            mismatches.push(format!("not({option})"));
        } else if !is_optional && !is_implied(name) {
            mismatches.push(option);
        }
    }
    if mismatches.len() > 1 { Some(format!("any({})", listed(mismatches))) } else { mismatches.pop() }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::rust::syntax::predicate::parse_flag;

    fn guard_for(options: &[(&str, bool)]) -> Option<String> {
        mismatch_predicate(&options.iter().map(|&(flag, holds)| (parse_flag(flag), holds)).collect())
    }

    #[test]
    fn one_value_of_a_key_rules_out_the_others() {
        let guard = guard_for(&[("target_os=linux", true), ("target_os=macos", false), ("windows", false)]);
        assert_eq!(guard.unwrap(), "any(not(target_os = \"linux\"), windows)");
    }

    #[test]
    fn a_better_processor_or_a_debug_build_is_not_refused() {
        assert_eq!(guard_for(&[("target_feature=avx2", false), ("debug_assertions", false)]), None);
    }
}
