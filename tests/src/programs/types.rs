//! The types that the generator's rules refer to. `rules.txt` lists them.

use std::collections::BTreeMap;

#[derive(Clone, Debug, PartialEq)]
pub struct Type {
    pub name: String,
    pub args: Vec<Type>,
}

/// The type that each type variable of a rule stands for.
pub type Bindings = BTreeMap<String, Type>;

pub const INTEGERS: [&str; 8] = ["i32", "i32", "usize", "u8", "i64", "u64", "i8", "u32"];
pub const ATOMS: [&str; 5] = ["bool", "char", "Unit", "String", "Color"];
/// The generic types that are `Clone`, `Debug`, `Ord` and `Hash` if their arguments are, each with its arity.
pub const CONSTRUCTORS: [(&str, usize); 15] = [
    ("Option", 1),
    ("Option", 1),
    ("Vec", 1),
    ("Vec", 1),
    ("Tuple", 2),
    ("Result", 2),
    ("Array", 1),
    ("Box", 1),
    ("Rc", 1),
    ("Reverse", 1),
    ("Pair", 2),
    ("Shape", 1),
    ("VecDeque", 1),
    ("BTreeSet", 1),
    ("BTreeMap", 2),
];

impl Type {
    pub fn new(name: &str, args: Vec<Self>) -> Self {
        Self { name: name.into(), args }
    }

    pub fn parse(text: &str) -> Self {
        match text.trim().split_once('<') {
            Some((name, rest)) => {
                Self::new(name, split(&rest[..rest.len() - 1]).into_iter().map(Self::parse).collect())
            }
            None => Self::new(text.trim(), Vec::new()),
        }
    }

    pub fn is_variable(&self) -> bool {
        self.name.len() == 1
    }

    /// Whether this is a data type: one built only from `INTEGERS`, `ATOMS` and `CONSTRUCTORS`, and so not a reference,
    /// an iterator or a closure. A rule's type variables stand only for data types.
    pub fn is_data(&self) -> bool {
        let name = self.name.as_str();
        let is_known = INTEGERS.contains(&name) || ATOMS.contains(&name) || CONSTRUCTORS.iter().any(|it| it.0 == name);
        is_known && self.args.iter().all(Self::is_data)
    }

    pub fn is_copy(&self) -> bool {
        match self.name.as_str() {
            "Ref" | "Slice" | "Str" | "bool" | "char" | "Unit" | "Color" | "f64" => true,
            "Option" | "Tuple" | "Result" | "Array" | "Reverse" | "Pair" | "Shape" => {
                self.args.iter().all(Self::is_copy)
            }
            name => INTEGERS.contains(&name),
        }
    }

    /// Whether a value of this type may keep a variable borrowed.
    pub fn borrows(&self) -> bool {
        let borrowing = ["Ref", "Mut", "Slice", "Str", "Iter", "Back", "Exact", "Pure", "Fn", "FnMut"];
        borrowing.contains(&self.name.as_str()) || self.args.iter().any(Self::borrows)
    }

    /// Matches this pattern against a concrete type, and adds to `bindings`. The type variables `N` and `M` match
    /// integers, and any other matches a data type.
    pub fn unify(&self, actual: &Self, bindings: &mut Bindings) -> bool {
        if !self.is_variable() {
            return self.name == actual.name && self.args.iter().zip(&actual.args).all(|(a, b)| a.unify(b, bindings));
        }
        let fits = if self.is_integer_variable() { INTEGERS.contains(&&*actual.name) } else { actual.is_data() };
        fits && bindings.entry(self.name.clone()).or_insert_with(|| actual.clone()) == actual
    }

    pub fn is_integer_variable(&self) -> bool {
        self.name == "N" || self.name == "M"
    }

    pub fn rust(&self) -> String {
        let args: Vec<String> = self.args.iter().map(Self::rust).collect();
        match (self.name.as_str(), &args[..]) {
            ("Unit", _) => "()".into(),
            ("Str", _) => "&str".into(),
            ("Tuple", [first, second]) => format!("({first}, {second})"),
            ("Array", [element]) => format!("[{element}; 2]"),
            ("Ref", [target]) => format!("&{target}"),
            ("Mut", [target]) => format!("&mut {target}"),
            ("Slice", [element]) => format!("&[{element}]"),
            (name, []) => name.into(),
            (name, _) => format!("{name}<{}>", args.join(", ")),
        }
    }
}

/// Splits a list at the commas that are not inside angle brackets.
pub fn split(text: &str) -> Vec<&str> {
    let mut depth = 0;
    let is_separator = |c: char| {
        depth += i32::from(c == '<') - i32::from(c == '>');
        c == ',' && depth == 0
    };
    text.split(is_separator).map(str::trim).filter(|part| !part.is_empty()).collect()
}
