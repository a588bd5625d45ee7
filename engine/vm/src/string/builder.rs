//! Builds a string piece by piece, outside the heap.

use super::{MAX_STRING_LENGTH, Str, Units};
use crate::heap::copy_short;
use crate::{JsResult, Vm};

/// A buffer up to this size is kept for the next builder.
const MAX_SPARE_BYTES: usize = 256 << 10;

/// Stays Latin-1 until it meets a wide unit. Past the longest string it soon stops growing, and `finish` throws.
#[derive(Default)]
pub struct StringBuilder {
    /// Has no capacity once `wide` is in use.
    narrow: Vec<u8>,
    /// In use once it is not empty.
    wide: Vec<u16>,
    too_long: bool,
}

impl StringBuilder {
    #[inline(always)]
    pub fn new() -> StringBuilder {
        StringBuilder::default()
    }

    pub fn with_capacity(units: usize) -> StringBuilder {
        StringBuilder { narrow: Vec::with_capacity(units.min(MAX_STRING_LENGTH)), ..StringBuilder::default() }
    }

    /// Makes room in an empty builder, with the buffer of an earlier one if that is free.
    #[inline(always)]
    pub fn reserve(&mut self, vm: &mut Vm, units: usize) {
        debug_assert!(self.narrow.is_empty());
        std::mem::swap(&mut self.narrow, &mut vm.spare_bytes);
        self.narrow.reserve(units.min(MAX_STRING_LENGTH));
    }

    /// What has been built so far.
    #[inline]
    pub fn units(&self) -> Units<'_> {
        if self.wide.is_empty() { Units::Latin1(&self.narrow) } else { Units::Wide(&self.wide) }
    }

    /// Whether `finish` will throw, so that a long loop can give up early.
    #[inline]
    pub fn is_too_long(&self) -> bool {
        self.too_long
    }

    #[inline(always)]
    pub fn push(&mut self, units: Units) {
        match units {
            Units::Latin1(bytes) if bytes.len() <= self.narrow.spare_capacity_mut().len() => {
                // SAFETY: `MaybeUninit<u8>` has the layout of `u8`, and the bytes that the length gains are written first.
                unsafe {
                    let bytes = std::slice::from_raw_parts(bytes.as_ptr().cast(), bytes.len());
                    copy_short(&mut self.narrow.spare_capacity_mut()[..bytes.len()], bytes);
                    self.narrow.set_len(self.narrow.len() + bytes.len());
                }
            }
            _ => self.push_growing(units),
        }
    }

    #[inline(never)]
    fn push_growing(&mut self, units: Units) {
        self.too_long |= self.narrow.len() + self.wide.len() + units.len() > MAX_STRING_LENGTH;
        match units {
            _ if self.too_long => {}
            Units::Latin1(bytes) if self.wide.is_empty() => self.narrow.extend_from_slice(bytes),
            Units::Latin1(bytes) => self.wide.extend(bytes.iter().copied().map(u16::from)),
            Units::Wide(wide) if self.wide.is_empty() && units.fits_latin1() => {
                self.narrow.extend(wide.iter().map(|&unit| unit as u8));
            }
            Units::Wide(wide) => {
                self.wide.extend(std::mem::take(&mut self.narrow).into_iter().map(u16::from));
                self.wide.extend_from_slice(wide);
            }
        }
    }

    #[inline]
    pub fn push_unit(&mut self, unit: u16) {
        match u8::try_from(unit) {
            Ok(byte) => self.push(Units::Latin1(&[byte])),
            Err(_) => self.push(Units::Wide(&[unit])),
        }
    }

    /// Takes lone surrogates too.
    pub fn push_code_point(&mut self, code_point: u32) {
        match char::from_u32(code_point).filter(|character| character.len_utf16() == 2) {
            Some(character) => self.push(Units::Wide(character.encode_utf16(&mut [0; 2]))),
            None => self.push_unit(code_point as u16),
        }
    }

    #[inline]
    pub fn push_str(&mut self, text: &str) {
        if text.is_ascii() {
            self.push(Units::Latin1(text.as_bytes()));
        } else {
            text.encode_utf16().for_each(|unit| self.push_unit(unit));
        }
    }

    #[inline]
    pub fn push_string(&mut self, vm: &mut Vm, string: Str) {
        self.push(string.units(vm));
    }

    #[inline(always)]
    pub fn finish(mut self, vm: &mut Vm) -> JsResult<Str> {
        let string = if self.too_long || self.units().len() > MAX_STRING_LENGTH {
            Err(vm.string_too_long())
        } else {
            Ok(vm.string_from_units(self.units()))
        };
        if (vm.spare_bytes.capacity()..MAX_SPARE_BYTES).contains(&self.narrow.capacity()) {
            self.narrow.clear();
            std::mem::swap(&mut self.narrow, &mut vm.spare_bytes);
        }
        string
    }
}
