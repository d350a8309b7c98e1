//! The syntax tree of a formula, before name resolution and type checking.

use std::fmt;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Arithmetic {
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
    Power,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Relation {
    Equal,
    Unequal,
    Less,
    AtMost,
    Greater,
    AtLeast,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Term {
    Int(i128),
    Real(f64),
    Letter(u8),
    Text(String),
    Name(String),
    Node(Head, Vec<Term>),
}

#[derive(Clone, Debug, PartialEq)]
pub enum Head {
    List,
    At,
    Not,
    Arithmetic(Arithmetic),
    Compare(Relation),
    In,
    And,
    Or,
    Call(String),
    /// A `for` clause that binds this name. Its operands are the body, and then nothing (`for i`), a sequence
    /// (`for x in a`) or the two ends of a range (`for i in 0..n`).
    For(String),
    /// The filter of a comprehension, nested inside its `For` nodes. Its operands are the body and the condition.
    If,
}

pub const ARITHMETIC: [(&str, Arithmetic); 6] = [
    ("+", Arithmetic::Add),
    ("-", Arithmetic::Subtract),
    ("*", Arithmetic::Multiply),
    ("/", Arithmetic::Divide),
    ("%", Arithmetic::Remainder),
    ("^", Arithmetic::Power),
];

/// The comparison operators. Longer spellings come first, so that a parser tries `<=` before `<`.
pub const RELATIONS: [(&str, Relation); 6] = [
    ("==", Relation::Equal),
    ("!=", Relation::Unequal),
    ("<=", Relation::AtMost),
    (">=", Relation::AtLeast),
    ("<", Relation::Less),
    (">", Relation::Greater),
];

impl Relation {
    /// Returns the relation that holds when the operands are swapped, such as `>` for `<`.
    pub fn mirrored(self) -> Self {
        match self {
            Self::Less => Self::Greater,
            Self::AtMost => Self::AtLeast,
            Self::Greater => Self::Less,
            Self::AtLeast => Self::AtMost,
            Self::Equal | Self::Unequal => self,
        }
    }

    pub fn negated(self) -> Self {
        match self {
            Self::Equal => Self::Unequal,
            Self::Unequal => Self::Equal,
            Self::Less => Self::AtLeast,
            Self::AtMost => Self::Greater,
            Self::Greater => Self::AtMost,
            Self::AtLeast => Self::Less,
        }
    }

    pub fn holds<T: PartialOrd>(self, left: T, right: T) -> bool {
        match self {
            Self::Equal => left == right,
            Self::Unequal => left != right,
            Self::Less => left < right,
            Self::AtMost => left <= right,
            Self::Greater => left > right,
            Self::AtLeast => left >= right,
        }
    }
}

impl Term {
    pub fn name(name: &str) -> Self {
        Self::Name(name.to_owned())
    }

    pub fn call(function: &str, arguments: impl Into<Vec<Term>>) -> Self {
        Self::Node(Head::Call(function.to_owned()), arguments.into())
    }

    pub fn at(self, index: Self) -> Self {
        Self::Node(Head::At, vec![self, index])
    }

    pub fn length(self) -> Self {
        Self::call("len", [self])
    }

    pub fn with(self, operator: Arithmetic, right: Self) -> Self {
        Self::Node(Head::Arithmetic(operator), vec![self, right])
    }

    pub fn compared(self, relation: Relation, right: Self) -> Self {
        Self::Node(Head::Compare(relation), vec![self, right])
    }

    /// Wraps the term in a loop with an inferred range: `self for index`.
    pub fn over(self, index: &str) -> Self {
        Self::Node(Head::For(index.to_owned()), vec![self])
    }

    pub fn as_name(&self) -> Option<&str> {
        if let Self::Name(name) = self { Some(name) } else { None }
    }

    pub fn as_call(&self) -> Option<(&str, &[Term])> {
        if let Self::Node(Head::Call(function), arguments) = self { Some((function, arguments)) } else { None }
    }

    pub fn parts(&self) -> &[Term] {
        if let Self::Node(_, parts) = self { parts } else { &[] }
    }

    /// Iterates over the term and all its subterms, in pre-order.
    pub fn walk(&self) -> impl Iterator<Item = &Term> {
        let mut waiting = vec![self];
        std::iter::from_fn(move || {
            let term = waiting.pop()?;
            waiting.extend(term.parts().iter().rev());
            Some(term)
        })
    }

    pub fn mentions(&self, name: &str) -> bool {
        self.walk().any(|term| term.as_name() == Some(name))
    }

    pub fn map_parts(&self, change: impl FnMut(&Term) -> Term) -> Self {
        match self {
            Self::Node(head, parts) => Self::Node(head.clone(), parts.iter().map(change).collect()),
            _ => self.clone(),
        }
    }

    pub fn replaced(&self, old: &Term, new: &Term) -> Self {
        if self == old { new.clone() } else { self.map_parts(|part| part.replaced(old, new)) }
    }

    /// Returns the precedence of the term's outermost operator. A higher number binds more tightly.
    fn rank(&self) -> u8 {
        use Arithmetic::{Add, Power, Subtract};
        match self {
            Self::Node(Head::For(_) | Head::If, _) => 0,
            Self::Node(Head::Or, _) => 1,
            Self::Node(Head::And, _) => 2,
            Self::Node(Head::Compare(_) | Head::In, _) => 3,
            Self::Node(Head::Not, inner) if matches!(inner[0], Self::Node(Head::In, _)) => 3,
            Self::Node(Head::Arithmetic(Add | Subtract), _) => 4,
            Self::Node(Head::Arithmetic(Power), _) => 7,
            Self::Node(Head::Arithmetic(_), _) => 5,
            Self::Node(Head::Not, _) | Self::Int(..0) => 6,
            Self::Real(number) if number.is_sign_negative() => 6,
            _ => 8,
        }
    }

    fn shown_from(&self, rank: u8) -> String {
        if self.rank() < rank { format!("({self})") } else { self.to_string() }
    }

    /// Splits a comprehension into its body and the text of its clauses. The body is the innermost node but is printed
    /// first.
    fn body_and_clauses(&self) -> (&Term, String) {
        let Self::Node(head @ (Head::For(_) | Head::If), parts) = self else { return (self, String::new()) };
        let (body, inner) = parts[0].body_and_clauses();
        let clause = match (head, &parts[1..]) {
            (Head::For(name), [from, to]) => format!("for {name} in {}..{}", from.shown_from(4), to.shown_from(4)),
            (Head::For(name), [sequence]) => format!("for {name} in {}", sequence.shown_from(4)),
            (Head::For(name), _) => format!("for {name}"),
            _ => format!("if {}", parts[1]),
        };
        (body, format!(" {clause}{inner}"))
    }
}

fn spelling<T: PartialEq>(table: &[(&'static str, T)], wanted: &T) -> &'static str {
    table.iter().find(|(_, entry)| entry == wanted).map_or("", |(spelling, _)| spelling)
}

fn quoted(text: &str, quote: char) -> String {
    format!("{quote}{}{quote}", text.replace('\\', r"\\").replace(quote, &format!("\\{quote}")))
}

impl fmt::Display for Term {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (head, parts) = match self {
            Self::Int(number) => return write!(f, "{number}"),
            Self::Real(number) => return write!(f, "{number:?}"),
            Self::Letter(letter) => return f.write_str(&quoted(&char::from(*letter).to_string(), '\'')),
            Self::Text(text) => return f.write_str(&quoted(text, '"')),
            Self::Name(name) => return f.write_str(name),
            Self::Node(head, parts) => (head, parts),
        };
        let rank = self.rank();
        let joined =
            |between: &str, rank| parts.iter().map(|part| part.shown_from(rank)).collect::<Vec<_>>().join(between);
        match head {
            Head::List => write!(f, "[{}]", joined(", ", 0)),
            Head::Call(function) => write!(f, "{function}({})", joined(", ", 0)),
            Head::At => write!(f, "{}[{}]", parts[0].shown_from(rank), parts[1]),
            Head::Not if matches!(parts[0], Self::Node(Head::In, _)) => {
                let [member, among] = [0, 1].map(|side| parts[0].parts()[side].shown_from(rank + 1));
                write!(f, "{member} not in {among}")
            }
            Head::Not => write!(f, "!{}", parts[0].shown_from(rank)),
            Head::Arithmetic(Arithmetic::Power) => f.write_str(&joined("^", rank + 1)),
            Head::Arithmetic(operator) => {
                let (left, right) = (parts[0].shown_from(rank), parts[1].shown_from(rank + 1));
                write!(f, "{left} {} {right}", spelling(&ARITHMETIC, operator))
            }
            Head::Compare(relation) => f.write_str(&joined(&format!(" {} ", spelling(&RELATIONS, relation)), rank + 1)),
            Head::In => f.write_str(&joined(" in ", rank + 1)),
            Head::And => f.write_str(&joined(" && ", rank)),
            // An `&&` inside an `||` is printed in parentheses for clarity, although precedence does not require them.
            Head::Or => f.write_str(&joined(" || ", rank + 2)),
            Head::For(_) | Head::If => {
                let (body, clauses) = self.body_and_clauses();
                write!(f, "{body}{clauses}")
            }
        }
    }
}
