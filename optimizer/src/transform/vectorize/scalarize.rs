//! Takes apart the vector instructions that a compiler made of one trip's scalar work.
//!
//! Such code builds its vectors on the stack, a lane at a time. Each lane is a unit of its own, so as scalar values the
//! loop can be vectorized across its trips.

use alloc::vec::Vec;

use lathe_isa::{Guard, Operation, Register, Value};

use super::{
    VectorUnit,
    body::{Masked, Registers},
    stores::are_disjoint,
};
use crate::{
    analysis::{Analyses, loops::LoopId},
    function::At,
    machine::op::Op,
    peephole::prepare::ops,
};

/// What a vector instruction leaves in each unit of its first operand.
#[derive(Clone, Copy)]
pub enum Lanewise {
    /// A word of memory.
    Load,
    /// The same unit of its input, or the whole of a scalar one.
    Copy,
    /// An operation on those of its inputs.
    Apply(Operation),
    /// The same, with the unit's own value as the last input.
    Accumulate(Operation),
}

/// Whether a loop's only vector accesses are loads from fixed places, which its scalar stores may have filled.
pub fn builds_vectors_in_memory(analyses: &mut Analyses, id: LoopId) -> bool {
    let (function, is_transfer) = (analyses.function, |op: &Op| op.is_vector() && op.accesses_memory());
    if !ops(analyses, id).any(|op| op.effects.stores)
        || ops(analyses, id).any(|op| is_transfer(op) && op.effects.stores)
    {
        return false;
    }
    analyses.evaluate_loop(id);
    let positions = analyses.loops.blocks(id).iter().flat_map(|&block| function.positions(block));
    positions.filter(|(_, op)| is_transfer(op)).all(|(at, _)| {
        let address = analyses.values.accesses(at).first().map(|access| access.address);
        address.is_some_and(|address| analyses.is_invariant(id, address))
    })
}

impl Registers {
    /// Runs a vector instruction lane by lane, after the `earlier` accesses of a trip that starts at `start`.
    pub fn step_lanes(
        &mut self,
        analyses: &mut Analyses,
        unit: &dyn VectorUnit,
        [start, at]: [At; 2],
        earlier: &[Masked],
    ) -> Option<()> {
        let (env, op) = (analyses.env, &analyses.function[at]);
        let form = unit.lanewise(env, op).filter(|_| op.guard() == Guard::Always && !op.raises)?;
        let operands: Vec<Register> = env.registers(op).map(|(register, _)| register).collect();
        let (to, inputs) = operands.split_first()?;
        let address = self.clone().step(analyses, start, at, op).accesses.first().map(|access| access.address);
        let (bytes, mut results) = (env.word_bits / 8, Vec::new());
        for lane in 0..usize::from(to.count) {
            let mut read = |register: &Register| {
                let unit = register.units().iter().nth(lane).unwrap_or(register.first);
                self.read(analyses, start, unit)
            };
            let own = matches!(form, Lanewise::Accumulate(_)).then_some(to);
            let values: Vec<Value> = inputs.iter().chain(own).map(&mut read).collect();
            results.push(match form {
                Lanewise::Load => {
                    let address = analyses.values.graph.offset(address?, lane as i64 * i64::from(bytes));
                    stored_at(analyses, earlier, (address, bytes))?
                }
                Lanewise::Copy => *values.first()?,
                Lanewise::Apply(operation) | Lanewise::Accumulate(operation) => {
                    analyses.values.graph.apply(operation, &values)
                }
            });
        }
        (op.writes() - env.convention.sticky == to.units()).then_some(())?;
        to.units().iter().zip(results).for_each(|(unit, value)| self.set(unit, value));
        Some(())
    }
}

/// What the trip is sure to have left in a place.
fn stored_at(analyses: &Analyses, earlier: &[Masked], place: (Value, u8)) -> Option<Value> {
    let (graph, place_of) = (&analyses.values.graph, |it: &Masked| (it.access.address, it.access.bytes));
    let last = earlier.iter().rfind(|it| it.access.is_store && !are_disjoint(graph, place_of(it), place))?;
    last.access.value.filter(|_| place_of(last) == place && graph.as_constant(last.mask) == Some(1))
}
