//! Cells that are only a run of words: the storage behind objects, arrays, byte buffers and lists.

use std::marker::PhantomData;
use std::ops::{Deref, DerefMut};

use super::{CellKind, Gc, size_class};
use crate::{Value, Vm};

/// A header that holds the capacity, then that many words. Its owner traces it, and takes its write barrier.
#[repr(C)]
pub struct Buffer {
    capacity: u32,
    /// The rest of a cell's header. After `trim_front`, `TRIMMED` and the distance in words to the real header.
    origin: [u8; 4],
}

const TRIMMED: u8 = 0xFF;

/// `copy_from_slice` for slices that are usually so short that calling `memcpy` would cost more than the copy.
#[inline(always)]
pub(crate) fn copy_short<T: Copy>(to: &mut [T], from: &[T]) {
    #[inline(always)]
    fn both_ends<T: Copy, const N: usize>(to: &mut [T], from: &[T]) {
        let last = from.len() - N;
        to[..N].copy_from_slice(&from[..N]);
        to[last..][..N].copy_from_slice(&from[last..][..N]);
    }
    assert_eq!(to.len(), from.len());
    match from.len() {
        0 => {}
        1 => to[0] = from[0],
        2..4 => both_ends::<T, 2>(to, from),
        4..8 => both_ends::<T, 4>(to, from),
        8..16 if size_of::<T>() <= 2 => both_ends::<T, 8>(to, from),
        16..32 if size_of::<T>() == 1 => both_ends::<T, 16>(to, from),
        _ => to.copy_from_slice(from),
    }
}

/// `fill` without the set-up of a vector loop, for the many buffers of a few words.
#[inline(always)]
pub(crate) fn fill_short(words: &mut [u64], filler: u64) {
    match words.len() {
        0 => {}
        length @ 1..4 => [0, length / 2, length - 1].into_iter().for_each(|index| words[index] = filler),
        length @ 4..=8 => [0, length - 4].into_iter().for_each(|start| words[start..][..4].fill(filler)),
        _ => words.fill(filler),
    }
}

impl Gc<Buffer> {
    #[inline(always)]
    pub fn capacity(self) -> usize {
        self.capacity as usize
    }

    #[inline(always)]
    pub(super) fn trimmed_words(self) -> u32 {
        if self.origin[0] == TRIMMED { u32::from_le_bytes(self.origin) >> 8 } else { 0 }
    }

    /// The same buffer without its first `words`, made by writing a header over the last of them.
    pub(crate) fn trim_front(self, words: usize) -> Option<Gc<Buffer>> {
        let distance = u32::try_from(words).ok()?.checked_add(self.trimmed_words()).filter(|&sum| sum < 1 << 24)?;
        let mut trimmed: Gc<Buffer> = Gc::at(self.address() + words * 8);
        let origin = (distance << 8 | u32::from(TRIMMED)).to_le_bytes();
        *trimmed = Buffer { capacity: self.capacity - words as u32, origin };
        Some(trimmed)
    }

    #[inline(always)]
    pub(crate) fn words<'a>(self) -> &'a mut [u64] {
        // SAFETY: that many words follow the header, and the slice keeps the cell alive.
        unsafe { std::slice::from_raw_parts_mut(self.tail(), self.capacity()) }
    }

    #[inline(always)]
    pub(crate) fn values<'a>(self) -> &'a mut [Value] {
        // SAFETY: as above; callers use this only on buffers that are filled with values.
        unsafe { std::slice::from_raw_parts_mut(self.tail(), self.capacity()) }
    }
}

impl Buffer {
    #[inline(always)]
    pub(crate) const fn new(kind: CellKind, capacity: u32) -> Buffer {
        Buffer { capacity, origin: [kind as u8, 0, 0, 0] }
    }

    /// How many words a buffer for at least `words` gets, using up its size class.
    #[inline(always)]
    pub fn rounded_capacity(words: usize) -> usize {
        size_class(8 + words * 8).map_or(words, |(_, size)| size / 8 - 1)
    }
}

impl Vm {
    /// A buffer of exactly `capacity` words that starts with `contents` and goes on with `filler`.
    #[inline(always)]
    pub(crate) fn new_buffer(&mut self, kind: CellKind, capacity: usize, contents: &[u64], filler: u64) -> Gc<Buffer> {
        self.new_filled_buffer(kind, capacity, |words| {
            let (start, rest) = words.split_at_mut(contents.len());
            copy_short(start, contents);
            fill_short(rest, filler);
        })
    }

    /// A buffer of exactly `capacity` words, all of which `fill` writes.
    #[inline(always)]
    pub(crate) fn new_filled_buffer(
        &mut self,
        kind: CellKind,
        capacity: usize,
        fill: impl FnOnce(&mut [u64]),
    ) -> Gc<Buffer> {
        let Ok(words) = u32::try_from(capacity) else { self.out_of_memory() };
        let buffer = self.allocate_with_tail(Buffer::new(kind, words), capacity * 8);
        fill(buffer.words());
        buffer
    }

    /// A buffer of zero bytes. Untouched memory stays untouched.
    pub(crate) fn new_zeroed_buffer(&mut self, bytes: usize) -> Gc<Buffer> {
        let words = bytes.div_ceil(8);
        if size_class(8 + words * 8).is_some() {
            return self.new_buffer(CellKind::Bytes, words, &[], 0);
        }
        let (address, zeroed) = self.allocate_large(8 + words * 8);
        let mut buffer: Gc<Buffer> = Gc::at(address);
        *buffer = Buffer::new(CellKind::Bytes, words as u32);
        if !zeroed {
            buffer.words().fill(0);
        }
        buffer
    }
}

/// The one growable container for values, keys and other pointers that Rust code holds while it allocates.
///
/// A `Vec` of them would be invisible to the collector. A list lives in the heap and is scanned like the stack, so it
/// must itself be kept in a local variable or in another list, and never in a `Box`, a `Vec` or an object's data.
pub struct List<T> {
    data: *mut T,
    length: usize,
    capacity: usize,
    _items: PhantomData<T>,
}

impl<T> List<T> {
    pub const fn new() -> List<T> {
        const { assert!(!std::mem::needs_drop::<T>() && align_of::<T>() <= 8) };
        List { data: std::ptr::dangling_mut(), length: 0, capacity: 0, _items: PhantomData }
    }

    pub fn with_capacity(vm: &mut Vm, capacity: usize) -> List<T> {
        let mut list = List::new();
        list.reserve(vm, capacity);
        list
    }

    /// Makes room for `more` items, so that pushing them does not allocate.
    #[inline]
    pub fn reserve(&mut self, vm: &mut Vm, more: usize) {
        if self.length + more > self.capacity {
            self.grow(vm, (self.length + more).max(self.capacity * 2).max(4));
        }
    }

    #[cold]
    fn grow(&mut self, vm: &mut Vm, capacity: usize) {
        let data: *mut T = vm.new_buffer(CellKind::List, (capacity * size_of::<T>()).div_ceil(8), &[], 0).tail();
        // SAFETY: the new buffer is distinct and has room for all items.
        unsafe { data.copy_from_nonoverlapping(self.data, self.length) };
        (self.data, self.capacity) = (data, capacity);
    }

    #[inline]
    pub fn push(&mut self, vm: &mut Vm, item: T) {
        self.reserve(vm, 1);
        // SAFETY: `reserve` made room.
        unsafe { self.data.add(self.length).write(item) };
        self.length += 1;
    }

    pub fn pop(&mut self) -> Option<T> {
        self.length = self.length.checked_sub(1)?;
        // SAFETY: the item was initialized, and is no longer part of the list.
        Some(unsafe { self.data.add(self.length).read() })
    }

    pub fn truncate(&mut self, length: usize) {
        self.length = self.length.min(length);
    }
}

impl<T: Copy> List<T> {
    pub fn from_slice(vm: &mut Vm, items: &[T]) -> List<T> {
        let mut list = List::new();
        list.extend_from_slice(vm, items);
        list
    }

    pub fn extend_from_slice(&mut self, vm: &mut Vm, items: &[T]) {
        self.reserve(vm, items.len());
        // SAFETY: `reserve` made room, and `items` cannot borrow from `self`.
        unsafe { self.data.add(self.length).copy_from_nonoverlapping(items.as_ptr(), items.len()) };
        self.length += items.len();
    }

    pub fn retain(&mut self, mut keep: impl FnMut(T) -> bool) {
        let mut kept = 0;
        for index in 0..self.length {
            if keep(self[index]) {
                self[kept] = self[index];
                kept += 1;
            }
        }
        self.length = kept;
    }
}

impl<T> Default for List<T> {
    fn default() -> Self {
        List::new()
    }
}

impl<T> Deref for List<T> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        // SAFETY: the first `length` items are initialized.
        unsafe { std::slice::from_raw_parts(self.data, self.length) }
    }
}

impl<T> DerefMut for List<T> {
    fn deref_mut(&mut self) -> &mut [T] {
        // SAFETY: the first `length` items are initialized.
        unsafe { std::slice::from_raw_parts_mut(self.data, self.length) }
    }
}
