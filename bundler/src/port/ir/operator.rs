//! The IR's binary operators.

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum BinOp {
    Add,
    Sub,
    Mul,
    Div,
    Rem,
    BitAnd,
    BitOr,
    BitXor,
    Shl,
    Shr,
    Eq,
    Ne,
    Lt,
    Le,
    Gt,
    Ge,
    /// The three-way comparison, whose result is an `Ordering`.
    Cmp,
    Min,
    Max,
}

impl BinOp {
    pub const ALL: [Self; 16] = {
        use BinOp::*;
        [Add, Sub, Mul, Div, Rem, BitAnd, BitOr, BitXor, Shl, Shr, Eq, Ne, Lt, Le, Gt, Ge]
    };

    pub fn symbol(self) -> &'static str {
        let symbols = ["+", "-", "*", "/", "%", "&", "|", "^", "<<", ">>", "==", "!=", "<", "<=", ">", ">="];
        [&symbols[..], &["cmp", "min", "max"]].concat()[self as usize]
    }

    /// Returns the compound assignment symbol, such as `+=`. The operator must be arithmetic or bitwise.
    pub fn assigning_symbol(self) -> &'static str {
        ["+=", "-=", "*=", "/=", "%=", "&=", "|=", "^=", "<<=", ">>="][self as usize]
    }

    /// Returns the name of the trait method that implements the operator, such as `add`.
    pub fn method(self) -> String {
        format!("{self:?}").to_lowercase()
    }

    pub fn is_comparison(self) -> bool {
        matches!(self, Self::Eq | Self::Ne | Self::Lt | Self::Le | Self::Gt | Self::Ge)
    }

    /// Returns the comparison that gives the same result when the operands are swapped, so `<` becomes `>`.
    pub fn mirrored(self) -> Self {
        match self {
            Self::Lt => Self::Gt,
            Self::Gt => Self::Lt,
            Self::Le => Self::Ge,
            Self::Ge => Self::Le,
            _ => self,
        }
    }

    /// Returns the negation of the comparison, so `<` becomes `>=`. This is valid only for a total order.
    pub fn opposite(self) -> Self {
        match self {
            Self::Eq => Self::Ne,
            Self::Ne => Self::Eq,
            Self::Lt => Self::Ge,
            Self::Ge => Self::Lt,
            Self::Gt => Self::Le,
            _ => Self::Gt,
        }
    }
}
