//! A state: the value of every register, byte of memory and result of a call that a function might read.
//!
//! Nothing is stored but a few seeds and exceptions. A value is made up when it is first read, according to what the
//! instruction that reads it has been seen to use such values for.

use alloc::vec::Vec;

use fastrand::Rng;
use hashbrown::HashMap;
use lathe_isa::Unit;

use crate::interpreter::Hardware;

/// Counts around the numbers of lanes.
pub const COUNTS: [u64; 30] =
    [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 11, 12, 13, 15, 16, 17, 19, 23, 24, 31, 32, 33, 35, 47, 63, 64, 65, 67, 129, 259];
/// Each pointer has a region of its own here.
const HEAP: u64 = 0x2000_0000;
const REGION: u64 = 1 << 16;
const REGIONS: u64 = 1 << 14;

/// One input.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Cell {
    Register(Unit),
    Memory(u64),
    /// What the call with this number leaves in a register.
    Result(u32, Unit),
    /// What it stores in this many bytes at an address. It leaves them alone unless they are an exception.
    Stored(u32, u64, u8),
}

impl Cell {
    fn key(self) -> u64 {
        match self {
            Self::Register(unit) => unit.0.into(),
            Self::Memory(address) | Self::Stored(_, address, _) => address << 9 | 256,
            Self::Result(call, unit) => (u64::from(call) + 1) << 9 | u64::from(unit.0),
        }
    }
}

/// What reads an input: the entry, or an instruction of the original.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Reader {
    Entry(Unit),
    Op(u32),
    Result(u32, Unit),
    /// An instruction of the changed build.
    Other,
}

/// What a reader's inputs have been used for.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Usage {
    pub is_pointer: bool,
    /// They reach a branch or an address.
    pub steers: bool,
    /// It reads many in one run.
    pub streams: bool,
}

#[derive(Default)]
pub struct Usages {
    pub readers: HashMap<Reader, Usage>,
    /// Whether operations on singles and on doubles have been seen.
    pub formats: [bool; 2],
}

impl Usages {
    pub fn of(&self, reader: Reader) -> Usage {
        self.readers.get(&reader).copied().unwrap_or_default()
    }
}

/// The values that steer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Steering {
    All(u8),
    UpTo(u8),
    /// Of any number of bits up to this.
    Bits(u8),
}

/// The other values.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Data {
    /// As those that steer.
    Plain,
    Small,
    Random,
    Extreme,
}

#[derive(Clone, Debug)]
pub struct State {
    pub hardware: Hardware,
    pub steering: Steering,
    pub steering_seed: u64,
    pub data: Data,
    pub data_seed: u64,
    /// Floats are small whole numbers, so that the order of operations does not show.
    pub has_whole_floats: bool,
    /// What vectors load are floats of this many bytes, unless it is zero.
    pub lane_floats: u8,
    pub passes_doubles: bool,
    /// The vector type is valid on entry.
    pub has_vector_type: bool,
    /// How many instructions the original may run.
    pub most_work: u64,
    pub exceptions: Vec<(Cell, u64)>,
}

/// How an input is read.
#[derive(Clone, Copy)]
pub struct Reading {
    pub usage: Usage,
    pub bytes: u8,
    /// The size of the floats that it is made of, or zero.
    pub float_bytes: u8,
}

impl State {
    pub fn plain(hardware: Hardware, steering: Steering, seed: u64) -> Self {
        Self {
            hardware,
            steering,
            steering_seed: seed,
            data: Data::Plain,
            data_seed: seed,
            has_whole_floats: true,
            lane_floats: 0,
            passes_doubles: false,
            has_vector_type: false,
            most_work: 8000,
            exceptions: Vec::new(),
        }
    }

    /// The instructions and the stretches that the original may run.
    pub fn limits(&self) -> (u64, usize) {
        (self.most_work, self.most_work as usize / 24)
    }

    pub fn with(&self, cell: Cell, value: u64) -> Self {
        let mut state = self.clone();
        state.exceptions.retain(|&(known, _)| known != cell);
        state.exceptions.push((cell, value));
        state
    }

    pub fn value(&self, cell: Cell, reading: Reading) -> u64 {
        if let Some(&(_, value)) = self.exceptions.iter().find(|(known, _)| *known == cell) {
            return value;
        }
        let Reading { usage, bytes, float_bytes } = reading;
        let seeded = |seed: u64| Rng::with_seed(seed ^ cell.key().wrapping_mul(0x9e37_79b9_7f4a_7c15));
        let (mut random, bits) = (seeded(self.data_seed), 8 * u32::from(bytes));
        match self.data {
            _ if usage.is_pointer => HEAP + seeded(0).u64(..REGIONS) * REGION + REGION / 4,
            _ if float_bytes == 4 && bytes == 8 => self.float(&mut random, 4) << 32 | self.float(&mut random, 4),
            _ if float_bytes != 0 => self.float(&mut random, bytes),
            data if data == Data::Plain || usage.steers && !usage.streams => match self.steering {
                Steering::All(value) => value.into(),
                Steering::Bits(most) => {
                    let mut random = seeded(self.steering_seed);
                    let bits = random.u8(1..=most);
                    random.u64(1 << (bits - 1)..=1 << bits)
                }
                Steering::UpTo(most) => seeded(self.steering_seed).u64(..=u64::from(most)),
            },
            Data::Random => random.u64(..),
            Data::Extreme => extreme(&mut random, bits),
            _ => random.i64(-4..12) as u64,
        }
    }

    pub fn float(&self, random: &mut Rng, bytes: u8) -> u64 {
        let (bits, fraction_bits) = (8 * u32::from(bytes), [10, 23, 52][usize::from(bytes / 4)]);
        let top = (1u64 << (bits - 1 - fraction_bits)) - 1;
        let fraction = random.u64(..1 << fraction_bits);
        let (exponent, fraction) = match (self.has_whole_floats, self.data, random.u8(..12)) {
            (true, _, 0) | (false, Data::Extreme, 0) => (0, 0),
            (true, ..) => [(0, 0), (1, 0), (1, 1), (2, 0)]
                .map(|(up, half)| (top / 2 + up, half << (fraction_bits - 1)))[random.usize(..4)],
            (false, Data::Extreme, 1) => (0, fraction),
            (false, Data::Extreme, 2) => (top, 0),
            (false, Data::Extreme, 3) => (top, fraction | 1 << (fraction_bits - 1)),
            (false, Data::Extreme, 4 | 5) => ((top / 2 + random.u64(5..66)).min(top - 1), fraction),
            _ => (top / 2 + random.u64(..14) - 5, fraction),
        };
        u64::from(random.bool()) << (bits - 1) | exponent << fraction_bits | fraction
    }
}

/// A number at or beside the end of some type's range.
pub fn extreme(random: &mut Rng, bits: u32) -> u64 {
    let width = if random.bool() { bits } else { 8 << random.u32(..=(bits / 8).ilog2()) };
    let end = [0, 0, 1 << (width - 1), !0 << (width - 1), 1u64.unbounded_shl(width)][random.usize(..5)];
    let value = end.wrapping_add_signed([-1, -1, 0, 0, 1][random.usize(..5)]);
    // The same in every narrower lane
    let lane = value & u64::MAX >> (64 - width);
    if random.u8(..4) == 0 { lane.wrapping_mul(u64::MAX / (u64::MAX >> (64 - width))) } else { value }
}

/// Whether a value points where made-up pointers do.
pub fn is_pointer(value: i128) -> bool {
    (HEAP.into()..i128::from(HEAP + REGIONS * REGION)).contains(&value)
}
