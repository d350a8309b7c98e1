//! A flow-insensitive alias analysis, which finds what each reference may point to.

use index_vec::{IndexVec, index_vec};
use rustc_hash::FxHashSet;

use super::{Calls, Census};
use crate::port::ir::{Expr, Function, Head, LocalId, Op, Program, Stmt, Types, walk_exprs};
use crate::port::ty::{Access, Std, Ty};

/// The longest access path that is tracked. A deeper location is approximated by its ancestor at this depth.
const MOST_STEPS: usize = 5;
const FEW_LOANS: usize = 4;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum LocationRoot {
    Local(LocalId),
    /// The memory reachable through a parameter, or the leaked memory that a local may point to. Rust guarantees that
    /// two such regions do not overlap if either can be written.
    Behind(LocalId),
    /// The global state: the input and output streams, and the mutable statics.
    World,
    /// The contents of all cells and the targets of all raw pointers, which may be written through any number of
    /// aliases.
    Shared,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum LocationStep {
    Field(u16),
    /// Any element of a container, or the value in a box.
    Elements,
    /// A container's length and the address of its elements.
    Shape,
}

/// An abstract memory location: a root, and a path of fields and elements inside it.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Location {
    pub root: LocationRoot,
    path: [Option<LocationStep>; MOST_STEPS],
    /// Whether the place being described is the whole location. If not, it lies somewhere inside, and further path
    /// steps add no precision.
    is_exact: bool,
    /// Whether part of the location may also be reached through a cell or a raw pointer, and so overlaps
    /// [`LocationRoot::Shared`].
    is_exposed: bool,
}

pub type Loan = (Location, Access);

pub struct Aliases<'a> {
    pub types: &'a Types,
    pub calls: &'a Calls,
    is_global_mutable: Vec<bool>,
    /// For each local, every location that can be reached through the references that it holds.
    loans: IndexVec<LocalId, Vec<Loan>>,
    /// Every location that can be reached through references stored in cells or behind raw pointers.
    shared_loans: Vec<Loan>,
    is_exposed: IndexVec<LocalId, bool>,
    /// The exact target of each reference local that is never reassigned, where it is known.
    targets: IndexVec<LocalId, Option<Location>>,
    has_changed: bool,
}

impl Location {
    pub fn of(root: LocationRoot) -> Self {
        Self { root, path: [None; MOST_STEPS], is_exact: true, is_exposed: !matches!(root, LocationRoot::Local(_)) }
    }

    pub fn step(mut self, step: LocationStep) -> Self {
        match self.path.iter_mut().find(|slot| slot.is_none()).filter(|_| self.is_exact) {
            Some(slot) => *slot = Some(step),
            None => self.is_exact = false,
        }
        self
    }

    fn somewhere_in(self) -> Self {
        Self { is_exact: false, ..self }
    }

    /// Given a slice's location, returns the location of the length of the container that the slice may cover entirely.
    /// The C++ may represent such a slice by the container itself, so reading its length reads the container's.
    pub fn owners_shape(mut self) -> Option<Self> {
        if self.is_exact {
            *self.path.iter_mut().flatten().last().filter(|step| **step == LocationStep::Elements)? =
                LocationStep::Shape;
        }
        Some(self)
    }

    pub fn overlaps(&self, other: &Self) -> bool {
        if self.root == LocationRoot::Shared || other.root == LocationRoot::Shared {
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
            shared_loans: vec![(Location::of(LocationRoot::Shared), Access::Mutable)],
            is_exposed: function.locals.iter().map(|local| program.types.is_exposed(&local.ty)).collect(),
            targets: index_vec![None; count],
            has_changed: true,
        };
        aliases.add_params(&function.params, function, census);
        // A `&mut` from `Box::leak` borrows from no local, so writes through it would seem to touch nothing. Each local
        // that may hold a `&mut` therefore gets a location of its own to point to.
        for (id, local) in function.locals.iter_enumerated() {
            if program.types.borrows(&local.ty) == Some(Access::Mutable) {
                // All the locals that can reach a cell or a raw pointer point to one shared location. A reference that
                // is stored in a cell may flow into any of them, so separate locations would all be merged anyway.
                let root = if program.types.reaches_shared_memory(&local.ty) {
                    LocationRoot::Shared
                } else {
                    LocationRoot::Behind(id)
                };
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
            let behind = Location::of(LocationRoot::Behind(param));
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
                LocationRoot::Local(local) | LocationRoot::Behind(local) => self.add_loans(local, loans),
                LocationRoot::Shared => self.has_changed |= add_new(&mut self.shared_loans, loans),
                LocationRoot::World => {}
            }
        }
    }

    fn location_of(&self, local: LocalId) -> Location {
        Location { is_exposed: self.is_exposed[local], ..Location::of(LocationRoot::Local(local)) }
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
            // A callee may store any of its arguments in any place that another argument lets it write.
            Op::Call(_) | Op::CallClosure | Op::Intrinsic(_) => {
                for arg in expr.args.iter().filter(|arg| self.types.borrows(&arg.ty) == Some(Access::Mutable)) {
                    let holder = if let Ty::Ref(Access::Mutable, target) = &arg.ty { target } else { &arg.ty };
                    if self.types.borrows(holder).is_some() {
                        let written = self.loans_of(arg).into_iter().filter(|loan| loan.1 == Access::Mutable);
                        let can_hold = |it: &Location| match it.root {
                            LocationRoot::Local(local) => self.types.borrows(&function.locals[local].ty).is_some(),
                            _ => true,
                        };
                        let mut loans = self.loans_from_call(expr, holder);
                        // Only a user-defined function can make a value borrow from itself. Other callees cannot,
                        // unless a second argument borrows the same local.
                        if let Op::Borrow(_) = arg.op
                            && !matches!(expr.op, Op::Call(_))
                            && let Some(own) = arg.args[0].base().as_local()
                        {
                            let is_borrowed_twice = expr.args.iter().any(|other| {
                                !std::ptr::eq(other, arg)
                                    && self.loans_of(other).iter().any(|it| it.0.root == LocationRoot::Local(own))
                            });
                            loans.retain(|loan| is_borrowed_twice || loan.0.root != LocationRoot::Local(own));
                        }
                        self.store(&written.map(|loan| loan.0).filter(can_hold).collect::<Vec<_>>(), &loans);
                    }
                }
            }
            _ => {}
        }
    }

    /// Updates the analysis after a pass replaces `local`: whatever could point to it may now point to `locations`.
    /// `successor` is the local that takes over the references it held, if any.
    pub fn redirect(&mut self, local: LocalId, locations: &[Location], successor: Option<LocalId>) {
        let root = LocationRoot::Local(local);
        for loans in self.loans.iter_mut().chain([&mut self.shared_loans]) {
            let accesses: Vec<Access> = loans.iter().filter(|loan| loan.0.root == root).map(|loan| loan.1).collect();
            loans.extend(
                accesses.into_iter().flat_map(|access| locations.iter().map(move |it| (it.somewhere_in(), access))),
            );
        }
        for target in self.targets.iter_mut().filter(|target| target.is_some_and(|it| it.root == root)) {
            *target = None;
        }
        if let Some(successor) = successor {
            self.add_loans(successor, &self.loans[local].clone());
            self.targets[successor] = self.targets[successor].filter(|_| self.targets[local].is_some());
        }
    }

    /// Returns the other locals that may hold a reference into `local`.
    pub fn borrowers(&self, local: LocalId) -> Vec<LocalId> {
        let mut borrowers = Vec::new();
        for (other, loans) in self.loans.iter_enumerated() {
            let shared = if self.is_exposed[other] { &self.shared_loans[..] } else { &[] };
            if other != local
                && loans.iter().chain(shared).any(|(location, _)| location.root == LocationRoot::Local(local))
            {
                borrowers.push(other);
            }
        }
        borrowers
    }

    /// Returns the locations that a place may denote. A temporary or a constant has none, since no other code can reach
    /// it.
    pub fn locations(&self, place: &Expr) -> Vec<Location> {
        let within = |step| self.locations(&place.args[0]).into_iter().map(|it| it.step(step)).collect();
        match place.op {
            Op::Local(local) => vec![self.location_of(local)],
            Op::Global(global) if self.is_global_mutable[global.index()] => {
                vec![Location::of(LocationRoot::World).step(LocationStep::Field(global.raw() as u16))]
            }
            Op::Field(_, index) => within(LocationStep::Field(index as u16)),
            Op::Contents => within(LocationStep::Elements),
            Op::Interior => [self.locations(&place.args[0]), vec![Location::of(LocationRoot::Shared)]].concat(),
            Op::Index if place.args[0].ty.is(Std::VecDeque) => within(LocationStep::Elements),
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

    /// Returns every location that can be reached through the references in a value, each with the access allowed.
    pub fn loans_of(&self, value: &Expr) -> Vec<Loan> {
        let Some(mut strongest) = self.types.borrows(&value.ty) else { return Vec::new() };
        let mut loans = match &value.op {
            Op::Borrow(access) if !self.types.is_copied_reference(&value.ty) => {
                let own = self.locations(&value.args[0]).into_iter().map(|location| (location, *access));
                own.chain(self.loans_stored_in(&value.args[0])).collect()
            }
            Op::Borrow(_) | Op::Copy | Op::Move | Op::Clone => self.loans_stored_in(&value.args[0]),
            Op::Intrinsic(_) if value.ty.is(Std::Cursor) && value.args[0].ty.access().is_some() => {
                let container = value.args[0].clone().deref();
                let elements =
                    self.locations(&container).into_iter().map(|it| (it.step(LocationStep::Elements), strongest));
                elements.chain(self.loans_stored_in(&container)).collect()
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
            Op::Call(_) | Op::CallClosure | Op::Intrinsic(_) => self.loans_from_call(value, &value.ty),
            _ => value.args.iter().flat_map(|arg| self.loans_of(arg)).collect(),
        };
        if self.types.reaches_shared_memory(&value.ty) {
            loans.extend(&self.shared_loans);
            // A cell can be written even through a shared reference, such as one that a closure has captured.
            strongest = Access::Mutable;
        }
        if strongest == Access::Shared {
            loans.iter_mut().for_each(|loan| loan.1 = strongest);
        }
        // Duplicate loans are removed, since each dereference in a chain would multiply them.
        if loans.len() > FEW_LOANS {
            let mut seen = FxHashSet::default();
            loans.retain(|loan| seen.insert(*loan));
        }
        loans
    }

    /// Returns the loans that a call can put into a value of type `ty`. The IR represents a shared reference to a small
    /// type as a copy, so a shared reference into a small argument does not borrow that argument.
    fn loans_from_call(&self, call: &Expr, ty: &Ty) -> Vec<Loan> {
        let strongest = self.types.borrows(ty).unwrap_or(Access::Shared);
        let mut loans = Vec::new();
        for arg in &call.args {
            match (&arg.ty, strongest) {
                (Ty::Ref(_, target), Access::Shared) if self.types.is_small(target) => {
                    loans.extend(self.loans_stored_in(&arg.clone().deref()))
                }
                _ => loans.extend(self.loans_of(arg)),
            }
        }
        if self.is_global_mutable.contains(&true) {
            loans.push((Location::of(LocationRoot::World), strongest));
        }
        loans
            .into_iter()
            .map(|(location, access)| (location, if strongest == Access::Shared { strongest } else { access }))
            .collect()
    }

    fn loans_stored_in(&self, place: &Expr) -> Vec<Loan> {
        let base = place.base();
        match base.op {
            _ if self.types.borrows(&place.ty).is_none() => Vec::new(),
            Op::Temporary => self.loans_of(&base.args[0]),
            Op::Deref if self.types.is_copied_reference(&base.args[0].ty) => self.loans_of(&base.args[0]),
            _ => {
                let loans_of_root = |root: LocationRoot| match root {
                    LocationRoot::Local(local) | LocationRoot::Behind(local) => self.loans[local].clone(),
                    LocationRoot::World => vec![(Location::of(LocationRoot::World), Access::Mutable)],
                    LocationRoot::Shared => self.shared_loans.clone(),
                };
                let mut seen = FxHashSet::default();
                let roots = self.locations(place).into_iter().map(|location| location.root);
                roots.filter(|root| seen.insert(*root)).flat_map(loans_of_root).collect()
            }
        }
    }
}

/// Adds the loans that `known` lacks, and returns whether there were any.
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

/// Returns whether the statements may modify the local itself, as opposed to something that it points to.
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
