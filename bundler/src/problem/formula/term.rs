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
    Node(TermHead, Vec<Term>),
}

#[derive(Clone, Debug, PartialEq)]
pub enum TermHead {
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
        Self::Node(TermHead::Call(function.to_owned()), arguments.into())
    }

    pub fn at(self, index: Self) -> Self {
        Self::Node(TermHead::At, vec![self, index])
    }

    pub fn length(self) -> Self {
        Self::call("len", [self])
    }

    pub fn with(self, operator: Arithmetic, right: Self) -> Self {
        Self::Node(TermHead::Arithmetic(operator), vec![self, right])
    }

    pub fn compared(self, relation: Relation, right: Self) -> Self {
        Self::Node(TermHead::Compare(relation), vec![self, right])
    }

    /// Wraps the term in a loop with an inferred range: `self for index`.
    pub fn over(self, index: &str) -> Self {
        Self::Node(TermHead::For(index.to_owned()), vec![self])
    }

    pub fn as_name(&self) -> Option<&str> {
        if let Self::Name(name) = self { Some(name) } else { None }
    }

    pub fn as_call(&self) -> Option<(&str, &[Term])> {
        if let Self::Node(TermHead::Call(function), arguments) = self { Some((function, arguments)) } else { None }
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
    fn precedence(&self) -> u8 {
        use Arithmetic::{Add, Power, Subtract};
        match self {
            Self::Node(TermHead::For(_) | TermHead::If, _) => 0,
            Self::Node(TermHead::Or, _) => 1,
            Self::Node(TermHead::And, _) => 2,
            Self::Node(TermHead::Compare(_) | TermHead::In, _) => 3,
            Self::Node(TermHead::Not, inner) if matches!(inner[0], Self::Node(TermHead::In, _)) => 3,
            Self::Node(TermHead::Arithmetic(Add | Subtract), _) => 4,
            Self::Node(TermHead::Arithmetic(Power), _) => 7,
            Self::Node(TermHead::Arithmetic(_), _) => 5,
            Self::Node(TermHead::Not, _) | Self::Int(..0) => 6,
            Self::Real(number) if number.is_sign_negative() => 6,
            _ => 8,
        }
    }

    fn operand_text(&self, precedence: u8) -> String {
        if self.precedence() < precedence { format!("({self})") } else { self.to_string() }
    }

    /// Splits a comprehension into its body and the text of its clauses. The body is the innermost node but is printed
    /// first.
    fn body_and_clauses(&self) -> (&Term, String) {
        let Self::Node(head @ (TermHead::For(_) | TermHead::If), parts) = self else { return (self, String::new()) };
        let (body, inner) = parts[0].body_and_clauses();
        let clause = match (head, &parts[1..]) {
            (TermHead::For(name), [from, to]) => {
                format!("for {name} in {}..{}", from.operand_text(4), to.operand_text(4))
            }
            (TermHead::For(name), [sequence]) => format!("for {name} in {}", sequence.operand_text(4)),
            (TermHead::For(name), _) => format!("for {name}"),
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
        let precedence = self.precedence();
        let joined = |between: &str, precedence| {
            parts.iter().map(|part| part.operand_text(precedence)).collect::<Vec<_>>().join(between)
        };
        match head {
            TermHead::List => write!(f, "[{}]", joined(", ", 0)),
            TermHead::Call(function) => write!(f, "{function}({})", joined(", ", 0)),
            TermHead::At => write!(f, "{}[{}]", parts[0].operand_text(precedence), parts[1]),
            TermHead::Not if matches!(parts[0], Self::Node(TermHead::In, _)) => {
                let [member, among] = [0, 1].map(|side| parts[0].parts()[side].operand_text(precedence + 1));
                write!(f, "{member} not in {among}")
            }
            TermHead::Not => write!(f, "!{}", parts[0].operand_text(precedence)),
            TermHead::Arithmetic(Arithmetic::Power) => f.write_str(&joined("^", precedence + 1)),
            TermHead::Arithmetic(operator) => {
                let (left, right) = (parts[0].operand_text(precedence), parts[1].operand_text(precedence + 1));
                write!(f, "{left} {} {right}", spelling(&ARITHMETIC, operator))
            }
            TermHead::Compare(relation) => {
                f.write_str(&joined(&format!(" {} ", spelling(&RELATIONS, relation)), precedence + 1))
            }
            TermHead::In => f.write_str(&joined(" in ", precedence + 1)),
            TermHead::And => f.write_str(&joined(" && ", precedence)),
            // An `&&` inside an `||` is printed in parentheses for clarity, although precedence does not require them.
            TermHead::Or => f.write_str(&joined(" || ", precedence + 2)),
            TermHead::For(_) | TermHead::If => {
                let (body, clauses) = self.body_and_clauses();
                write!(f, "{body}{clauses}")
            }
        }
    }
}
