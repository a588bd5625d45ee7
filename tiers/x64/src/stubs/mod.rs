//! Machine code that every function shares, made once for each engine.

mod caches;
mod entries;
mod natives;
mod operators;
mod shortcuts;

use gearbox_bytecode::{BinaryOp, Comparison};
use gearbox_vm::abi::{self, offset};
use gearbox_vm::tiering::{Backend, CodeMemory, CodeSpace};
use gearbox_vm::{Frame, JsResult, Trace, Tracer, Vm};

use crate::memory::Space;
use crate::{Assembler, Mem, vm_field};

macro_rules! helpers {
    ($($name:ident = $function:path,)*) => {
        /// A Rust function for [`Assembler::call_helper`]. Each is described in [`gearbox_vm::abi`].
        #[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
        pub enum Helper { $($name,)* }

        impl Helper {
            const ALL: &[Helper] = &[$(Helper::$name,)*];

            fn address(self) -> u64 {
                match self { $(Helper::$name => $function as *const () as u64,)* }
            }
        }
    };
}

helpers! {
    Refill = abi::refill,
    Remember = abi::remember,
    PollCall = abi::poll_call,
    PollLoop = abi::poll_loop,
    RecordTarget = abi::record_target,
    SwitchCase = abi::switch_case_of,
    ToInt32 = abi::to_int32,
    IsTruthy = abi::is_truthy,
    TypeOf = abi::type_of,
    StrictEquals = abi::strict_equals,
    OrderStrings = abi::order_strings,
    Concat = abi::concat,
    Flatten = abi::flatten,
    UnitString = abi::unit_string,
    NumberToString = abi::number_to_string,
    ReserveElement = abi::reserve_element,
    WidenElements = abi::widen_elements,
    Push = abi::push,
    GrowSlots = abi::grow_slots,
    NewArrayOfLength = abi::new_array_of_length,
    Math = abi::apply_math,
    Pow = abi::pow,
    Remainder = abi::remainder,
}

/// A piece of shared code.
///
/// The stubs from `Generic` on each stand for an instruction, and are calls: they keep no register. They take its
/// position in `edx`, its inputs in `rcx`, `r8` and `r9`, and its site or type feedback in `rdi`. They record feedback,
/// and return the instruction's result.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum Stub {
    /// Jumped to at a function's entry.
    StackOverflow,
    /// Sets the parameters from number `eax` up to `ecx` to `undefined`.
    FillArguments,
    /// Calls the pushed frame's callee, which is not a closure.
    CallOther,
    /// Calls the Rust function in `rdx` with the pushed frame.
    CallNative,
    /// Called with the exit's number pushed. It does not come back.
    Deoptimize,
    /// Notes the callee in `rax` at the call site in `rdi`. Keeps `rax`.
    RecordTarget,
    /// Runs the instruction at `edx` on the frame's own registers.
    InFrame,
    Generic,
    LoadProperty,
    StoreProperty,
    DefineProperty,
    LoadElement,
    /// Also takes the instruction's type feedback, in `rsi`.
    StoreElement,
    NewThis,
    InstanceOf,
    /// For the first four operators. An `Int` form passes its constant boxed.
    Arithmetic(BinaryOp),
    /// `r9` is 0 for `when: true`, and 1 for `when: false`.
    Compare(Comparison),
    Helper(Helper),
}

const COMPARISONS: [Comparison; 6] = {
    use Comparison::*;
    [Less, LessOrEqual, Greater, GreaterOrEqual, StrictEqual, LooseEqual]
};

const PLAIN_STUBS: [Stub; 15] = {
    use Stub::*;
    [
        StackOverflow,
        FillArguments,
        CallOther,
        CallNative,
        Deoptimize,
        RecordTarget,
        InFrame,
        Generic,
        LoadProperty,
        StoreProperty,
        DefineProperty,
        LoadElement,
        StoreElement,
        NewThis,
        InstanceOf,
    ]
};

impl Stub {
    /// In the order of the VM's table.
    pub fn all() -> impl Iterator<Item = Stub> {
        let arithmetic = [BinaryOp::Add, BinaryOp::Sub, BinaryOp::Mul, BinaryOp::Div].map(Stub::Arithmetic);
        let helpers = Helper::ALL.iter().copied().map(Stub::Helper);
        PLAIN_STUBS.into_iter().chain(arithmetic).chain(COMPARISONS.map(Stub::Compare)).chain(helpers)
    }

    #[inline]
    fn index(self) -> usize {
        match self {
            Stub::Helper(helper) => PLAIN_STUBS.len() + 4 + COMPARISONS.len() + helper as usize,
            _ => Stub::all().position(|stub| stub == self).expect("there is such a stub"),
        }
    }

    /// Where the stub's address is kept.
    #[inline]
    pub fn entry(self) -> Mem {
        vm_field(offset::VM_STUBS + self.index() as i32 * 8)
    }
}

/// Keeps the stubs' memory for as long as the engine lives.
#[derive(Default)]
struct Installed(Option<Box<dyn CodeMemory>>);

impl Trace for Installed {
    fn trace(&self, _: &mut Tracer) {}
}

/// Gives the VM executable memory and the stubs, unless it has them.
pub fn set_up(vm: &mut Vm) -> Result<(), String> {
    if vm.has_backend() {
        return Ok(());
    }
    #[cfg(target_arch = "x86_64")]
    if !is_x86_feature_detected!("sse4.1") {
        return Err("the tiers need a processor with SSE4.1".into());
    }
    let bytes = (vm.options.count("code.max_mb") as usize) << 20;
    let space = match vm.inspection_depth() {
        #[cfg(target_os = "linux")]
        gearbox_vm::inspection::Depth::Addresses => Space::anonymous(bytes),
        _ => Space::new(bytes),
    };
    let mut space = space.map_err(|error| format!("cannot map executable memory: {error}"))?;

    let mut asm = Assembler::with_capacity(8192);
    let (enter, interpret) = (entries::enter(&mut asm), entries::interpret(&mut asm));
    let (generic, preserving) = (entries::generic(&mut asm), entries::call_preserving(&mut asm));
    let starts: Vec<_> = Stub::all().map(|stub| emit(&mut asm, stub, generic, preserving)).collect();
    let (code, offset_of) = asm.finish();
    let memory = space.add(&code).ok_or("code memory is too small for the stubs")?;
    let address = |label| memory.addresses().start + offset_of(label) as usize;
    starts.into_iter().enumerate().for_each(|(index, start)| vm.stubs[index] = address(start));

    let enter = std::ptr::with_exposed_provenance::<()>(address(enter));
    // SAFETY: `entries::enter` made a C function with this signature, and its memory lasts as long as the VM.
    let enter = unsafe { std::mem::transmute::<*const (), extern "C" fn(&mut Vm, Frame, usize) -> JsResult>(enter) };
    let (addresses, interpreter_entry) = (space.addresses(), address(interpret));
    vm.set_backend(Backend { space: Box::new(space), addresses, stubs: memory.addresses(), enter, interpreter_entry });
    vm.state::<Installed>().0 = Some(memory);
    Ok(())
}

fn emit(asm: &mut Assembler, stub: Stub, generic: crate::Label, preserving: crate::Label) -> crate::Label {
    asm.align(16);
    let start = asm.here();
    match stub {
        Stub::StackOverflow => entries::tail_call(asm, abi::stack_overflow as *const ()),
        Stub::FillArguments => entries::fill_arguments(asm),
        Stub::CallOther => natives::call_other(asm),
        Stub::CallNative => entries::tail_call(asm, abi::call_native as *const ()),
        Stub::Deoptimize => entries::deoptimize(asm),
        Stub::RecordTarget => caches::record_target(asm),
        Stub::InFrame => entries::tail_call(asm, abi::run_in_frame as *const ()),
        Stub::Generic => return generic,
        Stub::LoadProperty => caches::load_property(asm, generic),
        Stub::StoreProperty => caches::store_property(asm, true, generic),
        Stub::DefineProperty => caches::store_property(asm, false, generic),
        Stub::LoadElement => caches::load_element(asm, generic),
        Stub::StoreElement => caches::store_element(asm, generic),
        Stub::NewThis => operators::new_this(asm, generic),
        Stub::InstanceOf => operators::instance_of(asm, generic),
        Stub::Arithmetic(op) => operators::arithmetic(asm, op, generic),
        Stub::Compare(comparison) => operators::compare(asm, comparison, generic),
        Stub::Helper(helper) => {
            shortcuts::emit(asm, helper);
            entries::helper(asm, helper.address(), preserving)
        }
    }
    start
}
