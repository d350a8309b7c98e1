//! The types that a TopCoder method can take and return, and a method's signature.

use std::fmt;
use std::str::FromStr;

use heck::ToSnakeCase;

use crate::text::wording::listed;

pub const MAX_PARAMS: usize = 64;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Scalar {
    Int,
    Long,
    Double,
    Char,
    Bool,
    String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, serde::Deserialize, serde::Serialize)]
#[serde(try_from = "String", into = "String")]
pub struct Type {
    pub scalar: Scalar,
    pub is_list: bool,
}

impl Type {
    pub fn element(self) -> Self {
        Self { is_list: false, ..self }
    }

    /// Returns whether values of this type have a length, as lists and strings do.
    pub fn is_sequence(self) -> bool {
        self.is_list || self.scalar == Scalar::String
    }

    /// Spells the type as an owned Rust type, such as `Vec<String>`.
    pub fn rust(self) -> String {
        let scalar = match self.scalar {
            Scalar::Int => "i32",
            Scalar::Long => "i64",
            Scalar::Double => "f64",
            Scalar::Char => "char",
            Scalar::Bool => "bool",
            Scalar::String => "String",
        };
        if self.is_list { format!("Vec<{scalar}>") } else { scalar.to_owned() }
    }

    /// Spells the type in C++, with the prefix `namespace` on the standard library's names.
    pub fn cpp(self, namespace: &str) -> String {
        let scalar = match self.scalar {
            Scalar::Int => "int",
            Scalar::Long => "long long",
            Scalar::Double => "double",
            Scalar::Char => "char",
            Scalar::Bool => "bool",
            Scalar::String => &format!("{namespace}string"),
        };
        if self.is_list { format!("{namespace}vector<{scalar}>") } else { scalar.to_owned() }
    }
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.cpp(""))
    }
}

/// Parses a type as it is spelled in C++, Java, C# or Python.
impl FromStr for Type {
    type Err = String;

    fn from_str(spelling: &str) -> Result<Self, String> {
        let compact = spelling.to_lowercase().split_whitespace().collect::<String>().replace("std::", "");
        let wrappers = [("vector<", ">"), ("", "[]"), ("tuple(", ")"), ("list[", "]"), ("list<", ">")];
        let element = wrappers.iter().find_map(|(open, close)| compact.strip_prefix(open)?.strip_suffix(close));
        let scalar = match element.unwrap_or(&compact) {
            "int" | "integer" => Scalar::Int,
            "long" | "longlong" | "longinteger" | "longlongint" | "int64" | "int64_t" => Scalar::Long,
            "double" | "float" => Scalar::Double,
            "char" | "character" | "string(char)" => Scalar::Char,
            "bool" | "boolean" => Scalar::Bool,
            "string" | "str" => Scalar::String,
            _ => {
                return Err(format!(
                    "unknown type `{}`; the types are int, long long, double, char, bool, string, and a vector of one",
                    spelling.trim()
                ));
            }
        };
        Ok(Self { scalar, is_list: element.is_some() })
    }
}

impl TryFrom<String> for Type {
    type Error = String;

    fn try_from(spelling: String) -> Result<Self, String> {
        spelling.parse()
    }
}

impl From<Type> for String {
    fn from(ty: Type) -> Self {
        ty.to_string()
    }
}

#[derive(Clone, Debug, Hash, serde::Serialize)]
pub struct Param {
    pub name: String,
    #[serde(rename = "type")]
    pub ty: Type,
}

#[derive(Clone, Debug, Hash)]
pub struct Signature {
    pub class: String,
    pub method: String,
    pub params: Vec<Param>,
    pub returns: Type,
}

impl Signature {
    /// Returns the method's name in snake case, which is the default name of the function in a reference solution.
    pub fn rust_function(&self) -> String {
        self.method.to_snake_case()
    }
}

impl fmt::Display for Signature {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let params = listed(self.params.iter().map(|param| format!("{} {}", param.ty, param.name)));
        write!(f, "{} {}({params})", self.returns, self.method)
    }
}

/// Returns whether `name` is an ASCII identifier. Only such names may be written into generated source code.
pub fn is_identifier(name: &str) -> bool {
    name.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_')
        && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
}
