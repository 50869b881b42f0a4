//! Finds the spill slots that can be values.
//!
//! The compiler's word that an access is a spill says that no pointer reaches its slot. What is left to show is that
//! every access which meets the slot is such a one, and moves a general register as it is.

use alloc::{collections::BTreeMap, vec::Vec};

use lathe_facts::Origin;
use lathe_isa::{Flow, Guard, Operation, Unit, Units};

use super::{Line, frame::Known};
use crate::{
    analysis::probe::transfers,
    machine::{
        backend::Second,
        env::Env,
        op::{Op, SaveArea},
    },
};

/// The most slots that become values.
const MAX_SLOTS: usize = 128;

/// One register's part in a spill or a reload.
#[derive(Clone, Copy)]
pub struct Transfer {
    pub slot: usize,
    pub unit: Unit,
    /// What a reload of part of the slot does to the whole.
    pub extension: Option<Op>,
}

/// The offsets of the slots. Says in each line what it moves. Only `registers` are allocated, and so can be copied.
pub fn promote(env: &Env, lines: &mut [Line], registers: Units) -> Vec<i64> {
    let word = i64::from(env.word_bits / 8);
    let is_spill = |line: &Line| line.op.memory.origin() == Origin::Spill;
    let is_lost = |line: &Line| {
        let accesses = &line.step.accesses;
        // A compiler may know how far the stack pointer has moved where Lathe does not, and reach a slot from there.
        let is_in_save_area = line.op.site.save_area != SaveArea::default();
        let is_known =
            |address| matches!(address, Known::Frame(_)) || is_in_save_area && matches!(address, Known::Below(_));
        let is_placed = !accesses.is_empty() && accesses.iter().all(|it| is_known(it.address));
        let may_be_spill = is_spill(line) || line.step.reads_frame && line.op.memory == lathe_facts::Memory::Unknown;
        line.op.accesses_memory() && !line.op.is_call() && may_be_spill && !is_placed && !line.step.is_keeping
    };
    // Any call of which nothing is said might return twice.
    if lines.iter().any(|line| is_lost(line) || line.op.is_call() && !line.op.is_declared) {
        return Vec::new();
    }
    let moves: Vec<Option<Vec<Transfer>>> =
        lines.iter().map(|it| is_spill(it).then(|| plain_moves(env, it, registers))?).collect();
    let places = |line: &'_ Line| -> Vec<(i64, i64)> {
        let place = |it: &super::frame::Access| {
            if let Known::Frame(at) = it.address { Some((at, it.bytes.into())) } else { None }
        };
        line.step.accesses.iter().filter_map(place).collect()
    };
    let mut slots: BTreeMap<i64, usize> = BTreeMap::new();
    for (line, _) in lines.iter().zip(&moves).filter(|(line, moves)| moves.is_some() && line.op.effects.stores) {
        places(line).into_iter().filter(|place| place.0 % word == 0).for_each(|place| _ = slots.insert(place.0, 0));
    }
    while slots.len() > MAX_SLOTS {
        slots.pop_last();
    }
    // Losing one slot of a pair loses the other.
    let mut count = usize::MAX;
    while core::mem::replace(&mut count, slots.len()) != slots.len() {
        for (line, moves) in lines.iter().zip(&moves) {
            let places = places(line);
            if moves.is_none() || !places.iter().all(|place| slots.contains_key(&place.0)) {
                for (offset, bytes) in places {
                    let met: Vec<i64> = slots.range(offset - word + 1..offset + bytes).map(|slot| *slot.0).collect();
                    met.iter().for_each(|offset| _ = slots.remove(offset));
                }
            }
        }
    }
    slots.values_mut().enumerate().for_each(|(number, slot)| *slot = number);
    for (line, moves) in lines.iter_mut().zip(moves) {
        let numbered = |(moved, place): (Transfer, (i64, i64))| Some(Transfer { slot: *slots.get(&place.0)?, ..moved });
        line.transfers = moves.into_iter().flatten().zip(places(line)).filter_map(numbered).collect();
    }
    slots.into_keys().collect()
}

/// What each access of an instruction moves, if that is all that the instruction does.
fn plain_moves(env: &Env, line: &Line, registers: Units) -> Option<Vec<Transfer>> {
    let (op, word) = (&line.op, env.word_bits / 8);
    let is_plain = !(op.fixed || op.is_vector() || line.step.is_keeping)
        && (op.effects.flow, op.guard(), op.site.save_area) == (Flow::Next, Guard::Always, SaveArea::default())
        && op.writes().len() == if op.effects.stores { 0 } else { line.step.accesses.len() };
    let moved = transfers(env, op).filter(|moved| is_plain && moved.len() == line.step.accesses.len())?;
    let transfer = |(&(unit, is_signed), access): (&(Unit, bool), &super::frame::Access)| {
        let bits = 8 * access.bytes;
        let (operation, second) =
            if is_signed { (Operation::SignExtend(bits), 0) } else { (Operation::And, !(-1 << (bits & 63))) };
        let is_low_part = !access.is_store && !env.program.borrow().target().is_big_endian();
        let extension = match access.bytes == word {
            true => None,
            false => Some(
                env.backend.compute(env, operation, unit, unit, Second::Constant(second)).filter(|_| is_low_part)?,
            ),
        };
        (env.convention.general & registers).contains(unit).then_some(Transfer { slot: 0, unit, extension })
    };
    moved.iter().zip(&line.step.accesses).map(transfer).collect()
}
