//! Scalar replacement of aggregates: gives each field of a temporary its own local, and an enum one more for its tag.
//! This is what turns a chain of iterator adaptors into plain variables.

use rustc_hash::{FxHashMap, FxHashSet};

use super::PassContext;
use crate::port::ir::{
    BinOp, Block, Expr, Function, Local, LocalId, LocalOrigin, Locals, Op, Stmt, Types, for_each_block, walk_exprs_mut,
};
use crate::port::ty::{I32, Ty};

/// The locals that replace one struct, tuple or enum local.
struct SplitLocal {
    /// The local that holds an enum's variant: a `bool` if there are two variants, and an integer if there are more.
    tag: Option<Expr>,
    /// The local for each field of each variant, or `None` for a field that carries no data.
    fields: Vec<Vec<Option<Expr>>>,
    /// The index of the variant that a `bool` tag represents as `true`.
    present: usize,
}

/// Records how a function uses the locals that could be split into their fields.
#[derive(Default)]
struct SplitCandidates {
    declared: FxHashSet<LocalId>,
    /// The locals that cannot be split, because they are used or initialised as a whole.
    whole: FxHashSet<LocalId>,
    /// The locals whose fields or variant are accessed, so that splitting them gains something.
    opened: FxHashSet<LocalId>,
    /// Pairs `(a, b)` where `a` is copied from `b` or from a field of `b`. Then `a` can be split only if `b` can.
    copies: Vec<(LocalId, LocalId)>,
    /// Pairs `(a, b)` where the enum `a` is copied whole into `b`. A split enum cannot be reassembled, so `a` can be
    /// split only if `b` can.
    enum_copies: Vec<(LocalId, LocalId)>,
}

pub fn run(function: &mut Function, context: &PassContext<'_>) -> bool {
    let types = &context.program.types;
    let mut survey = SplitCandidates::default();
    for statement in &function.body {
        statement.walk(&mut |inner| survey.statement(inner, &function.locals, types));
    }
    let chosen = survey.choose();
    let parts: FxHashMap<_, _> =
        chosen.into_iter().map(|local| (local, SplitLocal::new(local, &mut function.locals, types))).collect();
    if parts.is_empty() {
        return false;
    }
    let locals = &mut function.locals;
    for_each_block(&mut function.body, &mut |block| {
        for statement in std::mem::take(block) {
            split_statement(statement, &parts, locals, types, block);
        }
    });
    walk_exprs_mut(&mut function.body, &mut |expr| {
        let Some(own) = expr.args.first().and_then(Expr::as_local).and_then(|local| parts.get(&local)) else { return };
        *expr = match expr.op {
            Op::Field(variant, index) => {
                own.fields[variant][index].clone().unwrap_or_else(|| Expr::empty(expr.ty.clone()).with(Op::Temporary))
            }
            Op::IsVariant(variant) => own.is_variant(variant),
            _ => {
                let field = |(place, ty): (&Option<Expr>, Ty)| {
                    place.clone().map_or(Expr::empty(ty), |it| read_as(it, &expr.op, types))
                };
                let fields: Vec<Expr> =
                    own.fields[0].iter().zip(types.variants(&expr.ty).remove(0)).map(field).collect();
                Expr::new(Op::Aggregate(0), expr.ty.clone(), fields)
            }
        };
    });
    true
}

fn read_as(place: Expr, op: &Op, types: &Types) -> Expr {
    let op = if *op == Op::Clone && !types.owns_heap(&place.ty) { Op::Copy } else { op.clone() };
    place.with(op)
}

fn is_enum(ty: &Ty, types: &Types) -> bool {
    types.adts.get(ty).is_some_and(|adt| adt.is_enum)
}

/// Returns whether the type is a library struct, such as an iterator or a map entry, that a reader would not expect to
/// see as a struct.
fn is_library_struct(ty: &Ty, types: &Types) -> bool {
    !is_enum(ty, types) && ty.model_name().is_some_and(|name| !["Reverse", "Wrapping", "OrderedFloat"].contains(&name))
}

impl SplitCandidates {
    fn statement(&mut self, statement: &Stmt, locals: &Locals, types: &Types) {
        if let Stmt::Let(id, _) = statement {
            let Local { ty, origin, .. } = &locals[*id];
            let has_fields = types.variants(ty).iter().any(|fields| !fields.is_empty());
            if has_fields && !types.has_drop_glue(ty) && (*origin != LocalOrigin::User || is_library_struct(ty, types))
            {
                self.declared.insert(*id);
            }
        }
        let (target, value) = match statement {
            Stmt::Let(local, Some(value)) => (*local, value),
            Stmt::Assign(place, value) if place.as_local().is_some() => {
                (place.as_local().unwrap_or(LocalId::new(0)), value)
            }
            Stmt::Drop(_) => return,
            _ => return statement.exprs().for_each(|expr| self.expr(expr, types)),
        };
        let source =
            value.args.first().filter(|it| matches!(value.op, Op::Copy | Op::Move | Op::Clone) && it.is_path());
        match source.and_then(|it| it.base().as_local()) {
            Some(source) if value.args[0].as_local().is_some() && is_enum(&value.ty, types) => {
                self.copies.push((target, source));
                return self.enum_copies.push((source, target));
            }
            Some(_) if is_library_struct(&value.ty, types) => {}
            Some(source) => self.copies.push((target, source)),
            None if matches!(value.op, Op::Aggregate(_)) => {}
            None => self.whole.extend([target]),
        }
        self.expr(value, types);
    }

    /// Records the uses of locals in an expression. Closure bodies are skipped, since their statements are visited
    /// separately.
    fn expr(&mut self, expr: &Expr, types: &Types) {
        let local = expr.args.first().and_then(Expr::as_local);
        match (&expr.op, local) {
            (Op::Local(local), _) => self.whole.extend([*local]),
            (Op::Field(..) | Op::IsVariant(_), Some(local)) => self.opened.extend([local]),
            (Op::Copy | Op::Move | Op::Clone, Some(_)) if !is_enum(&expr.ty, types) => {}
            _ => expr.args.iter().for_each(|arg| self.expr(arg, types)),
        }
    }

    /// Returns the locals to split, sorted by id so that the output does not depend on hash order.
    fn choose(mut self) -> Vec<LocalId> {
        self.declared.retain(|local| !self.whole.contains(local));
        loop {
            let needs = self.copies.iter().chain(&self.enum_copies);
            let lost: Vec<LocalId> = needs
                .filter(|(own, other)| self.declared.contains(own) && !self.declared.contains(other))
                .map(|it| it.0)
                .collect();
            if lost.is_empty() {
                break;
            }
            self.declared.retain(|local| !lost.contains(local));
        }
        // The source and the destination of an enum copy must be split together.
        let mut chosen: Vec<LocalId> =
            self.declared.iter().copied().filter(|local| self.opened.contains(local)).collect();
        let mut index = 0;
        while let Some(&local) = chosen.get(index) {
            let partners =
                self.enum_copies.iter().flat_map(|&(a, b)| [(a, b), (b, a)]).filter(|it| it.0 == local).map(|it| it.1);
            let new: FxHashSet<LocalId> = partners.filter(|it| !chosen.contains(it)).collect();
            chosen.extend(new);
            index += 1;
        }
        chosen.sort_unstable();
        chosen
    }
}

impl SplitLocal {
    fn new(id: LocalId, locals: &mut Locals, types: &Types) -> Self {
        let Local { name, ty, origin, is_guarded, .. } = locals[id].clone();
        let variants = types.variants(&ty);
        let is_guarded = is_guarded || variants.len() > 1;
        let adt = types.adts.get(&ty);
        let mut declare = |name: String, ty: &Ty, origin| {
            Expr::local(locals.push(Local { is_guarded, ..Local::new(name, ty.clone(), origin) }), ty.clone())
        };
        let tag_name = if name.is_empty() || name == "found" { "is_found".into() } else { format!("has_{name}") };
        let tag = (variants.len() > 1 && !ty.is_infallible())
            .then(|| declare(tag_name, if variants.len() == 2 { &Ty::Bool } else { &I32 }, LocalOrigin::Generated));
        let mut fields = Vec::new();
        for (variant, types) in variants.iter().enumerate() {
            let field = |(index, ty): (usize, &Ty)| {
                let own = adt
                    .map(|it| it.variants[variant].fields[index].name.as_str())
                    .filter(|it| it.starts_with(char::is_alphabetic));
                // The first field of an iterator's model is what it iterates over, so that field inherits the
                // iterator's name.
                let (name, origin) = match own {
                    Some(own) if index > 0 || name.is_empty() => {
                        (if own == "iter" { "" } else { own }.to_owned(), LocalOrigin::Generated)
                    }
                    _ if types.len() == 1 || own.is_some() => {
                        (name.clone(), if origin == LocalOrigin::User { LocalOrigin::Parameter } else { origin })
                    }
                    _ => (String::new(), LocalOrigin::Generated),
                };
                (!ty.is_erased()).then(|| declare(name, ty, origin))
            };
            fields.push(types.iter().enumerate().map(field).collect());
        }
        Self { tag, fields, present: usize::from(ty.is_model("Option")) }
    }

    fn is_variant(&self, variant: usize) -> Expr {
        match self.tag.clone().map(|tag| tag.with(Op::Copy)) {
            Some(tag) if tag.ty != Ty::Bool => tag.binary(BinOp::Eq, self.tag_of(variant)),
            Some(tag) if variant != self.present => tag.negated(),
            tag => tag.unwrap_or(Expr::truth(variant == 0)),
        }
    }

    fn tag_of(&self, variant: usize) -> Expr {
        if self.fields.len() == 2 { Expr::truth(variant == self.present) } else { Expr::integer(variant as i128, I32) }
    }

    fn places(&self) -> impl Iterator<Item = &Expr> {
        self.tag.iter().chain(self.fields.iter().flatten().flatten())
    }
}

fn split_statement(
    statement: Stmt,
    parts: &FxHashMap<LocalId, SplitLocal>,
    locals: &mut Locals,
    types: &Types,
    into: &mut Block,
) {
    let of = |place: &Expr| place.as_local().and_then(|local| parts.get(&local));
    match statement {
        Stmt::Let(local, value) if parts.contains_key(&local) => {
            into.extend(parts[&local].places().filter_map(Expr::as_local).map(|part| Stmt::Let(part, None)));
            if let Some(value) = value {
                store(&parts[&local], value, None, types, into);
            }
        }
        Stmt::Assign(place, value) => match of(&place) {
            Some(own) => store(own, value, Some(locals), types, into),
            None => into.push(Stmt::Assign(place, value)),
        },
        Stmt::Drop(place) if of(&place).is_some() => {
            let places = of(&place).into_iter().flat_map(SplitLocal::places);
            into.extend(
                places
                    .filter(|it| types.owns_collection(&it.ty) || types.has_destructor(&it.ty))
                    .cloned()
                    .map(Stmt::Drop),
            );
        }
        other => into.push(other),
    }
}

/// Appends the statements that assign `value` to a split local's parts. If `locals` is given, each new field is first
/// spilled to a temporary, since it may be computed from the old fields, as in `p = (p.1, p.0)`.
fn store(own: &SplitLocal, value: Expr, mut locals: Option<&mut Locals>, types: &Types, into: &mut Block) {
    if let Op::Aggregate(variant) = value.op {
        let mut stores = Vec::from_iter(own.tag.clone().map(|tag| Stmt::Assign(tag, own.tag_of(variant))));
        for (place, mut field) in own.fields[variant].iter().zip(value.args) {
            let Some(place) = place else { continue };
            if let Some(locals) = locals.as_mut().filter(|_| !field.is_constant()) {
                let temporary = Expr::local(
                    locals.push(Local::new("", field.ty.clone(), LocalOrigin::Generated)),
                    field.ty.clone(),
                );
                into.extend(temporary.as_local().map(|id| Stmt::Let(id, Some(field.take()))));
                field = temporary.with(Op::Move);
            }
            stores.insert(stores.len() - usize::from(own.tag.is_some()), Stmt::Assign(place.clone(), field));
        }
        return into.extend(stores);
    }
    let source = &value.args[0];
    let copies = |variant: usize| {
        let copy = |(index, place): (usize, &Option<Expr>)| {
            let place = place.clone()?;
            let field = source.clone().under(Op::Field(variant, index), place.ty.clone());
            Some(Stmt::Assign(place, read_as(field, &value.op, types)))
        };
        let tag = own.tag.clone().map(|tag| Stmt::Assign(tag, own.tag_of(variant)));
        own.fields[variant].iter().enumerate().filter_map(copy).chain(tag).collect::<Block>()
    };
    let last = if own.tag.is_some() { own.fields.len() - 1 } else { 0 };
    let choose =
        |later, variant| vec![Stmt::If(source.clone().under(Op::IsVariant(variant), Ty::Bool), copies(variant), later)];
    into.extend((0..last).rev().fold(copies(last), choose));
}
