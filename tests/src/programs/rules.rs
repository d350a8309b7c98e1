//! Parses the generator's grammar from `rules.txt`, whose opening comment explains the syntax, and `crate_rules.txt`.

use std::sync::LazyLock;

use super::types::{Type, split};

pub struct Rule {
    pub result: Type,
    pub parts: Vec<Part>,
    pub kind: RuleKind,
    pub makes_owning_closure: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub enum RuleKind {
    /// A rule that ends the recursion. The reducer may substitute it for any expression of its type.
    Leaf,
    Branch,
    /// A rule whose code prints, so it is not used where side effects are forbidden.
    Loud,
}

pub enum Part {
    Text(&'static str),
    Hole(Hole),
}

pub struct Hole {
    pub kind: HoleKind,
    pub ty: Type,
    /// The variables that the rule's template declares around this placeholder, with their types. A mutable one's name
    /// starts with `mut`.
    pub declared: Vec<(&'static str, Type)>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum HoleKind {
    Value,
    Quiet,
    Loop,
    Again,
    Closure,
    MoveClosure,
    OnceClosure,
    QuietClosure,
    LeafClosure,
    Function,
    Shared,
    Mutable,
    Receiver,
    Assigned,
    Type,
    Jump,
    Show,
}

pub static RULES: LazyLock<Vec<Rule>> = LazyLock::new(|| {
    let text: &str = concat!(include_str!("rules.txt"), include_str!("crate_rules.txt")).replace(" \\\n  ", " ").leak();
    text.lines().filter(|line| !line.is_empty() && !line.starts_with('#')).flat_map(rules_of).collect()
});

fn rules_of(line: &'static str) -> Vec<Rule> {
    let (result, rest) = line.split_once(" =").expect(line);
    let (mark, templates) = rest.split_at(1);
    let kind = match mark {
        "." => RuleKind::Leaf,
        "!" => RuleKind::Loud,
        _ => RuleKind::Branch,
    };
    let rule = |template: &'static str| Rule {
        result: Type::parse(result),
        parts: parts_of(template.trim()),
        kind,
        makes_owning_closure: ["move |", "constant::", "erased("].iter().any(|sign| template.contains(sign)),
    };
    templates.split(" // ").map(rule).collect()
}

fn parts_of(template: &'static str) -> Vec<Part> {
    let mut pieces = template.split('$');
    let mut parts = Vec::from_iter(pieces.next().map(Part::Text));
    for piece in pieces {
        let (kind, rest) = piece.split_once('[').expect(template);
        let (inside, text) = rest.split_once(']').expect(template);
        let (ty, declared) = inside.split_once(';').unwrap_or((inside, ""));
        let variable = |it: &'static str| it.split_once(':').map(|(name, ty)| (name, Type::parse(ty))).expect(template);
        let declared = split(declared).into_iter().map(variable).collect();
        parts.extend([Part::Hole(Hole { kind: hole_kind(kind), ty: Type::parse(ty), declared }), Part::Text(text)]);
    }
    parts
}

fn hole_kind(word: &str) -> HoleKind {
    match word {
        "" => HoleKind::Value,
        "quiet" => HoleKind::Quiet,
        "loop" => HoleKind::Loop,
        "again" => HoleKind::Again,
        "call" => HoleKind::Closure,
        "move" => HoleKind::MoveClosure,
        "once" => HoleKind::OnceClosure,
        "pure" => HoleKind::QuietClosure,
        "leaf" => HoleKind::LeafClosure,
        "fn" => HoleKind::Function,
        "ref" => HoleKind::Shared,
        "mut" => HoleKind::Mutable,
        "self" => HoleKind::Receiver,
        "set" => HoleKind::Assigned,
        "type" => HoleKind::Type,
        "jump" => HoleKind::Jump,
        "show" => HoleKind::Show,
        _ => panic!("the rules have no hole `${word}`"),
    }
}
