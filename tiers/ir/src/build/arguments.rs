//! `arguments` and rest parameters.

use gearbox_bytecode::{Comparison, Reg};
use gearbox_vm::ElementKind;
use gearbox_vm::tiering::Reason;

use super::virtuals::{Form, Values};
use super::{Builder, Reached};
use crate::{Condition, NodeId, Op, Repr, Type};

/// Calls with fewer arguments than this each get code of their own, once their number has varied.
const COMMON_COUNTS: usize = 5;

impl Builder<'_> {
    /// The arguments object or, given where it starts, the rest parameter.
    pub(super) fn collect_arguments(&mut self, rest: Option<u16>) -> Reached<NodeId> {
        if !self.callers.is_empty() {
            return Ok(self.list_arguments(rest, self.frame.arguments.clone()));
        }
        // Any further argument lies where this function's callees will have their frames.
        let room = usize::from(self.graph.frame_size - Reg::FIRST_PARAMETER.0);
        let count = self.append(Op::ArgumentCount, Repr::Int32, &[]);
        let equal = Condition::Int(Comparison::StrictEqual);
        if self.exits() == 0 && self.argument_count <= room {
            let expected = self.graph.int(self.argument_count as i32);
            self.guard(equal, true, &[count, expected], Reason::WrongValue)?;
            return Ok(self.list_own_arguments(rest, self.argument_count));
        }
        let mut arrivals = Vec::new();
        for expected in 0..COMMON_COUNTS.min(room + 1) {
            let constant = self.graph.int(expected as i32);
            let [matches, other] = self.split(equal, &[count, constant]);
            self.arm(matches, &mut arrivals, |builder| Ok(builder.list_own_arguments(rest, expected)));
            self.resume(other.expect("the count is not known"));
        }
        self.arm(Some(self.path.clone()), &mut arrivals, |builder| builder.generic_without_code(&[]));
        self.join(arrivals)
    }

    fn list_own_arguments(&mut self, rest: Option<u16>, count: usize) -> NodeId {
        let argument = |index: u16| {
            let node = self.append(
                Op::FrameSlot { reg: Reg(Reg::FIRST_PARAMETER.0 + index), may_be_number: true },
                Repr::Tagged,
                &[],
            );
            self.graph[node].ty = Type::VALUE;
            node
        };
        let arguments = (0..count as u16).map(argument).collect();
        self.list_arguments(rest, arguments)
    }

    fn list_arguments(&mut self, rest: Option<u16>, arguments: Values) -> NodeId {
        match rest {
            Some(start) => {
                self.new_virtual(Form::Array(ElementKind::Any), arguments.into_iter().skip(start.into()).collect())
            }
            None => {
                let values = [self.get(Reg::CALLEE)].into_iter().chain(arguments).collect();
                self.new_virtual(Form::Arguments(self.frame.code), values)
            }
        }
    }
}
