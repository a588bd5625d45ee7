//! A graph as text.

use std::fmt;

use gearbox_vm::inspection::{ListedBlock, ListedNode};

use crate::{Callee, Condition, Graph, NodeId, Op, Repr};

impl Graph {
    fn name(&self, node: NodeId) -> String {
        let node = self.resolve(node);
        match self.constant_value(node) {
            Some(value) if value.is_cell() => format!("#{}", value.bits() as u32),
            Some(value) => format!("{value:?}"),
            None => format!("{node:?}"),
        }
    }

    /// A node on one line, such as `v7: Int32 = Int(Add, Leaves) v5, 1 ?@4`. The last part is where its exit resumes.
    /// A cell is `#` and its id, which an inspector replaces by its name.
    pub fn describe(&self, node: NodeId) -> String {
        let data = &self[node];
        let output = if data.repr == Repr::None { format!("{node:?}") } else { format!("{node:?}: {:?}", data.repr) };
        let op = match data.op {
            Op::Load(field) => format!("Load(+{})", field.offset),
            Op::Store(field) => format!("Store(+{})", field.offset),
            Op::Allocate { bytes, .. } => format!("Allocate({bytes})"),
            Op::FrameSlot { reg, .. } => format!("FrameSlot({reg})"),
            Op::Call { callee: Callee::Code(code), .. } => format!("Call(#{code})"),
            Op::Call { .. } => "Call".to_owned(),
            Op::Generic { stub, .. } => format!("Generic({stub:?})"),
            op => format!("{op:?}"),
        };
        let op = match data.op.condition() {
            Some(Condition::HasShape(set)) => {
                let shapes: Vec<_> = self.shape_sets[set.index as usize].iter().map(|id| format!("#{id}")).collect();
                op.replace(&format!("{set:?}"), &shapes.join(" | "))
            }
            _ => op,
        };
        let inputs: Vec<_> = self.inputs(node).iter().map(|&input| self.name(input)).collect();
        let exit = data.state.map(|state| format!(" ?{}", self[state].pc)).unwrap_or_default();
        format!("{output} = {op} {}", inputs.join(", ")).trim_end().to_owned() + &exit
    }

    /// The scheduled nodes, for inspectors.
    pub(crate) fn listed(&self) -> Vec<ListedBlock> {
        let listed = |&node: &NodeId| {
            let inputs = self.inputs(node).iter().map(|&input| self.resolve(input).index() as u32).collect();
            ListedNode { id: node.index() as u32, text: self.describe(node), inputs, position: self[node].origin }
                .into()
        };
        let blocks = self.order.iter().map(|&id| (id, &self[id])).map(|(id, block)| ListedBlock {
            id: id.index() as u32,
            is_loop: block.is_loop,
            is_cold: block.is_cold,
            successors: block.successors.iter().map(|next| next.index() as u32).collect(),
            nodes: block.phis.iter().chain(&block.nodes).filter(|&&n| self[n].op != Op::Alias).map(listed).collect(),
        });
        blocks.collect()
    }
}

impl fmt::Display for Graph {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for &id in &self.order {
            let block = &self[id];
            let notes = [(block.is_loop, " loop"), (block.is_cold, " cold")]
                .map(|(applies, note)| if applies { note } else { "" });
            writeln!(f, "{id:?}{}: from {:?} to {:?}", notes.concat(), block.predecessors, block.successors)?;
            let nodes = block.phis.iter().chain(&block.nodes).filter(|&&node| self[node].op != Op::Alias);
            nodes.into_iter().try_for_each(|&node| writeln!(f, "    {}", self.describe(node)))?;
        }
        Ok(())
    }
}
