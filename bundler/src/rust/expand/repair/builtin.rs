//! Evaluates the standard macros whose result depends on the build machine or on the position of the call, such as
//! `include_str!`, `env!` and `line!`.

use std::path::PathBuf;

use super::write_out;
use crate::diagnostic::{Diagnostic, Result, fault};
use crate::files::{self, journal};
use crate::platform::paths;
use crate::rust::compiler::graph::CrateOwner;
use crate::rust::expand::load::Sources;
use crate::rust::expand::load::cfg::Decisions;
use crate::rust::expand::resolve::{NodeId, NodeKind, ResolvedProgram};
use crate::rust::syntax::grammar::split_commas;
use crate::rust::syntax::item::Item;
use crate::rust::syntax::lex::{code, template};
use crate::rust::syntax::macro_rules::dissolve;
use crate::rust::syntax::predicate::Truth;
use crate::rust::syntax::token::{Token, TokenKind, TokenSlice};
use crate::rust::syntax::write::on_one_line;

const LOCAL_PATHS: [&str; 3] = ["CARGO_MANIFEST_DIR", "CARGO_MANIFEST_PATH", "OUT_DIR"];

/// The length limit for a file name or an environment variable's name that `concat!` builds.
const MAX_NAME_BYTES: usize = 64 << 10;

/// The environment variables that online judges set. An `option_env!` of one is left for the judge to evaluate.
const JUDGES_VARIABLES: [&str; 3] = ["ONLINE_JUDGE", "ATCODER", "EVAL"];

/// What replaces a call of a macro such as `env!` or `include_str!` in the bundle.
#[derive(Default)]
pub struct BuiltinValue {
    /// The tokens that replace the call, or `None` if the call stays as it is written.
    pub tokens: Option<Vec<Token>>,
    /// A warning, if the call's value in the bundle differs from its value under `cargo run`.
    pub change: Option<Diagnostic>,
    pub file_read: Option<PathBuf>,
}

impl From<Token> for BuiltinValue {
    fn from(token: Token) -> Self {
        Self { tokens: Some(vec![token]), ..Self::default() }
    }
}

pub struct Evaluator<'a> {
    pub program: &'a ResolvedProgram<'a>,
    pub sources: &'a Sources<'a>,
}

impl Evaluator<'_> {
    /// Evaluates a call of a standard macro that depends on where or how the project is built. Returns `None` for any
    /// other node.
    pub fn value(&self, id: NodeId) -> Result<Option<BuiltinValue>> {
        let (node, at) = (&self.program.nodes[id], self.program.nodes[id].at());
        let value = match self.program.standard_macro(id).unwrap_or_default() {
            "env" => self.required_variable(id),
            "option_env" => self.optional_variable(id),
            "include_str" => self.string(id).and_then(|text| self.of_file(id, Token::string(&text, at))),
            "include_bytes" => self.file(id).and_then(|path| files::read_bytes(&path)).and_then(|bytes| {
                self.of_file(
                    id,
                    Token::new(TokenKind::Literal, &proc_macro2::Literal::byte_string(&bytes).to_string(), at),
                )
            }),
            "line" | "column" => {
                self.string(id).map(|number| Token::new(TokenKind::Literal, &format!("{number}u32"), at).into())
            }
            "module_path" => Ok(Token::string(&self.module_path(id), at).into()),
            "file" => self.file_name(id),
            "cfg" => return Ok(self.condition(id)),
            _ => return Ok(None),
        };
        match value {
            Ok(value) => Ok(Some(value)),
            Err(_) if node.is_conditional => Ok(Some(BuiltinValue {
                tokens: Some(code("compile_error!(\"this was not available when bundling\")", at)),
                ..BuiltinValue::default()
            })),
            Err(error) => Err(error.at(self.program.written_at(id).place())),
        }
    }

    fn condition(&self, id: NodeId) -> Option<BuiltinValue> {
        let node = &self.program.nodes[id];
        match self.sources.get(id.krate).flags.evaluate(&self.arguments(id), &mut Decisions::default()) {
            Truth::Known(truth) if node.item().tokens.is_as_written() => {
                Some(Token::new(TokenKind::Ident, &truth.to_string(), node.at()).into())
            }
            _ => None,
        }
    }

    fn of_file(&self, id: NodeId, content: Token) -> Result<BuiltinValue> {
        Ok(BuiltinValue { file_read: Some(self.file(id)?), ..content.into() })
    }

    fn file_name(&self, id: NodeId) -> Result<BuiltinValue> {
        let name = self.string(id)?;
        // For a file outside the workspace, Cargo makes `file!()` an absolute path, which the bundle does not keep.
        let change = name
            .starts_with("..")
            .then(|| self.warning(id, fault!("`file!()` is a path on this machine, so the bundle has {name:?}")));
        Ok(BuiltinValue { change, ..Token::string(&name, self.program.nodes[id].at()).into() })
    }

    fn required_variable(&self, id: NodeId) -> Result<BuiltinValue> {
        let (name, text, at) = (self.argument(id)?, self.string(id)?, self.program.nodes[id].at());
        if !LOCAL_PATHS.contains(&name.as_str()) {
            return Ok(Token::string(&text, at).into());
        }
        let change = self.warning(id, fault!("{name} is a path on this machine, so the bundle has \".\" instead"));
        Ok(BuiltinValue { change: Some(change), ..Token::string(".", at).into() })
    }

    fn optional_variable(&self, id: NodeId) -> Result<BuiltinValue> {
        let (name, at) = (self.argument(id)?, self.program.nodes[id].at());
        let is_set = self.variable(id, &name).is_some();
        // In the user's own code, `option_env!` may test a variable that only the judge sets. So a call is left for the
        // judge to evaluate if its variable is unset here, unless that is one of Cargo's own.
        let is_users = self.program.graph.crates[id.krate].owner != CrateOwner::ThirdParty
            && !name.starts_with("CARGO")
            && name != "OUT_DIR";
        if JUDGES_VARIABLES.contains(&name.as_str()) || (is_users && !is_set) {
            let change = is_set
                .then(|| self.warning(id, fault!("{name} is set here, but the bundle leaves it for the judge to set")));
            return Ok(BuiltinValue { change, ..BuiltinValue::default() });
        }
        if !is_set {
            return Ok(BuiltinValue {
                tokens: Some(code("::core::option::Option::None::<&'static str>", at)),
                ..BuiltinValue::default()
            });
        }
        let value = self.required_variable(id)?;
        Ok(BuiltinValue {
            tokens: value.tokens.map(|text| template("::core::option::Option::Some(@)", &[&text], at)),
            ..value
        })
    }

    fn warning(&self, id: NodeId, warning: Diagnostic) -> Diagnostic {
        warning.at(self.program.written_at(id).place())
    }

    fn variable(&self, id: NodeId, name: &str) -> Option<String> {
        let (graph, script) = (self.program.graph, &self.sources.get(id.krate).script);
        let mut by_cargo = script.variables.iter().cloned().chain(graph.crates[id.krate].variables());
        let configured = || graph.workspace.config.variables.get(name).map(|value| value.display().to_string());
        // If `cargo run` started this tool, Cargo's variables in our environment describe the tool, not the project.
        let inherited = || std::env::var(name).ok().filter(|_| name != "OUT_DIR" && !name.starts_with("CARGO_BIN_"));
        by_cargo.find(|(known, _)| known == name).map(|(_, value)| value).or_else(configured).or_else(inherited)
    }

    pub(super) fn file(&self, id: NodeId) -> Result<PathBuf> {
        let file = self.program.nodes[id].call_site().file.path.with_file_name("").join(self.argument(id)?);
        journal::note(&file);
        Ok(file)
    }

    fn arguments(&self, id: NodeId) -> Vec<Token> {
        self.program.nodes[id].call().map(|call| dissolve(call.input.inner())).unwrap_or_default()
    }

    fn argument(&self, id: NodeId) -> Result<String> {
        self.constant(split_commas(&self.arguments(id)).next().unwrap_or_default(), id, &mut 0)
    }

    /// Evaluates a macro call that yields a constant, such as `concat!` or `env!`, and returns its value as text.
    fn string(&self, id: NodeId) -> Result<String> {
        let program = self.program;
        let written = program.nodes[id].call_site();
        match program.standard_macro(id).unwrap_or_default() {
            "concat" => {
                let (mut text, mut next_call) = (String::new(), 0);
                for part in split_commas(&self.arguments(id)) {
                    text += &self.constant(part, id, &mut next_call)?;
                    if text.len() > MAX_NAME_BYTES {
                        return Err(fault!("this name is longer than the limit of {} KiB", MAX_NAME_BYTES >> 10));
                    }
                }
                Ok(text)
            }
            "env" | "option_env" => {
                let name = self.argument(id)?;
                self.variable(id, &name).ok_or_else(|| {
                    fault!("the environment variable `{name}` is not set").help("set it as for `cargo run`")
                })
            }
            "include_str" => Ok(fs_err::read_to_string(self.file(id)?)?),
            "stringify" => Ok(on_one_line(&self.arguments(id))),
            "line" => Ok(written.line.to_string()),
            "column" => Ok((written.column + 1).to_string()),
            "file" => Ok(paths::relative(&written.file.path, program.graph.workspace.root()).display().to_string()),
            "module_path" => Ok(self.module_path(id)),
            _ => self.constant(&write_out::expansion(program, id).unwrap_or_default(), id, &mut 0),
        }
    }

    fn module_path(&self, id: NodeId) -> String {
        let mut names = Vec::new();
        for node in self.program.ancestry(id).map(|node| &self.program.nodes[node]) {
            match (&node.what, node.parent) {
                (NodeKind::Module(_), Some(_)) => names.push(node.name),
                (NodeKind::Module(_), None) => names.push(self.program.graph.crates[node.krate].name),
                _ => {}
            }
        }
        names.reverse();
        names.join("::")
    }

    /// Evaluates a macro argument that is a literal, or a call that expands to one. The calls in the input of `parent`
    /// are its child nodes in source order, and `next_call` is the index of the next one.
    fn constant(&self, tokens: &[Token], parent: NodeId, next_call: &mut usize) -> Result<String> {
        let unknown = || {
            fault!("cannot work out this macro's argument").help("write it as a string, or with `concat!` and `env!`")
        };
        match tokens {
            [only] if only.has_inner() => self.constant(only.inner(), parent, next_call),
            [minus, number] if minus.text == "-" => {
                Ok(format!("-{}", self.constant(std::slice::from_ref(number), parent, next_call)?))
            }
            [only] => match syn::parse_str(only.text).map_err(|_| unknown())? {
                syn::Lit::Str(text) => Ok(text.value()),
                syn::Lit::Char(character) => Ok(character.value().into()),
                syn::Lit::Int(number) => Ok(number.base10_digits().into()),
                syn::Lit::Float(number) => Ok(number.base10_digits().into()),
                _ => Ok(only.text.into()),
            },
            _ => {
                let child =
                    Item::parse(tokens).and(self.program.nodes[parent].children.get(*next_call)).ok_or_else(unknown)?;
                *next_call += 1;
                self.string(*child)
            }
        }
    }
}
