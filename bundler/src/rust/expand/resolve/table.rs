//! Stores nodes and scopes, numbered within their crate so that one crate can be resolved again while the others keep
//! their ids.

use std::marker::PhantomData;
use std::ops::{Index, IndexMut};

use index_vec::IndexVec;

use crate::rust::context::CrateId;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct TableId<Of> {
    pub krate: CrateId,
    index: u32,
    of: PhantomData<Of>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum OfNode {}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum OfScope {}

pub type NodeId = TableId<OfNode>;
pub type ScopeId = TableId<OfScope>;

impl<Of> TableId<Of> {
    fn new(krate: CrateId, index: usize) -> Self {
        Self { krate, index: index as u32, of: PhantomData }
    }

    /// Returns the entry's index within its crate. Entries are numbered in the order in which they were added.
    pub fn index(self) -> usize {
        self.index as usize
    }
}

pub struct CrateTable<Of, T> {
    crates: IndexVec<CrateId, Vec<T>>,
    /// The crates in iteration order, which puts each crate after its dependencies.
    order: Vec<CrateId>,
    of: PhantomData<Of>,
}

impl<Of, T> CrateTable<Of, T> {
    pub fn new(order: Vec<CrateId>) -> Self {
        Self { crates: order.iter().map(|_| Vec::new()).collect(), order, of: PhantomData }
    }

    /// Creates a table with the same ids as this one, and `value` in every entry.
    pub fn filled_with<U: Clone>(&self, value: U) -> CrateTable<Of, U> {
        let crates = self.crates.iter().map(|entries| vec![value.clone(); entries.len()]).collect();
        CrateTable { crates, order: self.order.clone(), of: PhantomData }
    }

    pub fn next_id(&self, krate: CrateId) -> TableId<Of> {
        TableId::new(krate, self.crates[krate].len())
    }

    pub fn push(&mut self, krate: CrateId, entry: T) -> TableId<Of> {
        let id = self.next_id(krate);
        self.crates[krate].push(entry);
        id
    }

    pub fn clear(&mut self, krate: CrateId) {
        self.crates[krate].clear();
    }

    /// Iterates over the entries of one crate, starting at the id `first`.
    pub fn since(&self, first: TableId<Of>) -> impl Iterator<Item = (TableId<Of>, &T)> {
        let (krate, start) = (first.krate, first.index());
        self.crates[krate][start..].iter().zip(start..).map(move |(entry, index)| (TableId::new(krate, index), entry))
    }

    pub fn of_crate(&self, krate: CrateId) -> impl Iterator<Item = (TableId<Of>, &T)> {
        self.since(TableId::new(krate, 0))
    }

    pub fn iter(&self) -> impl Iterator<Item = (TableId<Of>, &T)> {
        self.order.iter().flat_map(|&krate| self.of_crate(krate))
    }

    pub fn values(&self) -> impl Iterator<Item = &T> {
        self.order.iter().flat_map(|&krate| &self.crates[krate])
    }
}

impl<Of, T> Index<TableId<Of>> for CrateTable<Of, T> {
    type Output = T;

    fn index(&self, id: TableId<Of>) -> &T {
        &self.crates[id.krate][id.index()]
    }
}

impl<Of, T> IndexMut<TableId<Of>> for CrateTable<Of, T> {
    fn index_mut(&mut self, id: TableId<Of>) -> &mut T {
        &mut self.crates[id.krate][id.index()]
    }
}
