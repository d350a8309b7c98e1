//! The methods of sequences that call a closure: sorting, searching and weeding.

use super::Call;
use crate::port::code::{Expr, Role, quote};
use crate::port::lower::derives::Ability;
use crate::port::lower::value::{LONGEST, Maybe};
use crate::port::lower::{Lowered, Lowerer, Value};
use crate::port::ty::{Access, Std, Ty, USIZE};

/// What a lambda makes of the references to its elements.
type Verdict<'v, 'p> = &'v dyn Fn(&mut Lowerer<'p>, Vec<Value<'p>>) -> Lowered<Expr>;

impl<'p> Lowerer<'p> {
    pub(super) fn with_callback(&mut self, call: &Call<'_, 'p>) -> Lowered<Option<Value<'p>>> {
        let function = call.arg(call.args.len() - 1);
        let takes_function = call.args.len() > 1 && matches!(function.ty.peeled(), Ty::Function(..));
        if !takes_function || matches!(call.result, Ty::Iterator(_)) {
            return Ok(None);
        }
        let function = &self.held(function)?.0;
        let element = call.owner().argument(0);
        let items =
            self.lent_for_now(call.receiver(), if call.result.is_erased() { Access::Mutable } else { Access::Shared })?;
        let items = self.repeatable_code(items)?.without_view();
        let called = |this: &mut Self, args| this.verdict(function, args);
        let by_order = |this: &mut Self, pair| {
            let order = this.invoke(function, pair)?;
            this.sign_test("<", order)
        };
        let by_key = |this: &mut Self, pair| this.keys_compared("<", function, pair);
        let (template, arity, verdict): (&str, usize, Verdict<'_, 'p>) = match call.name {
            // Rust's unstable sorts keep the order of a few elements too, and `sort` may crash on a careless closure.
            "sort_by" | "sort_unstable_by" => ("stable_sort(%0.begin(), $0.end(), $1)", 2, &by_order),
            "sort_by_key" | "sort_unstable_by_key" => ("stable_sort(%0.begin(), $0.end(), $1)", 2, &by_key),
            "is_sorted_by_key" => ("is_sorted($0.begin(), $0.end(), $1)", 2, &by_key),
            "partition_point" => ("size_t(partition_point($0.begin(), $0.end(), $1) - $0.begin())", 1, &called),
            "retain" | "retain_mut" if !call.owner().is(Std::BinaryHeap) => {
                ("%0.erase(remove_if($0.begin(), $0.end(), $1), $0.end())", 1, &|this, args| {
                    called(this, args).map(Expr::negated)
                })
            }
            "dedup_by_key" => ("remove_repeats(%0, $1)", 2, &|this, pair| this.keys_compared("==", function, pair)),
            "dedup_by" => ("remove_repeats(%0, $1)", 2, &called),
            "sort_by_cached_key" => return self.sorted_by_cached_key(&items, &element, function).map(Some),
            "binary_search_by" | "binary_search_by_key" => return self.bisected(call, &items, function).map(Some),
            "resize_with" | "fill_with" => return self.filled_with(call, &items, function).map(Some),
            _ => return Ok(None),
        };
        let is_changed = matches!(function.ty.signature().0.first(), Some(Ty::Ref(Access::Mutable, _)));
        let lambda =
            self.test_of(&element, arity, if is_changed { Access::Mutable } else { Access::Shared }, verdict)?;
        let value = self.made(quote(template, &[&items, &lambda]), call.result);
        Ok(Some(value.at_most(Some(LONGEST))))
    }

    /// A lambda over elements as C++ holds them.
    fn test_of(&mut self, element: &Ty, arity: usize, access: Access, verdict: Verdict<'_, 'p>) -> Lowered<Expr> {
        let is_stored_pointer = self.is_pointer(element) && access == Access::Shared;
        let passed = if is_stored_pointer { Ty::tuple([]) } else { element.clone().borrowed(access) };
        let names = if arity == 1 { &["item"][..] } else { &["a", "b"] };
        let params: Vec<_> = names.iter().map(|&name| (name, passed.clone())).collect();
        let mut own = Vec::new();
        let mut lambda = self.lambda(&params, &Ty::Bool, |this, mut args, destination| {
            if is_stored_pointer {
                for (arg, name) in args.iter_mut().zip(names) {
                    let var = this.variable(name, Role::Shared, element)?;
                    *arg = this.borrowed(this.loaded(var.into(), element), access)?;
                    own.push(var);
                }
            }
            let verdict = verdict(this, args)?;
            this.put(Value::truth(verdict), destination)
        })?;
        lambda.params.extend(own);
        Ok(lambda.into())
    }

    fn keys_compared(&mut self, operator: &'static str, key: &Value<'p>, pair: Vec<Value<'p>>) -> Lowered<Expr> {
        let [left, right] =
            Self::exactly(self.in_order(2, |this, index| this.invoke(key, vec![pair[index].clone()]))?)?;
        self.compared(operator, left, right)
    }

    fn sorted_by_cached_key(&mut self, items: &Expr, element: &Ty, key: &Value<'p>) -> Lowered<Value<'p>> {
        let key_type = key.ty.signature().1;
        self.require(&key_type, Ability::Order)?;
        let lambda = self.lambda(&[("i", USIZE)], &key_type, |this, mut args, destination| {
            let item = items.clone().index(this.read(args.remove(0))?);
            let item = this.borrowed(this.loaded(item, element), Access::Shared)?;
            let key = this.invoke(key, vec![item])?;
            let key = this.stored(key)?;
            let key = this.made(key, &key_type);
            this.put(key, destination)
        })?;
        self.run(quote("sort_by_keys(%0, $1)", &[items, &lambda.into()]));
        Ok(Value::unit())
    }

    /// Of several matches, Rust's search finds the last.
    fn bisected(&mut self, call: &Call<'_, 'p>, items: &Expr, function: &Value<'p>) -> Lowered<Value<'p>> {
        let element = call.owner().argument(0);
        let wanted = (call.args.len() == 3).then(|| self.pin(call.arg(1))).transpose()?;
        let compared = |this: &mut Self, operator: &'static str, args: Vec<Value<'p>>| {
            let made = this.invoke(function, args)?;
            match &wanted {
                Some(key) => this.compared(operator, made, key.clone()),
                None => this.sign_test(operator, made),
            }
        };
        let test = self.test_of(&element, 1, Access::Shared, &|this, args| compared(this, "<=", args))?;
        let end = quote("size_t(partition_point($0.begin(), $0.end(), $1) - $0.begin())", &[items, &test]);
        let end = self.pinned_code("end", Value::size(end))?;
        let last = quote("$0 - 1", &[&end]);
        let is_found = self.both(quote("$0 > 0", &[&end]), |this| {
            let item = this.borrowed(this.loaded(items.clone().index(last.clone()), &element), Access::Shared)?;
            compared(this, ">=", vec![item])
        })?;
        Ok(Maybe::new(is_found, Value::size(last)).failing(Value::size(end)).typed(call.result.clone()))
    }

    fn filled_with(&mut self, call: &Call<'_, 'p>, items: &Expr, function: &Value<'p>) -> Lowered<Value<'p>> {
        let mut first = Expr::literal(0);
        if call.name == "resize_with" {
            let size = self.pinned_code("size", call.arg(1))?;
            first = self.pinned_code("old_size", Value::size(quote("$0.size()", &[items])))?;
            self.run(quote("%0.resize(~1)", &[items, &size]));
        }
        let plan = self.numbers_below(Value::size(quote("$0.size()", &[items])));
        let plan = self.by_count("skip", plan, Value::size(first))?;
        self.each(plan, &mut |this, index, _| {
            let element = items.clone().index(this.read(index)?);
            let item = this.invoke(function, Vec::new())?;
            this.assign(this.loaded(element, &call.owner().argument(0)), item)
        })?;
        Ok(Value::unit())
    }
}
