//! A pass for both optimizers, which doubles a number by adding it to itself.
//!
//! ```text
//! x * 2.0    =>    x + x
//! ```

use gearbox::extend::bytecode::BinaryOp;
use gearbox::extend::ir::{NodeId, Op};
use gearbox::extend::{AddedPass, Extensions, Graph, Pass, Stage};

const DOUBLING: AddedPass = AddedPass {
    pass: Pass::new("doubling", "add a double to itself instead of multiplying it by two"),
    stage: Stage::Late,
    run,
};

fn run(graph: &mut Graph) -> u32 {
    let nodes: Vec<NodeId> = graph.order.iter().flat_map(|&block| graph[block].nodes.iter().copied()).collect();
    nodes.into_iter().filter_map(|node| rewrite(graph, node)).count() as u32
}

fn rewrite(graph: &mut Graph, node: NodeId) -> Option<()> {
    (graph[node].op == Op::Float(BinaryOp::Mul)).then_some(())?;
    let two = (0..2).find(|&side| graph.constant_bits(graph.input(node, side)) == Some(2f64.to_bits()))?;
    let other = graph.input(node, 1 - two);
    graph[node].op = Op::Float(BinaryOp::Add);
    graph.set_inputs(node, &[other, other]);
    Some(())
}

fn main() -> std::process::ExitCode {
    Extensions::default().pass("midtier", DOUBLING).pass("optimizer", DOUBLING).main()
}
