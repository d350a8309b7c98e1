//! Inlines the functions of a published crate that only pass their arguments on. A crate's traits and macros produce
//! many of those, and they would clutter the C++ that the user reads.

use super::control::ExitRoute;
use super::{BuildResult, IrBuilder, Operand, Typing};
use crate::port::ir::LocalOrigin;
use crate::port::probe::Instance;
use crate::port::syntax::{Expr, ExprKind};
use crate::port::ty::Ty;

/// The deepest nesting of inlined forwarders. Each may call several others, so without a limit the code could grow
/// exponentially.
const MOST_NESTED: usize = 6;

fn only_forwards(expr: &Expr) -> bool {
    match &expr.kind {
        ExprKind::Local(_) | ExprKind::Known(_) | ExprKind::Path(_) => true,
        ExprKind::Block(block) => block.statements.is_empty() && block.tail.as_deref().is_some_and(only_forwards),
        ExprKind::Field(inner, _) | ExprKind::Deref(inner) | ExprKind::Borrow(_, inner) => only_forwards(inner),
        ExprKind::Call(first, args) | ExprKind::Method { receiver: first, args, .. } => {
            only_forwards(first) && args.iter().all(only_forwards)
        }
        _ => false,
    }
}

impl<'p> IrBuilder<'p> {
    /// Whether to inline a call because the callee only forwards its arguments. Both caller and callee must be in
    /// published crates, so that a function that the user calls keeps its name in the C++.
    pub(super) fn is_forwarder(&self, callee: &Instance<'p>) -> bool {
        let is_published = |instance: &Instance<'_>| (self.source.is_third_party)(instance.function.span.start);
        let nested = self.draft.frames.iter().filter(|frame| matches!(frame.typing, Typing::Probes(_))).count();
        let ends_unseen = |ty: &Ty| !self.types.needs_drop(ty) && !self.has_drop_effect(ty);
        self.instance().is_some_and(is_published)
            && is_published(callee)
            && nested <= MOST_NESTED
            && callee.standard_trait.is_none()
            && only_forwards(&callee.function.body)
            && callee.params.iter().all(|ty| ends_unseen(ty) && !self.types.owns_collection(ty))
            && callee.types.values().all(ends_unseen)
    }

    /// Builds a forwarding function's body in place of its call.
    pub(super) fn inline_forwarder(&mut self, callee: &'p Instance<'p>, args: Vec<Operand>) -> BuildResult<Operand> {
        self.with_result_local(Some(&callee.result), |this, to| {
            this.in_frame(Typing::Probes(callee), ExitRoute { destination: to.clone(), label: None }, |this| {
                for (param, arg) in callee.function.params.iter().zip(args) {
                    this.bind(&param.pattern, arg, LocalOrigin::Generated)?;
                }
                this.build_into(&callee.function.body, to)
            })
        })
    }
}
