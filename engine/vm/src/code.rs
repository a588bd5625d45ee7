//! A function's code in one engine: its bytecode, constants, feedback and machine code. All its closures share it.

use std::cell::Cell;
use std::rc::Rc;
use std::sync::Arc;

use gearbox_bytecode::{Bytecode, Constant, FunctionKind, FunctionTemplate, Instruction, ObjectSite, Pc, Reg};

use crate::cache::{ArraySite, CacheId, CallSite, ElementSite, GlobalSite, PropertyCache, Seen};
use crate::heap::Header;
use crate::tiering::Progress;
use crate::{CellKind, Gc, JsResult, Key, List, PropertyCell, Shape, StackEntry, Trace, Tracer, Value, Vm, Watch};

/// A pointer that does not keep its cell alive. The cell empties it when it dies.
pub(crate) type Weak<T> = Rc<Cell<Option<Gc<T>>>>;

/// A nested function, and its code once a closure of it has been made.
type Child = (Rc<FunctionTemplate>, Option<Gc<Code>>);

/// An inlined call. Optimized code names a place in it by a position of `base` or more.
#[derive(Clone, Copy)]
struct InlinedCall {
    base: u32,
    callee: Gc<Code>,
    caller_position: u32,
    is_construct: bool,
}

#[repr(C)]
pub struct Code {
    header: Header,
    /// Where machine code calls: the best tier's code, or a stub that runs the interpreter.
    pub(crate) entry: usize,
    /// Calls and loop iterations count it down. Below zero, tiering is consulted. It starts there, to link the code.
    pub(crate) budget: i32,
    /// In slots. Zero until the code is linked.
    pub(crate) frame_size: u32,
    pub(crate) parameter_count: u16,
    pub(crate) has_machine_code: bool,
    pub kind: FunctionKind,
    /// How many closures there have been, up to two.
    closure_count: u8,
    pub(crate) instructions: *const Instruction,
    pub(crate) lists: *const Reg,
    pub constants: Box<[Value]>,
    /// For each instruction, the types other than int32 that it has met.
    pub types: Box<[Seen]>,
    pub properties: Box<[PropertyCache]>,
    pub elements: Box<[ElementSite]>,
    pub globals: Box<[GlobalSite]>,
    pub calls: Box<[CallSite]>,
    pub arrays: Box<[ArraySite]>,
    literal_shapes: Box<[Option<Gc<Shape>>]>,
    children: Box<[Child]>,
    pub template: Rc<FunctionTemplate>,
    pub bytecode: Option<Arc<Bytecode>>,
    /// The bytecode's size, even after it has been freed.
    pub(crate) bytecode_bytes: u32,
    pub progress: Progress,
    /// Invalidated when a second closure is made.
    sole_closure: Option<Gc<PropertyCell>>,
    inlined: Vec<InlinedCall>,
    weak: Option<Weak<Code>>,
    /// The template's name, once a closure has needed it.
    pub(crate) name_atom: Option<crate::Str>,
}

impl Trace for Code {
    fn trace(&self, tracer: &mut Tracer) {
        let bytecode_bytes = self.bytecode.as_ref().map_or(0, |bytecode| bytecode.size_in_bytes() * 3 / 2);
        tracer.count_external_bytes(bytecode_bytes + size_of_val(&*self.properties) + size_of_val(&*self.calls));
        let FunctionTemplate { source, span, .. } = &*self.template;
        if (span.end - span.start) as usize == source.text.len() {
            tracer.count_external_bytes(parsed_bytes(source));
        }
        self.constants.trace(tracer);
        self.properties.trace(tracer);
        self.elements.trace(tracer);
        self.globals.trace(tracer);
        self.calls.trace(tracer);
        self.arrays.trace(tracer);
        self.literal_shapes.trace(tracer);
        self.children.iter().for_each(|(_, child)| child.trace(tracer));
        self.progress.trace(tracer);
        self.sole_closure.trace(tracer);
        self.name_atom.trace(tracer);
        self.inlined.iter().for_each(|call| call.callee.trace(tracer));
    }
}

impl Drop for Code {
    fn drop(&mut self) {
        self.weak.iter().for_each(|weak| weak.set(None));
    }
}

/// About what a source and its syntax tree take. It is counted for the code that spans it.
pub(crate) fn parsed_bytes(source: &gearbox_bytecode::Source) -> usize {
    2048 + 8 * source.text.len()
}

fn defaults<T: Default>(count: u32) -> Box<[T]> {
    std::iter::repeat_with(T::default).take(count as usize).collect()
}

impl Vm {
    pub(crate) fn new_code(&mut self, template: Rc<FunctionTemplate>) -> Gc<Code> {
        self.allocate(Code {
            header: Header::internal(CellKind::Code, 0),
            entry: self.tiering.interpreter_entry(),
            budget: 0,
            frame_size: 0,
            parameter_count: 0,
            has_machine_code: false,
            kind: template.kind,
            closure_count: 0,
            instructions: std::ptr::null(),
            lists: std::ptr::null(),
            constants: Box::default(),
            types: Box::default(),
            properties: Box::default(),
            elements: Box::default(),
            globals: Box::default(),
            calls: Box::default(),
            arrays: Box::default(),
            literal_shapes: Box::default(),
            children: Box::default(),
            template,
            bytecode: None,
            bytecode_bytes: 0,
            progress: Progress::default(),
            sole_closure: None,
            inlined: Vec::new(),
            weak: None,
            name_atom: None,
        })
    }

    fn constant_values(&mut self, constants: &[Constant]) -> List<Value> {
        let mut values = List::with_capacity(self, constants.len());
        for constant in constants {
            let value = match constant {
                Constant::Number(number) => Value::number(*number),
                Constant::String(text) => self.text_atom(text).into(),
                Constant::BigInt(digits) => {
                    self.new_bigint(digits.parse::<num_bigint::BigInt>().expect("they are digits")).into()
                }
                Constant::Symbol(name) => {
                    let (_, symbol) = self.symbols.all().find(|(known, _)| known == name).expect("it is well known");
                    symbol.to_value(self)
                }
                Constant::Oddball(oddball) => Value::from(*oddball),
                Constant::Array(items) => {
                    let items = self.constant_values(items);
                    self.new_array(&items).into()
                }
            };
            values.push(self, value);
        }
        values
    }
}

impl Gc<Code> {
    /// The bytecode of code that is linked.
    #[inline(always)]
    pub fn bytecode<'a>(self) -> &'a Bytecode {
        // SAFETY: the bytecode is never replaced, and lives as long as the code, which a frame or a compiler holds.
        unsafe { &*Arc::as_ptr(self.bytecode.as_ref().expect("the code is linked")) }
    }

    /// Compiles the function to bytecode, unless that has been done, and sets up its constants and feedback.
    #[inline]
    pub fn link<'a>(self, vm: &mut Vm) -> JsResult<&'a Bytecode> {
        if self.bytecode.is_none() {
            vm.as_chore(crate::profile::Chore::Parser, |vm| self.compile_and_link(vm))?;
        }
        Ok(self.bytecode())
    }

    #[cold]
    fn compile_and_link(mut self, vm: &mut Vm) -> JsResult<()> {
        let compiled = self.template.body.compile().map_err(|error| vm.source_error(error))?;
        let bytecode = compiled.bytecode;
        // These two outlast the bytecode, since programs can tell their cells from new ones.
        if self.bytecode_bytes == 0 {
            self.constants = (*vm.constant_values(&bytecode.constants)).into();
            self.children = compiled.children.into_iter().map(|template| (template, None)).collect();
        }
        self.bytecode_bytes = bytecode.size_in_bytes() as u32;
        vm.barrier(self);
        self.types = defaults(bytecode.instructions.len() as u32);
        self.properties = defaults(bytecode.sites.properties);
        self.elements = defaults(bytecode.sites.elements);
        self.globals = defaults(bytecode.sites.globals);
        self.calls = defaults(bytecode.sites.calls);
        self.arrays = defaults(bytecode.sites.arrays);
        self.literal_shapes = defaults(bytecode.object_keys.len() as u32);
        (self.frame_size, self.parameter_count) = (bytecode.frame_size.into(), bytecode.parameter_count);
        (self.instructions, self.lists) = (bytecode.instructions.as_ptr(), bytecode.lists.as_ptr());
        vm.count_external_bytes(bytecode.size_in_bytes() * 3);
        self.bytecode = Some(bytecode);
        if vm.is_inspected() {
            vm.function_number(self);
        }
        Ok(())
    }

    /// Frees the bytecode and feedback of a function that nothing is running, and returns the bytecode's size.
    pub(crate) fn unlink(mut self) -> usize {
        (self.types, self.properties, self.elements, self.globals, self.calls, self.arrays) = Default::default();
        (self.literal_shapes, self.inlined, self.bytecode, self.frame_size) = Default::default();
        (self.instructions, self.lists) = (std::ptr::null(), std::ptr::null());
        self.bytecode_bytes as usize
    }

    pub(crate) fn inlined_callees(&self) -> impl Iterator<Item = Gc<Code>> {
        self.inlined.iter().map(|call| call.callee)
    }

    /// A hash of the function's text that is the same in every run. Of a long text it takes only the start.
    pub(crate) fn fingerprint(self) -> u64 {
        let text = self.template.source.slice(self.template.span).as_bytes();
        std::hash::BuildHasher::hash_one(&rustc_hash::FxBuildHasher, (text.len(), &text[..text.len().min(4096)]))
    }

    /// Its [`ProfiledFunction::id`](crate::profile::ProfiledFunction::id).
    pub fn profile_id(self) -> String {
        format!("{:016x}@{}", self.fingerprint(), self.template.span.start)
    }

    /// The name that a named access or a global's instruction refers to.
    #[inline(always)]
    pub fn key(self, name: gearbox_bytecode::ConstantId) -> Key {
        Key::from_name(self.constants[name.index()])
    }

    pub(crate) fn child_count(self) -> usize {
        self.children.len()
    }

    /// The code of a nested function.
    #[inline]
    pub fn child(mut self, vm: &mut Vm, index: usize) -> Gc<Code> {
        self.children[index].1.unwrap_or_else(|| {
            let child = vm.new_code(self.children[index].0.clone());
            self.children[index].1 = Some(child);
            vm.barrier(self);
            child
        })
    }

    /// The shape of the objects that a literal makes.
    #[inline]
    pub fn literal_shape(mut self, vm: &mut Vm, site: ObjectSite) -> Gc<Shape> {
        self.literal_shapes[site.index()].unwrap_or_else(|| {
            let keys: Vec<Key> = self.bytecode().object_keys[site.index()].iter().map(|&name| self.key(name)).collect();
            let shape = vm.for_literal(self, site.0, |vm| vm.literal_shape(&keys));
            self.literal_shapes[site.index()] = Some(shape);
            vm.barrier(self);
            shape
        })
    }

    #[inline(always)]
    pub(crate) fn count_closure(mut self, vm: &mut Vm) {
        if self.closure_count < 2 {
            self.closure_count += 1;
            self.sole_closure.take().into_iter().for_each(|cell| cell.invalidate(vm));
        }
    }

    /// Whether machine code may make a closure without telling anyone.
    pub fn has_many_closures(self) -> bool {
        self.closure_count >= 2
    }

    /// What to depend on for assuming that the function has just one closure, if that is so.
    pub fn watch_sole_closure(mut self, vm: &mut Vm) -> Option<Watch> {
        if self.closure_count == 1 && self.sole_closure.is_none() {
            self.sole_closure = Some(vm.new_property_cell(Value::TRUE));
            vm.barrier(self);
        }
        self.sole_closure.map(|cell| cell.watch())
    }

    pub(crate) fn weak(mut self) -> Weak<Code> {
        let code = self;
        self.weak.get_or_insert_with(|| Rc::new(Cell::new(Some(code)))).clone()
    }

    pub(crate) fn clear_cache(mut self, vm: &mut Vm, cache: CacheId) {
        match cache {
            _ if self.bytecode.is_none() => {}
            CacheId::Property(site) => self.properties[site as usize].clear(),
            CacheId::Element(site) => self.elements[site as usize].named.iter_mut().for_each(|named| named.clear()),
            CacheId::Global(site) => self.globals[site as usize].cell = None,
            CacheId::InstanceOf(site) => self.calls[site as usize] = CallSite::default(),
        }
        vm.note_cache(self, cache);
    }

    /// Gives a call that is being inlined into this function its own range of positions, and returns the first.
    pub fn add_inlined_call(mut self, vm: &mut Vm, callee: Gc<Code>, caller_position: u32, is_construct: bool) -> u32 {
        vm.remark("inline", caller_position, || {
            format!("inlined {}, of {} instructions", callee.name(), callee.types.len())
        });
        let is_same = |call: &&InlinedCall| call.callee == callee && call.caller_position == caller_position;
        if let Some(call) = self.inlined.iter().find(is_same) {
            return call.base;
        }
        let base =
            self.inlined.last().map_or(self.types.len(), |last| last.base as usize + last.callee.types.len()) as u32;
        self.inlined.push(InlinedCall { base, callee, caller_position, is_construct });
        vm.barrier(self);
        base
    }

    /// The function and instruction that a position in a frame of this function stands for.
    #[inline(always)]
    pub fn locate(self, position: u32) -> (Gc<Code>, Pc) {
        if (position as usize) < self.types.len() {
            return (self, Pc(position));
        }
        let call = &self.inlined[self.inlined.partition_point(|call| call.base <= position) - 1];
        (call.callee, Pc(position - call.base))
    }

    /// The calls that a position in a frame of this function stands for, innermost first.
    pub fn unfold_position(self, position: u32, is_construct: bool) -> impl Iterator<Item = StackEntry> {
        let mut next = Some(position);
        std::iter::from_fn(move || {
            let position = next?;
            let call = self.inlined[..self.inlined.partition_point(|call| call.base <= position)].last();
            next = call.map(|call| call.caller_position);
            Some(call.map_or(StackEntry { code: self, pc: Pc(position), is_construct }, |call| StackEntry {
                code: call.callee,
                pc: Pc(position - call.base),
                is_construct: call.is_construct,
            }))
        })
    }
}
