//! Prints C++ statements and functions.

mod expressions;

use rustc_hash::FxHashSet;

use super::{CppReceiver, CppType, Expr, Function, Head, Op, Stmt, VarId, Vars};
use crate::port::ir::Label;
use crate::text::wording::listed;
use expressions::tested;

pub const INDENT: &str = "    ";
/// The longest line on which a single statement may share the line of its `if` or `for`.
const LONGEST_JOINED: usize = 100;

pub struct CppPrinter<'a> {
    pub vars: &'a Vars,
    /// The member names of the struct that the code is in. Each hides any global with the same name.
    pub members: &'a FxHashSet<String>,
    pub locals: FxHashSet<String>,
    /// The function's `goto` labels, in the order in which they are numbered.
    pub labels: Vec<Label>,
}

pub fn indented(text: &str) -> String {
    text.lines().map(|line| if line.is_empty() { "\n".into() } else { format!("{INDENT}{line}\n") }).collect()
}

pub fn comments(lines: &[String]) -> String {
    lines.iter().map(|line| comment(line) + "\n").collect()
}

/// Formats one line as a C++ comment. A final backslash, or the trigraph `??/`, would continue the comment onto the
/// next line, so a full stop is added after it.
fn comment(line: &str) -> String {
    let line = line.replace(|c: char| c.is_control(), " ");
    let ending =
        if line.trim_end().ends_with(['\\', '/']) && (line.contains('\\') || line.contains("??")) { "." } else { "" };
    format!("// {line}").trim_end().to_owned() + ending
}

impl CppPrinter<'_> {
    fn params(&self, params: &[VarId]) -> String {
        listed(params.iter().map(|&param| self.variable(param)))
    }

    fn variable(&self, id: VarId) -> String {
        let var = &self.vars[id];
        let marks = [(var.is_unread, "[[maybe_unused]] "), (var.is_static, "static ")];
        let marks: String = marks.into_iter().filter_map(|(has_it, mark)| has_it.then_some(mark)).collect();
        format!("{marks}{} {}", var.ty, var.name)
    }

    /// Prints a function's signature. `owner` is the struct's name, if the function is a member that is defined outside
    /// its struct.
    pub fn signature(&self, function: &Function, owner: Option<&str>) -> String {
        let Function { name, templates, result, params, receiver, .. } = function;
        let template = match &templates[..] {
            [] => String::new(),
            names => format!("template <{}>\n", listed(names.iter().map(|name| format!("class {name}")))),
        };
        let before = if *receiver == CppReceiver::Static && owner.is_none() { "static " } else { "" };
        let after = if *receiver == CppReceiver::Const { " const" } else { "" };
        let owner = owner.map(|owner| format!("{owner}::")).unwrap_or_default();
        format!("{template}{before}{result} {owner}{name}({}){after}", self.params(params))
    }

    /// Prints a function's or lambda's body in braces, on one line if it is a single short statement.
    pub fn body(&self, statements: &[Stmt]) -> String {
        let text = self.statements(statements);
        match statements {
            [only] if only.bodies().is_empty() && is_short(&text, 60) => format!("{{ {} }}", text.trim_end()),
            _ => self.braced(statements),
        }
    }

    pub fn braced(&self, statements: &[Stmt]) -> String {
        if statements.is_empty() { "{}".into() } else { format!("{{\n{}}}", indented(&self.statements(statements))) }
    }

    fn statements(&self, statements: &[Stmt]) -> String {
        let mut text = String::new();
        let mut open_type = None;
        for statement in statements {
            let read = statement.declared().first().map(|&var| &self.vars[var]).filter(|var| var.is_read_into);
            let shares_line = read.filter(|var| open_type == Some(&var.ty));
            open_type = read.map(|var| &var.ty);
            if let Some(var) = shares_line {
                text.insert_str(text.len() - ";\n".len(), &format!(", {}", var.name));
                continue;
            }
            let has_room = text.ends_with(";\n") && !text.lines().last().is_some_and(|line| line.contains("//"));
            if matches!(statement, Stmt::Remark(_)) && has_room {
                text.pop();
                text += "  ";
            }
            text += &self.statement(statement);
            text.push('\n');
        }
        text
    }

    fn label(&self, label: Label) -> String {
        match self.labels.iter().position(|&known| known == label) {
            Some(index) if self.labels.len() > 1 => format!("done{}", index + 1),
            _ => "done".into(),
        }
    }

    fn statement(&self, statement: &Stmt) -> String {
        match statement {
            Stmt::Comments(lines) => comments(lines).trim_end().to_owned(),
            Stmt::Remark(line) => comment(line),
            Stmt::Declare(var, value) => self.declaration(*var, value.as_ref()) + ";",
            Stmt::Unpack(keyword, vars, value) => format!("{} = {};", self.unpacked(keyword, vars), self.expr(value)),
            Stmt::Expr(expr) => self.expr(expr) + ";",
            Stmt::If(condition, then, otherwise) => self.conditional(condition, then, otherwise),
            Stmt::Loop(head, body) => self.governed(self.head(head), body),
            Stmt::Block(None, body) => self.braced(body),
            // A `goto` may not jump past a declaration that is still in scope at its label, so the declarations get
            // their own braces.
            Stmt::Block(Some(label), body) if body.iter().any(Stmt::is_declaration) => {
                format!("{}\n{}:;", self.braced(body), self.label(*label))
            }
            Stmt::Block(Some(label), body) => format!("{}{}:;", self.statements(body), self.label(*label)),
            Stmt::Goto(label) => format!("goto {};", self.label(*label)),
            Stmt::Break => "break;".into(),
            Stmt::Continue => "continue;".into(),
            Stmt::Return(None) => "return;".into(),
            Stmt::Return(Some(value)) => format!("return {};", self.expr(value)),
        }
    }

    fn unpacked(&self, keyword: &CppType, vars: &[VarId]) -> String {
        format!("{keyword} [{}]", listed(vars.iter().map(|&var| &self.vars[var].name)))
    }

    fn declaration(&self, id: VarId, value: Option<&Expr>) -> String {
        let start = self.variable(id);
        let ty = &self.vars[id].ty;
        // `T x(U(y));` would declare a function, so such an initialiser is written with `=` instead.
        let is_like_parameter = |arg: &Expr| matches!(arg.op, Op::Construct(_) | Op::Implicit(_));
        match value.map(|value| (&value.op, &value.args[..], value)) {
            None if ty.starts_empty() || self.vars[id].is_read_into => start,
            None => start + "{}",
            Some((Op::Name(name), ..)) if name == "nullopt" => start,
            Some((Op::Construct(constructed) | Op::Braces(Some(constructed)), [], _)) if constructed == ty => {
                self.declaration(id, None)
            }
            Some((Op::Construct(constructed), args, _))
                if constructed == ty
                    && ty.starts_empty()
                    && !args.iter().all(|arg| is_like_parameter(arg) || arg.is_text_literal()) =>
            {
                format!("{start}({})", self.list(args))
            }
            Some((.., value)) => format!("{start} = {}", self.expr(value)),
        }
    }

    fn head(&self, head: &Head) -> String {
        match head {
            Head::While(condition) => format!("while ({})", self.expr(tested(condition))),
            Head::For { counter, start, condition, step } => {
                let condition = format!(" {}", self.expr(condition));
                let step = step.as_ref().map(|step| format!(" {}", self.expr(step))).unwrap_or_default();
                format!("for ({} = {};{condition};{step})", self.variable(*counter), self.expr(start))
            }
            Head::Each(var, items) => format!("for ({} : {})", self.variable(*var), self.range(items)),
            Head::EachUnpacked(keyword, vars, items) => {
                format!("for ({} : {})", self.unpacked(keyword, vars), self.range(items))
            }
        }
    }

    /// Prints the range of a range-based `for`. A string literal gets the `sv` suffix, since the loop would otherwise
    /// visit its terminating NUL.
    fn range(&self, items: &Expr) -> String {
        if items.is_text_literal() { self.object(items) } else { self.expr(items) }
    }

    fn governed(&self, head: String, body: &[Stmt]) -> String {
        let is_simple =
            matches!(body, [only] if only.bodies().is_empty() && only.declared().is_empty() && !only.is_comment());
        let joined = is_simple.then(|| format!("{head} {}", self.statement(&body[0])));
        joined.filter(|line| is_short(line, LONGEST_JOINED)).unwrap_or_else(|| format!("{head} {}", self.braced(body)))
    }

    fn conditional(&self, condition: &Expr, then: &[Stmt], otherwise: &[Stmt]) -> String {
        let head = format!("if ({})", self.expr(tested(condition)));
        match otherwise {
            [] => self.governed(head, then),
            [Stmt::If(next, body, rest)] if rest.is_empty() => {
                format!("{head} {} else if ({}) {}", self.braced(then), self.expr(tested(next)), self.braced(body))
            }
            [Stmt::If(next, body, rest)] => {
                format!("{head} {} else {}", self.braced(then), self.conditional(next, body, rest))
            }
            _ => format!("{head} {} else {}", self.braced(then), self.braced(otherwise)),
        }
    }
}

fn is_short(text: &str, most: usize) -> bool {
    text.len() <= most && !text.trim_end().contains('\n') && !text.contains("//")
}
