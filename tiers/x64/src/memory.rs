//! Executable memory: one file in memory, mapped once to be written and once to be run. No page is ever both.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::fs::File;
use std::io;
use std::ops::Range;
use std::os::unix::fs::FileExt;
use std::rc::Rc;

use gearbox_vm::tiering::{CodeMemory, CodeSpace};
use iced_x86::{Code, Encoder, Instruction};
use memmap2::{Mmap, MmapMut, MmapOptions};

/// Code starts on a cache line, so that alignment within it means something.
const GRANULE: usize = 64;
/// Taking pages from the system in batches is much cheaper than a fault for each.
const BATCH: usize = 64 << 10;
static ZEROS: [u8; BATCH] = [0; BATCH];

struct Arena {
    /// Nothing if writing to it would not reach the mappings.
    file: Option<File>,
    writable: MmapMut,
    executable: Mmap,
    /// Nothing past this has been used.
    end: usize,
    /// Nothing past this has pages.
    backed: usize,
    free_by_start: BTreeMap<usize, usize>,
    free_by_size: BTreeSet<(usize, usize)>,
}

impl Arena {
    fn take(&mut self, size: usize) -> Option<usize> {
        if let Some(&(found, start)) = self.free_by_size.range((size, 0)..).next() {
            self.unlist(start, found);
            self.list(start + size, found - size);
            return Some(start);
        }
        let (start, end) = (self.end, Some(self.end + size).filter(|&end| end <= self.writable.len())?);
        self.end = end;
        Some(start)
    }

    /// Writing to the file makes pages faster than mapping them does. If that fails, they arrive by faults.
    fn write(&mut self, start: usize, code: &[u8]) {
        let end = start + code.len();
        if let Some(file) = self.file.as_ref().filter(|_| end > self.backed) {
            if end - self.backed >= BATCH / 2 && file.write_all_at(code, start as u64).is_ok() {
                return self.backed = end;
            }
            let count = BATCH.min(self.writable.len() - self.backed);
            let _ = file.write_all_at(&ZEROS[..count], self.backed as u64);
            #[cfg(target_os = "linux")]
            let _ = self.writable.advise_range(memmap2::Advice::PopulateRead, self.backed, count);
            self.backed = end.max(self.backed + count);
        }
        self.writable[start..end].copy_from_slice(code);
    }

    fn list(&mut self, start: usize, size: usize) {
        if size > 0 {
            self.free_by_start.insert(start, size);
            self.free_by_size.insert((size, start));
        }
    }

    fn unlist(&mut self, start: usize, size: usize) {
        self.free_by_start.remove(&start);
        self.free_by_size.remove(&(size, start));
    }

    fn release(&mut self, Range { mut start, mut end }: Range<usize>) {
        if let Some(&size) = self.free_by_start.get(&end) {
            self.unlist(end, size);
            end += size;
        }
        if let Some((&before, &size)) =
            self.free_by_start.range(..start).next_back().filter(|&(at, size)| at + size == start)
        {
            self.unlist(before, size);
            start = before;
        }
        self.list(start, end - start);
    }
}

pub struct Space(Rc<RefCell<Arena>>);

impl Space {
    pub fn new(bytes: usize) -> io::Result<Space> {
        let file = memfd::MemfdOptions::new().create("gearbox-code").map_err(io::Error::other)?.into_file();
        file.set_len(bytes as u64)?;
        // SAFETY: nobody else has the file, so its size stays as it is.
        let (writable, executable) =
            unsafe { (MmapOptions::new().map_mut(&file)?, MmapOptions::new().map_exec(&file)?) };
        Ok(Space::of(Some(file), writable, executable))
    }

    /// The same without a file, because perf reads its map of symbols only for such memory.
    #[cfg(target_os = "linux")]
    pub fn anonymous(bytes: usize) -> io::Result<Space> {
        let zero = File::options().read(true).write(true).open("/dev/zero")?;
        let executable = MmapOptions::new().len(bytes).map_anon()?.make_read_only()?;
        let place = executable.as_ptr().cast_mut().cast::<libc::c_void>();
        // SAFETY: the pages are new. Moving no bytes of a shared mapping maps it again, here over memory that nothing uses.
        unsafe {
            let mut writable = MmapOptions::new().len(bytes).map_mut(&zero)?;
            let flags = libc::MREMAP_MAYMOVE | libc::MREMAP_FIXED;
            if libc::mremap(writable.as_mut_ptr().cast(), 0, bytes, flags, place) != place
                || libc::mprotect(place, bytes, libc::PROT_READ | libc::PROT_EXEC) != 0
            {
                return Err(io::Error::last_os_error());
            }
            Ok(Space::of(None, writable, executable))
        }
    }

    fn of(file: Option<File>, writable: MmapMut, executable: Mmap) -> Space {
        let (free_by_start, free_by_size) = Default::default();
        let arena = Arena { file, writable, executable, end: 0, backed: 0, free_by_start, free_by_size };
        Space(Rc::new(RefCell::new(arena)))
    }

    pub fn addresses(&self) -> Range<usize> {
        let mapping = self.0.borrow().executable.as_ptr_range();
        mapping.start.expose_provenance()..mapping.end.addr()
    }
}

impl CodeSpace for Space {
    fn add(&mut self, code: &[u8]) -> Option<Box<dyn CodeMemory>> {
        let size = code.len().next_multiple_of(GRANULE);
        let mut arena = self.0.borrow_mut();
        let start = arena.take(size)?;
        arena.write(start, code);
        Some(Box::new(Piece {
            arena: self.0.clone(),
            base: arena.executable.as_ptr().addr(),
            range: start..start + size,
        }))
    }
}

struct Piece {
    arena: Rc<RefCell<Arena>>,
    base: usize,
    range: Range<usize>,
}

impl CodeMemory for Piece {
    fn addresses(&self) -> Range<usize> {
        self.base + self.range.start..self.base + self.range.end
    }

    /// Each offset ends a six-byte conditional jump. A `nop` and the opcode of `jmp` replace its own two opcode bytes.
    fn divert(&mut self, offsets: &[u32]) {
        let mut encoder = Encoder::new(64);
        for instruction in [Ok(Instruction::with(Code::Nopd)), Instruction::with_branch(Code::Jmp_rel32_64, 0)] {
            instruction.and_then(|instruction| encoder.encode(&instruction, 0)).expect("both are valid");
        }
        let (opcodes, mut arena) = (encoder.take_buffer(), self.arena.borrow_mut());
        for &end in offsets {
            arena.writable[self.range.start + end as usize - 6..][..2].copy_from_slice(&opcodes[..2]);
        }
    }
}

impl Drop for Piece {
    fn drop(&mut self) {
        self.arena.borrow_mut().release(self.range.clone());
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn small_and_large_pieces_keep_their_bytes() {
        let mut space = Space::new(16 * BATCH).unwrap();
        let sizes = [100, BATCH - 200, 3 * BATCH + 1, 70, BATCH / 2, BATCH, 5000, 5000];
        let codes: Vec<_> = sizes.into_iter().zip(1..).map(|(size, byte)| vec![byte; size]).collect();
        let pieces: Vec<_> = codes.iter().map(|code| space.add(code).unwrap()).collect();
        for (code, piece) in codes.iter().zip(&pieces) {
            let start = piece.addresses().start - space.addresses().start;
            assert_eq!(&space.0.borrow().executable[start..][..code.len()], &code[..]);
        }
    }

    #[test]
    fn freed_neighbours_merge_and_a_full_space_refuses() {
        let mut space = Space::new(BATCH).unwrap();
        let mut pieces: Vec<_> = (0..4).map(|_| space.add(&[0; BATCH / 4]).unwrap()).collect();
        assert!(space.add(&[0]).is_none());
        let second = pieces[1].addresses().start;
        pieces.drain(1..3);
        assert_eq!(space.add(&[0; BATCH / 2]).unwrap().addresses().start, second);
    }
}
