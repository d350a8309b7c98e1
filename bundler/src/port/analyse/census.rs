//! Counts the uses of each local.

use index_vec::{IndexVec, index_vec};

use crate::port::ir::{Expr, Function, Head, LocalId, Locals, Op, Stmt, Types};
use crate::port::ty::Access;

#[derive(Clone, Copy, Default)]
pub struct Uses {
    /// The number of times that the local is mentioned, not counting `Drop` statements.
    pub mentions: usize,
    pub drops: usize,
    /// The number of mentions that only assign to the local or to one of its fields.
    pub stores: usize,
    /// Whether the local is assigned to or borrowed mutably.
    pub is_mutated: bool,
    pub is_moved: bool,
    /// Whether a pointer into the local is created. A shared borrow that is represented as a copy does not count.
    pub is_borrowed: bool,
    /// Whether the local is used inside a closure that does not declare it.
    pub is_captured: bool,
}

pub struct Census(IndexVec<LocalId, Uses>);

impl Uses {
    pub fn is_read(&self) -> bool {
        self.mentions > self.stores
    }

    /// Returns whether the local may be accessed by code that does not name it, through a borrow or a closure.
    pub fn escapes(&self) -> bool {
        self.is_borrowed || self.is_captured
    }

    /// Adds the uses of another local, which this one is replacing.
    pub fn add(&mut self, other: Self) {
        self.mentions += other.mentions;
        self.drops += other.drops;
        self.stores += other.stores;
        self.is_mutated |= other.is_mutated;
        self.is_moved |= other.is_moved;
        self.is_borrowed |= other.is_borrowed;
        self.is_captured |= other.is_captured;
    }
}

impl std::ops::Index<LocalId> for Census {
    type Output = Uses;

    fn index(&self, local: LocalId) -> &Uses {
        &self.0[local]
    }
}

impl std::ops::IndexMut<LocalId> for Census {
    fn index_mut(&mut self, local: LocalId) -> &mut Uses {
        &mut self.0[local]
    }
}

struct Counter<'c> {
    types: &'c Types,
    locals: &'c Locals,
    census: Census,
    /// For each local, the number of closures that enclose its declaration.
    closure_depths: IndexVec<LocalId, usize>,
    depth: usize,
}

impl Census {
    pub fn of(function: &Function, types: &Types) -> Self {
        let count = function.locals.len();
        let mut counter = Counter {
            types,
            locals: &function.locals,
            census: Self(index_vec![Uses::default(); count]),
            closure_depths: index_vec![0; count],
            depth: 0,
        };
        counter.block(&function.body);
        counter.census
    }
}

impl Counter<'_> {
    fn base_of(&mut self, place: &Expr) -> Option<&mut Uses> {
        place.base().as_local().map(|local| &mut self.census[local])
    }

    fn block(&mut self, block: &[Stmt]) {
        for statement in block {
            if let Some(local) = statement.declared() {
                self.closure_depths[local] = self.depth;
            }
            match statement {
                Stmt::Drop(place) if place.is_path() => {
                    self.base_of(place).into_iter().for_each(|uses| uses.drops += 1);
                    continue;
                }
                Stmt::Assign(place, _) | Stmt::Update(_, place, _) => {
                    if let Some(uses) = self.base_of(place) {
                        uses.is_mutated = true;
                        uses.stores += usize::from(place.is_path());
                    }
                }
                Stmt::Loop(Head::Each(item, items), _) => {
                    let may_write =
                        self.locals[*item].ty.access() == Some(Access::Mutable) || self.types.owns_cell(&items.ty);
                    if let Some(uses) = self.base_of(items) {
                        uses.is_borrowed = true;
                        uses.is_mutated |= may_write;
                    }
                }
                _ => {}
            }
            for expr in statement.exprs() {
                self.expr(expr);
            }
            for inner in statement.blocks() {
                self.block(inner);
            }
        }
    }

    fn expr(&mut self, expr: &Expr) {
        match &expr.op {
            Op::Local(local) => {
                self.census[*local].mentions += 1;
                self.census[*local].is_captured |= self.closure_depths[*local] < self.depth;
            }
            Op::Move => self.base_of(&expr.args[0]).into_iter().for_each(|uses| uses.is_moved = true),
            Op::Borrow(access) if !self.types.is_copied_reference(&expr.ty) => {
                let may_write = *access == Access::Mutable || self.types.owns_cell(&expr.args[0].ty);
                if let Some(uses) = self.base_of(&expr.args[0]) {
                    uses.is_borrowed = true;
                    uses.is_mutated |= may_write;
                }
            }
            Op::Closure(closure) => {
                self.depth += 1;
                for &local in closure.captures.iter().chain(&closure.params) {
                    self.closure_depths[local] = self.depth;
                }
                self.block(&closure.body);
                self.depth -= 1;
            }
            _ => {}
        }
        for arg in &expr.args {
            self.expr(arg);
        }
    }
}
