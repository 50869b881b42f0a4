//! Fills the cycles in which an instruction would wait for its input with later ones that need not.

use lathe_isa::{Guard, Unit, Units};

use crate::machine::{env::Env, op::Op};

/// How far ahead such an instruction is sought, in cycles.
const WINDOW: usize = 8;
const MAX_WIDTH: usize = 4;

/// An instruction, and whatever its caller knows it by.
pub struct Item<T> {
    pub op: Op,
    /// Nothing moves past it.
    pub is_anchor: bool,
    pub tag: T,
}

/// The instructions that a later one would have to pass.
#[derive(Default)]
struct Passed<'o> {
    reads: Units,
    writes: Units,
    accesses: heapless::Vec<&'o Op, { WINDOW * MAX_WIDTH }>,
}

impl<'o> Passed<'o> {
    fn add(&mut self, op: &'o Op) {
        (self.reads, self.writes) = (self.reads | op.reads, self.writes | op.writes());
        self.accesses.extend(is_access(op).then_some(op));
    }

    fn lets_by(&self, later: &Op) -> bool {
        let are_apart = |earlier: &&Op| {
            let stores = earlier.effects.stores || later.effects.stores;
            earlier.memory.is_ordinary()
                && later.memory.is_ordinary()
                && (!stores || earlier.memory.origin().is_apart_from(later.memory.origin()))
        };
        !self.writes.meets(later.touches())
            && !later.writes().meets(self.reads)
            && (!is_access(later) || self.accesses.iter().all(are_apart))
    }
}

fn is_access(op: &Op) -> bool {
    op.accesses_memory() && !op.is_pure()
}

/// Time is counted in slots, of which a cycle has one for each instruction that it can start.
pub fn run<T>(env: &Env, items: &mut [Item<T>]) {
    let (mut ready, mut now, costs) = ([0u32; Unit::COUNT], 0, env.backend.costs());
    let is_fixed = |item: &Item<T>| {
        item.is_anchor || item.op.guard() != Guard::Always || item.op.is_vector() && costs.vector_latency.is_none()
    };
    for index in 0..items.len() {
        let start = |op: &Op| op.reads.iter().map(|unit| ready[usize::from(unit.0)]).fold(now, u32::max);
        let (mut passed, mut best) = (Passed::default(), (start(&items[index].op), 0));
        let window = items[index..].iter().take(WINDOW * costs.width.min(MAX_WIDTH)).take_while(|item| !is_fixed(item));
        for (distance, item) in window.enumerate() {
            if best.0 == now {
                break;
            }
            if passed.lets_by(&item.op) {
                best = best.min((start(&item.op), distance));
            }
            passed.add(&item.op);
        }
        drop(passed);
        items[index..=index + best.1].rotate_right(1);
        let op = &items[index].op;
        let least = costs.vector_latency.filter(|_| op.is_vector()).unwrap_or(0);
        let latency = env.timing(op).latency.max(least) * costs.width as u32;
        op.writes().iter().for_each(|unit| ready[usize::from(unit.0)] = best.0 + latency);
        now = best.0 + 1;
    }
}
