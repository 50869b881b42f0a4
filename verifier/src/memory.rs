//! Memory in which every address is valid, with a record of the bytes that are read and written between two calls.
//!
//! The bytes that one run makes up stay for the next, so that both builds start from the same state.

use alloc::vec::Vec;

use hashbrown::HashMap;

pub const LINE: u64 = 64;
/// The most `restrict` pointers that are told apart in one line.
const CLAIMS: usize = 3;

/// What a run has done to a line since the last call. Each mask has a bit for each byte.
#[derive(Clone, Copy)]
pub struct Touch {
    pub address: u64,
    pub bytes: [u8; LINE as usize],
    pub loaded: u64,
    pub stored: u64,
    /// Those that a store gave another value.
    pub changed: u64,
    /// Those stored at a fixed place in the frame.
    pub slots: u64,
    /// Those of them that hold a spilled or saved register.
    pub spills: u64,
}

#[derive(Clone)]
pub struct Line {
    pub now: Touch,
    initial: [u8; LINE as usize],
    made_up: u64,
    /// Written in this run, and still there.
    written: u64,
    /// In the original's run: the slots that hold a spilled or saved register, and those that it has read back.
    pub private: u64,
    pub reloaded: u64,
    /// The bytes that it has accessed in ways that must be kept, and in others.
    pub kept: u64,
    pub plain: u64,
    /// For some `restrict` pointers: the number, the bytes accessed, and those stored.
    claims: [(u8, u64, u64); CLAIMS],
}

impl Line {
    /// Notes an access through a `restrict` pointer. Gives whether no other has been used against it.
    pub fn claim(&mut self, pointer: u8, mask: u64, is_store: bool) -> bool {
        let clashes = |&(other, accessed, stored): &(u8, u64, u64)| {
            other != pointer && mask & if is_store { accessed } else { stored } != 0
        };
        let is_alone = !self.claims.iter().any(clashes);
        let Some(own) = self.claims.iter_mut().find(|claim| claim.1 == 0 || claim.0 == pointer) else { return false };
        *own = (pointer, own.1 | mask, own.2 | if is_store { mask } else { 0 });
        is_alone
    }

    pub fn is_written(&self, mask: u64) -> bool {
        self.written & mask != 0
    }

    /// The bytes among `mask` that have no value yet.
    pub fn missing(&self, mask: u64) -> u64 {
        mask & !self.made_up & !self.written
    }

    /// Gives the missing bytes from `offset` on their first values.
    pub fn make_up(&mut self, offset: usize, bytes: &[u8]) {
        for (at, &byte) in (offset..).zip(bytes) {
            if self.missing(1 << at) != 0 {
                (self.initial[at], self.now.bytes[at]) = (byte, byte);
                self.made_up |= 1 << at;
            }
        }
    }

    pub fn write(&mut self, offset: usize, bytes: &[u8]) {
        let mask = mask(offset, bytes.len());
        let is_same = self.missing(mask) == 0 && self.now.bytes[offset..][..bytes.len()] == *bytes;
        self.now.bytes[offset..][..bytes.len()].copy_from_slice(bytes);
        self.now.changed |= if is_same { 0 } else { mask };
        (self.now.stored, self.written) = (self.now.stored | mask, self.written | mask);
    }
}

pub fn mask(offset: usize, count: usize) -> u64 {
    !u64::MAX.unbounded_shl(count as u32) << offset
}

/// The bytes of the line at `line` that are below `address`.
pub fn below(line: u64, address: u64) -> u64 {
    mask(0, address.saturating_sub(line).min(LINE) as usize)
}

#[derive(Default)]
pub struct Memory {
    lines: Vec<Line>,
    index: HashMap<u64, u32>,
    /// The lines that have been accessed since the last call.
    touched: Vec<u32>,
}

impl Memory {
    /// Forgets the state.
    pub fn clear(&mut self) {
        self.lines.clear();
        self.index.clear();
        self.touched.clear();
    }

    /// Undoes a run.
    pub fn rewind(&mut self) {
        self.touched.clear();
        for line in &mut self.lines {
            line.now = Touch { bytes: line.initial, loaded: 0, stored: 0, changed: 0, slots: 0, spills: 0, ..line.now };
            line.written = 0;
        }
    }

    pub fn find(&self, address: u64) -> Option<&Line> {
        self.index.get(&(address & !(LINE - 1))).map(|&index| &self.lines[index as usize])
    }

    #[inline]
    fn index_of(&mut self, address: u64) -> u32 {
        let address = address & !(LINE - 1);
        *self.index.entry(address).or_insert_with(|| {
            let now = Touch { address, bytes: [0; _], loaded: 0, stored: 0, changed: 0, slots: 0, spills: 0 };
            let (initial, claims) = (now.bytes, [(0, 0, 0); CLAIMS]);
            let line =
                Line { now, initial, made_up: 0, written: 0, private: 0, reloaded: 0, kept: 0, plain: 0, claims };
            self.lines.push(line);
            self.lines.len() as u32 - 1
        })
    }

    /// Stores a byte as a callee does, which leaves no record.
    pub fn overwrite(&mut self, address: u64, byte: u8) {
        let (index, offset) = (self.index_of(address), address % LINE);
        let line = &mut self.lines[index as usize];
        (line.now.bytes[offset as usize], line.written) = (byte, line.written | 1 << offset);
    }

    /// The line that is about to be accessed.
    #[inline]
    pub fn touch(&mut self, address: u64) -> &mut Line {
        let index = self.index_of(address);
        let line = &mut self.lines[index as usize];
        if line.now.loaded | line.now.stored == 0 {
            self.touched.push(index);
        }
        line
    }

    /// The same for an access that leaves no record.
    pub fn peek(&mut self, address: u64) -> &mut Line {
        let index = self.index_of(address);
        &mut self.lines[index as usize]
    }

    /// Loses what was written in a range, as an interrupt or a callee may make the stack below its pointer do.
    pub fn forget(&mut self, start: u64, end: u64) {
        let lose = |line: &mut Line| {
            let lost = below(line.now.address, end) & !below(line.now.address, start) & line.written;
            (0..LINE as usize).filter(|at| lost >> at & 1 != 0).for_each(|at| line.now.bytes[at] = line.initial[at]);
            (line.written, line.private) = (line.written & !lost, line.private & !lost);
        };
        if end - start > LINE * self.lines.len() as u64 {
            return self.lines.iter_mut().for_each(lose);
        }
        let lines = (start & !(LINE - 1)..end).step_by(LINE as usize).filter_map(|address| self.index.get(&address));
        lines.for_each(|&index| lose(&mut self.lines[index as usize]));
    }

    /// Moves the record since the last call to `touches`, in order of address.
    pub fn end_stretch(&mut self, touches: &mut Vec<Touch>) {
        let first = touches.len();
        for index in self.touched.drain(..) {
            let now = &mut self.lines[index as usize].now;
            touches.push(*now);
            (now.loaded, now.stored, now.changed, now.slots, now.spills) = (0, 0, 0, 0, 0);
        }
        touches[first..].sort_unstable_by_key(|touch| touch.address);
    }
}
