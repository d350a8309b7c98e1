//! One parameter's constraints, as they are written in the package's metadata.

use std::collections::BTreeMap;
use std::ops::Not;

use serde::{Deserialize, Serialize};

use crate::problem::signature::Type;

/// The metadata keys that constrain one parameter. A field of a formatted string is declared with the same keys.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize)]
#[serde(deny_unknown_fields, default, rename_all = "kebab-case")]
pub struct Declared {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub name: Option<String>,
    #[serde(rename = "type", skip_serializing_if = "Option::is_none")]
    pub ty: Option<Type>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub length: Option<DeclaredRange>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub same_length_as: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub range: Option<DeclaredRange>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub element_length: Option<DeclaredRange>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub alphabet: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub words: Option<Vec<String>>,
    #[serde(skip_serializing_if = "Not::not")]
    pub rectangular: bool,
    #[serde(skip_serializing_if = "Not::not")]
    pub sorted: bool,
    #[serde(skip_serializing_if = "Not::not")]
    pub distinct: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub format: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub separator: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub items: Option<DeclaredRange>,
    #[serde(skip_serializing_if = "Not::not")]
    pub joined: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub digits: Option<u8>,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub fields: BTreeMap<String, Declared>,
}

#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
#[serde(untagged, expecting = "expected `[low, high]` or one exact value, each a number or a string such as \"n - 1\"")]
pub enum DeclaredRange {
    Between(Vec<End>),
    Exactly(End),
}

#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
#[serde(untagged)]
pub enum End {
    Int(i64),
    Real(f64),
    Formula(String),
}

impl Declared {
    /// Returns a copy of these constraints in which each key that `tighter` sets has its value from `tighter`.
    pub fn narrowed(&self, tighter: &Self) -> Self {
        let (own, tighter) = (self.clone(), tighter.clone());
        let mut fields = own.fields;
        for (name, field) in tighter.fields {
            let narrowed = fields.get(&name).map_or(field.clone(), |wider| wider.narrowed(&field));
            fields.insert(name, narrowed);
        }
        Self {
            name: own.name,
            ty: own.ty,
            length: tighter.length.or(own.length),
            same_length_as: tighter.same_length_as.or(own.same_length_as),
            range: tighter.range.or(own.range),
            element_length: tighter.element_length.or(own.element_length),
            alphabet: tighter.alphabet.or(own.alphabet),
            words: tighter.words.or(own.words),
            rectangular: own.rectangular || tighter.rectangular,
            sorted: own.sorted || tighter.sorted,
            distinct: own.distinct || tighter.distinct,
            format: tighter.format.or(own.format),
            separator: tighter.separator.or(own.separator),
            items: tighter.items.or(own.items),
            joined: own.joined || tighter.joined,
            digits: tighter.digits.or(own.digits),
            fields,
        }
    }

    /// Prints each key as one line of TOML. There are no table headers, so the lines can be put in any table.
    pub fn lines(&self) -> Vec<String> {
        let plain = toml::to_string(&Self { fields: BTreeMap::new(), ..self.clone() }).unwrap_or_default();
        let fields = self
            .fields
            .iter()
            .map(|(name, field)| format!("fields.{} = {{ {} }}", toml_edit::Key::new(name), field.lines().join(", ")));
        plain.lines().map(str::to_owned).chain(fields).collect()
    }
}
