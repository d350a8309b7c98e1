//! The types of the C++ syntax tree.

use std::fmt;

use crate::text::wording::listed;

#[derive(Clone, Debug, Default, PartialEq)]
pub enum CppType {
    #[default]
    Auto,
    /// A named type, with its template arguments.
    Named(String, Vec<CppType>),
    Const(Box<CppType>),
    Pointer(Box<CppType>),
    Reference(Box<CppType>),
    /// A forwarding reference `F&&`, which holds the name of the template parameter.
    Forwarding(String),
    /// A function type, `result(params)`.
    Signature(Box<CppType>, Vec<CppType>),
    /// A member type, such as `container::iterator`.
    Member(Box<CppType>, &'static str),
}

impl CppType {
    pub fn named(name: impl Into<String>) -> Self {
        Self::Named(name.into(), Vec::new())
    }

    pub fn of(name: &str, args: impl Into<Vec<Self>>) -> Self {
        Self::Named(name.into(), args.into())
    }

    pub fn constant(self) -> Self {
        Self::Const(Box::new(self))
    }

    pub fn pointer(self) -> Self {
        Self::Pointer(Box::new(self))
    }

    pub fn reference(self) -> Self {
        Self::Reference(Box::new(self))
    }

    /// Returns a named type's name without its template arguments, or an empty string for any other type.
    pub fn name(&self) -> &str {
        if let Self::Named(name, _) = self { name } else { "" }
    }

    /// Returns whether a variable of the type is initialised even without `{}`, as the standard library's classes are.
    pub fn starts_empty(&self) -> bool {
        match self {
            Self::Named(name, args) if args.is_empty() => name == "string" || name == "string_view",
            Self::Named(name, _) => name != "array" && name.starts_with(char::is_lowercase),
            _ => false,
        }
    }

    /// Returns whether the type can be written in a function-style cast `T(x)`, which `long long` cannot.
    pub fn is_one_word(&self) -> bool {
        matches!(self, Self::Member(..)) || matches!(self, Self::Named(name, _) if !name.contains(' '))
    }
}

impl fmt::Display for CppType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Auto => f.write_str("auto"),
            Self::Named(name, args) if args.is_empty() && name != "tuple" && name != "less" => f.write_str(name),
            Self::Named(name, args) => write!(f, "{name}<{}>", listed(args)),
            Self::Const(inner) if matches!(**inner, Self::Pointer(_)) => write!(f, "{inner} const"),
            Self::Const(inner) => write!(f, "const {inner}"),
            Self::Pointer(target) => write!(f, "{target}*"),
            Self::Reference(target) => write!(f, "{target}&"),
            Self::Forwarding(name) => write!(f, "{name}&&"),
            Self::Signature(result, params) => write!(f, "{result}({})", listed(params)),
            Self::Member(owner, name) => write!(f, "{owner}::{name}"),
        }
    }
}
