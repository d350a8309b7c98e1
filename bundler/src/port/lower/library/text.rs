//! The methods of text that no table can hold, and its patterns.

use super::Call;
use crate::port::code::{Expr, Op, quote};
use crate::port::lower::literals::text_literal;
use crate::port::lower::{Lowered, Lowerer, Value};
use crate::port::ty::{Access, Ty};

impl<'p> Lowerer<'p> {
    pub(super) fn text_method(&mut self, call: &Call<'_, 'p>) -> Lowered<Option<Value<'p>>> {
        let (text, argument) = (call.receiver(), call.arg(1));
        Ok(Some(match call.name {
            "parse" => self.parsed(text, call.result)?,
            "as_str" | "as_mut_str" => self.adjusted(text, call.result)?,
            "into_boxed_str" | "into_string" | "into_owned" => text,
            "extend" => self.extend(text, argument).map(|()| Value::unit())?,
            "get" => self.checked_slice(text, argument, call.result)?,
            "drain" => {
                let removed = self.removed(text, argument)?;
                let removed = self.state("removed", removed).map(|var| Value::place(Ty::string(), var))?;
                return Ok(self.text_plan("chars", removed, Vec::new(), &Ty::Char)?.map(|plan| plan.into_value()));
            }
            "replace_range" => {
                let (text, bounds) = (self.repeatable_code(text)?, self.bounds(argument)?);
                let [start, end] = self.span(&text, bounds)?;
                let args = [self.repeatable_code(start)?, self.read(end)?, self.pattern_text(call.arg(2))?];
                self.run(quote("%0.replace(~1, $2 - ~1, $3)", &[&text, &args[0], &args[1], &args[2]]));
                Value::unit()
            }
            "retain" => {
                let (text, (test, _)) = (self.repeatable(text)?, self.held(argument)?);
                let Some(chars) = self.text_plan("chars", text.clone(), Vec::new(), &Ty::Char)? else {
                    return Ok(None);
                };
                let empty = self.default_of(&text.ty)?;
                let kept = self.accumulated("kept", empty, chars, |this, kept, character, _| {
                    let character = this.pin(character)?;
                    let is_kept = this.invoke(&test, vec![character.clone()]).and_then(|verdict| this.read(verdict))?;
                    this.only_if(is_kept, |this| this.add_item(kept, character))
                })?;
                self.assign(text, kept).map(|()| Value::unit())?
            }
            "write_str" | "write_char" => return self.stream_method(call),
            name => {
                let Ty::Iterator(item) = call.result else { return Ok(None) };
                return Ok(self.text_plan(name, text, call.args[1..].to_vec(), item)?.map(|plan| plan.into_value()));
            }
        }))
    }

    /// Whether the pattern is a closure or a list of characters.
    pub(in crate::port::lower) fn is_char_test(&self, pattern: &Value<'p>) -> bool {
        matches!(pattern.ty.peeled(), Ty::Function(..)) || pattern.ty.peeled().is_contiguous()
    }

    pub(super) fn pattern(&mut self, pattern: Value<'p>) -> Lowered<Expr> {
        if self.is_char_test(&pattern) {
            self.held(pattern).and_then(|(test, _)| self.char_test(test))
        } else {
            self.pattern_text(pattern)
        }
    }

    pub(in crate::port::lower) fn char_test(&mut self, pattern: Value<'p>) -> Lowered<Expr> {
        let pattern = if pattern.ty.peeled().is_contiguous() {
            self.peeled(pattern).and_then(|it| self.lent_for_now(it, Access::Shared)).and_then(|it| self.pin(it))?
        } else {
            pattern
        };
        let lambda = self.lambda(&[("c", Ty::Char)], &Ty::Bool, |this, args, destination| {
            if let Ty::Function(..) = pattern.ty.peeled() {
                return this.invoke(&pattern, args).and_then(|verdict| this.put(verdict, destination));
            }
            let (list, character) = (this.read(pattern)?.without_view(), this.read(args[0].clone())?);
            this.put(Value::truth(quote("count($0.begin(), $0.end(), $1) > 0", &[&list, &character])), destination)
        });
        lambda.map(Expr::from)
    }

    /// A character or a text, as something that a `string_view` can be made of.
    pub(in crate::port::lower) fn pattern_text(&mut self, pattern: Value<'p>) -> Lowered<Expr> {
        let pattern = self.peeled(pattern)?;
        let (is_char, code) = (pattern.ty == Ty::Char, self.read(pattern)?.without_view());
        Ok(match &code.clone().loosened().op {
            _ if !is_char => code,
            Op::Literal(quoted) if quoted.len() == 3 => text_literal(&quoted.as_bytes()[1..2]),
            Op::Literal(quoted) if quoted == r"'\n'" => text_literal(b"\n"),
            _ => Expr::call("utf8", [code.loosened()]),
        })
    }
}
