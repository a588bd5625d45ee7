//! Walks Rust's frames from wherever a signal has stopped them.
//!
//! The compiler's unwinding tables are exact only at calls: in some epilogues they lead to words that are no return
//! address. The system's unwinder follows those and crashes, so this one reads nothing but the tables and the stack.

use std::ffi::c_void;
use std::ops::Range;

use gimli::{BaseAddresses, CfaRule, EhFrame, NativeEndian, Register, RegisterRule, UnwindContext, UnwindSection};

/// By their DWARF numbers.
type Registers = [usize; 32];

const STACK_POINTER: usize = if cfg!(target_arch = "x86_64") { 7 } else { 31 };

/// One frame of the native stack.
pub struct NativeFrame {
    /// Within the instruction that was interrupted, or within the call.
    pub address: usize,
    /// Only the stack pointer and those that calls preserve are right.
    registers: Registers,
}

impl NativeFrame {
    pub fn interrupted(context: &libc::ucontext_t) -> NativeFrame {
        let (machine, mut registers) = (&context.uc_mcontext, [0; _]);
        let address = cfg_select! {
            target_arch = "x86_64" => {{
                for (number, name) in [(3, libc::REG_RBX), (6, libc::REG_RBP), (STACK_POINTER, libc::REG_RSP)] {
                    registers[number] = machine.gregs[name as usize] as usize;
                }
                machine.gregs[libc::REG_RIP as usize] as usize
            }}
            target_arch = "aarch64" => {{
                for (register, value) in registers.iter_mut().zip(machine.regs.into_iter().chain([machine.sp])) {
                    *register = value as usize;
                }
                machine.pc as usize
            }}
            _ => 0,
        };
        NativeFrame { address, registers }
    }

    pub fn stack_pointer(&self) -> usize {
        self.registers[STACK_POINTER]
    }

    /// Where machine code has its frame on the VM's stack.
    pub fn rbx(&self) -> usize {
        self.registers[3]
    }
}

unsafe extern "C" {
    /// The table entry of the function around `address`, or null. The last of `bases` is set to the function's start.
    fn _Unwind_Find_FDE(address: usize, bases: &mut [usize; 3]) -> *const c_void;
}

/// The tables of one function.
pub struct Tables {
    /// The function's address.
    pub function: usize,
    /// From the entry that it shares with other functions, to the end of its own.
    bytes: &'static [u8],
    own_entry: usize,
}

impl Tables {
    /// It must not interrupt a panic's unwinding, which may hold the lock that it takes.
    pub fn around(address: usize) -> Option<Tables> {
        let mut bases = [0; 3];
        // SAFETY: the address is only compared. An entry starts with its length and the distance back to the shared one.
        unsafe {
            let entry = std::ptr::NonNull::new(_Unwind_Find_FDE(address, &mut bases).cast_mut())?.cast::<u8>();
            let [length, distance] = entry.cast::<[u32; 2]>().read_unaligned().map(|field| field as usize);
            let own_entry = distance - 4;
            let bytes = std::slice::from_raw_parts(entry.sub(own_entry).as_ptr(), own_entry + 4 + length);
            Some(Tables { function: bases[2], bytes, own_entry })
        }
    }
}

/// Holds the memory that unwinding needs, since a signal handler cannot allocate.
#[derive(Default)]
pub struct Unwinder(UnwindContext<usize>);

impl Unwinder {
    /// `stack` is the part of the thread's stack that may be read.
    pub fn caller(&mut self, frame: &NativeFrame, tables: &Tables, stack: &Range<usize>) -> Option<NativeFrame> {
        let section = EhFrame::new(tables.bytes, NativeEndian);
        let bases = BaseAddresses::default().set_eh_frame(tables.bytes.as_ptr().addr() as u64);
        let entry = section.fde_from_offset(&bases, tables.own_entry.into(), EhFrame::cie_from_offset).ok()?;
        let row = entry.unwind_info_for_address(&section, &bases, &mut self.0, frame.address as u64).ok()?;
        let &CfaRule::RegisterAndOffset { register, offset } = row.cfa() else { return None };
        let top = frame.registers.get(usize::from(register.0))?.wrapping_add(offset as usize);
        let mut registers = frame.registers;
        for &(Register(number), ref rule) in row.registers() {
            if let Some(register) = registers.get_mut(usize::from(number)) {
                let &RegisterRule::Offset(offset) = rule else { return None };
                *register = read_stack(top.wrapping_add(offset as usize), stack)?;
            }
        }
        registers[STACK_POINTER] = top;
        let return_address = registers.get(usize::from(entry.cie().return_address_register().0))?;
        Some(NativeFrame { address: return_address.checked_sub(1)?, registers })
    }
}

/// The word at `address`, if that is within `stack`, which is part of this thread's.
pub fn read_stack(address: usize, stack: &Range<usize>) -> Option<usize> {
    // SAFETY: the stack is mapped, and stands still while the handler runs.
    let read = || unsafe { std::ptr::with_exposed_provenance::<usize>(address).read_volatile() };
    (stack.contains(&address) && address.is_multiple_of(size_of::<usize>())).then(read)
}

#[cfg(all(test, target_arch = "x86_64"))]
mod tests {
    use super::*;

    #[test]
    fn a_wrong_return_address_or_stack_pointer_ends_the_walk() {
        let (function, words) = (read_stack as *const () as usize, [5usize]);
        let start = words.as_ptr().expose_provenance();
        let tables = Tables::around(function).unwrap();
        assert_eq!(tables.function, function);
        let caller = |stack_pointer| {
            let mut frame = NativeFrame { address: function, registers: [0; _] };
            frame.registers[STACK_POINTER] = stack_pointer;
            Unwinder::default().caller(&frame, &tables, &(start..start + 8))
        };
        let found = caller(start).unwrap();
        assert_eq!((found.address, found.stack_pointer()), (4, start + 8));
        assert!(Tables::around(found.address).is_none());
        assert!(caller(16).is_none());
    }
}
