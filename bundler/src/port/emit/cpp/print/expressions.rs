//! Prints C++ expressions, with the parentheses that precedence requires and those that g++ or a reader would ask for.

use std::borrow::Cow;

use super::CppPrinter;
use crate::port::emit::cpp::lexing::{has_open_comma, words};
use crate::port::emit::cpp::names::is_in_std;
use crate::port::emit::cpp::{CaptureMode, CppType, Expr, Lambda, Op, Stmt, VarId};
use crate::text::wording::listed;

const ASSIGNMENT: u8 = 1;
const UNARY: u8 = 12;
const POSTFIX: u8 = 13;

/// Starts a lambda's body with an empty `asm` if it has a `goto`, which keeps the lambda from being `constexpr`. GCC 12
/// would otherwise evaluate a call with constant arguments at compile time, and crash on the `goto`.
fn not_constexpr(body: &[Stmt]) -> Cow<'_, [Stmt]> {
    let mut has_goto = false;
    for statement in body {
        statement.walk(&mut |inner| has_goto |= matches!(inner, Stmt::Goto(_)));
    }
    if !has_goto {
        return body.into();
    }
    let barrier =
        [Stmt::Expr(Expr::name("asm(\"\")")), Stmt::Remark("Keeps GCC from running the `goto` as it compiles.".into())];
    [&barrier, body].concat().into()
}

fn level(operator: &str) -> u8 {
    match operator {
        "||" => 2,
        "&&" => 3,
        "|" => 4,
        "^" => 5,
        "&" => 6,
        "==" | "!=" => 7,
        "<" | "<=" | ">" | ">=" => 8,
        "<<" | ">>" => 9,
        "+" | "-" => 10,
        "*" | "/" | "%" => 11,
        _ => ASSIGNMENT,
    }
}

/// Returns whether g++ or a reader would want parentheses around the inner operator although precedence does not need
/// them, as in `a || (b && c)`.
fn is_confusing(outer: &str, inner: &str) -> bool {
    match outer {
        "||" => inner == "&&",
        "|" | "^" | "&" | "<<" | ">>" => inner != outer,
        "==" | "!=" | "<" | "<=" | ">" | ">=" => (7..=9).contains(&level(inner)),
        _ => false,
    }
}

/// Returns one branch of a `?:` without its cast, if it is a constant that can take its type from the other branch.
fn beside<'e>(branch: &'e Expr, other: &Expr) -> &'e Expr {
    let Op::Implicit(ty) = &branch.op else { return branch };
    let is_none = |expr: &Expr| expr.args.first() == Some(&Expr::name("nullopt"));
    let is_wide_number =
        branch.integer().is_some() && ["size_t", "long long", "unsigned long long"].contains(&ty.name());
    let can_adapt = is_wide_number || (ty.name() == "optional" && is_none(branch));
    if can_adapt && !other.is_literal() && !is_none(other) { &branch.args[0] } else { branch }
}

/// Strips the implicit conversion from a condition, since C++ can test a `char` that stands for a `bool` directly.
pub(super) fn tested(condition: &Expr) -> &Expr {
    if let Op::Implicit(_) = condition.op { &condition.args[0] } else { condition }
}

impl Expr {
    /// Returns the operator's symbol and its first operand, if the expression calls an overloaded operator such as
    /// `operator+`.
    fn overloaded(&self) -> Option<(&str, &Self)> {
        let callee = self.args.first().filter(|_| self.op == Op::Call)?;
        let Op::Member(name) = &callee.op else { return None };
        let is_symbol = |rest: &&str| rest.starts_with(|c: char| c.is_ascii_punctuation() && c != '_');
        Some((name.strip_prefix("operator").filter(is_symbol)?, &callee.args[0]))
    }

    pub(super) fn is_text_literal(&self) -> bool {
        matches!(&self.op, Op::Literal(text) if text.starts_with('"'))
    }
}

impl CppPrinter<'_> {
    pub fn expr(&self, expr: &Expr) -> String {
        self.at_level(expr, 0)
    }

    fn at_level(&self, expr: &Expr, least: u8) -> String {
        let (text, level) = self.leveled(expr);
        if level < least { format!("({text})") } else { text }
    }

    pub(super) fn list(&self, exprs: &[Expr]) -> String {
        listed(exprs.iter().map(|expr| self.at_level(expr, ASSIGNMENT)))
    }

    fn outside(&self, name: &str) -> String {
        match words(name).next().filter(|&word| self.members.contains(word)) {
            // A global name that a member hides must be qualified. A standard name gets `std::` rather than `::`,
            // because `::abs` would be C's, which takes only an `int`.
            Some(word) if is_in_std(word) => format!("std::{name}"),
            Some(_) => format!("::{name}"),
            None => name.to_owned(),
        }
    }

    pub(super) fn object(&self, expr: &Expr) -> String {
        if expr.is_text_literal() { self.expr(expr) + "sv" } else { self.at_level(expr, POSTFIX) }
    }

    fn leveled(&self, expr: &Expr) -> (String, u8) {
        let args = &expr.args[..];
        let text = match &expr.op {
            Op::Infix(operator) => return self.binary(operator, &args[0], &args[1]),
            Op::Prefix("!") => return (self.prefixed("!", tested(&args[0])), UNARY),
            Op::Prefix(operator) => return (self.prefixed(operator, &args[0]), UNARY),
            Op::Conditional => {
                let then = beside(&args[1], &args[2]);
                let otherwise = beside(&args[2], &args[1]);
                let condition = self.at_level(tested(&args[0]), 2);
                let then = self.at_level(then, 2);
                return (format!("{condition} ? {then} : {}", self.at_level(otherwise, ASSIGNMENT)), ASSIGNMENT);
            }
            Op::Construct(ty) | Op::Implicit(ty) => return self.conversion(ty, args),
            Op::Literal(text) if text.starts_with('-') => return (text.clone(), UNARY),
            Op::Literal(text) => text.clone(),
            Op::Name(name) => self.outside(name),
            Op::Var(var) => self.vars[*var].name.clone(),
            Op::This => "this".into(),
            Op::Postfix(operator) => self.object(&args[0]) + operator,
            Op::Call => match (expr.overloaded(), args.get(1)) {
                (Some((operator, left)), Some(right)) => return self.binary(operator, left, right),
                (Some((operator, only)), None) => return (self.prefixed(operator, only), UNARY),
                (None, _) => self.call(&args[0], &args[1..]),
            },
            Op::Member(name) => self.member(expr, name),
            Op::Index => format!("{}[{}]", self.object(&args[0]), self.expr(&args[1])),
            Op::Braces(ty) => {
                format!("{}{{{}}}", ty.as_ref().map(CppType::to_string).unwrap_or_default(), self.list(args))
            }
            Op::Move => format!("{}({})", self.outside("move"), self.expr(&args[0])),
            Op::Lambda(lambda) => self.lambda(lambda, args),
        };
        (text, POSTFIX)
    }

    fn prefixed(&self, operator: &str, operand: &Expr) -> String {
        let operand = self.at_level(operand, UNARY);
        let would_join = operator == "-" && operand.starts_with('-');
        if would_join { format!("-({operand})") } else { format!("{operator}{operand}") }
    }

    fn binary(&self, operator: &str, left: &Expr, right: &Expr) -> (String, u8) {
        let own = level(operator);
        let side = |operand: &Expr, least: u8| {
            let is_unclear = match &operand.op {
                Op::Infix(inner) => is_confusing(operator, inner),
                Op::Prefix("!") => (4..=8).contains(&own),
                _ => operand.overloaded().is_some_and(|(inner, _)| is_confusing(operator, inner)),
            };
            self.at_level(operand, if is_unclear { POSTFIX } else { least })
        };
        let (left, right) = match operator {
            "&&" | "||" => (side(tested(left), own), side(tested(right), own)),
            _ if own == ASSIGNMENT => (side(left, own + 1), side(right, own)),
            _ => (side(left, own), side(right, own + 1)),
        };
        (format!("{left} {operator} {right}"), own)
    }

    fn conversion(&self, ty: &CppType, args: &[Expr]) -> (String, u8) {
        if let [Expr { op: Op::Literal(text), .. }] = args {
            let digits = text.strip_suffix('u').unwrap_or(text);
            let is_integer =
                Expr::literal(digits).integer().is_some() || text.starts_with("0x") || text.starts_with("0b");
            let suffix = match ty.name() {
                "long long" if is_integer && !text.ends_with(['L', 'u']) => Some("LL"),
                "unsigned long long" if text.ends_with("ULL") => Some(""),
                "unsigned long long" if is_integer && !text.starts_with('-') => Some("ULL"),
                "unsigned" if is_integer && args[0].integer().is_some_and(|it| u32::try_from(it).is_ok()) => Some("u"),
                "string" if args[0].is_text_literal() => Some("s"),
                "string_view" if args[0].is_text_literal() => Some("sv"),
                _ => None,
            };
            if let Some(suffix) = suffix {
                return (format!("{digits}{suffix}"), self.leveled(&args[0]).1);
            }
        }
        match args {
            _ if ty.is_one_word() => (format!("{ty}({})", self.list(args)), POSTFIX),
            [only] => (format!("({ty}){}", self.at_level(only, UNARY)), UNARY),
            _ => (format!("({ty})0"), UNARY),
        }
    }

    fn call(&self, callee: &Expr, args: &[Expr]) -> String {
        let list = self.list(args);
        // `assert` is a macro, so it would treat a comma outside parentheses, as in `pair<int, int>`, as the end of its
        // argument.
        let needs_shield = *callee == Expr::name("assert") && has_open_comma(&list);
        if needs_shield { format!("assert(({list}))") } else { format!("{}({list})", self.object(callee)) }
    }

    fn member(&self, expr: &Expr, name: &str) -> String {
        let object = &expr.args[0];
        match object.op {
            _ if expr.own_member().is_some() && !self.locals.contains(name) => name.to_owned(),
            Op::Prefix("*") => format!("{}->{name}", self.object(&object.args[0])),
            _ => format!("{}.{name}", self.object(object)),
        }
    }

    fn lambda(&self, lambda: &Lambda, values: &[Expr]) -> String {
        let capture = |(&(var, how), value): (&(VarId, CaptureMode), &Expr)| {
            let (name, value) = (&self.vars[var].name, self.at_level(value, ASSIGNMENT));
            match how {
                CaptureMode::Value if *name == value => value,
                CaptureMode::Value => format!("{name} = {value}"),
                CaptureMode::Reference => format!("&{name} = {value}"),
            }
        };
        let captures =
            lambda.borrows.then(|| "&".to_owned()).into_iter().chain(lambda.captures.iter().zip(values).map(capture));
        let mutable = if lambda.is_mutable { " mutable" } else { "" };
        let result = lambda.result.as_ref().map(|result| format!(" -> {result}")).unwrap_or_default();
        format!(
            "[{}]({}){mutable}{result} {}",
            listed(captures),
            self.params(&lambda.params),
            self.body(&not_constexpr(&lambda.body))
        )
    }
}
