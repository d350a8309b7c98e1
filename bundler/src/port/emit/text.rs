//! Emits printing and string concatenation.

use super::FunctionEmitter;
use super::cpp::{self, CppType, Expr};
use crate::port::ir::{self, Constant, Op, PrintStream};
use crate::port::ty::{Std, Ty};

/// An operand of `<<` or of string concatenation, classified by its C++ type.
enum TextOperand {
    Literal(Expr),
    Number(Expr),
    Char(Expr),
    /// An expression of type `std::string`.
    Owned(Expr),
    /// An expression of type `string_view` or `const char*`.
    View(Expr),
}

impl TextOperand {
    fn printable(self) -> Expr {
        let (Self::Literal(code) | Self::Number(code) | Self::Char(code) | Self::Owned(code) | Self::View(code)) = self;
        code
    }

    /// Returns the operand in a form that can follow `+=` or `+` on a `string`.
    fn appendable(self) -> Expr {
        if let Self::Number(code) = self { Expr::call("to_string", [code]) } else { self.printable() }
    }

    fn owned(self) -> Expr {
        let string = CppType::named("string");
        match self {
            Self::Char(code) => Expr::new(cpp::Op::Construct(string), [Expr::literal(1), code]),
            Self::Literal(code) => code.implicit(string),
            Self::View(code) => code.cast(string),
            other => other.appendable(),
        }
    }
}

impl FunctionEmitter<'_, '_> {
    fn piece(&mut self, piece: &ir::Expr) -> TextOperand {
        let code = self.value(piece);
        let is_literal =
            |text: &ir::Expr| matches!(&text.op, Op::Constant(Constant::Str(text)) if !text.contains('\0'));
        match &piece.ty {
            // A C++ stream would print an 8-bit integer as a character, so it is cast to `int`.
            Ty::Int(int)
                if int.bits == 8 || matches!(piece.op, Op::Constant(Constant::Int(_, ir::IntNotation::Byte))) =>
            {
                TextOperand::Number(code.strip_implicit().cast(CppType::named("int")))
            }
            Ty::Int(_) => TextOperand::Number(if code.is_literal() { code.strip_implicit() } else { code }),
            Ty::Char if self.file.is_ascii() || piece.as_integer().is_some_and(|it| it < 128) => {
                TextOperand::Char(if piece.is_constant() { code.strip_implicit() } else { code })
            }
            Ty::Char if self.bounds.upper_bound(piece) < 128 => {
                let number = if matches!(code.op, cpp::Op::Construct(_)) { code.args[0].clone() } else { code };
                TextOperand::Char(number.strip_implicit().cast(CppType::named("char")))
            }
            Ty::Char => TextOperand::Owned(Expr::call("utf8", [code.strip_implicit()])),
            Ty::Std(Std::String, _) => TextOperand::Owned(code),
            _ if is_literal(piece) => TextOperand::Literal(code.strip_implicit()),
            _ if piece.op == Op::Conditional && piece.args[1..].iter().all(is_literal) => {
                let args = code
                    .args
                    .into_iter()
                    .enumerate()
                    .map(|(index, it)| if index > 0 { it.strip_implicit() } else { it });
                TextOperand::View(Expr::new(cpp::Op::Conditional, args.collect::<Vec<_>>()))
            }
            _ if matches!(piece.op, Op::Borrow(_)) && piece.args[0].op == Op::Contents => {
                TextOperand::Owned(code.strip_implicit())
            }
            _ => TextOperand::View(code.strip_implicit()),
        }
    }

    /// Emits the C++ stream for a reference to standard input or to a file.
    pub(super) fn stream(&mut self, reference: &ir::Expr) -> Expr {
        if reference.ty.is_erased() { Expr::name("cin") } else { self.referent(reference).deref() }
    }

    pub(super) fn print(&mut self, print: &ir::Expr) -> Expr {
        let (stream, pieces) = match print.op {
            Op::Print(PrintStream::File) => (self.stream(&print.args[0]), &print.args[1..]),
            Op::Print(PrintStream::Errors) => (Expr::name("cerr"), &print.args[..]),
            _ => (Expr::name("cout"), &print.args[..]),
        };
        pieces.iter().fold(stream, |chain, piece| match self.piece(piece).printable() {
            mut code if code.op == cpp::Op::Move => chain.infix("<<", code.args.remove(0)),
            code => chain.infix("<<", code),
        })
    }

    pub(super) fn appendable(&mut self, piece: &ir::Expr) -> Expr {
        match self.piece(piece).appendable() {
            mut code if code.op == cpp::Op::Move => code.args.remove(0),
            code => code,
        }
    }

    pub(super) fn concat(&mut self, pieces: &[ir::Expr]) -> Expr {
        let is_borrowed = matches!(pieces, [only] if only.ty.access().is_some());
        let mut pieces: Vec<TextOperand> = pieces.iter().map(|piece| self.piece(piece)).collect();
        if pieces.len() <= 1 {
            return match pieces.pop() {
                Some(TextOperand::Owned(code)) if is_borrowed => code.implicit(CppType::named("string")),
                only => only.map_or(Expr::new(cpp::Op::Construct(CppType::named("string")), []), TextOperand::owned),
            };
        }
        // C++'s `+` needs a `string` on one side, and does not accept a `string_view`.
        let starts_with_string = pieces[..2]
            .iter()
            .any(|piece| matches!(piece, TextOperand::Owned(_) | TextOperand::Number(_) | TextOperand::View(_)));
        let operand = |(index, piece): (usize, TextOperand)| match piece {
            TextOperand::View(_) => piece.owned(),
            _ if index == 0 && !starts_with_string => piece.owned(),
            _ => piece.appendable(),
        };
        pieces
            .into_iter()
            .enumerate()
            .map(operand)
            .reduce(|sum, next| sum.infix("+", next))
            .unwrap_or(Expr::literal("\"\""))
    }
}
