//! The methods of text that no table can hold, and its patterns.

use super::Call;
use crate::port::code::{Expr, Op, quote};
use crate::port::lower::literals::text_literal;
use crate::port::lower::{Lowered, Lowerer, Value};
use crate::port::ty::{Access, Ty};

impl<'p> Lowerer<'p> {
    pub(super) fn text_method(&mut self, call: &Call<'_, 'p>) -> Lowered<Option<Value<'p>>> {
        let text = call.receiver();
        let argument = call.arg(1);
        Ok(Some(match call.name {
            "parse" => self.parsed(text, call.result)?,
            "as_str" | "as_mut_str" => self.adjusted(text, call.result)?,
            "into_boxed_str" | "into_string" | "into_owned" => text,
            "extend" => {
                self.extend(text, argument)?;
                Value::unit()
            }
            "get" => self.checked_slice(text, argument, call.result)?,
            "drain" => {
                let removed = self.removed(text, argument)?;
                let removed = self.state("removed", removed).map(|var| Value::place(Ty::string(), var))?;
                return Ok(self.text_plan("chars", removed, Vec::new(), &Ty::Char)?.map(|plan| plan.into_value()));
            }
            "replace_range" => {
                let text = self.repeatable_code(text)?;
                let bounds = self.bounds(argument)?;
                let [start, end] = self.span(&text, bounds)?;
                let args = [self.repeatable_code(start)?, self.read(end)?, self.pattern_text(call.arg(2))?];
                self.run(quote("%0.replace(~1, $2 - ~1, $3)", &[&text, &args[0], &args[1], &args[2]]));
                Value::unit()
            }
            "retain" => {
                let text = self.repeatable(text)?;
                let (test, _) = self.held(argument)?;
                let Some(chars) = self.text_plan("chars", text.clone(), Vec::new(), &Ty::Char)? else {
                    return Ok(None);
                };
                let empty = self.default_of(&text.ty)?;
                let kept = self.accumulated("kept", empty, chars, |this, kept, character, _| {
                    let character = this.pin(character)?;
                    let is_kept = this.verdict(&test, vec![character.clone()])?;
                    this.only_if(is_kept, |this| this.add_item(kept, character))
                })?;
                self.assign(text, kept)?;
                Value::unit()
            }
            "write_str" | "write_char" => return self.stream_method(call),
            name => {
                let Ty::Iterator(item) = call.result else { return Ok(None) };
                return Ok(self.text_plan(name, text, call.args[1..].to_vec(), item)?.map(|plan| plan.into_value()));
            }
        }))
    }

    /// Whether the pattern is a closure or a list of characters.
    pub fn is_char_test(&self, pattern: &Value<'p>) -> bool {
        matches!(pattern.ty.peeled(), Ty::Function(..)) || pattern.ty.peeled().is_contiguous()
    }

    pub(super) fn pattern(&mut self, pattern: Value<'p>) -> Lowered<Expr> {
        if self.is_char_test(&pattern) {
            let (test, _) = self.held(pattern)?;
            self.char_test(test)
        } else {
            self.pattern_text(pattern)
        }
    }

    pub fn char_test(&mut self, pattern: Value<'p>) -> Lowered<Expr> {
        let pattern = if pattern.ty.peeled().is_contiguous() {
            let list = self.peeled(pattern)?;
            let lent = self.lent_for_now(list, Access::Shared)?;
            self.pin(lent)?
        } else {
            pattern
        };
        let lambda = self.lambda(&[("c", Ty::Char)], &Ty::Bool, |this, args, destination| {
            if let Ty::Function(..) = pattern.ty.peeled() {
                let verdict = this.invoke(&pattern, args)?;
                return this.put(verdict, destination);
            }
            let list = this.read(pattern)?.without_view();
            let character = this.read(args[0].clone())?;
            this.put(Value::truth(quote("count($0.begin(), $0.end(), $1) > 0", &[&list, &character])), destination)
        });
        lambda.map(Expr::from)
    }

    /// A character or a text, as something that a `string_view` can be made of.
    pub fn pattern_text(&mut self, pattern: Value<'p>) -> Lowered<Expr> {
        let pattern = self.peeled(pattern)?;
        let is_char = pattern.ty == Ty::Char;
        let code = self.read(pattern)?.without_view();
        Ok(match &code.clone().loosened().op {
            _ if !is_char => code,
            Op::Literal(quoted) if quoted.len() == 3 => text_literal(&quoted.as_bytes()[1..2]),
            Op::Literal(quoted) if quoted == r"'\n'" => text_literal(b"\n"),
            _ => Expr::call("utf8", [code.loosened()]),
        })
    }
}
