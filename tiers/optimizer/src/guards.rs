//! Drops the guards, tests and branches whose answer follows from one that dominates them.
//!
//! ```text
//! guard p has shape A; while (...) { guard p has shape A or B; ... }    =>    guard p has shape A; while (...) { ... }
//! ```

use gearbox_ir::{BlockId, Condition, Graph, NodeId, Op, Type};

use crate::memory::Memory;
use crate::sea::Sea;

/// How many facts about one value are looked at.
const MAX_FACTS: usize = 16;

struct Fact {
    condition: Condition,
    answer: bool,
    second: NodeId,
    /// Where it holds from.
    anchor: NodeId,
    block: BlockId,
    /// The version of what the condition reads.
    version: Option<NodeId>,
    /// The one before it about the same first input.
    previous: Option<u32>,
}

struct Facts {
    latest: Vec<Option<u32>>,
    all: Vec<Fact>,
    memory: Memory,
}

pub fn run(sea: &mut Sea) -> u32 {
    let mut facts = Facts { latest: vec![None; sea.graph.nodes.len()], all: Vec::new(), memory: Memory::new(sea) };
    let (mut changes, mut settled) = (0, Vec::new());
    for block in sea.order() {
        facts.memory.enter(sea, block);
        if let Some((branch, answer)) = sea.entering_branch(block) {
            facts.learn(sea, branch, answer, sea.graph[block].begin, block);
        }
        sea.walk(block, |sea, node| {
            let op = sea.graph[node].op;
            facts.memory.write(op.writes(), node);
            let Some(condition) = op.condition() else { return };
            match (op, facts.settle(sea, condition, node, block)) {
                (Op::Guard(_, when, _), Some((answer, anchor))) if answer == when => sea.graph.replace(node, anchor),
                (Op::Guard(_, when, _), _) => return facts.learn(sea, node, when, node, block),
                (Op::Test(_, when), Some((answer, _))) => {
                    let constant = sea.graph.boolean(answer == when);
                    sea.graph.replace(node, constant);
                }
                (_, Some((answer, _))) => settled.push((block, answer)),
                (_, None) => return,
            }
            changes += 1;
        });
        facts.memory.leave(block);
    }
    if !settled.is_empty() {
        settled.into_iter().for_each(|(block, answer)| sea.graph.settle_branch(block, answer));
        sea.tidy_blocks();
    }
    changes
}

impl Facts {
    fn version(&self, condition: Condition) -> Option<NodeId> {
        Op::Branch(condition).read_class().map(|class| self.memory.now[class])
    }

    fn learn(&mut self, sea: &Sea, asker: NodeId, answer: bool, anchor: NodeId, block: BlockId) {
        let (condition, [first, second]) = (sea.graph[asker].op.condition().expect("it asks one"), sea.operands(asker));
        // An object may come to have a shape or a kind without any write to the class that the condition reads.
        let may_lapse = !answer && matches!(condition, Condition::HasShape(_) | Condition::HasElements(_));
        if let Some(latest) = self.latest.get(first.index()).copied().filter(|_| !may_lapse) {
            self.all.push(Fact {
                condition,
                answer,
                second,
                anchor,
                block,
                version: self.version(condition),
                previous: latest,
            });
            self.latest[first.index()] = Some(self.all.len() as u32 - 1);
        }
    }

    /// The answer and its anchor, if that is known. Failing that, tells the node if its input is known to be a cell.
    fn settle(&self, sea: &mut Sea, condition: Condition, node: NodeId, block: BlockId) -> Option<(bool, NodeId)> {
        let [first, second] = sea.operands(node);
        let chain = std::iter::successors(*self.latest.get(first.index())?, |&index| self.all[index as usize].previous);
        for fact in chain
            .take(MAX_FACTS)
            .map(|index| &self.all[index as usize])
            .filter(|fact| sea.dominators.dominates(fact.block, block))
        {
            let is_current = fact.version == self.version(fact.condition) && fact.second == second;
            let direct = is_current.then(|| implication(sea.graph, fact, condition)).flatten();
            if let Some(answer) = direct.or_else(|| condition.answer_for(fact.ty() & sea.graph[first].ty)) {
                return Some((answer, fact.anchor));
            }
            if fact.ty().is(Type::CELL) && matches!(condition, Condition::HasShape(_) | Condition::HasElements(_)) {
                sea.graph[node].anchor.get_or_insert(fact.anchor);
            }
        }
        None
    }
}

impl Fact {
    /// What the first input must be.
    fn ty(&self) -> Type {
        match self.condition {
            Condition::HasShape(_) => Type::CELL,
            Condition::HasElements(kinds) => Type::with_elements(kinds),
            other => {
                other.accepted_type().map_or(Type::all(), |accepted| if self.answer { accepted } else { !accepted })
            }
        }
    }
}

fn implication(graph: &Graph, fact: &Fact, condition: Condition) -> Option<bool> {
    let (all, any) = match (fact.condition, condition) {
        (Condition::HasShape(known), Condition::HasShape(wanted)) => {
            let [known, wanted] = [known, wanted].map(|set| &graph.shape_sets[set.index as usize]);
            (known.iter().all(|shape| wanted.contains(shape)), known.iter().any(|shape| wanted.contains(shape)))
        }
        (Condition::HasElements(known), Condition::HasElements(wanted)) => (known & !wanted == 0, known & wanted != 0),
        (known, wanted) => return (known == wanted).then_some(fact.answer),
    };
    (all || !any).then_some(all)
}
