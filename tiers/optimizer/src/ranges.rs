//! Range inference for int32s, and the checks that it makes needless.
//!
//! ```text
//! for (i = 0; i < a.length; i++) a[i]    =>    no bounds check, and `i++` cannot overflow
//! ```
//!
//! Each int32 gets an interval from those of its inputs. Guards and branches add facts of the form `x + gap <= y`, which
//! narrow an interval in the blocks that they dominate. A loop's phi is bounded on one side if it only ever moves the
//! other way; so one walk is enough.

use gearbox_bytecode::{BinaryOp, Comparison};
use gearbox_ir::{BlockId, Condition, Conversion, Field, IntFn, NodeId, Op, Overflow, Repr, Width};
use gearbox_vm::ElementKind;

use crate::loads::split_offset;
use crate::sea::Sea;

/// How many facts about one value are looked at.
const MAX_FACTS: usize = 12;

#[derive(Clone, Copy, PartialEq, Debug)]
struct Range {
    low: i64,
    high: i64,
}

impl Range {
    const INT32: Range = Range { low: i32::MIN as i64, high: i32::MAX as i64 };
    const NOT_NEGATIVE: Range = Range { low: 0, ..Range::INT32 };

    fn spanning(values: impl IntoIterator<Item = i64>) -> Range {
        let empty = Range { low: i64::MAX, high: i64::MIN };
        values.into_iter().fold(empty, |range, value| Range { low: range.low.min(value), high: range.high.max(value) })
    }

    fn fits(self) -> bool {
        self.low >= Range::INT32.low && self.high <= Range::INT32.high
    }

    fn within(self, other: Range) -> Range {
        Range { low: self.low.max(other.low), high: self.high.min(other.high) }
    }
}

/// In the blocks that `block` dominates, `value + gap <= other`, or `other + gap <= value` if it is a lower bound.
struct Fact {
    other: NodeId,
    gap: i64,
    is_lower_bound: bool,
    block: BlockId,
    previous: Option<u32>,
}

struct Ranges {
    ranges: Vec<Range>,
    latest: Vec<Option<u32>>,
    facts: Vec<Fact>,
    block: BlockId,
    zero: NodeId,
}

/// With `spares_bounds`, bounds checks in loops stay, since the loop passes read the arrays' lengths from them.
pub fn run(sea: &mut Sea, spares_bounds: bool) -> u32 {
    let (zero, count) = (sea.graph.int(0), sea.graph.nodes.len());
    let mut ranges = Ranges {
        ranges: vec![Range::INT32; count],
        latest: vec![None; count],
        facts: Vec::new(),
        block: sea.graph.order[0],
        zero,
    };
    sea.graph.relies_on_ranges = true;
    let (mut changes, mut settled) = (0, Vec::new());
    for block in sea.order() {
        ranges.block = block;
        if let Some((branch, answer)) = sea.entering_branch(block) {
            ranges.learn(sea, branch, answer);
        }
        for phi in sea.graph[block].phis.clone() {
            if sea.graph[phi].op == Op::Phi && sea.graph[phi].repr == Repr::Int32 {
                ranges.bound_phi(sea, phi);
            }
        }
        sea.walk(block, |sea, node| match sea.graph[node].op {
            Op::Guard(Condition::IN_BOUNDS, when, _) if spares_bounds && sea.dominators.loop_of(block).is_some() => {
                ranges.learn(sea, node, when)
            }
            Op::Guard(condition, when, _) if ranges.settle(sea, condition, node) == Some(when) => {
                sea.graph.replace(node, sea.graph[block].begin);
                changes += 1;
            }
            Op::Guard(_, when, _) => ranges.learn(sea, node, when),
            Op::Branch(condition) => settled.extend(ranges.settle(sea, condition, node).map(|answer| (block, answer))),
            Op::Int(operator, overflow) => changes += u32::from(ranges.arithmetic(sea, node, operator, overflow)),
            Op::Convert(Conversion::Unsigned) if ranges.here(sea, sea.graph.input(node, 0)).low >= 0 => {
                sea.graph[node].op = Op::Convert(Conversion::Float64);
                changes += 1;
            }
            _ if sea.graph[node].repr == Repr::Int32 => ranges.ranges[node.index()] = ranges.of_other(sea, node),
            _ => {}
        });
    }
    if !settled.is_empty() {
        settled.iter().for_each(|&(block, answer)| sea.graph.settle_branch(block, answer));
        sea.tidy_blocks();
    }
    changes + settled.len() as u32
}

/// A comparison with this answer as `first + gap <= second`, where the flag says to swap the two.
pub fn as_order(comparison: Comparison, answer: bool) -> Option<(i64, bool)> {
    let (gap, swaps) = match comparison {
        Comparison::Less => (1, false),
        Comparison::LessOrEqual => (0, false),
        Comparison::Greater => (1, true),
        Comparison::GreaterOrEqual => (0, true),
        _ => return None,
    };
    Some(if answer { (gap, swaps) } else { (1 - gap, !swaps) })
}

impl Ranges {
    fn anywhere(&self, sea: &Sea, value: NodeId) -> Range {
        sea.graph.constant_int(value).map_or_else(|| self.ranges[value.index()], |int| Range::spanning([int.into()]))
    }

    fn facts_about<'a>(&'a self, sea: &'a Sea, value: NodeId) -> impl Iterator<Item = &'a Fact> {
        let latest = self.latest.get(value.index()).copied().flatten();
        let chain = std::iter::successors(latest, |&index| self.facts[index as usize].previous).take(MAX_FACTS);
        chain.map(|index| &self.facts[index as usize]).filter(|fact| sea.dominators.dominates(fact.block, self.block))
    }

    fn here(&self, sea: &Sea, value: NodeId) -> Range {
        self.facts_about(sea, value).fold(self.anywhere(sea, value), |range, fact| {
            let other = self.anywhere(sea, fact.other);
            range.within(if fact.is_lower_bound {
                Range { low: other.low + fact.gap, ..range }
            } else {
                Range { high: other.high - fact.gap, ..range }
            })
        })
    }

    fn add_fact(&mut self, sea: &Sea, smaller: NodeId, gap: i64, larger: NodeId) {
        for (value, other, is_lower_bound) in [(smaller, larger, false), (larger, smaller, true)] {
            if sea.graph.constant_bits(value).is_none() {
                let previous = self.latest[value.index()].replace(self.facts.len() as u32);
                self.facts.push(Fact { other, gap, is_lower_bound, block: self.block, previous });
            }
        }
    }

    fn learn(&mut self, sea: &Sea, asker: NodeId, answer: bool) {
        let Some(Condition::Int(comparison) | Condition::Unsigned(comparison)) = sea.graph[asker].op.condition() else {
            return;
        };
        let mut operands = sea.operands(asker);
        let Some((gap, swaps)) = as_order(comparison, answer) else { return };
        operands.rotate_left(swaps.into());
        if sea.graph[asker].op.condition() == Some(Condition::Unsigned(comparison)) {
            if self.here(sea, operands[1]).low < 0 {
                return;
            }
            self.add_fact(sea, self.zero, 0, operands[0]);
        }
        self.add_fact(sea, operands[0], gap, operands[1]);
    }

    /// A value as another plus a constant, where that sum is exact.
    fn exact_offset(&self, sea: &Sea, value: NodeId) -> (NodeId, i64) {
        let (Some(base), offset) = split_offset(sea.graph, value) else { return (value, 0) };
        let Range { low, high } = self.here(sea, base);
        let is_exact = sea.graph[value].state.is_some()
            || Range { low: low + i64::from(offset), high: high + i64::from(offset) }.fits();
        if is_exact && offset != i32::MIN { (base, offset.into()) } else { (value, 0) }
    }

    /// Whether `smaller + gap <= larger` here.
    fn is_ordered(&self, sea: &Sea, smaller: NodeId, gap: i64, larger: NodeId) -> bool {
        if self.here(sea, smaller).high + gap <= self.here(sea, larger).low {
            return true;
        }
        let (limit, limit_offset) = self.exact_offset(sea, larger);
        [(smaller, 0), self.exact_offset(sea, smaller)].into_iter().any(|(base, offset)| {
            let bounds =
                self.facts_about(sea, base).filter(|fact| !fact.is_lower_bound).map(|fact| (fact.other, fact.gap));
            bounds.chain([(base, 0)]).any(|(bound, known_gap)| {
                let (bound, bound_offset) = self.exact_offset(sea, bound);
                bound == limit && offset + gap - known_gap + bound_offset <= limit_offset
            })
        })
    }

    fn settle(&self, sea: &Sea, condition: Condition, asker: NodeId) -> Option<bool> {
        let (Condition::Int(comparison) | Condition::Unsigned(comparison)) = condition else { return None };
        let operands = sea.operands(asker);
        if matches!(condition, Condition::Unsigned(_))
            && operands.iter().any(|&operand| self.here(sea, operand).low < 0)
        {
            return None;
        }
        [true, false].into_iter().find(|&answer| {
            as_order(comparison, answer).is_some_and(|(gap, swaps)| {
                self.is_ordered(sea, operands[usize::from(swaps)], gap, operands[usize::from(!swaps)])
            })
        })
    }

    fn bound_phi(&mut self, sea: &Sea, phi: NodeId) {
        let (graph, header) = (&*sea.graph, self.block);
        if !graph[header].is_loop {
            let ranges = graph.inputs(phi).iter().map(|&input| self.anywhere(sea, graph.resolve(input)));
            self.ranges[phi.index()] = Range::spanning(ranges.flat_map(|range| [range.low, range.high]));
            return;
        }
        let [first, next] = sea.operands(phi);
        let (start, (base, step)) = (self.here(sea, first), split_offset(graph, next));
        // A step of one cannot wrap around if the loop goes on only while the phi is short of some limit.
        let is_tested = || {
            let mut way_up =
                std::iter::successors(Some(graph[header].predecessors[1]), |&block| sea.dominators.parent(block));
            let branches = way_up
                .by_ref()
                .take_while(|&block| block != header)
                .take(64)
                .filter_map(|block| sea.entering_branch(block));
            branches.into_iter().any(|(branch, answer)| match graph[branch].op {
                Op::Branch(Condition::Int(comparison)) => as_order(comparison, answer).is_some_and(|(gap, swaps)| {
                    gap == 1 && sea.operands(branch)[usize::from(swaps == (step > 0))] == phi
                }),
                _ => false,
            })
        };
        if base == Some(phi) && step != i32::MIN && (graph[next].state.is_some() || (step.abs() == 1 && is_tested())) {
            self.ranges[phi.index()] = if step > 0 {
                Range { low: start.low, ..Range::INT32 }
            } else {
                Range { high: start.high, ..Range::INT32 }
            };
            if step < 0 {
                self.add_fact(sea, phi, 0, first);
            }
        }
    }

    /// Finds the node's range, and returns whether it could be simplified.
    fn arithmetic(&mut self, sea: &mut Sea, node: NodeId, operator: BinaryOp, overflow: Overflow) -> bool {
        use BinaryOp::*;
        let operands = sea.operands(node);
        let [a, b] = operands.map(|operand| self.here(sea, operand));
        let constant = sea.graph.constant_int(operands[1]);
        let shift = constant.map(|count| count & 31);
        let mask_over = |high: i64| (high.max(0) as u64 + 1).next_power_of_two() as i64 - 1;
        let exact = match (operator, shift) {
            (Add, _) => Range { low: a.low + b.low, high: a.high + b.high },
            (Sub, _) => Range { low: a.low - b.high, high: a.high - b.low },
            (Mul, _) => Range::spanning([a.low * b.low, a.low * b.high, a.high * b.low, a.high * b.high]),
            (Div, _) if b.low > 0 => Range::spanning([a.low / b.low, a.high / b.low, 0]),
            // A range is empty in code that cannot run, so these bounds may cross.
            (Mod, _) if b.low > 0 => Range { low: a.low.max(1 - b.high).min(0), high: a.high.min(b.high - 1).max(0) },
            (Mod, _) => Range::spanning([a.low, a.high, 0]),
            (And, _) => [a, b]
                .into_iter()
                .filter(|range| range.low >= 0)
                .fold(Range::INT32, |all, range| all.within(Range { low: 0, ..range })),
            (Or | Xor, _) if a.low >= 0 && b.low >= 0 => Range { low: 0, high: mask_over(a.high.max(b.high)) },
            (Shl, Some(count)) => Range { low: a.low << count, high: a.high << count },
            (Sar, Some(count)) => Range { low: a.low >> count, high: a.high >> count },
            (Sar, None) => Range::spanning([a.low, a.high, 0]),
            (Shr, _) if a.low >= 0 => Range { low: 0, high: a.high >> shift.unwrap_or(0) },
            (Shr, _) => Range { low: 0, high: i64::from(u32::MAX) >> shift.unwrap_or(0) },
            _ => Range::INT32,
        };
        self.ranges[node.index()] =
            if exact.fits() || overflow != Overflow::Wraps { exact.within(Range::INT32) } else { Range::INT32 };

        let has_no_negative_zero = (a.low >= 0 && b.low >= 0) || a.low > 0 || b.low > 0;
        let power_of_two = constant.filter(|&divisor| divisor > 0 && divisor.count_ones() == 1 && a.low >= 0);
        let (operator, overflow, constant) = match (operator, overflow, power_of_two) {
            (Mod, _, Some(divisor)) => (And, Overflow::Wraps, Some(divisor - 1)),
            (Div, Overflow::Wraps, Some(divisor)) => (Sar, overflow, Some(divisor.ilog2() as i32)),
            (And, ..) if a.low >= 0 && constant.is_some_and(|mask| mask_over(a.high) & !i64::from(mask) == 0) => {
                sea.graph.replace(node, operands[0]);
                return true;
            }
            (_, Overflow::Wraps, _) => return false,
            (Add | Sub | Shr, ..) if exact.fits() => (operator, Overflow::Wraps, None),
            (Mul, ..) if exact.fits() && (has_no_negative_zero || overflow == Overflow::LeavesUnlessZero) => {
                (Mul, Overflow::Wraps, None)
            }
            (Mul, Overflow::Leaves, _) if has_no_negative_zero => (Mul, Overflow::LeavesUnlessZero, None),
            (Mod, ..) if a.low >= 0 && b.low > 0 => (Mod, Overflow::Wraps, None),
            _ => return false,
        };
        if let Some(constant) = constant {
            sea.graph.inputs_mut(node)[1] = sea.graph.int(constant);
        }
        let data = &mut sea.graph[node];
        (data.op, data.state) = (Op::Int(operator, overflow), data.state.filter(|_| overflow != Overflow::Wraps));
        true
    }

    fn of_other(&self, sea: &Sea, node: NodeId) -> Range {
        let up_to = |high: i64| Range { low: 0, high };
        match sea.graph[node].op {
            Op::Load(field) if field.width == Width::BoxedInt32 || field == Field::CAPACITY => Range::NOT_NEGATIVE,
            Op::LoadElement(ElementKind::Uint8Array | ElementKind::Uint8ClampedArray)
            | Op::IntFn(IntFn::ClampToByte) => up_to(255),
            Op::LoadElement(ElementKind::Uint16Array) | Op::CharCode => up_to(65535),
            Op::LoadElement(ElementKind::Int8Array) => Range { low: -128, high: 127 },
            Op::LoadElement(ElementKind::Int16Array) => Range { low: -32768, high: 32767 },
            Op::IntFn(IntFn::LeadingZeros) => up_to(32),
            Op::IntFn(function @ (IntFn::Min | IntFn::Max)) => {
                let ([a, b], pick) = (
                    sea.operands(node).map(|operand| self.here(sea, operand)),
                    if function == IntFn::Min { i64::min } else { i64::max },
                );
                Range { low: pick(a.low, b.low), high: pick(a.high, b.high) }
            }
            Op::Convert(_) if sea.graph[sea.graph.input(node, 0)].repr == Repr::Bool => up_to(1),
            _ => Range::INT32,
        }
    }
}
