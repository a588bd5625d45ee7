//! Captured and global variables, and closures.

use gearbox_bytecode::{FunctionId, GlobalSite, Reg};
use gearbox_vm::abi::offset;
use gearbox_vm::{Attributes, Gc, Key, PropertyCell, Value};
use gearbox_x64::Stub;

use super::virtuals::Form;
use super::{Builder, Reached};
use crate::Op;
use crate::{Field, NodeId, Type};

/// A larger context is made by the runtime.
const MAX_INLINE_SLOTS: u32 = 64;

impl Builder<'_> {
    /// The context `depth` parents above the one that the running closure captured.
    pub(super) fn outer_context(&mut self, depth: u16) -> NodeId {
        let closure = self.get(Reg::CALLEE);
        let captured = self.known_value(closure).and_then(Value::as_closure).map(|closure| closure.context);
        let mut context = self.first_value(closure, captured, Field::CLOSURE_CONTEXT);
        for _ in 0..depth {
            let parent = self.known_value(context).and_then(Value::as_context).map(|context| context.parent);
            context = self.first_value(context, parent, Field::CONTEXT_PARENT);
        }
        context
    }

    /// A closure's context or a context's parent, which never change.
    fn first_value(&mut self, cell: NodeId, known: Option<Value>, field: Field) -> NodeId {
        known.map(|value| self.constant(value)).or_else(|| self.virtual_value(cell, 0)).unwrap_or_else(|| {
            let anchor = self.context_anchor(cell);
            self.load(field, cell, Type::INTERNAL | Type::UNDEFINED, anchor)
        })
    }

    /// What shows `cell` to be the closure or context that the code expects.
    fn context_anchor(&self, cell: NodeId) -> Option<NodeId> {
        match self.graph[cell].op {
            _ if self.graph.constant_bits(cell).is_some() && self.graph[cell].ty.is(Type::CELL) => None,
            _ if cell == self.frame.registers[Reg::CALLEE.index()] => self.frame.callee_anchor,
            Op::Load(Field::CLOSURE_CONTEXT | Field::CONTEXT_PARENT) | Op::FrameSlot { .. } | Op::Allocate { .. } => {
                self.frame.callee_anchor
            }
            // A coroutine saves its contexts, and has placeholders for them on the way to where it resumes.
            _ => Some(self.graph[self.path.block].begin),
        }
    }

    pub(super) fn get_slot(&mut self, context: NodeId, slot: u32, is_immutable: bool) -> NodeId {
        let known = self.known_value(context).and_then(Value::as_context).map(|context| context.slots()[slot as usize]);
        if let Some(value) = known
            .filter(|value| is_immutable && self.settings.folds_constants && !value.is_hole() && !value.is_undefined())
        {
            return self.folded(value);
        }
        self.virtual_value(context, 1 + slot as usize)
            .unwrap_or_else(|| self.load(Field::context_slot(slot), context, Type::all(), self.context_anchor(context)))
    }

    pub(super) fn set_slot(&mut self, context: NodeId, slot: u32, value: Reg) -> NodeId {
        let value = self.get(value);
        if !(self.is_virtual(context) && self.set_virtual(context, Form::Context, 1 + slot as usize, value)) {
            let context = self.real(context);
            self.store(Field::context_slot(slot), context, context, value);
        }
        value
    }

    pub(super) fn new_context(&mut self, parent: Reg, size: u32, holes: u32) -> Reached<NodeId> {
        let parent = self.get(parent);
        if size > MAX_INLINE_SLOTS {
            return self.generic_without_code(&[parent]);
        }
        let slots = (0..size).map(|slot| self.constant(if slot < holes { Value::HOLE } else { Value::UNDEFINED }));
        let values = [parent].into_iter().chain(slots).collect();
        Ok(self.new_virtual(Form::Context, values))
    }

    pub(super) fn new_closure(&mut self, context: Reg, function: FunctionId) -> Reached<NodeId> {
        let (context, code) = (self.get(context), self.frame.code.child(self.vm, function.index()));
        if code.has_many_closures() {
            return Ok(self.new_virtual(Form::Closure(code), [context].into_iter().collect()));
        }
        // The runtime must count this one, since other code may rely on there being no second.
        let closure = self.generic_without_code(&[context])?;
        self.graph[closure].ty = Type::CLOSURE;
        Ok(closure)
    }

    /// The value of a cell that the code depends on.
    pub(super) fn load_cell(&mut self, cell: Gc<PropertyCell>) -> NodeId {
        if cell.is_constant() && self.settings.folds_constants {
            return self.folded(cell.value());
        }
        let node = self.constant(cell);
        self.load(Field::named(offset::CELL_VALUE, cell.id() / 8), node, Type::VALUE, None)
    }

    /// The cell must be no constant.
    pub(super) fn store_cell(&mut self, cell: Gc<PropertyCell>, value: NodeId) -> NodeId {
        let node = self.constant(cell);
        self.store(Field::named(offset::CELL_VALUE, cell.id() / 8), node, node, value);
        value
    }

    pub(super) fn get_global(&mut self, name: Key, site: GlobalSite) -> Reached<NodeId> {
        self.require_feedback(self.frame.code.globals[site.index()].executed)?;
        let Some(cell) = self.vm.global_cell(name, Attributes::empty()) else {
            return self.generic(Stub::Generic, 0, &[]);
        };
        self.assumptions.push(cell.watch());
        Ok(self.load_cell(cell))
    }

    pub(super) fn set_global(&mut self, name: Key, site: GlobalSite, value: Reg) -> Reached<NodeId> {
        self.require_feedback(self.frame.code.globals[site.index()].executed)?;
        let value = self.get(value);
        let Some(cell) = self.vm.global_cell(name, Attributes::WRITABLE) else {
            return self.generic(Stub::Generic, 0, &[value]);
        };
        // A global that hot code writes is a variable, however seldom that has happened so far.
        cell.make_variable(self.vm);
        self.assumptions.push(cell.watch());
        Ok(self.store_cell(cell, value))
    }
}
