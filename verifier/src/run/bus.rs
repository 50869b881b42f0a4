//! The memory that a run sees: checks each access against the compiler's facts, and records it.

use alloc::vec::Vec;

use lathe_facts::{Memory as Known, Origin};
use lathe_isa::semantics::Step;

use super::{Access, SpillSlots};
use crate::{
    difference::GRANULE,
    image::{FIXED, Image},
    interpreter::Bus,
    memory::{LINE, Memory, mask},
    platform::{FRAME, Platform},
    shadow::Shadow,
    state::{Cell, Reader, Reading, State, Usages},
};

/// What the instruction that is running says of its accesses.
#[derive(Clone, Copy, Default)]
pub struct Accessor {
    pub op: u32,
    pub known: Known,
    /// It keeps its number, width and order, unless it is to the frame.
    pub is_exact: bool,
    /// Its address is a constant distance from the stack pointer.
    pub is_direct: bool,
    /// It spills or saves a register.
    pub is_spill: bool,
    /// That, or it pushes one.
    pub is_private: bool,
    /// It may restore a register that was saved.
    pub may_restore: bool,
    pub is_vector: bool,
    pub loads_floats: bool,
    /// It is a fault-only-first load.
    pub stops_at_faults: bool,
    /// The address of its first access, once it has made that.
    pub first: Option<u64>,
}

pub struct Port<'p> {
    pub platform: Platform,
    pub image: &'p Image,
    pub memory: &'p mut Memory,
    pub spill_slots: &'p mut SpillSlots,
    pub state: &'p State,
    pub usages: &'p Usages,
    pub is_original: bool,
    pub accessor: Accessor,
    pub accesses: Vec<Access>,
    /// The lowest byte of the frame that has been written.
    pub lowest_written: u64,
    /// The lowest that the current instruction has accessed through a pointer.
    pub lowest_indirect: u64,
    /// The lowest address in the frame that has been stored, or passed to a callee.
    pub escaped: u64,
    /// The current instruction has stored to a spill slot.
    pub has_spilled: bool,
    /// The run has loaded a constant that depends on where code lies, and has not yet gone there.
    pub has_read_code_address: bool,
    /// A store to code or constants.
    pub bad_store: Option<u64>,
    /// The state is one that the compiler has ruled out.
    pub is_excluded: bool,
    pub shadow: Option<&'p mut Shadow>,
}

impl Port<'_> {
    fn reading(&self, bytes: u8) -> (Reader, Reading) {
        let Accessor { op, is_vector, loads_floats, .. } = self.accessor;
        let reader = if self.is_original { Reader::Op(op) } else { Reader::Other };
        let float_bytes = match (loads_floats && bytes >= 2, is_vector) {
            (true, true) if self.state.lane_floats != 0 => self.state.lane_floats.min(bytes),
            (true, false) if self.usages.formats != [false; 2] || self.state.has_whole_floats => bytes,
            _ => 0,
        };
        (reader, Reading { usage: self.usages.of(reader), bytes, float_bytes })
    }

    fn as_number(&self, value: u128, bytes: u8) -> u64 {
        (if self.platform.target.is_big_endian() { value.swap_bytes() >> (128 - 8 * bytes) } else { value }) as u64
    }

    fn first_values(&self, address: u64, bytes: u8) -> u128 {
        if bytes > 8 {
            return self.first_values(address, 8) | self.first_values(address.wrapping_add(8), 8) << 64;
        }
        let value = self.state.value(Cell::Memory(address), self.reading(bytes).1);
        if self.platform.target.is_big_endian() { value.swap_bytes() >> (64 - 8 * bytes) } else { value }.into()
    }

    pub fn note_escape(&mut self, value: u64) {
        self.escaped = self.escaped.min(if FRAME.contains(&value) { value } else { u64::MAX });
    }

    /// Whether a callee may have a pointer to a byte of the frame.
    fn is_shared(&self, address: u64) -> bool {
        let private = || self.spill_slots.in_line(address) | self.memory.find(address).map_or(0, |line| line.private);
        (self.escaped..FRAME.end).contains(&address) && private() >> (address % LINE) & 1 == 0
    }

    /// Whether a pointer has reached a spill slot.
    fn meets_spill_slot(&self, address: u64, bytes: u8) -> bool {
        [address, address + u64::from(bytes) - 1].iter().any(|&at| self.spill_slots.in_line(at) >> (at % LINE) & 1 != 0)
    }

    /// Makes the stores of the call with this number.
    pub fn follow_call(&mut self, number: u32) {
        self.shadow.iter_mut().for_each(|shadow| shadow.calls = number);
        for &(cell, value) in &self.state.exceptions {
            let Cell::Stored(call, address, bytes) = cell else { continue };
            for at in (0..u64::from(bytes)).filter(|_| call == number) {
                let place = if self.platform.target.is_big_endian() { u64::from(bytes) - 1 - at } else { at };
                self.is_excluded |= self.is_original && FRAME.contains(&address) && !self.is_shared(address + at);
                self.memory.overwrite(address.wrapping_add(at), (value >> (8 * place)) as u8);
                self.shadow.iter_mut().for_each(|shadow| shadow.overwrite(address, bytes));
            }
        }
    }

    /// Loads, or stores `stored`, a line at a time.
    #[inline]
    fn access(&mut self, address: u64, bytes: u8, stored: Option<u128>) -> u128 {
        let (accessor, is_store) = (self.accessor, stored.is_some());
        let in_frame = (FRAME.start..self.platform.frame_end()).contains(&address);
        let (is_exact, is_direct) =
            (accessor.known == Known::Volatile || accessor.is_exact && !in_frame, accessor.is_direct && in_frame);
        if in_frame {
            self.lowest_written = self.lowest_written.min(if is_store { address } else { u64::MAX });
            self.lowest_indirect = self.lowest_indirect.min(if is_direct { u64::MAX } else { address });
            match (self.is_original, accessor.known.origin() == Origin::Spill) {
                (true, true) => {
                    self.spill_slots.add(address, bytes);
                    self.has_spilled = is_store;
                }
                (true, false) if !is_direct => self.is_excluded |= self.meets_spill_slot(address, bytes),
                _ => {}
            }
        }
        if let (Known::Ordinary { alignment: alignment @ 2.., .. }, None) = (accessor.known, accessor.first) {
            // A predicated vector's first access may be to any lane.
            let alignment = if accessor.is_vector { alignment.min(bytes) } else { alignment };
            self.is_excluded |= self.is_original && !is_direct && !address.is_multiple_of(alignment.into());
        }
        // No object wraps around the end of memory.
        self.is_excluded |= self.is_original && (address as u32).checked_add(bytes.into()).is_none();
        self.accessor.first.get_or_insert(address);
        // New code may read on from a lane for as long as that cannot fault.
        let cannot_fault = |first: u64| accessor.stops_at_faults || first / GRANULE == address / GRANULE;
        let is_ahead = !self.is_original && !is_store && accessor.is_vector && accessor.first.is_some_and(cannot_fault);
        let is_recorded = !(is_ahead && accessor.stops_at_faults);
        let line_at = if is_recorded { Memory::touch } else { Memory::peek };
        stored
            .filter(|_| !accessor.is_spill)
            .into_iter()
            .for_each(|value| self.note_escape(self.as_number(value, bytes)));
        let (mut value, mut done, mut is_kept, mut is_input) = (stored.unwrap_or(0).to_le_bytes(), 0, false, true);
        while done < usize::from(bytes) {
            let at = address.wrapping_add(done as u64);
            let offset = (at % LINE) as usize;
            let count = (usize::from(bytes) - done).min(LINE as usize - offset);
            let (mask, mut line) = (mask(offset, count), line_at(self.memory, at));
            if is_store {
                line.write(offset, &value[done..][..count]);
                line.now.slots = line.now.slots & !mask | if is_direct { mask } else { 0 };
                line.now.spills = line.now.spills & !mask | if is_direct && accessor.is_spill { mask } else { 0 };
            } else {
                line.now.loaded |= if is_recorded { mask } else { 0 };
                if line.missing(mask) != 0 {
                    let first = self.first_values(address, bytes).to_le_bytes();
                    line = line_at(self.memory, at);
                    line.make_up(offset, &first[done..][..count]);
                }
                is_input &= !line.is_written(mask);
                value[done..][..count].copy_from_slice(&line.now.bytes[offset..][..count]);
            }
            if self.is_original {
                // No pointer of the program's own reaches a spill slot, so an array has overflowed.
                let is_overflow = !is_direct && line.private & mask != 0 && (is_store || !accessor.may_restore);
                *(if is_exact { &mut line.kept } else { &mut line.plain }) |= mask;
                let is_apart = match accessor.known.origin() {
                    Origin::Restrict(pointer) if !in_frame => line.claim(pointer, mask, is_store),
                    _ => true,
                };
                self.is_excluded |= is_overflow || !is_apart || !in_frame && line.kept & line.plain != 0;
                match (is_direct, is_store) {
                    (true, true) => line.private = line.private & !mask | if accessor.is_private { mask } else { 0 },
                    (true, false) => line.reloaded |= mask,
                    _ => {}
                }
            }
            is_kept |= if self.is_original { is_exact } else { line.kept & !line.plain & mask != 0 };
            done += count;
        }
        let mut value = u128::from_le_bytes(value);
        // A variable that was never set has whatever its slot or register held, which differs between builds.
        if !is_store && is_input && in_frame && accessor.known.origin() == Origin::Spill {
            value ^= u128::from_ne_bytes([self.state.hardware.undefined; 16]) >> (128 - 8 * bytes);
        }
        if is_kept && !is_ahead {
            self.accesses.push(Access { address, bytes, stored: stored.map(|value| value as u64) });
        }
        if self.shadow.is_some() && !is_store {
            let next = (is_input.then(|| self.reading(bytes).0), self.is_shared(address));
            self.shadow.iter_mut().for_each(|shadow| (shadow.next_reader, shadow.is_shared) = next);
        }
        value
    }
}

impl Bus for Port<'_> {
    #[inline]
    fn load(&mut self, address: u64, bytes: u8) -> u128 {
        if !FIXED.contains(&address) {
            return self.access(address, bytes, None);
        }
        self.shadow.iter_mut().for_each(|shadow| shadow.next_reader = None);
        let (fixed, bytes) = (self.image.bytes(address), usize::from(bytes));
        self.has_read_code_address |=
            self.is_original && self.image.varying.range(address..address + bytes as u64).next().is_some();
        // Past the end of a table, what lies there depends on the build.
        self.is_excluded |= self.is_original && fixed.len() < bytes;
        fixed.iter().take(bytes).rev().fold(0, |value, &byte| value << 8 | u128::from(byte))
    }

    #[inline]
    fn store(&mut self, address: u64, bytes: u8, value: u128) {
        if FIXED.contains(&address) {
            self.bad_store = Some(address);
        } else {
            self.access(address, bytes, Some(value));
        }
    }

    #[inline]
    fn observe(&mut self, step: &Step, values: &[i128], has_run: bool) {
        if let Some(shadow) = &mut self.shadow {
            shadow.follow(self.accessor.op, step, values, has_run);
        }
    }
}
