//! Where each value is used.
//!
//! Nodes are numbered in the order of their blocks. A value counts as live from its own number to that of its last use,
//! or to the end of any loop that uses it without defining it. That is more than needed, but takes one backward walk.

use crate::{BlockId, Graph, NodeId, Wanted};

#[derive(Clone, Copy, Default)]
struct Range {
    start: u32,
    end: u32,
    /// The first of its uses in a register that has not been passed, as an index into `uses`. Zero for none.
    next_use: u32,
}

/// The positions of a block, and of the loop that it heads.
#[derive(Clone, Default)]
pub struct Span {
    pub start: u32,
    /// The position of the terminator.
    pub end: u32,
    /// Whether the loop makes a call outside its cold blocks.
    pub loop_has_call: bool,
    /// The values from before the loop that it needs in registers, some of them twice.
    pub loop_inputs: Vec<NodeId>,
}

pub struct Liveness {
    ranges: Vec<Range>,
    /// A position, and the index of the same value's next use.
    uses: Vec<(u32, u32)>,
    spans: Vec<Span>,
    /// For a value that a loop's back edge carries: the phi.
    pub loop_phis: Vec<Option<NodeId>>,
}

/// The loops around the walk's position, outermost first: header, start and end.
type OpenLoops = Vec<(BlockId, u32, u32)>;

impl Liveness {
    pub fn new(graph: &Graph) -> Liveness {
        let mut live = Liveness {
            ranges: vec![Range::default(); graph.nodes.len()],
            uses: Vec::with_capacity(graph.nodes.len()),
            spans: vec![Span::default(); graph.blocks.len()],
            loop_phis: vec![None; graph.nodes.len()],
        };
        live.uses.push((0, 0));
        let mut position = 1;
        for &block in &graph.order {
            let end = position + graph[block].nodes.len() as u32;
            graph[block].phis.iter().for_each(|phi| live.ranges[phi.index()].start = position);
            (position + 1..).zip(&graph[block].nodes).for_each(|(at, node)| live.ranges[node.index()].start = at);
            (live.spans[block.index()].start, live.spans[block.index()].end) = (position, end);
            position = end + 1;
        }
        let mut loops = OpenLoops::new();
        graph.order.iter().rev().for_each(|&block| live.walk_block(graph, block, &mut loops));
        live
    }

    fn walk_block(&mut self, graph: &Graph, block: BlockId, loops: &mut OpenLoops) {
        let (end, is_hot) = (self.spans[block.index()].end, !graph[block].is_cold);
        if let [next] = graph[block].successors[..] {
            let index = graph[next].predecessors.iter().position(|&other| other == block).expect("there is an edge");
            let is_back_edge = graph[next].is_loop && index == 1;
            loops.extend(is_back_edge.then_some((next, self.spans[next.index()].start, end)));
            for &phi in &graph[next].phis {
                let input = graph.inputs(phi)[index];
                self.extend(input, end, loops);
                self.loop_phis[input.index()] = is_back_edge.then_some(phi).or(self.loop_phis[input.index()]);
            }
        }
        let mut last_state = None;
        for (position, &node) in (0..=end).rev().zip(graph[block].nodes.iter().rev()) {
            for (index, &input) in graph.inputs(node).iter().enumerate() {
                let wanted = graph.wanted(node, index);
                if wanted != Wanted::Immediate {
                    self.extend(input, position, loops);
                }
                if wanted == Wanted::Register && is_hot {
                    self.add_register_use(input, position, loops);
                }
            }
            if let Some(state) = graph[node].state.filter(|&state| last_state.replace(state) != Some(state)) {
                graph.for_each_state_value(state, &mut |value| self.extend(value, position, loops));
            }
            if graph[node].op.is_call() && is_hot {
                loops.iter().for_each(|(header, ..)| self.spans[header.index()].loop_has_call = true);
            }
        }
        loops.retain(|&(header, ..)| header != block);
    }

    #[inline]
    fn extend(&mut self, value: NodeId, position: u32, loops: &OpenLoops) {
        let range = &mut self.ranges[value.index()];
        let outermost = loops.iter().find(|&&(_, start, _)| start > range.start);
        range.end = range.end.max(outermost.map_or(position, |&(.., end)| end));
    }

    fn add_register_use(&mut self, value: NodeId, position: u32, loops: &OpenLoops) {
        let range = &mut self.ranges[value.index()];
        self.uses.push((position, std::mem::replace(&mut range.next_use, self.uses.len() as u32)));
        if let Some(&(header, ..)) = loops.last().filter(|&&(_, start, _)| start > range.start) {
            self.spans[header.index()].loop_inputs.push(value);
        }
    }

    pub fn span(&self, block: BlockId) -> &Span {
        &self.spans[block.index()]
    }

    #[inline]
    pub fn start(&self, value: NodeId) -> u32 {
        self.ranges[value.index()].start
    }

    /// Zero if nothing uses the value.
    #[inline]
    pub fn end(&self, value: NodeId) -> u32 {
        self.ranges[value.index()].end
    }

    /// Where hot code next needs the value in a register. Positions must be asked about in rising order.
    pub fn next_use(&mut self, value: NodeId, position: u32) -> Option<u32> {
        let next = &mut self.ranges[value.index()].next_use;
        while *next != 0 && self.uses[*next as usize].0 < position {
            *next = self.uses[*next as usize].1;
        }
        (*next != 0).then(|| self.uses[*next as usize].0)
    }
}
