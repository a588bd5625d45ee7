//! A graph as text.

use std::fmt;

use crate::{Graph, NodeId, Op, Repr};

impl Graph {
    fn name(&self, node: NodeId) -> String {
        let node = self.resolve(node);
        match self.constant_value(node) {
            Some(value) if value.is_cell() => {
                format!("<{:?}>", self[node].ty.iter_names().next().map_or("", |(name, _)| name)).replace('"', "")
            }
            Some(value) => format!("{value:?}"),
            None => format!("{node:?}"),
        }
    }

    /// A node on one line, such as `v7: Int32 = Int(Add, Leaves) v5, 1 ?@4`. The last part is where its exit resumes.
    pub fn describe(&self, node: NodeId) -> String {
        let data = &self[node];
        let output = if data.repr == Repr::None { format!("{node:?}") } else { format!("{node:?}: {:?}", data.repr) };
        let op = match data.op {
            Op::Load(field) => format!("Load(+{})", field.offset),
            Op::Store(field) => format!("Store(+{})", field.offset),
            Op::Allocate { bytes, .. } => format!("Allocate({bytes})"),
            Op::FrameSlot { reg, .. } => format!("FrameSlot({reg})"),
            Op::Call { .. } => "Call".to_owned(),
            Op::Generic { stub, .. } => format!("Generic({stub:?})"),
            op => format!("{op:?}"),
        };
        let inputs: Vec<_> = self.inputs(node).iter().map(|&input| self.name(input)).collect();
        let exit = data.state.map(|state| format!(" ?{}", self[state].pc)).unwrap_or_default();
        format!("{output} = {op} {}", inputs.join(", ")).trim_end().to_owned() + &exit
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
