//! What all heap cells have in common, and pointers to them.

use std::hash::{Hash, Hasher};
use std::marker::PhantomData;
use std::ops::{Deref, DerefMut};
use std::ptr::NonNull;

use bitflags::bitflags;

use crate::object::{ElementKind, Shape};

/// What a cell is. Objects come last, and callable objects last of all, so one comparison tests for either.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Debug)]
#[repr(u8)]
pub enum CellKind {
    /// A buffer that holds no pointers.
    Bytes,
    /// An object's slots or elements.
    Values,
    /// The storage of a [`List`](crate::List), scanned like the stack.
    List,
    Context,
    Shape,
    Code,
    MachineCode,
    PropertyCell,
    Accessor,
    SparseElements,
    String,
    Symbol,
    BigInt,
    Object,
    Array,
    TypedArray,
    Closure,
    Native,
    /// An object whose class says what a call does.
    CallableExotic,
}

bitflags! {
    /// Facts about one cell. Each bit belongs to one kind of cell.
    #[derive(Clone, Copy, PartialEq, Eq, Debug)]
    #[repr(transparent)]
    pub struct CellFlags: u8 {
        /// A string of UTF-16 code units and not Latin-1 bytes.
        const WIDE = 1;
        /// The one interned string with its text.
        const ATOM = 2;
        /// An atom that spells an array index.
        const INDEX = 4;
        /// A symbol that stands for a `#name`.
        const PRIVATE = 8;
        /// A function that `new` accepts.
        const CONSTRUCTOR = 16;
        /// A function whose `length`, `name` and `prototype` have not been created yet.
        const LAZY_PROPERTIES = 32;
        /// An array whose `length` is read-only.
        const FIXED_LENGTH = 64;
        /// An array whose buffer may have had its front cut off.
        const TRIMMED = 128;
    }
}

/// The first word of every cell.
#[repr(C)]
pub struct Header {
    /// The shape of an object or primitive. For a buffer or context, its capacity.
    pub(crate) shape: u32,
    pub kind: CellKind,
    /// How `cell[index]` is stored.
    pub elements: ElementKind,
    pub flags: CellFlags,
    /// The cell is old and not remembered, so the collector must hear of the next store into it.
    pub(crate) needs_barrier: bool,
}

impl Header {
    /// A new cell's header. `shape` is a shape's id, or a capacity, or zero.
    #[inline(always)]
    pub const fn new(kind: CellKind, shape: u32, elements: ElementKind, flags: CellFlags) -> Header {
        Header { shape, kind, elements, flags, needs_barrier: false }
    }

    /// The header of a cell that is not a JavaScript value.
    #[inline(always)]
    pub const fn internal(kind: CellKind, capacity: u32) -> Header {
        Header::new(kind, capacity, ElementKind::None, CellFlags::empty())
    }

    /// The header as the word that machine code stores.
    pub const fn bits(&self) -> u64 {
        let bytes = [self.kind as u8, self.elements as u8, self.flags.bits(), 0];
        self.shape as u64 | (u32::from_le_bytes(bytes) as u64) << 32
    }

    /// What inline caches compare.
    #[inline(always)]
    pub fn shape_id(&self) -> u32 {
        self.shape
    }

    /// The shape of an object, string, symbol or BigInt.
    #[inline(always)]
    pub fn shape(&self) -> Gc<Shape> {
        Gc::near(self, self.shape)
    }
}

/// A pointer to a cell.
///
/// The collector finds it on the stack or in a register. Anywhere else it must be traced: in a cell, in a
/// [`List`](crate::List) or behind a [`Root`](crate::Root). A reference taken from it must not be held across a call
/// into JavaScript.
#[repr(transparent)]
pub struct Gc<T>(NonNull<T>);

impl<T> Gc<T> {
    #[inline(always)]
    pub(crate) fn at(address: usize) -> Gc<T> {
        // SAFETY: callers pass the address of a cell, and the heap does not start at zero.
        Gc(unsafe { NonNull::new_unchecked(std::ptr::with_exposed_provenance_mut(address)) })
    }

    /// The cell with this id, in the heap that holds `neighbour`.
    #[inline(always)]
    pub(crate) fn near<N>(neighbour: &N, id: u32) -> Gc<T> {
        Gc::at(std::ptr::from_ref(neighbour).addr() & !(u32::MAX as usize) | id as usize)
    }

    #[inline(always)]
    pub(crate) fn cast<U>(self) -> Gc<U> {
        Gc(self.0.cast())
    }

    #[inline(always)]
    pub(crate) fn as_ptr(self) -> *mut T {
        self.0.as_ptr()
    }

    /// The address just past the `T`, where a cell of variable size goes on.
    #[inline(always)]
    pub(crate) fn tail<U>(self) -> *mut U {
        self.as_ptr().wrapping_add(1).cast()
    }

    /// Where the cell is. Cells never move.
    #[inline(always)]
    pub fn address(self) -> usize {
        self.0.as_ptr().expose_provenance()
    }

    /// The cell's offset in the heap, which tells it from every other live cell.
    #[inline(always)]
    pub fn id(self) -> u32 {
        self.address() as u32
    }

    #[inline(always)]
    pub fn header(self) -> Gc<Header> {
        self.cast()
    }
}

impl<T> Deref for Gc<T> {
    type Target = T;

    #[inline(always)]
    fn deref(&self) -> &T {
        // SAFETY: a cell lives as long as a pointer to it can be found.
        unsafe { self.0.as_ref() }
    }
}

impl<T> DerefMut for Gc<T> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut T {
        // SAFETY: as above. One thread owns the heap, and references into it are short-lived.
        unsafe { self.0.as_mut() }
    }
}

impl<T> Clone for Gc<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Gc<T> {}

impl<T> PartialEq for Gc<T> {
    #[inline(always)]
    fn eq(&self, other: &Self) -> bool {
        self.0 == other.0
    }
}

impl<T> Eq for Gc<T> {}

impl<T> Hash for Gc<T> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.id().hash(state);
    }
}

impl<T> std::fmt::Debug for Gc<T> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "cell {:#x}", self.id())
    }
}

/// A pointer stored in a cell as 32 bits. It finds the heap from its own address, so it cannot be copied out.
#[repr(transparent)]
pub(crate) struct Compact<T>(u32, PhantomData<T>);

impl<T> Compact<T> {
    /// The start of the heap, where an empty buffer lies.
    pub const EMPTY: Compact<T> = Compact(0, PhantomData);

    #[inline(always)]
    pub fn new(cell: Gc<T>) -> Compact<T> {
        Compact(cell.id(), PhantomData)
    }

    #[inline(always)]
    pub fn get(&self) -> Gc<T> {
        Gc::near(self, self.0)
    }

    #[inline(always)]
    pub fn non_empty(&self) -> Option<Gc<T>> {
        (self.0 != 0).then(|| self.get())
    }
}
