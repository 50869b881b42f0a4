//! The allocator's changes to a sequence: joining copies before colouring, and spilling after it.

use alloc::vec::Vec;

use lathe_assembler::SortByRank;
use lathe_isa::Flow;

use super::{
    Allocator, Home, Residence,
    colour::frequency,
    ranges::{Live, Ranges},
};
use crate::machine::sequence::{Class, FrameUse, Instruction, Kind, Location, Operand, Virtual};

impl Allocator<'_, '_, '_> {
    /// Makes one register of two that a copy joins and that are never live together, the most frequent copies first.
    pub(super) fn coalesce(&mut self, ranges: &mut Ranges) {
        let sequence = &mut self.sequence;
        let mut copies: Vec<&Instruction> =
            sequence.instructions.iter().filter(|it| matches!(it.kind, Kind::Copy)).collect();
        copies.sort_by_rank(|copy| -(frequency(copy) as i64));
        let mut leaders: Vec<Virtual> = (0..sequence.classes.len() as u32).map(Virtual).collect();
        let leader = |leaders: &[Virtual], mut register: Virtual| {
            while leaders[register.0 as usize] != register {
                register = leaders[register.0 as usize];
            }
            register
        };
        for copy in copies {
            let [Location::Virtual(to), Location::Virtual(from)] = [0, 1].map(|it| copy.operands[it].location) else {
                continue;
            };
            let [to, from] = [to, from].map(|register| leader(&leaders, register));
            let [one, other] = [to, from].map(|register| &sequence.classes[register.0 as usize]);
            let shared = one.registers.iter().copied().filter(|register| other.registers.contains(register));
            let class = Class { bank: one.bank, registers: shared.collect() };
            if to != from && !class.registers.is_empty() && !ranges.of_virtual(to).overlaps(ranges.of_virtual(from)) {
                ranges.merge(to, from);
                (leaders[from.0 as usize], sequence.classes[to.0 as usize]) = (to, class);
            }
        }
        for operand in sequence.instructions.iter_mut().flat_map(|instruction| &mut instruction.operands) {
            if let Location::Virtual(register) = &mut operand.location {
                *register = leader(&leaders, *register);
            }
        }
    }

    /// For each register, the instruction that could make its value again anywhere, if one does.
    pub(super) fn recomputations(&self) -> Vec<Option<usize>> {
        let mut writers = alloc::vec![(0, None); self.sequence.classes.len()];
        for (index, instruction) in self.sequence.instructions.iter().enumerate() {
            let stands_alone = match &instruction.kind {
                Kind::Op { op, implicit, .. } => {
                    op.effects.flow == Flow::Next
                        && op.is_pure()
                        && implicit[1].is_empty()
                        && (implicit[0] - self.env.backend.tail_state()).is_empty()
                }
                Kind::Frame(usage, _) => matches!(usage, FrameUse::Address | FrameUse::Load { is_constant: true, .. }),
                _ => false,
            };
            for (register, operand) in instruction.virtuals().filter(|(_, operand)| operand.writes) {
                let (count, writer) = &mut writers[register.0 as usize];
                *count += 1;
                *writer = Some(index).filter(|_| stands_alone && instruction.operands.len() == 1 && !operand.reads);
            }
        }
        // A register that was joined with another is still copied to itself, and that counts as a writer.
        writers.into_iter().map(|(count, writer)| writer.filter(|_| count == 1)).collect()
    }

    /// Keeps these registers in memory, or computes them anew for each reader.
    pub(super) fn spill(&mut self, losers: &[Virtual]) {
        let recomputations = self.recomputations();
        let recomputed = |register: Virtual| {
            recomputations.get(register.0 as usize).copied().flatten().filter(|_| losers.contains(&register))
        };
        losers.iter().for_each(|loser| self.residences[loser.0 as usize] = Residence::Memory);
        let old = core::mem::take(&mut self.sequence.instructions);
        for (index, original) in old.iter().enumerate() {
            if original.virtuals().any(|(register, _)| recomputed(register) == Some(index)) {
                continue;
            }
            let (mut instruction, mut after) = (original.clone(), Vec::new());
            let beside = |made: Instruction| Instruction { phase: original.phase, times: original.times, ..made };
            let is_in_memory = |it: Location| matches!(it, Location::Virtual(it) if self.residences[it.0 as usize] == Residence::Memory);
            let in_memory: Vec<bool> = original.operands.iter().map(|operand| is_in_memory(operand.location)).collect();
            for (position, operand) in instruction.operands.iter_mut().enumerate().filter(|it| in_memory[it.0]) {
                let Location::Virtual(spilled) = operand.location else { continue };
                // A copy is itself a load or a store, unless it is between two slots.
                let is_between_slots =
                    position == 1 && in_memory[0] && original.operands[0].location != operand.location;
                if matches!(original.kind, Kind::Copy) && !is_between_slots && recomputed(spilled).is_none() {
                    continue;
                }
                let stand_in = self.sequence.add(self.sequence.class(spilled).clone()).into();
                self.residences.push(Residence::Register);
                let unnamed = |to, from| {
                    let operands = [Operand::written(to), Operand::read(from)].map(|it| Operand { name: None, ..it });
                    beside(Instruction::new(Kind::Copy, operands.into()))
                };
                if let Some(writer) = recomputed(spilled) {
                    let mut again = beside(old[writer].clone());
                    again.operands[0].location = stand_in;
                    self.sequence.instructions.push(again);
                } else if operand.reads {
                    self.sequence.instructions.push(unnamed(stand_in, operand.location));
                }
                after.extend(operand.writes.then(|| unnamed(operand.location, stand_in)));
                operand.location = stand_in;
            }
            self.sequence.instructions.push(instruction);
            self.sequence.instructions.append(&mut after);
        }
    }

    /// Gives a slot to each register that is in memory, and returns the size of all of them.
    pub(super) fn assign_slots(&self, ranges: &Ranges, homes: &mut [Option<Home>]) -> Option<u16> {
        let (mut slots, mut total) = (Vec::<(u16, u16, Live)>::new(), 0u16);
        for (index, _) in self.residences.iter().enumerate().filter(|(_, residence)| **residence == Residence::Memory) {
            let (live, bank) = (ranges.of_virtual(Virtual(index as u32)), self.sequence.classes[index].bank);
            let bytes = self.storage.slot_bytes(self.env, bank)?;
            if live.length() == 0 {
                continue;
            }
            let known = slots.iter().position(|(_, size, taken)| *size == bytes && !live.overlaps(taken));
            if known.is_none() {
                slots.push((total, bytes, Live::default()));
                total = total.checked_add(bytes)?;
            }
            let slot = known.unwrap_or(slots.len() - 1);
            slots[slot].2.join(live);
            homes[index] = Some(Home::Slot(slots[slot].0));
        }
        Some(total)
    }
}
