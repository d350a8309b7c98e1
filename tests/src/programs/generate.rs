//! Generates a random Rust program by expanding grammar rules top-down, starting from the type that is wanted.

use std::fmt;

use rand::rngs::Xoshiro256PlusPlus;
use rand::seq::{IndexedRandom, SliceRandom};
use rand::{RngExt, SeedableRng};

use super::rules::{Hole, HoleKind, Part, RULES, Rule, RuleKind};
use super::scope::{Limits, Place, Scope, Use};
use super::types::{ATOMS, Bindings, CONSTRUCTORS, INTEGERS, Type};

/// How many rules that are not leaves a program may expand.
const FUEL: usize = 26;
const DEEPEST: usize = 4;
const LOGGED_SHARE: f64 = 0.15;
/// The probability that a value comes from a variable in scope, if one has the right type.
const VARIABLE_SHARE: f64 = 0.5;
/// The probability that the rules that suit any type are tried first. There are so many that they would otherwise crowd
/// out the rules for specific types.
const GENERAL_SHARE: f64 = 0.35;

/// A node of a generated program's syntax tree. A node without a type is plain text.
#[derive(Clone)]
pub struct Node {
    pub ty: Option<Type>,
    pub text: String,
    pub children: Vec<Node>,
}

impl Node {
    fn text(text: impl Into<String>) -> Self {
        Self { ty: None, text: text.into(), children: Vec::new() }
    }

    fn of(ty: &Type, children: Vec<Self>) -> Self {
        Self { ty: Some(ty.clone()), text: String::new(), children }
    }
}

impl fmt::Display for Node {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)?;
        for child in &self.children {
            child.fmt(f)?;
        }
        Ok(())
    }
}

/// Whether a program may use `Rc`s or closures that own their captures. It never uses both: `port` refuses a closure
/// that owns an `Rc` if the program can observe reference counts, and each refusal repeats the build of all the
/// programs that are compiled together.
#[derive(Clone, Copy, PartialEq)]
enum Owners {
    Rcs,
    Closures,
}

struct ProgramGenerator {
    owners: Owners,
    random: Xoshiro256PlusPlus,
    scope: Scope,
    fuel: usize,
    logs: usize,
    /// The types that the program has used, which it is likely to use again.
    favourites: Vec<Type>,
}

/// Generates a random program from a seed, as the body of a function.
pub fn generate(seed: u64) -> Node {
    let mut generator = ProgramGenerator::new(seed, FUEL);
    generator.value(&Type::parse("Program"), DEEPEST).expect("a program needs no variable")
}

/// Returns a short expression of the type that is built from leaf rules alone, for the reducer to substitute.
pub fn simplest(ty: &Type) -> Option<Node> {
    let mut generator = ProgramGenerator::new(0, 0);
    generator.scope.limits.is_quiet = true;
    (0..8).filter_map(|_| generator.value(ty, 0)).min_by_key(|node| node.to_string().len())
}

impl ProgramGenerator {
    fn new(seed: u64, fuel: usize) -> Self {
        let random = Xoshiro256PlusPlus::seed_from_u64(seed);
        let owners = if seed % 3 == 1 { Owners::Rcs } else { Owners::Closures };
        Self { owners, random, scope: Scope::default(), fuel, logs: 0, favourites: Vec::new() }
    }

    fn pick<T: Clone>(&mut self, choices: &[T]) -> Option<T> {
        choices.choose(&mut self.random).cloned()
    }

    fn data_type(&mut self, depth: usize) -> Type {
        if self.random.random_bool(0.5)
            && let Some(favourite) = self.favourites.choose(&mut self.random)
        {
            return favourite.clone();
        }
        let (name, arity) = match self.random.random_range(0..2 + 2 * depth) {
            0 => self.pick(&INTEGERS).map(|name| (name, 0)),
            1 => self.pick(&ATOMS).map(|name| (name, 0)),
            _ => self.pick(&CONSTRUCTORS),
        }
        .expect("no list is empty");
        let name = if name == "Rc" && self.owners == Owners::Closures { "Box" } else { name };
        let ty = Type::new(name, (0..arity).map(|_| self.data_type(depth - 1)).collect());
        if ty.rust().len() < 24 {
            self.favourites.push(ty.clone());
        }
        ty
    }

    /// Substitutes the bindings for the type variables in `ty`, first binding each unbound one to a random type.
    fn resolve(&mut self, ty: &Type, bindings: &mut Bindings) -> Type {
        if !ty.is_variable() {
            return Type::new(&ty.name, ty.args.iter().map(|arg| self.resolve(arg, bindings)).collect());
        }
        if !bindings.contains_key(&ty.name) {
            let integer = Type::parse(INTEGERS[self.random.random_range(0..INTEGERS.len())]);
            let chosen = if ty.is_integer_variable() { integer } else { self.data_type(1) };
            bindings.insert(ty.name.clone(), chosen);
        }
        bindings[&ty.name].clone()
    }

    fn value(&mut self, ty: &Type, depth: usize) -> Option<Node> {
        let wants_variable = self.random.random_bool(if depth == 0 { 0.8 } else { VARIABLE_SHARE });
        let node = if wants_variable { self.variable(ty) } else { None }.or_else(|| self.by_rule(ty, depth))?;
        if !ty.is_data() || self.scope.limits.is_quiet || !self.random.random_bool(LOGGED_SHARE) {
            return Some(node);
        }
        self.logs += 1;
        Some(Node::of(ty, vec![Node::text(format!("log({}, ", self.logs)), node, Node::text(")")]))
    }

    fn variable(&mut self, ty: &Type) -> Option<Node> {
        let is_moved = !ty.is_copy() && (!ty.is_data() || self.random.random_bool(0.3));
        let how = if is_moved { Use::Move } else { Use::Read };
        let place = self.place(ty, &mut Bindings::new(), how)?;
        self.scope.record(place.variable, how);
        let text = if is_moved || ty.is_copy() { place.text } else { format!("{}.clone()", place.text) };
        Some(Node::of(ty, vec![Node::text(text)]))
    }

    fn place(&mut self, pattern: &Type, bindings: &mut Bindings, how: Use) -> Option<Place> {
        let mut places = self.scope.places(how);
        places.retain(|place| pattern.unify(&place.ty, &mut bindings.clone()));
        let place = self.pick(&places)?;
        pattern.unify(&place.ty, bindings);
        Some(place)
    }

    fn by_rule(&mut self, ty: &Type, depth: usize) -> Option<Node> {
        let can_branch = depth > 0 && self.fuel > 0;
        let is_allowed = |rule: &&Rule| match rule.kind {
            _ if rule.makes_owning_closure && self.owners == Owners::Rcs => false,
            RuleKind::Leaf => true,
            RuleKind::Branch => can_branch,
            RuleKind::Loud => can_branch && !self.scope.limits.is_quiet,
        };
        let mut rules: Vec<&Rule> =
            RULES.iter().filter(is_allowed).filter(|rule| rule.result.unify(ty, &mut Bindings::new())).collect();
        rules.shuffle(&mut self.random);
        let wants_general = self.random.random_bool(GENERAL_SHARE);
        let wants_leaf = ty.is_data() && self.random.random_bool(0.25);
        rules.sort_by_key(|rule| {
            let is_general = rule.result.is_variable() && !rule.result.is_integer_variable();
            ((rule.kind == RuleKind::Leaf) != wants_leaf, is_general != wants_general)
        });
        for rule in rules {
            let before = (self.scope.clone(), self.fuel);
            match self.expand(rule, ty, depth) {
                Some(node) => return Some(node),
                None => (self.scope, self.fuel) = before,
            }
        }
        None
    }

    fn expand(&mut self, rule: &Rule, ty: &Type, depth: usize) -> Option<Node> {
        let mut bindings = Bindings::new();
        rule.result.unify(ty, &mut bindings);
        let loans = self.scope.loan_count();
        self.fuel -= usize::from(rule.kind != RuleKind::Leaf);
        let (number, mut children) = (self.fuel.to_string(), Vec::new());
        for part in &rule.parts {
            children.push(match part {
                Part::Text(text) => Node::text(text.replace('§', &number)),
                Part::Hole(hole) => self.fill(hole, &mut bindings, rule, depth)?,
            });
        }
        if !ty.borrows() {
            self.scope.end_loans(loans);
        }
        Some(Node::of(ty, children))
    }

    fn fill(&mut self, hole: &Hole, bindings: &mut Bindings, rule: &Rule, depth: usize) -> Option<Node> {
        let (how, loan) = match hole.kind {
            HoleKind::Type => return Some(Node::text(self.resolve(&hole.ty, bindings).rust())),
            HoleKind::Jump => return self.jump(),
            HoleKind::Show => return Some(self.show()),
            HoleKind::Shared => (Use::Read, Use::Read),
            HoleKind::Mutable => (Use::Write, Use::Write),
            HoleKind::Receiver => (Use::Write, Use::Read),
            HoleKind::Assigned => (Use::Write, Use::Keep),
            _ => {
                let ty = self.resolve(&hole.ty, bindings);
                // Filling a hole, a placeholder in a rule's template, normally uses up one level of `depth`. The
                // exceptions are the holes of the whole program, the rest of a block, and a rule that only widens an
                // iterator's type, such as `Iter<T> = $[Exact<T>]`.
                let is_bare = matches!(rule.parts[..], [Part::Text(""), _, Part::Text("")]);
                let keeps_depth = is_bare || rule.result.name == "Program" || (ty == rule.result && ty.name == "Block");
                return self.nested(hole, &ty, bindings, if keeps_depth { depth } else { depth.saturating_sub(1) });
            }
        };
        let place = self.place(&hole.ty, bindings, how)?;
        self.scope.record(place.variable, how);
        self.scope.lend(place.variable, loan);
        Some(Node::text(place.text))
    }

    fn nested(&mut self, hole: &Hole, ty: &Type, bindings: &mut Bindings, depth: usize) -> Option<Node> {
        let outside = self.scope.limits;
        let size = self.scope.size();
        let closure = Limits { movable_from: size, captured_below: size, loops: 0, is_in_closure: true, ..outside };
        let inside = match hole.kind {
            HoleKind::Quiet => Limits { mutable_from: size, is_quiet: true, ..outside },
            HoleKind::Loop => Limits { movable_from: size, loops: outside.loops + 1, ..outside },
            HoleKind::Again => Limits { movable_from: size, ..outside },
            HoleKind::Closure => closure,
            HoleKind::MoveClosure => Limits { owned_below: size, ..closure },
            HoleKind::OnceClosure => Limits { movable_from: outside.movable_from, ..closure },
            HoleKind::QuietClosure | HoleKind::LeafClosure => Limits { mutable_from: size, is_quiet: true, ..closure },
            HoleKind::Function => Limits { visible_from: size, ..closure },
            _ => outside,
        };
        for (name, ty) in &hole.declared {
            let ty = self.resolve(ty, bindings);
            self.scope.declare(name, ty);
        }
        self.scope.limits = inside;
        let node = self.value(ty, if hole.kind == HoleKind::LeafClosure { 0 } else { depth });
        self.scope.limits = outside;
        self.scope.truncate(size);
        if !matches!(hole.kind, HoleKind::Value | HoleKind::Quiet | HoleKind::Loop | HoleKind::Again) {
            self.scope.end_closure(inside);
        }
        node
    }

    /// Returns a `break` or `continue` inside a loop, or else a `return` unless inside a closure. The rules label every
    /// loop `'round`, so that label names the innermost one.
    fn jump(&mut self) -> Option<Node> {
        let limits = self.scope.limits;
        match limits.loops {
            0 => (!limits.is_in_closure).then_some("return"),
            _ => self.pick(&["break 'round", "continue 'round"]),
        }
        .map(Node::text)
    }

    fn show(&mut self) -> Node {
        let mut statements = Vec::new();
        let mut places = if self.scope.limits.is_quiet { Vec::new() } else { self.scope.places(Use::Read) };
        places.retain(|place| place.ty.is_data() && place.text.chars().all(char::is_alphanumeric));
        for place in places.iter().rev().take(4) {
            self.scope.record(place.variable, Use::Read);
            statements.push(Node::of(&Type::parse("Statement"), vec![Node::text(format!("show(&{});", place.text))]));
        }
        Node { ty: None, text: String::new(), children: statements }
    }
}
