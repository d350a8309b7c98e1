//! Plans over the parts of a text.

use std::rc::Rc;

use super::counted::Container;
use super::{Kind, Plan, Progress, Slot, Source, Step};
use crate::port::code::{Expr, Op, quote};
use crate::port::lower::value::Maybe;
use crate::port::lower::{Form, Lowered, Lowerer, Value, refuse};
use crate::port::ty::{Access, Std, Ty, U8, USIZE};

/// Each method with its test and its taker for the front, and then for the back. `$0` is the rest of the text.
const READERS: [(&str, [&str; 4]); 4] = [
    ("chars", ["!$0.empty()", "next_char(%0)", "!$0.empty()", "last_char(%0)"]),
    ("lines", ["!$0.empty()", "next_line(%0)", "!$0.empty()", "last_line(%0)"]),
    ("split_whitespace", ["has_word(%0)", "next_word(%0)", "has_word(%0)", "last_word(%0, is_space)"]),
    ("split_ascii_whitespace", ["has_token(%0)", "next_token(%0)", "has_token(%0)", "last_word(%0, is_ascii_space)"]),
];

/// The end of a text that a step takes from.
#[derive(Clone, Copy, PartialEq)]
enum End {
    Front,
    Back,
}

/// How to look for a pattern in `$0`, from the front and from the back, and how long the match at `$2` is.
struct Search {
    pattern: Expr,
    forwards: &'static str,
    backwards: &'static str,
    size: &'static str,
    may_be_empty: bool,
}

impl<'p> Lowerer<'p> {
    /// `None` if text has no such method.
    pub fn text_plan(
        &mut self,
        name: &str,
        text: Value<'p>,
        mut args: Vec<Value<'p>>,
        item: &Ty,
    ) -> Lowered<Option<Plan<'p>>> {
        let lent = self.adjusted(text, &Ty::Str.shared())?;
        if name == "bytes" || (name == "chars" && self.is_ascii()) {
            return self.steady(lent).map(|items| Some(self.units(items, item)));
        }
        if name == "char_indices" && self.is_ascii() {
            let chars = self.steady(lent).map(|items| self.units(items, &Ty::Char))?;
            return Ok(Some(self.enumerated(chars)));
        }
        let text = self.pin_as("text", lent)?;
        if let Some(&(_, templates)) = READERS.iter().find(|(own, _)| *own == name) {
            return self.reader(text, templates, item).map(Some);
        }
        Ok(Some(match (name, args.pop()) {
            ("char_indices", None) => self.char_indices(text, item)?,
            ("split" | "split_terminator" | "rsplit" | "splitn" | "rsplitn" | "split_inclusive", Some(pattern)) => {
                let limit = args.pop().map(|limit| self.pinned_code("limit", limit)).transpose()?;
                let search = self.search(pattern)?;
                self.pieces_plan(name, text, search, limit)?
            }
            ("matches" | "match_indices", Some(pattern)) => {
                let search = self.search(pattern)?;
                self.matches(text, search, item)?
            }
            _ => return Ok(None),
        }))
    }

    /// Bytes, or the characters of ASCII text.
    fn units(&mut self, items: Expr, item: &Ty) -> Plan<'p> {
        let is_ascii = self.is_ascii();
        let is_byte = *item == U8;
        let unit = move |this: &mut Self, element: Value<'p>| {
            let ty = element.ty.clone();
            let code = this.read(element)?;
            let code = match code.var() {
                None if is_byte && is_ascii => code.implicit("uint8_t"),
                None if is_byte => code.cast("uint8_t"),
                _ => code,
            };
            Ok(Value::of(ty, code).at_most(is_ascii.then_some(127)))
        };
        let ty = Ty::Str;
        let element = item.clone();
        let access = Access::Shared;
        let container =
            Container { items, ty, element, access, item: Rc::new(unit), is_verbatim: true, is_plain: true };
        Plan::new(item.clone(), Kind::Container(container), [])
    }

    fn reader(&mut self, text: Value<'p>, templates: [&'static str; 4], item: &Ty) -> Lowered<Plan<'p>> {
        let step = |test: &'static str, taker: &'static str| -> Step<'p> {
            let item = item.clone();
            Rc::new(move |this, slots| {
                this.maybe_after(quote(test, &[&slots[0]]), |this| {
                    this.pin(Value::of(item.clone(), quote(taker, &[&slots[0]])))
                })
            })
        };
        let front = step(templates[0], templates[1]);
        let back = Some(step(templates[2], templates[3]));
        let source = Source { front, back, is_pure: true, peek: None, length: None };
        Ok(Plan::new(item.clone(), Kind::Source(source), [self.slot("rest", text)?]))
    }

    fn char_indices(&mut self, text: Value<'p>, item: &Ty) -> Lowered<Plan<'p>> {
        let whole = self.read(text.clone())?.without_view();
        let step = |end: End| -> Step<'p> {
            let is_front = end == End::Front;
            let whole = whole.clone();
            Rc::new(move |this, slots| {
                this.maybe_after(quote("!$0.empty()", &[&slots[0]]), |this| {
                    let index = Value::size(quote("size_t($0.data() - $1.data())", &[&slots[0], &whole]));
                    let index = if is_front {
                        this.pin_as("i", index)?
                    } else {
                        Value::size(quote("$0 + $1.size()", &[&this.read(index)?, &slots[0]]))
                    };
                    let taken = this.pin(Value::of(
                        Ty::Char,
                        quote(if is_front { "next_char(%0)" } else { "last_char(%0)" }, &[&slots[0]]),
                    ))?;
                    Ok(Value::tuple(vec![this.pin_as("i", index)?, taken]))
                })
            })
        };
        let source =
            Source { front: step(End::Front), back: Some(step(End::Back)), is_pure: true, peek: None, length: None };
        Ok(Plan::new(item.clone(), Kind::Source(source), [self.slot("rest", text)?]))
    }

    fn search(&mut self, pattern: Value<'p>) -> Lowered<Search> {
        if self.is_char_test(&pattern) {
            let (test, _) = self.held(pattern)?;
            let pattern = self.char_test(test)?;
            let size = "char_size($0, $2)";
            return Ok(Search {
                pattern,
                forwards: "find_char($0, $1)",
                backwards: "find_last_char($0, $1)",
                size,
                may_be_empty: false,
            });
        }
        let is_char = *pattern.ty.peeled() == Ty::Char;
        let pattern = self.pin(pattern)?;
        let pattern = self.pattern_text(pattern)?;
        let (forwards, backwards) = if is_char || pattern.is_literal() {
            ("$0.find($1)", "$0.rfind($1)")
        } else {
            ("find_text($0, $1)", "find_last_text($0, $1)")
        };
        let may_be_empty = !is_char && (!pattern.is_literal() || pattern.is_zero());
        Ok(Search { pattern, forwards, backwards, size: "$1.size()", may_be_empty })
    }

    fn pieces_plan(&mut self, name: &str, text: Value<'p>, search: Search, limit: Option<Expr>) -> Lowered<Plan<'p>> {
        let view = text.ty.clone();
        let search = Rc::new(search);
        let may_be_empty = search.may_be_empty;
        let mut slots = vec![self.slot("rest", Maybe::some(text).typed(view.clone().inside(Std::Option)))?];
        slots.push(limit.clone().map_or(Slot::flag("is_first"), |limit| Slot::size("left", limit)));
        let skips_empty_end = name == "split_terminator" || name == "split_inclusive";
        let is_inclusive = name == "split_inclusive";
        let is_limited = limit.is_some();
        let step = |end: End| -> Step<'p> {
            let is_front = end == End::Front;
            let search = search.clone();
            let view = view.clone();
            Rc::new(move |this, slots| {
                if may_be_empty && (is_limited || !is_front || is_inclusive) {
                    return refuse("this split by a pattern that may be empty", "split by a `char` or a literal");
                }
                let rest = slots[0].clone().under(Op::Prefix("*"));
                let mut has_more = quote(
                    if skips_empty_end { "$0.has_value() && !$0->empty()" } else { "$0.has_value()" },
                    &[&slots[0]],
                );
                if is_limited {
                    has_more = has_more.and(quote("$0 > 0", &[&slots[1]]));
                }
                this.maybe_after(has_more, |this| {
                    let found = if may_be_empty {
                        quote("next_separator($0, $1, exchange(%2, false))", &[&rest, &search.pattern, &slots[1]])
                    } else {
                        quote(if is_front { search.forwards } else { search.backwards }, &[&rest, &search.pattern])
                    };
                    let found =
                        if is_limited { quote("--$0 > 0 ? $1 : string::npos", &[&slots[1], &found]) } else { found };
                    let found = this.pinned_code("at", Value::of(USIZE, found))?;
                    let size = search.size_at(&rest, &found);
                    let template = match is_front {
                        true if is_inclusive => "next_piece(%0, $1 == string::npos ? $1 : $1 + $2, 0)",
                        true => "next_piece(%0, $1, $2)",
                        false => "last_piece(%0, $1, $2)",
                    };
                    this.pin_as("piece", Value::of(view.clone(), quote(template, &[&slots[0], &found, &size])))
                })
            })
        };
        let (first, last) = if name.starts_with('r') { (End::Back, End::Front) } else { (End::Front, End::Back) };
        let back = (!skips_empty_end && !is_limited).then(|| step(last));
        let source =
            Source { front: step(first), back, is_pure: search.pattern.lambdas().is_empty(), peek: None, length: None };
        Ok(Plan::new(view.clone(), Kind::Source(source), slots))
    }

    fn matches(&mut self, text: Value<'p>, search: Search, item: &Ty) -> Lowered<Plan<'p>> {
        let whole = self.read(text.clone())?.into_view(&self.vars);
        let has_indices = matches!(item, Ty::Tuple(_));
        let source = Source::new(move |this, slots| {
            let rest = quote("$0.substr($1)", &[&whole, &slots[0]]);
            let found = quote(search.forwards, &[&rest, &search.pattern]);
            let found = this.pinned_code(
                "at",
                Value::of(USIZE, quote("$0 > $1.size() ? string::npos : $2", &[&slots[0], &whole, &found])),
            )?;
            this.maybe_after(quote("$0 != string::npos", &[&found]), |this| {
                let start = this.pin_as("start", Value::size(quote("$0 + $1", &[&slots[0], &found])))?;
                let from = this.read(start.clone())?;
                let part = quote("$0.substr($1, $2)", &[&whole, &from, &search.size_at(&whole, &from)]);
                let part = this.pin_as("part", Value::of(text.ty.clone(), part))?;
                // After an empty match comes the next character.
                let template = if search.may_be_empty {
                    "$0 = $1 + max($2.size(), max<size_t>(char_size($3, $1), 1))"
                } else {
                    "$0 = $1 + $2.size()"
                };
                let found = this.read(part.clone())?;
                this.run(quote(template, &[&slots[0], &from, &found, &whole]));
                Ok(if has_indices { Value::tuple(vec![start, part]) } else { part })
            })
        });
        Ok(Plan::new(item.clone(), Kind::Source(source), [Slot::size("from", Expr::literal(0))]))
    }

    /// A scanner's `transmute`, which lets the words of a buffer be kept beside it. In C++, moving a short string
    /// moves its characters, so the words are taken from a copy that stays.
    pub fn outliving(&mut self, mut words: Value<'p>) -> Lowered<Value<'p>> {
        let slot = match &mut words.form {
            Form::Plan(plan) if matches!(plan.kind, Kind::Source(_)) && plan.progress == Progress::Fresh => {
                plan.slots.first_mut()
            }
            _ => None,
        };
        let Some(rest) = slot.filter(|slot| slot.model.ty == "string_view") else {
            return refuse("this `transmute`", "use `Box::leak`, or keep positions in place of references");
        };
        rest.code = quote("leaked(string(~0))", &[&rest.code]).implicit("string_view");
        Ok(words)
    }
}

impl Search {
    fn size_at(&self, text: &Expr, found: &Expr) -> Expr {
        match &self.pattern.op {
            Op::Literal(quoted) if !quoted.contains('\\') => Expr::literal(quoted.len() - 2),
            _ => quote(self.size, &[text, &self.pattern, found]),
        }
    }
}
