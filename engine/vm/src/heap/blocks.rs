//! The heap's address space: 4 GB, aligned to its size, cut into blocks, with one mark bit for each word.
//!
//! A block holds cells of one size class, or is part of one large cell.

use std::ops::Range;

use memmap2::{MmapMut, MmapOptions};

pub const HEAP_BYTES: usize = 1 << 32;
pub const BLOCK_BYTES: usize = 32 << 10;
const MARK_WORDS_PER_BLOCK: usize = BLOCK_BYTES / 8 / 64;

#[derive(Clone, Copy, PartialEq, Debug)]
pub enum Block {
    Free,
    /// Holds the VM itself.
    Reserved,
    /// `open` says that the allocator has been here since the last collection, so unmarked cells may be alive.
    Small {
        class: u8,
        open: bool,
    },
    /// The start of a cell that fills `blocks` blocks.
    Large {
        blocks: u32,
    },
    /// A later block of the cell that starts at block `start`.
    Continued {
        start: u32,
    },
}

pub struct Blocks {
    pub base: usize,
    pub table: Vec<Block>,
    /// A bit for each block in `table`.
    free: Vec<u64>,
    /// No word of `free` before this has a bit set.
    first_free: usize,
    marks: *mut u64,
    _mappings: [MmapMut; 2],
}

pub fn reserve(bytes: usize) -> std::io::Result<MmapMut> {
    MmapOptions::new().len(bytes).no_reserve_swap().map_anon()
}

impl Blocks {
    /// Reserves the address space, and sets its first `reserved_bytes` aside.
    pub fn new(reserved_bytes: usize) -> std::io::Result<Blocks> {
        let (mut space, mut marks) = (reserve(2 * HEAP_BYTES)?, reserve(HEAP_BYTES / 64)?);
        let start = space.as_mut_ptr().expose_provenance();
        let base = start.next_multiple_of(HEAP_BYTES);
        // Short scripts stay within the first part, and do not pay for clearing a huge page.
        #[cfg(target_os = "linux")]
        let _ = space.advise_range(memmap2::Advice::HugePage, base - start + (2 << 20), HEAP_BYTES - (2 << 20));
        let table = vec![Block::Reserved; reserved_bytes.div_ceil(BLOCK_BYTES)];
        Ok(Blocks {
            base,
            table,
            free: vec![0],
            first_free: 0,
            marks: marks.as_mut_ptr().cast(),
            _mappings: [space, marks],
        })
    }

    pub fn address(&self, block: u32) -> usize {
        self.base + block as usize * BLOCK_BYTES
    }

    /// Takes the lowest run of `count` free blocks. Also says whether they are untouched, and so all zeros.
    pub fn take(&mut self, count: usize) -> Option<(u32, bool)> {
        let found = self.find_free_run(count);
        let start = found.unwrap_or(self.table.len());
        if found.is_none() {
            if start + count >= HEAP_BYTES / BLOCK_BYTES {
                return None;
            }
            self.table.resize(start + count, Block::Free);
            self.free.resize(self.table.len().div_ceil(64), 0);
        }
        for block in start..start + count {
            self.free[block / 64] &= !(1 << (block % 64));
            self.table[block] = Block::Continued { start: start as u32 };
        }
        Some((start as u32, found.is_none()))
    }

    fn find_free_run(&mut self, count: usize) -> Option<usize> {
        self.first_free += self.free[self.first_free..].iter().take_while(|&&word| word == 0).count();
        let mut run = 0..0;
        for (index, &word) in self.free.iter().enumerate().skip(self.first_free) {
            let mut rest = word;
            while rest != 0 {
                let first = rest.trailing_zeros();
                let length = (rest >> first).trailing_ones();
                let start = index * 64 + first as usize;
                run = if start == run.end { run.start } else { start }..start + length as usize;
                if run.len() >= count {
                    return Some(run.start);
                }
                rest &= u64::MAX.checked_shl(first + length).unwrap_or(0);
            }
        }
        None
    }

    pub fn release(&mut self, blocks: Range<u32>) {
        self.first_free = self.first_free.min(blocks.start as usize / 64);
        for block in blocks.map(|block| block as usize) {
            self.table[block] = Block::Free;
            self.free[block / 64] |= 1 << (block % 64);
        }
    }

    pub fn marks(&self) -> Marks {
        Marks(self.marks)
    }

    pub fn clear_marks(&mut self) {
        // SAFETY: the mark mapping covers every block.
        unsafe { self.marks.write_bytes(0, self.table.len() * MARK_WORDS_PER_BLOCK) }
    }

    fn marks_of(&self, block: u32) -> &[u64] {
        // SAFETY: the mark mapping covers every block.
        unsafe {
            std::slice::from_raw_parts(self.marks.add(block as usize * MARK_WORDS_PER_BLOCK), MARK_WORDS_PER_BLOCK)
        }
    }

    pub fn marked_cells(&self, block: u32) -> usize {
        self.marks_of(block).iter().filter(|&&word| word != 0).map(|word| word.count_ones() as usize).sum()
    }

    /// How many groups of neighbouring marked cells a block of cells of this size has, or more for large cells.
    pub fn marked_groups(&self, block: u32, size: usize) -> usize {
        let (step, mut carried) = (size as u32 / 8, 0);
        let count_starts = |&word: &u64| {
            let followers = word.unbounded_shl(step)
                | std::mem::replace(&mut carried, word.unbounded_shr(64u32.wrapping_sub(step)));
            (word & !followers).count_ones() as usize
        };
        self.marks_of(block).iter().map(count_starts).sum()
    }

    /// The offset of the first marked cell at or after `offset` in the block.
    pub fn next_marked(&self, block: u32, offset: usize) -> Option<usize> {
        let (first, bit) = (offset / 8 / 64, offset / 8 % 64);
        self.marks_of(block).iter().enumerate().skip(first).find_map(|(index, &word)| {
            let word = if index == first { word >> bit << bit } else { word };
            (word != 0).then(|| (index * 64 + word.trailing_zeros() as usize) * 8)
        })
    }
}

/// The mark bits. They stay set between collections: a marked cell is an old one.
#[derive(Clone, Copy)]
pub struct Marks(pub(super) *mut u64);

impl Marks {
    #[inline(always)]
    fn locate(self, id: u32) -> (*mut u64, u64) {
        (self.0.wrapping_add(id as usize / 8 / 64), 1 << (id / 8 % 64))
    }

    #[inline(always)]
    pub fn is_set(self, id: u32) -> bool {
        let (word, bit) = self.locate(id);
        // SAFETY: the mapping has a bit for every possible id.
        unsafe { *word & bit != 0 }
    }

    pub fn unset(self, id: u32) {
        let (word, bit) = self.locate(id);
        // SAFETY: the mapping has a bit for every possible id.
        unsafe { *word &= !bit }
    }

    /// Marks a cell, and says whether that is new.
    #[inline(always)]
    pub fn set(self, id: u32) -> bool {
        let (word, bit) = self.locate(id);
        // SAFETY: the mapping has a bit for every possible id.
        unsafe {
            let is_new = *word & bit == 0;
            if is_new {
                *word |= bit;
            }
            is_new
        }
    }
}
