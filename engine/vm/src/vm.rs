//! The VM's state, and the handle that owns it.

use std::mem::ManuallyDrop;
use std::ptr::NonNull;
use std::time::Instant;

use gearbox_bytecode::RuntimeFn;
use memmap2::MmapMut;

use crate::cache::MegamorphicCache;
use crate::events::Listener;
use crate::frame::{SLACK_BYTES, STACK_BYTES};
use crate::heap::{Buffer, Heap, Runs};
use crate::number::NumberStrings;
use crate::realm::Shapes;
use crate::states::States;
use crate::string::Atoms;
use crate::tiering::{Tier, Tiering, TieringPolicy};
use crate::{
    CellKind, Frame, Gc, JsResult, Key, Names, NativeFn, Object, Options, Protectors, Proto, StackEntry, Symbols,
    Trace, Tracer, Value,
};

/// Native stack that is kept free for whatever runs between two checks.
const NATIVE_STACK_MARGIN: usize = 192 << 10;
/// The most native stack that JavaScript may use, however large the thread's is.
const NATIVE_STACK_BYTES: usize = 8 << 20;

/// One JavaScript engine. It lies at the start of its heap, so one register gives machine code both.
#[repr(C)]
pub struct Vm {
    /// What a compact pointer of zero points to.
    empty_buffer: Buffer,
    /// The innermost frame and its position. Executors store them before they call into Rust.
    pub(crate) frame: Frame,
    pub(crate) pc: u32,
    /// The shape of arrays whose iteration is untouched, or none.
    pub(crate) plain_array_shape: u32,
    pub(crate) stack_limit: usize,
    pub(crate) native_stack_limit: usize,
    pub(crate) not_cell_mask: u64,
    pub(crate) exception: Value,
    /// Guards left until `stress.deopt_every` makes one fail.
    pub(crate) guards_until_deopt: u32,
    /// Nothing but `Function.prototype` has ever had a `Symbol.hasInstance`, and no prototype could pretend to.
    pub(crate) is_instanceof_standard: bool,
    pub(crate) runs: Runs,
    /// Addresses that machine code calls through, so that it needs no relocation. The backend fills and numbers them.
    pub stubs: [usize; 96],
    pub protectors: Protectors,
    pub(crate) latin1_strings: [Value; 256],

    pub names: Names,
    pub symbols: Symbols,
    pub(crate) shapes: Shapes,
    pub(crate) protos: [Object; Proto::ALL.len()],
    pub(crate) global: Object,
    /// Top-level `let`, `const` and `class` bindings.
    pub(crate) global_lexicals: Object,
    pub(crate) runtime_fns: Vec<NativeFn>,
    /// What was last thrown, and where.
    pub(crate) last_throw: (Value, Vec<StackEntry>),
    pub(crate) number_strings: NumberStrings,
    /// The emptied buffer of a finished `StringBuilder`.
    pub(crate) spare_bytes: Vec<u8>,
    /// The iterator of every arguments object, and the `callee` of a strict one.
    pub(crate) arguments_properties: Option<(Value, Value)>,
    /// Counts the changes to all cells that a `Watch` could see.
    pub(crate) cell_changes: u64,
    states: States,

    pub(crate) heap: ManuallyDrop<Heap>,
    pub(crate) collection_holds: u32,
    pub(crate) atoms: Atoms,
    pub(crate) stack: MmapMut,
    pub(crate) native_stack_base: usize,
    pub(crate) tiering: Tiering,
    pub(crate) listeners: Vec<Listener>,
    pub(crate) profiler: Option<Box<crate::profile::Profiler>>,
    pub(crate) chore: Option<crate::profile::Chore>,
    pub(crate) inspection: crate::inspection::Inspection,
    /// Ends the process when the heap is full. Allocation cannot fail, so there is no way to go on.
    pub on_out_of_memory: fn(&mut Vm) -> !,
    /// Asked for a global variable that does not exist, and told whether under `typeof`. Its answer is never cached.
    pub undeclared_global: fn(&mut Vm, Key, bool) -> JsResult<Option<Value>>,
    pub options: Options,
    /// The origin of the times in events.
    pub started: Instant,
    pub(crate) megamorphic: MegamorphicCache,
}

/// Owns a [`Vm`]. Engines share nothing, so each thread may have its own.
pub struct Engine(NonNull<Vm>);

impl Engine {
    /// An engine with a global object that is still empty. `tiers` go from lowest to highest, and `options` must
    /// have been declared for them.
    pub fn new(options: Options, tiers: Vec<Box<dyn Tier>>, policy: Box<dyn TieringPolicy>) -> std::io::Result<Engine> {
        let heap = Heap::new(size_of::<Vm>(), options.heap_max_bytes(), options.count("stress.gc_every"))?;
        let stack = crate::heap::reserve(STACK_BYTES + SLACK_BYTES)?;
        let place: Gc<Vm> = Gc::at(heap.base());
        // Stands in for every root until `create_realm` has made the real ones.
        let unset = Value::from(place);
        let vm = Vm {
            empty_buffer: Buffer::new(CellKind::Bytes, 0),
            frame: Frame::NONE,
            pc: 0,
            plain_array_shape: crate::cache::NO_SHAPE,
            stack_limit: stack.as_ptr().addr() + STACK_BYTES,
            native_stack_limit: 0,
            not_cell_mask: Value::NOT_CELL_MASK,
            exception: Value::UNDEFINED,
            guards_until_deopt: options.count("stress.deopt_every"),
            is_instanceof_standard: true,
            runs: [Default::default(); _],
            stubs: [0; _],
            protectors: Protectors::filled(place.cast()),
            latin1_strings: [unset; _],
            names: Names::filled(unset),
            symbols: Symbols::filled(unset),
            shapes: Shapes::filled(place.cast()),
            protos: [place.cast(); _],
            global: place.cast(),
            global_lexicals: place.cast(),
            runtime_fns: vec![
                |vm, _| Err(vm.type_error("The engine was built without its runtime"));
                RuntimeFn::ALL.len()
            ],
            last_throw: Default::default(),
            number_strings: NumberStrings::default(),
            spare_bytes: Vec::new(),
            arguments_properties: None,
            cell_changes: 0,
            states: States::default(),
            heap: ManuallyDrop::new(heap),
            collection_holds: 0,
            atoms: Atoms::default(),
            stack,
            native_stack_base: 0,
            tiering: Tiering::new(tiers, policy, &options),
            listeners: Vec::new(),
            profiler: None,
            chore: None,
            inspection: Default::default(),
            on_out_of_memory: |vm| {
                eprintln!("{}", vm.out_of_memory_message());
                std::process::exit(1)
            },
            undeclared_global: |_, _, _| Ok(None),
            options,
            started: Instant::now(),
            megamorphic: MegamorphicCache::EMPTY,
        };
        // SAFETY: the heap has set this memory aside, and it is aligned.
        unsafe { place.as_ptr().write(vm) };
        let mut engine = Engine(NonNull::new(place.as_ptr()).expect("the heap is mapped"));
        engine.enter(|vm| vm.without_collection(Vm::create_realm));
        Ok(engine)
    }

    /// Runs `work` with the VM. Pointers into the heap are safe in its local variables, and must not be carried out.
    #[inline(never)]
    pub fn enter<R>(&mut self, work: impl FnOnce(&mut Vm) -> R) -> R {
        #[inline(never)]
        fn below<R>(vm: &mut Vm, work: impl FnOnce(&mut Vm) -> R) -> R {
            work(vm)
        }
        // SAFETY: the engine owns the VM, and is borrowed.
        let vm = unsafe { self.0.as_mut() };
        let marker = 0u64;
        vm.native_stack_base = std::ptr::from_ref(std::hint::black_box(&marker)).expose_provenance();
        let available = stacker::remaining_stack().unwrap_or(512 << 10).saturating_sub(NATIVE_STACK_MARGIN);
        vm.native_stack_limit = vm.native_stack_base - available.min(NATIVE_STACK_BYTES);
        std::hint::black_box(below(vm, work))
    }
}

impl Drop for Engine {
    fn drop(&mut self) {
        // SAFETY: the heap holds the VM's own memory, so it is moved out and dropped last. Nothing uses the VM again.
        unsafe {
            self.0.as_mut().profiler = None;
            let heap = ManuallyDrop::take(&mut self.0.as_mut().heap);
            self.0.drop_in_place();
            drop(heap);
        }
    }
}

impl Vm {
    /// The engine's one value of type `T`, made on first use. It is a root, so it may hold any pointer.
    #[inline(always)]
    pub fn state<T: Trace + Default + 'static>(&mut self) -> &mut T {
        self.states.get()
    }

    /// Says what `Instruction::Runtime` does for `id`. Its arguments arrive as a call's do, without a callee.
    pub fn register_runtime_fn(&mut self, id: RuntimeFn, function: NativeFn) {
        self.runtime_fns[id as usize] = function;
    }

    /// The function registered for `id`.
    pub fn runtime_fn(&self, id: RuntimeFn) -> NativeFn {
        self.runtime_fns[id as usize]
    }

    pub(crate) fn trace_roots(&mut self, tracer: &mut Tracer) {
        self.exception.trace(tracer);
        self.last_throw.trace(tracer);
        self.protectors.trace(tracer);
        self.latin1_strings.trace(tracer);
        self.names.trace(tracer);
        self.symbols.trace(tracer);
        self.shapes.trace(tracer);
        self.protos.trace(tracer);
        [self.global, self.global_lexicals].trace(tracer);
        self.arguments_properties.trace(tracer);
        self.number_strings.clear();
        self.states.trace(tracer);
        self.tiering.trace(tracer);
        self.inspection.trace(tracer);
    }

    #[cold]
    pub(crate) fn out_of_memory(&mut self) -> ! {
        (self.on_out_of_memory)(self)
    }

    /// What to tell the user when the heap is full.
    pub fn out_of_memory_message(&self) -> String {
        format!("out of memory: the heap needs more than heap.max_mb = {}", self.options.heap_max_bytes() >> 20)
    }
}
