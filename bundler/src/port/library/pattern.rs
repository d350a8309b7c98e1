//! Type patterns: the types in the library's signatures, which may contain type variables and so match many types.

use crate::port::ty::{Access, Callable, Std, Ty};

#[derive(Debug, PartialEq)]
pub enum TypePattern {
    /// A type variable: one capital letter, or `Self`, which is stored as [`TypeBindings::SELF`].
    Variable(char),
    Named(String, Vec<TypePattern>),
    /// A reference. The access is `None` for `&'a`, which matches both `&` and `&mut`, whichever the caller has.
    Ref(Option<Access>, Box<TypePattern>),
    Tuple(Vec<TypePattern>),
    Slice(Box<TypePattern>),
    Array(Box<TypePattern>, Box<TypePattern>),
    /// A function type without parameters: `dyn FnMut() -> T` or `fn() -> T`.
    Function(Callable, Box<Self>),
    /// An associated type, such as `I::Item`.
    Projection(Box<TypePattern>, String),
}

/// What the type variables of a library item stand for in one call.
#[derive(Clone, Default)]
pub struct TypeBindings {
    pub types: Vec<(char, Ty)>,
    /// Whether the item's `&'a`, which matches either kind of reference, is `&` or `&mut` in this call, once known.
    pub access: Option<Access>,
}

impl TypeBindings {
    pub const SELF: char = '@';

    pub fn get(&self, variable: char) -> Option<&Ty> {
        self.types.iter().find(|(known, _)| *known == variable).map(|(_, ty)| ty)
    }
}

/// Whether `name` is a family of types, such as `List` for `Vec` and `VecDeque`, that includes `ty`.
fn is_in_family(name: &str, ty: &Ty) -> bool {
    match name {
        "Sequence" => matches!(ty, Ty::Slice(_)) || ty.is(Std::VecDeque),
        "List" => ty.is(Std::Vec) || ty.is(Std::VecDeque),
        "Queue" => ty.is(Std::VecDeque) || ty.is(Std::LinkedList),
        "AnyMap" => ty.is_map(),
        "AnySet" => ty.is_set(),
        "Tree" => ty.is(Std::BTreeMap) || ty.is(Std::BTreeSet),
        "Keyed" => ty.is_map() || ty.is_set(),
        "Linked" => ty.is_map() || ty.is_set() || ty.is(Std::LinkedList),
        "Collection" => ty.is_collection(),
        _ => false,
    }
}

impl TypePattern {
    pub fn parse(text: &str) -> Self {
        let mut parser = TypePatternParser(text.trim_start());
        let pattern = parser.pattern();
        debug_assert!(parser.0.is_empty(), "`{}` is left of the type `{text}`", parser.0);
        pattern
    }

    /// Parses a comma-separated list of type patterns.
    pub fn parse_list(text: &str) -> Vec<Self> {
        TypePatternParser(text.trim_start()).list(")")
    }

    /// Matches a type against the pattern, binding its type variables. An associated type such as `I::Item` matches
    /// anything, since it cannot be resolved until the variables are bound.
    pub fn unify(&self, ty: &Ty, bindings: &mut TypeBindings) -> bool {
        let mut all = |patterns: &[Self]| patterns.iter().zip(ty.parts()).all(|(it, ty)| it.unify(ty, bindings));
        match (self, ty) {
            (Self::Variable(variable), _) => match bindings.get(*variable) {
                Some(known) => known == ty,
                None => {
                    bindings.types.push((*variable, ty.clone()));
                    true
                }
            },
            (Self::Named(name, args), Ty::Adt(..)) => ty.is_model(name) && all(args),
            (Self::Named(name, args), _) if is_in_family(name, ty) => all(args),
            (Self::Named(name, args), Ty::Std(kind, _)) => Std::named(name) == Some(*kind) && all(args),
            (Self::Named(name, _), _) => Ty::primitive(name).as_ref() == Some(ty) || (name == "!" && *ty == Ty::Never),
            (Self::Tuple(parts), Ty::Tuple(types)) => parts.len() == types.len() && all(parts),
            (Self::Slice(element), Ty::Slice(ty)) => element.unify(ty, bindings),
            (Self::Array(element, length), Ty::Array(ty, count)) => {
                element.unify(ty, bindings) && length.unify(&Ty::Value(count.to_string().into()), bindings)
            }
            (Self::Ref(own, target), Ty::Ref(access, ty)) => {
                own.unwrap_or_else(|| *bindings.access.get_or_insert(*access)) == *access && target.unify(ty, bindings)
            }
            (Self::Projection(..), _) => true,
            _ => false,
        }
    }

    /// Substitutes the bindings into the pattern, using `project` for associated types. Returns `None` if a variable is
    /// unbound or an associated type is unknown.
    pub fn resolve(&self, bindings: &TypeBindings, project: &dyn Fn(&Ty, &str) -> Option<Ty>) -> Option<Ty> {
        let one = |pattern: &Self| pattern.resolve(bindings, project);
        let all = |patterns: &[Self]| patterns.iter().map(one).collect::<Option<Vec<Ty>>>();
        Some(match self {
            Self::Variable(variable) => bindings.get(*variable)?.clone(),
            Self::Named(name, _) if name == "!" => Ty::Never,
            Self::Named(name, args) => match (Ty::primitive(name), Std::named(name)) {
                (Some(primitive), _) => primitive,
                (_, Some(kind)) => Ty::Std(kind, all(args)?.into()),
                _ => Ty::model(name, all(args)?),
            },
            Self::Ref(access, target) => one(target)?.borrowed(access.or(bindings.access).unwrap_or(Access::Shared)),
            Self::Tuple(parts) => Ty::tuple(all(parts)?),
            Self::Slice(element) => Ty::Slice(one(element)?.into()),
            Self::Array(element, length) => Ty::Array(one(element)?.into(), one(length)?.to_string().parse().ok()?),
            Self::Function(kind, result) => Ty::Function(*kind, [].into(), one(result)?.into()),
            Self::Projection(base, name) => project(&one(base)?, name)?,
        })
    }

    /// Whether the pattern contains a `&'a`, and so serves both shared and mutable callers.
    pub fn follows_access(&self) -> bool {
        match self {
            Self::Ref(None, _) => true,
            Self::Named(_, parts) | Self::Tuple(parts) => parts.iter().any(Self::follows_access),
            _ => false,
        }
    }
}

struct TypePatternParser<'t>(&'t str);

impl<'t> TypePatternParser<'t> {
    fn eat(&mut self, token: &str) -> bool {
        let rest = self.0.strip_prefix(token);
        self.0 = rest.map_or(self.0, str::trim_start);
        rest.is_some()
    }

    fn word(&mut self) -> &'t str {
        let (word, rest) =
            self.0.split_at(self.0.find(|c: char| !c.is_alphanumeric() && c != '!').unwrap_or(self.0.len()));
        self.0 = rest.trim_start();
        word
    }

    fn list(&mut self, closer: &str) -> Vec<TypePattern> {
        let mut patterns = Vec::new();
        while !self.0.is_empty() && !self.eat(closer) {
            patterns.push(self.pattern());
            self.eat(",");
        }
        patterns
    }

    fn pattern(&mut self) -> TypePattern {
        if self.eat("&") {
            let access = match self.eat("'a") {
                true => None,
                false => Some(if self.eat("mut ") { Access::Mutable } else { Access::Shared }),
            };
            return TypePattern::Ref(access, Box::new(self.pattern()));
        }
        if self.eat("(") {
            return TypePattern::Tuple(self.list(")"));
        }
        if self.eat("[") {
            let element = Box::new(self.pattern());
            let length = self.eat(";").then(|| Box::new(self.pattern()));
            self.eat("]");
            return match length {
                Some(length) => TypePattern::Array(element, length),
                None => TypePattern::Slice(element),
            };
        }
        for (start, kind) in [("dyn FnMut", Callable::Dyn), ("fn", Callable::Pointer)] {
            if self.eat(start) && self.eat("()") && self.eat("->") {
                return TypePattern::Function(kind, Box::new(self.pattern()));
            }
        }
        let mut pattern = match self.word() {
            // `IoError` stands for `io::Error`, whose IR type depends on the program: it is uninhabited if input and
            // output cannot fail. So it is resolved at each use, like an associated type.
            "IoError" => TypePattern::Projection(Box::new(TypePattern::Tuple(Vec::new())), "IoError".into()),
            "Self" | "self" => TypePattern::Variable(TypeBindings::SELF),
            word if word.len() == 1 && word != "!" => TypePattern::Variable(word.chars().next().unwrap_or_default()),
            word => TypePattern::Named(word.into(), if self.eat("<") { self.list(">") } else { Vec::new() }),
        };
        while self.eat("::") {
            pattern = TypePattern::Projection(Box::new(pattern), self.word().into());
        }
        pattern
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::port::ty::{I32, U8};

    #[test]
    fn a_variable_stands_for_one_type() {
        assert!(!TypePattern::parse("(T, T)").unify(&Ty::tuple([I32, U8]), &mut TypeBindings::default()));
    }

    #[test]
    fn a_reference_with_a_lifetime_follows_the_callers_access() {
        let mut bindings = TypeBindings::default();
        assert!(TypePattern::parse("&'a [T]").unify(&Ty::Slice(U8.into()).borrowed(Access::Mutable), &mut bindings));
        assert_eq!(TypePattern::parse("&'a T").resolve(&bindings, &|_, _| None), Some(U8.borrowed(Access::Mutable)));
    }

    #[test]
    fn a_family_matches_each_of_its_members() {
        let fits = |kind| TypePattern::parse("List<T>").unify(&I32.inside(kind), &mut TypeBindings::default());
        assert_eq!([Std::Vec, Std::VecDeque, Std::BTreeSet].map(fits), [true, true, false]);
    }
}
