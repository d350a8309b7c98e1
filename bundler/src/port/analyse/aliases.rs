//! What each reference may point to, whatever the order of the statements.

use index_vec::{IndexVec, index_vec};
use rustc_hash::FxHashSet;

use super::{Calls, Census};
use crate::port::ir::{Expr, Function, Head, LocalId, Op, Program, Stmt, Types, walk_exprs};
use crate::port::ty::{Access, Std, Ty};

/// A location that is deeper stands for all that is in it.
const MOST_STEPS: usize = 5;
const FEW_LOANS: usize = 4;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Root {
    Local(LocalId),
    /// All that can be reached through a parameter, or the leaked memory that a local may point to. Rust lets no two
    /// overlap if either can be written.
    Behind(LocalId),
    /// The streams and the mutable statics.
    World,
    /// The values of cells and the targets of raw pointers, which any number of names may write.
    Shared,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Step {
    Field(u16),
    /// Any of a container's, or a box's value.
    Elements,
    /// A container's size, and where its elements are.
    Shape,
}

/// A part of memory.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Location {
    pub root: Root,
    path: [Option<Step>; MOST_STEPS],
    /// Whether a place is all of it. If not, the place is only somewhere in it, and a step tells no more.
    is_exact: bool,
    /// Whether some of it may be in [`Root::Shared`] too.
    is_exposed: bool,
}

pub type Loan = (Location, Access);

pub struct Aliases<'a> {
    pub types: &'a Types,
    pub calls: &'a Calls,
    is_global_mutable: Vec<bool>,
    /// For each local, all that can be reached through the references in it.
    loans: IndexVec<LocalId, Vec<Loan>>,
    /// The same, for the references that are stored in shared memory.
    shared_loans: Vec<Loan>,
    is_exposed: IndexVec<LocalId, bool>,
    /// The target of each reference that is never pointed elsewhere.
    targets: IndexVec<LocalId, Option<Location>>,
    has_changed: bool,
}

impl Location {
    pub fn of(root: Root) -> Self {
        Self { root, path: [None; MOST_STEPS], is_exact: true, is_exposed: !matches!(root, Root::Local(_)) }
    }

    pub fn step(mut self, step: Step) -> Self {
        match self.path.iter_mut().find(|slot| slot.is_none()).filter(|_| self.is_exact) {
            Some(slot) => *slot = Some(step),
            None => self.is_exact = false,
        }
        self
    }

    fn somewhere_in(self) -> Self {
        Self { is_exact: false, ..self }
    }

    /// For a slice: the shape of the container that it may be all of. C++ asks that container for the length.
    pub fn owners_shape(mut self) -> Option<Self> {
        if self.is_exact {
            *self.path.iter_mut().flatten().last().filter(|step| **step == Step::Elements)? = Step::Shape;
        }
        Some(self)
    }

    pub fn overlaps(&self, other: &Self) -> bool {
        if self.root == Root::Shared || other.root == Root::Shared {
            return self.is_exposed && other.is_exposed;
        }
        self.root == other.root && self.path.iter().zip(&other.path).all(|(a, b)| a.is_none() || b.is_none() || a == b)
    }
}

impl<'a> Aliases<'a> {
    pub fn of(function: &Function, census: &Census, program: &'a Program, calls: &'a Calls) -> Self {
        let count = function.locals.len();
        let mut aliases = Self {
            types: &program.types,
            calls,
            is_global_mutable: program.globals.iter().map(|global| global.is_mutable).collect(),
            loans: index_vec![Vec::new(); count],
            shared_loans: vec![(Location::of(Root::Shared), Access::Mutable)],
            is_exposed: function.locals.iter().map(|local| program.types.is_exposed(&local.ty)).collect(),
            targets: index_vec![None; count],
            has_changed: true,
        };
        aliases.add_params(&function.params, function, census);
        // What `Box::leak` gives is borrowed from nothing.
        for (id, local) in function.locals.iter_enumerated() {
            if program.types.borrows(&local.ty) == Some(Access::Mutable) {
                // Each local that reaches shared memory would get the roots of all the others.
                let root = if program.types.reaches_shared_memory(&local.ty) { Root::Shared } else { Root::Behind(id) };
                aliases.add_loans(id, &[(Location::of(root), Access::Mutable)]);
            }
        }
        while std::mem::take(&mut aliases.has_changed) {
            for statement in &function.body {
                statement.walk(&mut |inner| aliases.learn_from(inner, function, census));
            }
        }
        aliases
    }

    fn add_params(&mut self, params: &[LocalId], function: &Function, census: &Census) {
        for &param in params {
            let ty = &function.locals[param].ty;
            let Some(access) = self.types.borrows(ty) else { continue };
            let behind = Location::of(Root::Behind(param));
            self.targets[param] = Some(behind).filter(|_| ty.access().is_some() && !census[param].is_mutated);
            self.add_loans(param, &[(behind, access)]);
        }
    }

    fn add_loans(&mut self, local: LocalId, loans: &[Loan]) {
        self.has_changed |= add_new(&mut self.loans[local], loans);
    }

    fn store(&mut self, locations: &[Location], loans: &[Loan]) {
        let mut seen = FxHashSet::default();
        for root in locations.iter().map(|location| location.root).filter(|root| seen.insert(*root)) {
            match root {
                Root::Local(local) | Root::Behind(local) => self.add_loans(local, loans),
                Root::Shared => self.has_changed |= add_new(&mut self.shared_loans, loans),
                Root::World => {}
            }
        }
    }

    fn location_of(&self, local: LocalId) -> Location {
        Location { is_exposed: self.is_exposed[local], ..Location::of(Root::Local(local)) }
    }

    fn define(&mut self, local: LocalId, value: &Expr, census: &Census) {
        if self.types.borrows(&value.ty).is_none() {
            return;
        }
        self.add_loans(local, &self.loans_of(value));
        if value.ty.access().is_some() && !census[local].is_mutated {
            let target = if let [only] = self.pointees(value)[..] { Some(only) } else { None };
            self.has_changed |= std::mem::replace(&mut self.targets[local], target) != target;
        }
    }

    fn learn_from(&mut self, statement: &Stmt, function: &Function, census: &Census) {
        match statement {
            Stmt::Let(local, Some(value)) => self.define(*local, value, census),
            Stmt::Assign(place, value) if self.types.borrows(&value.ty).is_some() => {
                self.store(&self.locations(place), &self.loans_of(value))
            }
            Stmt::Loop(Head::Count(count), _) => self.add_loans(count.counter, &self.loans_of(&count.start)),
            Stmt::Loop(Head::Each(item, items), _) => {
                let access = function.locals[*item].ty.access().unwrap_or(Access::Shared);
                self.add_loans(*item, &self.loans_of(&items.clone().borrow(access)));
            }
            _ => {}
        }
        for expr in statement.exprs() {
            self.learn_from_calls(expr, function, census);
        }
    }

    fn learn_from_calls(&mut self, expr: &Expr, function: &Function, census: &Census) {
        for arg in &expr.args {
            self.learn_from_calls(arg, function, census);
        }
        match &expr.op {
            Op::Closure(closure) => {
                self.add_params(&closure.params, function, census);
                for (&capture, value) in closure.captures.iter().zip(&expr.args) {
                    self.define(capture, value, census);
                }
            }
            // A callee may store any argument wherever another lets it write.
            Op::Call(_) | Op::CallClosure | Op::Intrinsic(_) => {
                for arg in expr.args.iter().filter(|arg| self.types.borrows(&arg.ty) == Some(Access::Mutable)) {
                    let holder = if let Ty::Ref(Access::Mutable, target) = &arg.ty { target } else { &arg.ty };
                    if self.types.borrows(holder).is_some() {
                        let written = self.loans_of(arg).into_iter().filter(|loan| loan.1 == Access::Mutable);
                        let can_hold = |it: &Location| match it.root {
                            Root::Local(local) => self.types.borrows(&function.locals[local].ty).is_some(),
                            _ => true,
                        };
                        let mut loans = self.passed_on(expr, holder);
                        // Only a function of the user's can make a value borrow from itself.
                        if let Op::Borrow(_) = arg.op
                            && !matches!(expr.op, Op::Call(_))
                            && let Some(own) = arg.args[0].base().as_local()
                        {
                            let is_lent_twice = expr.args.iter().any(|other| {
                                !std::ptr::eq(other, arg)
                                    && self.loans_of(other).iter().any(|it| it.0.root == Root::Local(own))
                            });
                            loans.retain(|loan| is_lent_twice || loan.0.root != Root::Local(own));
                        }
                        self.store(&written.map(|loan| loan.0).filter(can_hold).collect::<Vec<_>>(), &loans);
                    }
                }
            }
            _ => {}
        }
    }

    /// For a local that a pass has replaced. What could reach it can now reach these.
    pub fn redirect(&mut self, local: LocalId, locations: &[Location], heir: Option<LocalId>) {
        let root = Root::Local(local);
        for loans in self.loans.iter_mut().chain([&mut self.shared_loans]) {
            let accesses: Vec<Access> = loans.iter().filter(|loan| loan.0.root == root).map(|loan| loan.1).collect();
            loans.extend(
                accesses.into_iter().flat_map(|access| locations.iter().map(move |it| (it.somewhere_in(), access))),
            );
        }
        for target in self.targets.iter_mut().filter(|target| target.is_some_and(|it| it.root == root)) {
            *target = None;
        }
        if let Some(heir) = heir {
            self.add_loans(heir, &self.loans[local].clone());
            self.targets[heir] = self.targets[heir].filter(|_| self.targets[local].is_some());
        }
    }

    /// The other locals that may hold a reference into this one.
    pub fn borrowers(&self, local: LocalId) -> Vec<LocalId> {
        let mut borrowers = Vec::new();
        for (other, loans) in self.loans.iter_enumerated() {
            let shared = if self.is_exposed[other] { &self.shared_loans[..] } else { &[] };
            if other != local && loans.iter().chain(shared).any(|(location, _)| location.root == Root::Local(local)) {
                borrowers.push(other);
            }
        }
        borrowers
    }

    /// Where the place may be. A temporary and a constant are nowhere, since nothing else can reach them.
    pub fn locations(&self, place: &Expr) -> Vec<Location> {
        let within = |step| self.locations(&place.args[0]).into_iter().map(|it| it.step(step)).collect();
        match place.op {
            Op::Local(local) => vec![self.location_of(local)],
            Op::Global(global) if self.is_global_mutable[global.index()] => {
                vec![Location::of(Root::World).step(Step::Field(global.raw() as u16))]
            }
            Op::Field(_, index) => within(Step::Field(index as u16)),
            Op::Contents => within(Step::Elements),
            Op::Interior => [self.locations(&place.args[0]), vec![Location::of(Root::Shared)]].concat(),
            Op::Index if place.args[0].ty.is(Std::VecDeque) => within(Step::Elements),
            Op::Index | Op::Subslice => self.locations(&place.args[0]),
            Op::Deref => self.pointees(&place.args[0]),
            _ => Vec::new(),
        }
    }

    fn pointees(&self, pointer: &Expr) -> Vec<Location> {
        match (&pointer.op, pointer.read_local().and_then(|local| self.targets[local])) {
            _ if self.types.is_copied_reference(&pointer.ty) => Vec::new(),
            (_, Some(target)) => vec![target],
            (Op::Borrow(_), _) => self.locations(&pointer.args[0]),
            _ => self.loans_of(pointer).into_iter().map(|(location, _)| location.somewhere_in()).collect(),
        }
    }

    /// All that can be reached through the references in a value.
    pub fn loans_of(&self, value: &Expr) -> Vec<Loan> {
        let Some(mut most) = self.types.borrows(&value.ty) else { return Vec::new() };
        let mut loans = match &value.op {
            Op::Borrow(access) if !self.types.is_copied_reference(&value.ty) => {
                let own = self.locations(&value.args[0]).into_iter().map(|location| (location, *access));
                own.chain(self.stored_in(&value.args[0])).collect()
            }
            Op::Borrow(_) | Op::Copy | Op::Move | Op::Clone => self.stored_in(&value.args[0]),
            Op::Intrinsic(_) if value.ty.is(Std::Cursor) && value.args[0].ty.access().is_some() => {
                let container = value.args[0].clone().deref();
                let elements = self.locations(&container).into_iter().map(|it| (it.step(Step::Elements), most));
                elements.chain(self.stored_in(&container)).collect()
            }
            Op::Closure(closure) => {
                let mut loans: Vec<Loan> = value.args.iter().flat_map(|arg| self.loans_of(arg)).collect();
                for local in closure.free_locals() {
                    let access = if writes(&closure.body, local) { Access::Mutable } else { Access::Shared };
                    loans.push((self.location_of(local), access));
                    loans.extend(&self.loans[local]);
                }
                loans
            }
            Op::Call(_) | Op::CallClosure | Op::Intrinsic(_) => self.passed_on(value, &value.ty),
            _ => value.args.iter().flat_map(|arg| self.loans_of(arg)).collect(),
        };
        if self.types.reaches_shared_memory(&value.ty) {
            loans.extend(&self.shared_loans);
            // Even through a shared reference, a closure may write to a cell.
            most = Access::Mutable;
        }
        if most == Access::Shared {
            loans.iter_mut().for_each(|loan| loan.1 = most);
        }
        // Each dereference of a chain would multiply the repeats.
        if loans.len() > FEW_LOANS {
            let mut seen = FxHashSet::default();
            loans.retain(|loan| seen.insert(*loan));
        }
        loans
    }

    /// What a callee can put into a value of the type. A shared reference into something small would be a copy.
    fn passed_on(&self, call: &Expr, ty: &Ty) -> Vec<Loan> {
        let most = self.types.borrows(ty).unwrap_or(Access::Shared);
        let mut loans = Vec::new();
        for arg in &call.args {
            match (&arg.ty, most) {
                (Ty::Ref(_, target), Access::Shared) if self.types.is_small(target) => {
                    loans.extend(self.stored_in(&arg.clone().deref()))
                }
                _ => loans.extend(self.loans_of(arg)),
            }
        }
        if self.is_global_mutable.contains(&true) {
            loans.push((Location::of(Root::World), most));
        }
        loans
            .into_iter()
            .map(|(location, access)| (location, if most == Access::Shared { most } else { access }))
            .collect()
    }

    fn stored_in(&self, place: &Expr) -> Vec<Loan> {
        let base = place.base();
        match base.op {
            _ if self.types.borrows(&place.ty).is_none() => Vec::new(),
            Op::Temporary => self.loans_of(&base.args[0]),
            Op::Deref if self.types.is_copied_reference(&base.args[0].ty) => self.loans_of(&base.args[0]),
            _ => {
                let stored = |root: Root| match root {
                    Root::Local(local) | Root::Behind(local) => self.loans[local].clone(),
                    Root::World => vec![(Location::of(Root::World), Access::Mutable)],
                    Root::Shared => self.shared_loans.clone(),
                };
                let mut seen = FxHashSet::default();
                let roots = self.locations(place).into_iter().map(|location| location.root);
                roots.filter(|root| seen.insert(*root)).flat_map(stored).collect()
            }
        }
    }
}

/// Returns whether any was new.
fn add_new(known: &mut Vec<Loan>, loans: &[Loan]) -> bool {
    let before = known.len();
    let mut seen: FxHashSet<Loan> = known.iter().copied().collect();
    for &(location, access) in loans {
        let loan = (location.somewhere_in(), access);
        if seen.insert(loan) {
            known.push(loan);
        }
    }
    known.len() > before
}

/// Whether the statements may change the local itself.
fn writes(block: &[Stmt], local: LocalId) -> bool {
    let is_in_it = |place: &Expr| place.base().op == Op::Local(local);
    let mut found = false;
    for statement in block {
        statement.walk(&mut |inner| match inner {
            Stmt::Assign(place, _)
            | Stmt::Update(_, place, _)
            | Stmt::Drop(place)
            | Stmt::Loop(Head::Each(_, place), _) => found |= is_in_it(place),
            _ => {}
        });
    }
    walk_exprs(block, &mut |expr| {
        found |= matches!(expr.op, Op::Move | Op::Borrow(Access::Mutable)) && is_in_it(&expr.args[0])
    });
    found
}
