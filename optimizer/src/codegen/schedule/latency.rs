//! Fills the cycles in which an instruction would wait for its input with later ones that need not.

use lathe_isa::{Guard, Unit};

use crate::machine::{env::Env, op::Op};

/// How far ahead such an instruction is sought.
const WINDOW: usize = 8;

/// An instruction, and whatever its caller knows it by.
pub struct Item<T> {
    pub op: Op,
    /// Nothing moves past it.
    pub is_anchor: bool,
    pub tag: T,
}

fn commutes(earlier: &Op, later: &Op) -> bool {
    let is_plain = |op: &Op| op.is_pure() || op.memory.is_ordinary();
    let stores = earlier.effects.stores || later.effects.stores;
    let may_clash = earlier.accesses_memory() && later.accesses_memory() && !earlier.is_pure() && !later.is_pure();
    let are_apart = is_plain(earlier)
        && is_plain(later)
        && (!stores || earlier.memory.origin().is_apart_from(later.memory.origin()));
    !earlier.writes().meets(later.touches()) && !later.writes().meets(earlier.reads) && (!may_clash || are_apart)
}

pub fn run<T>(env: &Env, items: &mut [Item<T>]) {
    let (mut ready, mut now) = ([0u32; Unit::COUNT], 0);
    for index in 0..items.len() {
        let start = |op: &Op| op.reads.iter().map(|unit| ready[usize::from(unit.0)]).fold(now, u32::max);
        let is_fixed = |item: &Item<T>| item.is_anchor || item.op.is_vector() || item.op.guard() != Guard::Always;
        if start(&items[index].op) > now && !is_fixed(&items[index]) {
            let window = items[index..].iter().take(WINDOW).take_while(|item| !is_fixed(item)).count();
            let can_lead = |&later: &usize| {
                start(&items[later].op) == now
                    && items[index..later].iter().all(|it| commutes(&it.op, &items[later].op))
            };
            if let Some(later) = (index + 1..index + window).find(can_lead) {
                items[index..=later].rotate_right(1);
            }
        }
        let (op, issue) = (&items[index].op, start(&items[index].op));
        let latency = env.timing(op).latency;
        op.writes().iter().for_each(|unit| ready[usize::from(unit.0)] = issue + latency);
        now = issue + 1;
    }
}
