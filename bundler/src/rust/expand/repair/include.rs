//! Replaces each `include!` call by the code of the file that it names.

use super::builtin::Evaluator;
use super::write_out::WriteOut;
use super::{Repairs, splice};
use crate::diagnostic::Result;
use crate::rust::expand::load::{FileContent, Sources};
use crate::rust::expand::resolve::{CallPosition, NodeId, ResolvedProgram};
use crate::rust::syntax::lex::code;
use crate::rust::syntax::token::{Fragment, Token};

pub fn include_files(program: &ResolvedProgram<'_>, sources: &mut Sources<'_>, repairs: &mut Repairs) -> Result<()> {
    let mut write_out = WriteOut::new(program);
    for (id, node) in program.nodes.iter() {
        if program.standard_macro(id) != Some("include") {
            continue;
        }
        if program.written_call(id).is_some() {
            write_out.require(id, "includes a file", repairs)?;
            continue;
        }
        let ending = if node.makes_items() { ";" } else { "" };
        let mut tokens = match read(program, sources, id) {
            Ok(tokens) => tokens,
            Err(_) if node.is_conditional => {
                code(&format!("compile_error!(\"a file was not found\"){ending}"), node.at())
            }
            Err(error) => return Err(error.at(node.at().place())),
        };
        if !node.makes_items() {
            tokens = vec![Token::opaque(Fragment::Expr, tokens, node.at())];
        }
        splice::replace_call(node, &tokens, repairs);
    }
    Ok(())
}

fn read(program: &ResolvedProgram<'_>, sources: &mut Sources<'_>, id: NodeId) -> Result<Vec<Token>> {
    let (node, path) = (&program.nodes[id], Evaluator { program, sources }.file(id)?);
    let is_module_level = node.call().is_some_and(|call| call.position == CallPosition::Item);
    let source = sources.get_mut(node.krate);
    source.note_include(&node.at().file.path, &path)?;
    source.read_included(&path, if is_module_level { FileContent::Items } else { FileContent::Other })
}
