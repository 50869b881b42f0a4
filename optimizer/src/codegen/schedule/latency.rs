//! Fills the cycles in which an instruction would wait for its input with later ones that need not.

use lathe_isa::{Guard, Unit, Units};

use crate::{
    analysis::probe::extent,
    machine::{env::Env, op::Op},
};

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

    fn lets_by(&self, env: &Env, later: &Op) -> bool {
        let are_apart = |earlier: &&Op| {
            let stores = earlier.effects.stores || later.effects.stores;
            // A base is the same for both, or else one of them depends on its change.
            let are_disjoint = || {
                let extents = extent(env, earlier).zip(extent(env, later));
                extents.is_some_and(|(a, b)| a.0 == b.0 && (a.1.end <= b.1.start || b.1.end <= a.1.start))
            };
            earlier.memory.is_ordinary()
                && later.memory.is_ordinary()
                && (!stores || earlier.memory.origin().is_apart_from(later.memory.origin()) || are_disjoint())
        };
        !self.writes.meets(later.touches())
            && !later.writes().meets(self.reads)
            && (!is_access(later) || self.accesses.iter().all(are_apart))
    }
}

fn is_access(op: &Op) -> bool {
    op.accesses_memory() && !op.is_pure()
}

/// Time, in slots. A cycle has one for each instruction that it can start.
struct Clock {
    now: u32,
    ready: [u32; Unit::COUNT],
}

impl Clock {
    const START: Self = Self { now: 0, ready: [0; Unit::COUNT] };

    fn earliest(&self, op: &Op) -> u32 {
        op.effects.reads.iter().map(|unit| self.ready[usize::from(unit.0)]).fold(self.now, u32::max)
    }

    fn issue(&mut self, env: &Env, op: &Op) {
        let (costs, start) = (env.backend.costs(), self.earliest(op));
        let latency = if op.is_vector() {
            costs.vector_latency.map_or(0, |least| least.max(env.timing(op).latency))
        } else {
            env.timing(op).latency
        };
        op.writes().iter().for_each(|unit| self.ready[usize::from(unit.0)] = start + latency * costs.width as u32);
        self.now = start + 1;
    }
}

/// The slots in which straight code waits.
pub fn stalls(env: &Env, ops: &[Op]) -> u32 {
    let mut clock = Clock::START;
    ops.iter().filter(|_| ops.len() > 1).for_each(|op| clock.issue(env, op));
    clock.now.saturating_sub(ops.len() as u32)
}

pub fn run<T>(env: &Env, items: &mut [Item<T>]) {
    let (mut clock, costs) = (Clock::START, env.backend.costs());
    let is_fixed = |item: &Item<T>| {
        item.is_anchor || item.op.guard() != Guard::Always || item.op.is_vector() && costs.vector_latency.is_none()
    };
    for index in 0..items.len() {
        let (mut passed, mut best) = (Passed::default(), (clock.earliest(&items[index].op), 0));
        let window = items[index..].iter().take(WINDOW * costs.width.min(MAX_WIDTH)).take_while(|item| !is_fixed(item));
        for (distance, item) in window.enumerate() {
            if best.0 == clock.now {
                break;
            }
            if (clock.earliest(&item.op), distance) < best && passed.lets_by(env, &item.op) {
                best = (clock.earliest(&item.op), distance);
            }
            passed.add(&item.op);
        }
        drop(passed);
        items[index..=index + best.1].rotate_right(1);
        clock.issue(env, &items[index].op);
    }
}
