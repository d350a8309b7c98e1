//! The TOML tables of the metadata as they are deserialised, before validation.

use std::collections::BTreeMap;
use std::path::PathBuf;

use serde::Deserialize;
use toml::Spanned;

use crate::judge::Profiles;
use crate::problem::OnOverflow;
use crate::problem::comparison::CompareMode;
use crate::problem::constraints::Declared;
use crate::problem::signature::Type;

#[derive(Deserialize)]
pub struct Section<T> {
    pub metadata: Option<Metadata<T>>,
}

#[derive(Deserialize)]
pub struct Metadata<T> {
    pub arena: Option<T>,
}

#[derive(Deserialize)]
pub struct Manifest {
    pub package: Option<Section<Spanned<Table>>>,
}

#[derive(Deserialize)]
pub struct RootManifest {
    pub workspace: Option<Section<SharedTable>>,
}

/// The `[workspace.metadata.arena]` table: the settings that all the problems of a workspace share.
#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields, default, rename_all = "kebab-case")]
pub struct SharedTable {
    pub features: Option<Vec<String>>,
    pub default_features: Option<bool>,
    pub judge: Option<String>,
    pub judges: Profiles,
    pub include: Vec<PathBuf>,
    pub template: Option<PathBuf>,
    pub submit: Option<Vec<String>>,
}

/// The `[package.metadata.arena]` table, which describes one problem.
#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields, default, rename_all = "kebab-case")]
pub struct Table {
    pub name: Option<Spanned<String>>,
    pub title: Option<String>,
    pub url: Option<String>,
    pub class: Option<Spanned<String>>,
    pub method: Option<Spanned<String>>,
    pub returns: Option<Type>,
    pub params: Vec<Spanned<Declared>>,
    pub require: Vec<Spanned<String>>,
    pub function: Option<Spanned<String>>,
    pub features: Option<Vec<String>>,
    pub default_features: Option<bool>,
    pub cpp: Option<Spanned<PathBuf>>,
    pub derive_cpp: Option<Spanned<bool>>,
    pub cpp_standard: Option<u32>,
    pub include: Vec<PathBuf>,
    pub cases: Option<Spanned<PathBuf>>,
    pub dist: Option<PathBuf>,
    pub submit: Option<Vec<String>>,
    pub time_limit: Option<Spanned<f64>>,
    pub memory_limit: Option<Spanned<f64>>,
    pub stack_limit: Option<Spanned<f64>>,
    pub tolerance: Option<Spanned<f64>>,
    pub compare: Option<Spanned<CompareMode>>,
    pub overflow: OnOverflow,
    pub input_file: Option<Spanned<String>>,
    pub output_file: Option<Spanned<String>>,
    pub interactive: Option<Spanned<bool>>,
    pub interactor: Option<Spanned<HelperEntry>>,
    pub generator: Option<Spanned<HelperEntry>>,
    pub generators: Vec<Spanned<HelperEntry>>,
    pub validator: Option<Spanned<HelperEntry>>,
    pub checker: Option<Spanned<HelperEntry>>,
    pub reference: ReferenceTable,
    pub unread: Vec<String>,
    pub judge: Option<Spanned<String>>,
    pub judges: Profiles,
}

#[derive(Deserialize)]
#[serde(untagged, expecting = "expected the path of a program, or a command as a list of words")]
pub enum HelperEntry {
    File(PathBuf),
    Command(Vec<String>),
}

#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct ReferenceTable {
    pub path: Option<Spanned<PathBuf>>,
    pub function: Option<Spanned<String>>,
    pub params: BTreeMap<Spanned<String>, Declared>,
    pub generator: Option<Spanned<HelperEntry>>,
}
