//! The entries of maps. One is kept as its map and its key.

use super::Call;
use crate::port::code::{Expr, quote};
use crate::port::lower::{Form, Lowered, Lowerer, Value};
use crate::port::ty::{Access, Std, Ty};

impl<'p> Lowerer<'p> {
    pub(super) fn entry_of(&mut self, map: Value<'p>, key: Value<'p>) -> Lowered<Value<'p>> {
        let ty = map.ty.clone().inside(Std::Entry);
        let map = self.borrowed(map, Access::Mutable)?;
        let map = self.pin(map)?;
        let key = self.pin_as("key", key)?;
        Ok(Value::new(ty, Form::Entry(Box::new([map, key]))))
    }

    fn entry_codes(&mut self, [map, key]: &[Value<'p>; 2]) -> Lowered<[Expr; 2]> {
        let key = Value { is_place: false, ..key.clone() };
        let key = if key.code().is_some() {
            self.stored(key)?
        } else {
            let key = self.copied(key)?;
            self.stored(key)?
        };
        Ok([self.read(map.clone())?, if key.is_literal() { key.loosened() } else { key }])
    }

    pub fn is_occupied(&mut self, entry: &[Value<'p>; 2]) -> Lowered<Expr> {
        self.entry_codes(entry).map(|[map, key]| quote("$0.count($1) > 0", &[&map, &key]))
    }

    pub(super) fn entry_method(&mut self, entry: &[Value<'p>; 2], call: &Call<'_, 'p>) -> Lowered<Option<Value<'p>>> {
        let [map, key] = self.entry_codes(entry)?;
        let ty = entry[0].ty.peeled().argument(1);
        let argument = call.arg(1);
        let slot = self.loaded(quote("%0[$1]", &[&map, &key]), &ty);
        let place = match call.name {
            "key" => return self.borrowed(entry[1].clone(), Access::Shared).map(Some),
            "get" | "get_mut" | "into_mut" => slot,
            "or_default" if self.starts_as_default(&ty) => slot,
            "or_insert" => {
                let value = self.coerced(argument, &ty)?;
                let value = self.stored(value)?;
                let is_default = value.is_zero() && (self.starts_as_default(&ty) || !ty.is(Std::Box));
                if is_default {
                    slot
                } else {
                    self.loaded(quote("%0.try_emplace($1, $2).first->second", &[&map, &key, &value]), &ty)
                }
            }
            "or_default" | "or_insert_with" | "or_insert_with_key" => {
                let given =
                    call.name.ends_with("key").then(|| self.borrowed(entry[1].clone(), Access::Shared)).transpose()?;
                let make = |this: &mut Self| {
                    let value = this.fallback(call.name, argument, Vec::from_iter(given), &ty)?;
                    this.stored(value)
                };
                let (statements, made) = self.apart(make)?;
                if !statements.is_empty() || !made.as_ref().is_some_and(Expr::is_zero) {
                    self.only_if(quote("$0.count($1) == 0", &[&map, &key]), |this| {
                        this.after(statements)?;
                        if let Some(made) = &made {
                            this.run(quote("%0.emplace($1, $2)", &[&map, &key, made]));
                        }
                        Ok(())
                    })?;
                }
                slot
            }
            "insert" if call.result.argument(0) == ty && matches!(call.result, Ty::Ref(Access::Mutable, _)) => {
                let value = self.coerced(argument, &ty)?;
                let value = self.stored(value)?;
                self.loaded(quote("%0.emplace($1, $2).first->second", &[&map, &key, &value]), &ty)
            }
            "insert" => return self.replaced(slot, argument).map(Some),
            "remove" => {
                let old = self.state("removed", slot)?;
                self.run(quote("%0.erase($1)", &[&map, &key]));
                return Ok(Some(self.result(old, &ty)));
            }
            "and_modify" => {
                let is_occupied = self.is_occupied(entry)?;
                self.only_if(is_occupied, |this| {
                    let lent = this.borrowed(slot, Access::Mutable)?;
                    let done = this.invoke(&argument, vec![lent])?;
                    this.discard(done)
                })?;
                return Ok(Some(call.receiver()));
            }
            _ => return Ok(None),
        };
        self.borrowed(place, if call.name == "get" { Access::Shared } else { Access::Mutable }).map(Some)
    }
}
