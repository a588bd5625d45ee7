//! The hash table behind `Map` and `Set`: entries in the order of insertion, and an index into them.
//!
//! Keys are made canonical first, so that equal keys have equal bits, BigInts apart. A deleted entry stays as a gap until
//! gaps are the majority. Each entry has a serial number, by which a [`Cursor`] finds its place again after that.

use std::hash::BuildHasher;

use gearbox_vm::{Trace, Tracer, Value, Vm};
use hashbrown::HashTable;
use rustc_hash::FxBuildHasher;
use smallvec::SmallVec;

/// Up to this many entries are searched in turn, and have no index.
const MAX_UNINDEXED: usize = 8;

/// A value in the one form that all values which are the same key share.
#[derive(Clone, Copy)]
pub struct TableKey(Value);

impl TableKey {
    #[inline(always)]
    pub fn new(vm: &mut Vm, value: Value) -> TableKey {
        TableKey(match (value.as_string(), value.as_number()) {
            _ if value.is_int() => value,
            (Some(string), _) => vm.intern(string).into(),
            // Adding zero turns -0 into 0.
            (_, Some(number)) => Value::number(number + 0.0),
            _ => value,
        })
    }

    #[inline(always)]
    pub fn value(self) -> Value {
        self.0
    }

    #[inline(always)]
    fn hash(self) -> u64 {
        match self.0.as_bigint() {
            Some(bigint) => FxBuildHasher.hash_one(&bigint.value),
            // Doubles often differ only in their high bits, which a multiplication alone would not spread.
            None => FxBuildHasher.hash_one(self.0.bits() ^ self.0.bits() >> 32),
        }
    }

    #[inline(always)]
    fn matches(self, other: TableKey) -> bool {
        self.0 == other.0 || self.0.as_bigint().is_some_and(|a| other.0.as_bigint().is_some_and(|b| a.value == b.value))
    }
}

#[derive(Clone, Copy)]
struct Entry {
    /// The hole, in a gap.
    key: TableKey,
    value: Value,
    serial: u64,
}

impl Entry {
    #[inline(always)]
    fn is_gap(&self) -> bool {
        self.key.0.is_hole()
    }
}

#[derive(Clone, Default)]
pub struct Table {
    /// A few fit in the collection itself.
    entries: SmallVec<Entry, 4>,
    /// The positions of the entries that are no gaps, once there are more than [`MAX_UNINDEXED`] entries.
    index: HashTable<u32>,
    len: usize,
    /// All entries before this one are gaps. A cache that evicts its oldest key would scan them again and again.
    first: usize,
    next_serial: u64,
}

impl Trace for Table {
    fn trace(&self, tracer: &mut Tracer) {
        tracer.count_external_bytes(self.bytes());
        self.iter().for_each(|(key, value)| (key.0, value).trace(tracer));
    }
}

/// A place in a table that stays right whatever happens to the table.
#[derive(Clone, Copy, Default)]
pub struct Cursor {
    /// Where the next entry was. It still is if the one before has the serial number before.
    position: usize,
    /// The entries with this number and higher are still to come.
    serial: u64,
}

impl Cursor {
    pub fn is_at_start(self) -> bool {
        self.serial == 0
    }
}

impl Table {
    #[inline(always)]
    pub fn len(&self) -> usize {
        self.len
    }

    /// The memory that the table takes outside the heap.
    pub fn bytes(&self) -> usize {
        self.entries.capacity() * size_of::<Entry>() + self.index.capacity() * 5
    }

    pub fn iter(&self) -> impl Iterator<Item = (TableKey, Value)> {
        self.entries[self.first..].iter().filter(|entry| !entry.is_gap()).map(|entry| (entry.key, entry.value))
    }

    #[inline(always)]
    fn position(&self, key: TableKey) -> Option<usize> {
        if self.entries.len() <= MAX_UNINDEXED {
            return self.entries.iter().position(|entry| key.matches(entry.key));
        }
        let found = self.index.find(key.hash(), |&position| key.matches(self.entries[position as usize].key));
        found.map(|&position| position as usize)
    }

    #[inline(always)]
    pub fn get(&self, key: TableKey) -> Option<Value> {
        self.position(key).map(|position| self.entries[position].value)
    }

    #[inline(always)]
    pub fn has(&self, key: TableKey) -> bool {
        self.position(key).is_some()
    }

    /// Adds an entry, or replaces its value.
    #[inline]
    pub fn insert(&mut self, vm: &mut Vm, key: TableKey, value: Value) {
        if let Some(position) = self.position(key) {
            self.entries[position].value = value;
            return;
        }
        let position = self.entries.len();
        self.entries.push(Entry { key, value, serial: self.next_serial });
        (self.len, self.next_serial) = (self.len + 1, self.next_serial + 1);
        match position {
            ..MAX_UNINDEXED => {}
            _ if self.index.len() == self.index.capacity() || position == MAX_UNINDEXED => self.rebuild_index(),
            _ => self.add_to_index(position),
        }
        vm.charge_external_bytes(2 * size_of::<Entry>());
    }

    #[inline(always)]
    fn add_to_index(&mut self, position: usize) {
        let hash = |&position: &u32| self.entries[position as usize].key.hash();
        self.index.insert_unique(hash(&(position as u32)), position as u32, hash);
    }

    /// Goes through the entries in their order, which is kinder to the cache than the index's own way of growing.
    #[inline(never)]
    fn rebuild_index(&mut self) {
        let is_indexed = self.entries.len() > MAX_UNINDEXED;
        self.index = HashTable::with_capacity(if is_indexed { (self.len * 2).max(24) } else { 0 });
        for position in 0..self.entries.len() {
            if is_indexed && !self.entries[position].is_gap() {
                self.add_to_index(position);
            }
        }
    }

    /// Says whether there was such an entry.
    pub fn remove(&mut self, key: TableKey) -> bool {
        let Some(position) = self.position(key) else { return false };
        if let Ok(indexed) = self.index.find_entry(key.hash(), |&other| other as usize == position) {
            indexed.remove();
        }
        self.entries[position].key = TableKey(Value::HOLE);
        self.len -= 1;
        self.first += self.entries[self.first..].iter().take_while(|entry| entry.is_gap()).count();
        if self.entries.len() > 2 * self.len + MAX_UNINDEXED / 2 {
            self.entries.retain(|entry| !entry.is_gap());
            if self.entries.capacity() > 8 * self.len + MAX_UNINDEXED {
                self.entries.shrink_to_fit();
            }
            self.first = 0;
            self.rebuild_index();
        }
        true
    }

    pub fn clear(&mut self) {
        *self = Table { next_serial: self.next_serial, ..Table::default() };
    }

    /// The entry at `cursor`, which moves past it.
    #[inline]
    pub fn next(&self, cursor: &mut Cursor) -> Option<(TableKey, Value)> {
        let before = self.entries.get(cursor.position.wrapping_sub(1));
        let start = match before {
            Some(before) if before.serial + 1 == cursor.serial => cursor.position,
            _ if cursor.serial == 0 => 0,
            _ => self.entries.partition_point(|entry| entry.serial < cursor.serial),
        };
        let position = (start.max(self.first)..self.entries.len()).find(|&at| !self.entries[at].is_gap())?;
        let entry = self.entries[position];
        *cursor = Cursor { position: position + 1, serial: entry.serial + 1 };
        Some((entry.key, entry.value))
    }
}
