//! The values that other crates keep in an engine, one of each type.

use std::any::{Any, TypeId};
use std::hash::BuildHasher;
use std::ptr::NonNull;

use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::{Trace, Tracer};

const SHORTCUTS: usize = 128;

trait State: Any + Trace {}

impl<T: Any + Trace> State for T {}

pub(crate) struct States {
    all: FxHashMap<TypeId, Box<dyn State>>,
    /// By the hash of a type, which is a constant in the code that asks.
    shortcuts: [Option<(TypeId, NonNull<()>)>; SHORTCUTS],
}

impl Default for States {
    fn default() -> States {
        States { all: FxHashMap::default(), shortcuts: [None; _] }
    }
}

impl Trace for States {
    fn trace(&self, tracer: &mut Tracer) {
        self.all.values().for_each(|state| state.trace(tracer));
    }
}

impl States {
    #[inline(always)]
    pub fn get<T: Trace + Default + 'static>(&mut self) -> &mut T {
        let place = FxBuildHasher.hash_one(TypeId::of::<T>()) as usize % SHORTCUTS;
        match self.shortcuts[place] {
            // SAFETY: it points into the box of the `T`, which is never moved or removed, and `self` is borrowed.
            Some((id, state)) if id == TypeId::of::<T>() => unsafe { state.cast().as_mut() },
            _ => self.find(place),
        }
    }

    #[inline(never)]
    fn find<T: Trace + Default + 'static>(&mut self, place: usize) -> &mut T {
        let state: &mut dyn Any = &mut **self.all.entry(TypeId::of::<T>()).or_insert_with(|| Box::new(T::default()));
        let state: &mut T = state.downcast_mut().expect("states are filed by type");
        self.shortcuts[place] = Some((TypeId::of::<T>(), NonNull::from(&mut *state).cast()));
        state
    }
}
