//! Walks two programs from `main` in lockstep. When two functions agree, the symbols that they mention are paired in
//! order and compared next. So no table has to map one program's names to the other's.

mod blame;

use std::collections::VecDeque;
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

pub use blame::{Cause, IrMismatch};

use super::body::{InstructionId, LlvmBody};
use super::drops::{self, SilentDrops};
use super::lockstep::{self, ComparedFunction, Obligation};
use super::module::{Identity, Image, LlvmDefinition, Sharing, Symbol};
use super::strictness::Strictness;
use super::{NotUnderstood, iterators, messages, symbol, type_names, words};
use crate::rust::verify::BUNDLE_FILE;

/// Compares two programs and returns their mismatches, nearest to `main` first.
pub fn compare<'t>(
    expected: &Image<'t>,
    found: &Image<'t>,
    strictness: Strictness,
) -> Result<Vec<IrMismatch>, NotUnderstood> {
    let mut walk = Walk::start(expected, found, strictness);
    while let Some(pair) = walk.pending.pop_front() {
        walk.step(&pair);
    }
    match walk.not_understood {
        Some(why) if walk.mismatches.is_empty() => Err(NotUnderstood(why)),
        _ => Ok(walk.mismatches),
    }
}

/// Returns whether [`compare`] would find two programs the same, but stops at the first mismatch or unknown.
pub fn agree<'t>(expected: &Image<'t>, found: &Image<'t>, strictness: Strictness) -> bool {
    let mut walk = Walk::start(expected, found, strictness);
    while walk.mismatches.is_empty() && walk.not_understood.is_none() {
        let Some(pair) = walk.pending.pop_front() else { return true };
        walk.step(&pair);
    }
    false
}

struct Pair<'t> {
    expected: Symbol<'t>,
    found: Symbol<'t>,
    /// The pair of symbols whose definitions mention this pair, and the `!dbg` location of each mention.
    user: Option<(Rc<Pair<'t>>, Locations)>,
}

type Locations = (Option<usize>, Option<usize>);

/// A one-to-one pairing between two programs' values whose identity matters, such as statics and `TypeId`s.
struct Pairing<T>(FxHashMap<T, T>, FxHashMap<T, T>);

impl<T> Default for Pairing<T> {
    fn default() -> Self {
        Self(FxHashMap::default(), FxHashMap::default())
    }
}

impl<T: Copy + Eq + std::hash::Hash> Pairing<T> {
    fn allows(&mut self, ours: T, theirs: T) -> bool {
        *self.0.entry(ours).or_insert(theirs) == theirs && *self.1.entry(theirs).or_insert(ours) == ours
    }
}

struct Walk<'i, 't> {
    expected: &'i Image<'t>,
    found: &'i Image<'t>,
    strictness: Strictness,
    reads_panics: bool,
    drops: (SilentDrops<'i, 't>, SilentDrops<'i, 't>),
    pending: VecDeque<Rc<Pair<'t>>>,
    seen: FxHashSet<(Identity<'t>, Identity<'t>)>,
    statics: Pairing<Identity<'t>>,
    type_ids: Pairing<i128>,
    mismatches: Vec<IrMismatch>,
    /// Describes the first part of the IR that could not be compared.
    not_understood: Option<String>,
}

impl<'i, 't> Walk<'i, 't> {
    fn start(expected: &'i Image<'t>, found: &'i Image<'t>, strictness: Strictness) -> Self {
        let mut walk = Walk {
            expected,
            found,
            strictness,
            reads_panics: found.reads_panics(),
            drops: (SilentDrops::of(expected), SilentDrops::of(found)),
            pending: VecDeque::new(),
            seen: FxHashSet::default(),
            statics: Pairing::default(),
            type_ids: Pairing::default(),
            mismatches: Vec::new(),
            not_understood: None,
        };
        walk.pair_roots();
        walk
    }

    fn step(&mut self, pair: &Rc<Pair<'t>>) {
        if let Err(NotUnderstood(why)) = self.visit(pair) {
            self.not_understood
                .get_or_insert(format!("`{}` cannot be compared: {why}", symbol::path(pair.expected.name)));
        }
    }

    fn pair_roots(&mut self) {
        let assembly = |image: &Image<'t>| {
            let own = image.modules.iter().filter(|module| module.sharing == Sharing::Own);
            let mut lines: Vec<&str> = own.flat_map(|module| module.assembly.clone()).collect();
            lines.sort_unstable();
            lines
        };
        let binaries_agree = self.expected.modules[0].assembly == self.found.modules[0].assembly;
        if !binaries_agree || assembly(self.expected) != assembly(self.found) {
            self.not_understood =
                Some("the programs have assembly outside their functions, and its text differs".into());
        }
        // Roots are matched by the last segment of their path, since a `#[used]` static has another path in the bundle.
        let last_name = |root: &Symbol<'t>| symbol::path(root.name).rsplit("::").next().map(str::to_owned);
        let (mut expected, mut found) = (self.expected.roots(), self.found.roots());
        if !expected.iter().any(|root| root.name == "@main") {
            self.not_understood = Some("the IR has no `main`".into());
        }
        expected.sort_by_key(|root| root.name != "@main");
        for root in expected {
            match found.iter().position(|other| last_name(other) == last_name(&root)) {
                Some(index) => self.add(root, found.remove(index), None),
                None => self.report_one_sided(root, self.expected.own_line(root), None),
            }
        }
        for root in found {
            self.report_one_sided(root, None, self.found.own_line(root));
        }
    }

    fn add(&mut self, expected: Symbol<'t>, found: Symbol<'t>, user: Option<(Rc<Pair<'t>>, Locations)>) {
        if self.seen.insert((expected.key(), found.key())) {
            self.pending.push_back(Rc::new(Pair { expected, found, user }));
        }
    }

    fn visit(&mut self, pair: &Rc<Pair<'t>>) -> Result<(), NotUnderstood> {
        if reads_location(pair.expected.name) {
            self.report(pair, (None, None), Cause::Position);
        }
        match (pair.expected.definition, pair.found.definition) {
            (Some(LlvmDefinition::Function(ours)), Some(LlvmDefinition::Function(theirs))) => {
                self.visit_functions(pair, ours, theirs)?
            }
            (Some(LlvmDefinition::Data(ours)), Some(LlvmDefinition::Data(theirs))) => {
                self.visit_data(pair, ours, theirs)
            }
            _ if symbol::is_same_instance(pair.expected.name, pair.found.name) => {}
            (_, None) if symbol::may_be_same_instance(pair.found.name, pair.expected.name) => {
                return Err(NotUnderstood(
                    "a Rust older than 1.95 does not name its types; run `rustup update`".into(),
                ));
            }
            _ => self.report(pair, (None, None), self.cause_of(pair)),
        }
        Ok(())
    }

    fn visit_functions(&mut self, pair: &Rc<Pair<'t>>, ours: &'t str, theirs: &'t str) -> Result<(), NotUnderstood> {
        if self.strictness == Strictness::Outline && self.has_same_source(pair) {
            self.pair_by_name(pair);
            return Ok(());
        }
        let modules = (pair.expected.module, pair.found.module);
        let mut bodies = (
            LlvmBody::read(ours, &self.expected.modules[modules.0])?,
            LlvmBody::read(theirs, &self.found.modules[modules.1])?,
        );
        if !self.reads_panics {
            self.expected.erase_assertion_texts(&mut bodies.0, modules.0);
            self.found.erase_assertion_texts(&mut bodies.1, modules.1);
        }
        let mut outcome = self.compare_bodies(pair, &bodies);
        if outcome.is_err() {
            self.erase_allowed_differences(&mut bodies, modules);
            outcome = self.compare_bodies(pair, &bodies);
        }
        let locations = |at: (InstructionId, InstructionId)| (bodies.0.at(at.0).location, bodies.1.at(at.1).location);
        match outcome {
            Ok(obligations) => {
                for Obligation { names, at } in obligations {
                    let (expected, found) =
                        (self.expected.resolve(modules.0, names.0), self.found.resolve(modules.1, names.1));
                    // The bundle's file name is allowed to differ in a message to stderr, such as that of `dbg!`.
                    let is_stderr_message = self.has_bundle_file(found) && messages::goes_to_stderr(&bodies.1, at.1);
                    if !is_stderr_message && !self.names_type_for_a_panic(&bodies, at) {
                        self.add(expected, found, Some((pair.clone(), locations(at))));
                    }
                }
            }
            Err(at) => {
                self.report(pair, at.map(locations).unwrap_or_default(), self.cause_of(pair));
                self.pair_by_name(pair);
            }
        }
        Ok(())
    }

    fn names_type_for_a_panic(
        &self,
        bodies: &(LlvmBody<'t>, LlvmBody<'t>),
        at: (InstructionId, InstructionId),
    ) -> bool {
        // `Strictness::Outline` erases a function's data flow, so the type's name cannot be tracked under it.
        !self.reads_panics
            && self.strictness != Strictness::Outline
            && type_names::is_only_for_a_panic(&bodies.0, at.0)
            && type_names::is_only_for_a_panic(&bodies.1, at.1)
    }

    /// Returns whether both symbols are the same standard library function. They then have the same source, so their
    /// bodies need no comparison under `Strictness::Outline`, although closures may be laid out differently. Drop glue
    /// is excluded, since it is generated from the types. So are the program's own calls of `size_of` and `align_of`,
    /// whose results are part of what it computes.
    fn has_same_source(&self, pair: &Pair<'t>) -> bool {
        let path = symbol::path(pair.expected.name);
        let is_asked_size = (path.starts_with("core::mem::size_of") || path.starts_with("core::mem::align_of"))
            && pair.user.as_ref().is_some_and(|(user, _)| self.expected.own_line(user.expected).is_some());
        let is_standard = self.expected.own_line(pair.expected).is_none() && !drops::is_glue(&path);
        is_standard && !is_asked_size && path == symbol::path(pair.found.name)
    }

    /// Erases from two functions whatever the strictness allows to differ. All the rest is still compared.
    fn erase_allowed_differences(
        &mut self,
        (ours, theirs): &mut (LlvmBody<'t>, LlvmBody<'t>),
        modules: (usize, usize),
    ) {
        if self.strictness != Strictness::Exact {
            self.drops.0.erase_from(ours, modules.0);
            self.drops.1.erase_from(theirs, modules.1);
        }
        for body in [ours, theirs] {
            if self.strictness == Strictness::Outline && !self.reads_panics {
                messages::erase_panic_forms(body);
            }
            if self.strictness != Strictness::Exact {
                iterators::unify_borrowing_calls(body, self.strictness);
            }
            body.simplify();
            if self.strictness == Strictness::Outline {
                body.reduce_to_outline();
            }
        }
    }

    fn compare_bodies(
        &mut self,
        pair: &Pair<'t>,
        bodies: &(LlvmBody<'t>, LlvmBody<'t>),
    ) -> Result<Vec<Obligation<'t>>, Option<(InstructionId, InstructionId)>> {
        let ours = ComparedFunction { body: &bodies.0, module: &self.expected.modules[pair.expected.module] };
        let theirs = ComparedFunction { body: &bodies.1, module: &self.found.modules[pair.found.module] };
        // A `TypeId` hashes the type's path, and so may differ in a bundle. Older compilers write it as one 128-bit
        // number in the function's instructions, so such numbers need only pair up one to one.
        let (makes_type_id, type_ids) = (self.may_make_own_type_id(pair), &mut self.type_ids);
        lockstep::compare(ours, theirs, &mut |ours, theirs| {
            if makes_type_id { same_type_id(ours, theirs, u64::MAX.into(), type_ids) } else { ours == theirs }
        })
    }

    fn visit_data(&mut self, pair: &Rc<Pair<'t>>, ours: &'t str, theirs: &'t str) {
        let Pair { expected, found, .. } = **pair;
        if self.strictness == Strictness::Outline && expected.name.starts_with("@vtable") {
            return self.pair_by_name(pair);
        }
        let has_identity = |text: &str| !words::split(text).take(4).any(|word| word == "unnamed_addr");
        // If both programs link with a crate, they must use that crate's own static, and not a copy of it.
        let is_shared = self.expected.modules[expected.module].sharing == Sharing::Shared;
        if is_shared
            && self.found.modules[found.module].sharing == Sharing::Shared
            && expected.name == found.name
            && has_identity(ours)
        {
            return;
        }
        if (has_identity(ours) || has_identity(theirs))
            && (is_shared || !self.statics.allows(expected.key(), found.key()))
        {
            return self.report(pair, (None, None), Cause::Code);
        }
        let (ours, theirs) = (content(ours), content(theirs));
        let modules = (&self.expected.modules[expected.module], &self.found.modules[found.module]);
        let is_type_id =
            ours.contains(&"inttoptr") && pair.user.as_ref().is_some_and(|(user, _)| self.may_make_own_type_id(user));
        let mut agree = |(&ours, &theirs): (&&str, &&str)| match ours.as_bytes()[0] {
            b'@' => theirs.starts_with('@'),
            b'%' => lockstep::types_agree((modules.0, ours), (modules.1, theirs)),
            _ if is_type_id => same_type_id(ours, theirs, u32::MAX.into(), &mut self.type_ids),
            _ => ours == theirs,
        };
        let is_same = ours.len() == theirs.len() && ours.iter().zip(&theirs).all(&mut agree);
        if self.are_locations(expected, found) {
            return;
        }
        if !is_same {
            self.report(pair, (None, None), self.cause_of(pair));
            return self.pair_by_name(pair);
        }
        for (ours, theirs) in ours.into_iter().zip(theirs).filter(|(ours, _)| ours.starts_with('@')) {
            let user = Some((pair.clone(), (None, None)));
            self.add(self.expected.resolve(expected.module, ours), self.found.resolve(found.module, theirs), user);
        }
    }

    /// Continues the walk past two symbols whose definitions differ or were not compared. The symbols that they mention
    /// cannot then be paired in order, so they are paired by path.
    fn pair_by_name(&mut self, pair: &Rc<Pair<'t>>) {
        let by_path = |image: &Image<'t>, user: Symbol<'t>| {
            let mut named: Vec<(String, Symbol<'t>)> = Vec::new();
            for symbol in image.mentioned_by(user).into_iter().filter(|symbol| !symbol::is_for_linker(symbol.name)) {
                named.push((symbol::without_crate(&symbol::path(symbol.name), &image.name), symbol));
            }
            named.sort_by(|a, b| (&a.0, a.1.name).cmp(&(&b.0, b.1.name)));
            named.dedup_by_key(|(_, symbol)| symbol.name);
            named
        };
        let (ours, theirs) = (by_path(self.expected, pair.expected), by_path(self.found, pair.found));
        for namesakes in ours.chunk_by(|a, b| a.0 == b.0) {
            let start = theirs.partition_point(|(path, _)| *path < namesakes[0].0);
            let others = &theirs[start..theirs.partition_point(|(path, _)| *path <= namesakes[0].0)];
            if let ([(_, expected)], [(_, found)]) = (namesakes, others) {
                self.add(*expected, *found, Some((pair.clone(), (None, None))));
            }
        }
    }

    /// Returns whether both symbols are functions of `core::any` or `core::error` that are instantiated for a type from
    /// outside the standard library, and so may hold that type's `TypeId`.
    fn may_make_own_type_id(&self, pair: &Pair<'t>) -> bool {
        [(self.expected, pair.expected), (self.found, pair.found)].into_iter().all(|(image, function)| {
            let is_about_types = ["3any", "5error"].iter().any(|module| function.name.contains(module));
            is_about_types
                && image.own_line(function).is_none()
                && !symbol::crates_in(&symbol::path(function.name)).all(symbol::is_standard_crate)
        })
    }

    fn are_locations(&self, expected: Symbol<'t>, found: Symbol<'t>) -> bool {
        // Rust 1.88 writes a `panic::Location` just as it writes a `(&str, u32, u32)`. Only the file that it names then
        // tells them apart.
        let is_no_tuple = || {
            self.found.ends_file_names_in_zero()
                || self.strictness == Strictness::Outline
                || self.has_bundle_file(found)
        };
        self.expected.is_location(expected) && self.found.is_location(found) && is_no_tuple()
    }

    /// Returns whether a constant, or a string that it points to, contains the bundle's file name. Older compilers
    /// build a message from several strings.
    fn has_bundle_file(&self, constant: Symbol<'t>) -> bool {
        let is_data = matches!(constant.definition, Some(LlvmDefinition::Data(_)));
        self.names_bundle_file(constant)
            || (is_data && self.found.mentioned_by(constant).into_iter().any(|part| self.names_bundle_file(part)))
    }

    fn names_bundle_file(&self, constant: Symbol<'t>) -> bool {
        matches!(constant.definition, Some(LlvmDefinition::Data(text)) if text.contains(BUNDLE_FILE))
    }
}

/// Returns the words that give a static's or a constant's type and value, without linkage and metadata.
fn content(definition: &str) -> Vec<&str> {
    let mut content: Vec<&str> = words::split(definition).filter(|word| !words::is_linkage(word)).collect();
    words::take_metadata(&mut content);
    // The TLS model, as in `thread_local(localdynamic)`, is ignored, since it depends on which crates can see the
    // static.
    if let ["thread_local", "(", _, ")", ..] = content[..] {
        content.drain(1..4);
    }
    content
}

/// Returns whether a function reads the content of a `panic::Location`. The comparison skips locations, which is sound
/// only if the program calls no such function.
fn reads_location(name: &str) -> bool {
    if !name.contains("Location") && !name.contains("PanicHookInfo") {
        return false;
    }
    let path = symbol::path(name);
    // The standard library is precompiled, so the walk cannot see that formatting a `PanicHookInfo` prints its
    // location.
    let prints_info = path.starts_with("<std::panic::PanicHookInfo") && path.ends_with("::fmt");
    prints_info || (path.starts_with("<core::panic::location::Location") && !path.ends_with("::caller"))
}

/// Compares two words that may be `TypeId` hashes. A `TypeId` hashes the type's path, which changes in a bundle, so the
/// hashes need only pair up one to one. A number counts as a hash if its magnitude is over `largest_number`.
fn same_type_id(ours: &str, theirs: &str, largest_number: u128, type_ids: &mut Pairing<i128>) -> bool {
    let as_hash = |word: &str| word.parse::<i128>().ok().filter(|number| number.unsigned_abs() > largest_number);
    match (as_hash(ours), as_hash(theirs)) {
        (Some(ours), Some(theirs)) => type_ids.allows(ours, theirs),
        _ => ours == theirs,
    }
}
