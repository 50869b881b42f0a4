//! Gives each virtual register one physical one for its whole life, and says which of them find none.

use alloc::{vec, vec::Vec};

use lathe_assembler::SortByRank;
use lathe_isa::{Register, Unit, Units};

use super::{
    Residence,
    ranges::{Ranges, physical},
};
use crate::machine::sequence::{Instruction, Kind, Location, Phase, Sequence, Virtual};

/// How many trips a loop is taken to make, when one value is weighed against another.
const TRIPS: u64 = 16;
/// The weight of what cannot be spilled.
const PINNED: u64 = u64::MAX >> 8;

/// One loser that cannot be spilled dooms a colouring. A few more show what to borrow, and the rest only take time.
const MOST_STUCK: usize = 4;

/// What is known of one virtual register.
#[derive(Clone, Default)]
struct Need {
    /// How often it is mentioned as the code runs, for each position that it is live at.
    weight: u64,
    writers: u32,
    /// Registers that it is copied from or to.
    hints: Vec<Register>,
    /// A register that holds the same value throughout, so that the two can be one.
    twin: Option<Register>,
    /// Virtual registers that it is copied from or to.
    partners: Vec<Virtual>,
}

pub struct Colouring<'c> {
    sequence: &'c Sequence,
    ranges: &'c Ranges,
    needs: Vec<Need>,
    /// The virtual registers in each unit.
    tenants: Vec<Vec<Virtual>>,
    pub registers: Vec<Option<Register>>,
    /// Those that are left without a register.
    pub losers: Vec<Virtual>,
}

pub fn frequency(instruction: &Instruction) -> u64 {
    u64::from(instruction.times) * if instruction.phase == Phase::Trip { TRIPS } else { 1 }
}

impl<'c> Colouring<'c> {
    pub fn of(sequence: &'c Sequence, ranges: &'c Ranges, residences: &[Residence], borrowed: Units) -> Self {
        let count = sequence.classes.len();
        let (tenants, registers) = (vec![Vec::new(); Unit::COUNT], vec![None; count]);
        let mut colouring =
            Self { sequence, ranges, needs: vec![Need::default(); count], tenants, registers, losers: Vec::new() };
        colouring.survey(residences, borrowed);
        let is_wanted =
            |it: &Virtual| ranges.of_virtual(*it).length() > 0 && residences[it.0 as usize] != Residence::Memory;
        let mut order: Vec<Virtual> = (0..count as u32).map(Virtual).filter(is_wanted).collect();
        // In the order of their starts, intervals need no more registers than are ever live at once.
        order.sort_by_rank(|&register| {
            let (need, choices) = (&colouring.needs[register.0 as usize], sequence.class(register).registers.len());
            let rank = if need.twin.is_some() { 0 } else { 2 * choices as i64 + i64::from(need.hints.is_empty()) };
            rank << 32 | i64::from(ranges.of_virtual(register).start())
        });
        let wished: Units = colouring.needs.iter().flat_map(|need| &need.hints).map(|hint| hint.units()).collect();
        let mut stuck = 0;
        for register in order {
            let known = colouring.losers.len();
            colouring.settle(register, wished);
            stuck += colouring.losers[known..].iter().filter(|&&loser| colouring.is_pinned(loser)).count();
            if stuck > MOST_STUCK {
                break;
            }
        }
        colouring
    }

    fn survey(&mut self, residences: &[Residence], borrowed: Units) {
        let instructions = &self.sequence.instructions;
        for instruction in instructions {
            for (register, operand) in instruction.virtuals() {
                let need = &mut self.needs[register.0 as usize];
                need.weight += frequency(instruction) * (u64::from(operand.reads) + u64::from(operand.writes));
                need.writers += u32::from(operand.writes);
            }
        }
        let writes: Vec<(u32, Units)> = (0..)
            .zip(instructions)
            .map(|(at, it)| (2 * at + 1, physical(it, borrowed)[1]))
            .filter(|it| !it.1.is_empty())
            .collect();
        for instruction in instructions.iter().filter(|instruction| matches!(instruction.kind, Kind::Copy)) {
            match [0, 1].map(|index| instruction.operands[index].location) {
                [Location::Virtual(to), Location::Physical(from)] => {
                    let (need, live) = (&mut self.needs[to.0 as usize], self.ranges.of_virtual(to));
                    let changes = writes.iter().any(|&(at, units)| units.meets(from.units()) && live.contains(at));
                    need.twin = Some(from).filter(|_| need.writers == 1 && !changes);
                    need.hints.push(from);
                }
                [Location::Physical(to), Location::Virtual(from)] => self.needs[from.0 as usize].hints.push(to),
                [Location::Virtual(to), Location::Virtual(from)] => {
                    self.needs[to.0 as usize].partners.push(from);
                    self.needs[from.0 as usize].partners.push(to);
                }
                _ => {}
            }
        }
        for (index, need) in self.needs.iter_mut().enumerate() {
            let length = self.ranges.of_virtual(Virtual(index as u32)).length();
            need.weight = match residences[index] {
                Residence::Either { is_recomputable } => {
                    ((need.weight << 16) / u64::from(length.max(1))) >> u32::from(is_recomputable)
                }
                _ => PINNED,
            };
        }
    }

    pub fn is_pinned(&self, register: Virtual) -> bool {
        self.needs[register.0 as usize].weight == PINNED
    }

    /// The virtual registers that are in the way of giving it `candidate`, unless a physical one is.
    fn rivals(&self, register: Virtual, candidate: Register) -> Option<Vec<Virtual>> {
        let (live, mut rivals) = (self.ranges.of_virtual(register), Vec::new());
        for unit in candidate.units().iter() {
            if self.needs[register.0 as usize].twin != Some(candidate) && live.overlaps(self.ranges.of_unit(unit)) {
                return None;
            }
            for &tenant in &self.tenants[usize::from(unit.0)] {
                let other = self.ranges.of_virtual(tenant);
                if other.end() > live.start() && live.overlaps(other) && !rivals.contains(&tenant) {
                    rivals.push(tenant);
                }
            }
        }
        Some(rivals)
    }

    /// A free register: one that saves a copy, or else one that no other wishes for.
    fn find_free(&self, register: Virtual, wished: Units) -> Option<Register> {
        let (need, class) = (&self.needs[register.0 as usize], &self.sequence.class(register).registers);
        let partners = need.partners.iter().filter_map(|partner| self.registers[partner.0 as usize]);
        let hinted = need.hints.iter().copied().chain(partners).filter(|hint| class.contains(hint));
        let unwished = class.iter().copied().filter(|candidate| !candidate.units().meets(wished));
        let mut candidates = hinted.chain(unwished).chain(class.iter().copied());
        candidates.find(|&candidate| self.rivals(register, candidate).is_some_and(|rivals| rivals.is_empty()))
    }

    fn assign(&mut self, register: Virtual, to: Option<Register>) {
        let old = core::mem::replace(&mut self.registers[register.0 as usize], to);
        for unit in old.iter().flat_map(|old| old.units().iter()) {
            self.tenants[usize::from(unit.0)].retain(|&tenant| tenant != register);
        }
        to.iter().flat_map(|to| to.units().iter()).for_each(|unit| self.tenants[usize::from(unit.0)].push(register));
    }

    fn settle(&mut self, register: Virtual, wished: Units) {
        // Once the hinted ones have had their turn, no register is wished for any more.
        let is_restricted =
            self.sequence.class(register).registers.len() <= 8 && self.sequence.class(register).registers[0].count == 1;
        let wished = if is_restricted { wished } else { Units::NONE };
        if let Some(free) = self.find_free(register, wished) {
            return self.assign(register, Some(free));
        }
        let weight = |register: &Virtual| self.needs[register.0 as usize].weight;
        let contests =
            self.sequence.class(register).registers.iter().filter_map(|&it| Some((it, self.rivals(register, it)?)));
        let mut contests: Vec<(u64, Register, Vec<Virtual>)> = contests
            .map(|(candidate, rivals)| (rivals.iter().map(weight).fold(0, u64::saturating_add), candidate, rivals))
            .collect();
        contests.sort_by_rank(|contest| contest.0.min(PINNED) as i64);
        let own = weight(&register);
        for (_, candidate, rivals) in &contests {
            if self.rehouse(register, *candidate, rivals) {
                return;
            }
        }
        match contests.first().filter(|contest| contest.0 < own) {
            Some((_, candidate, rivals)) => {
                rivals.iter().for_each(|&rival| self.assign(rival, None));
                self.assign(register, Some(*candidate));
                for &rival in rivals {
                    match self.find_free(rival, Units::NONE) {
                        Some(free) => self.assign(rival, Some(free)),
                        None => self.losers.push(rival),
                    }
                }
            }
            None => self.losers.push(register),
        }
    }

    /// Gives it `candidate`, if all that are there can go elsewhere.
    fn rehouse(&mut self, register: Virtual, candidate: Register, rivals: &[Virtual]) -> bool {
        const MOST_MOVED: usize = 3;
        if rivals.len() > MOST_MOVED {
            return false;
        }
        let before: Vec<Option<Register>> = rivals.iter().map(|rival| self.registers[rival.0 as usize]).collect();
        rivals.iter().for_each(|&rival| self.assign(rival, None));
        self.assign(register, Some(candidate));
        let is_done = rivals.iter().all(|&rival| {
            let free = self.find_free(rival, Units::NONE);
            self.assign(rival, free);
            free.is_some()
        });
        if !is_done {
            self.assign(register, None);
            rivals.iter().zip(before).for_each(|(&rival, old)| self.assign(rival, old));
        }
        is_done
    }
}
