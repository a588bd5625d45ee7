//! The passes that rewrite loops.
//!
//! Most of them leave the loop as it is, and write better code [in front of it](front) that does some or all of its
//! iterations. The loop then goes on from wherever that code got to. So it is at once the remainder, the fallback for when a
//! test fails, and the source of every value that is used afterwards.

mod accesses;
mod affine;
mod analysis;
mod copy;
mod front;
mod proof;

pub mod fission;
pub mod fusion;
pub mod induction;
pub mod interchange;
pub mod licm;
pub mod peel;
pub mod promote;
pub mod reversal;
pub mod splitting;
pub mod strength_reduction;
pub mod unroll;
pub mod unswitch;
pub mod vectorize;
pub mod versioning;

use gearbox_ir::{BlockId, NodeId, Pass, Runner};
use gearbox_vm::tiering::LoopRemark;

use self::analysis::Loop;
pub use self::analysis::straight_run;
use crate::sea::Sea;

/// Copies may add this many nodes to a graph, and no loop pass starts after that.
const MAX_GROWTH: usize = 6000;

/// Why a loop is left as it is.
#[derive(Clone, Copy)]
pub enum Refusal {
    /// The pass has nothing to look for in it.
    Unsuited,
    /// Each `{}` in the text stands for the line of one of the nodes.
    Because(&'static str, [Option<NodeId>; 2]),
}

impl Refusal {
    const fn since(text: &'static str) -> Refusal {
        Refusal::Because(text, [None; 2])
    }

    const fn at(text: &'static str, node: NodeId) -> Refusal {
        Refusal::Because(text, [Some(node), None])
    }
}

type Checked<T = ()> = Result<T, Refusal>;

/// Rewrites one loop and says what it did. The flag says to do so wherever it is legal, even where it does not pay.
pub type Rewrite = fn(&mut Sea, &Loop, bool) -> Checked<&'static str>;

fn require(holds: bool, refusal: Refusal) -> Checked {
    if holds { Ok(()) } else { Err(refusal) }
}

/// What the loop passes tell each other.
#[derive(Default)]
pub struct Ledger {
    /// The loops, for as long as no pass has changed anything.
    loops: Option<Vec<Loop>>,
    /// The headers of the loops that are left only a few iterations, or none unless a test fails.
    finished: Vec<BlockId>,
    /// Blocks that are still to be put in the order, each list before a header.
    new_blocks: Vec<(BlockId, Vec<BlockId>)>,
    /// The header phis that always hold what a variable in memory does, each with one of the stores to it.
    promoted: Vec<(NodeId, NodeId)>,
    /// The phis that strength reduction has made.
    reduced: Vec<NodeId>,
    node_limit: Option<usize>,
}

impl Ledger {
    /// Must follow any other pass that has changed the graph.
    pub fn forget_loops(&mut self) {
        self.loops = None;
    }
}

/// Offers each loop to a pass, inner ones first. One that holds a loop which has been rewritten waits for another call.
pub fn run(sea: &mut Sea, runner: &mut Runner, pass: Pass, rewrite: Rewrite) -> u32 {
    let is_forced = runner.is_forced(pass);
    runner.run_pass(pass, sea, |sea| {
        let limit = *sea.ledger.node_limit.get_or_insert(sea.graph.nodes.len() + MAX_GROWTH);
        let loops = sea.ledger.loops.take().unwrap_or_else(|| analysis::find_loops(sea));
        let mut rewritten: Vec<&Loop> = Vec::new();
        for candidate in loops.iter().flat_map(Loop::inside_out) {
            let is_touched = rewritten.iter().any(|&other| candidate.overlaps(other));
            let is_spent = sea.ledger.finished.contains(&candidate.header) || sea.graph[candidate.header].is_cold;
            if is_touched || is_spent || sea.graph.nodes.len() > limit {
                continue;
            }
            let outcome = rewrite(sea, candidate, is_forced);
            rewritten.extend(outcome.is_ok().then_some(candidate));
            remark(sea, pass, candidate.header, outcome);
        }
        let count = rewritten.len() as u32;
        if count == 0 {
            sea.ledger.loops = Some(loops);
        } else {
            place_new_blocks(sea);
        }
        count
    })
}

fn remark(sea: &mut Sea, pass: Pass, header: BlockId, outcome: Checked<&'static str>) {
    let (text, culprits) = match outcome {
        Ok(text) => (text, [None; 2]),
        Err(Refusal::Because(text, culprits)) => (text, culprits),
        Err(Refusal::Unsuited) => return,
    };
    let graph = &mut *sea.graph;
    let (position, culprits) =
        (graph[graph[header].begin].origin, culprits.map(|node| node.map_or(0, |node| graph[node].origin)));
    let remark = LoopRemark { pass: pass.name, position, is_applied: outcome.is_ok(), text, culprits };
    // A loop may have several copies, and be offered more than once. Any success is what counts.
    let is_same = |other: &LoopRemark| other.pass == remark.pass && other.position == position;
    match graph.remarks.iter_mut().find(|other| is_same(other)) {
        Some(earlier) if !earlier.is_applied => *earlier = remark,
        Some(_) => {}
        None => graph.remarks.push(remark),
    }
}

fn place_new_blocks(sea: &mut Sea) {
    for (header, blocks) in std::mem::take(&mut sea.ledger.new_blocks) {
        let index = sea.graph.order.iter().position(|&block| block == header).expect("the loop is still there");
        sea.graph.order.splice(index..index, blocks);
    }
    sea.tidy_blocks();
}
