//! The standard macros that read the build machine: `include!`, `env!` and their kin.

use std::path::PathBuf;

use super::write_out;
use crate::diagnostic::{Diagnostic, Result, fault};
use crate::project::Workspace;
use crate::rust::compiler::graph::Owner;
use crate::rust::expand::load::Sources;
use crate::rust::expand::load::cfg::{Decisions, Truth};
use crate::rust::expand::resolve::{NodeId, Program, What};
use crate::rust::syntax::grammar::split_commas;
use crate::rust::syntax::item::Item;
use crate::rust::syntax::lex::{code, template};
use crate::rust::syntax::macro_rules::dissolve;
use crate::rust::syntax::token::{Kind, Token, TokenSlice};
use crate::rust::syntax::write::on_one_line;
use crate::{files, paths};

const LOCAL_PATHS: [&str; 3] = ["CARGO_MANIFEST_DIR", "CARGO_MANIFEST_PATH", "OUT_DIR"];

pub struct Evaluator<'a> {
    pub program: &'a Program<'a>,
    pub sources: &'a Sources<'a>,
}

impl Evaluator<'_> {
    /// What to write instead of this call, if its value depends on where or how the project is built.
    pub fn replacement(&self, id: NodeId, warnings: &mut Vec<Diagnostic>) -> Result<Option<Vec<Token>>> {
        let (node, source) = (&self.program.nodes[id], self.sources.get(self.program.nodes[id].krate));
        let (Some(call), Some(name), at) = (node.call(), self.program.standard_macro(id), node.at()) else {
            return Ok(None);
        };
        let literal = |text: &str| vec![Token::new(Kind::Literal, text, at)];
        let mut variable = || -> Result<Option<Token>> {
            let name = self.argument(id)?;
            let value = self.variable(id, &name);
            if value.is_some() && LOCAL_PATHS.contains(&name.as_str()) {
                warnings.push(
                    fault!("{name} is a path on this machine, so the bundle has \".\" instead")
                        .at(self.program.written_at(id).place()),
                );
                return Ok(Some(Token::string(".", at)));
            }
            Ok(value.map(|value| Token::string(&value, at)))
        };
        let replacement = match name {
            "env" => variable().and_then(|value| {
                Ok(vec![value.map_or_else(|| self.string(id).map(|text| Token::string(&text, at)), Ok)?])
            }),
            "option_env" => variable().map(|value| match value {
                Some(value) => template("::core::option::Option::Some(@)", &[&[value]], at),
                None => code("::core::option::Option::None::<&'static str>", at),
            }),
            "include_str" | "module_path" => self.string(id).map(|text| vec![Token::string(&text, at)]),
            "include_bytes" => self
                .file(id)
                .and_then(|path| files::read_bytes(&path))
                .map(|bytes| literal(&proc_macro2::Literal::byte_string(&bytes).to_string())),
            // Where a registry crate lies is a local matter, and shows only in its panics.
            "line" | "column" | "file" if self.program.graph.crates[node.krate].owner == Owner::ThirdParty => {
                return Ok(None);
            }
            "line" | "column" => self.string(id).map(|number| literal(&format!("{number}u32"))),
            "file" => self.string(id).map(|text| vec![Token::string(&text, at)]),
            "cfg" => match source.flags.evaluate(&dissolve(call.input.inner()), &mut Decisions::default()) {
                Truth::Known(truth) if node.item().tokens.is_as_written() => Ok(code(&truth.to_string(), at)),
                _ => return Ok(None),
            },
            _ => return Ok(None),
        };
        match replacement {
            Err(_) if node.is_conditional => {
                Ok(Some(code("compile_error!(\"this was not available when bundling\")", at)))
            }
            replacement => replacement.map(Some).map_err(|error| error.at(self.program.written_at(id).place())),
        }
    }

    fn variable(&self, id: NodeId, name: &str) -> Option<String> {
        let krate = self.program.nodes[id].krate;
        let known = self
            .sources
            .get(krate)
            .script
            .variables
            .clone()
            .into_iter()
            .chain(self.program.graph.crates[krate].variables());
        // Cargo's variables in our own environment describe this tool, when `cargo run` started it.
        let inherited = || std::env::var(name).ok().filter(|_| name != "OUT_DIR" && !name.starts_with("CARGO_BIN_"));
        let set = known.into_iter().find(|(known, _)| known == name).map(|(_, value)| value);
        set.or_else(inherited).or_else(|| Workspace::configured_variable(name))
    }

    pub(super) fn file(&self, id: NodeId) -> Result<PathBuf> {
        Ok(self.program.written_at(id).file.path.with_file_name("").join(self.argument(id)?))
    }

    fn arguments(&self, id: NodeId) -> Vec<Token> {
        self.program.nodes[id].call().map(|call| dissolve(call.input.inner())).unwrap_or_default()
    }

    fn argument(&self, id: NodeId) -> Result<String> {
        self.constant(split_commas(&self.arguments(id)).next().unwrap_or_default(), id, &mut 0)
    }

    /// The text that a call expands to.
    fn string(&self, id: NodeId) -> Result<String> {
        let program = self.program;
        let written = program.written_at(id);
        match program.standard_macro(id).unwrap_or_default() {
            "concat" => {
                let mut next_call = 0;
                split_commas(&self.arguments(id)).map(|part| self.constant(part, id, &mut next_call)).collect()
            }
            "env" => {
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
                (What::Module(_), Some(_)) => names.push(node.name),
                (What::Module(_), None) => names.push(self.program.graph.crates[node.krate].name),
                _ => {}
            }
        }
        names.reverse();
        names.join("::")
    }

    /// A literal, or a call that expands to one. The calls among `parent`'s tokens are its children, in order.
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
