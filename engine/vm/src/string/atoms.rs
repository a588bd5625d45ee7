//! Interned strings. The table holds them weakly.

use std::hash::{BuildHasher, Hasher};

use hashbrown::HashTable;
use rustc_hash::{FxBuildHasher, FxHasher};
use smallvec::SmallVec;

use super::{Str, Units};
use crate::Vm;
use crate::heap::{CellFlags, Collection, Tracer};

#[derive(Default)]
pub(crate) struct Atoms {
    /// Each entry repeats the atom's hash, so that probing and growing need not touch the heap.
    table: HashTable<(u32, u32)>,
    /// The entries added since the last collection.
    young: Vec<(u32, u32)>,
}

/// Text that fits Latin-1 hashes as bytes, whatever its width.
#[inline(always)]
fn hash_units(units: Units) -> u32 {
    match units {
        Units::Latin1(bytes) => hash_bytes(bytes),
        Units::Wide(units) => hash_wide(units),
    }
}

#[inline(always)]
fn hash_bytes(bytes: &[u8]) -> u32 {
    let mut hasher = FxHasher::default();
    hasher.write(bytes);
    hasher.finish() as u32
}

fn hash_wide(units: &[u16]) -> u32 {
    if Units::Wide(units).fits_latin1() {
        hash_bytes(&units.iter().map(|&unit| unit as u8).collect::<SmallVec<u8, 64>>())
    } else {
        FxBuildHasher.hash_one(units) as u32
    }
}

/// The table takes its tag from the top bits.
fn spread(hash: u32) -> u64 {
    u64::from(hash) << 32 | u64::from(hash)
}

impl Atoms {
    pub fn sweep(&mut self, tracer: &Tracer, kind: Collection) {
        match kind {
            Collection::Major => self.table.retain(|&mut (id, _)| tracer.is_id_alive(id)),
            Collection::Minor => {
                for &dead in self.young.iter().filter(|(id, _)| !tracer.is_id_alive(*id)) {
                    if let Ok(entry) = self.table.find_entry(spread(dead.1), |&entry| entry == dead) {
                        entry.remove();
                    }
                }
            }
        }
        self.young.clear();
    }
}

impl Vm {
    /// The one interned string with the text of `string`.
    #[inline(always)]
    pub fn intern(&mut self, string: Str) -> Str {
        if string.is_atom() {
            string
        } else if !string.data.is_null() && string.second != 0 {
            self.cell_at(string.second)
        } else {
            self.find_and_link_atom(string)
        }
    }

    #[inline(never)]
    fn find_and_link_atom(&mut self, mut string: Str) -> Str {
        let units = string.units(self);
        // A slice would keep its whole owner alive for as long as the key is in use.
        let atom = self.find_or_add_atom(units, string.first.non_empty().is_none().then_some(string));
        if atom != string {
            string.second = atom.id();
            self.barrier(string);
        }
        atom
    }

    /// The interned string with these units.
    pub fn atom_from_units(&mut self, units: Units) -> Str {
        self.find_or_add_atom(units, None)
    }

    /// The interned string with this text.
    pub fn atom(&mut self, text: &str) -> Str {
        if text.is_ascii() {
            return self.find_or_add_atom(Units::Latin1(text.as_bytes()), None);
        }
        let string = self.string(text);
        self.intern(string)
    }

    #[inline(always)]
    fn find_or_add_atom(&mut self, units: Units, reusable: Option<Str>) -> Str {
        let hash = hash_units(units);
        for &(id, other) in self.atoms.table.iter_hash(spread(hash)) {
            let atom: Str = self.cell_at(id);
            if other == hash && atom.flat_units().is_some_and(|known| known == units) {
                return atom;
            }
        }
        self.add_atom(units, hash, reusable)
    }

    #[inline(never)]
    fn add_atom(&mut self, units: Units, hash: u32, reusable: Option<Str>) -> Str {
        let mut atom = reusable.unwrap_or_else(|| self.copy_string(units));
        atom.header.flags |= CellFlags::ATOM;
        atom.header.flags.set(CellFlags::INDEX, units.as_index().is_some());
        atom.second = hash;
        self.atoms.table.insert_unique(spread(hash), (atom.id(), hash), |&(_, hash)| spread(hash));
        self.atoms.young.push((atom.id(), hash));
        atom
    }
}
