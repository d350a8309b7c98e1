//! `format!`, `print!` and `write!`.

use super::literals::text_literal;
use super::spelling::int_name;
use super::{Alphabet, Lowered, Lowerer, Sight, Stop, Value, refuse};
use crate::port::code::{Expr, Op, Role, quote};
use crate::port::syntax::Sink;
use crate::port::syntax::format::{Count, Format, Piece, Spec, Style};
use crate::port::ty::{Access, Std, Ty, U8};

/// Something that C++ can print, or add to a `string`.
pub enum Shown {
    Fixed(String),
    Number(Expr),
    Char(Expr),
    /// A `string`.
    Owned(Expr),
    /// A `string_view`, or a pointer to text.
    View(Expr),
}

impl Shown {
    /// For `+=`.
    fn appendable(self) -> Expr {
        match self {
            Self::Number(code) => Expr::call("to_string", [code]),
            other => other.printable(),
        }
    }

    fn printable(self) -> Expr {
        match self {
            Self::Fixed(text) => text_literal(text.as_bytes()),
            Self::Owned(code) => code.loosened(),
            Self::Number(code) | Self::Char(code) | Self::View(code) => code,
        }
    }

    /// As a `string`.
    fn owned(self) -> Expr {
        match self {
            Self::Char(code) => Expr::new(Op::Construct("string".into()), [Expr::literal(1), code]),
            Self::Number(_) => self.appendable(),
            Self::Owned(code) => code,
            Self::Fixed(_) | Self::View(_) => match self.printable() {
                literal if matches!(literal.op, Op::Literal(_)) => literal.implicit("string"),
                view => view.cast("string"),
            },
        }
    }
}

/// Joins fixed pieces that are next to each other.
fn joined(pieces: Vec<Shown>) -> Vec<Shown> {
    let mut result = Vec::new();
    for piece in pieces {
        match (result.last_mut(), piece) {
            (Some(Shown::Fixed(earlier)), Shown::Fixed(text)) => *earlier += &text,
            (_, piece) => result.push(piece),
        }
    }
    result
}

impl<'p> Lowerer<'p> {
    pub(super) fn formatting(&mut self, sink: &'p Sink, format: &'p Format) -> Lowered<Value<'p>> {
        let writer = if let Sink::Writer(writer) = sink { Some(&**writer) } else { None };
        let mut args =
            self.in_order(format.args.len() + usize::from(writer.is_some()), |this, index| match writer {
                Some(writer) if index == 0 => {
                    let writer = this.place(writer, Access::Mutable)?;
                    let writer = this.peeled(writer)?;
                    this.borrowed(writer, Access::Mutable)
                }
                _ => this.looked_at(&format.args[index - usize::from(writer.is_some())]),
            })?;
        let writer = match sink {
            Sink::String => {
                let pieces = self.pieces(format, args)?;
                return self.text_of(pieces);
            }
            Sink::Output => Value::nothing(Ty::Std(Std::Stdout, [].into())),
            Sink::Errors => Value::nothing(Ty::Std(Std::Stderr, [].into())),
            Sink::Writer(_) => self.referent(args.remove(0))?,
        };
        let is_diagnostic = writer.ty.is(Std::Stderr);
        match self.apart(|this| {
            let pieces = this.pieces(format, args.clone())?;
            this.write(writer, pieces)
        }) {
            Ok((statements, _)) => self.after(statements)?,
            // No judge reads it.
            Err(Stop::Refused(_)) if is_diagnostic => {
                for arg in args {
                    self.discard(arg)?;
                }
            }
            Err(refused) => return Err(refused),
        }
        Ok(if let Sink::Writer(_) = sink { Value::success() } else { Value::unit() })
    }

    fn pieces(&mut self, format: &Format, args: Vec<Value<'p>>) -> Lowered<Vec<Shown>> {
        let mut settled = Vec::new();
        for (index, arg) in args.into_iter().enumerate() {
            let uses = format.pieces.iter().filter(|piece| piece.mentions(index)).count();
            // Rust evaluates every argument before it prints anything.
            let must_be_pinned = uses > 1 || self.effects(&arg).touches_world();
            settled.push(if must_be_pinned { self.pin(arg)? } else { arg });
        }
        let mut pieces = Vec::new();
        for piece in &format.pieces {
            pieces.push(match piece {
                Piece::Text(text) => self.fixed(text),
                Piece::Value(index, spec) => self.shown(settled[*index].clone(), spec, &settled)?,
            });
        }
        Ok(pieces)
    }

    pub(super) fn fixed(&mut self, text: &str) -> Shown {
        if !text.is_ascii() {
            self.widen_alphabet(Alphabet::Unicode);
        }
        Shown::Fixed(text.to_owned())
    }

    pub(super) fn displayed(&mut self, value: Value<'p>) -> Lowered<Value<'p>> {
        let shown = self.shown(value, &Spec::default(), &[])?;
        self.text_of(vec![shown])
    }

    pub(super) fn text_of(&mut self, pieces: Vec<Shown>) -> Lowered<Value<'p>> {
        let mut pieces = joined(pieces);
        if pieces.len() <= 1 {
            let code = pieces.pop().map_or(Expr::new(Op::Construct("string".into()), []), Shown::owned);
            return Ok(Value::of(Ty::string(), code));
        }
        // `+` needs a `string` on one side, and takes no view.
        let starts_with_string = pieces[..2].iter().any(|piece| matches!(piece, Shown::Owned(_) | Shown::Number(_)));
        let operand = |(index, piece): (usize, Shown)| match piece {
            Shown::Fixed(ref text) if text.contains('\0') => piece.owned(),
            Shown::View(_) => piece.owned(),
            _ if index == 0 && !starts_with_string => piece.owned(),
            _ => piece.appendable(),
        };
        let sum = pieces.into_iter().enumerate().map(operand).reduce(|sum, next| sum.infix("+", next));
        Ok(sum.map_or_else(Value::unit, |sum| Value::of(Ty::string(), sum)))
    }

    pub(super) fn write(&mut self, writer: Value<'p>, pieces: Vec<Shown>) -> Lowered<()> {
        if let Some(stream) = self.stream_of(&writer.ty) {
            let pieces = joined(pieces).into_iter().map(Shown::printable);
            let chain = pieces.fold(stream.clone(), |chain, piece| chain.infix("<<", piece));
            if chain != stream {
                self.run(chain);
            }
            return Ok(());
        }
        if writer.ty == U8.inside(Std::Vec) {
            let bytes = self.repeatable_code(writer)?;
            let text = self.text_of(pieces)?;
            let text = self.pinned_code("text", text)?;
            self.run(quote("%0.insert($0.end(), $1.begin(), $1.end())", &[&bytes, &text]));
            return Ok(());
        }
        if !writer.ty.is_text() && !writer.ty.is(Std::Formatter) {
            self.spell(&writer.ty)?;
            return refuse(format!("writing to a `{}`", writer.ty), "write to standard output, or to a `String`");
        }
        let mut pieces = joined(pieces);
        let end = match pieces.len() {
            1 => pieces.remove(0).appendable(),
            _ => {
                let text = self.text_of(pieces)?;
                self.read(text)?
            }
        };
        let text = self.read(writer)?;
        self.run(text.infix("+=", end));
        Ok(())
    }

    pub(super) fn stream_of(&mut self, ty: &Ty) -> Option<Expr> {
        match ty.peeled().std()? {
            Std::Stdout => self.see(Sight::Print),
            Std::BufWriter => self.see(Sight::BufferedOutput),
            Std::Stderr => return Some(quote("cerr", &[])),
            _ => return None,
        }
        Some(quote("cout", &[]))
    }

    /// `args` are those that the options may name.
    pub(super) fn shown(&mut self, value: Value<'p>, spec: &Spec, args: &[Value<'p>]) -> Lowered<Shown> {
        let value = self.peeled(value)?;
        let value = self.unwrapped_number(value)?;
        let ty = value.ty.clone();
        let is_number = value.ty.int().is_some() || value.ty.is_float();
        let mut count = |count: Option<Count>| match count {
            Some(Count::Argument(index)) => self.peeled(args[index].clone()).and_then(|it| self.read(it)).map(Some),
            Some(Count::Fixed(count)) => Ok(Some(Expr::literal(count))),
            None => Ok(None),
        };
        let width = count(spec.width)?;
        let precision = count(spec.precision)?.map(Expr::loosened);
        let mut shown = match (&ty, spec.style) {
            (_, Style::Other) => return refuse("this format", "use `{}`, `{:?}`, `{:.3}`, `{:b}`, `{:o}` or `{:x}`"),
            (Ty::Int(_), _) => self.shown_integer(value, spec)?,
            (Ty::F32 | Ty::F64, style) => Shown::Owned(match (precision, self.read(value)?) {
                (Some(decimals), code) => Expr::call("with_decimals", [code, decimals]),
                (None, code) => Expr::call(
                    "float_text",
                    [code].into_iter().chain((style == Style::Debug).then(|| Expr::literal(true))),
                ),
            }),
            (Ty::Char | Ty::Str | Ty::Std(Std::String, _), Style::Debug) => {
                let mark = Expr::literal(if ty == Ty::Char { "'\\''" } else { "'\"'" });
                let text = self.shown_text(value)?;
                return Ok(Shown::Owned(Expr::call("in_quotes", [text.owned().loosened(), mark])));
            }
            (Ty::Bool | Ty::Char | Ty::Str | Ty::Std(Std::String, _), _) => {
                match (precision, self.shown_text(value)?) {
                    (Some(most), text) => Shown::View(Expr::call("first_chars", [text.owned().loosened(), most])),
                    (None, text) => text,
                }
            }
            _ => return self.shown_compound(value, spec),
        };
        if spec.has_plus && is_number {
            shown = Shown::Owned(Expr::call("with_plus", [shown.owned()]));
        }
        let Some(width) = width.map(Expr::loosened) else { return Ok(shown) };
        if spec.pads_with_zeros && is_number {
            let has_prefix = spec.is_alternate && matches!(spec.style, Style::Radix(_));
            let args = [shown.owned(), width].into_iter().chain(has_prefix.then(|| Expr::literal(2)));
            return Ok(Shown::Owned(Expr::call("with_zeros", args)));
        }
        let align = Expr::literal(format!("'{}'", spec.align.unwrap_or(if is_number { '>' } else { '<' })));
        let fill = spec.fill.filter(|&fill| fill != ' ').map(|fill| self.fixed(&fill.to_string()).printable());
        Ok(Shown::Owned(Expr::call("padded", [shown.owned().loosened(), width, align].into_iter().chain(fill))))
    }

    fn shown_integer(&mut self, value: Value<'p>, spec: &Spec) -> Lowered<Shown> {
        let (Some(int), code) = (value.ty.int(), self.read(value)?) else { return refuse("this number", "cast it") };
        let Style::Radix(letter) = spec.style else {
            return Ok(match (int.bits, int.is_signed) {
                (128, true) => Shown::Owned(Expr::call("wide_text", [code])),
                (128, false) => Shown::Owned(Expr::call("in_radix", [code, Expr::literal(10)])),
                // A stream would print it as a character.
                (8, _) => Shown::Number(code.loosened().cast("int")),
                _ => Shown::Number(if code.is_literal() { code.loosened() } else { code }),
            });
        };
        let radix = Expr::literal(match letter {
            'b' => 2,
            'o' => 8,
            _ => 16,
        });
        let bits = if int.is_signed { code.cast(int_name(int.unsigned())) } else { code };
        let digits = (letter == 'X').then(|| text_literal(b"0123456789ABCDEF"));
        let digits = Expr::call("in_radix", [bits, radix].into_iter().chain(digits));
        let prefix = text_literal(format!("0{}", letter.to_ascii_lowercase()).as_bytes());
        Ok(Shown::Owned(if spec.is_alternate { prefix.infix("+", digits) } else { digits }))
    }

    fn shown_text(&mut self, value: Value<'p>) -> Lowered<Shown> {
        let ty = value.ty.clone();
        let value = if value.ty == Ty::Str { value } else { self.copied(value)? };
        let code = self.read(value)?;
        Ok(match ty {
            Ty::Bool => Shown::View(code.choose(text_literal(b"true"), text_literal(b"false"))),
            Ty::Char if self.is_ascii() => Shown::Char(code),
            Ty::Char => Shown::Owned(Expr::call("utf8", [code.loosened()])),
            Ty::Str => Shown::View(code.loosened()),
            _ => Shown::Owned(code),
        })
    }

    fn shown_compound(&mut self, value: Value<'p>, spec: &Spec) -> Lowered<Shown> {
        let trait_name = if spec.style == Style::Debug { "Debug" } else { "Display" };
        if let Some(instance) = self.implementation(trait_name, "fmt", |it| it.owner == value.ty) {
            if *spec != (Spec { style: spec.style, ..Spec::default() }) {
                self.see(Sight::OptionsOnUsersType);
            }
            let formatter = Ty::Std(Std::Formatter, [].into());
            let text = self.declare("text", Role::State, &formatter, None)?;
            let done = self.call_method(instance, vec![value, Value::of(formatter.borrowed(Access::Mutable), text)])?;
            self.discard(done)?;
            return Ok(Shown::Owned(text.into()));
        }
        match (&value.ty, spec.style) {
            (Ty::Std(Std::Error | Std::IoError, _), _) => {
                refuse("the text of this error", "print a message of your own")
            }
            (_, Style::Debug) => self.debugged(value, spec).map(Shown::Owned),
            (Ty::Iterator(item), _) if **item == Ty::Char => {
                let plan = self.plan_of(value)?;
                let text = self.collected(plan, &Ty::string())?;
                self.read(text).map(Shown::Owned)
            }
            (ty, _) => refuse(format!("this format of `{ty}`"), "print its parts"),
        }
    }
}
