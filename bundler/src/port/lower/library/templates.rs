//! Fills in a table's entry.

use std::sync::LazyLock;

use regex::Regex;

use super::{Call, table};
use crate::port::code::{self, Expr, Filling, Op, Role, Sigil, Stmt, Var, VarId};
use crate::port::lower::derives::Ability;
use crate::port::lower::literals::limit;
use crate::port::lower::value::{LONGEST, Maybe};
use crate::port::lower::{Alphabet, Lowered, Lowerer, Stop, Value};
use crate::port::ty::{Access, Int, Std, Ty, USIZE};

static DECLARATION: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"^(@[A-Z]|auto|size_t|string_view) ([a-z_]+)(?: = (.*))?$").expect("a valid pattern"));

/// What an entry may ask for with `needs`.
const NEEDS: [&str; 4] = ["order", "equality", "ends", "unicode"];

struct Filler<'f, 'p> {
    lowerer: &'f mut Lowerer<'p>,
    owner: &'f Ty,
    /// The call's result, or what that holds if it is an `Option` or a `Result`.
    payload: Ty,
    args: Vec<Expr>,
    locals: Vec<(&'static str, VarId)>,
    /// The template cannot be left halfway, so a refusal waits for its end.
    stop: Option<Stop>,
}

impl<'p> Lowerer<'p> {
    pub(super) fn tabled_method(&mut self, call: &Call<'_, 'p>) -> Lowered<Option<Value<'p>>> {
        self.tabled(call.owner(), call.name, call)
    }

    pub(super) fn tabled(&mut self, owner: &Ty, name: &str, call: &Call<'_, 'p>) -> Lowered<Option<Value<'p>>> {
        let fits = |entry: &&table::Entry| entry.conditions.iter().all(|condition| self.meets(condition, owner, call));
        let Some(entry) = table::entries(owner, name).find(fits) else { return Ok(None) };
        let mut template = entry.template;
        while let Some((need, rest)) =
            NEEDS.iter().find_map(|need| Some((need, template.strip_prefix(&format!("needs {need}; "))?)))
        {
            self.provide(need, owner)?;
            template = rest;
        }
        let args =
            (0..call.args.len()).map(|index| self.prepared(template, index, owner, call)).collect::<Lowered<_>>()?;
        let payload = if template.contains(" => ") || call.result.is(Std::Option) {
            call.result.argument(0)
        } else {
            call.result.clone()
        };
        let mut filler = Filler { lowerer: self, owner, payload, args, locals: Vec::new(), stop: None };
        let value = filler.filled(template, call.result)?;
        filler.stop.map_or(Ok(Some(value)), Err)
    }

    fn provide(&mut self, need: &str, owner: &Ty) -> Lowered<()> {
        match need {
            "order" => return self.require(&owner.argument(0), Ability::Order),
            "equality" => return self.require(&owner.argument(0), Ability::Equality),
            "ends" => self.need_part("Slice.ends"),
            _ => self.widen_alphabet(Alphabet::Unicode),
        }
        Ok(())
    }

    /// The code of an argument, fit for each of its uses in the template.
    fn prepared(&mut self, template: &str, index: usize, owner: &Ty, call: &Call<'_, 'p>) -> Lowered<Expr> {
        let uses =
            |marks: &str| marks.chars().map(|mark| template.matches(&format!("{mark}{index}")).count()).sum::<usize>();
        let mut value = call.arg(index);
        let count = uses("$%^~#");
        if count == 0 {
            self.discard(value)?;
            return Ok(Expr::literal(0));
        }
        let is_put_off = ["; ", " => ", " ? ", " && ", " || "].iter().any(|mark| template.contains(mark));
        let receiver = call.args[0].code().map(Expr::roots).unwrap_or_default();
        let reads_receiver = index > 0 && receiver.iter().any(|root| self.effects(&value).reads.contains(root));
        let may_change = reads_receiver && template.contains("%0") && (is_put_off || count > 1);
        if may_change || (is_put_off && index > 0 && !self.is_pure(&value)) {
            value = self.pin(value)?;
        }
        if uses("#") > 0 {
            let value = if count > 1 { self.repeatable(value)? } else { value };
            return if owner.is_text() { self.pattern(value) } else { self.key(value, &owner.argument(0)) };
        }
        if uses("^") > 0 {
            let ty = if owner.is_map() && index == 2 { owner.argument(1) } else { owner.argument(0) };
            let is_element =
                index > 0 && matches!((&value.ty, &ty), (Ty::Ref(..), Ty::Ref(..)) | (Ty::Tuple(_), Ty::Tuple(_)));
            let value = if is_element { self.coerced(value, &ty)? } else { value };
            let value = if count > 1 { self.repeatable(value) } else { Ok(value) }?;
            return self.stored(value);
        }
        let is_repeated = count > 1 || (is_put_off && !self.is_pure(&value));
        let lending = self.borrows(call.result).filter(|_| index == 0).map(|_| call.access());
        self.looked_upon(value, if uses("%") > 0 { Some(Access::Mutable) } else { lending }, is_repeated)
    }

    /// With an `access`, it must be a place.
    fn looked_upon(&mut self, value: Value<'p>, access: Option<Access>, is_repeated: bool) -> Lowered<Expr> {
        let mut value = self.peeled(value)?;
        if value.ty.is_unsized() {
            value = self.lent_for_now(value, access.unwrap_or(Access::Shared))?;
        } else if !value.is_place && !self.is_small(&value.ty) && access.is_some() {
            value = Value::place(value.ty.clone(), self.place_of(value)?);
        }
        let code = if is_repeated { self.repeatable_code(value)? } else { self.read(value)? };
        Ok(code.without_view())
    }
}

impl<'p> Filler<'_, 'p> {
    /// `statement; statement; condition => statement; value else error`, of which any part may be left out.
    fn filled(&mut self, template: &'static str, result: &Ty) -> Lowered<Value<'p>> {
        let Some((before, after)) = template.split_once(" => ") else {
            let value = self.block(template, template)?;
            return Ok(if result.is(Std::Option) { Maybe::some(value).typed(result.clone()) } else { value });
        };
        let (statements, condition) = before.rsplit_once("; ").unwrap_or(("", before));
        for statement in statements.split_terminator("; ") {
            self.statement(statement, template)?;
        }
        let condition = self.expr(condition);
        let (after, error) = after.split_once(" else ").map_or((after, None), |(after, error)| (after, Some(error)));
        let outer = std::mem::take(&mut self.lowerer.frame.statements);
        let value = self.block(after, template);
        let steps = std::mem::replace(&mut self.lowerer.frame.statements, outer);
        let error = match error.map(|error| self.expr(error)) {
            Some(code) => self.value_of(code, &result.argument(1))?,
            None => Value::nothing(result.argument(1)),
        };
        Ok(Maybe { condition, steps, value: value?, error }.typed(result.clone()))
    }

    fn block(&mut self, text: &'static str, template: &str) -> Lowered<Value<'p>> {
        let (statements, last) = text.rsplit_once(';').unwrap_or(("", text));
        for statement in statements.split_terminator("; ") {
            self.statement(statement, template)?;
        }
        if last.is_empty() {
            return Ok(Value::unit());
        }
        let code = self.expr(last);
        self.value_of(code, &self.payload.clone())
    }

    fn statement(&mut self, text: &'static str, template: &str) -> Lowered<()> {
        if let Some((condition, then)) = text.strip_prefix("if (").and_then(|rest| rest.rsplit_once(") then ")) {
            let statement = Stmt::when(self.expr(condition), vec![Stmt::Expr(self.expr(then))]);
            self.lowerer.emit(statement);
            return Ok(());
        }
        let Some(parts) = DECLARATION.captures(text) else {
            let code = self.expr(text);
            self.lowerer.run(code);
            return Ok(());
        };
        let [kind, name, value] = [1, 2, 3].map(|index| parts.get(index).map(|part| part.as_str()));
        let name = name.unwrap_or_default();
        let mut value = value.map(|value| self.expr(value));
        let role = if template.contains(&format!("%{name}")) { Role::State } else { Role::Shared };
        let var = match self.named_type(kind.unwrap_or_default()) {
            Some(ty) => {
                value = value.map(|mut code| match code.op {
                    Op::Move if !self.lowerer.owns_heap(&ty) => code.args.remove(0),
                    _ if kind == Some("string_view") => code.implicit("string_view"),
                    _ => code,
                });
                self.lowerer.variable(name, role, &ty)?
            }
            None => {
                let iterator = Var {
                    name: name.into(),
                    ty: "auto".into(),
                    role,
                    borrows: Some(Access::Mutable),
                    ..Var::default()
                };
                self.lowerer.vars.0.push(iterator)
            }
        };
        self.lowerer.emit(Stmt::Declare(var, value));
        self.locals.push((name, var));
        Ok(())
    }

    fn expr(&mut self, text: &str) -> Expr {
        code::parse_expr(text, self)
    }

    /// `&place` is a borrow, and `{a, b}` a tuple.
    fn value_of(&mut self, mut code: Expr, ty: &Ty) -> Lowered<Value<'p>> {
        match (&code.op, ty) {
            (Op::Move, _) if !self.lowerer.owns_heap(ty) => self.value_of(code.args.remove(0), ty),
            // A character's other case is an iterator, since it may be several characters.
            (_, Ty::Iterator(item)) if *self.owner == Ty::Char => {
                let only = self.value_of(code, item)?;
                self.lowerer.single(Maybe::some(only).optional()).map(|plan| plan.into_value())
            }
            (Op::Address, Ty::Ref(access, inner)) => {
                let place = self.lowerer.loaded(code.args.remove(0), inner);
                self.lowerer.borrowed(place, *access)
            }
            (Op::Braces(name), Ty::Tuple(parts)) if name.is_empty() => code
                .args
                .into_iter()
                .zip(parts.iter())
                .map(|(code, ty)| self.value_of(code, ty))
                .collect::<Lowered<_>>()
                .map(Value::tuple),
            (&Op::Var(var), _) if self.is_own_object(var) => Ok(self.lowerer.result(var, ty)),
            (_, Ty::Ref(_, inner)) if inner.is_unsized() => {
                let is_view =
                    **inner == Ty::Str && !matches!(code.op, Op::Var(_) | Op::Member(_) | Op::Index | Op::Deref);
                Ok(Value::of(ty.clone(), if is_view { code } else { code.implicit(self.lowerer.spell(ty)?) }))
            }
            (Op::Construct(_) | Op::Implicit(_) | Op::Var(_), _) => Ok(self.lowerer.made(code, ty)),
            _ => {
                let is_length = code.op == Op::Call && code.args[0].op == Op::Member("size".into());
                let value = self.lowerer.made(self.lowerer.narrowed(code, ty), ty);
                Ok(if is_length { value.at_most(Some(LONGEST)) } else { value })
            }
        }
    }

    /// Whether the entry declares it, and it is not just copied.
    fn is_own_object(&self, var: VarId) -> bool {
        self.locals.iter().any(|&(_, local)| local == var) && self.lowerer.vars[var].holding != code::Holding::Small
    }

    fn named_type(&self, word: &str) -> Option<Ty> {
        let int = self.owner.int().map(Int::unsigned);
        Some(match word {
            "@S" => self.owner.clone(),
            "@T" => self.owner.argument(0),
            "@V" => self.owner.argument(1),
            "@R" => self.payload.clone(),
            "@U" => Ty::Int(int?),
            "@W" => Ty::Int(Int { bits: int?.bits.max(32), ..int? }),
            "size_t" => USIZE,
            "string_view" => Ty::Str.shared(),
            _ => return None,
        })
    }
}

impl Filling for Filler<'_, '_> {
    fn argument(&mut self, sigil: Sigil, index: usize) -> Expr {
        let code = self.args[index].clone();
        match sigil {
            Sigil::Written => code.written(),
            Sigil::Expected => code.loosened(),
            Sigil::Given | Sigil::Read | Sigil::Key => code,
        }
    }

    fn spelled(&mut self, word: &str) -> String {
        let mut spelled = word.replace("@BITS", &self.owner.int().map_or(0, |int| int.bits).to_string());
        for name in ["@S", "@T", "@V", "@R", "@U", "@W"].into_iter().filter(|name| word.contains(name)) {
            match self.named_type(name).map(|ty| self.lowerer.spell(&ty)) {
                Some(Ok(ty)) => spelled = spelled.replace(name, &ty),
                failure => self.stop = failure.and_then(Result::err),
            }
        }
        spelled
    }

    fn variable(&self, name: &str) -> Option<Expr> {
        if let (Some(int), "@MIN" | "@MAX") = (self.owner.int().or(self.payload.int()), name) {
            return Some(limit(int, &name[1..]));
        }
        self.locals.iter().find(|(known, _)| *known == name).map(|&(_, var)| var.into())
    }

    fn is_ordered(&self) -> bool {
        !self.owner.is_float()
    }
}
