//! The binary operators.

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
    /// It gives an `Ordering`.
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

    /// That of the compound assignment, for an arithmetic operator.
    pub fn assigning_symbol(self) -> &'static str {
        ["+=", "-=", "*=", "/=", "%=", "&=", "|=", "^=", "<<=", ">>="][self as usize]
    }

    /// That of its trait.
    pub fn method(self) -> String {
        format!("{self:?}").to_lowercase()
    }

    pub fn is_comparison(self) -> bool {
        matches!(self, Self::Eq | Self::Ne | Self::Lt | Self::Le | Self::Gt | Self::Ge)
    }

    /// The comparison that says the same with its operands exchanged.
    pub fn mirrored(self) -> Self {
        match self {
            Self::Lt => Self::Gt,
            Self::Gt => Self::Lt,
            Self::Le => Self::Ge,
            Self::Ge => Self::Le,
            _ => self,
        }
    }

    /// The comparison that holds exactly when this does not, in a total order.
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
