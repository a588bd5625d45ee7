//! Sends each instruction to the code that builds it.

use gearbox_bytecode::{Instruction, Pc, Predicate, Reg, RegList, Rhs};
use gearbox_vm::Value;
use gearbox_vm::cache::{Access, Seen};
use gearbox_vm::tiering::Reason;
use gearbox_x64::Helper;

use super::calls::Invocation;
use super::virtuals::{Form, Values};
use super::{Builder, Reached};
use crate::{Condition, NodeId, Op, Repr, Type};

impl Builder<'_> {
    pub(super) fn instruction(&mut self, instruction: Instruction) -> Reached<()> {
        use Instruction::*;
        let code = self.frame.code;
        let result = match instruction {
            Nop {} => return Ok(()),
            Move { src, .. } => self.get(src),
            LoadInt { value, .. } => self.graph.int(value),
            LoadOddball { value, .. } => self.constant(value),
            LoadConstant { constant, .. } => self.constant(code.constants[constant.index()]),
            LoadNewTarget { .. } if self.callers.is_empty() => self.append(Op::NewTarget, Repr::Tagged, &[]),
            LoadNewTarget { .. } => self.frame.new_target.unwrap_or_else(|| self.undefined()),
            ToThis { src, .. } => self.sloppy_this(src)?,
            CheckInitialized { value, .. } => return self.check_initialized(value),

            OuterContext { .. } => self.outer_context(0),
            NewContext { parent, size, holes, .. } => self.new_context(parent, size, holes)?,
            GetSlot { context, slot, .. } => {
                let context = self.get(context);
                self.get_slot(context, slot, false)
            }
            GetOuter { immutable, depth, slot, .. } => {
                let context = self.outer_context(depth);
                self.get_slot(context, slot, immutable)
            }
            SetSlot { context, value, slot } => {
                let context = self.get(context);
                self.set_slot(context, slot, value)
            }
            SetOuter { value, depth, slot } => {
                let context = self.outer_context(depth);
                self.set_slot(context, slot, value)
            }
            NewClosure { context, function, .. } => self.new_closure(context, function)?,
            GetGlobal { name, site, .. } => self.get_global(code.key(name), site)?,
            SetGlobal { value, name, site, .. } => self.set_global(code.key(name), site, value)?,

            GetProperty { object, name, site, .. } => self.named(object, code.key(name), None, Access::Load, site)?,
            SetProperty { object, value, name, site, .. } => {
                self.named(object, code.key(name), Some(value), Access::Store, site)?
            }
            DefineProperty { object, value, name, site } => {
                self.named(object, code.key(name), Some(value), Access::Define, site)?
            }
            GetElement { object, key, site, .. } => self.keyed(object, key, None, Access::Load, site)?,
            SetElement { object, key, value, site, .. } => self.keyed(object, key, Some(value), Access::Store, site)?,
            DefineElement { object, key, value, site } => self.keyed(object, key, Some(value), Access::Define, site)?,
            NewObject { values, site, .. } => {
                let (shape, values) = (code.literal_shape(self.vm, site), self.list(values));
                self.new_object(shape, values)
            }
            NewArray { values, site, .. } => {
                let values = self.list(values);
                self.new_array(code.arrays[site.index()].kind(), values)?
            }
            CreateArguments { .. } => self.collect_arguments(None)?,
            CreateRest { start, .. } => self.collect_arguments(Some(start))?,

            ToString { src, .. } => self.string_of(src)?,
            Not { src, .. } => {
                let value = self.get(src);
                self.test(Condition::Truthy, false, &[value])
            }
            TypeOf { src, .. } => self.type_name(src),
            Test { value, predicate, when, .. } => {
                let (condition, value) = self.predicate(predicate, value);
                self.test(condition, when, &[value])
            }
            Compare { lhs, rhs, comparison, when, .. } => self.compare(comparison, when, lhs, Rhs::Reg(rhs))?,
            InstanceOf { value, constructor, site, .. } => self.instance_of(value, constructor, site)?,

            Call { callee, args, site, .. } => {
                let call = Invocation::new(self.get(callee), self.undefined(), self.list(args));
                self.call_at(site, call)?
            }
            CallMethod { callee, this, args, site, .. } => {
                let call = Invocation::new(self.get(callee), self.get(this), self.list(args));
                self.call_at(site, call)?
            }
            NewThis { callee, new_target, site, .. } => self.new_this(callee, new_target, site)?,
            Construct { callee, new_target, args, site, .. } => {
                let mut arguments = self.list(args);
                let call = Invocation::new(self.get(callee), arguments.remove(0), arguments);
                let new_target = Some(self.get(new_target));
                self.call_at(site, Invocation { new_target, ..call })?
            }
            ConstructResult { result, this, .. } => {
                let (result, this) = (self.get(result), self.get(this));
                match self.type_of(this) {
                    // A constructor that makes its own object has returned one.
                    Type::HOLE => result,
                    _ => {
                        self.either((Condition::Is(Predicate::Object), &[result], false), |_| Ok(result), |_| Ok(this))?
                    }
                }
            }
            Runtime { function, args, .. } => {
                let arguments = self.list(args);
                self.runtime(function, arguments)?
            }

            Jump { target } => return Err(self.jump(target)),
            JumpIfTruthy { when, value, target } => {
                let value = self.get(value);
                return self.jump_if(Condition::Truthy, when, &[value], target);
            }
            JumpIfTest { when, value, predicate, target } => {
                let (condition, value) = self.predicate(predicate, value);
                return self.jump_if(condition, when, &[value], target);
            }
            JumpIfCompare { when, lhs, rhs, comparison, target } => {
                let is_taken = self.compare(comparison, when, lhs, Rhs::Reg(rhs))?;
                return self.jump_if(Condition::Truthy, true, &[is_taken], target);
            }
            JumpIfCompareInt { when, lhs, comparison, rhs, target } => {
                let is_taken = self.compare(comparison, when, lhs, Rhs::Int(rhs))?;
                return self.jump_if(Condition::Truthy, true, &[is_taken], target);
            }
            Switch { value, table } => {
                let value = self.get(value);
                return self.switch(value, &self.frame.bytecode.switch_tables[table.index()]);
            }
            Loop { target } => return Err(self.close_loop(target)),
            Return { value } => {
                let value = self.get(value);
                return Err(self.return_value(value));
            }
            Throw { value, .. } => {
                let value = self.get(value);
                return Err(self.throw(value));
            }
            Catch { .. } => self.generic_without_code(&[])?,

            _ => match instruction.as_binary() {
                Some(binary) => self.binary(binary)?,
                None => self.unary(instruction.as_unary().expect("every other instruction is listed"))?,
            },
        };
        instruction.output().into_iter().for_each(|dst| self.set(dst, result));
        Ok(())
    }

    fn list(&mut self, list: RegList) -> Values {
        self.frame.bytecode.list(list).iter().map(|&reg| self.get(reg)).collect()
    }

    /// An operand of arithmetic that writes `dst`.
    pub(super) fn operand(&mut self, reg: Reg, dst: Reg) -> NodeId {
        let node = self.get(reg);
        self.graph[node].is_temporary |=
            reg == dst || !self.frame.flow.live_before(Pc(self.frame.pc.0 + 1)).contains(reg);
        node
    }

    /// The condition for a predicate on a register, and its input.
    fn predicate(&mut self, predicate: Predicate, value: Reg) -> (Condition, NodeId) {
        let value = self.get(value);
        if predicate != Predicate::PlainArray {
            return (Condition::Is(predicate), value);
        }
        let is_trusted = self.assume(self.vm.watch_array_iteration());
        match self.as_virtual(value) {
            None if is_trusted => (self.has_shape(&[self.vm.array_shape()]), value),
            object => (
                Condition::Truthy,
                self.graph.boolean(is_trusted && object.is_some_and(|object| matches!(object.form, Form::Array(_)))),
            ),
        }
    }

    fn sloppy_this(&mut self, src: Reg) -> Reached<NodeId> {
        let this = self.get(src);
        if !self.seen().contains(Seen::WIDE_RESULT)
            && self.type_of(this).intersects(Type::OBJECT)
            && self.may_speculate()
        {
            return self.require(this, Predicate::Object).map(|_| this);
        }
        let global = self.constant(self.vm.global());
        let wrapped = |builder: &mut Self| builder.generic_without_code(&[this]);
        let replaced = |builder: &mut Self| {
            builder.either((Condition::Is(Predicate::Nullish), &[this], true), |_| Ok(global), wrapped)
        };
        self.either((Condition::Is(Predicate::Object), &[this], false), |_| Ok(this), replaced)
    }

    fn check_initialized(&mut self, value: Reg) -> Reached<()> {
        let (value, is_hole) = (self.get(value), Condition::Is(Predicate::Hole));
        if self.exits() < 2 {
            return self.guard(is_hole, false, &[value], Reason::Hole).map(drop);
        }
        self.either((is_hole, &[value], false), |builder| Err(builder.throw(value)), |_| Ok(value)).map(drop)
    }

    fn type_name(&mut self, src: Reg) -> NodeId {
        let (value, names) = (self.get(src), self.vm.names);
        let ty = self.type_of(value);
        let known = [
            (Type::NUMBER, names.number),
            (Type::STRING, names.string),
            (Type::BOOLEAN, names.boolean),
            (Type::UNDEFINED, names.undefined),
            (Type::CALLABLE, names.function),
            (Type::ARRAY | Type::OTHER_OBJECT | Type::NULL, names.object),
        ];
        if let Some((_, name)) = known.into_iter().find(|&(all, _)| ty.is(all)) {
            let name: Value = name.to_value(self.vm);
            return self.constant(name);
        }
        let value = self.boxed(value);
        self.compute_with(Op::Helper(Helper::TypeOf), (Repr::Tagged, Type::STRING), &[value], None)
    }
}
