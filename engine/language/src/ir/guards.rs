//! Finds the stretches of a program that only matter when some condition holds, so that a backend
//! can skip them where it does not. Skipping changes no output.

use std::hash::Hash;
use std::ops::Range;

use super::simplify::WHOLE_WORD;
use super::{Binary, Node, Op, Program};

/// Shorter stretches cost less than the branch around them.
const SHORTEST_GUARDED: usize = 12;

/// A condition, and the value that it must have.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Guard {
    /// An earlier node, which is 0 or 1.
    pub condition: Node,
    /// Whether it must be 1.
    pub holds: bool,
}

/// Consecutive operations. Where the guard fails they may be skipped, and their nodes left holding
/// any words at all.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Block {
    /// Their indices.
    pub ops: Range<usize>,
    /// None if they must always run.
    pub guard: Option<Guard>,
}

impl<I> Program<I> {
    /// All of the operations, in order. Inputs and constants are never skipped, even within a
    /// guarded block.
    pub fn blocks(&self) -> Vec<Block> {
        let guards = self.guards(false);
        let mut blocks: Vec<Block> = Vec::new();
        let mut start = 0;
        while start < self.ops.len() {
            let longest = |&guard: &Guard| {
                let is_under = |nth: &usize| {
                    self.ops[*nth].operands().is_empty() || guards[*nth].contains(&guard)
                };
                (start..self.ops.len()).take_while(is_under).count()
            };
            let earlier = guards[start].iter().filter(|guard| guard.condition.0 < start);
            let best = earlier.map(|guard| (longest(guard), *guard)).max_by_key(|found| found.0);
            let block = match best.filter(|&(length, _)| length >= SHORTEST_GUARDED) {
                Some((length, guard)) => Block { ops: start..start + length, guard: Some(guard) },
                None => Block { ops: start..start + 1, guard: None },
            };
            start = block.ops.end;
            match blocks.last_mut() {
                Some(last) if last.guard.or(block.guard).is_none() => last.ops.end = start,
                _ => blocks.push(block),
            }
        }
        blocks
    }

    /// For each node, the guards that hold wherever its value matters. Those that they imply are
    /// left out of blocks, since a weaker guard skips less often.
    fn guards(&self, with_implied: bool) -> Vec<Vec<Guard>> {
        let mut guards: Vec<Option<Vec<Guard>>> = vec![None; self.ops.len()];
        self.outputs.iter().for_each(|output| guards[output.0] = Some(Vec::new()));
        for (nth, op) in self.ops.iter().enumerate().rev() {
            let own = guards[nth].clone().unwrap_or_default();
            let under = |condition, holds| Some(Guard { condition, holds });
            let uses = match *op {
                Op::Select(condition, a, b) => {
                    vec![
                        (condition, None),
                        (a, under(condition, true)),
                        (b, under(condition, false)),
                    ]
                }
                Op::Binary(Binary::And, a, b) if self.is_condition(a) && a < b => {
                    vec![(a, None), (b, under(a, true))]
                }
                Op::Binary(Binary::And, a, b) if with_implied && self.is_condition(b) && b < a => {
                    vec![(b, None), (a, under(b, true))]
                }
                _ => op.operands().into_iter().map(|operand| (operand, None)).collect(),
            };
            for (operand, guard) in uses {
                let (mut here, mut pending) = (own.clone(), Vec::from_iter(guard));
                while let Some(guard) = pending.pop() {
                    if !here.contains(&guard) {
                        here.push(guard);
                        pending.extend(self.conjuncts(guard).filter(|_| with_implied));
                    }
                }
                guards[operand.0].get_or_insert(here.clone()).retain(|guard| here.contains(guard));
            }
        }
        guards.into_iter().map(Option::unwrap_or_default).collect()
    }

    /// The two conditions that must hold, if a guard is that both do.
    fn conjuncts(&self, Guard { condition, holds }: Guard) -> impl Iterator<Item = Guard> {
        let both = match self.ops[condition.0] {
            Op::Binary(Binary::And, a, b) if holds => Some([a, b]),
            _ => None,
        };
        let conditions = both.into_iter().flatten().filter(|&part| self.is_condition(part));
        conditions.map(move |condition| Guard { condition, holds })
    }

    /// Whether a node is always 0 or 1.
    pub fn is_condition(&self, node: Node) -> bool {
        self.ranges[node.0].least >= 0 && self.ranges[node.0].most <= 1
    }
}

impl<I: Clone + Eq + Hash> Program<I> {
    /// The same outputs, without each selection whose condition is known wherever it matters.
    #[must_use]
    pub fn without_settled_selections(mut self) -> Self {
        let guards = self.guards(true);
        for (op, guards) in self.ops.iter_mut().zip(guards) {
            if let Op::Select(condition, a, b) = *op
                && let Some(known) = guards.iter().find(|guard| guard.condition == condition)
            {
                *op = Op::Unary(WHOLE_WORD, if known.holds { a } else { b });
            }
        }
        self.specialised(|_| None)
    }
}
