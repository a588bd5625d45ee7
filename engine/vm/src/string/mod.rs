//! Strings: Latin-1 or UTF-16, and flat, a slice of another, or a rope that is flattened when first read.

mod atoms;
mod builder;
mod units;

use std::ops::Range;

pub(crate) use atoms::Atoms;
pub use builder::StringBuilder;
use smallvec::SmallVec;
pub use units::{Units, is_white_space};

use crate::heap::{CellFlags, CellKind, Compact, Gc, Header, Trace, Tracer, copy_short};
use crate::object::ElementKind;
use crate::{JsResult, Throw, Value, Vm};

/// The most code units that a string may have.
pub const MAX_STRING_LENGTH: usize = (1 << 29) - 24;

/// Below this length, copying is cheaper than a rope or a slice.
pub const MIN_SHARED_LENGTH: usize = 24;

/// | Form  | `data`              | `first`                | `second`                              |
/// |-------|---------------------|------------------------|---------------------------------------|
/// | flat  | just after the cell | empty                  | its atom, once known; an atom's hash  |
/// | slice | into `first`        | the owner of the units | its atom, once known                  |
/// | rope  | null                | the left half          | the right half                        |
///
/// A flattened rope is a slice of an owner that no program sees. That one's `length` is its capacity, and its `data`
/// is the end of what has been written.
#[repr(C)]
pub struct JsString {
    header: Header,
    pub(crate) data: *const u8,
    /// Boxed, so that a cache reads it like any property.
    pub(crate) length: Value,
    pub(crate) first: Compact<JsString>,
    pub(crate) second: u32,
}

/// A pointer to a string. `==` compares addresses; [`Vm::strings_equal`] compares text.
pub type Str = Gc<JsString>;

impl Trace for JsString {
    #[inline(always)]
    fn trace(&self, tracer: &mut Tracer) {
        self.first.non_empty().trace(tracer);
        if !self.is_atom() {
            tracer.mark_id(self.second);
        }
    }
}

impl JsString {
    #[inline(always)]
    pub fn len(&self) -> usize {
        self.length.bits() as u32 as usize
    }

    #[inline(always)]
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    #[inline(always)]
    pub fn is_wide(&self) -> bool {
        self.header.flags.contains(CellFlags::WIDE)
    }

    #[inline(always)]
    pub fn is_atom(&self) -> bool {
        self.header.flags.contains(CellFlags::ATOM)
    }

    /// The units, unless this is a rope. They keep their cell alive, so they may be held across allocations.
    #[inline(always)]
    pub fn flat_units<'a>(&self) -> Option<Units<'a>> {
        // SAFETY: `data` points at `len` units of this width, which never change.
        (!self.data.is_null()).then(|| unsafe {
            if self.is_wide() {
                Units::Wide(std::slice::from_raw_parts(self.data.cast(), self.len()))
            } else {
                Units::Latin1(std::slice::from_raw_parts(self.data, self.len()))
            }
        })
    }
}

impl Str {
    /// The code units, flattening a rope first. They may be held across allocations and calls.
    #[inline(always)]
    pub fn units<'a>(self, vm: &mut Vm) -> Units<'a> {
        self.flat_units().unwrap_or_else(|| self.flatten(vm))
    }

    /// Copies the pieces into an owner. A rope that starts with the latest contents of one goes on there, so that
    /// appending and reading in turns takes linear time.
    #[inline(never)]
    fn flatten<'a>(mut self, vm: &mut Vm) -> Units<'a> {
        let (length, wide) = (self.len(), self.is_wide());
        let width = 1 << u8::from(wide);
        let continued = self.continued_piece().map(|piece| {
            let owner = piece.first.get();
            (owner, (piece.data.addr() - owner.tail::<u8>().addr()) / width, piece.len())
        });
        let (mut owner, start, kept) = match continued {
            Some((owner, start, kept)) if start + length <= owner.len() => (owner, start, kept),
            Some(_) => (vm.new_flat_string(length + length / 2, wide), 0, 0),
            None => (vm.new_flat_string(length, wide), 0, 0),
        };
        let mut end = length;
        self.for_each_piece_backwards(|piece| {
            if end > kept {
                end -= piece.len();
                owner.write_at(start + end, piece);
            }
        });
        (self.data, self.first, self.second) = (owner.tail::<u8>().wrapping_add(start * width), Compact::new(owner), 0);
        owner.data = self.data.wrapping_add(length * width);
        vm.barrier(self);
        self.flat_units().expect("it is flat")
    }

    /// The first piece of a rope, if it ends where its owner's contents do. The search costs less than copying would.
    fn continued_piece(self) -> Option<Str> {
        let lefts = std::iter::successors(Some(self), |rope| rope.first.non_empty());
        let piece = lefts.take(self.len() / 128).find(|string| !string.data.is_null())?;
        let end = piece.data.wrapping_add(piece.len() << u8::from(piece.is_wide()));
        (piece.is_wide() == self.is_wide() && piece.first.non_empty()?.data == end).then_some(piece)
    }

    /// Right to left, because appending in a loop makes ropes that lean left, which then need no stack.
    #[inline]
    fn for_each_piece_backwards<'a>(self, mut visit: impl FnMut(Units<'a>)) {
        let mut lefts = SmallVec::<Str, 16>::new();
        let mut next = Some(self);
        while let Some(string) = next {
            next = match string.flat_units() {
                Some(units) => {
                    visit(units);
                    lefts.pop()
                }
                None => {
                    let (left, right): (Str, Str) = (string.first.get(), Gc::near(&*string, string.second));
                    if let Some(units) = right.flat_units() {
                        visit(units);
                        Some(left)
                    } else {
                        lefts.push(left);
                        Some(right)
                    }
                }
            };
        }
    }

    /// Fills a part, which nobody has seen yet, of a string's own units.
    #[inline(always)]
    fn write_at(self, start: usize, units: Units) {
        debug_assert!(start + units.len() <= self.len());
        // SAFETY: the range lies within the string's own units, which are distinct from `units`.
        unsafe {
            let narrow = self.tail::<u8>().add(start);
            let wide = self.tail::<u16>().wrapping_add(start);
            match (units, self.is_wide()) {
                (Units::Latin1(bytes), false) => copy_short(std::slice::from_raw_parts_mut(narrow, bytes.len()), bytes),
                (Units::Wide(units), true) => wide.copy_from_nonoverlapping(units.as_ptr(), units.len()),
                (Units::Latin1(bytes), true) => {
                    bytes.iter().enumerate().for_each(|(i, &b)| wide.add(i).write(b.into()))
                }
                (Units::Wide(units), false) => {
                    units.iter().enumerate().for_each(|(i, &u)| narrow.add(i).write(u as u8))
                }
            }
        }
    }

    /// As UTF-8, with U+FFFD for a lone surrogate.
    pub fn to_rust_string(self) -> String {
        self.flat_units().map(Units::to_rust_string).unwrap_or_else(|| {
            let mut units = Vec::with_capacity(self.len());
            self.for_each_piece_backwards(|piece| units.extend(piece.iter().rev()));
            units.reverse();
            String::from_utf16_lossy(&units)
        })
    }

    pub(crate) fn spelled_index(self) -> u32 {
        self.flat_units().and_then(Units::as_index).expect("the atom spells an index")
    }
}

impl Vm {
    #[inline(always)]
    fn new_string_cell(&mut self, length: usize, wide: bool, tail_bytes: usize) -> Str {
        let flags = if wide { CellFlags::WIDE } else { CellFlags::empty() };
        let header = Header::new(CellKind::String, self.shapes.string.id(), ElementKind::String, flags);
        let length = Value::int(length as i32);
        self.allocate_with_tail(
            JsString { header, data: std::ptr::null(), length, first: Compact::EMPTY, second: 0 },
            tail_bytes,
        )
    }

    #[inline(always)]
    fn new_flat_string(&mut self, length: usize, wide: bool) -> Str {
        let mut string = self.new_string_cell(length, wide, length << u8::from(wide));
        string.data = string.tail();
        string
    }

    #[inline(always)]
    fn copy_string(&mut self, units: Units) -> Str {
        match units {
            Units::Latin1(bytes) => self.copy_latin1(bytes),
            Units::Wide(units) => self.copy_wide(units),
        }
    }

    #[inline]
    fn copy_latin1(&mut self, bytes: &[u8]) -> Str {
        let string = self.new_flat_string(bytes.len(), false);
        string.write_at(0, Units::Latin1(bytes));
        string
    }

    fn copy_wide(&mut self, units: &[u16]) -> Str {
        let units = Units::Wide(units);
        let string = self.new_flat_string(units.len(), !units.fits_latin1());
        string.write_at(0, units);
        string
    }

    /// A string with a copy of `units`, of which there are at most [`MAX_STRING_LENGTH`].
    #[inline(always)]
    pub fn string_from_units(&mut self, units: Units) -> Str {
        match units.len() {
            0 => self.empty_string(),
            1 => self.unit_string(units.at(0)),
            _ => self.copy_string(units),
        }
    }

    /// A string with this text.
    pub fn string(&mut self, text: &str) -> Str {
        if text.is_ascii() {
            return self.string_from_units(Units::Latin1(text.as_bytes()));
        }
        self.string_from_units(Units::Wide(&text.encode_utf16().collect::<Vec<_>>()))
    }

    #[inline(always)]
    pub fn empty_string(&self) -> Str {
        self.cell_at(self.names.empty.id())
    }

    /// The string of one code unit.
    #[inline]
    pub fn unit_string(&mut self, unit: u16) -> Str {
        match self.latin1_strings.get(usize::from(unit)) {
            Some(string) => self.cell_at(string.bits() as u32),
            None => self.copy_string(Units::Wide(&[unit])),
        }
    }

    /// The RangeError for a string past [`MAX_STRING_LENGTH`].
    pub fn string_too_long(&mut self) -> Throw {
        self.range_error("Invalid string length")
    }

    /// `left + right`.
    #[inline]
    pub fn concat(&mut self, left: Str, right: Str) -> JsResult<Str> {
        let (length, wide) = (left.len() + right.len(), left.is_wide() || right.is_wide());
        if left.is_empty() || right.is_empty() {
            return Ok(if left.is_empty() { right } else { left });
        }
        if length < MIN_SHARED_LENGTH {
            let (left, right) = (left.units(self), right.units(self));
            let flat = self.new_flat_string(length, wide);
            flat.write_at(0, left);
            flat.write_at(left.len(), right);
            return Ok(flat);
        }
        if length > MAX_STRING_LENGTH {
            return Err(self.string_too_long());
        }
        let mut rope = self.new_string_cell(length, wide, 0);
        (rope.first, rope.second) = (Compact::new(left), right.id());
        Ok(rope)
    }

    /// The units of `string` in `range`, which must be in bounds.
    #[inline]
    pub fn substring(&mut self, string: Str, range: Range<usize>) -> Str {
        if range.len() == string.len() {
            return string;
        }
        let units = string.units(self).slice(range);
        if units.len() < MIN_SHARED_LENGTH {
            return self.string_from_units(units);
        }
        let mut slice = self.new_string_cell(units.len(), units.is_wide(), 0);
        slice.data = crate::with_units!(units, |units| units.as_ptr().cast());
        slice.first = Compact::new(string.first.non_empty().unwrap_or(string));
        slice
    }

    /// Whether two strings have the same text.
    #[inline(always)]
    pub fn strings_equal(&mut self, a: Str, b: Str) -> bool {
        a == b || (a.len() == b.len() && !(a.is_atom() && b.is_atom()) && a.units(self) == b.units(self))
    }
}
