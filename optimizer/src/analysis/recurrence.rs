//! Values that change by the same step on every trip of a loop.

use lathe_isa::Value;

use super::{Analyses, facts::extension, graph::Node, loops::LoopId};
use crate::function::BlockId;

/// How many copies and extensions a recurrence is followed through.
const DEPTH: u8 = 6;

/// On trip `i`, counted from zero, the low `bits` of the value are those of `start + i * step`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Recurrence {
    pub start: Value,
    pub step: Value,
    pub bits: u8,
}

impl Analyses<'_, '_, '_> {
    pub fn is_invariant(&self, id: LoopId, value: Value) -> bool {
        match id {
            LoopId::LANES => self.values.graph.ranked_home(value) != self.home_in(id),
            _ => !self.loops.contains(id, self.values.graph.home(value)),
        }
    }

    /// The ranked home of a value that varies in a loop.
    pub fn home_in(&self, id: LoopId) -> (u32, BlockId) {
        match id {
            LoopId::LANES => (u32::MAX, BlockId::ROOT),
            _ => (self.cfg.rank(self.loops[id].header), self.loops[id].header),
        }
    }

    /// Evaluates a loop's blocks in order, which lets joins inside it see that their paths agree.
    pub fn evaluate_loop(&mut self, id: LoopId) {
        self.loops.blocks(id).iter().for_each(|&block| self.values.evaluate(block));
    }

    pub fn recurrence(&mut self, id: LoopId, value: Value) -> Option<Recurrence> {
        self.recurrence_within(id, value, DEPTH)
    }

    /// The start and constant step of a recurrence that holds in the whole word.
    pub fn stride(&mut self, id: LoopId, value: Value) -> Option<(Value, i64)> {
        let recurrence = self.recurrence(id, value).filter(|recurrence| recurrence.bits == self.env.word_bits)?;
        Some((recurrence.start, self.values.graph.as_constant(recurrence.step)?))
    }

    /// What a unit holds when the loop comes round, if every latch agrees.
    pub fn next_trip(&mut self, id: LoopId, unit: lathe_isa::Unit) -> Option<Value> {
        let mut values = self.loops[id].latches.iter().map(|&latch| self.values.at_end(latch, unit));
        let first = values.next()?;
        values.all(|value| value == first).then_some(first)
    }

    fn recurrence_within(&mut self, id: LoopId, value: Value, depth: u8) -> Option<Recurrence> {
        let word = self.env.word_bits;
        if self.is_invariant(id, value) {
            return Some(Recurrence { start: value, step: self.values.graph.constant(0), bits: word });
        }
        let depth = depth.checked_sub(1)?;
        match self.values.graph[value].clone() {
            Node::Sum(sum) => {
                let graph = &mut self.values.graph;
                let mut total = Recurrence { start: graph.constant(sum.constant), step: graph.constant(0), bits: word };
                for (term, multiple) in sum.terms {
                    let term = self.recurrence_within(id, term, depth)?;
                    let graph = &mut self.values.graph;
                    let (start, step) = (graph.scale(term.start, multiple), graph.scale(term.step, multiple));
                    let bits = total.bits.min(term.bits + multiple.trailing_zeros() as u8);
                    total =
                        Recurrence { start: graph.add(total.start, start), step: graph.add(total.step, step), bits };
                }
                Some(total)
            }
            Node::Phi(block, unit) if block == self.loops[id].header => {
                let start = self.values.at_end(self.loops[id].preheader?, unit);
                let next = self.next_trip(id, unit)?;
                let (stepped, bits) =
                    extension(&self.values.graph, next).map_or((next, word), |(inner, bits, _)| (inner, bits));
                let step = self.values.graph.subtract(stepped, value);
                if self.is_invariant(id, step) {
                    return Some(Recurrence { start, step, bits });
                }
                // A copy that lags one trip behind another recurrence continues it backward.
                let ahead = self.recurrence_within(id, next, depth)?;
                (self.values.graph.add(start, ahead.step) == ahead.start).then_some(Recurrence { start, ..ahead })
            }
            _ => {
                let (inner, bits, signed) = extension(&self.values.graph, value)?;
                let inner = self.recurrence_within(id, inner, depth)?;
                Some(Recurrence {
                    start: self.values.graph.extend(inner.start, bits, signed),
                    bits: bits.min(inner.bits),
                    ..inner
                })
            }
        }
    }
}
