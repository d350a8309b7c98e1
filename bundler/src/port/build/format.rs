//! Builds `format!`, `print!` and `write!`. Each piece of the output becomes an integer, a character or a string.

use super::{BuildResult, BuildStop, IrBuilder, Observation, Operand, Place, refuse, untyped};
use crate::port::ir::{BinOp, Constant, Expr, LocalOrigin, Op, PrintStream, Stmt};
use crate::port::probe::InstanceId;
use crate::port::syntax::Sink;
use crate::port::syntax::format::{Format, FormatCount, FormatPiece, FormatStyle, Spec};
use crate::port::ty::{Access, Std, Ty, U32};

fn character(character: char) -> Operand {
    Operand(Expr::constant(Constant::Char(character), Ty::Char))
}

impl<'p> IrBuilder<'p> {
    pub(super) fn formatting(&mut self, sink: &'p Sink, format: &'p Format) -> BuildResult<Operand> {
        let stream = |kind| Place(Expr::empty(Ty::Std(kind, [].into())).with(Op::Temporary));
        let writer = match sink {
            Sink::String | Sink::Arguments => None,
            Sink::Output => Some(stream(Std::Stdout)),
            Sink::Errors => Some(stream(Std::Stderr)),
            Sink::Writer(writer) => Some(self.place(writer, Access::Mutable).and_then(|place| self.writer_in(place))?),
        };
        let args =
            format.args.iter().map(|arg| self.autoref_operand(arg, None)).collect::<BuildResult<Vec<Place>>>()?;
        let Some(writer) = writer else {
            let text = self.pieces(format, &args).and_then(|pieces| self.concat(pieces))?;
            return if let Sink::Arguments = sink { self.as_arguments(text) } else { Ok(text) };
        };
        let ty = writer.ty().clone();
        if !ty.is(Std::String) && !self.is_stream(&ty) {
            let text = self.pieces(format, &args).and_then(|pieces| self.concat(pieces))?;
            return self.write_through_methods(writer, text);
        }
        let shows_recursive_type = args.iter().any(|arg| self.types.holds_recursive(self.peel(arg.clone()).ty()));
        if ty.is(Std::String) && shows_recursive_type {
            self.append_each(writer, format, &args)?;
        } else {
            let (observations, alphabet) = (self.observations.clone(), self.needed.alphabet);
            match self.buffered(|this| this.pieces(format, &args).and_then(|pieces| this.write(writer, pieces))) {
                // No judge reads stderr, so a message to it that cannot be translated is left out instead of refused.
                Err(BuildStop::Refused(_)) if ty.is(Std::Stderr) => {
                    (self.observations, self.needed.alphabet) = (observations, alphabet)
                }
                written => self.emit_buffered(written?)?,
            }
        }
        let error =
            if ty.is(Std::String) { Ty::Std(Std::Infallible, [].into()) } else { self.source.facts.io_error.clone() };
        match sink {
            Sink::Writer(_) => self.aggregate(&Ty::model("Result", [Ty::unit(), error]), 0, vec![Operand::unit()]),
            _ => Ok(Operand::unit()),
        }
    }

    fn is_stream(&self, ty: &Ty) -> bool {
        matches!(ty.std(), Some(Std::Stdout | Std::Stderr | Std::BufWriter | Std::File))
    }

    /// Finds the user's `write_fmt` for the type. `write!` calls that method by name, so it may be inherent or belong
    /// to any trait.
    fn manual_write_fmt(&self, ty: &Ty) -> Option<InstanceId> {
        let facts = self.source.facts;
        facts.by_name.get("write_fmt")?.iter().copied().find(|&id| facts.instances[id].owner == *ty)
    }

    /// Dereferences the first argument of `write!` until it reaches a type that has `write_fmt`.
    fn writer_in(&mut self, mut place: Place) -> BuildResult<Place> {
        loop {
            place = self.peel(place);
            let ty = place.ty().clone();
            if self.manual_write_fmt(&ty).is_some() || self.has_item(&ty, "write_fmt") {
                return Ok(place);
            }
            let Some(inner) = self.autoderef(place, Access::Mutable)? else {
                return refuse(format!("writing to a `{ty}`"), "write to standard output, or to a `String`");
            };
            place = inner;
        }
    }

    fn as_arguments(&mut self, text: Operand) -> BuildResult<Operand> {
        self.aggregate(&Ty::model("Arguments", []), 0, vec![text])
    }

    /// Writes formatted text by calling the writer's `write_fmt`, `write_str` or `write_all`. One call passes the whole
    /// text, since Rust does not specify how it is split.
    fn write_through_methods(&mut self, writer: Place, text: Operand) -> BuildResult<Operand> {
        let ty = writer.ty().clone();
        if let Some(instance) = self.manual_write_fmt(&ty) {
            let args = vec![
                self.adjust_receiver(writer, &self.source.facts.instances[instance].params[0])?,
                self.as_arguments(text)?,
            ];
            return self.call_instance(instance, args);
        }
        let text = self.piece_as_str(text)?;
        match (self.has_method(&ty, "write"), self.has_method(&ty, "write_str")) {
            (true, true) => refuse(format!("`write!` on `{ty}`, which is both kinds of `Write`"), "call `write_all`"),
            (false, true) => self.call_method(writer, "write_str", vec![text]),
            _ => {
                let bytes = self.call_method(text.pointee(), "as_bytes", Vec::new())?;
                self.call_method(writer, "write_all", vec![bytes])
            }
        }
    }

    /// Appends the pieces of a format to a `String` one by one, passing that string straight to each hand-written
    /// `fmt`. If each `fmt` had a buffer of its own, printing a linked list would copy its tail once for each node.
    fn append_each(&mut self, writer: Place, format: &Format, args: &[Place]) -> BuildResult<()> {
        for piece in &format.pieces {
            let text = match piece {
                FormatPiece::Text(text) => self.text(text),
                FormatPiece::Value(index, spec) => {
                    let value = self.peel(args[*index].clone());
                    if let Some(instance) = self.manual_format(value.ty(), spec) {
                        self.call_format(instance, value, writer.clone(), spec)?;
                        continue;
                    }
                    self.format_value(value, spec, args)?
                }
            };
            self.write(writer.clone(), vec![text])?;
        }
        Ok(())
    }

    fn pieces(&mut self, format: &Format, args: &[Place]) -> BuildResult<Vec<Operand>> {
        let piece = |piece: &FormatPiece| match piece {
            FormatPiece::Text(text) => Ok(self.text(text)),
            FormatPiece::Value(index, spec) => self.format_value(args[*index].clone(), spec, args),
        };
        format.pieces.iter().map(piece).collect()
    }

    pub(super) fn concat(&mut self, mut pieces: Vec<Operand>) -> BuildResult<Operand> {
        match &pieces[..] {
            [] => Ok(Operand(Expr::empty(Ty::string()))),
            [only] if only.ty().is(Std::String) => Ok(pieces.remove(0)),
            _ => self.evaluate(Expr::new(
                Op::Concat,
                Ty::string(),
                pieces.into_iter().map(|it| it.0).collect::<Vec<_>>(),
            )),
        }
    }

    /// Writes formatted pieces to a stream, or appends them to a `String`.
    pub(super) fn write(&mut self, writer: Place, mut pieces: Vec<Operand>) -> BuildResult<()> {
        let stream = match writer.ty() {
            Ty::Std(Std::Stderr, _) => PrintStream::Errors,
            Ty::Std(Std::BufWriter, _) => PrintStream::Output,
            Ty::Std(Std::Stdout, _) => {
                self.observe(Observation::Print);
                PrintStream::Output
            }
            Ty::Std(Std::File, _) => {
                pieces.insert(0, self.borrow(writer, Access::Mutable)?);
                PrintStream::File
            }
            _ => {
                let end = if pieces.len() == 1 { pieces.remove(0) } else { self.concat(pieces)? };
                self.emit(Stmt::Update(BinOp::Add, writer.0, end.0));
                return Ok(());
            }
        };
        self.draft.is_flushed &= stream == PrintStream::Errors;
        self.evaluate(Expr::new(Op::Print(stream), Ty::unit(), pieces.into_iter().map(|it| it.0).collect::<Vec<_>>()))
            .map(drop)
    }

    /// Converts a formatted piece to a `&str`.
    fn piece_as_str(&mut self, piece: Operand) -> BuildResult<Operand> {
        if piece.ty().access().is_some() {
            return Ok(piece);
        }
        let text = self.concat(vec![piece]).and_then(|text| self.materialise(text))?;
        self.borrow(text.unsize(), Access::Shared)
    }

    /// Calls a library method, such as `padded`, on a formatted piece. The methods named `with_*` take a `String`, and
    /// the others a `&str`.
    fn call_on_piece(&mut self, piece: Operand, name: &str, args: Vec<Operand>) -> BuildResult<Operand> {
        let is_owned = name.starts_with("with_");
        let text = if is_owned { self.concat(vec![piece])? } else { self.piece_as_str(piece)? };
        self.materialise(text).and_then(|text| self.call_method(text, name, args))
    }

    /// Formats one value according to `spec`. `args` are the macro's arguments, which a width or a precision may refer
    /// to, as in `{:1$}`.
    pub(super) fn format_value(&mut self, place: Place, spec: &Spec, args: &[Place]) -> BuildResult<Operand> {
        let mut place = self.peel(place);
        if place.ty().is_model("Wrapping") || (place.ty().is_model("OrderedFloat") && spec.style != FormatStyle::Debug)
        {
            place = self.field(place, 0, 0);
        }
        if place.ty().is_model("Arguments") {
            return self.format_text(self.field(place, 0, 0));
        }
        let ty = place.ty().clone();
        let is_number = ty.int().is_some() || ty.is_float();
        let mut count = |count: Option<FormatCount>| match count {
            Some(FormatCount::Argument(index)) => self.copy_or_move(self.peel(args[index].clone())).map(Some),
            Some(FormatCount::Fixed(count)) => Ok(Some(Operand(Expr::size(count)))),
            None => Ok(None),
        };
        let (width, precision) = (count(spec.width)?, count(spec.precision)?);
        let mut piece = match (&ty, spec.style, precision) {
            (_, FormatStyle::Other, _) => {
                return refuse("this format", "use `{}`, `{:?}`, `{:.3}`, `{:b}`, `{:o}` or `{:x}`");
            }
            (Ty::Int(_), ..) => self.format_integer(place, spec)?,
            (Ty::F32 | Ty::F64, _, Some(decimals)) => self.call_method(place, "with_decimals", vec![decimals])?,
            (Ty::F32 | Ty::F64, FormatStyle::Debug, _) => self.call_method(place, "debug_text", Vec::new())?,
            (Ty::F32 | Ty::F64, ..) => self.call_method(place, "shortest_text", Vec::new())?,
            (Ty::Char | Ty::Str | Ty::Std(Std::String, _), FormatStyle::Debug, _) => {
                self.observe(Observation::DebuggedText);
                let text = self.format_text(place)?;
                return self.call_on_piece(text, "in_quotes", vec![character(if ty == Ty::Char { '\'' } else { '"' })]);
            }
            (Ty::Bool | Ty::Char | Ty::Str | Ty::Std(Std::String, _), _, most) => {
                let text = self.format_text(place)?;
                if let Some(most) = most { self.call_on_piece(text, "first_chars", vec![most])? } else { text }
            }
            _ => return self.format_compound(place, spec, args),
        };
        if spec.has_plus && is_number {
            piece = self.call_on_piece(piece, "with_plus", Vec::new())?;
        }
        let Some(width) = width else { return Ok(piece) };
        if spec.pads_with_zeros && is_number {
            let prefix = if spec.is_alternate && matches!(spec.style, FormatStyle::Radix(_)) { 2 } else { 0 };
            return self.call_on_piece(piece, "with_zeros", vec![width, Operand(Expr::size(prefix))]);
        }
        let mut args = vec![width, character(spec.align.unwrap_or(if is_number { '>' } else { '<' }))];
        args.extend(spec.fill.filter(|&fill| fill != ' ').map(|fill| self.text(&fill.to_string())));
        self.call_on_piece(piece, "padded", args)
    }

    fn format_integer(&mut self, place: Place, spec: &Spec) -> BuildResult<Operand> {
        let int = place.ty().int().ok_or_else(untyped)?;
        let letter = match spec.style {
            FormatStyle::Radix(letter) => letter,
            _ if int.bits <= 64 => return self.copy_or_move(place),
            _ if int.is_signed => return self.call_method(place, "wide_text", Vec::new()),
            _ => 'd',
        };
        let bits = self.evaluate(self.read(place).under(Op::Cast, Ty::Int(int.unsigned())))?;
        let bits = self.materialise(bits)?;
        let radix = |radix| vec![Operand(Expr::integer(radix, U32))];
        let digits = match letter {
            'X' => self.call_method(bits, "to_upper_hex", Vec::new())?,
            _ => self.call_method(bits, "to_radix", radix([2, 8, 10, 16]["bodx".find(letter).unwrap_or(0)]))?,
        };
        let prefix =
            (spec.is_alternate && letter != 'd').then(|| self.text(&format!("0{}", letter.to_ascii_lowercase())));
        self.concat(prefix.into_iter().chain([digits]).collect())
    }

    fn format_text(&mut self, place: Place) -> BuildResult<Operand> {
        match place.ty() {
            Ty::Bool => self.evaluate(self.read(place).conditional(Expr::text("true"), Expr::text("false"))),
            Ty::Char => self.copy_or_move(place),
            _ if place.0.op == Op::Temporary => self.copy_or_move(place).and_then(|text| self.piece_as_str(text)),
            _ => self.borrow(place.unsize(), Access::Shared),
        }
    }

    fn manual_format(&self, ty: &Ty, spec: &Spec) -> Option<InstanceId> {
        let trait_name = match spec.style {
            FormatStyle::Debug => "Debug",
            FormatStyle::Radix(_) | FormatStyle::Other => return None,
            _ => "Display",
        };
        let is_meant = |id: &InstanceId| self.source.facts.instances[*id].standard_trait.as_deref() == Some(trait_name);
        self.implementations("fmt", ty).find(is_meant)
    }

    fn call_format(&mut self, instance: InstanceId, value: Place, writer: Place, spec: &Spec) -> BuildResult<()> {
        if *spec != (Spec { style: spec.style, ..Spec::default() }) {
            self.observe(Observation::OptionsOnUsersType);
        }
        let args = vec![self.borrow(value, Access::Shared)?, self.borrow(writer, Access::Mutable)?];
        self.call_instance(instance, args).map(drop)
    }

    fn format_compound(&mut self, place: Place, spec: &Spec, args: &[Place]) -> BuildResult<Operand> {
        let ty = place.ty().clone();
        if let Some(instance) = self.manual_format(&ty, spec) {
            let text = self.declare("text", LocalOrigin::Generated, Expr::empty(Ty::string()))?;
            self.call_format(instance, place, text.clone(), spec)?;
            return self.copy_or_move(text);
        }
        match (&ty, spec.style) {
            _ if self.has_no_values(&ty) => self.end_with(Stmt::Unreachable),
            (Ty::Std(Std::Error | Std::Infallible, _), _) => {
                refuse("the text of this error", "print a message of your own")
            }
            _ if ty.is_dyn() => self.with_result_local(Some(&Ty::string()), |this, to| {
                this.dispatch(&place, &mut |this, concrete| {
                    let piece = this.format_value(concrete, spec, args)?;
                    this.concat(vec![piece]).and_then(|text| this.store(text, to))
                })
            }),
            _ if ty.is_model("Joined") => self.describe_joined(place, spec, args),
            (_, FormatStyle::Debug) => self.debug(place, spec),
            _ if ty.is_model("Recased") => self.call_method(place, "remaining_text", Vec::new()),
            _ => refuse(format!("this format of `{ty}`"), "print its parts"),
        }
    }
}
